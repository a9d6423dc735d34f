"""Keeping a course's chapter.py and its source notebook in step, whichever was edited."""

import json
import shutil
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from pgmgrade.chapter.source import SCRIPT, as_script, short_cells, source_notebook
from pgmgrade.notebook.reading import read_notebook
from pgmlearn.errors import PgmError
from pgmlearn.files import digest, file_digest, files_in, read_cached, write_text

RECORD = ".in-step.json"  # {file: its digest} when the chapter was last read
CELLS = "/cells"  # in the record, beside the names of files


def paired_notebook(folder: Path) -> NotebookNode:
    """The chapter's source notebook, after writing whichever of the two files is behind."""
    script, path = folder / SCRIPT, folder / f"{folder.name}.ipynb"
    seen = read_cached(folder / RECORD)
    notebook = read_notebook(path) if path.exists() else None
    notebook_edited = notebook is not None and _essence(notebook) != seen.get(CELLS)
    if notebook is None or (script.exists() and file_digest(script) != seen.get(SCRIPT)):
        fresh = source_notebook(script)
        if notebook is None or _essence(fresh) != _essence(notebook):
            if notebook_edited:
                raise PgmError(
                    f"Both {SCRIPT} and {path.name} in {folder} were edited, and they differ. "
                    "Put your changes in one of them and delete the other, which is then made anew."
                )
            fresh.metadata.update(notebook.metadata if notebook else {})
            _replace(path, nbformat.writes(notebook := fresh) + "\n")
    elif notebook_edited or not script.exists():
        _replace(script, as_script(notebook))
    now = {name: file_digest(file) for name, file in files_in(folder).items()}
    if (now := now | {CELLS: _essence(notebook)}) != seen:
        write_text(folder / RECORD, json.dumps(now, indent=1))
    return notebook


def _essence(notebook: NotebookNode) -> str:
    """A digest that running and saving the notebook does not change."""
    return digest(list(short_cells(notebook)))


def _replace(path: Path, text: str) -> None:
    """Keep the old file too: the edit may have come from a window that was left open for days."""
    if path.exists():
        shutil.copyfile(path, path.with_name(f".{path.name}.previous"))
    write_text(path, text)
