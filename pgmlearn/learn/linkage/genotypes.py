"""The ordered genotypes that each person can have, at each locus and at all of them together.

No cut changes an answer. An untyped person's alleles are told apart only if they can be seen in a
descendant, and all the others count as one (the set recoding of O'Connell and Weeks 1995). The
genotypes that a parent or a child rules out are dropped. And a founder keeps one order at one
locus, since swapping their haplotypes changes nothing.

A set of alleles has bit a - 1 set for allele a. A parent's set lies within one of the child's or
outside them all, so any overlap is a match. A whole study is pruned at once: a *cell* is one
person at one locus, and a *row* is one genotype of a cell.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial, reduce
from itertools import accumulate, chain, pairwise, product, starmap
from math import log
from operator import or_
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmlearn.model.network import Table
from pgmlearn.pedigree import Family, Genotype, Locus, Phenotype

Goal = Literal["likelihood", "joint", "summed"]
Numbers = NDArray[np.intp]
Variable = tuple[str, int, int, int]  # "G" for an allele or "S" for a selector; person, locus, side
Best = tuple[float, dict[Variable, int]]  # the log of the largest probability, and where it lies

WORTH_SPLITTING = 2**17  # multiplications saved in the sum over a trio, on one map


class Choices(NamedTuple):
    """A family's cells: each has `counts[locus, person]` rows, from `starts[locus, person]` on.

    `sets[side, row]` holds a genotype. `log_weights[row]` is ln P(the phenotype | it), and for a
    founder ln P(the phenotype and it). People are numbered as in `Family.by_descent`. A cell with
    no row shows that the phenotypes are impossible; they can be so without one.
    """

    counts: Numbers
    starts: Numbers
    sets: np.ndarray
    log_weights: Table

    def cell(self, person: int, locus: int) -> tuple[np.ndarray, np.ndarray, Table]:
        """Its paternal sets, its maternal sets, and the log weight of each pair of them."""
        rows = self.starts[locus, person] + np.arange(self.counts[locus, person])
        (pat, a), (mat, b) = (np.unique(x, return_inverse=True) for x in self.sets[:, rows])
        logs = np.full((len(pat), len(mat)), -np.inf)
        logs[a, b] = self.log_weights[rows]
        return pat, mat, logs


class States(NamedTuple):
    """One person's states. Each is a pair (h, k), of a paternal and a maternal haplotype.

    A child with many is *split*: tables have axes for h and k, in place of one for the state.
    """

    sets: np.ndarray  # [state, side, locus]: their alleles
    places: Numbers  # where they lie in `weights`, taken row by row
    weights: Table  # [state] or [h, k]: as in `Choices`, and 0 for a pair that is no state
    kinds: list[Numbers]  # by side, [that parent's state, own state or haplotype], if a child


def possible_genotypes(
    families: Sequence[Family], loci: Sequence[Locus], goal: Goal
) -> list[Choices]:
    """Each family's choices. For a maximum, a set of alleles stands for the commonest of them."""
    people = [person for family in families for person in family.by_descent]
    if not people:
        return [Choices(*np.zeros((4, len(loci), 0), np.intp))] * len(families)
    meioses = _meioses(families)
    founders = [person.father is None for person in people]
    bits = np.min_scalar_type(2 ** max(len(locus.frequencies) for locus in loci) - 1)
    cells: list[tuple[np.ndarray, Table]] = []
    for j, locus in enumerate(loci):
        seen = [person.phenotypes[j] for person in people]
        fitting = cache(partial(_fitting, locus, goal, bits))
        cells += map(fitting, seen, _visible(seen, meioses, goal), founders)
    pairs, logs = (np.concatenate(part) for part in zip(*cells, strict=True))
    sets, counts = pairs.T.copy(), np.array([len(each) for _, each in cells]).reshape(len(loci), -1)
    alive = _consistent(sets, counts, meioses)

    # A founder's mirror images go at the locus where they are the largest share.
    cell = np.arange(counts.size).repeat(counts.ravel())
    mirrored = alive & (sets[0] > sets[1])
    shares = np.bincount(cell, mirrored) / np.bincount(cell, alive).clip(1)
    chosen = shares.reshape(counts.shape).argmax(axis=0) == np.arange(len(loci))[:, None]
    ordered = (chosen & founders).take(cell)
    alive &= ~(ordered & mirrored)
    if goal == "likelihood":
        logs[ordered & (sets[0] < sets[1])] += log(2)

    counts = np.bincount(cell[alive], minlength=counts.size).reshape(counts.shape)
    starts, sets, logs = _firsts(counts).reshape(counts.shape), sets[:, alive], logs[alive]
    ends = accumulate((len(family.people) for family in families), initial=0)
    return [Choices(counts[:, a:b], starts[:, a:b], sets, logs) for a, b in pairwise(ends)]


