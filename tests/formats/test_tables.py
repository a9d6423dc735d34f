import csv
import gzip
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pgmlearn as pgm
from pgmlearn.formats import read_table
from pgmlearn.formats.text import read_text

FARM = pgm.DAG({"Soil": ["dry", "wet"], "Région": ["Åland", "New York"], "Dose": ["1", "2", "10"]})
CODES = [[0, 0, 0], [1, 1, 2], [0, -1, 1], [1, 0, 0], [0, 1, 2], [-1, 1, 1], [0, 0, -1]] * 2
DATA = pgm.Dataset(FARM, CODES)
BODY = """dry,Åland,1
wet,New York,10
dry,?,2
wet,Åland,1
dry,New York,10
,New York,2
dry,Åland,?
"""
HEADER = "Soil,Région,Dose\n"
CLEAN = HEADER + BODY * 2


@pytest.fixture
def read(tmp_path):
    def read(content, network=None, name="data.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, network, **options)

    return read


def each_line(change):
    return "".join(change(i, line) + "\n" for i, line in enumerate(CLEAN.splitlines()))


RESAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "CR CR LF": CLEAN.replace("\n", "\r\r\n"),
    "no final newline": CLEAN.rstrip(),
    "empty rows": f"\n,,\n{HEADER}\n{BODY},,\n  \n{BODY}\n\n,,\n",
    "title": "Farm survey\n" + CLEAN,
    "padded titles": "Farm survey,,\nSpring,,\n,,\n" + CLEAN,
    "title with a comma": "Farm survey, spring\n" + CLEAN,
    "title as wide as the table": "Farm survey, spring, north\n\n" + CLEAN,
    "title above semicolons": "Farms, fields\n" + CLEAN.replace(",", ";"),
    "a row that groups the columns": "Field,,Treatment\n" + CLEAN,
    "comments": "# made by a script, on Monday, twice\n" + CLEAN,
    "two files joined": HEADER + BODY + HEADER + BODY,
    "all quoted": each_line(lambda _, line: '"' + line.replace(",", '", "') + '"'),
    "spaces": CLEAN.replace(",", " , ").replace("New York", "New\N{NO-BREAK SPACE}York"),
    "decomposed accents": CLEAN.replace("é", "e\u0301").replace("Å", "A\u030a"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + BODY.replace("\n", ",\n") * 2,
    "pandas index": each_line(lambda i, line: f"{i or ''},{line}"),
    "id column": each_line(lambda i, line: f"{i or 'id'},{line}"),
    "whole numbers as floats": CLEAN.replace(",1\n", ",1.0\n").replace(",10\n", ",10.0\n", 1),
    "a capital": CLEAN.replace("wet", "Wet", 1),
    "full-width letters": CLEAN.replace("wet", "ｗｅｔ", 1),
}


@pytest.mark.parametrize("how", RESAVED)
@pytest.mark.parametrize("network", [FARM, None], ids=["declared", "discovered"])
def test_a_resaved_table_reads_like_the_clean_one(read, how, network):
    data = read(RESAVED[how], network).data
    assert {x: set(s) for x, s in data.domain.items()} == {
        x: set(s) for x, s in FARM.domain.items()
    }
    assert data.aligned(FARM) == DATA


def test_columns_match_by_name_in_any_order_and_spelling(read):
    dag = pgm.DAG({"Heart_Rate": ["low", "high"], "b": ["x", "y"], "B": ["x", "y"]})
    reading = read("B,note,heart rate,b,note\nx,?,high,y,\n", dag)
    assert reading.data.codes.tolist() == [[1, 1, 0]]
    assert "Ignored column note: it is not in the network." in reading.report()


def test_rs_dots_stand_for_spaces_but_a_decimal_point_counts(read):
    dag = pgm.DAG({"Age group": ["young", "old"], "PM25": ["low", "high"]})
    assert read("Age.group,pm25\nold,low\n", dag).data.codes.tolist() == [[1, 0]]
    with pytest.raises(pgm.PgmError, match="no column for PM25"):
        read("Age.group,PM2.5\nold,low\n", dag)


def test_advice_can_be_pasted_into_a_shell(read):
    with pytest.raises(pgm.PgmError, match="--hidden 'Age group'"):
        read("x\na\n", pgm.DAG({"x": ["a"], "Age group": ["young"]}))
    assert "--missing '*'" in "".join(read("x,y\na,b\n*,b\n", None).report())


def test_spaces_separate_columns_only_outside_csv_files(read):
    assert read('A  B\nx "y z"\nu v\n', name="data.txt").data.states("B") == ("v", "y z")
    assert read("Blood type\ntype A\ntype B\n").data.variables == ("Blood type",)


def test_a_packed_table_is_read(read):
    assert read(gzip.compress(CLEAN.encode()), FARM, name="data.csv.gz").data == DATA


@pytest.mark.parametrize("word", ["café", "niño", "€5–10", "µg ±°", "½", "Ærø"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_one_accent_in_a_long_file_survives(tmp_path, word, encoding):
    text = "dry,poor\n" * 2000 + word + "\nwet,good" * 2000
    (tmp_path / "f").write_text(text, encoding=encoding)
    assert read_text(tmp_path / "f") == text


def test_a_guessed_encoding_is_named(read):
    content = "Soil\nсухой\n".encode("cp1251")
    assert "Windows-1252" in "".join(read(content).report())
    with pytest.raises(pgm.PgmError, match="read as Windows-1252"):
        read(content, pgm.DAG({"Soil": ["сухой"]}))


@pytest.mark.parametrize(
    ("states", "cells", "codes"),
    [
        (["None", "NA", "TRUE"], ["NA", "None", "true", "N/A", "null"], [1, 0, 2, -1, -1]),
        (["0", "1", "01"], ["01", "1", "0.0", "NaN"], [2, 1, 0, -1]),
        (["01", "02", "0.5"], ["1", "2.0", "0,5", ".50"], [0, 1, 2, 2]),
        (["<5", "12+", "-"], ["12+", " <5 ", "-", "*"], [1, 0, 2, -1]),
        (["?", "x"], ["?", ""], [0, -1]),
        (["AA", "Aa", "aa"], ["aa", "Aa ", "AA"], [2, 1, 0]),
        (["сухой", "湿"], ["СУХОЙ", "湿"], [0, 1]),
    ],
)
def test_states_are_labels_and_win_over_marks(read, states, cells, codes):
    text = "id;X\n" + "".join(f"{i};{cell}\n" for i, cell in enumerate(cells))
    assert read(text, pgm.DAG({"X": states})).data.column("X").tolist() == codes


def test_further_marks_can_be_named(read):
    text = CLEAN.replace("?", "-99.0")
    assert read(text, FARM, missing=-99).data == DATA
    assert read(text, missing=["-99"]).data.aligned(FARM) == DATA


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "dyr,Åland,1\n", "line 16, column Soil: 'dyr' is not .* Did you mean 'dry'"),
        (f"Title\n\n{HEADER}\ndry,Åland,3\nx,Åland,1\n", "line 5, column Dose: '3'"),
        (f'{HEADER}dry,"New\nYork",1\nx,Åland,1\n', "line 4, column Soil"),
        (CLEAN + "dry,Åland,12-May\n", "turned it into a date"),
        (CLEAN + 'dry,Åland,"1,000"\n', "'1,000' is not one of its states"),
        (
            CLEAN + "dry,Åla",
            r"line 16: this row has 2 cells \('dry', 'Åla'\), but the header has 3",
        ),
        (HEADER + "dry,Åland,1,2\n" + BODY, "line 2: this row has 4 cells"),
        (HEADER + 'dry,"Åland,1\n' + BODY, "line 2: a quotation mark is opened and never closed"),
        (HEADER + 'dry,"Å"land,1\n' + BODY, "line 2: text follows a closing quotation mark"),
        ("Soil,Région,Dose,Soil \ndry,Åland,1,wet\n", "columns 1 and 4 are both Soil"),
        (CLEAN.replace("Dose", "Dosage"), "no column for Dose. Did you mean 'Dosage'.* hidden"),
        (BODY * 2, "has no header"),
        (BODY + CLEAN, r"has a case \(dry, Åland, 1\) above its header"),
        (HEADER, "a header but no cases"),
        ("\n\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\r", "not text"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old .xls workbook"),
    ],
)
def test_a_faulty_table_is_refused_with_its_place(read, content, message):
    with pytest.raises(pgm.PgmError, match=message):
        read(content, FARM)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "dry,Åla", "line 16: this row has 2 cells"),
        (HEADER + "dry\n" + BODY, "line 2: this row has 1 cell"),
        ("A,B\n" + "".join(f"{i},x,y\n" for i in range(9)), "line 2: this row has 3 cells"),
        ("A,B,A\nx,y,z\n", "columns 1 and 3 are both A"),
        (BODY * 2, "has no header"),
        ("id\n" + "\n".join(map(str, range(50))), "no column that is a discrete variable: id"),
    ],
)
def test_a_faulty_table_is_refused_without_a_network_too(read, content, message):
    with pytest.raises(pgm.PgmError, match=message):
        read(content)


