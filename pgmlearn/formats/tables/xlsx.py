"""Tables in Excel workbooks."""

import io
import warnings
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any
from xml.sax import ContentHandler, SAXParseException

import openpyxl
from defusedxml import DefusedXmlException, sax
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
from openpyxl.utils import range_boundaries

from pgmlearn.errors import PgmError, TooLargeError, did_you_mean
from pgmlearn.files import replacing
from pgmlearn.formats.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS, check_size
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
from pgmlearn.formats.text import FilePath
from pgmlearn.model.dataset import Dataset
from pgmlearn.wording import listed

EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384
# openpyxl streams rows and shared strings, and holds all other elements in memory together.
MAX_ELEMENTS_HELD = 500_000


class Survey(ContentHandler):
    """One pass over a part of the workbook, for what openpyxl would choke on or hide."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.source, self.held, self.tag = source, 0, ""
        self.cell: Any = {}
        self.merged: list[str] = []
        self.uncalculated: Any = None  # the first cell with a formula and no result

    def startElement(self, name: str, attrs: Any) -> None:
        self.tag = tag = name.rpartition(":")[2]
        self.held = 0 if tag in ("row", "si") else self.held + 1
        if tag in ("c", "extLst"):  # the formulas of an extension belong to no cell
            self.cell = attrs if tag == "c" else {"t": "str"}
        elif tag == "f" and self.cell.get("t") != "str" and self.uncalculated is None:
            self.uncalculated = self.cell  # a text result, though, may well be empty
        elif tag == "mergeCell":
            self.merged.append(attrs.get("ref", "A1:A1"))
        if self.held > MAX_ELEMENTS_HELD:
            raise TooLargeError(
                f"{self.source} has more than {MAX_ELEMENTS_HELD:,} XML elements outside its rows "
                "or in one of them. Save the table as CSV."
            )

    def characters(self, content: str) -> None:
        if self.tag == "v" and self.uncalculated is self.cell:
            self.uncalculated = None


def _surveys(content: bytes, source: str, limit: int) -> dict[str, Survey]:
    """Refuse a workbook that is past a limit or unsafe to parse, and survey each of its parts."""
    archive, tags = zipfile.ZipFile(io.BytesIO(content)), 0
    # zipfile never unpacks more than a part's declared size, so the sum can be trusted.
    check_size(sum(part.file_size for part in archive.infolist()), limit, f"{source}, unpacked,")
    surveys = {name: Survey(source) for name in archive.namelist()}
    # Parsing millions of cells takes minutes, and counting their tags takes a second.
    for name in surveys:
        with archive.open(name) as file:
            while block := file.read(1 << 20):
                tags += block.count(b"<c ")
    check_workbook_size(0, 0, tags, source)
    for name, survey in surveys.items():
        # Pictures are not XML, and openpyxl reports damage to any part that it needs.
        with suppress(SAXParseException), archive.open(name) as file:
            sax.parse(file, survey, forbid_dtd=True)
    return surveys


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
            surveys = _surveys(content, source, min(limit, MAX_WORKBOOK_BYTES))
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, data_only=True, keep_links=False
            )
            if title is not None and title not in book.sheetnames:
                choices = f"{listed(book.sheetnames)}.{did_you_mean(title, book.sheetnames)}"
                raise PgmError(f"{source} has no sheet {title!r}, only {choices}")
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = visible if title is None else [book[title]]
            merits = [_merit(preview(_rows(sheet, source)), names) for sheet in sheets]
            self.best = [sheets[i] for i, merit in enumerate(merits) if merit == max(merits)]
            self.sheet = self.best[0]
            self.survey = surveys[self.sheet._worksheet_path]
            self.merged = {cells: range_boundaries(cells)[3] for cells in self.survey.merged}
        self.content, self.name = content, source
        self.source = f"{source}, sheet {self.sheet.title}" if len(book.worksheets) > 1 else source
        self.preview = preview(self.rows())

    def rows(self) -> Iterator[Row]:
        return _rows(self.sheet, self.source)

    def cases(self, names: Sequence[str]) -> Cases:
        if len(self.best) > 1 and self.preview:
            raise PgmError(
                f"{self.name} has a table on several sheets: {listed(x.title for x in self.best)}. "
                "Choose one (--sheet, or sheet=)."
            )
        if (cell := self.survey.uncalculated) is not None:
            raise PgmError(
                f"{self.source}: cell {cell.get('r', '')} holds a formula with no stored "
                "result. Open the workbook in a spreadsheet program and save it."
            )
        line, header = find_header(self.preview, names, self.source)
        if merged := next((cells for cells, last in self.merged.items() if last > line), None):
            raise PgmError(
                f"{self.source}: cells {merged} are merged. Give each case its own values."
            )
        # A workbook leaves out empty cells, so a short row is whole, and a value to the right of
        # the last heading is in a column with no name.
        width = max(len(cells) for at, cells in self.preview if at >= line)
        header += [""] * (width - len(header))
        padded = ((at, row and row + [""] * (width - len(row))) for at, row in self.rows())
        table = cases_below((line, header), self.preview, self.source, "row")
        table.blocks = blocks_of(padded, table)
        return table

    def edited(self, edits: Edits, lines: Collection[int], columns: Collection[int]) -> bytes:
        """The workbook with new numbers, and without these rows and columns."""
        with _reading(self.name):
            book, saved = openpyxl.load_workbook(io.BytesIO(self.content)), io.BytesIO()
        sheet = book[self.sheet.title]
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


def _rows(worksheet: Any, source: str) -> Iterator[Row]:
    worksheet.reset_dimensions()  # the size that a sheet declares is often wrong
    rows, size = enumerate(worksheet.values, 1), 0
    while True:
        with _reading(source):
            line, values = next(rows, (0, ()))
        if not line:
            return
        size += len(values)
        check_workbook_size(line, len(values), size, source)
        cells = list(map(_text, values))
        while cells and not cells[-1]:
            cells.pop()
        yield line, cells


def check_workbook_size(rows: int, columns: int, cells: int, source: str) -> None:
    """Refuse a table that is too large for a workbook."""
    if rows > EXCEL_ROWS or columns > EXCEL_COLUMNS or cells > MAX_WORKBOOK_CELLS:
        raise TooLargeError(
            f"{source} is past the limit for a workbook of {EXCEL_ROWS:,} rows, {EXCEL_COLUMNS:,} "
            f"columns or {MAX_WORKBOOK_CELLS:,} cells. Use CSV."
        )


def _text(value: object) -> str:
    """A value as Excel shows it by default."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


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
