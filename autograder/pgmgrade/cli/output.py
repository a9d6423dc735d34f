"""Commands that show the grades: `report`, `export` and `return`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pgmgrade.cli.in_course import in_course
from pgmgrade.cli.points import Points
from pgmlearn.errors import PgmError
from pgmlearn.wording import counted

if TYPE_CHECKING:
    from pgmgrade.course.folder import Course

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@click.option("-o", "--output", type=FILE, help="[default: report.html in the course]")
@in_course
def report(course: Course, chapters: tuple[str, ...], output: Path | None) -> None:
    """Write one HTML page: scores, the commonest mistakes, and who needs attention."""
    from pgmgrade.grading.final import chapters_to_grade
    from pgmgrade.output.report import write_report

    path = write_report(course, chapters_to_grade(course, chapters), output)
    click.echo(f"Wrote {path}. It holds every student's scores, so keep it to yourself.")


@click.command()
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@click.option("-o", "--output", type=FILE, help="[default: grades.csv, or SHEET-filled]")
@click.option(
    "--sheet",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Fill in a copy of this grade sheet from your LMS, or one of your own.",
)
@click.option("--column", metavar="TITLE", help="The sheet's column, if not named as the chapter.")
@click.option(
    "--out-of",
    type=Points(0.01),
    metavar="N",
    help="Scale to this, not to the sheet's own maximum.",
)
@click.option("--partial", is_flag=True, help="Fill in the sheet though some work has no score.")
@click.option("--autograded-only", is_flag=True, help="Leave out the written questions.")
@click.option("--zero-missing", is_flag=True, help="Give 0 where work is overdue.")
@click.option("--gradescope", is_flag=True, help="Write an autograder zip for one chapter.")
@click.option("--unconfined", is_flag=True, help="Let that zip grade where there is no sandbox.")
@in_course
def export(
    course: Course,
    chapters: tuple[str, ...],
    output: Path | None,
    sheet: Path | None,
    gradescope: bool,
    unconfined: bool,
    **chosen: Any,
) -> None:
    """Export grades, after late penalties. Work that is ungraded or stale never gets a score."""
    from pgmgrade.grading.final import chapters_to_grade, grades
    from pgmgrade.grading.records import GradeStatus
    from pgmgrade.output.feedback import published_grades
    from pgmgrade.output.gradescope import write_bundle
    from pgmgrade.output.sheet import Options, fill_sheet
    from pgmgrade.output.summary import without_score
    from pgmgrade.output.table import write_table

    names = chapters_to_grade(course, chapters)
    options = Options(**chosen)
    if (options.column or options.out_of) and not sheet:
        raise PgmError("--column and --out-of are for filling in a --sheet.")
    if unconfined and not gradescope:
        raise PgmError("--unconfined is for --gradescope.")
    if gradescope:
        if sheet or len(names) != 1:
            raise PgmError("--gradescope takes one chapter, and no --sheet.")
        (name,) = names
        output = output or course.root / f"gradescope-{name}.zip"
        points = write_bundle(course, name, output, unconfined)
        click.echo(f"Wrote {output}. Set the autograder's points to {points:g}.")
        click.echo("It holds the answers and the course's seed: upload it to Gradescope only.")
        return
    found = [grade for name in names for grade in published_grades(course, name)]
    if sheet:
        output = output or course.root / f"{sheet.stem}-filled{sheet.suffix}"
        click.echo("\n".join(fill_sheet(course, names if chapters else [], sheet, output, options)))
    else:
        is_named, output = bool(output), output or course.root / "grades.csv"
        if output.suffix.lower() in (".xlsx", ".xls", ".zip"):
            raise PgmError(f"This export is CSV, so name it {output.stem}.csv.")
        if any(counting := (options.autograded_only, options.zero_missing)):
            found = [grade for name in names for grade in grades(course, name, *counting)]
        write_table(course, found, output, replace=is_named)
        scored = sum(grade.score is not None for grade in found)
        click.echo(f"Wrote {output}: {scored} of {len(found)} rows have a final score.")
        for line in without_score(found):
            click.echo(f"  {line}")
        if any(grade.status in (GradeStatus.STALE, GradeStatus.UNGRADED) for grade in found):
            click.echo("Run `pgmgrade grade`, and export again.")


@click.command("return")
@click.argument("chapter")
@click.option("--by-mail", is_flag=True, help="List every page for mailing, whatever the system.")
@in_course
def return_feedback(course: Course, chapter: str, by_mail: bool) -> None:
    """Send CHAPTER's final feedback pages back the way that the work came.

    It writes a zip to upload to Canvas, Moodle or Brightspace, and releases to nbgrader's exchange.
    Other pages go in a folder, with a sheet for a mail merge.
    """
    from pgmgrade.output.returning import pack_feedback

    name = course.resolve(chapter)
    returned = pack_feedback(course, name, by_mail)
    click.echo("\n".join(returned.lines))
    if not returned.count:
        raise PgmError("Nothing was returned. `pgmgrade grade` says what is still to do.")
    if returned.exchange:
        from pgmgrade.hooks.access import release_to_exchange

        release_to_exchange(course, name, returned.exchange)
        click.echo(f"{counted(len(returned.exchange), 'page')} released to nbgrader's exchange.")
