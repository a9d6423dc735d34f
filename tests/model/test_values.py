"""Graphs, networks, data sets and sampling."""

import enumeration as slow
import numpy as np
import pytest
from hypothesis import given

import pgmlearn as pgm
from pgmlearn import DAG, MISSING, BayesianNetwork, Dataset, PgmError
from pgmlearn.learn import Fit

STATES = {"Y": ["no", "yes"], "X": ["a", "b", "c"]}
XY = DAG(STATES, {"Y": ["X"]})
CPDS = {"X": [0.2, 0.3, 0.5], "Y": [[1, 0], [0.5, 0.5], [0.1, 0.9]]}
NETWORK = BayesianNetwork(XY, CPDS)
FIT = Fit(NETWORK, (-3.0, -2.5), True)


@given(slow.networks(max_variables=8))
def test_the_order_puts_parents_first_and_arcs_rebuild_the_graph(network):
    dag = network.dag
    assert sorted(dag.order) == sorted(dag.variables)
    assert all(dag.order.index(u) < dag.order.index(x) for u, x in dag.arcs)
    assert {(u, x) for u in dag.variables for x in dag.children(u)} == set(dag.arcs)
    rebuilt = DAG.from_arcs(dag.domain, dag.arcs)
    assert (rebuilt, hash(rebuilt)) == (dag, hash(dag))


def test_values_differ_when_any_part_does():
    assert DAG(STATES) != XY != DAG({**STATES, "Y": ["yes", "no"]}, {"Y": ["X"]})
    assert NETWORK == BayesianNetwork(XY, CPDS) != NETWORK.with_cpds({"X": [1, 0, 0]})
    assert Dataset(XY, [[0, 1]]) == Dataset(XY, [[0, 1]]) != Dataset(XY, [[0, 1]], [2])


def test_arrays_are_copied_on_entry_and_read_only():
    table, codes, weights = np.array(CPDS["X"]), np.array([[0, 2]]), np.array([2.0])
    network, data = NETWORK.with_cpds({"X": table}), Dataset(XY, codes, weights)
    for given_array, kept in (
        (table, network.cpd("X")),
        (codes, data.codes),
        (weights, data.weights),
    ):
        given_array[...] = 0
        assert kept.any()
        with pytest.raises(ValueError, match="read-only"):
            kept[...] = 0


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: DAG(STATES, {"Y": ["X"], "X": ["Y"]}), "cycle"),
        (lambda: DAG(STATES, {"Y": ["Y"]}), "Y -> Y"),
        (lambda: DAG(STATES, {"Y": ["x"]}), "Did you mean 'X'"),
        (lambda: DAG(STATES, {"Y": ["X", "X"]}), "parent X twice"),
        (lambda: DAG({"X": []}), "no states"),
        (lambda: DAG({"X": "ab"}), "list of names"),
        (lambda: DAG({"X": ["a", "a"]}), "'a' twice"),
        (lambda: BayesianNetwork(XY, {"X": CPDS["X"]}), "no table for Y"),
        (lambda: NETWORK.with_cpds({"Y": np.transpose(CPDS["Y"])}), r"need \(3, 2\)"),
        (lambda: NETWORK.with_cpds({"Y": [[1, 0], [0.5, 0.4], [0, 1]]}), r"P\(Y \| X = b\)"),
        (lambda: NETWORK.with_cpds({"X": [1.5, -0.5, 0]}), r"P\(X\)"),
        (lambda: NETWORK.with_cpds({"X": [np.nan, 0.5, 0.5]}), r"P\(X\)"),
        (lambda: Dataset(XY, [[0, 1], [2, 0]]), "Case 1 gives Y the code 2"),
        (lambda: Dataset(XY, [[0, -2]]), "code -2"),
        (lambda: Dataset(XY, [[0, 256]]), "code 256"),
        (lambda: Dataset(XY, [[0, 0.5]]), "whole numbers"),
        (lambda: Dataset(XY, [["no", "a"]]), "read_data"),
        (lambda: Dataset(XY, [0, 1]), "shape"),
        (lambda: Dataset(XY, [[0, 1]], [-1]), "weights"),
        (lambda: Dataset({"Y": ["no"]}, [[0]]).aligned(XY), "no column for X"),
        (lambda: Dataset({"Y": ["maybe"], "X": ["a"]}, [[0, 0]]).aligned(XY), "no state 'maybe'"),
        (lambda: pgm.sample(NETWORK, -1), "whole number"),
        (lambda: pgm.sample(NETWORK, 2.5), "whole number"),
        (lambda: pgm.sample(XY, 2), "with its tables, not DAG. Fit it first"),
        (lambda: pgm.write_network(FIT, "fit.bif"), "not Fit. Give its .model"),
        (lambda: pgm.query(FIT, ["X"]), "not Fit. Give its .model"),
        (lambda: DAG({"N": [1, 2]}).code("N", 2), "name as text, such as '2'"),
        (lambda: pgm.hide(Dataset(XY, []), fraction=20), "between 0 and 1"),
        (lambda: pgm.hide(Dataset(XY, []), variables=["Z"]), "no variable 'Z'"),
    ],
)
def test_bad_values_are_refused_by_name(build, message):
    with pytest.raises(PgmError, match=message):
        build()


