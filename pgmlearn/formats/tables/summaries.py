"""Rows in a table of measurements that sum up others, known by their labels or their numbers."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile

import numpy as np

from pgmlearn.formats.labels import folded, tidy
from pgmlearn.formats.tables.layout import MOST_SUMMARY_ROWS, Block, Cases
from pgmlearn.formats.tables.numbers import NumberColumn
from pgmlearn.model.network import Table
from pgmlearn.wording import listed

# One of these must be among them.
SUMMARY = re.compile(r"(?i)(?:grand )?(?:totals?|sum|mean|average|avg\.?)")
STATISTIC = re.compile(
    rf"{SUMMARY.pattern}|count|median|minimum|maximum|range|variance|iqr|std|sem|s\.[de]\."
    r"|(?:standard|std?\.?) ?(?:dev|deviation|err|error)\.?"
)
# Above that one, these may be the names of cases: a person, a state, a quarter, a dose.
SHORT = re.compile(r"(?i)min|max|s[de]|var|cv|n|mode|q[13]|[\d.]{1,5}%")
FEWEST_ADDED = 4
ROUNDING = 1e-3  # the share by which a total, as it is shown, may miss the sum
NEAR_THE_MEAN = 0.03  # the same for a mean, in standard deviations
COLUMNS_TRIED = 5


def skip_summaries(table: Cases, ending: Sequence[Block], columns: Sequence[str | Table]) -> None:
    """Take such rows out of `table.lines`, and report them. `ending` is the last of its blocks.

    The numbers in its `columns` tell a Total from a firm of that name, where the labels do not.
    """
    for found in filter(None, map(_summaries, _possible_labels(table, ending))):
        first = next(i for i, label in enumerate(found) if SUMMARY.fullmatch(label))
        is_borne_out = _sums_up(columns, found, first)
        if is_borne_out or all(STATISTIC.fullmatch(x) or SHORT.fullmatch(x) for x in found):
            for label in reversed(found):
                account, line = table.notes if is_borne_out else table.doubts, table.lines.pop()
                account.append(f"Skipped {table.unit} {line}, which is marked {folded(label)!r}.")
            return
        table.doubts.append(f"The {table.unit} marked {found[first]!r} was read as a case.")


def _possible_labels(table: Cases, ending: Sequence[Block]) -> Iterator[list[str]]:
    """The last cells of each column that has such a word among them, and of a frame's index."""
    for j in range(len(table.header)):
        if j not in table.numbers:
            packed = "\0".join(block.packed(j) for block in ending)
            last = packed.rsplit("\0", MOST_SUMMARY_ROWS)[1:]
            if any(SUMMARY.fullmatch(_bare(cell)) for cell in last):
                yield list(map(_bare, packed.split("\0")))
    yield list(map(_bare, table.last_labels))


def _bare(cell: str) -> str:
    return tidy(cell).rstrip(" :")


def _summaries(labels: Sequence[str]) -> list[str]:
    """Those from the first that names a statistic. One that recurs is a case's.

    >>> _summaries(["Ana", "Max", "Total", "SD"]), _summaries(["Ana", "min", "max", "sum"])
    (['Total', 'SD'], ['min', 'max', 'sum'])
    """
    counts = Counter(map(folded, labels))
    ending = labels[:0:-1][:MOST_SUMMARY_ROWS]
    last = list(takewhile(lambda x: counts[folded(x)] == 1, ending))[::-1]
    start = next((i for i, x in enumerate(last) if SUMMARY.fullmatch(x)), None)
    if start is None:
        return []
    words = set(map(folded, last))
    company = {"n", "sd", "se"} | ({"min", "max"} if {"min", "max"} <= words else set())

    def is_statistic(label: str) -> bool:
        is_no_name = label.islower() or ("mean" in words and folded(label) in company)
        return bool(STATISTIC.fullmatch(label) or (is_no_name and SHORT.fullmatch(label)))

    while start and is_statistic(last[start - 1]):
        start -= 1
    return last[start:]


def _sums_up(columns: Iterable[str | Table], labels: Sequence[str], row: int) -> bool:
    """Whether this one of the last rows has, in most columns, the sum or mean that it claims."""

    def fits(column: Table) -> bool:
        cases, shown = column[: -len(labels)], column[row - len(labels)]
        if re.search("(?i)total|sum", labels[row]):
            return bool(np.isclose(shown, np.nansum(cases), ROUNDING))
        return bool(abs(shown - np.nanmean(cases)) <= NEAR_THE_MEAN * np.nanstd(cases))

    read = (NumberColumn(column, ()) for column in columns)
    numbers = (column.guesses() for column in read if column.is_numeric())
    filled = (x for x in numbers if not np.isnan(x[[0, row - len(labels)]]).any())
    found = list(map(fits, islice(filled, COLUMNS_TRIED)))
    return 2 * sum(found) > len(found)


def without_sums(table: Cases, cases: Table) -> Table:
    """The cases that are no subtotal or total, whatever these are called. The rest are reported."""
    if len(cases) <= FEWEST_ADDED:
        return cases
    sizes = abs(cases) @ (1 / abs(cases).mean(axis=0).clip(1e-300))
    rest = np.ones(len(cases), bool)
    rest[subtotals := list(_subtotals(cases, sizes))] = False
    # A few small counts may add up by chance. True subtotals go on to the end, or stand out.
    if subtotals and subtotals[-1] < len(cases) - 2:
        rest[subtotals] = sizes[subtotals] <= 2 * sizes[rest].max()
    rest[largest := (sizes * rest).argmax()] = False  # a grand total may stand anywhere
    towers = rest.sum() >= FEWEST_ADDED and sizes[largest] > 2 * sizes[rest].max()
    rest[largest] = not (towers and _adds_up(cases[largest], cases[rest]))
    if rest.all():
        return cases
    lines = np.asarray(table.lines)
    table.lines = array("i", lines[rest])
    where = f"{table.unit}{'s' * (len(lines) - len(table.lines) > 1)} {listed(lines[~rest])}"
    table.doubts.append(f"Skipped {where}, whose numbers are the sums of other {table.unit}s.")
    return cases[rest]


def _subtotals(cases: Table, sizes: Table) -> Iterator[int]:
    """The rows that tower over all since the last such row, and add them up."""
    before = [sizes[k : k - FEWEST_ADDED] for k in range(FEWEST_ADDED)]
    start, seen, peak = 0, 0, 0.0
    large = np.flatnonzero(sizes[FEWEST_ADDED:] > 2 * np.max(before, axis=0)) + FEWEST_ADDED
    for m in large.tolist():
        peak, seen = sizes[seen:m].max(initial=peak), m
        if m - start >= FEWEST_ADDED and sizes[m] > 2 * peak and _adds_up(cases[m], cases[start:m]):
            yield m
            start, seen, peak = m + 1, m + 1, 0.0


def _adds_up(row: Table, others: Table) -> bool:
    """In two columns and at least half of them, or in the only one. Others may hold a mean."""
    sums = np.isclose(row, others.sum(axis=0), ROUNDING, atol=0) & (row != 0)
    return bool(sums.sum() >= max(len(row) / 2, min(len(row), 2)))
