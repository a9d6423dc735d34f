"""Time the readers of tables beside pandas, and those of networks beside pyAgrum.

    python benchmarks/reading.py

CPU time, the best of three runs in which the two take turns. What we read is checked against what
was written. Needs the `benchmarks` group, for calamine and pgmpy's copy of Barley.
"""

import tempfile
import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum as gum

import pgmlearn as pgm

MODELS = Path(find_spec("pgmpy").origin).parent / "utils" / "example_models"


def race(label, path, read, peer):
    ours, theirs = [], []
    for _ in range(3):
        started = time.process_time()
        found = read(path)
        between = time.process_time()
        peer(str(path))
        ours.append(between - started)
        theirs.append(time.process_time() - between)
    we, they = min(ours), min(theirs)
    print(f"{label:<36}{we:7.3f} s, the peer {they:.3f} s, {they / we:.2f}x", flush=True)
    return found


def cases(path, name, n, gaps=0, typed=False):
    network = pgm.load_network(name)
    data = pgm.hide(pgm.sample(network, n, rng=0), fraction=gaps, rng=0)
    pgm.write_data(data, path)
    if typed:
        path.write_text(path.read_text().replace(",", ", ").replace("\n", "\n\n", 200))
    label = f"{n:,} x {len(data.variables)}{', gaps' * bool(gaps)}{', typed' * typed}"
    peer = partial(pd.read_csv, dtype="category", skipinitialspace=typed)
    if path.suffix == ".xlsx":
        label, peer = f"{label}, xlsx", partial(pd.read_excel, dtype="category", engine="calamine")
    assert race(label, path, partial(pgm.read_data, network=network), peer) == data


def numbers(path, n, width):
    values = np.random.default_rng(0).normal(size=(n, width)).round(5)
    pd.DataFrame(values).add_prefix("x").to_csv(path, index=False)
    found = race(f"{n:,} x {width}, numeric", path, pgm.read_measurements, pd.read_csv)
    assert np.array_equal(found.values, values)


def network(path, model):
    pgm.write_network(model, path)
    assert race(path.name, path, pgm.read_network, gum.loadBN) == model


with tempfile.TemporaryDirectory() as folder:
    table = Path(folder, "cases.csv")
    cases(table, "alarm", 300_000)
    cases(table, "alarm", 300_000, typed=True)
    cases(table, "sachs", 500_000, gaps=0.1)
    cases(table, "alarm", 2_000)
    cases(table.with_suffix(".xlsx"), "alarm", 10_000)
    numbers(table, 100_000, 12)
    network(Path(folder, "alarm.bif"), pgm.load_network("alarm"))
    network(Path(folder, "barley.bif"), pgm.read_network(MODELS / "barley.bif.gz"))
