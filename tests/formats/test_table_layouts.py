"""R's tables, rows of units, and long files that are split in bulk."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pgmlearn as pgm
from pgmlearn.formats import read_table
from pgmlearn.formats.tables import bulk, delimited, numbers

FARM = pgm.DAG({"Area": ["EU", "NA", "far NA east"], "Dose": ["1", "2"]})
CASES = pgm.Dataset(FARM, [[0, 0], [1, -1], [-1, 1], [2, 1], [-1, -1], [1, 0]])
FROM_R = [['"EU"', "1"], ['"NA"', "NA"], ["NA", "2"], ['"far NA east"', "2"], ["NA", "NA"]]
FROM_R += [['"NA"', "1"]]


def read(folder, text, network=None):
    (folder / "data.txt").write_text(text, encoding="utf-8")
    return read_table(folder / "data.txt", network)


@pytest.mark.parametrize("network", [None, FARM])
@pytest.mark.parametrize("mark", " \t,;")
@pytest.mark.parametrize("corner", [None, [], ['""']], ids=["no names", "table", "csv"])
def test_only_a_bare_na_is_a_gap_in_a_table_from_r(tmp_path, network, mark, corner):
    rows = [[f'"{i + 1}"'] * (corner is not None) + row for i, row in enumerate(FROM_R)]
    lines = [[*(corner or []), '"Area"', '"Dose"'], *rows]
    reading = read(tmp_path, "".join(mark.join(line) + "\n" for line in lines), network)
    found, expected = (x.to_frame().astype(object).fillna("") for x in (reading.data, CASES))
    assert found.equals(expected)
    assert reading.lines.tolist() == list(range(2, 8))


def test_a_table_from_r_without_quotes(tmp_path):
    data = read(tmp_path, "A B\n1 x NA\n2 y u\n3 NA v\n").data
    assert data == pgm.Dataset({"A": ["x", "y"], "B": ["u", "v"]}, [[0, -1], [1, 0], [-1, 1]])


def test_a_forgotten_heading_is_not_taken_for_row_names(tmp_path):
    with pytest.raises(pgm.PgmError, match="Give every column a name"):
        read(tmp_path, "id,A\n1,x,u\n2,y,v\n3,x,v\n")


BODY = "EU,1,70.5\nNA,2,61.2\nEU,2,70.5\nNA,1,61.2\n" * 3


@pytest.mark.parametrize("network", [None, FARM])
@pytest.mark.parametrize("units", [",mg,kg", "-,(mg),[kg]", ",,kg", "name,mg/kg,1/s", "(code),,"])
def test_a_row_of_units_is_skipped_and_reported(tmp_path, network, units):
    reading = read(tmp_path, f"Area,Dose,Weight\n{units}\n{BODY}", network)
    assert reading.data == read(tmp_path, f"Area,Dose,Weight\n{BODY}", network).data
    assert "line 2, which looks like units" in reading.doubts[0]


def test_a_rare_first_case_is_kept(tmp_path):
    network, text = pgm.DAG({"Dose": ["trace", "1", "2"]}), "Dose\ntrace\n" + "1\n2\n" * 6
    assert len(read(tmp_path, text, network).data) == 13
    reading = read(tmp_path, "Area\nregion\n" + "EU\nAsia\n" * 6)
    assert len(reading.data) == 13 and "a row of units?" in reading.doubts[0]


ODD_LINES = ["", ",,", " , ,", "A,B,C", "x,u", "x,u,1,", "x,u,1,2", '"x,y",u', '"x,y",u,1']
ODD_LINES += ['"x\ny",u,1', '"x,u,1', ' x , "u",1.0', "?,,", "NA,None,01", "é,u,1", "'=x,u,1"]
ODD_LINES += ['"x","u",""', '"",,', 'x"y,u,1', f"{'x' * 70},u,1", "abcdefghi,u,1", "abcdefghj,u,1"]
ODD_LINES += [",\t,", '" ",,', "\N{NO-BREAK SPACE},,"]
ODD_LINES += ["x, u, 1", "x,  u,1", 'x, "u", 1', '"x, y",1', "x, ,1", '"x\n\n",u,1']


@pytest.mark.parametrize("sample", [4, 200], ids=["cells differ", "cells repeat"])
@given(st.dictionaries(st.integers(0, 399), st.sampled_from(ODD_LINES), max_size=3), st.booleans())
def test_reading_in_bulk_changes_nothing(tmp_path_factory, sample, odd, ends_in_newline):
    lines = [odd.get(i, f"{'xy'[i % 2]},{'uvw'[i % 3]},{i % 5}") for i in range(400)]
    text = "\n".join(["A,B,C", *lines]) + "\n" * ends_in_newline

    def outcome(piece_length, read_in_bulk):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(delimited, "MAX_LINE_LENGTH", piece_length)
            patch.setattr(bulk, "SAMPLE", sample)
            patch.setattr(delimited, "read_in_bulk", read_in_bulk)
            try:
                reading = read(tmp_path_factory.getbasetemp(), text)
            except pgm.PgmError as error:
                return str(error)
        return reading.data, reading.lines.tolist(), reading.report()

    assert outcome(500, delimited.read_in_bulk) == outcome(1_000_000, lambda *_: None)


ODD_NUMBERS = [
    "",
    " ",
    "?",
    "nan",
    "inf",
    "1e999",
    "1_0",
    "0x10",
    "#1",
    "1 2",
    "1 234",
    "−2",
    "(3)",
]
ODD_NUMBERS += ["1,234", "1.234", "2,5", "2.5", "1.234,5", "+.5", "5,", "-0", "1E-5", '"7"', "7 "]
ODD_NUMBERS += ["0.1234567890123456789", "9007199254740993", "(3)", "Total", '"7\n"']


@given(
    st.sampled_from(["{}", "{}.25", "{},25", "{}.125", "{},125", "0.{}e-3"]),
    st.dictionaries(st.sampled_from([5, 150, 298, 299]), st.sampled_from(ODD_NUMBERS), max_size=2),
)
def test_reading_numbers_in_bulk_changes_nothing(tmp_path_factory, form, odd):
    path = tmp_path_factory.getbasetemp() / "numbers.csv"
    lines = [f"{odd.get(i, form.format(i * 7 % 311))};{i * 5 % 307}\n" for i in range(300)]
    path.write_text("".join(["x;y\n", *lines]), encoding="utf-8")

    def outcome():
        try:
            reading = read_table(path, variables=["x", "y"], numeric=True)
        except pgm.PgmError as error:
            return str(error)
        return reading.data.values.tobytes(), reading.lines.tolist(), reading.report()

    quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "read_in_bulk", lambda *_: None)
        patch.setattr(numbers, "_plain_numbers", lambda *_: None)
        assert quick == outcome()


def test_the_earliest_of_several_faults_in_a_long_file_is_named(tmp_path):
    text = "Area,Dose\n" + "EU,1\n" * 150 + "EU,9\nMars,1\nEU,3\n"
    with pytest.raises(pgm.PgmError, match="line 152, column Dose: '9'"):
        read(tmp_path, text, FARM)


@pytest.mark.parametrize(
    ("first", "x"), [(".25,-.5", 0.25), ("−2.5,−1", -2.5), ("(2.5),(1.5)", -2.5), ("２,３", 2)]
)
def test_a_first_case_is_not_taken_for_units(tmp_path, first, x):
    (path := tmp_path / "t.csv").write_text(
        f"x,y\n{first}\n.3,.7\n.1,.9\n.7,.1\n", encoding="utf-8"
    )
    assert pgm.read_measurements(path, ["x", "y"]).column("x").tolist() == [x, 0.3, 0.1, 0.7]


def test_a_retyped_state_shows_that_a_row_is_a_case(tmp_path):
    (path := tmp_path / "t.csv").write_text("A,note\nY,(late)\ny,\nn,\nn,\n")
    assert pgm.read_data(path, pgm.DAG({"A": ["y", "n"]})).column("A").tolist() == [0, 0, 1, 1]


def test_units_are_reported_when_the_variables_are_named(tmp_path):
    (path := tmp_path / "t.csv").write_text("x,y\nkg,cm\n3,7\n1,9\n7,1\n")
    with pytest.warns(UserWarning, match="looks like units"):
        assert len(pgm.read_measurements(path, ["x"])) == 3


@pytest.mark.parametrize("cases", [30, 1334, 5000])
@pytest.mark.parametrize(
    "statistics",
    [
        ["sum"],
        ["sum", "mean"],
        ["mean", "std"],
        ["std", "var", "mean"],
        ["min", "max", "sum"],
        None,
    ],
)
def test_last_rows_of_statistics_are_no_cases(tmp_path, cases, statistics):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(cases, 2)), columns=["x", "y"])
    summary = frame.agg(statistics) if statistics else frame.describe()
    pd.concat([frame, summary]).to_csv(tmp_path / "t.csv")
    assert np.array_equal(pgm.read_measurements(tmp_path / "t.csv").values, frame)


@pytest.mark.parametrize("total", ["", "Total,4.5\n"])
def test_a_last_case_may_be_called_max(tmp_path, total):
    (path := tmp_path / "t.csv").write_text(f"name,x\nAda,1.5\nMin,2.5\nMax,0.5\n{total}")
    assert len(pgm.read_measurements(path, ["x"])) == 3


@pytest.mark.parametrize(
    "labels",
    [
        ["Mean", "StDev", "N"],
        ["N", "Mean", "Std. Dev.", "Minimum", "Maximum"],
        ["Min", "Max", "Mean:"],
        ["Median", "Avg", "S.E."],
        ["count", "mean", "std", "min", "2.5%", "max"],
    ],
)
def test_statistics_as_people_label_them_are_no_cases(tmp_path, labels):
    names = [f"plot {i}" for i in range(20)] + labels
    cases = np.sqrt(np.arange(20))
    frame = pd.DataFrame({"x": [*cases, *[cases.mean()] * len(labels)]}, names)
    frame.to_csv(tmp_path / "t.csv")
    for source in (tmp_path / "t.csv", frame, frame.rename_axis("name"), frame.reset_index()):
        assert np.array_equal(pgm.read_measurements(source, ["x"]).values, frame[:20])


@pytest.mark.parametrize("names", ["E W S N", "1% 5% 10% 20%", "OR PA SC SD", "Q2 Q4 Q1 Q3"])
def test_cases_with_short_names_are_kept_above_a_total(names):
    frame = pd.DataFrame({"x": [1.5, 0.5, 2.5, 1.0, 5.5]}, [*names.split(), "Total"])
    assert pgm.read_measurements(frame).column("x").tolist() == [1.5, 0.5, 2.5, 1.0]


def test_numbers_tell_a_total_from_a_case_of_that_name(tmp_path):
    (path := tmp_path / "t.csv").write_text("name,x\nAda,1.5\nBo,2.5\nMean,2\nKurtosis,0.5\n")
    assert pgm.read_measurements(path, ["x"]).column("x").tolist() == [1.5, 2.5]
    path.write_text("firm,x\nShell,1.5\nBP,2.5\nTotal,2\nEni,0.5\n")
    with pytest.warns(UserWarning, match="marked 'Total' was read as a case"):
        assert pgm.read_measurements(path, ["x"]).column("x").tolist() == [1.5, 2.5, 2, 0.5]
    path.write_text("rating,x\nGood,1.5\nGood,2.5\nAverage,3\n")
    with pytest.warns(UserWarning, match="Skipped line 4, which is marked 'average'"):
        pgm.read_measurements(path, ["x"])


@pytest.mark.parametrize("second", ["-2.5", "-2.500"])
def test_a_total_of_negative_numbers_to_three_places_is_no_case(tmp_path, second):
    (path := tmp_path / "t.csv").write_text(
        f"name,x\nAda,-1.234\nBo,{second}\nCy,5.111\nTotal,1.377\nKurtosis,0.123\n"
    )
    assert pgm.read_measurements(path, ["x"]).column("x").tolist() == [-1.234, -2.5, 5.111]


def test_a_mark_for_a_gap_is_found_in_single_precision():
    frame = pd.DataFrame({"x": [1.5, -99.9, 2.5]}, dtype="float32")
    with pytest.raises(pgm.PgmError, match="row 1, column x: a value is missing"):
        pgm.read_measurements(frame, missing="-99.9")


@pytest.mark.parametrize("kind", ["float64", "float32", "int16", "uint8", "Int64", "Float64"])
def test_a_frame_s_numbers_are_read_as_its_text_would_be(kind):
    frame = pd.DataFrame({"x": [3, 1, 99, 1, 8], "y": [7, 2, 2, 9, 4]}).astype(kind)
    for source in (frame, frame.astype(str)):
        assert pgm.read_measurements(source).column("x").tolist() == [3, 1, 99, 1, 8]
        with pytest.raises(pgm.PgmError, match="row 2, column x: a value is missing"):
            pgm.read_measurements(source, missing=99)
        with pytest.raises(pgm.PgmError, match="row 3, column y: a value is missing"):
            pgm.read_measurements(source.where(frame != 9))


# What R 4 writes for a frame with a gap in its first row, and an odd cell in its last column.
ODD_IN_R = [
    '"A" "B"\n"Mazda RX4" NA 1\n"Mazda RX4 Wag" "NA" 2\n',
    '"","A","B"\n"1",NA,2020-01-02 10:30:00\n"2","NA",2020-01-03 11:00:00\n',
    '"";"A";"B"\n"1";NA;1,5e-07\n"2";"NA";2\n',
    '"A","B"\nNA,"two\nlines"\n"NA","one"\n',
    '"A","B"\nNA,"C:\\data\\"\n"NA","a ""b"""\n',
    '"A","B"\nNA,"say \\"hi\\", then go"\n"NA","b"\n',
]


