"""Linear-Gaussian tables by maximum likelihood, which is least squares.

The number of cases, the means and the scatter matrix Z'Z are sufficient. Z'Z is kept as its
triangular root R, from Z = QR: regressing on the short columns of R gives the same weights and
residual as on the cases, without the half of the digits that forming Z'Z would lose.
"""

from collections.abc import Sequence
from math import atanh, erfc, sqrt

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.learn.gaussian.units import constant_error, standardised
from pgmlearn.model.dag import DAG
from pgmlearn.model.gaussian import GaussianNetwork, LinearGaussian
from pgmlearn.model.measurements import Measurements, checked_measurements
from pgmlearn.model.network import Table, checked_graph
from pgmlearn.wording import counted, listed

# A residual below this share of its variable's standard deviation counts as none.
EXACT = 1e-10


def fit_gaussian(dag: DAG | GaussianNetwork, data: Measurements) -> GaussianNetwork:
    """Regress each variable on its parents. A variance is the mean squared residual, over M.

    >>> data = Measurements(["X", "Y"], [[0, 1], [1, 1], [2, 5], [3, 5]])
    >>> intercept, weights, variance = fit_gaussian(DAG(data.domain, {"Y": "X"}), data).cpd("Y")
    >>> np.round([intercept, *weights, variance], 9).tolist()
    [0.6, 1.6, 0.8]
    """
    graph = dag.dag if isinstance(dag, GaussianNetwork) else checked_graph(dag)
    scatter = Scatter(checked_measurements(data).select(graph.variables))
    cpds = {
        x: scatter.regression(graph.index(x), [graph.index(u) for u in graph.parents(x)])
        for x in graph.variables
    }
    return GaussianNetwork(graph, cpds)


class Scatter:
    """The sufficient statistics of every regression among some variables, by column number.

    Column j of `root` stands for variable j in standard units, and has length 1.
    """

    def __init__(self, data: Measurements) -> None:
        self.names, self.cases = checked_measurements(data).variables, len(data)
        if self.cases < 2:
            raise PgmError(f"A variance needs at least 2 cases, not {self.cases}.")
        z, self.mean, self.spread, blur, self.constant = standardised(data.values)
        self.root: Table = _root(z) / sqrt(self.cases)
        self.floor = np.maximum(blur, EXACT)

    def regression(self, child: int, parents: Sequence[int]) -> LinearGaussian:
        """The maximum likelihood estimate, in the data's own units."""
        u, triangle = list(parents), self.triangle([*parents, child])
        standard = np.linalg.solve(triangle[:-1, :-1], triangle[:-1, -1])
        weights = standard * self.spread[child] / self.spread[u]
        variance = (triangle[-1, -1] * self.spread[child]) ** 2
        return LinearGaussian(self.mean[child] - weights @ self.mean[u], tuple(weights), variance)

    def triangle(self, family: Sequence[int]) -> Table:
        """The root for these variables alone, unless one is a linear function of those before.

        Entry [i, i] is, up to its sign, the length of what those before leave of variable i.
        """
        columns = list(family)
        for j in filter(self.constant.__getitem__, columns):
            raise constant_error(self.names[j])
        if self.cases <= len(columns):
            raise PgmError(
                f"{self.names[columns[-1]]} with {counted(len(columns) - 1, 'parent')} needs at "
                f"least {len(columns) + 1} cases, and there are {self.cases}. Allow fewer parents."
            )
        triangle = _root(self.root[:, columns])
        exact = abs(triangle.diagonal()) <= np.maximum.accumulate(self.floor[columns])
        for i in np.flatnonzero(exact):
            weights = abs(np.linalg.solve(triangle[:i, :i], triangle[:i, i]))
            others = [self.names[columns[j]] for j in np.flatnonzero(weights > 1e-6)]
            raise PgmError(
                f"In these {self.cases:,} cases, {self.names[columns[i]]} is exactly a linear "
                f"function of {listed(others)}. They are collinear, so a regression among them "
                "has no single best fit. Leave one of them out."
            )
        return triangle

    def residuals(self, given: Sequence[int]) -> Table:
        """What is left of every column of `root` once it is regressed on these."""
        basis, _ = np.linalg.qr(self.root[:, list(given)])
        return self.root - basis @ (basis.T @ self.root)

    def partial_correlation(self, x: int, y: int, given: Sequence[int] = ()) -> float:
        """The correlation between what is left of x and of y, once both are regressed on these."""
        (left_of_x, shared), (_, own) = self.triangle([*given, x, y])[-2:, -2:]
        return float(np.sign(left_of_x) * shared / np.hypot(shared, own))

    def p_value(self, x: int, y: int, given: Sequence[int] = ()) -> float:
        """Fisher's test that x and y are independent given these. Too few cases give 1.

        If they are, atanh(partial correlation) is nearly Normal(0, 1 / (M - len(given) - 3)).
        """
        if (freedom := self.cases - len(given) - 3) < 1:
            return 1.0
        r = abs(self.partial_correlation(x, y, given))
        return erfc(atanh(r) * sqrt(freedom / 2)) if r < 1 else 0.0


def _root(matrix: Table) -> Table:
    """The upper triangle R with R'R = matrix' matrix."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))
