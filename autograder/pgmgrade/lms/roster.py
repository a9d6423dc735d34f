"""A class list or a grade sheet: who is in it, and which column takes a chapter's scores."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from pgmgrade.lms.people import Identity, Key, comparable, squashed, words
from pgmlearn.errors import PgmError
from pgmlearn.formats.labels import number
from pgmlearn.formats.tables.records import Records
from pgmlearn.wording import plain

_TITLES = {
    "id": "id identifier",
    "login": "username login loginid sisloginid netid user userid uid",
    "number": "studentid studentnumber studentno sisuserid idnumber sid matriculationnumber "
    "orgdefinedid",
    "email": "email emailaddress mail studentemail",
    "canvas": "canvasid canvasuserid",
    "name": "name fullname studentname student sortablename",
    "first": "firstname first givenname forename",
    "last": "lastname last surname familyname",
}
MEANINGS = {title: meaning for meaning, titles in _TITLES.items() for title in titles.split()}
_SCALE = re.compile(r"(?i)[(\[<%]|/ *\d|\b(out of|max|points|pts|percent)")


@dataclass(frozen=True)
class GradeColumn:
    index: int
    title: str
    name: str  # the title without the system's additions

    def chapter(self, chapters: Sequence[str]) -> str | None:
        """The chapter that it is named after. A number alone, as in "Homework 2", is not enough.

        Numbers tell apart those of one topic. If that leaves a tie, it is named after none.
        """
        fits = {name: fit for name in chapters if (fit := _fit(self.name, name))}
        best = [name for name, fit in fits.items() if fit == max(fits.values())]
        return best[0] if len(best) == 1 else None


class Roster:
    """An instructor's own sheet. Each system's is a subclass. `people` are by row of `table`."""

    system = ""
    grade_title = re.compile(r"(?P<name>.+)", re.DOTALL)

    def __init__(self, table: Records) -> None:
        self.table, self.titles = table, list(map(squashed, table.titles))
        self.columns = [
            GradeColumn(j, title, match["name"])
            for j, title in enumerate(table.titles)
            if (match := self.grade_title.fullmatch(title))
        ]
        # The column of each meaning, the best one for naming a student's folder first.
        later = {"email": 1, "number": 2} if self.system else {"email": 1}
        meanings = [self.meaning(j) or "" for j in range(len(self.titles))]
        kinds = sorted(dict.fromkeys(filter(None, meanings)), key=lambda kind: later.get(kind, 0))
        people = {
            row: _person({kind: self.identifier(cells[meanings.index(kind)]) for kind in kinds})
            for row, cells in table.rows.items()
            if "pointspossible" not in map(squashed, cells)
        }
        people = {row: person for row, person in people.items() if self.is_student(person)}
        if not people:
            raise PgmError(f"{table.name} lists nobody below its header.")
        self.people = _told_apart(people, table.name)

    @classmethod
    def fits(cls, table: Records, titles: set[str]) -> bool:
        """Whether the table, whose squashed titles these are, is such a sheet."""
        return True

    def meaning(self, column: int) -> str | None:
        """What the column says of a person: a kind of identifier, or a part of the name."""
        if self.titles[column] == "student" and not self.system:
            return "name" if any(" " in row[column] for row in self.table.rows.values()) else "id"
        return MEANINGS.get(self.titles[column])

    def identifier(self, cell: str) -> str:
        """A cell that tells who a row is, without any guard that the system puts on it."""
        return cell

    def is_student(self, person: Identity) -> bool:
        """In a system's sheet, a row without an id is a note or a total."""
        return bool(person.keys or (person.name and not self.system))

    def identifying_columns(self) -> Collection[int] | None:
        """Those that an upload needs, if the system would take all else in it for changes."""
        return None

    def stated_maximum(self, column: GradeColumn, row: int, points: float) -> str:
        """The column's maximum as written: the chapter's `points`, unless there is a sign of
        another scale in its title, in a row that is nobody's, or in a mark that it holds."""
        marks = {at: x for at, cells in self.table.rows.items() if (x := cells[column.index])}
        is_foreign = _SCALE.search(column.title) or any(
            at not in self.people or (mark := number(x)) is None or mark > points
            for at, x in marks.items()
            if not self.is_locked(column, at) and words(x)
        )
        return "" if is_foreign else plain(points)

    def is_locked(self, column: GradeColumn, row: int) -> bool:
        """Whether the system has excused the student, or does not let the grade be changed."""
        return self.table.rows[row][column.index].casefold() in ("ex", "n/a", "exempt", "excused")

    def cell(self, row: int, title: str) -> str:
        title = squashed(title)
        return self.table.rows[row][self.titles.index(title)] if title in self.titles else ""

    def maximum(self, column: GradeColumn, row: int, points: float) -> float:
        """What the column is out of, for a chapter of so many points. It is never guessed."""
        text = self.stated_maximum(column, row, points)
        if not re.fullmatch(r"\d+([.,](\d\d?|0{4,}))?", text) or not float(text.replace(",", ".")):
            raise PgmError(
                f"{self.table.name} does not show the scale of {column.title!r}"
                f"{f', only {text!r}' if text else ''}. Say what it is out of with --out-of."
            )
        return float(text.replace(",", "."))

    def column_called(self, wish: str) -> GradeColumn:
        """The column with this title or, failing that, the only one whose title has these words."""
        exact = [x for x in self.columns if words(wish) in (words(x.title), words(x.name))]
        found = exact or [x for x in self.columns if _holds(words(x.title), words(wish))]
        if len(found) != 1:
            raise PgmError(
                f"{self.table.name} has {len(found) or 'no'} columns called {wish!r}. "
                f"{listing(found or self.columns)}"
            )
        return found[0]

    def column_for(self, chapter: str, chapters: Sequence[str]) -> GradeColumn | None:
        found = [each for each in self.columns if each.chapter(chapters) == chapter]
        exact = [each for each in found if words(each.name) == words(chapter)]
        if len(exact or found) > 1:
            raise PgmError(
                f"Several columns could be {chapter}. Choose one with --column. {listing(found)}"
            )
        return next(iter(exact or found), None)


