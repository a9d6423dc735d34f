"""The PC algorithm (Spirtes and Glymour 1991): an equivalence class from tests of independence.

Every stage decides all its edges from what was known when it began (after Colombo and Maathuis
2014), so the result owes nothing to the order of the variables.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, count
from math import comb, inf
from numbers import Real

import numpy as np

from pgmlearn.arguments import check_count
from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.learn.structure.constraints import Constraints
from pgmlearn.learn.structure.equivalence import CPDAG, Arc, Pattern
from pgmlearn.learn.structure.family_scores import Parents
from pgmlearn.learn.structure.greedy import Arcs, parents_in
from pgmlearn.learn.structure.independence import Test, independence_test
from pgmlearn.model.dataset import Dataset, checked_dataset
from pgmlearn.model.measurements import Measurements

SIGNIFICANCE = 0.01
# The most conditioning sets that one round may try for one variable.
MAX_SETS = 10_000
# P-values closer than this are tied.
ROUNDING = 1e-9


def pc(
    data: Dataset | Measurements,
    significance: float = SIGNIFICANCE,
    *,
    max_given: int | None = None,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
) -> CPDAG:
    """The class that the independences in complete data point to.

    An edge goes if a test, given up to `max_given` neighbours of one end, has a p-value above
    `significance`. Where the tests contradict each other about a direction, it is left open.

    >>> import pgmlearn as pgm
    >>> pc(pgm.sample(pgm.load_network("burglary"), 5000, rng=0)).undirected
    (('Earthquake', 'Radio'),)
    """
    if not (isinstance(significance, Real) and 0 < significance < 1):
        raise PgmError(f"significance must be a number between 0 and 1, not {significance!r}.")
    most = inf if max_given is None else check_count("max_given", max_given)
    if not isinstance(data, Measurements):
        checked_dataset(data)
    # Sorted columns make even the rounding errors the same in any order.
    data = data.select(sorted(data.variables))
    rules = Constraints(data, None, required, forbidden)
    return pc_from_tests(independence_test(data), rules, significance, most)


def pc_from_tests(test: Test, rules: Constraints, significance: float, most: float = inf) -> CPDAG:
    """`pc` with any test of independence."""
    joined, largest = _skeleton(test, rules, significance, most)
    known = joined & rules.known
    rules.check(known, "The tests keep edges that the required and forbidden arcs all direct.")
    pattern = Pattern(rules.domain.variables, rules.named(joined))
    pattern.direct(rules.named(known))
    pattern.direct(rules.named(_colliders(test, joined, significance, largest)))
    return pattern.completed()


def _skeleton(test: Test, rules: Constraints, significance: float, most: float) -> tuple[Arcs, int]:
    """The edges that no set of neighbours explains away, and the size of the largest set tried."""
    names, kept = rules.domain.variables, rules.required | rules.required.T
    doubted = (rules.allowed | rules.allowed.T) & ~kept & ~np.eye(len(names), dtype=bool)
    for size in count():
        joined = doubted | kept
        near = [parents_in(joined, x) for x in range(len(names))]
        ends = [x for x, others in enumerate(near) if len(others) > size and doubted[x].any()]
        if size > most or not ends:
            break
        hub = max(ends, key=lambda x: len(near[x]))
        if (sets := comb(len(near[hub]), size)) > MAX_SETS:
            raise TooLargeError(
                f"{names[hub]} still has {len(near[hub])} neighbours, so PC would try {sets:,} "
                f"sets of {size}, and the limit is {MAX_SETS:,}. Allow at most {size - 1} to be "
                "given (max_given), or use hill climbing."
            )
        for x in ends:
            for given in combinations(near[x], size):
                others = [y for y in near[x] if doubted[x, y] and y not in given]
                # An earlier variable with these neighbours has made the same test already.
                if others := [y for y in others if y > x or not set(given).issubset(near[y])]:
                    linked = test(x, others, given) <= significance
                    doubted[x, others] = doubted[others, x] = linked
    return joined, size - 1


def _colliders(test: Test, joined: Arcs, significance: float, largest: int) -> Arcs:
    """The arcs of each x -> z <- y in which z is not in the best set that separates x and y.

    The first set that separates a pair is often a fluke. So the sets of neighbours are all tried,
    and the highest p-value decides (Ramsey 2016). If several tie, z must be in none of them.
    """
    near = [parents_in(joined, x) for x in range(len(joined))]
    separators: dict[frozenset[int], dict[Parents, float]] = defaultdict(dict)
    for x, neighbours in enumerate(near):
        across = sorted({y for z in neighbours for y in near[z]} - {x, *neighbours})
        for size in range(largest + 1 if across else 0):
            for given in combinations(neighbours, size):
                for y, p in zip(across, test(x, across, given), strict=True):
                    if p > significance:
                        separators[frozenset((x, y))][given] = p
    arcs = np.zeros_like(joined)
    for (x, y), found in separators.items():
        top = max(found.values()) - ROUNDING
        blocking = {z for given, p in found.items() if p >= top for z in given}
        for z in {*near[x]} & {*near[y]} - blocking:
            arcs[[x, y], z] = True
    return arcs
