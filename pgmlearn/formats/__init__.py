"""Networks and tables of cases, to and from files."""

from pgmlearn.formats.networks.files import read_arcs, read_network, write_network
from pgmlearn.formats.tables.reading import Reading, read_data, read_table
from pgmlearn.formats.tables.writing import write_data

__all__ = [
    "Reading",
    "read_arcs",
    "read_data",
    "read_network",
    "read_table",
    "write_data",
    "write_network",
]
