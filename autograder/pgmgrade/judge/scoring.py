"""Grading a notebook: hidden tests decide the score, and public cases confirm and explain it."""

import builtins
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from nbformat import NotebookNode

from pgmgrade.chapter import stored
from pgmgrade.chapter.content import Chapter
from pgmgrade.judge import clues
from pgmgrade.judge.hidden import HiddenTests
from pgmgrade.judge.result import Finding, Result
from pgmgrade.judge.submission import AnswerCode, Submission
from pgmgrade.sandbox import confine
from pgmgrade.sandbox.launch import Launcher
from pgmgrade.sandbox.limits import GraderFault, JudgeOptions
from pgmgrade.sandbox.runner import Job, Runner
from pgmlearn.checks.calling import Outcome
from pgmlearn.checks.checking import BORROWED, diagnose
from pgmlearn.checks.exercise import PublicChapter, public_chapter
from pgmlearn.checks.verdict import CheckStatus, Verdict, stray_global, try_cases
from pgmlearn.render.card import as_html, as_text
from pgmlearn.workbook.verdicts import HEADINGS, case_blocks

PUBLIC_SHARE = 0.5  # of an exercise's time limit, for the public cases
PUBLIC_FAILURE = Finding("It is right on the public cases, which `check` runs.", holds=False)


@dataclass(frozen=True)
class Attempt:
    """One reading of an answer, against the hidden tests."""

    program: AnswerCode
    tests: list[Finding]
    runner: Runner  # closed by now, with its account of the calls

    @property
    def fraction(self) -> float:
        if "OffLimits" in self.runner.errors:
            return 0.0
        return sum(test.holds for test in self.tests) / len(self.tests)


