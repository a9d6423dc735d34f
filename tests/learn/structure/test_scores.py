from collections import defaultdict
from itertools import permutations
from math import comb, log

import numpy as np
import pytest
from graph_space import all_dags, domain, random_network, signature, slow_score

import pgmlearn as pgm
from pgmlearn import learn
from pgmlearn.learn.structure import case_sets, scores

SIZES = (2, 3, 4, 2)
PRIOR = random_network(SIZES, seed=9, concentration=2)
SETTINGS = {
    "loglik": {},
    "bic": {},
    "bdeu": {"ess": 3.5},
    "bde": {"ess": 3.5, "prior_network": PRIOR},
}
EVERY_SCORE = SETTINGS | {"qnml": {}, "sparse": {}}


def prior_joint(family):
    operands = []
    for x in PRIOR.variables:
        operands += [PRIOR.cpd(x), [PRIOR.index(v) for v in PRIOR.family(x)]]
    return np.einsum(*operands, [PRIOR.index(v) for v in family])


def cases(n, weighting="none"):
    data = pgm.sample(random_network(SIZES, seed=1), n, rng=2)
    uneven = np.random.default_rng(3).choice([0, 0.25, 1, 3.5], n)
    weights = {"none": None, "equal": np.full(n, 0.4), "uneven": uneven}[weighting]
    return pgm.Dataset(data, data.codes, weights)


def experiments(n):
    rng = np.random.default_rng(4)
    return {"V1": rng.random(n) < 0.4, "V2": rng.random(n) < 0.2, "V3": np.ones(n, bool)}


@pytest.mark.parametrize("name", SETTINGS)
@pytest.mark.parametrize("weighting", ["none", "equal", "uneven"])
@pytest.mark.parametrize("forced", [None, experiments(25)], ids=["observed", "forced"])
def test_scores_agree_with_full_tables(name, weighting, forced):
    data = cases(25, weighting)
    for dag in all_dags(SIZES)[::60]:

        def alpha(x, dag=dag):
            uniform = np.full(dag.shape(x), 1 / np.prod(dag.shape(x)))
            return 3.5 * (prior_joint(dag.family(x)) if name == "bde" else uniform)

        got = learn.score(dag, data, name, interventions=forced, **SETTINGS[name])
        assert got == pytest.approx(slow_score(dag, data, name, alpha, forced), abs=1e-9)


@pytest.mark.parametrize("name", EVERY_SCORE)
@pytest.mark.parametrize("weighting", ["none", "equal", "uneven"])
@pytest.mark.parametrize("n", [7, 64, 300])
def test_a_batch_of_families_scores_as_each_alone(name, weighting, n):
    options = {"interventions": experiments(n), **EVERY_SCORE[name]}
    batch, alone = (learn.Scorer(cases(n, weighting), name, **options) for _ in range(2))
    for child, parents, y in [(0, (), 2), (1, (2,), 0), (2, (0, 3), 1), (3, (1,), 2)]:
        expected = alone.term(child, tuple(sorted((*parents, y))))
        assert batch.extensions(child, parents)[y] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("limit", [0, scores.MAX_BATCH])
def test_batches_with_many_states_or_rows(monkeypatch, limit):
    monkeypatch.setattr(scores, "MAX_BATCH", limit)
    sizes = (200, 9, 1, 9, 3, 2)
    for chosen in (sizes, sizes[1:]):
        codes = np.random.default_rng(0).integers(chosen, size=(900, len(chosen)))
        data = pgm.Dataset(domain(chosen), codes)
        got = learn.Scorer(data, "bdeu").extensions(3, (0, 1, 2))[4]
        assert got == pytest.approx(learn.Scorer(data, "bdeu").term(3, (0, 1, 2, 4)))


@pytest.mark.parametrize("weight", [1, 0.4])
def test_bdeu_summands_that_are_looked_up_are_the_formulas(weight):
    sizes = (9, 8, 7, 6, 5)
    codes = np.random.default_rng(0).integers(sizes, size=(300, 5))
    data = pgm.Dataset(domain(sizes), codes, np.full(300, weight))
    batch, alone = (learn.Scorer(data, "bdeu", ess=3) for _ in range(2))
    expected = [alone.term(0, (1, 2, y)) for y in (3, 4)]
    assert batch.extensions(0, (1, 2))[3:] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", EVERY_SCORE)
