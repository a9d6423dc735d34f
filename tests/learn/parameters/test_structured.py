"""Noisy-OR, logistic and tree tables against enumeration, finite differences and scikit-learn."""

import math
from functools import partial
from itertools import product

import numpy as np
import pytest

import pgmlearn as pgm
from pgmlearn import learn
from pgmlearn.learn.parameters.logistic import LogisticSurface
from pgmlearn.learn.parameters.structured import seen_rows

FITS = {
    "noisy-OR": lambda *given, **more: learn.fit_noisy_or(*given, absent="0", **more).model,
    "logistic": lambda *given, **more: learn.fit_logistic(*given, **more).model,
    "tree": learn.fit_tree_table,
}
each_kind = pytest.mark.parametrize("fit", FITS.values(), ids=FITS)


def family(*shape):
    names = [*(f"U{j}" for j in range(len(shape) - 1)), "X"]
    states = {x: [str(s) for s in range(r)] for x, r in zip(names, shape, strict=True)}
    return pgm.DAG(states, {"X": names[:-1]})


def cases(dag, n=400):
    return pgm.sample(learn.random_network(dag, rng=1), n, rng=2)


def with_counts(dag, counts):
    return pgm.Dataset(dag, list(np.ndindex(counts.shape)), counts.ravel())


def enumerated_or(leak, strengths):
    """The table, by summing over which causes fire."""
    table = np.zeros([*map(len, strengths), 2])
    for u in np.ndindex(table.shape[:-1]):
        chances = [leak, *(each[state] for each, state in zip(strengths, u, strict=True))]
        for fired in product([0, 1], repeat=len(chances)):
            table[(*u, max(fired))] += np.where(fired, chances, 1 - np.array(chances)).prod()
    return table


def test_noisy_or_recovers_an_enumerated_table():
    dag, strengths = family(2, 3, 2, 2), [[0, 0.7], [0, 0.2, 0.5], [0, 0.4]]
    table = enumerated_or(0.1, strengths)
    fit = learn.fit_noisy_or(dag, with_counts(dag, 50 * table), "X", absent="0", ess=0)
    assert fit.converged and fit.model.leak == pytest.approx(0.1, abs=1e-4)
    assert np.allclose(fit.model.strengths["U1"], strengths[1], atol=1e-4)
    assert np.allclose(fit.model.table(), table, atol=1e-4)
    assert fit.trace[-1] == pytest.approx(50 * np.sum(table * np.log(table)))


def test_noisy_or_ends_where_finite_differences_vanish():
    dag = family(2, 2, 2)
    data = cases(dag)
    counts = learn.family_counts(data, dag.variables)

    def objective(p):
        table = enumerated_or(p[0], [[0, p[1]], [0, p[2]]])
        return np.sum(counts * np.log(table)) + 3 * np.log(p * (1 - p)).sum()

    fit = learn.fit_noisy_or(dag, data, "X", absent="0", ess=6, tolerance=1e-14)
    best = np.array([fit.model.leak, *(each[1] for each in fit.model.strengths.values())])
    assert fit.trace[-1] == pytest.approx(objective(best))
    assert all(abs(objective(best + h) - objective(best - h)) < 2e-9 for h in 1e-6 * np.eye(3))


def test_noisy_or_finds_the_absent_state_by_name_and_allows_certainty():
    asia = pgm.load_network("asia")
    fit = learn.fit_noisy_or(asia, pgm.sample(asia, 2000, rng=0), "either", absent="no", ess=0)
    assert np.allclose(fit.model.table(), asia.cpd("either"), atol=1e-6)


