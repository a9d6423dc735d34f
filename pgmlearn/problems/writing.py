"""What a chapter's problems.py is written with, and how a problem's versions are drawn."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from string import ascii_uppercase as LETTERS
from typing import Any, NamedTuple

from pgmlearn.errors import PgmError
from pgmlearn.formats.text import read_text
from pgmlearn.problems.draw import Draw, Redraw
from pgmlearn.problems.versions import Key, Mistake, ProblemText, Version
from pgmlearn.wording import counted

FILES = "problems*.py"
PRACTICE = 5  # versions of a numeric problem that a kit holds with their solutions
TRIES = 500
NEAR = 10  # draws among which an earlier edition's is looked for
APART = 2  # units of the last place between the answer and a mistake, so that nothing is both


@dataclass(frozen=True)
class Number:
    """A problem whose answer is one number. `confirm` computes it again, in another way."""

    statement: str
    answer: float
    solution: str
    mistakes: Sequence[Mistake]
    confirm: Callable[[], float]
    places: int = 3

    def version(self, draw: Draw) -> Version:
        key = Key(float(self.answer), self.places)
        if not math.isfinite(key.answer):
            raise ValueError(f"its answer is {key.answer}")
        mistakes = tuple(Mistake(m.name, float(m.value), _line(m.text)) for m in self.mistakes)
        decimals = f"{counted(self.places, 'decimal place')}, or a fraction"
        form = decimals if self.places else "the nearest whole number"
        text = f"{_flush(self.statement)}\n\n*Give {form}.*"
        return Version(ProblemText(text, 0), key, mistakes, _flush(self.solution), (), self.confirm)


class Option(NamedTuple):
    """Something to choose, and what the learner reads who chooses it wrongly."""

    name: str
    text: str
    if_wrong: str = ""


@dataclass(frozen=True)
class Choice:
    """A problem with one right option. `answer` is its name, which `confirm` finds again."""

    statement: str
    options: Sequence[Option]
    answer: str
    solution: str
    confirm: Callable[[], str]

    def version(self, draw: Draw) -> Version:
        options = draw.sample(self.options)
        names, texts = [o.name for o in options], tuple(_line(o.text) for o in options)
        if names.count(self.answer) != 1:
            raise ValueError(f"its answer, {self.answer!r}, must name one of {sorted(names)}")
        draw.require(len(set(texts)) == len(texts))
        listed = [f"**{letter}.** {text}" for letter, text in zip(LETTERS, texts, strict=False)]
        parts = [_flush(self.statement), *listed, "*Give one letter.*"]
        mistakes = [Mistake(o.name, i, _line(o.if_wrong)) for i, o in enumerate(options)]
        return Version(
            ProblemText("\n\n".join(parts), len(options)),
            Key(names.index(self.answer), 0),
            tuple(mistake for mistake in mistakes if mistake.name != self.answer),
            _flush(self.solution),
            texts,
            lambda: names.index(self.confirm()),
        )


class Problem:
    def __init__(self, function: Callable[[Draw], Number | Choice]) -> None:
        self.name, self._function = function.__name__, function

    def version(self, seed: str, number: int) -> Version:
        """The same whenever it is asked for, and never one whose solution a kit holds."""
        solved = [version.statement for version in self.practice]
        return self._drawn(Draw(seed, self.name, number), solved)

    def near(self, seed: str, number: int) -> list[Version]:
        """What that version might have been with another answer, which decides what is redrawn."""
        found: list[Version] = []
        with suppress(PgmError):
            found.extend(islice(self._draws(Draw(seed, self.name, number)), NEAR))
        return found

    @cached_property
    def practice(self) -> list[Version]:
        """A choice has none: one solved version would show which option is right in others."""
        drawn = [self._drawn(Draw("practice", self.name, n), []) for n in range(PRACTICE)]
        return [version for version in drawn if not version.options]

    def _draws(self, draw: Draw) -> Iterator[Version]:
        for _ in range(TRIES):
            try:
                yield self._function(draw).version(draw)
            except Redraw:
                continue
            except Exception as error:
                raise PgmError(f"The problem {self.name} cannot be drawn: {error!r}") from error

    def _drawn(self, draw: Draw, avoid: list[ProblemText]) -> Version:
        for version in self._draws(draw):
            answer, places = version.key
            close = any(abs(m.value - answer) * 10**places < APART for m in version.mistakes)
            if (version.options or not close) and version.statement not in avoid:
                return version
        raise PgmError(
            f"None of {TRIES} draws of the problem {self.name} will do. Either a mistake gives "
            "the right answer, or `require` never holds, or it has too few versions."
        )


def problem(function: Callable[[Draw], Number | Choice]) -> Problem:
    """Mark a function that draws numbers, and returns a `Number` or a `Choice` made of them."""
    return Problem(function)


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table for a statement. Write a formula's bar as `\\mid`."""
    lines = [header, ["--:"] * len(header), *rows]
    return "".join(f"\n| {' | '.join(map(str, line))} |" for line in lines) + "\n"


def problems_in(folder: Path) -> dict[str, Problem]:
    """The problems that a chapter's folder defines."""
    modules = [_loaded(file, read_text(file)) for file in sorted(folder.glob(FILES))]
    return {x.name: x for names in modules for x in names.values() if isinstance(x, Problem)}


@lru_cache(maxsize=64)
def _loaded(file: Path, source: str) -> dict[str, Any]:
    names = {"__name__": file.stem, "__file__": str(file)}
    try:
        exec(compile(source, file, "exec", dont_inherit=True), names)
    except Exception as error:
        raise PgmError(f"{file}: {type(error).__name__}: {error}") from error
    return names


def _flush(markdown: str) -> str:
    """Without the indentation of the source, which Markdown would take for code."""
    return "\n".join(line.strip() for line in markdown.strip().splitlines())


def _line(text: str) -> str:
    return " ".join(text.split())
