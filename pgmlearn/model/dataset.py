"""Cases over named discrete variables, stored as integer codes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmlearn.errors import PgmError
from pgmlearn.model.dag import Domain, States, by_label
from pgmlearn.model.memory import keep_freed_memory
from pgmlearn.wording import counted

if TYPE_CHECKING:
    import pandas as pd

Codes = NDArray[np.signedinteger[Any]]

MISSING = -1


def code_type(domain: Domain) -> np.dtype[Any]:
    """The smallest signed integer type that holds every code of these variables."""
    most = max((len(domain.states(x)) for x in domain.variables), default=1)
    return np.min_scalar_type(-most - 1)


class Dataset(Domain):
    """One row per case and one column per variable; `MISSING` (-1) marks a gap.

    A case with weight w counts as w identical cases.

    >>> data = Dataset({"X": ["h", "t"], "Y": ["h", "t"]}, [[0, 1], [1, MISSING]])
    >>> len(data), data.n_missing, data.columns(["Y"]).tolist()
    (2, 1, [[1], [-1]])
    """

    def __init__(
        self, states: States | Domain, codes: ArrayLike, weights: ArrayLike | None = None
    ) -> None:
        super().__init__(states)
        keep_freed_memory()
        self._codes = self._checked_codes(by_label(codes, self.variables))
        self._weights = None if weights is None else _checked_weights(weights, len(self))

    @property
    def codes(self) -> Codes:
        """(n_cases, n_variables), read-only, in the smallest integer type, column by column."""
        return self._codes

    @property
    def weights(self) -> NDArray[np.float64] | None:
        """One weight per case, or None when every case counts once."""
        return self._weights

    @property
    def case_weights(self) -> NDArray[np.float64]:
        """One weight per case, even if they are all 1."""
        return np.ones(len(self)) if self._weights is None else self._weights

    @property
    def total_weight(self) -> float:
        """M: the number of cases, counted with their weights."""
        return float(len(self) if self._weights is None else self._weights.sum())

    @property
    def n_missing(self) -> int:
        """The number of missing cells."""
        return int(np.count_nonzero(self._codes == MISSING))

    def column(self, name: str) -> Codes:
        """A copy of one variable's codes as ordinary integers."""
        return self._codes[:, self.index(name)].astype(np.intp)

    def columns(self, names: Sequence[str] | None = None) -> Codes:
        """A copy of these variables' codes (by default all) as ordinary integers."""
        chosen = self.variables if names is None else names
        return self._codes[:, [self.index(x) for x in chosen]].astype(np.intp)

    def select(self, names: Sequence[str]) -> Dataset:
        """The same cases, with only these variables, in this order."""
        codes = self._codes[:, [self.index(x) for x in names]]
        return Dataset({x: self.states(x) for x in names}, codes, self._weights)

    def aligned(self, model: Domain) -> Dataset:
        """The same cases with the model's variables and states, both matched by name."""
        if self.variables == model.variables and self._states == model._states:
            return self
        if absent := [x for x in model.variables if x not in self._states]:
            raise PgmError(
                f"The data have no column for {', '.join(absent)}. "
                "If it is never observed, read the data with it declared hidden."
            )
        codes = np.empty((len(self), len(model.variables)), code_type(model), order="F")
        for j, name in enumerate(model.variables):
            column = self._codes[:, self.index(name)]
            recode = np.full(len(self.states(name)) + 1, MISSING)  # the last slot serves MISSING
            for seen in np.unique(column[column != MISSING]):
                recode[seen] = model.code(name, self.states(name)[seen])
            codes[:, j] = recode[column]
        return Dataset(model, codes, self._weights)

    def to_frame(self) -> pd.DataFrame:
        """A pandas table of state names, with categorical columns and NA for gaps."""
        import pandas as pd

        columns = map(pd.Categorical.from_codes, self._codes.T, self._states.values())
        return pd.DataFrame(dict(zip(self.variables, columns, strict=True)))

    def __len__(self) -> int:
        return len(self._codes)

    def __getitem__(self, rows: int | slice | ArrayLike) -> Dataset:
        """The cases chosen by a position, a slice, positions or a Boolean mask."""
        chosen = chosen_cases(rows)
        weights = None if self._weights is None else self._weights[chosen]
        return Dataset(self, self._codes[chosen], weights)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Dataset)
            and list(self._states.items()) == list(other._states.items())
            and np.array_equal(self._codes, other._codes)
            and np.array_equal(self._weights, other._weights)  # type: ignore[arg-type]
        )

    def __repr__(self) -> str:
        size = f"{counted(len(self), 'case')}, {len(self.variables)} variables"
        return f"<Dataset: {size}, {self.n_missing:,} missing cells>"

    def _checked_codes(self, given: Any) -> Codes:
        width = len(self.variables)
        is_masked = isinstance(given, np.ndarray) and hasattr(given, "mask")
        try:
            codes = given.astype(float).filled(MISSING) if is_masked else np.asarray(given)
        except ValueError:
            raise PgmError(f"Each case needs a code for each of the {width} variables.") from None
        if codes.shape == (0,):
            codes = np.empty((0, width), np.int8)
        if codes.ndim != 2 or codes.shape[1] != width:
            raise PgmError(f"The codes have shape {codes.shape}; expected (n_cases, {width}).")
        whole = codes.dtype.kind == "f" and bool((codes == np.floor(codes)).all())
        if codes.dtype.kind not in "iub" and not whole:
            raise PgmError(
                f"Codes must be whole numbers, with {MISSING} for a gap. "
                "For a table of state names, use read_data."
            )
        for name, column in zip(self.variables, codes.T, strict=True):
            r = len(self.states(name))
            if len(column) and (column.min() < MISSING or column.max() >= r):
                m = int(np.argmax((column < MISSING) | (column >= r)))
                raise PgmError(
                    f"Case {m} gives {name} the code {column[m]}; "
                    f"its codes are 0 to {r - 1}, and {MISSING} for a gap."
                )
        stored = np.array(codes, dtype=code_type(self), order="F")
        stored.setflags(write=False)
        return stored


def chosen_cases(rows: Any) -> Any:
    """What was put in square brackets, as an index that keeps the axis of the cases."""
    if isinstance(rows, str):
        raise PgmError(f"Square brackets choose cases. For a variable, use .column({rows!r}).")
    if isinstance(rows, slice):
        return rows
    if np.size(rows) and np.asarray(rows).dtype.kind in "OU":
        raise PgmError("Square brackets choose cases. For variables, use .select(names).")
    return np.atleast_1d(rows) if np.size(rows) else slice(0)


def checked_dataset(data: Dataset) -> Dataset:
    """Refuse a table that has not been read into a `Dataset`."""
    if not isinstance(data, Dataset):
        raise PgmError(
            f"Expected a Dataset, not {type(data).__name__}. Make one with "
            "read_data(table, network), or Dataset(network, codes) from integer codes."
        )
    return data


def _checked_weights(values: ArrayLike, n_cases: int) -> NDArray[np.float64]:
    weights = np.array(values, dtype=np.float64)
    if weights.shape != (n_cases,):
        raise PgmError(f"The weights have shape {weights.shape}; expected ({n_cases},).")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise PgmError("Case weights must be finite and not negative.")
    weights.setflags(write=False)
    return weights
