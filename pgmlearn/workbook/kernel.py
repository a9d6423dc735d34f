"""The notebook that we run in: its shell, its chapter, and how to show something there."""

import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pgmlearn.checks.exercise import PublicExercise, chapter_files, load_chapter
from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.render.card import Card
from pgmlearn.render.view import View, fill

Routine = Callable[..., Any] | str

opened: list[str] = []  # the chapter, once its set-up cell has run


class Refusal(PgmError):
    """A call that cannot be answered. A notebook shows the message and no traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class CheckFailed(Refusal):
    """Raised only while nbgrader validates, which counts a cell as passed unless it raises."""


@dataclass(frozen=True)
class Prose:
    """Markdown for a notebook, which reads well enough as it is in a terminal."""

    text: str

    def _repr_markdown_(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text


def shell() -> Any:
    return sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None


def show(thing: Card | Prose) -> None:
    if shell():
        sys.modules["IPython.display"].display(thing)
    else:
        print(thing.text)


def validating() -> bool:
    return bool(os.environ.get("NBGRADER_VALIDATING"))


@contextmanager
def working(text: str) -> Iterator[None]:
    """If this block takes a while, a notebook says so and counts the seconds."""
    if not hasattr(shell(), "kernel"):
        yield
        return
    sign = View(fill("working.html", text=text), "")
    handle = sys.modules["IPython.display"].display(sign, display_id=True)
    try:
        yield
    finally:
        handle.update({}, raw=True)


def cell_digest(source: str) -> str:
    """What a cell's text is known by."""
    return hashlib.sha256(source.strip().encode(errors="replace")).hexdigest()[:10]


def as_name(words: object) -> str:
    """The name that someone means by "More parents" or "more-parents". Only text has one."""
    return "_".join(words.casefold().replace("-", " ").split()) if isinstance(words, str) else ""


def find_exercise(
    routine: Routine, namespace: dict[str, Any], questions: Iterable[str] = ()
) -> PublicExercise:
    """The exercise that a routine answers, by its name or by the name it is bound to."""
    names = [routine if isinstance(routine, str) else getattr(routine, "__name__", "")]
    names += [as_name(routine), *(name for name, value in namespace.items() if value is routine)]
    known = list(questions)
    for chapter in [*opened, *chapter_files()]:
        exercises = load_chapter(chapter).exercises
        if found := [name for name in names if name in exercises]:
            return exercises[found[0]]
        known += exercises if chapter in opened or not opened else []
    if not names[0]:
        raise Refusal("Pass the routine itself, not its result: `check(name)`, without arguments.")
    near = did_you_mean(names[0], known)
    raise Refusal(f"There is no exercise or question named {names[0]!r}.{near}")
