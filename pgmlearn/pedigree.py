"""Families, the loci observed in them, and the map that orders those loci.

Alleles and liability classes are numbered from 1, as in the files. Positions on the map, like
every array index, count from 0.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from graphlib import CycleError, TopologicalSorter
from itertools import combinations_with_replacement, pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.model.dag import repeated
from pgmlearn.model.network import ROW_SUM_TOLERANCE, Table
from pgmlearn.wording import counted, listed

Sex = Literal["male", "female", "unknown"]


class Genotype(NamedTuple):
    """A marker's two alleles. Nothing says which parent gave which."""

    first: int
    second: int

    def __str__(self) -> str:
        return f"{min(self)}/{max(self)}"


class Status(NamedTuple):
    """Whether a person has the disease, and which row of penetrances applies to them."""

    affected: bool
    liability_class: int = 1

    def __str__(self) -> str:
        return "affected" if self.affected else "unaffected"


Phenotype = Genotype | Status


@dataclass(frozen=True)
class _Alleles:
    name: str
    frequencies: tuple[float, ...]

    def __post_init__(self) -> None:
        values = tuple(map(float, self.frequencies))
        if not (abs(sum(values) - 1) <= ROW_SUM_TOLERANCE and min(values) >= 0):
            raise PgmError(
                f"The allele frequencies of {self.name} are {', '.join(f'{p:g}' for p in values)}, "
                f"which sum to {sum(values):g}. They must be probabilities that sum to 1."
            )
        object.__setattr__(self, "frequencies", values)


@dataclass(frozen=True)
class Marker(_Alleles):
    """A locus whose two alleles can be read directly."""

    def outcomes(self, like: Phenotype | None = None) -> list[Phenotype]:
        """Everything that could be observed of one person."""
        alleles = range(1, len(self.frequencies) + 1)
        return [Genotype(*pair) for pair in combinations_with_replacement(alleles, 2)]

    def likelihood(self, seen: Phenotype) -> Table:
        """P(seen | paternal allele, maternal allele): 1 for both orders of the pair."""
        assert isinstance(seen, Genotype)
        table = np.zeros((len(self.frequencies),) * 2)
        table[seen.first - 1, seen.second - 1] = table[seen.second - 1, seen.first - 1] = 1
        return table

    def check(self, seen: Phenotype) -> None:
        """Refuse an observation that cannot be made here."""
        if not isinstance(seen, Genotype):
            raise PgmError(f"{self.name} is a marker, so it needs a Genotype, not {seen!r}.")
        n = len(self.frequencies)
        if not (1 <= seen.first <= n and 1 <= seen.second <= n):
            raise PgmError(f"the genotype at {self.name} is {seen}, but its alleles are 1 to {n}.")


@dataclass(frozen=True)
class Disease(_Alleles):
    """A locus of two alleles, seen only through who is affected.

    penetrances[c - 1][k] = P(affected | liability class c, k copies of allele 2).
    """

    penetrances: tuple[tuple[float, ...], ...]

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.frequencies) != 2:
            raise PgmError(f"The disease locus {self.name} must have two alleles.")
        rows = np.array(self.penetrances, dtype=float, ndmin=2)
        if rows.shape[1:] != (3,) or not ((rows >= 0) & (rows <= 1)).all():
            raise PgmError(
                f"The penetrances of {self.name} are {rows.tolist()}. "
                "Each liability class needs three probabilities, from 0 to 1."
            )
        object.__setattr__(self, "penetrances", tuple(map(tuple, rows.tolist())))

    def outcomes(self, like: Phenotype | None = None) -> list[Phenotype]:
        """Everything that could be observed of a person in the same liability class as `like`."""
        liability_class = like.liability_class if isinstance(like, Status) else 1
        return [Status(False, liability_class), Status(True, liability_class)]

    def likelihood(self, seen: Phenotype) -> Table:
        """P(seen | paternal allele, maternal allele)."""
        assert isinstance(seen, Status)
        f0, f1, f2 = self.penetrances[seen.liability_class - 1]
        affected = np.array([[f0, f1], [f1, f2]])
        return affected if seen.affected else 1 - affected

    def check(self, seen: Phenotype) -> None:
        """Refuse an observation that cannot be made here."""
        if not isinstance(seen, Status):
            raise PgmError(f"{self.name} is a disease locus, so it needs a Status, not {seen!r}.")
        if not 1 <= seen.liability_class <= len(self.penetrances):
            raise PgmError(
                f"the liability class at {self.name} is {seen.liability_class}, "
                f"but its classes are 1 to {len(self.penetrances)}."
            )


Locus = Marker | Disease


@dataclass(frozen=True, slots=True)
class Person:
    """A founder has neither parent. `phenotypes` follows the map, with None where unknown."""

    id: str
    father: str | None
    mother: str | None
    sex: Sex
    phenotypes: tuple[Phenotype | None, ...]

    @property
    def parents(self) -> tuple[str, ...]:
        """(father, mother), or () for a founder."""
        return () if self.father is None or self.mother is None else (self.father, self.mother)


