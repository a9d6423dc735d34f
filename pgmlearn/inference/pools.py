"""A graph's tables as one vector theta, and the factors that are gathered from it.

Families that have the same members to infer, such as the items of a latent class model, can be
pooled: their product is tabulated once, and inference handles one factor where it handled eight.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import Codes
from pgmlearn.model.network import Table, Tables

Indices = NDArray[np.intp]

# The most entries in the table of several families.
MAX_POOL = 1024
# Up to this many slices of a table, a matrix product adds the cases up faster than a histogram.
FEW_SLICES = 12


class Entries:
    """Where each table lies in a vector that holds them all, in the order of the variables."""

    def __init__(self, dag: DAG) -> None:
        self.dag, self.shapes = dag, {x: dag.shape(x) for x in dag.variables}
        self.places, self.size = dict[str, slice](), 0
        for x, shape in self.shapes.items():
            self.places[x] = slice(self.size, self.size + math.prod(shape))
            self.size += math.prod(shape)

    def vector(self, tables: Tables) -> Table:
        """The tables end to end, with zeros for any that is not given."""
        vector = np.zeros(self.size)
        for x, table in tables.items():
            vector[self.places[x]] = table.ravel()
        return vector

    def tables(self, vector: Table) -> Tables:
        """{X: its part of the vector, with axes (*parents, child)}."""
        return {x: vector[self.places[x]].reshape(shape) for x, shape in self.shapes.items()}


class Pool:
    """The product of some tables, with axes (*free members, configuration of the observed ones)."""

    def __init__(self, entries: Entries, children: Sequence[str], observed: frozenset[str]) -> None:
        self.entries, self.children, dag = entries, children, entries.dag
        members = dict.fromkeys(v for x in children for v in dag.family(x))
        self.free = tuple(v for v in members if v not in observed)
        self.seen = tuple(v for v in members if v in observed)
        self.columns = {dag.index(v): len(dag.states(v)) for v in self.seen}

    @cached_property
    def cells(self) -> Indices:
        """For each child, the place in theta of its part in each entry of the product."""
        dag, axes = self.entries.dag, self.free + self.seen
        cells = np.empty((len(self.children), *(len(dag.states(v)) for v in axes)), np.intp)
        for k, x in enumerate(self.children):
            family, place = dag.family(x), self.entries.places[x]
            last = [v for v in axes if v not in family] + list(family)
            own = np.arange(place.start, place.stop).reshape(dag.shape(x))
            cells[k].transpose([axes.index(v) for v in last])[...] = own
        return cells.reshape(*cells.shape[: 1 + len(self.free)], -1)

    def factor(self, theta: Table, picks: Any) -> Table:
        """The slice of the product that each case picks or, with nothing observed, the table."""
        if not self.seen:
            [x] = self.children
            return theta[self.entries.places[x]].reshape(self.entries.shapes[x])
        parts = theta.take(self.cells)
        return (parts[0] if len(parts) == 1 else parts.prod(axis=0)).take(picks, axis=-1)

    def configurations(self, codes: Codes) -> Indices:
        """Which configuration of the observed members each case has."""
        index = np.zeros(len(codes), np.intp)
        for column, size in self.columns.items():
            index *= size
            index += codes[:, column]
        return index

    def adder(self, picks: Any) -> Callable[[Table], Any]:
        """What adds each case's table into the slice that the case picks."""
        size, slices = self.cells[0].size, self.cells.shape[-1]
        if not self.seen:
            return np.asarray
        if slices <= FEW_SLICES:
            selects = (picks == np.arange(slices)[:, None]).astype(np.float64).T
            return lambda by_case: by_case.reshape(-1, len(picks)) @ selects
        cells = (np.arange(0, size, slices)[:, None] + picks).ravel()
        return lambda by_case: np.bincount(cells, by_case.ravel(), size)


def pooled(dag: DAG, children: Sequence[str], observed: frozenset[str]) -> list[list[str]]:
    """These variables in groups, whose families have the same free members and a small product."""
    groups: list[list[str]] = []
    filling: dict[frozenset[str], list[str]] = {}
    for x in children:
        free = frozenset(dag.family(x)) - observed
        members = {v for y in [*filling.get(free, ()), x] for v in dag.family(y)}
        # A variable with one state counts for two, as an array has only so many axes.
        if free not in filling or math.prod(max(2, len(dag.states(v))) for v in members) > MAX_POOL:
            groups.append([])
            filling[free] = groups[-1]
        filling[free].append(x)
    return groups
