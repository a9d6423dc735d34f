"""Structural EM (Friedman 1997): a graph and its tables from data with gaps.

With gaps, a score no longer splits into families. So each round fills the gaps by drawing from the
present network's posterior, searches on the completed data, where the score does split, and refits
the tables by exact EM. The draws are only a guide: a new graph is kept if it scores higher on the
data as they were observed.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from math import ceil, inf

import numpy as np

from pgmlearn.arguments import Seed, random_generator
from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.inference.cases import draw_completions
from pgmlearn.learn.driver import Fit, Progress, Step, best_fit
from pgmlearn.learn.parameters.em import squarem_points
from pgmlearn.learn.parameters.estimators import bdeu_prior, fit_bayes, require_cases
from pgmlearn.learn.parameters.likelihood import NetworkLikelihood
from pgmlearn.learn.parameters.objective import Objective
from pgmlearn.learn.parameters.score_terms import checked_ess, log_rising
from pgmlearn.learn.structure.constraints import Arc, Constraints
from pgmlearn.learn.structure.equivalence import cpdag
from pgmlearn.learn.structure.greedy import Arcs, neighbours
from pgmlearn.learn.structure.scores import PENALISED, Scorer, penalty
from pgmlearn.learn.structure.search import RESTARTS, search
from pgmlearn.learn.structure.trees import chow_liu
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import MISSING, Dataset, checked_dataset
from pgmlearn.model.network import BayesianNetwork, checked_network

# Each case is completed this many times, or fewer if that is enough to make so many in all.
COPIES, COMPLETIONS = 20, 20_000
RESTARTS_PER_ROUND = 20
# A fuller graph is found by counting every case this many times.
LOOSENING = 4
# How many near misses are tested, and how many cycles of EM a rough fit gets.
RIVALS = 8
GLANCE = 3
# EM stops at a cycle that gains less than this, in nats. A graph must gain ten times as much.
SETTLED = 0.001


def structural_em(
    data: Dataset,
    score: str = "bic",
    *,
    ess: float | None = None,
    max_parents: int | None = None,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
    start: DAG | None = None,
    restarts: int | None = None,
    max_iter: int = 50,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[BayesianNetwork]:
    """A fitted network, and the `observed_score` of each better graph found on the way to it.

    `score` is "bic", "bdeu", "qnml" or "sparse". Under each, the tables have a BDeu prior of
    strength `ess`, by default 1. `restarts` is for each round's search. Values are taken to be
    missing at random.
    On complete data the result is `hill_climb`'s graph with `fit_bayes`'s tables.
    """
    ess = _checked_ess(score, ess)
    require_cases(checked_dataset(data))
    rules, generator = Constraints(data, max_parents, required, forbidden), random_generator(rng)
    if restarts is None:
        restarts = RESTARTS_PER_ROUND if data.n_missing else RESTARTS
    arcs = rules.start(start)
    if not data.n_missing:
        scorer = Scorer(data, score, ess=ess)
        dag = rules.graph(search(scorer, rules, arcs, restarts, generator))
        return best_fit([[Step(fit_bayes(dag, data, ess), scorer(dag), 0)]], progress=progress)
    for name, highest in zip(data.variables, data.codes.max(axis=0), strict=True):
        if highest == MISSING:
            raise PgmError(
                f"{name} is never observed, so nothing shows where it belongs. Leave it out, "
                "or draw its arcs yourself and use fit_em."
            )
    # Gaps filled under an empty graph would dilute every dependence, so a tree goes first.
    guide = chow_liu(data) if start is None else rules.graph(arcs)
    steps = _Rounds(data, score, ess, rules, arcs, restarts, generator).steps(guide)
    return best_fit([steps], max_iter, tolerance=0, progress=progress)


def observed_score(
    network: BayesianNetwork, data: Dataset, score: str = "bic", ess: float | None = None
) -> float:
    """The score of a network whose tables were fitted to these data, gaps and all.

    Most are log P(D | theta) less a penalty. BDeu has no closed form with gaps, and this is
    Cheeseman and Stutz's approximation: BDeu(D*) + log P(D | theta) - log P(D* | theta), where D*
    is the expected counts. On complete data it is exact.
    """
    ess, dag = _checked_ess(score, ess), checked_network(network).dag
    require_cases(data)
    total, counts = NetworkLikelihood(dag, data).expected_counts(network.cpds)
    for x, alpha in bdeu_prior(network, ess).items():
        m, theta = counts[x], network.cpd(x)
        if score in PENALISED:
            r, k, n = theta.shape[-1], theta.ndim - 1, len(network.variables)
            total -= float(penalty(score, theta.size / r, r, k, data.total_weight, n))
        else:
            total += log_rising(alpha, m).sum() - m[m > 0] @ np.log(theta[m > 0])
            total -= log_rising(alpha.sum(-1, keepdims=True), m.sum(-1, keepdims=True)).sum()
    return float(total)


@dataclass
class _Rounds:
    """The best graph so far, its fitted network, and three ways to beat it."""

    data: Dataset
    score: str
    ess: float
    rules: Constraints
    arcs: Arcs
    restarts: int
    rng: np.random.Generator
    best: float = -inf
    passes: int = 0

    def steps(self, guide: DAG) -> Iterator[Step[BayesianNetwork]]:
        """Yield each better network. A way is used until it fails; all three failing is the end."""
        self.network = self._fit(guide, self.data[:0])
        ways = deque([self._search, self._search_after_loosening, self._try_near_misses])
        while True:
            scorer = self._scorer(self.network)
            if (winner := next((way for way in ways if way(scorer)), None)) is None:
                return
            ways.rotate(-ways.index(winner))
            yield Step(self.network, self.best, self.passes)

    def _search(self, scorer: Scorer) -> bool:
        found = search(scorer, self.rules, self.arcs, self.restarts, self.rng)
        is_new = self.best == -inf or not np.array_equal(found, self.arcs)
        return is_new and self._accept(found, scorer.data)

    def _search_after_loosening(self, scorer: Scorer) -> bool:
        """Filled gaps hide the arcs that the network lacks, so fill them under a fuller graph."""
        completed = scorer.data
        heavy = Dataset(completed, completed.codes, LOOSENING * completed.case_weights)
        loose = search(Scorer(heavy, self.score, ess=self.ess), self.rules, self.arcs, 0, self.rng)
        try:
            guide = self._fit(self.rules.graph(loose), completed, GLANCE)
        except TooLargeError:
            return False
        return self._search(self._scorer(guide))

    def _try_near_misses(self, scorer: Scorer) -> bool:
        """Filled gaps favour the graph that filled them, so give its closest rivals a fair test."""
        # An equivalent graph has the same score, and other neighbours. Each class is tried once.
        centres = self.arcs, self._equivalent()
        nearest = (islice(neighbours(scorer, self.rules, arcs), RIVALS) for arcs in centres)
        rivals = {cpdag(self.rules.graph(arcs)): arcs for arcs in chain(*nearest)}
        for rival in rivals.values():
            with suppress(TooLargeError):
                rough = self._fit(self.rules.graph(rival), scorer.data, GLANCE)
                if self._value(rough) > self.best and self._accept(rival, scorer.data):
                    return True
        return False

    def _equivalent(self) -> Arcs:
        """The best graph, with each arc reversed whose ends have the same other parents."""
        arcs = self.arcs.copy()
        for u, x in np.argwhere(self.arcs & ~self.rules.required & self.rules.allowed.T):
            if np.count_nonzero(arcs[:, u] != arcs[:, x]) == 1:
                arcs[u, x], arcs[x, u] = False, True
        return arcs

    def _accept(self, arcs: Arcs, completed: Dataset) -> bool:
        network = self._fit(self.rules.graph(arcs), completed)
        if (value := self._value(network)) < self.best + 10 * SETTLED:
            return False
        self.arcs, self.network, self.best = arcs, network, value
        return True

    def _fit(self, dag: DAG, completed: Dataset, cycles: int = 200) -> BayesianNetwork:
        """EM on the real data, from the tables that the completed data suggest."""
        try:
            objective = Objective(dag, self.data, bdeu_prior(dag, self.ess))
        except TooLargeError as error:
            raise TooLargeError(
                f"The graph found is too dense to fill gaps with; set a parent limit. {error}"
            ) from None
        run = objective.steps(squarem_points, fit_bayes(dag, completed, self.ess or 1).cpds)
        for before, step in islice(pairwise(run), cycles):
            if step.objective - before.objective < SETTLED:
                break
        self.passes += step.passes
        return objective.network(step.model)

    def _scorer(self, network: BayesianNetwork) -> Scorer:
        """The score on completions drawn from this network."""
        copies = min(COPIES, ceil(COMPLETIONS / len(self.data)))
        completed = draw_completions(network, self.data, copies, self.rng)
        return Scorer(completed, self.score, ess=self.ess)

    def _value(self, network: BayesianNetwork) -> float:
        return observed_score(network, self.data, self.score, self.ess)


def _checked_ess(score: str, ess: float | None) -> float:
    ess = checked_ess(score, ess)
    if score not in (*PENALISED, "bdeu"):
        raise PgmError(f"With gaps the score must be bic, bdeu, qnml or sparse, not {score}.")
    return ess
