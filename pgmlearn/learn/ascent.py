"""The line search of every gradient learner, and L-BFGS on top of it.

SciPy's optimisers cannot be paused between steps, as the driver and the widgets need, nor be told
the curvature that counts give for free.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

import numpy as np

from pgmlearn.model.network import Table

MEMORY = 20
# Armijo's rule: a step must gain at least this share of what the slope promises.
SUFFICIENT_GAIN = 1e-4

# Past moves s, oldest first, each with the fall y in the gradient along it.
History = Sequence[tuple[Table, Table]]


class Valued(Protocol):
    """A place at which the objective has been worked out."""

    @property
    def value(self) -> float: ...


Place = TypeVar("Place", bound=Valued)


class Surface(Protocol[Place]):
    """What a learner tells the climber about its objective."""

    def slope(self, point: Place) -> Table:
        """The gradient."""

    def direction(self, point: Place, slope: Table, history: History) -> Table:
        """The whole step to try, as a rule from `quasi_newton`."""

    def moved(self, point: Place, step: Table) -> tuple[Place, Table]:
        """Where a step leads once it is brought within any bounds, and the move really made."""


def lbfgs(surface: Surface[Place], point: Place, memory: int = MEMORY) -> Iterator[Place]:
    """Yield each iterate after `point`, until no step can raise the objective."""
    history: deque[tuple[Table, Table]] = deque(maxlen=memory)
    slope = surface.slope(point)
    while True:
        if found := line_search(surface, point, slope, surface.direction(point, slope, history)):
            point, move = found
            previous, slope = slope, surface.slope(point)
            if move @ (previous - slope) > 0:
                history.append((move, previous - slope))
            else:
                history.clear()
            yield point
        elif history:
            history.clear()
        else:
            return


def quasi_newton(
    slope: Table, history: History, guess: Callable[[Table], Table], rescale: bool = False
) -> Table:
    """The two-loop recursion. `guess` divides a gradient by a rough curvature.

    With `rescale`, it is made to agree in size with the curvature met on the last move.
    """
    q, shares = slope.copy(), []
    for s, y in reversed(history):
        bend = s.dot(y)
        shares.append((s.dot(q) / bend, bend))
        q -= shares[-1][0] * y
    q = guess(q)
    if rescale and history:
        s, y = history[-1]
        q *= s @ y / (y @ guess(y))
    for (s, y), (share, bend) in zip(history, reversed(shares), strict=True):
        q += (share - y.dot(q) / bend) * s
    return q


def line_search(
    surface: Surface[Place], point: Place, slope: Table, step: Table
) -> tuple[Place, Table] | None:
    """Halve the step until it gains enough. Return the new point and the move, if there is one."""
    rounding = np.spacing(abs(point.value) + 1)
    while slope @ step > rounding:
        trial, move = surface.moved(point, step)
        if (promise := slope @ move) <= rounding:
            break
        if trial.value >= point.value + SUFFICIENT_GAIN * promise:
            return trial, move
        step = step / 2
    return None
