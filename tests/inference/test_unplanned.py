"""Sums in a given order, against enumeration."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pgmlearn.inference import unplanned
from pgmlearn.inference.unplanned import Elimination


@pytest.mark.parametrize("by_matmul", [0, np.inf])
@pytest.mark.parametrize("seed", range(20))
def test_any_product_of_factors(seed, by_matmul, monkeypatch):
    monkeypatch.setattr(unplanned, "QUICKER_BY_MATMUL", by_matmul)
    rng = np.random.default_rng(seed)
    sizes = dict(zip("ABCDEF", rng.integers(1, 5, 6).tolist(), strict=True))
    order, factors = Elimination(sizes), []
    for i in range(8):
        scope = order.end * (i % 2) + "".join(rng.permutation([*sizes])[: rng.integers(4)])
        table = rng.random([sizes.get(v, 5) for v in scope])
        factors.append((table * (table > 0.2), scope))
    tables, scopes = zip(*factors, strict=True)
    with np.errstate(divide="ignore"):
        expected = np.log(np.einsum(f"{','.join(scopes)}->{order.end}", *tables))
    assert_allclose(order.log_sum(factors, 5), expected, atol=1e-12)


def test_a_sum_too_small_for_a_double_is_told_from_zero():
    order = Elimination(dict.fromkeys("ABCDE", 2))
    seen = np.array([[1, 1], [0, 0], [1e-100, 0]])
    factors = [(np.full(2, 0.5), v) for v in "ABCDE"] + [(seen, order.end + v) for v in "ABCDE"]
    assert_allclose(order.log_sum(factors, 3), [0, -np.inf, 5 * np.log(0.5e-100)], atol=1e-12)


def test_evidence_that_cancels_is_left_to_a_plan():
    votes = [np.array([1e-200, 1]), np.array([1, 1e-200])]
    factors = [(vote, "A") for vote in votes for _ in range(2)]
    assert Elimination({"A": 2}).log_sum(factors, 1) is None


def test_a_costly_order_is_left_to_a_plan():
    order = Elimination(dict.fromkeys("ABCDE", 1000))
    star = [(np.full((1000, 1000), 1e-3), "A" + v) for v in "BCDE"]
    assert order.log_sum(star, 1, spare=10**9) is None
