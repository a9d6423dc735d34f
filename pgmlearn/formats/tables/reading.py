"""Reading tables of cases, whatever their format."""

from __future__ import annotations

import os
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from shlex import quote
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.formats.labels import Matcher, StateMatcher, folded, loose, tidy
from pgmlearn.formats.limits import MAX_STATES_FROM_DATA
from pgmlearn.formats.tables.columns import UNKNOWN, DeclaredColumn, OpenColumn
from pgmlearn.formats.tables.layout import Cases
from pgmlearn.formats.tables.numeric import looks_numeric, read_numbers
from pgmlearn.formats.tables.pages import frame_cases, open_page
from pgmlearn.formats.text import FilePath
from pgmlearn.model.dag import Domain
from pgmlearn.model.dataset import MISSING, Codes, Dataset
from pgmlearn.model.measurements import Measurements
from pgmlearn.wording import counted, listed

if TYPE_CHECKING:
    import pandas as pd

Names = str | Iterable[str]
Hidden = Names | Mapping[str, int | None]
Column = DeclaredColumn | OpenColumn
Data = TypeVar("Data", bound=Dataset | Measurements)

ASKED, HIDDEN = "was named to be ignored", "is declared hidden"
# A heading is forgiven its case, spaces and underscores.
HEADING_KEYS = (str, tidy, folded, loose)


@dataclass(frozen=True)
class Reading(Generic[Data]):
    """A table's cases, and an account of how they were read."""

    data: Data
    # {column: why it is not a variable}
    ignored: dict[str, str]
    # The variables whose states were taken from the data.
    discovered: list[str]
    # Guesses that a user should check, and plain facts such as skipped rows.
    doubts: list[str]
    notes: list[str]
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
    return _warned(reading) if network is None else reading.data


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
    options: dict[str, Any] = {"missing": missing, "keep": keep, "ignore": ignore, "sheet": sheet}
    if variables is None:
        return _warned(read_table(source, numeric=True, **options))
    reading = read_table(source, variables=_names(variables), numeric=True, **options)
    return _warned(replace(reading, ignored={}))


def _warned(reading: Reading[Data]) -> Data:
    """The data, with a warning of whatever was left out unasked or is in doubt."""
    unasked = {x: why for x, why in reading.ignored.items() if why not in (ASKED, HIDDEN)}
    left_out = [f"Column {name} was left out: it {why}." for name, why in unasked.items()]
    if left_out or reading.doubts:
        warnings.warn("\n".join([*left_out, *reading.doubts]), stacklevel=3)
    return reading.data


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
    states, marks = _hidden_states(hidden, network, wanted), _names(missing)
    if isinstance(source, str | os.PathLike):
        table = open_page(source, wanted or (), sheet).cases(wanted or ())
    else:
        table = frame_cases(source)
    table.header = [table.unescape(heading) for heading in table.header]
    table.header_is_a_case = network is not None and all(
        StateMatcher(network.states(x)).find(x) for x in network.variables if x not in states
    )
    positions = _choose_columns(table, wanted, states, _names(ignore))
    insisted = _find_headings(table, _names(keep))
    kept = {x for x, j in positions.items() if j in insisted}
    _skip_units(table, positions, network)
    if numeric is None and network is None and not states:
        numeric = looks_numeric(table, positions, kept, marks, needed=wanted is not None)

    data: Dataset | Measurements
    if numeric:
        names = [x for x in wanted or positions if x in positions]
        data = read_numbers(table, {x: positions[x] for x in names}, wanted or kept, marks)
    else:
        columns = {x: _column(table, j, x, network, marks) for x, j in positions.items()}
        _read_cells(table, positions, columns, needed=wanted is not None)
        data = _dataset(table, columns, states, kept, wanted)
    found = [x for x in data.variables if x in positions and network is None and not numeric]
    lines = np.asarray(table.lines)
    return Reading(data, table.ignored, found, table.doubts, table.notes, lines, table.unit)


def _names(names: Names) -> list[str]:
    several = isinstance(names, Iterable) and not isinstance(names, str)
    return list(map(str, names)) if several else [str(names)]


def _not_a_variable(table: Cases, name: str, column: OpenColumn) -> PgmError:
    remedy = "Group its values into a few states first"
    if not column.counts():
        remedy = f"If it is never observed, declare it hidden (--hidden {quote(name)})"
    elif not column.overflowed:
        remedy += f", or insist on it (--keep {quote(name)})"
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
            hint = did_you_mean(name, wanted) or " Add its arcs to the graph."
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
    matcher = Matcher(table.header if names else (), HEADING_KEYS)
    for name in names:
        if not matcher.find(name):
            hint = did_you_mean(name, table.header)
            raise PgmError(f"{table.source} has no column {name!r}.{hint}")
    return [j for name in names for j in matcher.find(name)]


