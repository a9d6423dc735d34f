"""Work that was done under one name is not silently lost when the instructor changes the name."""

import shutil

import nbformat
import pytest
from course_steps import FIRST, edit, grade, pgmgrade
from tiny_course import RIGHT, SECOND, hand_in

from pgmgrade.course.folder import Course
from pgmgrade.grading.records import GradeStatus
from pgmgrade.output.gradescope_run import results
from pgmlearn.errors import PgmError

CODE = {name: RIGHT[name] for name in ("double", "square")}


@pytest.fixture
def root(unreleased):
    pgmgrade(unreleased, "release", "1")
    hand_in(unreleased, "ada", CODE)
    hand_in(unreleased, "blank", {})
    return unreleased


def rename(root, old, new):
    for file in (root / "source" / FIRST).glob("*.py"):
        file.write_text(file.read_text().replace(old, new))
    pgmgrade(root, "release", "1")


def test_a_renamed_exercise_is_held_until_it_has_its_name_back(root):
    rename(root, "square", "squared")
    found = grade(root)
    assert found["ada"].status is GradeStatus.AWAITING and "answers square," in found["ada"].reason
    assert found["blank"].score == 0
    rename(root, "squared", "square")
    assert grade(root)["ada"].score == 6


def test_an_exercise_that_is_only_added_counts_as_not_attempted(root):
    pgmgrade(root, "add", "1", "share")
    pgmgrade(root, "release", "1")
    assert grade(root)["ada"].score == 6


def test_neither_of_two_renamed_questions_gets_a_zero_unseen(root):
    script = root / "source" / FIRST / "chapter.py"
    script.write_text(script.read_text() + '\n# %% [markdown] question="how" points=1\n# So.\n')
    pgmgrade(root, "release", "1")
    hand_in(root, "ada", RIGHT | {"how": "Like this."})
    edit(script, '"how"', '"second"')
    rename(root, '"why"', '"first"')
    marks = grade(root)["ada"].marks
    assert marks["first"].awaiting and marks["second"].awaiting


def test_an_answer_counts_though_it_was_once_a_demonstration(root):
    script = root / "source" / FIRST / "chapter.py"
    text = script.read_text()
    hand_in(root, "ada", CODE | {"square": "def square(x):\n    return x * x"})
    edit(script, ' exercise="square" points=4', "")
    edit(script, "### BEGIN SOLUTION\n    return x * x\n    ### END SOLUTION", "return x * x")
    pgmgrade(root, "release", "1")
    script.write_text(text)
    pgmgrade(root, "release", "1")
    assert grade(root)["ada"].score == 6


def test_a_chapter_with_work_must_keep_its_name(root):
    (root / "source" / FIRST).rename(root / "source/01_other")
    edit(root / "course.toml", FIRST, "01_other")
    assert "must keep its name" in pgmgrade(root, "export", "--zero-missing", status=1)
    shutil.rmtree(root / "release" / FIRST)
    edit(root / "source/01_other/chapter.py", FIRST, "01_other")
    assert "Released 01_other" in pgmgrade(root, "release", "1")


def test_a_cell_pasted_from_another_chapter_is_no_sign_of_renaming(root):
    notebook = nbformat.read(path := Course(root).submitted("ada", FIRST), 4)
    pasted = Course(root).chapter(SECOND).released({"quadruple": "quadruple = 4"}).cells[-2]
    notebook.cells = [cell for cell in notebook.cells if cell.id != "square"] + [pasted]
    nbformat.write(notebook, path)
    assert pasted.id == "quadruple" and grade(root)["ada"].score == 2


def test_gradescope_gives_no_score_to_work_that_is_held(root, tmp_path):
    rename(root, "square", "squared")
    pgmgrade(root, "export", "1", "--gradescope", "--unconfined", "-o", tmp_path / "b.zip")
    shutil.unpack_archive(tmp_path / "b.zip", tmp_path / "run/source")
    shutil.copytree(Course(root).submitted("ada", FIRST).parent, tmp_path / "run/submission")
    (tmp_path / "scratch").mkdir()
    with pytest.raises(PgmError, match="answers square,"):
        results(tmp_path / "run", FIRST, tmp_path / "scratch")
