"""A chapter's comparison, as a page with no script and as plain data."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from pgmgrade.course.folder import Course
from pgmgrade.course.register import Student
from pgmgrade.grading.final import grades
from pgmgrade.notebook.reading import read_notebook
from pgmgrade.output.pages import render
from pgmgrade.similar.answers import Answers, Code
from pgmgrade.similar.pairs import Pair, flagged_pairs
from pgmlearn.errors import PgmError
from pgmlearn.files import write_text

SIDE_BY_SIDE = 200  # pairs; the rest are only listed
LINES = 300  # of one answer


@dataclass(frozen=True)
class Similarities:
    chapter: str
    students: dict[str, Student]  # those who were compared
    unreadable: dict[str, str]  # the others who handed something in, with the reason
    pairs: list[Pair]

    @property
    def as_data(self) -> list[dict[str, Any]]:
        return [
            {
                "between": [pair.student, pair.other],
                "evidence": round(pair.nats, 1),
                "exercises": [match.exercise for match in pair.matches],
            }
            for pair in self.pairs
        ]


def compare(course: Course, chapter: str) -> Similarities:
    """Compare the notebooks that count. They need not have been graded."""
    answers = Answers(course.chapter(chapter))
    students, works, unreadable = {}, {}, {}
    failures: dict[tuple[str, str], Hashable] = {}
    for grade in grades(course, chapter):
        who = grade.student.id
        if not (path := course.submitted(who, chapter)).is_file():
            continue
        try:
            students[who], works[who] = grade.student, answers.of(read_notebook(path))
        except PgmError as error:
            unreadable[who] = str(error)
        for name, result in grade.results.items():
            if result.falls_short:
                failures[who, name] = result.status, result.mistake, *result.failed_tests
    pairs = flagged_pairs(works, answers.solutions, failures)
    return Similarities(chapter, students, unreadable, pairs)


def write_page(course: Course, found: Similarities) -> Path:
    path, now = course.similar(found.chapter), datetime.now(course.settings.timezone)
    values = {"found": found, "title": course.chapter(found.chapter).title, "now": now}
    path.parent.mkdir(exist_ok=True)
    write_text(path, render("similar.html", __package__, most=SIDE_BY_SIDE, lines=_lines, **values))
    return path


def _lines(code: Code, other: Code) -> Iterator[tuple[str, bool]]:
    """Each line, and whether the other answer has most of its fingerprints."""
    balance = dict.fromkeys(range(LINES + 1), 0)
    for key, numbers in code.prints.items():
        for number in numbers & balance.keys():
            balance[number] += 1 if key in other.prints else -1
    lines = code.text.split("\n")
    yield from ((line[:400], balance[k] > 0) for k, line in enumerate(lines[:LINES], 1))
    if lines[LINES:]:
        yield f"… and {len(lines) - LINES:,} more lines", False