def test_a_cell_that_fits_two_states_is_refused(read):
    with pytest.raises(pgm.PgmError, match=r"line 2, column X: '1.0' could be '1' or '01'"):
        read("X\n1.0\n", pgm.DAG({"X": ["1", "01"]}))


def test_lines_are_counted_through_a_long_file(read):
    with pytest.raises(pgm.PgmError, match="line 210002, column Soil"):
        read(HEADER + BODY * 30_000 + "mud,Åland,1\n", FARM)


def test_whatever_is_skipped_is_reported(read):
    report = "\n".join(read(f"Title\n{HEADER}{BODY},,\n\n{HEADER}{BODY}NA,?,?\n", FARM).report())
    assert "Read 15 cases of 3 variables, with 9 missing cells." in report
    assert "header is on line 2" in report
    assert "Skipped 2 empty rows, from line 10." in report
    assert "Skipped 1 repeated header, from line 12." in report
    assert "Read as missing: 'NA'." in report


def test_an_empty_cell_in_a_single_column_is_a_gap(read):
    reading = read('X\nh\n\nt\n""\n\n\n')
    assert reading.data.column("X").tolist() == [0, -1, 1, -1]
    assert reading.lines.tolist() == [2, 3, 4, 5]


def test_a_hidden_variable_needs_no_column_and_uses_none(read):
    expected = pgm.hide(DATA, variables=["Dose"])
    assert read(CLEAN.replace("Dose", "Other"), FARM, hidden="Dose").data == expected
    reading = read(CLEAN, FARM, hidden=["Dose"])
    assert (reading.data, reading.ignored) == (expected, {"Dose": "is declared hidden"})
    assert read(CLEAN, hidden={"H": 3}).data.states("H") == ("s1", "s2", "s3")
    with pytest.raises(pgm.PgmError, match=r"not in the network. Did you mean 'Dose'"):
        read(CLEAN, FARM, hidden=["Dos"])


