"""An exercise in one place: a solution and a function that draws inputs."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from course_steps import FIRST, edit, grade, pgmgrade, standing
from tiny_course import hand_in

from pgmgrade.chapter import stored
from pgmgrade.course.create import ORIGIN
from pgmgrade.course.folder import Course
from pgmgrade.grading.records import GradeStatus
from pgmgrade.judge.scoring import GraderFault, Judge, JudgeOptions
from pgmgrade.sandbox import confine
from pgmlearn.errors import PgmError

GUIDE = (Path(__file__).parents[2] / "docs/writing-a-chapter.md").read_text(encoding="utf-8")
DATA, EXERCISE, EXTRAS = re.findall(r"(?s)```python\n(.*?)\n```", GUIDE)[:3]
OWN = "20_geysers"
DRAW = "return rng.integers(0, 10, size=rng.integers(1, 20)), rng.integers(0, 10)"


@pytest.fixture
def root(unreleased):
    if not confine.available():
        edit(unreleased / "course.toml", "unconfined = false", "unconfined = true")
    return unreleased


@pytest.fixture
def script(root):
    pgmgrade(root, "add", OWN, "share")
    return root / "source" / OWN / "chapter.py"


def checks(root, name="share"):
    return stored.checks(Course(root).chapter(OWN))["exercises"][name]


def test_the_guides_exercise_through_a_term_and_then_changed(root):
    pgmgrade(root, "add", OWN)
    folder = root / "source" / OWN
    (folder / "data/waits.csv").write_text("\n".join(map(str, range(50, 90, 3))))
    text = (folder / "chapter.py").read_text()
    (folder / "chapter.py").write_text(f"{text}{DATA}\n\n{EXERCISE}\n\n{EXTRAS}\n")
    verified = pgmgrade(root, "verify", "20")
    assert "ok   mean_wait: mistake counts_ties" in verified and "note" not in verified
    pgmgrade(root, "release", "20")
    with zipfile.ZipFile(root / "kit.zip") as kit:
        own = [name for name in kit.namelist() if "_notebooks/" in name and name[-1] != "/"]
        everything = "".join(kit.read(name).decode() for name in own)
    assert "kit/pgmlearn/_notebooks/data/waits.csv" in own
    assert "mean_wait" in everything
    assert not re.search(r"waits\[|\.mean\(|rng\.choice|@inputs|def draw|def counts_t", everything)

    cases = checks(root, "mean_wait")["cases"]
    table = {(tuple(c["arguments"][0]["array"]), c["arguments"][1]): c["expected"] for c in cases}
    bodies = {
        "right": "np.mean([w for w in waits if w > least] or [0]) + 0 * WAITS[0]",
        "ties": "np.mean([w for w in waits if w >= least] or [0])",
        "table": f"{table}.get((tuple(waits), least), 0)",
    }
    for student, body in bodies.items():
        hand_in(root, student, {"mean_wait": f"def mean_wait(waits, least): return {body}"}, OWN)
    grades = grade(root, chapter=OWN)
    assert {x: found.earned for x, found in grades.items()} == {"right": 2, "ties": 0, "table": 0}
    assert grades["ties"].results["mean_wait"].mistake == "counts_ties"
    assert "rng.choice" not in (root / "feedback/ties" / OWN / f"{OWN}.html").read_text()

    # The same edit to the solution and, the other way round, to the mistake, in the notebook.
    notebook = nbformat.read(folder / f"{OWN}.ipynb", 4)
    for cell in notebook.cells:
        cell.source = re.sub("waits >(=?) ", lambda m: f"waits >{'=' * (not m[1])} ", cell.source)
    nbformat.write(notebook, folder / f"{OWN}.ipynb")
    assert standing(root, OWN)["right"].status is GradeStatus.STALE
    pgmgrade(root, "release", "20", "--points", "mean_wait=4")
    assert {x: g.earned for x, g in grade(root, chapter=OWN).items()} == {
        "right": 0,
        "ties": 4,
        "table": 0,
    }
    again = json.loads((root / f"stored/checks/{OWN}.json").read_text())["exercises"]["mean_wait"]
    assert [c["arguments"] for c in again["cases"]] == [c["arguments"] for c in cases]


def test_public_cases_follow_only_the_name_and_the_drawing_function(root, script):
    before, chapter = checks(root), Course(root).chapter(OWN)
    edit(root / "course.toml", "987654321", "5")
    pgmgrade(root, "add", "20", "another")
    assert checks(root) == before != checks(root, "another")
    public = {repr(case.arguments) for case in chapter.suite.drawn["share"].public}
    first, second = (
        {repr(c.arguments) for c in chapter.suite.drawn["share"].hidden(s)} for s in (1, 2)
    )
    assert len(public) == 30 and len(first - second) > 90 and not public & (first | second)
    edit(script, "integers(1, 20)", "integers(1, 30)")
    assert Course(root).chapter(OWN).fingerprint != chapter.fingerprint


def test_earlier_exercises_supplied_routines_and_written_tests_go_with_it(root):
    pgmgrade(root, "add", "2", "share")
    script = root / "source/02_more/chapter.py"
    edit(script, "(counts >= least).mean()", "sum(map(quadruple, counts)) + least")
    edit(script, DRAW, "return rng.integers(9, size=3), double(rng.integers(9))")
    with script.with_name("test_hidden.py").open("a") as tests:
        tests.write("def test_one(share):\n    assert share([1], 5) == 9\n")
    assert Course(root).chapter("02_more").needs("share") == ["quadruple"]
    pgmgrade(root, "release", "2", "--reveal-answers")
    hand_in(
        root, "a", {"share": "def share(c, x): return 4 * sum(c) + x * (len(c) > 1)"}, "02_more"
    )
    assert grade(root, chapter="02_more")["a"].results["share"].fraction == pytest.approx(2 / 3)


def test_a_promise_and_a_rule_for_acceptance_can_be_written_in_the_cell(root, script):
    rule = "@portable\ndef near(t):\n    return 'Far.' * int(abs(t.got - t.expected) > 0.1)"
    promise = 'Promise("It is a share.", lambda result: 0 <= result <= 1)'
    edit(
        script,
        '@inputs("share", hints=[])',
        f'{rule}\n@inputs("share", accept=near, promises=[{promise}])',
    )
    with Judge(Course(root).chapter(OWN), JudgeOptions(confined=False)) as judge:
        answers = (f"def share(c, x): return (c >= x).mean() + {off}" for off in (0.05, 0.2))
        assert [judge.try_answer("share", answer).fraction for answer in answers] == [1, 0]


def test_it_can_be_put_in_a_quiz(root, script):
    edit(script, "open_chapter(", "TOP = 10\nopen_chapter(")
    edit(script, "), rng.integers(0, 10)", "), rng.integers(0, TOP)")
    pgmgrade(root, "quiz", "exam", "share", "double")
    quiz = Course(root).chapter("exam")
    assert stored.checks(quiz)["exercises"]["share"]["cases"] == checks(root)["cases"]
    assert "rng" not in json.dumps(quiz.released())


def test_verify_shows_a_wrong_version_with_full_marks_and_what_cures_it(root, script):
    edit(script, DRAW, "return rng.random(5), rng.random()")
    said = pgmgrade(root, "verify", "20")
    assert "gets full marks. No case has values on the boundary" in said
    assert "this:  return (counts > least).mean()" in said
    edit(script, "hints=[]", 'cases=[Case("a tie", np.array([0.5, 0.2]), 0.5)]')
    assert "note" not in pgmgrade(root, "verify", "20")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (DRAW, "return np.random.rand(3), 0.5", "all its randomness from its argument"),
        (DRAW, "return np.ones(3), rng.integers(2)", "only 2 different ones"),
        (DRAW, "rng.random(3), 1", "Is a `return` missing"),
        (DRAW, "return WAITS, 1", "at `return WAITS, 1`: NameError.*set-up cell"),
        (DRAW, "return rng.random(3), print", "returns a builtin_function"),
        (DRAW, "return rng.random(3), rng", "`accept=`"),
        (DRAW, "return rng.random(3)", "missing 1 required positional argument"),
        (DRAW, "return (", "suite cell 1: .* never closed"),
        ("hints=[]", "hint=[]", "Did you mean 'hints'"),
        ('inputs("share"', 'inputs("shaer"', "Did you mean 'share'"),
        ('inputs("share"', "inputs(share", "in quotes"),
        ('@inputs("share", hints=[])', "", "no cases"),
        ("SOLUTION\n\n# %%\n", "SOLUTION\n\n", "cell of its own"),
        ("# %%\n", "# %% [raw]\n", "no cases"),
    ],
)
def test_a_slip_gets_a_message_that_names_it(root, script, old, new, message):
    edit(script, old, new)
    with pytest.raises(PgmError, match=message):
        checks(root)


def test_a_solution_that_fails_on_a_hidden_input_is_the_graders_fault(root, script):
    public = [case["arguments"][0]["array"] for case in checks(root)["cases"]]
    edit(script, "    return (counts", f"    assert list(counts) in {public}\n    return (counts")
    chapter = Course(root).chapter(OWN)
    refusal = pytest.raises(GraderFault, match=r"(?s)hidden case.*Its arguments: \[array")
    with Judge(chapter, JudgeOptions(confined=False)) as judge, refusal:
        judge.try_answer("share")


def test_a_suite_cell_is_withheld_even_if_split_or_commented_out(root, script):
    split = '# %%\n@mistake("share")\ndef secret_one(c, x):\n    return 2\n'
    script.write_text(f'{script.read_text()}\n{split}\n# %%\n# @inputs("x")\n# def secret_two(): 1')
    chapter = Course(root).chapter(OWN)
    assert [mistake.id for mistake in chapter.suite.mistakes["share"]] == ["secret_one"]
    assert not re.search("secret|draw", json.dumps(chapter.released()))


def test_two_mistakes_of_one_name(root):
    with (root / "source" / FIRST / "mistakes.py").open("a") as file:
        file.write('@mistake("double")\ndef keeps_the_sign(x):\n    return x\n')
    assert "lines 5 and 9 are both called keeps_the_sign" in pgmgrade(root, "verify", status=1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["1"], "name an exercise too"),
        (["77", "x"], "no chapter '77'"),
        (["../up", "x"], "no chapter '../up'"),
        (["1_sum", "x"], "Did you mean 01_sums"),
        (["1", "mean-wait"], "as a Python function"),
        (["1", "sum"], "Choose another"),
        (["1", "why"], "01_sums has a why"),
        ([OWN, "quadruple"], "02_more has a quadruple"),
    ],
)
def test_add_refuses_and_changes_nothing(root, words, message):
    before = {file: file.read_bytes() for file in (root / "source").rglob("*.py")}
    assert message in pgmgrade(root, "add", *words, status=1)
    assert before == {file: file.read_bytes() for file in (root / "source").rglob("*.py")}


def test_an_added_exercise_survives_an_upgrade_that_adds_cells_beside_it(tmp_path):
    name, root = "02_maximum_likelihood", tmp_path / "course"
    pgmgrade(tmp_path, "new", "course", "--chapter", "2")
    # Make it a course of an earlier edition, which lacked the cell before the summary.
    shutil.unpack_archive(root / "source" / ORIGIN, tmp_path / "base")
    cells = (root / "source" / name / "chapter.py").read_text(encoding="utf-8").split("\n# %%")
    newer = cells.pop(next(k for k, cell in enumerate(cells) if "## Summary" in cell) - 1)
    for parent in (tmp_path / "base", root / "source"):
        (parent / name / "chapter.py").write_text("\n# %%".join(cells), encoding="utf-8")
    Path(shutil.make_archive(tmp_path / "old", "zip", tmp_path / "base")).replace(
        root / "source" / ORIGIN
    )
    pgmgrade(root, "add", "2", "share")
    before = stored.checks(Course(root).chapter(name))["exercises"]["share"]
    assert "collision" not in pgmgrade(root, "upgrade")
    chapter = Course(root).chapter(name)
    assert stored.checks(chapter)["exercises"]["share"] == before
    assert newer.strip() in (chapter.folder / "chapter.py").read_text(encoding="utf-8")


WITH_A_HELPER = """
# %% exercise="twice" points=1
def twice(x):
    return _twice(x)

### BEGIN SOLUTION
def _twice(x):
    return 2 * x
### END SOLUTION

# %%
@inputs("twice")
def draw(rng):
    return (share(rng.integers(0, 9, 50), 4) + rng.normal(),)
"""


def test_a_quiz_takes_along_the_exercise_that_draws_its_inputs(root, script):
    script.write_text(script.read_text() + WITH_A_HELPER)
    pgmgrade(root, "quiz", "exam", "twice")
    assert "Released exam: 2 points" in pgmgrade(root, "release", "exam")


@pytest.mark.slow
def test_a_helper_s_stub_does_not_stop_the_site(root, script, tmp_path):
    script.write_text(script.read_text() + WITH_A_HELPER)
    pgmgrade(root, "release", "20")
    assert "Wrote" in pgmgrade(root, "site", tmp_path / "site", "--no-browser")
