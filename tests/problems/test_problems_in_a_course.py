"""Problems from release to export: whose numbers count, what a kit holds, and a second time."""

import json
import shutil
import subprocess
import sys
import zipfile

import problem_course
import pytest
from course_steps import FIRST, edit, grade, mark_by_hand, pgmgrade, run, standing, with_policy
from nbformat.v4 import new_code_cell
from problem_course import by_hand, with_kit

from pgmgrade.course.assignment import chapter_numbers
from pgmgrade.course.folder import Course
from pgmgrade.grading.records import GradeStatus
from pgmgrade.output.gradescope_run import results
from pgmlearn.problems.cells import Ticket, number_for, tickets_in
from pgmlearn.problems.writing import problems_in
from pgmlearn.workbook.editions import carry_over

WRONG_IN_THE_EXAM = """
from pgmlearn import workbook
print(workbook.__file__)
workbook.open_chapter("exam")
def double(x):
    return 3 * x
workbook.check(double)
"""


@pytest.fixture(scope="module")
def released_once(tmp_path_factory):
    root = problem_course.make(tmp_path_factory.mktemp("problems"))
    pgmgrade(root, "release", "--problem-points", "1", "--due", "2020-01-01")
    return root


@pytest.fixture
def root(released_once, tmp_path):
    return shutil.copytree(released_once, tmp_path / "course")


@pytest.fixture
def desk(root, tmp_path):
    return lambda student, **kit: with_kit(root, tmp_path / student, **kit)


def work_as(desk, root, student, typed=None, **options):
    with desk(student) as at:
        at.type("student_id", typed or student)
        answers = at.work()
        at.hand_in(root, student, **options)
    return answers


def scores(root, **options):
    return {student: found.score for student, found in grade(root, **options).items()}


@pytest.mark.parametrize("outputs", [True, False])
def test_a_mistyped_id_costs_nothing(root, desk, outputs):
    for student, typed in {"ada": " ADA ", "bob": "bbo", "cy": '" Cy Ríos"'}.items():
        work_as(desk, root, student, typed, outputs=outputs)
    assert [(found.score, found.flags) for found in grade(root).values()] == [(3, ())] * 3


def test_an_id_that_is_corrected_costs_nothing(root, desk):
    with desk("ada") as at:
        assert "student id" in at.show("share")
        at.type("student_id", "aad")
        answers = at.work(["share", "parity"])
        assert "Until now it was `aad`" in at.type("student_id", "ada")
        at.work(["product"])
        at.hand_in(root, "ada")
        assert scores(root) == {"ada": 3}
        at.show("share")
        assert "for other numbers" in at.type("share", answers["share"])
        at.work()
        at.hand_in(root, "ada")
    assert standing(root)["ada"].status is GradeStatus.STALE
    assert scores(root) == {"ada": 3}


def test_an_id_is_typed_once(root, desk):
    with desk("ada") as at:
        at.type("student_id", "ada")
    with desk("ada") as at:
        assert "`ada`" in at.type("student_id", "")
        assert at.shell.rl_next_input.endswith("\nada")
        at.work()
        at.hand_in(root, "ada", outputs=False)
    assert scores(root) == {"ada": 3}


def test_answers_count_whatever_an_editor_did_to_their_cells(root, desk):
    with desk("ada") as at:
        at.type("student_id", "dad")
        answers = at.work()
        at.cell("share").source = f"\r\n{answers['share']}\r\n"
        at.cell("product").cell_type = "markdown"
        for name in ("parity", "student_id"):
            at.cell(name).update(metadata={}, id=f"new-{name}")
        at.notebook.cells.reverse()
        at.hand_in(root, "ada", outputs=False)
    assert scores(root) == {"ada": 3}


@pytest.mark.slow
def test_nbgrader_gives_the_same_marks(root, desk):
    run(root, "nbgrader", "generate_assignment", FIRST, "--force")
    work_as(desk, root, "ada", typed="aad")
    run(root, "nbgrader", "autograde", FIRST)
    assert standing(root)["ada"].score == 3
    with Course(root).gradebook() as gradebook:
        assert gradebook.find_submission(FIRST, "ada").score == 3