def test_found_states_are_sorted_and_only_two_marks_mean_missing(read):
    reading = read("A,B,G\nNA,10,Aa\nNone,9,AA\n?,09,aa\nEU,,AA\n")
    assert reading.data.domain == {
        "A": ("EU", "NA", "None"),
        "B": ("09", "9", "10"),
        "G": ("AA", "Aa", "aa"),
    }
    assert reading.data.n_missing == 2
    assert "  A: EU, NA, None" in reading.report()
    assert "A: 'NA' was kept as a state" in reading.doubts[0]


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        (HEADER + "drry,Åland,1\n" + BODY * 2, "'drry' occurs once .* a slip for 'dry'"),
        (CLEAN + "Source: a survey,,\n", "'Source: a survey' is only in the last row"),
    ],
)
def test_a_doubtful_state_is_named(tmp_path, text, doubt):
    (tmp_path / "d.csv").write_text(text, encoding="utf-8")
    with pytest.warns(UserWarning, match=doubt):
        assert len(pgm.read_data(tmp_path / "d.csv")) == 15


@pytest.mark.parametrize("n", [30, 3000])
def test_ids_and_measurements_are_named_and_left_out(n):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "patient": [f"P{i}" for i in range(n)],
            "weight": rng.normal(70, 9, n).round(1),
            "blank": None,
            "grade": rng.integers(1, 6, n),
        }
    )
    with pytest.warns(
        UserWarning, match="(?s)patient .* an id.*weight .* continuous.*blank .* empty"
    ):
        assert pgm.read_data(frame).variables == ("grade",)
    with pytest.raises(pgm.PgmError, match="column weight looks like a continuous measurement"):
        read_table(frame, variables=["grade", "weight"])
    kept = pgm.read_data(frame, keep="weight", ignore=["patient", "blank"])
    assert len(kept.states("weight")) == frame.weight.nunique()


def test_a_frame_may_hold_any_types():
    dag = pgm.DAG(
        {"b": ["FALSE", "TRUE"], "f": ["0", "1"], "s": ["None", "nan"], "3": ["0.1", "2"]}
    )
    frame = pd.DataFrame(
        {
            "b": [True, False, None],
            "f": [1.0, np.nan, 0.0],
            "s": pd.array(["None", pd.NA, "nan"], dtype="string"),
            3: np.array([0.1, 2, np.nan], np.float32),
        }
    )
    codes = [[1, 1, 0, 0], [0, -1, -1, 1], [-1, 0, 1, -1]]
    assert pgm.read_data(frame, dag).codes.tolist() == codes
    assert pgm.read_data(frame.set_index("f"), dag).codes.tolist() == codes
    with pytest.raises(pgm.PgmError, match="row 1, column b: 'maybe'"):
        pgm.read_data(frame.assign(b=[True, "maybe", False]), dag)


