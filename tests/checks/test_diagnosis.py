"""Each method of diagnosis, on wrong answers that no chapter lists. `# !` marks the faulty line."""

import ast
import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from pgmlearn.checks import checking
from pgmlearn.checks.calling import caller
from pgmlearn.checks.diagnosis import memory, search
from pgmlearn.checks.diagnosis.guards import GUARDS, guarded
from pgmlearn.checks.diagnosis.program import compiled
from pgmlearn.checks.edits import rewritten
from pgmlearn.checks.exercise import load_chapter
from pgmlearn.checks.plain import decode
from pgmlearn.checks.verdict import MOST_LINES, CheckStatus

MEAN = "def posterior_mean(alpha, counts):\n    right = (alpha + counts) / (alpha + counts).sum()\n"
SLIP = """
def posterior_mean(alpha, counts):
    {}
    top = counts + alpha
    return top / (counts.sum() - alpha.sum())  # !
"""
FAULTY = {
    "an operator": SLIP.format("pass"),
    "a statement outside its loop": """
        def free_parameters(dag):
            total = 0
            rows = 1  # !
            for x in dag.variables:
                for size in dag.shape(x)[:-1]:
                    rows *= size
                total += rows * (dag.shape(x)[-1] - 1)
            return total
        """,
    "in a helper with a cache": """
        import functools

        @functools.cache
        def term(count, p):
            return count / np.log(p) if count else 0.0  # !

        def binomial_loglik(theta, heads, tails):
            return term(heads, theta) + term(tails, 1 - theta)
        """,
    "two faults": """
        def family_counts(codes, shape):
            table = np.zeros(shape)
            for case in codes:
                if min(case) < 0:
                    break  # !
                table[tuple(case)] = 1  # !
            return table
        """,
    "a loop that never ends": """
        def dirichlet_update(alpha, cases):
            result, m = alpha * 1.0, 0
            while m < len(cases):
                result[cases[m]] += 1
                m *= 1  # !
            return result
        """,
    "a method that works in place": """
        def dirichlet_update(alpha, cases):
            ordered = list(cases).sort()  # !
            return alpha + [ordered.count(x) for x in range(len(alpha))]
        """,
    "a NaN": """
        def posterior_mean(alpha, counts):
            ratio = np.zeros(len(alpha)) / np.zeros(len(alpha))  # !
            return 3 * np.sqrt(ratio)
        """,
}


def said(verdict):
    return " ".join(clue.text for clue in verdict.clues)


def quoted(verdict):
    return {line for clue in verdict.clues for line in clue.lines}


@pytest.mark.parametrize("cell", FAULTY.values(), ids=FAULTY)
def test_a_faulty_line_is_quoted_as_it_was_written(notebook, monkeypatch, cell):
    monkeypatch.setattr(checking, "PATIENCE", 0.1)
    verdict = notebook.check(cell)
    assert any(line.endswith("# !") for line in quoted(verdict))
    assert len(quoted(verdict)) <= MOST_LINES
    assert all(line.partition(": ")[2] in cell for line in quoted(verdict))
    assert verdict.trial.fault


def test_no_line_is_quoted_where_no_small_change_helps(notebook):
    assert not quoted(notebook.check("def log_partition(F, w):\n    return 0.37"))


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("-right", "the wrong sign"),
        ("right * 7", "the right ones times 7"),
        ("right / len(alpha)", "divided by `len(alpha)`"),
        ("np.log(right)", "the logarithms of the right ones"),
        ("np.sqrt(right)", "whatever is wrong is too high"),
        ("right + alpha[0] / 7", "all off by the same amount"),
        ("right[:-1]", "lacks the last entry"),
        ("right * 7", "The predicted probabilities sum to 1. On the case below, yours breaks"),
    ],
)
def test_the_kind_of_wrong_is_said(notebook, result, words):
    assert words in said(notebook.check(f"{MEAN}    return {result}"))


def test_an_empty_result_draws_no_warning_from_the_check(notebook, recwarn):
    assert "stops too soon" not in said(notebook.check(f"{MEAN}    return right[:0]"))
    assert not recwarn.list


