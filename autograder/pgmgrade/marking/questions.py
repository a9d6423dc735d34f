"""The questions that a person marks, each with its model answer and its rubric."""

import re
from dataclasses import dataclass

from nbformat import NotebookNode

from pgmgrade.course.assignment import Assignment
from pgmgrade.notebook.answers import statement_above
from pgmgrade.notebook.regions import MARK_SCHEME, unmarked
from pgmgrade.notebook.roles import grade_id, has_role
from pgmlearn.files import digest

LIST_ITEM = re.compile(r"^(?:\d+[.)]|[-*+]) +(.+(?:\n[ \t]+\S.*)*)", re.MULTILINE)
NUMBERED_ITEM = re.compile(r"^\d+[.)] +(.+(?:\n[ \t]+\S.*)*)", re.MULTILINE)
WEIGHT = re.compile(r"[(\[](\d*[.,]?\d+) ?(?:point|mark|pt)s?\.?[)\]]", re.IGNORECASE)


@dataclass(frozen=True)
class Criterion:
    text: str
    share: float  # of the question's points

    @property
    def key(self) -> str:
        """What a tick refers to, so that an edit of the rubric moves no tick to another item."""
        return digest(self.text)[:8]


@dataclass(frozen=True)
class Question:
    cell: str
    points: float
    statement: str
    model_answer: str
    rubric: list[Criterion]
    rubric_is_public: bool


def questions(assignment: Assignment) -> dict[str, Question]:
    """Those that carry points, by grade_id, in the chapter's order."""
    cells = assignment.course.chapter(assignment.name).source.cells
    return {
        name: _question(name, points, cells, position)
        for position, cell in enumerate(cells)
        if has_role(cell, "task") or (has_role(cell, "grade") and has_role(cell, "solution"))
        if (points := assignment.points.get(name := grade_id(cell) or ""))
    }


def _question(name: str, points: float, cells: list[NotebookNode], position: int) -> Question:
    cell = cells[position]
    asked, model = statement_above(cells, position), unmarked(cell.source)
    if has_role(cell, "task"):
        asked, model = cell.source, ""
    scheme = "\n".join(lines for _, lines in MARK_SCHEME.findall(f"{asked}\n{model}"))
    asked, model = MARK_SCHEME.sub("", asked), MARK_SCHEME.sub("", model)
    if cell.cell_type == "code":
        model = f"```python\n{model}\n```"
    if items := LIST_ITEM.findall(scheme):
        model += "\n\n" + LIST_ITEM.sub("", scheme)
        return Question(name, points, asked, model, _weighted(items), rubric_is_public=False)
    items = _promised(asked) or NUMBERED_ITEM.findall(asked)
    rubric = _weighted(items or ["The answer is right."])
    return Question(name, points, asked, f"{model}\n\n{scheme}", rubric, bool(items))


def _promised(asked: str) -> list[str]:
    """The items of a sentence such as "A full answer (1) says this; and (2) shows that."."""
    for paragraph in reversed(asked.split("\n\n")):
        parts = re.split(r"(?:(?:^|\s)and)?(?:^|\s)\((\d+)\)\s", paragraph.strip().strip("*_"))
        numbers, items = parts[1::2], parts[2::2]
        if len(items) > 1 and numbers == [str(n + 1) for n in range(len(items))]:
            items[-1] = re.split(r"\.(?:\s+(?=[A-Z])|$)", items[-1])[0]
            return [item.rstrip(";, ") for item in items]
    return []


def _weighted(items: list[str]) -> list[Criterion]:
    """Items count equally, or in proportion to a "(2 points)" in their text."""
    weights = [float(x[1].replace(",", ".")) if x else 1.0 for x in map(WEIGHT.search, items)]
    return [
        Criterion(" ".join(WEIGHT.sub("", item).split()), weight / (sum(weights) or 1))
        for item, weight in zip(items, weights, strict=True)
    ]
