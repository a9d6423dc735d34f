from itertools import pairwise, permutations

import numpy as np
import pytest
from graph_space import all_dags, domain, random_network

import pgmlearn as pgm
from pgmlearn import learn
from pgmlearn.learn.structure.orders import OrderSearch

SIZES = (2, 3, 2, 4)


def neighbours(dag):
    arcs = set(dag.arcs)
    for u, x in permutations(dag.variables, 2):
        for changed in [arcs ^ {(u, x)}, *([arcs - {(u, x)} | {(x, u)}] * ((u, x) in arcs))]:
            try:
                yield pgm.DAG.from_arcs(dag.domain, sorted(changed))
            except pgm.PgmError:
                continue


def best_possible(scorer):
    """The highest score of any graph, by dynamic programming over which variable comes last."""
    names = scorer.data.variables
    subsets = range(2 ** len(names))
    local, best = {}, {0: 0.0}
    for s in subsets:
        inside = [j for j in range(len(names)) if s >> j & 1]
        for x in set(range(len(names))) - set(inside):
            own = scorer.family(names[x], [names[j] for j in inside])
            local[x, s] = max([own, *(local[x, s ^ 1 << j] for j in inside)])
        if s:
            best[s] = max(best[s ^ 1 << x] + local[x, s ^ 1 << x] for x in inside)
    return best[subsets[-1]]


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", ["bic", "bdeu", "bde"])
def test_search_finds_the_best_of_all_graphs(name, seed):
    data = pgm.sample(random_network(SIZES, seed), 400, rng=seed)
    options = {"prior_network": random_network(SIZES, 9)} if name == "bde" else {}
    if seed % 2:
        options["interventions"] = {"V1": np.arange(400) % 3 == 0}
    scorer = learn.Scorer(data, name, **options)
    found = learn.hill_climb(data, name, **options)
    assert scorer(found) == pytest.approx(max(map(scorer, all_dags(SIZES))), abs=1e-7)


@pytest.mark.parametrize("seed", range(5))
def test_search_finds_the_optimum_on_eight_variables(seed):
    data = pgm.sample(random_network((2, 3, 2, 2, 3, 2, 2, 4), seed, 0.45), 1500, rng=seed)
    scorer = learn.Scorer(data)
    assert scorer(learn.hill_climb(data)) == pytest.approx(best_possible(scorer), abs=1e-7)


@pytest.mark.parametrize("seed", range(8))
def test_constrained_search_finds_the_best_legal_graph(seed):
    data = pgm.sample(random_network(SIZES, seed, density=0.9), 1000, rng=seed)
    a, b, c, d = np.random.default_rng(seed).permutation(data.variables).tolist()
    required, forbidden, limit = [(a, b), (b, c)][: 1 + seed % 2], [(a, c), (d, a)], 1 + seed // 4

    def legal(dag):
        within = all(len(dag.parents(x)) <= limit for x in dag.variables)
        return within and set(required) <= set(dag.arcs) and not set(forbidden) & set(dag.arcs)

    rules = {"required": required, "forbidden": forbidden, "max_parents": limit}
    found, scorer = learn.hill_climb(data, **rules), learn.Scorer(data)
    assert legal(found) and legal(learn.hill_climb(data, restarts=0, **rules))
    assert scorer(found) == pytest.approx(max(map(scorer, filter(legal, all_dags(SIZES)))))


def test_each_greedy_step_is_the_best_single_move():
    kinds = set()
    for seed in range(5):
        sizes = (2, 3, 2, 2, 3)
        data = pgm.sample(random_network(sizes, seed), 800, rng=seed)
        start, scorer = random_network(sizes, seed + 50).dag, learn.Scorer(data)
        steps = list(learn.greedy_steps(learn.Scorer(data), start))
        for before, after in pairwise(steps):
            assert after.score == pytest.approx(max(map(scorer, neighbours(before.dag))), abs=1e-7)
            assert after.move.gain == pytest.approx(after.score - before.score, abs=1e-7)
            kinds.add(after.move.kind)
        assert max(map(scorer, neighbours(steps[-1].dag))) < steps[-1].score + 1e-7
        assert steps[-1].dag == learn.hill_climb(data, start=start, restarts=0)
    assert kinds == {"add", "delete", "reverse"}


