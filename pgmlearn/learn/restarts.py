"""How many starts to try when an objective has several maxima, and how to get off a saddle."""

import heapq
import logging
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Generic, TypeVar, cast

from pgmlearn.arguments import check_count
from pgmlearn.learn.driver import Driver, Fit, Model, Progress, Run, Step

Start = TypeVar("Start")

# This many restarts go to their end. If all reach the best, there is nothing to search for.
SCOUTS = 4
# If not, many more starts get a few iterations each, and the highest of them go on to their end.
ENTRANTS = 40
TRIAL_ITERATIONS = 12
FINALISTS = 5
# A run may be given up if this many more laps, each gaining as its last did, would leave it behind.
LAP = 40
LAPS_TO_CATCH_UP = 5
# Relative to the objective: runs that end this close have found the same maximum.
SAME_MAXIMUM = 1e-6


@dataclass(frozen=True)
class Starts(Generic[Start, Model]):
    """Where a learner's runs begin.

    draw: gives a random start for each restart.
    rugged: whether several maxima are to be expected, so that the default is to restart.
    nudge: gives a random start close beside a model. It is needed if `first` may be symmetric,
        and may give None for a model that cannot be a saddle.
    """

    first: Start
    draw: Callable[[], Start]
    rugged: bool = False
    nudge: Callable[[Model], Start | None] | None = None


def restarted_fit(
    climb: Callable[[Start], Iterable[Step[Model]]],
    starts: Starts[Start, Model],
    restarts: int | None,
    max_iter: int,
    tolerance: float,
    progress: Progress,
    give_up: bool = False,
) -> Fit[Model]:
    """The best of the first run and of `restarts` more; for None, of as many as seem needed.

    A symmetric start converges to a saddle, which only a nudge tells from a maximum. If the nudged
    run ends higher, it takes the first run's place. With `give_up`, the default restarts drop a
    run that is too far behind to win.
    """
    if restarts is not None:
        check_count("restarts", restarts)
    with Driver(max_iter, tolerance, progress) as driver:

        def same(a: Run[Model], b: Run[Model]) -> bool:
            gap, size = abs(a.trace[-1] - b.trace[-1]), max(1.0, abs(a.trace[-1]))
            return gap <= size * max(SAME_MAXIMUM, 10 * tolerance)

        first = driver.follow(Run(climb(starts.first)))
        draw, rugged, nudge = starts.draw, starts.rugged, starts.nudge
        if nudge and not first.converged:
            rugged = False  # a given start that is cut short is wanted for its own path
        elif nudge and (near := nudge(end := first.model)) is not None:
            beside = driver.follow(Run(climb(near)))
            if beside.trace[-1] > first.trace[-1] and not same(beside, first):
                first = beside
                if restarts is None and not rugged:
                    # Other ways off the saddle keep whatever meaning the start did have.
                    draw, rugged = lambda: cast(Start, nudge(end)), True

        further = SCOUTS * rugged if restarts is None else restarts
        runs = [first]

        def enter(run: Run[Model]) -> None:
            record = max(rival.trace[-1] for rival in runs)
            runs.append(_chase(driver, run, record if give_up and restarts is None else -math.inf))

        for _ in range(further):
            enter(Run(climb(draw())))
        tried, best = len(runs), reduce(driver.better, runs)
        finished = best.converged or best.trace[-1] == -math.inf
        if restarts is None and finished and not all(same(best, run) for run in runs[1:]):
            trials = (driver.follow(Run(climb(draw())), TRIAL_ITERATIONS) for _ in range(ENTRANTS))
            for finalist in heapq.nlargest(FINALISTS, trials, key=lambda run: run.trace[-1]):
                enter(finalist)
            tried, best = tried + ENTRANTS, reduce(driver.better, runs)

    # The earliest run to reach the maximum names the hidden states, so a given start keeps its own.
    alike = [run for run in runs if same(best, run)]
    best = next((run for run in alike if run.converged), best)
    fit = Fit(best.model, tuple(best.trace), best.converged)
    fit.starts, fit.times_found = tried, len(alike)
    if progress is True and fit.caution:
        logging.getLogger("pgmlearn").warning(fit.caution)
    return fit


def _chase(driver: Driver, run: Run[Model], record: float) -> Run[Model]:
    """Follow a run to its end, or until it is too slow to reach the record."""
    while not driver.follow(run, len(run.trace) + LAP).ended:
        if record - run.trace[-1] > LAPS_TO_CATCH_UP * (run.trace[-1] - run.trace[-LAP]):
            break
    return run
