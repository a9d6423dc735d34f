import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import pgmlearn as pgm
from pgmlearn.checks.compare import difference
from pgmlearn.checks.plain import NotPlainError, decode, encode

keys = st.integers(-9, 9) | st.text(max_size=3) | st.tuples(st.text(max_size=2), st.booleans())
numbers = arrays(st.sampled_from([float, np.int8, bool]), array_shapes(min_side=0, max_side=9))
values = st.recursive(
    st.none() | st.floats() | keys | numbers | st.frozensets(keys),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner),
    max_leaves=8,
)


def sent(value, result=False):
    return decode(json.loads(json.dumps(encode(value, result=result))), result=result)


@given(values)
def test_plain_values_survive_the_journey(value):
    np.testing.assert_equal(sent(value, result=True), value)


def test_the_library_s_values_travel_as_arguments_only():
    alarm = pgm.load_network("alarm")
    data = pgm.hide(pgm.sample(alarm, 50, rng=0), 0.2, rng=0)
    for value in (alarm, alarm.dag, data, pgm.load_pedigree("nuclear_dominant")):
        assert sent(value) == value
        with pytest.raises(NotPlainError):
            decode(encode(value), result=True)


def test_a_generator_goes_on_where_it_was():
    rng = np.random.default_rng(3)
    rng.random(5)
    assert sent(rng).random(3).tolist() == rng.random(3).tolist()


@pytest.mark.parametrize(
    ("got", "expected", "same"),
    [
        ([1, 2], np.array([1.0, 2.0]), True),
        ([-np.inf, [1]], (-np.inf, np.ones(1)), True),
        ([["a", "b"]], {("a", "b")}, True),
        ({"b": 1, "a": 2}, {"a": 2.0, "b": 1.0}, True),
        ([["a", "b"], ["a", "b"]], {("a", "b")}, False),
        (np.nan, 0.0, False),
        (-1e308, -np.inf, False),
        (1.00001, 1.0, False),
        ("1", 1, False),
        (1.0, np.ones(2), False),
        (np.ones((1, 2)), np.ones(2), False),
        (None, False, False),
        (10**30, 1e30, True),
        ([1, 10**30], [1, 10**30], True),
        (10**30, 10**31, False),
        (2**1024 - 1, 1.0, False),
    ],
)
def test_what_counts_as_the_same(got, expected, same):
    assert (difference(got, expected) is None) == same
