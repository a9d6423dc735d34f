"""What the iterative learners climb: log P(D | theta) + sum alpha log theta.

Here theta is one vector holding every entry of every table, so that a learner's update is a line
of vector arithmetic.
"""

from collections.abc import Callable, Iterator
from copy import copy
from typing import NamedTuple

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.learn.driver import Step
from pgmlearn.learn.parameters.likelihood import NetworkLikelihood, log_product
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.network import BayesianNetwork, Table, Tables, checked_network


class Iterate(NamedTuple):
    """Parameters, the objective there, and the mass M[u, x] + alpha[u, x] that they expect."""

    theta: Table
    value: float
    mass: Table


class Objective:
    """The objective for one graph, data set and prior. It counts its passes of inference."""

    def __init__(
        self, dag: DAG, data: Dataset, prior: Tables | None, name: str = "network"
    ) -> None:
        self._likelihood = NetworkLikelihood(dag, data, often=True)
        self._entries, self._name, self.passes = self._likelihood.entries, name, 0
        self._row_sizes = np.concatenate(
            [np.full(shape[:-1], shape[-1]).ravel() for shape in self._entries.shapes.values()]
        )
        self._row_starts = self._row_sizes.cumsum() - self._row_sizes
        self._uniform = np.repeat(1 / self._row_sizes, self._row_sizes)
        self._alpha = self._entries.vector({}) if prior is None else self._checked_prior(prior)

    def steps(self, method: "Method", start: Tables) -> Iterator[Step[Iterate]]:
        """One run, which counts its own passes. Any rounding in the start's row sums is removed."""
        run = copy(self)
        for point in method(run, run.at(run.normalised(run._entries.vector(start)))):
            yield Step(point, point.value, run.passes)

    def at(self, theta: Table) -> Iterate:
        """One pass of inference."""
        self.passes += 1
        log_p, counts = self._likelihood.at(theta)
        return Iterate(theta, log_p + log_product(self._alpha, theta), counts + self._alpha)

    def row_totals(self, vector: Table) -> Table:
        """For each entry [u, x], the sum of its row u."""
        return np.repeat(np.add.reduceat(vector, self._row_starts), self._row_sizes)

    def normalised(self, mass: Table) -> Table:
        """Each row divided by its sum. A row with no mass becomes uniform."""
        totals = self.row_totals(mass)
        return np.divide(mass, totals, out=self._uniform.copy(), where=totals > 0)

    def network(self, point: Iterate) -> BayesianNetwork:
        """A point as users see it."""
        return BayesianNetwork(self._entries.dag, self._entries.tables(point.theta), self._name)

    def _checked_prior(self, prior: Tables) -> Table:
        for x, shape in self._entries.shapes.items():
            if x not in prior or np.shape(prior[x]) != shape:
                raise PgmError(f"The prior needs pseudo-counts of shape {shape} for {x}.")
        alpha = self._entries.vector({x: np.asarray(prior[x]) for x in self._entries.shapes})
        if not (alpha.min() >= 0 and alpha.max() < np.inf):
            raise PgmError("Pseudo-counts must be finite and not negative.")
        return alpha


# A way to climb: it yields the point that it is given, then each iterate.
Method = Callable[[Objective, Iterate], Iterator[Iterate]]


def network_steps(
    method: Method, start: BayesianNetwork, data: Dataset, prior: Tables | None
) -> Iterator[Step[BayesianNetwork]]:
    """A method's steps from one start, each with its network."""
    objective = Objective(checked_network(start).dag, data, prior, start.name)
    for point, value, passes in objective.steps(method, start.cpds):
        yield Step(objective.network(point), value, passes)
