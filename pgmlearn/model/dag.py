"""The structure of a Bayesian network: variables, their states and their parents."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any, SupportsIndex

from pgmlearn.errors import PgmError, did_you_mean

States = Mapping[str, Sequence[str]]


class Domain:
    """Named variables, each with a fixed list of states. A state's code is its position."""

    def __init__(self, states: States | Domain) -> None:
        given = states.domain if isinstance(states, Domain) else states
        if not hasattr(given, "items"):
            raise PgmError("Give each variable with its states, as {'Rain': ['no', 'yes']}.")
        self._states = {name: _checked_states(name, labels) for name, labels in given.items()}
        self._index = {name: i for i, name in enumerate(self._states)}
        self._variables = tuple(self._states)

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables' names, in the order of a data set's columns."""
        return self._variables

    @property
    def domain(self) -> dict[str, tuple[str, ...]]:
        """{variable: states}."""
        return dict(self._states)

    def states(self, name: str) -> tuple[str, ...]:
        """The states of a variable, in the order of their codes."""
        return self._states[self._known(name)]

    def index(self, name: str) -> int:
        """The position of a variable in `variables`."""
        return self._index[self._known(name)]

    def code(self, name: str, state: str) -> int:
        """The position of a state in `states(name)`."""
        states = self.states(name)
        if state not in states:
            fact = f"{name} has no state {state!r}; its states are {', '.join(states)}."
            if not isinstance(state, str):  # 1 may be meant as a name or as a code
                example = str(state) if str(state) in states else states[0]
                fact += f" Give a state's name as text, such as {example!r}."
            raise PgmError(fact)
        return states.index(state)

    def describe(self, names: Sequence[str], codes: Iterable[SupportsIndex]) -> str:
        """These variables in these states, in words: "X = a, Y = b"."""
        return ", ".join(f"{x} = {self.states(x)[i]}" for x, i in zip(names, codes, strict=True))

    def _known(self, name: str) -> str:
        if name not in self._states:
            raise PgmError(f"There is no variable {name!r}.{did_you_mean(name, self._states)}")
        return name


class DAG(Domain):
    """A directed acyclic graph over discrete variables. It holds no probabilities.

    >>> dag = DAG({"Y": ["no", "yes"], "X": ["a", "b", "c"]}, parents={"Y": ["X"]})
    >>> dag.family("Y"), dag.shape("Y"), dag.order
    (('X', 'Y'), (3, 2), ('X', 'Y'))
    """

    def __init__(self, states: States, parents: Mapping[str, Sequence[str]] | None = None) -> None:
        super().__init__(states)
        self._parents: dict[str, tuple[str, ...]] = dict.fromkeys(self.variables, ())
        if parents and not hasattr(parents, "items"):
            raise PgmError("parents is {child: [its parents]}. For arcs, use DAG.from_arcs.")
        for child, given in (parents or {}).items():
            names = (given,) if isinstance(given, str) else tuple(given)
            self._parents[self._known(child)] = tuple(map(self._known, names))
            if len(set(names)) < len(names):
                raise PgmError(f"{child} lists the parent {repeated(names)} twice.")
        self._children: dict[str, list[str]] = {name: [] for name in self.variables}
        for parent, child in self.arcs:
            self._children[parent].append(child)
        try:
            self._order = tuple(TopologicalSorter(self._parents).static_order())
        except CycleError as error:
            cycle = " -> ".join(error.args[1])
            raise PgmError(f"The arcs form a cycle: {cycle}. Remove one of them.") from None
        self._key = (tuple(self._states.items()), tuple(self._parents.values()))

    @classmethod
    def from_arcs(cls, states: States, arcs: Iterable[tuple[str, str]]) -> DAG:
        """Build a graph from (parent, child) pairs. Parents keep the order of their arcs."""
        parents: dict[str, list[str]] = {}
        for arc in arcs:
            if len(pair := tuple(arc)) != 2:
                raise PgmError(f"The arcs must be (parent, child) pairs, but one is {arc!r}.")
            parents.setdefault(pair[1], []).append(pair[0])
        return cls(states, parents)

    @property
    def arcs(self) -> tuple[tuple[str, str], ...]:
        """Every (parent, child) pair."""
        return tuple((u, x) for x, parents in self._parents.items() for u in parents)

    @property
    def order(self) -> tuple[str, ...]:
        """The variables in a topological order: every parent before its children."""
        return self._order

    def parents(self, name: str) -> tuple[str, ...]:
        """The parents of a variable, in the order of its table's axes."""
        return self._parents[self._known(name)]

    def children(self, name: str) -> tuple[str, ...]:
        """The variables that have this one as a parent."""
        return tuple(self._children[self._known(name)])

    def family(self, name: str) -> tuple[str, ...]:
        """(*parents, name): the axes of the variable's table."""
        return (*self.parents(name), name)

    def shape(self, name: str) -> tuple[int, ...]:
        """The number of states of each member of the family."""
        return tuple(len(self._states[member]) for member in self.family(name))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DAG) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key[1])  # the parents tell graphs apart, and every cached plan asks

    def __repr__(self) -> str:
        return f"<DAG: {len(self.variables)} variables, {len(self.arcs)} arcs>"


def _checked_states(name: str, labels: Sequence[str]) -> tuple[str, ...]:
    if not isinstance(name, str):
        raise PgmError(f"A variable's name must be text, not {name!r}.")
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        raise PgmError(f"The states of {name} must be a list of names, not {labels!r}.")
    states = tuple(map(str, labels))
    if not states:
        raise PgmError(f"{name} has no states.")
    if len(set(states)) < len(states):
        raise PgmError(f"{name} lists the state {repeated(states)!r} twice.")
    return states


def by_label(values: Any, names: Sequence[str], axis: int = -1) -> Any:
    """A pandas object whose labels are these names, put in their order. Anything else as it is."""
    if not hasattr(values, "iloc"):
        return values
    labels = values.axes[axis]
    texts = list(map(str, labels))
    is_default = labels.dtype.kind == "i" and list(labels) == list(range(len(labels)))
    if is_default or sorted(texts) != sorted(names):
        return values
    return values.take(list(map(texts.index, names)), axis=axis % values.ndim)


def repeated(names: Sequence[str]) -> str:
    """The name that occurs most often, to quote when names that must differ do not."""
    return Counter(names).most_common(1)[0][0]
