"""What a Bayesian network says about each case of a data set. Gaps are summed out exactly."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from pgmlearn.arguments import Seed, check_count, random_generator
from pgmlearn.inference.evidence import Batch, checked_cases, impossible_case, layout_for
from pgmlearn.model.dataset import MISSING, Codes, Dataset, checked_dataset
from pgmlearn.model.network import BayesianNetwork, Table, Tables, checked_network


def log_likelihood(network: BayesianNetwork, data: Dataset) -> float:
    """log P(D) = sum_m w[m] log P(o[m]), in nats, where o[m] is the observed part of case m.

    It is -inf if a case with a positive weight is impossible.
    """
    job, total = _Job(network, data), 0.0
    for cases in job.chunks:
        weights = None if data.weights is None else data.weights[cases]
        total += weighted_sum(job.log_p(cases), weights)
    return total


def case_log_likelihoods(network: BayesianNetwork, data: Dataset) -> Table:
    """log P(o[m]) for each case, of shape (n,), without weights. An impossible case has -inf."""
    job = _Job(network, data)
    return np.concatenate([np.empty(0), *map(job.log_p, job.chunks)])


def posteriors(
    network: BayesianNetwork, data: Dataset, variables: Sequence[str] | None = None
) -> Tables:
    """{X: P(X | o[m])}, each of shape (n, states), for the given variables or for all.

    An impossible case raises `ImpossibleCaseError`.
    """
    job = _Job(network, data)
    names = [variables] if isinstance(variables, str) else variables
    result = {
        x: np.zeros((len(data), len(network.states(x))))
        for x in (network.variables if names is None else names)
    }
    indicated = enumerate(job.layout.indicated, start=len(job.layout.pools))
    wanted = {x: i for i, x in indicated if x in result}
    for cases in job.chunks:
        log_z, tables = job.plan.marginals(job.factors(cases), wanted=wanted.values())
        job.require_possible(cases, log_z)
        for x, table in zip(wanted, tables, strict=True):
            result[x][cases] = table.T
    for x in result.keys() - wanted:
        result[x][np.arange(len(data)), job.codes[:, network.index(x)]] = 1
    return result


def family_posteriors(network: BayesianNetwork, data: Dataset) -> Tables:
    """{X: P(u, x | o[m])}, each with axes (case, *parents, child).

    An impossible case raises `ImpossibleCaseError`.
    """
    job = _Job(network, data)
    pools, complete = job.layout.pools, job.layout.complete
    result = {x: np.zeros((len(data), *cpd.shape)) for x, cpd in network.cpds.items()}
    for cases in job.chunks:
        factors = job.factors(cases)
        log_z, tables = job.plan.marginals(factors, wanted=range(len(pools)), per_case=True)
        job.require_possible(cases, log_z)
        chunk = job.codes[cases]
        tables += [np.ones(len(chunk))] * len(complete)
        for pool, table in zip(pools + complete, tables, strict=True):
            [x] = pool.children
            # A case's observed states choose the slice of the family that its table fills.
            axes = [1 + network.family(x).index(v) for v in pool.seen + pool.free]
            rows = (np.arange(len(chunk)), *chunk.T[list(pool.columns)]) if pool.seen else ...
            result[x][cases].transpose(0, *axes)[rows] = table.transpose(-1, *range(table.ndim - 1))
    return result


def most_probable_explanation(network: BayesianNetwork, data: Dataset) -> Dataset:
    """The cases with their gaps filled by the jointly most probable states.

    A gap in one of the network's `readings` is summed out, then filled to suit the explanation.
    Ties break the same way on every run. An impossible case raises `ImpossibleCaseError`.
    """
    job = _Job(network, data)
    filled = np.array(job.codes)
    for cases in job.chunks:
        chunk = job.codes[cases]
        log_max = np.empty(len(chunk))
        for some, cpds in _without_unknown_readings(network, chunk):
            factors = Batch(job.layout, chunk[some]).factors(job.layout.entries.vector(cpds))
            log_max[some], states = job.plan.maximise(factors)
            for x, column in states.items():
                filled[cases][some, network.index(x)] = column
        job.require_possible(cases, log_max)
    return Dataset(network, filled, data.weights)


def draw_completions(
    network: BayesianNetwork, data: Dataset, copies: int = 1, rng: Seed = None
) -> Dataset:
    """Each case `copies` times, sharing its weight, with gaps drawn from P(gaps | the rest)."""
    (with_gaps,) = (checked_dataset(data).codes == MISSING).any(axis=1).nonzero()
    job, generator = _Job(network, data, with_gaps), random_generator(rng)
    filled = job.codes.repeat(check_count("copies", copies, least=1), axis=0)
    for cases in (with_gaps[some] for some in job.layout.chunks(len(with_gaps))):
        log_z, states = job.plan.draw(job.factors(cases), copies, generator)
        job.require_possible(cases, log_z)
        rows = np.add.outer(cases * copies, np.arange(copies)).ravel()
        for x, column in states.items():
            filled[rows, network.index(x)] = column
    return Dataset(network, filled, data.case_weights.repeat(copies) / copies)


def _without_unknown_readings(
    network: BayesianNetwork, codes: Codes
) -> Iterator[tuple[Any, Tables]]:
    """Each group of cases that lack the same readings, with tables in which those have no say.

    Dividing each row by its largest entry makes its maximum 1, as its sum was.
    """
    if not network.readings:
        yield slice(None), network.cpds
        return
    gaps = codes[:, [network.index(x) for x in network.readings]] == MISSING
    for pattern in np.unique(gaps, axis=0):
        unknown = {x: network.cpd(x) for x in compress(network.readings, pattern)}
        level = {x: cpd / cpd.max(axis=-1, keepdims=True) for x, cpd in unknown.items()}
        yield (gaps == pattern).all(axis=1), network.cpds | level


def weighted_sum(log_p: Table, weights: Table | None) -> float:
    """sum_m w[m] log_p[m], in which a case with weight 0 counts for nothing even at -inf."""
    return float(log_p.sum() if weights is None else weights @ np.where(weights > 0, log_p, 0))


class _Job:
    """A network and its cases under their layout. `cases` is any index into the rows."""

    def __init__(self, network: BayesianNetwork, data: Dataset, cases: Any = slice(None)) -> None:
        self.network, self.codes = network, checked_cases(checked_network(network), data).codes
        self.layout = layout_for(network.dag, self.codes[cases])
        self.plan, self.chunks = self.layout.plan, list(self.layout.chunks(len(data)))
        self.theta = self.layout.entries.vector(network.cpds)

    def factors(self, cases: Any) -> list[Table]:
        return Batch(self.layout, self.codes[cases]).factors(self.theta)

    def log_p(self, cases: Any, log_z: Table | None = None) -> Table:
        """The plan's log Z, plus log theta[u, x] for each family that needs no inference."""
        if log_z is None and self.layout.pools:
            log_z = self.plan.log_sum(self.factors(cases))
        codes = self.codes[cases]
        total = np.zeros(len(codes))
        with np.errstate(divide="ignore"):
            for family in self.layout.complete:
                cpd = self.network.cpd(family.children[0])
                total += np.log(cpd.take(family.configurations(codes)))
        return total if log_z is None else total + log_z

    def require_possible(self, cases: Any, log_z: Table) -> None:
        if (log_p := self.log_p(cases, log_z)).min() == -np.inf:
            m = np.arange(len(self.codes))[cases][log_p.argmin()]
            raise impossible_case(self.network, self.codes, int(m))
