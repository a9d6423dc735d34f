"""Where the disease lies: the gradient by the shared theta, its two learners, and its maximum.

Theta is that of `Slide`. All of these concern ln L. The LOD can peak a little elsewhere, because
fractions with a fixed sum do not quite keep the flanking loci a fixed distance apart.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.inheritance import crossover_table
from pgmlearn.learn.driver import MAX_ITER, Fit, Progress
from pgmlearn.learn.linkage.likelihood import partials, planned
from pgmlearn.learn.linkage.lods import Slide, lod_curve
from pgmlearn.learn.parameters.tie_kinds import TiedParameter
from pgmlearn.learn.parameters.tied_fit import Method, TiedPoint, TiedProblem
from pgmlearn.learn.restarts import Starts
from pgmlearn.model.network import Table, Tables
from pgmlearn.pedigree import Pedigree

GRID_POINTS = 41
# ln L is flat at its top, so theta is only good to about the square root of this.
TOLERANCE = 1e-14
EQUALLY_HIGH = 1e-9


class Maximum(NamedTuple):
    """The best theta. `ties` lists the other maxima that are as high.

    If `flat`, every theta is as good as any other, and this one is just the pedigree's own.
    """

    theta: float
    ln_likelihood: float
    lod: float
    on_boundary: bool
    ties: tuple[float, ...]
    flat: bool


def gradient(
    pedigree: Pedigree, thetas: Sequence[float] | None = None, locus: str | None = None
) -> float:
    """d ln L / d theta. It is one-sided at a bound, and NaN where the data are impossible.

    Between two loci, with n meioses and R expected recombinations in each interval, it equals
    R1 / theta - (n - R1) / (1 - theta) - R2 / (c - theta) + (n - R2) / (1 - c + theta).
    """
    return float(Slide(pedigree, locus).along(partials(pedigree, thetas)))


def em_step(
    pedigree: Pedigree, thetas: Sequence[float] | None = None, locus: str | None = None
) -> float:
    """The theta at which the gradient's formula is zero, with R1 and R2 held as they are now."""
    slide = Slide(pedigree.with_thetas(thetas), locus)
    problem = _problem(slide)
    return float(problem.m_step(problem.at([_start(slide, slide.theta)]))[0])


def fit_theta(
    pedigree: Pedigree,
    method: Method = "em",
    start: float | None = None,
    locus: str | None = None,
    *,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    progress: Progress = True,
) -> Fit[float]:
    """Climb to a local maximum of ln L by "em" or "gradient" ascent. The fit's model is theta.

    Without a `start`, it begins at the highest point of a grid.
    """
    slide = Slide(pedigree, locus)
    problem = _problem(slide)
    if start is None:
        grid = np.linspace(slide.low, slide.high, GRID_POINTS)[1:-1]
        start = float(grid[planned(pedigree)(slide.maps(grid)).argmax()])
    first = [_start(slide, start)]

    def nudge(point: TiedPoint) -> list[Table] | None:
        """In the dip between two peaks the slope is zero too, and no learner moves."""
        stayed = abs(point.values[0] - start) <= 1e-9
        return [np.array(start + (slide.high - start) / 100)] if stayed else None

    starts = Starts(first, draw=lambda: first, nudge=nudge)
    return problem.climb(starts, method, 0, max_iter, tolerance, progress)


def best_theta(pedigree: Pedigree, locus: str | None = None) -> Maximum:
    """The highest of the two bounds and of every peak that a grid of gradients brackets."""
    from scipy.optimize import brentq

    slide, likelihood = Slide(pedigree, locus), planned(pedigree)

    def scan(thetas: Sequence[float]) -> tuple[Table, Table]:
        log_l, slopes = likelihood.derivatives(slide.maps(thetas))
        return log_l, slide.along(slopes)

    # The grid stops just short of the bounds, where ln L may be -inf or level by symmetry.
    span = slide.high - slide.low
    grid = (slide.low + span * np.linspace(0, 1, GRID_POINTS).clip(1e-7, 1 - 1e-7)).tolist()
    heights, slopes = scan(grid)
    if heights.max() == -np.inf:
        raise PgmError(_NEEDS_A_CROSSOVER)
    flat = bool(np.ptp(heights) <= EQUALLY_HIGH)
    candidates = [slide.theta] if flat else [slide.low, slide.high]
    known = dict(zip(grid, slopes.tolist(), strict=True))

    def slope(theta: float) -> float:
        return known[theta] if theta in known else float(scan([theta])[1][0])

    for left, right in pairwise(grid):
        if not flat and slope(left) > 0 >= slope(right):
            candidates.append(brentq(slope, left, right, xtol=1e-12))
    curve = lod_curve(pedigree, candidates, locus)
    best: list[int] = []
    for i in np.flatnonzero(curve.ln_likelihoods >= curve.ln_likelihoods.max() - EQUALLY_HIGH):
        # Rounding can make a false peak on the level ground beside a bound.
        if all(abs(candidates[i] - candidates[j]) > span / (GRID_POINTS - 1) for j in best):
            best.append(int(i))
    first, *others = sorted(best, key=candidates.__getitem__)
    return Maximum(
        theta=candidates[first],
        ln_likelihood=float(curve.ln_likelihoods[first]),
        lod=float(curve.lods[first]),
        on_boundary=candidates[first] in (slide.low, slide.high),
        ties=tuple(candidates[i] for i in others),
        flat=flat,
    )


_NEEDS_A_CROSSOVER = (
    "The data need a crossover in an interval whose recombination fraction is 0, "
    "so their likelihood is zero. Give that interval a positive fraction."
)


def _problem(slide: Slide) -> TiedProblem[float]:
    if slide.low == slide.high:
        raise PgmError(f"{slide.locus} has no room to move: θ can only be {slide.low:g}.")
    likelihood = planned(slide.pedigree)

    def tables(theta: float) -> Tables:
        """The table named str(j) is shared by all the selectors of interval j."""
        return {str(j): crossover_table(fraction) for j, fraction in enumerate(slide.map(theta))}

    def by_entry(tables: Tables) -> tuple[float, Tables]:
        log_l, derivatives = likelihood.by_entry(np.array([[x[0, 1] for x in tables.values()]]))
        return log_l, dict(zip(tables, derivatives, strict=True))

    tie = TiedParameter(tables, slide.low, slide.high)
    return TiedProblem([tie], by_entry, model=lambda point: float(point.values[0]))


def _start(slide: Slide, theta: float) -> Table:
    if not slide.low < theta < slide.high:
        raise PgmError(
            f"Start strictly between {slide.low:g} and {slide.high:g}, not at {theta:g}."
        )
    if planned(slide.pedigree)(slide.maps([theta]))[0] == -np.inf:
        raise PgmError(_NEEDS_A_CROSSOVER)
    return np.array(theta)
