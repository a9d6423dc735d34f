"""What a search asks of a score: the term of one family, and of every family one parent larger.

Under every score, for discrete or numeric variables, the term of a family is

    F(parents and child) - F(parents) - penalty,

where F(S) says how well the data fit a joint distribution of the variables in S. So families share
their values of F, and those are what is worked out and remembered. Variables are column numbers.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from math import inf, isnan, prod

import numpy as np
from numpy.typing import NDArray

from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.learn.parameters.counting import Indices
from pgmlearn.model.dag import DAG, Domain
from pgmlearn.model.gaussian import GaussianNetwork
from pgmlearn.model.network import BayesianNetwork, Table

Parents = tuple[int, ...]
Flags = NDArray[np.bool_]


class FamilyScores(ABC):
    """A score that is a sum over families, remembering all that it has worked out.

    A child's term leaves out the cases in which it was forced. So such a child has an F of its own,
    and is a group by itself. All the other children are the group None.

    A method that gives many values of F at once may leave NaN for those to be worked out singly.
    """

    # No term is higher than this before its penalty.
    ceiling = inf

    def __init__(self, data: Domain, forced: Flags, tolerance: float) -> None:
        # Scores closer than the tolerance differ by rounding alone, and count as tied.
        self.data, self.tolerance = data, tolerance
        self.sizes = [len(data.states(x)) for x in data.variables]
        self.groups = [x if cases.any() else None for x, cases in enumerate(forced.T)]
        self._fits: dict[tuple[int | None, frozenset[int]], float] = {}
        self._larger_fits: dict[tuple[int | None, frozenset[int]], Table] = {}
        self._penalties: dict[tuple[int, float, int, bool], Table] = {}

    def __call__(self, dag: DAG | BayesianNetwork | GaussianNetwork) -> float:
        """The score of a graph: the sum of its families' scores."""
        for x in dag.variables:
            if set(dag.states(x)) != set(self.data.states(x)):
                raise PgmError(
                    f"The graph and the data give {x} different states. Use data.aligned(dag)."
                )
        return sum((self.family(x, dag.parents(x)) for x in dag.variables), 0.0)

    def family(self, child: str, parents: Iterable[str] = ()) -> float:
        """The term of one variable with these parents, in any order."""
        names = [parents] if isinstance(parents, str) else list(parents)
        if len({child, *names}) <= len(names):
            raise PgmError(f"The family of {child} names a variable twice: {', '.join(names)}.")
        return self.term(self.data.index(child), tuple(sorted(map(self.data.index, names))))

    def term(self, child: int, parents: Parents) -> float:
        """`family` by column numbers."""
        penalty = float(self._penalty(child, parents))
        joint = self._recalled(child, (*parents, child))
        return -inf if joint == -inf else joint - self._recalled(child, parents) - penalty

    def extensions(self, child: int, parents: Parents) -> Table:
        """The term with each variable as one more parent; -inf for members of the family."""
        group, known, family = self.groups[child], self._larger_fits, [*parents, child]
        joint, given = (group, frozenset(family)), (group, frozenset(parents))
        if joint not in known or given not in known:
            known[joint], known[given] = self._larger(child, parents)
        terms = known[joint] - np.where(known[given] == -inf, 0, known[given])
        terms -= self._penalty(child, parents, one_more=True)
        terms[family] = -inf
        for y in np.isnan(terms).nonzero()[0].tolist():
            terms[y] = self.term(child, tuple(sorted((*parents, y))))
        return terms

    @abstractmethod
    def penalty(self, child: int, q: Table | float, k: Indices | int) -> Table:
        """What the score takes off if this child's k parents have q configurations."""

    @abstractmethod
    def all_fits(self, child: int, needed: Flags) -> Table:
        """F of each set that is needed, where bit j of a position stands for variable j."""

    @abstractmethod
    def _fit(self, child: int, variables: Parents) -> float:
        """F of these variables, on the cases that count for this child."""

    @abstractmethod
    def _larger(self, child: int, parents: Parents) -> tuple[Table, Table]:
        """F(parents, child and y) and F(parents and y), for each variable y."""

    def _recalled(self, child: int, variables: Parents) -> float:
        group, members = self.groups[child], frozenset(variables)
        if (group, members) not in self._fits:
            for y in variables:
                larger = self._larger_fits.get((group, members - {y}))
                if larger is not None and not isnan(larger[y]):
                    return float(larger[y])
            self._fits[group, members] = self._fit(child, variables)
        return self._fits[group, members]

    def _penalty(self, child: int, parents: Parents, one_more: bool = False) -> Table:
        q, k = self._configurations(parents), len(parents)
        if (shape := (self.sizes[child], q, k, one_more)) not in self._penalties:
            rows = q * np.array(self.sizes) if one_more else q
            self._penalties[shape] = self.penalty(child, rows, k + one_more)
        return self._penalties[shape]

    def _configurations(self, variables: Parents) -> float:
        if (q := prod(map(self.sizes.__getitem__, variables))) > 1e250:
            raise TooLargeError(f"{len(variables)} parents have more than 1e250 configurations.")
        return float(q)
