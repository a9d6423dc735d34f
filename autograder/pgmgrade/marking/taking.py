"""Taking markers' files into nbgrader's gradebook. A mark replaces only what its marker saw."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from nbgrader.api import Gradebook
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import text

from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import write_json
from pgmgrade.grading.marks import Mark, read_comments, read_marks
from pgmgrade.grading.records import read_record
from pgmgrade.marking.ledger import Entry, Held, MarkingTicket, folder, read_ledger, write_ledger
from pgmgrade.output.feedback import published_grades
from pgmgrade.output.summary import summary
from pgmlearn.errors import PgmError
from pgmlearn.files import digest
from pgmlearn.formats.text import read_text
from pgmlearn.wording import counted, plain


@dataclass(frozen=True)
class MarksFile:
    format: Literal[1]
    chapter: str
    marks: dict[str, Entry]  # by ticket


def take_in(course: Course, paths: Sequence[Path]) -> list[str]:
    """Tell what became of the marks. One file that cannot be used stops them all, at the start."""
    files, lines = [_read(course, path) for path in paths], []
    for path, file in zip(paths, files, strict=True):
        new, left_out = _take(course, file) if file.marks else (0, [])
        known = len(file.marks) - new - len(left_out)
        told = f"{counted(new, 'mark')} taken in, {known} taken before, {len(left_out)} left out."
        lines += [f"{path.name}: {told}", *left_out]
    for chapter in sorted({file.chapter for file in files}):
        lines += summary(chapter, published_grades(course, chapter))
    return lines


def _read(course: Course, path: Path) -> MarksFile:
    try:
        file = TypeAdapter(MarksFile).validate_json(read_text(path))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = " ".join([*map(str, fault["loc"][-1:]), fault["msg"].lower()])
        raise PgmError(
            f"{path} is not a file of marks ({cause}). "
            "Use the file that the button Save marks writes, on the marker's page."
        ) from None
    tickets = read_ledger(course, file.chapter).tickets if file.chapter in course.released else {}
    if not file.marks.keys() <= tickets.keys():
        raise PgmError(
            f"{path} has marks for answers that this course has no record of sharing out. It is "
            "from another course, or the folder marking/ must be restored from a backup."
        )
    return file


def _take(course: Course, file: MarksFile) -> tuple[int, list[str]]:
    """How many marks went in, and of each that is left out: whose, why, and what was given."""
    chapter, new, left_out = file.chapter, 0, []
    write_json(folder(course, chapter) / "received" / f"{digest(file)[:12]}.json", MarksFile, file)
    ledger = read_ledger(course, chapter)
    with course.gradebook() as gradebook:
        gradebook.db.execute(text("BEGIN IMMEDIATE"))  # formgrader waits until we have written
        marks = read_marks(gradebook, chapter, read_comments(gradebook, chapter))
        for name, entry in file.marks.items():
            ticket = ledger.tickets[name]
            mark = marks[ticket.student].get(ticket.question)
            if ticket.taken and ticket.taken.follows(entry):
                continue
            if why := _obstacle(course, chapter, ticket, entry, mark):
                gave = _described(entry.share, entry.comment, mark)
                whose = f"{ticket.student}, {ticket.question}"
                left_out.append(f"  {whose}: {why}\n    {ticket.marker} gave {gave}.")
            else:
                _enter(gradebook, chapter, ticket, entry)
                new += 1
        gradebook.db.commit()
    # If we are stopped here, the next attempt finds these very marks in the gradebook, and agrees.
    write_ledger(course, chapter, ledger)
    return new, left_out


def _obstacle(
    course: Course, chapter: str, ticket: MarkingTicket, entry: Entry, mark: Mark | None
) -> str:
    """Why the entry cannot go in, or "" if it can."""
    record = read_record(course.record(ticket.student, chapter))
    if mark is None or record is None:
        return "this answer is no longer among those graded."
    if not mark.points:
        return "the question has no points now. Give it some, and take this file in again."
    if not ticket.is_for(record):
        return "the answer has been replaced. `pgmgrade mark` shares out the new one."
    now = Held.of(mark)
    is_next = ticket.taken is None or entry.follows(ticket.taken)
    if now.agrees_with(Held(entry.share, entry.comment)) or (
        is_next and now.agrees_with(ticket.seen)
    ):
        return ""
    return (
        "conflict with another person's marking, which stays unless you change it in formgrader."
        f"\n    The gradebook has {_described(now.share, now.comment, mark)}."
    )


def _enter(gradebook: Gradebook, chapter: str, ticket: MarkingTicket, entry: Entry) -> None:
    whose = ticket.question, chapter, chapter, ticket.student
    grade = gradebook.find_grade(*whose)
    grade.manual_score, grade.needs_manual_grade = round(entry.share * grade.max_score, 10), False
    gradebook.find_comment(*whose).manual_comment = entry.comment or None
    ticket.seen, ticket.taken = Held(entry.share, entry.comment), entry


def _described(share: float | None, comment: str, mark: Mark | None) -> str:
    if share is None:
        score = "no mark"
    elif mark and mark.points:
        score = f"{plain(share * mark.points)} of {plain(mark.points)}"
    else:
        score = f"{share:.0%}"
    return f"{score}, with the comment {comment!r}" if comment else score
