"""What the two forms of a family's network share: factors that are fixed, or are looked up by map.

P(a child's haplotype | the parent's two) depends only on their *kind*: at each locus, which of the
parent's alleles could be the child's. Bit s * n_loci + j of a kind is set if the allele on side s
of locus j could. So a whole study looks its meioses up in one table, `chances[kind, map]`, which
serves every map at once. `maps` are rows of recombination fractions.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pgmlearn.errors import TooLargeError
from pgmlearn.inference.plan import Plan, cached_plan
from pgmlearn.inheritance import crossover_table
from pgmlearn.learn.linkage.genotypes import Numbers
from pgmlearn.model.memory import chunks
from pgmlearn.model.network import Table
from pgmlearn.pedigree import Family

MAX_LOCI = 7  # in the table of kinds. Each locus makes four times as many.
FEWER = "Loci, loops and untyped people all add to the cost; select fewer markers at a time."


class Factors(NamedTuple):
    """Each variable's number of states; and by scope, tables of numbers and tables of kinds."""

    sizes: dict[Any, int]
    fixed: dict[Any, Table]
    kinds: dict[Any, Numbers]
    log_constant: float = 0.0


class FamilyNetwork:
    """A family's `factors`, whose sum over all the states is its likelihood, on the engine."""

    family: Family
    probabilities, passes = False, 1.0  # as `Plan` takes them. Each map is one case.

    @cached_property
    def factors(self) -> Factors:
        """Each form makes its own, when they are first needed."""
        raise NotImplementedError

    @cached_property
    def plan(self) -> Plan:
        """Families of one shape, with as many states to each variable, share it."""
        sizes, fixed, kinds, _ = self.factors
        batched = range(len(fixed), len(fixed) + len(kinds))
        options = (*fixed, *kinds), batched, self.probabilities, self.passes
        try:
            return cached_plan(tuple(sizes.items()), *options)
        except TooLargeError as error:
            raise too_large(self.family, FEWER) from error

    def log_likelihood(self, chances: Table) -> Table:
        """ln L on each map."""
        log_l = np.full(chances.shape[1], self.factors.log_constant)
        for maps in chunks(len(log_l), self.plan.chunk_size):
            log_l[maps] += self.plan.log_sum(self._tables(chances[:, maps]))
        return log_l

    def derivatives(self, chances: Table, slopes: Table) -> Table:
        """Rows of ln L and then of its derivative by each fraction, with a column for each map.

        `slopes[kind, interval, map]` are the derivatives of `chances`.
        """
        result, wanted = np.zeros((1 + slopes.shape[1], slopes.shape[2])), sorted(self.plan.batched)
        for maps in chunks(chances.shape[1], self.plan.chunk_size):
            log_z, parts = self.plan.derivatives(self._tables(chances[:, maps]), wanted=wanted)
            result[0, maps] = self.factors.log_constant + log_z
            for part, kinds in zip(parts, self.factors.kinds.values(), strict=True):
                changes = slopes[kinds.ravel(), :, maps]
                result[1:, maps] += np.einsum("xm,xjm->jm", part.reshape(kinds.size, -1), changes)
        return result

    def maximise(self, chance_of: Callable[[Numbers], Table]) -> tuple[float, dict[Any, int]]:
        """On one map, the log of the largest product, and each variable's state there."""
        _, fixed, kinds, log_constant = self.factors
        (log_max,), best = self.plan.maximise([*fixed.values(), *map(chance_of, kinds.values())])
        return float(log_constant + log_max), {x: int(state) for x, (state,) in best.items()}

    def _tables(self, chances: Table) -> list[Table]:
        _, fixed, kinds, _ = self.factors
        return [*fixed.values(), *(chances.take(each, axis=0) for each in kinds.values())]


def chances_on(maps: Table, order: Sequence[int] = (), pool: np.ufunc = np.add) -> Table:
    """[kind, map]. After the kinds, and counted from the end, come the selectors' own tables.

    The loci lie on the maps in this `order`. With `np.maximum`, only the best selectors count.
    """
    crossovers = crossover_table(maps.T).transpose(2, 0, 1, 3).reshape(-1, len(maps))
    if (n_loci := maps.shape[1] + 1) > MAX_LOCI:
        return crossovers
    bits = np.ix_(*[[0.0, 1.0]] * (2 * n_loci))[::-1]  # the last axis is the lowest bit
    chances = transmission([bits[j::n_loci] for j in order or range(n_loci)], maps, pool)
    return np.vstack([chances.reshape(-1, len(maps)), crossovers])


def transmission(bits: Iterable[Sequence[Any]], maps: Table, pool: np.ufunc = np.add) -> Table:
    """[..., map], by the forward algorithm over the selectors, from each locus's two bits.

    >>> transmission(np.array([[1, 0], [1, 1], [0, 1]]), np.array([[0.1, 0.2]])).round(3).tolist()
    [0.13]
    """
    from_pat = from_mat = np.full(len(maps), 0.5)
    for theta, (pat, mat) in zip([0.0, *maps.T], bits, strict=True):
        from_pat, from_mat = (
            pool((1 - theta) * from_pat, theta * from_mat) * pat[..., None],
            pool((1 - theta) * from_mat, theta * from_pat) * mat[..., None],
        )
    return pool(from_pat, from_mat)


def too_large(family: Family, remedy: str) -> TooLargeError:
    """The refusal, in a geneticist's terms."""
    who = f"Family {family.id} ({len(family.people)} people)"
    return TooLargeError(f"{who} needs more memory than exact inference may use. {remedy}")
