"""The one way from a table's file, or from a data frame, to its cells."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pgmlearn.errors import PgmError, check_number
from pgmlearn.formats.limits import MAX_CELLS, MAX_RECORDS_BYTES, MAX_TABLE_BYTES
from pgmlearn.formats.tables.delimited import TextPage
from pgmlearn.formats.tables.layout import MOST_SUMMARY_ROWS, Block, Cases, Cells
from pgmlearn.formats.text import FilePath, read_bytes
from pgmlearn.model.memory import chunks

if TYPE_CHECKING:
    import pandas as pd

    from pgmlearn.formats.tables.xlsx import WorkbookPage

FRAME, FRAME_BLOCK = "The data frame", 100_000  # its name in messages, and the rows taken at a time
OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF document",
    b"\x1f\x8b": "packed with gzip, but its name does not end in .gz",
}


def open_page(
    path: FilePath, names: Sequence[str], sheet: str | None = None, records: bool = False
) -> TextPage | WorkbookPage:
    """The text or the sheet that has the headings `names`. It holds cases, or else `records`."""
    limit = MAX_RECORDS_BYTES if records else MAX_TABLE_BYTES
    content, name = read_bytes(path, limit), Path(path).name
    if content.startswith(b"PK\x03\x04"):
        from pgmlearn.formats.tables.xlsx import WorkbookPage

        return WorkbookPage(content, name, names, sheet, 5 * limit)
    for signature, kind in OTHER_FORMATS.items():
        if content.startswith(signature):
            raise PgmError(f"{name} is {kind}. Tables are read from CSV, TSV and xlsx files.")
    if sheet is not None:
        raise PgmError(f"{name} is not a workbook, so it has no sheet {sheet!r}.")
    return TextPage(content, name, names, typed=records)


def frame_cases(frame: pd.DataFrame) -> Cases:
    """The frame's columns, and any named levels of its index. Rows are counted from 0."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise PgmError(f"Data must be a file's path or a DataFrame, not {type(frame).__name__}.")
    check_number(frame.size, MAX_CELLS, "cells", FRAME)
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    table, rows = Cases(FRAME, "row", list(map(str, frame.columns))), np.arange(len(frame))
    parts = chunks(len(frame), FRAME_BLOCK)
    table.blocks = (Block(rows[part], partial(_cells, frame.iloc[part])) for part in parts)
    for j, kind in enumerate(frame.dtypes):
        if isinstance(kind, pd.CategoricalDtype):
            table.categories[j] = list(map(str, kind.categories))
    table.numbers = {j: frame.iloc[:, j] for j, x in enumerate(frame.dtypes) if x.kind in "iuf"}
    table.last_labels = list(map(str, frame.index[-MOST_SUMMARY_ROWS - 1 :]))
    return table


def _cells(frame: pd.DataFrame, j: int) -> Cells:
    """Each cell of a column as text, or None where pandas says that it is missing."""
    column = frame.iloc[:, j]
    if column.dtype == object:  # True equals 1, and factorize would take them for one value
        column = column.map(str, na_action="ignore")
    codes, values = column.factorize()
    return Cells([*map(str, values.array), None], codes)