def test_restarts_find_parity_which_no_single_arc_shows():
    codes = [[a, b, a ^ b] for a in (0, 1) for b in (0, 1)] * 50
    data = pgm.Dataset(domain([2, 2, 2]), codes)
    assert learn.hill_climb(data, restarts=0).arcs == ()
    found = learn.hill_climb(data)
    assert sorted(len(found.parents(x)) for x in found.variables) == [0, 0, 2]


def test_ties_go_to_the_earlier_variable():
    data = pgm.Dataset(domain([2, 2, 2]), [[0, 0, 0]] * 9 + [[1, 1, 1]] * 20)
    for name in ("bic", "loglik"):
        assert learn.hill_climb(data, name).arcs == (("V0", "V1"), ("V0", "V2"))


def test_a_chain_of_a_hundred_variables():
    states = domain([2] * 100)
    dag = pgm.DAG.from_arcs(states, pairwise(states))
    cpds = dict.fromkeys(states, ((0.85, 0.15), (0.15, 0.85))) | {"V0": [0.5, 0.5]}
    data = pgm.sample(pgm.BayesianNetwork(dag, cpds), 2000, rng=0)
    found = learn.hill_climb(data, restarts=20, max_parents=1)
    assert learn.shd(found, dag) == 0


def test_one_variable_and_constant_columns():
    assert learn.hill_climb(pgm.Dataset(domain([2]), [[0], [1]])).arcs == ()
    assert learn.hill_climb(pgm.Dataset(domain([1, 1, 1]), [[0, 0, 0]] * 5)).arcs == ()
    data = pgm.Dataset(domain([2, 1, 2]), [[0, 0, 0], [1, 0, 1]] * 20)
    assert learn.hill_climb(data, "bdeu").arcs == (("V0", "V2"),)


def test_default_search_beats_the_true_alarm_graph():
    alarm = pgm.load_network("alarm")
    data = pgm.sample(alarm, 5000, rng=0)
    found = learn.hill_climb(data)
    assert learn.score(found, data) >= learn.score(alarm.dag, data)
    assert learn.shd(found, alarm) < learn.shd(learn.hill_climb(data, restarts=0), alarm) / 2


def test_the_default_is_reproducible():
    data = pgm.sample(pgm.load_network("alarm"), 300, rng=0)
    assert learn.hill_climb(data, restarts=5) == learn.hill_climb(data, restarts=5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("V0", "V1")], "forbidden": [("V0", "V1")]}, "V0 -> V1 is both"),
        ({"required": [("V0", "V1"), ("V1", "V0")]}, "required arcs.*V0 -> V1"),
        ({"required": [("V0", "V0")]}, "V0 -> V0"),
        ({"required": [("V0", "V2"), ("V1", "V2")], "max_parents": 1}, "V2 has 2 required"),
        ({"required": ("V0", "V1")}, "list of .parent, child. pairs"),
        ({"forbidden": [("V0", "v1")]}, "Did you mean 'V1'"),
        ({"start": all_dags(SIZES)[1], "forbidden": [("V2", "V3")]}, "forbidden arc V2 -> V3"),
        ({"start": all_dags(SIZES)[1], "required": [("V3", "V2")]}, "contradicts"),
        ({"max_parents": -1}, "max_parents must be"),
        ({"restarts": 1.5}, "restarts must be"),
    ],
)
def test_contradictions_are_refused_by_name(options, message):
    with pytest.raises(pgm.PgmError, match=message):
        learn.hill_climb(pgm.sample(random_network(SIZES, 0), 10, rng=0), **options)


def test_the_default_search_ends_at_its_budget_and_a_given_one_does_not(monkeypatch):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 4)) @ rng.normal(size=(4, 12)) + rng.normal(size=(300, 12))
    data, shuffles, shuffle = (
        pgm.Measurements(list("abcdefghijkl"), values),
        [],
        OrderSearch._shuffle,
    )
    monkeypatch.setattr(OrderSearch, "_shuffle", lambda *a: shuffles.append(shuffle(*a)))
    monkeypatch.setattr("pgmlearn.learn.structure.search.RANKED_PER_RESTART", 1)
    found, greedy = learn.hill_climb(data), learn.hill_climb(data, restarts=0)
    assert not shuffles and learn.score(found, data) >= learn.score(greedy, data)
    assert learn.hill_climb(data, start=found, restarts=0) == found
    learn.hill_climb(data, restarts=5)
    learn.arc_confidence(data, resamples=2)
    assert len(shuffles) == 5
