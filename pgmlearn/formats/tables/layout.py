"""Rows of text from a file or a data frame: finding the header, and the cases below it."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike

from pgmlearn.errors import PgmError, check_number
from pgmlearn.formats.labels import folded, is_usual_mark, loose, number, tidy
from pgmlearn.formats.limits import MAX_CELLS, MAX_VARIABLES
from pgmlearn.model.dataset import Codes
from pgmlearn.wording import counted, listed

Row = tuple[int, list[str]]  # a line number and the cells that start on it

Edits = Mapping[tuple[int, int], float]  # new numbers, by line and column

PREVIEW_ROWS = 100
PREVIEW_LINES = 100_000
PREVIEW_CELLS = 500_000
MOST_SUMMARY_ROWS = 12
# Few enough to stay in the processor's cache between being split and being coded.
BLOCK_CELLS = 4_000
# As 5, <5, −.5 and an accountant's (2.5) do, but not the units 1/s or a column's number (2).
_STARTS_A_NUMBER = re.compile(r"[<>≤≥]?[-+−]?[.,]?\d(?!/)|\(\d*[.,]\d+\)")


class Cells(NamedTuple):
    """A column in which cell i is `labels[codes[i]]` or, with no codes, `labels[i]`."""

    labels: Sequence[str | None]  # None is a data frame's own gap
    codes: Codes | slice = slice(None)

    def texts(self) -> Sequence[str]:
        """Each cell in turn."""
        if isinstance(self.codes, slice):
            return cast(Sequence[str], self.labels)
        return [self.labels[i] or "" for i in self.codes.tolist()]


class Block(NamedTuple):
    """Consecutive cases: the line of each, and column j's cells as `column(j)`."""

    lines: Sequence[int] | Codes
    column: Callable[[int], Cells]
    joined: Callable[[int], str] | None = None  # a quicker way to `packed`

    def packed(self, j: int) -> str:
        """Column j as one text, with a NUL between its cells."""
        if self.joined:
            return self.joined(j)
        # Only a data frame can have a NUL within a cell.
        return "\0".join(x.replace("\0", "␀") for x in self.column(j).texts())


@dataclass
class Cases:
    """A header and the cases below it, with an account that grows as they are read."""

    source: str
    unit: str  # what the source is counted in: lines or rows
    header: list[str]
    header_line: int = 0
    blocks: Iterable[Block] = ()
    # What a cell means, where the format disguises some text.
    unescape: Callable[[str], str] = str
    # States that the source itself declares, by column.
    categories: dict[int, list[str]] = field(default_factory=dict)
    # A data frame's columns that are stored as numbers, and the end of an index with no name.
    numbers: Mapping[int, ArrayLike] = field(default_factory=dict)
    last_labels: Sequence[str] = ()
    # True where the file shows signs of a decimal comma, so that 1.234 may be over a thousand.
    suggests_commas: bool = False
    # True where every variable has its own name as a valid cell, so a row may equal the header.
    header_is_a_case: bool = False
    # A row below the header that seems to give units. It is skipped.
    units: Row | None = None

    def __post_init__(self) -> None:
        # The account, as a `Reading` gives it.
        self.ignored, self.lines = dict[str, str](), array("i")
        self.doubts, self.notes = list[str](), list[str]()
        self.skipped: dict[str, tuple[int, int]] = {}  # {kind of row: (how many, the first line)}

    def read(self) -> Iterator[Block]:
        """Every block in turn, with its lines recorded."""
        for block in self.blocks:
            self.lines.frombytes(np.asarray(block.lines, "i").tobytes())
            check_number(len(self.lines) * len(self.header), MAX_CELLS, "cells", self.source)
            yield block
        for kind, (count, line) in self.skipped.items():
            self.notes.append(f"Skipped {counted(count, kind)}, from {self.unit} {line}.")
        if not self.lines:
            raise PgmError(f"{self.source} has a header but no cases.")

    def refusal(self, line: int, column: str, fault: str) -> PgmError:
        """An error that names a cell."""
        return PgmError(f"{self.source}, {self.unit} {line}, column {column}: {fault}")

    def nothing_left(self, wanted: str) -> PgmError:
        """The error when every column has been ignored."""
        reasons = listed(f"{name} {why}" for name, why in self.ignored.items())
        return PgmError(f"{self.source} has no column {wanted}: {reasons}.")


