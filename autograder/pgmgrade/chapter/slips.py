"""Slips that leave a chapter readable, but give students a secret, an error or an idle test.

They stop a release, and not the grading of what is out already.
"""

import ast
import re
from collections.abc import Iterator
from difflib import get_close_matches
from textwrap import shorten

import numpy as np
from nbformat import NotebookNode

from pgmgrade.chapter.content import Chapter
from pgmgrade.chapter.headers import is_header
from pgmgrade.chapter.stored import without_mistakes
from pgmgrade.notebook.reading import OPENING
from pgmgrade.notebook.regions import HIDDEN_TESTS, REGIONS
from pgmlearn.checks.compare import close, numbers
from pgmlearn.checks.exercise import public_chapter
from pgmlearn.errors import PgmError

# A line that may be meant for a marker. "End of solution." is only prose.
MARKER = re.compile(r"^[^\w\n]*((?:(?i:begin)|END)[ _]*([A-Za-z _-]+))[^\w\n]*$", re.MULTILINE)
TO_THE_SUITE = "Hidden tests go in test_hidden.py, in the chapter's folder."


def refuse_slips(chapter: Chapter) -> None:
    for leak in leaks(chapter):
        raise PgmError(leak)
    for cell in chapter.source.cells:
        if cell.cell_type == "code" and HIDDEN_TESTS.search(cell.source):
            fault = "BEGIN HIDDEN TESTS, but the grader runs no cell."
            raise PgmError(f"{_named(chapter, cell)} has {fault} {TO_THE_SUITE}")
        for name in set(OPENING.findall(cell.source)) - {chapter.name}:
            raise PgmError(
                f'{chapter.name} calls open_chapter("{name}"), which would fail for students. '
                f'Write open_chapter("{chapter.name}"), the name of its folder.'
            )
    for name, exercise in public_chapter(without_mistakes(chapter)).exercises.items():
        results = numbers([case.expected for case in exercise.cases])
        if results.any() and close(np.zeros(1), results, exercise.tolerance).all():
            raise PgmError(
                f"{chapter.name}: every result of {name} is within {exercise.tolerance / 1000:g} "
                "of 0, so 0 would pass for it. Ask for its logarithm."
            )


def leaks(chapter: Chapter) -> Iterator[str]:
    for cell in [*chapter.source.cells, *chapter.withheld]:
        for slip in _slips(cell, is_public=cell not in chapter.withheld):
            yield f"{_named(chapter, cell)} has {slip}"
    words = re.findall(r"\btest_\w+", "\n".join(cell.source for cell in chapter.source.cells))
    for node in (s.node for s in chapter.provided if isinstance(s.node, ast.FunctionDef)):
        is_test = any(argument.arg in chapter.exercises for argument in node.args.args)
        if is_test and words.count(node.name) == 1:  # no cell calls it, or says to
            fault = f"students would get {node.name}, and nothing runs it."
            yield f"{chapter.name}: {fault} {TO_THE_SUITE}"


def _named(chapter: Chapter, cell: NotebookNode) -> str:
    return f"{chapter.name}: the cell {shorten(cell.source, 60)!r}"


def _slips(cell: NotebookNode, is_public: bool) -> Iterator[str]:
    for number, line in enumerate(cell.source.splitlines()):
        runs_on = number == 0 and re.match(r'(# *)?question="', line)  # from the line above
        if is_header(line) or (cell.cell_type != "code" and (runs_on or is_header(f"# {line}"))):
            yield (
                f"{line.strip()!r}, which starts no cell there. That works only in chapter.py, "
                "after # %% and a space, and outside quotation marks."
            )
    if not is_public:
        return
    for kind, region in REGIONS.items():
        for marker, words in MARKER.findall(region.sub("", cell.source)):
            if get_close_matches(words.strip(" _-").upper(), [kind], cutoff=0.85):
                yield f"{marker.strip()!r}, which hides nothing. Write BEGIN {kind} and END {kind}."
    for tag in cell.metadata.get("tags", []):
        if get_close_matches(tag.lower(), ["claims"], cutoff=0.82):
            yield f"the tag {tag!r}. Only the tag 'claims' keeps a cell from students."
