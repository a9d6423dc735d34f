"""A network as a file declares it, checked piece by piece so that a refusal names its line."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmlearn.errors import PgmError, TooLargeError, check_number, did_you_mean
from pgmlearn.formats.labels import tidy
from pgmlearn.formats.limits import MAX_PARENTS, MAX_PROBABILITIES, MAX_STATES, MAX_VARIABLES
from pgmlearn.model.dag import DAG
from pgmlearn.model.network import ROW_SUM_TOLERANCE, BayesianNetwork, Table

# A row this close to 1 is as near as floating point gets; dividing would only move its last bits.
FLOAT_NOISE = 1e-12
# The property by which a file asks for valid rows to be left exactly as they are.
VERBATIM = "rows verbatim"


@dataclass
class DraftTable:
    """One table being filled in. `lines[u]` is where row u was given, or 0 if it was not."""

    child: str
    parents: tuple[str, ...]
    line: int
    table: Table
    lines: NDArray[np.int32]


class Draft:
    """The variables and tables read so far from the file called `source`."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.name = "network"
        self.verbatim = False
        self._codes: dict[str, dict[str, int]] = {}
        self.declared: dict[str, int] = {}  # {variable: its line}
        self._families: dict[str, DraftTable] = {}
        self._size = 0

    def refusal(self, line: int, message: str, kind: type[PgmError] = PgmError) -> PgmError:
        """An error that says where in the file it arose."""
        return kind(f"{self.source}, line {line}: {message}")

    def add_variable(self, name: str, states: Sequence[str], line: int) -> None:
        """Declare a variable."""
        if name in self.declared:
            raise self.refusal(line, f"{name} was declared before, on line {self.declared[name]}.")
        place = f"{self.source}, line {line}:"
        check_number(len(self.declared) + 1, MAX_VARIABLES, "variables", f"{place} the network")
        check_number(len(states), MAX_STATES, "states", f"{place} {name}")
        try:
            DAG({name: states})
        except PgmError as error:
            raise self.refusal(line, str(error)) from None
        self._codes[name] = {state: code for code, state in enumerate(states)}
        self.declared[name] = line

    def add_family(self, child: str, parents: Sequence[str], line: int) -> DraftTable:
        """Start the table of `child`, with no row given yet."""
        *parents, child = (self._known(name, line) for name in (*parents, child))
        if child in self._families:
            first = self._families[child].line
            raise self.refusal(line, f"{child} already has a table, on line {first}.")
        if len(set(parents)) < len(parents):
            raise self.refusal(line, f"{child} lists the same parent twice.")
        shape = tuple(len(self._codes[name]) for name in (*parents, child))
        self._size = add_table_size(self._size, child, shape, f"{self.source}, line {line}:")
        table, lines = np.zeros(shape), np.zeros(shape[:-1], np.int32)
        self._families[child] = DraftTable(child, tuple(parents), line, table, lines)
        return self._families[child]

    def numbers(self, family: DraftTable, text: str, count: int, line: int) -> list[float]:
        """The `count` numbers in `text`, which belongs to this family's table."""
        words = text.replace(",", " ").split(maxsplit=count)
        if len(words) != count:
            given = len(words) if len(words) < count else "more"
            raise self.refusal(
                line, f"the table of {family.child} needs {count:,} numbers here, but has {given}."
            )
        try:
            return list(map(float, words))
        except ValueError as error:
            word = str(error).partition(": ")[2][:40]
            message = f"{word} in the table of {family.child} is not a number."
            raise self.refusal(line, message) from None

    def fill(self, family: DraftTable, text: str, line: int) -> None:
        """Give a whole table, with the first parent varying slowest and the child fastest."""
        values = self.numbers(family, text, family.table.size, line)
        family.table[...], family.lines[...] = np.reshape(values, family.table.shape), line

    def row(self, family: DraftTable, labels: Sequence[str], line: int) -> tuple[int, ...]:
        """The position u of the row that has these states of the parents."""
        if len(labels) != len(family.parents):
            raise self.refusal(
                line,
                f"a row of {family.child} is labelled ({', '.join(labels)}), "
                f"but its parents are ({', '.join(family.parents)}).",
            )
        u = []
        for parent, label in zip(family.parents, labels, strict=True):
            if (state := _spelled(label, self._codes[parent])) is None:
                hint = did_you_mean(label, self._codes[parent])
                message = f"in the table of {family.child}, {parent} has no state {label!r}.{hint}"
                raise self.refusal(line, message)
            u.append(self._codes[parent][state])
        return tuple(u)

    def describe(self, family: DraftTable, u: Sequence[Any]) -> str:
        """Row u in words, such as P(Y | X = a)."""
        given = [f"{p} = {list(self._codes[p])[i]}" for p, i in zip(family.parents, u, strict=True)]
        return f"P({family.child} | {', '.join(given)})" if given else f"P({family.child})"

    def finish(self) -> BayesianNetwork:
        """The network, once every variable has a whole table and the arcs form no cycle."""
        if not self.declared:
            raise PgmError(f"{self.source} declares no variables.")
        for name, line in self.declared.items():
            if name not in self._families:
                raise self.refusal(line, f"{name} has no table of probabilities.")
        families = self._families.values()
        check_acyclic({f.child: dict.fromkeys(f.parents, f.line) for f in families}, self.source)
        states = {name: tuple(codes) for name, codes in self._codes.items()}
        dag = DAG(states, {f.child: f.parents for f in families})
        return BayesianNetwork(dag, {f.child: self._normalised(f) for f in families}, self.name)

    def _known(self, name: str, line: int) -> str:
        if (found := _spelled(name, self._codes)) is None:
            hint = did_you_mean(name, self._codes)
            raise self.refusal(line, f"no variable {name!r} is declared.{hint}")
        return found

    def _normalised(self, family: DraftTable) -> Table:
        rows, lines = family.table.reshape(family.lines.size, -1), family.lines.ravel()

        def refuse(faulty: Any, fault: str) -> None:
            if faulty.any():
                i = int(faulty.argmax())
                row = self.describe(family, np.unravel_index(i, family.lines.shape))
                with np.errstate(all="ignore"):
                    message = f"{row} {fault.format(sum=rows[i].sum())}"
                raise self.refusal(int(lines[i]) or family.line, message)

        refuse(lines == 0, "has no row.")
        valid = (rows >= 0) & (rows <= 1 + ROW_SUM_TOLERANCE)
        refuse(~valid.all(axis=1), "holds a number that is not between 0 and 1.")
        totals = rows.sum(axis=1)
        off = abs(totals - 1)
        if off.max() > 1e-3:
            refuse(off > rounding_allowance(rows), "sums to {sum:.6g}, not 1.")
        totals[off <= (ROW_SUM_TOLERANCE if self.verbatim else FLOAT_NOISE)] = 1
        rows /= totals[:, None]
        return family.table


