"""Tables in Excel workbooks."""

import io
import warnings
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import openpyxl
from defusedxml import DefusedXmlException
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.files import replacing
from pgmlearn.formats.limits import MAX_WORKBOOK_BYTES
from pgmlearn.formats.tables.layout import (
    Cases,
    Edits,
    Row,
    best_named_row,
    blocks_of,
    cases_below,
    find_header,
    preview,
)
from pgmlearn.formats.tables.xlsx_sheets import open_sheets
from pgmlearn.formats.text import FilePath
from pgmlearn.model.dataset import Dataset
from pgmlearn.wording import listed


@contextmanager
def _reading(source: str) -> Iterator[None]:
    """Damage shows up as many kinds of exception, and openpyxl warns of styles that it skips."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (PgmError, MemoryError):
        raise
    except DefusedXmlException:
        raise PgmError(f"{source} declares XML entities, which no spreadsheet does.") from None
    except Exception as error:
        raise PgmError(
            f"{source} is damaged or is not an xlsx workbook ({str(error)[:120]}). "
            "Save the table as xlsx or CSV."
        ) from None


class WorkbookPage:
    """One sheet as rows: that with this `title` or, by default, the one that holds the table."""

    def __init__(
        self, content: bytes, source: str, names: Sequence[str], title: str | None, limit: int
    ) -> None:
        with _reading(source):
            sheets, visible = open_sheets(content, source, min(limit, MAX_WORKBOOK_BYTES))
            if title is not None and title not in sheets:
                choices = f"{listed(sheets)}.{did_you_mean(title, sheets)}"
                raise PgmError(f"{source} has no sheet {title!r}, only {choices}")
            titles = visible if title is None else [title]
            merits = {x: _merit(preview(sheets[x].rows()), names) for x in titles}
            self.best = [x for x in titles if merits[x] == max(merits.values())]
            self.sheet = sheets[self.best[0]]
            self.preview = preview(self.sheet.rows())
        self.content, self.name = content, source
        self.source = f"{source}, sheet {self.best[0]}" if len(sheets) > 1 else source
        self.sheet.source = self.source

    @cached_property
    def _rows(self) -> list[list[str]]:
        with _reading(self.source):
            return [cells for _, cells in self.sheet.rows()]

    def rows(self) -> Iterator[Row]:
        return enumerate(self._rows, 1)

    def cases(self, names: Sequence[str]) -> Cases:
        if len(self.best) > 1 and self.preview:
            raise PgmError(
                f"{self.name} has a table on several sheets: {listed(self.best)}. "
                "Choose one (--sheet, or sheet=)."
            )
        rows = self.rows()  # which finds any formulas and merged cells
        if self.sheet.uncalculated is not None:
            raise PgmError(
                f"{self.source}: cell {self.sheet.uncalculated} holds a formula with no stored "
                "result. Open the workbook in a spreadsheet program and save it."
            )
        line, header = find_header(self.preview, names, self.source)
        if merged := next((x for x, last in self.sheet.merged.items() if last > line), None):
            raise PgmError(
                f"{self.source}: cells {merged} are merged. Give each case its own values."
            )
        # A workbook leaves out empty cells, so a short row is whole, and a value to the right of
        # the last heading is in a column with no name.
        width = max(len(cells) for at, cells in self.preview if at >= line)
        header += [""] * (width - len(header))
        padded = ((at, row and row + [""] * (width - len(row))) for at, row in rows)
        table = cases_below((line, header), self.preview, self.source, "row")
        table.blocks = blocks_of(padded, table)
        return table

    def edited(self, edits: Edits, lines: Collection[int], columns: Collection[int]) -> bytes:
        """The workbook with new numbers, and without these rows and columns."""
        with _reading(self.name):
            book, saved = openpyxl.load_workbook(io.BytesIO(self.content)), io.BytesIO()
        sheet = book[self.best[0]]
        for (line, j), number in edits.items():
            sheet.cell(line, j + 1, round(number, 2))
        for line in sorted(lines, reverse=True):
            sheet.delete_rows(line)
        for j in sorted(columns, reverse=True):
            sheet.delete_cols(j + 1)
        book.save(saved)
        return saved.getvalue()


def _merit(rows: Sequence[Row], names: Sequence[str]) -> tuple[int, bool, bool]:
    is_table = sum(len(cells) > 1 for _, cells in rows) > 1
    return best_named_row(rows, names)[0], is_table, bool(rows)


def write_workbook(data: Dataset, labels: Sequence[Sequence[str]], path: FilePath) -> None:
    """Write one sheet in which every cell is text. `labels[j][code]` is a cell's text."""
    for text in (*data.variables, *(label for column in labels for label in column)):
        if ILLEGAL_CHARACTERS_RE.search(text):
            raise PgmError(f"A workbook cannot hold the control character in {text!r}. Use CSV.")
    with replacing(path) as scratch, scratch.open("wb") as file:
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet("data")
        sheet.freeze_panes = "A2"

        def as_text(text: str) -> Any:
            if not text.startswith(("=", "#")):  # openpyxl's signs of a formula and an error
                return text
            cell = WriteOnlyCell(sheet, text)
            cell.data_type = "s"
            return cell

        sheet.append(list(map(as_text, data.variables)))
        for case in data.codes:
            sheet.append([as_text(x[i]) for x, i in zip(labels, case.tolist(), strict=True)])
        book.save(file)
