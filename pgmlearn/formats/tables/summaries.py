"""Rows in a table of measurements that sum up others, known by their labels or their numbers."""

import re
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.formats.labels import folded
from pgmlearn.formats.tables.layout import MOST_SUMMARY_ROWS, Block, Cases
from pgmlearn.model.network import Table
from pgmlearn.wording import listed

# One of these must be among them.
SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|mean|average|avg\.?)")
STATISTIC = re.compile(
    rf"{SUMMARY.pattern}|count|median|minimum|maximum|range|variance|iqr"
    r"|(?:standard|std?\.?) ?(?:dev|deviation|err|error)\.?"
)
# Above that one, these may be the names of cases: a person, a state, a quarter, a dose.
SHORT = re.compile(r"min|max|std|s\.?[de]\.?|sem|var|cv|n|mode|q[13]|\d\d?%")
FEWEST_ADDED = 4
ROUNDING = 1e-3  # the share by which a total, as it is shown, may miss the sum


def skip_summaries(table: Cases, ending: Sequence[Block]) -> None:
    """Take such rows out of `table.lines`, with a note. `ending` is the last of its blocks."""
    for labels in _possible_labels(table, ending):
        if not (found := _summaries(labels)):
            continue
        if odd := [x for x in found if not (STATISTIC.fullmatch(x) or SHORT.fullmatch(x))]:
            raise PgmError(
                f"{table.source}, {table.unit} {table.lines[-len(found)]}: a row marked "
                f"{found[0]!r} stands above one marked {odd[0][:80]!r}. If they sum up the cases, "
                "remove them. If they are cases, give the first another name."
            )
        for label in reversed(found):
            line = table.lines.pop()
            table.notes.append(f"Skipped {table.unit} {line}, which is marked {label!r}.")
        return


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
    return folded(cell).rstrip(" :")


def _summaries(labels: Sequence[str]) -> list[str]:
    """Those from the first that names a statistic. One that recurs is a case's.

    >>> _summaries(["ana", "max", "total", "sd"]), _summaries(["ana", "min", "max", "mean"])
    (['total', 'sd'], ['min', 'max', 'mean'])
    """
    counts = Counter(labels)
    last = list(takewhile(lambda x: counts[x] == 1, labels[:0:-1][:MOST_SUMMARY_ROWS]))[::-1]
    start = next((i for i, x in enumerate(last) if SUMMARY.fullmatch(x)), None)
    if start is None:
        return []
    company = {"min", "max", "n"} if "mean" in last else set()
    if not {"min", "max"} <= set(last):
        company -= {"min", "max"}
    while start and (STATISTIC.fullmatch(last[start - 1]) or last[start - 1] in company):
        start -= 1
    return last[start:]


def without_sums(table: Cases, cases: Table) -> Table:
    """The cases that are no subtotal or total, whatever these are called. The rest are reported."""
    if len(cases) <= FEWEST_ADDED:
        return cases
    sizes = abs(cases) @ (1 / abs(cases).mean(axis=0).clip(1e-300))
    rest = np.ones(len(cases), bool)
    rest[list(_subtotals(cases, sizes))] = False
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
