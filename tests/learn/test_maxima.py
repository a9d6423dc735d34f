"""Default fits reach the best maximum: with few labels, from a saddle, and among many maxima."""

from itertools import count, islice

import numpy as np
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy.optimize import brentq

import pgmlearn as pgm
from pgmlearn import learn
from pgmlearn.cli import main
from pgmlearn.learn.restarts import Starts, restarted_fit

VOTES = pgm.load_data("votes")
PARTY = pgm.DAG(VOTES.domain, {x: ["party"] for x in VOTES.variables if x != "party"})
UNIFORM = learn.fit_bayes(PARTY, VOTES[:0])
UNLABELLED = pgm.hide(VOTES, variables=["party"])
TWO_CLASSES = -3104.70
FITS = [learn.fit_em, learn.fit_squarem, learn.fit_gradient, learn.fit_hybrid]
TIES = [learn.SharedTable(["party"])]


def few_labels(data, name, n, seed):
    codes = np.array(data.codes)
    codes[np.random.default_rng(seed).permutation(len(data))[n:], data.index(name)] = pgm.MISSING
    return pgm.Dataset(data, codes)


def accuracy(network):
    return (learn.predict(network, VOTES, "party") == VOTES.column("party")).mean()


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def fit(network, data, options):
        pgm.write_network(network, "in.bif")
        pgm.write_data(data, "cases.csv")
        words = f"fit in.bif cases.csv -o out.bif {options}"
        report = CliRunner().invoke(main, words, catch_exceptions=False).stdout
        return report, pgm.read_network("out.bif")

    return fit


@pytest.fixture(scope="module")
def soybean():
    """Four latent classes in place of the diseases."""
    plants = pgm.load_data("soybean")
    signs = plants.select(plants.variables[:-1])
    dag = pgm.DAG({**signs.domain, "H": list("abcd")}, {x: ["H"] for x in signs.variables})
    return dag, pgm.Dataset(dag, np.column_stack([signs.codes, np.full(len(signs), pgm.MISSING)]))


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("n", [5, 40])
def test_a_few_labels_give_the_states_their_meaning(fit, n):
    for seed in range(3):
        data = few_labels(VOTES, "party", n, seed)
        assert accuracy(fit(PARTY, data, 10, rng=seed).model) > 0.85


@pytest.mark.parametrize("n", [5, 40])
def test_a_tied_fit_leaves_a_start_with_the_parties_swapped(n):
    swapped = learn.fit_em(PARTY, VOTES, 10).model
    swapped = swapped.with_cpds({x: table[::-1] for x, table in swapped.cpds.items()})
    data = few_labels(VOTES, "party", n, 0)
    assert accuracy(learn.fit_tied(swapped, data, TIES, ess=10).model) > 0.85
    assert accuracy(learn.fit_tied(swapped, data, TIES, ess=10, restarts=0).model) < 0.15


@pytest.mark.parametrize("method", ["em", "gradient"])
def test_the_command_follows_a_few_labels(command, method):
    for seed in range(3):
        data = few_labels(VOTES, "party", 40, seed)
        assert accuracy(command(UNIFORM, data, f"--method {method} --seed {seed}")[1]) > 0.85


def test_ten_heart_rates_lead_alarm_as_high_as_its_true_tables_do():
    alarm = pgm.load_network("alarm")
    data = few_labels(pgm.sample(alarm, 1000, rng=70), "HR", 10, 0)
    known = learn.fit_em(alarm, data, 10, start=alarm).trace[-1]
    assert learn.fit_em(alarm, data, 10, rng=0).trace[-1] > known - 0.01


@pytest.mark.parametrize("classifier", [learn.naive_bayes, learn.tan])
def test_a_classifier_learns_from_a_few_labels(classifier):
    assert accuracy(classifier(few_labels(VOTES, "party", 10, 0), "party")) > 0.8


