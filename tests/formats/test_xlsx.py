import io
import re
import zipfile
from datetime import datetime, time, timedelta
from functools import partial

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

import pgmlearn as pgm
from pgmlearn.errors import TooLargeError
from pgmlearn.formats import read_table
from pgmlearn.formats.tables import xlsx_sheets

DAG = pgm.DAG({"Frost": ["false", "true"], "Dose": ["0.3", "01", "5-12"]})
ROWS = [["Frost", "Dose"], [True, 1], [False, 0.1 + 0.2], [True], ["#N/A", "5-12"]]
CODES = [[1, 1], [0, 0], [1, -1], [-1, 2]]
SHEET = "xl/worksheets/sheet1.xml"


@pytest.fixture
def workbook(tmp_path):
    def workbook(merge=None, edit=None, **sheets):
        path, book = tmp_path / "book.xlsx", openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if merge:
            sheet.merge_cells(merge)
        book.save(path)
        if edit:
            with zipfile.ZipFile(path) as archive:
                parts = {name: archive.read(name).decode() for name in archive.namelist()}
            parts[SHEET], before = edit(parts[SHEET]), parts[SHEET]
            assert parts[SHEET] != before
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for name, text in parts.items():
                    archive.writestr(name, text)
        return path

    return workbook


def test_typed_cells_match_their_states(workbook):
    assert pgm.read_data(workbook(data=ROWS), DAG).codes.tolist() == CODES


def test_a_table_may_stand_anywhere_under_a_merged_title(workbook):
    rows = [["Field trial"], [], *([None, *row] for row in ROWS), [], [None, True, 1, "a remark"]]
    path = workbook(data=rows, merge="A1:C1")
    reading = read_table(path, DAG)
    assert reading.data.codes.tolist() == [*CODES, [1, 1]]
    assert "Ignored column number 4: it has no name." in reading.report()
    assert read_table(path).data.variables == DAG.variables


def test_the_sheet_with_the_table_is_found(workbook):
    path = workbook(about=[["A trial"], ["in spring"]], empty=[], data=ROWS)
    assert pgm.read_data(path, DAG).codes.tolist() == CODES
    assert read_table(path).data.variables == DAG.variables


def test_two_sheets_that_fit_need_a_choice(workbook):
    path = workbook(spring=ROWS[:2], autumn=ROWS)
    with pytest.raises(pgm.PgmError, match="several sheets: spring, autumn"):
        pgm.read_data(path, DAG)
    assert pgm.read_data(path, DAG, sheet="autumn").codes.tolist() == CODES
    with pytest.raises(pgm.PgmError, match="Did you mean 'autumn'"):
        pgm.read_data(path, DAG, sheet="Autum")


def test_a_wrong_declared_size_loses_no_row(workbook):
    path = workbook(data=ROWS, edit=lambda xml: xml.replace('ref="A1:B5"', 'ref="A1:A2"'))
    assert pgm.read_data(path, DAG).codes.tolist() == CODES


def test_a_formula_counts_as_its_stored_result(workbook):
    rows = [ROWS[0], [True, "=2-1"]]
    with pytest.raises(pgm.PgmError, match="cell B2 holds a formula with no stored result"):
        pgm.read_data(workbook(data=rows), DAG)
    path = workbook(data=rows, edit=lambda xml: re.sub(r"<v ?/>|<v></v>", "<v>1</v>", xml))
    assert pgm.read_data(path, DAG).codes.tolist() == [[1, 1]]


def test_merged_cases_are_not_read_as_gaps(workbook):
    with pytest.raises(pgm.PgmError, match="cells A2:A3 are merged"):
        pgm.read_data(workbook(data=ROWS, merge="A2:A3"), DAG)


def test_a_state_turned_into_a_date_is_explained(workbook):
    with pytest.raises(pgm.PgmError, match=r"row 6, column Dose: '2024-05-12' .* into a date"):
        pgm.read_data(workbook(data=[*ROWS, [True, datetime(2024, 5, 12)]]), DAG)


@pytest.mark.parametrize(
    ("edit", "error", "message"),
    [
        (lambda xml: '<!DOCTYPE a [<!ENTITY b "c">]>' + xml, pgm.PgmError, "XML entities"),
        (lambda xml: xml[: xml.index("</sheetData>") - 40], pgm.PgmError, "damaged"),
        (
            lambda xml: xml.replace("</row>", "<c/>" * 600_000 + "</row>", 1),
            TooLargeError,
            "elements",
        ),
        (lambda xml: xml.replace('<row r="5"', '<row r="2000000000"'), TooLargeError, "rows"),
        (lambda xml: xml.replace('r="B5"', 'r="ZZZ5"'), TooLargeError, "columns"),
        (lambda xml: xml.replace('<row r="4"', '<row r="2"'), pgm.PgmError, "row 2 comes after"),
    ],
    ids=["entities", "cut short", "endless row", "far down", "far right", "rows out of order"],
)
def test_a_faulty_sheet_is_refused(workbook, edit, error, message):
    with pytest.raises(error, match=message):
        pgm.read_data(workbook(data=ROWS, edit=edit), DAG)


