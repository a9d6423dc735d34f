"""Commands on the work that is handed in: `collect`, `grade`, `mark` and `similar`."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pgmgrade.cli.in_course import in_course
from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.wording import counted

if TYPE_CHECKING:
    from pgmgrade.course.folder import Course


@click.command()
@click.argument("chapter")
@click.argument(
    "source",
    metavar="[ZIP_OR_FOLDER]",
    required=False,
    type=click.Path(exists=True, path_type=Path),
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
@in_course
def collect(
    course: Course,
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
    from pgmgrade.collect import intake
    from pgmgrade.course.settings import time_zone
    from pgmgrade.lms.dates import due_date

    name = course.resolve(chapter)
    if student is None:
        if time:
            raise PgmError("--time is for one student's notebook. Name the student with --student.")
        if timezone and source is None:
            raise PgmError("--timezone is for reading a download. Give the download again.")
        zone = time_zone(timezone) if timezone else None
        result = intake.collect(course, name, source, roster, zone, accept_guesses)
    elif roster or timezone or accept_guesses or not (source or time):
        raise PgmError("--student takes one notebook, a --time or both, and no other option.")
    else:
        when = due_date(time, course.settings.timezone) if time else None
        result = intake.collect_one(course, name, source, student, when)
    click.echo("\n".join(result.lines(name)))
    if result.unplaced and not (result.new or result.updated or result.unchanged):
        raise PgmError("Nothing could be placed.")


@click.command()
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@click.option("--jobs", "-j", type=click.IntRange(min=1), help="[default: one for each core]")
@click.option("--student", "students", multiple=True, help="Grade only this id; repeatable.")
@click.option("--force", is_flag=True, help="Grade unchanged work again too.")
@in_course
def grade(
    course: Course,
    chapters: tuple[str, ...],
    jobs: int | None,
    students: tuple[str, ...],
    force: bool,
) -> None:
    """Grade what is new or has changed, and bring the feedback pages up to date.

    Without a CHAPTER, every released one. Manual marks and comments are kept. You can stop a run
    at any time, and the next goes on from there.
    """
    from pgmgrade.grading.final import chapters_to_grade
    from pgmgrade.grading.pool import autograde, default_jobs
    from pgmgrade.grading.records import GradeStatus
    from pgmgrade.output.feedback import published_grades
    from pgmgrade.output.summary import summary

    names = chapters_to_grade(course, chapters)
    for student in students:
        if student not in (known := course.students()):
            raise PgmError(f"There is no student {student!r}.{did_you_mean(student, known)}")
    jobs = jobs or default_jobs(course)
    count = autograde(course, names, jobs, students=students, force=force, progress=True)
    click.echo(f"Graded {counted(count, 'notebook')}." if count else "Nothing new to grade.")
    faults = 0
    for name in names:
        found = published_grades(course, name)
        click.echo("\n".join(summary(name, found)))
        faults += sum(grade.status is GradeStatus.FAULT for grade in found)
    if (course.root / "feedback").is_dir():
        click.echo(f"Feedback pages: {course.root / 'feedback'}")
    if faults:
        raise PgmError(
            f"The grader failed on {counted(faults, 'notebook')}, which got no score. "
            "Fix the cause, or see `pgmgrade doctor`, and grade again."
        )


@click.command()
@click.argument("words", metavar="[CHAPTER... | MARKS.json...]", nargs=-1)
@click.option(
    "--markers",
    metavar="NAME,NAME",
    multiple=True,
    help="Share the answers among these.  [default: as before for the chapter, or you alone]",
)
@in_course
def mark(course: Course, words: tuple[str, ...], markers: tuple[str, ...]) -> None:
    """Mark written answers by question, alone or with assistants.

    With a CHAPTER, or none for all, write a page for each marker. It needs only a browser, and
    saves a file of marks. With such files, take their marks into the gradebook.
    """
    from pgmgrade.grading.final import chapters_to_grade
    from pgmgrade.marking.sharing import marker_names, share_chapters
    from pgmgrade.marking.taking import take_in

    files = [path for path in map(Path, words) if path.suffix == ".json" or path.is_file()]
    if files and (markers or len(files) < len(words)):
        raise PgmError("Give files of marks alone: each knows its chapter and its marker.")
    if files:
        lines = take_in(course, files)
    else:
        lines = share_chapters(course, chapters_to_grade(course, words), marker_names(markers))
    click.echo("\n".join(lines))


@click.command()
@click.argument("chapter")
@click.option("--json", "as_json", is_flag=True, help="Print the flagged pairs as JSON.")
@in_course
def similar(course: Course, chapter: str, as_json: bool) -> None:
    """Write a page of the answers that are most alike, side by side.

    Students are compared with each other, with the teaching solutions and with the library in the
    kit. It changes no score, and a pair is a reason to look, not a finding.
    """
    from pgmgrade.similar.page import compare, write_page

    found = compare(course, course.resolve(chapter))
    path = write_page(course, found)
    for student, reason in found.unreadable.items():
        click.echo(f"Not compared: {student}. {reason}", err=True)
    if as_json:
        click.echo(json.dumps(found.as_data, indent=1))
    else:
        notebooks = counted(len(found.students), "notebook")
        pairs = counted(len(found.pairs), "pair")
        click.echo(f"Compared {notebooks}, and found {pairs} worth a look: {path}")