def test_a_classifier_with_no_labels_does_not_stay_uniform():
    network = learn.naive_bayes(UNLABELLED, "party", alpha=0)
    assert pgm.log_likelihood(network, UNLABELLED) == approx(TWO_CLASSES, abs=0.01)


@pytest.mark.parametrize("fit", FITS)
@pytest.mark.parametrize("restarts", [None, 0])
def test_uniform_tables_are_not_a_maximum(fit, restarts):
    result = fit(PARTY, UNLABELLED, start=UNIFORM, restarts=restarts)
    assert result.converged and result.trace[-1] == approx(TWO_CLASSES, abs=0.01)


@pytest.mark.parametrize("method", ["em", "gradient"])
def test_nor_are_they_for_a_tied_fit(method):
    data = UNLABELLED.select(["party", *PARTY.children("party")[2:6]])
    dag = pgm.DAG(data.domain, {x: ["party"] for x in data.variables[1:]})
    result = learn.fit_tied(learn.fit_bayes(dag, data[:0]), data, TIES, method, ess=4, restarts=0)
    assert result.converged
    assert result.trace[-1] == approx(learn.fit_em(dag, data, 4).trace[-1], abs=1e-3)


def test_nor_for_the_command(command):
    report, network = command(UNIFORM, UNLABELLED, "--hidden party --warm-start --method em")
    assert pgm.log_likelihood(network, UNLABELLED) == approx(TWO_CLASSES, abs=0.01)
    assert "cannot say which learned state has which name" in report


@pytest.mark.parametrize("weight", [0.0, 0.1])
def test_nor_are_equal_weights_in_a_markov_network(weight):
    data = UNLABELLED.select(["party", *PARTY.children("party")[2:6]])
    dag = pgm.DAG(data.domain, {x: ["party"] for x in data.variables[1:]})
    model = pgm.MarkovNetwork.tabular(data, dag.arcs)
    fit = learn.fit_mrf(model.with_weights(np.full(len(model.weights), weight)), data)
    assert fit.trace[-1] == approx(learn.fit_em(dag, data).trace[-1], abs=0.01)


@pytest.mark.parametrize("method", ["em", "gradient"])
def test_nor_is_the_dip_between_two_places_for_a_gene(method):
    pedigree = pgm.load_pedigree("nuclear_recessive")
    best = learn.linkage.best_theta(pedigree).ln_likelihood
    dip = brentq(lambda t: learn.linkage.gradient(pedigree, [t, 0.1 - t]), 0.02, 0.08)
    assert learn.linkage.fit_theta(pedigree, method, dip).trace[-1] == approx(best)


def test_a_good_start_keeps_its_run_and_the_names_of_its_hidden_states():
    start = learn.fit_em(PARTY, VOTES, 10).model
    for fit in (
        learn.fit_em(PARTY, UNLABELLED, start=start),
        learn.fit_tied(start, UNLABELLED, TIES),
    ):
        assert fit.trace[0] == approx(pgm.log_likelihood(start, UNLABELLED))
        assert accuracy(fit.model) > 0.85


def test_restarts_of_a_tied_fit_keep_the_zeros_of_its_start():
    vote, seen = PARTY.children("party")[0], []
    start = UNIFORM.with_cpds({vote: [[1, 0], [0.5, 0.5]]})
    learn.fit_tied(start, UNLABELLED, TIES, restarts=2, max_iter=2, progress=seen.append)
    assert [step.model.cpd(vote)[0, 1] for step in seen] == [0] * 9


@pytest.mark.parametrize("method", ["em", "gradient"])
def test_a_tie_pools_its_pseudo_counts(method):
    dag = pgm.DAG({"X": ["h", "t"], "Y": ["h", "t"], "Z": ["a", "b", "c"]})
    start = pgm.BayesianNetwork(dag, {"X": [1, 0], "Y": [1, 0], "Z": [0.5, 0.5, 0]})
    ties = [learn.SharedTable(["X", "Y"]), learn.TiedParameter(lambda t: {"Z": [t, 1 - t, 0]})]
    model = learn.fit_tied(start, pgm.Dataset(dag, [[0, 0, 0]] * 3), ties, method, ess=6).model
    assert model.cpd("X") == approx([12 / 18, 6 / 18], abs=1e-4)
    assert model.cpd("Z") == approx([5 / 7, 2 / 7, 0], abs=1e-4)