def test_a_relation_that_one_failing_case_breaks_is_not_said(notebook):
    verdict = notebook.check(f"{MEAN}    return -right if len(alpha) == 2 else right ** 0.3")
    assert "every failing case" not in said(verdict)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("return right if counts > 0 else 0", "`counts > 0` is an array of shape"),
        ("return right + np.ones(7)", "`np.ones(7)` has shape (7,)"),
        ("return right[len(right)]", "`right` is an array of shape"),
    ],
)
def test_a_crash_is_explained(notebook, line, words):
    verdict = notebook.check(f"{MEAN}    {line}")
    assert verdict.status is CheckStatus.CRASHED and words in said(verdict)


def test_a_predicate_that_holds_by_chance_names_nothing(notebook):
    right = "return sum(n * np.log(p) for n, p in [(heads, theta), (tails, 1 - theta)] if n)"
    clipped = right.replace("np.log(p)", "np.log(max(p, 1e-12))")
    define = "def binomial_loglik(theta, heads, tails):\n    "
    assert notebook.check(define + clipped).mistake == "clipped_probability"
    assert notebook.check(define + "return -100.0").mistake is None


def test_a_mistake_that_fits_only_some_ordinary_cases_is_not_named(notebook):
    exercise = load_chapter("02_maximum_likelihood").exercises["mle_cpd"]
    notebook.run("def mle_cpd(counts):\n    return counts / counts.sum(axis=0)")
    assert checking.examine(exercise, notebook.names["mle_cpd"]).mistake
    notebook.run(
        "def mle_cpd(counts):\n    return counts / counts.sum(axis=0) ** (counts.ndim < 3)"
    )
    assert checking.examine(exercise, notebook.names["mle_cpd"]).mistake is None


def test_trials_leave_no_trace(notebook, capsys):
    notebook.run("import random\ncalls = []\ndef note(seen=[]):\n    seen.append(calls.append(1))")
    cell = SLIP.format(
        "note(); print('hello'); np.random.seed(len(calls)); random.seed(len(calls))"
    )
    verdict = notebook.check(cell)
    n = len(verdict.trials)
    assert quoted(verdict) and capsys.readouterr().out == ""
    assert len(notebook.names["calls"]) == len(notebook.names["note"].__defaults__[0]) == n
    assert np.random.random() == np.random.RandomState(n).random()
    assert random.random() == random.Random(n).random()


def test_code_that_writes_a_file_is_run_on_the_public_cases_only(notebook, tmp_path):
    notebook.names["diary"] = str(tmp_path / "log")
    verdict = notebook.check(SLIP.format("with open(diary, 'a') as file: file.write('x')"))
    assert (tmp_path / "log").read_text() == "x" * len(verdict.trials)


@pytest.mark.parametrize(
    "body",
    [
        "return np.ones((n, n))",
        "return [0] * n * n",
        "return n ** n ** 2",
        "x = [0] * n; x *= n",
        "return np.arange(n)[:, None] + np.arange(n)",
        "return np.outer(np.arange(n), np.arange(n))",
        "return list(range(n * n))",
        "x = []; x.append(x)",
        "x = [[]]; x[0].append((n, x))",
        "x = [0]; x[0] = x",
        "x = []; x += [x]",
    ],
)
def test_a_trial_cannot_take_much_memory(body):
    code = compiled(rewritten(ast.parse(f"def f(n):\n    {body}").body[0], guarded))
    tracemalloc.start()
    outcome = caller(type(said)(code, {"np": np, **GUARDS}))([5000])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert outcome.error == "MemoryError" and peak < 10**7


def test_without_the_subpackage_it_only_says_pass_or_fail(notebook, monkeypatch):
    monkeypatch.setattr(checking, "diagnosis", lambda: None)
    assert notebook.check(f"{MEAN}    return right").status is CheckStatus.PASSED
    failures = [notebook.check(f"{MEAN}    return {x}") for x in ("counts / counts.sum()", "1 / 0")]
    for verdict in failures:
        assert verdict == replace(failures[0], trial=None, mistake=None, clues=(), trials=())


def test_a_predicate_names_nothing_in_a_result_of_another_shape(notebook):
    one_case = (
        "def forward_sample(network, n, rng):\n    return np.zeros((1, len(network.variables)))"
    )
    assert notebook.check(one_case).mistake is None