def all_states(families: Sequence[Family], choices: Sequence[Choices]) -> list[States]:
    """Those of each family's people in turn, worked out together."""
    counts, starts = np.hstack([x.counts for x in choices]), np.hstack([x.starts for x in choices])
    strides = counts.cumprod(axis=0)
    sizes, (person, state) = strides[-1], _spread(strides[-1])
    digits = state // (strides // counts).take(person, 1) % counts.take(person, 1)
    rows = starts.take(person, 1) + digits  # a state is one row for each locus
    sets = choices[0].sets.take(rows, 1)

    # The haplotypes of person i on side s belong to the owner 2 i + s.
    owner = np.concatenate([2 * person, 2 * person + 1])
    distinct, widths, numbers = _distinct(np.hstack(sets), owner)
    (h, k), shapes = numbers.reshape(2, -1), widths.reshape(-1, 2)
    (parent, child, side), couples = _meioses(families), np.zeros((2, len(sizes)))
    couples[side, child] = sizes[parent]
    split = couples.prod(axis=0) * (sizes - shapes.min(axis=1)) > WORTH_SPLITTING
    places = np.where(split[person], h * shapes[person, 1] + k, state)
    areas = np.where(split, shapes.prod(axis=1), sizes)
    weights = np.zeros(areas.sum())
    weights[_firsts(areas)[person] + places] = np.exp(choices[0].log_weights[rows].sum(axis=0))

    # A meiosis has a row for each state of the parent, and `width` haplotypes from the `first` on.
    haplotypes, taker = np.hstack([*sets, distinct]), 2 * child + side
    own = _firsts(sizes)[child] + side * len(person)
    first = np.where(split[child], 2 * len(person) + _firsts(widths)[taker], own)
    width = np.where(split[child], widths[taker], sizes[child])
    meiosis, row = _spread(sizes[parent])
    given, width_of_row = sets.take(_firsts(sizes)[parent][meiosis] + row, 2), width[meiosis]
    column = (first[meiosis] - _firsts(width_of_row)).repeat(width_of_row)
    got = haplotypes.take(column + np.arange(len(column)), 1)
    kinds = np.zeros(len(column), np.min_scalar_type(-(4 ** len(got))))
    for s, j in reversed([*np.ndindex(sets.shape[:2])]):
        kinds += kinds + (given[s, j].repeat(width_of_row) & got[j] != 0)

    by_state, shares = sets.transpose(2, 0, 1), zip(_slices(sizes), _slices(areas), strict=True)
    people = [States(by_state[own], places[own], weights[area], []) for own, area in shares]
    for i in np.flatnonzero(split):
        people[i] = people[i]._replace(weights=people[i].weights.reshape(shapes[i]))
    parts = zip(child.tolist(), _slices(sizes[parent] * width), width.tolist(), strict=True)
    for i, own, n in parts:
        people[i].kinds.append(kinds[own].reshape(-1, n))
    return people


def members(alleles: int) -> list[int]:
    """The codes, from 0, of the alleles in a set.

    >>> members(0b1101)
    [0, 2, 3]
    """
    return [a for a in range(alleles.bit_length()) if alleles >> a & 1]


def _meioses(families: Sequence[Family]) -> Numbers:
    """Rows of parents, children and sides, with people numbered on from one family to the next."""
    numbers = chain.from_iterable(chain.from_iterable(family.meioses for family in families))
    meioses = np.fromiter(numbers, np.intp).reshape(-1, 3).T
    firsts = _firsts(np.array([len(family.people) for family in families]))
    meioses[:2] += firsts.repeat([len(family.meioses) for family in families])
    return meioses


