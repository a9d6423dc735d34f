"""Reading tables of cases, whatever their format."""

from __future__ import annotations

import os
import warnings
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.formats.labels import StateMatcher, loose, tidy
from pgmlearn.formats.limits import MAX_STATES_FROM_DATA
from pgmlearn.formats.tables.columns import BadCell, Column, DeclaredColumn, OpenColumn
from pgmlearn.formats.tables.frames import frame_cases
from pgmlearn.formats.tables.layout import Cases, heading_matcher
from pgmlearn.formats.tables.numeric import Survey, read_numbers
from pgmlearn.formats.tables.pages import open_page
from pgmlearn.formats.text import FilePath
from pgmlearn.model.dag import Domain
from pgmlearn.model.dataset import MISSING, Codes, Dataset
from pgmlearn.model.measurements import Measurements
from pgmlearn.wording import counted, listed

if TYPE_CHECKING:
    import pandas as pd

Names = str | Iterable[str]
Hidden = Names | Mapping[str, int | None]
Data = TypeVar("Data", bound=Dataset | Measurements)

ASKED, HIDDEN = "was named to be ignored", "is declared hidden"


@dataclass(frozen=True)
class Reading(Generic[Data]):
    """A table's cases, and an account of how they were read."""

    data: Data
    # {column: why it is not a variable}
    ignored: dict[str, str]
    # The variables whose states were taken from the data.
    discovered: tuple[str, ...]
    # Guesses that a user should check, and plain facts such as skipped rows.
    doubts: tuple[str, ...]
    notes: tuple[str, ...]
    # Where each case is in the source, counted in `unit`s.
    lines: Codes
    unit: str

    def report(self) -> list[str]:
        """Lines for the user: the size, the states found, and whatever was left out or guessed."""
        data: Dataset | Measurements = self.data
        size = f"{counted(len(data), 'case')} of {counted(len(data.variables), 'variable')}"
        if isinstance(data, Measurements):
            detail = f"as numbers: {listed(data.variables, 20)}"
        elif data.n_missing:
            detail = f"with {counted(data.n_missing, 'missing cell')}"
        else:
            detail = "with no missing cells"
        lines = [f"Read {size}, {detail}."]
        if self.discovered:
            lines.append("States found in the data:")
            lines += [f"  {x}: {listed(data.states(x), 20)}" for x in self.discovered]
        reasons: dict[str, list[str]] = {}
        for name, reason in self.ignored.items():
            reasons.setdefault(reason, []).append(name)
        for reason, names in reasons.items():
            subject = "columns" if len(names) > 1 else "column"
            each = "each" if len(names) > 1 else "it"
            lines.append(f"Ignored {subject} {listed(names, 20)}: {each} {reason}.")
        return [*lines, *self.notes, *self.doubts]


def read_data(
    source: FilePath | pd.DataFrame,
    network: Domain | None = None,
    *,
    hidden: Hidden = (),
    missing: Names = (),
    keep: Names = (),
    ignore: Names = (),
    sheet: str | None = None,
) -> Dataset:
    """The cases in a CSV, TSV or xlsx file, or in a DataFrame.

    Columns and states are matched by name to those of `network` (or of a DAG). Without one, they
    come from the data, and a warning names each column left out and each doubtful state.

    `hidden` names variables that are never observed, `missing` further marks for a gap, `keep`
    columns that are variables however many values they have, `ignore` columns that are not, and
    `sheet` one sheet of a workbook. `read_table` takes the same and also says what it did.
    """
    reading = read_table(
        source, network, hidden=hidden, missing=missing, keep=keep, ignore=ignore, sheet=sheet
    )
    if network is None:
        _warn(reading)
    return reading.data


def read_measurements(
    source: FilePath | pd.DataFrame,
    variables: Names | None = None,
    *,
    missing: Names = (),
    keep: Names = (),
    ignore: Names = (),
    sheet: str | None = None,
) -> Measurements:
    """The numeric columns of a table, or else these `variables`. The rest is as in `read_data`."""
    wanted = None if variables is None else _names(variables)
    reading = read_table(
        source,
        variables=wanted,
        numeric=True,
        missing=missing,
        keep=keep,
        ignore=ignore,
        sheet=sheet,
    )
    if variables is None:
        _warn(reading)
    return reading.data


def _warn(reading: Reading[Any]) -> None:
    unasked = {x: why for x, why in reading.ignored.items() if why not in (ASKED, HIDDEN)}
    left_out = [f"Column {name} was left out: it {why}." for name, why in unasked.items()]
    if left_out or reading.doubts:
        warnings.warn("\n".join([*left_out, *reading.doubts]), stacklevel=3)