def test_a_predicate_alone_gives_an_observation_and_no_name(notebook):
    moves = """
        def ancestors(graph, x):
            return {a for u in graph[x] for a in {u} | ancestors(graph, u)}

        def legal_moves(graph, max_parents, forbidden):
            found = []
            for u, x in itertools.permutations(graph, 2):
                if u in graph[x]:
                    found.append(("delete", u, x))
                    detour = any(u in ancestors(graph, v) for v in graph[x])
                    if not detour and len(graph[u]) < max_parents and (x, u) not in forbidden:
                        found.append(("reverse", u, x))
                elif x not in graph[u] and len(graph[x]) < max_parents and (u, x) not in forbidden:
                    found.append(("add", u, x))
            return found
        """
    notebook.run(moves)
    exercise = load_chapter("13_protein_signalling").exercises["legal_moves"]
    known = exercise.mistakes[0]
    assert checking.examine(exercise, notebook.names["legal_moves"]).mistake == known.id
    otherwise = replace(known, objections=("Another objection.",) * len(known.objections))
    verdict = checking.examine(
        replace(exercise, mistakes=(otherwise,)), notebook.names["legal_moves"]
    )
    assert verdict.mistake is None
    assert verdict.clues[0].text.endswith("”: An addition closes a cycle.")


def test_reading_the_code_never_changes_the_name(notebook):
    verdict = notebook.check("""
        def mask_data(codes, chances, rng):
            lost = rng.random(codes.shape) < chances
            return np.where(lost, 1 - 1, codes)  # !
        """)
    exercise = load_chapter("06_missing_data").exercises["mask_data"]
    on_a_page = checking.diagnose(exercise, caller(notebook.names["mask_data"]))
    assert verdict.mistake == on_a_page.mistake == "zero_for_a_gap"
    assert any(line.endswith("# !") for line in quoted(verdict))


def test_a_repair_that_only_undoes_a_fault_does_not_hide_its_line(notebook, monkeypatch):
    monkeypatch.setattr(search, "SECONDS_FOR_RIVALS", 2.0)
    verdict = notebook.check("""
        def posterior_mean(alpha, counts):
            seen = -counts  # !
            mass = alpha + seen
            return mass / mass.sum()
        """)
    assert len(quoted(verdict)) == 2
    assert any(line.endswith("# !") for line in quoted(verdict))


def test_an_endless_loop_is_quoted_with_the_line_that_should_end_it(notebook, monkeypatch):
    monkeypatch.setattr(checking, "PATIENCE", 0.05)
    monkeypatch.setattr(checking, "CHECK_SECONDS", 0)
    verdict = notebook.check(FAULTY["a loop that never ends"])
    assert {line.partition(": ")[2] for line in quoted(verdict)} == {
        "while m < len(cases):",
        "m *= 1  # !",
    }


def test_slow_calls_are_remembered_unless_they_alter_an_argument(monkeypatch):
    monkeypatch.setattr(memory, "SLOW", 0)
    calls = []
    double = memory.remembering(lambda x: calls.append(x) or [2 * x])
    for _ in range(4):
        assert double(3).pop() == 6
    assert double(4) == [8] and calls == [3, 3, 4]
    draw, rng = memory.remembering(np.random.Generator.random), np.random.default_rng(0)
    assert [draw(rng) for _ in range(4)] == list(np.random.default_rng(0).random(4))


def test_pedigrees_that_print_alike_are_remembered_apart(monkeypatch):
    monkeypatch.setattr(memory, "SLOW", 0)
    case = load_chapter("09_linkage").exercises["lod_curve"].cases[0]
    pedigree, first = decode(case.arguments)[0], memory.remembering(lambda p: p.thetas[0])
    assert [first(pedigree.with_thetas([t, 0.1])) for t in (0.1, 0.2, 0.3)] == [0.1, 0.2, 0.3]


@pytest.mark.parametrize(
    ("slowness", "status"), [(1, CheckStatus.STOPPED), (10**6, CheckStatus.PASSED)]
)
def test_a_slow_machine_gets_more_time(notebook, monkeypatch, slowness, status):
    monkeypatch.setattr(checking, "PATIENCE", 0.0001)
    monkeypatch.setattr(checking, "slowness", lambda: slowness)
    notebook.run(f"{MEAN}    for _ in range(50_000):\n        pass\n    return right")
    exercise = load_chapter("03_dirichlet_priors").exercises["posterior_mean"]
    assert checking.examine(exercise, notebook.names["posterior_mean"]).status is status