def test_entities_are_refused_in_any_encoding(workbook):
    with zipfile.ZipFile(path := workbook(data=ROWS), "a") as archive:
        archive.writestr("more.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a/>'.encode("utf-16"))
    with pytest.raises(pgm.PgmError, match="XML entities"):
        pgm.read_data(path, DAG)


def test_empty_rows_are_not_counted_as_held(workbook, monkeypatch):
    monkeypatch.setattr(xlsx_sheets, "MAX_ELEMENTS_HELD", 1_000)
    end = "<row/>" * 20_000 + "</sheetData>"
    path = workbook(data=ROWS, edit=lambda xml: xml.replace("</sheetData>", end))
    assert pgm.read_data(path, DAG).codes.tolist() == CODES


def test_a_hidden_sheet_is_read_only_if_named(workbook):
    book = openpyxl.load_workbook(path := workbook(old=ROWS[:2], data=ROWS))
    book["old"].sheet_state, book.active = "hidden", 1
    book.save(path)
    assert pgm.read_data(path, DAG).codes.tolist() == CODES
    assert pgm.read_data(path, DAG, sheet="old").codes.tolist() == CODES[:1]


def test_text_may_be_shared_as_excel_saves_it(workbook):
    shared = partial(re.sub, r't="inlineStr"><is><t>Dose</t></is>', 't="s"><v>1</v>')
    with zipfile.ZipFile(path := workbook(data=ROWS, edit=shared)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    strings = "<si><t>unused</t></si><si><r><t>Do</t></r><r><t>se</t></r></si>"
    parts["xl/strings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{strings}</sst>'
    entry = f'<Override PartName="/xl/strings.xml" ContentType="{SHARED_STRINGS}"/><Override'
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace("<Override", entry, 1)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    assert pgm.read_data(path, DAG).codes.tolist() == CODES


def test_rows_and_cells_need_not_say_where_they_are(workbook):
    path = workbook(data=ROWS, edit=lambda xml: re.sub(r' r="\w+"', "", xml))
    assert pgm.read_data(path, DAG).codes.tolist() == CODES


SHOWN = [(x, x) for x in ("a", " a ", "é<&>", "01", "two\nlines", "#DIV/0!")]
SHOWN += [(True, "TRUE"), (False, "FALSE"), (0, "0"), (-7, "-7"), (0.1 + 0.2, "0.3")]
SHOWN += [(1e-9, "1e-09"), (10**15 + 1, "1000000000000001"), (CellRichText("a", "b"), "ab")]
SHOWN += [(datetime(2024, 5, 12), "2024-05-12"), (datetime(2024, 5, 12, 6), "2024-05-12 06:00:00")]
SHOWN += [(time(6, 30), "06:30:00"), (timedelta(hours=30), "1 day, 6:00:00")]
PLACES = st.tuples(st.integers(1, 12), st.integers(1, 30))


@given(st.dictionaries(PLACES, st.sampled_from(SHOWN), max_size=30), st.integers(20, 400))
def test_each_cell_is_read_in_its_place_wherever_a_chunk_ends(cells, chunk):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for place, (value, _) in cells.items():
        book.active.cell(*place, value)
    book.save(saved)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(xlsx_sheets, "CHUNK", chunk)
        sheets, _ = xlsx_sheets.open_sheets(saved.getvalue(), "book", 10**6)
        found = {(i, j): x for i, row in sheets["Sheet"].rows() for j, x in enumerate(row, 1) if x}
    assert found == {place: text for place, (_, text) in cells.items()}


def test_half_a_workbook_is_refused(workbook):
    path = workbook(data=ROWS)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(pgm.PgmError, match="damaged"):
        pgm.read_data(path, DAG)


def test_every_written_cell_is_text(tmp_path):
    states = ["=1+1", "#N/A", "01", "TRUE"]
    pgm.write_data(pgm.Dataset({"=X": states}, [[0], [1], [2], [3]]), tmp_path / "d.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "d.xlsx").active["A"]
    assert [(c.value, c.data_type) for c in cells] == [(text, "s") for text in ["=X", *states]]
