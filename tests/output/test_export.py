"""One graded class, with a student in every state, as the export and the report show it."""

import csv
import re
import shutil
import subprocess
import sys

import pytest
from arithmetic_course import HALVES, SUMS, work
from browser import chromium_page, jupyterlab
from course_steps import grade, invoke, mark_by_hand, with_policy
from lms_files import canvas_name, canvas_sheet, moodle_sheet, read_csv, write_csv, write_zip

from pgmgrade.collect.intake import collect
from pgmgrade.course.folder import Course

FORMULA, MARKUP = '=HYPERLINK("x");=1+1', "<img src=x onerror=document.title=1>"
NAMES = {
    "right": "King, Jr., Martin",
    "late": FORMULA,
    "wrong": MARKUP,
    "unmarked": "Ünal, Zoë",
    "corrupt": "Corr, Al",
    "missing": "Miss, Bo",
    "misfiled": "File, Cy",
}
PEOPLE = [(name, number, login) for number, (login, name) in enumerate(NAMES.items(), 1)]
COLUMN = "Homework 1: Sums (71)"
SHEET = canvas_sheet(PEOPLE, {"Quiz (70)": "5.00", COLUMN: "25.00"})


@pytest.fixture(scope="module")
def graded(released, tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    course = with_policy(Course(shutil.copytree(released, folder / "c")), percent_per_day=10)
    sent = {
        "right": work(course, why="As shown."),
        "late": work(course, why="As shown."),
        "wrong": work(course, double=None, square="x * x * x"),
        "unmarked": work(course, square="x * x * x", why="As shown."),
        "corrupt": "{",
        "misfiled": work(course, chapter=HALVES),
    }
    files = {
        canvas_name(name, number, 9, f"{MARKUP}.ipynb", login == "late"): sent[login]
        for name, number, login in PEOPLE
        if login in sent
    }
    download, roster = write_zip(folder / "d.zip", files), write_csv(folder / "s.csv", SHEET)
    collect(course, SUMS, download, roster, accept_guesses=True)
    grade(course.root)
    mark_by_hand(course.root, "right", 2)
    mark_by_hand(course.root, "late", 1)
    return course.root


@pytest.fixture
def course(graded, course_from):
    return course_from(graded)


def table(course, *options):
    assert invoke("export", SUMS, *options).exit_code == 0
    return {row["student_id"]: row for row in read_csv(course.root / "grades.csv")}


def filled(course, *options, rows=SHEET, column=COLUMN):
    done = invoke("export", "--sheet", write_csv(course.root / "sheet.csv", rows), *options)
    assert done.exit_code == 0, done.stderr
    return [row[column] for row in read_csv(course.root / "sheet-filled.csv")], done.stdout


def test_only_final_work_has_a_score(course):
    assert {who: (row["status"], row["score"]) for who, row in table(course).items()} == {
        "right": ("graded", "10"),
        "late": ("graded", "8.1"),
        "wrong": ("graded", "2"),
        "unmarked": ("awaiting marks", ""),
        "corrupt": ("unreadable", ""),
        "missing": ("missing", ""),
        "misfiled": ("not placed", ""),
    }
    rows = table(course, "--autograded-only", "--zero-missing")
    assert [rows[who]["score"] for who in NAMES] == ["8", "7.2", "2", "6", "", "0", ""]
    assert rows["right"]["max_score"] == "8"


def test_stale_work_loses_its_score(course):
    course.submitted("right", SUMS).write_text(work(course, "again"))
    assert [table(course)["right"][key] for key in ("status", "score")] == ["stale", ""]
    assert "Run `pgmgrade grade`" in invoke("export").output
    with (course.folder(SUMS) / "test_hidden.py").open("a") as suite:
        suite.write("# edited\n")
    assert not any(row["score"] or row["points_so_far"] for row in table(course).values())


def test_names_stay_text_whatever_separates_the_cells(course):
    assert table(course)["right"]["name"] == NAMES["right"]
    lines = (course.root / "grades.csv").read_text(encoding="utf-8-sig").splitlines()
    for mark in ",;\t":
        cells = [cell for row in csv.reader(lines, delimiter=mark) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_a_sheet_is_refused_while_work_is_unfinished(course):
    done = invoke("export", "--sheet", write_csv(course.root / "sheet.csv", SHEET))
    assert done.exit_code == 1
    assert f"{SUMS}, awaiting marks: unmarked" in done.stderr
    assert not (course.root / "sheet-filled.csv").exists()
    assert filled(course, "--partial")[0][2:] == ["25", "20.25", "5"]


def test_an_upload_holds_our_scores_and_nothing_that_could_undo_a_mark(course):
    mark_by_hand(course.root, "unmarked", 0.5)
    rows = [list(row) for row in SHEET]
    rows[4][6], rows[5][6], rows[7][6] = "3.00", "EX", "11.00"
    _, said = filled(course, "--zero-missing", rows=rows)
    for row, score in {3: "25", 4: "20.25", 6: "16.25", 8: "0"}.items():
        rows[row][6] = score
    rows = [rows[row][:5] + rows[row][6:7] for row in (0, 1, 2, 3, 4, 6, 8)]
    expected = write_csv(course.root / "expected.csv", rows)
    assert (course.root / "sheet-filled.csv").read_bytes() == expected.read_bytes()
    for note in ("replaced: late", "left so: wrong", "it had: corrupt", "take none: late"):
        assert note in said


def test_blackboards_upload_has_no_other_column(course):
    ours = "Sums [Total Pts: 20 Score] |2"
    rows = [["Username", "Quiz [Total Pts: 5 Score] |1", ours, "Feedback to Learner"]]
    filled(course, rows=[*rows, ["right", "3", "", "Good"], ["missing", "4", "", ""]], column=ours)
    assert read_csv(course.root / "sheet-filled.csv") == [{"Username": "right", ours: "20"}]


def test_brightspaces_upload_has_its_keys_and_its_end_of_line(course):
    ours, end = "Sums Points Grade <Numeric MaxPoints:20 Weight:5>", "End-of-Line Indicator"
    rows = [["OrgDefinedId", "Username", "Last Name", ours, "Quiz Points Grade", end]]
    rows += [["#0017", "#right", "King", "", "3", "#"], ["#0067", "#missing", "Miss", "4", "", "#"]]
    filled(course, rows=rows, column=ours)
    assert read_csv(course.root / "sheet-filled.csv") == [
        {"OrgDefinedId": "#0017", "Username": "#right", ours: "20", end: "#"}
    ]


def test_chapters_with_different_students_go_in_different_uploads(course, tmp_path):
    halves = "Halves (72)"
    rows = canvas_sheet(PEOPLE, {COLUMN: "25.00", halves: "4.00"})
    rows[4][6] = "1.00"  # late has this from elsewhere, and no score of ours
    files = {canvas_name(NAMES["right"], 1, 10, "w.ipynb"): work(course, chapter=HALVES)}
    collect(course, HALVES, write_zip(tmp_path / "d.zip", files))
    grade(course.root, chapter=HALVES)
    assert "upload all 2 files" in filled(course, "--partial", rows=rows)[1]
    first, second = (course.root / f"sheet-filled{end}.csv" for end in ("", f"-{HALVES}"))
    assert [(row[COLUMN], row.get(halves)) for row in read_csv(first)[2:]] == [
        (score, None) for score in ("25", "20.25", "5")
    ]
    assert [(x["ID"], x[halves], x.get(COLUMN)) for x in read_csv(second)[2:]] == [("1", "4", None)]
    filled(course, "--partial", rows=rows[:4])
    assert read_csv(first)[2][halves] == "4" and not second.exists()


def test_moodles_worksheet_and_a_sheet_of_ones_own(course):
    people = [("Martin King", 5, "right@example.org", "-", ""), ("Zoë Ünal", 6, "z@x.org", "-", "")]
    rows = moodle_sheet(people)
    done = invoke("export", "--sheet", write_csv(course.root / "sheet.csv", rows))
    assert "worksheet is for one chapter" in done.stderr
    assert filled(course, SUMS, "--autograded-only", rows=rows, column="Grade")[0] == ["100", "75"]
    own = [["Username", "HW1"], ["wrong", ""], ["nobody", "7"]]
    cells, said = filled(course, SUMS, "--column", "hw1", "--out-of", 5, rows=own, column="HW1")
    assert cells == ["1", "7"]
    assert "not in the sheet: corrupt, late, misfiled, right, unmarked" in said


def test_a_column_is_never_guessed(course):
    rows = canvas_sheet(PEOPLE, {"Homework 1 (1)": "5", "Homework 2 (2)": "5"})
    sheet = write_csv(course.root / "sheet.csv", rows)
    assert "'Homework 1 (1)', 'Homework 2 (2)'" in invoke("export", SUMS, "--sheet", sheet).stderr
    write_csv(sheet, canvas_sheet(PEOPLE, {"Halves (1)": "5"}))
    assert "No column" in invoke("export", SUMS, "--sheet", sheet).stderr
    assert "would overwrite" in invoke("export", "--sheet", sheet, "-o", sheet).stderr


def test_the_penalty_is_the_same_everywhere(course):
    assert invoke("grade").exit_code == invoke("report").exit_code == 0
    row = table(course)["late"]
    assert [row[key] for key in ("points_so_far", "late_penalty", "score")] == ["9", "0.9", "8.1"]
    with course.gradebook() as gradebook:
        submission = gradebook.find_submission(SUMS, "late")
        assert (submission.score, submission.late_submission_penalty) == (9, 0.9)
    assert "8.1 of 10 points" in course.feedback("late", SUMS).read_text(encoding="utf-8")
    assert re.search(r"−0\.9</td>\s*<td[^>]*><b>8\.1<", (course.root / "report.html").read_text())


@pytest.mark.slow
def test_nbgraders_own_export_is_safe_too(course):
    from pgmgrade.course.create import NBGRADER_CONFIG

    (course.root / "nbgrader_config.py").write_text(NBGRADER_CONFIG.format(course_id="pgm"))
    subprocess.run([sys.executable, "-m", "nbgrader", "export", "--assignment", SUMS], check=True)
    rows = {row["student_id"]: row for row in read_csv(course.root / "grades.csv")}
    assert [rows[who]["score"] for who in NAMES] == ["10", "8.1", "2", "", "", "", ""]
    assert (rows["right"]["first_name"], rows["right"]["last_name"]) == ("Martin", "King, Jr.")
    assert rows["late"]["last_name"].startswith("'=")


def section(page, heading):
    html = page.split(f"{heading}</h", 1)[1]
    return " ".join(re.sub(r"<[^>]*>", " ", re.split("<h[23]", html)[0]).split())


def test_the_report(course):
    assert invoke("report").exit_code == 0
    page = (course.root / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"<(img|script|link)|<b> grows|https?:", page)
    assert "2 of 4 Cubed in square The power is one too high" in section(
        page, "What to teach again"
    )
    assert "double 3 of 4 3 1 " in section(page, "Scores by exercise")
    waiting, attention = section(page, "Waiting for you"), section(page, "Who needs attention")
    assert re.search(f"awaiting marks.*{NAMES['unmarked']}.*not placed.*it is {HALVES}", waiting)
    for said in ("Has 25% on the exercises", "Nothing was handed in", "not a readable notebook"):
        assert attention.count(said) == 1
    assert NAMES["right"] not in attention
    cards = re.findall(r'<article class="student" id="([^"]+)"', page)
    assert set(re.findall(r'href="#(student-[^"]+)"', page)) == set(cards)
    assert 'href="#student-missing"' in page.split("Who needs attention")[1].split("<section")[0]
    for link in re.findall(r'href="([^#"]+)"', page):
        assert (course.root / link).is_file()


def test_the_report_before_anything_is_collected(released, course_from):
    course = course_from(released)
    assert invoke("report").exit_code == invoke("export").exit_code == 0
    assert (course.root / "report.html").read_text().count("Nothing has been collected yet") == 2


@pytest.mark.slow
def test_the_report_loads_nothing_and_shows_names_as_text(course):
    assert invoke("report").exit_code == 0
    with chromium_page(width=420) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((course.root / "report.html").as_uri())
        assert len(requests) == 1
        assert MARKUP in page.inner_text("body")
        assert page.evaluate("document.documentElement.scrollWidth") == 420
        cut_off = "frames => frames.filter(frame => frame.scrollWidth > frame.clientWidth).length"
        assert page.locator("table").count() > 3
        assert page.eval_on_selector_all("div:has(> table)", cut_off) == 0


@pytest.mark.slow
def test_the_reports_links_work_inside_jupyterlab(course):
    assert invoke("report").exit_code == 0
    with jupyterlab(course.root) as page:
        page.evaluate("void jupyterapp.commands.execute('docmanager:open', {path: 'report.html'})")
        report = page.frame_locator(".jp-HTMLViewer iframe")
        for student, said in {"wrong": "one too high", "missing": "Nothing was handed in"}.items():
            report.locator(f'.list a[href="#student-{student}"]').last.click()
            card = report.locator(".student:target")
            assert said in card.inner_text()
            assert card.locator("a:visible").all_inner_texts() == ["Back to the report"]
            card.locator(".back").click()
            card.wait_for(state="detached")
