"""A Bayesian network: a graph with one conditional probability table per variable."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmlearn.errors import PgmError
from pgmlearn.model.dag import DAG, Domain, by_label

Table = NDArray[np.float64]
Tables = dict[str, Table]
CPD = TypeVar("CPD")

ROW_SUM_TOLERANCE = 1e-6


class Network(Domain, Generic[CPD]):
    """A graph, and for each variable its distribution given its parents."""

    _cpds: dict[str, CPD]

    def __init__(self, dag: DAG, cpds: Mapping[str, Any], kind: str) -> None:
        self._states, self._index, self._variables = dag._states, dag._index, dag.variables
        self._dag = dag
        for variable in cpds:
            self._known(variable)
        if absent := [x for x in dag.variables if x not in cpds]:
            raise PgmError(f"There is no {kind} for {', '.join(absent)}.")

    @property
    def dag(self) -> DAG:
        """The structure and states, without the numbers."""
        return self._dag

    @property
    def cpds(self) -> dict[str, CPD]:
        """{variable: its `cpd`}."""
        return dict(self._cpds)

    def cpd(self, name: str) -> CPD:
        """A variable's table, theta[u, x] = P(name = x | parents = u), or its regression."""
        return self._cpds[self._known(name)]

    def parents(self, name: str) -> tuple[str, ...]:
        """The parents of a variable, in the order of its table's axes or of its weights."""
        return self._dag.parents(name)


class BayesianNetwork(Network[Table]):
    """A graph and its tables. Each table has axes (*parents, child) and is read-only.

    >>> dag = DAG({"X": ["h", "t"], "Y": ["h", "t"]}, parents={"Y": ["X"]})
    >>> net = BayesianNetwork(dag, {"X": [0.5, 0.5], "Y": [[0.9, 0.1], [0.2, 0.8]]})
    >>> float(net.cpd("Y")[net.code("X", "t"), net.code("Y", "h")])
    0.2
    """

    def __init__(
        self,
        dag: DAG,
        cpds: Mapping[str, ArrayLike],
        name: str = "network",
        *,
        readings: Iterable[str] = (),
    ) -> None:
        super().__init__(dag, cpds, "table")
        self._name, self._readings = name, tuple(readings)
        if parents := [x for x in self._readings if dag.children(x)]:
            raise PgmError(f"{parents[0]} has children, so it cannot be a reading.")
        self._cpds = {x: _checked_table(dag, x, cpds[x]) for x in dag.variables}

    @property
    def name(self) -> str:
        """A label for titles and files."""
        return self._name

    @property
    def readings(self) -> tuple[str, ...]:
        """Childless variables that only report on the others, as phenotypes do.

        One that was not observed has no say in a most probable explanation.
        """
        return self._readings

    def family(self, name: str) -> tuple[str, ...]:
        """(*parents, name): the axes of the variable's table."""
        return self._dag.family(name)

    def with_cpds(self, cpds: Mapping[str, ArrayLike]) -> BayesianNetwork:
        """A copy in which the given tables replace the present ones."""
        return BayesianNetwork(
            self._dag, {**self._cpds, **cpds}, self._name, readings=self._readings
        )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, BayesianNetwork)
            and self._dag == other._dag
            and all(np.array_equal(cpd, other._cpds[x]) for x, cpd in self._cpds.items())
        )

    def __hash__(self) -> int:
        return hash(self._dag)

    def __repr__(self) -> str:
        size = f"{len(self.variables)} variables, {len(self._dag.arcs)} arcs"
        return f"<BayesianNetwork {self._name!r}: {size}>"


def checked_network(network: BayesianNetwork) -> BayesianNetwork:
    """Refuse a bare graph, or a learner's whole result, where probabilities are needed."""
    if not isinstance(network, BayesianNetwork):
        remedy = " Fit it first." if isinstance(network, DAG) else _model_of(network)
        kind = type(network).__name__
        raise PgmError(f"Expected a BayesianNetwork with its tables, not {kind}.{remedy}")
    return network


def _model_of(result: object) -> str:
    return " Give its .model." * isinstance(getattr(result, "model", None), BayesianNetwork)


def checked_graph(structure: DAG | BayesianNetwork) -> DAG:
    """A graph itself, or the graph of a network."""
    if not isinstance(structure, DAG | BayesianNetwork):
        kind = type(structure).__name__
        raise PgmError(f"Expected a DAG or a BayesianNetwork, not {kind}.{_model_of(structure)}")
    return structure if isinstance(structure, DAG) else structure.dag


def _checked_table(dag: DAG, name: str, values: ArrayLike) -> Table:
    if hasattr(values, "iloc"):  # a pandas table has the child across, and any one parent down
        values = by_label(by_label(values, dag.states(dag.family(name)[0]), 0), dag.states(name))
    try:
        table = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError):
        raise PgmError(f"The table of {name} is not a rectangular array of numbers.") from None
    if table.shape != dag.shape(name):
        raise PgmError(
            f"The table of {name} has shape {table.shape}, but its axes "
            f"({', '.join(dag.family(name))}) need {dag.shape(name)}."
        )
    # Written so that NaN fails both tests.
    if not (table.min() >= 0 and abs(table.sum(axis=-1) - 1).max() <= ROW_SUM_TOLERANCE):
        sound = (table >= 0).all(axis=-1) & (abs(table.sum(axis=-1) - 1) <= ROW_SUM_TOLERANCE)
        u = np.unravel_index(np.argmin(sound), sound.shape)
        given = dag.describe(dag.parents(name), u)
        row = f"{name} | {given}" if given else name
        raise PgmError(
            f"P({row}) is {table[u].tolist()}, which sums to {table[u].sum():.7g}. "
            "Each row must hold probabilities that sum to 1."
        )
    table.setflags(write=False)
    return table
