"""Logistic tables, fitted by L-BFGS.

    P(x | u) is proportional to exp(bias[x] + sum_j weights[j][u_j, x])

Every state has weights of its own, so the fit does not depend on the order of the states.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np

from pgmlearn.arguments import check_amount
from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.learn.ascent import History, lbfgs, quasi_newton
from pgmlearn.learn.driver import MAX_ITER, TOLERANCE, Fit, Progress, Step, best_fit, viewing
from pgmlearn.learn.parameters.counting import Structure
from pgmlearn.learn.parameters.structured import (
    SeenRows,
    StructuredTable,
    by_parent,
    indicators,
    seen_rows,
    sizes,
)
from pgmlearn.model.dataset import Codes, Dataset
from pgmlearn.model.network import Table

# The curvature is a square matrix over the parents' states.
MAX_STATES = 2000
# With at most this many columns for each parent, the features are quicker as a dense array.
DENSE_UP_TO = 4
# The curvature is measured again after this many passes, and then ever more rarely: for each state
# of the child, if those matrices have no more entries than this.
FIRST_PASSES = 12
MAX_CURVATURES = 2**20
# For each case. A smaller penalty would leave the curvature too near singular to invert.
LEAST_PENALTY = 1e-10


@dataclass(frozen=True, eq=False)
class Logistic(StructuredTable):
    """`weights[parent][code, x]` is what that state adds to `bias[x]`, the score of x."""

    bias: Table
    weights: dict[str, Table]

    def _rows(self, parents: Codes) -> Table:
        from scipy.special import softmax

        scores = indicators(self.family, parents) @ np.vstack([self.bias, *self.weights.values()])
        return np.asarray(softmax(scores, axis=1))


def fit_logistic(
    dag: Structure,
    data: Dataset,
    child: str,
    *,
    l2: float = 1,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    progress: Progress = True,
) -> Fit[Logistic]:
    """Maximise sum M[u, x] log P(x | u) - l2 |w|^2 / 2, where w is the weights and the bias.

    The objective is concave. The child and its parents may have any numbers of states.

    >>> from pgmlearn import DAG
    >>> dag = DAG({"Flu": ["no", "yes"], "Fever": ["no", "yes"]}, {"Fever": ["Flu"]})
    >>> data = Dataset(dag, [[0, 0], [0, 1], [1, 0], [1, 1]], weights=[80, 20, 40, 60])
    >>> fit_logistic(dag, data, "Fever").model.table().round(2).tolist()
    [[0.79, 0.21], [0.4, 0.6]]
    """
    if not check_amount("l2", l2):
        raise PgmError("l2 must be above 0, or the best weights may be infinite. Try 0.001.")
    rows = seen_rows(dag, data, child)
    if (states := sum(sizes(rows.family)[:-1])) > MAX_STATES:
        raise TooLargeError(
            f"The parents of {child} have {states:,} states in all; the limit is {MAX_STATES:,}."
        )

    surface = LogisticSurface(rows, l2)
    fit = best_fit([surface.steps()], max_iter, tolerance, viewing(progress, surface.model))
    return fit.holding(surface.model(fit.model))


class Place(NamedTuple):
    """The effects as [x, feature], the objective there, and P(x | u) as [x, u] from x = 1 on."""

    v: Table
    value: float
    theta: Table


class LogisticSurface:
    """The objective over effects v = w A^T, which are fewer than the weights w.

    The first effect is the score with every parent in its first state, and each other is what one
    more state adds to that. Of all the weights with these effects, the least are w = v P A, where
    P = (A A^T)^-1, and their square is v P v^T.
    """

    def __init__(self, rows: SeenRows, l2: float) -> None:
        self.family, self.l2, self.passes = rows.family, l2, 0
        self.counts = np.ascontiguousarray(rows.counts.T)  # the child first makes its sums quick
        self.totals = self.counts.sum(axis=0)
        widths = np.array(sizes(rows.family)[:-1], np.intp)
        # For each state of each parent: the parent, and the state's code. All but 0 get a feature.
        parent = np.repeat(np.arange(len(widths)), widths)
        code = np.arange(len(parent)) - parent.searchsorted(parent)
        later = np.flatnonzero(code)
        unit = np.eye(1 + len(code))[1:]
        self.a = np.vstack([np.append(1, code == 0), unit[later] - unit[later - code[later]]])
        self.p = np.linalg.inv(self.a @ self.a.T)
        if len(self.a) <= DENSE_UP_TO * len(rows.family.variables):
            shown = rows.parents.T[parent[later]] == code[later, None].astype(rows.parents.dtype)
            self.features = np.vstack([np.ones(len(self.totals), bool), shown], dtype=np.float64)
        else:
            self.features = indicators(rows.family, rows.parents)[:, np.append(0, 1 + later)].T
        self._measure_curvature(self.totals[None] / len(self.counts))

    def model(self, v: Table) -> Logistic:
        """The table with these effects."""
        w = v @ self.p @ self.a
        w.setflags(write=False)
        return Logistic(self.family, w[:, 0], by_parent(self.family, w.T))

    def steps(self) -> Iterator[Step[Table]]:
        """Yield effects of 0, and then each iterate."""
        first = self.at(np.zeros((len(self.counts), len(self.a))))
        for point in chain([first], lbfgs(self, first)):
            yield Step(point.v, point.value, self.passes)

    def at(self, v: Table) -> Place:
        """One pass over the rows, with each state's score taken relative to the first's."""
        self.passes += 1
        scores = (v[1:] - v[0]) @ self.features
        # Only a step that is far too long overflows, and the line search then shortens it.
        with np.errstate(over="ignore", invalid="ignore"):
            odds = np.exp(scores)
            sums = 1 + odds.sum(axis=0)
            log_p = np.vdot(self.counts[1:], scores) - self.totals @ np.log(sums)
            return Place(v, float(log_p - self.l2 * np.vdot(v @ self.p, v) / 2), odds / sums)

    def slope(self, point: Place) -> Table:
        """The counts found less those predicted, summed over the rows that have each feature."""
        surplus = (self.counts[1:] - self.totals * point.theta) @ self.features.T
        return np.ravel(np.vstack([-surplus.sum(axis=0), surplus]) - self.l2 * point.v @ self.p)

    def direction(self, point: Place, slope: Table, history: History) -> Table:
        """L-BFGS, from the curvature at the start, or at a later place if the climb is long."""
        if self.passes >= self._next_measure:
            theta = np.vstack([(1 - point.theta.sum(axis=0)).clip(min=0), point.theta])
            variances = self.totals * theta * (1 - theta)
            fits = point.v.size * len(self.a) <= MAX_CURVATURES
            self._measure_curvature(variances if fits else variances.mean(axis=0, keepdims=True))

        def guess(q: Table) -> Table:
            step = q.reshape(len(self._inverses), -1, len(self.a)) @ self._inverses
            step = step.reshape(point.v.shape)
            return np.ravel(step - step.mean(axis=0))

        return quasi_newton(slope, history, guess, rescale=True)

    def moved(self, point: Place, step: Table) -> tuple[Place, Table]:
        """The effects have no bounds."""
        return self.at(point.v + step.reshape(point.v.shape)), step

    def _measure_curvature(self, variances: Table) -> None:
        """Invert sum_u variance[u] f(u) f(u)^T + l2 P, for each state of the child or for all."""
        penalty = max(self.l2, LEAST_PENALTY * self.totals.sum()) * self.p
        scaled = (self.features * spread for spread in np.sqrt(variances))
        self._inverses = np.linalg.inv([penalty + f @ f.T for f in scaled])
        self._next_measure = max(FIRST_PASSES, len(self.a) // 16, 3 * self.passes)
