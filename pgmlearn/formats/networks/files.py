"""Reading and writing network files, whatever their format."""

import re
from pathlib import Path

from pgmlearn.errors import PgmError
from pgmlearn.formats.networks.arcs import Parents, parse_arcs
from pgmlearn.formats.networks.bif import BLANK, format_bif, parse_bif
from pgmlearn.formats.networks.gaussian import format_gaussian, parse_gaussian
from pgmlearn.formats.networks.genie import parse_genie
from pgmlearn.formats.networks.hugin import parse_hugin
from pgmlearn.formats.networks.uai import parse_uai
from pgmlearn.formats.networks.xmlbif import format_xmlbif, parse_xmlbif
from pgmlearn.formats.text import FilePath, format_suffix, read_text, write_lines
from pgmlearn.model.gaussian import GaussianNetwork
from pgmlearn.model.network import BayesianNetwork, checked_network

Model = BayesianNetwork | GaussianNetwork | Parents

XML_ENDINGS = (".xml", ".xmlbif", ".bifxml")
# How each format begins, after any comments. A list of arcs may begin with the same words.
OPENING = re.compile(rf"(?:{BLANK.pattern}[%#][^\n]*+)*+{BLANK.pattern}")
READERS = {
    r"(?i:(?:network|variable)\b[^{;>→]{0,500}\{|probability\s*\()": parse_bif,
    r"(?:net|(?:discrete\s+)?node\s+\w+|class\s+\w+)\s*(?:%.*\s*)?\{": parse_hugin,
    r"(?:BAYES|MARKOV)\s*(?:#.*\s*)?\d+\s*(?:#.*\s*)?\d": parse_uai,
    r"(?s:<[?!].{0,5000}?)?<smile\b": parse_genie,
    r"<": parse_xmlbif,
}
BY_NAME = {".bif": parse_bif, ".net": parse_hugin, ".uai": parse_uai, ".xdsl": parse_genie}
OTHER_FORMATS = {".dne": "Netica", ".dsc": "MSBN"}


def read_network(path: FilePath) -> BayesianNetwork:
    """Read a BIF, XMLBIF, Hugin, GeNIe or UAI file, gzipped or not. The content tells which."""
    model, name = read_model(path), Path(path).name
    if isinstance(model, GaussianNetwork):
        raise PgmError(f"{name} is a Gaussian network, not a discrete one. Use pgm.read_gaussian.")
    if not isinstance(model, BayesianNetwork):
        raise PgmError(
            f"{name} is not a network file. If it is a list of arcs, it has no "
            "probabilities yet: `pgmlearn fit` learns them from data."
        )
    return model


def read_gaussian(path: FilePath) -> GaussianNetwork:
    """Read what `write_gaussian`, or pgmpy's `LinearGaussianBayesianNetwork.save`, wrote."""
    return parse_gaussian(read_text(path), Path(path).name)


def read_arcs(path: FilePath) -> Parents:
    """{variable: parents} from a list of arcs, or from a network file."""
    return graph_of(read_model(path))


def graph_of(model: Model) -> Parents:
    """{variable: parents}."""
    return model if isinstance(model, dict) else {x: model.parents(x) for x in model.variables}


def read_model(path: FilePath) -> Model:
    """A network of either kind or, if the file is a list of arcs, {variable: parents}."""
    name, suffix = Path(path).name, format_suffix(path)
    text = read_text(path)
    if not text.strip():
        raise PgmError(f"{name} is empty.")
    start = OPENING.match(text).end()  # type: ignore[union-attr]
    for beginning, parse in READERS.items():
        if re.compile(beginning).match(text, start):
            return parse(text, name)
    if suffix == ".json" and '"cpds"' in text:  # other JSON may be a list of arcs
        return parse_gaussian(text, name)
    if suffix in OTHER_FORMATS:
        raise PgmError(f"{name} is in the {OTHER_FORMATS[suffix]} format. Save it as BIF or .net.")
    return BY_NAME[suffix](text, name) if suffix in BY_NAME else parse_arcs(text, name)


def write_network(network: BayesianNetwork, path: FilePath) -> None:
    """Write .bif, or XMLBIF for .xml, all or nothing. The file reads back exactly."""
    check_network_path(path, numeric=False)
    write = format_xmlbif if format_suffix(path) in XML_ENDINGS else format_bif
    write_lines(path, write(checked_network(network)))


def write_gaussian(network: GaussianNetwork, path: FilePath) -> None:
    """Write a .json file, all or nothing. It reads back exactly."""
    check_network_path(path, numeric=True)
    if not isinstance(network, GaussianNetwork):
        raise PgmError(f"Expected a GaussianNetwork, not {network!r}.")
    write_lines(path, format_gaussian(network))


def check_network_path(path: FilePath, numeric: bool | None = None) -> None:
    """Refuse a name that does not suit this kind of network or, for None, either kind."""
    suffix, refusal = format_suffix(path), f"Cannot write {Path(path).name}:"
    if numeric and suffix != ".json":
        raise PgmError(
            f"{refusal} the variables are numeric, and a Gaussian network's name ends in .json."
        )
    if numeric is False and suffix == ".json":
        raise PgmError(
            f"{refusal} the variables were read as discrete, and such a network's name ends in "
            ".bif or .xml. For a Gaussian network, read them as numbers (--numeric)."
        )
    if suffix not in ("", ".bif", ".json", *XML_ENDINGS):
        raise PgmError(f"{refusal} a network's name ends in .bif or .xml.")