def test_equivalent_graphs_score_the_same(name):
    scorer, classes = learn.Scorer(cases(30), name, **EVERY_SCORE[name]), defaultdict(list)
    for dag in all_dags(SIZES):
        classes[signature(dag)].append(scorer(dag))
    assert max(np.ptp(values) for values in classes.values()) < 1e-9


def exact_regret(cells, n):
    """Kontkanen and Myllymäki's recurrence for the sum over all data sets."""
    k = np.arange(n + 1)
    sums = [1, sum(comb(n, int(i)) * (i / n) ** i * (1 - i / n) ** (n - i) for i in k)]
    for r in range(1, cells - 1):
        sums.append(sums[-1] + n / r * sums[-2])
    return log(sums[cells - 1])


@pytest.mark.parametrize("n", [20, 300])
def test_qnml_takes_off_the_regret_and_sparse_a_prior_for_each_arc(n):
    data, parents = cases(n), ["V0", "V2"]
    loglik, qnml, sparse = (
        learn.Scorer(data, name).family("V1", parents) for name in ("loglik", "qnml", "sparse")
    )
    assert loglik - qnml == pytest.approx(exact_regret(24, n) - exact_regret(8, n), abs=0.05)
    # Each of the 16 free parameters costs at least 1, which is more than its regret with few cases.
    assert loglik - sparse == pytest.approx(max(16, loglik - qnml) + 2 * log(4))


@pytest.mark.parametrize("search", [learn.exact_search, learn.hill_climb])
@pytest.mark.parametrize(("r", "n"), [(3, 300), (3, 1000), (5, 300), (8, 1000), (20, 300)])
def test_sparse_finds_no_arcs_among_fair_dice(search, r, n):
    data = pgm.Dataset(domain([r] * 8), np.random.default_rng(0).integers(r, size=(n, 8)))
    assert not search(data, "sparse").arcs