def _spelled(text: str, names: Collection[str]) -> str | None:
    """The name that is this text or, failing that, the only one that looks just like it."""
    if text in names:
        return text
    alike = [name for name in names if tidy(name) == tidy(text)]
    return alike[0] if len(alike) == 1 else None


def rounding_allowance(rows: Table) -> Table:
    """How far from 1 rounding can take each row's sum: half a last digit for each entry.

    Any row gets 0.001 and none gets over 0.02, so thirds may be 0.33 but not 0.3.

    >>> rounding_allowance(np.array([[0.33, 0.33, 0.33], [0.999, 0.01, 0]])).round(4).tolist()
    [0.015, 0.001]
    """
    last_digit = np.zeros(len(rows))
    for decimals in (4, 3, 2):
        last_digit[(rows.round(decimals) == rows).all(axis=1)] = 10.0**-decimals
    return np.clip(np.count_nonzero(rows, axis=1) * last_digit / 2, 1e-3, 0.02) + FLOAT_NOISE


def needs_verbatim(network: BayesianNetwork) -> bool:
    """Whether a reader that rescales rounded rows would change this network."""
    return any(abs(cpd.sum(axis=-1) - 1).max() > FLOAT_NOISE / 2 for cpd in network.cpds.values())


def add_table_size(total: int, child: str, shape: Sequence[int], place: str) -> int:
    """Add one table to a running count of a network's probabilities, within the limits."""
    if (parents := len(shape) - 1) > MAX_PARENTS:
        raise TooLargeError(f"{place} {child} has {parents} parents; the limit is {MAX_PARENTS}.")
    if total + prod(shape) > MAX_PROBABILITIES:
        raise TooLargeError(
            f"{place} the table of {child} has {prod(shape):,} entries, which takes the network "
            f"past the limit of {MAX_PROBABILITIES:,}. Give it fewer parents or states."
        )
    return total + prod(shape)


def check_acyclic(lines: Mapping[str, Mapping[str, int]], source: str) -> None:
    """Refuse a cycle among the arcs; `lines[child][parent]` is where the file gives each."""
    try:
        TopologicalSorter(lines).prepare()
    except CycleError as error:
        cycle = error.args[1]
        last = max(lines[cycle[i + 1]][cycle[i]] for i in range(len(cycle) - 1))
        raise PgmError(
            f"{source}, line {last}: the arcs form a cycle, {' -> '.join(cycle)}. "
            "Remove one of them."
        ) from None
