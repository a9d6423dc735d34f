"""Testing a suite itself: right answers get full marks, and wrong ones are caught and named."""

from collections.abc import Iterator

from pgmgrade.judge.result import Finding, Result
from pgmgrade.judge.scoring import Judge
from pgmlearn.checks.verdict import CheckStatus

CONSTANTS = ("None", "0", "1")
ROOM = 10  # a right answer should take at most this fraction of the time limit
_UNTOLD = "It needs a public case on which it differs from the solution and from other mistakes."


def verify(judge: Judge, name: str) -> Iterator[Finding]:
    chapter = judge.chapter
    others = chapter.suite.alternatives[name]
    rights = {"teaching solution": chapter.solutions[name]} | {a.id: a.answer for a in others}
    for subject, answer in rights.items():
        finding = _right(judge, name, subject, answer)
        yield finding
        if not finding.holds and answer is chapter.solutions[name]:
            return

    def grade(answer: str) -> Result:
        return judge.grade(chapter.released({**chapter.solutions, name: answer}), only=name)[name]

    blank = judge.grade(chapter.released(), only=name)[name]
    yield Finding("blank", blank.points == 0 and blank.status == CheckStatus.NOT_ATTEMPTED)
    earned = [c for c in CONSTANTS if grade(f"def {name}(*_):\n    return {c}").fraction > 0]
    detail = f"`return {earned[0]}` passes a hidden test" if earned else ""
    yield Finding("constant answers", not earned, detail)
    for mistake in chapter.suite.mistakes[name]:
        result = grade(mistake.answer)
        holds = result.fraction < 1 and result.mistake == mistake.id
        detail = f"{result.points:g} of {result.max_points:g} points"
        if not holds:
            detail += f", named as {result.mistake}\n{result.text}\n{_UNTOLD}"
        yield Finding(f"mistake {mistake.id}", holds, detail)


def _right(judge: Judge, name: str, subject: str, answer: str) -> Finding:
    attempt = judge.try_answer(name, answer)
    if reasons := [test.detail for test in attempt.tests if not test.holds]:
        return Finding(subject, False, "\n".join(reasons))
    verdict, _ = judge.try_public(name, attempt.program)
    if verdict.status is not CheckStatus.PASSED:
        case = f" ({verdict.trial.case.note})" if verdict.trial else ""
        return Finding(subject, False, f"fails the public check{case}: {verdict.message}")
    seconds, limit = attempt.runner.spent, judge.time_limit(name)
    advice = "; SLOW: use less data or a time_factor" if seconds > limit / ROOM else ""
    return Finding(subject, True, f"{seconds:.2f} s of {limit:g} s{advice}")
