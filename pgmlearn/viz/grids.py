"""Arrays, data sets and results as tables with names on them."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice, product
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pgmlearn.errors import PgmError
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.network import BayesianNetwork
from pgmlearn.render.grid import Cell, Grid
from pgmlearn.render.view import View
from pgmlearn.wording import counted

MAX_ROWS = 100
MAX_COLUMNS = 60
FIRST_CASES = 8


def cpd(
    network: BayesianNetwork, variable: str, *, title: str | None = None, digits: int = 3
) -> View:
    """A variable's conditional probabilities, one row per configuration of its parents."""
    given = ", ".join(network.parents(variable))
    if title is None:
        title = f"P({variable} | {given})" if given else f"P({variable})"
    return table(network.cpd(variable), network, variable, title=title, digits=digits)


def table(
    array: ArrayLike,
    model: DAG | BayesianNetwork,
    variable: str,
    *,
    title: str = "",
    digits: int = 3,
    mark: ArrayLike | None = None,
) -> View:
    """An array with axes (*parents, variable), labelled with state names.

    `mark` is a Boolean array of the same shape that picks cells out.

    >>> dag = DAG({"X": ["h", "t"], "Y": ["no", "yes"]}, parents={"Y": ["X"]})
    >>> table([[3, 1], [0, 12]], dag, "Y", title="M[u, x]")
    M[u, x]
    X  Y = no  Y = yes
    h       3        1
    t       0       12
    """
    *parents, _ = family = model.family(variable)
    shape = tuple(len(model.states(x)) for x in family)
    values = np.asarray(array, dtype=float)
    marks = np.zeros(shape, bool) if mark is None else np.asarray(mark, dtype=bool)
    for given in (values, marks):
        if given.shape != shape:
            raise PgmError(
                f"The array has shape {given.shape}, but the axes of {variable}'s table "
                f"({', '.join(family)}) need {shape}."
            )
    values = values.reshape(-1, shape[-1])
    shown = values[:MAX_ROWS, :MAX_COLUMNS]
    marks = marks.reshape(values.shape)[:MAX_ROWS, :MAX_COLUMNS]
    configurations = product(*(model.states(u) for u in parents))
    rows = [[*u, *row] for u, row in zip(configurations, _aligned(shown, digits), strict=False)]
    # A tint in proportion to each entry shows the table's pattern at a glance.
    sizes = np.where(np.isfinite(shown) & (shown > 0), shown, 0)
    tints = sizes / max(sizes.max(), 1) if not (shown < 0).any() else 0 * sizes
    k = len(parents)
    return Grid(
        rows,
        [*parents, *model.states(variable)[:MAX_COLUMNS]],
        right=range(k, k + shown.shape[1]),
        title=title,
        note=_left_out(shown.shape, values.shape),
        span=(k, variable),
        tints={(i, k + j): tint for (i, j), tint in np.ndenumerate(tints)},
        marked={(i, k + j) for i, j in np.argwhere(marks)},
    ).view


def grid(
    rows: Iterable[Iterable[object]],
    header: Sequence[object] = (),
    *,
    title: str = "",
    digits: int = 3,
    mark: Collection[Cell] = (),
) -> View:
    """A small table of text and numbers. `mark` lists (row, column) cells to pick out.

    >>> grid([["MLE", 5000, 0.1391], ["BDeu", 100, 1.2]], ["Method", "Cases", "KL"])
    Method  Cases     KL
    MLE     5,000  0.139
    BDeu      100  1.200
    """
    remaining = iter(rows)
    cells = [list(row) for row in islice(remaining, MAX_ROWS)]
    n_rows = len(cells) + sum(1 for _ in remaining)
    width = len(header) or (len(cells[0]) if cells else 0)
    for i, row in enumerate(cells):
        if len(row) != width:
            raise PgmError(f"Row {i} has {len(row)} cells, but the table has {width} columns.")
    texts = [[_text(cell, digits) for cell in row] for row in cells]
    return Grid(
        texts,
        [str(name) for name in header],
        right={j for j in range(width) if any(_is_numeric(row[j]) for row in cells)},
        title=title,
        note=_left_out((len(cells), width), (n_rows, width)),
        marked=mark,
    ).view


def cases(data: Dataset) -> View:
    """The first cases of a data set as state names, with "?" for a gap."""
    names = data.variables[:MAX_COLUMNS]
    first = data.codes[: len(data) if len(data) <= 2 * FIRST_CASES else FIRST_CASES]
    states = [(*data.states(x), "?") for x in names]  # a gap, -1, is the last
    front = {"case": [str(m) for m in range(len(first))]}
    if data.weights is not None:
        front["weight"] = [f"{w:g}" for w in data.weights[: len(first)]]
    columns = [[labels[c] for c in first[:, j]] for j, labels in enumerate(states)]
    rows = list(zip(*front.values(), *columns, strict=True))
    title = f"{counted(len(data), 'case')} of {counted(len(data.variables), 'variable')}"
    if gaps := data.n_missing:
        title += f", with {counted(gaps, 'gap')} (?)"
    note = _left_out((len(first), len(names)), data.codes.shape)
    return Grid(rows, [*front, *names], right=range(len(front)), title=title, note=note).view


def _aligned(values: np.ndarray, digits: int) -> list[list[str]]:
    """Whole numbers if all are whole, as counts are; otherwise `digits` decimals throughout."""
    whole = bool((values == np.round(values)).all())
    return [[_number(v, 0 if whole else digits) for v in row] for row in values]


def _number(value: float, digits: int) -> str:
    """Only zero is written as zero: a probability of 0.0001 is a different thing."""
    tiny = 0 < abs(value) <= 0.5 * 10.0**-digits
    text = f"{value:.1e}" if tiny or abs(value) >= 1e12 else f"{value + 0.0:,.{digits}f}"
    return text.replace("inf", "∞").replace("nan", "NaN").replace("-", "−")


def _text(cell: Any, digits: int) -> str:
    if isinstance(cell, Real) and not isinstance(cell, bool):
        return _number(float(cell), 0 if isinstance(cell, Integral) else digits)
    return "" if cell is None else str(cell)


def _is_numeric(cell: object) -> bool:
    """Whether a cell is a number, or one already written out such as "31%"."""
    text = str(cell).strip("+-−% ").replace(",", "").replace(".", "", 1)
    return text.isdigit() or (isinstance(cell, Real) and not isinstance(cell, bool))


def _left_out(shown: tuple[int, ...], whole: tuple[int, ...]) -> str:
    parts = zip(shown, whole, ("rows", "columns"), strict=True)
    cut = [f"{n} of {total:,} {noun}" for n, total, noun in parts if n < total]
    return f"The first {' and '.join(cut)}." if cut else ""