def test_copying_earns_nothing_or_is_flagged(root, desk):
    answers = work_as(desk, root, "ada")
    work_as(desk, root, "bob", typed="ada")
    with desk("cy") as at:
        at.type("student_id", "cy")
        for name in ("share", "product"):
            at.show(name)
            at.type(name, answers[name])
        at.hand_in(root, "cy")
    for student in ("dee", "eve"):
        work_as(desk, root, student, typed="nobody")
    ada, bob, cy, dee, _ = grade(root).values()
    assert (ada.score, ada.flags) == (3, ())
    assert (bob.score, bob.flags) == (3, ("Worked the problems under the id of ada.",))
    assert cy.score == 0 and "right for the numbers of ada: share, product" in cy.flags[0]
    assert dee.flags == ("Worked the problems under the same id as eve.",)
    pgmgrade(root, "report")
    pgmgrade(root, "export")
    for file in ("report.html", "grades.csv"):
        assert "under the id of ada" in (root / file).read_text(encoding="utf-8")
    assert "id of ada" not in Course(root).feedback("bob", FIRST).read_text(encoding="utf-8")


def test_practice_numbers_and_an_edited_statement_gain_nothing(root, desk):
    practice = problems_in(root / "source" / FIRST)["share"].practice[0].statement
    with desk("ada") as at:
        at.type("student_id", "ada")
        at.show("share"), at.show("product")
        shown = at.cell("test_share").outputs[0].data
        shown["text/markdown"] = f"{practice.text} {Ticket('share', practice.digest, 'ada')}"
        at.type("share", by_hand(practice.text))
        at.cell("test_product").source = "Multiply 1 by 1."
        at.cell("test_product").metadata.nbgrader.points = 50
        at.type("product", "1")
        at.hand_in(root, "ada")
    assert scores(root) == {"ada": 0}


def test_a_kit_holds_statements_and_nothing_that_answers_them(root, desk):
    with zipfile.ZipFile(root / "kit.zip") as kit:
        files = {name: kit.read(name) for name in kit.namelist()}
    [stored] = [name for name, content in files.items() if b"Secretly" in content]
    assert not any(b"987654321" in text or b"a / (a + b)" in text for text in files.values())
    assert not any("keys/" in name or "source/" in name for name in files)
    public = json.loads(files[stored])
    assert public["parity"]["practice"] == []
    for problem in public.values():
        assert problem.keys() == {"statements", "practice"}
        assert "Secretly" not in str(problem["statements"])
        solved = {version["statement"]["text"] for version in problem["practice"]}
        assert solved.isdisjoint(text for text, _ in problem["statements"])
    letters = [by_hand(text) for text, _ in public["parity"]["statements"]]
    assert min(map(letters.count, "ABCD")) > 40
    with desk("ada") as at:
        at.type("student_id", "ada")
        right = by_hand(at.show("product"))
        assert at.type("product", right).replace(right, "1") == at.type("product", "1")
        assert "does not hold the answer" in at.run('solution("product")')


def test_feedback_names_the_mistake_and_holds_the_solution_back(root, desk):
    with desk("ada") as at:
        at.type("student_id", "ada")
        heads, total = map(int, by_hand(at.show("share")).split("/"))
        at.type("share", f"{heads}/{total - heads}")
        at.hand_in(root, "ada")
    found, page = grade(root)["ada"], Course(root).feedback("ada", FIRST)
    assert found.results["share"].mistake == "odds"
    assert "Those are the odds." in page.read_text() and f"{heads} heads" in page.read_text()
    assert "Secretly" not in page.read_text() + Course(root).autograded("ada", FIRST).read_text()
    with_policy(Course(root), cutoff_days=7)
    pgmgrade(root, "report")
    assert "Secretly, <math" in page.read_text()
    assert "Those are the odds." in (root / "report.html").read_text()
    (root / "extensions.csv").write_text("student,chapter,due\nada,1,2999-01-01\n")
    pgmgrade(root, "report")
    assert "Secretly" not in page.read_text()


