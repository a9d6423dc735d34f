"""Commands for writing chapters: `add`, `quiz`, `verify` and `build`."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from pgmgrade.cli.in_course import in_course
from pgmlearn.errors import PgmError, did_you_mean

if TYPE_CHECKING:
    from pgmgrade.chapter.content import Chapter
    from pgmgrade.course.folder import Course
    from pgmgrade.judge.result import Finding


@click.command()
@click.argument("chapter")
@click.argument("exercise", required=False)
@in_course
def add(course: Course, chapter: str, exercise: str | None) -> None:
    """Start an exercise or a chapter of your own.

    `add 2 mean_wait` puts a working example in chapter 2, for you to rewrite. A CHAPTER that the
    course lacks is made: an empty one such as 20_queues, or a copy of a bundled one.
    """
    from pgmgrade.chapter.source import SCRIPT
    from pgmgrade.course import scaffold

    name = scaffold.chapter_meant(course, chapter)
    folder = course.folder(name).relative_to(course.root)
    if exercise is not None:
        scaffold.check_name(course, name, exercise)
    if exercise is None or name not in course.chapters:
        scaffold.add_chapter(course, name)
        click.echo(f"Made the chapter {folder}. Files for students go in {folder / 'data'}.")
    if exercise is None:
        click.echo(f"To give it an exercise, run `pgmgrade add {name} NAME`.")
        return
    line = scaffold.add_exercise(course, name, exercise)
    click.echo(f"Added {exercise} at line {line} of {folder / SCRIPT}, and to {name}.ipynb.")
    click.echo("In either, rewrite its statement, its solution and the function that draws inputs.")
    click.echo(
        f"Then run `pgmgrade verify {name} --only {exercise}` and `pgmgrade release {name}`."
    )


@click.command()
@click.argument("name")
@click.argument("items", metavar="ITEM...", nargs=-1, required=True)
@in_course
def quiz(course: Course, name: str, items: tuple[str, ...]) -> None:
    """Put a quiz or an exam together from any chapters.

    An ITEM is the name of a problem or an exercise, or a chapter's number for all its problems.
    The quiz is then released, collected, graded and exported as a chapter is, but it has a kit of
    its own, without hints or diagnosis.
    """
    from pgmgrade.chapter.content import cell_points
    from pgmgrade.course.quiz import make_quiz

    quiz = make_quiz(course, name, items)
    for cell, points in cell_points(quiz.source).items():
        click.echo(f"  {cell.removeprefix('test_')}: {points:g}")
    click.echo(f"Read {quiz.folder / 'chapter.py'}: an exercise may refer to its chapter's text.")
    click.echo(f"Then run `pgmgrade release {name} --due WHEN`.")


@click.command()
@click.argument("chapters", nargs=-1)
@click.option("--only", metavar="EXERCISE", help="Verify one exercise or problem.")
@click.option("--seed", type=click.IntRange(0), help="The seed of the hidden data.")
def verify(chapters: tuple[str, ...], only: str | None, seed: int | None) -> None:
    """Test the suites against right and wrong answers.

    The teaching solution and each alternative must get full marks, a blank or a constant none,
    and each known mistake must lose points and be named. A note shows each small edit of a
    solution that the suite does not notice. Each problem is drawn 1,000 times, and must agree with
    its `confirm`, and be proof against copying and guessing. Inside a course, this tests the
    course's own chapters, with its seed and limits.
    """
    from pgmgrade.chapter.content import Chapter, bundled_chapters
    from pgmgrade.chapter.slips import refuse_slips
    from pgmgrade.course.folder import Course, enclosing_course
    from pgmgrade.judge import mutation
    from pgmgrade.judge.fair_problems import verify_problem
    from pgmgrade.judge.problems import chapter_seed
    from pgmgrade.judge.scoring import Judge, JudgeOptions
    from pgmgrade.judge.verify import verify as verify_exercise
    from pgmgrade.sandbox import confine

    if root := enclosing_course():
        from pgmgrade.grading.autograder import judge_settings

        course = Course(root)
        chosen = [course.chapter(course.resolve(word)) for word in chapters or course.chapters]
        settings = judge_settings(course, confine.available())
    else:
        chosen = [Chapter.bundled(word) for word in chapters or bundled_chapters()]
        settings = JudgeOptions(confined=confine.available())
    if seed is not None:
        settings = replace(settings, seed=seed)
    if only:
        names = [name for chapter in chosen for name in _items(chapter)]
        if not (chosen := [chapter for chapter in chosen if only in _items(chapter)]):
            raise PgmError(f"There is no exercise {only!r}.{did_you_mean(only, names)}")

    failures, noted = 0, []
    for chapter in chosen:
        click.secho(chapter.name, bold=True)
        refuse_slips(chapter)
        with Judge(chapter, settings) as judge:
            for name in [only] if only else _items(chapter):
                if problem := chapter.problems.get(name):
                    drawn_from = chapter_seed(settings.seed, chapter.name)
                    failures += _told(name, verify_problem(problem, drawn_from))
                    continue
                failures += _told(name, verify_exercise(judge, name))
                for survivor in mutation.unexplained(judge, name):
                    click.echo(f"  note {name}: {survivor}".replace("\n", "\n" + " " * 9))
                    noted.append((name, survivor))
    if noted:
        click.echo(mutation.advice(*max(noted, key=lambda note: note[1].full_marks)))
    if failures:
        raise click.ClickException(f"{failures} of these do not hold.")


def _items(chapter: Chapter) -> list[str]:
    return [*chapter.exercises, *chapter.problems]


def _told(name: str, findings: Iterable[Finding]) -> int:
    """Print each finding, and return how many do not hold."""
    failures = 0
    for finding in findings:
        failures += not finding.holds
        mark = "ok  " if finding.holds else "FAIL"
        detail = textwrap.indent(finding.detail, " " * 9).strip()
        click.echo(f"  {mark} {name}: {finding.subject}{detail and f' ({detail})'}")
    return failures


@click.command()
@click.argument("chapters", nargs=-1)
def build(chapters: tuple[str, ...]) -> None:
    """For authors: regenerate notebooks/ from its sources."""
    from pgmgrade.chapter.build import WELCOME, generated
    from pgmgrade.chapter.content import bundled_chapters
    from pgmlearn.files import write_text
    from pgmlearn.locations import NOTEBOOKS

    for name in chapters or [WELCOME, *bundled_chapters()]:
        for relative, text in generated(WELCOME if name in ("0", "00") else name).items():
            path = NOTEBOOKS / relative
            if not path.is_file() or path.read_text(encoding="utf-8") != text:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_text(path, text)
                click.echo(f"Wrote notebooks/{relative}")