def test_a_fit_prints_on_one_line():
    assert repr(FIT) == f"Fit(model={NETWORK!r}, trace=<2 values, ending at -2.5>, converged=True)"


def test_choosing_cases_keeps_their_weights():
    data = Dataset(XY, [[0, 0], [1, MISSING], [1, 2]], [1, 2, 4])
    assert data[1:] == data[[1, 2]] == data[np.array([False, True, True])]
    assert (data[1:].total_weight, data[1].n_missing, len(data[-1])) == (6, 1, 1)


def test_alignment_matches_by_name_and_keeps_gaps():
    data = Dataset(
        {"Id": ["1"], "X": ["c", "a"], "Y": ["yes"]}, [[0, 0, MISSING], [0, 1, 0]], [2, 3]
    )
    assert data.aligned(XY) == Dataset(XY, [[MISSING, 2], [1, 0]], [2, 3])


def test_a_frame_has_state_names_and_na_for_gaps():
    frame = Dataset(XY, [[1, MISSING], [0, 2]]).to_frame()
    assert frame["Y"].tolist() == ["yes", "no"]
    assert frame["X"].isna().tolist() == [True, False]


@given(slow.networks(max_variables=4))
def test_sampled_frequencies_match_the_joint_and_avoid_its_zeros(network):
    n, joint = 20_000, slow.joint(network)
    seen = np.zeros(joint.shape)
    np.add.at(seen, tuple(pgm.sample(network, n, rng=0).codes.T), 1)
    assert not seen[joint == 0].any()
    assert (abs(seen - n * joint) <= 6 * np.sqrt(n * joint) + 3).all()


@pytest.mark.parametrize("size", [127, 128, 129, 300])
def test_sampling_reaches_the_last_of_many_states(size):
    dag = DAG({"X": range(size), "Y": range(size)}, {"Y": ["X"]})
    network = BayesianNetwork(dag, {"X": np.eye(size)[-1], "Y": np.eye(size)})
    assert (pgm.sample(network, 3, rng=0).codes == size - 1).all()


def test_a_seed_fixes_the_sample():
    first = pgm.sample(NETWORK, 50, rng=1)
    assert first == pgm.sample(NETWORK, 50, np.random.default_rng(1)) != pgm.sample(NETWORK, 50, 2)


def test_hiding_takes_the_fraction_asked_and_changes_nothing_else():
    data = Dataset(XY, pgm.sample(NETWORK, 20_000, rng=0).codes, np.full(20_000, 2))
    gaps = pgm.hide(data, fraction=0.2, variables=["X"], rng=0)
    kept = gaps.column("Y") != MISSING
    assert (gaps.column("X") == MISSING).all()
    assert kept.mean() == pytest.approx(0.8, abs=0.015)
    assert (gaps.column("Y")[kept] == data.column("Y")[kept]).all()
    assert (gaps.total_weight, data.n_missing) == (40_000, 0)


@pytest.mark.parametrize("rows", [[], 1, [2, 0], (2, 0), slice(1, None), [True, False, True]])
def test_both_kinds_of_data_choose_cases_alike(rows):
    states, numbers = (
        pgm.Dataset({"X": list("abc")}, [[0], [1], [2]]),
        pgm.Measurements("X", [0, 1, 2]),
    )
    expected = np.atleast_1d(np.arange(3)[list(rows) if isinstance(rows, tuple) else rows]).tolist()
    assert states[rows].column("X").tolist() == numbers[rows].column("X").tolist() == expected
