"""Many chains of any lengths, arranged so that one array operation takes a step along them all."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.intp]

# The cost of one step of a Python loop, in entries of an array worked on.
STEP_COST = 3000
SHORTEST_PIECE = 16
# Best paths from different labels nearly always meet within this many steps.
SHORTEST_TO_GUESS = 64


class ChainLayout:
    """Chains cut into pieces of at most `piece` positions, packed step by step with no padding.

    Packed rows hold position 0 of every piece, then position 1 of every piece that has one, and so
    on. The pieces are ranked longest first, so those still running are always the leading ones.

    order: for each packed row, its position among the chains laid end to end.
    steps: for t = 1, 2, …, the rows of positions t - 1 and t in the pieces that have both.
    chain, place, rank: for each piece, chain after chain: whose it is, how many pieces come before
        it there, and its rank, which is also its first row.
    last: by rank, each piece's last row.
    cuts: the ranks of the pieces just before each cut, and of those just after it.

    >>> layout = ChainLayout(np.array([1, 3, 2]), piece=3)
    >>> layout.order.tolist(), layout.last.tolist()
    ([1, 4, 0, 2, 5, 3], [5, 4, 2])
    """

    def __init__(self, lengths: Positions, piece: int) -> None:
        pieces = -(-lengths // piece)
        self.chain, self.place = _runs(pieces)
        sizes = np.minimum(piece, lengths[self.chain] - piece * self.place)
        ranked = np.argsort(-sizes, kind="stable")
        self.rank, later = np.argsort(ranked), np.flatnonzero(self.place)
        self.cuts = self.rank[later - 1], self.rank[later]

        running = np.bincount(sizes)[:0:-1].cumsum()[::-1]
        step, rank = _runs(running)
        self.order = (sizes.cumsum() - sizes)[ranked][rank] + step
        offsets = np.append(0, running.cumsum())
        self.last = offsets[sizes[ranked] - 1] + np.arange(len(sizes))
        self.steps = [
            (slice(before, before + stop - start), slice(start, stop))
            for (before, start), (_, stop) in pairwise(pairwise(offsets.tolist()))
        ]


def best_piece(lengths: Positions, n_labels: int) -> int:
    """How long the pieces should be. Cutting saves steps, and costs K^2 entries for each position.

    >>> best_piece(np.full(200, 50), n_labels=4), best_piece(np.array([90_000]), n_labels=4)
    (50, 300)
    """
    longest, positions = int(lengths.max()), int(lengths.sum())
    piece = max(SHORTEST_PIECE, n_labels, math.isqrt(positions))
    saved = longest - 3 * piece
    return piece if saved * STEP_COST > positions * n_labels**2 else longest


def best_piece_to_guess(lengths: Positions, n_labels: int) -> int:
    """The same for Viterbi, which guesses what crosses each cut, and so sweeps twice or more.

    >>> best_piece_to_guess(np.full(200, 50), 4), best_piece_to_guess(np.array([90_000]), 4)
    (50, 120)
    """
    longest, work = int(lengths.max()), int(lengths.sum()) * n_labels**2 // STEP_COST
    piece = max(SHORTEST_TO_GUESS, work // 4)
    return piece if longest > 3 * piece + work // 2 else longest


def _runs(counts: Positions) -> tuple[Positions, Positions]:
    """For runs of these lengths laid end to end: each entry's run, and its place in that run."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (counts.cumsum() - counts)[run]
