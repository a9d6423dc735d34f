"""The engine's front: checks the factors, splits the cases into chunks, and guards precision."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.inference.circuit import Circuit
from pgmlearn.inference.kernels import log_max_product, log_sum_product, sum_product
from pgmlearn.inference.ordering import best_ordering
from pgmlearn.inference.tree import MAX_CLIQUE, MAX_STORED, TYPICAL_CASES, TYPICAL_PASSES
from pgmlearn.model.memory import chunks, keep_freed_memory
from pgmlearn.model.network import Table
from pgmlearn.wording import listed

# A chunk's tables hold about this many entries (32 MB), unless one case needs more.
CHUNK_ENTRIES = 2**22
# Past this many cases a chunk only spills out of the cache, unless its tables hold few entries.
MAX_CHUNK = 2048
FEW_ENTRIES = 2**19
# An underflow loses under 1e-307. If no partial sum can exceed U, it moves Z by under 1e-307 U.
# So plain arithmetic is right to the last digit while U and U / Z are both below 1e250.
SAFE_LOG_RANGE = 250 * math.log(10)


class Plan:
    """How to sum or maximise a product of factors with these scopes. See `pgmlearn.inference`.

    `batched` holds the positions of the factors that have a last axis of cases. With
    `probabilities`, the caller promises that the factors are conditional tables of a Bayesian
    network and evidence between 0 and 1, and their values are not examined on each call.
    `passes` is how often the plan is likely to be run on a few hundred cases; planning tries harder
    for more. Below 1, it improves only the contractions that would repay the time.
    """

    def __init__(
        self,
        cardinalities: Mapping[Any, int],
        scopes: Iterable[Sequence[Hashable]],
        batched: Iterable[int] = (),
        probabilities: bool = False,
        passes: float = TYPICAL_PASSES,
    ) -> None:
        keep_freed_memory()
        self.cardinalities = {v: int(size) for v, size in cardinalities.items()}
        self.scopes = [tuple(scope) for scope in scopes]
        self.batched = frozenset(batched)
        self._probabilities = probabilities
        self._check_structure()
        self._shapes = [tuple(map(self.cardinalities.__getitem__, x)) for x in self.scopes]
        self._order = self._elimination_order(passes)
        self._lay_out_leaves(passes)
        self._measure()

    def log_sum(self, factors: Sequence[ArrayLike]) -> Table:
        """log Z[m], the log of the sum over all joint states of the product of the factors."""
        return self.derivatives(factors, wanted=())[0]

    def derivatives(
        self,
        factors: Sequence[ArrayLike],
        weights: ArrayLike | None = None,
        wanted: Iterable[int] | None = None,
        per_case: bool = False,
    ) -> tuple[Table, list[Table]]:
        """log Z, and the derivative of sum_m weights[m] log Z[m] by each wanted factor."""
        return self._differentiate(factors, weights, wanted, per_case, times_factor=False)

    def marginals(
        self,
        factors: Sequence[ArrayLike],
        weights: ArrayLike | None = None,
        wanted: Iterable[int] | None = None,
        per_case: bool = False,
    ) -> tuple[Table, list[Table]]:
        """log Z, and sum_m weights[m] P(scope | case m) for each wanted factor."""
        return self._differentiate(factors, weights, wanted, per_case, times_factor=True)

    def maximise(self, factors: Sequence[ArrayLike]) -> tuple[Table, dict[Any, NDArray[np.intp]]]:
        """The log of each case's largest product, and states that reach it.

        Ties break the same way on every run. Where the log is -inf, the states mean nothing.
        """
        tables, n = self._checked(factors)
        log_max = np.empty(n)
        states = {v: np.zeros(n, np.intp) for v in self.cardinalities}
        with np.errstate(all="ignore"):
            for cases in chunks(n, self._careful_chunk_size):
                values = self._circuit.forward(log_max_product, self._logs(tables, cases))
                log_max[cases] = values[self._circuit.root]
                best = self._circuit.trace_back(values, np.arange(len(log_max[cases])))
                for number, v in enumerate(self._order):
                    states[v][cases] = best[number]
        return log_max, states

    def draw(
        self, factors: Sequence[ArrayLike], copies: int, rng: np.random.Generator
    ) -> tuple[Table, dict[Any, NDArray[np.intp]]]:
        """log Z, and `copies` draws in a row for each case, in proportion to the product."""
        tables, n = self._checked(factors)
        log_z, circuit, size = np.empty(n), self._circuit, self._careful_chunk_size
        states = {v: np.zeros(n * copies, np.intp) for v in self.cardinalities}

        def race(a: Table, b: Table) -> Table:
            """Among exponential clocks with the rates a b, the first to ring is a fair draw."""
            times = rng.standard_exponential(a.shape)
            return a * b / times if plain else a + b - np.log(times)

        with np.errstate(all="ignore"):
            for cases in chunks(n, size):
                chunk = self._select(tables, cases)
                values = circuit.forward(sum_product, self._leaves(chunk))
                log_z[cases] = np.log(values[circuit.root])
                plain = self._log_bound(chunk) - log_z[cases].min(initial=0) <= SAFE_LOG_RANGE
                if not plain:
                    values = circuit.forward(log_sum_product, self._logs(tables, cases))
                    log_z[cases] = values[circuit.root]
                draws = np.arange(cases.start * copies, min(cases.stop, n) * copies)
                for some in (draws[part] for part in chunks(len(draws), size)):
                    drawn = circuit.trace_back(values, some // copies - cases.start, race)
                    for number, v in enumerate(self._order):
                        states[v][some] = drawn[number]
        return log_z, states

    @cached_property
    def work_by_variable(self) -> dict[Any, int]:
        """For each variable, the entries of all the products that hold it, for one case."""
        circuit, work = self._circuit, dict.fromkeys(self.cardinalities, 0)
        for a, b, _ in circuit.steps:
            if circuit.cases in (clique := circuit.scopes[a] | circuit.scopes[b]):
                for v in clique - {circuit.cases}:
                    work[self._order[v]] += circuit.entries(clique)
        return work

    # Planning

    def _check_structure(self) -> None:
        for v, size in self.cardinalities.items():
            if size < 1:
                raise PgmError(f"{v} has {size} states; every variable needs at least one.")
        for i, scope in enumerate(self.scopes):
            if unknown := [v for v in scope if v not in self.cardinalities]:
                raise PgmError(f"Factor {i} is over {unknown[0]}, which has no cardinality.")
            if len(set(scope)) < len(scope):
                raise PgmError(f"Factor {i} lists a variable twice: {scope}.")
        self._positions(self.batched)

    def _positions(self, positions: Iterable[int]) -> tuple[int, ...]:
        chosen = tuple(positions)
        if chosen and not 0 <= min(chosen) <= max(chosen) < len(self.scopes):
            raise PgmError(f"Factors are numbered 0 to {len(self.scopes) - 1}, not {chosen}.")
        return chosen

    def _elimination_order(self, passes: float) -> list[Hashable]:
        """The variables with more than one state. The others need no axis."""
        names = [v for v, size in self.cardinalities.items() if size > 1]
        number = {v: i for i, v in enumerate(names)}
        for scope, shape in zip(self.scopes, self._shapes, strict=True):
            check_clique(scope, math.prod(shape))
        scopes = [[number[v] for v in scope if v in number] for scope in self.scopes]
        sizes = [self.cardinalities[v] for v in names]
        cases = TYPICAL_CASES if self.batched and passes >= 1 else min(1, passes)
        best = best_ordering(sizes, scopes, MAX_CLIQUE, cases)
        check_clique([names[i] for i in best.worst_clique], best.worst_entries)
        return [names[i] for i in best.order]

    def _lay_out_leaves(self, passes: float) -> None:
        """Make the circuit, and the reordering of axes between each factor and its leaf."""
        number = {v: i for i, v in enumerate(self._order)}
        sizes = [self.cardinalities[v] for v in self._order]
        cases = len(sizes)
        leaves, self._unit_axes, self._to_leaf = [], [], []
        for i, (scope, shape) in enumerate(zip(self.scopes, self._shapes, strict=True)):
            axes = [number[v] for v in scope if v in number] + [cases] * (i in self.batched)
            leaves.append(frozenset(axes))
            unit = [a for a, size in enumerate(shape) if size == 1] if 1 in shape else ()
            self._unit_axes.append(tuple(unit))
            self._to_leaf.append(sorted(range(len(axes)), key=axes.__getitem__))
        # A variable is summed out where its last two tables meet, so lone ones get a partner.
        uses = Counter(chain.from_iterable(leaves))
        lone = [v for v in range(cases) if uses[v] < 2 for _ in range(2 - uses[v])]
        lone += [] if self.batched else [cases]
        self._ones = [np.ones([*sizes, 1][v]) for v in lone]
        self._circuit = Circuit(sizes, leaves + [frozenset([v]) for v in lone], passes)

    @cached_property
    def _from_leaf(self) -> list[list[int]]:
        """The way back, for the variables' axes alone. A plan that only sums never needs it."""
        return [
            [axes.index(a) for a in range(len(axes) - (i in self.batched))]
            for i, axes in enumerate(self._to_leaf)
        ]

    def _measure(self) -> None:
        circuit = self._circuit
        cliques = [circuit.scopes[a] | circuit.scopes[b] for a, b, _ in circuit.steps]
        worst = max(cliques, key=circuit.entries, default=frozenset())
        self.largest_clique = circuit.entries(worst)
        self.stored_entries = sum(entries := [circuit.entries(x) for x in circuit.scopes])
        if self.stored_entries > MAX_STORED:
            names = [self._order[v] for v in sorted(worst - {circuit.cases})]
            raise TooLargeError(
                f"Exact inference would keep {self.stored_entries:,} table entries per case; the "
                f"limit is {MAX_STORED:,}. The largest clique is {listed(names, 30)}. {_REMEDY}"
            )
        varying = sum(n for n, x in zip(entries, circuit.scopes, strict=True) if circuit.cases in x)
        self.chunk_size = max(1, FEW_ENTRIES // varying, min(MAX_CHUNK, CHUNK_ENTRIES // varying))
        # Logarithms form whole cliques, and a pass per case gives every table an axis of cases.
        careful = CHUNK_ENTRIES // (self.stored_entries + self.largest_clique)
        self._careful_chunk_size = max(1, min(MAX_CHUNK, careful))

    # Between the caller's factors and the circuit's leaves

    def _checked(self, factors: Sequence[ArrayLike]) -> tuple[list[Table], int]:
        """The factors as arrays, and the number of cases."""
        tables = [np.asarray(factor, dtype=np.float64) for factor in factors]
        if len(tables) != len(self.scopes):
            raise PgmError(f"The plan has {len(self.scopes)} factors, but got {len(tables)}.")
        last = (tables[min(self.batched)].shape[-1:] if self.batched else ()) or (1,)
        for i, (table, shape) in enumerate(zip(tables, self._shapes, strict=True)):
            expected = shape + last if i in self.batched else shape
            if table.shape != expected:
                raise PgmError(f"Factor {i} has shape {table.shape}; expected {expected}.")
            if not self._probabilities and not (
                table.min(initial=0) >= 0 and table.max(initial=0) < np.inf
            ):
                raise PgmError(f"Factor {i}, over {self.scopes[i]}, must be finite and >= 0.")
        return tables, last[0]

    def _select(self, tables: list[Table], cases: Any) -> list[Table]:
        return [t[..., cases] if i in self.batched else t for i, t in enumerate(tables)]

    def _leaves(self, tables: list[Table]) -> list[Table]:
        layouts = zip(tables, self._unit_axes, self._to_leaf, strict=True)
        return [(t.squeeze(u) if u else t).transpose(axes) for t, u, axes in layouts] + self._ones

    def _logs(self, tables: list[Table], cases: Any) -> list[Table]:
        return [np.log(leaf, order="C") for leaf in self._leaves(self._select(tables, cases))]

    def _like_factor(self, i: int, leaf: Table) -> Table:
        axes = self._from_leaf[i]
        table = leaf.transpose(axes if leaf.ndim == len(axes) else [*axes, len(axes)])
        return np.expand_dims(table, self._unit_axes[i]) if self._unit_axes[i] else table

    # The passes

    def _log_bound(self, tables: list[Table]) -> float:
        """log U, where U bounds every partial sum.

        Each variable is summed in the first factor that has it, at the worst state of the rest.
        """
        if self._probabilities:
            return 0.0
        bound, unseen = 0.0, dict(self.cardinalities)
        for table, scope in zip(tables, self.scopes, strict=True):
            new = tuple(axis for axis, v in enumerate(scope) if unseen.pop(v, None))
            bound += math.log(max(1.0, (table.sum(new) if new else table).max()))
        return bound + sum(map(math.log, unseen.values()))

    def _differentiate(
        self,
        factors: Sequence[ArrayLike],
        weights: ArrayLike | None,
        wanted: Iterable[int] | None,
        per_case: bool,
        times_factor: bool,
    ) -> tuple[Table, list[Table]]:
        tables, n = self._checked(factors)
        w = np.ones(n) if weights is None else np.asarray(weights, dtype=np.float64)
        if weights is not None and not (w.shape == (n,) and ((w >= 0) & (w < np.inf)).all()):
            raise PgmError(f"There must be {n} case weights, each finite and not negative.")
        chosen = self._positions(range(len(tables)) if wanted is None else wanted)
        by_case = [per_case or i in self.batched for i in chosen]
        log_z, totals, circuit = np.empty(n), list[Table](), self._circuit

        def backward(values: list[Any], seed: Table, chunk: list[Table], logs: bool) -> list[Table]:
            """One chunk's part of each result."""
            arithmetic, parts = log_sum_product if logs else sum_product, []
            leaves = circuit.backward(arithmetic, values, seed, chosen, per_case)
            for i, leaf in zip(chosen, leaves, strict=True):
                part = self._like_factor(i, leaf)
                if times_factor:
                    factor = chunk[i][..., None] if part.ndim > chunk[i].ndim else chunk[i]
                    part = part + np.log(factor) if logs else part * factor
                parts.append(np.exp(part) if logs else part)
            return parts

        def zeros() -> list[Table]:
            pairs = zip(chosen, by_case, strict=True)
            return [np.zeros(self._shapes[i] + (n,) * kept) for i, kept in pairs]

        def add(parts: list[Table], cases: Any) -> None:
            totals[:] = totals or zeros()
            for total, part, kept in zip(totals, parts, by_case, strict=True):
                total[(..., cases) if kept else ...] += part

        with np.errstate(all="ignore"):
            size = self._careful_chunk_size if per_case else self.chunk_size
            for cases in chunks(n, size):
                chunk = tables if n <= size else self._select(tables, cases)
                # The cases for which plain arithmetic cannot be trusted are done in logarithms.
                doubtful = np.ones(len(log_z[cases]), bool)
                if (log_bound := self._log_bound(chunk)) <= SAFE_LOG_RANGE:
                    values = circuit.forward(sum_product, self._leaves(chunk), keep=bool(chosen))
                    log_z[cases] = np.log(values[circuit.root])
                    doubtful = log_z[cases] < log_bound - SAFE_LOG_RANGE
                redo = doubtful.nonzero()[0]
                if chosen and len(redo) < len(doubtful):
                    seed = w[cases] / values[circuit.root]
                    seed[redo] = 0
                    parts = backward(values, seed, chunk, logs=False)
                    if n <= size and not len(redo):
                        return log_z, parts  # there is nothing to add them to
                    add(parts, cases)
                if len(redo) and log_least_term(chunk) > log_bound - SAFE_LOG_RANGE:
                    continue  # no positive sum could be that small, so they are truly impossible
                for some in (redo[part] for part in chunks(len(redo), self._careful_chunk_size)):
                    values = circuit.forward(log_sum_product, self._logs(chunk, some), bool(chosen))
                    again = cases.start + some
                    log_z[again] = root = values[circuit.root]
                    seed = np.where(root > -np.inf, np.log(w[again]) - root, -np.inf)
                    add(backward(values, seed, self._select(chunk, some), logs=True), again)
        return log_z, totals or zeros()


@lru_cache(maxsize=256)
def cached_plan(
    cardinalities: tuple[tuple[str, int], ...], scopes: tuple[tuple[str, ...], ...], *options: Any
) -> Plan:
    """The `Plan` for these arguments, made once."""
    return Plan(dict(cardinalities), scopes, *options)


def log_least_term(tables: list[Table]) -> float:
    """The log of a lower bound on every product of entries that is not 0."""
    return sum(math.log(table.min(where=table > 0, initial=1)) for table in tables)


_REMEDY = "Remove some arcs or merge some states among these variables, or observe some of them."


def check_clique(clique: Sequence[Hashable], entries: int) -> None:
    if entries > MAX_CLIQUE:
        raise TooLargeError(
            f"Exact inference needs a table of {entries:,} entries, over the clique "
            f"{listed(clique, 30)}; the limit is {MAX_CLIQUE:,}. {_REMEDY}"
        )
