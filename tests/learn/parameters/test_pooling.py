"""Families that share one factor in an E-step get the counts that they would get alone."""

import enumeration as slow
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import pgmlearn as pgm
from pgmlearn import learn
from pgmlearn.inference.evidence import layout_for
from pgmlearn.learn.parameters.likelihood import NetworkLikelihood

ITEMS = {f"X{i}": list("xyz"[: 2 + i % 2]) for i in range(12)}
PARENTS = {x: ["C"] if i % 3 else ["G", "C"] for i, x in enumerate(ITEMS)}
DAG = pgm.DAG({**ITEMS, "C": list("abc"), "G": list("fm")}, PARENTS)
TRUTH = learn.random_network(DAG, rng=0)
CASES = pgm.hide(pgm.sample(TRUTH, 400, rng=0), variables=["C"])


def with_rare_first_states(chance):
    rare = {x: TRUTH.cpd(x).copy() for x in ITEMS}
    for table in rare.values():
        table[..., 1] += table[..., 0]
        table[..., 0] = chance
    return pgm.BayesianNetwork(DAG, TRUTH.cpds | rare)


@pytest.mark.parametrize("network", [TRUTH, with_rare_first_states(1e-200)], ids=["plain", "tiny"])
def test_pooled_leaves_get_the_counts_that_they_get_alone(network):
    codes = CASES.columns()
    codes[::7, 1] = pgm.MISSING
    data = pgm.Dataset(DAG, codes, np.random.default_rng(0).random(400))
    assert len(layout_for(DAG, codes, for_counts=True).pools) < len(ITEMS) / 2
    log_p, counts = NetworkLikelihood(DAG, data).expected_counts(network.cpds)
    assert log_p == pytest.approx(pgm.log_likelihood(network, data))
    for x, posterior in pgm.family_posteriors(network, data).items():
        assert_allclose(counts[x], np.tensordot(data.weights, posterior, axes=1))


@given(slow.networks(), slow.seeds, st.sampled_from([0, 0.2]))
def test_any_families_pool_around_any_hidden_variables(network, seed, fraction):
    """These cases are enough to get a layout of their own."""
    rng = np.random.default_rng(seed)
    codes = pgm.sample(network, 80, rng).columns()
    for column in codes.T:
        column[rng.random(len(codes)) < rng.choice([0, 0, fraction, 1])] = pgm.MISSING
    data = pgm.Dataset(network, codes, rng.random(len(codes)))
    counts, slopes = learn.expected_counts(network, data), learn.gradient(network, data)
    posteriors = pgm.family_posteriors(network, data)
    for x, expected in slow.expected_counts(network, data).items():
        assert_allclose(counts[x], expected)
        assert_allclose(slopes[x] * network.cpd(x), expected)
        assert_allclose(np.tensordot(data.weights, posteriors[x], axes=1), expected)


def test_an_impossible_case_is_named_in_the_users_own_states():
    with pytest.raises(pgm.ImpossibleCaseError, match=r"P\(X\d+ = x"):
        learn.fit_em(DAG, CASES, start=with_rare_first_states(0))
