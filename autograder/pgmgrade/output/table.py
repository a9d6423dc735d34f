"""The plain CSV: a row for each student and chapter, with a score only where it is final."""

import csv
import io
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from pgmgrade.course.folder import Course
from pgmgrade.grading.final import Grade
from pgmlearn.errors import PgmError
from pgmlearn.files import write_text
from pgmlearn.formats.tables.delimited import escape
from pgmlearn.formats.text import read_text
from pgmlearn.wording import plain

Columns = dict[str, Callable[[Grade], object]]
COLUMNS: Columns = {
    "student_id": lambda g: g.student.id,
    "name": lambda g: g.student.name,
    "email": lambda g: g.student.email,
    "chapter": lambda g: g.chapter,
    "status": lambda g: g.status,
    "score": lambda g: g.score,
    "max_score": lambda g: g.max_score,
}
FOR_EXCEL = "\ufeff"  # it takes a file for UTF-8 only if it starts with this mark


def write_table(course: Course, found: Iterable[Grade], path: Path, replace: bool = False) -> None:
    """Without `replace`, only an earlier export is written over."""
    zone = course.settings.timezone
    columns = COLUMNS | {
        "points_so_far": lambda g: g.earned,
        "late_penalty": lambda g: None if g.marks is None else g.penalty,
        "handed_in": lambda g: (t := g.late.time) and t.astimezone(zone).isoformat(" ", "seconds"),
        "note": lambda g: " ".join([g.reason, g.late.note, *g.remarks, *g.flags]),
    }
    if not replace and path.is_file():
        titles = set(re.findall(r"\w+", read_text(path).partition("\n")[0]))
        if not (titles <= columns.keys() or {"assignment", "raw_score"} <= titles):  # nbgrader's
            raise PgmError(
                f"{path} is not an export, or has columns of yours. Name a file with -o."
            )
    write_text(path, FOR_EXCEL + csv_text(columns, found))


def csv_text(columns: Columns, found: Iterable[Grade]) -> str:
    text = io.StringIO()
    rows = [[_cell(value(grade)) for value in columns.values()] for grade in found]
    csv.writer(text).writerows([list(columns), *rows])
    return text.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, float | int):
        return plain(value)
    # Where a semicolon or a tab separates cells, a formula could also begin after one.
    parts = "" if value is None else " ".join(str(value).split())
    return ";".join(map(escape, parts.split(";")))
