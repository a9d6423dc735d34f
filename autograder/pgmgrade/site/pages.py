"""A chapter as a page of the book: a notebook with its outputs in, and its answers folded away."""

import re
from collections.abc import Iterator
from html import escape
from typing import Any

from nbformat import NotebookNode, from_dict, v4

from pgmgrade.notebook.roles import grade_id, has_role, is_exercise, is_question, problem_of
from pgmgrade.site.running import Outputs, is_for_the_learner
from pgmgrade.site.workbook import Workbook
from pgmlearn.viz.explorer import WIDGET
from pgmlearn.wording import as_code

NEEDS = re.compile(r"\A%%needs(.*)\n")


def page(workbook: Workbook, name: str, shown: Outputs, buttons: str) -> NotebookNode:
    notebook = workbook.notebook(name)
    checks, answers = workbook.stored("checks", name), workbook.stored("solutions", name)
    cells = [new for cell in notebook.cells for new in _cells(cell, shown, checks, answers)]
    cells[:1] = _with_heading(cells[0], checks.get("title", name), buttons)
    language = {"language_info": {"name": "python", "pygments_lexer": "ipython3"}}
    return v4.new_notebook(cells=cells, metadata=language)


def _with_heading(first: NotebookNode, title: str, buttons: str) -> list[NotebookNode]:
    """Sphinx needs a title, and the buttons go under it."""
    if first.cell_type == "markdown" and first.source.startswith("# "):
        title, _, first.source = first.source.removeprefix("# ").partition("\n")
    return [_text(f"# {title}\n\n```{{raw}} html\n{buttons}\n```"), first]


def _cells(
    cell: NotebookNode, shown: Outputs, checks: dict[str, Any], answers: dict[str, Any]
) -> Iterator[NotebookNode]:
    name = grade_id(cell) or ""
    if is_question(cell):
        if model := answers.get("questions", {}).get(name):
            yield _fold("A model answer", model)
    elif cell.cell_type == "markdown":
        yield _text(_attached(cell))
    elif cell.cell_type != "code" or (checks and is_for_the_learner(cell)):
        return  # but the welcome page, which has no checks, is about such cells
    elif problem_of(cell):
        yield from _problem(cell, shown)
    elif is_exercise(cell):
        yield v4.new_code_cell(cell.source)
        if hints := checks["exercises"].get(name, {}).get("hints"):
            yield _fold("Hints", "\n\n".join(f"**{i}.** {x}" for i, x in enumerate(hints, 1)))
        if solved := answers.get("exercises", {}).get(name):
            yield _fold("Solution", f"```python\n{solved['cell']}\n```\n\n{solved['reasoning']}")
    else:
        yield from _demonstration(cell, shown)


def _problem(cell: NotebookNode, shown: Outputs) -> Iterator[NotebookNode]:
    text = "".join(x.get("data", {}).get("text/markdown", "") for x in shown.get(cell.id, []))
    if not has_role(cell, "solution"):
        yield _text(text or _note("The workbook shows this problem with numbers of your own."))
    elif text:
        yield _fold("The worked solution", text)


def _demonstration(cell: NotebookNode, shown: Outputs) -> Iterator[NotebookNode]:
    code = v4.new_code_cell(NEEDS.sub("", cell.source))
    code.outputs = from_dict([x for x in shown.get(cell.id, []) if _can_be_printed(x)])
    if {"folded", "setup"} & {*cell.metadata.get("tags", [])}:
        code.metadata.tags = ["hide-input"]
    yield code
    if cell.id not in shown and (needs := NEEDS.match(cell.source)):
        yield _text(_note(f"To see what this shows, run it with your {as_code(needs[1].split())}."))


def _can_be_printed(output: dict[str, Any]) -> bool:
    """A widget needs a kernel, and a still picture follows it. An empty output was a spinner."""
    return "data" not in output or (bool(output["data"]) and WIDGET not in output["data"])


def _attached(cell: NotebookNode) -> str:
    """The text, with the pictures that were pasted into it."""
    text = cell.source
    for name, content in cell.get("attachments", {}).items():
        kind, data = next(iter(content.items()))
        text = text.replace(f"attachment:{name}", f"data:{kind};base64,{data}")
    return text


def _text(markdown: str) -> NotebookNode:
    return v4.new_markdown_cell(markdown)


def _note(markdown: str) -> str:
    return f'<div class="pgm-note">\n\n{markdown}\n\n</div>'


def _fold(summary: str, markdown: str) -> NotebookNode:
    return _text(f"<details><summary>{escape(summary)}</summary>\n\n{markdown}\n\n</details>")
