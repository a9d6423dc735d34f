"""`my_score()`: the hidden tests' score, without leaving the notebook."""

import json
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from pgmlearn.locations import NOTEBOOKS
from pgmlearn.render.card import BLUE, Block, Card, button
from pgmlearn.render.grid import Grid
from pgmlearn.render.view import View, fill
from pgmlearn.workbook.kernel import Refusal, opened, show, working
from pgmlearn.workbook.overview import progress


def my_score() -> None:
    """Score this chapter as it was last saved or, outside a chapter, every one that you have begun.

    A course's kit has no hidden tests, so there it shows which checks have passed.
    """
    if not find_spec("pgmgrade") and (NOTEBOOKS / "stored" / "solutions").is_dir():
        text = (
            "They need pgmlearn installed in full on a computer. Download your notebooks to a "
            "folder there, and run `pgmgrade check FOLDER`."
        )
        return show(Card("The hidden tests do not run here", [text, progress()], BLUE))
    if not find_spec("pgmgrade"):
        text = (
            "Your instructor has the hidden tests, which try the same routines on other inputs. "
            "Passing every `check` is the best sign that you will pass them."
        )
        return show(Card("Your score comes after you hand in", [text, progress()], BLUE))
    # The grader is a program of its own, and runs your code in processes of its own.
    command = [sys.executable, "-P", "-c", "from pgmgrade.cli import main; main()", "check"]
    with working("Running the hidden tests."):
        run = subprocess.run([*command, "--json", *_scored()], capture_output=True, check=False)
    if not run.stdout:
        raise Refusal(run.stderr.decode(errors="replace").strip())
    show(_card(**json.loads(run.stdout)))


def _scored() -> list[str]:
    """Every copy of the open chapter here: the kernel is not told when its notebook is renamed."""
    if not opened:
        return ["."]
    opening = re.compile(rb"open_chapter\(\W+%b" % re.escape(opened[0]).encode())
    files = (file for file in sorted(Path().glob("*.ipynb")) if file.is_file())
    return [str(file.absolute()) for file in files if opening.search(file.read_bytes())] or ["."]


def _card(total: str, notebooks: list[dict], problems: list[str]) -> Card:
    begun = [notebook for notebook in notebooks if notebook["results"]]
    rows = [[Path(notebook["file"]).name, notebook["score"]] for notebook in begun]
    blocks: list[Block] = [Grid(rows, ["Notebook", "Points"]).view] if rows else []
    for notebook in begun:
        if lost := [View(r["html"], r["text"]) for r in notebook["results"] if r["explain"]]:
            summary = f"More on {Path(notebook['file']).name}"
            html = fill("details.html", summary=summary, blocks=lost)
            blocks.append(View(html, "\n".join(view.text for view in lost)))
    again = button("Save and score again", "docmanager:save", "notebook:run-cell")
    return Card(total, [*blocks, *problems, "This counts your work as last saved.", again], BLUE)
