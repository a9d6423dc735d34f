"""A family's network in which a variable covers all the loci: a founder's `States`, or a haplotype.

It has a tenth as many factors as the network of alleles, but its states multiply with each locus,
so it is used where it is small. A meiosis is one factor, T[the parent's state, the haplotype].
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from pgmlearn.errors import TooLargeError
from pgmlearn.learn.linkage.genotypes import Best, Choices, Numbers, States, all_states
from pgmlearn.learn.linkage.network import (
    MAX_LOCI,
    Factors,
    Network,
    chances_on,
    too_large,
    transmission,
)
from pgmlearn.learn.linkage.peeling import peeled, peeling_order
from pgmlearn.model.memory import chunks, keep_freed_memory
from pgmlearn.model.network import Table
from pgmlearn.pedigree import Family

# Arithmetic on this many entries for each person and locus takes about as long, over a whole
# analysis, as planning the network of alleles does. In a matrix product, an entry is `QUICKER`.
ENTRIES_PER_GENOTYPE, QUICKER = 20_000, 8
MAX_ENTRIES = 2**23
MAX_SUMMED_ENTRIES, MAX_SUMMED_LOCI = 2**25, 31  # a kind has two bits for each locus
# Probabilities are multiplied here, before the engine can guard them. Selectors must have a chance
# above this, and a person's weights must be above its square.
TINY = 1e-100


@dataclass
class PersonNetwork(Network):
    """A variable is a founder's number, or (a child's number, side)."""

    family: Family
    people: list[States]
    entries: int  # in its tables over couples and meioses, for one map
    probabilities, passes = True, 0.1  # a curve is a tenth of a pass over a few hundred cases

    @cached_property
    def order(self) -> list | None:
        """See `peeling_order`."""
        return peeling_order(self.family)

    @cached_property
    def factors(self) -> Factors:
        """Each person's weights and each meiosis."""
        fixed, kinds, scopes = {}, {}, []
        for i, person in enumerate(self.people):
            own = person.weights[0] if person.kinds else person.weights.take(person.places)
            scopes.append(((i, 0), (i, 1)) if person.kinds else (i,))
            fixed[scopes[i]] = own
        for parent, child, side in self.family.meioses:
            table, giver = self.people[child].kinds[side], self.people[parent]
            if giver.kinds:  # kind 0, which has no chance, fills in the pairs that are no state
                table = np.zeros((*giver.weights.shape[1:], table.shape[1]), table.dtype)
                table.reshape(giver.weights.size, -1)[giver.places] = self.people[child].kinds[side]
            kinds[*scopes[parent], (child, side)] = table
        sizes = {x: n for scope in fixed for x, n in zip(scope, fixed[scope].shape, strict=True)}
        return Factors(sizes, fixed, kinds)

    @cached_property
    def has_small_plan(self) -> bool:
        """If not, whatever needs a plan is left to the network of alleles."""
        with suppress(TooLargeError):
            entries = self.plan.stored_entries + self.plan.largest_clique / QUICKER
            return entries <= _limit(len(self.people) * self.people[0].sets.shape[2])
        return False

    def log_likelihood(self, chances: Table) -> Table:
        """ln L on each map. It takes a plan only if there is a loop, or a product underflows."""
        if self.order:
            with suppress(FloatingPointError):
                parts = chunks(chances.shape[1], MAX_ENTRIES // self.entries)
                return np.hstack([peeled(self.order, self.people, chances[:, x]) for x in parts])
        return super().log_likelihood(chances)

    def most_probable(self, maps: Table, pool: np.ufunc = np.maximum) -> Best:
        """As `AlleleNetwork` gives it, for founders and selectors. `np.add` sums the latter out."""
        chances, n_loci = chances_on(maps, pool=pool), maps.shape[1] + 1

        def chance_of(kinds: Numbers) -> Table:
            bits = ((kinds >> j & 1, kinds >> n_loci + j & 1) for j in range(n_loci))
            return chances[kinds] if n_loci <= MAX_LOCI else transmission(bits, maps, pool)

        log_max, best = self.maximise(chance_of)
        sets = [self.people[i].sets[best[i]] for i in range(len(self.family.founders))]
        state = {("G", i, j, side): int(each) for (i, side, j), each in np.ndenumerate(sets)}
        tables = self.factors.kinds
        kinds = np.array([tables[scope][*map(best.get, scope)] for scope in tables], np.int64)
        for j in range(n_loci):  # keep the side that leaves the higher chance
            either = np.array([kinds & ~(1 << n_loci + j), kinds & ~(1 << j)])
            sides = chance_of(either)[..., 0].argmax(axis=0)
            kinds = np.choose(sides, either)
            for (_, child, side), s in zip(self.family.meioses, sides.tolist(), strict=True):
                state["S", child, j, side] = s
        return log_max, state


def person_networks(families: list[Family], choices: list[Choices]) -> dict[int, PersonNetwork]:
    """By position, for the families that are not large, very improbable or impossible."""
    n_loci, least = len(choices[0].counts), choices[0].log_weights.min(initial=0)
    if n_loci > MAX_LOCI or n_loci * least < 2 * math.log(TINY):
        return {}
    keep_freed_memory()
    entries = list(map(_entries, families, choices))
    small = [i for i, x in enumerate(choices) if 0 < entries[i] <= QUICKER * _limit(x.counts.size)]
    if not small:
        return {}
    people = iter(all_states([families[i] for i in small], [choices[i] for i in small]))
    own = {i: list(islice(people, len(families[i].people))) for i in small}
    return {i: PersonNetwork(families[i], own[i], entries[i]) for i in small}


def most_probable_summed(family: Family, choices: Choices, maps: Table) -> Best:
    """Only where a variable covers all the loci can the selectors be summed out first."""
    loci, people = range(len(choices.counts)), range(len(family.people))
    n = np.prod([[choices.cell(i, j)[2].shape for j in loci] for i in people], axis=1, dtype=float)
    entries = n.prod(axis=1).sum() + sum(n[a].prod() * n[b, side] for a, b, side in family.meioses)
    if entries <= MAX_SUMMED_ENTRIES and len(loci) <= MAX_SUMMED_LOCI:
        with suppress(TooLargeError):
            states = all_states([family], [choices])
            return PersonNetwork(family, states, int(entries)).most_probable(maps, np.add)
    raise too_large(family, "Select fewer loci, or use the joint objective.")


def may_underflow(maps: Table) -> bool:
    """Whether some selectors that are possible have a chance below `TINY`."""
    return bool((maps.prod(axis=1, where=maps > 0) < TINY).any())


def _entries(family: Family, choices: Choices) -> int:
    """It is 0 for a family that has no states."""
    sizes = list(map(math.prod, choices.counts.T.tolist()))
    trios = ((sizes[f], sizes[m], sizes[c]) for f, m, children in family.sibships for c in children)
    return sum(sizes) + sum(f * m + (f + m) * c for f, m, c in trios) if all(sizes) else 0


def _limit(n_genotypes: int) -> int:
    return min(MAX_ENTRIES, ENTRIES_PER_GENOTYPE * n_genotypes)
