"""Filling in an LMS's own grade sheet. Only cells that get a final score are touched."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pgmgrade.collect.versions import participants
from pgmgrade.course.folder import Course
from pgmgrade.course.register import Register
from pgmgrade.grading.final import UNFINISHED, Grade, chapters_to_grade, grades
from pgmgrade.lms.roster import GradeColumn, Roster, listing
from pgmgrade.lms.systems import read_roster
from pgmgrade.output.summary import without_score
from pgmlearn.errors import PgmError
from pgmlearn.wording import listed, plain


@dataclass(frozen=True)
class Options:
    column: str | None = None
    out_of: float | None = None
    partial: bool = False
    autograded_only: bool = False
    zero_missing: bool = False


def fill_sheet(
    course: Course, chapters: Sequence[str], path: Path, target: Path, options: Options
) -> list[str]:
    """Write a copy of the sheet at `target`, and tell what it holds.

    With no `chapters`, fill every one that it names.
    """
    sheet = read_roster(path)
    chosen = _columns(course, sheet, chapters, options.column)
    apart = {column.index: target.with_stem(f"{target.stem}-{x}") for x, column in chosen.items()}
    if any(file.exists() and file.samefile(path) for file in (target, *apart.values())):
        raise PgmError(f"That would overwrite {path.name}. Name another file with -o.")
    filling = _Filling(sheet, Register.of(course))
    found = {x: grades(course, x, options.autograded_only, options.zero_missing) for x in chosen}
    unfinished = [g for x in chosen for g in found[x] if filling.waits_for(g, chosen[x])]
    if unfinished and not options.partial:
        whose = "".join(f"\n  {line}" for line in without_score(unfinished))
        raise PgmError(
            f"Some work has no final score, so nothing was written.{whose}\n"
            "Run `pgmgrade grade` and finish marking. Or use --partial to leave those cells as "
            "they are, or --autograded-only to leave out the written questions."
        )
    lines = [filling.fill(column, found[x], options.out_of) for x, column in chosen.items()]
    files = " and ".join(map(str, filling.write(target, apart)))
    return [*lines, *(f"  {note}" for note in filling.notes), f"Wrote {files}."]


def _columns(
    course: Course, sheet: Roster, chapters: Sequence[str], wish: str | None
) -> dict[str, GradeColumn]:
    names, title = chapters_to_grade(course, chapters), sheet.table.name
    if (wish or sheet.system == "Moodle") and len(names) > 1:
        what = "--column is" if wish else "Moodle's worksheet is"
        raise PgmError(f"{what} for one chapter. Name it: {' or '.join(names)}.")
    if sheet.system == "Moodle":
        _check_worksheet(course, sheet, names[0])
    if wish:
        return {names[0]: sheet.column_called(wish)}
    found = {name: sheet.column_for(name, course.chapters) for name in names}
    choices = sheet.columns
    only = len(names) == len(choices) == 1 and sheet.system
    if only and choices[0].chapter(course.chapters) is None:
        return {names[0]: choices[0]}
    lacking = [name for name, column in found.items() if column is None]
    if lacking and (chapters or len(lacking) == len(names)):
        raise PgmError(
            f"No column of {title} is named after {' or '.join(lacking)}. "
            f"Give one chapter, and its column with --column. {listing(choices)}"
        )
    return {name: column for name, column in found.items() if column}


def _check_worksheet(course: Course, sheet: Roster, chapter: str) -> None:
    """Every worksheet looks alike, but its ids show which assignment it came from."""
    ids = {person.key("moodle") for person in sheet.people.values()}
    own = participants(course, chapter)
    if own and not ids.intersection(own):
        for other in course.released:
            if ids.intersection(participants(course, other)):
                raise PgmError(f"{sheet.table.name} is the worksheet of {other}, not {chapter}.")


class _Filling:
    """A sheet's `rows` by student, its new `cells` by (row, column), and `notes` on students."""

    def __init__(self, sheet: Roster, register: Register) -> None:
        self.sheet = sheet
        self.rows: dict[str, list[int]] = {}
        self.cells: dict[tuple[int, int], float] = {}
        self.notes: list[str] = []
        matches, strangers = register.match(sheet.people.values()), []
        for row, person in sheet.people.items():
            match = matches[person]
            if match.student:
                self.rows.setdefault(match.student.id, []).append(row)
            elif match.rivals:
                self.notes.append(f"Row {row}, {person}, {match.doubt}, and is left as it was.")
            else:
                strangers.append(person)
        if not self.rows:
            raise PgmError(f"Nobody in {sheet.table.name} is a student of this course.")
        for student, own in self.rows.items():
            if len({sheet.people[row] for row in own}) > 1:
                both = f"Rows {own[0]} and {own[-1]} of {sheet.table.name}"
                raise PgmError(f"{both} both match {student}. Correct one of them.")
        if strangers:
            self.notes += [f"Not known in this course, and left as they were: {listed(strangers)}"]

    def waits_for(self, grade: Grade, column: GradeColumn) -> bool:
        rows = self.rows.get(grade.student.id, []) if grade.status in UNFINISHED else []
        return bool(rows) and not self.sheet.is_locked(column, rows[0])

    def fill(self, column: GradeColumn, found: list[Grade], out_of: float | None) -> str:
        """Enter one chapter's scores, and say how many and on what scale."""
        chapter, most = found[0].chapter, found[0].max_score
        if not most:
            raise PgmError(f"{chapter} has no points to give.")
        remarks: dict[str, list[str]] = defaultdict(list)
        blank, count = [], 0
        for grade in found:
            who = grade.student.id
            if who not in self.rows and grade.handed_in:
                remarks["handed in, but not in the sheet"].append(who)
            for row in self.rows.get(who, []):
                before = self.sheet.table.rows[row][column.index]
                if self.sheet.is_locked(column, row):
                    remarks["excused or locked, and left so"].append(who)
                elif grade.score is None:
                    blank.append(grade)
                    if any(map(str.isdigit, before)):
                        remarks["no score now, but the sheet keeps the one it had"].append(who)
                else:
                    out_of = out_of or self.sheet.maximum(column, row, most)
                    value = self.cells[row, column.index] = round(grade.score * out_of / most, 2)
                    count += 1
                    for remark in _remarks(grade, before, value):
                        remarks[remark].append(who)
        self.notes += [f"No score in {line}" for line in without_score(blank)]
        self.notes += [f"{chapter}, {what}: {listed(ids)}" for what, ids in remarks.items()]
        line = f"{chapter}: {count} of {len(self.rows)} filled in under {column.title!r}"
        if count and out_of and plain(out_of) != plain(most):
            return f"{line}, scaled from {plain(most)} points to {plain(out_of)}."
        return f"{line}."

    def write(self, target: Path, apart: dict[int, Path]) -> list[Path]:
        """An upload sets every cell in it, so it may hold no grade but those that we filled in.

        Columns share a file only if the same students have a score in them. The first go to
        `target`, and others to the file that is `apart` for their column.
        """
        sheet, table = self.sheet, self.sheet.table
        if (identifying := sheet.identifying_columns()) is None:
            table.write(target, self.cells)
            return [target]
        uploads: dict[frozenset[int], list[int]] = {}
        for column in apart:
            if rows := frozenset(row for row, j in self.cells if j == column):
                uploads.setdefault(rows, []).append(column)
        if not uploads:
            raise PgmError(f"Nobody in {table.name} has a final score, so nothing was written.")
        files = [target, *(apart[columns[0]] for columns in list(uploads.values())[1:])]
        for file, (rows, columns) in zip(files, uploads.items(), strict=True):
            other_rows = {row for row in table.rows if row >= min(sheet.people)} - rows
            other_columns = set(range(len(sheet.titles))) - {*columns, *identifying}
            table.write(file, self.cells, other_rows, other_columns)
        for earlier in set(apart.values()).difference(files):
            earlier.unlink(missing_ok=True)
        if len(files) > 1:
            self.notes.append(
                f"The chapters have scores for different students, so upload all {len(files)} "
                f"files. In one, the gaps would undo marks entered in {sheet.system} since the "
                "download."
            )
        return files


def _remarks(grade: Grade, before: str, value: float) -> Iterator[str]:
    """On a `value` that goes into a cell."""
    with suppress(ValueError):  # it held no number
        if float(before.replace(",", ".")) != value:
            yield "the sheet's earlier score is replaced"
    if grade.penalty:
        yield "the late penalty is already taken off, so let the LMS take none"
    if any("not placed" in each for each in grade.remarks):
        yield "scored, but another file of theirs is not placed"
