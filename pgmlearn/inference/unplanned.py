"""Summing in a given order, at once, in less time than planning takes.

Nearly all of such a job is bookkeeping. So a variable is one character and a scope is a string,
which Python handles quickest, and a bucket that one sum has met is remembered for the next.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from operator import call, imul, mul
from string import ascii_letters
from typing import Any

import numpy as np

from pgmlearn.inference.kernels import matmul
from pgmlearn.inference.ordering import RULES, greedy_ordering
from pgmlearn.inference.plan import SAFE_LOG_RANGE, log_least_term
from pgmlearn.inference.tree import MATMUL_SPEEDUP, MAX_CLIQUE
from pgmlearn.model.dag import DAG
from pgmlearn.model.network import Table, Tables

# Multiplications that take about as long as planning does, for each factor.
WORK_PER_FACTOR = 20_000
MOST_OPERANDS = 30  # `einsum` limits both its operands and its axes
QUICKER_BY_DOT = 256  # multiplications; `dot` starts in a third of the time
QUICKER_BY_MATMUL = 10_000  # from here on, it repays its slower start
FIRST_SYMBOL = ord("A")  # past the punctuation that `einsum` reads
ALL = slice(None)
LEAST_SUM = math.exp(-SAFE_LOG_RANGE)  # a smaller one may have lost digits, as a plan never does

Factor = tuple[Table, str]


class Elimination:
    """Sums of products of probabilities, over variables that go in the order of their characters.

    Those from `end` on have no size here, and are never summed out.
    """

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self.sizes, self.end = sizes, chr(FIRST_SYMBOL + len(sizes))

    def sum_out(
        self, factors: Sequence[Factor], answers: int, spare: int = 0, run: Any = call
    ) -> Table | None:
        """The product over the variables that stay, which have this many joint states.

        It is None if a `Plan` would be quicker, even were that to do `spare` multiplications.
        """
        buckets: dict[str, dict[str, Table]] = defaultdict(dict)  # one table for each scope
        work_left, end = float(WORK_PER_FACTOR * len(factors) + spare), self.end
        for table, scope in factors:
            bucket = buckets[min(scope + end)]
            bucket[scope] = run(mul, table, bucket[scope]) if scope in bucket else table
        for v in sorted(set("".join([scope for _, scope in factors]) + end)):
            kernel, work, scope, later = _bucket(self, answers, *(bucket := buckets.pop(v)))
            if (work_left := work_left - work) < 0:
                return None
            table, bucket = run(kernel, *bucket.values()), buckets[later]
            if v == end:
                break
            bucket[scope] = run(imul, table, bucket[scope]) if scope in bucket else table
        return table

    def log_sum(self, factors: Sequence[Factor], n: int, spare: int = 0) -> Table | None:
        """log Z for n cases: the variable `end`, which comes first in any scope that has it.

        A tiny sum is done again, scaled at each step. If that could underflow, it too is None.
        """
        z = self.sum_out(factors, n, spare)
        if z is None or z.min() > LEAST_SUM:
            return None if z is None else np.log(z)
        end, scales, least_terms = self.end, [], []

        def scaled(kernel: Callable[..., Table], *operands: Table) -> Table:
            tops = [table.reshape(n, -1).max(axis=1, initial=LEAST_SUM) for table in operands]
            tables = [(table.T / top).T for table, top in zip(operands, tops, strict=True)]
            scales.extend(tops)
            least_terms.append(log_least_term(tables))
            return kernel(*tables)

        by_case = [(t, x) if end in x else (np.array([t] * n), end + x) for t, x in factors]
        z = self.sum_out(by_case, n, spare, scaled)
        if z is None or min(least_terms) < -SAFE_LOG_RANGE:
            return None
        return np.log(z, out=np.full(n, -np.inf), where=z > 0) + np.log(scales).sum(axis=0)


class Symbols(Elimination):
    """A graph's variables as characters. Those that a query asks about are renamed to stay."""

    def __init__(self, dag: DAG) -> None:
        sizes = [len(dag.states(x)) for x in dag.variables]
        scopes = [list(map(dag.index, dag.family(x))) for x in dag.variables]
        order = greedy_ordering(sizes, scopes, RULES[0], range(len(sizes)), MAX_CLIQUE).order
        names = [dag.variables[j] for j in dict.fromkeys([*order, *range(len(sizes))])]
        self.of = {x: chr(FIRST_SYMBOL + i) for i, x in enumerate(names)}
        self.names = {v: x for x, v in self.of.items()}
        self.families = {v: "".join(self.of[u] for u in dag.family(x)) for x, v in self.of.items()}
        super().__init__({v: len(dag.states(x)) for x, v in self.of.items()})

    def factors(
        self, cpds: Tables, kept: Mapping[str, str], seen: Mapping[str, int]
    ) -> list[Factor]:
        """The tables of the question's ancestors, cut down to the evidence. The others sum to 1.

        `kept` has the symbol of each asked variable.
        """
        fixed = {self.of[x]: code for x, code in seen.items() if x not in kept}
        renamed = dict.fromkeys(fixed, "") | {self.of[x]: v for x, v in kept.items()}
        special, factors, renaming = set(renamed), [], str.maketrans(renamed)
        for v in sorted(set("".join([_ancestors(self, v) for v in renamed]))):
            table, scope = cpds[self.names[v]], self.families[v]
            if not special.isdisjoint(scope):
                table = table[tuple([fixed.get(u, ALL) for u in scope])]
                scope = scope.translate(renaming)
            factors.append((table, scope))
        return factors


