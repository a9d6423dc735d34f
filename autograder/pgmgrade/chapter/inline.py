"""Running the part of a suite that is in the chapter itself, in cells that no student gets."""

import ast
import linecache
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from pgmgrade import suite as tools
from pgmgrade.notebook.program import Statement, as_module, dependencies, statements
from pgmgrade.notebook.roles import has_role
from pgmlearn.errors import PgmError

Declared = tuple[str, dict[str, Any], list[Statement]]  # a place, its values and their code
_CELL = "suite cell"


@contextmanager
def authors_code(folder: Path, where: str) -> Iterator[None]:
    """Run it beside data/, and say which of the author's lines fails."""
    try:
        with chdir(folder):
            yield
    except Exception as error:
        place, advice = where, ""
        for frame in traceback.extract_tb(error.__traceback__):
            if Path(frame.filename).is_relative_to(folder):
                place = f"{frame.filename}, line {frame.lineno}"
            elif _CELL in frame.filename:
                place = f"{where}, at `{frame.line}`"
        if isinstance(error, NameError) and place.startswith(f"{where}, at"):
            advice = ". It may use the set-up cell, and the text's imports and functions."
        elif isinstance(error, SyntaxError):
            advice = f": {(error.text or '').strip()}"
        raise PgmError(f"{place}: {type(error).__name__}: {error}{advice}") from error


def refuse_namesakes(where: str, code: Sequence[Statement]) -> None:
    """Of two functions of one name, Python would keep the second and say nothing."""
    functions = [s.node for s in code if isinstance(s.node, ast.FunctionDef)]
    for name in (function.name for function in functions if function.decorator_list):
        if len(lines := [str(f.lineno) for f in functions if f.name == name]) > 1:
            places = " and ".join(lines)
            raise PgmError(
                f"{where}: the functions on lines {places} are both called {name}. Rename one."
            )


class _Names(dict[str, Any]):
    """A cell's globals. Those that it takes from the chapter are computed when first used."""

    def __init__(self, chapter: Sequence[Statement], earlier: Mapping[str, Any]) -> None:
        super().__init__(earlier)
        self._chapter = chapter
        self._offered = {name for statement in chapter for name in statement.binds}

    def __missing__(self, name: str) -> Any:
        if name not in self._offered:
            raise KeyError(name)
        scope: dict[str, Any] = {"__name__": "__main__"}
        exec(as_module(dependencies(name, self._chapter)), scope)
        return self.setdefault(name, scope[name])


def run_cells(
    folder: Path, cells: Sequence[NotebookNode], chapter: Sequence[Statement]
) -> Iterator[Declared]:
    """What each cell declares. It may use the `chapter`'s code, and the cells before it."""
    names = {"__name__": "__main__", **{name: getattr(tools, name) for name in tools.__all__}}
    code: list[Statement] = []
    for number, cell in enumerate(cells, 1):
        if has_role(cell, "solution", "grade") or "setup" in cell.metadata.get("tags", []):
            raise PgmError(
                f"{folder.name}: a cell that students get uses pgmgrade.suite. Move that "
                "import, and whatever uses it, to a plain code cell of its own."
            )
        if cell.cell_type != "code":
            continue
        where = f"{folder.name}, {_CELL} {number}"
        file, lines = f"<{where}>", f"{cell.source}\n".splitlines(keepends=True)
        linecache.cache[file] = len(cell.source), None, lines, file  # for `inspect` and tracebacks
        names = _Names(chapter, names)  # a copy, so that no later cell changes an earlier one
        with authors_code(folder, where):
            own = statements(cell.source)
            exec(compile(cell.source, file, "exec"), names)
        refuse_namesakes(where, own)
        code = [s for s in code if not any(s.binds & x.binds for x in own)] + list(own)
        yield where, {name: names.get(name) for s in own for name in s.binds}, code
