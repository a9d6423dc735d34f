"""Summing out a small query at once, in less time than planning it takes.

Nearly all of such a job is bookkeeping. So a variable is one character and a scope is a string,
which Python handles quickest, and a bucket that one query has met is remembered for the next.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from string import ascii_letters
from typing import Any

import numpy as np

from pgmlearn.inference.ordering import RULES, greedy_ordering
from pgmlearn.inference.tree import MAX_CLIQUE
from pgmlearn.model.dag import DAG
from pgmlearn.model.network import Table, Tables

# Multiplications that take about as long as planning does, for each factor.
WORK_PER_FACTOR = 20_000
MOST_OPERANDS = 30  # `einsum` limits both its operands and its axes
QUICKER_BY_DOT = 256  # multiplications; `dot` starts in a third of the time
FIRST_SYMBOL = ord("A")  # past the punctuation that `einsum` reads
ALL = slice(None)

Factor = tuple[Table, str]


class Symbols:
    """A graph's variables as characters, in an order of elimination.

    The variables that a query asks about are never eliminated, so they take those from `end` on.
    """

    def __init__(self, dag: DAG) -> None:
        sizes = [len(dag.states(x)) for x in dag.variables]
        scopes = [list(map(dag.index, dag.family(x))) for x in dag.variables]
        order = greedy_ordering(sizes, scopes, RULES[0], range(len(sizes)), MAX_CLIQUE).order
        names = [dag.variables[j] for j in dict.fromkeys([*order, *range(len(sizes))])]
        self.of = {x: chr(FIRST_SYMBOL + i) for i, x in enumerate(names)}
        self.end = chr(FIRST_SYMBOL + len(names))
        self.names = {v: x for x, v in self.of.items()}
        self.sizes = {v: len(dag.states(x)) for x, v in self.of.items()}
        self.families = {v: "".join(self.of[u] for u in dag.family(x)) for x, v in self.of.items()}

    def factors(
        self, cpds: Tables, kept: Mapping[str, str], seen: Mapping[str, int]
    ) -> list[Factor]:
        """The tables of the question's ancestors, cut down to the evidence. The others sum to 1.

        `kept` has the symbol of each asked variable.
        """
        fixed = {self.of[x]: code for x, code in seen.items() if x not in kept}
        renamed = dict.fromkeys(fixed, "") | {self.of[x]: v for x, v in kept.items()}
        special, ancestors, waiting = set(renamed), set(renamed), list(renamed)
        while waiting:
            for u in self.families[waiting.pop()]:
                if u not in ancestors:
                    ancestors.add(u)
                    waiting.append(u)
        factors, renaming = [], str.maketrans(renamed)
        for v in sorted(ancestors):
            table, scope = cpds[self.names[v]], self.families[v]
            if not special.isdisjoint(scope):
                table = table[tuple([fixed.get(u, ALL) for u in scope])]
                scope = scope.translate(renaming)
            factors.append((table, scope))
        return factors

    def sum_out(self, factors: Sequence[Factor], answers: int) -> Table | None:
        """The product over the asked variables, which have this many joint states.

        The others are summed out one at a time. The result is None if a `Plan` would be quicker.
        """
        tables, scopes, end = defaultdict(list), defaultdict(list), self.end
        for table, scope in factors:
            first = min(scope + end)
            tables[first].append(table)
            scopes[first].append(scope)
        work_left: float = WORK_PER_FACTOR * len(factors)
        for v in sorted(set("".join([scope for _, scope in factors]) + end)):
            kernel, work, rest, later = _bucket(self, answers, *scopes[v])
            if (work_left := work_left - work) < 0:
                return None
            table = kernel(*tables.pop(v))
            if v == end:
                break
            tables[later].append(table)
            scopes[later].append(rest)
        return table


@lru_cache(maxsize=2**13)
def _bucket(symbols: Symbols, answers: int, *scopes: str) -> tuple[Any, float, str, str]:
    """How to multiply a bucket out, at what cost; the result's scope, and where that goes."""
    clique, end = "".join(sorted(set("".join(scopes)))), symbols.end
    if max(len(scopes), len(clique)) > MOST_OPERANDS:
        return None, math.inf, "", ""
    work = len(scopes) * math.prod([symbols.sizes.get(v, 1) for v in clique])
    work *= answers if clique[-1:] >= end else 1
    v, rest = (clique[0], clique[1:]) if "" < clique < end else (end, clique)
    later = min(rest + end)
    if len(scopes) == 2 and v in scopes and v != end and work <= QUICKER_BY_DOT:
        k = scopes.index(v)  # this operand is a vector, and `dot` sums the other's last axis
        axis, rest = scopes[1 - k].index(v), scopes[1 - k].replace(v, scopes[1 - k][-1])[:-1]
        return (lambda *pair: pair[1 - k].swapaxes(axis, -1).dot(pair[k])), work, rest, later
    letters = str.maketrans(clique, ascii_letters[: len(clique)])
    return partial(np.einsum, f"{','.join(scopes)}->{rest}".translate(letters)), work, rest, later
