"""The one table renderer, for notebooks, terminals and pages."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from pgmlearn.render.view import View, fill

Cell = tuple[int, int]  # row and column, the header aside


@dataclass(frozen=True)
class Grid:
    """Cells of text in columns. A cell that is a `View` brings its own markup, such as a link.

    >>> print(Grid([["ada", "9.5"], ["bo", "10.0"]], ["Student", "Score"], right=[1]).text)
    Student  Score
    ada        9.5
    bo        10.0
    """

    rows: Sequence[Sequence[str | View]]
    header: Sequence[str | View] = ()
    right: Collection[int] = ()  # the columns set flush right
    prose: Collection[int] = ()  # the columns whose lines may break
    title: str = ""
    note: str = ""
    span: tuple[int, str] | None = None  # (k, name): the columns from k on are states of `name`
    tints: Mapping[Cell, float] = field(default_factory=dict)  # from 0 to 1
    marked: Collection[Cell] = ()
    sign: str = ""  # before each marked cell; without one, plain text puts the cell in brackets
    gap: int = 2  # spaces between columns of plain text
    # On a page: the class by which its style sheet lays the table out, in place of inline styles.
    # There the last cell of a short row fills it, and with `headed` the first is its heading.
    kind: str = ""
    headed: bool = False

    @property
    def lines(self) -> list[str]:
        """The header and the rows as plain text."""
        k, name = self.span or (len(self.header), "")
        header = [*map(str, self.header[:k]), *(f"{name} = {state}" for state in self.header[k:])]
        rows = [header] if header else []
        rows += [[self._plain(i, j) for j in range(len(row))] for i, row in enumerate(self.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pads = [str.rjust if j in self.right else str.ljust for j in range(len(widths))]
        padded = ([pads[j](x, widths[j]) for j, x in enumerate(row)] for row in rows)
        return [(" " * self.gap).join(row).rstrip() for row in padded]

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.title, *self.lines, self.note]))

    @property
    def html(self) -> str:
        return fill("grid.html", grid=self)

    @property
    def view(self) -> View:
        return View(self.html, self.text)

    def _plain(self, i: int, j: int) -> str:
        text = str(self.rows[i][j])
        if (i, j) not in self.marked:
            return text
        return f"{self.sign} {text}" if self.sign else f"[{text}]"
