"""What a Bayesian network says about each case of a data set. Gaps are summed out exactly."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import numpy as np

from pgmlearn.arguments import Seed, check_count, random_generator
from pgmlearn.inference.evidence import (
    Batch,
    Layout,
    checked_cases,
    checked_network,
    impossible_case,
    layout_for,
)
from pgmlearn.model.dataset import MISSING, Codes, Dataset
from pgmlearn.model.network import BayesianNetwork, Table, Tables


def log_likelihood(network: BayesianNetwork, data: Dataset) -> float:
    """log P(D) = sum_m w[m] log P(o[m]), in nats, where o[m] is the observed part of case m.

    It is -inf if a case with a positive weight is impossible.
    """
    return sum(
        (
            weighted_sum(log_p, None if data.weights is None else data.weights[cases])
            for cases, log_p in _log_likelihoods(network, data)
        ),
        start=0.0,
    )


def case_log_likelihoods(network: BayesianNetwork, data: Dataset) -> Table:
    """log P(o[m]) for each case, of shape (n,), without weights. An impossible case has -inf."""
    return np.concatenate([np.empty(0), *(log_p for _, log_p in _log_likelihoods(network, data))])


def posteriors(
    network: BayesianNetwork, data: Dataset, variables: Sequence[str] | None = None
) -> Tables:
    """{X: P(X | o[m])}, each of shape (n, states), for the given variables or for all.

    An impossible case raises `ImpossibleCaseError`.
    """
    layout, theta, codes = _prepared(network, data)
    names = [variables] if isinstance(variables, str) else variables
    result = {
        x: np.zeros((len(codes), len(network.states(x))))
        for x in (network.variables if names is None else names)
    }
    wanted = {x: len(layout.pools) + i for i, x in enumerate(layout.indicated) if x in result}
    for cases in layout.chunks(len(codes)):
        factors = Batch(layout, codes[cases]).factors(theta)
        log_z, tables = layout.plan.marginals(factors, wanted=wanted.values())
        _require_possible(network, layout, theta, codes, cases, log_z)
        for x, table in zip(wanted, tables, strict=True):
            result[x][cases] = table.T
    for x, table in result.items():
        if x not in wanted:
            table[np.arange(len(codes)), codes[:, network.index(x)]] = 1
    return result


def family_posteriors(network: BayesianNetwork, data: Dataset) -> Tables:
    """{X: P(u, x | o[m])}, each with axes (case, *parents, child).

    An impossible case raises `ImpossibleCaseError`.
    """
    layout, theta, codes = _prepared(network, data)
    result = {x: np.zeros((len(codes), *shape)) for x, shape in layout.entries.shapes.items()}
    for cases in layout.chunks(len(codes)):
        chunk = codes[cases]
        log_z, tables = layout.plan.marginals(
            Batch(layout, chunk).factors(theta), wanted=range(len(layout.pools)), per_case=True
        )
        _require_possible(network, layout, theta, codes, cases, log_z)
        tables += [np.ones(len(chunk))] * len(layout.complete)
        for pool, table in zip(layout.pools + layout.complete, tables, strict=True):
            [x] = pool.children
            # A case's observed states choose the slice of the family that its table fills.
            axes = [1 + network.family(x).index(v) for v in pool.seen + pool.free]
            rows = (np.arange(len(chunk)), *chunk.T[list(pool.columns)]) if pool.seen else ...
            result[x][cases].transpose(0, *axes)[rows] = np.moveaxis(table, -1, 0)
    return result


def most_probable_explanation(network: BayesianNetwork, data: Dataset) -> Dataset:
    """The cases with their gaps filled by the jointly most probable states.

    A gap in one of the network's `readings` is summed out, then filled to suit the explanation.
    Ties break the same way on every run. An impossible case raises `ImpossibleCaseError`.
    """
    layout, theta, codes = _prepared(network, data)
    filled = np.array(codes)
    for cases in layout.chunks(len(codes)):
        chunk = codes[cases]
        log_max = np.empty(len(chunk))
        for some, cpds in _without_unknown_readings(network, chunk):
            factors = Batch(layout, chunk[some]).factors(layout.entries.vector(cpds))
            log_max[some], states = layout.plan.maximise(factors)
            for x, column in states.items():
                filled[cases][some, network.index(x)] = column
        _require_possible(network, layout, theta, codes, cases, log_max)
    return Dataset(network, filled, data.weights)


def draw_completions(
    network: BayesianNetwork, data: Dataset, copies: int = 1, rng: Seed = None
) -> Dataset:
    """Each case `copies` times, sharing its weight, with gaps drawn from P(gaps | the rest)."""
    (layout, theta, codes), generator = _prepared(network, data), random_generator(rng)
    filled = codes.repeat(check_count("copies", copies, least=1), axis=0)
    (with_gaps,) = (codes == MISSING).any(axis=1).nonzero()
    for cases in (with_gaps[some] for some in layout.chunks(len(with_gaps))):
        factors = Batch(layout, codes[cases]).factors(theta)
        log_z, states = layout.plan.draw(factors, copies, generator)
        _require_possible(network, layout, theta, codes, cases, log_z)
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


def _prepared(network: BayesianNetwork, data: Dataset) -> tuple[Layout, Table, Codes]:
    codes = checked_cases(checked_network(network), data).codes
    layout = layout_for(network.dag, codes)
    return layout, layout.entries.vector(network.cpds), codes


def _log_likelihoods(network: BayesianNetwork, data: Dataset) -> Iterator[tuple[slice, Table]]:
    layout, theta, codes = _prepared(network, data)
    for cases in layout.chunks(len(codes)):
        log_p = layout.log_complete(theta, codes[cases])
        if layout.pools:
            log_p += layout.plan.log_sum(Batch(layout, codes[cases]).factors(theta))
        yield cases, log_p


def _require_possible(
    network: BayesianNetwork, layout: Layout, theta: Table, codes: Codes, cases: Any, log_z: Table
) -> None:
    log_p = log_z + layout.log_complete(theta, codes[cases])
    if log_p.min() == -np.inf:
        raise impossible_case(network, codes, int(np.arange(len(codes))[cases][log_p.argmin()]))
