"""Joint posteriors, family marginals and relative entropy, against enumeration."""

import enumeration as slow
import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose
from scipy.special import rel_entr

import pgmlearn as pgm
from pgmlearn import DAG, MISSING, BayesianNetwork, PgmError


@given(slow.networks(), slow.seeds)
def test_a_query_matches_enumeration(network, seed):
    rng = np.random.default_rng(seed)
    [case] = pgm.hide(pgm.sample(network, 1, rng), 0.5, rng=rng).codes
    seen = zip(network.variables, case, strict=True)
    evidence = {x: network.states(x)[k] for x, k in seen if k != MISSING}
    asked = rng.permutation(network.variables)[: rng.integers(1, 4)].tolist()
    answer, expected = pgm.query(network, asked, evidence), slow.posterior(network, case, asked)
    assert answer.shape == expected.shape
    assert_allclose(answer, expected)


@given(slow.networks())
def test_family_marginals_match_enumeration(network):
    for x, table in pgm.family_marginals(network).items():
        expected = slow.marginal(slow.joint(network), network.variables, network.family(x))
        assert_allclose(table, expected)


def backwards(network):
    """The same distribution, with its variables and their states listed in reverse."""
    names = network.variables[::-1]
    dag = DAG({x: network.states(x)[::-1] for x in names}, {x: network.parents(x) for x in names})
    return BayesianNetwork(dag, {x: np.flip(network.cpd(x)) for x in names})


@given(slow.networks(), slow.seeds)
def test_relative_entropy_between_different_graphs_matches_enumeration(p, seed):
    rng = np.random.default_rng(seed)
    dag = slow.random_dag(rng, [len(p.states(x)) for x in p.variables])
    for q in (slow.random_tables(rng, g, zeros) for g in (dag, p.dag) for zeros in (0, 0.1)):
        expected = rel_entr(slow.joint(p), slow.joint(q)).sum()
        assert_allclose(pgm.kl_divergence(p, q), expected, atol=1e-12)
        assert_allclose(pgm.kl_divergence(p, backwards(q)), expected, atol=1e-12)
    assert pgm.kl_divergence(p, p) == 0


def coin(heads, name="X", states=("h", "t")):
    return BayesianNetwork(DAG({name: states}), {name: [heads, 1 - heads]})


def test_relative_entropy_is_infinite_only_where_q_forbids_what_p_allows():
    assert pgm.kl_divergence(coin(0.5), coin(1)) == np.inf
    assert_allclose(pgm.kl_divergence(coin(1), coin(0.5)), np.log(2))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: pgm.kl_divergence(coin(0.5), coin(0.5, name="Y")), "only one has X, Y"),
        (lambda: pgm.kl_divergence(coin(0.5), coin(0.5, states=["h", "e"])), "h, t in one"),
        (lambda: pgm.query(coin(1), ["X"], {"X": "t"}), "X = t is impossible"),
        (lambda: pgm.query(coin(1), ["X"], {"X": "edge"}), "no state 'edge'"),
        (lambda: pgm.query(coin(1), ["x"]), "Did you mean 'X'"),
        (lambda: pgm.query(coin(1), ["X", "X"]), "twice"),
    ],
)
def test_a_bad_question_is_refused(ask, message):
    with pytest.raises(PgmError, match=message):
        ask()


@pytest.mark.parametrize("n", [10, 400, 1000])
def test_a_query_does_not_underflow_however_unlikely_the_evidence(n):
    signs = [f"S{i}" for i in range(n)]
    dag = DAG(dict.fromkeys(["C", *signs], ("on", "off")), dict.fromkeys(signs, "C"))
    tables = {"C": [0.5, 0.5]} | {x: [[0.1, 0.9], [0.1001, 0.8999]] for x in signs}
    posterior = pgm.query(BayesianNetwork(dag, tables), "C", dict.fromkeys(signs, "on"))
    assert_allclose(posterior[1] / posterior[0], 1.001**n)


def test_a_query_of_nothing_only_checks_the_evidence():
    assert pgm.query(coin(0.3), []) == pgm.query(coin(0.3), [], {"X": "h"}) == 1


def test_a_query_gives_the_same_with_a_plan_as_without(monkeypatch):
    alarm, evidence = pgm.load_network("alarm"), {"BP": "LOW", "HRBP": "HIGH", "SAO2": "LOW"}
    answers = [pgm.query(alarm, [x, "BP"], evidence) for x in alarm.variables if x != "BP"]
    monkeypatch.setattr("pgmlearn.inference.unplanned.WORK_PER_FACTOR", 0)
    for x, answer in zip([x for x in alarm.variables if x != "BP"], answers, strict=True):
        assert_allclose(pgm.query(alarm, [x, "BP"], evidence), answer)
