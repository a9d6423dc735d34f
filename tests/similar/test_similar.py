"""Copies are flagged through their disguises, and independent work is not."""

import ast
import inspect
import json
import random
from pathlib import Path

import pytest
from course_steps import FIRST, pgmgrade, standing
from tiny_course import hand_in

import pgmlearn as pgm
from pgmgrade.chapter.content import Chapter
from pgmgrade.course.folder import Course
from pgmgrade.similar import pairs
from pgmgrade.similar.answers import Answers
from pgmgrade.similar.evidence import evidence
from pgmgrade.similar.flow import fingerprints
from pgmlearn.errors import TooLargeError

ORIGINAL = """
def f(counts, cpds):
    total = 0.0
    names = list(counts)
    for name in names:
        seen = counts[name] > 0
        if seen.any():
            total += np.sum(counts[name][seen] * np.log(cpds[name][seen]))
    return total
"""
DISGUISED = '''
def f(a: dict, b) -> float:
    """My own work."""
    import numpy as xp
    keys = list(a)  # all of them
    junk = [k ** 2 for k in range(3)]
    acc = 0
    assert keys
    for k in keys:
        junk.append(k)
        print("at", k)
        m = 0 < a[k]
        if not m.any():
            pass
        else:
            acc = acc + xp.sum(
                xp.log(b[k][m]) * a[k][m]
            )
    if False:
        return 17
    return acc
    return 18
'''


def prints(source):
    return fingerprints(ast.parse(f"import numpy as np\n{source}").body, "f").keys()


