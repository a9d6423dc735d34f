"""Releasing chapters: stripped notebooks under release/, cells in the gradebook, and the kit."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import tzinfo

import nbformat
from nbformat import NotebookNode, from_dict
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.preprocessors import ComputeChecksums, LockCells

from pgmgrade.chapter.build import public_files
from pgmgrade.chapter.content import cell_points, set_points
from pgmgrade.chapter.slips import refuse_slips
from pgmgrade.chapter.source import cell_for_answer
from pgmgrade.course.assignment import chosen_points
from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import read_json, write_json
from pgmgrade.course.settings import FILE_NAME, ChapterSettings, write_chapters
from pgmgrade.release.cells import save_cells
from pgmgrade.release.editions import Editions
from pgmgrade.release.kit import build_kit
from pgmgrade.release.numbers import drawn_files
from pgmgrade.release.reveals import Reveal, note_reveals, reveals
from pgmlearn.errors import PgmError
from pgmlearn.files import copy_files, write_files
from pgmlearn.problems.cells import STUDENT_ID
from pgmlearn.workbook.editions import TERMS, stamped


class TooEarly(PgmError):
    """The kit would give away an answer that can still earn points."""


def release(
    course: Course, chosen: Mapping[str, ChapterSettings], reveal_answers: bool = False
) -> list[Reveal]:
    """Release these chapters with these settings, and return the reveals to tell of.

    The settings are written to course.toml, so `course` is out of date afterwards.
    """
    for name in chosen:
        refuse_slips(course.chapter(name))
    chosen = {name: replace(settings, in_kit=True) for name, settings in chosen.items()}
    earlier = {name: course.settings.chapter(name) for name in course.released}
    in_kit = {name: settings for name, settings in (earlier | chosen).items() if settings.in_kit}
    whole = {*chosen} >= {*course.chapters} - {*course.quizzes}
    found = reveals(course, dict(sorted(in_kit.items())), whole)
    if not reveal_answers and (early := [str(r) for r in found if r.open_because and not r.is_out]):
        advice = "Nothing was released. Wait until they are closed, or add --reveal-answers."
        raise TooEarly("\n".join([*early, advice]))
    notebooks = {name: stripped(course, name, settings) for name, settings in chosen.items()}
    for name, notebook in notebooks.items():
        publish(course, name, notebook, chosen[name])
        write_chapters(course.root / FILE_NAME, {name: chosen[name]})
    for kit in dict.fromkeys(map(course.kit, chosen or in_kit)):
        build_kit(course, sorted(name for name in in_kit if course.kit(name) == kit))
    dated = {name for name, settings in in_kit.items() if settings.due}
    note_reveals(course, [r for r in found if r.origin in dated])
    return [r for r in found if r.chapter in chosen or (r.open_because and r.origin in dated)]


def stripped(course: Course, name: str, settings: ChapterSettings) -> NotebookNode:
    """The notebook that students get, with the course's points and nbgrader's checksums."""
    chapter = course.chapter(name)
    notebook = chapter.released()
    notebook.metadata.pop("widgets", None)  # saved widgets hold the solved notebook's outputs
    set_points(notebook, chosen_points(chapter.source, settings, name))
    if chapter.problems:
        opening = (i for i, cell in enumerate(notebook.cells) if "open_chapter(" in cell.source)
        notebook.cells.insert(next(opening, 0) + 1, cell_for_answer(STUDENT_ID))
    for step in (LockCells(), ComputeChecksums()):
        notebook, _ = step.preprocess(notebook, {})
    try:
        MetadataValidator().validate_nb(notebook)
    except ValidationError as error:
        raise PgmError(f"{course.source(name)}: {error.message}") from None
    return from_dict(stamped(_with_terms(notebook, settings, course.settings.timezone)))


def register(course: Course, name: str, notebook: NotebookNode, settings: ChapterSettings) -> None:
    """Store what a released notebook needs: its checks, supplied routines, numbers and cells."""
    write_files(public_files(course.chapter(name)) | drawn_files(course, name), course.root)
    with course.gradebook() as gradebook:
        save_cells(gradebook, name, notebook, settings.due)
    Editions(course, name, notebook).remember()


def publish(course: Course, name: str, notebook: NotebookNode, settings: ChapterSettings) -> None:
    """Register the notebook and write it under release/, with its data and nothing else."""
    register(course, name, notebook, settings)
    folder = course.release(name).parent
    course.withhold(name, folder)
    data, record = course.chapter(name).data, course.root / "stored" / "data" / f"{name}.json"
    for taken_back in set(read_json(record, list[str]) or ()).difference(data):
        (folder / taken_back).unlink(missing_ok=True)
    write_json(record, list[str], list(data))
    copy_files(data, folder)
    write_files({course.release(name).name: nbformat.writes(notebook) + "\n"}, folder)


def _with_terms(notebook: NotebookNode, settings: ChapterSettings, zone: tzinfo) -> NotebookNode:
    """The notebook with its due date and points under its opening cell."""
    points = cell_points(notebook)
    due = f"{settings.due.astimezone(zone):%a %d %b %Y, %H:%M %Z}" if settings.due else ""
    total = f"{sum(points.values()):g}"
    parts = ", ".join(f"`{x.removeprefix('test_')}` {worth:g}" for x, worth in points.items())
    text = f"> **Due {due}.** " if due else "> "
    text += f"**Points: {total}** ({parts})."
    terms = nbformat.v4.new_markdown_cell(text, id=TERMS, metadata={"due": due, "points": total})
    return NotebookNode({**notebook, "cells": [*notebook.cells[:1], terms, *notebook.cells[1:]]})
