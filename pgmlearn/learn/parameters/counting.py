"""Sufficient statistics: M[u, x], the number of cases with parents u and child x."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.inference import MAX_CLIQUE
from pgmlearn.inference.evidence import checked_cases
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import MISSING, Codes, Dataset, checked_dataset
from pgmlearn.model.memory import chunks
from pgmlearn.model.network import BayesianNetwork, Table, Tables, checked_graph

# Wherever a learner needs a graph, a network will do. Its tables are then ignored.
Structure = DAG | BayesianNetwork
Indices = NDArray[np.intp]

BLOCK = 2**16
# Families share one count of their joint states while that table is small beside the data.
CASES_PER_SHARED_CELL = 64
MAX_SHARED_CELLS = 2**14


def as_dag(structure: Structure) -> DAG:
    """The graph of a graph or network. Refuses one whose tables could not be stored."""
    dag = checked_graph(structure)
    for x in dag.variables if dag is structure else ():
        check_table_size(dag.family(x), dag.shape(x))
    return dag


def family_counts(data: Dataset, family: Sequence[str]) -> Table:
    """The weighted number of cases with each joint state, with one axis per name in `family`.

    >>> data = Dataset({"U": ["a", "b"], "X": ["h", "t"]}, [[0, 1], [0, 1], [1, 0]])
    >>> family_counts(data, ["U", "X"]).tolist()
    [[0.0, 2.0], [1.0, 0.0]]
    """
    names = [family] if isinstance(family, str) else family
    require_no_gaps(checked_dataset(data), names)
    return _joint_counts(data, names)


def counts(dag: Structure, data: Dataset) -> Tables:
    """{X: M[u, x]} for every family, with axes (*parents, child). The data must have no gaps."""
    dag = as_dag(dag)
    data = checked_cases(dag, data)
    require_no_gaps(data, dag.variables)
    return complete_counts(dag, data, dag.variables)


def available_counts(dag: DAG, data: Dataset) -> Tables:
    """M[u, x] for every family, over the cases that show the whole of it."""
    gaps = {x for x in dag.variables if data.codes[:, data.index(x)].min(initial=0) == MISSING}
    whole = tuple(x for x in dag.variables if gaps.isdisjoint(dag.family(x)))
    counted = complete_counts(dag, data, whole)
    return {
        x: counted[x] if x in counted else _joint_counts(data, dag.family(x), skip_gaps=True)
        for x in dag.variables
    }


def complete_counts(dag: DAG, data: Dataset, children: tuple[str, ...]) -> Tables:
    """M[u, x] for the families of these variables, which the caller knows to have no gaps."""
    cells = min(MAX_SHARED_CELLS, 2 ** (len(data) // CASES_PER_SHARED_CELL).bit_length())
    result = {}
    for names, group in _groups(dag, children, cells):
        table = _joint_counts(data, names)
        for x in group:
            axes = [names.index(v) for v in dag.family(x)]
            rest = [axis for axis in range(table.ndim) if axis not in axes]
            result[x] = table.transpose(axes + rest).reshape(*dag.shape(x), -1).sum(axis=-1)
    return {x: result[x] for x in children}


@lru_cache(maxsize=64)
def _groups(dag: DAG, children: tuple[str, ...], cells: int) -> list[tuple[list[str], list[str]]]:
    """(variables to count jointly, the children whose families they cover), packed greedily."""

    def growth(names: list[str], x: str) -> int:
        return math.prod(len(dag.states(v)) for v in dag.family(x) if v not in names)

    groups = []
    waiting = sorted(children, key=lambda x: -growth([], x))
    while waiting:
        names: list[str] = []
        group: list[str] = []
        size, x = 1, waiting[0]
        while not group or (size * growth(names, x) <= cells and len(names) < 16):
            size *= growth(names, x)
            names += [v for v in dag.family(x) if v not in names]
            group.append(x)
            waiting.remove(x)
            if not waiting:
                break
            x = min(waiting[:100], key=lambda y: growth(names, y))
        groups.append((names, group))
    return groups


def _joint_counts(data: Dataset, names: Sequence[str], skip_gaps: bool = False) -> Table:
    shape = [len(data.states(x)) for x in names]
    check_table_size(names, shape)
    columns = [data.codes[:, data.index(x)] for x in names]
    total = np.zeros(math.prod(shape))
    for cases in chunks(len(data), max(BLOCK, total.size)):
        cell = np.zeros(len(data.codes[cases]), np.min_scalar_type(-total.size - 1))
        for column, size in zip(columns, shape, strict=True):
            cell *= size
            cell += column[cases]
        weights = None if data.weights is None else data.weights[cases]
        if skip_gaps:
            seen = np.min([column[cases] for column in columns], axis=0) != MISSING
            cell, weights = cell[seen], None if weights is None else weights[seen]
        total += np.bincount(cell, weights, total.size)
    return total.reshape(shape)


def distinct(codes: Codes) -> tuple[Indices, Indices]:
    """A number for each case that tells its row from the others, and a case with each number.

    Some numbers may go unused, and get case 0.
    """
    labels, bound = np.zeros(len(codes), np.intp), 1
    for column, low, spread in zip(codes.T, codes.min(0), np.ptp(codes, 0).tolist(), strict=True):
        if bound * (spread + 1) >= 2**62:  # renumbering is slow, so it waits until room runs out
            labels, bound = _renumbered(labels, bound)
        labels *= spread + 1
        labels += column - low
        bound *= spread + 1
    labels, bound = _renumbered(labels, bound)
    examples = np.zeros(bound, np.intp)
    examples[labels] = np.arange(len(codes))
    return labels, examples


def refined(labels: Indices, bound: int, column: Codes, size: int) -> tuple[Indices, int]:
    """The numbers of the configurations, and their bound, with one more variable of this size."""
    labels = labels * size
    labels += column
    return _renumbered(labels, bound * size)


def _renumbered(labels: Indices, bound: int) -> tuple[Indices, int]:
    if bound <= len(labels) + 1:
        return labels, bound
    if bound <= 16 * len(labels):  # ticking off the numbers in use is quicker than sorting
        rank = (np.bincount(labels, minlength=bound) > 0).cumsum()
        return rank[labels] - 1, int(rank[-1])
    seen, labels = np.unique(labels, return_inverse=True)
    return labels, max(len(seen), 1)


def check_table_size(names: Sequence[str], shape: Sequence[int]) -> None:
    """Refuse a table that is too large to store."""
    if math.prod(shape) > MAX_CLIQUE:
        raise TooLargeError(
            f"A table over {', '.join(names)} would have {math.prod(shape):,} entries; "
            f"the limit is {MAX_CLIQUE:,}. Use fewer parents or fewer states."
        )


def require_no_gaps(
    data: Dataset, names: Sequence[str], remedy: str = "Use EM (fit_em), which uses every case."
) -> None:
    """Refuse data in which one of these variables is ever missing."""
    for x in names:
        column = data.codes[:, data.index(x)]
        if column.min(initial=0) == MISSING:
            raise PgmError(
                f"{x} is missing in {np.count_nonzero(column == MISSING):,} of {len(data):,} "
                f"cases, and counting needs complete data. {remedy}"
            )
