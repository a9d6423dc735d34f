"""A chapter's new edition, with a learner's work carried over from the one before.

Notebooks are plain JSON here. One that is handed out notes a digest of each of its cells, which
later tells the learner's words from ours. Those of version 0.1.0 have no such note, but the ids
of their text and demonstrations are those digests.
"""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pgmlearn.problems.cells import answered_in, tickets_in, typed_in
from pgmlearn.wording import as_code
from pgmlearn.workbook.kernel import cell_digest

Notebook = dict[str, Any]
Cell = dict[str, Any]

NOTICE = "edition-notice"
TERMS = "course-terms"  # the cell in which a course gives a chapter's due date and points

_STUB = re.compile(
    r'def [^"]*"""(?:(?!""").)*"""\s*# YOUR CODE HERE\s*raise NotImplementedError\(\)'
    r"|YOUR ANSWER HERE",
    re.DOTALL,
)


def stamped(notebook: Notebook) -> Notebook:
    """The notebook as it is handed out."""
    cells = {cell["id"]: cell_digest(_text(cell)) for cell in notebook["cells"]}
    return {**notebook, "metadata": {**notebook["metadata"], "pgmlearn": {"cells": cells}}}


def stamp(notebook: Notebook) -> dict[str, str]:
    """{id: digest} for the cells that a notebook was handed out with. It names the edition."""
    return notebook.get("metadata", {}).get("pgmlearn", {}).get("cells", {})


def texts(notebook: Notebook) -> list[str]:
    return [_text(cell) for cell in notebook["cells"] if cell.get("id") != NOTICE]


def carry_over(mine: Notebook, new: Notebook) -> Notebook:
    """The new edition with my answers in their cells, and my other cells where they stood.

    A cell of the text that I changed stays changed. If the edition changes it too, mine comes just
    before the new one, so that I lose nothing and the correction has the last word.
    """
    cells, handed = list(new["cells"]), stamp(mine)
    before: dict[int, list[Cell]] = {}
    taken: set[int] = set()
    place, old_ids = 0, {cell.get("id") for cell in mine["cells"]}
    roles = old_ids | {_role(cell, "grade_id") for cell in mine["cells"]}
    answered = {answered_in(text) for text in texts(mine) if typed_in(text)}
    for cell in mine["cells"]:
        text, slot = _text(cell), _slot(cell, new["cells"], taken)
        if slot is None and cell["cell_type"] == "code":  # an answer typed in place of its cell
            names = set(re.findall(r"(?m)^def (\w+)", text)) - roles
            is_free = place < len(cells) and place not in taken
            slot = place if is_free and _role(cells[place], "grade_id") in names else None
        if slot is not None:
            taken.add(slot)
            place = slot + 1
            # An answer is marked on the statement that was shown, so that goes with it.
            if answered & tickets_in(str(cell.get("outputs"))).keys():
                cells[slot] = cells[slot] | {"outputs": cell["outputs"]}
        if not text or cell.get("id") == NOTICE:
            continue
        if _is_ours(cell, handed):
            # What I wrote after a cell that has been corrected goes after its successor.
            place += slot is None and place < len(cells) and cells[place]["id"] not in old_ids
            continue
        if slot is None:
            before.setdefault(place, []).append(_own(cell))
        elif _role(cells[slot], "solution") or _is_uncorrected(cells[slot], handed):
            cells[slot] = cells[slot] | _written(cell)
        elif text != _text(cells[slot]):
            before.setdefault(slot, []).append(_own(cell))
    merged = [c for i in range(len(cells) + 1) for c in [*before.get(i, []), *cells[i : i + 1]]]
    if withdrawn := "\n\n".join(_withdrawn(mine, merged, new)):
        after_imports = 1 + next(i for i, c in enumerate(merged) if c["cell_type"] == "code")
        source = f"# Your code uses this, from the earlier edition.\n{withdrawn}"
        merged.insert(after_imports, _own({"cell_type": "code", "source": source}))
    ids = {cell.get("id") for cell in cells}
    free = (name for n in range(2 * len(merged)) if (name := f"own-{n}") not in ids)
    return new | {"cells": [cell if "id" in cell else cell | {"id": next(free)} for cell in merged]}


