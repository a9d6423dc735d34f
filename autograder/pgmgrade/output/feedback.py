"""A student's feedback page: one file, with no script, that reads the same offline.

It is made from the rebuilt notebook, which holds nothing but released cells and the student's
own text, and from the judge's reports. So there is nothing hidden on it to strip.
"""

import json
import shutil
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import to_notebook_json

from pgmgrade.course.folder import Course
from pgmgrade.grading.final import Grade, copy_to_gradebook, grades
from pgmgrade.grading.marks import Mark
from pgmgrade.grading.records import GradeStatus
from pgmgrade.lms.exchange import SECRET, TIMESTAMP
from pgmgrade.notebook.answers import statement_above
from pgmgrade.notebook.rebuild import defines
from pgmgrade.notebook.roles import grade_id, has_role, is_added
from pgmgrade.output.pages import render
from pgmgrade.release.reveals import note_solutions, shows_solutions
from pgmlearn.files import digest, file_digest, write_text
from pgmlearn.problems.cells import answered_in

EXCHANGE_FILES = (TIMESTAMP, SECRET)  # nbgrader returns feedback by these
MOST_ADDED = 50  # cells that the page shows, of those that the student added


@dataclass(frozen=True)
class Section:
    """An exercise or a written question, with each cell that answers it."""

    cell: str
    name: str
    mark: Mark
    statement: str
    versions: list[NotebookNode]


def published_grades(course: Course, chapter: str) -> list[Grade]:
    """A chapter's grades, once the feedback pages and formgrader show them too."""
    found = grades(course, chapter)
    copy_to_gradebook(course, chapter, found)
    for grade in found:
        _write_page(course, grade)
    return found


def outgoing_grades(course: Course, chapter: str) -> list[Grade]:
    """`published_grades`, when the final pages are about to go to students."""
    if any(grade.score is not None for grade in grades(course, chapter)):
        note_solutions(course, chapter)
    return published_grades(course, chapter)


def graded_cells(course: Course, student: str, chapter: str) -> list[NotebookNode]:
    return to_notebook_json(json.loads(course.autograded(student, chapter).read_bytes())).cells


def page(course: Course, grade: Grade) -> str:
    cells = [] if grade.marks is None else graded_cells(course, grade.student.id, grade.chapter)
    places = {grade_id(cell): position for position, cell in enumerate(cells)}
    added = {position: cell for position, cell in enumerate(cells) if is_added(cell)}
    sections = []
    for cell, mark in (grade.marks or {}).items():
        name = cell.removeprefix("test_")
        position = places.get(name, places[cell])
        others = [i for i in added if mark.result and _answers(cells[i].source, name)]
        versions = [cells[position], *map(added.pop, others[:MOST_ADDED])]
        sections.append(Section(cell, name, mark, statement_above(cells, position), versions))
    return render(
        "feedback.html",
        title=course.chapter(grade.chapter).title,
        zone=course.settings.timezone,
        grade=grade,
        closed=shows_solutions(course, grade.chapter),
        sections=sections,
        added=list(added.values()),
        most_added=MOST_ADDED,
        is_own=lambda cell: is_added(cell) or has_role(cell, "solution"),
    )


def _write_page(course: Course, grade: Grade) -> None:
    """Write the page unless it is up to date. Work that has no valid marks keeps no old page."""
    whose = grade.student.id, grade.chapter
    path, graded = course.feedback(*whose), course.autograded(*whose)
    if grade.marks is None and grade.status is not GradeStatus.UNREADABLE:
        return path.unlink(missing_ok=True)
    shown = [grade.status, grade.reason, grade.marks, grade.late, course.settings.timezone]
    solved = shows_solutions(course, grade.chapter)
    stamp = f"<!-- {digest([*shown, grade.comment, solved, file_digest(graded)])} -->\n"
    if not (path.is_file() and path.read_bytes().endswith(stamp.encode())):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, page(course, grade) + stamp)
    for name in EXCHANGE_FILES:
        original = course.submitted(*whose).with_name(name)
        for copy in (path.with_name(name), graded.with_name(name)):
            if copy.parent.is_dir() and file_digest(copy) != file_digest(original):
                copy.unlink(missing_ok=True)
                if original.is_file():
                    shutil.copyfile(original, copy)


def _answers(source: str, name: str) -> bool:
    return name in defines(source) or name == answered_in(source)