def listing(columns: Sequence[GradeColumn]) -> str:
    titles = ", ".join(repr(column.title) for column in columns)
    return f"The choices are {titles}." if columns else "It has no column for grades."


def _fit(title: str, chapter: str) -> tuple[int, bool, int] | None:
    """How well a column's title names a chapter, if at all. A chapter's first number may differ."""
    (heading, shown), (topic, _) = _parts(title), _parts(chapter)
    name = chapter.lstrip("0123456789")
    own, numbers = _parts(name)[1], _parts(chapter)[1]
    if not _holds(heading, topic) or (shown and not own <= shown):
        return None
    return len(topic), _holds(words(title), words(name)), len(numbers & shown)


def _parts(name: str) -> tuple[list[str], set[str]]:
    """Its words and its numbers.

    >>> _parts("Quiz02: EM")
    (['quiz', 'em'], {'2'})
    """
    return words(re.sub(r"\d", " ", name)), set(re.findall(r"0*(\d+)", name))


def _holds(title: list[str], part: list[str]) -> bool:
    return bool(part) and any(title[n : n + len(part)] == part for n in range(len(title)))


def _person(cells: dict[str, str]) -> Identity:
    # Canvas guards a name that looks like a formula by writing ="name".
    cells = {
        k: re.sub(r'^="(.*)"$', r"\1", unicodedata.normalize("NFC", v)) for k, v in cells.items()
    }
    name, first, last = (cells.pop(part, "") for part in ("name", "first", "last"))
    if last and not first and name and squashed(last) not in squashed(name):
        name, first = "", name
    cells = {kind: re.sub(r"^(\d+)\.0$", r"\1", value) for kind, value in cells.items()}
    if "moodle" in cells:
        cells["moodle"] = re.sub(r"\D", "", cells["moodle"])
    keys = tuple(
        (kind, value)
        for kind, value in cells.items()
        if words(value) and value.casefold() not in ("n/a", "#n/a", "null")
        if kind != "email" or "@" in value
        # A spreadsheet that shows 1.23E+11 has lost the number's last digits.
        if not re.fullmatch(r"\d[.,]\d+E\+\d+", value)
    )
    return Identity(name or f"{first} {last}".strip(), keys, first, last)


def _told_apart(people: dict[int, Identity], title: str) -> dict[int, Identity]:
    """Refuse rows that cannot be told apart. A row repeated whole, as for two sections, is fine."""
    holders: dict[Key, dict[Identity, int]] = defaultdict(dict)
    for index, person in people.items():
        for kind, value in person.keys:
            holders[kind, comparable(value)].setdefault(person, index)
    told: dict[int, Identity] = {}
    seen: dict[str, int] = {}
    for index, person in people.items():
        shared = [key for key in person.keys if len(holders[key[0], comparable(key[1])]) > 1]
        own = tuple(key for key in person.keys if key not in shared)
        for kind, value in shared:
            if kind not in ("email", "number") or not own:
                one, other, *_ = holders[kind, comparable(value)].values()
                raise PgmError(
                    f"{title}, rows {one} and {other}, both have the {kind} {value!r}. "
                    "Give each student their own."
                )
        if not own and seen.setdefault(squashed(person.name), index) != index:
            raise PgmError(
                f"{title} has {person.name!r} twice. Add a column id or email to tell them apart."
            )
        told[index] = replace(person, keys=own)
    return told
