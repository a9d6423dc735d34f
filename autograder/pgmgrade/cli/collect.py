"""`pgmgrade collect`: take in a chapter's notebooks."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pgmlearn.errors import PgmError

if TYPE_CHECKING:
    from pgmgrade.collect.intake import Collected


@click.command("collect")
@click.argument("chapter")
@click.argument(
    "source", metavar="ZIP_OR_FOLDER", required=False, type=click.Path(exists=True, path_type=Path)
)
@click.option(
    "--roster",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The class list or the LMS's grade sheet, as CSV or .xlsx. It is remembered.",
)
@click.option("--student", metavar="WHO", help="Count one notebook as this student's.")
@click.option("--time", metavar="WHEN", help="With --student: handed in at 2027-02-01T16:30.")
@click.option("--timezone", metavar="ZONE", help="The zone in which the LMS shows its times.")
@click.option("--accept-guesses", is_flag=True, help="Make final the lateness that is in doubt.")
def command(
    chapter: str,
    source: Path | None,
    roster: Path | None,
    student: str | None,
    time: str | None,
    timezone: str | None,
    accept_guesses: bool,
) -> None:
    """Collect CHAPTER from a folder, nbgrader's exchange, or the zip of an LMS or of Gradescope.

    Every version is kept, and the newest counts. Collecting the same or an older download again
    changes nothing. Without ZIP_OR_FOLDER, only the roster and extensions.csv are taken in.
    """
    from pgmgrade.collect.intake import collect, collect_one
    from pgmgrade.course.folder import Course
    from pgmgrade.course.settings import time_zone
    from pgmgrade.lms.dates import due_date

    course = Course.find()
    name = course.resolve(chapter)
    if student is None:
        if time:
            raise PgmError("--time is for one student's notebook. Name the student with --student.")
        if timezone and source is None:
            raise PgmError("--timezone is for reading a download. Give the download again.")
        zone = time_zone(timezone) if timezone else None
        result = collect(course, name, source, roster, zone, accept_guesses)
    elif roster or timezone or accept_guesses or not (source or time):
        raise PgmError("--student takes one notebook, a --time or both, and no other option.")
    else:
        when = due_date(time, course.settings.timezone) if time else None
        result = collect_one(course, name, source, student, when)
    click.echo("\n".join(_lines(name, result)))
    if result.unplaced and not (result.new or result.updated or result.unchanged):
        raise PgmError("Nothing could be placed.")


def _lines(chapter: str, result: Collected) -> Iterator[str]:
    from pgmlearn.wording import listed

    origin = f", from {' and '.join(sorted(result.systems))}" if result.systems else ""
    yield (
        f"{chapter}{origin}: {len(result.new)} new, {len(result.updated)} updated, "
        f"{len(result.unchanged)} unchanged."
    )
    if result.late:
        late = [
            f"{who} (loses {late.share:.0%})" if late.share else who
            for who, late in result.late.items()
        ]
        yield f"Late ({len(late)}): {listed(late, 10)}"
    for doubt in dict.fromkeys(result.doubts.values()):
        students = [who for who, own in result.doubts.items() if own == doubt]
        yield f"In doubt ({len(students)}): {listed(students, 10)}. {doubt}"
    if result.doubts:
        yield f"Or give a true time: pgmgrade collect {chapter} --student ID --time WHEN"
    if result.doubts and result.systems & {"Moodle", "Blackboard"}:
        worksheet = "its grading worksheet as --roster, and " * ("Moodle" in result.systems)
        yield f"Or collect the download again with {worksheet}its zone as --timezone."
    if result.late and "Brightspace" in result.systems:
        yield "Brightspace names no time zone. If its own is not the course's, give --timezone."
    if result.missing:
        yield f"Missing ({len(result.missing)}): {listed(result.missing, 30)}"
    for who, reason in result.unreadable.items():
        yield f"Unreadable, from {who}: {reason}"
    yield from result.notes
    if result.unplaced:
        yield f"Not placed ({len(result.unplaced)}):"
    for item in result.unplaced:
        yield f"  {item.origin}: {item.reason}."
        if item.remedy:
            yield f"      {item.remedy}"
    if result.new or result.updated:
        yield f"Next: pgmgrade grade {chapter}"
