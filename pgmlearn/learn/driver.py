"""The one loop that runs every iterative learner: stopping, the choice among runs, and progress.

A learner is a generator of `Step`s, the first being its starting point. Its objective must never
fall. It may go on for ever, or return when it can do no better: with False, if it is stuck short of
its own goal. The model can be of any type.

>>> def halving(x):
...     for passes in itertools.count(1):
...         yield Step(x, objective=-x * x, passes=passes)
...         x /= 2
>>> fit = best_fit([halving(8.0)])
>>> fit.converged, fit.trace[:3], round(fit.model, 4)
(True, (-64.0, -16.0, -4.0), 0.0)
"""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from pgmlearn.arguments import check_amount, check_count
from pgmlearn.errors import PgmError
from pgmlearn.wording import counted

Model = TypeVar("Model")
Other = TypeVar("Other")

MAX_ITER = 5000
TOLERANCE = 1e-10
# Steps in a row that must pass the stopping rule.
PATIENCE = 3
# Relative to the objective: a gain that is only rounding, and a fall that cannot be.
ROUNDING = 1e-15
WORST_FALL = 1e-9
SECONDS_BEFORE_BAR = 2.0


class Step(NamedTuple, Generic[Model]):
    """One iterate, its objective, and the passes of inference over the data used so far."""

    model: Model
    objective: float
    passes: int


class DeadEnd(Exception):
    """A learner raises this to disown its run, whose trace then ends in -inf."""


class _Outcome(NamedTuple, Generic[Model]):
    model: Model
    trace: tuple[float, ...]
    converged: bool


class _NotTheModel(PgmError, AttributeError):
    """A fit was used in place of its model."""


class Fit(_Outcome[Model]):
    """The best run's last model, and its objective at the start and after each iteration.

    `converged` is false if the iterations ran out first. Beside these three, a learner that
    restarts records how many `starts` it tried, and the `times_found` of the best maximum.
    """

    starts = 1
    times_found = 1

    @property
    def caution(self) -> str:
        """A sentence if the best maximum was found only once in several tries, or else ""."""
        if not (self.converged and self.times_found == 1 < self.starts):
            return ""
        return (
            f"The best maximum was found only once in {self.starts} starts, so a higher one may "
            "exist. Try another seed, or more restarts."
        )

    def holding(self, model: Other, *more: float) -> "Fit[Other]":
        """The same fit with its model in another form, and any more objectives on its trace."""
        fit = Fit(model, (*self.trace, *more), self.converged)
        fit.starts, fit.times_found = self.starts, self.times_found
        return fit

    if not TYPE_CHECKING:  # or every name would pass for an attribute

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or not hasattr(self.model, name):
                raise AttributeError(f"'Fit' object has no attribute {name!r}")
            raise _NotTheModel(f"A Fit has no .{name}, but its model has. Give its .model.")

    def __repr__(self) -> str:
        trace = f"<{counted(len(self.trace), 'value')}, ending at {self.trace[-1]:.8g}>"
        return f"Fit(model={self.model!r}, trace={trace}, converged={self.converged})"


# True shows a bar once a fit has run for a while in a terminal or notebook; a function gets steps.
Progress = bool | Callable[[Step[Any]], object]


class Run(Generic[Model]):
    """A learner's steps, and how far they have been followed."""

    model: Model = None  # type: ignore[assignment]

    def __init__(self, steps: Iterable[Step[Model]]) -> None:
        self.steps, self.trace = iter(steps), list[float]()
        self.ended = self.converged = False


