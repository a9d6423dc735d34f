"""Rebuilding a submission from the released notebook, taking only inert content from the student.

Every released cell appears once, with its released metadata. Everything else that the student
wrote stays too, in the student's order, in cells that carry no points. Their figures and printed
results stay for the marker to see, and play no part in any score.
"""

import ast
import copy
import re
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode, from_dict

from pgmgrade.notebook.markup import inert_markdown
from pgmgrade.notebook.outputs import make_inert
from pgmgrade.notebook.program import statements_if_any
from pgmgrade.notebook.roles import grade_id, has_role, is_exercise, is_question
from pgmlearn.workbook.editions import NOTICE, TERMS

ADDED = "added-"  # begins the id of each cell that the student added
SEE_BESIDE = "[Left blank. The answer may be in the code cells next to this one.]"
SEE_ELSEWHERE = "[Left blank. The answer may be in text that was added further down.]"
DEFINITION = re.compile(r"^def[ \t]+(\w+)[ \t]*\(", re.MULTILINE)
FENCE = re.compile(r"\A\s*```\w*\n(.*)\n```\s*\Z", re.DOTALL)


@dataclass
class _Piece:
    """A cell's text, and the index of the released cell that it is, or is a copy of."""

    text: str
    is_code: bool
    slot: int | None = None
    attachments: dict[str, Any] = field(default_factory=dict)
    outputs: list[Any] = field(default_factory=list)
    was_missing: bool = False


def defines(source: str) -> list[str]:
    """The functions defined at the top level, also in code with a syntax error."""
    return DEFINITION.findall(source)


def trimmed(text: str) -> str:
    """A cell's text without the white space that editors add and remove."""
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


def rebuild(released: NotebookNode, submitted: NotebookNode) -> NotebookNode:
    slots = released.cells
    pieces = _identify(slots, [c for c in submitted.cells if not _is_our_note(c)])
    _choose_answers(slots, pieces)
    pieces = _one_of_each(slots, pieces)
    pieces = _restore_missing(slots, pieces)
    pieces = _adopt_written_answers(slots, pieces)
    cells = [_cell(slots, piece, position) for position, piece in enumerate(pieces)]
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    make_inert(sorted(code, key=lambda cell: not cell["id"].startswith(ADDED)))  # their own first
    return from_dict({**released, "cells": cells})


def _is_our_note(cell: NotebookNode) -> bool:
    """Whether this is the due date or the word on a new edition, which are no part of the work."""
    return cell.get("id") in (NOTICE, TERMS) and cell.cell_type == "markdown"


def _identify(slots: list[NotebookNode], cells: list[NotebookNode]) -> list[_Piece]:
    """Match cells by grade_id, then by cell id, then by having a released cell's very text."""
    by_grade_id = {name: i for i, slot in enumerate(slots) if (name := grade_id(slot))}
    by_id = {slot.id: i for i, slot in enumerate(slots)}
    by_text: dict[str, list[int]] = {}
    for i, slot in enumerate(slots):
        by_text.setdefault(trimmed(slot.source), []).append(i)
    pieces, last = [], -1
    for cell in cells:
        found = by_grade_id.get(grade_id(cell) or "", by_id.get(cell.get("id")))
        if found is None and (same := by_text.get(trimmed(cell.source))):
            found = next((i for i in same if i > last), same[0])
            if is_question(slots[found]):
                continue  # every question has this placeholder, so it marks no place
        if found is not None or cell.source.strip():
            last = last if found is None else found
            is_code = cell.cell_type == "code"
            attachments, outputs = dict(cell.get("attachments", {})), cell.get("outputs", [])
            pieces.append(_Piece(cell.source, is_code, found, attachments, outputs))
    return pieces


def _is_changed(slots: list[NotebookNode], piece: _Piece) -> bool:
    text = trimmed(piece.text)
    return bool(text) and (piece.slot is None or text != trimmed(slots[piece.slot].source))


def _choose_answers(slots: list[NotebookNode], pieces: list[_Piece]) -> None:
    """Make retyped answer cells code again, and give an unanswered one a definition elsewhere."""
    for index, slot in enumerate(slots):
        if not is_exercise(slot):
            continue
        answers = [piece for piece in pieces if piece.slot == index]
        elsewhere = [p for p in pieces if p.slot is None and grade_id(slot) in defines(p.text)]
        live = (p for p in [*answers, *elsewhere] if p.is_code and _is_changed(slots, p))
        is_answered = any(grade_id(slot) in defines(piece.text) for piece in live)
        for piece in answers if is_answered else [*answers, *elsewhere]:  # a draft stays off
            code = FENCE.sub(r"\1", piece.text)
            if not piece.is_code and (piece.slot == index or statements_if_any(code)):
                piece.text, piece.is_code = code, True
        if not any(_is_changed(slots, piece) for piece in answers):
            for piece in [piece for piece in elsewhere if piece.is_code][-1:]:
                piece.slot = index


