"""Cases over named numeric variables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pgmlearn.errors import PgmError
from pgmlearn.model.dag import Domain, by_label, repeated
from pgmlearn.model.dataset import chosen_cases
from pgmlearn.model.network import Table
from pgmlearn.wording import counted

# What a graph lists as the states of a numeric variable.
REAL = ("any number",)
# Beyond this, sums of squares could overflow.
LARGEST = 1e140


def real_domain(variables: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Numeric variables, in the form in which a `DAG` takes its states."""
    names = [variables] if isinstance(variables, str) else list(variables)
    if len(set(names)) < len(names):
        raise PgmError(f"Two variables are called {repeated(names)}.")
    return dict.fromkeys(names, REAL)


class Measurements(Domain):
    """One row per case and one column per variable. Every value is a finite number.

    >>> data = Measurements(["dose", "rise"], [[1, 0.4], [2, 1.1], [4, 1.9]])
    >>> data[1:], data.column("rise").tolist()
    (<Measurements: 2 cases, 2 variables>, [0.4, 1.1, 1.9])
    """

    def __init__(self, variables: Iterable[str], values: ArrayLike) -> None:
        super().__init__(real_domain(variables))
        self._values = checked_values(by_label(values, self.variables), self.variables)

    @property
    def values(self) -> Table:
        """(n_cases, n_variables), read-only."""
        return self._values

    def column(self, name: str) -> Table:
        """One variable's values, read-only."""
        return self._values[:, self.index(name)]

    def select(self, names: Sequence[str]) -> Measurements:
        """The same cases, with only these variables, in this order."""
        if tuple(names) == self.variables:
            return self
        return Measurements(names, self._values[:, [self.index(x) for x in names]])

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, rows: int | slice | ArrayLike) -> Measurements:
        """The cases chosen by a position, a slice, positions or a Boolean mask."""
        return Measurements(self.variables, self._values[chosen_cases(rows)])

    def __repr__(self) -> str:
        return f"<Measurements: {counted(len(self), 'case')}, {len(self.variables)} variables>"


def checked_measurements(data: Measurements) -> Measurements:
    """Refuse a table whose columns have not been named and checked."""
    if not isinstance(data, Measurements):
        raise PgmError(
            f"Expected Measurements, not {type(data).__name__}. Make them with "
            "read_measurements(table), or Measurements(names, values)."
        )
    return data


def checked_values(values: ArrayLike | Measurements, names: Sequence[str] | None = None) -> Table:
    """A read-only (n_cases, n_variables) copy. A flat list holds the cases of one variable."""
    if isinstance(values, Measurements):
        values = values.values
    try:
        if np.iscomplexobj(values):
            raise TypeError
        table = np.ma.filled(np.ma.array(values, np.float64, copy=True, order="F"), np.nan)
    except (TypeError, ValueError):
        raise PgmError("The values must be numbers, in a table with a row for each case.") from None
    table = table[:, None] if table.ndim == 1 else table
    fits = table.ndim == 2 and table.shape[1] and (names is None or table.shape[1] == len(names))
    if not fits:
        width = "n_variables" if names is None else len(names)
        raise PgmError(f"The values have shape {table.shape}; expected (n_cases, {width}).")
    for m, j in np.argwhere(~(abs(table) <= LARGEST))[:1]:
        remedy = "Drop or fill in cases with gaps" if np.isnan(table[m, j]) else "Change its units"
        name = f"column {j}" if names is None else names[j]
        raise PgmError(f"Case {m} gives {name} the value {table[m, j]}. {remedy}.")
    table.setflags(write=False)
    return table
