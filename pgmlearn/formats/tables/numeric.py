"""A table of measurements: whether it is one, which columns are variables, and their values."""

import re
from collections import Counter, deque
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, islice
from shlex import quote

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.formats.labels import is_usual_mark
from pgmlearn.formats.tables.columns import OpenColumn
from pgmlearn.formats.tables.layout import Block, Cases, Cells
from pgmlearn.formats.tables.numbers import NumberColumn, readings
from pgmlearn.formats.tables.summaries import skip_summaries, without_sums
from pgmlearn.model.measurements import LARGEST, Measurements
from pgmlearn.model.network import Table
from pgmlearn.wording import counted, listed

# The kind of a table is told from this much of it.
SURVEY_CASES, SURVEY_CELLS = 2_000, 200_000
ID_HEADING = re.compile(
    r"(?:^|[ _.-])(?i:id|no\.?|nr\.?|#)$|[a-z]I[Dd]$|^(?i:id[ _.-]|index$|row$)"
)


def looks_numeric(
    table: Cases, positions: dict[str, int], kept: Collection[str], marks: list[str], needed: bool
) -> bool:
    """Whether to read measurements: if no discrete network of any use could be had.

    Unless all columns are `needed`, one that looks discrete and is not `kept` is then dropped.
    """
    first, ended = _first_blocks(table)
    cells = {x: _first_cells(first, j) for x, j in positions.items()}
    n = sum(len(block.lines) for block in first)
    # Too few cases for a column to look like anything by itself. Fractions are the only sign.
    tiny = 2 < n < 6 and any(v % 1 for c in chain(*cells.values()) for v in readings(c).values())
    kinds = {}  # a column that never varies has none
    for x, column in cells.items():
        labels = OpenColumn(table.unescape, marks)
        labels.add(Cells(column))
        distinct = sum(not is_usual_mark(label) for label in labels.counts())
        if ended and distinct < 2:
            continue
        many = labels.objection(keep=x in kept) or (tiny and distinct == n and x not in kept)
        if distinct < 2 or not many:
            kinds[x] = "discrete"
        elif NumberColumn("\0".join(column), marks).is_numeric():
            values = np.array([min(r.values()) for r in map(readings, column) if r])
            kinds[x] = "id" if _is_id(x, values) else "measured"
        else:
            kinds[x] = "text"
    found = Counter(kinds.values())
    if needed:
        # Text beside measurements is likely to be numbers that cannot be read.
        return bool(found["measured"] if found["text"] else found) and not found["discrete"]
    if found["measured"] < 2:
        return False
    if found["discrete"] >= 2:
        table.notes.append("For a Gaussian network of the numeric columns, add --numeric.")
        return False
    for x in kinds:
        if kinds[x] == "discrete" and x not in kept:
            table.ignored[x] = "looks discrete"
            del positions[x]
    return True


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
    cells = chain.from_iterable(block.column(j).texts() for block in blocks)
    return list(islice(cells, SURVEY_CASES))


def read_numbers(
    table: Cases, positions: Mapping[str, int], needed: Collection[str], marks: list[str]
) -> Measurements:
    """The cases. A column that holds no measurements is ignored, unless it is `needed`."""
    # The only numbers that can be names are those that count the columns.
    numberings = [[str(j + first) for j in range(len(positions))] for first in (0, 1)]
    if all(map(readings, positions)) and list(positions) not in numberings:
        raise PgmError(
            f"{table.source} has no header: its first row ({listed(positions, 4)}) holds numbers. "
            "Add a row of variable names above it."
        )
    texts = _gather(table, positions, marks)

    def read(x: str, numbers: NumberColumn) -> Table:
        return numbers.values(decimal_marks, lambda m, why: table.refusal(table.lines[m], x, why))

    values, ignored, doubtful = {}, {}, []
    # A workbook or a frame holds numbers, which reach us written with a point.
    decimal_marks = set[str]() if table.unit == "line" else {"."}
    for x in positions:
        numbers = NumberColumn(texts[x], marks)
        if x not in needed and not numbers.is_numeric():
            ignored[x] = "does not hold numbers"
        elif len(numbers.marks) == 1:
            values[x] = read(x, numbers)
            decimal_marks |= numbers.marks
        else:
            doubtful.append(x)
    if "," in decimal_marks:
        table.notes.append("Read a comma in a number as its decimal mark.")
    elif table.suggests_commas and not decimal_marks:
        decimal_marks |= {".", ","}
    values |= {x: read(x, NumberColumn(texts[x], marks)) for x in doubtful}

    for x in values.keys() - needed:
        seen = values[x][~np.isnan(values[x])]
        if _is_id(x, seen):
            ignored[x] = f"looks like an id (--keep {quote(x)} uses it)"
        elif len(seen) > 1 and seen.min() == seen.max():
            ignored[x] = "has the same value in every case"
    table.ignored |= {x: ignored[x] for x in positions if x in ignored}
    if not (names := [x for x in positions if x not in ignored]):
        raise table.nothing_left("of measurements")
    cases = np.array([values.pop(x) for x in names]).T
    _refuse_gaps(table, names, np.isnan(cases))
    return Measurements(names, without_sums(table, cases))


def _gather(table: Cases, positions: Mapping[str, int], marks: list[str]) -> dict[str, str | Table]:
    """Each column's packed text, or a frame's numbers, without last rows that sum up the rest."""
    # A mark for a gap is matched as text: a float32 of -99.9 is not that number.
    stored = {x: table.numbers[j] for x, j in positions.items() if j in table.numbers and not marks}
    arrays = {x: np.asarray(column, float) for x, column in stored.items()}
    arrays = {x: values for x, values in arrays.items() if (abs(values) <= LARGEST).all()}
    parts: dict[str, list[str]] = {x: [] for x in positions if x not in arrays}
    ending = deque[Block](maxlen=2)
    for block in table.read():
        ending.append(block)
        for x in parts:
            parts[x].append(block.packed(positions[x]))
    texts, rows = {x: "\0".join(parts.pop(x)) for x in list(parts)}, len(table.lines)
    skip_summaries(table, ending, [*texts.values(), *arrays.values()])
    n = len(table.lines)
    texts = {x: texts.pop(x).rsplit("\0", rows - n)[0] for x in list(texts)}
    return {**texts, **{x: values[:n] for x, values in arrays.items()}}


def _is_id(name: str, values: Table) -> bool:
    """Whole numbers that are called an id, or that only ever rise, or that number the cases."""
    if not len(values) or (values != values.round()).any():
        return False
    counts_cases = len(np.unique(values)) == len(values) == np.ptp(values) + 1
    rises = bool((np.diff(values) > 0).all())
    return bool(ID_HEADING.search(name)) or (len(values) > 5 and (counts_cases or rises))


def _refuse_gaps(table: Cases, names: Sequence[str], gaps: np.ndarray) -> None:
    for m, j in np.argwhere(gaps)[:1]:
        fault = (
            "a value is missing. Numeric variables must be complete, but there are gaps in "
            f"{counted(int(gaps.any(axis=1).sum()), 'case')}, in "
            f"{listed(np.array(names)[gaps.any(axis=0)])}. Fill them in, or "
            "leave out those cases or columns."
        )
        raise table.refusal(table.lines[m], names[j], fault)
