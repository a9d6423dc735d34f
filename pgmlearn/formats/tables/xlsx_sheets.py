"""The sheets of a workbook, as rows of text.

openpyxl reads the shared strings, the styles and the list of sheets. The cells are read here,
as openpyxl takes far longer and hides a formula that has no result. calamine is quicker
still, but allocates whatever size a file claims, and its build for Pyodide reads #DIV/0! as a gap.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import repeat
from string import digits
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from defusedxml.ElementTree import ParseError, iterparse
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import apply_stylesheet
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.xml.constants import SHEET_MAIN_NS

from pgmlearn.errors import TooLargeError
from pgmlearn.formats.limits import MAX_WORKBOOK_CELLS, check_size
from pgmlearn.formats.tables.layout import Row

EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384
# Rows and shared strings are streamed, and all other elements are held in memory together.
MAX_ELEMENTS_HELD = 500_000
STREAMED = re.compile(rb"[<:](?:row|si)[ />]")
CHUNK = 32_768  # bytes unpacked at a time
ROWS, MERGED, VALUE, FORMULA, INLINE, RUN, TEXT = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("sheetData", "mergeCell", "v", "f", "is", "r", "t")
)


def _survey(content: bytes, source: str, limit: int) -> None:
    """Refuse a workbook that is past a limit or unsafe to parse, by counting tags in its bytes."""
    archive, cells, most_held = zipfile.ZipFile(io.BytesIO(content)), 0, 0
    # zipfile never unpacks more than a part's declared size, so the sum can be trusted.
    check_size(sum(part.file_size for part in archive.infolist()), limit, f"{source}, unpacked,")
    for part in archive.infolist():
        with suppress(ParseError), archive.open(part) as file:  # pictures are not XML
            # Entities can be declared only before the first element.
            next(iterparse(file, ["start"], forbid_dtd=True))
            file.seek(0)
            held = 0
            while chunk := file.read(CHUNK):
                cells += chunk.count(b"<c ")
                held = (
                    0 if STREAMED.search(chunk) else held + chunk.count(b"<") - chunk.count(b"</")
                )
                most_held = max(most_held, held)
    check_workbook_size(0, 0, cells, source)
    if most_held > MAX_ELEMENTS_HELD:
        raise TooLargeError(
            f"{source} has more than {MAX_ELEMENTS_HELD:,} XML elements outside its rows "
            "or in one of them. Save the table as CSV."
        )


def check_workbook_size(rows: int, columns: int, cells: int, source: str) -> None:
    """Refuse a table that is too large for a workbook."""
    if rows > EXCEL_ROWS or columns > EXCEL_COLUMNS or cells > MAX_WORKBOOK_CELLS:
        raise TooLargeError(
            f"{source} is past the limit for a workbook of {EXCEL_ROWS:,} rows, {EXCEL_COLUMNS:,} "
            f"columns or {MAX_WORKBOOK_CELLS:,} cells. Use CSV."
        )


class Sheet:
    """The cells of one sheet, as text. Reading all `rows` fills in `uncalculated` and `merged`."""

    def __init__(self, book: Any, part: str, source: str) -> None:
        self.book, self.part, self.source = book, part, source
        self.uncalculated: str | None = None  # the first cell with a formula and no result
        self.merged: dict[str, int] = {}  # {range of cells: its last row}
        self._shown = lru_cache(10_000)(self._show)  # so equal cells share one string, too

    def rows(self) -> Iterator[Row]:
        """Every row from the first, without its last empty cells."""
        last = size = 0
        for row in self._elements():
            line, cells = int(float(row.get("r", last + 1))), self._cells(row)
            size += len(cells)
            check_workbook_size(line, len(cells), size, self.source)
            if line <= last:
                raise ValueError(f"row {line} comes after row {last}")
            while cells and not cells[-1]:
                cells.pop()
            yield from zip(range(last + 1, line), repeat([]))
            yield line, cells
            last = line

    def _elements(self) -> Iterator[Element]:
        """Each row's element, cut from the tree as that grows."""
        builder = TreeBuilder()
        top, parser = builder.start("top", {}), XMLParser(target=builder)
        with self.book.archive.open(self.part) as file:
            while chunk := file.read(CHUNK):
                parser.feed(chunk)
                for rows in top.findall(f"*/{ROWS}"):
                    yield from rows[:-1]  # the last may be unfinished
                    del rows[:-1]
        parser.close()
        yield from top.findall(f"*/{ROWS}/*")
        ranges = (cells.get("ref", "A1:A1") for cells in top.iter(MERGED))
        self.merged = {cells: range_boundaries(cells)[3] for cells in ranges}

    def _cells(self, row: Element) -> list[str]:
        cells, column = list[str](), 0
        for cell in row:
            place, kind = cell.get("r", ""), cell.get("t", "n")
            column = column_index_from_string(place.rstrip(digits)) if place else column + 1
            if kind == "inlineStr" and (inline := cell.find(INLINE)) is not None:
                text = self._shown(inline.findtext(TEXT, ""), kind, None)
                if not text or len(inline) > 1:  # it is in several fonts
                    text += "".join(run.findtext(TEXT, "") for run in inline.findall(RUN))
            elif text := cell.findtext(VALUE, ""):
                text = self._shown(text, kind, cell.get("s"))
            # A formula whose result is text may well have an empty one.
            elif kind != "str" and self.uncalculated is None and cell.find(FORMULA) is not None:
                self.uncalculated = place
            if column == len(cells) + 1:
                cells.append(text)
            else:
                cells += [""] * (column - len(cells))
                cells[column - 1] = text
        return cells

    def _show(self, value: str, kind: str, style: str | None) -> str:
        """A stored value as Excel shows it by default."""
        if kind == "s":
            return str(self.book.shared_strings[int(value)])
        if kind == "b":
            return "TRUE" if int(value) else "FALSE"
        if kind == "d":
            return str(from_ISO8601(value)).removesuffix(" 00:00:00")
        if kind != "n":
            return value
        styles, form = self.book.wb, int(style or 0)
        if form not in styles._date_formats:
            return (
                f"{float(value):.15g}" if "." in value or "e" in value.lower() else str(int(value))
            )
        with suppress(OverflowError, ValueError):
            date = from_excel(float(value), styles.epoch, form in styles._timedelta_formats)
            return str(date).removesuffix(" 00:00:00")
        return "#VALUE!"


def open_sheets(content: bytes, source: str, limit: int) -> tuple[dict[str, Sheet], list[str]]:
    """The sheets by title, and the titles of those that are visible."""
    _survey(content, source, limit)
    # These are the steps of load_workbook, without the one that goes through the cells.
    book = ExcelReader(io.BytesIO(content), read_only=True, keep_links=False)
    book.read_manifest()
    book.read_strings()
    book.read_workbook()
    apply_stylesheet(book.archive, book.wb)
    sheets, visible = {}, []
    for entry, link in book.parser.find_sheets():
        if link.target in book.valid_files and "chartsheet" not in link.Type:
            sheets[entry.name] = Sheet(book, link.target, source)
            visible += [entry.name] if entry.state == "visible" else []
    return sheets, visible
