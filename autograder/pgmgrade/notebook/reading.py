"""Reading a notebook as someone handed it in, and telling which chapter it is."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from pgmlearn.errors import PgmError
from pgmlearn.formats.text import read_text
from pgmlearn.problems.cells import Ticket, tickets_in

OPENING = re.compile(r"^open_chapter\([\"']([^\"'\n]+)", re.MULTILINE)  # a chapter's set-up
MAX_BYTES = 100 * 2**20  # outputs included
MAX_CELLS = 2_000
MAX_SOURCE_CHARACTERS = 2_000_000


def read_notebook(path: Path, outputs: bool = False) -> NotebookNode:
    """A notebook's cells, whichever editor saved it. Refuses with the reason.

    With `outputs`, code cells keep theirs, unchecked: `rebuild` makes them inert.
    """
    if (size := path.stat().st_size) > MAX_BYTES:
        raise PgmError(f"{path.name} is larger than {MAX_BYTES // 2**20} MB.")
    if size == 0:
        raise PgmError(f"{path.name} is empty.")
    try:
        content = json.loads(read_text(path, MAX_BYTES), strict=False)
        cells = [_cell(cell) for cell in content["cells"][: MAX_CELLS + 1]]
        metadata = nbformat.from_dict(_mapping(content.get("metadata")))
    except json.JSONDecodeError as error:
        reason = f"it is not JSON, or it was cut short (line {error.lineno})"
        raise PgmError(f"{path.name} is not a readable notebook: {reason}.") from None
    except (KeyError, TypeError, AttributeError, RecursionError):
        raise PgmError(f"{path.name} is not a notebook: it has no list of cells.") from None
    if not cells:
        raise PgmError(f"{path.name} is empty: it has no cells.")
    if len(cells) > MAX_CELLS or sum(len(cell.source) for cell in cells) > MAX_SOURCE_CHARACTERS:
        raise PgmError(
            f"{path.name} has more than {MAX_CELLS:,} cells, "
            f"or more than {MAX_SOURCE_CHARACTERS:,} characters in them."
        )
    taken: set[str] = set()
    for position, (cell, saved) in enumerate(zip(cells, content["cells"], strict=True)):
        if outputs and cell.cell_type == "code" and isinstance(saved.get("outputs"), list):
            cell.outputs = saved["outputs"]
        if not re.fullmatch(r"[\w-]{1,64}", cell.id, re.ASCII) or cell.id in taken:
            cell.id = f"unnamed-{position}"
        taken.add(cell.id)
    return NotebookNode(nbformat=4, nbformat_minor=5, metadata=metadata, cells=cells)


def read_tickets(path: Path) -> dict[str, Ticket]:
    """Which numbers each problem showed when the notebook was saved."""
    return tickets_in(read_text(path, MAX_BYTES))


def _cell(cell: dict[str, Any]) -> NotebookNode:
    source = "".join(cell.get("source") or "")
    source = source.encode(errors="replace").decode()  # JSON allows lone surrogates
    metadata = _mapping(cell.get("metadata"))
    if not isinstance(metadata.get("nbgrader", {}), dict):
        del metadata["nbgrader"]
    kind = cell["cell_type"] if cell.get("cell_type") in ("code", "markdown") else "raw"
    identity = str(cell.get("id") or metadata.get("id") or "")  # Colab keeps it in metadata
    return new_cell(kind, source, identity, metadata, _mapping(cell.get("attachments")))


def new_cell(
    kind: str, source: str, identity: str, metadata: dict[str, Any], attachments: Any = None
) -> NotebookNode:
    """A cell that has not run. Unlike nbformat's own, it is not validated."""
    cell: dict[str, Any] = {"cell_type": kind, "id": identity, "metadata": metadata}
    if kind == "code":
        cell |= {"execution_count": None, "outputs": []}
    elif attachments:
        cell["attachments"] = attachments
    return nbformat.from_dict(cell | {"source": source})


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def recognise_among(notebook: NotebookNode, routines: Mapping[str, Iterable[str]]) -> str | None:
    """The chapter whose `routines` a notebook defines; None if none does, or if two tie.

    A set-up cell that opens one chapter decides.
    """
    text = "\n".join(cell.source for cell in notebook.cells)
    opened = set(OPENING.findall(text))
    defined = set(re.findall(r"^[ \t]*def +(\w+)", text, re.MULTILINE))
    counts = {name: len(defined.intersection(own)) for name, own in routines.items()}
    if len(opened) == 1:
        (name,) = opened
        if counts.get(name) or not any(counts.values()):
            return name if name in routines else None
        if name not in routines:
            return None
    best = [name for name, count in counts.items() if 0 < count == max(counts.values())]
    return best[0] if len(best) == 1 else None