class PersonError(PgmError):
    """A fault in one person's record. `person` lets a reader of files point at the line."""

    def __init__(self, family: str, person: Person, problem: str) -> None:
        super().__init__(f"Family {family}, person {person.id}: {problem}")
        self.person = person


class Sibship(NamedTuple):
    """A couple and all their children together, numbered as in `Family.by_descent`."""

    father: int
    mother: int
    children: range


@dataclass(frozen=True)
class Family:
    """People whose parents, if they have any, are also here. `family["3"]` is a person.

    `by_descent` has the founders first, and then each of the `sibships` after its parents.
    """

    id: str
    people: tuple[Person, ...] = field(repr=False, hash=False)
    by_descent: list[Person] = field(default_factory=list, init=False, repr=False, compare=False)
    sibships: list[Sibship] = field(default_factory=list, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "people", tuple(self.people))
        if len(self._by_id) < len(self.people):
            twin = self[repeated([person.id for person in self.people])]
            raise PersonError(self.id, twin, "this id is used twice in the family.")
        born_to: dict[Any, list[Person]] = defaultdict(list)
        for person in self.people:
            born_to[person.father, person.mother].append(person)
        placed, couples = self.by_descent, defaultdict(list)
        placed += born_to.pop((None, None), [])
        roles: dict[str, str] = {}
        for couple, (eldest, *_) in born_to.items():
            if problem := self._parents_problem(eldest, roles):
                raise PersonError(self.id, eldest, problem)
            for parent in couple:
                couples[parent].append(couple)
        number: dict[str, int] = {}
        for person in placed:  # which grows: children follow once both parents have a number
            number[person.id] = len(number)
            for father, mother in couples.get(person.id, ()):
                if father in number and mother in number:
                    children = range(len(placed), len(placed) + len(born_to[father, mother]))
                    self.sibships.append(Sibship(number[father], number[mother], children))
                    placed += born_to[father, mother]
        left_out = {who.id: who.parents for who in self.people if who.id not in number}
        try:
            TopologicalSorter(left_out).prepare()
        except CycleError as error:
            line = error.args[1]
            problem = f"is their own ancestor ({' -> '.join(line)})."
            raise PersonError(self.id, self[line[0]], problem) from None

    @cached_property
    def meioses(self) -> list[tuple[int, int, int]]:
        """(parent, child, side), sibship by sibship. A father is side 0, and a mother side 1."""
        return [
            (parent, child, side)
            for *couple, children in self.sibships
            for side, parent in enumerate(couple)
            for child in children
        ]

    @property
    def founders(self) -> tuple[Person, ...]:
        """The people without parents."""
        return tuple(person for person in self.people if not person.parents)

    @property
    def children(self) -> tuple[Person, ...]:
        """The people with parents. Each is the outcome of two meioses."""
        return tuple(person for person in self.people if person.parents)

    def __getitem__(self, person: str | int) -> Person:
        if str(person) not in self._by_id:
            raise PgmError(f"Family {self.id} has no person {person!r}.")
        return self._by_id[str(person)]

    @cached_property
    def _by_id(self) -> dict[str, Person]:
        return {person.id: person for person in self.people}

    def _parents_problem(self, person: Person, roles: dict[str, str]) -> str | None:
        if not person.parents:
            absent = "father" if person.father is None else "mother"
            return (
                f"only one parent is given. Add the {absent} as an untyped founder, "
                "with the same id for full siblings and different ids for half siblings."
            )
        if person.father == person.mother:
            return f"{person.father} is given as both father and mother. A founder has 0 for both."
        wrong_sex = {"father": "female", "mother": "male"}
        for role, parent in zip(wrong_sex, person.parents, strict=True):
            if parent not in self._by_id:
                return f"the {role}, {parent}, is not in the family. Add them, untyped if need be."
            if self[parent].sex == wrong_sex[role]:
                return f"the {role}, {parent}, is recorded as {wrong_sex[role]}."
            if roles.setdefault(parent, role) != role:
                return f"the {role}, {parent}, is someone else's {roles[parent]}."
        return None


