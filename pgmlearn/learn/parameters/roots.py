"""What finishes a long run of EM: L-BFGS on phi, where theta[u, x] = phi[u, x]^2 / |phi[u]|^2.

With hidden variables and no prior, many entries belong at 0, and EM takes thousands of iterations
to bring them there or to call them back. A logit would have to go to minus infinity. For a square
root, 0 is an ordinary point, and the curvature is about the same there as anywhere in its row.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from pgmlearn.learn.ascent import History, lbfgs, quasi_newton
from pgmlearn.learn.parameters.em import em_points
from pgmlearn.learn.parameters.objective import Objective, Point
from pgmlearn.model.network import Table

EM_ALONE = 50


def finished_em_points(objective: Objective, start: Point) -> Iterator[Point]:
    """The start, `EM_ALONE` steps of EM, and then L-BFGS until no step can raise the objective."""
    for point in islice(em_points(objective, start), EM_ALONE + 1):
        yield point
    for place in lbfgs(_Roots(objective), _Place(np.sqrt(point.theta), point.value, point)):
        yield place.point


class _Place(NamedTuple):
    phi: Table
    value: float
    point: Point


class _Roots:
    """The objective as a surface over phi. An entry that is 0 has no slope, and stays 0."""

    def __init__(self, objective: Objective) -> None:
        self.objective = objective

    def slope(self, place: _Place) -> Table:
        theta, _, mass = place.point
        surplus = mass - theta * self.objective.row_totals(mass)
        return 2 * surplus / np.where(theta > 0, place.phi, 1)

    def direction(self, place: _Place, slope: Table, history: History) -> Table:
        theta, _, mass = place.point
        rows = self.objective.row_totals(mass)
        # The curvature for complete data, and for up to one more case: a row that is all but
        # unused would otherwise leap, and spoil the step for the rest.
        curvature = rows + mass / np.where(theta > 0, theta, 1) + min(1, rows.max() / 1000)
        inverse = self.objective.row_totals(place.phi**2) / (2 * curvature)
        return quasi_newton(slope, history, lambda q: q * inverse, rescale=True)

    def moved(self, place: _Place, step: Table) -> tuple[_Place, Table]:
        phi = place.phi + step
        point = self.objective.at(self.objective.normalised(phi**2))
        return _Place(phi, point.value, point), step