class Driver:
    """Follows runs under one stopping rule and one progress bar. Use it in a `with` block."""

    def __init__(
        self, max_iter: int, tolerance: float, progress: Progress, monotone: bool = True
    ) -> None:
        self.max_iter = check_count("max_iter", max_iter)
        self.tolerance = check_amount("tolerance", tolerance)
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise PgmError(f"progress must be True, False or a function, not {progress!r}.")
        self.progress, self.monotone = progress, monotone
        self._started, self._seen = time.monotonic(), 0
        self._bar: Any = None

    def __enter__(self) -> "Driver":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def follow(self, run: Run[Model], iterations: float = math.inf) -> Run[Model]:
        """Go on until the run ends, or pause it once it has made this many iterations."""
        while not run.ended and len(run.trace) <= iterations:
            try:
                step = next(run.steps)
            except StopIteration as stop:
                run.ended, run.converged = True, stop.value is not False
                break
            except DeadEnd:
                run.trace.append(-math.inf)
                run.ended = True
                break
            previous = run.trace[-1] if run.trace and self.monotone else -math.inf
            # Written so that NaN fails too.
            if not step.objective >= previous - WORST_FALL * max(1.0, abs(previous)):
                raise ArithmeticError(
                    f"The objective went from {previous} to {step.objective} at iteration "
                    f"{len(run.trace)}. It must never fall, so the learner's step is wrong."
                )
            run.model = step.model
            run.trace.append(float(step.objective))
            self._report(step)
            run.converged = has_converged(run.trace, self.tolerance)
            run.ended = run.converged or len(run.trace) > self.max_iter
        return run

    def better(self, best: Run[Model], run: Run[Model]) -> Run[Model]:
        """The higher run. Of two within the tolerance of each other, the first that converged."""
        if math.isclose(run.trace[-1], best.trace[-1], rel_tol=self.tolerance):
            return run if run.converged and not best.converged else best
        return run if run.trace[-1] > best.trace[-1] else best

    def _report(self, step: Step[Any]) -> None:
        self._seen += 1
        if callable(self.progress):
            self.progress(step)
        elif self._bar is not None:
            self._bar.set_postfix_str(f"objective {step.objective:,.4f}", refresh=False)
            self._bar.update()
        elif self.progress and time.monotonic() - self._started > SECONDS_BEFORE_BAR:
            from tqdm.auto import tqdm

            # disable=None keeps the bar out of pipes and log files.
            self._bar = tqdm(
                desc="Fitting", unit=" steps", initial=self._seen, leave=False, disable=None
            )


def best_fit(
    runs: Iterable[Iterable[Step[Model]]],
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    progress: Progress = True,
    *,
    monotone: bool = True,
) -> Fit[Model]:
    """Follow each run until it converges or has made `max_iter` iterations. Keep the highest.

    Only a stochastic learner, which is not `monotone`, may let its objective fall.
    """
    best: Run[Model] | None = None
    with Driver(max_iter, tolerance, progress, monotone) as driver:
        for run in map(driver.follow, map(Run, runs)):
            best = driver.better(best or run, run)
    if best is None:
        raise PgmError("There is no run to follow.")
    return Fit(best.model, tuple(best.trace), best.converged)


def viewing(progress: Progress, view: Callable[[Any], object]) -> Progress:
    """For steps that hold a learner's working state: show a watcher `view(state)` in its place.

    So no model is built for a step that nobody looks at.
    """
    if not callable(progress):
        return progress
    return lambda step: progress(step._replace(model=view(step.model)))


def has_converged(trace: Sequence[float], tolerance: float = TOLERANCE) -> bool:
    """Whether all that is still to be gained is within `tolerance` of the objective's size.

    Gains that shrink by a ratio r add up to gain / (1 - r). A small gain alone is not enough: on
    the plateau beside a saddle the gains are tiny too, but they grow.
    """
    gains = [after - before for before, after in itertools.pairwise(trace[-PATIENCE - 2 :])]
    if not (gains and tolerance and math.isfinite(trace[-1])):
        return False
    size = max(1.0, abs(trace[-1]))
    if all(gain <= ROUNDING * size for gain in gains[-2:]):
        return True
    return len(gains) > PATIENCE and all(
        earlier > 0 and gain < tolerance * size * (1 - gain / earlier)
        for earlier, gain in itertools.pairwise(gains)
    )
