"""One draw of a problem: its statement, and how an answer to it is read and marked."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from string import ascii_uppercase as LETTERS
from typing import NamedTuple

from pgmlearn.files import digest

_DECIMAL = r"(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d{1,2})?"
_NUMBER = re.compile(rf"([+-]?) ?({_DECIMAL})(?: ?/ ?({_DECIMAL}))? ?(%?)\.?")
_THOUSANDS = re.compile(r"(?<![\d.,])([1-9]\d{0,2}),(\d{3})(?![\d,])")
_RAISED = re.compile(r"(?<=\d)(?=[²³¹⁰⁴-⁹¼-¾⅐-⅞])")  # 1½ must not become 11/2, nor 2³ become 23
_LATEX = re.compile(r"\\[dt]?frac\{([^{}]+)\}\{([^{}]+)\}")
_SIGNS = str.maketrans("−–⁄", "--/")
_LONGEST = 60  # characters of an answer


class Unreadable(ValueError):
    """What was typed is no answer of the kind that the problem asks for."""


class Mistake(NamedTuple):
    """The answer that a known mistake gives, and the words that the learner then reads."""

    name: str
    value: float
    text: str


@dataclass(frozen=True)
class ProblemText:
    """All that a kit holds of a graded version."""

    text: str  # Markdown
    options: int  # how many there are to choose from; 0 if the answer is a number

    @property
    def digest(self) -> str:
        return digest(self.text)[:12]

    def read(self, typed: str) -> float:
        """The number that is meant, or the position of the option.

        >>> [ProblemText("", 0).read(x) for x in ["3/8", "0.375", "0,375", "37.5%", "−.5"]]
        [0.375, 0.375, 0.375, 0.375, -0.5]
        """
        if "\n" in typed.strip():
            raise Unreadable("Give one answer, on one line. Begin a line of working with `#`.")
        text = unicodedata.normalize("NFKC", _RAISED.sub(" ", typed))
        text = _LATEX.sub(r"\1/\2", text.translate(_SIGNS))
        text = " ".join(re.split("[=≈]", text)[-1].split()).strip("\"'`$")
        if self.options:
            letters = list(LETTERS[: self.options])
            if (letter := text.strip("(). ").upper()) not in letters:
                raise Unreadable(f"Give one letter, from A to {letters[-1]}.")
            return letters.index(letter)
        if len(text) > _LONGEST or not (parts := _NUMBER.fullmatch(text)):
            raise Unreadable("Give one number, worked out, such as `0.375`, `3/8` or `37.5%`.")
        top, bottom = (float((part or "1").replace(",", ".")) for part in parts.group(2, 3))
        if not bottom:
            raise Unreadable("That fraction divides by zero.")
        return (-top if parts[1] == "-" else top) / bottom / (100 if parts[4] else 1)

    def written(self, value: float, places: int = 6) -> str:
        return LETTERS[int(value)] if self.options else f"{round(value, places) + 0:.12g}"


class Key(NamedTuple):
    """The right answer, and the decimal places that are asked for."""

    answer: float
    places: int

    def accepts(self, value: float) -> bool:
        """Less than one unit of the last place away, so that rounding either way will do."""
        return abs(value - self.answer) * 10**self.places < 1 - 1e-6


@dataclass(frozen=True)
class Version:
    statement: ProblemText
    key: Key
    mistakes: tuple[Mistake, ...]
    solution: str  # Markdown
    options: tuple[str, ...] = ()
    confirm: Callable[[], float] | None = field(default=None, compare=False)

    def read(self, typed: str) -> float:
        """The comma of 1,250 may be a decimal one or not: whichever is right counts."""
        with suppress(Unreadable):
            if self.key.accepts(value := self.statement.read(_THOUSANDS.sub(r"\1\2", typed))):
                return value
        return self.statement.read(typed)

    def is_mentioned_in(self, typed: str) -> bool:
        """Whether the right answer stands among other words, as in `0.375 for X=1`."""
        if self.options and self.options[int(self.key.answer)].strip(".").lower() in typed.lower():
            return True
        part = re.compile(r"\b[A-Zb-z]\b|^a\b|\ba$") if self.statement.options else _NUMBER
        for found in part.finditer(typed[: 10 * _LONGEST].translate(_SIGNS)):
            with suppress(Unreadable):
                if self.key.accepts(self.read(found[0])):
                    return True
        return False

    def mistake(self, value: float) -> Mistake | None:
        """The known mistake that gives this answer. Where two do, neither is named."""
        fits = [m for m in self.mistakes if self.key._replace(answer=m.value).accepts(value)]
        return fits[0] if len(fits) == 1 else None

    @property
    def worked(self) -> str:
        return f"{self.solution}\n\nThe answer is **{self.statement.written(*self.key)}**."