@lru_cache(maxsize=2**11)
def _ancestors(symbols: Symbols, v: str) -> str:
    found, newest = {v}, {v}
    while newest := {u for w in newest for u in symbols.families[w]} - found:
        found |= newest
    return "".join(found)


@lru_cache(maxsize=2**13)
def _bucket(order: Elimination, answers: int, *scopes: str) -> tuple[Any, float, str, str]:
    """How to multiply a bucket out, at what cost; the result's scope, and where that goes."""
    clique, end = "".join(sorted(set("".join(scopes)))), order.end
    if max(len(scopes), len(clique)) > MOST_OPERANDS:
        return None, math.inf, "", ""
    sizes = [order.sizes[v] for v in clique if v < end]
    entries = math.prod(sizes) * (answers if len(sizes) < len(clique) else 1)
    # The next variable to go is left as the last axis, where it is quickest to sum.
    rest = clique[:0:-1] if sizes else clique
    work, later = len(scopes) * entries, rest[-1] if len(sizes) > 1 else end
    if len(scopes) == 2 and sizes and (v := clique[0]) in scopes and work <= QUICKER_BY_DOT:
        k = scopes.index(v)  # this operand is a vector, and `dot` sums the other's last axis
        axis, rest = scopes[1 - k].index(v), scopes[1 - k].replace(v, scopes[1 - k][-1])[:-1]
        return (lambda *pair: pair[1 - k].swapaxes(axis, -1).dot(pair[k])), work, rest, later
    letters = str.maketrans(clique, ascii_letters[: len(clique)])
    formula = f"{','.join(scopes)}->{rest}".translate(letters)
    if sizes and work > QUICKER_BY_MATMUL and (kernel := _by_matmul(formula)):
        formed = entries / min(sizes)  # no table that it forms has every variable
        cost = formed + entries / MATMUL_SPEEDUP if formed <= MAX_CLIQUE else math.inf
        return kernel, cost, rest, later
    return partial(np.einsum, formula), work, rest, later


@lru_cache(maxsize=2**10)
def _by_matmul(formula: str) -> Callable[..., Table] | None:
    """One table times the product of the others, if that product can leave out a variable."""
    *scopes, out = formula.replace("->", ",").split(",")
    without = [scopes[:k] + scopes[k + 1 :] for k in range(len(scopes))]
    k = min(range(len(scopes)), key=lambda k: len(set("".join(without[k]))))
    joint = "".join(dict.fromkeys("".join(sorted(without[k], key=len, reverse=True))))
    if not 0 < len(joint) <= len(out):
        return None
    multiply = partial(np.einsum, f"{','.join(without[k])}->{joint}")
    contract = matmul(joint, scopes[k], out)
    return lambda *tables: contract(multiply(*tables[:k], *tables[k + 1 :]), tables[k])