@pytest.mark.parametrize("text", ODD_IN_R)
def test_an_odd_cell_does_not_hide_that_a_table_is_from_r(tmp_path, text):
    data = read(tmp_path, text).data
    assert data.states("A") == ("NA",) and data.column("A").tolist() == [pgm.MISSING, 0]


@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize("layout", ["a b T", "T a b", "a A b B", "a A b B T"])
def test_totals_are_known_by_their_numbers(tmp_path, layout, width):
    a, b = np.split(np.random.default_rng(0).uniform(50, 99, (45, width)), [5])
    parts = {"a": a, "b": b, "A": a.sum(0), "B": b.sum(0), "T": a.sum(0) + b.sum(0)}
    frame = pd.DataFrame(np.vstack([parts[x] for x in layout.split()])).add_prefix("x").round(2)
    frame.to_csv(tmp_path / "t.csv", index=False)
    reading = read_table(tmp_path / "t.csv", numeric=True)
    assert np.array_equal(reading.data.values, np.vstack([a, b]).round(2))
    assert np.array_equal(frame.to_numpy()[reading.lines - 2], reading.data.values)
    assert "the sums of other lines" in reading.doubts[0]


@pytest.mark.parametrize("width", [1, 2, 8])
def test_cases_are_not_taken_for_totals_by_chance(width):
    rng = np.random.default_rng(0)
    for cases in [10, 100, 3000] * 20:
        normal = rng.normal(size=(cases, width))
        counts = rng.negative_binomial(1, 0.4, (max(cases, 100), width))
        for values in (normal.round(1), np.exp(2 * normal), counts):
            frame = pd.DataFrame(values).add_prefix("x")
            assert len(pgm.read_measurements(frame, frame.columns)) == len(values)
