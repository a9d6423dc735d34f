"""What a marker is shown of one student's notebook: inert, limited in size, and without a name."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from nbformat import NotebookNode

from pgmgrade.course.register import Student
from pgmgrade.lms.people import unaccented
from pgmgrade.notebook.answers import written_cells
from pgmgrade.notebook.roles import grade_id, has_role, is_added, problem_of
from pgmgrade.output.pages import render

ANSWER_ROOM, OTHER_ROOM = 8 * 2**20, 2**20  # characters; an answer may hold a photograph
SHORTEST_NAME = 4  # a shorter one is as likely to be a number or a variable


@dataclass(frozen=True)
class Work:
    """Each cell's HTML, or None in place of one that is too large."""

    answer: list[str | None]  # with what the student added beside it
    other: list[str | None]  # other code that they added, and the last result above the question


def work_on(question: str, cells: list[NotebookNode], student: Student) -> Work:
    """`cells` are those of the rebuilt notebook, in which the student's Markdown is inert HTML."""
    position = next(i for i, cell in enumerate(cells) if grade_id(cell) == question)
    shown, hide = {cell.id: cell for cell in written_cells(cells)[question]}, _hider(student)
    results = [c for c in cells[:position] if c.get("outputs") and not has_role(c, "grade")]
    above = [cell for cell in results if not (is_added(cell) or problem_of(cell))][-1:]
    added = [c for c in cells if is_added(c) and c.cell_type == "code" and c.id not in shown]
    added.sort(key=lambda cell: not cell.outputs)
    other = [_cell(cell, hide, with_source=is_added(cell)) for cell in [*above, *added]]
    own = [_cell(cell, hide) for cell in shown.values() if not has_role(cell, "task")]
    return Work(list(_within(own, ANSWER_ROOM)), list(_within(other, OTHER_ROOM)))


def _hider(student: Student) -> Callable[[str], str]:
    """Takes the student's full name, id and address out of a text, which may be escaped."""
    first, last = student.first_and_last
    names = {student.id, *student.names, f"{first} {last}", f"{last} {first}", f"{last}, {first}"}
    names |= {key for keys in student.keys.values() for key in keys}
    names |= set(map(unaccented, names))
    names = {name.strip(", ") for name in names | {html.escape(x, quote=False) for x in names}}
    known = sorted((name for name in names if len(name) >= SHORTEST_NAME), key=len, reverse=True)
    if not known:
        return str
    # Digits after a decimal point are part of a result, whichever student has that number.
    pattern = rf"(?<![^\W_])(?<!\d\.)(?:{'|'.join(map(re.escape, known))})(?![^\W_]|\.\d)"
    return lambda text: re.sub(pattern, "[name]", text, flags=re.IGNORECASE)


def _cell(cell: NotebookNode, hide: Callable[[str], str], with_source: bool = True) -> str:
    parts = [cell.source]
    if cell.cell_type != "code":  # a picture's description is often a file's name, and so theirs
        parts = re.split(r"(<[^>]*>)", re.sub(r'(<img [^>]*alt=")[^"]*', r"\1Picture", cell.source))
    parts[::2] = map(hide, parts[::2])
    source = "".join(parts) if with_source else None
    return render("cell.html", __package__, cell=cell, source=source, hide=hide)


def _within(parts: Iterable[str], room: int) -> Iterator[str | None]:
    for part in parts:
        if len(part) > room:
            yield None
        else:
            room -= len(part)
            yield part
