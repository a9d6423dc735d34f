"""Commands that give the chapters to students: `release` and `site`."""

from __future__ import annotations

import re
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pgmgrade.cli.in_course import in_course
from pgmgrade.cli.points import Points, named_points
from pgmlearn.errors import PgmError

if TYPE_CHECKING:
    from pgmgrade.course.folder import Course

SITE_TOOLS = ("hatchling", "jupyterlite_pyodide_kernel", "myst_nb", "sphinx_book_theme")


@click.command()
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Release every chapter, but no quiz.")
@click.option("--due", metavar="WHEN", help="2027-02-01 (the end of that day) or 2027-02-01T17:00.")
@click.option(
    "--points",
    metavar="TOTAL|NAME=N",
    multiple=True,
    help="Scale each chapter to a total, or set one exercise or question; repeatable.",
)
@click.option(
    "--problem-points",
    metavar="N",
    type=Points(0),
    help="The points for each by-hand problem. Until you give some, they are worth none.",
)
@click.option(
    "--reveal-answers", is_flag=True, help="Even if it gives away answers that still score."
)
@in_course
def release(
    course: Course,
    chapters: tuple[str, ...],
    everything: bool,
    due: str | None,
    points: tuple[str, ...],
    problem_points: float | None,
    reveal_answers: bool,
) -> None:
    """Release chapters, by name or number, and build the students' kit.

    Without a CHAPTER, the first release is of everything, and later ones refresh the chapters
    that are out already. Due dates and points are kept in course.toml.
    """
    from pgmgrade.course.assignment import Assignment, chapter_numbers
    from pgmgrade.lms.dates import due_date
    from pgmgrade.release import publish
    from pgmgrade.release.numbers import restated
    from pgmgrade.release.reveals import hints_elsewhere

    out = [name for name in course.chapters if course.settings.chapter(name).in_kit]
    names = sorted({course.resolve(word) for word in chapters})
    if out and not (names or everything) and (due or points or problem_points is not None):
        raise PgmError("Name the chapters that this due date or these points are for.")
    quizzes = course.quizzes
    taught = [name for name in course.chapters if name not in quizzes]  # a quiz is named
    names = sorted({*names, *taught}) if everything else names or out or taught
    single, total = named_points(points)
    when = due_date(due, course.settings.timezone) if due else None
    chosen = {}
    for name in names:
        old = course.settings.chapter(name)
        old = old if problem_points is None else replace(old, problem_points=problem_points)
        chosen[name] = replace(
            old, due=when or old.due, points={**old.points, **single}, total=total or old.total
        )
    before = {name: chapter_numbers(course, name) for name in names}
    reveals = publish.release(course, chosen, reveal_answers)
    for name, settings in chosen.items():
        most = sum(Assignment(course, name).points.values())
        deadline = f"due {settings.due:%a %Y-%m-%d %H:%M %Z}" if settings.due else "no due date"
        click.echo(f"Released {name}: {round(most, 2):g} point{'s' * (most != 1)}, {deadline}.")
        for line in restated(before[name], chapter_numbers(course, name)):
            click.echo(line)
    for sentence in [*reveals, *hints_elsewhere(course, {*out, *names}, names)]:
        click.echo(str(sentence))
    if waiting := [name for name in taught if name not in {*out, *names}]:
        click.echo(f"Chapters not yet released: {len(waiting)}. The next is {waiting[0]}.")
    for kit in dict.fromkeys(map(course.kit, names)):
        click.echo(f"Give students {kit}.zip. They unzip it and run its start.py.")


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@click.option("--url", help="Where the site will be, for the cell that installs the workbook.")
@click.option(
    "--github",
    metavar="OWNER/REPO/BRANCH",
    help="A public branch that will hold the site's notebooks/, for Colab to open them from.",
)
@click.option(
    "--pyodide",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="An unpacked distribution of Pyodide, in place of a download.",
)
@click.option("--no-browser", is_flag=True, help="Leave out the workbook in the browser.")
def site(
    folder: Path,
    chapters: tuple[str, ...],
    url: str | None,
    github: str | None,
    pyodide: Path | None,
    no_browser: bool,
) -> None:
    """Write a static site: a book, the workbook in the browser, and notebooks for Colab.

    In a course's folder it holds what the kit holds. Anywhere else it is the whole workbook, with
    every solution. Name chapters to have only those.
    """
    if url and not re.fullmatch(r"https?://[\w.:/~%@+\[\]-]+", url, re.ASCII):
        raise PgmError(f"--url must be an address like https://example.org/course/, not {url!r}.")
    if github and not re.fullmatch(r"[\w.-]+/[\w.-]+/[\w./-]+", github):
        raise PgmError(f"--github must be OWNER/REPO/BRANCH, not {github!r}.")
    if github and not url:
        raise PgmError("--github needs --url: Colab installs the workbook from there.")
    if not all(map(find_spec, SITE_TOOLS)):
        raise PgmError('The site needs more tools. In pgmlearn\'s folder: pip install ".[site]"')
    from pgmgrade.course.folder import Course, enclosing_course
    from pgmgrade.site.build import build_site
    from pgmgrade.site.downloads import Addresses

    # `pgmgrade site my-course/site` means that course too, and must not give its answers away.
    root = enclosing_course() or enclosing_course(folder)
    if root:
        click.echo(f"The site of the course in {root}, with what its kit holds.")
    else:
        click.echo("This is not a course's folder, so the site will hold every solution.")
    address = (url or "http://localhost:8000").rstrip("/") + "/"
    links = Addresses(address, github or "", browser=not no_browser)
    for step in build_site(folder, Course(root) if root else None, chapters, links, pyodide):
        click.echo(step)
    click.echo(f"Wrote {folder}. To look at it: python -m http.server -b localhost -d {folder}")
