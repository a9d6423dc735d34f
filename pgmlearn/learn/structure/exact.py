"""The graph with the highest score of all, by dynamic programming over sets of variables.

Every graph has a variable with no children. It may take its best parents among all the others,
and what is left is the same problem with one variable fewer (Silander and Myllymäki 2006):

    total[S] = max over x in S of  total[S - x] + best[x, S - x].
"""

from collections.abc import Iterable
from functools import reduce
from math import inf

import numpy as np

from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.learn.parameters.counting import Indices
from pgmlearn.learn.structure.constraints import MAX_TABLE, Arc, Constraints
from pgmlearn.learn.structure.family_scores import FamilyScores
from pgmlearn.learn.structure.greedy import Arcs, parents_in
from pgmlearn.learn.structure.orders import as_set, members
from pgmlearn.learn.structure.scores import scorer_for
from pgmlearn.learn.structure.sparse_counts import Interventions
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.measurements import Measurements
from pgmlearn.model.network import Table

# The terms of n variables take 8 n 2^n bytes: 168 MB at this limit.
MAX_VARIABLES = 20


def exact_search(
    data: Dataset | Measurements,
    score: str = "bic",
    *,
    ess: float | None = None,
    interventions: Interventions = None,
    max_parents: int | None = None,
    required: Iterable[Arc] = (),
    forbidden: Iterable[Arc] = (),
) -> DAG:
    """A graph that no other beats under any score but "bde", on at most 20 variables.

    The arguments are those of `hill_climb`, and so is the limit on a table's size. Equivalent
    graphs tie, and one of them is returned: `cpdag` tells which directions mean something.

    >>> import pgmlearn as pgm
    >>> exact_search(pgm.sample(pgm.load_network("burglary"), 5000, rng=0)).parents("Alarm")
    ('Earthquake', 'Burglary')
    """
    if score == "bde":
        raise PgmError('Exact search takes no prior network. Use "bdeu", or hill_climb.')
    scorer = scorer_for(data, score, ess=ess, interventions=interventions)
    if len(data.variables) > MAX_VARIABLES:
        raise TooLargeError(
            f"Exact search takes at most {MAX_VARIABLES} variables, since each one more doubles "
            f"the work, and there are {len(data.variables)}. Leave some out, or use hill climbing."
        )
    rules = Constraints(data, max_parents, required, forbidden)
    return rules.graph(best_arcs(family_terms(scorer, rules), scorer.tolerance))


def family_terms(scorer: FamilyScores, rules: Constraints) -> Table:
    """terms[x, U]: the term of x with the parents U, or -inf if they are barred or cannot win.

    The 2^n values of the score's F give the terms of all n 2^(n-1) families.
    """
    n = len(scorer.sizes)
    sets, terms = np.arange(2**n), np.full((n, 2**n), -inf)
    # The number of configurations of each set.
    rows = reduce(lambda known, r: np.append(known, r * known), scorer.sizes, np.ones(1))
    for group in dict.fromkeys(scorer.groups):
        children, needed = [x for x in range(n) if scorer.groups[x] == group], np.zeros(2**n, bool)
        for x in children:
            parents, penalties = _candidates(scorer, rules, x, sets, rows)
            terms[x, parents], needed[parents], needed[parents | 1 << x] = -penalties, True, True
        fits = scorer.all_fits(children[0], needed)
        for x in children:
            parents = sets[terms[x] > -inf]
            terms[x, parents] += fits[parents | 1 << x] - fits[parents]
            for doubtful in sets[np.isnan(terms[x])].tolist():
                terms[x, doubtful] = scorer.term(x, members(doubtful))
    return terms


def _candidates(
    scorer: FamilyScores, rules: Constraints, x: int, sets: Indices, rows: Table
) -> tuple[Indices, Table]:
    """The legal parent sets of x, and their penalties.

    Those are left out that would lose to the smallest set even if they predicted x perfectly.
    """
    required = parents_in(rules.required, x)
    smallest, fits = sets == as_set(required), rows * scorer.sizes[x] <= MAX_TABLE
    legal = sets[rules.permits(x, sets) & (smallest | fits)]
    penalties = scorer.penalty(x, rows[legal], np.bitwise_count(legal).astype(np.intp))
    hopeful = smallest[legal] | (scorer.ceiling - penalties > scorer.term(x, required))
    return legal[hopeful], penalties[hopeful]


def best_arcs(terms: Table, tolerance: float) -> Arcs:
    """The best graph, where terms[x, U] scores x with the parents U. The terms are overwritten.

    Among graphs within `tolerance`, later variables come last and needless parents are dropped.
    """
    n, best = len(terms), best_within(terms)
    total = best_totals(best)
    arcs, left = np.zeros((n, n), bool), 2**n - 1
    while left:
        as_last = {x: total[left ^ 1 << x] + best[x, left ^ 1 << x] for x in members(left)}
        x = max(x for x, value in as_last.items() if value >= total[left] - tolerance)
        parents = left = left ^ 1 << x
        for u in reversed(members(left)):
            if best[x, parents ^ 1 << u] >= best[x, left] - tolerance:
                parents ^= 1 << u
        arcs[members(parents), x] = True
    return arcs


def best_within(terms: Table) -> Table:
    """Replace each terms[x, S] by the highest of terms[x, U] over the subsets U of S.

    >>> best_within(np.array([[-5.0, -3.0, -6.0, -4.0]])).tolist()
    [[-5.0, -3.0, -5.0, -3.0]]
    """
    for row in terms:
        for j in range(len(row).bit_length() - 1):
            without_j, with_j = row.reshape(-1, 2, 2**j).swapaxes(0, 1)
            np.maximum(with_j, without_j, out=with_j)
    return terms


def best_totals(best: Table) -> Table:
    """total[S]: the highest score of a graph on the variables in S alone."""
    sets = np.arange(best.shape[1])
    total, size = np.where(sets == 0, 0.0, -inf), np.bitwise_count(sets)
    for k in range(len(best)):
        layer = sets[size == k]
        for x in range(len(best)):
            rest = layer[layer >> x & 1 == 0]
            total[rest | 1 << x] = np.maximum(total[rest | 1 << x], total[rest] + best[x, rest])
    return total
