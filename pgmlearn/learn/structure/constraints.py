"""What a search may and may not do: a parent limit, and required and forbidden arcs."""

from collections.abc import Iterable, Sequence
from math import inf, prod

import numpy as np
from numpy.typing import NDArray

from pgmlearn.arguments import check_count
from pgmlearn.errors import PgmError
from pgmlearn.learn.structure.equivalence import Arc
from pgmlearn.model.dag import DAG, Domain

# A search adds no arc that would give a table more entries than this.
MAX_TABLE = 1_000_000


class Constraints:
    """required[u, x] and allowed[u, x] say whether the arc u -> x must and may be present."""

    def __init__(
        self,
        domain: Domain,
        max_parents: int | None = None,
        required: Iterable[Arc] = (),
        forbidden: Iterable[Arc] = (),
    ) -> None:
        self.domain = domain
        self.max_parents = inf if max_parents is None else check_count("max_parents", max_parents)
        self.required = self.matrix(required, "required")
        self.allowed = ~self.matrix(forbidden, "forbidden")
        # Any edge that is present here must point this way.
        self.known = self.required | ~self.allowed.T
        self._sizes = np.array([len(domain.states(x)) for x in domain.variables])
        for u, x in self.named(self.required & ~self.allowed):
            raise PgmError(f"The arc {u} -> {x} is both required and forbidden.")
        self.check(self.required, "The required arcs cannot all hold.", "required parents")

    def additions(self, child: int, parents: Sequence[int]) -> NDArray[np.bool_]:
        """Which variables may join these parents, cycles apart."""
        if len(parents) >= self.max_parents:
            return np.zeros(len(self._sizes), bool)
        entries = prod(map(self._sizes.item, (*parents, child)))
        return self.allowed[:, child] & (self._sizes <= MAX_TABLE // entries)

    def permits(self, child: int, sets: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Which of these sets may be the child's parents. Bit j of a set stands for variable j."""
        bits = 1 << np.arange(len(self._sizes))
        required = bits @ self.required[:, child]
        barred = bits @ ~self.allowed[:, child] | bits[child]
        fits = (sets & required == required) & (sets & barred == 0)
        return fits & (np.bitwise_count(sets) <= self.max_parents)

    def start(self, dag: DAG | None) -> NDArray[np.bool_]:
        """The arcs that a search begins with: those of `dag`, and the required ones."""
        if dag is not None and not hasattr(dag, "arcs"):
            raise PgmError(f"start must be a DAG, such as a network's .dag, not {dag!r}.")
        arcs = self.required | self.matrix(() if dag is None else dag.arcs, "starting")
        for u, x in self.named(arcs & ~self.allowed):
            raise PgmError(f"The starting graph has the forbidden arc {u} -> {x}.")
        contradiction = "The starting graph contradicts the required arcs."
        self.check(arcs, contradiction, "parents at the start")
        return arcs

    def graph(self, arcs: NDArray[np.bool_]) -> DAG:
        """The graph with u -> x wherever arcs[u, x]. Parents are in the order of the variables."""
        return DAG.from_arcs(self.domain.domain, self.named(arcs))

    def named(self, arcs: NDArray[np.bool_]) -> list[Arc]:
        """The (parent, child) pairs of a matrix of arcs."""
        names = self.domain.variables
        return [(names[u], names[x]) for u, x in np.argwhere(arcs)]

    def matrix(self, arcs: Iterable[Arc], kind: str) -> NDArray[np.bool_]:
        """The inverse of `named`."""
        matrix = np.zeros((len(self.domain.variables),) * 2, bool)
        for arc in arcs:
            if isinstance(arc, str) or len(arc) != 2:
                raise PgmError(
                    f"The {kind} arcs must be a list of (parent, child) pairs, but one is {arc!r}."
                )
            matrix[self.domain.index(arc[0]), self.domain.index(arc[1])] = True
        return matrix

    def check(self, arcs: NDArray[np.bool_], if_cyclic: str, what: str = "parents") -> None:
        """Refuse arcs that form a cycle, or give a variable too many parents."""
        try:
            if arcs.any():
                self.graph(arcs)
        except PgmError as error:
            raise PgmError(f"{if_cyclic} {error}") from None
        for name, count in zip(self.domain.variables, arcs.sum(axis=0), strict=True):
            if count > self.max_parents:
                raise PgmError(f"{name} has {count} {what}, but the limit is {self.max_parents}.")
