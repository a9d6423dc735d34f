"""`pgmgrade mark`: written answers out to markers, and their marks back in."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pgmlearn.errors import PgmError

if TYPE_CHECKING:
    from pgmgrade.course.folder import Course


@click.command("mark")
@click.argument("words", metavar="[CHAPTER... | MARKS.json...]", nargs=-1)
@click.option(
    "--markers",
    metavar="NAME,NAME",
    multiple=True,
    help="Share the answers among these.  [default: as before for the chapter, or you alone]",
)
def command(words: tuple[str, ...], markers: tuple[str, ...]) -> None:
    """Mark written answers by question, alone or with assistants.

    With a CHAPTER, or none for all, write a page for each marker. It needs only a browser, and
    saves a file of marks. With such files, take their marks into the gradebook.
    """
    from pgmgrade.course.folder import Course
    from pgmgrade.grading.final import chapters_to_grade
    from pgmgrade.marking.sharing import marker_names

    course = Course.find()
    files = [path for path in map(Path, words) if path.suffix == ".json" or path.is_file()]
    if files and (markers or len(files) < len(words)):
        raise PgmError("Give files of marks alone: each knows its chapter and its marker.")
    if files:
        _take_in(course, files)
    else:
        _share_out(course, chapters_to_grade(course, words), marker_names(markers))


def _share_out(course: Course, chapters: list[str], markers: list[str]) -> None:
    from pgmgrade.course.assignment import Assignment
    from pgmgrade.grading.final import TO_GRADE, grades
    from pgmgrade.marking.questions import questions
    from pgmgrade.marking.sharing import share_out
    from pgmlearn.wording import counted

    to_mark = 0
    for name in chapters:
        if not questions(Assignment(course, name)):
            example = next(iter(course.chapter(name).questions), None)
            hint = f" To give some: `pgmgrade release {name} --points {example}=2`."
            click.echo(f"{name}: no written question has points.{hint if example else ''}")
            continue
        shares = share_out(course, name, markers)
        to_mark += (count := sum(share.to_mark for share in shares))
        click.echo(f"{name}: {counted(count, 'answer')} to mark.")
        for share in shares:
            click.echo(f"  {share.to_mark:4} of {len(share.tickets):<4} {share.page}")
        if waiting := sum(grade.status in TO_GRADE for grade in grades(course, name)):
            click.echo(f"  Waiting for `pgmgrade grade`: {counted(waiting, 'notebook')}.")
    if to_mark:
        click.echo(
            "Each marker opens their page in a browser, and saves a file of marks from it. Take "
            "those in with `pgmgrade mark FILE...`.\nThe pages hold model answers, so keep them "
            "from students."
        )


def _take_in(course: Course, files: list[Path]) -> None:
    from pgmgrade.marking.taking import take_in
    from pgmgrade.output.feedback import published_grades
    from pgmgrade.output.summary import summary
    from pgmlearn.wording import counted

    receipts = take_in(course, files)
    for receipt in receipts:
        click.echo(
            f"{receipt.path.name}: {counted(receipt.new, 'mark')} taken in, "
            f"{receipt.known} taken before, {len(receipt.left_out)} left out."
        )
        for line in receipt.left_out:
            click.echo(f"  {line}")
    for name in sorted({receipt.chapter for receipt in receipts}):
        click.echo("\n".join(summary(name, published_grades(course, name))))
