"""No kit gives away an answer that can still earn points."""

from datetime import UTC, date, datetime, timedelta

import nbformat
import pytest
from course_steps import edit, pgmgrade, standing
from lms_files import write_folder
from tiny_course import FIRST, RIGHT, hand_in

from pgmgrade.course.folder import Course
from pgmgrade.lms.exchange import TIMESTAMP, write_timestamp


def day(offset):
    return (date.today() + timedelta(days=offset)).isoformat()


@pytest.mark.parametrize(
    ("policy", "is_open"),
    [
        ("cutoff_days = 7", True),
        ("cutoff_days = 2", False),
        ("percent_per_day = 10", True),
        ("percent_per_day = 50", False),
    ],
)
def test_the_late_window_counts(unreleased, policy, is_open):
    edit(unreleased / "course.toml", "percent_per_day = 0", policy)
    pgmgrade(unreleased, "release", "1", "--due", day(-5))
    said = pgmgrade(unreleased, "release", "2", status=int(is_open))
    assert ("still takes late work" in said) == is_open
    assert any(unreleased.glob("kit/**/double.py")) != is_open


def test_an_extension_counts(unreleased):
    pgmgrade(unreleased, "release", "1", "--due", day(-20))
    hand_in(unreleased, "ada", {})
    (unreleased / "extensions.csv").write_text(f"student,chapter,due\nada,1,{day(3)}\n")
    assert "still open to ada" in pgmgrade(unreleased, "release", "2", status=1)


def test_an_extension_in_the_gradebook_counts(graded):
    pgmgrade(graded, "release", "1", "--due", day(-20))
    with Course(graded).gradebook() as gradebook:
        gradebook.find_submission(FIRST, "bob").extension = timedelta(days=25)
        gradebook.db.commit()
    assert "still open to bob" in pgmgrade(graded, "release", "2", status=1)


def test_a_chapter_with_no_due_date_is_open(unreleased):
    pgmgrade(unreleased, "release", "1")
    assert "has no due date" in pgmgrade(unreleased, "release", "2", status=1)


def test_moving_a_due_date_later_says_that_the_answer_is_out(unreleased):
    pgmgrade(unreleased, "release", "1", "--due", day(-20))
    pgmgrade(unreleased, "release", "2")
    edit(unreleased / "source" / FIRST / "chapter.py", "2 * x", "x + x")
    assert "Students already have" in pgmgrade(unreleased, "release", "1", "--due", day(5))


def test_work_that_comes_after_the_answer_is_out_is_held_for_a_look(graded):
    pgmgrade(graded, "release", "1", "--due", day(-20), "--points", "why=0")
    pgmgrade(graded, "release", "2")
    for student, days in {"ada": 1, "bob": -1}.items():
        stamp = Course(graded).submitted(student, FIRST).with_name(TIMESTAMP)
        write_timestamp(stamp, datetime.now(UTC) + timedelta(days=days))
    pgmgrade(graded, "release")  # which must not move the time of the reveal
    pgmgrade(graded, "grade", "1")
    found = standing(graded)
    assert found["ada"].score is None and "gave away" in found["ada"].reason
    assert found["bob"].score == found["bob"].earned
    pgmgrade(graded, "collect", "1", "--accept-guesses")
    pgmgrade(graded, "grade", "1")
    assert standing(graded)["ada"].score == found["ada"].earned


def test_work_with_no_time_is_held_if_it_is_collected_after_the_answer_is_out(unreleased):
    def collect(student):
        work = nbformat.writes(Course(unreleased).chapter(FIRST).released(RIGHT))
        folder = write_folder(unreleased.parent / student, {f"{student}/w.ipynb": work})
        pgmgrade(unreleased, "collect", "1", folder)

    pgmgrade(unreleased, "release", "1", "--due", day(-20), "--points", "why=0")
    collect("ada")
    pgmgrade(unreleased, "release", "2")
    collect("ada")  # again, which must not make it any later
    collect("bob")
    pgmgrade(unreleased, "grade", "1")
    found = standing(unreleased)
    assert found["ada"].score == 6
    assert found["bob"].score is None and "gave away" in found["bob"].reason
