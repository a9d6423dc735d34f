"""A small table of text, such as a class list, which can be saved again with numbers filled in."""

import csv
import io
from collections.abc import Collection, Sequence
from pathlib import Path

from pgmlearn.errors import PgmError
from pgmlearn.files import replacing
from pgmlearn.formats.tables.delimited import TextPage
from pgmlearn.formats.tables.layout import Edits, best_named_row
from pgmlearn.formats.tables.pages import open_page
from pgmlearn.wording import plain


class Records:
    """`titles` are from the row with most of the `known` ones, which `wanted` puts in words.

    `rows` are the rows below it that are not empty, by their line and as wide as the titles.
    """

    def __init__(self, path: Path, known: Sequence[str], wanted: str) -> None:
        self.name, self._page = path.name, open_page(path, known, records=True)
        bare = [(at, [x.strip(" .:#*") for x in cells]) for at, cells in self._page.preview]
        hits, position = best_named_row(bare, known)
        if not hits:
            raise PgmError(f"{self.name} has no header row with {wanted}.")
        self._header, titles = self._page.preview[position]
        self.titles = [title.strip() for title in titles]
        self.rows: dict[int, list[str]] = {}
        body = {line: row for line, row in self._page.rows() if line > self._header}
        if not isinstance(self._page, TextPage):  # a workbook's last columns may have no title
            self.titles += [""] * (max(map(len, body.values()), default=0) - len(titles))
        width = len(self.titles)
        for line, row in body.items():
            cells = [" ".join(cell.split()) for cell in row]
            if any(cells[width:]):
                raise PgmError(
                    f"{self.name}, row {line}, has more cells than the header. "
                    'Put quotes around a value with a comma in it: "King, Jr.".'
                )
            if any(cells) and (cells := (cells + [""] * width)[:width]) != self.titles:
                self.rows[line] = cells

    def write(
        self, target: Path, edits: Edits, lines: Collection[int] = (), columns: Collection[int] = ()
    ) -> None:
        """Save a copy, less these lines and columns, as it was read. A workbook may become CSV."""
        suffix, is_text = target.suffix.lower(), isinstance(self._page, TextPage)
        if suffix == ".xlsx" and is_text:
            raise PgmError(f"{self.name} is text, so name the result .csv and not .xlsx.")
        if suffix == ".csv" and not is_text:
            text = io.StringIO()
            csv.writer(text).writerows(
                [
                    plain(edits[line, j]) if (line, j) in edits else cell
                    for j, cell in enumerate(row + [""] * (len(self.titles) - len(row)))
                    if j not in columns
                ]
                for line, row in self._page.rows()
                if row and line >= self._header and line not in lines
            )
            content = text.getvalue().encode()
        else:
            content = self._page.edited(edits, lines, columns)
        with replacing(target) as scratch:
            scratch.write_bytes(content)
