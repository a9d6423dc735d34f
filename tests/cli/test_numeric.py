"""`fit` and `structure` on numeric columns, as people save them, and the file that they write."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import pgmlearn as pgm
from pgmlearn import learn
from pgmlearn.cli import main
from pgmlearn.model.measurements import real_domain

DAG = pgm.DAG(real_domain(["rain", "sun", "crop"]), {"crop": ["rain", "sun"]})
TRUTH = pgm.GaussianNetwork(DAG, {"rain": (5, [], 1), "sun": (9, [], 4), "crop": (1, [2, -1], 1)})
FRAME = pd.DataFrame(TRUTH.sample(150, rng=0).values.round(3), columns=DAG.variables)
FITTED = learn.fit_gaussian(DAG, pgm.Measurements(FRAME.columns, FRAME))
SOIL, PEST = np.resize(["clay", "sand"], 150), np.resize([0, 0, 1], 150)
ARCS = "rain,sun->crop"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, frame=FRAME, **how):
        frame.to_csv("farm.csv", index=False, **how)
        return CliRunner().invoke(main, line.split()).output

    return run


@pytest.mark.parametrize("how", [{}, {"sep": ";", "decimal": ","}, {"decimal": ","}, {"sep": "\t"}])
@pytest.mark.parametrize("command", [f"fit {ARCS}", "structure --restarts 3"])
def test_both_commands_write_the_least_squares_network(run, command, how):
    untidy = FRAME.assign(plot=np.arange(150) * 3, soil=SOIL, year=2020, note="")
    assert "Wrote farm.json" in run(f"{command} farm.csv -o farm.json", untidy, **how)
    assert pgm.read_gaussian("farm.json") == FITTED


def test_the_file_gives_its_graph_to_another_fit(run):
    pgm.write_gaussian(TRUTH, "old.json")
    assert pgm.read_gaussian("old.json") == TRUTH
    assert pgm.formats.read_arcs("old.json")["crop"] == ("rain", "sun")
    assert "as numbers" in run("fit old.json farm.csv -o new.json", FRAME.round())
    assert "is a Gaussian network" in run("sample old.json -n 5 -o cases.csv")


def test_a_mixed_file_stays_discrete_unless_asked(run):
    mixed = FRAME.assign(soil=SOIL, pest=PEST)
    assert "add --numeric" in run("structure farm.csv -o farm.bif", mixed)
    assert pgm.read_network("farm.bif").variables == ("soil", "pest")
    assert "soil: it does not hold numbers" in run("structure farm.csv --numeric -o a.json", mixed)
    assert pgm.read_gaussian("a.json").variables == ("rain", "sun", "crop", "pest")


@pytest.mark.parametrize(
    ("line", "frame", "message"),
    [
        ("fit soil->crop", FRAME.assign(soil=SOIL), "cannot mix states and numbers"),
        ("fit --numeric soil->crop", FRAME.assign(soil=SOIL), "line 2, column soil: 'clay' is not"),
        ("structure", FRAME.replace(FRAME.sun[3], np.nan), "line 5, column sun: a value is miss"),
        ("structure --missing -99", FRAME.replace(FRAME.sun[3], -99), "line 5, column sun: a val"),
        ("structure", FRAME.replace(FRAME.sun[3], "<0.1"), "line 5, column sun: '<0.1' is not a"),
        ("structure", FRAME.replace(FRAME.sun[3], np.inf), "'inf' is not a number"),
        ("structure", FRAME.assign(both=FRAME.rain + FRAME.sun), "collinear"),
        (f"fit {ARCS}", FRAME.assign(sun=4.5), "sun has the same value in every case"),
        (f"fit {ARCS}", FRAME[:3], "needs at least 4 cases, and there are 3"),
        (f"fit {ARCS} --ess 5", FRAME, "--ess is for discrete variables"),
        (f"fit {ARCS} --method em", FRAME, "--method is for discrete variables"),
        (f"fit {ARCS} --numeric --hidden sun", FRAME, "--hidden is for discrete variables"),
        ("structure --score bdeu", FRAME, "bic or loglik"),
        ("structure", FRAME.set_axis([1.5, 2.25, 7], axis=1), "has no header"),
        ("structure", pd.DataFrame({"soil": SOIL, "pest": PEST}), "read as discrete"),
    ],
)
def test_a_refusal_names_its_cause(run, line, frame, message):
    assert message in run(f"{line} farm.csv -o farm.json", frame)
    assert not Path("farm.json").exists()


def test_a_gaussian_network_is_not_called_bif(run):
    assert "ends in .json" in run(f"fit {ARCS} farm.csv -o farm.bif")


@pytest.mark.parametrize(
    ("cells", "beside", "expected"),
    [
        (["1,234", "2,5"], "7", [1.234, 2.5]),
        (["1,234", "2.5"], "7", [1234, 2.5]),
        (["1.234", "1.234,5"], "7", [1234, 1234.5]),
        (["1.234", "2.500"], "0.5", [1.234, 2.5]),
        (["1.234", "2.500"], "7", None),
        (["1,234", "2,500"], "0,5", [1.234, 2.5]),
        (["1 234", "−2e-3"], "7", [1234, -0.002]),
        (["(1.5)", "2.5-"], "7", [-1.5, -2.5]),
        (["1,234", "987"], "7", None),
        (["1.234", "987"], "7", None),
    ],
)
def test_a_number_follows_its_neighbours_or_is_refused(tmp_path, cells, beside, expected):
    (path := tmp_path / "a.csv").write_text(
        "x;y\n" + "".join(f"{x};{beside}\n" for x in cells), "utf-8"
    )
    if expected is None:
        with pytest.raises(
            pgm.PgmError, match=r"line 2, column x: '1.234' could be 1.2340 or 1234"
        ):
            pgm.read_measurements(path, ["x", "y"])
    else:
        assert pgm.read_measurements(path, ["x", "y"]).column("x").tolist() == expected


def test_three_places_are_decimals_unless_the_file_hints_at_a_decimal_comma(tmp_path):
    (path := tmp_path / "a.tsv").write_text("x\ty\n36.630\t80\n33.405\t75\n")
    assert pgm.read_measurements(path, ["x"]).column("x").tolist() == [36.63, 33.405]
    path.write_text('x,tags\n36.630,"1,2"\n33.405,3\n')
    assert pgm.read_measurements(path, ["x"]).column("x").tolist() == [36.63, 33.405]
    path.write_text("x\ty\n36.630\t80,2\n33.405\t75\n")
    assert pgm.read_measurements(path, ["x", "y"]).column("x").tolist() == [36630, 33405]
    with pytest.raises(pgm.PgmError, match=r"could be 36\.6300 or 36630"):
        pgm.read_measurements(path, ["x"])


def test_the_column_that_cannot_be_read_is_the_one_that_is_named(run):
    frame = FRAME.assign(crop=FRAME.crop.map("${:.4f}".format))
    assert "column crop: '$" in run(f"fit {ARCS} farm.csv -o farm.json", frame)
    said = run(f"fit {ARCS} farm.csv --ignore crop -o farm.json", frame)
    assert "crop is in the graph" in said


def test_a_nul_in_a_frame_does_not_shift_the_cases():
    with pytest.raises(pgm.PgmError, match=r"row 1, column x: .* is not a number"):
        pgm.read_measurements(pd.DataFrame({"x": ["1.5", "2\x003", "4.5"]}))


def test_frames_workbooks_long_files_and_totals_give_the_same_numbers(tmp_path):
    assert np.array_equal(pgm.read_measurements(FRAME).values, FRAME)
    totals = pd.concat([FRAME.assign(field="a"), FRAME.sum().to_frame().T.assign(field="Total")])
    totals.to_excel(tmp_path / "a.xlsx", index=False)
    assert np.array_equal(pgm.read_measurements(tmp_path / "a.xlsx", ignore="field").values, FRAME)
    long = TRUTH.sample(40_000, rng=0)
    pd.DataFrame(long.values, columns=long.variables).to_csv(tmp_path / "long.csv")
    assert np.array_equal(pgm.read_measurements(tmp_path / "long.csv").values, long.values)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"variance": [4.0]', '"variance": [NaN]', "variance of sun"),
        ('"variance": [4.0]', '"sd": [2.0]', "lacks 'variance'"),
        ('["sun", "crop"]]', '["crop", "sun"]]', "disagree about"),
        ('"sun": [-1.0]', '"moon": [-1.0]', "moon, which is not its parent"),
        ("]}}", "", "not a Gaussian network in JSON"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, old, new, message):
    pgm.write_gaussian(TRUTH, path := tmp_path / "a.json")
    path.write_text(json.dumps(json.loads(path.read_text())).replace(old, new))
    with pytest.raises(pgm.PgmError, match=message):
        pgm.read_gaussian(path)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_pgmpy_reads_our_file_and_we_read_its(tmp_path):
    from pgmpy.models import LinearGaussianBayesianNetwork

    pgm.write_gaussian(FITTED, tmp_path / "ours.json")
    peer = LinearGaussianBayesianNetwork.load(str(tmp_path / "ours.json"))
    peer.save(str(tmp_path / "theirs.json"))
    back, data = pgm.read_gaussian(tmp_path / "theirs.json"), pgm.read_measurements(FRAME)
    assert back.log_likelihood(data) == pytest.approx(peer.log_likelihood(FRAME))
    assert back.log_likelihood(data) == pytest.approx(FITTED.log_likelihood(data))