@pytest.fixture
def bench(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks/similarity")
    return pytest.importorskip("run")


def between(found):
    return {(pair.student, pair.other) for pair in found}


def test_names_comments_layout_order_and_dead_code_leave_no_trace():
    assert prints(DISGUISED) == prints(ORIGINAL)
    assert prints(ORIGINAL.replace("> 0", ">= 0")) != prints(ORIGINAL)


@pytest.mark.parametrize(
    "change",
    [
        "out[0] = g(x)",
        "out.append(g(x))",
        "np.add.at(out, g(x), 1)",
        "np.divide(g(x), 2, out=out)",
        "flat = out.reshape(-1); flat[0] = g(x)",
        "for row in out: row[0] = g(x)",
        "column = out[:, 0]; column += g(x)",
        "for k in x: out = out + g(x)",
    ],
)
def test_code_that_changes_the_result_in_place_is_not_dead(change):
    source = f"def f(x):\n    out = np.zeros(3)\n    {change}\n    return out"
    assert prints(source) != prints(source.replace("g(x)", "h(x)"))


def test_a_simulated_class(bench):
    chapter = Chapter.bundled("03")
    for size in (30, 90):
        answers, planted = bench.simulate(chapter, size, random.Random(0))
        counts = bench.tally(bench.in_memory(chapter, answers), answers.keys(), planted)
        assert counts["others", "flagged"] == 0
        assert all(counts[kind, "flagged"] == counts[kind, "of"] > 0 for kind in bench.KINDS[:2])


def test_copies_do_not_hide_in_a_crowd_and_blanks_are_not_copies(bench):
    chapter, rng = Chapter.bundled("02"), random.Random(0)
    honest = bench.independent(chapter)[:12]

    def copies(prefix, source):
        return {
            f"{prefix}{k}": {x: bench.disguised(code, rng) for x, code in source.items()}
            for k in range(12)
        }

    ring, pasted = copies("ring", honest[3]), copies("pasted", chapter.solutions)
    answers = {f"own{k}": own for k, own in enumerate(honest)} | ring | pasted
    found = between(bench.in_memory(chapter, answers | {"blank": {}, "empty": {}}))
    assert {a for a, b in found if b == "solutions"} == pasted.keys()
    assert {x for pair in found if "solutions" not in pair for x in pair} == {*ring, "own3"}


def test_the_smallest_classes(bench):
    chapter = Chapter.bundled("02")
    first, second = bench.independent(chapter)[:2]
    copies = {"a": chapter.solutions, "b": chapter.solutions}
    assert between(bench.in_memory(chapter, copies)) == {("a", "solutions"), ("b", "solutions")}
    assert between(bench.in_memory(chapter, {"a": first, "b": first})) == {("a", "b")}
    for honest in ({}, {"a": {}}, {"a": first}, {"a": first, "b": second}):
        assert not bench.in_memory(chapter, honest)


@pytest.mark.parametrize(
    ("number", "name", "function"),
    [("01", "forward_sample", pgm.sample), ("05", "kl_networks", pgm.kl_divergence)],
)
def test_the_library_pasted_however_many_do_it(bench, number, name, function):
    chapter, source = Chapter.bundled(number), inspect.getsource(function)
    renamed = bench.disguised(source.replace(function.__name__, name, 1), random.Random(0))
    wrapped = f"{source}\ndef {name}(*given):\n    return {function.__name__}(*given)"
    answers = {f"{k}{j}": {name: x} for k, x in enumerate([renamed, wrapped]) for j in range(5)}
    found = bench.in_memory(chapter, answers)
    assert {a for a, b in between(found) if b == "library"} == answers.keys()


def test_code_that_everyone_was_given_does_not_count(unreleased):
    script = unreleased / "source" / FIRST / "chapter.py"
    starter = "    x = sorted([abs(k - x) for k in range(9)], key=str)[0] * max(x, 2) // 7\n"
    script.write_text(script.read_text().replace("def double(x):\n", f"def double(x):\n{starter}"))
    chapter = Course(unreleased).chapter(FIRST)
    answer = {"double": f"def double(x):\n{starter}    return x"}
    code = Answers(chapter).of(chapter.released(answer))["double"]
    assert max(set().union(*code.prints.values())) == min(set().union(*code.prints.values())) == 3


def test_a_shared_mistake_adds_evidence_only_if_it_is_rare():
    answers = [[range(20), range(20), *(range(100 * k, 100 * k + 20) for k in range(1, 9))]]
    failures = ([None] * 10, ["slip"] * 2 + [None] * 8, ["slip"] * 10)
    none, rare, common = (evidence(answers, [failed])[1][0, 1] for failed in failures)
    assert rare > none == common > 0


def test_too_many_students_are_refused(monkeypatch):
    monkeypatch.setattr(pairs, "MAX_STUDENTS", 1)
    with pytest.raises(TooLargeError, match="At most 1 students"):
        pairs.flagged_pairs({"a": {}, "b": {}}, {}, {})


def test_the_command_its_page_and_the_report(graded):
    assert json.loads(pgmgrade(graded, "similar", "1", "--json")) == []
    odd = """(x):
    steps, total = {{}}, len("</pre><script>") - 14
    for k in sorted(range(abs(x)), key=lambda v: -v):
        steps[k % 3] = steps.get(k % 3, []) + [{}]
    while steps:
        total += sum(steps.popitem()[1])
    return total"""
    own = {"double": "def double" + odd.format("2"), "square": "def square" + odd.format("x")}
    hand_in(graded, "dee", own)
    hand_in(graded, "eve", {x: code.replace("steps", "bins") for x, code in own.items()})
    hand_in(graded, "fay", {}).write_text("{")
    hand_in(
        graded, "gus", {"double": "def double(x): return " + "x + " * 700 + "x", "square": "def ("}
    )
    before = standing(graded)
    assert "Not compared: fay" in (said := pgmgrade(graded, "similar", "1"))
    assert "Compared 6 notebooks, and found 1 pair" in said
    (graded / "submitted/fay" / FIRST / f"{FIRST}.ipynb").unlink()
    [pair] = json.loads(pgmgrade(graded, "similar", "1", "--json"))
    assert pair["between"] == ["dee", "eve"]
    page = (graded / "similar" / f"{FIRST}.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "<mark>    while bins:</mark>" in page
    assert standing(graded)["bob"].marks == before["bob"].marks is not None
    pgmgrade(graded, "report")
    assert f'href="similar/{FIRST}.html"' in (graded / "report.html").read_text(encoding="utf-8")
