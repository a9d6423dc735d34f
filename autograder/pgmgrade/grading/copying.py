"""Signs that a problem was answered on a classmate's numbers. They never change a score."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from pgmgrade.course.register import HANDLES, Student
from pgmgrade.judge.result import Result
from pgmgrade.lms.people import comparable
from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.problems.cells import VERSIONS, as_id, number_for
from pgmlearn.wording import listed

BY_CHANCE = 0.1  # the most classmates that wrong answers may be expected to fit by accident


def signs_of_copying(
    students: Iterable[Student], results: Mapping[str, Mapping[str, Result]]
) -> dict[str, list[str]]:
    """Sentences for the instructor, by student. `results` are by student and problem."""
    answered = {
        student: [r for r in own.values() if r.is_problem and r.status != CheckStatus.NOT_ATTEMPTED]
        for student, own in results.items()
    }
    used = {student: {r.owner or "" for r in own} for student, own in answered.items()}
    if not any(used.values()):
        return {}
    known_as, used_by = defaultdict(set), defaultdict(set)
    holders: dict[tuple[str, int], set[str]] = defaultdict(set)
    problems = {r.exercise for own in answered.values() for r in own}
    for student in students:
        for handle in _handles(student):
            known_as[handle].add(student.id)
        for owner in used.get(student.id) or [as_id(student.id)]:
            used_by[owner].add(student.id)
            for problem in problems:
                holders[problem, number_for(owner, problem)].add(student.id)

    def on_ids(student: str) -> Iterator[str]:
        for owner in sorted(used[student]):
            if student in (whose := known_as[comparable(owner)]):
                continue
            if whose:
                yield f"Worked the problems under the id of {listed(sorted(whose), 3)}."
            elif others := sorted(used_by[owner] - {student}):
                yield f"Worked the problems under the same id as {listed(others, 3)}."

    def on_answers(student: str) -> Iterator[str]:
        fits: dict[str, list[Result]] = defaultdict(list)
        for result in answered[student]:
            others = (x for number in result.right_for for x in holders[result.exercise, number])
            for other in set(others) - {student}:
                fits[other].append(result)
        for other, wrong in sorted(fits.items()):
            chance = math.prod(len(result.right_for) / VERSIONS for result in wrong)
            if chance * (len(results) - 1) <= BY_CHANCE:
                names = ", ".join(result.exercise for result in wrong)
                yield f"Wrong here, but right for the numbers of {other}: {names}."

    return {student: [*on_ids(student), *on_answers(student)] for student in answered}


def _handles(student: Student) -> set[str]:
    """Whatever a student might take "your id" to mean."""
    keys = [student.id, *(key for kind in HANDLES for key in student.keys.get(kind, []))]
    return {comparable(as_id(part)) for key in keys for part in (key, key.partition("@")[0])}
