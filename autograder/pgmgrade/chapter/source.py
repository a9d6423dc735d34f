"""A chapter's text in its two forms: chapter.py, and an ordinary nbgrader source notebook."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, from_dict, v4

from pgmgrade.chapter.headers import read_cells
from pgmgrade.notebook.program import statements
from pgmgrade.notebook.reading import new_cell
from pgmgrade.notebook.roles import grade_id, has_role, points_of, problem_of
from pgmlearn.problems.cells import answer_cell

SCRIPT = "chapter.py"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
QUOTES = 'r"""\n,\n"""'
# What editors note about a cell, as against what its author says.
INCIDENTAL = "cell_marker collapsed execution id lines_to_next_cell scrolled trusted"


def source_notebook(path: Path) -> NotebookNode:
    """Read jupytext's percent format, adding test cells, nbgrader's metadata and `%%needs`."""
    notebook = v4.new_notebook(metadata={"kernelspec": KERNEL, "language_info": {"name": "python"}})
    notebook.cells = list(_long_cells(read_cells(path)))
    return notebook


def as_script(notebook: NotebookNode) -> str:
    """The text from which `source_notebook` makes these cells again."""
    import jupytext

    cells = list(short_cells(notebook))
    for cell in cells:
        if cell.cell_type == "markdown" and cell.source and '"""' not in cell.source:
            cell.metadata.cell_marker = QUOTES
    headless = {"jupytext": {"notebook_metadata_filter": "-all"}}
    script = NotebookNode({**notebook, "metadata": from_dict(headless), "cells": cells})
    return jupytext.writes(script, fmt="py:percent")


def is_suite_cell(cell: NotebookNode) -> bool:
    """Whether the cell is part of the suite. This goes by its text, as a tag could be forgotten."""
    uses = r"^[# \t]*((from|import) pgmgrade\b|@([\w.]+\.)?(inputs|mistake|alternative)\()"
    return not is_claim(cell) and bool(re.search(uses, cell.source, re.MULTILINE))


def is_claim(cell: NotebookNode) -> bool:
    """Whether the cell asserts what the prose says. No learner sees such a cell."""
    return "claims" in cell.metadata.get("tags", [])


def cell_for_answer(name: str) -> NotebookNode:
    """Where a learner types the answer to a problem, or their id."""
    return new_cell(
        "code", answer_cell(name), name, {"problem": name} | _roles(name, solution=True)
    )


def _long_cells(cells: list[NotebookNode]) -> Iterator[NotebookNode]:
    needs, ids = _Needs(), set()
    for cell in cells:
        source, metadata = cell.source.strip("\n"), _authored(cell)
        attachments = metadata.pop("attachments", None)
        if name := metadata.pop("exercise", None):
            needs.add_exercise(name)
            points = float(metadata.pop("points", 1))
            yield new_cell("code", source, name, metadata | _roles(name, solution=True))
            yield _test_cell(name, f"check({name})", {}, points)
            continue
        if name := metadata.get("problem"):
            # The statement carries the points, as an exercise's test cell does.
            points = float(metadata.pop("points", 0))
            yield _test_cell(name, f"%problem {name}", metadata, points)
            yield cell_for_answer(name)
            if not source:
                continue
            metadata = {}  # whatever was typed under the line is a cell of its own
        if name := metadata.pop("question", None):
            source = f"{BEGIN}\n{source}\n{END}"
            roles = {"grade": True, "solution": True, "points": float(metadata.pop("points", 0))}
        else:
            source = needs.line(cell) + source
            name = f"cell-{hashlib.sha256(source.encode()).hexdigest()[:10]}"
            while name in ids:
                name += "x"
            ids.add(name)
            tags = metadata.get("tags", [])
            roles = metadata.pop("nbgrader", {"locked": True} if "setup" in tags else {})
            if "folded" in tags:
                metadata["jupyter"] = {"source_hidden": True}
        yield new_cell(cell.cell_type, source, name, metadata | _roles(name, **roles), attachments)


