"""The public side of an exercise, as stored for the notebook: cases, hints and known mistakes."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from pgmlearn.checks.calling import Outcome, Rules, quietly, read_outcome
from pgmlearn.checks.plain import Portable, decode
from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.locations import stored_folders


@dataclass(frozen=True)
class PublicCase:
    note: str
    arguments: list[Any]  # encoded, so that each call gets a fresh copy
    expected: Any
    axes: dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class KnownMistake:
    """Recognised by what it returns on each public case or, failing that, by a predicate."""

    id: str
    text: str
    outcomes: tuple[Outcome, ...]
    when: Portable | None
    passes: tuple[int, ...]  # with a predicate: the cases that the author's example passes,
    well_formed: tuple[int, ...]  # those on which its result has the right form,
    shows: tuple[int, ...]  # and those on which the predicate holds of that example
    objections: tuple[str, ...]  # to that example, on each case: see `Trial.objection`

    def describes(self, trial: Any) -> bool:
        try:
            with quietly():
                return bool(self.when and self.when(trial))
        except Exception:  # the result has a form that the predicate does not describe
            return False


@dataclass(frozen=True)
class PublicPromise:
    """Something that the statement says of every right result."""

    text: str
    holds: Portable  # of `result`, and of whichever of the routine's parameters it names

    def is_kept(self, result: Any, arguments: dict[str, Any]) -> bool:
        known = {**arguments, "result": result}
        with quietly():
            return bool(np.all(self.holds(**{x: known[x] for x in self.holds.parameters})))


@dataclass(frozen=True)
class PublicExercise:
    name: str
    chapter: str
    parameters: tuple[str, ...]
    needs: tuple[str, ...]
    hints: tuple[str, ...]
    cases: tuple[PublicCase, ...]
    mistakes: tuple[KnownMistake, ...]
    promises: tuple[PublicPromise, ...]
    accept: Portable | None
    tolerance: float
    keeps_arguments: bool
    rules: Rules
    siblings: tuple[str, ...]  # the chapter's other exercises
    notebook_globals: frozenset[str]  # variables of the chapter's demonstration cells
    provided: frozenset[str]  # what the chapter itself defines or imports


@dataclass(frozen=True)
class PublicChapter:
    name: str
    title: str
    minutes: int | None
    exercises: dict[str, PublicExercise]
    alts: dict[str, str]  # alternative text for the picture of each cell, by the cell's digest
    problems: tuple[str, ...]
    builds_on: tuple[str, ...]  # the numbers of the chapters that it needs


def public_chapter(stored: dict[str, Any]) -> PublicChapter:
    """Rebuild a chapter from what `pgmgrade build` or `release` stored."""
    exercises = {
        name: PublicExercise(
            name=name,
            chapter=stored["name"],
            parameters=tuple(e["parameters"]),
            needs=tuple(e["needs"]),
            hints=tuple(e["hints"]),
            cases=tuple(
                PublicCase(c["note"], c["arguments"], decode(c["expected"]), c["axes"])
                for c in e["cases"]
            ),
            mistakes=tuple(map(known_mistake, e["mistakes"])),
            promises=tuple(
                PublicPromise(p["text"], decode(p["holds"])) for p in e.get("promises", ())
            ),
            accept=decode(e["accept"]),
            tolerance=e["tolerance"],
            keeps_arguments=e["keeps_arguments"],
            rules=(e["forbids"], e["allows"]),
            siblings=tuple(other for other in stored["exercises"] if other != name),
            notebook_globals=frozenset(stored["notebook_globals"]),
            provided=frozenset(stored.get("provided", ())),
        )
        for name, e in stored["exercises"].items()
    }
    alts = stored.get("alts", {})
    problems, builds_on = tuple(stored.get("problems", ())), tuple(stored.get("builds_on", ()))
    return PublicChapter(
        stored["name"], stored["title"], stored["minutes"], exercises, alts, problems, builds_on
    )


def known_mistake(stored: dict[str, Any]) -> KnownMistake:
    outcomes = tuple(map(read_outcome, stored["outcomes"]))
    keys = ("passes", "well_formed", "shows", "objections")
    cases = (tuple(stored.get(key, ())) for key in keys)
    return KnownMistake(stored["id"], stored["text"], outcomes, decode(stored["when"]), *cases)


def chapter_files() -> dict[str, Path]:
    """{chapter: its stored checks}, in order. A course's own come before the package's."""
    files = (file for folder in stored_folders()[::-1] for file in folder.glob("checks/*.json"))
    return dict(sorted({file.stem: file for file in files}.items()))


def load_chapter(name: str) -> PublicChapter:
    files = chapter_files()
    if name not in files:
        raise PgmError(
            f"There are no checks for the chapter {name!r} here.{did_you_mean(name, files)} "
            "If your instructor has just released it, install their newest kit."
        )
    return _read(files[name], files[name].stat().st_mtime_ns)


@lru_cache(maxsize=32)
def _read(path: Path, _modified: int) -> PublicChapter:
    return public_chapter(json.loads(path.read_text(encoding="utf-8")))
