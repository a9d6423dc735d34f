"""`check`, `hint` and `solution` as a learner meets them, in plain text."""

import json
import linecache
import shutil
import sys
from dataclasses import replace

import pytest

from pgmgrade.chapter.content import Chapter
from pgmlearn import PgmError
from pgmlearn.checks.exercise import load_chapter
from pgmlearn.locations import NOTEBOOKS
from pgmlearn.workbook import progress, session
from pgmlearn.workbook.start import install

CHAPTER = Chapter.bundled("02")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a cell in a blank chapter 02 inside a workbook, and return what it prints."""
    install(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(session, "_hints_given", session.Counter())
    namespace = {"__name__": "__main__"}

    def cell(source):
        file = f"<cell {len(linecache.cache)}>"
        linecache.cache[file] = (0, None, source.splitlines(keepends=True), file)
        exec(compile(source, file, "exec"), namespace)
        return capsys.readouterr().out

    for released in CHAPTER.released().cells:
        if released.id in CHAPTER.exercises or "setup" in released.metadata.get("tags", []):
            cell(released.source)
    return cell


def verdict(run, body):
    return run(f"def mle_cpd(counts):\n    {body}\ncheck(mle_cpd)")


def test_not_attempted_then_right(run):
    assert run("check(mle_cpd)").startswith("○ `mle_cpd` is not attempted")
    assert run(CHAPTER.solutions["mle_cpd"] + "\ncheck(mle_cpd)").startswith("✓")


def test_blocked_by_a_blank_or_a_wrong_exercise(run):
    run(CHAPTER.solutions["mle_fit"])
    assert "It calls `family_counts`, which is not written yet" in run("check(mle_fit)")
    run(CHAPTER.solutions["family_counts"] + "\ndef mle_cpd(counts):\n    return counts")
    assert "It calls `mle_cpd`, which does not pass" in run("check(mle_fit)")


def test_a_crash_shows_the_learner_s_own_line(run):
    text = verdict(run, "return np.sum(counts, axis=7)")
    assert "crashed" in text and "AxisError" in text
    assert "in mle_cpd, line 2: return np.sum(counts, axis=7)" in text


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("pass", "Is a `return` missing?"),
        ("return counts[None]", "shape (1, 2); it should be an array of shape (2,)"),
        ("return print", "plain containers"),
    ],
)
def test_a_wrong_form_is_told_apart(run, body, words):
    text = verdict(run, body)
    assert "wrong shape or type" in text and words in text


def test_an_unknown_error_gets_the_smallest_case_and_no_guess(run):
    text = verdict(run, "print('hello')\n    return np.array([0.6, 0.3])")
    assert "is not right yet" in text and "known mistake" not in text
    assert "no parents" in text and "x=1" in text and "hello" in text
    assert "0.6  ≠ 0.4" in text and "0.6  ≠ 0.3" in text


def test_variables_are_shown_step_by_step_on_request(run):
    assert "watch=True" in verdict(run, "total = counts.sum() + 1\n    return counts / total")
    lines = [" ".join(line.split()) for line in run("check(mle_cpd, watch=True)").splitlines()]
    assert "2 total = counts.sum() + 1 total = 6.0" in lines
    verdict(run, "for i in range(500):\n        counts = counts + i\n    return counts")
    assert "962 more steps" in run("check(mle_cpd, watch=True)")


def test_a_mistake_is_recognised_though_its_edge_cases_differ(run):
    assert "parent's axis" in verdict(run, "return counts / counts.sum(axis=0)")
    assert "which is NaN" in verdict(run, "return (counts.T / counts.sum(axis=-1).T).T")


def test_a_notebook_variable_is_named_even_when_the_cases_pass(run):
    run("thetas = np.ones(1)\n" + CHAPTER.solutions["mle_cpd"].replace("1 /", "thetas[0] /"))
    assert "reads `thetas`" in run("check(mle_cpd)")


@pytest.mark.parametrize(
    "helper",
    [
        "import functools\n@functools.cache\ndef one():\n    return thetas[0]",
        "class one:\n    def __truediv__(self, n):\n        return thetas[0] / n",
    ],
    ids=["under a decorator", "in a class"],
)
def test_a_notebook_variable_is_found_in_any_helper(run, helper):
    run(f"thetas = np.ones(1)\n{helper}\n" + CHAPTER.solutions["mle_cpd"].replace("1 /", "one() /"))
    assert "reads `thetas`" in run("check(mle_cpd)")


def test_the_reference_is_off_limits(run):
    run("from pgmlearn.learn import posterior_mean as mine")
    assert "off limits" in verdict(run, "return mine(counts, 0)")


def test_an_endless_loop_is_stopped(run, monkeypatch):
    monkeypatch.setattr("pgmlearn.checks.checking.PATIENCE", 0.05)
    assert "had to be stopped" in verdict(run, "while True: pass")


def test_a_failed_check_raises_only_while_nbgrader_validates(run, monkeypatch):
    monkeypatch.setenv("NBGRADER_VALIDATING", "1")
    with pytest.raises(session.CheckFailed):
        run("check(mle_cpd)")
    assert "✓" in run(CHAPTER.solutions["mle_cpd"] + "\ncheck(mle_cpd)")
    with pytest.raises(session.CheckFailed):
        run("solution(mle_cpd, use=True)\ncheck(mle_cpd)")


def test_hints_come_one_at_a_time(run):
    texts = [run("hint(mle_cpd)") for _ in range(4)]
    assert [text.count("**Hint") for text in texts] == [1, 2, 3, 3]


def test_a_solution_can_stand_in_and_is_marked(run):
    assert "np.divide" in run("solution(mle_cpd)")
    assert "not attempted" in run("check(mle_cpd)")
    run("solution(mle_cpd, use=True)\nsolution(family_counts, use=True)")
    assert "teaching solution, not your own" in run("check(mle_cpd)")
    assert run(CHAPTER.solutions["mle_fit"] + "\ncheck(mle_fit)").startswith("✓")
    assert "○ ◇ ○ ◇ ✓" in progress().text.splitlines()[3]


def test_a_model_answer_is_shown(run):
    assert CHAPTER.questions["more_parents"] in run("solution('more_parents')")


def test_without_stored_solutions_it_says_so(run, tmp_path, monkeypatch):
    shutil.copytree(NOTEBOOKS / "stored" / "checks", tmp_path / "kit" / "stored" / "checks")
    monkeypatch.setattr("pgmlearn.locations.NOTEBOOKS", tmp_path / "kit")
    for call in ["solution(mle_cpd)", "solution(mle_cpd, use=True)", "solution('more_parents')"]:
        assert "holds no solutions" in run(call)


def test_a_misspelt_name_is_refused(run):
    with pytest.raises(PgmError, match="Did you mean 'mle_cpd'"):
        run("hint('mle_cdp')")


def test_the_stored_checks_hold_no_code_of_a_mistake():
    stored = (NOTEBOOKS / "stored" / "checks" / f"{CHAPTER.name}.json").read_text("utf-8")
    mistakes = json.loads(stored)["exercises"]["mle_cpd"]["mistakes"]
    assert {key for m in mistakes for o in m["outcomes"] for key in o} == {
        "value",
        "changed",
        "error",
    }


def test_a_fourth_hint_is_given_too(run, monkeypatch):
    exercise = replace(load_chapter(CHAPTER.name).exercises["mle_cpd"], hints=tuple("abcd"))
    monkeypatch.setattr(session, "find_exercise", lambda *_: exercise)
    assert "**Hint 3 of 4, nearly there.** c\n\n**Hint 4 of 4.** d" in run("hint(mle_cpd, 4)")


@pytest.mark.parametrize("use", ["own_file.mle_cpd", "helper"])
def test_code_in_a_file_of_one_s_own_does_not_pass(run, tmp_path, monkeypatch, use):
    (tmp_path / "own_file.py").write_text(CHAPTER.module("mle_cpd"))
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "own_file", raising=False)
    run("import own_file\nhelper = own_file.mle_cpd")
    assert "only the notebook is graded" in verdict(run, f"return {use}(counts)")


@pytest.mark.parametrize(
    ("call", "words"),
    [('hint(mle_cpd, "2")', "without quotes"), ("practice(mle_cpd)", "no problem")],
)
def test_an_argument_of_another_kind_is_refused_in_words(run, call, words):
    with pytest.raises(PgmError, match=words):
        run(f"from pgmlearn.workbook import hint, practice\n{call}")
