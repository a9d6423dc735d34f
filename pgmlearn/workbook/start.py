"""`pgmlearn start`: put the workbook in a folder, never over a learner's work, and open it."""

import json
import os
import sys
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import click

from pgmlearn.errors import PgmError
from pgmlearn.files import copy_files, file_digest, files_in, read_cached, write_text
from pgmlearn.formats.text import read_text
from pgmlearn.locations import NOTEBOOKS
from pgmlearn.wording import counted
from pgmlearn.workbook import editions
from pgmlearn.workbook.saved_progress import LEDGER
from pgmlearn.workbook.whereabouts import course_workbook

WELCOME = "00_welcome.ipynb"
EARLIER = "earlier"
COURSE_ID = "course.txt"  # beside the notebooks, in a course's kit

ADDED = "Added {names}."
UPDATED = "Updated {names}, which you had not changed."
CARRIED = f"Updated {{names}}, with your work carried over. The old files are in {EARLIER}/."
REPLACED = f"Updated {{names}}. Your changed copies are in {EARLIER}/."
KEPT = "Left {count} unchanged."
BROKEN = "Could not read {names} as a notebook, and left it. Rename it to get a clean copy."


def handed_out(originals: Path = NOTEBOOKS) -> dict[str, Path]:
    """The notebooks and their data, by their paths in a workbook."""
    files = {f.name: f for f in sorted(originals.glob("*.ipynb"))}
    for chapter in [originals, *originals.glob("source/*")]:
        files |= files_in(chapter / "data", "data/")
    return files


def bring_data() -> None:
    """Put the chapters' data beside a notebook that was downloaded alone."""
    data = {name: file for name, file in handed_out().items() if name.startswith("data/")}
    copy_files({name: file for name, file in data.items() if not Path(name).exists()}, Path())


def install(folder: Path, originals: Path = NOTEBOOKS) -> list[str]:
    """Copy the notebooks and their data into a folder, and return what was done, in sentences.

    The folder remembers a digest of each notebook as it was handed out. That tells an untouched
    notebook, which a newer edition may replace, from one that has been worked in.
    """
    if folder.exists() and not folder.is_dir():
        raise PgmError(f"{folder} is a file. Name a folder for the workbook.")
    (folder / LEDGER).parent.mkdir(parents=True, exist_ok=True)
    ledger = read_cached(folder / LEDGER)
    done: dict[str, list[str]] = {}
    for name, original in handed_out(originals).items():
        sentence = _hand_out(original, folder, name, ledger.get(name))
        done.setdefault(sentence, []).append(Path(name).name.removesuffix(".ipynb"))
        ledger[name] = ledger.get(name, "") if sentence == BROKEN else file_digest(original)
    write_text(folder / LEDGER, json.dumps(ledger, indent=1))
    return [
        sentence.format(names=", ".join(names), count=counted(len(names), "file"))
        for sentence, names in done.items()
    ]


def _hand_out(original: Path, folder: Path, name: str, last: str | None) -> str:
    """Bring one file to the present edition, and return the sentence that says how."""
    edition, present = file_digest(original), file_digest(folder / name)
    if not (folder / name).exists():
        sentence = ADDED
    elif present == edition:
        return KEPT
    elif present == last:
        sentence = UPDATED
    elif name.endswith(".ipynb"):
        try:
            return _carry_over(original, folder, name)
        except (ValueError, LookupError, TypeError, AttributeError):
            return KEPT if edition == last else BROKEN
    elif edition == last:
        return KEPT
    else:
        sentence = REPLACED
        keep_earlier(folder, name)
    copy_files({name: original}, folder)
    return sentence


def _carry_over(original: Path, folder: Path, name: str) -> str:
    """The notebook says which edition it is: an editor left open can save an old one over a new."""
    mine, new = json.loads(read_text(folder / name)), json.loads(original.read_bytes())
    if editions.stamp(mine) == editions.stamp(new):
        return KEPT
    merged = editions.carry_over(mine, new)
    if editions.texts(merged) == editions.texts(mine):
        return KEPT
    kept_as = keep_earlier(folder, name)
    if merged == new:  # it was only run
        copy_files({name: original}, folder)
        return UPDATED
    merged = editions.with_notice(merged, mine, kept_as)
    write_text(folder / name, json.dumps(merged, indent=1) + "\n")
    return CARRIED


def keep_earlier(folder: Path, name: str) -> str:
    """Copy a file to a name of its own in earlier/, and return that."""
    file = folder / name
    names = (f"{EARLIER}/{file.stem}-{number}{file.suffix}" for number in count(1))
    free = next(name for name in names if not (folder / name).exists())
    copy_files({free: file}, folder)
    return free


@click.command("start")
@click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))
@click.option("--no-lab", is_flag=True, help="Copy the notebooks without opening JupyterLab.")
@click.option("--kit", hidden=True, default=".", type=click.Path(path_type=Path))
def command(folder: Path | None, no_lab: bool, kit: Path) -> None:
    """Copy the workbook to DIR and open it in JupyterLab.

    Run it again at any time: it adds new chapters, and carries your work over to corrected ones.
    DIR is `workbook` by default, or the current folder if that is a workbook already. A course's
    kit finds your workbook wherever it is, and makes a new one in your home folder.
    """
    said: list[str] = []
    if (NOTEBOOKS / COURSE_ID).exists():
        course = (NOTEBOOKS / COURSE_ID).read_text(encoding="utf-8")
        here = Path() if Path(LEDGER).exists() and kit == Path() else None
        folder, said = course_workbook(course, kit.resolve(), folder or here)
    folder = folder or Path("." if Path(LEDGER).exists() else "workbook")
    click.echo(f"Workbook: {folder.resolve()}")
    for sentence in said + install(folder):
        click.echo(sentence)
    if no_lab or not find_spec("jupyterlab"):  # a site's wheel leaves the editor to the learner
        return
    from jupyterlab.labapp import LabApp

    os.chdir(folder)
    # The kernel is started as plain `python`, which must be the one that has this package.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    options = [f"--LabApp.default_url=/lab/tree/{WELCOME}"] + ["--allow-root"] * as_root
    LabApp.launch_instance(options)
