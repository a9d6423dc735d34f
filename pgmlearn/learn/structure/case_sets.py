"""Counting with bits: a set of cases is a row of 64-bit words, and `&` intersects two of them."""

from collections.abc import Sequence
from functools import cached_property, lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from pgmlearn.learn.parameters.counting import Indices
from pgmlearn.model.dataset import Codes
from pgmlearn.model.memory import chunks

Bits = NDArray[np.uint64]
Counts = np.ndarray

# Entries in one temporary array: small enough to stay in the processor's cache.
BLOCK = 2**16
# `CrossedTables` keeps at most this many counts, and this many bytes of sets of cases.
MAX_KEPT = 2**23
MAX_SET_BYTES = 2**27


def packed(flags: NDArray[np.bool_]) -> Bits:
    """Each row of Booleans as 64-bit words, padded with zeros."""
    octets = np.packbits(flags, axis=1)
    words = np.zeros((len(flags), flags.shape[1] // 64 + 1), np.uint64)
    words.view(np.uint8)[:, : octets.shape[1]] = octets
    return words


@lru_cache(maxsize=256)
def _states(sizes: tuple[int, ...]) -> tuple[Indices, Indices, Indices]:
    """Each state's code, and the numbers s of the variables' first states and of the later ones."""
    codes = np.array([code for r in sizes for code in range(r)])
    return codes, np.flatnonzero(codes == 0), np.flatnonzero(codes)


class CaseSets:
    """bits[s]: the set of cases in state s. Indexed by a variable, it gives those of its states."""

    def __init__(self, columns: Codes, sizes: Sequence[int]) -> None:
        self.sizes, self.narrow = sizes, np.min_scalar_type(columns.shape[1])
        codes, self.first, self.later = _states(tuple(sizes))
        owners, codes = np.arange(len(sizes)).repeat(sizes), codes.astype(columns.dtype)[:, None]
        blocks = chunks(len(codes), 4 * BLOCK // (columns.shape[1] + 1))
        self.bits = np.vstack([packed(columns[owners[some]] == codes[some]) for some in blocks])
        self._later_bits = self.bits[self.later]

    def __getitem__(self, j: int) -> Bits:
        return self.bits[self.first[j] :][: self.sizes[j]]

    def split(self, cells: Bits, j: int) -> Bits:
        """Each set of cases split by the states of one more variable, which change fastest."""
        return (cells[:, None] & self[j]).reshape(-1, cells.shape[1])

    def crossed(self, cells: Bits, among: Sequence[int] | None = None) -> Counts:
        """M[c, s]: the cases of each set in each state, of all variables or of those `among`."""
        first, later, bits = self.first, self.later, self._later_bits
        if among is not None:
            _, first, later = _states(tuple(self.sizes[j] for j in among))
            bits = np.concatenate([self[j][1:] for j in among])
        totals = np.bitwise_count(cells).sum(axis=1, dtype=self.narrow)
        counts = np.zeros((len(cells), len(first) + len(later)), self.narrow)
        (seen,) = totals.nonzero()
        for some in chunks(len(seen), BLOCK // max(bits.size, 1)):
            chosen = seen[some, None]
            both = np.bitwise_count(cells[chosen] & bits)
            counts[chosen, later] = both.sum(axis=-1, dtype=self.narrow)
        return _with_first_states(counts, first, totals)


def _with_first_states(counts: Counts, first: Indices, totals: Counts) -> Counts:
    """Give each variable's first state the cases that its later states leave over."""
    counts[:, first] = totals[:, None] - np.add.reduceat(counts, first, axis=1, dtype=counts.dtype)
    return counts


class CrossedTables:
    """The table of any few variables, crossed with every state, from a table one variable smaller.

    Only the cases in which the new variable is not in its usual state are counted. The usual state
    has what they leave over of the smaller table, as in Moore and Lee's AD-trees (1998).
    """

    def __init__(self, columns: Codes, everyone: CaseSets) -> None:
        self._columns, self._everyone, sizes = columns, everyone, np.array(everyone.sizes)
        self._margins = np.bitwise_count(everyone.bits).sum(axis=1, dtype=np.intp)
        unusual = columns.shape[1] - np.maximum.reduceat(self._margins, everyone.first)
        self.fits_in_memory = unusual.sum() * sizes.sum() / 8 <= MAX_SET_BYTES
        self._work = (unusual * (1 - 1 / sizes)).tolist()
        self._unusual: dict[int, tuple[int, CaseSets]] = {}
        self._kept: dict[tuple[int, ...], Counts] = {}  # the latest used come last
        self._entries = 0

    def table(self, variables: tuple[int, ...]) -> Counts:
        """M[*states, s], for variables in ascending order."""
        if (table := self._kept.pop(variables, None)) is None:
            table = self._counted(variables)
            self._entries += table.size
        self._kept[variables] = table
        while self._entries > MAX_KEPT:
            self._entries -= self._kept.pop(next(iter(self._kept))).size
        return table

    @cached_property
    def _pairs(self) -> Counts:
        """M[s, t]. A search begins by asking for all of it."""
        sets = self._everyone
        pairs = np.zeros((len(sets.bits),) * 2, sets.narrow)
        pairs[:, sets.later] = sets.crossed(sets.bits[sets.later]).T
        return _with_first_states(pairs, sets.first, self._margins)

    def _counted(self, variables: tuple[int, ...]) -> Counts:
        without = {y: variables[:i] + variables[i + 1 :] for i, y in enumerate(variables)}
        y = min(variables, key=lambda y: (without[y] not in self._kept, self._work[y]))
        columns, sizes = self._columns, self._everyone.sizes
        states = self._everyone.first[y] + np.arange(sizes[y])
        if len(variables) == 1:
            return self._pairs[states]
        if y not in self._unusual:
            usual = int(self._margins[states].argmax())
            (cases,) = (columns[y] != usual).nonzero()
            self._unusual[y] = usual, CaseSets(columns.take(cases, axis=1), sizes)
        smaller, (usual, sets) = self.table(without[y]), self._unusual[y]
        cells = reduce(sets.split, without[y], sets[y])
        table = sets.crossed(cells).astype(smaller.dtype).reshape(-1, *smaller.shape)
        table[usual] = smaller - table.sum(axis=0, dtype=table.dtype)
        place = variables.index(y)
        return table.transpose(*range(1, place + 1), 0, *range(place + 1, table.ndim))
