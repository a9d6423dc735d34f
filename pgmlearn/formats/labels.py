"""Which declared name a piece of text stands for, when people and spreadsheets have retyped it."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

from pgmlearn.model.dataset import MISSING

ALWAYS_MISSING = ("?", "")
USUAL_MARKS = (
    *ALWAYS_MISSING,
    *("NA", "N/A", "n.a.", "#N/A", "<NA>", "NaN", "NULL", "None", "missing"),
    *("*", ".", "-", "--", "–", "—"),
)

# A comma before exactly three digits may separate thousands, so it is not read as a decimal mark.
NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*|,(?!\d{3}$)\d+)?|\.\d+)(?:[eE][+-]?\d{1,3})?", re.ASCII)
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))
# Curled quotation marks, and the full-width letters and digits of East Asian keyboards.
PLAIN = str.maketrans("‘’“”", "''\"\"") | {code + 0xFEE0: code for code in range(0x21, 0x7F)}


def tidy(text: str) -> str:
    r"""The text as it looks: no outer spaces, single inner spaces, accents composed.

    >>> tidy(" very\N{NO-BREAK SPACE} low ")
    'very low'
    """
    return " ".join(unicodedata.normalize("NFC", text).translate(INVISIBLE).split())


def folded(text: str) -> str:
    """The tidy text, without letter case or typographic variants."""
    return tidy(text).translate(PLAIN).casefold()


def loose(text: str) -> str:
    """A heading without its letter case, spaces, hyphens and underscores, or R's dots for them.

    >>> loose("Age group") == loose("Age.group") == loose("age_group"), loose("PM2.5")
    (True, 'pm2.5')
    """
    return re.sub(r"[ _-]|(?<!\d)\.|\.(?!\d)", "", folded(text))


def number(text: str) -> Decimal | None:
    """The number that the text spells, if any.

    >>> number("1.0") == number("01") == number("1,0") == 1, number("1,000"), number("12+")
    (True, None, None)
    """
    text = folded(text).replace("−", "-")
    return Decimal(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


class Matcher:
    """Finds text among `names`, trying each way of comparing in turn until one finds something.

    >>> states = Matcher(["1", "01", "low"], (str, folded, number))
    >>> states.find("01"), states.find(" LOW"), states.find("1.0"), states.find("high")
    ([1], [2], [0, 1], [])
    """

    def __init__(self, names: Sequence[str], keys: Sequence[Callable[[str], object]]) -> None:
        self._indexes: list[tuple[Callable[[str], object], dict[object, list[int]]]] = []
        for key in keys:
            index: dict[object, list[int]] = {}
            for position, name in enumerate(names):
                index.setdefault(key(name), []).append(position)
            index.pop(None, None)
            self._indexes.append((key, index))

    def find(self, text: str) -> list[int]:
        """The positions of the names that fit best; more than one means that it is ambiguous."""
        for key, index in self._indexes:
            if found := index.get(key(text)):
                return found
        return []


class StateMatcher:
    """The codes that a cell of one variable could stand for. `marks` are the user's own for gaps.

    >>> region = StateMatcher(["NA", "EU"])
    >>> region.find("NA"), region.find("eu"), region.find("n/a"), region.find("Mars")
    ([0], [1], [-1], [])
    """

    def __init__(self, states: Sequence[str], marks: Iterable[str] = ()) -> None:
        self._declared = Matcher(states, (str, tidy))
        self._own_marks = mark_matcher(marks)
        self._forgiven = Matcher(states, (folded, number))

    def find(self, text: str) -> list[int]:
        """No code if the text is unknown, and several if it is ambiguous."""
        return (
            self._declared.find(text)
            or ([MISSING] if self._own_marks.find(text) else [])
            or self._forgiven.find(text)
            or ([MISSING] if is_usual_mark(text) else [])
        )


def mark_matcher(marks: Iterable[str]) -> Matcher:
    """Finds the text that always means a gap, and these further marks."""
    return Matcher([*ALWAYS_MISSING, *marks], (tidy, number))


def is_usual_mark(text: str) -> bool:
    """Whether some common program writes this for a missing value."""
    return folded(text) in _FOLDED_MARKS


_FOLDED_MARKS = frozenset(map(folded, USUAL_MARKS))
