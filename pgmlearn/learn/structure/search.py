"""Finding a graph with a high score."""

from collections.abc import Iterable, Iterator
from itertools import chain
from math import inf
from typing import NamedTuple

from pgmlearn.arguments import Seed, check_count, random_generator
from pgmlearn.learn.structure.constraints import Arc, Constraints
from pgmlearn.learn.structure.family_scores import FamilyScores
from pgmlearn.learn.structure.greedy import Arcs, Move, climb
from pgmlearn.learn.structure.orders import OrderSearch
from pgmlearn.learn.structure.scores import scorer_for
from pgmlearn.learn.structure.sparse_counts import Interventions
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.measurements import Measurements
from pgmlearn.model.network import BayesianNetwork

RESTARTS = 200
# Where nearly any parent helps, as among correlated measurements, each restart finds thousands of
# new parent sets. By default the search ends once it has this many for each restart.
RANKED_PER_RESTART = 500


class SearchStep(NamedTuple):
    """A graph on the way up, its score, and the move that led to it (None at the start)."""

    dag: DAG
    score: float
    move: Move | None


def hill_climb(
    data: Dataset | Measurements,
    score: str = "bic",
    *,
    ess: float | None = None,
    prior_network: BayesianNetwork | None = None,
    interventions: Interventions = None,
    max_parents: int | None = None,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    start: DAG | None = None,
    restarts: int | None = None,
    rng: Seed = 0,
) -> DAG:
    """A high-scoring graph, which no single addition, deletion or reversal of an arc improves.

    Greedy search climbs from `start`, by default the graph with only the required arcs. Each
    restart, of up to 200 by default, then shuffles a patch of the best graph so far and climbs
    again, moving whole variables in a topological order. `restarts=0` is plain greedy search.

    The score's arguments are those of `score`. Arcs are (parent, child) pairs.
    """
    scorer = scorer_for(
        data, score, ess=ess, prior_network=prior_network, interventions=interventions
    )
    rules = Constraints(data, max_parents, required, forbidden)
    return rules.graph(search(scorer, rules, rules.start(start), restarts, rng))


def search(
    scorer: FamilyScores,
    rules: Constraints,
    start: Arcs,
    restarts: int | None,
    rng: Seed,
    default: int = RESTARTS,
) -> Arcs:
    """`hill_climb` on a matrix of arcs, with up to `default` restarts where None are asked for."""
    budget = RANKED_PER_RESTART * default if restarts is None else inf
    restarts = default if restarts is None else check_count("restarts", restarts)
    arcs, generator = start.copy(), random_generator(rng)
    list(climb(scorer, rules, arcs))
    if restarts and len(arcs) > 1:
        orders = OrderSearch(scorer, rules, arcs, generator)
        orders.restart(restarts, budget)
        if orders.score > scorer(rules.graph(arcs)) + scorer.tolerance:
            arcs = orders.arcs
            list(climb(scorer, rules, arcs))
    return arcs


def greedy_steps(
    scorer: FamilyScores,
    start: DAG | None = None,
    *,
    max_parents: int | None = None,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
) -> Iterator[SearchStep]:
    """Yield the starting graph and then each graph that plain greedy search passes through."""
    rules = Constraints(scorer.data, max_parents, required, forbidden)
    arcs = rules.start(start)
    for move in chain([None], climb(scorer, rules, arcs)):
        dag = rules.graph(arcs)
        yield SearchStep(dag, scorer(dag), move)