def is_empty(cells: Sequence[str]) -> bool:
    return not any(map(str.strip, cells))


def preview(rows: Iterator[Row]) -> list[Row]:
    """Take the first rows that are not empty: enough to recognise a table's layout."""
    taken, size = [], 0
    for line, cells in islice(rows, PREVIEW_LINES):
        if not is_empty(cells):
            taken.append((line, cells))
            size += len(cells)
            if len(taken) == PREVIEW_ROWS or size > PREVIEW_CELLS:
                break
    return taken


def best_named_row(rows: Sequence[Row], names: Sequence[str]) -> tuple[int, int]:
    """How many of `names` one row holds at most, and the position of the first such row."""
    known, key = set(map(loose, names)), cache(loose)
    hits = [len(known.intersection(map(key, cells))) for _, cells in rows] if known else []
    return (max(hits), hits.index(max(hits))) if hits else (0, 0)


def find_header(rows: Sequence[Row], names: Sequence[str], source: str) -> Row:
    """The row that names the most variables or, failing that, the first that is not a title."""
    if not rows:
        raise PgmError(f"{source} is empty.")
    hits, position = best_named_row(rows, names)
    if not hits:
        position = next((i for i in range(len(rows)) if not _is_title(rows[i:])), 0)
        if _looks_like_a_case(rows[position:]):
            raise PgmError(
                f"{source} has no header: its first row ({listed(rows[position][1], 4)}) holds "
                "the same values as later ones. Add a row of variable names above it."
            )
    for line, cells in rows[:position]:
        if _looks_like_a_case([(line, cells), *rows[position + 1 :]]):
            raise PgmError(
                f"{source} has a case ({listed(cells, 4)}) above its header. "
                "Was the header sorted with the cases? Move it to the top."
            )
    check_number(len(rows[position][1]), MAX_VARIABLES, "columns", source)
    return rows[position]


def _filled(cells: Sequence[str]) -> list[int]:
    return [j for j, cell in enumerate(cells) if cell.strip()]


def _is_title(rows: Sequence[Row]) -> bool:
    """Whether the first row stands above the table, going by its shape and by what follows it."""
    cells, below = rows[0][1], rows[1:]
    if len(below) < 2:
        return False
    filled, width = _filled(cells), max(len(_filled(other)) for _, other in below)
    unnamed_index = filled == [1] and width == 2
    if 2 * len(filled) <= width and not unnamed_index:
        return len(filled) == 1 or any(_looks_like_a_header(below[i:]) for i in range(5))
    usual_length = Counter(len(other) for _, other in below).most_common(1)[0][0]
    groups_columns = 0 in filled and len(filled) < len(_filled(below[0][1]))
    odd = len(cells) != usual_length or cells[0].startswith("#") or groups_columns
    # gaps[i]: an empty line comes just before below[i]. A lone one sets a title apart.
    gaps = [after[0] > before[0] + 1 for before, after in pairwise(rows[:20])]
    for i in range(min(5, len(below))):
        if _looks_like_a_case(below[i:]):
            break
        if (odd or (gaps[i] and sum(gaps) == 1)) and _looks_like_a_header(below[i:]):
            return True
    return False


def _recurring(rows: Sequence[Row]) -> list[bool]:
    """For each filled cell of the first row, whether a case below has it in the same column."""
    first = rows[0][1]
    cases = [cells for _, cells in rows[1:] if len(cells) == len(first) and cells != first]
    return [any(cells[j] == first[j] for cells in cases) for j in _filled(first)]


