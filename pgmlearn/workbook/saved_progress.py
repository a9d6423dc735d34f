"""The progress of a workbook: the last result of each check, one small file per chapter."""

import json
import os
from contextlib import suppress
from pathlib import Path

from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.files import read_cached, write_text

FOLDER = ".pgmlearn"  # `start` makes it; without one, nothing is recorded
BORROWED = "teaching solution"
ANSWERED = "answered"  # a problem in a kit, which cannot tell whether rightly
LEDGER = f"{FOLDER}/editions.json"  # {file: its digest as it was handed out}
_OWED = "practice.json"


def kept(name: str, here: Path = Path()) -> Path:
    """One of the records of the workbook that a notebook's folder is, or lies within."""
    around = [] if (here / FOLDER).is_dir() else here.absolute().parents
    workbook = next((folder for folder in around if os.path.exists(folder / LEDGER)), here)
    return workbook / FOLDER / name


def _file(chapter: str) -> Path:
    return kept(f"progress-{chapter}.json")


def read(chapter: str) -> dict[str, str]:
    """{exercise: state}. A damaged record counts as empty: the next check rewrites it."""
    return read_cached(_file(chapter))


def note(chapter: str, exercise: str, state: str) -> None:
    """Record a state. Only a later attempt of the learner's own can undo a pass."""
    no_attempt = state in (BORROWED, CheckStatus.NOT_ATTEMPTED, CheckStatus.BLOCKED)
    if no_attempt and read(chapter).get(exercise) == CheckStatus.PASSED:
        return
    keep(_file(chapter), **{exercise: state})


def owed() -> dict[str, int]:
    """For each problem tried, how many right answers it takes to make up for the last wrong one."""
    return read_cached(kept(_OWED))


def note_problem(name: str, state: str) -> None:
    if state != CheckStatus.WRONG_FORM:
        left = max(owed().get(name, 0) - 1, 0) if state == CheckStatus.PASSED else 2
        keep(kept(_OWED), **{name: left})


def keep(file: Path, /, **entries: object) -> None:
    with suppress(OSError):  # a check also works outside a workbook, or in a read-only one
        write_text(file, json.dumps(read_cached(file) | entries, indent=1))
