"""Each student's final grade in a chapter, or why there is none. Pages and exports only show it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from nbgrader import api

from pgmgrade.collect.late import Deadlines, Lateness
from pgmgrade.collect.unplaced import Unplaced, unplaced
from pgmgrade.collect.versions import Versions
from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.course.register import Register, Student
from pgmgrade.grading.copying import signs_of_copying
from pgmgrade.grading.marks import Mark, read_comments, read_marks
from pgmgrade.grading.records import GradeStatus, Record, read_record
from pgmgrade.grading.staleness import why_stale
from pgmgrade.judge.result import Result
from pgmgrade.lms.people import words
from pgmlearn.errors import PgmError
from pgmlearn.files import file_digest
from pgmlearn.problems.cells import STUDENT_ID

TO_GRADE = (GradeStatus.UNGRADED, GradeStatus.STALE, GradeStatus.FAULT)
UNFINISHED = (*TO_GRADE, GradeStatus.AWAITING, GradeStatus.IN_DOUBT)
"""The statuses of work that will have a score once the instructor has done something."""


def final_score(marks: Iterable[Mark], lost: float) -> float:
    """The marks, summed, less the share `lost` to lateness. The penalty is in hundredths."""
    earned = math.fsum(mark.score for mark in marks)
    penalty = earned if lost == 1 else min(earned, round(earned * lost, 2))
    return round(earned - max(penalty, 0.0), 6)


@dataclass(frozen=True)
class Grade:
    """One student in one chapter. Only `score` is final; stale work has no `marks` either."""

    student: Student
    chapter: str
    status: GradeStatus
    reason: str
    score: float | None
    max_score: float
    marks: Mapping[str, Mark] | None  # by grade_id, in the chapter's order
    late: Lateness
    remarks: tuple[str, ...]
    comment: str = ""  # on the whole: formgrader's first box is the one under the student's id
    flags: tuple[str, ...] = ()  # signs of copying, for the instructor alone

    @property
    def earned(self) -> float | None:
        """The points so far, before the late penalty."""
        return None if self.marks is None else final_score(self.marks.values(), 0)

    @property
    def so_far(self) -> float | None:
        return None if self.marks is None else final_score(self.marks.values(), self.late.share)

    @property
    def penalty(self) -> float:
        return round((self.earned or 0.0) - (self.so_far or 0.0), 6)

    @property
    def handed_in(self) -> bool:
        return self.status not in (GradeStatus.MISSING, GradeStatus.NOT_DUE)

    @property
    def results(self) -> dict[str, Result]:
        """What the judge found, by exercise or problem."""
        return {m.result.exercise: m.result for m in (self.marks or {}).values() if m.result}


def chapters_to_grade(course: Course, typed: Iterable[str] = ()) -> list[str]:
    """The chapters named, or else those that students have: a preview in formgrader is not one."""
    named = sorted({course.resolve(word) for word in typed})
    if found := named or [name for name in course.released if _is_out(course, name)]:
        return found
    raise PgmError("No chapter has been released. Run `pgmgrade release` first.")


def grades(
    course: Course, chapter: str, autograded_only: bool = False, zero_missing: bool = False
) -> list[Grade]:
    """One for each student, in order of id.

    `autograded_only` leaves out written questions. `zero_missing` gives 0 for overdue work.
    """
    assignment, deadlines = Assignment(course, chapter), Deadlines(course, chapter)
    points = assignment.points
    if autograded_only:
        tests = course.chapter(chapter).autograded
        points = {cell: most for cell, most in points.items() if cell in tests}
    with course.gradebook() as gradebook:
        said = read_comments(gradebook, chapter)
        given = read_marks(gradebook, chapter, said)
    strays, register = unplaced(course, chapter), Register.of(course)
    is_out, collected = _is_out(course, chapter), course.has_work(chapter)

    def grade(student: str) -> Grade:
        versions, late = Versions(course, student, chapter), deadlines.lateness(student)
        record = read_record(course.record(student, chapter))
        waiting = [item for item in strays if student in item.students]
        marks = score = None
        if not versions.submitted.exists():
            due = deadlines.due(student)
            if zero_missing:  # the roster's Robert Li may have handed in as Bob Li
                waiting += [x for x in strays if _may_be_of(x, register.students[student])]
            overdue = is_out and (due < datetime.now(UTC) if due else collected)
            status, reason = _absent(versions.submitted, waiting, overdue)
        elif reason := why_stale(assignment, record, given[student], versions, deadlines):
            status = GradeStatus.STALE
        elif record is None:
            status, reason = GradeStatus.UNGRADED, "Run `pgmgrade grade`."
        elif record.status is not GradeStatus.GRADED:
            status, reason = record.status, record.reason
        else:
            results = {cell: record.results.get(cell.removeprefix("test_")) for cell in points}
            marks = {cell: replace(given[student][cell], result=results[cell]) for cell in points}
            status, reason = _unsettled(marks, record, late, waiting)
        if marks is not None and status is GradeStatus.GRADED:
            score = final_score(marks.values(), late.share)
        elif zero_missing and status is GradeStatus.MISSING:
            score = 0.0
        remarks = (*map(_not_placed, waiting), *_on_versions(versions, status))
        remarks = tuple(remark for remark in remarks if remark != reason)
        most, who = round(math.fsum(points.values()), 6), register.students[student]
        comment = said.get((student, STUDENT_ID)) or ""
        return Grade(who, chapter, status, reason, score, most, marks, late, remarks, comment)

    found = [grade(student) for student in course.students()]
    signs = signs_of_copying([g.student for g in found], {g.student.id: g.results for g in found})
    return [replace(g, flags=tuple(signs.get(g.student.id, ()))) for g in found]


def copy_to_gradebook(course: Course, chapter: str, found: Sequence[Grade]) -> None:
    """Give formgrader each submission's time and late penalty."""
    by_id = {grade.student.id: grade for grade in found}
    with course.gradebook() as gradebook:
        rows = gradebook.db.query(api.SubmittedAssignment, api.SubmittedNotebook)
        rows = rows.join(api.SubmittedAssignment.notebooks).join(api.SubmittedAssignment.assignment)
        for submission, notebook in rows.filter(api.Assignment.name == chapter).all():
            if grade := by_id.get(submission.student_id):
                time = grade.late.time
                submission.timestamp = time and time.astimezone(UTC).replace(tzinfo=None)
                notebook.late_submission_penalty = grade.penalty
        gradebook.db.commit()