def _looks_like_a_header(rows: Sequence[Row]) -> bool:
    """States repeat down a column and names do not."""
    if len(rows) < 6 or any(_recurring(rows)):
        return False
    filled = len(_filled(rows[0][1]))
    widest = max(len(_filled(cells)) for _, cells in rows[1:])
    repeats = sum(any(_recurring(rows[i:])) for i in range(1, 4))
    return filled >= max(widest - 1, min(widest, 2)) and repeats >= 2


def _looks_like_a_case(rows: Sequence[Row]) -> bool:
    recurring = _recurring(rows)
    return 2 * sum(recurring) > len(recurring)


def _looks_like_units(rows: Sequence[Row]) -> bool:
    """Whether the first row has words that never recur, in brackets or above numbers."""
    if len(rows) < 4:
        return False
    words = {j: tidy(cell) for j, cell in enumerate(rows[0][1]) if not is_usual_mark(cell)}
    signs = []
    for j, word in words.items():
        below = {tidy(x) for _, cells in rows[1:] for x in cells[j : j + 1] if not is_usual_mark(x)}
        if word in below or _STARTS_A_NUMBER.match(folded(word)):
            return False
        numbers = bool(below) and all(number(x) is not None for x in below)
        signs.append(numbers or (word[:1] in "([" and not any(x[:1] in "([" for x in below)))
    return any(signs)


def cases_below(header: Row, first: Sequence[Row], source: str, unit: str) -> Cases:
    """The table that has this header, one of the `first` rows. It has no blocks yet."""
    line, headings = header
    table = Cases(source, unit, headings, line)
    if _looks_like_units(below := [row for row in first if row[0] > line]):
        table.units = below[0]
    if first[0][0] < line:
        table.notes.append(f"The header is on {unit} {line}; what stands above it was skipped.")
    return table


def _cases(rows: Iterator[Row], table: Cases) -> Iterator[Row]:
    """The rows that hold a case, each as wide as the header."""
    header, width = table.header, len(table.header)
    for line, cells in rows:
        if not (cells and cells[0].strip()) and is_empty(cells):
            kind = "empty row"
        elif cells == header and not table.header_is_a_case:
            kind = "repeated header"
        else:
            yield line, cells if len(cells) == width else _fitted(line, cells, table)
            continue
        count, first = table.skipped.get(kind, (0, line))
        table.skipped[kind] = count + 1, first


def _lone_cells(rows: Iterator[Row], table: Cases) -> Iterator[Row]:
    """In a table of one column, an empty line before the last value is a case with a gap."""
    waiting = 0
    for line, cells in rows:
        if not cells:
            waiting += 1
            continue
        yield from ((gap, [""]) for gap in range(line - waiting, line))
        yield line, cells if len(cells) == 1 else _fitted(line, cells, table)
        waiting = 0


def _fitted(line: int, cells: list[str], table: Cases) -> list[str]:
    """A row of another length is accepted only if no named column and no value is affected."""
    width = len(table.header)
    if is_empty(cells[width:]) and is_empty(table.header[len(cells) :]):
        return (cells + [""] * width)[:width]
    advice = (
        "Was it cut short? Write ? for a missing value."
        if len(cells) < width
        else "Give every column a name, and put quotes around a value that holds the separator."
    )
    raise PgmError(
        f"{table.source}, {table.unit} {line}: this row has {counted(len(cells), 'cell')} "
        f"({listed(repr(cell[:40]) for cell in cells[:4])}{', …' if len(cells) > 4 else ''}), "
        f"but the header has {width}. {advice}"
    )


def blocks_of(rows: Iterator[Row], table: Cases) -> Iterator[Block]:
    """The cases among these rows of the table's source."""
    width, units = len(table.header), table.units[0] if table.units else None
    below = (row for row in rows if row[0] > table.header_line and row[0] != units)
    cases = _lone_cells(below, table) if width == 1 else _cases(below, table)
    while some := list(islice(cases, max(BLOCK_CELLS // width, 100))):
        lines, cells = zip(*some, strict=True)
        yield Block(lines, list(map(Cells, zip(*cells, strict=True))).__getitem__)
