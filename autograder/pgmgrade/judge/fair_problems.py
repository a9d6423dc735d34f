"""Testing a problem itself, over many draws: it is right, and it cannot be copied or guessed."""

from collections import Counter
from collections.abc import Callable, Iterator
from statistics import fmean

from pgmgrade.judge.result import Finding
from pgmlearn.errors import PgmError
from pgmlearn.problems.cells import VERSIONS
from pgmlearn.problems.versions import Version
from pgmlearn.problems.writing import Problem

DRAWS = 1_000
COPYING = 0.1  # a classmate's answer must be right less often than this
GUESSING = 0.2  # how much better than chance the form of the options may make a guess


def verify_problem(problem: Problem, seed: str) -> Iterator[Finding]:
    """The first draws are those that students get with this seed."""
    try:
        versions = [problem.version(seed, number) for number in range(DRAWS)]
        again = [problem.version(seed, number) for number in range(20)]
    except PgmError as error:
        yield Finding("every draw has an answer", False, str(error))
        return
    pairs = zip(versions, again, strict=False)
    steady = all((a.statement, a.key) == (b.statement, b.key) for a, b in pairs)
    faults = {
        "it is random only through `draw`": "" if steady else "one seed gave two versions",
        f"{DRAWS:,} answers agree with `confirm`": _first(versions, _disagreement),
        "the statement settles the answer": _unsettled(versions),
        "mistakes are named, and none is right": _first(versions, _bad_mistakes),
    }
    for subject, fault in faults.items():
        yield Finding(subject, not fault, fault)
    if versions[0].options:
        chance = fmean(1 / len(version.options) for version in versions)
        rule, share = max(guessing(versions).items(), key=lambda guess: guess[1])
        detail = f"choosing the {rule} option earns {share:.0%}, and chance {chance:.0%}"
        yield Finding("no option stands out", share <= chance + GUESSING, detail)
    else:
        share = copying(versions[:VERSIONS])
        detail = f"it earns {share:.1%}"
        yield Finding("a classmate's answer is of no use", share < COPYING, detail)


def copying(versions: list[Version]) -> float:
    """How often one student's right answer, as typed, is also right for another."""
    typed = [round(*version.key) for version in versions]
    return fmean(sum(map(version.key.accepts, typed)) for version in versions) / len(typed)


def guessing(versions: list[Version]) -> dict[str, float]:
    """What each way of choosing earns that looks only at the options, all of which a kit holds."""
    seen = Counter(text for version in versions for text in version.options)
    rules: dict[str, Callable[[str], float]] = {
        "longest": len,
        "shortest": lambda text: -len(text),
        "commonest": lambda text: seen[text],
        "rarest": lambda text: -seen[text],
    }

    def earned(version: Version, rule: Callable[[str], float]) -> float:
        ranks = [rule(text) for text in version.options]
        return (ranks[int(version.key.answer)] == max(ranks)) / ranks.count(max(ranks))

    return {name: fmean(earned(v, rule) for v in versions) for name, rule in rules.items()}


def _first(versions: list[Version], fault_of: Callable[[Version], str]) -> str:
    faults = (f"{fault}, for:\n{v.statement.text}" for v in versions if (fault := fault_of(v)))
    return next(faults, "")


def _disagreement(version: Version) -> str:
    assert version.confirm
    try:
        other = float(version.confirm())
    except Exception as error:
        return f"`confirm` raises {error!r}"
    if abs(other - version.key.answer) * 10**version.key.places <= 0.1:
        return ""
    answer, confirmed = map(version.statement.written, (version.key.answer, other))
    return f"the answer is {answer}, but `confirm` gives {confirmed}"


def _unsettled(versions: list[Version]) -> str:
    """A statement that leaves out a number which matters comes up with two answers."""
    first = {version.statement: version.key for version in versions}

    def fault_of(version: Version) -> str:
        return "" if first[version.statement].accepts(version.key.answer) else "two answers"

    return _first(versions, fault_of)


def _bad_mistakes(version: Version) -> str:
    if not version.mistakes or not version.solution:
        return "it needs a solution and at least one mistake"
    for mistake in version.mistakes:
        if not mistake.text:
            return f"{mistake.name} has no words for the learner"
        if version.key.accepts(round(mistake.value, version.key.places)):
            return f"{mistake.name} gives the right answer"
    return ""
