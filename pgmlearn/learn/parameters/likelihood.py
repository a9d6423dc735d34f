"""The E-step: the likelihood of incomplete data, with its expected counts and its gradient."""

from functools import cached_property, partial

import numpy as np

from pgmlearn.inference.cases import case_log_likelihoods, weighted_sum
from pgmlearn.inference.evidence import (
    FEW_CASES,
    checked_cases,
    impossible_case,
    layout_for,
)
from pgmlearn.inference.plan import SAFE_LOG_RANGE
from pgmlearn.inference.routing import batches, cheaper_layouts
from pgmlearn.learn.parameters.counting import complete_counts, distinct
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import MISSING, Codes, Dataset
from pgmlearn.model.memory import chunks
from pgmlearn.model.network import BayesianNetwork, Table, Tables, checked_network

# Cases are merged this many at a time, and only if the result is small enough to keep.
MERGE_BLOCK = 2**15
MAX_MERGED = 2**14
# Complete cases are set apart if they make up this share.
COMMON = 0.25
# The most entries that are kept from one pass to the next (16 MB).
MAX_KEPT = 2**21


def expected_counts(network: BayesianNetwork, data: Dataset) -> Tables:
    """{X: M[u, x] = sum_m w[m] P(u, x | o[m])}, each shaped like its table.

    An impossible case raises `ImpossibleCaseError`.
    """
    return NetworkLikelihood(checked_network(network).dag, data).expected_counts(network.cpds)[1]


def gradient(network: BayesianNetwork, data: Dataset) -> Tables:
    """{X: d log P(D) / d theta[u, x]}, with every entry treated as free.

    This is M[u, x] / theta[u, x] where theta > 0, and the true finite derivative where it is 0.
    An impossible case raises `ImpossibleCaseError`.
    """
    likelihood = NetworkLikelihood(checked_network(network).dag, data, for_counts=False)
    return likelihood.gradient(network.cpds)[1]


class NetworkLikelihood:
    """log P(D | theta) for one graph and one data set, ready to be evaluated at many theta.

    Families without gaps are counted once, and so are complete cases if they are common. Cases
    that agree on the other families are merged. Only counts can be had from pooled families, so
    the gradient needs `for_counts` to be false. If it will be evaluated `often`, a small data set
    is laid out only once.
    """

    def __init__(
        self, dag: DAG, data: Dataset, for_counts: bool = True, often: bool = False
    ) -> None:
        self.dag, self.data = dag, checked_cases(dag, data)
        whole = self.data.codes.min(axis=1, initial=0) > MISSING
        apart = len(whole) >= FEW_CASES and COMMON <= whole.mean() < 1
        rest = self.data[np.flatnonzero(~whole)] if apart else self.data
        layout = layout_for(dag, rest.codes, for_counts)
        self.entries = layout.entries
        complete = tuple(family.children[0] for family in layout.complete)
        self._counts = self.entries.vector(complete_counts(dag, rest, complete))
        if apart:
            counted = complete_counts(dag, self.data[np.flatnonzero(whole)], dag.variables)
            self._counts += self.entries.vector(counted)
        codes, weights = _merged(rest, layout.columns) if layout.pools else (rest.codes[:0], None)
        self._batches = partial(batches, cheaper_layouts(dag, layout, codes), codes, weights)
        small = len(codes) * layout.entries_in_batch <= MAX_KEPT
        self._kept = list(self._batches()) if often and small else []

    def at(self, theta: Table) -> tuple[float, Table]:
        """log P(D | theta) and the expected counts, as vectors, from one pass of inference."""
        try:
            log_p, counts = self._infer(theta, as_counts=True)
        except FloatingPointError:
            log_p, counts = self._unpooled._infer(theta, as_counts=True)
        return log_p, counts + self._counts

    def expected_counts(self, cpds: Tables) -> tuple[float, Tables]:
        """The same, for tables."""
        log_p, counts = self.at(self.entries.vector(cpds))
        return log_p, self.entries.tables(counts)

    def gradient(self, cpds: Tables) -> tuple[float, Tables]:
        """log P(D | theta) and its derivative by every entry, from one pass of inference."""
        theta = self.entries.vector(cpds)
        log_p, slope = self._infer(theta, as_counts=False)
        slope += self._counts / np.where(self._counts > 0, theta, 1)
        return log_p, self.entries.tables(slope)

    @cached_property
    def _unpooled(self) -> "NetworkLikelihood":
        return NetworkLikelihood(self.dag, self.data, for_counts=False)

    def _infer(self, theta: Table, as_counts: bool) -> tuple[float, Table]:
        log_p, total = log_product(self._counts, theta), np.zeros(len(theta))
        for batch in self._kept or self._batches():
            plan, pools = batch.layout.plan, batch.layout.pools
            # Pools with the same gaps have the same posterior in each case, so one will do.
            keys = [p.free if as_counts and p.seen else i for i, p in enumerate(pools)]
            wanted = {key: i for i, key in enumerate(keys)}
            run = plan.marginals if as_counts else plan.derivatives
            log_z, tables = run(batch.factors(theta), batch.weights, wanted.values())
            if log_z.min() < -SAFE_LOG_RANGE:
                with np.errstate(under="raise"):  # only now can an underflow in a pool matter
                    batch.factors(theta)
            log_p += weighted_sum(log_z, batch.weights)
            found = dict(zip(wanted, tables, strict=True))
            total += batch.summed([found[key] for key in keys])
        if log_p == -np.inf:
            network = BayesianNetwork(self.dag, self.entries.tables(theta))
            impossible = case_log_likelihoods(network, self.data) == -np.inf
            impossible &= self.data.case_weights > 0
            raise impossible_case(network, self.data.codes, int(impossible.argmax()))
        return log_p, total


def log_product(counts: Table, theta: Table) -> float:
    """sum M log theta, in which a count of 0 adds nothing even where theta is 0."""
    used = counts > 0
    with np.errstate(divide="ignore"):
        return float(counts[used] @ np.log(theta[used]))


def _merged(data: Dataset, columns: list[int]) -> tuple[Codes, Table | None]:
    """One case, with the total weight, for each distinct pattern in these columns.

    Returns the cases as they are if the patterns are too many for this to pay.
    """
    if len(data) < FEW_CASES or np.log2(np.ptp(data.codes, axis=0)[columns] + 1.0).sum() > 62:
        return data.codes, data.weights
    codes, weights = data.codes[:0], np.empty(0)
    for cases in chunks(len(data), MERGE_BLOCK):
        more = np.ones(len(data.codes[cases])) if data.weights is None else data.weights[cases]
        codes = np.hstack([codes.T, data.codes[cases].T]).T
        labels, examples = distinct(codes[:, columns])
        totals = np.bincount(labels, np.concatenate([weights, more]))
        if len(used := totals.nonzero()[0]) > MAX_MERGED:
            return data.codes, data.weights
        codes, weights = codes.T.take(examples[used], axis=1).T, totals[used].astype(np.float64)
    return codes, weights
