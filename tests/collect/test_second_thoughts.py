"""The right version keeps its right grade when something is collected, or corrected, later."""

import re
import shlex
import shutil
from functools import partial

import nbformat
import pytest
from course_steps import FIRST, edit, grade, pgmgrade, run, with_policy
from lms_files import (
    brightspace_name,
    canvas_sheet,
    moodle_name,
    moodle_sheet,
    read_csv,
    write_csv,
    write_folder,
    write_zip,
)
from tiny_course import MISTAKEN, RIGHT

from pgmgrade.course.folder import Course

BEFORE_DUE = "Feb 2, 2021 430 PM"


@pytest.fixture
def root(unreleased):
    with_policy(Course(unreleased), percent_per_day=10, cutoff_days=7)
    pgmgrade(unreleased, "release", "1", "--due", "2021-02-02T17:00", "--points", "why=0")
    return unreleased


def work(root, answers=RIGHT):
    return nbformat.writes(Course(root).chapter(FIRST).released(answers))


def collect(root, files, *options, day=9):
    return pgmgrade(root, "collect", "1", write_zip(root.parent / "s.zip", files, day), *options)


def scores(root):
    return {student: found.score for student, found in grade(root).items()}


@pytest.mark.parametrize(("late", "first"), [("", True), ("LATE_", True), ("", False)])
def test_canvas_does_not_bring_back_what_an_email_replaced(root, late, first):
    sheet = write_csv(root.parent / "s.csv", canvas_sheet([("Garcia, Ana", 41, "ana")], {}))
    pgmgrade(root, "collect", "1", "--roster", sheet)
    download = {f"garciaana_{late}41_900_w.ipynb": work(root, MISTAKEN)}
    if first:
        collect(root, download, day=3)
    mail = {"ana/w.ipynb": work(root), "ana/timestamp.txt": "2021-02-04 10:00:00 UTC"}
    pgmgrade(root, "collect", "1", write_folder(root.parent / "mail", mail))
    collect(root, download, day=6)
    assert scores(root) == {"ana": 4.8}


def test_within_an_extension_canvas_s_file_may_be_the_newer_and_collect_says_so(root):
    sheet = write_csv(root.parent / "s.csv", canvas_sheet([("Garcia, Ana", 41, "ana")], {}))
    pgmgrade(root, "collect", "1", "--roster", sheet)
    (root / "extensions.csv").write_text("student,chapter,due\nana,1,2021-02-10\n")
    mail = {"ana/w.ipynb": work(root, MISTAKEN), "ana/timestamp.txt": "2021-02-03 10:00:00 UTC"}
    pgmgrade(root, "collect", "1", write_folder(root.parent / "mail", mail))
    assert "taken to be newer" in collect(root, {"garciaana_41_900_w.ipynb": work(root)})
    assert scores(root) == {"ana": 6}


@pytest.mark.parametrize(("day", "answers"), [("20", MISTAKEN), ("04", RIGHT)])
def test_nbgrader_s_update_does_not_displace_work_that_came_in_time(root, day, answers):
    exchange = root.parent / "exchange"
    for when, text in [("01", work(root)), (day, work(root, answers))]:
        time = f"2021-02-{when} 10:00:00.000000 UTC"
        files = {f"{FIRST}.ipynb": text, "timestamp.txt": time}
        write_folder(exchange / f"tiny/inbound/ana+{FIRST}+{time}+abc", files)
        run(root, "nbgrader", "collect", FIRST, "--update", f"--Exchange.root={exchange}")
        assert scores(root) == {"ana": 6}


def test_nbgrader_s_own_way_to_choose_the_version_that_came_in_time_holds(root):
    exchange = root.parent / "exchange"
    nbgrader = partial(run, root, "nbgrader", "collect", FIRST, f"--Exchange.root={exchange}")
    for day, answers in [("01", MISTAKEN), ("03", RIGHT)]:
        time = f"2021-02-{day} 10:00:00.000000 UTC"
        files = {f"{FIRST}.ipynb": work(root, answers), "timestamp.txt": time}
        write_folder(exchange / f"tiny/inbound/ana+{FIRST}+{time}+abc", files)
        nbgrader("--update")
    assert "x**2" in Course(root).submitted("ana", FIRST).read_text()  # and ana is not enrolled yet
    shutil.rmtree(root / "submitted/ana")
    nbgrader("--before-duedate")
    nbgrader()
    assert scores(root) == {"ana": 4}


def test_a_file_placed_with_the_wrong_student_is_moved_for_good(root):
    roster = write_csv(root.parent / "r.csv", [["id", "name"], ["li1", "Bo Li"], ["li2", "Bo Li"]])
    download = {f"{brightspace_name(41, 'Bo Li', BEFORE_DUE)}/w.ipynb": work(root)}
    zipped = write_zip(root.parent / "s.zip", download)
    pgmgrade(root, "collect", "1", zipped, "--roster", roster, status=1)
    (waiting,) = (root / "unplaced" / FIRST).iterdir()
    pgmgrade(root, "collect", "1", waiting, "--student", "li2")
    assert scores(root) == {"li1": None, "li2": 6}
    pgmgrade(root, "collect", "1", f"handed_in/li2/{FIRST}/1.ipynb", "--student", "li1")
    assert scores(root) == {"li1": 6, "li2": None}
    assert "1 unchanged" in pgmgrade(root, "collect", "1", zipped)
    assert scores(root) == {"li1": 6, "li2": None}


