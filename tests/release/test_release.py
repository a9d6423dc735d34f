import zipfile
from datetime import datetime

import nbformat
import pytest
from course_steps import edit, grade, mark_by_hand, pgmgrade, standing
from tiny_course import FIRST, SECOND, hand_in

from pgmgrade.course.folder import Course
from pgmgrade.grading.records import GradeStatus

SUPPLIED = "kit/pgmlearn/_notebooks/stored/supplied/double.py"


def kit_files(root):
    with zipfile.ZipFile(root / "kit.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_points_and_due_date_reach_the_notebook_the_gradebook_and_the_score(graded):
    options = ["--due", "2031-02-01T17:00", "--points", "why=4", "--points", "20"]
    assert "20 points, due Sat 2031-02-01 17:00 UTC" in pgmgrade(graded, "release", "1", *options)
    assert standing(graded)["bob"].status is GradeStatus.STALE
    with Course(graded).gradebook() as gradebook:
        assignment = gradebook.find_assignment(FIRST)
        assert (assignment.max_score, assignment.duedate) == (20, datetime(2031, 2, 1, 17))
    bob = grade(graded, "bob")["bob"]
    assert (bob.earned, bob.max_score) == (8, 20)
    assert "4 of 8 points" in bob.results["square"].text


def test_a_kit_holds_only_the_released_chapters_and_no_answers(graded):
    files = kit_files(graded)
    assert f"kit/pgmlearn/_notebooks/{FIRST}.ipynb" in files
    assert not [name for name in files if SECOND in name or name == SUPPLIED]
    own = b"".join(content for name, content in files.items() if FIRST in name)
    for secret in (b"2 * x", b"is secret", b"86753", b"abs(x)", b"987654321"):
        assert secret not in own


def test_without_a_chapter_a_later_release_adds_none(graded):
    pgmgrade(graded, "release")
    assert Course(graded).released == [FIRST]


def test_everything_at_once_needs_no_flag(unreleased):
    assert f"{SECOND} reveals the answer to double of {FIRST}." in pgmgrade(unreleased, "release")
    assert b"2 * x" in kit_files(unreleased)[SUPPLIED]


def test_answers_that_are_not_yet_due_need_the_flag(unreleased):
    assert "has not been released" in pgmgrade(unreleased, "release", "2", status=1)
    pgmgrade(unreleased, "release", "1", "--due", "2999-01-01")
    before = (unreleased / "course.toml").read_text()
    assert "not due until 2999-01-01" in pgmgrade(unreleased, "release", "2", status=1)
    assert (unreleased / "course.toml").read_text() == before
    assert not list(unreleased.rglob("double.py"))
    pgmgrade(unreleased, "release", "2", "--reveal-answers")
    pgmgrade(unreleased, "release", "2")  # they are out already
    assert (unreleased / SUPPLIED).is_file()


def test_a_chapter_is_graded_with_its_supplied_routines_once_they_are_due(graded):
    pgmgrade(graded, "release", "1", "--due", "2001-01-01")
    pgmgrade(graded, "release", "2")
    hand_in(graded, "ada", Course(graded).chapter(SECOND).solutions, SECOND)
    assert grade(graded, "ada", chapter=SECOND)["ada"].score == 1


def test_a_cell_with_manual_marks_cannot_be_removed(graded):
    mark_by_hand(graded, "ada", 2)
    source = Course(graded).source(FIRST)
    notebook = nbformat.read(source, 4)
    del notebook.cells[-1]
    nbformat.write(notebook, source)
    assert "has manual marks" in pgmgrade(graded, "release", status=1)
    mark_by_hand(graded, "ada", None)
    pgmgrade(graded, "release")
    assert grade(graded, "ada")["ada"].max_score == 6


def test_the_text_of_an_earlier_release_is_not_taken_for_the_students(graded):
    course = Course(graded)
    edit(course.source(FIRST), "never negative", "at least zero")
    edit(course.source(FIRST), "check, open_chapter", "check, hint, open_chapter")
    pgmgrade(graded, "release")
    assert grade(graded, "cy")["cy"].score == 0
    released = nbformat.read(course.release(FIRST), 4)
    rebuilt = nbformat.read(course.autograded("cy", FIRST), 4)
    assert [cell.source for cell in rebuilt.cells] == [cell.source for cell in released.cells]


def test_an_answer_keeps_a_helper_that_a_later_release_withdrew(graded):
    source, setup = Course(graded).source(FIRST), "check, open_chapter"
    edit(source, setup, f"{setup}; from operator import mul")
    pgmgrade(graded, "release")
    hand_in(graded, "dee", {"square": "def square(x):\n    return mul(x, x)"})
    edit(source, "; from operator import mul", "")
    pgmgrade(graded, "release")
    assert grade(graded, "dee")["dee"].earned == 4


def test_release_keeps_the_instructors_files(graded):
    source = Course(graded).source(FIRST)
    edit(source, "never negative", "at least zero")
    edited = source.read_bytes()
    (graded / "kit" / "notes.txt").write_text("mine")
    pgmgrade(graded, "release")
    assert (source.read_bytes(), (graded / "kit" / "notes.txt").read_text()) == (edited, "mine")
    files = kit_files(graded)
    assert b"at least zero" in files[f"kit/pgmlearn/_notebooks/{FIRST}.ipynb"]
    assert "kit/notes.txt" not in files
    assert standing(graded)["ada"].earned == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["9"], "no chapter '9'"),
        (["1", "--due", "tomorrow"], "not a due date"),
        (["1", "--points", "many"], "--points takes"),
        (["1", "--points", "sqare=2"], "Did you mean 'square'"),
    ],
)
def test_a_bad_request_releases_nothing(unreleased, arguments, message):
    assert message in pgmgrade(unreleased, "release", *arguments, status=1)
    assert not (unreleased / "release").exists()


