"""A chapter's own data reach the kit, the workbook, the checks and the grader."""

import pytest
from course_steps import edit, pgmgrade
from tiny_course import FIRST, SECOND

from pgmgrade.course.folder import Course
from pgmgrade.judge.scoring import Judge, JudgeOptions
from pgmgrade.sandbox import confine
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