def test_a_partner_gets_a_copy_with_its_time_and_takes_nothing(root):
    collect(root, {f"{brightspace_name(41, 'Ana', 'Feb 3, 2021 430 PM')}/w.ipynb": work(root)})
    pgmgrade(root, "collect", "1", f"submitted/ana/{FIRST}", "--student", "bo")
    assert scores(root) == {"ana": 5.4, "bo": 5.4}


def test_no_zero_for_one_whose_work_may_be_waiting_under_a_nickname(root):
    people = [["id", "name"], ["ana", "Ana Garcia"], ["bo", "Robert Li"], ["cy", "Cy Young"]]
    senders = {41: "Ana Garcia", 42: "Bob Li"}
    files = {f"{brightspace_name(*x, BEFORE_DUE)}/w.ipynb": work(root) for x in senders.items()}
    collect(root, files, "--roster", write_csv(root.parent / "r.csv", people))
    grade(root)
    pgmgrade(root, "export", "--zero-missing")
    assert [row["score"] for row in read_csv(root / "grades.csv")] == ["6", "", "0"]


@pytest.mark.parametrize(("options", "score"), [((), 6), (("--timezone", "UTC"), 5.4)])
def test_times_that_were_read_in_the_course_s_zone_follow_it(root, options, score):
    collect(root, {f"{brightspace_name(41, 'Ana', BEFORE_DUE)}/w.ipynb": work(root)}, *options)
    edit(root / "course.toml", '"UTC"', '"Europe/Berlin"')
    assert scores(root) == {"ana": score}


def test_the_latest_extension_holds_wherever_it_was_granted(root):
    status = "Submitted for grading - Extension granted until: Monday, 8 February 2021, 5:00 PM"
    row = ("Ana Garcia", 17, "ana@x.org", "Sunday, 7 February 2021, 7:00 PM", status)
    sheet = write_csv(root.parent / "w.csv", moodle_sheet([row]))
    collect(root, {moodle_name("Ana Garcia", 17, "w.ipynb"): work(root)}, "--roster", sheet)
    (root / "extensions.csv").write_text("student,chapter,due\nana,1,2021-02-04\n")
    assert scores(root) == {"ana": 6}


def test_an_export_keeps_off_a_sheet_of_one_s_own(root):
    pgmgrade(root, "export")
    pgmgrade(root, "export")
    own = write_csv(root / "grades.csv", [["student_id", "Midterm"], ["ana", "88"]])
    assert "columns of yours" in pgmgrade(root, "export", status=1)
    assert read_csv(own) == [{"student_id": "ana", "Midterm": "88"}]
    assert "Wrote" in pgmgrade(root, "export", "-o", "grades.csv")


def test_a_date_at_the_end_of_the_calendar_is_refused_in_words(root):
    assert "too far off" in pgmgrade(root, "release", "1", "--due", "9999-12-31", status=1)


def emailed(root, answers, student, time):
    (root.parent / "mail.ipynb").write_text(work(root, answers))
    return pgmgrade(root, "collect", "1", root.parent / "mail.ipynb", "--student", student, *time)


def follow(root, advice, *more):
    """Run the command that the output suggests."""
    words = shlex.split(re.search(r"pgmgrade (collect \S+ handed_in/\S+ --student \S+)", advice)[1])
    return pgmgrade(root, *words, *more)


@pytest.mark.parametrize("collects_it_again", [False, True])
def test_an_email_filed_under_the_wrong_student_is_moved(root, collects_it_again):
    download = {f"{brightspace_name(41, 'Ana', 'Feb 1, 2021 430 PM')}/w.ipynb": work(root)}
    collect(root, download)
    time = "--time", "2021-02-02T10:00"
    emailed(root, MISTAKEN, "ana", time)
    assert scores(root) == {"ana": 4}
    if collects_it_again:
        follow(root, emailed(root, MISTAKEN, "bo", time))
    else:
        pgmgrade(root, "collect", "1", f"handed_in/ana/{FIRST}/2.ipynb", "--student", "bo")
    assert scores(root) == {"ana": 6, "bo": 4}
    collect(root, download)
    assert scores(root) == {"ana": 6, "bo": 4}


def test_an_email_too_late_to_score_displaces_nothing_until_its_time_is_corrected(root):
    emailed(root, MISTAKEN, "ana", ("--time", "2021-02-01T10:00"))
    advice = emailed(root, RIGHT, "ana", ("--time", "2021-03-02T10:00"))
    assert "too late to score" in advice and scores(root) == {"ana": 4}
    follow(root, advice, "--time", "2021-02-02T10:00")
    assert scores(root) == {"ana": 6}


def test_a_true_time_past_the_cutoff_brings_back_the_version_that_came_in_time(root):
    sheet = write_csv(root.parent / "s.csv", canvas_sheet([("Garcia, Ana", 41, "ana")], {}))
    collect(root, {"garciaana_41_900_w.ipynb": work(root, MISTAKEN)}, "--roster", sheet, day=2)
    collect(root, {"garciaana_LATE_41_901_w.ipynb": work(root)}, day=20)
    pgmgrade(root, "collect", "1", "--student", "ana", "--time", "2021-02-19T10:00")
    assert scores(root) == {"ana": 4}


def test_an_older_email_counts_on_the_instructor_s_word_and_the_newer_is_named(root):
    emailed(root, RIGHT, "ana", ("--time", "2021-02-02T10:00"))
    advice = emailed(root, MISTAKEN, "ana", ("--time", "2021-02-01T10:00"))
    assert scores(root) == {"ana": 4}
    follow(root, advice)
    assert scores(root) == {"ana": 6}
