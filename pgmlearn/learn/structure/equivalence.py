"""Equivalence classes of graphs, and how far one graph is from another.

Graphs with the same skeleton and the same v-structures describe the same distributions, so
observation alone cannot tell them apart.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from pgmlearn.errors import PgmError
from pgmlearn.model.dag import DAG, States
from pgmlearn.model.network import BayesianNetwork, checked_graph

Arc = tuple[str, str]


@dataclass(frozen=True)
class CPDAG:
    """An equivalence class: the arcs that all its graphs share, and the edges that they do not.

    Everything is sorted by name, so two classes are the same exactly when they compare equal.
    """

    variables: tuple[str, ...]
    directed: tuple[Arc, ...]
    undirected: tuple[Arc, ...]

    def member(self, states: States) -> DAG:
        """One graph of the class, over variables with these states (Dor and Tarsi 1992).

        Tests that contradict each other can leave a pattern that no graph has. The result then
        keeps every edge and direction, and has v-structures that the pattern lacks.
        """
        pattern = Pattern(self.variables, self.directed + self.undirected)
        pattern.direct(self.directed)
        near, arcs = pattern.near, []

        def new_v_structures(x: str) -> int:
            return sum(len(near[x] - near[u]) - 1 for u in near[x] - pattern.parents[x])

        while near:
            childless = [x for x in near if not any(x in pattern.parents[y] for y in near[x])]
            last = min(reversed(childless), key=new_v_structures)
            for u in near.pop(last):
                near[u].remove(last)
                arcs.append((u, last))
        return DAG.from_arcs(states, sorted(arcs))


class Pattern:
    """A skeleton whose edges are given their directions one batch at a time."""

    def __init__(self, variables: Iterable[str], edges: Iterable[Arc]) -> None:
        self.near: dict[str, set[str]] = {x: set() for x in variables}
        self.parents: dict[str, set[str]] = {x: set() for x in self.near}
        for a, b in edges:
            self.near[a].add(b)
            self.near[b].add(a)
        self._disputed: set[frozenset[str]] = set()

    def direct(self, arcs: Iterable[Arc]) -> bool:
        """Direct these open edges at once, and say whether any of them was still to be decided.

        Those that would lie on a cycle, as when an edge is wanted both ways, stay open for good.
        """
        new = [arc for arc in arcs if self._is_open(*arc) and frozenset(arc) not in self._disputed]
        for u, x in new:
            self.parents[x].add(u)
        for u, x in [(u, x) for u, x in new if x in self._ancestors(u)]:
            self.parents[x].discard(u)
            self._disputed.add(frozenset((u, x)))
        return bool(new)

    def completed(self) -> CPDAG:
        """The class, once every direction that follows from the others has been added."""
        while self.direct(arc for arc in self._open_edges() if self._is_compelled(*arc)):
            pass
        directed = sorted((u, x) for x, parents in self.parents.items() for u in parents)
        undirected = sorted((a, b) for a, b in self._open_edges() if a < b)
        return CPDAG(tuple(sorted(self.near)), tuple(directed), tuple(undirected))

    def _ancestors(self, x: str) -> set[str]:
        found, newest = set[str](), {x}
        while newest := {u for y in newest for u in self.parents[y]} - found:
            found |= newest
        return found

    def _open_edges(self) -> list[Arc]:
        """Each undirected edge, both ways round."""
        return [(a, b) for a, others in self.near.items() for b in others if self._is_open(a, b)]

    def _is_open(self, a: str, b: str) -> bool:
        return b in self.near[a] and a not in self.parents[b] and b not in self.parents[a]

    def _is_compelled(self, u: str, x: str) -> bool:
        """Meek's four rules: x -> u would lead to a cycle or to a new v-structure."""
        near, parents = self.near, self.parents
        beside = [w for w in parents[x] if self._is_open(u, w)]
        return (
            any(w not in near[x] for w in parents[u])
            or any(u in parents[w] for w in parents[x])
            or any(a not in near[b] for a, b in combinations(beside, 2))
            or any(self._is_open(u, a) for w in parents[x] & near[u] for a in parents[w] - near[x])
        )


