"""Counting for structure: a family's configurations, crossed with the states of other variables.

Variables are column numbers. The states of all variables are also numbered in one run,
s = starts[y] + code, so that one array can hold some counts crossed with every variable.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import prod

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmlearn.errors import PgmError
from pgmlearn.learn.parameters.counting import Indices, refined
from pgmlearn.learn.structure.case_sets import CaseSets, Counts, CrossedTables, packed
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.measurements import Measurements

Interventions = Mapping[str, ArrayLike] | ArrayLike | None

# One table is worth working out from another with this many cases, up to this many entries.
MANY_CASES = 2048
MAX_DENSE = 2**17


def intervention_mask(
    data: Dataset | Measurements, interventions: Interventions
) -> NDArray[np.bool_]:
    """forced[m, j] is true where an experiment set variable j in case m.

    `interventions` is such an array, or {variable: one Boolean per case}.
    """
    forced = np.zeros((len(data), len(data.variables)), bool, order="F")
    if isinstance(interventions, Mapping):
        for name, cases in interventions.items():
            forced[:, data.index(name)] = _flags(cases, (len(data),), f"interventions on {name}")
    elif interventions is not None:
        forced[:] = _flags(interventions, forced.shape, "interventions")
    return forced


def _flags(values: ArrayLike, shape: tuple[int, ...], what: str) -> NDArray[np.bool_]:
    flags = np.asarray(values)
    if flags.shape != shape or flags.dtype != bool:
        raise PgmError(
            f"The {what} must be a Boolean array of shape {shape}, true where the value was set "
            f"by experiment; got {flags.dtype} of shape {flags.shape}."
        )
    return flags


class SparseCounts:
    """Counts over complete data: whole numbers of cases worth a `unit` each, or sums of `weights`.

    A count for a child leaves out the cases in which it was forced.
    """

    def __init__(self, data: Dataset, forced: NDArray[np.bool_]) -> None:
        self.columns, self._unforced = data.codes.T, packed(~forced.T)
        self.sizes = [len(data.states(x)) for x in data.variables]
        self.starts = np.cumsum([0, *self.sizes])[:-1]
        self.n_cases, self.n_states = len(data), sum(self.sizes)
        # Equal weights are a factor on plain counts, which bit operations can find.
        self.unit, self.weights = 1.0, data.weights
        if self.weights is not None and len(data) and np.ptp(self.weights) == 0:
            self.unit, self.weights = float(self.weights[0]), None
        self.count_type = np.min_scalar_type(len(data)) if self.weights is None else np.float64
        self._cases = {j: np.flatnonzero(~each) for j, each in enumerate(forced.T) if each.any()}

    def configurations(self, variables: Sequence[int]) -> tuple[Indices, int]:
        """Number each case's configuration. Also return a bound on the numbers, at most M + 1."""
        most = min(prod(self.sizes[j] for j in variables), 2**62)
        labels, bound = np.zeros(self.n_cases, np.min_scalar_type(-most - 1)), 1
        for j in variables:
            labels, bound = refined(labels, bound, self.columns[j], self.sizes[j])
        return labels, bound

    def counts(self, child: int, labels: Indices, bound: int) -> Counts:
        """The cases with each label."""
        cases = self._cases.get(child, slice(None))
        weights = None if self.weights is None else self.weights[cases]
        return np.bincount(labels[cases], weights, bound)

    def crossed(
        self, child: int, parents: Sequence[int], among: Sequence[int] | None = None
    ) -> Counts:
        """M[u, x, s]: parents u, child x, and some variable in state s. Unseen u may be absent.

        With `among`, s runs over the states of those variables only.
        """
        # Per 64 cases, bits cost a word for each cell and state, and a histogram costs about as
        # much as 256 words for each variable.
        affordable = 256 * len(self.sizes) // self.n_states
        if self.weights is not None or affordable < 16:
            return self.crossed_by_labels(child, *self.configurations(parents), among)
        if among is None and self._suits_tables(child, parents):
            family = tuple(sorted([*parents, child]))
            table = self._tables.table(family).transpose(*map(family.index, [*parents, child]), -1)
            counts = table.reshape(-1, self.sizes[child], self.n_states)
            return counts[counts[..., : self.sizes[0]].any(axis=(1, 2))]
        rows = self._unforced[child, None]
        for j in parents:
            rows = self._sets.split(rows, j)
            rows = rows[rows.any(axis=1)]
            if len(rows) > affordable:
                return self.crossed_by_labels(child, *self.configurations(parents), among)
        counts = self._sets.crossed(self._sets.split(rows, child), among)
        return counts.reshape(-1, self.sizes[child], counts.shape[1])

    def crossed_by_labels(
        self, child: int, rows: Indices, n_rows: int, among: Sequence[int] | None = None
    ) -> Counts:
        """M[u, x, s], where case m belongs to u = rows[m]."""
        r, by_state = self.sizes[child], []
        cells = np.multiply(rows, r, dtype=np.intp) + self.columns[child]
        for j in range(len(self.sizes)) if among is None else among:
            labels = np.multiply(self.columns[j], n_rows * r, dtype=np.intp)
            labels += cells
            by_state.append(self.counts(child, labels, self.sizes[j] * n_rows * r))
        return np.concatenate(by_state).reshape(-1, n_rows, r).transpose(1, 2, 0)

    def _suits_tables(self, child: int, parents: Sequence[int]) -> bool:
        return (
            self.n_cases >= MANY_CASES
            and child not in self._cases
            and len(parents) < 16
            and prod(self.sizes[j] for j in (*parents, child)) * self.n_states <= MAX_DENSE
            and self._tables.fits_in_memory
        )

    @cached_property
    def _sets(self) -> CaseSets:
        return CaseSets(self.columns, self.sizes)

    @cached_property
    def _tables(self) -> CrossedTables:
        return CrossedTables(self.columns, self._sets)
