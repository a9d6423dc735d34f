"""Questions about a network itself: joint posteriors, family marginals and relative entropy."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.inference.plan import cached_plan, check_clique
from pgmlearn.inference.unplanned import LEAST_SUM, Symbols
from pgmlearn.model.dag import DAG
from pgmlearn.model.network import BayesianNetwork, Table, Tables, checked_network


def query(
    network: BayesianNetwork, variables: Sequence[str], evidence: Mapping[str, str] | None = None
) -> Table:
    """P(variables | evidence), with one axis per variable in the order asked.

    >>> dag = DAG({"X": ["h", "t"], "Y": ["h", "t"]}, parents={"Y": ["X"]})
    >>> net = BayesianNetwork(dag, {"X": [0.5, 0.5], "Y": [[0.9, 0.1], [0.3, 0.7]]})
    >>> query(net, ["X"], evidence={"Y": "h"}).round(3).tolist()
    [0.75, 0.25]
    """
    asked = (variables,) if isinstance(variables, str) else tuple(variables)
    dag, given = checked_network(network).dag, {} if evidence is None else dict(evidence)
    if len(set(asked)) < len(asked):
        raise PgmError(f"The query names a variable twice: {', '.join(asked)}.")
    seen = {x: dag.code(x, state) for x, state in given.items()}
    # The marginal of one more factor, which is 1 wherever the evidence allows, is the answer.
    shape = [len(dag.states(x)) for x in asked]
    check_clique(asked, math.prod(shape))
    probe = np.zeros(shape)
    probe[tuple(seen.get(x, slice(None)) for x in asked)] = 1
    symbols = _symbols(dag)
    kept = {x: chr(ord(symbols.end) + i) for i, x in enumerate(asked)}
    factors = [*symbols.factors(network.cpds, kept, seen), (probe, "".join(kept.values()))]
    joint = symbols.sum_out(factors, probe.size)
    if joint is not None and (total := joint.sum()) > LEAST_SUM:
        return joint / total
    names = symbols.names | {v: x for x, v in kept.items()}
    scopes = tuple(tuple(names[v] for v in scope) for _, scope in factors)
    sizes = {x: len(dag.states(x)) for scope in scopes for x in scope}
    plan = cached_plan(tuple(sizes.items()), scopes, (), True)
    log_z, [posterior] = plan.marginals([table for table, _ in factors], wanted=[len(factors) - 1])
    if log_z[0] == -np.inf:
        spelt = ", ".join(f"{x} = {state}" for x, state in given.items())
        raise PgmError(f"The evidence {spelt} is impossible under this network.")
    return posterior


def family_marginals(network: BayesianNetwork, dag: DAG | BayesianNetwork | None = None) -> Tables:
    """{X: P(u, x)}, with axes (*parents, child), for the network's own families or those of `dag`.

    The variables and states of `dag` are matched to the network's by name.
    """
    own = checked_network(network).dag
    sizes = tuple((x, len(states)) for x, states in own.domain.items())
    plan = cached_plan(sizes, tuple(map(own.family, own.variables)), (), True)
    _, tables = plan.marginals(list(network.cpds.values()))
    marginals = dict(zip(own.variables, tables, strict=True))
    if dag is None or dag == own:
        return marginals
    codes = {x: _codes_in(network, dag, x) for x in dag.variables}
    result = {}
    for x in dag.variables:
        family = dag.family(x)
        table = marginals[x] if family == own.family(x) else query(network, family)
        result[x] = table[np.ix_(*(codes[v] for v in family))]
    return result


def kl_divergence(p: BayesianNetwork, q: BayesianNetwork) -> float:
    """KL(P || Q) = E_P[log P] - E_P[log Q], exactly, in nats. The graphs may differ.

    Each expectation is a sum over that network's families of P(u, x) log theta[u, x]. The result
    is inf if Q gives probability zero to anything that P allows.
    """
    if odd := sorted(set(checked_network(p).variables) ^ set(checked_network(q).variables)):
        raise PgmError(f"The networks must have the same variables; only one has {', '.join(odd)}.")
    under_p = family_marginals(p)
    under_q = under_p if q.dag == p.dag else family_marginals(p, q.dag)
    with np.errstate(divide="ignore"):
        terms = [
            _expected_log(under_p[x], p.cpd(x)) - _expected_log(under_q[x], q.cpd(x))
            for x in p.variables
        ]
    return max(0.0, sum(terms))  # rounding can leave a true 0 just below it


def _expected_log(mass: Table, theta: Table) -> float:
    possible = mass > 0
    return float(mass[possible] @ np.log(theta[possible]))


def _codes_in(network: BayesianNetwork, other: DAG | BayesianNetwork, x: str) -> list[int]:
    if set(network.states(x)) != set(other.states(x)):
        raise PgmError(
            f"{x} has the states {', '.join(network.states(x))} in one network "
            f"and {', '.join(other.states(x))} in the other. They must have the same names."
        )
    return [network.code(x, state) for state in other.states(x)]


_symbols = lru_cache(maxsize=64)(Symbols)