Graph = DAG | BayesianNetwork | CPDAG


@dataclass(frozen=True)
class Comparison:
    """How the edges of a graph stand to those of a reference.

    `reversed` edges are in both but marked differently: they point opposite ways or, between
    classes, only one is directed. `missing` edges are written as in the reference, the others as
    in the graph.
    """

    found: tuple[Arc, ...]
    reversed: tuple[Arc, ...]
    missing: tuple[Arc, ...]
    added: tuple[Arc, ...]

    @property
    def distance(self) -> int:
        """The structural Hamming distance: one edit for each pair on which the two differ."""
        return len(self.reversed) + len(self.missing) + len(self.added)


def cpdag(
    graph: Graph, targets: Iterable[str | Iterable[str]] = (), known: Iterable[Arc] = ()
) -> CPDAG:
    """The equivalence class of a graph.

    `targets` lists experiments, each as the variable or variables that it forces. An experiment
    reveals the direction of every arc with exactly one end among them. `known` lists arcs whose
    direction, if they are in the graph, is certain for some other reason.

    >>> states = dict.fromkeys("ABCD", ["no", "yes"])
    >>> cpdag(DAG(states, {"C": ["A", "B"], "D": ["C"]})).directed
    (('A', 'C'), ('B', 'C'), ('C', 'D'))
    >>> cpdag(DAG(states, {"A": ["B"], "C": ["B"]})).undirected
    (('A', 'B'), ('B', 'C'))
    """
    listed = [targets] if isinstance(targets, str) else targets
    experiments = [{each} if isinstance(each, str) else set(each) for each in listed]
    certain = {(u, x) for u, x in known}
    if isinstance(graph, CPDAG):
        if experiments or certain:
            raise PgmError("Targets and known arcs need a DAG, since a class leaves edges open.")
        return graph
    dag = checked_graph(graph)
    for name in sorted(set().union(*experiments)):
        dag.index(name)
    pattern = Pattern(dag.variables, dag.arcs)
    pattern.direct(
        (u, x)
        for u, x in dag.arcs
        if any(w != u and w not in pattern.near[u] for w in dag.parents(x))
        or any((u in forced) != (x in forced) for forced in experiments)
        or (u, x) in certain
    )
    return pattern.completed()


def compare_graphs(graph: Graph, reference: Graph, *, as_classes: bool = True) -> Comparison:
    """Sort the edges of two graphs into found, reversed, missing and added.

    By default their equivalence classes are compared, so that an arc which the data could not
    have oriented is no error. With `as_classes=False`, a DAG's arcs are taken as drawn.
    """
    ours, theirs = _edges(graph, as_classes), _edges(reference, as_classes)
    if strangers := sorted(set(graph.variables) ^ set(reference.variables)):
        raise PgmError(f"Only one of the two graphs has {', '.join(strangers)}.")
    shared = [pair for pair in ours if pair in theirs]
    return Comparison(
        found=tuple(ours[pair][0] for pair in shared if ours[pair] == theirs[pair]),
        reversed=tuple(ours[pair][0] for pair in shared if ours[pair] != theirs[pair]),
        missing=tuple(arc for pair, (arc, _) in theirs.items() if pair not in ours),
        added=tuple(arc for pair, (arc, _) in ours.items() if pair not in theirs),
    )


def shd(graph: Graph, reference: Graph, *, as_classes: bool = True) -> int:
    """The structural Hamming distance, by default between classes: 0 for equivalent graphs."""
    return compare_graphs(graph, reference, as_classes=as_classes).distance


def _edges(graph: Graph, as_class: bool) -> dict[frozenset[str], tuple[Arc, bool]]:
    """{pair: (edge, whether it is directed)}, sorted by name."""
    if as_class or isinstance(graph, CPDAG):
        pattern = cpdag(graph)
        edges = [(arc, True) for arc in pattern.directed]
        edges += [(edge, False) for edge in pattern.undirected]
    else:
        edges = [((u, x), True) for x in graph.variables for u in graph.parents(x)]
    return {frozenset(arc): (arc, is_directed) for arc, is_directed in sorted(edges)}
