"""The most probable haplotypes of a family, under either of two objectives."""

from dataclasses import replace
from typing import Literal

import numpy as np

from pgmlearn.errors import MendelianError, PgmError
from pgmlearn.learn.linkage.by_allele import AlleleNetwork
from pgmlearn.learn.linkage.by_person import may_underflow, most_probable_summed, person_networks
from pgmlearn.learn.linkage.genotypes import Variable, members, possible_genotypes
from pgmlearn.learn.linkage.likelihood import mendelian_errors, one_map
from pgmlearn.pedigree import Family, Haplotypes, Locus, Pair, Pedigree

Objective = Literal["joint", "summed"]


def most_probable_haplotypes(
    pedigree: Pedigree, family: str | int | None = None, objective: Objective = "joint"
) -> Haplotypes:
    """Everyone's alleles G, at the pedigree's fractions.

    "joint" maximises P(G, S, data) over the selectors S too: the most probable explanation. It
    costs a few times what a likelihood does. "summed" maximises P(G, data), the probability of the
    haplotypes themselves; its cost grows exponentially with the number of loci. The two can
    disagree. Each has ties, as a founder's haplotypes can be swapped; one optimum is returned.
    """
    if objective not in ("joint", "summed"):
        raise PgmError(f"The objective is 'joint' or 'summed', not {objective!r}.")
    chosen, maps = pedigree.family(family), one_map(pedigree)
    (choices,) = possible_genotypes([chosen], pedigree.loci, objective)
    if objective == "summed" and choices.counts.size and choices.counts.all():
        log_max, state = most_probable_summed(chosen, choices, maps)
    else:
        network = None if may_underflow(maps) else person_networks([chosen], [choices]).get(0)
        small = network if network and network.has_small_plan else None
        log_max, state = (small or AlleleNetwork(chosen, choices)).most_probable(maps)
    if log_max > -np.inf:
        alleles, selectors = _passed_down(chosen, pedigree.loci, state)
        return Haplotypes(alleles, selectors if objective == "joint" else None, log_max)
    if faults := mendelian_errors(replace(pedigree, families=(chosen,))):
        raise MendelianError(faults)
    raise PgmError(
        f"Family {chosen.id} needs a crossover in an interval whose recombination fraction is 0, "
        "so no haplotypes fit it on this map."
    )


def _passed_down(
    family: Family, loci: tuple[Locus, ...], state: dict[Variable, int]
) -> tuple[dict[str, Pair], dict[str, Pair]]:
    """Alleles and selectors. A founder has the commonest allele of each set, and hands it on."""
    ids, alleles, selectors = [person.id for person in family.by_descent], {}, {}
    for i, side in np.ndindex(len(family.founders), 2):
        alleles[ids[i], side] = tuple(
            1 + max(members(state["G", i, j, side]), key=locus.frequencies.__getitem__)
            for j, locus in enumerate(loci)
        )
    for parent, i, side in family.meioses:
        selectors[ids[i], side] = chain = tuple(state["S", i, j, side] for j in range(len(loci)))
        alleles[ids[i], side] = tuple(alleles[ids[parent], s][j] for j, s in enumerate(chain))
    return (
        {who.id: (alleles[who.id, 0], alleles[who.id, 1]) for who in family.people},
        {who.id: (selectors[who.id, 0], selectors[who.id, 1]) for who in family.children},
    )
