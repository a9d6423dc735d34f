"""The pairs in a class that are most worth a look."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pgmgrade.similar.answers import Code, Work, library
from pgmgrade.similar.evidence import ENOUGH, evidence, incidence
from pgmlearn.errors import TooLargeError

SOLUTIONS, LIBRARY = "solutions", "library"
MAX_STUDENTS = 3_000  # time and memory grow with the square
PARTNERS = 10  # the most pairs that one student brings to the list
SHOWN = 1.0  # nats: an exercise with less is no part of a pair's case
PASTED, PASTED_SHARE = 30, 0.5  # fingerprints of one library function, and their share of it


@dataclass(frozen=True)
class Likeness:
    exercise: str
    sides: tuple[Code, Code]
    nats: float
    same_failure: bool = False


@dataclass(frozen=True)
class Pair:
    student: str
    other: str  # a student, SOLUTIONS or LIBRARY
    is_reference: bool  # one of those two, whatever a student may be called
    matches: list[Likeness]  # strongest first

    @property
    def nats(self) -> float:
        return sum(match.nats for match in self.matches)


def flagged_pairs(
    works: Mapping[str, Work], solutions: Work, failures: Mapping[tuple[str, str], Hashable]
) -> list[Pair]:
    """Strongest first. `failures` says how an answer fails, by student and exercise."""
    if len(works) > MAX_STUDENTS:
        raise TooLargeError(
            f"At most {MAX_STUDENTS:,} students can be compared, not {len(works):,}."
        )
    if not (works and solutions):
        return []
    pairs = [*_alike(works, solutions, failures), *_pasted(works, solutions)]
    return sorted(pairs, key=lambda pair: (-round(pair.nats, 3), pair.student, pair.other))


def _alike(
    works: Mapping[str, Work], solutions: Work, failures: Mapping[tuple[str, str], Hashable]
) -> Iterator[Pair]:
    names, authors, ours = [*works, SOLUTIONS], [*works.values(), solutions], len(works)
    failed = {x: [*(failures.get((s, x)) for s in works), None] for x in solutions}
    prints = [[work[x].prints for work in authors] for x in solutions]
    each, total = evidence(prints, list(failed.values()))
    nats = dict(zip(solutions, each, strict=True))

    def pair(a: int, b: int) -> Pair:
        matches = [
            Likeness(x, (authors[a][x], authors[b][x]), float(nats[x][a, b]), is_shared)
            for x in solutions
            if nats[x][a, b] >= SHOWN
            for is_shared in [failed[x][a] is not None and failed[x][a] == failed[x][b]]
        ]
        return Pair(names[a], names[b], b == ours, sorted(matches, key=lambda m: -m.nats))

    copied = total[:ours, ours] >= ENOUGH
    yield from (pair(a, ours) for a in range(ours) if copied[a])
    # Two who both follow the solutions are a pair only for what else they share.
    explained = np.outer(copied, copied) * np.minimum.outer(total[:ours, ours], total[:ours, ours])
    among = total[:ours, :ours] - explained
    closest = np.argsort(-among.round(3), axis=1, kind="stable")[:, :PARTNERS]
    found = {
        (min(a, b), max(a, b)) for a in range(ours) for b in closest[a] if among[a, b] >= ENOUGH
    }
    yield from (pair(a, b) for a, b in found)


def _pasted(works: Mapping[str, Work], solutions: Work) -> Iterator[Pair]:
    """However many paste it, a long stretch of the library is not how anyone would write it."""
    functions = [code for code in library() if len(code.prints) >= PASTED]
    sizes = np.array([len(code.prints) for code in functions])
    matches: dict[str, list[Likeness]] = {student: [] for student in works}
    for name, solution in solutions.items():
        unusual = [work[name].prints.keys() - solution.prints.keys() for work in works.values()]
        table = incidence([*unusual, *(code.prints for code in functions)])
        shared = (table[: len(works)] @ table[len(works) :].T).toarray()
        shared *= (shared >= PASTED) & (shared >= PASTED_SHARE * sizes)
        for student, row in zip(works, shared, strict=True):
            if row.any():
                sides = works[student][name], functions[row.argmax()]
                matches[student].append(Likeness(name, sides, ENOUGH * row.max() / PASTED))
    return (Pair(student, LIBRARY, True, found) for student, found in matches.items() if found)
