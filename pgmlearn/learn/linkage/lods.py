"""LOD scores: how much better the data fit a locus on the map than off it, as a power of ten."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pgmlearn.errors import PgmError
from pgmlearn.learn.linkage.likelihood import one_map, planned
from pgmlearn.model.memory import chunks
from pgmlearn.model.network import Table
from pgmlearn.pedigree import Pedigree

TWO_POINT_THETAS = (0.0, 0.001, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5)
MAPS_AT_ONCE = 64


class Curve(NamedTuple):
    """Scores at several values of one recombination fraction. Impossible data score -inf."""

    thetas: Table
    lods: Table
    ln_likelihoods: Table


class Slide:
    """The maps that arise when one locus, by default the disease, moves and the others stay.

    Between two loci, theta is the fraction on its left and c - theta that on its right, where c
    is their present sum. At an end of the map, theta is its one fraction, from 0 to 1/2.
    """

    def __init__(self, pedigree: Pedigree, locus: str | None = None) -> None:
        position = _position(pedigree, locus)
        self.pedigree, self.locus = pedigree, pedigree.locus_names[position]
        self.intervals = [j for j in (position - 1, position) if 0 <= j < len(pedigree.thetas)]
        self.theta = pedigree.thetas[self.intervals[0]]
        self.total = None
        self.low, self.high = 0.0, 0.5
        if len(self.intervals) == 2:
            # Rounded, so that 0.1 and 0.2 sum to the 0.3 that one would type.
            self.total = float(f"{sum(pedigree.thetas[j] for j in self.intervals):.15g}")
            self.low, self.high = max(0.0, self.total - 0.5), min(self.total, 0.5)

    def map(self, theta: float) -> list[float]:
        """Every interval's fraction."""
        if not self.low - 1e-12 <= theta <= self.high + 1e-12:
            raise PgmError(f"θ is {theta:g}, but here it runs from {self.low:g} to {self.high:g}.")
        thetas = list(self.pedigree.thetas)
        moved = [theta] if self.total is None else [theta, self.total - theta]
        for j, fraction in zip(self.intervals, moved, strict=True):
            thetas[j] = min(max(float(fraction), 0.0), 0.5)
        return thetas

    def maps(self, thetas: Iterable[float]) -> Table:
        """A row of fractions for each theta."""
        return np.array([self.map(theta) for theta in thetas])

    def along(self, partials: Table) -> Table:
        """d / d theta, from the derivatives by each interval's fraction (the first axis)."""
        first, *second = partials[self.intervals]
        return first - sum(second)


def lod(
    pedigree: Pedigree, thetas: Sequence[float] | None = None, locus: str | None = None
) -> float:
    """log10 L - log10 L_unlinked, using every locus.

    In L_unlinked the locus (by default the disease) is inherited independently of the others,
    which keep their distances: its two intervals become one, of a + b - 2ab.
    """
    return float(_scores(pedigree, one_map(pedigree, thetas), locus)[0][0])


def lod_curve(
    pedigree: Pedigree, thetas: ArrayLike | None = None, locus: str | None = None
) -> Curve:
    """The multipoint LOD as the locus slides (see `Slide`); by default at 11 even steps."""
    slide = Slide(pedigree, locus)
    if thetas is None:
        thetas = np.unique(np.linspace(slide.low, slide.high, 11))
    values = np.array(thetas, dtype=np.float64).ravel()
    if not len(values):
        raise PgmError("A LOD curve needs at least one value of θ.")
    return Curve(values, *_scores(pedigree, slide.maps(values), locus))


def two_point(
    pedigree: Pedigree, marker: str, thetas: ArrayLike = TWO_POINT_THETAS, locus: str | None = None
) -> Curve:
    """log10 L(theta) - log10 L(1/2), with only the locus and one marker."""
    name = pedigree.locus_names[pedigree.position(locus)]
    if marker == name:
        raise PgmError(f"A two-point score compares {name} with another locus, not with itself.")
    return lod_curve(pedigree.select([name, marker]), thetas, name)


def _scores(pedigree: Pedigree, maps: Table, locus: str | None) -> tuple[Table, Table]:
    """The LOD and ln L on each map."""
    position, likelihood = _position(pedigree, locus), planned(pedigree)
    parts = [likelihood.with_baseline(maps[x], position) for x in chunks(len(maps), MAPS_AT_ONCE)]
    linked, unlinked = np.concatenate(parts, axis=1)
    impossible = np.full(len(maps), -np.inf)
    log_ratio = np.subtract(linked, unlinked, out=impossible, where=linked > -np.inf)
    return log_ratio / math.log(10), linked


def _position(pedigree: Pedigree, locus: str | None) -> int:
    if len(pedigree.loci) < 2:
        raise PgmError(
            f"Linkage needs two loci or more, but there is only {pedigree.loci[0].name}."
        )
    return pedigree.position(locus)
