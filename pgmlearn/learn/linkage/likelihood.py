"""The probability of a pedigree's phenotypes, as a function of the recombination fractions."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from itertools import compress, pairwise

import numpy as np

from pgmlearn.errors import MendelianError
from pgmlearn.learn.linkage.by_allele import AlleleNetwork
from pgmlearn.learn.linkage.by_person import PersonNetwork, may_underflow, person_networks
from pgmlearn.learn.linkage.genotypes import possible_genotypes
from pgmlearn.learn.linkage.network import chances_on
from pgmlearn.model.network import Table
from pgmlearn.pedigree import Family, Locus, Pedigree, Person, across


class PedigreeLikelihood:
    """Every family's network, made once. Families are independent, so their logarithms add.

    A family takes the network of people if that suits it, and otherwise the network of alleles.
    `maps` are rows of recombination fractions.
    """

    def __init__(self, families: tuple[Family, ...], loci: tuple[Locus, ...]) -> None:
        self._families, self._loci = families, loci
        # Small families often have the very same data. One of them stands for all.
        number: dict[tuple[Person, ...], int] = {}
        self._like = [number.setdefault(family.people, len(number)) for family in families]
        distinct = list(dict(zip(self._like, families, strict=True)).values())
        choices = possible_genotypes(distinct, loci, "likelihood")
        self._by_person = person_networks(distinct, choices)
        self._by_allele = cache(lambda i, *order: AlleleNetwork(distinct[i], choices[i], order))

    def by_family(self, maps: Table) -> Table:
        """[family, map]: ln L, which is -inf on every map for a family with a Mendelian error."""
        chances = chances_on(maps)
        return self._logs(maps, chances, lambda i: self._by_allele(i).log_likelihood(chances))

    def __call__(self, maps: Table) -> Table:
        """ln L on each map."""
        return self.checked(self.by_family(maps)).sum(axis=0)

    def with_baseline(self, maps: Table, position: int) -> tuple[Table, Table]:
        """ln L on each map, and ln L with one locus taken off that map and inherited by itself."""
        others = [j for j in range(len(self._loci)) if j != position]
        closed = [[across(thetas[a:b]) for a, b in pairwise(others)] for thetas in maps.tolist()]
        # Places that mirror each other leave the same map behind, but for rounding.
        keys = [tuple(f"{theta:.14g}" for theta in row) for row in closed]
        distinct = dict(zip(keys, closed, strict=True))
        apart, n = np.array([[0.5, *row] for row in distinct.values()]), len(maps)
        chances = np.hstack([chances_on(maps), chances_on(apart, [position, *others])])

        def by_allele(i: int) -> Table:
            """This network's links follow the order of the loci, so the baseline has its own."""
            baseline = self._by_allele(i, position, *others).log_likelihood(chances[:, n:])
            return np.append(self._by_allele(i).log_likelihood(chances[:, :n]), baseline)

        total = self.checked(self._logs(maps, chances, by_allele)).sum(axis=0)
        return total[:n], total[n:][[list(distinct).index(key) for key in keys]]

    def derivatives(self, maps: Table) -> tuple[Table, Table]:
        """ln L on each map, and [interval, map], its derivative by each fraction: NaN if L = 0."""
        chances = chances_on(maps)
        slopes = np.empty((len(chances), *maps.T.shape))
        for j, moved in enumerate(np.eye(maps.shape[1], dtype=bool)):
            # A chance is linear in each fraction, so its slope is its rise from 0 to 1.
            low, high = (chances_on(np.where(moved, theta, maps)) for theta in (0, 1))
            slopes[:, j] = high - low
        people = enumerate(self._people(maps))
        networks = [x if x and x.has_small_plan else self._by_allele(i) for i, x in people]
        rows = np.array([network.derivatives(chances, slopes) for network in networks])[self._like]
        log_l = self.checked(rows[:, 0]).sum(axis=0)
        return log_l, np.where(log_l > -np.inf, rows[:, 1:].sum(axis=0), np.nan)

    def by_entry(self, maps: Table) -> tuple[float, Table]:
        """On one map, ln L and its derivative by each entry of each interval's `crossover_table`.

        With n meioses, R of them expected to recombine, the two entries theta have R / theta
        between them and the other two (n - R) / (1 - theta). The derivative by theta is the
        difference of these, which gives them both.
        """
        (log_l,), slopes = self.derivatives(maps)
        n = sum(len(family.meioses) for family in self._families)
        cross, stay = n + (1 - maps[0]) * slopes[:, 0], n - maps[0] * slopes[:, 0]
        return float(log_l), np.array([[stay, cross], [cross, stay]]).T.clip(0) / 2

    def checked(self, logs: Table) -> Table:
        """Refuse a Mendelian error. A family that is possible on some map has none."""
        if suspects := tuple(compress(self._families, logs.max(axis=1) == -np.inf)):
            free = (0.5,) * (len(self._loci) - 1)
            if faults := mendelian_errors(Pedigree(suspects, self._loci, free)):
                raise MendelianError(faults)
        return logs

    def _logs(self, maps: Table, chances: Table, by_allele: Callable[[int], Table]) -> Table:
        quick = [x.log_likelihood_if_quick(chances) if x else None for x in self._people(maps)]
        return np.array([by_allele(i) if x is None else x for i, x in enumerate(quick)])[self._like]

    def _people(self, maps: Table) -> list[PersonNetwork | None]:
        networks = {} if may_underflow(maps) else self._by_person
        return list(map(networks.get, range(max(self._like) + 1)))


