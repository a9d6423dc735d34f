"""A family as a Bayesian network, after Superlink (Fishelson and Geiger 2002).

For person i, locus j and side s ("pat" or "mat") there are three kinds of variable:

    G[i,j,s]   the allele that i has from the parent on that side
    S[i,j,s]   which of that parent's alleles it is a copy of; founders have no selector
    P[i,j]     the phenotype, the only thing that is ever observed

The recombination fractions appear in the selectors' tables and nowhere else.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np

from pgmlearn.errors import TooLargeError
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import MISSING, Dataset
from pgmlearn.model.network import BayesianNetwork, Table
from pgmlearn.pedigree import Family, Pedigree, Person

SIDES = ("pat", "mat")
MAX_NETWORK_ENTRIES = 50_000_000


def allele(person: str, locus: str, side: str) -> str:
    """The name of an allele variable.

    >>> allele("3", "Marker1", "pat")
    'G[3,Marker1,pat]'
    """
    return f"G[{person},{locus},{side}]"


def selector(person: str, locus: str, side: str) -> str:
    """The name of a selector variable. Its states are "pat" (0) and "mat" (1)."""
    return f"S[{person},{locus},{side}]"


def phenotype(person: str, locus: str) -> str:
    """The name of a phenotype variable."""
    return f"P[{person},{locus}]"


def selectors_by_interval(pedigree: Pedigree, family: str | int | None = None) -> list[list[str]]:
    """For each interval j, the variables whose table holds `thetas[j]`: one for each meiosis.

    They are the selectors of the locus on the interval's right.
    """
    children = pedigree.family(family).children
    return [
        [selector(child.id, locus, side) for child in children for side in SIDES]
        for locus in pedigree.locus_names[1:]
    ]


def pedigree_network(
    pedigree: Pedigree, family: str | int | None = None
) -> tuple[BayesianNetwork, Dataset]:
    """One family's network at the pedigree's fractions, and its phenotypes as a single case.

    Every state is kept, so inference on it costs far more than on a pruned network.

    >>> from pgmlearn import load_pedigree
    >>> network, case = pedigree_network(load_pedigree("nuclear_dominant"))
    >>> network.parents("G[3,Disease,pat]")
    ('G[1,Disease,pat]', 'G[1,Disease,mat]', 'S[3,Disease,pat]')
    >>> network.cpd("S[3,Disease,pat]").tolist()
    [[0.97, 0.03], [0.03, 0.97]]
    """
    chosen = pedigree.family(family)
    _check_size(pedigree, chosen)
    states: dict[str, list[str]] = {}
    parents: dict[str, tuple[str, ...]] = {}
    cpds, observed = {}, {}
    for person in chosen.people:
        for (*given, name), table in _person_tables(person, pedigree):
            numbers = [str(a + 1) for a in range(table.shape[-1])]
            states[name] = numbers if name.startswith("G") else list(SIDES)
            parents[name], cpds[name] = tuple(given), table
        for locus, seen in zip(pedigree.loci, person.phenotypes, strict=True):
            name, outcomes = phenotype(person.id, locus.name), locus.outcomes(like=seen)
            states[name] = list(map(str, outcomes))
            parents[name] = tuple(allele(person.id, locus.name, side) for side in SIDES)
            cpds[name] = np.stack([locus.likelihood(each) for each in outcomes], axis=-1)
            if seen is not None:
                observed[name] = states[name].index(str(seen))
    title, readings = f"{pedigree.name}, family {chosen.id}", [x for x in states if x[0] == "P"]
    network = BayesianNetwork(DAG(states, parents), cpds, title, readings=readings)
    return network, Dataset(network, [[observed.get(x, MISSING) for x in network.variables]])


def _person_tables(person: Person, pedigree: Pedigree) -> Iterator[tuple[tuple[str, ...], Table]]:
    """Yield ((*parents, variable), table) for each of a person's alleles and selectors."""
    for s, side in enumerate(SIDES):
        if not person.parents:
            for locus in pedigree.loci:
                yield (allele(person.id, locus.name, side),), np.array(locus.frequencies)
            continue
        chain = [selector(person.id, locus, side) for locus in pedigree.locus_names]
        yield (chain[0],), np.array([0.5, 0.5])
        for pair, theta in zip(pairwise(chain), pedigree.thetas, strict=True):
            yield pair, crossover_table(theta)
        for locus, chooser in zip(pedigree.loci, chain, strict=True):
            sources = [allele(person.parents[s], locus.name, each) for each in SIDES]
            copy = allele(person.id, locus.name, side)
            yield (*sources, chooser, copy), _copying_table(len(locus.frequencies))


def crossover_table(theta: float | Table) -> Table:
    """P(selector | the selector before it): they differ with probability theta."""
    return np.array([[1 - theta, theta], [theta, 1 - theta]])


@lru_cache(maxsize=32)
def _copying_table(n_alleles: int) -> Table:
    """P(child's allele | parent's paternal allele, parent's maternal allele, selector)."""
    same = np.eye(n_alleles)
    return np.stack(np.broadcast_arrays(same[:, None, :], same[None, :, :]), axis=2)


def _check_size(pedigree: Pedigree, family: Family) -> None:
    counts = [len(locus.frequencies) for locus in pedigree.loci]
    entries = len(family.people) * sum(k**3 * (k + 9) // 2 for k in counts)
    if entries > MAX_NETWORK_ENTRIES:
        raise TooLargeError(
            f"The tables of family {family.id} would hold {entries:,} numbers; "
            f"the limit is {MAX_NETWORK_ENTRIES:,}. Select fewer loci, or ones with fewer alleles."
        )
