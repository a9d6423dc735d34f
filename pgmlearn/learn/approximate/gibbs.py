"""Gibbs sampling as an E-step: one chain for each case, all advanced together."""

import logging

import numpy as np

from pgmlearn.arguments import Seed, check_count, random_generator
from pgmlearn.inference.evidence import checked_cases
from pgmlearn.learn.approximate.beliefs import (
    gaps_by_variable,
    log_tables,
    normalised,
    possible_states,
)
from pgmlearn.learn.parameters.counting import complete_counts
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.network import BayesianNetwork, Table, Tables, checked_network


class GibbsChains:
    """A completion of every case. Each gap starts as a draw given its parents alone."""

    def __init__(self, network: BayesianNetwork, data: Dataset, rng: np.random.Generator) -> None:
        self.dag, self.rng, self.weights = network.dag, rng, data.weights
        self.codes = np.array(data.codes, order="F")
        self.gaps = gaps_by_variable(self.dag, data)
        open_states = possible_states(network, data)
        self._open = {x: open_states[x][:, cases] for x, cases in self.gaps.items()}
        logs = log_tables(network)
        for x in self.gaps:
            self._redraw(x, logs, [x])

    def sweep(self, logs: Tables) -> None:
        """Draw each gap in turn given its Markov blanket, under these `log_tables`."""
        for x in self.gaps:
            self._redraw(x, logs, [x, *self.dag.children(x)])

    def counts(self) -> Tables:
        """M[u, x] of the completions as they stand."""
        completed = Dataset(self.dag, self.codes, self.weights)
        return complete_counts(self.dag, completed, self.dag.variables)

    def states(self, x: str) -> np.ndarray:
        """The present state of each gap in x."""
        return self.codes[:, self.dag.index(x)][self.gaps[x]]

    def _redraw(self, x: str, logs: Tables, tables: list[str]) -> None:
        log_weights = np.sum([self._entries(x, child, logs[child]) for child in tables], axis=0)
        bounds = normalised(log_weights, self._open[x]).cumsum(axis=0)
        # Scaled by the last bound, a number stays below it, so a closed state is never drawn.
        uniform = self.rng.random(bounds.shape[1]) * bounds[-1]
        self.codes[:, self.dag.index(x)][self.gaps[x]] = (uniform >= bounds[:-1]).sum(axis=0)

    def _entries(self, x: str, child: str, table: Table) -> Table:
        """The child's entry for each state of x in each of its gaps, the rest being as they are."""
        family, cases = self.dag.family(child), self.gaps[x]
        others = np.zeros(len(cases), np.intp)
        for y, size in zip(family, table.shape, strict=True):
            if y != x:
                others = others * size + self.codes[:, self.dag.index(y)][cases]
        by_state = np.moveaxis(table, family.index(x), 0)
        return by_state.reshape(len(by_state), -1).take(others, axis=1)


def gibbs_counts(
    network: BayesianNetwork, data: Dataset, sweeps: int = 100, burn_in: int = 50, rng: Seed = 0
) -> Tables:
    """Estimate `expected_counts` by the average counts of two chains for each case.

    Each makes `burn_in` sweeps, and then `sweeps` that are counted. A warning is logged if the two
    chains of a case never visit the same state of some gap. Agreement does not prove them right.
    """
    check_count("sweeps", sweeps, least=1)
    check_count("burn_in", burn_in)
    data, generator = checked_cases(checked_network(network), data), random_generator(rng)
    logs, totals = log_tables(network), {x: np.zeros(t.shape) for x, t in network.cpds.items()}
    visits = []
    for _ in range(2):
        chains = GibbsChains(network, data, generator)
        visited = {x: np.zeros((len(network.states(x)), len(data)), bool) for x in chains.gaps}
        for _ in range(burn_in):
            chains.sweep(logs)
        for _ in range(sweeps):
            chains.sweep(logs)
            for x, table in chains.counts().items():
                totals[x] += table
            for x, cases in chains.gaps.items():
                visited[x][chains.states(x), cases] = True
        visits.append(visited)
    _warn_if_apart(*visits)
    return {x: table / (2 * sweeps) for x, table in totals.items()}


def _warn_if_apart(first: dict[str, np.ndarray], second: dict[str, np.ndarray]) -> None:
    apart = {x: first[x].any(axis=0) & ~(first[x] & second[x]).any(axis=0) for x in first}
    if names := [x for x in apart if apart[x].any()]:
        cases = np.any([apart[x] for x in names], axis=0)
        logging.getLogger("pgmlearn").warning(
            f"In {cases.sum():,} of {len(cases):,} cases, two Gibbs chains never visited the same "
            f"state of {' or '.join(names[:3])}{', among others' * (len(names) > 3)}. They mix "
            "slowly, so the counts may be far off. Use more sweeps, or exact inference."
        )
