"""The forward and backward sweeps over packed chains, written once for three kinds of arithmetic.

`evidence[t, k]` is the weight of label k in packed row t, and `transition[j, k]` that of j then k.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from pgmlearn.learn.sequences.layout import ChainLayout, Positions
from pgmlearn.model.memory import chunks
from pgmlearn.model.network import Table

RESCALE_EVERY = 8
PAIRS_AT_A_TIME = 2**20
MOST_GUESSES = 8
# Two sums of scores are the same if they differ by no more than this share of their size.
ROUNDING = 1e-14


class Unsettled(Exception):
    """What crosses a cut still depends on the guess, as where some label can never be left."""


class Arithmetic(NamedTuple):
    """How to multiply weights, and to send them through a matrix. Both write to a third array."""

    times: np.ufunc
    send: Callable[[Table, Table, Table], object]
    rescaled: bool = False


def _send_logs(plus: np.ufunc, messages: Table, matrix: Table, out: Table) -> None:
    for some in chunks(len(messages), PAIRS_AT_A_TIME // matrix.size):
        rows = messages[some].T
        if rows.shape[1] > len(matrix):  # NumPy is quickest with the longest axis last
            plus.reduce(np.add(rows[:, None], matrix[..., None], order="C"), 0, out=out[some].T)
        else:
            plus.reduce(np.add(rows[..., None], matrix[:, None], order="C"), 0, out=out[some])


PLAIN = Arithmetic(np.multiply, np.dot, rescaled=True)
LOGS = Arithmetic(np.add, partial(_send_logs, np.logaddexp))
BEST = Arithmetic(np.add, partial(_send_logs, np.maximum))


def totals(rows: Table) -> Table:
    """The sums along the last axis. For short rows, a product is several times as fast as `sum`."""
    return rows @ np.ones(rows.shape[-1])


def forward(
    layout: ChainLayout,
    evidence: Table,
    transition: Table,
    entering: Table | float,
    how: Arithmetic,
) -> tuple[Table, Table]:
    """alpha[t, k] = evidence[t, k] sum_j alpha[t - 1, j] transition[j, k].

    Each piece starts from the message `entering` it. The second result is, for each piece, the
    logarithm of all that rescaling has divided it by.
    """
    times, send, rescaled = how
    alpha, shed = np.empty_like(evidence), np.zeros(len(layout.last))
    times(evidence[: len(shed)], entering, alpha[: len(shed)])
    for t, (before, now) in enumerate(layout.steps, 1):
        message = alpha[now]
        send(alpha[before], transition, message)
        if rescaled and t % RESCALE_EVERY == 0:
            shed[: len(message)] += np.log(_rescale(message))
        times(message, evidence[now], message)
    return alpha, shed


def backward(
    layout: ChainLayout, evidence: Table, transition: Table, leaving: Table | float, how: Arithmetic
) -> tuple[Table, Table]:
    """beta[t, j] = sum_k transition[j, k] ahead[t, k], with ahead[t] = evidence[t + 1] beta[t + 1].

    Each piece ends in the message `leaving` it. `ahead` is left at 0 in a piece's last row.
    """
    times, send, rescaled = how
    beta, ahead, back = np.empty_like(evidence), np.empty_like(evidence), transition.T.copy()
    beta[layout.last], ahead[layout.last] = leaving, 0
    for t, (before, now) in enumerate(reversed(layout.steps), 1):
        message = times(evidence[now], beta[now], ahead[before])
        if rescaled and t % RESCALE_EVERY == 0:
            _rescale(message)
        send(message, back, beta[before])
    return beta, ahead


def best_scores(layout: ChainLayout, evidence: Table, transition: Table) -> Table:
    """[t, k]: the best score of a path to label k in row t, less a constant for each piece.

    Best paths soon meet, so a piece's end seldom depends on how it was entered. All the pieces run
    from a guess, and again from what the one before left, until that stays the same.
    """
    (before, after), entering = layout.cuts, np.zeros((len(layout.last), len(transition)))
    for _ in range(MOST_GUESSES):
        best, _ = forward(layout, evidence, transition, entering, BEST)
        leaving = best[layout.last[before]]
        top = np.nan_to_num(leaving.max(axis=1, keepdims=True), neginf=0)
        BEST.send(leaving - top, transition, leaving)
        if np.allclose(leaving, entering[after], ROUNDING, ROUNDING * abs(top)):
            return best
        entering[after] = leaving
    raise Unsettled


def traced_back(layout: ChainLayout, best: Table, transition: Table) -> Positions:
    """Each row's label on the best path. A piece's last label is guessed too, until it stays."""
    (before, after), labels = layout.cuts, np.empty(len(best), np.intp)
    labels[layout.last], ends = best[layout.last].argmax(axis=1), layout.last[before]

    def leading_to(rows: Positions | slice, ahead: Positions) -> Positions:
        return (best[rows].T + transition.take(ahead, axis=1)).argmax(axis=0)

    for _ in range(MOST_GUESSES):
        for earlier, now in reversed(layout.steps):
            labels[earlier] = leading_to(earlier, labels[now])
        if np.array_equal(labels[ends], found := leading_to(ends, labels[after])):
            return labels
        labels[ends] = found
    raise Unsettled


def across_cuts(layout: ChainLayout, evidence: Table, transition: Table) -> tuple[Table, Table]:
    """By rank, alpha just before each piece and `ahead` at its end; 0 where its chain stops.

    Each sums to 1. They come from the pieces' own matrices, so no loop runs the length of a chain.
    """
    behind, ahead = np.zeros((2, len(layout.last), len(transition)))
    later = np.flatnonzero(layout.place)
    if len(later):
        matrices = _piece_matrices(layout, evidence, transition)[layout.rank]
        to_come = np.bincount(layout.chain)[layout.chain] - 1 - layout.place
        prefixes = _running_products(matrices, transition, layout.place)
        suffixes = _running_products(matrices[::-1].mT, transition.T, to_come[::-1])[::-1]
        before, after = layout.cuts
        behind[after] = prefixes[later - 1].sum(axis=1)
        ahead[before] = suffixes[later].sum(axis=1)
    return behind, ahead


def _piece_matrices(layout: ChainLayout, evidence: Table, transition: Table) -> Table:
    """By rank, [j, k] is the share of the piece's weight on paths from label j to label k."""
    paths = np.eye(len(transition))[:, None] * evidence[: len(layout.last)]  # (j, piece, k)
    for t, (_, now) in enumerate(layout.steps, 1):
        running = paths[:, : now.stop - now.start]
        np.multiply(running @ transition, evidence[now], running)
        if t % RESCALE_EVERY == 0:
            running /= totals(running.sum(axis=0))[:, None]
    return (paths / totals(paths.sum(axis=0))[:, None]).swapaxes(0, 1)


def _running_products(matrices: Table, between: Table, place: Positions) -> Table:
    """Each matrix joined to the `place` matrices before it, doubling the reach in every round."""
    products, reach = matrices.copy(), 1
    while len(at := np.flatnonzero(place >= reach)):
        joined = products[at - reach] @ between @ products[at]
        _rescale(joined.reshape(len(at), -1))
        products[at], reach = joined, 2 * reach
    return products


def _rescale(rows: Table) -> Table:
    sums = totals(rows)
    rows /= sums[:, None]
    return sums
