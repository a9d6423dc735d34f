"""Starting tables for data with gaps.

Random tables can give a seldom observed variable's states each other's meaning, and the few cases
that say otherwise are then too weak to turn them round. So every start leans on the counts of the
cases that show a whole family. Where a variable is never observed there are none, and it is random.
"""

from functools import cached_property

import numpy as np

from pgmlearn.arguments import Seed, random_generator
from pgmlearn.errors import PgmError
from pgmlearn.learn.parameters.counting import Structure, as_dag, available_counts
from pgmlearn.learn.parameters.estimators import posterior_mean
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import MISSING, Dataset
from pgmlearn.model.network import BayesianNetwork, Table, Tables, checked_network

# A variable is seldom seen if under this share of the cases show it.
SELDOM = 0.2
# This many cases of a state are enough for a start to give it its meaning.
ENOUGH_CASES = 10
# About the share by which a nudge changes each entry.
NUDGE = 0.03


class StartingTables:
    """Starts for one graph, data set and prior. The data have the graph's columns."""

    def __init__(self, dag: DAG, data: Dataset, prior: Tables | None, rng: Seed) -> None:
        self.dag, self.data, self.prior, self.rng = dag, data, prior, random_generator(rng)
        self.hidden, self.barren = never_observed(dag, data)
        if len(self.barren) == len(dag.variables):
            raise PgmError("There is nothing to learn from: every cell is missing.")

    @cached_property
    def seldom_seen(self) -> list[Table]:
        """For each parent that few of the cases show, or none, how many show each state."""
        found = []
        for x in self.dag.variables:
            column = self.data.codes[:, self.dag.index(x)]
            if self.dag.children(x) and x not in self.barren and column.min() == MISSING:
                bins = len(self.dag.states(x)) + 1
                seen = np.bincount(column - MISSING, self.data.weights, bins)[1:]
                found.append(seen.astype(np.float64))
        return [seen for seen in found if seen.sum() < SELDOM * self.data.total_weight]

    @property
    def rugged(self) -> bool:
        """Whether the available cases are too few to say what some parent's states mean."""
        return any(seen.min() < ENOUGH_CASES for seen in self.seldom_seen)

    def may_stall(self, start: BayesianNetwork) -> bool:
        """Whether a run from this start could end on a saddle, held there by a symmetry."""
        uniform = any(np.ptp(table) == 0 for table in start.cpds.values())
        return bool(self.seldom_seen) or (uniform and self.data.n_missing > 0)

    def first(self) -> Tables:
        """Beside the posterior mean given the available cases; random around a hidden variable."""
        means = {x: nudged(posterior_mean(mass), self.rng) for x, mass in self._mass.items()}
        return {
            x: means[x] if self.hidden.isdisjoint(self.dag.family(x)) else table
            for x, table in self.drawn().items()
        } | self._undetermined

    def drawn(self) -> Tables:
        """A draw from the posterior given the available cases."""
        tables = {x: posterior_mean(self.rng.gamma(mass)) for x, mass in self._mass.items()}
        return tables | self._undetermined

    def beside(self, tables: Tables) -> Tables:
        """These tables, with any symmetry broken."""
        return {x: t if x in self.barren else nudged(t, self.rng) for x, t in tables.items()}

    @cached_property
    def _mass(self) -> Tables:
        counts = available_counts(self.dag, self.data)
        return {x: 1 + m + (self.prior[x] if self.prior else 0) for x, m in counts.items()}

    @property
    def _undetermined(self) -> Tables:
        """No case will move these tables, so they must not begin with made-up numbers."""
        return {x: posterior_mean(self._mass[x]) for x in self.barren}


def never_observed(dag: DAG, data: Dataset) -> tuple[set[str], set[str]]:
    """The hidden variables, which have an observed descendant, and the barren ones, with none."""
    unseen = {x for x in dag.variables if data.codes[:, data.index(x)].max() == MISSING}
    barren: set[str] = set()
    for x in reversed(dag.order):
        if x in unseen and barren.issuperset(dag.children(x)):
            barren.add(x)
    return unseen - barren, barren


def nudged(table: Table, rng: np.random.Generator) -> Table:
    """A table close to this one, with the same zeros."""
    return posterior_mean(table * rng.lognormal(0, NUDGE, table.shape))


def random_network(dag: Structure, rng: Seed = None, concentration: float = 1.0) -> BayesianNetwork:
    """Every row drawn from Dirichlet(concentration, ...). Larger values lie nearer to uniform."""
    dag, generator = as_dag(dag), random_generator(rng)
    if not 0 < concentration < np.inf:
        raise PgmError(f"The concentration must be a number > 0, not {concentration!r}.")
    cpds = {
        x: generator.dirichlet(np.full(dag.shape(x)[-1], concentration), dag.shape(x)[:-1])
        for x in dag.variables
    }
    return BayesianNetwork(dag, cpds)


def checked_start(dag: DAG, start: BayesianNetwork) -> BayesianNetwork:
    """The start on this very graph, whose variables may be in another order."""
    if checked_network(start).dag == dag:
        return start
    if odd := sorted(set(dag.variables) ^ set(start.variables)):
        raise PgmError(f"The start and the graph differ: only one has {', '.join(odd)}.")
    for x in dag.variables:
        for kind, ours, theirs in (
            ("parents", dag.parents(x), start.parents(x)),
            ("states", dag.states(x), start.states(x)),
        ):
            if ours != theirs:
                raise PgmError(
                    f"The start and the graph differ: the {kind} of {x} are "
                    f"{list(theirs)} in the start and {list(ours)} in the graph."
                )
    return BayesianNetwork(dag, start.cpds, start.name)
