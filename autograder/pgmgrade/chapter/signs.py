"""Files whose presence says something of a chapter, and the data that students get of it."""

import re
from pathlib import Path

from pgmlearn.files import files_in

PRIVATE_DATA = "data/PRIVATE"  # while this file is there, data/ is for the hidden tests alone
QUIZ = "QUIZ"  # a chapter with this file gets a kit of its own, with no hints and no diagnosis


def has_sign(folder: Path, sign: str) -> bool:
    """Whether the file is there, in any case, and with any ending that an editor adds."""
    path = folder / sign
    names = (file.name for file in path.parent.glob("*") if file.is_file())
    return any(re.fullmatch(rf"(?i){path.name}(\.(txt|md|rtf))*", name) for name in names)


def public_data(folder: Path) -> dict[str, Path]:
    """By their paths in the notebook. A folder data/private/ is withheld too."""
    files = {} if has_sign(folder, PRIVATE_DATA) else files_in(folder / "data", "data/")
    return {name: f for name, f in files.items() if not name.lower().startswith("data/private/")}
