"""Running a chapter for the book, as its learner could: on the workbook alone."""

import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode, v4

from pgmgrade.notebook.roles import grade_id, has_role, is_exercise, problem_of
from pgmgrade.site.assets import cache
from pgmgrade.site.workbook import Workbook, is_part_of
from pgmlearn.errors import PgmError
from pgmlearn.files import digest, file_digest, files_in, read_cached, write_text
from pgmlearn.workbook.own_numbers import IDS
from pgmlearn.workbook.saved_progress import kept
from pgmlearn.workbook.start import install

SECONDS_FOR_A_CELL = 900
Outputs = dict[str, list[dict[str, Any]]]  # by cell id


def outputs(workbook: Workbook, chapter: str) -> Outputs:
    """What the cells show. A chapter is run again only if it or the library has changed."""
    cells = cells_to_run(workbook, chapter)
    others = set(workbook.chapters) - {chapter}
    files = {
        path: file_digest(file)
        for path, file in files_in(workbook.folder / "pgmlearn").items()
        if not any(is_part_of(other, path) for other in others) and file.suffix != ".ipynb"
    }
    code = [(cell.id, cell.source) for cell in cells]
    file = cache("runs") / f"{chapter}-{digest(code)}-{digest(files)}.json"
    if not (shown := read_cached(file)):
        shown = _run(workbook, chapter, cells)
        write_text(file, json.dumps(shown))
    return shown


def cells_to_run(workbook: Workbook, chapter: str) -> list[NotebookNode]:
    """The code, with the answers that the workbook holds. Without them, what needs them is left."""
    solved = workbook.stored("solutions", chapter).get("exercises")
    cells = []
    for cell in workbook.notebook(chapter).cells:
        if cell.cell_type != "code" or is_for_the_learner(cell):
            continue
        if solved is None and (problem_of(cell) or cell.source.startswith("%%needs")):
            continue
        if problem_of(cell) and has_role(cell, "solution"):
            cell.source = f"from pgmlearn.workbook import solution\nsolution({problem_of(cell)!r})"
        elif is_exercise(cell) and solved:
            cell.source = solved[grade_id(cell)]["cell"]
        elif is_exercise(cell):  # a helper's stub stands outside any function
            cell.source = re.sub(r"(?m)^raise NotImplementedError\(\)$", "", cell.source)
        cells.append(cell)
    return cells


def is_for_the_learner(cell: NotebookNode) -> bool:
    """Whether the cell only asks for a verdict, a score or a model answer."""
    asks = r"(?m)^(check|solution|my_score|progress)\(.*\)\Z"
    return cell.cell_type == "code" and bool(re.search(asks, cell.source)) and not is_exercise(cell)


def _run(workbook: Workbook, chapter: str, cells: list[NotebookNode]) -> Outputs:
    notebook = v4.new_notebook(cells=cells)
    # Outside the course, whose stored/ and source/ would be found from any folder within it.
    with tempfile.TemporaryDirectory() as scratch:
        desk = Path(scratch, "workbook")
        install(desk, workbook.notebooks)
        write_text(kept(IDS, desk), json.dumps({"learner": "book"}))
        environment = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
        environment |= {"PYTHONPATH": str(workbook.folder), "IPYTHONDIR": scratch}
        client = NotebookClient(
            notebook,
            kernel_name="python3",
            timeout=SECONDS_FOR_A_CELL,
            extra_arguments=["--log-level=ERROR"],
            resources={"metadata": {"path": str(desk)}},
        )
        try:
            client.execute(env=environment)
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            raise PgmError(f"{chapter} did not run to its end. {error}") from None
    return {cell.id: cell.outputs for cell in notebook.cells}
