"""Turning one column's cells into numbers, whether its decimal mark is a point or a comma."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import filterfalse, islice
from math import nan

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.formats.labels import folded, is_usual_mark, mark_matcher
from pgmlearn.model.measurements import LARGEST
from pgmlearn.model.network import Table

Refusal = Callable[[int, str], PgmError]  # given a cell's position, and what is wrong with it

# By decimal mark. The other mark, a space or an apostrophe may group the thousands.
SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(?:[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+|\d*)(?:[{mark}]\d*)?"
        r"(?:e[+-]?\d{1,3})?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
CELLS_TRIED = 1_000  # a column with no number among its first values is text
ACCOUNTANTS_MINUS = re.compile(r"^\(([^()]+)\)$|^(.+)-$")


def readings(cell: str) -> dict[str, float]:
    """The number that a cell spells under each decimal mark that suits it.

    >>> readings("1.234,5"), readings("1,234"), readings("12 kg")
    ({',': 1234.5}, {'.': 1234.0, ',': 1.234}, {})
    """
    text = ACCOUNTANTS_MINUS.sub(r"-\1\2", folded(cell).replace("−", "-"))
    return {
        mark: float(re.sub(rf"[^\de+\-{mark}]", "", text).replace(",", "."))
        for mark, spelling in SPELLINGS.items()
        if spelling.fullmatch(text)
    }


class NumberColumn:
    """A packed column that may hold numbers, or a frame's own numbers with no gap.

    `gap_marks` are the user's own for a missing value.
    """

    def __init__(self, column: str | Table, gap_marks: Sequence[str]) -> None:
        self._packed, self._own_marks = "", mark_matcher(gap_marks)
        self._plain: Table | None
        if isinstance(column, str):
            self._packed, self._plain = column, _plain_numbers(column, gap_marks)
        else:
            self._plain = column
        self.cells = self._packed.split("\0") if self._plain is None else []

    def _is_gap(self, cell: str) -> bool:
        return is_usual_mark(cell) or bool(self._own_marks.find(cell))

    @cached_property
    def _readings(self) -> dict[str, dict[str, float]]:
        """Those of each distinct cell that is not a gap, in the order of the cases."""
        return {x: readings(x) for x in dict.fromkeys(self.cells) if not self._is_gap(x)}

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that some cell leaves in no doubt."""
        if self._plain is not None:
            return {mark for mark in SPELLINGS if mark in self._packed}
        return {mark for r in self._readings.values() if len(r) == 1 for mark in r}

    def is_numeric(self) -> bool:
        """Whether most of what it holds is numbers. The rest will then be taken for slips."""
        if self._plain is not None:
            return True
        first = islice(filterfalse(cache(self._is_gap), self.cells), CELLS_TRIED)
        if not any(map(readings, first)):
            return False
        filled = [bool(self._readings[x]) for x in self.cells if x in self._readings]
        return 2 * sum(filled) > len(filled)

    def guesses(self) -> Table:
        """The numbers, with nothing refused: NaN for any other cell, and 1,234 as a decimal."""
        if self._plain is not None:
            return self._plain
        numbers = {x: min(r.values(), key=abs) for x, r in self._readings.items() if r}
        return np.array([numbers.get(cell, nan) for cell in self.cells])

    def values(self, marks_elsewhere: Collection[str], refusal: Refusal) -> Table:
        """The numbers, with NaN for a gap. A cell such as 1,234 follows its neighbours."""
        if self._plain is not None:
            return self._plain
        mark, numbers = self._decimal_mark(marks_elsewhere), {}
        for cell, options in self._readings.items():
            if not options:
                raise refusal(self.cells.index(cell), f"{cell[:80]!r} is not a number.")
            if len(set(options.values())) > 1 and mark is None:
                smaller, larger = sorted(options.values(), key=abs)
                raise refusal(
                    self.cells.index(cell),
                    f"{cell!r} could be {smaller:.4f} or {larger:.0f}. Save the file as xlsx, "
                    "or with commas between cells, decimal points and no mark between thousands.",
                )
            numbers[cell] = options[mark] if mark in options else next(iter(options.values()))
            if abs(numbers[cell]) > LARGEST:
                raise refusal(
                    self.cells.index(cell), f"{cell[:80]!r} is past the limit of {LARGEST:g}."
                )
        return np.array([numbers.get(cell, nan) for cell in self.cells])

    def _decimal_mark(self, marks_elsewhere: Collection[str]) -> str | None:
        if marks := self.marks or set(marks_elsewhere):
            return min(marks) if len(marks) == 1 else None
        # Three places in every cell are decimals. Beside whole numbers they may be thousands.
        return "." if all("." in cell for cell in self._readings) else None


def _plain_numbers(packed: str, gap_marks: Sequence[str]) -> Table | None:
    """The quick way, for numbers as programs write them: no gap, and no doubt about the mark."""
    marks = {mark for mark in SPELLINGS if mark in packed}
    if len(marks) > 1 or not packed.isascii() or not packed.strip():
        return None
    with suppress(ValueError):
        values = np.loadtxt([packed.replace(",", ".")], delimiter="\0", comments=None, ndmin=1)
        cells = re.finditer(r"[^\0]+", packed)
        sure = not marks or any(readings(cell[0]).keys() == marks for cell in cells)
        gaps = [value for mark in gap_marks for value in readings(mark).values()]
        if sure and (abs(values) <= LARGEST).all() and not np.isin(values, gaps).any():
            return values
    return None