def read_table(
    source: FilePath | pd.DataFrame,
    network: Domain | None = None,
    *,
    variables: Sequence[str] | None = None,
    numeric: bool | None = False,
    hidden: Hidden = (),
    missing: Names = (),
    keep: Names = (),
    ignore: Names = (),
    sheet: str | None = None,
) -> Reading[Any]:
    """`read_data`, with an account of the reading.

    In place of a network, `variables` may name the columns wanted, leaving states to the data.
    With `numeric` they are read as `Measurements`; with None, if that is what they look like.
    """
    if network is not None and not isinstance(network, Domain):
        raise PgmError(f"The network must be a BayesianNetwork or a DAG, not {network!r}.")
    wanted = variables if network is None else network.variables
    states = _hidden_states(hidden, network, wanted)
    if isinstance(source, str | os.PathLike):
        table = open_page(source, wanted or (), sheet).cases(wanted or ())
    else:
        table = frame_cases(source)
    table.header = [table.unescape(heading) for heading in table.header]
    table.header_is_a_case = network is not None and all(
        StateMatcher(network.states(x)).find(x) for x in network.variables if x not in states
    )
    positions, ignored = _choose_columns(table, wanted, states, _names(ignore))
    kept = {table.header[j] for j in _find_headings(table, _names(keep))}
    columns = {j: _column(table, j, x, network, _names(missing)) for x, j in positions.items()}
    skipped = _skip_units(table, columns)
    if numeric is None and network is None and not states:
        insisted = {x for x, j in positions.items() if table.header[j] in kept}
        survey = Survey(table, positions, insisted, _names(missing))
        if numeric := survey.is_numeric(all_needed=wanted is not None):
            for x in {*survey.discrete} - insisted:
                ignored[x] = "looks discrete"
                del positions[x]
        elif wanted is None and survey.measurements()[1:]:
            table.notes.append("For a Gaussian network of the numeric columns, add --numeric.")
    if numeric:
        needed = wanted or [x for x, j in positions.items() if table.header[j] in kept]
        in_order = {x: positions[x] for x in wanted or positions if x in positions}
        values, left_out, lines = read_numbers(table, in_order, needed, _names(missing))
        notes = tuple(table.notes)
        return Reading(values, ignored | left_out, (), tuple(skipped), notes, lines, table.unit)
    lines, unnamed = _read_cells(table, columns, needed=wanted is not None)
    ignored |= {f"number {j}": "has no name" for j in unnamed}

    codes: dict[str, Codes] = {x: np.full(len(lines), MISSING, np.int8) for x in states}
    doubts = skipped
    marks: set[str] = set()
    for j, column in columns.items():
        x = column.name
        if isinstance(column, DeclaredColumn):
            states[x], codes[x] = column.states, column.codes()
            marks |= column.marks_met()
        elif isinstance(column, OpenColumn):
            if not (objection := column.objection(keep=table.header[j] in kept)):
                states[x], codes[x], more = column.finish()
                doubts += more
            elif wanted is None:
                ignored[x] = objection
            else:
                raise _not_a_variable(table, column)
    if unusual := sorted(marks - {"", "?"}):
        table.notes.append(f"Read as missing: {listed(map(repr, unusual))}.")

    order = wanted or [x for x in {**positions, **states} if x in states]
    if not order:
        reasons = listed(f"{name} {why}" for name, why in ignored.items())
        raise PgmError(f"{table.source} has no column that is a discrete variable: {reasons}.")
    data = Dataset({x: states[x] for x in order}, np.array([codes.pop(x) for x in order]).T)
    discovered = () if network is not None else tuple(x for x in order if x in positions)
    return Reading(data, ignored, discovered, tuple(doubts), tuple(table.notes), lines, table.unit)


def _names(names: Names) -> list[str]:
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return list(map(str, names)) if several else [str(names)]


def _not_a_variable(table: Cases, column: OpenColumn) -> PgmError:
    name, remedy = column.name, "Group its values into a few states first"
    if not column.counts():
        remedy = f"If it is never observed, declare it hidden (--hidden {name})"
    elif not column.overflowed:
        remedy += f", or insist on it (--keep {name})"
    if "measurement" in str(column.objection(keep=False)):
        remedy += ". A network cannot mix states and numbers; --numeric takes all as numbers"
    return PgmError(f"{table.source}: column {name} {column.objection(keep=False)}. {remedy}.")


def _hidden_states(
    hidden: Hidden, network: Domain | None, wanted: Sequence[str] | None
) -> dict[str, Sequence[str]]:
    """The states of each hidden variable: the network's, or else s1, s2, … (two by default)."""
    sizes = hidden if isinstance(hidden, Mapping) else dict.fromkeys(_names(hidden))
    states: dict[str, Sequence[str]] = {}
    for name, size in sizes.items():
        if wanted is not None and name not in wanted:
            hint = did_you_mean(name, wanted)
            raise PgmError(f"{name!r} is declared hidden, but is not in the network.{hint}")
        if size is not None and not 1 <= size <= MAX_STATES_FROM_DATA:
            raise PgmError(f"{name} can have 1 to {MAX_STATES_FROM_DATA:,} states, not {size}.")
        if network is None:
            states[name] = [f"s{i + 1}" for i in range(size or 2)]
            continue
        states[name] = network.states(name)
        if size not in (None, len(states[name])):
            raise PgmError(f"The network gives {name} {len(states[name])} states, not {size}.")
    return states


