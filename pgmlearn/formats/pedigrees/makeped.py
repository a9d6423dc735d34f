"""A pedigree file that has been through `makeped`, put back as it was before.

After the parents, makeped adds the first child and the next sibling by each parent; after the sex,
a number that is 1 for the proband. It breaks each loop by giving someone a double, who takes over
their children. The two share a number from 2 up, or the proband's 1 stands for 2.
"""

import re
from collections import defaultdict

from pgmlearn.errors import PgmError

Rows = dict[int, list[str]]  # the fields of each line, by line number
Who = tuple[str, str]  # a family and a person

ADDED = 4
FAMILY, PERSON, FATHER, MOTHER, SEX, PROBAND, LOCI = 0, 1, 2, 3, 7, 8, 9
_MORE_LOCI = re.compile(r"\d+ \d+\b")
# makeped numbers people afresh, and ends each line in their first ids.
_FIRST_IDS = re.compile(r"\bPed: ?(\S+) Per: ?(\S+)")


def is_from_makeped(rows: Rows, width: int) -> bool:
    """Whether the rows have makeped's columns, and not just two more markers than `width`."""
    if any(
        len(row) < width + ADDED or not "".join(row[:LOCI]).isdecimal() for row in rows.values()
    ):
        return False
    parents = {(row[FAMILY], row[x]) for row in rows.values() for x in (FATHER, MOTHER)}
    return all((row[4] != "0") == ((row[FAMILY], row[PERSON]) in parents) for row in rows.values())


def before_makeped(rows: Rows, width: int, source: str) -> Rows:
    """Rows of `width` fields, with each loop closed again, and the first ids if they are given."""
    ids: dict[Who, tuple[str, ...]] = {}
    for line, row in rows.items():
        rest = " ".join(row[width + ADDED :])
        if rest and _MORE_LOCI.match(rest):  # other text is a comment
            raise PgmError(f"{source}, line {line}: more loci than the locus file has.")
        if rest and (first := _FIRST_IDS.search(rest)):
            ids[row[FAMILY], row[PERSON]] = first.groups()
    doubles = _doubles(rows, source)
    ids |= {double: ids.get(person, person) for double, person in doubles.items()}
    earlier = {}
    for line, row in rows.items():
        who = row[FAMILY], row[PERSON]
        if who not in doubles:
            parents = [ids.get((who[0], x), (who[0], x))[1] for x in row[FATHER : MOTHER + 1]]
            earlier[line] = [*ids.get(who, who), *parents, row[SEX], *row[LOCI : width + ADDED]]
    return earlier


def _doubles(rows: Rows, source: str) -> dict[Who, Who]:
    """For each double, the person whom they stand for."""
    loops: dict[tuple[str, int], list[int]] = defaultdict(list)
    for line, row in rows.items():
        if row[PROBAND] != "0":
            loops[row[FAMILY], int(row[PROBAND])].append(line)
    doubles: dict[Who, Who] = {}
    for (family, number), lines in loops.items():
        if number < 2:
            continue
        if number == 2 and len(lines) == 1:
            lines = lines + loops.get((family, 1), [])
        person, *others = sorted((rows[line] for line in lines), key=lambda row: row[FATHER] == "0")
        if not others or any(x[FATHER] != "0" or x[SEX] != person[SEX] for x in others):
            raise PgmError(
                f"{source}, line {lines[0]}: loop {number} of family {family} needs a person and "
                "a double of the same sex who has no parents."
            )
        doubles |= {(family, other[PERSON]): (family, person[PERSON]) for other in others}
    return doubles
