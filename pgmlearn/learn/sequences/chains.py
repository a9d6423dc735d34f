"""Forward-backward and Viterbi on many label chains at once, for CRFs and hidden Markov models.

A labelling y of one chain scores sum_t scores[t, y[t]] + sum_{t > 0} transition[y[t - 1], y[t]].
`scores` has a row for each position, chain after chain, and `lengths` says where the chains end;
without it there is one chain.

The sums are taken with plain weights, which is fast. If that cannot be shown to have lost nothing,
they are taken again with logarithms, so no weight or length spoils them.
"""

from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmlearn.errors import PgmError
from pgmlearn.learn.sequences import sweeps
from pgmlearn.learn.sequences.layout import ChainLayout, Positions, best_piece, best_piece_to_guess
from pgmlearn.model.memory import chunks, keep_freed_memory
from pgmlearn.model.network import Table

# Plain sweeps raise every transition to at least this share of the largest. A path can then leave
# any label for any other, so whatever underflows is negligible beside a path that does not.
FLOOR = 1e-60
# Their answer stands if paths are expected to use the floor less often than this,
NEGLIGIBLE = 1e-15
# and no message shrank below this between two rescalings.
SMALLEST = 1e-80


class ChainMarginals(NamedTuple):
    """log Z of each chain; P(y[t] = k) at each position; the expected number of each transition."""

    log_z: Table
    labels: Table
    transitions: Table


def chain_log_partition(
    scores: ArrayLike, transition: ArrayLike, lengths: ArrayLike | None = None
) -> Table:
    """log Z for each chain: the log of the sum of exp(score) over all its labellings.

    >>> np.exp(chain_log_partition(np.zeros((5, 3)), np.zeros((3, 3)), lengths=[1, 4])).round()
    array([ 3., 81.])
    """
    return chain_marginals(scores, transition, lengths).log_z


def chain_marginals(
    scores: ArrayLike, transition: ArrayLike, lengths: ArrayLike | None = None
) -> ChainMarginals:
    """P(y[t] = k) is proportional to alpha[t, k] beta[t, k]; see `ChainMarginals`."""
    chains, scores, transition = _checked(scores, transition, lengths)
    return chains.marginals(scores, transition)


def viterbi(
    scores: ArrayLike, transition: ArrayLike, lengths: ArrayLike | None = None
) -> Positions:
    """The best labelling of every chain, one label per position. Ties go to the lower label.

    >>> viterbi([[1, 0], [0, 2], [1, 0]], transition=[[3, 0], [0, 0]]).tolist()
    [0, 0, 0]
    """
    chains, scores, transition = _checked(scores, transition, lengths)
    return chains.best(scores, transition)[0]


