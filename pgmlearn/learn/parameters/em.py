"""Expectation maximisation, and SQUAREM, which extrapolates along its path."""

from collections.abc import Iterator

import numpy as np

from pgmlearn.learn.driver import Step
from pgmlearn.learn.parameters.objective import Iterate, Objective, network_steps
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.network import BayesianNetwork, Table, Tables

# The most by which one extrapolation may change the logarithm of an entry.
MAX_LOG_CHANGE = 10.0


def em_steps(
    start: BayesianNetwork, data: Dataset, prior: Tables | None = None
) -> Iterator[Step[BayesianNetwork]]:
    """Yield the start, then each EM iterate: theta[u, x] proportional to M[u, x] + alpha[u, x].

    The objective, log P(D | theta) + sum alpha log theta, never falls. With a prior, the
    likelihood alone may. Without one, an entry that starts at 0 stays 0.
    """
    return network_steps(em_points, start, data, prior)


def em_points(objective: Objective, point: Iterate) -> Iterator[Iterate]:
    """`em_steps` on vectors."""
    while True:
        yield point
        point = em_update(objective, point)


def em_update(objective: Objective, point: Iterate) -> Iterate:
    """The M-step from this point's expected counts, and the E-step at the result."""
    return objective.at(objective.normalised(point.mass))


def squarem_steps(
    start: BayesianNetwork, data: Dataset, prior: Tables | None = None
) -> Iterator[Step[BayesianNetwork]]:
    """Yield the start, then each cycle of SQUAREM (Varadhan and Roland 2008), on log theta.

    A cycle takes two EM steps, leaps along the curve through them, and settles with a third.
    A leap that lands too low is dropped, so the objective never falls.
    """
    return network_steps(squarem_points, start, data, prior)


def squarem_points(objective: Objective, point: Iterate) -> Iterator[Iterate]:
    """`squarem_steps` on vectors."""
    longest = 1.0
    while True:
        yield point
        first = em_update(objective, point)
        second = objective.normalised(first.mass)
        leap, length = _extrapolate(point.theta, first, second, longest)
        landed = objective.at(objective.normalised(leap))
        if landed.value >= first.value:
            point = em_update(objective, landed)
            longest *= 4 if length == longest else 1
        else:
            point, longest = objective.at(second), max(1.0, length / 4)


def _extrapolate(
    start: Table, first: Iterate, second: Table, longest: float
) -> tuple[Table, float]:
    """log theta = log theta0 + 2 s r + s^2 v, with s = |r| / |v|. At s = 1 it is the second step.

    r and v are the first and second differences, and the norms weigh each entry by its mass.
    """
    live = (start > 0) & (first.theta > 0) & (second > 0)
    r = np.log(first.theta[live]) - np.log(start[live])
    v = np.log(second[live]) - np.log(first.theta[live]) - r
    speed, bend = float(first.mass[live] @ r**2), float(first.mass[live] @ v**2)
    s = longest if speed >= longest**2 * bend else max(1.0, (speed / bend) ** 0.5)
    beyond = 2 * (s - 1) * r + (s**2 - 1) * v
    leap = second.copy()
    leap[live] *= np.exp(beyond.clip(-MAX_LOG_CHANGE, MAX_LOG_CHANGE))
    return leap, s if speed else 1.0
