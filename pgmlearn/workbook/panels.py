"""Values as small labelled tables, with differing cells marked."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from pgmlearn import DAG, BayesianNetwork, Dataset, Pedigree
from pgmlearn.checks.compare import close, numeric
from pgmlearn.checks.plain import Portable
from pgmlearn.pedigree import Family
from pgmlearn.render.grid import Grid

MAX_ROWS, MAX_COLUMNS, MAX_PARTS = 12, 8, 6
MARK = "≠"

Axis = tuple[str, Sequence[Any]]  # its name and the labels along it

_short = reprlib.Repr()
_short.maxlist = _short.maxtuple = _short.maxset = _short.maxfrozenset = _short.maxdict = 16
_short.maxstring = _short.maxother = 160


def panels(
    caption: str, value: Any, axes: Sequence[str] = (), dag: DAG | None = None
) -> list[Grid]:
    """Show an argument. `axes` names an array's axes; `dag` labels tables keyed by variable."""
    match value:
        case BayesianNetwork():
            tables = panels(f"{caption}.cpds", value.cpds, dag=value.dag)
            return panels(caption, value.dag) + tables
        case DAG():
            arcs = [f"{u} → {x}" for u, x in value.arcs[:30]]
            alone = [x for x in value.variables if not value.parents(x) + value.children(x)]
            return [_line(caption, ", ".join(arcs + alone[:30]))]
        case Dataset():
            states = [(*value.states(x), "?") for x in value.variables]  # a gap, -1, is the last
            names = np.array(
                [[states[j][code] for j, code in enumerate(case)] for case in value.codes], object
            ).reshape(value.codes.shape)
            cases: Axis = ("case", range(len(value)))
            shown = [_table(caption, names, [cases, ("", value.variables)])]
            weights = value.weights
            return shown + ([] if weights is None else panels("weights", weights, ["case"]))
        case Portable():
            summary = value.function([]).__doc__ or f"the function {value.name}"
            fixed = [p for name, part in value.fixed.items() for p in panels(f"its {name}", part)]
            return [_line(caption, " ".join(summary.split())), *fixed]
        case Pedigree():
            own = ", ".join(map(_number, value.thetas))
            families = [_family(caption, value, family) for family in value.families[:MAX_PARTS]]
            return [*families, _line(f"{caption}.thetas", own)]
        case np.random.Generator():
            return [_line(caption, "a seeded random generator")]
        case dict() if any(isinstance(part, np.ndarray) for part in value.values()):
            return [
                array_panel(f"{caption}[{key!r}]", part, axes_of(part, axes, dag, key))
                for key, part in list(value.items())[:MAX_PARTS]
            ]
        case list() | tuple() if _holds_array(value):
            parts = enumerate(value[:MAX_PARTS])
            return [p for i, part in parts for p in panels(f"{caption}[{i}]", part, axes)]
        case [tuple(), *_] if not axes:
            return [_line(caption, _short.repr(value))]
    return [array_panel(caption, value, axes_of(value, axes))]


def _line(caption: str, text: str) -> Grid:
    return Grid([[text]], prose=[0], title=caption)


def _holds_array(value: Any) -> bool:
    nested = isinstance(value, list | tuple) and any(map(_holds_array, value))
    return nested or isinstance(value, np.ndarray)


def _family(caption: str, pedigree: Pedigree, family: Family) -> Grid:
    people = [
        [x.id, ", ".join(x.parents), *(str(seen or "?") for seen in x.phenotypes)]
        for x in family.people[:MAX_ROWS]
    ]
    header = ["person", "parents", *pedigree.locus_names]
    return Grid(people, header, title=f"{caption}, family {family.id}")


def axes_of(
    value: Any, names: Sequence[str], dag: DAG | None = None, key: Any = None
) -> list[Axis]:
    """Label an array's axes by a family's states, or by `names`, in which "*u" is u1, u2, ..."""
    array = numeric(value)
    shape = () if array is None else array.shape
    if dag and key in dag.variables and shape == dag.shape(key):
        return [(x, dag.states(x)) for x in dag.family(key)]
    spare = len(shape) - len(names) + 1
    expanded = [
        f"{name[1:]}{k + 1 if spare > 1 else ''}" if name.startswith("*") else name
        for name in names
        for k in range(spare if name.startswith("*") else 1)
    ]
    if len(expanded) != len(shape):
        expanded = [""] * len(shape)
    return [(name, range(size)) for name, size in zip(expanded, shape, strict=True)]


def array_panel(
    caption: str, value: Any, axes: list[Axis], against: Any = None, tolerance: float = 0.0
) -> Grid:
    """Show one value, marking the cells that differ from those of `against`."""
    array, other = numeric(value), numeric(against)
    if array is None or array.size == 0 or isinstance(value, tuple):
        return _line(caption, _short.repr(value))
    if array.ndim == 0:
        return _line(caption, _number(value))
    comparable = other is not None and other.shape == array.shape
    wrong = ~close(array, other, tolerance) if other is not None and comparable else None
    return _table(caption, np.asarray(value), axes, wrong)


def _table(caption: str, array: np.ndarray, axes: list[Axis], wrong: Any = None) -> Grid:
    cells = array.reshape(-1, array.shape[-1]) if array.size else np.empty((0, array.shape[-1]))
    wrong = np.zeros(cells.shape, bool) if wrong is None else wrong.reshape(cells.shape)
    first = np.argwhere(wrong)[0] if wrong.any() else (0, 0)
    rows = _window(len(cells), first[0], MAX_ROWS)
    columns = _window(cells.shape[1], first[1], MAX_COLUMNS)
    header, table = ["", *(_label(axes[-1], j) for j in columns)], []
    for i in rows:
        index = np.unravel_index(i, array.shape[:-1]) if array.ndim > 1 else ()
        label = ", ".join(_label(axis, k) for axis, k in zip(axes, index, strict=False))
        table.append([label, *(_number(cells[i, j]) for j in columns)])
    marked = {(i, j + 1) for i, j in np.argwhere(wrong[np.ix_(rows, columns)]).tolist()}
    if len(rows) * len(columns) < cells.size:
        caption += f" (part of {' × '.join(map(str, array.shape))})"
    return Grid(table, header, range(len(header)), title=caption, marked=marked, sign=MARK)


def _window(size: int, wanted: int, most: int) -> range:
    start = 0 if wanted < most else min(wanted - most // 2, size - most)
    return range(start, min(size, start + most))


def _label(axis: Axis, position: Any) -> str:
    name, labels = axis
    return f"{name}={labels[position]}" if name else str(labels[position])


def _number(value: Any) -> str:
    return f"{value:.7g}" if isinstance(value, float) else str(value)
