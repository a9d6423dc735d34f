"""A linear-Gaussian network: each variable is a linear function of its parents, plus noise."""

from __future__ import annotations

from collections.abc import Mapping
from math import inf, isfinite, log, pi, sqrt
from typing import NamedTuple

import numpy as np

from pgmlearn.arguments import Seed, check_count, random_generator
from pgmlearn.errors import PgmError
from pgmlearn.model.dag import DAG, by_label
from pgmlearn.model.measurements import Measurements, checked_measurements, real_domain
from pgmlearn.model.network import Network, Table, checked_graph


class LinearGaussian(NamedTuple):
    """X | u ~ Normal(intercept + weights . u, variance), with a weight for each parent in turn."""

    intercept: float
    weights: tuple[float, ...]
    variance: float


class GaussianNetwork(Network[LinearGaussian]):
    """A graph, whose states are disregarded, and (intercept, weights, variance) for each variable.

    >>> dag = DAG(real_domain(["X", "Y"]), parents={"Y": ["X"]})
    >>> mean, covariance = GaussianNetwork(dag, {"X": (1, [], 4), "Y": (3, [0.5], 1)}).joint()
    >>> mean.tolist(), covariance.tolist()
    ([1.0, 3.5], [[4.0, 2.0], [2.0, 2.0]])
    """

    def __init__(self, dag: DAG, cpds: Mapping[str, LinearGaussian]) -> None:
        parents = {x: dag.parents(x) for x in checked_graph(dag).variables}
        super().__init__(DAG(real_domain(parents), parents), cpds, "regression")
        self._cpds = {x: _checked_cpd(x, dag.parents(x), cpds[x]) for x in self.variables}

    def joint(self) -> tuple[Table, Table]:
        """The mean and the covariance of all the variables, in their order."""
        n = len(self.variables)
        mean, covariance = np.zeros(n), np.zeros((n, n))
        for name in self._dag.order:
            (intercept, weights, variance), x, u = self._family(name)
            mean[x] = intercept + mean[u] @ weights
            covariance[x] = covariance[:, x] = covariance[:, u] @ weights
            covariance[x, x] = variance + covariance[x, u] @ weights
        return mean, covariance

    def sample(self, n: int, rng: Seed = None) -> Measurements:
        """Draw n independent cases, each variable after its parents."""
        check_count("The number of cases", n)
        values = random_generator(rng).standard_normal((len(self.variables), n)).T
        for name in self._dag.order:
            (intercept, weights, variance), x, u = self._family(name)
            values[:, x] = intercept + values[:, u] @ weights + sqrt(variance) * values[:, x]
        return Measurements(self.variables, values)

    def log_likelihood(self, data: Measurements) -> float:
        """sum_m log p(case m). Columns are matched by name, and others are disregarded."""
        values, total = checked_measurements(data).select(self.variables).values, 0.0
        for name in self.variables:
            (intercept, weights, variance), x, u = self._family(name)
            z = (values[:, x] - intercept - values[:, u] @ weights) / sqrt(variance)
            total -= (len(z) * log(2 * pi * variance) + float(z @ z)) / 2
        return total

    def _family(self, name: str) -> tuple[LinearGaussian, int, list[int]]:
        return self._cpds[name], self.index(name), [self.index(u) for u in self.parents(name)]

    def __eq__(self, other: object) -> bool:
        same_graph = isinstance(other, GaussianNetwork) and self._dag == other._dag
        return same_graph and self._cpds == other._cpds  # type: ignore[attr-defined]

    def __hash__(self) -> int:
        return hash(self._dag)

    def __repr__(self) -> str:
        return f"<GaussianNetwork: {len(self.variables)} variables, {len(self._dag.arcs)} arcs>"


def _checked_cpd(name: str, parents: tuple[str, ...], given: LinearGaussian) -> LinearGaussian:
    try:
        intercept, weights, variance = given
        weights = tuple(map(float, by_label(weights, parents)))
        cpd = LinearGaussian(float(intercept), weights, float(variance))
    except (TypeError, ValueError, OverflowError):
        raise PgmError(f"{name} needs the numbers (intercept, [weights], variance).") from None
    if len(cpd.weights) != len(parents):
        raise PgmError(
            f"{name} needs one weight for each of its parents ({', '.join(parents) or 'none'}), "
            f"not {len(cpd.weights)}."
        )
    if not all(map(isfinite, (cpd.intercept, *cpd.weights))):
        raise PgmError(f"The intercept and the weights of {name} must be finite.")
    if not 0 < cpd.variance < inf:
        raise PgmError(f"The variance of {name} must be finite and above 0, not {cpd.variance}.")
    return cpd
