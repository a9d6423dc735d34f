import csv
from datetime import UTC, datetime

import openpyxl
import pytest
from lms_files import canvas_sheet, moodle_sheet, write_csv

from pgmgrade.lms.roster import GradeColumn
from pgmgrade.lms.systems import read_roster
from pgmlearn.errors import PgmError

CANVAS = canvas_sheet(
    [("García, Ana", 41, "agarcia"), ("King, Jr., Martin", 42, "mking"), ('Ng, "Bo"', 43, "bng")],
    {"Quiz 1 (77)": "5.00", "Chapter 7: EM (78)": "12.50"},
)
SAVED = {
    "as downloaded": {},
    "with a byte-order mark": {"encoding": "utf-8-sig"},
    "by Excel on Windows": {"encoding": "cp1252"},
    "with semicolons": {"delimiter": ";", "encoding": "utf-8-sig"},
    "as Unicode text": {"delimiter": "\t", "encoding": "utf-16"},
    "all quoted": {"quoting": csv.QUOTE_ALL, "lineterminator": "\n"},
    "with old Mac line ends": {"lineterminator": "\r"},
}


def roster_of(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text, encoding="utf-8")
    return read_roster(tmp_path / "roster.csv")


@pytest.mark.parametrize("how", SAVED)
@pytest.mark.parametrize("above", [[], [["Spring term, grades"], []]], ids=["plain", "titled"])
def test_filling_a_cell_changes_no_other_byte(tmp_path, how, above):
    rows = [list(row) for row in above + CANVAS]
    sheet = read_roster(write_csv(tmp_path / "in.csv", rows, **SAVED[how]))
    assert sheet.system == "Canvas"
    assert [p.name for p in sheet.people.values()] == [row[0] for row in CANVAS[3:6]]
    column, row = sheet.column_for("07_em", ["07_em"]), min(sheet.people)
    assert sheet.maximum(column, row, 8) == 12.5
    sheet.table.write(tmp_path / "out.csv", {(row, column.index): 7.25})
    rows[len(above) + 3][6] = "7.25"
    expected = write_csv(tmp_path / "expected.csv", rows, **SAVED[how])
    assert (tmp_path / "out.csv").read_bytes() == expected.read_bytes()


def test_scores_follow_the_sheets_decimal_comma(tmp_path):
    rows = moodle_sheet([("Ana", 1, "a@example.org", "-", "")], most="20,00")
    sheet = read_roster(write_csv(tmp_path / "in.csv", rows))
    assert sheet.maximum(sheet.column_called("grade"), 2, 8) == 20
    sheet.table.write(tmp_path / "out.csv", {(2, 4): 7.5})
    assert ',"7,5","20,00",' in (tmp_path / "out.csv").read_text()


def test_a_row_cut_short_is_lengthened(tmp_path):
    sheet = roster_of(tmp_path, "id,name,a,b,c\nana,Ana\nbo,Bo,1.5")
    sheet.table.write(tmp_path / "out.csv", {(2, 3): 2, (2, 4): 3, (3, 4): 4})
    assert (tmp_path / "out.csv").read_text() == "id,name,a,b,c\nana,Ana,,2,3\nbo,Bo,1.5,,4"


def test_a_workbook_keeps_its_formulas_and_other_sheets(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes to self"
    grades = book.create_sheet("Grades")
    for row in CANVAS:
        grades.append(row)
    grades["H4"] = "=F4+G4"
    book.save(tmp_path / "in.xlsx")
    sheet = read_roster(tmp_path / "in.xlsx")
    assert sheet.people[4].key("canvas") == "41"
    sheet.table.write(tmp_path / "out.xlsx", {(4, 6): 7.25})
    saved = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [saved["Grades"]["G4"].value, saved["Grades"]["H4"].value] == [7.25, "=F4+G4"]
    assert saved.worksheets[0]["A1"].value == "Notes to self"
    sheet.table.write(tmp_path / "out.csv", {(4, 6): 7.25})
    assert read_roster(tmp_path / "out.csv").table.rows[4][6] == "7.25"


@pytest.mark.parametrize(
    "text",
    [
        "id,name,email\ns1,Ana García,ana@example.org\n",
        "E-mail ; Student ID ; Surname ; First name\n\nana@example.org ; s1 ; García ; Ana\n",
        "student_id,first_name,last_name,email,,\ns1,Ana,García,ana@example.org,,\n,,,,,\n",
        'Student No.;Name:;Email\n"s1" ; "Ana García" ;ana@example.org\n',
        "sep=;\nUsername;Full name;Email address\ns1;Ana Garci\u0301a;ana@example.org\n",
    ],
)
def test_plain_rosters_as_people_type_them(tmp_path, text):
    (ana,) = roster_of(tmp_path, text).people.values()
    assert (ana.name, ana.keys[0][1], ana.key("email")) == ("Ana García", "s1", "ana@example.org")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("ana,Ana García\nbo,Bo Li\n", "no header row"),
        ("", "no header row"),
        ("id,name\n", "lists nobody"),
        ("id,name\ns1,Ana\ns1,Bo\n", "rows 2 and 3, both have the id 's1'"),
        ("name\nWei Zhang\nWei Zhang\n", "'Wei Zhang' twice"),
        ("id,name,email\ns1,King, Jr.,k@example.org\n", "row 2, has more cells"),
        ('id,name\ns1,"Ana\ns2,Bo\n', "line 2: a quotation mark is opened"),
    ],
)
def test_a_roster_that_is_unclear_is_refused(tmp_path, text, cause):
    with pytest.raises(PgmError, match=cause):
        roster_of(tmp_path, text)


