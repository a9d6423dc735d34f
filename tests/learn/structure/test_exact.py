import numpy as np
import pytest
from graph_space import all_dags, domain, random_network

import pgmlearn as pgm
from pgmlearn import learn
from pgmlearn.learn.structure import exact, subsets
from pgmlearn.learn.structure.constraints import Constraints
from pgmlearn.learn.structure.orders import members

SIZES = (2, 4, 3, 2)
ALARM = pgm.load_network("alarm")


@pytest.mark.parametrize("name", ["bic", "bdeu", "loglik", "sparse"])
@pytest.mark.parametrize("cases", [1, 12, 400])
def test_no_graph_scores_higher(name, cases):
    for seed in range(3):
        data = pgm.sample(random_network(SIZES, seed), cases, rng=seed)
        scorer = learn.Scorer(data, name, ess=3)
        found = learn.exact_search(data, name, ess=3)
        assert scorer(found) == pytest.approx(max(map(scorer, all_dags(SIZES))), abs=1e-8)


@pytest.mark.parametrize("seed", range(4))
def test_it_is_the_best_of_the_graphs_that_obey_the_constraints(seed):
    data = pgm.sample(random_network(SIZES, seed, density=1), 40 * 4**seed, rng=seed)
    required, forbidden = [("V1", "V0")], [("V2", "V3"), ("V0", "V2")]
    legal = [
        dag
        for dag in all_dags(SIZES)
        if {*required, *forbidden} & {*dag.arcs} == {*required}
        and max(len(dag.parents(x)) for x in dag.variables) <= 1 + seed % 2
    ]
    found = learn.exact_search(
        data, max_parents=1 + seed % 2, required=required, forbidden=forbidden
    )
    scorer = learn.Scorer(data)
    assert found in legal and scorer(found) == pytest.approx(max(map(scorer, legal)))


@pytest.mark.parametrize("margins", [1, 40, 2**18])
@pytest.mark.parametrize("name", ["bic", "bdeu"])
def test_every_term_is_the_scorers_however_it_was_counted(monkeypatch, margins, name):
    monkeypatch.setattr(subsets, "MAX_MARGINS", margins)
    rng, sizes = np.random.default_rng(0), (2, 30, 1, 3, 4)
    data = pgm.Dataset(domain(sizes), rng.integers(sizes, size=(60, 5)), rng.integers(9, size=60))
    forced = {"V0": rng.random(60) < 0.4, "V3": np.ones(60, bool)}
    scorer = learn.Scorer(data, name, interventions=forced)
    for (x, parents), term in np.ndenumerate(exact.family_terms(scorer, Constraints(data))):
        if term > -np.inf:
            assert term == pytest.approx(scorer.term(x, members(parents)), abs=1e-8)
        elif not parents >> x & 1:
            assert scorer.term(x, members(parents)) <= scorer.term(x, ()) + 1e-9


def test_it_finds_parents_that_tell_nothing_alone():
    coins = np.random.default_rng(0).integers(2, size=(500, 4))
    data = pgm.Dataset(domain([2] * 5), np.c_[coins, coins.sum(axis=1) % 2])
    found = learn.exact_search(data)
    assert sorted(len(found.parents(x)) for x in found.variables) == [0, 0, 0, 0, 4]


def test_a_constant_column_gets_no_arcs_and_no_variables_are_no_trouble():
    data = pgm.Dataset(domain([2, 1, 2]), [[0, 0, 0], [1, 0, 1]] * 9)
    assert learn.exact_search(data, "bdeu").arcs == (("V0", "V2"),)
    assert learn.exact_search(data.select([])).arcs == ()


def test_eighteen_variables():
    data = pgm.sample(ALARM, 500, rng=0).select(ALARM.dag.order[-18:])
    scorer = learn.Scorer(data)
    assert scorer(learn.exact_search(data)) > scorer(learn.hill_climb(data, restarts=0)) + 1


def test_refusals_name_the_cause():
    data = pgm.sample(ALARM, 10, rng=0)
    with pytest.raises(pgm.TooLargeError, match=r"at most 20 variables.* there are 37"):
        learn.exact_search(data)
    with pytest.raises(pgm.PgmError, match="HR has gaps"):
        learn.exact_search(pgm.hide(data.select(["CO", "HR"]), variables=["HR"]))
    with pytest.raises(pgm.PgmError, match="no prior network"):
        learn.exact_search(data, "bde")


def test_the_college_plans_give_heckermans_graph_and_score():
    students = pgm.load_data("college")
    roots = [(u, x) for u in students.variables for x in ("sex", "status")]
    forbidden = roots + [("plans", x) for x in students.variables]
    found = learn.exact_search(students, "bdeu", ess=5, forbidden=forbidden)
    assert len(students) == 10_318 and found.parents("iq") == ("status", "encouragement")
    assert round(learn.score(found, students, "bdeu", ess=5)) == -45_653


@pytest.mark.parametrize("seed", range(3))
def test_no_graph_scores_higher_on_measurements(seed):
    rng = np.random.default_rng(seed)
    data = pgm.Measurements(domain(SIZES), rng.normal(size=(30, 4)) @ rng.normal(size=(4, 4)))
    forced = {"V1": rng.random(30) < 0.3, "V2": np.full(30, seed == 0)}
    scorer = learn.GaussianScorer(data, interventions=forced)
    best = max(scorer(pgm.DAG.from_arcs(data.domain, dag.arcs)) for dag in all_dags(SIZES))
    assert scorer(learn.exact_search(data, interventions=forced)) == pytest.approx(best)


@pytest.mark.parametrize("learner", [learn.exact_search, learn.pc])
def test_measurements_that_allow_no_regression_are_refused(learner):
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    with pytest.raises(pgm.PgmError, match="exactly a linear function"):
        learner(pgm.Measurements(["X", "Y", "Z"], np.c_[x, y, x + y]))
    with pytest.raises(pgm.PgmError, match="Z has the same value"):
        learner(pgm.Measurements(["X", "Y", "Z"], np.c_[x, y, 0 * x]))
