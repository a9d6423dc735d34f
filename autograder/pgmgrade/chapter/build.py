"""The generated files under notebooks/: stripped notebooks, checks, solutions, supplied code."""

import nbformat

from pgmgrade.chapter.content import SOURCES, Chapter
from pgmgrade.chapter.source import SCRIPT, source_notebook
from pgmgrade.chapter.stored import as_json, checks, solutions
from pgmlearn.workbook.editions import stamped

WELCOME = "00_welcome"


def public_files(chapter: Chapter) -> dict[str, str]:
    """{path: text} for what the chapter's notebook needs: its checks and its supplied routines."""
    files = {f"stored/supplied/{name}.py": source for name, source in chapter.supplied.items()}
    public = checks(chapter)
    for exercise in public["exercises"].values() if chapter.is_quiz else []:
        exercise.update(hints=[], mistakes=[], promises=[])
    return files | {f"stored/checks/{chapter.name}.json": as_json(public)}


def generated(name: str) -> dict[str, str]:
    """{path under notebooks/: text} for the welcome page or a bundled chapter."""
    if name == WELCOME:
        return {f"{name}.ipynb": _written(source_notebook(SOURCES / name / SCRIPT))}
    chapter = Chapter.bundled(name)
    return public_files(chapter) | {
        f"{chapter.name}.ipynb": _written(_for_a_learner_alone(chapter)),
        f"stored/solutions/{chapter.name}.json": as_json(solutions(chapter)),
    }


def _written(notebook: nbformat.NotebookNode) -> str:
    return nbformat.writes(nbformat.from_dict(stamped(notebook))) + "\n"


def _for_a_learner_alone(chapter: Chapter) -> nbformat.NotebookNode:
    """The stripped notebook, with a cell after each written question for its model answer."""
    notebook, cells = chapter.released(), []
    for cell in notebook.cells:
        cells.append(cell)
        if cell.id in chapter.questions:
            cells.append(nbformat.v4.new_code_cell(f'solution("{cell.id}")', id=f"model_{cell.id}"))
    notebook.cells = cells
    return notebook
