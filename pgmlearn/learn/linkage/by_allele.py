"""A family's network of alleles and selectors, which suits any number of loci.

It is that of `pgmlearn.inheritance`, on the states that `possible_genotypes` leaves.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from pgmlearn.learn.linkage.genotypes import Best, Choices, Variable
from pgmlearn.learn.linkage.network import Factors, FamilyNetwork, chances_on
from pgmlearn.model.network import Table
from pgmlearn.pedigree import Family


@dataclass
class AlleleNetwork(FamilyNetwork):
    """The loci lie on the maps in this `order`, if it is given, and the first is then unlinked."""

    family: Family
    choices: Choices
    order: tuple[int, ...] = ()

    @cached_property
    def factors(self) -> Factors:
        """Each genotype's weight, each allele's copying, and each two neighbouring selectors."""
        self._states: dict[Variable, np.ndarray] = {}  # sets of alleles, or 0 and 1
        if not self.choices.counts.all():
            return Factors({}, {}, {}, -math.inf)
        states, n_loci = self._states, len(self.choices.counts)
        log_constant = len(self.family.meioses) * math.log(0.25 if self.order else 0.5)
        fixed: dict[tuple, Table] = {}
        for j, i in np.ndindex(self.choices.counts.shape):
            states["G", i, j, 0], states["G", i, j, 1], logs = self.choices.cell(i, j)
            log_constant += logs.max()
            _multiply(fixed, [("G", i, j, 0), ("G", i, j, 1)], np.exp(logs - logs.max()))
        kinds = {}
        for parent, child, side in self.family.meioses:
            for j in range(n_loci):
                alleles = [("G", parent, j, 0), ("G", parent, j, 1), ("G", child, j, side)]
                paternal, maternal, got = np.ix_(*(states[x] for x in alleles))
                copies = np.array(np.broadcast_arrays(paternal & got, maternal & got)) != 0
                states["S", child, j, side] = usable = np.flatnonzero(copies.any(axis=(1, 2, 3)))
                _multiply(fixed, [("S", child, j, side), *alleles], copies[usable])
            chain = [("S", child, j, side) for j in self.order[1:] or range(n_loci)]
            for from_end, (a, b) in enumerate(pairwise(chain), start=1 - len(chain)):
                kinds[a, b] = 4 * from_end + 2 * states[a][:, None] + states[b]
        return Factors({x: len(each) for x, each in states.items()}, fixed, kinds, log_constant)

    def most_probable(self, maps: Table) -> Best:
        """The most probable explanation, on one map."""
        log_max, best = self.maximise(chances_on(maps).__getitem__)
        return log_max, {x: int(states[best[x]]) for x, states in self._states.items()}


def _multiply(factors: dict[tuple, Table], scope: list[Variable], table: Table) -> None:
    """Add a factor, without the variables that it does not depend on."""
    for axis in reversed(range(table.ndim)):
        first = table.take([0], axis)
        if table.shape[axis] == 1 or (table == first).all():
            del scope[axis]
            table = first.squeeze(axis)
    factors[tuple(scope)] = factors.get(tuple(scope), 1.0) * table
