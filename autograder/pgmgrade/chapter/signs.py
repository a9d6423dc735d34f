"""Files whose presence says something of a chapter, and the data that students get of it."""

import re
from pathlib import Path

from pgmlearn.files import files_in

PRIVATE_DATA = "data/PRIVATE"  # while this file is there, data/ is for the hidden tests alone
QUIZ = "QUIZ"  # a chapter with this file gets a kit of its own, with no hints and no diagnosis
# The names that an editor may give them. Notes in a quiz.md make no quiz.
_SAVED_AS = {PRIVATE_DATA: r"(?i)private(\.(txt|md|rtf))*", QUIZ: r"QUIZ(\.txt)*"}


def has_sign(folder: Path, sign: str) -> bool:
    files = (folder / sign).parent.glob("*")
    return any(re.fullmatch(_SAVED_AS[sign], file.name) and file.is_file() for file in files)


def public_data(folder: Path) -> dict[str, Path]:
    """By their paths in the notebook. A folder data/private/ is withheld too."""
    files = {} if has_sign(folder, PRIVATE_DATA) else files_in(folder / "data", "data/")
    return {name: f for name, f in files.items() if not name.lower().startswith("data/private/")}