@pytest.mark.parametrize("shape", [(2, 3, 4), (15, 2, 3)], ids=["dense", "sparse"])
def test_logistic_against_enumeration_and_finite_differences(shape):
    dag = family(*shape)
    data = cases(dag)
    counts, (a, _, r) = learn.family_counts(data, dag.variables), shape

    def table(w):
        odds = np.exp(w[:, 0] + w.T[1 : 1 + a, None] + w.T[1 + a :])
        return odds / odds.sum(axis=-1, keepdims=True)

    def objective(w):
        return np.sum(counts * np.log(table(w))) - 0.5 * np.sum(w**2) / 2

    def slopes(w):
        nudges = 1e-5 * np.eye(w.size).reshape(-1, *w.shape)
        return [(objective(w + h) - objective(w - h)) / 2e-5 for h in nudges]

    surface = LogisticSurface(seen_rows(dag, data, "X"), 0.5)
    v = np.random.default_rng(0).normal(size=(r, sum(shape[:-1]) - 1))
    w, by_effect = v @ surface.p @ surface.a, surface.slope(surface.at(v)).reshape(v.shape)
    assert surface.at(v).value == pytest.approx(objective(w))
    assert np.allclose(np.ravel(by_effect @ surface.a), slopes(w), atol=1e-5)
    fit = learn.fit_logistic(dag, data, "X", l2=0.5)
    best = np.vstack([fit.model.bias, *fit.model.weights.values()]).T
    assert fit.converged and fit.trace[-1] == pytest.approx(objective(best))
    assert np.allclose(slopes(best), 0, atol=1e-3) and np.allclose(fit.model.table(), table(best))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["votes", "soybean"])
def test_logistic_agrees_with_scikit_learn(name):
    linear_model = pytest.importorskip("sklearn.linear_model")
    data = pgm.load_data(name)
    data = data[(data.codes >= 0).all(axis=1)]
    *parents, child = data.variables
    seen, labels = np.unique(data.column(child), return_inverse=True)
    states = {**data.domain, child: [data.states(child)[x] for x in seen]}
    ours = learn.fit_logistic(pgm.DAG(states, {child: parents}), data, child, l2=2).model
    columns = [np.eye(len(data.states(u)))[data.column(u)] for u in parents]
    features = np.column_stack([np.ones(len(data)), *columns])
    # For two classes it keeps only the difference of our two vectors, which halves the penalty.
    peer = linear_model.LogisticRegression(
        C=1 if len(seen) == 2 else 0.5, fit_intercept=False, tol=1e-10, max_iter=2000
    )
    theirs = peer.fit(features, labels).predict_proba(features)
    assert np.allclose(ours.probabilities(data), theirs, atol=1e-4)


@pytest.mark.parametrize("l2", [1e-12, 1e-3, 1e9])
def test_logistic_on_separable_cases(l2):
    dag = family(2, 3, 3)
    fit = learn.fit_logistic(dag, pgm.Dataset(dag, [[0, 0, 0], [1, 1, 1]] * 500), "X", l2=l2)
    assert fit.converged
    assert fit.model.table()[1, 1, 1] == pytest.approx(1 if l2 < 1 else 1 / 3, abs=1e-3)


@pytest.mark.parametrize("score", ["bic", "bdeu"])
def test_a_full_tree_is_the_full_table(score):
    dag = family(2, 3, 4)
    data = with_counts(dag, 1e4 * learn.random_network(dag, rng=0).cpd("X"))
    tree = learn.fit_tree_table(dag, data, "X", score, ess=5)
    assert len(tree.leaves()) == 6
    assert tree.score == pytest.approx(learn.Scorer(data, score, ess=5).family("X", ["U0", "U1"]))
    assert np.allclose(tree.table(), learn.fit_bayes(dag, data, ess=5).cpd("X"))


@pytest.mark.parametrize("score", ["bic", "bdeu"])
def test_a_tree_finds_its_contexts(score):
    dag, table = family(2, 3, 2, 2), np.empty((2, 3, 2, 2))
    table[:, 0], table[:, 1] = [0.95, 0.05], [0.1, 0.9]
    table[:, 2] = [[0.3, 0.7], [0.7, 0.3]]
    tree = learn.fit_tree_table(dag, with_counts(dag, 200 * table), "X", score)
    paths = [{"U1": "0"}, {"U1": "1"}, {"U1": "2", "U2": "0"}, {"U1": "2", "U2": "1"}]
    assert [path for path, _ in tree.leaves()] == paths
    assert np.allclose(tree.table(), table, atol=1e-3)