def _choose_columns(
    table: Cases, wanted: Sequence[str] | None, hidden: Iterable[str], ignore: Sequence[str]
) -> dict[str, int]:
    """{variable: column} for what is to be read. The other columns are ignored."""
    skipped, headings = set(_find_headings(table, ignore)), list(map(tidy, table.header))
    names = list(dict.fromkeys(filter(None, headings)) if wanted is None else wanted)
    matcher, known = Matcher(names, HEADING_KEYS), set(names)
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
    for j, heading in enumerate(headings):
        if j not in used and heading:
            table.ignored[heading] = reasons.get(j, "is not in the network")
    if absent := [x for x in wanted or () if x not in positions and x not in hidden]:
        if table.ignored.get(absent[0]) == ASKED:
            raise PgmError(f"{absent[0]} is in the graph, so it can be hidden but not ignored.")
        twins = [name for name in positions if loose(name) == loose(absent[0])]
        hint = did_you_mean(absent[0], twins or table.ignored)
        hint += "" if positions else f" Its columns are {listed(repr(x[:60]) for x in headings)}."
        raise PgmError(
            f"{table.source} has no column for {listed(absent)}.{hint} "
            f"If it is never observed, declare it hidden (--hidden {quote(absent[0])}, or hidden=)."
        )
    return positions


def _column(table: Cases, j: int, name: str, network: Domain | None, marks: list[str]) -> Column:
    if network is not None:
        return DeclaredColumn(table.unescape, network.states(name), marks)
    states = [x for x in dict.fromkeys(table.categories.get(j, ())) if x not in ("", "?", *marks)]
    if 0 < len(states) <= MAX_STATES_FROM_DATA:
        return DeclaredColumn(table.unescape, states, marks)
    return OpenColumn(table.unescape, marks)


def _skip_units(table: Cases, positions: Mapping[str, int], network: Domain | None) -> None:
    """Report a row that looks like units, unless it holds a declared state and so is a case."""
    if table.units is None:
        return
    line, cells = table.units
    held = [] if network is None else [(network.states(x), j) for x, j in positions.items()]
    found = (StateMatcher(states).find(cells[j]) for states, j in held if j < len(cells))
    if any(code != MISSING for codes in found for code in codes):
        table.units = None
    else:
        words = listed(filter(None, cells))
        table.doubts.append(f"Skipped {table.unit} {line}, which looks like units: {words}.")


def _read_cells(
    table: Cases, positions: Mapping[str, int], columns: Mapping[str, Column], needed: bool
) -> None:
    """Feed every case to the columns. If all are `needed`, one that overflows is refused."""
    nameless = {j for j, x in enumerate(table.header) if not tidy(x)} - set(positions.values())
    filled = set()
    for block in table.read():
        faults = []
        for x, j in positions.items():
            column = columns[x]
            if isinstance(column, DeclaredColumn):
                column.add(block.column(j))
                if column.faulty:
                    m = int((column.codes()[-len(block.lines) :] == UNKNOWN).argmax())
                    faults.append((block.lines[m], j, x, column.fault(block.column(j).texts()[m])))
            elif not column.overflowed:
                column.add(block.column(j))
                if column.overflowed and needed:
                    raise _not_a_variable(table, x, column)
        if faults:
            line, _, x, fault = min(faults)
            raise table.refusal(line, x, fault)
        filled |= {j for j in nameless if any(block.column(j).labels)}
    table.ignored |= {f"number {j + 1}": "has no name" for j in sorted(filled)}


def _dataset(
    table: Cases,
    columns: Mapping[str, Column],
    hidden: Mapping[str, Sequence[str]],
    kept: Collection[str],
    wanted: Sequence[str] | None,
) -> Dataset:
    """The columns that turned out to be variables, and a column of gaps for each hidden one."""
    states, marks = dict(hidden), set()
    codes: dict[str, Codes] = {x: np.full(len(table.lines), MISSING, np.int8) for x in hidden}
    for x, column in columns.items():
        if isinstance(column, DeclaredColumn):
            states[x], codes[x] = column.states, column.codes()
            marks |= column.marks_met()
        elif not (objection := column.objection(keep=x in kept)):
            states[x], codes[x], doubts = column.finish()
            table.doubts += [f"{x}: {doubt}" for doubt in doubts]
        elif wanted is None:
            table.ignored[x] = objection
        else:
            raise _not_a_variable(table, x, column)
    if unusual := sorted(marks - {"", "?"}):
        table.notes.append(f"Read as missing: {listed(map(repr, unusual))}.")
    if not (order := wanted or [x for x in (*columns, *hidden) if x in states]):
        raise table.nothing_left("that is a discrete variable")
    return Dataset({x: states[x] for x in order}, np.array([codes.pop(x) for x in order]).T)
