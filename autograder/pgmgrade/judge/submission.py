"""The code in a handed-in notebook, cut down to one small program per routine.

Only what a routine depends on is run, so a slow scratch cell, a stray `exit()` or another
exercise's syntax error cannot cost it anything.
"""

import ast
import builtins
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from nbformat import NotebookNode

from pgmgrade.chapter.content import Chapter
from pgmgrade.notebook.program import Statement, dependencies, statements, statements_if_any

MAX_PROGRAMS = 4
_BEFORE_ALL_CELLS = -1
_ALWAYS_BOUND = {*vars(builtins), "*"}


@dataclass(frozen=True)
class AnswerCode:
    """One reading of a student's answer."""

    cell: int  # where the routine is defined
    statements: tuple[Statement, ...]
    borrowed: tuple[str, ...] = ()  # earlier exercises that teaching solutions stand in for

    @property
    def reads(self) -> set[str]:
        return {name for statement in self.statements for name in statement.reads}

    def variables(self, name: str) -> list[str]:
        """The names that this routine reads, other than functions and imports."""
        # A function of the text that the student has redefined is never called.
        live = dependencies(name, self.statements, lambda _, s: s[-1:] if _all_defs(s) else s)
        fixed = (s.binds for s in live if s.is_definition or s.is_import)
        return sorted({x for s in live for x in s.reads}.difference(*fixed))


class Submission:
    def __init__(self, chapter: Chapter, notebook: NotebookNode) -> None:
        self._chapter = chapter
        self._cell_of: dict[Statement, int] = dict.fromkeys(chapter.provided, _BEFORE_ALL_CELLS)
        self._broken: list[tuple[str, SyntaxError]] = []
        provided = {statement.key for statement in chapter.provided}
        demonstrations = {statement.key for statement in chapter.demonstrations}
        sources = (cell.source for cell in notebook.cells if cell.cell_type == "code")
        code = [statement for source in sources for statement in statements_if_any(source)]
        unwritten = set(chapter.exercises).difference(*(s.binds for s in code if not s.is_stub))
        rebound: set[str] = set()
        self._restated: set[Statement] = set()  # the chapter's, after a student took the name
        for position, cell in enumerate(notebook.cells):
            own = self._read(cell, unwritten)
            is_answer = any(not s.binds.isdisjoint(chapter.exercises) for s in own)
            for statement in own:
                if statement.key in provided and rebound.isdisjoint(statement.binds):
                    continue
                if is_answer or statement.key not in demonstrations:
                    self._cell_of[copy := replace(statement)] = position  # as cells can be alike
                    self._restated |= {copy} if statement.key in provided else set()
                    rebound |= statement.binds

    def _read(self, cell: NotebookNode, unwritten: set[str]) -> tuple[Statement, ...]:
        """A cell's statements. One that was retyped by accident counts, for want of an answer."""
        is_code = cell.cell_type == "code"
        if not is_code and not any(_defines(cell.source, x) for x in unwritten):
            return ()
        try:
            return statements(cell.source)
        except SyntaxError as error:
            self._broken += [(cell.source, error)] if is_code else []
            return ()

    def syntax_error(self, names: Collection[str]) -> SyntaxError | None:
        """The error in a cell that was meant to define one of these names."""
        errors = (e for source, e in self._broken if any(_defines(source, x) for x in names))
        return next(errors, None)

    def programs(
        self, name: str, chosen: Mapping[str, int], borrow: bool = False
    ) -> list[AnswerCode]:
        """The distinct readings of an answer, from each cell that defines it, latest first.

        `chosen` gives the cell that counted for each earlier exercise. With `borrow`, the
        exercises that this one needs are left out, for teaching solutions to take their place.
        """
        needs = self._chapter.needs(name) if borrow else []
        distinct: dict[tuple[str, ...], AnswerCode] = {}
        tried: set[tuple[str, ...]] = set()
        for cell, last in self._places(name):
            # As a kernel has it at the answer, then with all that may fill in what it uses.
            for exact in (True, False) if last == cell else (False,):
                kept = self._cut(name, {**chosen, name: cell}, needs, last, exact)
                program = AnswerCode(cell, tuple(kept))
                program = replace(program, borrowed=tuple(x for x in needs if x in program.reads))
                distinct.setdefault(key := tuple(statement.key for statement in kept), program)
            tried.add(key)
            if len(tried) == MAX_PROGRAMS:
                break
        return list(distinct.values())

    def _places(self, name: str) -> list[tuple[int, float]]:
        """A cell that defines the answer, and the last cell from which to take its helpers."""
        defining = [s for s in self._cell_of if name in s.binds and not s.is_stub]
        # A definition is a likelier answer than an assignment to the same name.
        defining.sort(key=lambda s: (s.is_definition, self._cell_of[s]), reverse=True)
        cells = list(dict.fromkeys(self._cell_of[s] for s in defining))[: 5 * MAX_PROGRAMS]
        # Helpers are taken first as they stand at the answer, then as the notebook leaves them.
        return [*((cell, cell) for cell in cells), *((cell, math.inf) for cell in cells)]

    def _cut(
        self, name: str, cells: Mapping[str, int], omitted: list[str], last: float, exact: bool
    ) -> list[Statement]:
        among = [s for s in self._cell_of if exact or s not in self._restated]
        imported = {x for s in among if s.is_import for x in s.binds}

        def choose(wanted: str, binders: list[Statement]) -> list[Statement]:
            if wanted in omitted:
                return []
            written = [s for s in binders if not s.is_stub] or binders
            if wanted in cells:  # it may wrap an earlier version, which has been given another name
                first = 0 if any(_is_alias(s, wanted) for s in among) else cells[wanted]
                return [s for s in written if first <= self._cell_of[s] <= cells[wanted]]
            earlier = [s for s in written if self._cell_of[s] <= last]
            return earlier if earlier or (exact and wanted in _ALWAYS_BOUND) else written

        def may_fill(s: Statement) -> bool:
            """What changes a library may be a need or a slip, so it too is tried both ways."""
            return self._cell_of[s] <= last if exact else not s.assigns_into & imported

        return dependencies(name, among, choose, may_fill)


def _is_alias(statement: Statement, name: str) -> bool:
    node = statement.node
    return isinstance(node, ast.Assign) and getattr(node.value, "id", None) == name


def _all_defs(binders: list[Statement]) -> bool:
    return all(statement.is_definition for statement in binders)


def _defines(source: str, name: str) -> bool:
    return bool(re.search(rf"^[ \t]*def +{re.escape(name)}\b", source, re.MULTILINE))