def test_a_frame_keeps_its_categories_and_its_empty_rows():
    data = pgm.Dataset({"X": ["low", "never", "high"]}, [[2], [-1], [0], [-1]])
    assert pgm.read_data(data.to_frame()) == data


@st.composite
def datasets(draw):
    awkward = st.sampled_from(["?", "NA", "=1+1", "'=1", "-1", "01", "1", "1.0", "#N/A", "TRUE"])
    letter = st.characters(exclude_categories=["Cc", "Cs", "Cn"]) | st.sampled_from("\"',;|\t\n =@")
    label = awkward | st.text(letter, min_size=1, max_size=4).filter(str.strip)
    names = draw(st.lists(label, min_size=1, max_size=3, unique=True))
    states = {x: draw(st.lists(label, min_size=1, max_size=4, unique=True)) for x in names}
    case = st.tuples(*(st.integers(-1, len(states[x]) - 1) for x in names))
    return pgm.Dataset(states, draw(st.lists(case, min_size=1, max_size=5)))


@given(st.integers(0, 10_000))
def test_a_header_on_the_first_line_is_never_taken_for_a_title(tmp_path_factory, seed):
    rng, path = np.random.default_rng(seed), tmp_path_factory.getbasetemp() / "random.csv"
    width, n = rng.integers(2, 6), rng.integers(1, 30)
    cells = rng.choice(["a", "b c", "d;e", "f|g", "h", ""], (n, width), p=rng.dirichlet([0.5] * 6))
    cells[-1], names = "a", [f"X{j}" for j in range(width)]
    rows = [",".join(row) + "\n" * rng.choice([1, 1, 2]) for row in [names, *cells]]
    path.write_text("".join(rows))
    frame = read_table(path).data.to_frame().astype(object).fillna("")
    assert list(frame) == names
    assert frame.to_numpy().tolist() == [row for row in cells.tolist() if any(row)]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@given(data=datasets())
def test_a_written_table_reads_back_whatever_the_names(tmp_path_factory, suffix, data):
    path = tmp_path_factory.getbasetemp() / f"round-trip{suffix}"
    pgm.write_data(data, path)
    assert pgm.read_data(path, data) == data


def test_a_written_csv_holds_no_formula(tmp_path):
    states = ["-1", "+", "+A1", "-2+3", "=1+1", "@SUM(A1)"]
    data = pgm.Dataset({"=X": states}, [[code] for code in range(6)])
    pgm.write_data(data, tmp_path / "d.csv")
    cells = [row[0] for row in csv.reader((tmp_path / "d.csv").read_text().splitlines())]
    assert cells == ["'=X", "-1", "+", "'+A1", "'-2+3", "'=1+1", "'@SUM(A1)"]
    assert read_table(tmp_path / "d.csv", keep="=X").data == data


def test_what_a_table_cannot_hold_is_not_written(tmp_path):
    with pytest.raises(pgm.PgmError, match="weights"):
        pgm.write_data(pgm.Dataset(FARM, [[0, 0, 0]], weights=[2]), tmp_path / "d.csv")
    with pytest.raises(pgm.PgmError, match=r"ends in .csv, .tsv or .xlsx"):
        pgm.write_data(DATA, tmp_path / "d.xls")
    assert not list(tmp_path.iterdir())


def test_the_bundled_data_have_their_published_sizes():
    votes, soybean = pgm.load_data("votes"), pgm.load_data("soybean")
    assert (votes.codes.shape, votes.n_missing) == ((435, 17), 392)
    assert np.bincount(votes.column("party")).tolist() == [267, 168]
    assert (soybean.codes.shape, len(soybean.states("disease"))) == ((683, 36), 19)


def test_the_bundled_networks_have_their_published_sizes():
    sizes = {}
    for name in ["alarm", "asia", "sachs"]:
        network = pgm.load_network(name)
        free = sum(cpd[..., 1:].size for cpd in network.cpds.values())
        sizes[name] = len(network.variables), len(network.dag.arcs), free
    assert sizes == {"alarm": (37, 46, 509), "asia": (8, 8, 18), "sachs": (11, 17, 178)}
    with pytest.raises(pgm.PgmError, match="Did you mean 'alarm'"):
        pgm.load_network("alram")


def test_bundled_data_load_without_pandas():
    code = "import sys, pgmlearn; pgmlearn.load_data('votes'); sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
