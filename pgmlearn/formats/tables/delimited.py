"""Tables as text: CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, pairwise, takewhile

import numpy as np

from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.formats.labels import number
from pgmlearn.formats.limits import MAX_LINE_LENGTH
from pgmlearn.formats.tables.bulk import read_in_bulk
from pgmlearn.formats.tables.layout import (
    PREVIEW_ROWS,
    Block,
    Cases,
    Edits,
    Row,
    best_named_row,
    blocks_of,
    cases_below,
    find_header,
    preview,
)
from pgmlearn.formats.tables.r_tables import from_r
from pgmlearn.formats.text import decode
from pgmlearn.model.dataset import Dataset
from pgmlearn.wording import plain

SEPARATORS = ["\t", ";", ",", "|"]
WITH_COMMA = re.compile(r"-?[\d.]+,\d\d?")
FORMULA = re.compile(r"'*\s*[=+\-@].", re.DOTALL)
NEEDS_QUOTES = re.compile(r'[\t;,|"\r\n]|^\s|\s$|^$|^NA$')


class TextPage:
    """A text file as rows, split at the separator that suits it and the expected `names` best."""

    def __init__(self, content: bytes, source: str, names: Sequence[str], typed: bool) -> None:
        """A file that people have `typed` has spaces in its values, and perhaps after a quote."""
        self.text, self.encoding = decode(content, source)
        self.source = source + " (read as Windows-1252)" * (self.encoding == "cp1252")
        if typed:
            self.content, self.text = content, re.sub(r'(?m)" +(?=[\t;,|]|$)', '"', self.text)
        # In a .csv file, a space is part of a value.
        marks = SEPARATORS if typed or re.search(r"(?i)\.[ct]sv", source) else [*SEPARATORS, " "]
        if not typed and (rewritten := from_r(self.text)):
            self.text, marks = rewritten[0], [rewritten[1]]
        previews = {mark: preview(_lenient(_rows(self.text, mark, source))) for mark in marks}
        best = max(marks, key=lambda mark: _plausibility(previews[mark], mark, names))
        splits = _usual_width(previews[best])[0] > 1 or best_named_row(previews[best], names)[0] > 1
        self.separator = best if splits else ","
        self.preview = previews[self.separator] or preview(self.rows())

    def rows(self) -> Iterator[Row]:
        return _rows(self.text, self.separator, self.source)

    def cases(self, names: Sequence[str]) -> Cases:
        header = find_header(self.preview, names, self.source)
        table = cases_below(header, self.preview, self.source, "line")
        table.unescape = unescape
        if self.separator != ",":
            cells = chain.from_iterable(row for _, row in self.preview)
            table.suggests_commas = self.separator == ";" or any(map(WITH_COMMA.fullmatch, cells))
        long = len(self.preview) == PREVIEW_ROWS and len(table.header) > 1
        table.blocks = self._in_bulk(table) if long else blocks_of(self.rows(), table)
        if self.encoding == "cp1252":
            table.notes.append(
                "Read as Windows-1252. If letters look wrong, save the file as UTF-8."
            )
        return table

    def _in_bulk(self, table: Cases) -> Iterator[Block]:
        """The preview row by row, then in bulk each piece whose lines are regular."""
        line, start = self.preview[-1][0], 0
        yield from blocks_of(takewhile(lambda row: row[0] < line, self.rows()), table)
        for _ in range(line - 1):
            start = self.text.index("\n", start) + 1
        for piece in _pieces(self.text, self.source, start) if line > table.header_line else ():
            if block := read_in_bulk(piece, line, self.separator, table.header):
                yield block
            elif '"' in piece:  # a quoted cell may run on into the next piece
                break
            else:
                yield from blocks_of(_rows(piece, self.separator, self.source, 0, line), table)
            line, start = line + piece.count("\n"), start + len(piece)
        yield from blocks_of(_rows(self.text, self.separator, self.source, start, line), table)

    def edited(self, edits: Edits, lines: Collection[int], columns: Collection[int]) -> bytes:
        """The file with new numbers and without these lines and columns. No other byte changes."""
        mark, rows, changing = self.separator, dict(self.rows()), {j for _, j in edits}
        decimals = (
            re.fullmatch(r"\d+([.,])\d\d?", x.strip()) for row in rows.values() for x in row
        )
        signs = Counter(match[1] for match in decimals if match)
        point = "," if signs[","] > signs["."] or (not signs and mark == ";") else "."
        written, pieces = io.StringIO(self.content.decode(self.encoding), "").readlines(), []
        for line, after in pairwise([*rows, len(written) + 1]):
            whole = "".join(written[line - 1 : after - 1])
            row = whole.rstrip("\r\n")
            # The cells as they are written, quotes and all, which the csv module does not tell.
            cells = re.findall(rf'( *"(?:[^"]|"")*+" *|[^{mark}]*)[{mark}]', row + mark)
            for j in (j for j in changing if (line, j) in edits):
                cells += [""] * (j + 1 - len(cells))
                value = plain(edits[line, j]).replace(".", point)
                cells[j] = f'"{value}"' if mark in value or '"' in cells[j] else value
            kept = mark.join(cell for j, cell in enumerate(cells) if j not in columns)
            pieces += [] if line in lines else [kept, whole[len(row) :]]
        return "".join(pieces).encode(self.encoding)


def _usual_width(rows: Sequence[Row]) -> tuple[int, int]:
    """The commonest number of cells in a row, and how many rows have it."""
    widths = Counter(len(cells) for _, cells in rows)
    return max(widths.items(), key=lambda item: item[::-1], default=(1, 0))


def _plausibility(rows: Sequence[Row], mark: str, names: Sequence[str]) -> tuple[int, ...]:
    """The right separator finds the expected names, and splits every row into as many cells."""
    width, agreeing = _usual_width(rows)
    split = width > 1 and (mark != " " or agreeing == len(rows))
    return best_named_row(rows, names)[0], split, mark != " ", agreeing


def _lenient(rows: Iterator[Row]) -> Iterator[Row]:
    """The rows before any fault, as a wrong separator makes faults of its own."""
    with suppress(PgmError):
        yield from rows


def _rows(text: str, separator: str, source: str, start: int = 0, first: int = 1) -> Iterator[Row]:
    """The rows from position `start`, which is on line `first`."""
    lines = chain.from_iterable(map(io.StringIO, _pieces(text, source, start)))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = first
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + first
    except csv.Error as error:
        if "expected after" in str(error):
            fault = 'text follows a closing quotation mark. Inside quotes, write " as "".'
        elif "field limit" in str(error):
            fault = (
                f"a cell is longer than the limit of {csv.field_size_limit():,} characters. "
                "Is a quotation mark left open?"
            )
        else:
            fault = "a quotation mark is opened and never closed."
        raise PgmError(f"{source}, line {line}: {fault}") from None


def _pieces(text: str, source: str, start: int) -> Iterator[str]:
    """Runs of whole lines, so that the text is never copied all at once."""
    while len(text) - start > MAX_LINE_LENGTH:
        end = text.rfind("\n", start, start + MAX_LINE_LENGTH) + 1
        if not end:
            line = text.count("\n", 0, start) + 1
            raise TooLargeError(
                f"{source}, line {line}: longer than the limit of {MAX_LINE_LENGTH:,} characters."
            )
        yield text[start:end]
        start = end
    yield text[start:]


def escape(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> escape("=1+1"), escape("-1"), escape("+"), unescape(escape("'=1+1"))
    ("'=1+1", '-1', '+', "'=1+1")
    """
    return f"'{text}" if FORMULA.match(text) and number(text) is None else text


def unescape(text: str) -> str:
    """Undo `escape`."""
    return text[1:] if text.startswith("'") and escape(text[1:]) == text else text


def format_delimited(
    data: Dataset, labels: Sequence[Sequence[str]], separator: str
) -> Iterator[str]:
    """The text of a table, a block of lines at a time. `labels[j][code]` is a cell's text."""
    yield separator.join(map(_written, data.variables)) + "\n"
    cells = [np.array([_written(label) for label in column], object) for column in labels]
    step = max(1_000_000 // len(cells), 1)
    for start in range(0, len(data), step):
        block = data.codes[start : start + step].T
        columns = [text[codes].tolist() for text, codes in zip(cells, block, strict=True)]
        yield "\n".join(map(separator.join, zip(*columns, strict=True))) + "\n"


def _written(text: str) -> str:
    text = escape(text)
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text