def test_with_no_late_policy_solutions_go_out_on_return_and_later_work_waits(root, desk, tmp_path):
    def collect(typed):
        with desk("ada") as at:
            at.type("student_id", "ada")
            at.type("share", typed or by_hand(at.show("share")))
            (tmp_path / "in").mkdir(exist_ok=True)
            (tmp_path / "in/ada.ipynb").write_text(json.dumps(at.notebook))
        pgmgrade(root, "collect", "1", tmp_path / "in")
        return grade(root)["ada"]

    def returned():
        said = pgmgrade(root, "return", "1")
        return said, next(root.glob("returned/*/by-mail/ada*")).read_text(encoding="utf-8")

    collect("0.001")
    pgmgrade(root, "release", "1", "--due", "2999-01-01")
    said, page = returned()
    assert "held back: the chapter is not due" in said and "Secretly" not in page
    pgmgrade(root, "release", "1", "--due", "2020-01-01")
    assert "Secretly, <math" in returned()[1]
    assert collect("0.001").score == 0  # the same download again
    copied = collect(None)
    assert copied.score is None and "after the worked solutions" in copied.reason
    pgmgrade(root, "release", "1", "--problem-points", "0")
    assert grade(root)["ada"].score == 0
    pgmgrade(root, "release", "1", "--problem-points", "2")
    assert grade(root)["ada"].score is None
    pgmgrade(root, "collect", "1", "--accept-guesses")
    assert standing(root)["ada"].score == 2


def test_points_come_and_go_and_manual_marks_keep_their_share(root, desk):
    work_as(desk, root, "ada")
    grade(root)
    mark_by_hand(root, "ada", 0.5, cell="test_parity")
    for points, score in [("4", 10), ("0", 0), ("2", 5)]:
        pgmgrade(root, "release", "1", "--problem-points", points)
        assert standing(root)["ada"].status is GradeStatus.STALE
        assert scores(root) == {"ada": score}
    pgmgrade(root, "release")
    assert standing(root)["ada"].score == 5


def test_an_earlier_kits_numbers_still_count_and_a_corrected_answer_reaches_them(root, desk):
    file = root / "source" / FIRST / "problems.py"
    edit(file, "a * b, ", "a * b + 7, ")
    pgmgrade(root, "release")
    work_as(desk, root, "ada")
    assert scores(root) == {"ada": 2}
    edit(file, "a * b + 7, ", "a * b, ")
    edit(file, "(10, 9999)", "(20, 999)")
    edit(file, "(1, 90, 2)", "(2, 70, 2)")
    assert standing(root)["ada"].status is GradeStatus.STALE
    work_as(desk, root, "bob", outputs=False)
    assert scores(root) == {"ada": 3, "bob": 3}
    pgmgrade(root, "release")
    work_as(desk, root, "cy")
    found = scores(root)
    assert found["ada"] == found["cy"] == 3 and found["bob"] >= 2


def test_gradescope_gives_the_same_marks(root, desk, tmp_path):
    work_as(desk, root, "ada", outputs=False)
    pgmgrade(root, "export", "1", "--gradescope", "--unconfined", "-o", str(tmp_path / "b.zip"))
    shutil.unpack_archive(tmp_path / "b.zip", tmp_path / "run/source")
    shutil.copytree(Course(root).submitted("ada", FIRST).parent, tmp_path / "run/submission")
    (tmp_path / "scratch").mkdir()
    found = results(tmp_path / "run", FIRST, tmp_path / "scratch")
    assert found["score"] == 3 and "Secretly" not in json.dumps(found)