class Judge(AbstractContextManager["Judge"]):
    """Grades notebooks of one chapter. It keeps a warm fork server, so use it for many."""

    def __init__(self, chapter: Chapter, settings: JudgeOptions) -> None:
        if settings.confined:
            for what, present, advice in confine.diagnose():
                if not present:
                    raise GraderFault(f"Code cannot be confined here: it needs {what}. {advice}")
        self.chapter, self.settings = chapter, settings
        self.tests = HiddenTests(chapter, settings.seed)
        self._sound: set[str] = set()
        self._allowance = clues.Allowance()
        self._launcher = Launcher(settings, chapter.data)

    def __exit__(self, *_: object) -> None:
        self._launcher.close()

    def grade(self, notebook: NotebookNode, only: str | None = None) -> dict[str, Result]:
        """Score each exercise, or `only` one. Raises GraderFault rather than blame the student."""
        submission = Submission(self.chapter, notebook)

        def work() -> dict[str, Result]:
            results: dict[str, Result] = {}
            cells: dict[str, int] = {}
            for name in [only] if only else self.chapter.exercises:
                shares = {earlier: result.fraction for earlier, result in results.items()}
                results[name] = self._grade(name, submission, shares, cells)
            return results

        with self._allowance.grading():
            return self.tests.during(work)

    def try_answer(self, name: str, answer: str | None = None) -> Attempt:
        """Test an answer (by default the teaching solution), with the details that authors need."""
        program = AnswerCode(0, tuple(self.chapter.program(name, answer)))
        return self.tests.during(lambda: self._test(name, program))

    def try_public(self, name: str, program: AnswerCode) -> tuple[Verdict, list[Outcome]]:
        """The public check, in a worker that has seen nothing hidden, and any errors in loading."""
        with self._runner(name, program, PUBLIC_SHARE) as runner:
            return diagnose(self._with_mistakes.exercises[name], runner.call), runner.load_errors

    @cached_property
    def public(self) -> PublicChapter:
        """The public cases. A right answer needs no more."""
        return public_chapter(self._stored)

    @cached_property
    def _with_mistakes(self) -> PublicChapter:
        return public_chapter(stored.checks(self.chapter))

    @cached_property
    def _stored(self) -> dict[str, Any]:
        return stored.without_mistakes(self.chapter)

    def time_limit(self, name: str) -> float:
        return self.settings.seconds * self.chapter.exercises[name].time_factor

    def _grade(
        self, name: str, submission: Submission, shares: Mapping[str, float], cells: dict[str, int]
    ) -> Result:
        programs = submission.programs(name, cells)
        if not programs:
            if error := submission.syntax_error([name]):
                summary = _syntax_sentence("Its cell", error)
                return self._result(name, 0, CheckStatus.CRASHED, summary, syntax_error=True)
            return self._result(name, 0, CheckStatus.NOT_ATTEMPTED, "Not attempted.")
        swapped = [p for p in submission.programs(name, cells, borrow=True) if p.borrowed]
        faulty = any(shares.get(x, 1) < 1 for program in swapped for x in program.borrowed)
        best = self._best(name, swapped + programs if faulty else programs + swapped)
        notes = []
        if best.program.borrowed:
            # A routine that passes gives what its stand-in gives, so it goes unmentioned.
            short = [x for x in best.program.borrowed if shares.get(x, 0) < 1]
            used = ", ".join(f"`{x}`" for x in short or best.program.borrowed)
            notes.append(f"Graded with the teaching solution of {used} in place of yours.")
        cells[name] = best.program.cell
        if len({program.cell for program in programs}) > 1:
            notes.append("Your notebook defines this routine more than once; the best one counts.")
        if best.fraction == 1:
            summary = f"All {len(best.tests)} hidden tests pass."
            return self._result(name, 1, CheckStatus.PASSED, summary, notes=notes)
        self._confirm_sound(name)
        if error := submission.syntax_error(best.program.reads - set(self.chapter.exercises)):
            notes.append(_syntax_sentence("A cell that it depends on", error))
        broken = error or submission.syntax_error([name])
        return replace(self._explain(name, best, notes), syntax_error=bool(broken))

    def _best(self, name: str, programs: list[AnswerCode]) -> Attempt:
        """The attempt with the highest score, and of those the first."""
        attempts = []
        for program in programs:
            attempt = self._test(name, program)
            # Whatever the hidden tests overlook, code that `check` shows to be wrong is not right.
            if attempt.fraction == 1 and not self._passes_public(name, program):
                attempt = replace(attempt, tests=[*attempt.tests, PUBLIC_FAILURE])
            attempts.append(attempt)
            if attempt.fraction == 1:
                break
        return max(attempts, key=lambda attempt: attempt.fraction)

    def _passes_public(self, name: str, program: AnswerCode) -> bool:
        """A point hangs on this, so these small cases get as long as the hidden ones had."""
        with self._runner(name, program) as runner:
            return try_cases(self.public.exercises[name], runner.call).status is CheckStatus.PASSED

    def _test(self, name: str, program: AnswerCode) -> Attempt:
        with self._runner(name, program) as runner:
            return Attempt(
                program, self.tests.run(self.public.exercises[name], runner.call), runner
            )

    def _confirm_sound(self, name: str) -> None:
        """Before any points are lost, see that the teaching solution would have kept them."""
        if name not in self._sound:
            attempt = self._best(name, [AnswerCode(0, tuple(self.chapter.program(name)))])
            if attempt.fraction < 1:
                failed = next((t.subject for t in attempt.tests if not t.holds), "")
                raise GraderFault(
                    f"The teaching solution of {name} fails its own suite ({failed}) "
                    f"Run `pgmgrade verify {self.chapter.name}` for the details."
                )
            self._sound.add(name)

    def _runner(self, name: str, program: AnswerCode, share: float = 1.0) -> Runner:
        forbids, allows = self.public.exercises[name].rules
        stand_ins = [f"{BORROWED}.{need}" for need in program.borrowed]
        borrowed = {need: self.chapter.module(need) for need in program.borrowed}
        rules = (forbids, [*allows, *stand_ins]) if forbids else None
        job = Job(name, program.statements, borrowed, self.chapter.supplied, rules)
        return Runner(self._launcher, job, self.time_limit(name) * share)

    def _explain(self, name: str, attempt: Attempt, notes: list[str]) -> Result:
        exercise, program, runner = self.public.exercises[name], attempt.program, attempt.runner
        verdict, load_errors = self.try_public(name, program)
        errors = [*load_errors, *([verdict.trial.outcome] if verdict.trial else [])]
        if verdict.status is not CheckStatus.PASSED:
            verdict = stray_global(exercise, dict.fromkeys(program.variables(name))) or verdict
        if any(outcome.error == "ReferenceHidden" for outcome in errors):
            verdict = Verdict(
                CheckStatus.OFF_LIMITS, "It imports the reference, which is off limits."
            )
        elif "OffLimits" in runner.errors and verdict.status is not CheckStatus.OFF_LIMITS:
            verdict = Verdict(
                CheckStatus.OFF_LIMITS, "It makes a call that the exercise rules out."
            )
        elif runner.stopped and verdict.status in (CheckStatus.PASSED, CheckStatus.STOPPED):
            verdict = Verdict(CheckStatus.STOPPED, f"Your routine {runner.stopped}.", verdict.trial)
        elif verdict.status is CheckStatus.PASSED:
            raised = sorted(error for error in runner.errors if error in vars(builtins))
            crash = f", where it raises {raised[0]}" if raised else ""
            verdict = Verdict(
                CheckStatus.WRONG, f"It passes the public cases but not others{crash}."
            )
        details: dict[str, Any] = clues.behaviour(exercise, verdict)
        if not program.borrowed:  # after a swap, the worker's words could quote a solution
            blocks = case_blocks(exercise, self._with_code_read(name, program, verdict))
            details |= {"case_text": as_text(blocks), "case_html": as_html(blocks)}
            notes += [
                f"Code that it depends on failed at {o.line} ({o.error}: {o.message})"
                for o in load_errors[:3]
            ]
        if verdict.mistake:
            details |= {"mistake": verdict.mistake, "mistake_text": verdict.message}
        elif not program.borrowed:
            notes.insert(0, verdict.message)
        passed = sum(test.holds for test in attempt.tests) if attempt.fraction else 0
        heading = HEADINGS[verdict.status][1]
        summary = f"It {heading}: {passed} of {len(attempt.tests)} hidden tests pass."
        failed = list(dict.fromkeys(test.subject for test in attempt.tests if not test.holds))
        details |= {"failed_tests": failed, "notes": notes}
        return self._result(name, attempt.fraction, verdict.status, summary, **details)

    def _with_code_read(self, name: str, program: AnswerCode, verdict: Verdict) -> Verdict:
        """Add the clues that `check` finds in the code. A worker of its own looks for them."""
        if verdict.mistake or not (verdict.trial and verdict.failing):
            return verdict
        with self._allowance.spending() as seconds:
            if not seconds:
                return verdict
            with self._runner(name, program) as runner:
                checks = clues.for_worker(self._stored, name)
                reply = runner.read_code(checks, verdict.status, seconds)
        return replace(verdict, clues=(*clues.read_clues(reply), *verdict.clues))

    def _result(
        self, name: str, fraction: float, status: CheckStatus, summary: str, **details: Any
    ) -> Result:
        result = Result(name, float(fraction), 0, 0, str(status), summary, **details)
        return result.out_of(self.chapter.points[name])


def _syntax_sentence(subject: str, error: SyntaxError) -> str:
    place = f" on line {error.lineno}" if error.lineno else ""
    return f"{subject} has a syntax error{place}: {error.msg[:200]}."
