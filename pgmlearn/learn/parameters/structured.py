"""What noisy-OR, logistic and tree tables share: the rows that occur, and the way to a full table.

Each is fitted to the parents' configurations that have cases, so the full table is made only if
it is asked for.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pgmlearn.learn.parameters.counting import (
    Structure,
    check_table_size,
    distinct,
    require_no_gaps,
)
from pgmlearn.learn.parameters.estimators import require_cases
from pgmlearn.model.dag import Domain
from pgmlearn.model.dataset import Codes, Dataset, checked_dataset
from pgmlearn.model.memory import chunks
from pgmlearn.model.network import Table, checked_graph

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ROWS_AT_ONCE = 2**14


@dataclass(frozen=True, eq=False)
class StructuredTable(ABC):
    """P(child | parents), from few parameters. `family` has the parents and then the child."""

    family: Domain

    def table(self) -> Table:
        """The ordinary table, with axes (*parents, child), as `with_cpds` takes it."""
        shape = sizes(self.family)
        check_table_size(self.family.variables, shape)
        table = np.empty((math.prod(shape[:-1]), shape[-1]))
        for some in chunks(len(table), ROWS_AT_ONCE):
            first_cells = np.arange(*some.indices(len(table))) * shape[-1]
            table[some] = self._rows(np.column_stack(np.unravel_index(first_cells, shape))[:, :-1])
        return table.reshape(shape)

    def probabilities(self, data: Dataset) -> Table:
        """P(child = x | the parents in case m), as [m, x]. The data need not show the child."""
        parents = Domain({u: self.family.states(u) for u in self.family.variables[:-1]})
        return self._rows(_complete_cases(parents, data).codes)

    @abstractmethod
    def _rows(self, parents: Codes) -> Table:
        """One row of the table for each row of the parents' codes."""


class SeenRows(NamedTuple):
    """The configurations that have cases: their codes as [u, parent], and M[u, x]."""

    family: Domain
    parents: Codes
    counts: Table


def seen_rows(dag: Structure, data: Dataset, child: str) -> SeenRows:
    """Count one family. The rest of the data may have gaps, or be absent."""
    dag = checked_graph(dag)
    family = Domain({x: dag.states(x) for x in dag.family(child)})
    data = _complete_cases(family, data)
    require_cases(data)
    labels, examples = distinct(data.codes[:, :-1])
    r = len(dag.states(child))
    counts = np.bincount(labels * r + data.codes[:, -1], data.weights, len(examples) * r)
    seen = np.flatnonzero(np.bincount(labels, data.weights))
    parents = data.codes.T[:-1].take(examples[seen], axis=1).T
    return SeenRows(family, parents, counts.reshape(-1, r).take(seen, axis=0).astype(np.float64))


def sizes(family: Domain) -> list[int]:
    """The shape of the family's table."""
    return [len(family.states(x)) for x in family.variables]


def indicators(family: Domain, parents: Codes) -> "csr_array":
    """A row for each configuration: a 1, and then for each state of each parent a 0 or a 1."""
    from scipy.sparse import csr_array

    n, k = parents.shape
    starts = np.cumsum([1, *sizes(family)[:-1]])
    columns = np.column_stack([np.zeros(n, np.intp), parents + starts[:-1]]).ravel()
    row_starts = np.arange(n + 1) * (k + 1)
    return csr_array((np.ones(len(columns)), columns, row_starts), shape=(n, starts[-1]))


def by_parent(family: Domain, values: Table) -> dict[str, Table]:
    """Values for the columns of `indicators`, without the first, as read-only arrays by parent."""
    values = values.copy()
    values.setflags(write=False)
    parts = np.split(values, np.cumsum([1, *sizes(family)[:-1]]))
    return dict(zip(family.variables[:-1], parts[1:-1], strict=True))


def _complete_cases(variables: Domain, data: Dataset) -> Dataset:
    data = checked_dataset(data).aligned(variables)
    require_no_gaps(data, variables.variables, "Leave those cases out, or fit full tables by EM.")
    return data