@pytest.mark.parametrize("r", [3, 4, 5])
def test_sparse_finds_a_chain_that_was_cut_at_its_quantiles(r):
    x = np.random.default_rng(r).normal(size=(500, 8))
    for j in range(1, 8):
        x[:, j] += 0.6 * x[:, j - 1]
    data = pgm.Dataset(domain([r] * 8), x.argsort(axis=0).argsort(axis=0) * r // 500)
    chain = pgm.DAG.from_arcs(data.domain, [(f"V{j}", f"V{j + 1}") for j in range(7)])
    assert learn.shd(learn.exact_search(data, "sparse"), chain) == 0


def test_with_rows_beyond_counting_qnml_predicts_no_better_than_chance():
    states = domain([3] * 51)
    data = pgm.Dataset(states, np.random.default_rng(0).integers(3, size=(100, 51)))
    term = learn.Scorer(data, "qnml").family("V0", list(states)[1:])
    assert term == pytest.approx(100 * log(1 / 3))


@pytest.mark.parametrize("kept", [0, case_sets.MAX_KEPT])
@pytest.mark.parametrize("weight", [1, 0.4])
def test_tables_worked_out_from_smaller_ones_are_the_plain_counts(monkeypatch, kept, weight):
    monkeypatch.setattr(case_sets, "MAX_KEPT", kept)
    sizes, rng = (3, 1, 2, 4, 2), np.random.default_rng(0)
    codes = rng.integers(sizes, size=(2560, 5))
    codes[:, 4] = 1
    codes[codes[:, 0] == 1, 3] = 2
    data = pgm.Dataset(domain(sizes), codes, np.full(len(codes), weight))
    counter = learn.Scorer(data).counter
    for child, *parents in [*permutations(range(5), 3), (2,), (0, 4, 3, 2, 1)]:
        plain = counter.crossed_by_labels(child, *counter.configurations(parents))
        assert np.array_equal(counter.crossed(child, parents), plain[plain.any(axis=(1, 2))])


def test_bdeu_is_the_probability_of_predicting_each_case_in_turn():
    data, dag = cases(40), all_dags(SIZES)[-1]
    mass = {x: np.full(dag.shape(x), 2 / np.prod(dag.shape(x))) for x in dag.variables}
    expected = 0.0
    for x in dag.variables:
        for *u, value in data.columns(dag.family(x)):
            row = mass[x][tuple(u)]
            expected += log(row[value] / row.sum())
            row[value] += 1
    assert learn.score(dag, data, "bdeu", ess=2) == pytest.approx(expected)


def test_a_family_with_more_rows_than_memory_is_scored():
    states = domain([3] * 51)
    data = pgm.Dataset(states, np.random.default_rng(0).integers(3, size=(100, 51)))
    parents = list(states)[1:]
    # Every case has a row to itself, where the prior predicts 1/3.
    assert learn.Scorer(data, "bdeu").family("V0", parents) == pytest.approx(100 * log(1 / 3))
    assert learn.Scorer(data).family("V0", parents) == pytest.approx(-(3**50) * log(100))
    flat = pgm.BayesianNetwork(pgm.DAG(states), dict.fromkeys(states, [1 / 3] * 3))
    bde = learn.Scorer(data, "bde", prior_network=flat)
    assert bde.family("V0", parents) == pytest.approx(100 * log(1 / 3))


def test_a_case_that_the_prior_rules_out_has_score_minus_infinity():
    dag = pgm.DAG(domain([2, 2]), {"V1": ["V0"]})
    copy = pgm.BayesianNetwork(dag, {"V0": [0.5, 0.5], "V1": np.eye(2)})
    twins, mixed = pgm.Dataset(dag, [[0, 0], [1, 1]]), pgm.Dataset(dag, [[0, 0], [0, 1]])
    assert learn.score(dag, twins, "bde", prior_network=copy) == pytest.approx(log(1 / 8))
    assert learn.score(dag, mixed, "bde", prior_network=copy) == -np.inf
    assert learn.hill_climb(mixed, "bde", prior_network=copy).arcs == ()


def test_columns_and_states_are_matched_by_name():
    data, dag, forced = cases(50), all_dags(SIZES)[100], experiments(50)
    jumbled = data.aligned(pgm.DAG({x: data.states(x)[::-1] for x in data.variables[::-1]}))
    mask = np.column_stack([forced.get(x, np.zeros(50, bool)) for x in jumbled.variables])
    expected = learn.score(dag, data, "bde", interventions=forced, **SETTINGS["bde"])
    got = learn.score(dag, jumbled, "bde", interventions=mask, **SETTINGS["bde"])
    assert got == pytest.approx(expected)
    scorer = learn.Scorer(jumbled, "bde", interventions=mask, **SETTINGS["bde"])
    assert scorer(dag) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"score": "bdue"}, "Did you mean 'bde"),
        ({"score": "bdeu", "ess": 0}, "above 0, not 0"),
        ({"score": "bdeu", "ess": float("nan")}, "must be a number >= 0, not nan"),
        ({"ess": -5}, "must be a number >= 0, not -5"),
        ({"score": "bde"}, "needs a prior_network"),
        ({"score": "bdeu", "prior_network": PRIOR}, "takes no prior_network"),
        ({"interventions": {"V9": np.ones(5, bool)}}, "no variable 'V9'"),
        ({"interventions": {"V1": [0, 1, 2, 3, 4]}}, "interventions on V1 must be a Boolean"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(pgm.PgmError, match=message):
        learn.score(all_dags(SIZES)[0], cases(5), **options)


def test_gaps_point_to_structural_em():
    with pytest.raises(pgm.PgmError, match=r"V2 has gaps.*structural_em"):
        learn.score(all_dags(SIZES)[0], pgm.hide(cases(5), variables=["V2"]))


def test_no_cases():
    assert learn.score(all_dags(SIZES)[-1], cases(0), "bdeu") == 0
    assert learn.hill_climb(cases(0), "bdeu").arcs == ()
    with pytest.raises(pgm.PgmError, match="at least one case"):
        learn.hill_climb(cases(0))
