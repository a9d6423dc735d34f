"""Exact inference: one engine for any product of factors, planned once and run on all cases.

For each case m the engine computes Z[m], the sum over all joint states of the product of the
factors. Variables are any hashable labels. Factors are arrays of numbers >= 0, which need not be
normalised, with one axis per variable of their scope. A *batched* factor has one more axis, the
last, with an entry per case; the others are *shared* by all cases. With no batched factor there
is one case.

>>> import numpy as np
>>> plan = Plan({"X": 2, "Y": 3}, scopes=[["X"], ["X", "Y"], ["Y"]], batched=[2])
>>> seen = np.array([[1.0, 1.0], [0.0, 1.0], [0.0, 1.0]])  # case 0 has Y = 0; case 1 has a gap
>>> factors = [np.array([0.5, 0.5]), np.array([[0.2, 0.8, 0.0], [0.6, 0.1, 0.3]]), seen]
>>> np.exp(plan.log_sum(factors)).round(3).tolist()
[0.4, 1.0]
>>> log_z, tables = plan.marginals(factors, wanted=[0], per_case=True)
>>> tables[0].T.round(3).tolist()
[[0.25, 0.75], [0.5, 0.5]]
>>> log_max, states = plan.maximise(factors)
>>> states["X"].tolist(), states["Y"].tolist()
([1, 0], [0, 1])

`Plan(cardinalities, scopes, batched=())` takes the time; keep it and call it with new numbers.

`plan.log_sum(factors)`
    log Z, of shape (n,). An impossible case has -inf.
`plan.derivatives(factors, weights=None, wanted=None, per_case=False)`
    (log Z, tables): for each position in `wanted` (by default all), the derivative of
    sum_m weights[m] log Z[m] by that factor, in that factor's shape. It is the true derivative
    where an entry is 0. With `per_case`, shared factors keep a last axis of cases too.
    An impossible case contributes zeros, never NaN: look at log Z to find it.
`plan.marginals(...)`
    The same, times the factor: expected counts or, per case, the posterior of each scope.
    For the posterior of other variables together, add a factor of ones over them.
`plan.maximise(factors)`
    (log of the largest product, {variable: its state in each case}).
`plan.draw(factors, copies, rng)`
    (log Z, {variable: its state in each of `copies` draws from each case's posterior}).
`plan.largest_clique`, `plan.chunk_size`
    The entries in the largest product formed for one case, and the cases taken at a time.

A model past `MAX_CLIQUE` or `MAX_STORED` raises `TooLargeError` when it is planned. Nothing
underflows or overflows: a case that plain arithmetic cannot be proved to get right is done again
in logarithms, which is several times slower. The proof is sharpest when conditional tables are
listed parents first, and evidence after them.

The functions for Bayesian networks, which `pgmlearn` exports, are built on `Plan` and cache
their plans by graph.
"""

from pgmlearn.errors import ImpossibleCaseError
from pgmlearn.inference.plan import Plan
from pgmlearn.inference.tree import MAX_CLIQUE, MAX_STORED

__all__ = ["MAX_CLIQUE", "MAX_STORED", "ImpossibleCaseError", "Plan"]
