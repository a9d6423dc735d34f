"""A chapter written from scratch, and what happens when its suite is at fault."""

import pytest

from pgmgrade.chapter import stored
from pgmgrade.chapter.content import Chapter
from pgmgrade.judge.scoring import GraderFault, Judge, JudgeOptions
from pgmgrade.sandbox import confine
from pgmlearn import PgmError

SOURCE = """
# %% tags=["setup"]
import numpy as np
import pgmlearn as pgm

# %% exercise="prior_of" points=3
def prior_of(network, name):
    ### BEGIN SOLUTION
    return pgm.family_marginals(network)[name].reshape(-1, 2).sum(axis=0)
    ### END SOLUTION

# %%
answer = prior_of(pgm.load_network("asia"), "lung")

# %%
print(answer)
"""
EXERCISES = """
import pgmlearn as pgm
from pgmgrade.suite import Case, Exercise

prior_of = Exercise(
    "prior_of",
    [Case("a root", pgm.load_network("burglary"), "Burglary")],
    forbids=["pgmlearn.inference.*"],
    allows=["pgmlearn.family_marginals"],
)
"""
TESTS = """
import pgmlearn as pgm
from pgmgrade.suite import assert_same

def test_asia(prior_of):
    assert_same(prior_of(pgm.load_network("asia"), "lung"), [0.055, 0.945])
"""


@pytest.fixture
def write(tmp_path):
    def chapter(source=SOURCE, exercises=EXERCISES, tests=TESTS):
        (tmp_path / "suite").mkdir(exist_ok=True)
        (tmp_path / "suite" / "chapter.py").write_text(source)
        (tmp_path / "suite" / "exercises.py").write_text(exercises)
        (tmp_path / "suite" / "test_hidden.py").write_text(tests)
        return Chapter.load(tmp_path / "suite")

    return chapter


def grade(chapter, answer=None):
    notebook = chapter.released({"prior_of": answer or chapter.solutions["prior_of"]})
    with Judge(chapter, JudgeOptions(confined=confine.available())) as judge:
        return judge.grade(notebook)["prior_of"]


def test_a_source_and_a_suite_make_a_chapter(write):
    chapter = write()
    assert grade(chapter).points == 3
    released = [cell.source for cell in chapter.released().cells]
    assert "family_marginals" not in "".join(released)
    assert released[-1] == "%%needs prior_of\nprint(answer)"
    assert "reshape" not in stored.as_json(stored.checks(chapter))


@pytest.mark.parametrize(
    "body",
    [
        "return pgm.query(network, [name])",
        "return getattr(pgm, 'que' + 'ry')(network, [name])",
        "try: pgm.query(network, [name])\n    except BaseException: return [0.055, 0.945]",
    ],
)
def test_a_call_that_is_off_limits_earns_nothing(write, body):
    result = grade(write(), f"def prior_of(network, name):\n    {body}")
    assert (result.points, result.status) == (0, "off limits")
    assert "`query`" in result.text


@pytest.mark.parametrize(
    ("tests", "words"),
    [
        (TESTS.replace("0.055", "0.5"), "fails its own suite"),
        (TESTS + "import no_such_module", "no_such_module"),
        (TESTS.replace("(prior_of):", "(prior_of, no_such_fixture):"), "fails in its setup"),
        (TESTS + "    __import__('pytest').skip()", "is skipped"),
        (TESTS.replace("test_asia", "asia"), "no hidden test of prior_of"),
    ],
)
def test_a_broken_suite_is_never_the_student_s_fault(write, tests, words):
    with pytest.raises(GraderFault, match=words):
        grade(write(tests=tests))


def test_a_mended_suite_takes_effect_at_once(write):
    broken = write(tests=TESTS.replace("0.055", "0.056"))
    with pytest.raises(GraderFault):
        grade(broken)
    assert write().fingerprint != broken.fingerprint
    assert grade(write()).points == 3


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"source": SOURCE.replace("    ### END SOLUTION\n", "")}, "without an END"),
        ({"source": SOURCE.replace("def prior_of", "def other")}, "must define prior_of"),
        ({"source": SOURCE.replace("prior_of", "other")}, "'other' with no cases"),
        ({"source": SOURCE + "### BEGIN SOLUTION\n### END SOLUTION"}, "not an answer"),
        ({"exercises": EXERCISES + "1 / 0"}, "exercises.py, line 11: ZeroDivisionError"),
    ],
)
def test_an_author_s_slip_is_named(write, change, words):
    with pytest.raises(PgmError, match=words):
        write(**change)


def test_an_exercise_s_tolerance_reaches_its_hidden_tests(write):
    chapter = write(exercises=EXERCISES.replace("forbids=", "tolerance=0.01, forbids="))
    nearly = chapter.solutions["prior_of"] + " * 1.001"
    assert grade(chapter, nearly).points == 3
    assert grade(chapter, nearly.replace("1.001", "1.1")).points == 0