def test_four_classes_of_soybean_come_near_the_best_known_maximum(soybean, caplog):
    fit = learn.fit_em(*soybean, 10, rng=2)
    assert fit.trace[-1] > -12169 - 30
    assert (fit.starts, fit.times_found) == (45, 1)
    assert caplog.messages == [fit.caution] and "only once in 45 starts" in fit.caution


def test_the_command_says_when_the_best_was_found_once(command, soybean):
    dag, data = soybean
    report, _ = command(learn.random_network(dag, 0), data, "--hidden H --restarts 2")
    assert "found only once in 3 starts" in report


@pytest.fixture(scope="module")
def creeping():
    """Two hidden variables of Asia and no prior: many entries belong at 0, and EM creeps there."""
    asia = pgm.load_network("asia")
    data = pgm.hide(pgm.sample(asia, 500, rng=0), variables=["either", "bronc"])
    return asia, data, learn.random_network(asia, rng=1)


def test_a_creeping_run_is_finished_at_a_fixed_point_of_em(creeping):
    asia, data, start = creeping
    fit = learn.fit_em(asia, data, start=start)
    plain = learn.fit_em(asia, data, start=start, max_iter=len(fit.trace))
    assert fit.converged and not plain.converged
    assert fit.trace[:51] == plain.trace[:51] and fit.trace[-1] > plain.trace[-1]
    assert fit.trace[-1] == approx(pgm.log_likelihood(fit.model, data))
    more = learn.fit_em(asia, data, start=fit.model, max_iter=20, tolerance=0)
    assert more.trace[-1] == approx(fit.trace[-1], abs=1e-5)


@pytest.mark.parametrize("options", [{"max_iter": 70}, {"tolerance": 0}])
def test_a_run_of_a_set_length_is_plain_em(creeping, options):
    asia, data, start = creeping
    steps = []

    def watch(step):
        steps.append(step)
        if len(steps) == 71:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learn.fit_em(asia, data, start=start, progress=watch, **options)
    plain = islice(learn.em_steps(start, data), 71)
    assert [step.objective for step in steps] == [step.objective for step in plain]


def test_the_finish_keeps_the_zeros_of_the_start(creeping):
    asia, data, start = creeping
    fit = learn.fit_em(asia, data, start=start.with_cpds({"xray": [[1, 0], [0.3, 0.7]]}))
    assert len(fit.trace) > 52 and fit.model.cpd("xray")[0].tolist() == [1, 0]


@pytest.mark.parametrize(("restarts", "followed"), [(None, False), (1, True)])
def test_only_default_restarts_drop_a_run_that_cannot_catch_up(restarts, followed):
    def climb(top):
        return (learn.Step(top, top - 0.99**k, k) for k in count())

    steps, starts = [], Starts(-10, lambda: -20, rugged=True)
    fit = restarted_fit(climb, starts, restarts, 5000, 1e-6, steps.append, give_up=True)
    assert fit.model == -10 and fit.converged
    assert (max(step.passes for step in steps if step.model == -20) > 500) == followed


def test_easy_problems_get_no_search():
    assert learn.fit_em(PARTY, pgm.hide(VOTES, 0.3, rng=0), 10).starts == 1
    fit = learn.fit_em(PARTY, UNLABELLED, 10)
    assert (fit.starts, fit.times_found, fit.caution) == (5, 5, "")


def test_a_table_that_no_case_bears_on_is_uniform():
    vote = PARTY.children("party")[0]
    fit = learn.fit_em(PARTY, pgm.hide(UNLABELLED, variables=[vote]))
    assert fit.model.cpd(vote) == approx(0.5)
