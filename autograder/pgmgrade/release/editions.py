"""The cells of every release of a chapter, so that old text is never taken for a student's own."""

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import read_json, write_json
from pgmgrade.notebook.program import Statement, as_module, statements_if_any
from pgmgrade.notebook.rebuild import trimmed
from pgmgrade.notebook.roles import grade_id, has_role
from pgmlearn.files import digest


class Editions:
    def __init__(self, course: Course, chapter: str, released: NotebookNode) -> None:
        self._path = course.root / "stored" / "editions" / f"{chapter}.json"
        self._cells = {cell.id: cell for cell in released.cells}
        self._answers = [grade_id(c) or c.id for c in released.cells if has_role(c, "solution")]
        # Both map the digest of a cell's text to the cell's id.
        self._now = {_digest(cell): cell.id for cell in released.cells}
        self._before = read_json(self._path, dict[str, str]) or {}

    def remember(self) -> None:
        names = {name: name for name in self._answers}  # as all questions have the same text
        write_json(self._path, dict[str, str], self._before | self._now | names)

    def updated(self, submitted: NotebookNode) -> NotebookNode:
        """The submission, with the untouched cells of earlier releases as they are now."""
        cells = []
        for cell in submitted.cells:
            text = _digest(cell)
            # An answer may read just as a demonstration once did.
            was_demonstration = self._before.get(text) not in (cell.id, grade_id(cell))
            is_answer = was_demonstration and grade_id(cell) in self._answers
            if text in self._now or text not in self._before or is_answer:
                cells.append(cell)
                continue
            if self._before[text] in self._cells:
                cells.append(self._cells[self._before[text]])
            if withdrawn := self._withdrawn(cell):
                cells.append(new_code_cell(as_module(withdrawn)))
        return NotebookNode({**submitted, "cells": cells})

    def renamed(self, submitted: NotebookNode) -> tuple[list[str], list[str]]:
        """Its answers whose cells the chapter has lost, and the answer cells that it lacks.

        Where there are both, the second may be new names for the first.
        """
        held = {grade_id(cell) or cell.id: cell for cell in submitted.cells}
        lost = set(self._before.values()).difference(self._answers)
        gone = (name for name in held if name in lost and has_role(held[name], "solution"))
        stranded = [name for name in gone if _digest(held[name]) not in self._before]
        return stranded, [name for name in self._answers if name not in held]

    def _withdrawn(self, old: NotebookNode) -> list[Statement]:
        """What an old cell defined and the chapter no longer does. An answer may still use it."""
        now = {name for cell in self._cells.values() for s in _code(cell) for name in s.binds}
        return [statement for statement in _code(old) if statement.binds - now]


def _digest(cell: NotebookNode) -> str:
    return digest(trimmed(cell.source))


def _code(cell: NotebookNode) -> tuple[Statement, ...]:
    return statements_if_any(cell.source) if cell.cell_type == "code" else ()
