"""Mean field as an E-step: the best bound on the likelihood among beliefs that are independent."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from pgmlearn.arguments import Seed, random_generator
from pgmlearn.inference.evidence import checked_cases
from pgmlearn.learn.approximate.beliefs import (
    averaged,
    belief_counts,
    gaps_by_variable,
    log_tables,
    normalised,
    possible_states,
)
from pgmlearn.learn.driver import MAX_ITER, Step, best_fit
from pgmlearn.learn.parameters.starts import NUDGE
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.network import BayesianNetwork, Tables, checked_network

TOLERANCE = 1e-8


class MeanField(NamedTuple):
    """{X: q[m, x]}, the expected counts under it, and its lower bound on log P(D)."""

    beliefs: Tables
    counts: Tables
    bound: float
    converged: bool


class Field:
    """Beliefs about every case. They start beside uniform, which itself may be a saddle."""

    def __init__(self, network: BayesianNetwork, data: Dataset, rng: np.random.Generator) -> None:
        self.dag, self._weights = network.dag, data.case_weights
        self._open = possible_states(network, data)
        self._gaps = gaps_by_variable(self.dag, data)
        self.beliefs = {
            x: normalised(rng.normal(0, NUDGE, s.shape), s) for x, s in self._open.items()
        }

    def sweep(self, logs: Tables) -> None:
        """For each gap in turn, log q(x) = E[log P(x, the rest)] + a constant."""
        for x, cases in self._gaps.items():
            log_weights = np.zeros((len(self.beliefs[x]), len(cases)))
            for child in x, *self.dag.children(x):
                family = self.dag.family(child)
                beliefs = {y: self.beliefs[y].take(cases, axis=1) for y in family}
                log_weights += averaged(logs[child], family, x, beliefs)
            self.beliefs[x][:, cases] = normalised(log_weights, self._open[x][:, cases])

    def counts(self) -> Tables:
        """M[u, x] under the beliefs as they stand."""
        return belief_counts(self.dag, self.beliefs, self._weights)

    def entropy(self) -> float:
        """-sum q log q, over the weighted cases."""
        terms = (q * np.log(np.where(q > 0, q, 1)) @ self._weights for q in self.beliefs.values())
        return -float(sum(term.sum() for term in terms))


def log_score(counts: Tables, logs: Tables) -> float:
    """sum M[u, x] log theta[u, x], over all the tables."""
    return float(sum(np.vdot(counts[x], logs[x]) for x in counts))


def mean_field(
    network: BayesianNetwork,
    data: Dataset,
    *,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    rng: Seed = 0,
) -> MeanField:
    """Climb to a local maximum of F = E_q[log P(o, h)] + the entropy of q, for q = prod q_m(x).

    F is at most `log_likelihood`, and equals it if no two gaps of a case share a family.
    `max_iter` and `tolerance` are as for `fit_em`, and count sweeps.
    """
    data = checked_cases(checked_network(network), data)
    field, logs = Field(network, data, random_generator(rng)), log_tables(network)

    def steps() -> Iterator[Step[Tables]]:
        for sweeps in count():
            counts = field.counts()
            yield Step(counts, log_score(counts, logs) + field.entropy(), sweeps)
            field.sweep(logs)

    counts, trace, converged = best_fit([steps()], max_iter, tolerance, progress=False)
    return MeanField({x: q.T for x, q in field.beliefs.items()}, counts, trace[-1], converged)
