"""What belongs to each answer in a notebook: its statement, and all that a student wrote for it."""

import re

from nbformat import NotebookNode

from pgmgrade.notebook.program import dependencies, statements_if_any
from pgmgrade.notebook.rebuild import defines
from pgmgrade.notebook.regions import REGIONS
from pgmgrade.notebook.roles import (
    grade_id,
    has_role,
    is_added,
    is_exercise,
    is_question,
    problem_of,
)
from pgmlearn.problems.cells import answered_in

HEADING = re.compile(r"^#{2,} ", re.MULTILINE)


def answer_texts(notebook: NotebookNode) -> dict[str, list[str]]:
    """By grade_id: the answer's own cell, and the added cells that may be part of it.

    For an exercise, that is the code that it uses. For a written answer, it is whatever was added
    next to it, and any added text that is next to no question.
    """
    cells = notebook.cells
    added = [cell for cell in cells if is_added(cell)]
    written = written_cells(cells)
    code = [s for cell in added if cell.cell_type == "code" for s in statements_if_any(cell.source)]
    texts = {}
    for cell in cells:
        name = grade_id(cell) or ""
        if is_exercise(cell):
            used = dependencies(name, [*statements_if_any(cell.source), *code])
            versions = [other.source for other in added if name in defines(other.source)]
            texts[name] = [cell.source, *versions, *(statement.source for statement in used)]
        elif problem_of(cell) == name:
            texts[name] = [cell.source, *(c.source for c in added if answered_in(c.source) == name)]
        elif name in written:
            texts[name] = [each.source for each in written[name]]
    return texts


def written_cells(cells: list[NotebookNode]) -> dict[str, list[NotebookNode]]:
    """By grade_id: the cells that a person reads in order to mark an answer, its own first."""
    added = [cell for cell in cells if is_added(cell)]
    beside = {grade_id(c): _added_around(cells, i) for i, c in enumerate(cells) if is_question(c)}
    claimed = {cell.id for around in beside.values() for cell in around}
    loose = [cell for cell in added if cell.cell_type != "code" and cell.id not in claimed]
    return {
        name: [cell, *beside.get(name, added), *loose]
        for cell in cells
        if has_role(cell, "solution", "task") and (name := grade_id(cell))
    }


def statement_above(cells: list[NotebookNode], position: int) -> str:
    """The chapter's text just above an answer cell, from its last heading on."""
    above = next((cell for cell in reversed(cells[:position]) if not is_added(cell)), None)
    if above is None or above.cell_type != "markdown" or has_role(above, "solution"):
        return ""
    secret = [
        range(*x.span()) for region in REGIONS.values() for x in region.finditer(above.source)
    ]
    starts = (match.start() for match in HEADING.finditer(above.source))
    headings = [start for start in starts if not any(start in span for span in secret)]
    return above.source[max(headings, default=0) :]


def _added_around(cells: list[NotebookNode], position: int) -> list[NotebookNode]:
    released = [i for i, cell in enumerate(cells) if not is_added(cell)]
    start = max((i for i in released if i < position), default=-1)
    end = min((i for i in released if i > position), default=len(cells))
    return cells[start + 1 : position] + cells[position + 1 : end]