def short_cells(notebook: NotebookNode) -> Iterator[NotebookNode]:
    """The cells as chapter.py has them. Whatever has no short form keeps its metadata."""
    needs, implied = _Needs(), None
    for cell, after in zip_longest(notebook.cells, notebook.cells[1:]):
        if cell is implied or (problem_of(cell) and has_role(cell, "solution")):
            continue
        name, source, metadata = grade_id(cell), cell.source.strip("\n"), _authored(cell)
        marking, tags = metadata.pop("nbgrader", {}), metadata.get("tags", [])
        model_answer = re.fullmatch(f"{BEGIN}\n(.*)\n{END}", source, re.DOTALL)
        if (problem := problem_of(cell)) and has_role(cell, "grade"):
            source, worth = "", {"points": _points(cell)} if _points(cell) else {}
            metadata = {"problem": problem, **worth}
        elif name and after and _is_plain_exercise(cell, after):
            needs.add_exercise(name)
            metadata |= {"exercise": name, "points": _points(implied := after)}
        elif model_answer and cell.cell_type == "markdown" and has_role(cell, "grade"):
            source = model_answer[1]
            metadata |= {"question": name} | ({"points": _points(cell)} if _points(cell) else {})
        else:
            bare = re.sub(r"\A%%needs .*\n", "", source)
            if needs.line(NotebookNode({**cell, "source": bare})) + bare == source:
                source = bare
            is_locked = has_role(cell, "locked") and "setup" not in tags
            if is_locked or has_role(cell, "grade", "solution", "task"):
                kept = marking.keys() - {"checksum", "cell_type"}
                metadata["nbgrader"] = {key: marking[key] for key in sorted(kept)}
        if "folded" in tags:
            metadata.pop("jupyter", None)
        if cell.get("attachments"):
            metadata["attachments"] = cell.attachments
        yield new_cell(cell.cell_type, source, "", metadata)


def _authored(cell: NotebookNode) -> dict[str, Any]:
    """A cell's metadata, less what JupyterLab adds by itself when it saves."""
    defaults = {"deletable": True, "editable": True, "slideshow": {"slide_type": ""}, "tags": []}
    kept = sorted(cell.metadata.keys() - INCIDENTAL.split())
    return {key: cell.metadata[key] for key in kept if cell.metadata[key] != defaults.get(key)}


def _is_plain_exercise(cell: NotebookNode, after: NotebookNode) -> bool:
    name = grade_id(cell)
    is_answer = has_role(cell, "solution") and not has_role(cell, "grade")
    return is_answer and (grade_id(after), after.source) == (f"test_{name}", f"check({name})")


def _points(cell: NotebookNode) -> float:
    points = points_of(cell)
    return int(points) if points.is_integer() else points


class _Needs:
    """Follows a chapter from the top, to say which exercises each cell cannot run without."""

    def __init__(self) -> None:
        self._exercises: list[str] = []
        self._rests_on: dict[str, set[str]] = {}  # for each name, the exercises behind its value

    def add_exercise(self, name: str) -> None:
        self._exercises.append(name)
        self._rests_on[name] = {name}

    def line(self, cell: NotebookNode) -> str:
        """The cell's `%%needs` line, or "". What it defines then rests on those exercises too."""
        is_shown = not (is_claim(cell) or is_suite_cell(cell))
        if cell.cell_type != "code" or not is_shown or has_role(cell, "grade", "solution"):
            return ""
        bound: set[str] = set()
        needs: set[str] = set()
        with suppress(SyntaxError):  # `Chapter` reports it
            for statement in statements(cell.source):
                needs.update(*(self._rests_on.get(name, ()) for name in statement.reads - bound))
                bound |= statement.binds
        self._rests_on.update(dict.fromkeys(bound, needs))
        if not needs or cell.source.startswith("%%needs"):
            return ""
        return f"%%needs {' '.join(sorted(needs, key=self._exercises.index))}\n"


def _test_cell(name: str, source: str, metadata: dict[str, Any], points: float) -> NotebookNode:
    roles = _roles(f"test_{name}", grade=True, points=points)
    return new_cell("code", source, f"test_{name}", metadata | roles)


def _roles(name: str, **roles: Any) -> dict[str, Any]:
    """nbgrader's metadata for a cell with these roles, if it has any."""
    locked = bool(roles.get("grade")) and not roles.get("solution")
    defaults = {"grade": False, "solution": False, "task": False, "locked": locked}
    return {"nbgrader": {"schema_version": 3, "grade_id": name} | defaults | roles} if roles else {}
