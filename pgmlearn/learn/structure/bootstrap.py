"""How sure the data are of each arc: learn a graph from each of many resamples, and count."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from pgmlearn.arguments import Seed, check_count, random_generator
from pgmlearn.errors import PgmError
from pgmlearn.learn.structure.constraints import Arc, Constraints
from pgmlearn.learn.structure.equivalence import cpdag
from pgmlearn.learn.structure.greedy import paths
from pgmlearn.learn.structure.scores import require_complete, scorer_for
from pgmlearn.learn.structure.search import search
from pgmlearn.learn.structure.sparse_counts import Interventions, intervention_mask
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.measurements import Measurements
from pgmlearn.model.network import BayesianNetwork, Table

if TYPE_CHECKING:
    import pandas as pd

# Of each resample's search.
RESTARTS = 20


@dataclass(frozen=True, eq=False, repr=False)
class ArcConfidence:
    """The graphs learned, and share[u, x]: the fraction of them with the arc u -> x.

    An edge that could point either way in a graph's class counts half for each direction.
    """

    graphs: tuple[DAG, ...]
    share: Table

    def arc(self, parent: str, child: str) -> float:
        """The confidence in parent -> child."""
        index = self.graphs[0].index
        return float(self.share[index(parent), index(child)])

    def edge(self, a: str, b: str) -> float:
        """The confidence that a and b are joined, in either direction."""
        return round(self.arc(a, b) + self.arc(b, a), 12)

    def ranked(self) -> list[Arc]:
        """Every edge that was ever found, surest first, each in its likelier direction."""
        names = self.graphs[0].variables
        pairs = [(names[i], names[j]) for i, j in np.argwhere(np.triu(self.share + self.share.T))]
        arcs = [(a, b) if self.arc(a, b) >= self.arc(b, a) else (b, a) for a, b in pairs]
        return sorted(arcs, key=lambda arc: (-self.edge(*arc), -self.arc(*arc)))

    def consensus(self, threshold: float = 0.5) -> DAG:
        """A graph of the edges with at least this confidence, each in its likelier direction.

        Directions that are equally likely follow the order of the first graph learned. An arc that
        would close a cycle with surer ones is turned round.
        """
        if not 0 <= threshold <= 1:
            raise PgmError(f"The threshold must be between 0 and 1, not {threshold}.")
        first = self.graphs[0]
        kept = [arc for arc in self.ranked() if self.edge(*arc) >= threshold]
        arcs = np.zeros(self.share.shape, bool)
        for a, b in sorted(kept, key=lambda arc: self.arc(*arc[::-1]) - self.arc(*arc)):
            u, x = first.index(a), first.index(b)
            if self.arc(a, b) == self.arc(b, a) and first.order.index(b) < first.order.index(a):
                u, x = x, u
            arcs[(x, u) if paths(arcs)[x, u] else (u, x)] = True
        return Constraints(first).graph(arcs)

    def to_frame(self) -> pd.DataFrame:
        """One row for each edge in `ranked`, with its confidence and that of its direction."""
        import pandas as pd

        rows = [(u, x, self.edge(u, x), self.arc(u, x)) for u, x in self.ranked()]
        return pd.DataFrame(rows, columns=["parent", "child", "edge", "arc"])

    def __repr__(self) -> str:
        return f"<ArcConfidence: {len(self.ranked())} edges in {len(self.graphs)} graphs>"


def arc_confidence(
    data: Dataset | Measurements,
    score: str = "bic",
    *,
    resamples: int = 100,
    ess: float | None = None,
    prior_network: BayesianNetwork | None = None,
    interventions: Interventions = None,
    max_parents: int | None = None,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    restarts: int | None = None,
    rng: Seed = 0,
) -> ArcConfidence:
    """Run `hill_climb` on each of `resamples` data sets of M cases drawn with replacement.

    A case keeps its interventions when it is drawn. Directions that the interventions or the
    required and forbidden arcs settle count in full.
    """
    if not isinstance(data, Measurements):
        require_complete(data)
    if (size := len(data) if isinstance(data, Measurements) else data.total_weight) < 1:
        raise PgmError(f"Resampling needs at least one case, and there are {size:g}.")
    check_count("resamples", resamples, least=1)
    generator, names = random_generator(rng), data.variables
    rules = Constraints(data, max_parents, required, forbidden)
    forced = intervention_mask(data, interventions)
    targets = [list(compress(names, row)) for row in np.unique(forced[forced.any(axis=1)], axis=0)]
    scores = partial(scorer_for, score=score, ess=ess, prior_network=prior_network)
    scores(data, interventions=forced)  # so that a fault of the whole is not laid to a resample
    check_count("restarts", restarts or 0)
    graphs, votes = [], np.zeros((len(names), len(names)))
    for _ in range(resamples):
        drawn, cases = _resample(data, generator)
        try:
            scorer = scores(drawn, interventions=forced[cases])
            arcs = search(scorer, rules, rules.required, restarts, generator, RESTARTS)
        except PgmError as error:
            raise type(error)(f"In a resample of the cases: {error}") from None
        graphs.append(rules.graph(arcs))
        pattern = cpdag(graphs[-1], targets, rules.named(rules.known))
        either = rules.matrix(pattern.undirected, "undirected")
        votes += rules.matrix(pattern.directed, "directed") + (either | either.T) / 2
    share = votes / resamples
    share.setflags(write=False)
    return ArcConfidence(tuple(graphs), share)


def _resample(
    data: Dataset | Measurements, rng: np.random.Generator
) -> tuple[Dataset | Measurements, np.ndarray]:
    """A resample, and the original position of each of its cases."""
    if isinstance(data, Measurements) or data.weights is None:
        cases = rng.integers(len(data), size=len(data))
        return data[cases], cases
    times = rng.multinomial(round(data.total_weight), data.weights / data.total_weight)
    cases = np.flatnonzero(times)
    return Dataset(data, data.codes[cases], times[cases]), cases