def test_new_copies_a_chapter_and_never_writes_into_a_used_folder(tmp_path):
    pgmgrade(tmp_path, "new", "a", "--chapter", "2", "--timezone", "Asia/Tokyo")
    course = Course(tmp_path / "a")
    (name,) = course.chapters
    assert "BEGIN SOLUTION" in course.source(name).read_text(encoding="utf-8")
    assert course.chapter(name).folder == course.root / "source" / name
    assert course.settings.timezone.key == "Asia/Tokyo"
    assert "a course already" in pgmgrade(tmp_path, "new", "a", status=1)
    assert "in use" in pgmgrade(tmp_path, "new", ".", status=1)


def test_a_student_s_chapter_gives_its_due_date_and_points(unreleased):
    for day, written in [("2099-02-04", "Wed 04 Feb 2099"), ("2099-02-11", "Wed 11 Feb 2099")]:
        pgmgrade(unreleased, "release", "1", "--due", f"{day} 17:00")
        cells = nbformat.read(unreleased / "release" / FIRST / f"{FIRST}.ipynb", 4).cells
        total = sum(cell.metadata.get("nbgrader", {}).get("points", 0) for cell in cells)
        assert f"Due {written}, 17:00" in cells[1].source
        assert f"Points: {total:g}" in cells[1].source


@pytest.mark.parametrize("kind", ["MARK SCHEME", "HIDDEN TESTS"])
def test_a_secret_region_that_is_not_closed_releases_nothing(unreleased, kind):
    script = unreleased / "source" / FIRST / "chapter.py"
    edit(script, "never negative?", f"never negative?\n# BEGIN {kind}\n# - Minus times minus")
    assert f"BEGIN {kind} without an END" in pgmgrade(unreleased, "release", "1", status=1)
    assert not (unreleased / "release").exists()


def test_a_picture_in_a_model_answer_stays_out_of_the_kit(unreleased):
    course = Course(unreleased)
    notebook = course.chapter(FIRST).source
    asked, model = notebook.cells[-2:]
    asked.source += " ![](attachment:the%20graph.png)"
    asked.attachments = {"the graph.png": {"image/png": "ForAll00"}}
    model.source = model.source.replace("secret.", "secret. ![](attachment:answer.png)")
    model.attachments = {"answer.png": {"image/png": "Secret00"}}
    nbformat.write(notebook, course.source(FIRST))
    pgmgrade(unreleased, "release", "1")
    released = kit_files(unreleased)[f"kit/pgmlearn/_notebooks/{FIRST}.ipynb"]
    assert b"ForAll00" in released and b"Secret00" not in released


@pytest.mark.parametrize("points", ["nan", "inf", "-1", "two"])
def test_points_that_are_no_amount_are_refused_by_every_option(unreleased, points):
    assert "--points takes" in pgmgrade(unreleased, "release", "1", f"--points={points}", status=1)
    for command, option in [("release", "--problem-points"), ("export", "--out-of")]:
        said = pgmgrade(unreleased, command, "1", f"{option}={points}", status=2)
        assert f"Invalid value for '{option}'" in said
    assert not (unreleased / "release").exists()
