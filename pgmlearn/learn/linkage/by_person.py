"""A family's network in which a variable covers all the loci: a person's `States`, or a haplotype.

It has a tenth as many factors as the network of alleles, but its states multiply with each locus,
so it is used where it is small. A meiosis is one factor, T[the parent's state, the child's].
"""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice

import numpy as np

from pgmlearn.errors import TooLargeError
from pgmlearn.inference.unplanned import FIRST_SYMBOL, Elimination
from pgmlearn.learn.linkage.genotypes import Best, Choices, Numbers, States, all_states
from pgmlearn.learn.linkage.network import (
    MAX_LOCI,
    Factors,
    FamilyNetwork,
    chances_on,
    too_large,
    transmission,
)
from pgmlearn.model.memory import chunks, keep_freed_memory
from pgmlearn.model.network import Table
from pgmlearn.pedigree import Family

# Arithmetic on this many entries for each person and locus takes about as long, over a whole
# analysis, as planning the network of alleles does. In a matrix product, an entry is `QUICKER`.
ENTRIES_PER_GENOTYPE, QUICKER = 20_000, 8
MAX_ENTRIES = 2**23
SPARE = 16  # a sum that costs more than this many times a family's `entries` repays a plan
MOST_PADDING = 1.2  # pairs of haplotypes for each state
MAX_SUMMED_ENTRIES, MAX_SUMMED_LOCI = 2**25, 31  # a kind has two bits for each locus
# Probabilities are multiplied here, before the engine can guard them. Selectors must have a chance
# above this, and a person's weights must be above its square.
TINY = 1e-100


@dataclass
class PersonNetwork(FamilyNetwork):
    """Its variables are characters, in an order of elimination."""

    family: Family
    people: list[States]
    entries: int  # in its tables over couples and meioses, for one map
    probabilities, passes = True, 0.1  # a curve is a tenth of a pass over a few hundred cases

    @cached_property
    def scopes(self) -> dict[int, str]:
        """Each person's state or, if split, haplotypes; or all three, to spare padding."""
        symbols, scopes = map(chr, count(FIRST_SYMBOL)), dict[int, str]()
        mothers = {child: parent for parent, child, side in self.family.meioses if side}
        for i in inwards(self.family):
            _, places, weights, _ = self.people[i]
            sparse = MOST_PADDING * len(places) < weights.size <= MAX_ENTRIES / len(places)
            own = "".join(islice(symbols, weights.ndim + sparse))
            scopes[i] = own[::-1] if mothers.get(i) in scopes else own  # from the outer side in
        return scopes

    @cached_property
    def factors(self) -> Factors:
        """Each person's weights and each meiosis."""
        people, scopes, fixed, kinds = self.people, self.scopes, {}, {}
        for i, scope in scopes.items():
            fixed[scope[-2:]] = weights = people[i].weights
            if len(scope) == 3:  # a state settles both haplotypes
                for side, own in enumerate(np.unravel_index(people[i].places, weights.shape)):
                    fixed[scope[0] + scope[1 + side]] = np.eye(weights.shape[side])[own]
        for parent, child, side in self.family.meioses:
            table, giver, scope = people[child].kinds[side], people[parent], scopes[parent]
            if len(scope) == 2:  # kind 0, which has no chance, fills in the pairs that are no state
                table = np.zeros((*giver.weights.shape, table.shape[1]), table.dtype)
                table.reshape(giver.weights.size, -1)[giver.places] = people[child].kinds[side]
            kinds[scope[: table.ndim - 1] + scopes[child][-2:][-side]] = table
        shapes = [n for table in fixed.values() for n in table.shape]
        return Factors(dict(zip("".join(fixed), shapes, strict=True)), fixed, kinds)

    @cached_property
    def has_small_plan(self) -> bool:
        """If not, whatever needs a plan is left to the network of alleles."""
        with suppress(TooLargeError):
            entries = self.plan.stored_entries + self.plan.largest_clique / QUICKER
            return entries <= _limit(len(self.people) * self.people[0].sets.shape[2])
        return False

    def log_likelihood_if_quick(self, chances: Table) -> Table | None:
        """ln L on each map, unless that takes a plan which is not small."""
        sizes, fixed, kinds, _ = self.factors
        order, log_l = Elimination(sizes), np.empty(chances.shape[1])
        for maps in chunks(len(log_l), MAX_ENTRIES // self.entries):
            by_map = chances[:, maps].T.copy()
            factors = [(table, scope) for scope, table in fixed.items()]
            factors += [(by_map.take(table, 1), order.end + x) for x, table in kinds.items()]
            part = order.log_sum(factors, len(by_map), SPARE * self.entries * len(by_map))
            if part is None:
                return self.log_likelihood(chances) if self.has_small_plan else None
            log_l[maps] = part
        return log_l

    def most_probable(self, maps: Table, pool: np.ufunc = np.maximum) -> Best:
        """As `AlleleNetwork` gives it, for founders and selectors. `np.add` sums the latter out."""
        chances, n_loci = chances_on(maps, pool=pool), maps.shape[1] + 1

        def chance_of(kinds: Numbers) -> Table:
            bits = ((kinds >> j & 1, kinds >> n_loci + j & 1) for j in range(n_loci))
            return chances[kinds] if n_loci <= MAX_LOCI else transmission(bits, maps, pool)

        log_max, best = self.maximise(chance_of)
        sets = [self.people[i].sets[best[self.scopes[i]]] for i in range(len(self.family.founders))]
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
    entries = list(map(_entries, families, choices))
    small = [i for i, x in enumerate(choices) if 0 < entries[i] <= QUICKER * _limit(x.counts.size)]
    if not small or n_loci > MAX_LOCI or n_loci * least < 2 * math.log(TINY):
        return {}
    keep_freed_memory()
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


def inwards(family: Family) -> list[int]:
    """Everyone, from the ends of the family inwards, and children before their parents.

    Without loops, no sum in this order covers more than a trio (Elston and Stewart 1971).
    """
    relatives: list[list[int]] = [[] for _ in family.people]
    for father, mother, children in family.sibships:
        for person in (home := [father, mother, *children]):
            relatives[person] += home
    outwards: dict[int, None] = {}
    for root in range(len(relatives)):
        for person in (waiting := [root]):
            if person not in outwards:
                outwards[person] = None
                waiting += relatives[person]
    return [*reversed(outwards)]


def _entries(family: Family, choices: Choices) -> int:
    """It is 0 for a family that has no states."""
    sizes = list(map(math.prod, choices.counts.T.tolist()))
    trios = ((sizes[f], sizes[m], sizes[c]) for f, m, children in family.sibships for c in children)
    return sum(sizes) + sum(f * m + (f + m) * c for f, m, c in trios) if all(sizes) else 0


def _limit(n_genotypes: int) -> int:
    return min(MAX_ENTRIES, ENTRIES_PER_GENOTYPE * n_genotypes)
