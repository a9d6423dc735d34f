"""A table of measurements: whether it is one, which columns are variables, and their values."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, islice

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.formats.labels import folded, is_usual_mark
from pgmlearn.formats.tables.columns import BadCell, OpenColumn
from pgmlearn.formats.tables.layout import Block, Cases
from pgmlearn.formats.tables.numbers import NumberColumn, readings
from pgmlearn.model.dataset import Codes
from pgmlearn.model.measurements import Measurements
from pgmlearn.model.network import Table
from pgmlearn.wording import counted, listed

# The kind of a table is told from this much of it.
SURVEY_CASES, SURVEY_CELLS = 2_000, 200_000
ID_HEADING = re.compile(
    r"(?:^|[ _.-])(?i:id|no\.?|nr\.?|#)$|[a-z]I[Dd]$|^(?i:id[ _.-]|index$|row$)"
)
SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average):?")


class Survey:
    """The columns sorted by the first cases, which stay in the table to be read.

    `measured` columns hold many numbers, `discrete` ones few values, and `other` ones ids or free
    text. A numeric id is in two lists, and a column that never varies in none.
    """

    def __init__(
        self,
        table: Cases,
        positions: Mapping[str, int],
        kept: Collection[str],
        marks: Sequence[str],
    ) -> None:
        first, ended = _first_blocks(table)
        self.measured, self.discrete, self.other = list[str](), list[str](), list[str]()
        cells = {x: _first_cells(first, j) for x, j in positions.items()}
        n = sum(len(block.lines) for block in first)
        # Too few cases for a column to look like anything by itself. Fractions are the only sign.
        tiny = 2 < n < 6 and any(
            v % 1 for c in chain(*cells.values()) for v in readings(c).values()
        )
        for x, column in cells.items():
            labels = OpenColumn(x, table.unescape, marks)
            labels.add(column)
            distinct = sum(not is_usual_mark(label) for label in labels.counts())
            if ended and distinct < 2:
                continue
            many = labels.objection(keep=x in kept) or (tiny and distinct == n and x not in kept)
            if distinct < 2 or not many:
                self.discrete.append(x)
            elif NumberColumn(column, marks).is_numeric():
                self.measured.append(x)
                if _is_id(x, np.array([min(r.values()) for r in map(readings, column) if r])):
                    self.other.append(x)
            else:
                self.other.append(x)

    def is_numeric(self, all_needed: bool) -> bool:
        """Whether to read measurements: if no discrete network of any use could be had."""
        if all_needed:
            return bool(self.measured) and {*self.discrete, *self.other} <= {*self.measured}
        return len(self.discrete) < 2 <= len(self.measurements())

    def measurements(self) -> list[str]:
        """The columns of many numbers that are not ids."""
        return sorted({*self.measured} - {*self.other})


def _first_blocks(table: Cases) -> tuple[list[Block], bool]:
    """The blocks to survey, and whether they are all that there is."""
    rest, first, cases = iter(table.blocks), list[Block](), 0
    table.blocks = chain(first, rest)
    for block in rest:
        first.append(block)
        cases += len(block.lines)
        if cases > SURVEY_CASES or cases * len(table.header) > SURVEY_CELLS:
            return first, False
    return first, True


def _first_cells(blocks: Sequence[Block], j: int) -> list[str]:
    cells = chain.from_iterable(block.column(j) for block in blocks)
    return [cell or "" for cell in islice(cells, SURVEY_CASES)]


def read_numbers(
    table: Cases,
    positions: Mapping[str, int],
    needed: Collection[str],
    marks: Sequence[str],
) -> tuple[Measurements, dict[str, str], Codes]:
    """The cases, {column: why it is left out, unless `needed`}, and the cases' lines."""
    if all(map(readings, positions)) and [*positions] not in _numberings(len(positions)):
        raise PgmError(
            f"{table.source} has no header: its first row ({listed(positions, 4)}) holds numbers. "
            "Add a row of variable names above it."
        )
    texts, lines = _gather(table, positions)

    def column(x: str) -> NumberColumn:
        return NumberColumn("\0".join(texts[x]).split("\0")[: len(lines)], marks)

    values: dict[str, Table] = {}
    ignored, doubtful = {}, []
    # A workbook or a frame holds numbers, which reach us written with a point.
    decimal_marks = set[str]() if table.unit == "line" else {"."}
    for x in positions:
        numbers = column(x)
        if x not in needed and not numbers.is_numeric():
            ignored[x] = "does not hold numbers"
        elif len(numbers.marks) == 1:
            values[x] = _values(table, lines, x, numbers, ())
            decimal_marks |= numbers.marks
        else:
            doubtful.append(x)
    values |= {x: _values(table, lines, x, column(x), decimal_marks) for x in doubtful}
    if "," in decimal_marks:
        table.notes.append("Read a comma in a number as its decimal mark.")

    for x in values.keys() - needed:
        seen = values[x][~np.isnan(values[x])]
        if _is_id(x, seen):
            ignored[x] = f"looks like an id (--keep {x} uses it)"
        elif len(seen) > 1 and seen.min() == seen.max():
            ignored[x] = "has the same value in every case"
    ignored = {x: ignored[x] for x in positions if x in ignored}
    if not (names := [x for x in positions if x not in ignored]):
        reasons = listed(f"{name} {why}" for name, why in ignored.items())
        raise PgmError(f"{table.source} has no column of measurements: {reasons}.")
    cases = np.array([values.pop(x) for x in names]).T
    _refuse_gaps(table, lines, names, np.isnan(cases))
    return Measurements(names, cases), ignored, lines