def _is_out(course: Course, chapter: str) -> bool:
    """Released in the kit, or else through nbgrader's exchange, as work coming back shows."""
    return course.settings.chapter(chapter).in_kit or course.has_work(chapter)


def _absent(submitted: Path, waiting: list[Unplaced], overdue: bool) -> tuple[GradeStatus, str]:
    if others := sorted(path.name for path in submitted.parent.glob("*.ipynb")):
        return GradeStatus.UNREADABLE, f"{others[0]} was handed in, but not {submitted.name}."
    if waiting:
        return GradeStatus.NOT_PLACED, _not_placed(waiting[0])
    if overdue:
        return GradeStatus.MISSING, "Nothing was handed in."
    return GradeStatus.NOT_DUE, "Nothing has been handed in so far."


def _unsettled(
    marks: Mapping[str, Mark], record: Record, late: Lateness, waiting: list[Unplaced]
) -> tuple[GradeStatus, str]:
    """What keeps marks that hold from being final, if anything does."""
    steps: dict[str, list[str]] = defaultdict(list)
    for cell, mark in marks.items():
        if mark.awaiting and mark.points and not mark.result:
            again = "Changed since marking, so mark it again" if mark.look_again else "To mark"
            steps[f"{again} with `pgmgrade mark` or in formgrader"] += [cell]
        elif mark.look_again:
            steps["Changed since marking, so enter or resolve the score in formgrader"] += [cell]
        elif mark.awaiting:
            steps["To mark in formgrader"] += [cell]
    if steps:
        sentences = [f"{step}: {', '.join(cells)}." for step, cells in steps.items()]
        return GradeStatus.AWAITING, " ".join([*sentences, record.reason]).strip()
    if late.doubt:
        return GradeStatus.IN_DOUBT, late.doubt
    if rivals := [item for item in waiting if item.placeable]:  # it may be the one that counts
        return GradeStatus.NOT_PLACED, _not_placed(rivals[0])
    return GradeStatus.GRADED, ""


def _may_be_of(item: Unplaced, student: Student) -> bool:
    """Whether a notebook that is nobody's shares a word of its sender's name with the student."""
    name = item.claim.person.name if item.claim and item.placeable and not item.students else ""
    return not set(words(name)).isdisjoint(words(student.name))


def _not_placed(item: Unplaced) -> str:
    return f"{item.origin} was not placed: {item.reason}."


def _on_versions(versions: Versions, status: GradeStatus) -> Iterable[str]:
    if len(versions.all) > 1 and (present := versions.find(file_digest(versions.submitted))):
        if not present.chosen and present is not versions.newest():
            yield "A later version came too late to score, so an earlier one counts."
        if status is GradeStatus.UNREADABLE:
            yield f"Other versions are kept under handed_in/{versions.student}/."