def _visible(seen: list[Phenotype | None], meioses: Numbers, goal: Goal) -> list[int]:
    """For each person, the alleles to tell apart."""
    visible = list(map(cache(_shown), seen))
    if goal == "summed":  # merging a parent's two alleles would add up two different haplotypes
        return [reduce(or_, visible)] * len(seen)
    for parent, child in zip(*meioses[:2, ::-1].tolist(), strict=True):
        if seen[parent] is None:
            visible[parent] |= visible[child]
    return visible


def _shown(seen: Phenotype | None) -> int:
    if isinstance(seen, Genotype):
        return 1 << seen.first - 1 | 1 << seen.second - 1
    return 0 if seen is None else 0b11


@lru_cache(maxsize=1024)
def _fitting(
    locus: Locus, goal: Goal, bits: np.dtype, seen: Phenotype | None, visible: int, founder: bool
) -> tuple[np.ndarray, Table]:
    """A cell's pairs of sets and their log weights; or, if nothing fits, one pair of empty sets."""
    p = {1 << a: locus.frequencies[a] for a in members(visible)}
    if seen is None:
        others = (1 << len(locus.frequencies)) - 1 & ~visible
        pool = sum if goal == "likelihood" else max
        p[others] = pool([0, *(locus.frequencies[a] for a in members(others))])
    table = None if seen is None else locus.likelihood(seen)
    rows = {}
    for a, b in product(p, p):
        fit = 1.0 if table is None else table.item(a.bit_length() - 1, b.bit_length() - 1)
        if fit and p[a] and p[b]:
            rows[a, b] = log(fit) + (log(p[a]) + log(p[b]) if founder else 0)
    return np.array([*rows] or [(0, 0)], bits), np.array([*rows.values()] or [0.0])


def _consistent(sets: np.ndarray, counts: Numbers, meioses: Numbers) -> NDArray[np.bool_]:
    """Which rows can come from some row of each parent, and give some row of each child."""
    parent, child, side = meioses
    first_cells = np.arange(0, counts.size, counts.shape[1])[:, None]
    parent, child = (first_cells + parent).ravel(), (first_cells + child).ravel()
    side, starts = np.tile(side, len(counts)), _firsts(counts)
    (up, nth_given), (down, nth_got) = _spread(counts.take(parent)), _spread(counts.take(child))
    givers, takers = starts[parent][up] + nth_given, starts[child][down] + nth_got
    given, got = (sets[0] | sets[1])[givers], sets[side[down], takers]
    alive, before = sets[0] != 0, -1
    while (now := int(np.count_nonzero(alive))) != before:
        before = now
        left = np.bitwise_or.reduceat(sets * alive, starts, axis=1)  # [side, cell]
        alive[givers[given & left[side, child][up] == 0]] = False
        alive[takers[got & (left[0] | left[1])[parent][down] == 0]] = False
    return alive


def _firsts(counts: Numbers) -> Numbers:
    """Where each of some groups begins, if they have these sizes and lie end to end."""
    return counts.cumsum() - counts.ravel()


def _spread(counts: Numbers) -> tuple[Numbers, Numbers]:
    """For groups of these sizes laid end to end, each item's group and its place in it.

    >>> [each.tolist() for each in _spread(np.array([2, 3]))]
    [[0, 0, 1, 1, 1], [0, 1, 0, 1, 2]]
    """
    group = np.arange(len(counts)).repeat(counts)
    return group, np.arange(len(group)) - _firsts(counts)[group]


def _distinct(sets: np.ndarray, owner: Numbers) -> tuple[np.ndarray, Numbers, Numbers]:
    """Each owner's different columns; how many they have; and which of those each column is."""
    order = np.lexsort([*sets, owner])
    sets, owner = sets.take(order, 1), owner[order]
    new = np.append(True, (sets[:, 1:] != sets[:, :-1]).any(axis=0) | (owner[1:] != owner[:-1]))
    counts, numbers = np.bincount(owner[new]), np.empty_like(order)
    numbers[order] = new.cumsum() - 1 - _firsts(counts)[owner]
    return sets[:, new], counts, numbers


def _slices(counts: Numbers) -> Iterator[slice]:
    return starmap(slice, pairwise([0, *counts.cumsum().tolist()]))