def planned(pedigree: Pedigree) -> PedigreeLikelihood:
    """The pedigree's likelihood on any map, made or remembered."""
    return _planned(pedigree.families, pedigree.loci)


_planned = lru_cache(maxsize=8)(PedigreeLikelihood)


def one_map(pedigree: Pedigree, thetas: Sequence[float] | None = None) -> Table:
    """These fractions, or else the pedigree's own, as the only row of some maps."""
    return np.array([pedigree.with_thetas(thetas).thetas])


def mendelian_errors(pedigree: Pedigree) -> dict[str, list[str]]:
    """{family: the loci at which its phenotypes have probability 0}, for the faulty families.

    This is exact, so it finds the errors that no trio of parents and child shows. With free
    recombination the loci are independent, so only a single locus can be at fault.
    """
    singles = [pedigree.select([locus]) for locus in pedigree.locus_names]
    logs = [PedigreeLikelihood(x.families, x.loci).by_family(one_map(x)) for x in singles]
    return {
        family.id: list(compress(pedigree.locus_names, impossible))
        for family, impossible in zip(pedigree.families, np.hstack(logs) == -np.inf, strict=True)
        if impossible.any()
    }


def log_likelihood(pedigree: Pedigree, thetas: Sequence[float] | None = None) -> float:
    """ln P(all phenotypes), at `thetas` or else at the pedigree's own fractions.

    It is -inf if the data need a crossover in an interval whose fraction is 0.
    """
    return sum(log_likelihood_by_family(pedigree, thetas).values())


def log_likelihood_by_family(
    pedigree: Pedigree, thetas: Sequence[float] | None = None
) -> dict[str, float]:
    """{family: ln P(its phenotypes)}."""
    likelihood = planned(pedigree)
    logs = likelihood.checked(likelihood.by_family(one_map(pedigree, thetas)))
    return {family.id: log.item() for family, log in zip(pedigree.families, logs, strict=True)}


def partials(pedigree: Pedigree, thetas: Sequence[float] | None = None) -> Table:
    """d ln L / d thetas[j] for each interval. It is one-sided at 0, and NaN where L = 0."""
    return planned(pedigree).derivatives(one_map(pedigree, thetas))[1][:, 0]


def expected_recombinations(pedigree: Pedigree, thetas: Sequence[float] | None = None) -> Table:
    """R[j] = sum over meioses of P(the selectors at the ends of interval j differ | data)."""
    maps = one_map(pedigree, thetas)
    return 2 * maps[0] * planned(pedigree).by_entry(maps)[1][:, 0, 1]