def test_a_student_number_that_a_spreadsheet_rounded_identifies_nobody(tmp_path):
    text = "username,student id\nana,1.23457E+11\nbo,1.23457E+11\n"
    people = roster_of(tmp_path, text).people.values()
    assert [person.keys for person in people] == [(("login", "ana"),), (("login", "bo"),)]


def test_an_id_saved_as_a_decimal_number_is_the_same_id(tmp_path):
    assert roster_of(tmp_path, "id,name\n4100.0,Ana\n").people[2].key("id") == "4100"


def test_a_chapter_gets_the_column_that_is_named_after_it(tmp_path):
    titles = ["Homework 7 (1)", "EM in practice (2)", "07 em (3)", "Problem set (4)"]
    rows = canvas_sheet([("Li, Bo", 1, "bo")], dict.fromkeys(titles, "1"))
    sheet = read_roster(write_csv(tmp_path / "in.csv", rows))
    chapters = ["02_mle", "07_em", "08_em_in_practice"]
    found = [sheet.column_for(name, chapters) for name in chapters]
    assert [column and column.title for column in found] == [None, titles[2], titles[1]]
    with pytest.raises(PgmError, match="2 columns called 'EM'"):
        sheet.column_called("EM")


def test_blackboards_columns(tmp_path):
    titles = ["Total [Total Pts: up to 60 Score] |1", "EM [Total Pts: 40 Score] |2"]
    titles += ["Essay [Total Pts: 20 Letter] |3"]
    rows = [["Last Name", "First Name", "Username", *titles], ["Li", "Bo", "bli", "", "", ""]]
    sheet = read_roster(write_csv(tmp_path / "gc.xls", rows, "utf-16", delimiter="\t"))
    assert sheet.maximum(sheet.column_for("07_em", ["07_em"]), 1, 8) == 40
    with pytest.raises(PgmError, match="no columns called"):
        sheet.column_called("Total Pts: up to")
    with pytest.raises(PgmError, match="shown as Letter"):
        sheet.maximum(sheet.column_called("Essay"), 1, 8)


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("Monday, 1 February 2021, 3:05 PM", 15),
        ("Monday, February 1, 2021, 12:05 PM", 12),
        ("Monday, 1 February 2021, 00:05", 0),
        ("2021-02-01 09:05:00", 9),
        ("01/02/2021 09:05", None),
        ("-", None),
    ],
)
def test_moodles_times(tmp_path, text, hour):
    expected = None if hour is None else datetime(2021, 2, 1, hour, 5, tzinfo=UTC)
    sheet = write_csv(tmp_path / "in.csv", moodle_sheet([("Ana", 1, "a@example.org", text, "")]))
    assert read_roster(sheet).timings(UTC, None)["1"].time == expected


def test_moodles_status_tells_of_lateness_and_extensions(tmp_path):
    granted = "Submitted for grading - Extension granted until: Friday, 5 February 2021, 5:00 PM"
    people = [
        ("Ana", 1, "a@example.org", "-", "Submitted for grading - 3 mins 31 secs late"),
        ("Bo", 2, "b@example.org", "-", granted),
    ]
    sheet = read_roster(write_csv(tmp_path / "in.csv", moodle_sheet(people)))
    assert [timing.late for timing in sheet.timings(UTC, None).values()] == [True, False]
    granted = {key: row.extension for key, row in sheet.timings(UTC, None).items()}
    assert granted == {"1": None, "2": datetime(2021, 2, 5, 17, tzinfo=UTC)}


@pytest.mark.parametrize(
    ("title", "first", "mark"),
    [
        ("Assignment: EM (Real)", "", ""),
        ("EM /20", "", ""),
        ("EM", "20", ""),
        ("EM", "", "85"),
        ("EM", "", "B+"),
    ],
)
def test_a_sheet_of_ones_own_with_a_sign_of_another_scale_is_refused(tmp_path, title, first, mark):
    sheet = roster_of(tmp_path, f"id,{title},Other\n,{first},\nana,{mark},7.5\nbo,,-\n")
    assert sheet.maximum(sheet.column_called("Other"), 3, 8) == 8
    with pytest.raises(PgmError, match="--out-of"):
        sheet.maximum(sheet.column_for("07_em", ["07_em"]), 3, 8)


def test_a_column_pasted_from_brightspace_keeps_its_scale(tmp_path):
    sheet = roster_of(tmp_path, "id,EM Points Grade <Numeric MaxPoints:100>\nana,\n")
    assert sheet.maximum(sheet.column_for("07_em", ["07_em"]), 3, 8) == 100


@pytest.mark.parametrize(
    ("title", "chapter"),
    [
        ("Quiz 1", "quiz_1"),
        ("Quiz02", "quiz_2"),
        ("Quiz 10", "quiz_10"),
        ("HW 1: Quiz 2", "quiz_2"),
        ("Quiz 3", None),
        ("Quiz", None),
        ("Unit 3 test", "unit_3_test"),
        ("Review (20)", "20_review"),
        ("Review", None),
        ("Midterm", "midterm_2027"),
        ("HW 1: EM", "07_em"),
        ("Homework 7", None),
    ],
)
def test_numbers_tell_apart_chapters_of_one_topic(title, chapter):
    names = "07_em 19_review 20_review midterm_2027 quiz_1 quiz_10 quiz_2 unit_2_test unit_3_test"
    assert GradeColumn(0, title, title).chapter(names.split()) == chapter
