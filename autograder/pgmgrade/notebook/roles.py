"""What a cell is for, by its metadata."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nbformat import NotebookNode

MOST_POINTS = 1_000_000


def grade_id(cell: NotebookNode) -> str | None:
    marking = cell.get("metadata", {}).get("nbgrader")
    name = marking.get("grade_id") if isinstance(marking, dict) else None
    return name if isinstance(name, str) else None


def has_role(cell: NotebookNode, *roles: str) -> bool:
    """Whether nbgrader's metadata makes the cell any of "grade", "solution" or "task"."""
    return any(cell.metadata.get("nbgrader", {}).get(role) for role in roles)


def points_of(cell: NotebookNode) -> float:
    return float(cell.metadata.nbgrader.get("points") or 0)


def is_exercise(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and has_role(cell, "solution") and not problem_of(cell)


def problem_of(cell: NotebookNode) -> str | None:
    """The problem that a cell shows or answers. The cell for a student's id counts as one."""
    return cell.metadata.get("problem")


def is_question(cell: NotebookNode) -> bool:
    return cell.cell_type != "code" and has_role(cell, "solution")


def is_added(cell: NotebookNode) -> bool:
    return "added" in cell.metadata.get("pgmgrade", {})
