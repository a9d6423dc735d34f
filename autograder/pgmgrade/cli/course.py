"""Commands on a course as a whole: `demo`, `new`, `upgrade` and `doctor`."""

from __future__ import annotations

import itertools
import os
import shlex
from pathlib import Path

import click

from pgmgrade.cli.in_course import turn
from pgmlearn.errors import PgmError


@click.command()
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option("--students", default=8, show_default=True, type=click.IntRange(1, 10_000))
def demo(folder: Path | None, students: int) -> None:
    """Make a course in DIR, and grade, mark and return the work of a simulated class.

    DIR is demo-course by default, with a number added if that exists.
    """
    from pgmgrade.demo.term import term

    defaults = (Path("demo-course" + f"-{n}" * (n > 1)) for n in itertools.count(1))
    for line in term(folder or next(path for path in defaults if not path.exists()), students):
        click.echo(line)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--chapter", "chapters", multiple=True, help="Take only this chapter; repeatable.")
@click.option("--timezone", help="Of due dates, such as Europe/Berlin.  [default: this machine's]")
def new(folder: Path, chapters: tuple[str, ...], timezone: str | None) -> None:
    """Make a course in DIR, with your own copy of the chapters."""
    from pgmgrade.course.create import create

    course = create(folder, chapters, timezone)
    click.echo(f"Made a course in {course.root}, with {', '.join(course.chapters)}.")
    click.echo(f"Due dates are in {course.settings.timezone.key}. Settings are in course.toml.")
    click.echo(f"Next: cd {shlex.quote(str(folder))} && pgmgrade release {course.chapters[0]}")


@click.command()
def upgrade() -> None:
    """Bring this course to the present format and chapters.

    It backs up first, and keeps your edits, exercises, marks and comments. Where one of our
    corrections collides with an edit of yours, yours stays and ours goes to collisions/.
    """
    with turn() as root:
        from pgmgrade.upgrade import steps

        os.chdir(root)  # source/ is about to be replaced
        for sentence in steps.upgrade(root):
            click.echo(sentence)
    if (root / "collisions").exists():
        click.echo("Take what you want from collisions/, delete it, and run `pgmgrade verify`.")
    click.echo("The course is up to date.")


@click.command()
def doctor() -> None:
    """Try a worker under the confinement that grading will use here.

    Inside a course, also check its settings and its released chapters.
    """
    from pgmgrade.cli.health import course_findings, machine_findings

    machine = machine_findings()
    findings = [*machine, *course_findings()]
    for what, ok, advice in findings:
        click.echo(f"ok    {what}" if ok else f"FAIL  {what}\n      {advice}")
    if all(ok for _, ok, _ in machine):
        click.echo("Confinement works here.")
    else:
        click.echo("Confinement does not work here. `pgmgrade check` and `demo` do not need it.")
    if failed := sum(not ok for _, ok, _ in findings):
        raise PgmError(f"{failed} of {len(findings)} checks failed.")
