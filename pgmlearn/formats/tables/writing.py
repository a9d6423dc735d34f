"""Writing a table of cases, in the format that the file's name asks for."""

from collections.abc import Sequence
from pathlib import Path

from pgmlearn.errors import PgmError, check_number
from pgmlearn.formats.labels import USUAL_MARKS, StateMatcher
from pgmlearn.formats.limits import MAX_CELLS
from pgmlearn.formats.tables.delimited import format_delimited
from pgmlearn.formats.text import FilePath, format_suffix, write_lines
from pgmlearn.model.dataset import MISSING, Dataset
from pgmlearn.wording import listed

SEPARATORS = {".csv": ",", ".txt": ",", "": ",", ".tsv": "\t", ".tab": "\t"}


def write_data(data: Dataset, path: FilePath) -> None:
    """Write cases as .csv, .tsv or .xlsx, all or nothing, with ? for a gap."""
    if not isinstance(data, Dataset):
        raise PgmError(f"Only a Dataset can be written, not {type(data).__name__}.")
    if data.weights is not None and (data.weights != 1).any():
        raise PgmError("These cases have weights, which a table of states would lose.")
    check_writable(path, len(data), len(data.variables))
    # The mark comes last, where MISSING (-1) finds it.
    labels = [[*data.states(x), _gap_mark(data.states(x))] for x in data.variables]
    if separator := SEPARATORS.get(format_suffix(path)):
        write_lines(path, format_delimited(data, labels, separator))
    else:
        from pgmlearn.formats.tables.xlsx import write_workbook

        write_workbook(data, labels, path)


def check_writable(path: FilePath, cases: int, variables: int) -> None:
    """Refuse a file name of no known format, or a table of a size that the format cannot hold."""
    table = f"A table of {cases:,} cases and {variables:,} variables"
    if not variables:
        raise PgmError(f"{table} has nothing to write.")
    check_number(cases * variables, MAX_CELLS, "cells", table)
    if Path(path).suffix.lower() == ".xlsx":
        from pgmlearn.formats.tables.xlsx_sheets import check_workbook_size

        check_workbook_size(cases + 1, variables, (cases + 1) * variables, table)
    elif format_suffix(path) not in SEPARATORS:
        name = Path(path).name
        raise PgmError(f"Cannot write {name}: a table's name ends in .csv, .tsv or .xlsx.")


def _gap_mark(states: Sequence[str]) -> str:
    """A question mark, unless that is one of the states."""
    matcher = StateMatcher(states)
    for mark in filter(None, USUAL_MARKS):
        if matcher.find(mark) == [MISSING]:
            return mark
    raise PgmError(f"The states {listed(states)} leave no mark free for a missing value.")
