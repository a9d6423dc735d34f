from course_steps import grade, pgmgrade
from tiny_course import FIRST, RIGHT, hand_in


def test_an_answer_that_lost_points_for_no_named_reason_says_whose(graded):
    hand_in(graded, "dee", RIGHT | {"double": "def double(x):\n    return x / 0"})
    grade(graded, "dee")
    pgmgrade(graded, "report")
    page = (graded / "report.html").read_text(encoding="utf-8")
    said = page.split("1 answer to <code>double</code> lost points")[1].split("<h3")[0]
    assert said.count("href") == said.count('href="#student-dee"') == 1


def test_unnamed_answers_that_fail_alike_are_grouped(graded):
    for student, result in {"dee": "x + 2", "eve": "2.0 + x", "fay": "x + 1"}.items():
        hand_in(graded, student, RIGHT | {"double": f"def double(x):\n    return {result}"})
    grade(graded, "dee", "eve", "fay")
    pgmgrade(graded, "report")
    page = (graded / "report.html").read_text(encoding="utf-8")
    said = page.split("Mistakes that have no name yet")[1].split("<h3")[0]
    assert said.count("href") == 2 and "#student-dee" in said and "#student-eve" in said


def test_the_late_column_gives_the_days_though_they_cost_nothing(graded):
    pgmgrade(graded, "release", "1", "--due", "2020-01-01T00:00+00:00")
    stamp = graded / "submitted" / "ada" / FIRST / "timestamp.txt"
    stamp.write_text("2020-01-02 12:00:00 UTC")
    pgmgrade(graded, "report")
    page = (graded / "report.html").read_text(encoding="utf-8")
    assert 'data-label="Late"><span class="faint" title="2 days late">2 days</span></td>' in page
