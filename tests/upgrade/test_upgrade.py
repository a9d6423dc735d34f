"""A course and a workbook as version 0.1.0 made them, and corrections that meet an instructor's.

The course has chapter 2 with an added note and exercise. Ada has two routines wrong, and 1.5 of 2
points and a comment for a written answer.
"""

import csv
import json
import shutil
import zipfile
from contextlib import chdir
from pathlib import Path

import nbformat
import pytest
from course_steps import edit, pgmgrade
from notebook_runs import run, shown
from tiny_course import FIRST, SECOND

from pgmgrade.chapter.content import SOURCES, bundled_chapters
from pgmgrade.chapter.source import as_script, source_notebook
from pgmgrade.course import create
from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.sandbox import confine
from pgmgrade.upgrade import steps
from pgmgrade.upgrade.merging import merge
from pgmlearn.checks.exercise import load_chapter
from pgmlearn.locations import NOTEBOOKS
from pgmlearn.workbook.start import install

NAME = "02_maximum_likelihood"


def unpacked(kind, folder):
    shutil.unpack_archive(Path(__file__).with_name(f"{kind}-0.1.0.zip"), folder)
    return folder


def scores(root):
    with (root / "grades.csv").open(encoding="utf-8-sig") as file:
        return [(row["student_id"], row["score"], row["max_score"]) for row in csv.DictReader(file)]


def texts(root):
    return {file: file.read_text(encoding="utf-8") for file in root.glob("source/*/*.py")}


def test_an_old_course_keeps_its_edits_marks_and_scores(tmp_path):
    root = unpacked("course", tmp_path)
    if not confine.available():
        edit(root / "course.toml", "unconfined = false", "unconfined = true")
    before, old_notebook = scores(root), (root / f"source/{NAME}/{NAME}.ipynb").read_bytes()
    (root / "suites" / NAME / "data").mkdir()
    (root / "suites" / NAME / "data" / "expected.csv").write_text("for the hidden tests")
    assert "pgmgrade upgrade" in pgmgrade(root, "grade", status=1)
    assert "collision" not in pgmgrade(root, "upgrade")
    (backup,) = (root / "backups").iterdir()
    with zipfile.ZipFile(backup) as archive:
        assert archive.read(f"source/{NAME}/{NAME}.ipynb") == old_notebook
        assert "gradebook.db" in archive.namelist()
    script = (root / "source" / NAME / "chapter.py").read_text(encoding="utf-8")
    assert "Office hours" in script and 'exercise="sample_size"' in script
    assert source_notebook(SOURCES / NAME / "chapter.py").cells[0].source in script
    assert not [*root.glob("kit/**/expected.csv"), *root.glob("release/**/expected.csv")]
    with chdir(root):
        assert "sample_size" in load_chapter(NAME).exercises
    pgmgrade(root, "grade")
    pgmgrade(root, "export")
    assert scores(root) == before == [("ada", "7.5", "11")]
    assert Assignment(Course(root), NAME).points["test_loglik_by_hand"] == 0
    assert "Say how many rows" in Course(root).feedback("ada", NAME).read_text(encoding="utf-8")


def test_the_record_of_the_first_release_is_what_its_courses_hold(tmp_path):
    root = unpacked("course", tmp_path)
    notebook = nbformat.read(root / f"source/{NAME}/{NAME}.ipynb", 4)
    del notebook.cells[-3:]
    with zipfile.ZipFile(steps.FIRST_RELEASE) as archive:
        assert as_script(notebook) == as_script(
            source_notebook(Path(archive.extract(f"{NAME}/chapter.py", root / "shipped")))
        )


def test_an_old_workbook_keeps_its_work_and_progress_and_scores(tmp_path):
    root = unpacked("workbook", tmp_path)
    work = (root / f"{NAME}.ipynb").read_bytes()
    install(root)
    assert (root / f"earlier/{NAME}-1.ipynb").read_bytes() == work
    carried, new = (nbformat.read(x / f"{NAME}.ipynb", 4).cells for x in (root, NOTEBOOKS))
    assert [cell.id for cell in carried[1:]] == [cell.id for cell in new]
    assert len(list(root.glob("*.ipynb"))) == len(bundled_chapters()) + 1
    progress = json.loads((root / f".pgmlearn/progress-{NAME}.json").read_text())
    assert progress == {"binomial_loglik": "passed", "family_counts": "passed"}
    assert "Total: 3 of" in pgmgrade(root, "check", f"{NAME}.ipynb")


@pytest.mark.slow
def test_an_old_workbook_runs(tmp_path):
    root = unpacked("workbook", tmp_path)
    notebook = run(nbformat.read(root / f"{NAME}.ipynb", 4), root)
    checks = [shown(cell) for cell in notebook.cells if cell.id.startswith("test_")]
    assert [text[0] == "✓" for text in checks] == [True, True, False, False, False]


