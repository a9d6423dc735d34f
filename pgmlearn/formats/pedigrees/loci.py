"""The locus file of the LINKAGE programs (`.dat`): loci, their order, and the map."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import NamedTuple

from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.pedigree import Disease, Locus, Marker, checked_thetas
from pgmlearn.wording import counted

MAX_ALLELES = 100

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_OTHER_TYPES = {0: "quantitative traits", 2: "binary factors"}


class LocusFile(NamedTuple):
    """`loci` in the order of the pedigree file's columns; `order` lists them along the map."""

    loci: list[Locus]
    order: list[int]
    thetas: tuple[float, ...]


def parse_loci(text: str, source: str) -> LocusFile:
    """Read the autosomal subset of the format, and refuse the rest by name."""
    lines = _Lines(text, source)
    with lines.located():
        _refuse_other_formats(lines.peek())
        n_loci, risk_locus, sex_linked = lines.integers(3, "loci, risk locus and sex-linked flag")
        if n_loci < 1:
            raise PgmError(f"the number of loci is {n_loci}.")
        _unsupported(sex_linked, "sex-linked loci")
        mutation, _, _, haplotypes = lines.decimals(4, "mutation locus, rates and haplotype flag")
        _unsupported(mutation, "mutation")
        _unsupported(haplotypes, "haplotype frequencies")
        order = lines.integers(n_loci, "map order", run_on=True)
        if sorted(order) != list(range(1, n_loci + 1)):
            raise PgmError(f"the map order must name each of the loci 1 to {n_loci} once.")
        loci: dict[str, Locus] = {}
        for number in range(1, n_loci + 1):
            locus = _locus(lines, number, taken=loci)
            loci[locus.name] = locus
            if number == risk_locus:
                lines.integers(1, "risk allele")
        sex_difference, interference = lines.integers(2, "sex-difference and interference flags")
        _unsupported(sex_difference, "sex-specific recombination")
        _unsupported(interference, "interference")
        # The program's own settings come next, and must not make up for a missing fraction.
        fractions = lines.decimals(n_loci - 1, "recombination fractions", run_on=n_loci > 10)
        thetas = checked_thetas(map(float, fractions), n_loci)
    return LocusFile(list(loci.values()), [number - 1 for number in order], thetas)


def _locus(lines: "_Lines", number: int, taken: dict[str, Locus]) -> Locus:
    kind, n_alleles = lines.integers(2, f"type and number of alleles of locus {number}")
    if kind not in (1, 3):
        what = _OTHER_TYPES.get(kind, "unknown")
        raise PgmError(
            f"locus {number} has type {kind} ({what}); "
            "only types 1 (affection status) and 3 (numbered alleles) can be read."
        )
    name = lines.label() or (f"Disease{number}" if kind == 1 else f"Marker{number}")
    if name in taken:
        raise PgmError(f"two loci are both called {name!r}.")
    _unsupported(kind == 1 and n_alleles != 2, f"an affection locus with {n_alleles} alleles")
    if n_alleles < 1:
        raise PgmError(f"{name} has {n_alleles} alleles.")
    if n_alleles > MAX_ALLELES:
        raise TooLargeError(f"{name} has {n_alleles} alleles; the limit is {MAX_ALLELES}.")
    frequencies = lines.decimals(n_alleles, f"allele frequencies of {name}", run_on=True)
    marker = Marker(name, _unrounded(frequencies))
    if kind == 3:
        return marker
    (n_classes,) = lines.integers(1, f"number of liability classes of {name}")
    if n_classes < 1:
        raise PgmError(f"{name} needs at least one liability class.")
    rows: list[tuple[float, ...]] = []
    for _ in range(n_classes):
        row = tuple(map(float, lines.decimals(3, f"penetrances of {name}")))
        rows += Disease(name, marker.frequencies, (row,)).penetrances  # a bad row names its line
    return Disease(name, marker.frequencies, tuple(rows))


def _unrounded(frequencies: list[Decimal]) -> tuple[float, ...]:
    """Rescale to sum to 1 if rounding explains the difference, as it does in 0.33 0.33 0.33."""
    last_place = min(Decimal(10) ** int(p.normalize().as_tuple().exponent) for p in frequencies)
    rounding: Decimal = min(len(frequencies) * last_place / 2, Decimal("0.02"))
    total = sum(frequencies, Decimal(0))
    return tuple(float(p / total if abs(total - 1) < rounding else p) for p in frequencies)


def _unsupported(flag: object, feature: str) -> None:
    if flag:
        raise PgmError(f"this line asks for {feature}, which the model does not include.")


def _refuse_other_formats(words: list[str]) -> None:
    if len(words) >= 2 and re.fullmatch(r"[AMTCS]|S\d+", words[0]):
        raise PgmError("this looks like a Merlin data file; a LINKAGE locus file is needed.")
    if len(words) in (3, 4) and words[1][0].isalpha() and words[-1].isdigit():
        raise PgmError(
            "this looks like a PLINK map, which has no allele frequencies or penetrances; "
            "a LINKAGE locus file is needed."
        )
    if len(words) >= 6 and all(word.lstrip("-").isdigit() for word in words[2:]):
        raise PgmError("this looks like a pedigree file. Give the pedigree first, then the loci.")


class _Lines:
    """Each item starts a line. Whatever follows the numbers it needs is a comment."""

    def __init__(self, text: str, source: str) -> None:
        numbered = enumerate(text.splitlines(), start=1)
        self._ahead = [(number, line) for number, line in numbered if _words(line)][::-1]
        self._source, self._number, self._line = source, 0, ""

    @contextmanager
    def located(self) -> Iterator[None]:
        """Put the place that was read last in front of any refusal."""
        try:
            yield
        except PgmError as error:
            place = f"{self._source}, line {self._number}" if self._number else self._source
            raise type(error)(f"{place}: {error}") from None

    def peek(self) -> list[str]:
        if not self._ahead:
            raise PgmError("the file is empty.")
        self._number, line = self._ahead[-1]
        return _words(line)

    def label(self) -> str:
        """The name after `#` on the line that was read last, up to a wide gap or a comment."""
        after = self._line.partition("#")[2].lstrip("# \t")
        return re.split(r"<<|#|\t|  ", after, maxsplit=1)[0].strip()

    def decimals(self, count: int, what: str, run_on: bool = False) -> list[Decimal]:
        words: list[str] = []
        while len(words) < count:
            if not self._ahead:
                raise PgmError(f"the file ends before the {what}.")
            self._number, self._line = self._ahead.pop()
            words += _words(self._line)[: count - len(words)]
            # A long list may run on, but not past a comment.
            may_go_on = run_on and _words(self._line) == self._line.split()
            cut_short = len(words) < count and not may_go_on
            if cut_short or not all(map(_NUMBER.fullmatch, words)):
                numbers = counted(count, "number")
                found = " ".join(words)[:80]
                raise PgmError(f"expected {numbers} (the {what}), but found {found!r}.")
        return [Decimal(word) for word in words]

    def integers(self, count: int, what: str, run_on: bool = False) -> list[int]:
        values = self.decimals(count, what, run_on)
        if any(value != int(value) for value in values):
            found = " ".join(map(str, values))[:80]
            raise PgmError(f"expected whole numbers (the {what}), but found {found!r}.")
        return [int(value) for value in values]


def _words(line: str) -> list[str]:
    return line.partition("<<")[0].partition("#")[0].split()
