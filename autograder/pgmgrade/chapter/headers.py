"""Reading chapter.py as cells, and refusing a slip on the `# %%` line of one.

jupytext passes over what it does not understand there, which would leave a model answer as
ordinary text for students to read.
"""

import re
from difflib import get_close_matches
from pathlib import Path

from nbformat import NotebookNode

from pgmgrade.notebook.roles import MOST_POINTS
from pgmlearn.errors import PgmError
from pgmlearn.formats.text import read_text

NAMED = ("exercise", "problem", "question")
KEYS = (*NAMED, "points", "tags")
HEADER = re.compile(r"\s*#\s*% *%+(.*)")
QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""")
SETTING = re.compile(r"(\w+)\s*(?:=|:?\s*\0)")  # NUL stands for what is in quotes
FORM = 'Write it like # %% exercise="name" points=2, or # %% [markdown] question="name".'


def read_cells(path: Path) -> list[NotebookNode]:
    import jupytext

    text = read_text(path)
    for number, line in enumerate(text.split("\n"), 1):
        if (header := HEADER.match(line)) and (slip := _slip(header[1])):
            raise PgmError(f"{path}, line {number}: {slip}")
    return jupytext.reads(text, fmt="py:percent").cells


def is_header(line: str) -> bool:
    """Whether the line is meant to start an exercise, a problem or a question."""
    header = HEADER.match(line)
    return header is not None and any(key in NAMED for key in _keys(header[1]).values())


def _keys(settings: str) -> dict[str, str]:
    """{a key as it is typed: the one of ours that it is, or is a slip for}."""
    typed = SETTING.findall(QUOTED.sub("\0", settings))
    near = {x: get_close_matches(x.lower(), KEYS, 1, 0.8) for x in typed}
    return {x: meant[0] for x, meant in near.items() if meant}


def _slip(settings: str) -> str:
    from jupytext.cell_metadata import text_to_metadata

    keys, values = _keys(settings), text_to_metadata(settings, allow_title=True)[1]
    for key, meant in keys.items():
        if key != meant:
            return f"there is no setting {key}. Did you mean {meant}?"
    for key in (key for key in KEYS if key in keys or key in values):
        value = values.get(key)
        if key in NAMED and not (isinstance(value, str) and re.fullmatch(r"[\w-]+", value)):
            return f"{key} needs a name of letters, digits and _, in straight quotes. {FORM}"
        if key == "points" and values.keys().isdisjoint(NAMED):
            return f"these points belong to no exercise, problem or question. {FORM}"
        is_number = str(value).replace(".", "", 1).isdecimal()
        if key == "points" and not (is_number and float(value) <= MOST_POINTS):
            return f"points must be a number from 0 to {MOST_POINTS:,}, such as 2.5. {FORM}"
        if key == "tags" and not (isinstance(value, list) and all(type(x) is str for x in value)):
            return 'tags must be a list, such as tags=["setup"].'
    return ""