def _one_of_each(slots: list[NotebookNode], pieces: list[_Piece]) -> list[_Piece]:
    """Leave one piece in each slot. Changed copies, and edits to locked cells, become additions."""
    holder: dict[int, _Piece] = {}
    for piece in pieces:
        if piece.slot is not None and (
            piece.slot not in holder
            or (has_role(slots[piece.slot], "solution") and _is_changed(slots, piece))
        ):
            holder[piece.slot] = piece
    kept = []
    for piece in pieces:
        changed = _is_changed(slots, piece)
        if piece.slot is not None and holder[piece.slot] is piece:
            slot = slots[piece.slot]
            if changed and has_role(slot, "solution"):
                kept.append(piece)
                # A written answer typed as code might hold code that an exercise needs.
                changed = is_question(slot) and piece.is_code
            else:
                outputs = [] if changed else piece.outputs
                kept.append(_Piece(slot.source, slot.cell_type == "code", piece.slot, {}, outputs))
        if changed:
            kept.append(_Piece(piece.text, piece.is_code, None, piece.attachments, piece.outputs))
    return kept


def _restore_missing(slots: list[NotebookNode], pieces: list[_Piece]) -> list[_Piece]:
    """Put each deleted cell back, after the one that it followed."""
    present = {piece.slot for piece in pieces}
    defined = {name for piece in pieces if piece.is_code for name in defines(piece.text)}

    def missing_from(index: int) -> list[_Piece]:
        run = []
        while index < len(slots) and index not in present:
            slot = slots[index]
            # A stub must not override an answer that sits in another cell.
            text = "" if is_exercise(slot) and grade_id(slot) in defined else slot.source
            run.append(_Piece(text, slot.cell_type == "code", index, was_missing=True))
            index += 1
        return run

    restored = missing_from(0)
    for piece in pieces:
        restored += [piece] if piece.slot is None else [piece, *missing_from(piece.slot + 1)]
    return restored


def _adopt_written_answers(slots: list[NotebookNode], pieces: list[_Piece]) -> list[_Piece]:
    """Take the text added next to a blank written answer as that answer, so that it gets read."""
    landmarks = [
        i
        for i, piece in enumerate(pieces)
        if piece.slot is not None and (not piece.was_missing or is_question(slots[piece.slot]))
    ]
    anchors = [-1, *landmarks, len(pieces)]
    adopted: set[int] = set()
    loose = {i for i, piece in enumerate(pieces) if piece.slot is None and not piece.is_code}
    blank = []
    for before, position, after in zip(anchors, anchors[1:], anchors[2:], strict=False):
        piece = pieces[position]
        if piece.slot is None or not is_question(slots[piece.slot]):
            continue
        start = position if piece.was_missing else before
        around = [i for i in range(start + 1, after) if pieces[i].slot is None and i not in adopted]
        loose.difference_update(around)
        if _is_changed(slots, piece):
            continue
        if near := [i for i in around if not pieces[i].is_code]:
            piece.text = "\n\n".join(pieces[i].text for i in near)
            piece.attachments = {k: v for i in near for k, v in pieces[i].attachments.items()}
            adopted.update(near)
        elif not piece.was_missing and any(_may_answer(pieces[i]) for i in around):
            piece.text = SEE_BESIDE
        else:
            blank.append(position)
    for position in blank:
        if position < max(loose, default=0):  # text further up is a name or a note
            pieces[position].text = SEE_ELSEWHERE
    return [piece for i, piece in enumerate(pieces) if i not in adopted]


def _may_answer(code: _Piece) -> bool:
    """Whether a code cell holds a result or words. A blank answer gets 0 without a look."""
    nodes = [node for s in statements_if_any(code.text) for node in ast.walk(s.node)]
    constants = (str(node.value) for node in nodes if isinstance(node, ast.Constant))
    return bool(code.outputs) or not nodes or any(" " in text for text in constants)


def _cell(slots: list[NotebookNode], piece: _Piece, position: int) -> dict[str, Any]:
    cell: dict[str, Any]
    if piece.slot is None:
        cell = {"id": f"{ADDED}{position}", "metadata": {"pgmgrade": {"added": True}}}
        cell["cell_type"] = "code" if piece.is_code else "markdown"
    else:
        cell = copy.deepcopy(slots[piece.slot])
    if cell["cell_type"] == "code":
        # nbgrader reads a test cell's score from its outputs.
        roles = cell["metadata"].get("nbgrader", {})
        is_test = roles.get("grade") and not roles.get("solution")
        outputs = [] if is_test else list(piece.outputs)
        cell.update(source=piece.text, outputs=outputs, execution_count=None)
    elif _is_changed(slots, piece):
        # Formgrader would run whatever HTML it found here, with the marker's rights.
        cell["source"] = inert_markdown(piece.text, piece.attachments)
    return cell