def _find_headings(table: Cases, names: Sequence[str]) -> list[int]:
    """The columns that the user has named in an option."""
    matcher = heading_matcher(table.header if names else ())
    for name in names:
        if not matcher.find(name):
            hint = did_you_mean(name, table.header)
            raise PgmError(f"{table.source} has no column {name!r}.{hint}")
    return [j for name in names for j in matcher.find(name)]


def _choose_columns(
    table: Cases, wanted: Sequence[str] | None, hidden: Iterable[str], ignore: Sequence[str]
) -> tuple[dict[str, int], dict[str, str]]:
    """{variable: column} for what is to be read, and {heading: reason} for what is not."""
    skipped, headings = set(_find_headings(table, ignore)), list(map(tidy, table.header))
    names = list(dict.fromkeys(filter(None, headings)) if wanted is None else wanted)
    matcher, known = heading_matcher(names), set(names)
    claims: dict[str, list[int]] = {}
    for j, heading in enumerate(table.header):
        found = [] if j in skipped else matcher.find(heading)
        if len(found) == 1 and (headings[j] or heading in known):
            claims.setdefault(names[found[0]], []).append(j)

    positions, reasons = {}, dict.fromkeys(skipped, ASKED)
    for name, found in claims.items():
        best = [j for j in found if headings[j] == tidy(name)] or found
        if name in hidden:
            reasons |= dict.fromkeys(best, HIDDEN)
        elif len(best) > 1:
            raise PgmError(
                f"{table.source}: columns {best[0] + 1} and {best[1] + 1} are both {name}. "
                "Rename or remove one."
            )
        else:
            positions[name] = best[0]

    used = set(positions.values())
    ignored = {}
    for j, heading in enumerate(headings):
        if j not in used and heading:
            ignored[heading] = reasons.get(j, "is not in the network")
    if absent := [x for x in wanted or () if x not in positions and x not in hidden]:
        twins = [name for name in positions if loose(name) == loose(absent[0])]
        hint = did_you_mean(absent[0], twins or ignored)
        hint += "" if positions else f" Its columns are {listed(repr(x[:60]) for x in headings)}."
        raise PgmError(
            f"{table.source} has no column for {listed(absent)}.{hint} "
            f"If it is never observed, declare it hidden (--hidden {absent[0]}, or hidden=)."
        )
    return positions, ignored


def _column(table: Cases, j: int, name: str, network: Domain | None, marks: list[str]) -> Column:
    if network is not None:
        return DeclaredColumn(name, table.unescape, network.states(name), marks)
    states = [x for x in dict.fromkeys(table.categories.get(j, ())) if x not in ("", "?", *marks)]
    if 0 < len(states) <= MAX_STATES_FROM_DATA:
        return DeclaredColumn(name, table.unescape, states, marks)
    return OpenColumn(name, table.unescape, marks)


def _skip_units(table: Cases, columns: Mapping[int, Column]) -> list[str]:
    """What to say of a row that looks like units. It is a case if it holds a declared state."""
    if table.units is None:
        return []
    line, cells = table.units
    for j, cell in enumerate(cells):
        column = columns.get(j)
        if isinstance(column, DeclaredColumn) and tidy(cell) in column.states:
            table.units = None
            return []
    return [f"Skipped {table.unit} {line}, which looks like units: {listed(filter(None, cells))}."]


def _read_cells(table: Cases, columns: dict[int, Column], needed: bool) -> tuple[Codes, list[int]]:
    """Feed every case to the columns. Return their lines, and the unnamed columns with values.

    If all the columns are `needed`, one that passes the limit of states is refused at once.
    """
    unnamed = [
        j for j, heading in enumerate(table.header) if j not in columns and not tidy(heading)
    ]
    lines, filled = array("i"), set()
    for block in table.blocks:
        faults = []
        for j, column in columns.items():
            cells = block.column(j)
            try:
                column.add(cells)
            except BadCell as bad:
                faults.append((block.lines[cells.index(bad.text)], j, bad.fault))
        if faults:
            line, j, fault = min(faults)
            raise PgmError(f"{table.place(line)}, column {columns[j].name}: {fault}")
        filled |= {j + 1 for j in unnamed if any(block.column(j))}
        lines.frombytes(np.asarray(block.lines, "i").tobytes())
        for column in columns.values() if needed else ():
            if isinstance(column, OpenColumn) and column.overflowed:
                raise _not_a_variable(table, column)
    if not lines:
        raise PgmError(f"{table.source} has a header but no cases.")
    return np.asarray(lines), sorted(filled)
