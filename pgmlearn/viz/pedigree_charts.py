"""Pedigree charts in the usual symbols, and LOD curves."""

from __future__ import annotations

from collections.abc import Mapping
from graphlib import TopologicalSorter
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.pedigree import Disease, Family, Haplotypes, Pedigree, Person, Status
from pgmlearn.viz.style import COLORS, figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_PEOPLE = 300

# Lengths are in units of the least distance between two neighbours.
INCHES_PER_UNIT = 0.62
RADIUS = 0.2
CELL_WIDTH, CELL_HEIGHT = 0.29, 0.27
BELOW_SYMBOL = 0.3
BETWEEN_GENERATIONS = 0.8
MARGIN = 0.6

SYMBOLS = {"male": (4, 0.5, 1.35), "female": (48, 0, 1), "unknown": (4, 0, 1.2)}  # as polygons
INK = COLORS["ink"]
# Founders' haplotypes take these in turn. Only those with the disease allele are orange.
TINTS = ["#A9D6F5", "#D5DAE0", "#9FDEC6", "#C3BFF0", "#F5EE9E", "#7FB5D9", "#EBCFE3", "#CDE39B"]
DISEASE_TINTS = ["#F7B24F", "#F4977A", "#FBD9A5"]


def pedigree_chart(
    pedigree: Pedigree,
    haplotypes: Haplotypes | None = None,
    family: str | int | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw one family, with its genotypes or else with these haplotypes.

    Squares are men, circles women, and filled symbols affected; "?" is an unknown status, and a
    double line joins relatives. Of each pair of haplotypes the paternal one is on the left. An
    allele has the colour of the founder's haplotype that it comes from, and × marks a crossover.
    """
    from pgmlearn.viz.pedigree_layout import layout, lines_between

    chosen = pedigree.family(family)
    if len(chosen.people) > MAX_PEOPLE:
        raise TooLargeError(
            f"Family {chosen.id} has {len(chosen.people)} people; a chart holds {MAX_PEOPLE}."
        )
    if haplotypes is not None:
        _check_haplotypes(pedigree, chosen, haplotypes)
    rows = [j for j, x in enumerate(pedigree.loci) if haplotypes or not isinstance(x, Disease)]
    depth = BELOW_SYMBOL + len(rows) * CELL_HEIGHT
    pitch = depth + BETWEEN_GENERATIONS + RADIUS
    at = {who: (x, generation * pitch) for who, (x, generation) in layout(chosen).items()}
    labels = [pedigree.loci[j].name for j in rows]
    left = -MARGIN - 0.115 * max(map(len, labels), default=0)
    right, bottom = np.max(list(at.values()), axis=0) + np.array([MARGIN, depth + 0.1])
    pen = _Pen(ax, left, right, -MARGIN, bottom, title)

    for path in lines_between(chosen, at):
        pen.line(path)
    tints = _tints(pedigree, chosen, haplotypes) if haplotypes else {}
    for person in chosen.people:
        x, y = at[person.id]
        _draw_symbol(pen, pedigree, person, x, y)
        top = y + BELOW_SYMBOL
        if haplotypes:
            _draw_haplotypes(pen, pedigree, person, haplotypes, tints[person.id], x, top)
        else:
            for row, j in enumerate(rows):
                pen.text(x, top + (row + 0.5) * CELL_HEIGHT, str(person.phenotypes[j] or "–"))
    for y in {y for _, y in at.values()}:
        for row, label in enumerate(labels):
            middle = y + BELOW_SYMBOL + (row + 0.5) * CELL_HEIGHT
            pen.text(-MARGIN, middle, label, size=8, ha="right", color=COLORS["grey"])
    return _finished(pen.ax.figure, own=ax is None)


def lod_plot(
    thetas: ArrayLike,
    lods: ArrayLike | Mapping[str, ArrayLike],
    at: float | None = None,
    title: str | None = None,
    xlabel: str = "Recombination fraction θ",
    ax: Axes | None = None,
) -> Figure:
    """Plot one LOD curve or {label: curve}, with a vertical line `at` some θ.

    A triangle on the lower edge marks a score of minus infinity. The customary thresholds, 3 for
    linkage and −2 against it, are drawn when a curve comes near them.
    """
    axes: Any = ax or figure()[1]
    x = np.asarray(thetas, dtype=float)
    curves = lods if isinstance(lods, Mapping) else {"": lods}
    lines, finite = [], [0.0]
    for values in curves.values():
        y = np.asarray(values, dtype=float)
        if y.shape != x.shape:
            raise PgmError(f"There are {x.size} values of θ, but {y.size} LOD scores.")
        lines += axes.plot(x, np.where(np.isfinite(y), y, np.nan))
        finite += y[np.isfinite(y)].tolist()
        if len(impossible := x[y == -np.inf]):
            edge, color = axes.get_xaxis_transform(), lines[-1].get_color()
            low = np.full(len(impossible), 0.02)
            axes.plot(impossible, low, "v", color=color, transform=edge, clip_on=False)
            for theta in impossible[[0, -1]] if len(impossible) > 1 else impossible:
                axes.text(theta, 0.06, "−∞", ha="center", transform=edge)
    rule = {"color": COLORS["grey"], "linewidth": 0.8, "zorder": 1}
    axes.axhline(0, linestyle="-", **rule)
    for threshold in (3, -2):
        if min(finite) - 1 < threshold < max(finite) + 1:
            axes.axhline(threshold, linestyle=":", **rule)
    if at is not None:
        axes.axvline(at, color=COLORS["red"], linestyle="-", linewidth=1.2)
    if isinstance(lods, Mapping):
        for label in axes.legend(lines, list(lods)).get_texts():
            label.set_parse_math(False)
    axes.set_xlabel(xlabel, parse_math=False)
    axes.set_ylabel("LOD score")
    axes.set_title(title or "", parse_math=False)
    return _finished(axes.figure, own=ax is None)


def _finished(fig: Figure, own: bool) -> Figure:
    """Take our own figure off pyplot's list, or a cell that ends with it would show it twice."""
    import matplotlib.pyplot as plt

    if own:
        plt.close(fig)
    return fig


class _Pen:
    """Axes with y downward, and lettering that shrinks when they are too small for the chart."""

    def __init__(
        self, ax: Any, left: float, right: float, top: float, bottom: float, title: str | None
    ) -> None:
        width, height = (right - left) * INCHES_PER_UNIT, (bottom - top) * INCHES_PER_UNIT
        self.scale = 1.0
        if ax is None:
            wide_enough = max(width, 0.09 * len(title or ""))
            _, ax = figure(width=wide_enough + 0.2, height=height + (0.45 if title else 0.2))
        else:
            room = ax.get_position().size * ax.figure.get_size_inches()
            self.scale = min(room[0] / width, room[1] / height, 1.4)
        ax.set(xlim=(left, right), ylim=(bottom, top), aspect="equal")
        ax.set_title(title or "", parse_math=False)
        ax.set_axis_off()
        self.ax = ax

    def line(self, points: list[tuple[float, float]]) -> None:
        self.ax.plot(*zip(*points, strict=True), "-", color=INK, linewidth=self.scale, zorder=1)

    def shape(self, corners: ArrayLike, fill: str, edge: str = INK, width: float = 1.2) -> None:
        from matplotlib.patches import Polygon

        polygon = Polygon(corners, fc=fill, ec=edge, linewidth=width * self.scale, zorder=2)
        self.ax.add_artist(polygon)

    def text(self, x: float, y: float, words: str, size: float = 8.5, **style: Any) -> None:
        style = {"ha": "center", "va": "center_baseline", "color": INK, **style}
        self.ax.text(
            x, y, words, size=size * self.scale, parse_math=False, in_layout=False, **style
        )


def _draw_symbol(pen: _Pen, pedigree: Pedigree, person: Person, x: float, y: float) -> None:
    corners, turn, reach = SYMBOLS[person.sex]
    angles = 2 * np.pi * (np.arange(corners) + turn) / corners
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * reach * RADIUS + (x, y)
    pairs = zip(pedigree.loci, person.phenotypes, strict=True)
    statuses = [seen for locus, seen in pairs if isinstance(locus, Disease)][:1]
    affected = any(isinstance(seen, Status) and seen.affected for seen in statuses)
    pen.shape(outline, INK if affected else "white")
    if statuses == [None]:
        pen.text(x, y, "?")
    size = min(7.5, 60 / max(len(person.id), 1))
    pen.text(x + 0.06, y - RADIUS - 0.1, person.id, size, ha="left", color=COLORS["grey"])


def _draw_haplotypes(
    pen: _Pen,
    pedigree: Pedigree,
    person: Person,
    haplotypes: Haplotypes,
    tints: list[list[str]],
    x: float,
    top: float,
) -> None:
    cell = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (CELL_WIDTH, CELL_HEIGHT)
    for side, alleles in enumerate(haplotypes.alleles[person.id]):
        left = x + (side - 1) * CELL_WIDTH
        for j, (locus, allele) in enumerate(zip(pedigree.loci, alleles, strict=True)):
            y = top + j * CELL_HEIGHT
            pen.shape(cell + np.array([left, y]), tints[side][j], edge="white", width=0.8)
            words = _allele_label(locus, allele)
            weight = "bold" if words == "D" else "normal"
            pen.text(left + CELL_WIDTH / 2, y + CELL_HEIGHT / 2, words, weight=weight)
        for j in haplotypes.crossovers(person, side):
            beside = x + (2 * side - 1) * (CELL_WIDTH + 0.09)
            y = top + (j + 1) * CELL_HEIGHT
            pen.text(beside, y, "×", size=11, color=COLORS["red"], weight="bold")


def _allele_label(locus: object, allele: int) -> str:
    """At a disease locus, D is the allele that raises the risk and + is the other."""
    if not isinstance(locus, Disease):
        return str(allele)
    second_is_worse = sum(f2 - f0 for f0, _, f2 in locus.penetrances) >= 0
    return "D" if (allele == 2) == second_is_worse else "+"


def _tints(
    pedigree: Pedigree, family: Family, haplotypes: Haplotypes
) -> dict[str, list[list[str]]]:
    """{person: the colour of each allele on each side}, handed down from the founders."""
    plain, warm = cycle(TINTS), cycle(DISEASE_TINTS)

    def fresh(alleles: tuple[int, ...]) -> list[str]:
        carries = "D" in map(_allele_label, pedigree.loci, alleles)
        return [next(warm if carries else plain)] * len(alleles)

    tints: dict[str, list[list[str]]] = {}
    for who in TopologicalSorter({x.id: x.parents for x in family.people}).static_order():
        person = family[who]
        tints[who] = [
            [tints[parent][source][j] for j, source in enumerate(haplotypes.sources(person, side))]
            for side, parent in enumerate(person.parents)
        ] or list(map(fresh, haplotypes.alleles[who]))
    return tints


def _check_haplotypes(pedigree: Pedigree, family: Family, haplotypes: Haplotypes) -> None:
    n_loci = len(pedigree.loci)
    for person in family.people:
        if [len(each) for each in haplotypes.alleles.get(person.id, ())] != [n_loci] * 2:
            raise PgmError(f"Person {person.id} needs two haplotypes of {n_loci} alleles each.")
