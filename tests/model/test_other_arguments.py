"""What users hand over in place of the documented thing is read rightly, or refused in words."""

import numpy as np
import pandas as pd
import pytest

import pgmlearn as pgm
from pgmlearn import learn, viz

STATES = {"A": ["y", "n"], "B": ["1", "0"]}
GRAPH = pgm.DAG(STATES, {"B": ["A"]})
NETWORK = pgm.BayesianNetwork(GRAPH, {"A": [0.1, 0.9], "B": [[0.2, 0.8], [0.3, 0.7]]})
DATA = pgm.sample(NETWORK, 20, rng=0)


def test_a_frame_s_columns_are_matched_by_name():
    frame = pd.DataFrame({"B": [0, 0], "A": [1, 1]})
    assert pgm.Dataset(GRAPH, frame).column("A").tolist() == [1, 1]
    assert pgm.Measurements(["A", "B"], frame).column("A").tolist() == [1, 1]
    assert pgm.Measurements(["x", "y"], frame).column("y").tolist() == [1, 1]


def test_a_table_s_labels_are_matched_to_the_states():
    labelled = pd.DataFrame({"0": {"n": 0.7, "y": 0.8}, "1": {"n": 0.3, "y": 0.2}})
    assert NETWORK.with_cpds({"A": pd.Series({"n": 0.9, "y": 0.1}), "B": labelled}) == NETWORK
    assert NETWORK.with_cpds({"B": pd.DataFrame(NETWORK.cpd("B"))}) == NETWORK  # 0 and 1 by default


def test_false_and_true_are_labels_and_not_positions():
    shares = pd.Series([True, False, False, False]).value_counts(normalize=True)
    network = pgm.BayesianNetwork(pgm.DAG({"A": ["True", "False"]}), {"A": shares})
    assert network.cpd("A").tolist() == [0.25, 0.75]


def test_the_weights_of_parents_are_matched_by_their_labels():
    dag = pgm.DAG({name: ["x"] for name in "abc"}, {"c": ["a", "b"]})
    cpds = {"a": (0, [], 1), "b": (0, [], 1), "c": (0, pd.Series({"b": 2.0, "a": 5.0}), 1)}
    assert pgm.GaussianNetwork(dag, cpds).cpd("c").weights == (5, 2)


def test_a_masked_code_is_a_gap():
    codes = np.ma.array([[0, 1]], np.uint8, mask=[[False, True]])
    assert pgm.Dataset(GRAPH, codes).codes.tolist() == [[0, pgm.MISSING]]


def test_evidence_may_be_a_row_of_a_frame():
    assert pgm.query(NETWORK, "B", pd.Series({"A": "n"})) == pytest.approx([0.3, 0.7])


@pytest.mark.parametrize(
    "use",
    [
        lambda fit: learn.predict(fit, DATA, "A"),
        lambda fit: learn.shd(fit, GRAPH),
        lambda fit: viz.cpd(fit, "A"),
        lambda _: learn.hmm_predict(learn.fit_hmm([[0, 1, 1]], 1), [[0]]),
    ],
)
def test_a_fit_in_place_of_its_model_is_named(use):
    fit = learn.fit_em(GRAPH, DATA)
    with pytest.raises(pgm.PgmError, match=r"Give its \.model"):
        use(fit)
    assert not hasattr(fit, "cpds")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: pgm.DAG(STATES, [("A", "B")]), "from_arcs"),
        (lambda: pgm.Dataset(["A", "B"], [[0, 0]]), "with its states"),
        (lambda: pgm.DAG.from_arcs(STATES, ["A -> B"]), "pairs"),
        (lambda: pgm.Dataset(GRAPH, [[0, 0], [1]]), "each of the 2 variables"),
        (lambda: DATA[["A", "B"]], "select"),
        (lambda: DATA[:, 0], "select"),
        (lambda: pgm.hide(DATA, ["A"]), "between 0 and 1"),
        (lambda: pgm.hide(DATA.to_frame(), 0.1), "Expected a Dataset"),
        (lambda: learn.hill_climb(DATA, start=learn.pc(DATA)), "must be a DAG"),
        (lambda: learn.observed_score(GRAPH, DATA), "Fit it first"),
        (lambda: learn.observed_score(NETWORK, DATA.to_frame()), "Expected a Dataset"),
        (lambda: learn.family_counts(DATA.to_frame(), ["A"]), "Expected a Dataset"),
        (lambda: learn.shd([("A", "B")], GRAPH), "Expected a DAG"),
    ],
)
def test_another_kind_of_argument_is_refused_in_words(call, words):
    with pytest.raises(pgm.PgmError, match=words):
        call()


def test_a_table_is_not_shared_between_states_in_different_orders():
    dag = pgm.DAG({"A": ["no", "yes"], "B": ["yes", "no"]})
    start, data = learn.random_network(dag), pgm.Dataset(dag, [[0, 1]])
    with pytest.raises(pgm.PgmError, match="A and B list the same states in different orders"):
        learn.fit_tied(start, data, [learn.SharedTable(["A", "B"])])


def test_a_boltzmann_machine_does_not_look_under_a_mask():
    with pytest.raises(pgm.PgmError, match="masked"):
        learn.fit_rbm(np.ma.array([[0, 1], [1, 1]], mask=[[0, 1], [0, 0]]), 2)


def test_a_fault_of_one_resample_is_called_that():
    data = pgm.Measurements(["x", "rare"], np.c_[np.sqrt(np.arange(30)), np.arange(30) == 4])
    with pytest.raises(pgm.PgmError, match="In a resample of the cases: rare has the same value"):
        learn.arc_confidence(data)


def test_sgd_says_when_its_steps_were_too_long():
    rng = np.random.default_rng(0)
    words = [(1000 * rng.random((3, 2)), rng.integers(0, 2, 3)) for _ in range(20)]
    with pytest.warns(UserWarning, match="Scale the features"):
        learn.fit_crf_sgd(words, epochs=3)
