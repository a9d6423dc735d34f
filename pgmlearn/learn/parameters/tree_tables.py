"""Tree tables, grown by greedy splits. All the configurations that reach a leaf share its row.

A leaf is scored as one row of a table is, so the tree that asks about every parent on every path
has the score of the full family.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.learn.parameters.counting import Structure
from pgmlearn.learn.parameters.estimators import posterior_mean
from pgmlearn.learn.parameters.score_terms import checked_ess, log_rising, m_log_m
from pgmlearn.learn.parameters.structured import StructuredTable, indicators, seen_rows, sizes
from pgmlearn.model.dataset import Codes, Dataset
from pgmlearn.model.network import Table


class Split(NamedTuple):
    """A question about the parent at this position, with a branch for each of its states."""

    parent: int
    branches: tuple["Node", ...]


Node = Split | Table


@dataclass(frozen=True, eq=False)
class TreeTable(StructuredTable):
    """A tree of questions about the parents, and its `score`."""

    root: Node
    score: float

    def leaves(self) -> list[tuple[dict[str, str], Table]]:
        """For each leaf, the {parent: state} that lead to it, and its row."""

        def below(node: Node, path: dict[str, str]) -> Iterator[tuple[dict[str, str], Table]]:
            if not isinstance(node, Split):
                yield path, node
                return
            name = self.family.variables[node.parent]
            for state, branch in zip(self.family.states(name), node.branches, strict=True):
                yield from below(branch, {**path, name: state})

        return list(below(self.root, {}))

    def _rows(self, parents: Codes) -> Table:
        rows = np.empty((len(parents), sizes(self.family)[-1]))
        waiting = [(self.root, np.arange(len(parents)))]
        while waiting:
            node, here = waiting.pop()
            if not isinstance(node, Split):
                rows[here] = node
            elif len(here):
                answers = parents[here, node.parent]
                waiting += [(to, here[answers == code]) for code, to in enumerate(node.branches)]
        return rows


def fit_tree_table(
    dag: Structure, data: Dataset, child: str, score: str = "bic", *, ess: float = 1
) -> TreeTable:
    """Split each leaf on the parent that raises the score most, "bic" or "bdeu", until none does.

    A leaf holds the posterior mean. Its pseudo-counts are the BDeu ones of all the rows that it
    stands for. Of tied parents the first is taken. Parents that matter only together, as in an
    exclusive or, may be missed.

    >>> from pgmlearn import DAG
    >>> dag = DAG(dict.fromkeys("ABX", ["no", "yes"]), {"X": ["A", "B"]})
    >>> data = Dataset(dag, [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]], weights=[20] * 4)
    >>> [path for path, row in fit_tree_table(dag, data, "X").leaves()]
    [{'A': 'no'}, {'A': 'yes', 'B': 'no'}, {'A': 'yes', 'B': 'yes'}]
    """
    ess = checked_ess(score, ess, ("bic", "bdeu"))
    family, parents, counts = seen_rows(dag, data, child)
    if score == "bic" and round(counts.sum(), 9) < 1:
        raise PgmError(f"BIC needs at least one case, and there are {counts.sum():g}.")
    *parent_sizes, r = sizes(family)
    cost, tolerance = (r - 1) * log(counts.sum()) / 2, 1e-9 + 1e-11 * counts.sum()
    # The leaf itself, and then each parent's branches, as the columns of `indicators` lie.
    widths = np.array([1, *parent_sizes])

    def grow(parents: Codes, counts: Table, ess: float) -> tuple[Node, float]:
        """The tree for these rows and the part of the prior that reaches them, and its score."""
        branches = indicators(family, parents).T @ counts
        totals, shares = branches.sum(axis=1, keepdims=True), ess / widths.repeat(widths)[:, None]
        if score == "bic":
            cells, rows = m_log_m(branches), m_log_m(totals) + cost
        else:
            cells, rows = log_rising(shares / r, branches), log_rising(shares, totals)
        options = np.add.reduceat(cells.sum(axis=1) - rows[:, 0], widths.cumsum() - widths)
        # A parent that all these cases agree on, such as one asked about already, divides nothing.
        options[1:][(parents == parents[:1]).all(axis=0)] = -np.inf
        best = int(np.argmax(options >= options.max() - tolerance))
        if best == 0:
            row = posterior_mean(branches[0], ess / r)
            row.setflags(write=False)
            return row, float(options[0])
        j, size = best - 1, parent_sizes[best - 1]
        parts = (parents[:, j] == code for code in range(size))
        nodes, scores = zip(*(grow(parents[p], counts[p], ess / size) for p in parts), strict=True)
        return Split(j, nodes), sum(scores)

    return TreeTable(family, *grow(parents, counts, ess))
