from itertools import pairwise

import numpy as np
import pytest
from graph_space import all_dags, domain, random_network

import pgmlearn as pgm
from pgmlearn import learn

SIZES = (2, 3, 2)


def with_gaps(seed, n=400):
    return pgm.hide(pgm.sample(random_network(SIZES, seed, 0.8), n, rng=seed), 0.25, rng=seed + 100)


def test_completions_follow_the_joint_posterior():
    network = random_network((2, 3, 2, 2), seed=3, density=1)
    case = pgm.Dataset(network, [[-1, -1, 1, -1]], weights=[2.0])
    completed = learn.draw_completions(network, case, copies=40_000, rng=0)
    assert (completed.column("V2") == 1).all()
    exact = pgm.query(network, ["V0", "V1", "V3"], {"V2": "s1"})
    assert learn.family_counts(completed, ["V0", "V1", "V3"]) / 2 == pytest.approx(exact, abs=0.01)


def test_each_case_is_completed_from_its_own_posterior():
    network = random_network((3, 1, 2), seed=1, density=1)
    codes = np.tile([[-1, -1, 0], [2, 0, 1], [-1, 0, 1]], (1500, 1))
    completed = learn.draw_completions(network, pgm.Dataset(network, codes), copies=4, rng=0)
    drawn = completed.codes.reshape(1500, 3, 4, 3)
    assert (drawn[:, 1] == codes[1]).all() and completed.n_missing == 0
    for case, seen in (0, "s0"), (2, "s1"):
        shares = np.bincount(drawn[:, case, :, 0].ravel(), minlength=3) / 6000
        assert shares == pytest.approx(pgm.query(network, "V0", {"V2": seen}), abs=0.02)


def test_a_case_too_unlikely_for_plain_arithmetic_is_completed():
    dag = pgm.DAG(domain([2] * 4), {x: ["V0"] for x in ("V1", "V2", "V3")})
    cpds = dict.fromkeys(dag.variables, ((1, 1e-150), (1, 2e-150))) | {"V0": [0.5, 0.5]}
    network, case = pgm.BayesianNetwork(dag, cpds), pgm.Dataset(dag, [[-1, 1, 1, 1]])
    completed = learn.draw_completions(network, case, copies=10_000, rng=0)
    assert completed.column("V0").mean() == pytest.approx(8 / 9, abs=0.01)


def test_an_impossible_case_is_refused_by_its_number():
    dag = pgm.DAG(domain([2, 2]), {"V1": ["V0"]})
    network = pgm.BayesianNetwork(dag, {"V0": [0.5, 0.5], "V1": [[1, 0], [1, 0]]})
    with pytest.raises(pgm.PgmError, match="Case 2 "):
        learn.draw_completions(network, pgm.Dataset(dag, [[0, 0], [0, -1], [-1, 1]]), copies=3)


@pytest.mark.parametrize("name", ["bic", "bdeu", "sparse"])
def test_on_complete_data_it_is_search_and_then_counting(name):
    data = pgm.sample(random_network(SIZES, 0, 1), 200, rng=0)
    fit = learn.structural_em(data, name, ess=3)
    assert fit.model == learn.fit_bayes(learn.hill_climb(data, name, ess=3), data, 3)
    tables = learn.fit_mle(fit.model, data) if name != "bdeu" else fit.model
    assert learn.observed_score(tables, data, name, ess=3) == pytest.approx(fit.trace[-1])


@pytest.mark.parametrize(("name", "seed"), [("bic", 0), ("bic", 4), ("bdeu", 2), ("bdeu", 6)])
def test_it_finds_the_best_of_all_graphs_each_fitted_by_em(name, seed):
    data = with_gaps(seed)
    fits = [learn.fit_squarem(dag, data, ess=1, rng=0).model for dag in all_dags(SIZES)]
    best = max(learn.observed_score(network, data, name) for network in fits)
    fit = learn.structural_em(data, name)
    assert fit.converged
    assert fit.trace[-1] == learn.observed_score(fit.model, data, name)
    assert fit.trace[-1] == pytest.approx(best, abs=0.1)


def test_it_learns_when_no_case_is_complete():
    truth = random_network((2, 3, 2, 2), seed=5, density=1)
    codes = pgm.sample(truth, 4000, rng=0).columns()
    codes[np.arange(4000), np.arange(4000) % 4] = pgm.MISSING
    fit = learn.structural_em(pgm.Dataset(truth, codes))
    assert pgm.kl_divergence(truth, fit.model) < 0.03


def test_constraints_hold_and_the_result_is_reproducible():
    rules = {"required": [("V2", "V0")], "forbidden": [("V0", "V1")], "max_parents": 1}
    fit = learn.structural_em(with_gaps(0), **rules)
    assert fit.model.parents("V0") == ("V2",)
    assert fit.model.parents("V1") in [(), ("V2",)]
    assert fit == learn.structural_em(with_gaps(0), **rules)


def test_a_variable_never_observed_is_refused():
    with pytest.raises(pgm.PgmError, match="V1 is never observed"):
        learn.structural_em(pgm.hide(with_gaps(0), variables=["V1"]))


@pytest.mark.slow
def test_it_beats_the_true_alarm_graph():
    alarm = pgm.load_network("alarm")
    data = pgm.hide(pgm.sample(alarm, 2000, rng=0), 0.2, rng=1)
    fit = learn.structural_em(data)
    assert all(before < after for before, after in pairwise(fit.trace))
    truth = learn.fit_squarem(alarm, data, ess=1, start=alarm).model
    assert fit.trace[-1] > learn.observed_score(truth, data)
