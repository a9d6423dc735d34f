"""A Bayesian network and its cases, set out as factors for the engine.

A variable with gaps gets an indicator factor: 1 for each state that a case allows. A variable that
is always observed is substituted into its tables, which takes it out of the plan. A family that is
always observed needs no inference at all.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import compress
from typing import Any

import numpy as np

from pgmlearn.errors import ImpossibleCaseError, TooLargeError
from pgmlearn.inference.plan import cached_plan
from pgmlearn.inference.pools import FEW_SLICES, Entries, Indices, Pool, pooled
from pgmlearn.inference.tree import TYPICAL_CASES, TYPICAL_PASSES
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import MISSING, Codes, Dataset, checked_dataset
from pgmlearn.model.memory import chunks
from pgmlearn.model.network import BayesianNetwork, Table

# A job this small takes less time than making a plan for its own pattern of gaps.
FEW_CASES = 64
FEW_ENTRIES = 2**20

Names = frozenset[str]


class Layout:
    """The factors of a graph whose `observed` variables have no gaps, and the plan for them.

    The plan's factors are the `pools`, then an indicator for each variable in `indicated`. They
    depend only on the data's `columns`. A family is `complete`, and left out of the plan, if all
    its members are among those `always` observed.

    A layout that is only for expected counts is told which variables are `hidden`, if any. Those
    then need no indicator, and a pool may hold several families.
    """

    def __init__(
        self,
        dag: DAG,
        observed: Names,
        always: Names,
        hidden: Names | None = None,
        passes: float = TYPICAL_PASSES,
    ) -> None:
        self.entries, self.observed, self.hidden = Entries(dag), observed, hidden
        inferred = [x for x in dag.variables if not always.issuperset(dag.family(x))]
        groups = [[x] for x in inferred] if hidden is None else pooled(dag, inferred, observed)
        self.pools = [Pool(self.entries, group, observed) for group in groups]
        complete = [x for x in dag.variables if always.issuperset(dag.family(x))]
        self.complete = [Pool(self.entries, [x], observed) for x in complete]
        self.columns = sorted({dag.index(v) for x in inferred for v in dag.family(x)})
        sizes = {x: len(dag.states(x)) for x in dag.variables if x not in observed}
        batched = [i for i, pool in enumerate(self.pools) if pool.seen]
        # Some factor must have an axis of cases, for the plan to know how many there are.
        self.indicated = [x for x in sizes if not (batched and hidden and x in hidden)]
        scopes = [pool.free for pool in self.pools] + [(x,) for x in self.indicated]
        batched += range(len(self.pools), len(scopes))
        self.plan = cached_plan(tuple(sizes.items()), tuple(scopes), tuple(batched), True, passes)
        # All indicators are built together, as one matrix with a row per state.
        rows = [(dag.index(x), k) for x in self.indicated for k in range(sizes[x])]
        self._sources, self._states = np.array(rows, np.intp).reshape(-1, 2).T
        ends = np.cumsum([sizes[x] for x in self.indicated]).tolist()
        self._rows = list(map(slice, [0, *ends], ends))
        slices = (math.prod(map(sizes.__getitem__, p.free)) for p in self.pools if p.seen)
        self.entries_in_batch = len(rows) + sum(max(size, FEW_SLICES) for size in slices)

    @cached_property
    def cells(self) -> Indices:
        """The cells of all the pools, end to end."""
        return np.concatenate([pool.cells for pool in self.pools], axis=None)

    def chunks(self, n: int) -> Iterator[slice]:
        """The cases, as many at a time as keeps the working memory flat."""
        return chunks(n, self.plan.chunk_size if self.pools else 2**15)

    def indicators(self, codes: Codes) -> list[Table]:
        """The plan's last factors, for these cases."""
        seen = codes.T[self._sources]
        allowed = (seen == self._states.astype(seen.dtype)[:, None]) | (seen == MISSING)
        return list(map(allowed.astype(np.float64).__getitem__, self._rows))


class Batch:
    """A chunk of cases under a layout: all that does not depend on theta, so a fit can keep it."""

    def __init__(self, layout: Layout, codes: Codes, weights: Table | None = None) -> None:
        self.layout, self.weights, self.indicators = layout, weights, layout.indicators(codes)
        self.picks = [pool.configurations(codes) if pool.seen else None for pool in layout.pools]

    def factors(self, theta: Table) -> list[Table]:
        """The plan's factors for these cases."""
        pools = zip(self.layout.pools, self.picks, strict=True)
        return [pool.factor(theta, picks) for pool, picks in pools] + self.indicators

    def summed(self, tables: Sequence[Table]) -> Table:
        """The way back: add each entry of the pools' factors into the cells that it came from."""
        parts = []
        for pool, table, add_up in zip(self.layout.pools, tables, self._adders, strict=True):
            parts += [add_up(table).ravel()] * len(pool.children)
        total = np.bincount(self.layout.cells, np.concatenate(parts), self.layout.entries.size)
        return np.asarray(total, np.float64)

    @cached_property
    def _adders(self) -> list[Callable[[Table], Any]]:
        return list(map(Pool.adder, self.layout.pools, self.picks))


def layout_for(dag: DAG, codes: Codes, for_counts: bool = False) -> Layout:
    """The layout that suits these cases' gaps. Layouts and their plans are cached."""
    observed = frozenset(compress(dag.variables, codes.min(axis=0, initial=0) > MISSING))
    if len(codes) < FEW_CASES and len(observed) < len(dag.variables):
        general = _general_layout(dag, passes=1 if for_counts else 0.1)  # an E-step is repeated
        if general and len(codes) * general.plan.stored_entries < FEW_ENTRIES:
            return general
    hidden = frozenset(compress(dag.variables, codes.max(axis=0, initial=MISSING) == MISSING))
    passes = TYPICAL_PASSES if len(codes) >= TYPICAL_CASES else TYPICAL_PASSES // 5
    return cached_layout(dag, observed, observed, hidden if for_counts else None, passes)


cached_layout = lru_cache(maxsize=64)(Layout)


@lru_cache(maxsize=64)
def _general_layout(dag: DAG, passes: float) -> Layout | None:
    with suppress(TooLargeError):
        return Layout(dag, frozenset(), frozenset(), passes=passes)
    return None


def checked_cases(model: DAG | BayesianNetwork, data: Dataset) -> Dataset:
    """The data, with the model's columns and states."""
    return checked_dataset(data).aligned(model)


def impossible_case(network: BayesianNetwork, codes: Codes, m: int) -> ImpossibleCaseError:
    """The refusal for case m, naming the zero entry if one table alone rules the case out."""
    seen = {x: int(k) for x, k in zip(network.variables, codes[m], strict=True) if k != MISSING}

    def spelt(names: Sequence[str]) -> str:
        return ", ".join(f"{x} = {network.states(x)[seen[x]]}" for x in names if x in seen)

    cause = f"no completion of {spelt(list(seen))} has a positive probability"
    for x in seen:
        if not network.cpd(x)[tuple(seen.get(v, slice(None)) for v in network.family(x))].any():
            given = spelt(network.parents(x))
            cause = f"P({spelt([x])}{' | ' if given else ''}{given}) is 0"
            break
    error = ImpossibleCaseError(
        f"Case {m} (counting from 0) is impossible under this network: {cause}. "
        "Correct the case, or use tables without zeros, such as those fitted with a prior."
    )
    error.case = m
    return error