def _numberings(n: int) -> list[list[str]]:
    """The numbers that can be names: those that count the columns."""
    return [[str(j + first) for j in range(n)] for first in (0, 1)]


def _gather(table: Cases, positions: Mapping[str, int]) -> tuple[dict[str, list[str]], Codes]:
    """Each column's text, packed by the block, and the lines of all cases but a row of totals."""
    texts: dict[str, list[str]] = {x: [] for x in positions}
    lines = []
    for block in table.blocks:
        lines.append(np.asarray(block.lines))
        for x, j in positions.items():
            texts[x].append("\0".join([cell or "" for cell in block.column(j)]))
    if not lines:
        raise PgmError(f"{table.source} has a header but no cases.")
    every = np.concatenate(lines)
    for j in range(len(table.header)):
        *above, last = (folded(cell or "") for cell in block.column(j))
        if SUMMARY.fullmatch(last) and last not in above and len(every) > 1:
            table.notes.append(f"Skipped {table.unit} {every[-1]}, which is marked {last!r}.")
            return texts, every[:-1]
    return texts, every


def _values(
    table: Cases, lines: Codes, name: str, column: NumberColumn, marks_elsewhere: Collection[str]
) -> Table:
    try:
        return column.values(marks_elsewhere)
    except BadCell as bad:
        place = table.place(lines[column.cells.index(bad.text)])
        raise PgmError(f"{place}, column {name}: {bad.fault}") from None


def _is_id(name: str, values: Table) -> bool:
    """Whole numbers that are called an id, or that only ever rise, or that number the cases."""
    if not len(values) or (values % 1).any():
        return False
    counts_cases = len(np.unique(values)) == len(values) == np.ptp(values) + 1
    rises = bool((np.diff(values) > 0).all())
    return bool(ID_HEADING.search(name)) or (len(values) > 5 and (counts_cases or rises))


def _refuse_gaps(table: Cases, lines: Codes, names: Sequence[str], gaps: np.ndarray) -> None:
    for m, j in np.argwhere(gaps)[:1]:
        cases = counted(int(gaps.any(axis=1).sum()), "case")
        raise PgmError(
            f"{table.place(lines[m])}, column {names[j]}: a value is missing. Numeric variables "
            f"must be complete, but there are gaps in {cases}, in "
            f"{listed(np.array(names)[gaps.any(axis=0)])}. Fill them in, or "
            "leave out those cases or columns."
        )