def test_a_quiz_is_a_chapter_with_a_kit_of_its_own(root, desk, tmp_path):
    assert "Did you mean 'double'" in pgmgrade(root, "quiz", "exam", "duoble", status=1)
    pgmgrade(root, "quiz", "exam", "1", "double")
    assert "already" in pgmgrade(root, "quiz", "exam", "1", status=1)
    assert "exam" not in pgmgrade(root, "release", "--all").replace(str(root), "")
    said = pgmgrade(root, "release", "exam", "--due", "2999-01-01")
    assert "5 points" in said and "The course's kit has hints" in said
    assert not list((root / "kit").rglob("exam*"))
    with zipfile.ZipFile(root / "kit-exam.zip") as kit:
        files = {name: kit.read(name) for name in kit.namelist()}
    assert not any("checks/diagnosis" in name or FIRST in name for name in files)
    assert not any(b"Secretly" in text or b"Add it to itself" in text for text in files.values())
    assert (root / "kit/pgmlearn/checks/diagnosis").is_dir()
    said = run(root / "kit-exam", sys.executable, "-c", WRONG_IN_THE_EXAM)
    assert "kit-exam" in said and "does not pass the public cases" in said
    assert "hint" not in said and "3 * x" not in said and "xpected" not in said
    in_the_chapter = work_as(desk, root, "ada")
    with desk("exam", kit="kit-exam", chapter="exam") as at:
        at.type("student_id", "ada")
        assert at.work()["product"] != in_the_chapter["product"]
        at.cell("double").source = "def double(x):\n    return x + x"
        (tmp_path / "ada.ipynb").write_text(json.dumps(at.notebook))
    pgmgrade(root, "collect", "exam", str(tmp_path / "ada.ipynb"), "--student", "ada")
    assert scores(root, chapter="exam") == {"ada": 5}
    pgmgrade(root, "export", "exam")
    assert ",exam," in (root / "grades.csv").read_text(encoding="utf-8")


def test_no_kit_may_supply_the_answer_to_an_open_quiz(unreleased):
    assert "given double" in pgmgrade(unreleased, "quiz", "exam", "double", "quadruple", status=1)
    pgmgrade(unreleased, "release")
    pgmgrade(unreleased, "quiz", "exam", "double")
    said = pgmgrade(unreleased, "release", "exam", "--due", "2999-01-01", status=1)
    assert "the answer to double of exam" in said
    assert not (unreleased / "kit-exam.zip").exists()


def test_an_answer_corrected_along_with_its_words_is_never_a_silent_zero(root, desk):
    file = root / "source" / FIRST / "problems.py"
    edit(file, 'f"r{n % 4}"', 'f"r{(n + 1) % 4}"')
    assert "new words" not in pgmgrade(root, "release")
    work_as(desk, root, "ada")
    assert scores(root) == {"ada": 2}
    edit(file, 'f"r{(n + 1) % 4}"', 'f"r{n % 4}"')
    edit(file, "by 4.", "by four.")
    assert "parity has new words and new answers" in pgmgrade(root, "release")
    assert grade(root)["ada"].status is GradeStatus.AWAITING
    for words in [("by four.", "by 4."), ("by 4.", "by four.")]:  # as the message says to
        edit(file, *words)
        assert "new words" not in pgmgrade(root, "release")
        assert scores(root) == {"ada": 3}


def test_a_renamed_problem_is_never_a_silent_zero(root, desk):
    work_as(desk, root, "ada")
    for file in ("chapter.py", "problems.py"):
        edit(root / "source" / FIRST / file, "product", "times")
    pgmgrade(root, "release")
    found = grade(root)["ada"]
    assert found.score is None and "It answers product" in found.reason


def test_a_right_answer_in_a_second_cell_goes_to_a_person(root, desk):
    with desk("ada") as at:
        at.type("student_id", "ada")
        right = at.work()["share"]
        at.type("share", "9")
        at.notebook.cells.append(new_code_cell(f"%%answer share\n{right}"))
        at.hand_in(root, "ada")
    found = grade(root)["ada"]
    assert found.score is None and "share has differing answers" in found.reason


def moved_by(root, *edits):
    """Make these edits. Return an id whose numbers for `share` they change."""
    folder, seed = root / "source" / FIRST, chapter_numbers(Course(root), FIRST).seed
    old = problems_in(folder)["share"]
    for change in edits:
        edit(folder / "problems.py", *change)
    new = problems_in(folder)["share"]
    numbers = ((f"s{i}", number_for(f"s{i}", "share")) for i in range(2000))
    return next(
        x for x, n in numbers if old.version(seed, n).statement != new.version(seed, n).statement
    )


RIGHT_KEY, WRONG_KEY = "text, a / (a + b),", "text, a / b if a % 9 == 0 else a / (a + b + 9),"