class Chains:
    """Chains of given lengths, each at least 1, laid out once for any number of passes.

    Position t is scored by `scores[rows[t]]`, by default `scores[t]`. Where positions share a row,
    its `labels` are their sum: expected counts. A score may be -inf, and a chain that this leaves
    with no labelling has log Z = -inf and counts for nothing.
    """

    def __init__(self, lengths: Positions, n_labels: int, rows: Positions | None = None) -> None:
        keep_freed_memory()
        self.lengths, self.n_labels, self.rows = lengths, n_labels, rows

    def marginals(self, scores: Table, transition: Table) -> ChainMarginals:
        """The results of forward-backward."""
        with np.errstate(all="ignore"):
            return self._plainly(scores, transition) or self._in_logs(scores, transition)

    def best(self, scores: Table, transition: Table) -> tuple[Positions, NDArray[np.bool_]]:
        """Each position's label in its chain's best labelling, and whether each chain has one."""
        piece = best_piece_to_guess(self.lengths, self.n_labels)
        with suppress(sweeps.Unsettled):
            return _Packing(self, piece).best(scores, transition)
        return self._whole.best(scores, transition)

    @cached_property
    def _whole(self) -> "_Packing":
        return _Packing(self, self.lengths.max())

    @cached_property
    def _cut(self) -> "_Packing":
        return _Packing(self, best_piece(self.lengths, self.n_labels))

    def _plainly(self, scores: Table, transition: Table) -> ChainMarginals | None:
        layout, top = self._cut, transition.max()
        tops = np.nan_to_num(scores.T.copy().max(axis=0), neginf=0)
        evidence = layout.gather(np.exp(scores - tops[:, None]))
        exact = np.exp(transition - top)
        factor = np.maximum(exact, FLOOR)

        behind, beyond = sweeps.across_cuts(layout, evidence, factor)
        entering = np.where(behind.any(axis=1, keepdims=True), behind @ factor, 1)
        leaving = np.where(beyond.any(axis=1, keepdims=True), beyond @ factor.T, 1)
        alpha, shed = sweeps.forward(layout, evidence, factor, entering, sweeps.PLAIN)
        beta, ahead = sweeps.backward(layout, evidence, factor, leaving, sweeps.PLAIN)
        ahead[layout.last] = beyond

        shed += np.log(sweeps.totals(alpha[layout.last]))
        z = np.einsum("tk,tk->t", alpha, beta)
        alpha /= z[:, None]
        pairs = alpha.T @ ahead
        if not (z.min() >= SMALLEST and FLOOR * pairs[exact < FLOOR].sum() <= NEGLIGIBLE):
            return None
        tops = tops if self.rows is None else tops[self.rows]
        log_z = np.add.reduceat(tops, self.lengths.cumsum() - self.lengths)
        log_z += top * (self.lengths - 1) + np.bincount(layout.chain, shed[layout.rank])
        alpha *= beta
        return ChainMarginals(log_z, layout.scatter(alpha, len(scores)), exact * pairs)

    def _in_logs(self, scores: Table, transition: Table) -> ChainMarginals:
        layout, evidence = self._whole, self._whole.gather(scores)
        alpha, _ = sweeps.forward(layout, evidence, transition, 0, sweeps.LOGS)
        beta, ahead = sweeps.backward(layout, evidence, transition, 0, sweeps.LOGS)
        ahead[layout.last] = -np.inf
        pairs = np.zeros(transition.size)
        for some in chunks(len(alpha), sweeps.PAIRS_AT_A_TIME // transition.size):
            logs = alpha[some, :, None] + transition + ahead[some, None]
            pairs += _shares(logs.reshape(-1, transition.size)).sum(axis=0)
        log_z = np.logaddexp.reduce(alpha[layout.last[layout.rank]], axis=1)
        labels = layout.scatter(_shares(alpha + beta), len(scores))
        return ChainMarginals(log_z, labels, pairs.reshape(transition.shape))


class _Packing(ChainLayout):
    """A layout that carries a table with a row for each row of scores to packed rows, and back."""

    def __init__(self, chains: Chains, piece: int) -> None:
        super().__init__(chains.lengths, piece)
        self.rows = self.order if chains.rows is None else chains.rows[self.order]
        self.n_labels = chains.n_labels

    @cached_property
    def cells(self) -> Positions:
        return (self.rows[:, None] * self.n_labels + np.arange(self.n_labels)).ravel()

    def gather(self, table: Table) -> Table:
        return table.take(self.rows, axis=0)

    def scatter(self, packed: Table, n_rows: int) -> Table:
        sums = np.bincount(self.cells, packed.ravel(), n_rows * packed.shape[1])
        return cast(Table, sums).reshape(n_rows, -1)

    def best(self, scores: Table, transition: Table) -> tuple[Positions, NDArray[np.bool_]]:
        evidence = scores.T.take(self.rows, axis=1).T  # maxima are quickest down long columns
        best = sweeps.best_scores(self, evidence, transition)
        labels = np.empty_like(self.order)
        labels[self.order] = sweeps.traced_back(self, best, transition)
        ends = self.rank[np.bincount(self.chain).cumsum() - 1]
        return labels, best[self.last[ends]].max(axis=1) > -np.inf


def _shares(logs: Table) -> Table:
    """exp(logs), with each row scaled to sum to 1. A row of -inf gives zeros."""
    weights = np.exp(logs - logs.max(axis=1, keepdims=True))
    return np.nan_to_num(weights / weights.sum(axis=1, keepdims=True))


def _checked(
    scores: ArrayLike, transition: ArrayLike, lengths: ArrayLike | None
) -> tuple[Chains, Table, Table]:
    scores, transition = np.asarray(scores, np.float64), np.asarray(transition, np.float64)
    if scores.ndim != 2 or not scores.size or transition.shape != (scores.shape[1],) * 2:
        raise PgmError(
            f"The scores have shape {scores.shape} and the transitions "
            f"{transition.shape}; expected (positions, K) and (K, K)."
        )
    if not (np.isfinite(scores).all() and np.isfinite(transition).all()):
        raise PgmError("Scores and transitions must be finite. To forbid one, use -1e6.")
    n = len(scores)
    sizes = np.asarray([n] if lengths is None else lengths)
    if sizes.ndim != 1 or sizes.dtype.kind not in "iu" or (sizes < 1).any() or sizes.sum() != n:
        raise PgmError(f"The lengths must be whole numbers >= 1 that add up to {n} positions.")
    return Chains(sizes.astype(np.intp), len(transition)), scores, transition
