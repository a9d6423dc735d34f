"""A chapter's own data reach the kit, the workbook, the checks and the grader."""

import pytest
from course_steps import edit, pgmgrade
from tiny_course import FIRST, SECOND

from pgmgrade.course.folder import Course
from pgmgrade.judge.scoring import Judge, JudgeOptions
from pgmgrade.sandbox import confine
from pgmlearn.files import write_files
from pgmlearn.workbook.start import install


@pytest.fixture
def root(unreleased):
    folder = unreleased / "source" / FIRST
    (folder / "data").mkdir()
    (folder / "data" / "factor.txt").write_text("2")
    edit(folder / "chapter.py", "2 * x", 'np.loadtxt("data/factor.txt") * x')
    edit(folder / "chapter.py", "open_chapter(", "import numpy as np\nopen_chapter(")
    edit(folder / "test_hidden.py", "173506", '86753 * np.loadtxt("data/factor.txt")')
    edit(folder / "test_hidden.py", "def test_doubles", "import numpy as np\ndef test_doubles")
    return unreleased


def test_data_are_in_the_kit_and_the_workbook(root, tmp_path):
    pgmgrade(root, "release", "1")
    install(tmp_path / "workbook", root / "kit/pgmlearn/_notebooks")
    assert (tmp_path / "workbook/data/factor.txt").read_text() == "2"
    released = {file.name for file in (root / "release").rglob("*") if file.is_file()}
    assert released == {f"{FIRST}.ipynb", "factor.txt"}


@pytest.mark.parametrize("landlock", [True, False])
def test_answers_and_hidden_tests_read_the_data(root, landlock, monkeypatch):
    if not landlock:
        monkeypatch.setattr(confine, "landlock_version", lambda: 0)
    chapter = Course(root).chapter(FIRST)
    with Judge(chapter, JudgeOptions(confined=confine.available(), hidden=[root])) as judge:
        assert judge.grade(chapter.released(chapter.solutions))["double"].fraction == 1


def test_two_files_of_one_name_are_refused(root):
    (root / "source" / SECOND / "data").mkdir()
    (root / "source" / SECOND / "data" / "factor.txt").write_text("4")
    assert "Rename one" in pgmgrade(root, "release", status=1)


def given_out(root):
    return {file.name for part in ("release", "kit") for file in (root / part).rglob("*")}


def test_a_file_that_is_taken_back_leaves_the_next_release(root):
    (key := root / "source" / FIRST / "data" / "key.csv").write_text("42")
    pgmgrade(root, "release", "1")
    assert "key.csv" in given_out(root)
    key.unlink()
    (root / "release" / FIRST / "data" / "by_hand.txt").touch()
    pgmgrade(root, "release", "1")
    assert "key.csv" not in given_out(root) and {"factor.txt", "by_hand.txt"} <= given_out(root)


@pytest.mark.parametrize("name", ["PRIVATE", "private", "PRIVATE.txt", "Private.md"])
def test_data_are_withheld_however_an_editor_names_the_sign(unreleased, name):
    (data := unreleased / "source" / FIRST / "data").mkdir()
    (data / "private.csv").write_text("42")
    pgmgrade(unreleased, "release", "1")
    assert "private.csv" in given_out(unreleased)
    (data / name).touch()
    pgmgrade(unreleased, "release", "1")
    assert not {"private.csv", name} & given_out(unreleased)


def test_a_private_folder_is_withheld_from_among_the_data(root):
    (folder := root / "source" / FIRST / "data" / "Private").mkdir()
    (folder / "held.csv").write_text("42")
    pgmgrade(root, "release", "1")
    assert {"held.csv", "factor.txt"} & given_out(root) == {"factor.txt"}


@pytest.mark.parametrize("place", ["data/held.txt", "data/private/held.txt", "held.txt"])
def test_a_quiz_reads_secret_data_and_keeps_it(unreleased, place):
    folder = unreleased / "source" / FIRST
    write_files(
        {place: "173506"} | ({"data/PRIVATE": ""} if place == "data/held.txt" else {}), folder
    )
    edit(folder / "test_hidden.py", "173506", f"int(open({place!r}).read())")
    pgmgrade(unreleased, "quiz", "exam", "double")
    pgmgrade(unreleased, "release", "exam")
    assert not [*unreleased.glob("kit*/**/held.txt"), *unreleased.glob("release/**/held.txt")]
    quiz = Course(unreleased).chapter("exam")
    with Judge(quiz, JudgeOptions(confined=confine.available())) as judge:
        assert judge.grade(quiz.released(quiz.solutions))["double"].fraction == 1


@pytest.mark.parametrize(("file", "words"), [("factor.txt", "Rename one"), ("PRIVATE", "need")])
def test_a_quiz_refuses_data_that_cannot_share_a_folder(root, file, words):
    write_files({f"data/{file}": "4"}, root / "source" / SECOND)
    assert words in pgmgrade(root, "quiz", "exam", "square", "quadruple", status=1)
    assert not (root / "source" / "exam").exists()


def test_a_quiz_stays_out_of_the_kit_when_an_editor_renames_its_sign(unreleased):
    pgmgrade(unreleased, "quiz", "exam", "square")
    (unreleased / "source/exam/QUIZ").rename(unreleased / "source/exam/QUIZ.txt")
    pgmgrade(unreleased, "release", "--all")
    assert "exam.ipynb" not in given_out(unreleased)


def test_an_instructor_s_notes_make_no_quiz_and_stop_none(unreleased):
    for name in (FIRST, SECOND):
        write_files({"quiz.md": f"Ideas for {name}"}, unreleased / "source" / name)
    pgmgrade(unreleased, "quiz", "exam", "square", "quadruple")
    assert Course(unreleased).quizzes == ["exam"]