@pytest.fixture
def ours(unreleased, tmp_path, monkeypatch):
    """The tiny chapters stand in for the bundled ones, and the course is made from them."""
    ignored = shutil.ignore_patterns("*.ipynb", ".*")
    bundled = shutil.copytree(unreleased / "source", tmp_path / "bundled", ignore=ignored)
    for module in (create, steps):
        monkeypatch.setattr(module, "SOURCES", bundled)
    monkeypatch.setattr(steps, "bundled_chapters", lambda: [f.name for f in bundled.iterdir()])
    create.record_origin(unreleased / "source")
    return bundled


def append(file, text):
    file.write_text(file.read_text() + text)


def test_corrections_and_edits_are_merged_and_collisions_reported(unreleased, ours):
    theirs = unreleased / "source" / FIRST
    edit(ours / FIRST / "chapter.py", "# # 01 Sums", "# # 01 Products")
    edit(theirs / f"{FIRST}.ipynb", "never negative", "at least zero")
    for folder, number in [(ours / FIRST, 13), (theirs, 14)]:
        edit(folder / "test_hidden.py", "square(12) == 144", f"square({number}) == {number**2}")
        append(folder / "test_hidden.py", f"\ndef test_{number}(double):\n    assert double(1)\n")
    shutil.copytree(ours / SECOND, ours / "03_new")
    shutil.rmtree(unreleased / "source" / SECOND)
    said = pgmgrade(unreleased, "upgrade")
    assert "collision in test_hidden.py" in said and "collision in chapter.py" not in said
    for file in ("chapter.py", f"{FIRST}.ipynb"):
        assert all(words in (theirs / file).read_text() for words in ("Products", "at least zero"))
    tests = (theirs / "test_hidden.py").read_text()
    assert "square(14)" in tests and "square(13)" not in tests
    assert "def test_13" in tests and "def test_14" in tests
    assert "square(13)" in (unreleased / "collisions" / FIRST / "test_hidden.py.diff").read_text()
    assert Course(unreleased).chapters == [FIRST, "03_new"]
    after = texts(unreleased)
    assert "brought in" not in pgmgrade(unreleased, "upgrade")
    assert texts(unreleased) == after


def test_a_released_chapter_keeps_its_points(unreleased, ours):
    pgmgrade(unreleased, "release", "1")
    edit(ours / FIRST / "chapter.py", "points=4", "points=5")
    append(ours / FIRST / "chapter.py", '\n# %% [markdown] question="how" points=2\n# So.\n')
    assert "has 0 points: how" in pgmgrade(unreleased, "upgrade")
    assert "9 points" in pgmgrade(unreleased, "release")


def test_a_merge_that_does_not_work_leaves_the_chapter_as_it_was(unreleased, ours):
    append(ours / FIRST / "exercises.py", "spare = Case('four', 4)\n")
    edit(unreleased / "source" / FIRST / "exercises.py", "Case, Exercise", "Case as C, Exercise")
    edit(unreleased / "source" / FIRST / "exercises.py", "Case(", "C(")
    before = texts(unreleased)
    assert "stays as it was" in pgmgrade(unreleased, "upgrade")
    assert texts(unreleased) == before


def test_a_chapter_that_builds_on_one_of_the_courses_own_is_corrected(unreleased, ours):
    append(ours / SECOND / "test_hidden.py", "# ours\n")
    assert "collision" not in pgmgrade(unreleased, "upgrade")
    assert (unreleased / "source" / SECOND / "test_hidden.py").read_text().endswith("# ours\n")


@pytest.mark.parametrize("step", ["record_origin", "second rename", "link_suites", "publish"])
def test_an_upgrade_that_was_stopped_is_finished_by_the_next(unreleased, ours, monkeypatch, step):
    pgmgrade(unreleased, "release", "1")
    append(ours / FIRST / "test_hidden.py", "# ours\n")
    append(tests := unreleased / "source" / FIRST / "test_hidden.py", "# theirs\n")
    rename = Path.rename

    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        if step == "second rename":
            patch.setattr(
                Path, "rename", lambda a, b: stop() if b.name == "source" else rename(a, b)
            )
        else:
            patch.setattr(steps, step, stop)
        pgmgrade(unreleased, "upgrade", status=1)
    pgmgrade(unreleased, "upgrade")
    assert tests.read_text().endswith("62710561\n# ours\n# theirs\n")
    assert not (unreleased / ".upgrade").exists()


def test_a_collision_costs_all_our_edits_to_that_definition_and_no_other():
    base = "def f():\n    a\n    b\n    c\n\ndef g():\n    d\n"
    ours = base.replace("  a", "  A").replace("  c", "  C").replace("  d", "  D")
    merged, left_out = merge(base, ours, base.replace("  a", "  x"))
    assert merged == base.replace("  a", "  x").replace("  d", "  D")
    assert "+    C" in left_out
