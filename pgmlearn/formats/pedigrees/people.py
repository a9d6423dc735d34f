"""Pedigrees in the format of the LINKAGE programs: a `.ped` file of people and a `.dat` of loci."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from itertools import count, islice
from operator import itemgetter
from pathlib import Path

from pgmlearn.errors import PgmError
from pgmlearn.formats.pedigrees.loci import LocusFile, parse_loci
from pgmlearn.formats.pedigrees.makeped import PERSON, Rows, before_makeped, is_from_makeped
from pgmlearn.formats.text import FilePath, read_text
from pgmlearn.pedigree import (
    Disease,
    Family,
    Genotype,
    Locus,
    Pedigree,
    Person,
    PersonError,
    Phenotype,
    Sex,
    Status,
)
from pgmlearn.wording import listed

_UNKNOWN = {"0", "-9", "x", "na", "?", "."}
_SEXES: dict[str, Sex] = {
    **dict.fromkeys(["1", "m", "male"], "male"),
    **dict.fromkeys(["2", "f", "female"], "female"),
    **dict.fromkeys(_UNKNOWN, "unknown"),
}
_LEADING = ["family", "person", "father", "mother", "sex"]
_PUNCTUATION = re.compile('[<#,;"/]')


def read_pedigree(people: FilePath, loci: FilePath) -> Pedigree:
    """Read a pedigree file (from before or after `makeped`) and its locus file."""
    return _parse_people(parse_loci(read_text(loci), os.fspath(loci)), os.fspath(people))


def _parse_people(loci: LocusFile, source: str) -> Pedigree:
    """One person a line: family, person, father, mother, sex, then the fields of each locus."""
    rows = _rows(read_text(source))
    if not rows:
        raise PgmError(f"{source}: the file lists nobody.")
    columns = _LEADING + [column for locus in loci.loci for column in _columns(locus)]
    if is_from_makeped(rows, len(columns)):
        rows = before_makeped(rows, len(columns), source)
    families: dict[str, list[Person]] = {}
    line_of: dict[int, int] = {}  # by identity, as two lines may describe equal people
    people = _people(rows.values(), loci)
    for number, fields in rows.items():
        try:
            _check_width(fields, columns)
            person = next(people)
        except PgmError as error:
            raise PgmError(f"{source}, line {number}: {error}") from None
        families.setdefault(fields[0], []).append(person)
        line_of[id(person)] = number
    try:
        checked = tuple(Family(family, tuple(members)) for family, members in families.items())
        in_order = tuple(loci.loci[j] for j in loci.order)
        pedigree = Pedigree(checked, in_order, loci.thetas, Path(source).stem)
    except PersonError as error:
        raise PgmError(f"{source}, line {line_of[id(error.person)]}: {error}") from None
    _check_someone_is_affected(pedigree, source)
    return pedigree


def _rows(text: str) -> Rows:
    rows = {}
    for number, line in enumerate(text.splitlines(), start=1):
        if fields := _fields(line):
            rows[number] = fields
    if rows and {"sex", "gender"} & {field.lower() for field in rows[min(rows)][4:5]}:
        del rows[min(rows)]  # a header
    return rows


def _fields(line: str) -> list[str]:
    """Split at white space or a spreadsheet's separators, and the genotype 1/2 into 1 and 2."""
    if not _PUNCTUATION.search(line):
        return line.split()
    line = re.split(r"<<|(?<!\S)#", line, maxsplit=1)[0]
    fields = [field for word in re.findall(r"[^\s,;]+", line) if (field := word.strip('"'))]
    return fields[:5] + [part for field in fields[5:] for part in field.split("/") if part]


def _columns(locus: Locus) -> list[str]:
    if not isinstance(locus, Disease):
        return [f"{locus.name} allele 1", f"{locus.name} allele 2"]
    return [f"{locus.name} status"] + [f"{locus.name} class"] * (len(locus.penetrances) > 1)


def _check_width(fields: list[str], columns: list[str]) -> None:
    if len(fields) == len(columns):
        return
    remedy = "Write 0 for anything unknown." if len(fields) < len(columns) else ""
    if len(fields) == len(columns) + 4 or "Ped:" in fields:
        remedy = "If the file is from makeped, some line is short or names a wrong first child."
    raise PgmError(
        f"there are {len(fields)} fields, but the locus file calls for {len(columns)} "
        f"({listed(columns, 14)}). {remedy}".strip()
    )


def _people(rows: Collection[list[str]], loci: LocusFile) -> Iterator[Person]:
    """Each row's person, read only when asked for. A column's few values are each read once."""
    columns = (map(itemgetter(k), rows) for k in count(PERSON))
    readers: list[Callable] = [_id, cache(_parent), cache(_parent), cache(_sex)]
    leading = [map(read, next(columns)) for read in readers]
    seen = [
        map(cache(partial(_phenotype, locus)), *islice(columns, len(_columns(locus))))
        for locus in loci.loci
    ]
    return map(Person, *leading, zip(*(seen[j] for j in loci.order), strict=True))


def _id(field: str) -> str:
    if _parent(field) is None:
        raise PgmError(f"a person's id cannot be {field}, which stands for no parent.")
    return field


def _sex(field: str) -> Sex:
    if field.lower() not in _SEXES:
        raise PgmError(f"the sex is {field!r}; write 1 for male, 2 for female or 0 for unknown.")
    return _SEXES[field.lower()]


def _parent(field: str) -> str | None:
    return field if field.strip("0") else None


def _phenotype(locus: Locus, *words: str) -> Phenotype | None:
    first, *others = map(_code, words, _columns(locus))
    if isinstance(locus, Disease):
        if first > 2:
            raise PgmError(
                f"the status at {locus.name} is {first}; "
                "write 2 for affected, 1 for unaffected or 0 for unknown. "
                "Loci come in the order in which the locus file defines them, not in map order."
            )
        return Status(first == 2, *others) if first else None
    if bool(first) != bool(others[0]):
        raise PgmError(
            f"the genotype at {locus.name} is half typed ({' '.join(words)}). "
            "Give both alleles, or 0 0."
        )
    return Genotype(first, *others) if first else None


def _code(word: str, column: str) -> int:
    if word.lower() in _UNKNOWN:
        return 0
    if not re.fullmatch(r"[0-9]{1,9}", word):
        raise PgmError(f"{column} is {word!r}; it must be a number from 1, or 0 for unknown.")
    return int(word)


def _check_someone_is_affected(pedigree: Pedigree, source: str) -> None:
    """Statuses coded 0/1 would read as unknown/unaffected, and give wrong scores in silence."""
    people = [person for family in pedigree.families for person in family.people]
    for j, locus in enumerate(pedigree.loci):
        seen = {person.phenotypes[j] for person in people}
        if {each.affected for each in seen if isinstance(each, Status)} == {False}:
            raise PgmError(
                f"{source}: nobody is affected at {locus.name}. If the statuses are coded 0/1, "
                "recode them: 2 for affected, 1 for unaffected, 0 for unknown."
            )
