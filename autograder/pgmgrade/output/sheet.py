"""Filling in an LMS's own grade sheet. Only cells that get a final score are touched."""

from collections.abc import Sequence
from dataclasses import dataclass, field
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


@dataclass
class Filled:
    """The new cells by (row, column), a line for each chapter, and notes on single students."""

    cells: dict[tuple[int, int], float] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)


def fill_sheet(
    course: Course, chapters: Sequence[str], path: Path, target: Path, options: Options
) -> Filled:
    """Write a copy of the sheet at `target`. With no `chapters`, fill every one that it names."""
    sheet, filled = read_roster(path), Filled()
    chosen = _columns(course, sheet, chapters, options.column)
    apart = {column.index: target.with_stem(f"{target.stem}-{x}") for x, column in chosen.items()}
    if any(file.exists() and file.samefile(path) for file in (target, *apart.values())):
        raise PgmError(f"That would overwrite {path.name}. Name another file with -o.")
    rows = _rows(course, sheet, filled)
    found = {
        name: grades(course, name, options.autograded_only, options.zero_missing) for name in chosen
    }
    in_sheet = [grade for each in found.values() for grade in each if grade.student.id in rows]
    unfinished = [
        grade
        for grade in in_sheet
        if grade.status in UNFINISHED
        if not sheet.is_locked(chosen[grade.chapter], rows[grade.student.id][0])
    ]
    if unfinished and not options.partial:
        raise PgmError(
            "\n  ".join(
                [
                    "Some work has no final score, so nothing was written.",
                    *without_score(unfinished),
                ]
            )
            + "\nRun `pgmgrade grade` and finish marking. Or use --partial to leave those cells as "
            "they are, or --autograded-only to leave out the written questions."
        )
    for name, column in chosen.items():
        _fill(sheet, column, found[name], rows, options, filled)
    _write(sheet, filled, target, apart)
    return filled


def _write(sheet: Roster, filled: Filled, target: Path, apart: dict[int, Path]) -> None:
    """An upload sets every cell in it, so it may hold no grade but those that we have filled in.

    Columns share a file only if the same students have a score in them. The first go to `target`.
    """
    if (identifying := sheet.identifying_columns()) is None:
        sheet.table.write(target, filled.cells)
        filled.files.append(target)
        return
    uploads: dict[frozenset[int], list[int]] = {}
    for column in apart:
        if rows := frozenset(row for row, j in filled.cells if j == column):
            uploads.setdefault(rows, []).append(column)
    if not uploads:
        raise PgmError(f"Nobody in {sheet.table.name} has a final score, so nothing was written.")
    for rows, columns in uploads.items():
        filled.files.append(file := apart[columns[0]] if filled.files else target)
        sheet.table.write(
            file,
            filled.cells,
            lines={row for row in sheet.table.rows if row >= min(sheet.people)} - rows,
            columns=set(range(len(sheet.titles))) - {*columns, *identifying},
        )
    for earlier in set(apart.values()).difference(filled.files):
        earlier.unlink(missing_ok=True)
    if len(uploads) > 1:
        filled.notes.append(
            f"The chapters have scores for different students, so upload all {len(uploads)} files. "
            f"In one, the gaps would undo marks entered in {sheet.system} since the download."
        )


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


def _rows(course: Course, sheet: Roster, filled: Filled) -> dict[str, list[int]]:
    """The rows of each student, by id."""
    people = list(dict.fromkeys(sheet.people.values()))
    matches = dict(zip(people, Register.of(course).match(people), strict=True))
    rows: dict[str, list[int]] = {}
    strangers = []
    for row, person in sheet.people.items():
        match = matches[person]
        if match.student:
            rows.setdefault(match.student.id, []).append(row)
        elif match.rivals:
            filled.notes.append(f"Row {row}, {person}, {match.doubt}, and is left as it was.")
        else:
            strangers.append(str(person))
    if not rows:
        raise PgmError(f"Nobody in {sheet.table.name} is a student of this course.")
    for student, own in rows.items():
        if len({sheet.people[row] for row in own}) > 1:
            raise PgmError(
                f"Rows {own[0]} and {own[-1]} of {sheet.table.name} both match "
                f"{student}. Correct one of them."
            )
    if strangers:
        filled.notes.append(f"Not known in this course, and left as they were: {listed(strangers)}")
    return rows


def _fill(
    sheet: Roster,
    column: GradeColumn,
    found: list[Grade],
    rows: dict[str, list[int]],
    options: Options,
    filled: Filled,
) -> None:
    chapter, most = found[0].chapter, found[0].max_score
    if not most:
        raise PgmError(f"{chapter} has no points to give.")
    groups: dict[str, list[str]] = {}
    blank, count, out_of = [], 0, None

    def remark(what: str) -> None:
        groups.setdefault(what, []).append(grade.student.id)

    for grade in found:
        score = grade.score
        if grade.student.id not in rows and grade.handed_in:
            remark("handed in, but not in the sheet")
        for row in rows.get(grade.student.id, []):
            before = sheet.table.rows[row][column.index]
            if sheet.is_locked(column, row):
                remark("excused or locked, and left so")
            elif score is None:
                blank.append(grade)
                if any(map(str.isdigit, before)):
                    remark("no score now, but the sheet keeps the one it had")
            else:
                out_of = out_of or options.out_of or sheet.maximum(column, row, most)
                value = filled.cells[row, column.index] = round(score * out_of / most, 2)
                count += 1
                if _differs(before, value):
                    remark("the sheet's earlier score is replaced")
                if grade.penalty:
                    remark("the late penalty is already taken off, so let the LMS take none")
                if any("not placed" in each for each in grade.remarks):
                    remark("scored, but another file of theirs is not placed")
    scale = (
        f", scaled from {plain(most)} points to {plain(out_of)}"
        if out_of and plain(out_of) != plain(most)
        else ""
    )
    filled.lines.append(
        f"{chapter}: {count} of {len(rows)} filled in under {column.title!r}{scale}."
    )
    filled.notes += [f"No score in {line}" for line in without_score(blank)]
    filled.notes += [f"{chapter}, {what}: {listed(ids)}" for what, ids in groups.items()]


def _differs(cell: str, value: float) -> bool:
    try:
        return float(cell.replace(",", ".")) != value
    except ValueError:
        return False
