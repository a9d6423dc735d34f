"""Gradient ascent by L-BFGS, from the start or after some steps of EM.

Rows must sum to 1, so the climb is over softmax logits, or over square roots. Either way, the chain
rule turns the gradient M[u, x] / theta[u, x] into a multiple of the surplus
M[u, x] - theta[u, x] M[u], where M includes any pseudo-counts.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from pgmlearn.arguments import check_count
from pgmlearn.learn.ascent import History, lbfgs, quasi_newton
from pgmlearn.learn.driver import Step
from pgmlearn.learn.parameters.em import em_update
from pgmlearn.learn.parameters.objective import Iterate, Objective, network_steps
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.network import BayesianNetwork, Table, Tables

EM_ITER = 5
MAX_LOGIT_STEP = 3.0


def gradient_steps(
    start: BayesianNetwork, data: Dataset, prior: Tables | None = None
) -> Iterator[Step[BayesianNetwork]]:
    """Yield the start, then each L-BFGS iterate, until no step can raise the objective."""
    return network_steps(gradient_points, start, data, prior)


def hybrid_steps(
    start: BayesianNetwork, data: Dataset, prior: Tables | None = None, em_iter: int = EM_ITER
) -> Iterator[Step[BayesianNetwork]]:
    """Yield the start, `em_iter` steps of EM, which is fast far from the top, then L-BFGS."""
    return network_steps(partial(hybrid_points, em_iter=em_iter), start, data, prior)


@dataclass
class _Logits:
    """The surface over eta, where theta[u] = softmax(eta[u]).

    The curvature along eta[u, x] is about M[u, x], which differs a millionfold between entries. So
    each direction starts from gradient / counts: the same as scaling by 1 / sqrt(counts).
    """

    objective: Objective

    def slope(self, point: Iterate) -> Table:
        return point.mass - point.theta * self.objective.row_totals(point.mass)

    def direction(self, point: Iterate, slope: Table, history: History) -> Table:
        # The counts found or those predicted, whichever are more, stand in for the curvature.
        curvature = np.maximum(point.mass, point.mass - slope)

        def guess(q: Table) -> Table:
            bounded = q.clip(-MAX_LOGIT_STEP * curvature, MAX_LOGIT_STEP * curvature)
            return np.divide(bounded, curvature, out=np.zeros_like(q), where=curvature > 0)

        return quasi_newton(slope, history, guess).clip(-MAX_LOGIT_STEP, MAX_LOGIT_STEP)

    def moved(self, point: Iterate, step: Table) -> tuple[Iterate, Table]:
        # A row that no case bears on becomes uniform, as it does under EM.
        theta = point.theta * (self.objective.row_totals(point.mass) > 0)
        return self.objective.at(self.objective.normalised(theta * np.exp(step))), step


class _Roots(_Logits):
    """The surface over sqrt(theta). An entry that is 0 has no slope, and stays 0.

    With hidden variables and no prior, many entries belong at 0. A logit would have to go to minus
    infinity. For a root, 0 is an ordinary point, with about the same curvature as the rest.
    """

    def slope(self, point: Iterate) -> Table:
        return 2 * super().slope(point) / np.sqrt(np.where(point.theta > 0, point.theta, 1))

    def direction(self, point: Iterate, slope: Table, history: History) -> Table:
        rows = self.objective.row_totals(point.mass)
        # The curvature for complete data, and for up to one more case: a row that is all but
        # unused would otherwise leap, and spoil the step for the rest.
        more = point.mass / np.where(point.theta > 0, point.theta, 1) + min(1, rows.max() / 1000)
        return quasi_newton(slope, history, lambda q: q / (2 * (rows + more)), rescale=True)

    def moved(self, point: Iterate, step: Table) -> tuple[Iterate, Table]:
        theta = self.objective.normalised((np.sqrt(point.theta) + step) ** 2)
        return self.objective.at(theta), np.sqrt(theta) - np.sqrt(point.theta)


def hybrid_points(
    objective: Objective, point: Iterate, em_iter: int = EM_ITER, surface: type[_Logits] = _Logits
) -> Iterator[Iterate]:
    """`hybrid_steps` on vectors."""
    yield point
    # A zero entry has no logit. If the prior forbids one, an EM step lifts it.
    for _ in range(max(check_count("em_iter", em_iter), point.value == -np.inf)):
        point = em_update(objective, point)
        yield point
    yield from lbfgs(surface(objective), point)


gradient_points = partial(hybrid_points, em_iter=0)
finished_em_points = partial(hybrid_points, em_iter=50, surface=_Roots)