@dataclass(frozen=True)
class Pedigree:
    """Families typed at the same loci. `thetas[j]` lies between `loci[j]` and `loci[j + 1]`."""

    families: tuple[Family, ...]
    loci: tuple[Locus, ...]
    thetas: tuple[float, ...]
    name: str = field(default="pedigree", compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "families", tuple(self.families))
        object.__setattr__(self, "loci", tuple(self.loci))
        if not self.families or not self.loci:
            raise PgmError("A pedigree needs at least one family and one locus.")
        object.__setattr__(self, "thetas", checked_thetas(self.thetas, len(self.loci)))
        for what, names in ("loci", self.locus_names), ("families", [f.id for f in self.families]):
            if len(set(names)) < len(names):
                raise PgmError(f"Two {what} are both called {repeated(names)!r}.")
        for family in self.families:
            for person in family.people:
                self._check_phenotypes(family, person)

    @property
    def locus_names(self) -> tuple[str, ...]:
        """The names of the loci, in map order."""
        return tuple(locus.name for locus in self.loci)

    def position(self, locus: str | None = None) -> int:
        """Where a locus is on the map. By default it is the one disease locus."""
        names = self.locus_names
        if locus is None:
            diseases = [j for j, each in enumerate(self.loci) if isinstance(each, Disease)]
            if len(diseases) != 1:
                raise PgmError(
                    f"The map has {len(diseases) or 'no'} disease loci, "
                    f"so name the locus to place: one of {', '.join(names)}."
                )
            return diseases[0]
        if locus not in names:
            raise PgmError(f"There is no locus {locus!r}.{did_you_mean(locus, names)}")
        return names.index(locus)

    def family(self, id: str | int | None = None) -> Family:
        """The family with this id. By default it is the only one."""
        if id is None and len(self.families) == 1:
            return self.families[0]
        if id is not None and str(id) in self._by_id:
            return self._by_id[str(id)]
        problem = "Name one family" if id is None else f"There is no family {id!r}"
        raise PgmError(f"{problem}; the families are {listed(self._by_id, 10)}.")

    def with_thetas(self, thetas: Sequence[float] | None) -> Pedigree:
        """The same data on a map with other recombination fractions; None keeps them."""
        return self if thetas is None else replace(self, thetas=tuple(np.atleast_1d(thetas)))

    def select(self, loci: Sequence[str], thetas: Sequence[float] | None = None) -> Pedigree:
        """The same people with only these loci, in this order.

        Without `thetas`, neighbours recombine as often as they do on the present map.
        """
        kept = [self.position(name) for name in loci]
        if thetas is None:
            thetas = [across(self.thetas[min(pair) : max(pair)]) for pair in pairwise(kept)]

        def narrowed(person: Person) -> Person:
            return replace(person, phenotypes=tuple(person.phenotypes[j] for j in kept))

        families = [Family(each.id, tuple(map(narrowed, each.people))) for each in self.families]
        loci_kept = tuple(self.loci[j] for j in kept)
        return Pedigree(tuple(families), loci_kept, tuple(thetas), self.name)

    def __repr__(self) -> str:
        people = sum(len(family.people) for family in self.families)
        families = counted(len(self.families), "family", "families")
        loci = " - ".join(self.locus_names)
        return f"<Pedigree {self.name!r}: {families}, {people} people, {loci}>"

    @cached_property
    def _by_id(self) -> dict[str, Family]:
        return {family.id: family for family in self.families}

    def _check_phenotypes(self, family: Family, person: Person) -> None:
        try:
            if len(person.phenotypes) != len(self.loci):
                raise PgmError(f"{len(person.phenotypes)} phenotypes for {len(self.loci)} loci.")
            for locus, seen in zip(self.loci, person.phenotypes, strict=True):
                if seen is not None:
                    locus.check(seen)
        except PgmError as error:
            raise PersonError(family.id, person, str(error)) from None


Pair = tuple[tuple[int, ...], tuple[int, ...]]


@dataclass(frozen=True)
class Haplotypes:
    """One explanation of a family's data.

    `alleles[person]` is (paternal, maternal), each with one allele per locus in map order. A
    founder's pair could as well be swapped. `selectors[child]` has the same shape: 0 where the
    parent passed on their own paternal allele, 1 where their maternal one. It is None if the
    selectors were summed out. `ln_probability` is that of the explanation and the data together.
    """

    alleles: dict[str, Pair]
    selectors: dict[str, Pair] | None
    ln_probability: float

    def sources(self, child: Person, side: int) -> tuple[int, ...]:
        """The selectors of the meiosis from the father (side 0) or the mother (side 1).

        If they were summed out, these have the fewest crossovers that the alleles allow, each as
        far to the right as it can be.
        """
        if self.selectors is not None:
            return self.selectors[child.id][side]
        got, (paternal, maternal) = self.alleles[child.id][side], self.alleles[child.parents[side]]
        known = {j: int(a == maternal[j]) for j, a in enumerate(got) if paternal[j] != maternal[j]}
        source = next(iter(known.values()), 0)
        return tuple(source := known.get(j, source) for j in range(len(got)))

    def crossovers(self, person: Person, side: int) -> list[int]:
        """The intervals in which that meiosis recombined. A founder has none."""
        sources = self.sources(person, side) if person.parents else ()
        return [j for j, (left, right) in enumerate(pairwise(sources)) if left != right]


def across(thetas: Iterable[float]) -> float:
    """The recombination fraction over consecutive intervals: P(an odd number recombine).

    >>> round(across([0.03, 0.07]), 4)
    0.0958
    """
    return reduce(lambda a, b: min(a + b - 2 * a * b, 0.5), thetas, 0.0)


def checked_thetas(thetas: Iterable[float], n_loci: int) -> tuple[float, ...]:
    """One recombination fraction for each interval, each from 0 to 1/2."""
    values = tuple(map(float, thetas))
    if len(values) != n_loci - 1:
        raise PgmError(
            f"The map needs one recombination fraction between each two loci: "
            f"{n_loci - 1} for {n_loci} loci, not {len(values)}."
        )
    for theta in values:
        if not 0 <= theta <= 0.5:
            raise PgmError(
                f"A recombination fraction is a probability from 0 to 0.5, not {theta:g}. "
                "One centimorgan is about 0.01."
            )
    return values
