"""Turning one column's cells into codes, by declared states or by the states found in it."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from shlex import quote

import numpy as np

from pgmlearn.errors import did_you_mean
from pgmlearn.formats.labels import StateMatcher, folded, is_usual_mark, mark_matcher, number, tidy
from pgmlearn.formats.limits import MAX_STATES_FROM_DATA
from pgmlearn.formats.tables.layout import Cells
from pgmlearn.model.dataset import MISSING, Codes
from pgmlearn.wording import counted, listed

# More distinct values than these mark a column as something other than a discrete variable.
MOST_NAMES, MOST_WHOLE_NUMBERS, MOST_FRACTIONS = 100, 32, 12

UNKNOWN = -2  # the code of a cell that fits no declared state, or several

UNITS = "first row. Is that a row of units?"
FOOTNOTE = "last row. Is that a footnote, or cut short?"
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[-/. ][A-Z][a-z]{2}\b|[A-Z][a-z]{2}-\d|\d\d?/\d\d?/\d")


class _Column(dict[str | None, int]):
    """{cell text: code}. Each distinct text is worked out once, by `__missing__`."""

    def __init__(self, unescape: Callable[[str], str], most: int) -> None:
        super().__init__({None: MISSING})
        self.unescape = unescape
        self._codes = array(np.min_scalar_type(-most - 1).char)

    def add(self, cells: Cells) -> None:
        """Code the next cases."""
        codes = np.fromiter(map(self.__getitem__, cells.labels), self._codes.typecode)
        self._codes.frombytes(codes[cells.codes].tobytes())

    def codes(self) -> Codes:
        """The codes so far."""
        return np.asarray(self._codes)


class DeclaredColumn(_Column):
    """A column whose states are known beforehand."""

    def __init__(
        self, unescape: Callable[[str], str], states: Sequence[str], marks: list[str]
    ) -> None:
        super().__init__(unescape, len(states))
        self.states, self.faulty = states, False
        self._matcher = StateMatcher(states, marks)

    def __missing__(self, cell: str) -> int:
        found = self._matcher.find(self.unescape(cell))
        self.faulty |= len(found) != 1
        self[cell] = found[0] if len(found) == 1 else UNKNOWN
        return self[cell]

    def fault(self, cell: str) -> str:
        """What is wrong with a cell whose code is UNKNOWN."""
        text = self.unescape(cell)
        if found := self._matcher.find(text):
            choices = " or ".join(repr(self.states[code]) for code in found)
            return f"{text!r} could be {choices}. Write it exactly as declared."
        hint = did_you_mean(tidy(text)[:80], self.states)
        if DATE.match(text):
            hint = " A spreadsheet may have turned it into a date: format the column as text."
        hint = hint or " If it marks a missing value, name it as one (--missing, or missing=)."
        return f"{text[:80]!r} is not one of its states ({listed(self.states)}).{hint}"

    def marks_met(self) -> set[str]:
        """The texts that were read as gaps."""
        return {tidy(text) for text, code in self.items() if text and code == MISSING}


class OpenColumn(_Column):
    """A column whose states are whatever it holds. Codes follow first appearance until `finish`."""

    def __init__(self, unescape: Callable[[str], str], marks: Sequence[str]) -> None:
        super().__init__(unescape, MAX_STATES_FROM_DATA)
        self._marks = mark_matcher(marks)
        self._labels: dict[str, int] = {}
        self.overflowed = False

    def __missing__(self, cell: str) -> int:
        if self.overflowed:
            return MISSING
        label = tidy(self.unescape(cell))
        is_gap = self._marks.find(label)
        self[cell] = MISSING if is_gap else self._labels.setdefault(label, len(self._labels))
        self.overflowed = len(self._labels) > MAX_STATES_FROM_DATA
        return self[cell]

    def counts(self) -> dict[str, int]:
        """How often each label occurs."""
        counts = np.bincount(self.codes() + 1, minlength=len(self._labels) + 1)
        return dict(zip(self._labels, counts[1:].tolist(), strict=True))

    def objection(self, keep: bool) -> str | None:
        """Why this column is no discrete variable. `keep` overrules all but the limits."""
        if not self._labels:
            return "is empty"
        values = [number(label) for label in self._labels if not is_usual_mark(label)]
        numbers = {x for x in values if x is not None} if None not in values else set()
        fractions = any(x != x.to_integral_value() for x in numbers)
        kind = "a continuous measurement" if fractions else "an id or a measurement"
        kind = kind if numbers else "an id or free text"
        if self.overflowed:
            return f"looks like {kind} (past the limit of {MAX_STATES_FROM_DATA:,} states)"
        distinct, cases = len(numbers or self._labels), sum(self.counts().values())
        most = MOST_FRACTIONS if fractions else MOST_WHOLE_NUMBERS if numbers else MOST_NAMES
        seldom_repeats = distinct == cases > 5 or (distinct > 10 and distinct > cases * 2 / 3)
        if not keep and (distinct > most or seldom_repeats):
            return f"looks like {kind} ({distinct:,} different values in {counted(cases, 'case')})"
        return None

    def finish(self) -> tuple[list[str], Codes, list[str]]:
        """The states in sorted order, the codes by those states, and what a user should check."""
        counts = self.counts()
        spelling = _spellings(counts)
        states = sorted(set(spelling.values()), key=natural_order)
        position = {state: code for code, state in enumerate(states)}
        recode = [*(position[spelling[label]] for label in self._labels), MISSING]
        codes = np.array(recode, np.min_scalar_type(-len(states) - 1))[self.codes()]
        doubts = list(_doubts(counts, spelling))
        once = np.flatnonzero(np.bincount(codes[codes != MISSING]) == 1).tolist()
        for row, question in ((0, UNITS), (-1, FOOTNOTE)):
            if len(codes) > 10 and once == [codes[row]]:
                doubts.append(f"{states[codes[row]]!r} is only in the {question}")
        return states, codes, doubts


def natural_order(label: str) -> tuple[object, ...]:
    """A key that sorts numbers by value, then words alphabetically.

    >>> sorted(["b", "10", "x10", "A", "x9", "-2"], key=natural_order)
    ['-2', '10', 'A', 'b', 'x9', 'x10']
    """
    if (value := number(label)) is not None:
        return 0, value, label
    return 1, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), folded(label)), label


def _spellings(counts: dict[str, int]) -> dict[str, str]:
    """For each label, the state that it spells: 1.0 is 1, and `YES` is the commoner `yes`."""
    plain = {label: re.sub(r"^(-?[0-9]+)[.,]0{1,2}$", r"\1", label) for label in counts}
    all_whole = all(re.fullmatch(r"-?[0-9]+", x) or is_usual_mark(x) for x in plain.values())
    groups: dict[str, list[str]] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        groups.setdefault(folded(plain[label]), []).append(label)
    spelling = {}
    for key, labels in groups.items():
        same = number(key) is not None or _one_word(key, labels)
        for label in labels:
            state = labels[0] if same else label
            spelling[label] = plain[state] if all_whole else state
    return spelling


def _one_word(key: str, labels: Iterable[str]) -> bool:
    """Letter case is an accident in a word, but not in a code such as the genotypes Aa and AA."""
    word = key in ("no", "ok", "on") or len({c for c in key if c.isalpha()}) >= 3
    return word and all(x in (x.lower(), x.upper(), x.title(), x.capitalize()) for x in labels)


def _doubts(counts: dict[str, int], spelling: dict[str, str]) -> Iterable[str]:
    common = {label for label in counts if counts[label] >= 3}
    seen: dict[str, str] = {}
    for label, state in spelling.items():
        if label != state:
            if number(label) is None:
                yield f"{label!r} was read as {state!r}."
        elif is_usual_mark(label) and folded(label) != "none":
            option = f"--missing {quote(label)}"
            yield f"{label!r} was kept as a state. If it marks a gap, say so ({option})."
        elif (twin := seen.setdefault(folded(label), label)) != label:
            yield f"{twin!r} and {label!r} differ only in case, and were kept as two states."
        elif counts[label] == 1 and len(counts) <= MOST_NAMES and not re.search(r"\d", label):
            for near in get_close_matches(label, sorted(common), n=1, cutoff=0.65):
                yield f"{label!r} occurs once and was kept as a state. Is it a slip for {near!r}?"
