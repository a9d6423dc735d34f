"""The class report: one HTML page with no script, that needs no other file and no network.

A name leads to that student's card in the same page. JupyterLab refuses a link to another file,
because a page in its viewer sends no referrer.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean, median

from pgmgrade.collect.unplaced import unplaced
from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.course.register import Student
from pgmgrade.grading.final import TO_GRADE, UNFINISHED, Grade
from pgmgrade.grading.marks import Mark
from pgmgrade.grading.records import GradeStatus
from pgmgrade.judge.result import Result
from pgmgrade.lms.people import unaccented
from pgmgrade.notebook.roles import grade_id
from pgmgrade.output.feedback import published_grades
from pgmgrade.output.pages import render
from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.files import write_text

LOW = 0.5  # of the exercises' points; a student below this needs attention
BINS = 10


@dataclass(frozen=True)
class Item:
    """An exercise or a written question. `outcomes` counts full, part, none, blank and unmarked."""

    cell: str
    name: str
    written: bool
    max_score: float
    mean: float | None
    outcomes: Counter[str]


class ChapterFindings:
    def __init__(self, course: Course, name: str) -> None:
        assignment = Assignment(course, name)
        self.name, self.title = name, _title(assignment)
        self.due = course.settings.chapter(name).due
        self.grades = sorted(published_grades(course, name), key=lambda g: _by_name(g.student))
        self.by_id = {grade.student.id: grade for grade in self.grades}
        self.unplaced = unplaced(course, name)
        self.max_score = sum(assignment.points.values())
        self.scored = [grade for grade in self.grades if grade.earned is not None]
        self.handed_in = sum(grade.handed_in for grade in self.grades)
        self.late = sum(bool(grade.late.days) for grade in self.grades)
        tests = {grade_id(cell) for cell in assignment.released.cells if cell.cell_type == "code"}
        self.items = [
            self._item(cell, most, written=cell not in tests)
            for cell, most in assignment.points.items()
            if most or cell in tests
        ]
        # Shares are of the exercises alone, so that they mean the same before and after marking.
        shares = {grade.student.id: _exercise_share(grade) for grade in self.scored}
        self.shares = {student: share for student, share in shares.items() if share is not None}

    @property
    def median(self) -> float | None:
        return median(self.shares.values()) if self.shares else None

    @property
    def histogram(self) -> list[int]:
        counts = Counter(min(int(share * BINS + 1e-9), BINS - 1) for share in self.shares.values())
        return [counts[position] for position in range(BINS)]

    @property
    def mistakes(self) -> list[tuple[Result, list[Grade]]]:
        """An example of each named mistake and who made it, commonest first."""
        return self._grouped(lambda result: result.mistake)

    @property
    def alike(self) -> list[tuple[Result, list[Grade]]]:
        """The same for unnamed answers, where several fail the public cases in the same way."""
        groups = self._grouped(lambda result: result.behaviour)
        return [(example, whose) for example, whose in groups if len(whose) > 1]

    @property
    def unnamed(self) -> list[tuple[Result, list[Grade]]]:
        """The same for each exercise on which points were lost to no known mistake."""
        return self._grouped(lambda result: result.falls_short and not result.mistake)

    def _grouped(self, key: Callable[[Result], object]) -> list[tuple[Result, list[Grade]]]:
        made: dict[tuple[str, object], list[Grade]] = defaultdict(list)
        for grade in self.scored:
            for exercise, result in grade.results.items():
                if kind := key(result):
                    made[exercise, kind].append(grade)
        order = sorted(made.items(), key=lambda item: (-len(item[1]), item[0]))
        return [(whose[0].results[exercise], whose) for (exercise, _), whose in order]

    @property
    def chores(self) -> list[tuple[str, str, list[Grade]]]:
        """What the instructor has yet to do: a status, the step that ends it, and whose work."""
        groups: dict[tuple[str, str], list[Grade]] = defaultdict(list)
        for grade in self.grades:
            if grade.status in UNFINISHED:
                unsaid = grade.status in TO_GRADE and "`pgmgrade" not in grade.reason
                again = " Run `pgmgrade grade`." * unsaid
                groups[grade.status, grade.reason + again].append(grade)
        return [(status, step, whose) for (status, step), whose in sorted(groups.items())]

    @staticmethod
    def outcome(mark: Mark) -> str:
        result = mark.result
        if mark.awaiting:
            return "unmarked"
        if mark.score >= mark.points and (mark.points or not result or result.fraction == 1):
            return "full"
        if mark.score > 0:
            return "part"
        untried = result.status == CheckStatus.NOT_ATTEMPTED if result else mark.auto == 0
        return "blank" if untried else "none"

    def _item(self, cell: str, most: float, written: bool) -> Item:
        marks = [grade.marks[cell] for grade in self.scored if grade.marks]
        outcomes = Counter(map(self.outcome, marks))
        mean = fmean(mark.score for mark in marks) if marks and not outcomes["unmarked"] else None
        name = cell if written else cell.removeprefix("test_")
        return Item(cell, name, written, most, mean, outcomes)


def _exercise_share(grade: Grade) -> float | None:
    marks = [mark for mark in (grade.marks or {}).values() if mark.result]
    most = sum(mark.points for mark in marks)
    return max(0, sum(mark.score for mark in marks)) / most if most else None


def write_report(course: Course, chapters: Sequence[str], path: Path | None = None) -> Path:
    """Report on these chapters, and return the page's path."""
    target = path or course.root / "report.html"
    found = [ChapterFindings(course, name) for name in chapters]

    def address(page: Path) -> str:
        relative = Path(os.path.relpath(page, target.resolve().parent))
        return relative.as_posix() if page.is_file() else ""

    page = render(
        "report.html",
        course=course.root.name,
        now=datetime.now(UTC),
        zone=course.settings.timezone,
        chapters=found,
        attention=attention(found),
        feedback=lambda grade: address(course.feedback(grade.student.id, grade.chapter)),
        similar={name: address(course.similar(name)) for name in chapters},
    )
    write_text(target, page)
    return target


def attention(chapters: Sequence[ChapterFindings]) -> list[tuple[Student, list[tuple[str, str]]]]:
    """Students whose work is missing, unusable or weak, with each chapter and what is the matter.

    Those with most such chapters come first.
    """
    concerns: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for chapter in chapters:
        for grade in chapter.grades:
            share, reasons = chapter.shares.get(grade.student.id, 1), [*grade.remarks, *grade.flags]
            if grade.status in (GradeStatus.UNREADABLE, GradeStatus.NOT_PLACED):
                reasons.insert(0, grade.reason)
            elif grade.status is GradeStatus.MISSING and chapter.handed_in:
                reasons.append(grade.reason)
            elif share < LOW:
                reasons.append(f"Has {share:.0%} on the exercises.")
            if grade.late.share >= LOW:
                reasons.append(f"Loses {grade.late.share:.0%}: {grade.late.note}.")
            if reasons:
                concerns[grade.student.id].append((chapter.title, " ".join(reasons)))
    found = [(g.student, concerns[who]) for who, g in chapters[0].by_id.items() if who in concerns]
    return sorted(found, key=lambda each: -len(each[1]))


def _by_name(student: Student) -> tuple[str, str]:
    return unaccented(student.name.casefold()), student.id


def _title(assignment: Assignment) -> str:
    text = "\n".join(c.source for c in assignment.released.cells if c.cell_type == "markdown")
    return heading[1].strip() if (heading := re.search("(?m)^# (.+)", text)) else assignment.name
