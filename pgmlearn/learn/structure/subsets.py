"""A sum over the table of every subset of the variables, for exact search."""

from collections.abc import Callable
from math import prod

import numpy as np

from pgmlearn.learn.parameters.counting import Indices, refined
from pgmlearn.learn.structure.family_scores import Flags
from pgmlearn.learn.structure.sparse_counts import SparseCounts
from pgmlearn.model.network import Table

# The most entries in one table with all its margins.
MAX_MARGINS = 2**18
# Counting for one more subset costs Python about as much as this many more cases would.
OVERHEAD = 4000


class SubsetSums:
    """F(S) on a child's cases, found by deciding for one variable after another if it is in S.

    Once the table of the chosen and the undecided variables is small, its margins are all that
    is left to count, and the cases are not looked at again.
    """

    def __init__(self, counter: SparseCounts, child: int, summands: Callable[..., Table]) -> None:
        codes, same = np.unique(counter.columns, axis=1, return_inverse=True)
        weights = counter.counts(child, same.ravel(), codes.shape[1])
        self.summands, self.weights = summands, weights[weights > 0]
        self.count_type = counter.count_type
        # The variables with the fewest states stay undecided longest.
        self.order = sorted(range(len(counter.sizes)), key=lambda j: -counter.sizes[j])
        self.sizes = [counter.sizes[j] for j in self.order]
        self.columns = np.ascontiguousarray(codes[self.order][:, weights > 0])

    def of(self, needed: Flags) -> Table:
        """F of each subset that is needed, where bit j of a position stands for variable j."""
        sums, labels = np.zeros(len(needed)), np.zeros(len(self.weights), np.intp)
        self._fill(self._as_cube(sums), self._as_cube(needed), labels, bound=1, size=1.0)
        return sums

    def _as_cube(self, by_set: np.ndarray) -> np.ndarray:
        """A view with an axis for each variable, on which 0 is out and 1 is in."""
        return by_set.reshape((2,) * len(self.order), order="F").transpose(self.order)

    def _fill(self, sums: Table, needed: Flags, labels: Indices, bound: int, size: float) -> None:
        """The cubes' axes are the undecided variables. The chosen have `size` configurations."""
        if not (wanted := int(np.count_nonzero(needed))):
            return
        j = len(self.sizes) - needed.ndim
        entries = bound * prod(r + 1 for r in self.sizes[j:])
        if not needed.ndim or entries <= min(MAX_MARGINS, wanted * (len(labels) + OVERHEAD)):
            sums[...] = self._from_margins(j, labels, bound, size)
            return
        self._fill(sums[0, ...], needed[0, ...], labels, bound, size)
        if needed[1].any():
            labels, bound = refined(labels, bound, self.columns[j], self.sizes[j])
            self._fill(sums[1, ...], needed[1, ...], labels, bound, size * self.sizes[j])

    def _from_margins(self, first: int, labels: Indices, bound: int, size: float) -> Table:
        """F of the chosen variables together with each subset of those from `first` on."""
        sizes, cell = self.sizes[first:], np.zeros(len(labels), np.intp)
        for column, r in zip(self.columns[first:], sizes, strict=True):
            cell = cell * r + column
        counts = np.bincount(cell * bound + labels, self.weights, prod(sizes) * bound)
        table, mass = counts.astype(self.count_type).reshape(*sizes, bound), np.array([1 / size])
        # Along each axis, entry 0 becomes the sum over the variable's states.
        for axis, r in reversed(list(enumerate(sizes))):
            table = np.concatenate([table.sum(axis, table.dtype, keepdims=True), table], axis)
            mass = np.multiply.outer([1] + [1 / r] * r, mass)
        sums = self.summands(table, mass).sum(axis=-1)
        for axis in range(len(sizes)):
            sums = np.add.reduceat(sums, [0, 1], axis)
        return sums