def with_notice(merged: Notebook, mine: Notebook, kept_as: str) -> Notebook:
    """Say at the top what has happened, and where the earlier file is."""
    was, now = stamp(mine), stamp(merged)
    answers = [cell["id"] for cell in merged["cells"] if _role(cell, "solution")]
    text = (
        "> **This is a corrected edition.** Your answers and your own cells were carried over: "
        "choose Run ▸ Run All Cells to check them again. "
        f"Your file from before is kept as [{kept_as}]({kept_as})."
    )
    if reworded := [name for name in answers if name in was and was[name] != now.get(name)]:
        names = as_code(reworded)
        text += f" The starting code of {names} has changed, so read its exercise again."
    notice = {"cell_type": "markdown", "id": NOTICE, "metadata": {}, "source": text}
    return merged | {"cells": [notice, *merged["cells"]]}


def _text(cell: Cell) -> str:
    return "".join(cell["source"]).strip()


def _written(cell: Cell) -> Cell:
    return {key: cell[key] for key in ("source", "attachments") if key in cell}


def _role(cell: Cell, role: str) -> Any:
    return cell.get("metadata", {}).get("nbgrader", {}).get(role)


def _slot(cell: Cell, slots: list[Cell], taken: set[int]) -> int | None:
    """Which of the new edition's cells this is. Some editors change a cell's id."""
    alike = [i for i, slot in enumerate(slots) if i not in taken]
    alike = [i for i in alike if slots[i]["cell_type"] == cell["cell_type"]]
    for key in (lambda c: c.get("id"), lambda c: _role(c, "grade_id"), _text):
        if key(cell) and (found := [i for i in alike if key(slots[i]) == key(cell)]):
            return found[0]
    return None


def _is_ours(cell: Cell, handed: dict[str, str]) -> bool:
    """Whether a cell is as it was handed out."""
    text, digest = _text(cell), cell_digest(_text(cell))
    if handed:
        return digest in handed.values()
    is_check = text == f"check({str(_role(cell, 'grade_id')).removeprefix('test_')})"
    return digest in str(cell.get("id")) or is_check or bool(_STUB.fullmatch(text))


def _is_uncorrected(slot: Cell, handed: dict[str, str]) -> bool:
    """Whether the new edition has this cell as the earlier one had it, and lets it be changed."""
    was = handed.get(slot["id"]) if handed else slot["id"].removeprefix("cell-").rstrip("x")
    return was == cell_digest(_text(slot)) and not _role(slot, "locked")


def _own(cell: Cell) -> Cell:
    """A cell of the learner's, with no role, no id and no outputs."""
    own: Cell = {"cell_type": cell["cell_type"], "metadata": {}} | _written(cell)
    return own | ({"outputs": [], "execution_count": None} if own["cell_type"] == "code" else {})


def _withdrawn(mine: Notebook, merged: list[Cell], new: Notebook) -> list[str]:
    """The imports and definitions that my cells use, and that only the earlier edition had."""
    present = {name for name, _ in _definitions(merged, variables=True)}
    gone = {name: source for name, source in _definitions(mine["cells"]) if name not in present}
    pending = [_text(c) for c in merged if c["cell_type"] == "code" and c not in new["cells"]]
    used: set[str] = set()
    while pending:
        found = (gone.keys() & re.findall(r"\w+", pending.pop())) - used
        used |= found
        pending += [gone[name] for name in found]
    return list(dict.fromkeys(source for name, source in gone.items() if name in used))


def _definitions(cells: list[Cell], variables: bool = False) -> Iterator[tuple[str, str]]:
    """Imports, functions, and the set-up's variables or else all `variables`."""
    for cell in cells:
        source = re.sub(r"\A%%needs.*", "", _text(cell)) if cell["cell_type"] == "code" else ""
        is_setup = "setup" in cell.get("metadata", {}).get("tags", ())
        with suppress(SyntaxError, ValueError):
            for node in ast.parse(source).body:
                if isinstance(node, ast.Import | ast.ImportFrom):
                    yield from ((x.asname or x.name, ast.unparse(node)) for x in node.names)
                elif isinstance(node, ast.FunctionDef | ast.ClassDef):
                    yield node.name, ast.unparse(node)
                elif isinstance(node, ast.Assign) and (variables or is_setup):
                    yield from ((ast.unparse(name), ast.unparse(node)) for name in node.targets)
