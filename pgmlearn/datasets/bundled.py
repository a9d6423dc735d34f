"""The networks, data sets and pedigrees that come with the package. data/README.md credits each."""

import csv
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.formats.networks.bif import parse_bif
from pgmlearn.formats.pedigrees.people import read_pedigree
from pgmlearn.formats.tables.reading import read_data
from pgmlearn.letters import ALPHABET, HEIGHT, WIDTH, Letters, Word
from pgmlearn.locations import DATA
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.network import BayesianNetwork, Table
from pgmlearn.pedigree import Pedigree


def network_names() -> list[str]:
    """The names that `load_network` knows."""
    return sorted(path.stem for path in (DATA / "networks").glob("*.bif"))


@cache
def load_network(name: str) -> BayesianNetwork:
    """A bundled network: "alarm", "asia", "burglary" or "sachs".

    >>> load_network("alarm")
    <BayesianNetwork 'alarm': 37 variables, 46 arcs>
    """
    path = _find(name, "networks", ".bif", "read_network")
    network = parse_bif(path.read_text(encoding="utf-8"), path.name)
    return BayesianNetwork(network.dag, network.cpds, path.stem)


@cache
def load_data(name: str) -> Dataset:
    """A bundled data set: "college", "soybean" or "votes". The last variable is the class.

    >>> load_data("votes")
    <Dataset: 435 cases, 17 variables, 392 missing cells>
    """
    path = _find(name, "tables", ".json", "read_data")
    states = json.loads(path.read_text(encoding="utf-8"))
    return read_data(path.with_suffix(".csv"), DAG(states))


def pedigree_names() -> list[str]:
    """The bundled pedigrees. Every person in them is invented."""
    return sorted(path.stem for path in (DATA / "pedigrees").glob("*.ped"))


def load_pedigree(name: str) -> Pedigree:
    """A bundled pedigree.

    >>> load_pedigree("nuclear_dominant")
    <Pedigree 'nuclear_dominant': 1 family, 4 people, Marker1 - Disease - Marker3>
    """
    path = _find(name, "pedigrees", ".ped", "read_pedigree")
    return read_pedigree(path, path.with_suffix(".dat"))


@cache
def load_letters() -> Letters:
    """All the handwriting, read-only.

    >>> letters = load_letters()
    >>> letters, letters[0].text
    (<Letters: 6,877 words, 52,152 letters>, 'ommanding')
    >>> letters[letters.folds == 1]
    <Letters: 704 words, 5,375 letters>
    """
    with (DATA / "letters" / "words.csv").open(encoding="ascii", newline="") as file:
        rows = list(csv.DictReader(file))
    _magic, _size, packed = (DATA / "letters" / "pixels.pbm").read_bytes().split(b"\n", 2)
    bits = np.unpackbits(np.frombuffer(packed, np.uint8))
    pixels = bits.reshape(-1, HEIGHT * WIDTH).astype(np.float64)
    labels = np.array([ALPHABET.index(c) for row in rows for c in row["word"]], np.intp)
    pixels.setflags(write=False)
    labels.setflags(write=False)
    ends = np.cumsum([len(row["word"]) for row in rows])[:-1]
    words = map(Word, np.split(pixels, ends), np.split(labels, ends))
    return Letters(words, (int(row["fold"]) for row in rows))


@dataclass(frozen=True, eq=False, repr=False)
class Eruptions:
    """values[m, j] is columns[j] of Old Faithful's eruption m: minutes erupting, then waiting."""

    columns: tuple[str, ...]
    values: Table

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Eruptions: {len(self)}, with {' and '.join(self.columns)} in minutes>"


def load_faithful(unbroken: bool = False) -> Eruptions:
    """Härdle's well-known eruptions, or Azzalini and Bowman's `unbroken` record in time order.

    >>> load_faithful()
    <Eruptions: 272, with duration and wait_after in minutes>
    >>> load_faithful(unbroken=True)
    <Eruptions: 299, with duration and wait_before in minutes>
    >>> load_faithful().values.mean(axis=0).round(2).tolist()
    [3.49, 70.9]
    """
    path = DATA / "faithful" / ("august_1985.csv" if unbroken else "eruptions.csv")
    header, *rows = path.read_text(encoding="ascii").splitlines()
    values = np.loadtxt(rows, delimiter=",")
    values.setflags(write=False)
    return Eruptions(tuple(header.split(",")), values)


def _find(name: str, folder: str, suffix: str, reader: str) -> Path:
    paths = {path.stem: path for path in sorted((DATA / folder).glob(f"*{suffix}"))}
    if str(name).lower() not in paths:
        raise PgmError(
            f"{str(name)!r} is not among the bundled {folder} ({', '.join(paths)})."
            f"{did_you_mean(name, paths)} For a file of your own, use {reader}."
        )
    return paths[name.lower()]
