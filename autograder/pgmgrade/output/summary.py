"""Grades as lines for a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from pgmgrade.grading.final import Grade
from pgmgrade.grading.records import GradeStatus
from pgmlearn.render.grid import Grid
from pgmlearn.wording import listed


def summary(chapter: str, found: Sequence[Grade]) -> Iterator[str]:
    """How many have each status, the mean score, and who has no score and why."""
    counts = Counter(grade.status for grade in found)
    tally = ", ".join(f"{counts[status]} {status}" for status in GradeStatus if counts[status])
    line = f"{chapter}: {tally or 'nothing has been handed in'}."
    if earned := [grade.earned for grade in found if grade.earned is not None]:
        line += f" Mean {fmean(earned):.1f} of {found[0].max_score:g}, before any late penalty."
    yield line
    for why, students in _without_score(found, "{0.status}: {0.reason}"):
        yield f"  {students}: {why}"
    if flagged := [grade.student.id for grade in found if grade.flags]:
        yield f"  {listed(flagged, 10)}: may have used a classmate's numbers. See the report."


def without_score(found: Iterable[Grade], most: int = 10) -> list[str]:
    """A line for each chapter and status that has no score, naming the students."""
    return [f"{why}: {who}" for why, who in _without_score(found, "{0.chapter}, {0.status}", most)]


def _without_score(found: Iterable[Grade], heading: str, most: int = 10) -> list[tuple[str, str]]:
    groups = defaultdict(list)
    for grade in found:
        if grade.score is None:
            groups[heading.format(grade)].append(grade.student.id)
    return [(why, listed(students, most)) for why, students in sorted(groups.items())]


def table(found: Sequence[Grade]) -> list[str]:
    """A row for each student: the score, and what was diagnosed where points were lost."""
    rows = []
    for grade in found:
        if grade.earned is None:
            rows.append((grade.student.id, "-", f"{grade.status}: {grade.reason}"))
            continue
        scored = {n: r for n, r in grade.results.items() if r.max_points or not r.is_problem}
        lost = {n: r.mistake or str(r.status) for n, r in scored.items() if r.fraction < 1}
        causes = [f"{name}: {what.replace('_', ' ')}" for name, what in lost.items()]
        if len(lost) == len(scored) > 1 and len(set(lost.values())) == 1:
            causes = ["every exercise: " + causes[0].partition(": ")[2]]
        score = f"{grade.earned:.1f} / {grade.max_score:g}"
        rows.append((grade.student.id, score, causes[0] if causes else "all right"))
        rows += [("", "", more) for more in causes[1:]]
    return Grid(rows, ["Student", "Score", "Diagnosis"], right=[1]).lines