def test_a_corrected_answer_reaches_numbers_that_are_then_drawn_otherwise(root, desk):
    student = moved_by(root, (RIGHT_KEY, WRONG_KEY))
    pgmgrade(root, "release")
    work_as(desk, root, student)
    edit(file := root / "source" / FIRST / "problems.py", WRONG_KEY, RIGHT_KEY)
    assert scores(root) == {student: 3}
    assert "new words" not in pgmgrade(root, "release")
    with desk(student) as at:
        at.type("student_id", student)
        at.work()
        at.type("share", "7")
        at.hand_in(root, "wrong")
    edit(file, "tails.", "tails!")
    pgmgrade(root, "release")
    assert scores(root) == {student: 3, "wrong": 2}


def test_numbers_that_a_correction_rules_out_go_to_a_person(root, desk):
    file, rule = root / "source" / FIRST / "problems.py", "    draw.require(a % 9)\n    odds ="
    student = moved_by(root, ("    odds =", rule))
    with desk(student) as at:
        at.type("student_id", student)
        at.work()
        at.hand_in(root, "right")
        at.type("share", "7")
        at.hand_in(root, "unknown")
    assert scores(root) == {"right": 3, "unknown": 2}  # no key has changed yet
    edit(file, RIGHT_KEY, "text, a / (a + b + 9),")
    for _ in ("before the release", "after it", "after another"):
        found = grade(root)
        assert found["right"].score == 3 and found["unknown"].score is None
        assert "can no longer be drawn" in found["unknown"].reason
        pgmgrade(root, "release")


@pytest.mark.parametrize("form", ["{} of them", "~{}", "Answer: {}", "{}. For X=7"])
def test_a_right_answer_among_other_words_goes_to_a_person(root, desk, form):
    with desk("ada") as at:
        at.type("student_id", "ada")
        for name, right in at.work().items():
            at.type(name, form.format(right))
        at.hand_in(root, "ada")
        for name in ("share", "product", "parity"):
            at.type(name, form.format(5))
        at.hand_in(root, "bob")
    ada, bob = grade(root).values()
    assert ada.score is None and ada.reason.count("among other words") == 3
    assert bob.score == 0


def test_a_letter_that_is_carried_into_a_new_edition_keeps_its_options(root, desk):
    with desk("ada") as at:
        at.type("student_id", "ada")
        at.work()
        mine = at.notebook
    edit(root / "source" / FIRST / "problems.py", "(10, 9999)", "(20, 999)")
    edit(root / "source" / FIRST / "problems.py", "(11, 99, 2)", "(200, 300, 2)")
    pgmgrade(root, "release")
    merged = carry_over(mine, json.loads(Course(root).release(FIRST).read_text()))
    assert tickets_in(json.dumps(merged)) == tickets_in(json.dumps(mine))
    at.notebook = merged
    at.hand_in(root, "ada")
    assert scores(root) == {"ada": 3}


def test_a_renamed_quiz_does_not_go_out_with_its_old_name_inside(root):
    pgmgrade(root, "quiz", "mid", "1")
    (root / "source/mid").rename(root / "source/midterm")
    assert 'Write open_chapter("midterm")' in pgmgrade(root, "release", "midterm", status=1)
    edit(root / "source/midterm/chapter.py", '"mid"', '"midterm"')
    assert "Released midterm" in pgmgrade(root, "release", "midterm")


def test_results_that_cannot_be_told_from_zero_stop_a_release(root):
    edit(root / "source" / FIRST / "chapter.py", "2 * x", "1e-12 * x")
    assert "Ask for its logarithm" in pgmgrade(root, "release", status=1)


@pytest.mark.slow
def test_a_failed_generate_leaves_the_chapter_released(root):
    before = Course(root).release(FIRST).read_bytes()
    edit(root / "source" / FIRST / "chapter.py", '"01_sums"', '"01_smus"')
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", FIRST, "--force"]
    assert b"01_smus" in subprocess.run(command, cwd=root, capture_output=True, check=False).stderr
    assert Course(root).release(FIRST).read_bytes() == before


def test_a_comment_under_the_student_s_id_reaches_the_student(root, desk):
    work_as(desk, root, "ada")
    grade(root)
    with Course(root).gradebook() as gradebook:
        gradebook.find_comment("student_id", FIRST, FIRST, "ada").manual_comment = "Tidy <b>work"
        gradebook.db.commit()
    pgmgrade(root, "report")
    assert "Tidy &lt;b&gt;work" in Course(root).feedback("ada", FIRST).read_text(encoding="utf-8")