def test_every_split_is_the_best_and_no_leaf_could_gain():
    dag = family(2, 3, 2, 2, 3)
    data = cases(dag, 1500)
    tree, cost = learn.fit_tree_table(dag, data, "X"), math.log(1500)

    def gains(path):
        here = data
        for u, state in path.items():
            here = here[here.column(u) == int(state)]
        return {
            u: len(here) * learn.mutual_information(here, u, "X") - cost * (len(dag.states(u)) - 1)
            for u in dag.parents("X")
            if len(here)
        }

    assert len(tree.leaves()) > 3
    for path, _ in tree.leaves():
        assert max(gains(path).values(), default=0) <= 0
        for depth, asked in enumerate(path):
            options = gains(dict(list(path.items())[:depth]))
            assert options[asked] == max(options.values()) > 0


@each_kind
@pytest.mark.parametrize("shape", [(2,), (1, 2), (3, 2, 2)])
def test_the_table_fits_the_network_however_the_data_are_laid_out(fit, shape):
    dag = family(*shape)
    data = cases(dag)
    model = fit(dag, data, "X")
    table = learn.fit_mle(dag, data).with_cpds({"X": model.table()}).cpd("X")
    assert np.allclose(model.probabilities(data), table[tuple(data.codes[:, :-1].T)])
    rows, weights = np.unique(data.codes, axis=0, return_counts=True)
    states = {"Other": ["a"], **{x: dag.states(x)[::-1] for x in dag.variables[::-1]}}
    codes = np.column_stack([np.full(len(rows), -1), (np.array(shape) - 1 - rows)[:, ::-1]])
    assert np.allclose(fit(dag, pgm.Dataset(states, codes, weights), "X").table(), table)


@each_kind
def test_a_family_too_large_for_a_table_still_predicts(fit):
    dag = family(*[2] * 71)
    codes = np.random.default_rng(0).random((400, 71)) < 0.1
    codes[:, -1] = codes[:, 69]
    model = fit(dag, data := pgm.Dataset(dag, codes), "X")
    assert (model.probabilities(data.select(dag.parents("X"))).argmax(1) == codes[:, -1]).all()
    with pytest.raises(pgm.TooLargeError, match="entries"):
        model.table()


@each_kind
def test_bad_data_are_refused(fit):
    dag = family(2, 2)
    for data, child, message in [
        (pgm.Dataset(dag, [[-1, 0]]), "X", "U0 is missing in 1 of 1"),
        (pgm.Dataset(dag, []), "X", "no cases"),
        (pgm.Dataset(dag, [[0, 0]], [0]), "X", "weight 0"),
        (cases(dag).select(["X"]), "X", "no column for U0"),
        (cases(dag), "Y", "Y"),
        (np.zeros((3, 2)), "X", "Expected a Dataset"),
    ]:
        with pytest.raises(pgm.PgmError, match=message):
            fit(dag, data, child)


@pytest.mark.parametrize(
    ("fit", "shape", "message"),
    [
        (FITS["noisy-OR"], (2, 3), "two states, and X has 3"),
        (partial(FITS["noisy-OR"], ess=-1), (2, 2), "ess"),
        (partial(learn.fit_noisy_or, absent="no"), (2, 2), r"state of U0 \(0, 1\), not 'no'"),
        (partial(learn.fit_noisy_or, absent={"U0": "0"}), (2, 2), "state of X .* gives none"),
        (partial(learn.fit_logistic, l2=0), (2, 2), "l2 must be above 0"),
        (learn.fit_logistic, (2001, 2), "2,001 states"),
        (partial(learn.fit_tree_table, score="bde"), (2, 2), "choose from bic, bdeu"),
    ],
)
def test_bad_options_are_refused(fit, shape, message):
    dag = family(*shape)
    with pytest.raises(pgm.PgmError, match=message):
        fit(dag, pgm.Dataset(dag, [[0, 0]]), "X")
