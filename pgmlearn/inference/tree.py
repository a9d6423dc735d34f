"""Variable elimination written out as a binary tree of pairwise contractions.

Variables are numbered in the order of their elimination. The axis of cases is one more variable,
with the highest number, that is never summed out. The tree that elimination gives is then reshaped
by rotations, which can find contractions that no order of variables would.
"""

import heapq
import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import chain

MAX_CLIQUE = 2**26
"""The most entries in any product formed for one case."""
MAX_STORED = 2**27
"""The most entries kept between the forward and the backward pass for one case (1 GB)."""

Scope = frozenset[int]

# The cost model that shapes the tree, in multiplications of one entry by another.
TYPICAL_CASES = 256
MATMUL_SPEEDUP = 8
MEMORY_COST = 2
MAX_SWEEPS = 8
COST_PER_SWEEP = 200_000  # of one node and its parent
# Annealing gets about as long as the expected passes would take, up to a limit of about 0.1 s.
TYPICAL_PASSES = 50
COST_PER_TRIAL = 5000
MAX_TRIALS = 20_000
FIRST_TEMPERATURE = 0.15


def entries(sizes: Sequence[int], scope: Iterable[int]) -> int:
    """The size of a table over these variables."""
    return math.prod(map(sizes.__getitem__, scope))


class Tree:
    """The tables' scopes, leaves first, and the contractions that join them into one.

    Every variable must occur in at least two leaves.
    """

    def __init__(self, sizes: Sequence[int], leaves: Sequence[Scope], passes: float) -> None:
        self.cases = len(sizes)
        self.scopes = list(leaves)
        self._entries = cache(partial(entries, [*sizes, TYPICAL_CASES]))
        self._children: dict[int, tuple[int, int]] = {}
        self._uses = Counter(chain.from_iterable(leaves))
        self._eliminate()
        self.root = len(self.scopes) - 1
        if passes >= 1:
            self._descend(list(self._children))
            self._anneal(passes)
        else:
            self._descend(self._around_costly(COST_PER_SWEEP / passes))

    def contractions(self) -> list[tuple[int, int, int]]:
        """Each (left, right, out): the product of two tables, summed over what `out` lacks.

        Children go before parents and depth first, so that a table is used while it is in cache.
        """
        steps, stack = [], [self.root]
        while stack:
            if (node := stack.pop()) in self._children:
                steps.append((*self._children[node], node))
                stack.extend(self._children[node])
        return steps[::-1]

    def _eliminate(self) -> None:
        """Bucket elimination: a table waits in the bucket of its first variable."""
        buckets: list[list[tuple[int, int]]] = [[] for _ in range(self.cases + 1)]

        def put(node: int) -> None:
            scope = self.scopes[node]
            heapq.heappush(buckets[min(scope or [self.cases])], (self._entries(scope), node))

        for node in range(len(self.scopes)):
            put(node)
        for bucket in buckets:
            while len(bucket) > 1:
                put(self._join(heapq.heappop(bucket)[1], heapq.heappop(bucket)[1]))

    def _join(self, left: int, right: int) -> int:
        a, b = self.scopes[left], self.scopes[right]
        finished = set()
        for v in a & b:
            self._uses[v] -= 1
            if self._uses[v] == 1 and v != self.cases:
                finished.add(v)
        self._children[len(self.scopes)] = left, right
        self.scopes.append((a | b) - finished)
        return len(self.scopes) - 1

    def _around_costly(self, least: float) -> list[int]:
        """The nodes whose rotations would change a contraction of at least this many entries."""
        scopes, nodes = self.scopes, self._children.items()
        costly = {n for n, (a, b) in nodes if self._entries(scopes[a] | scopes[b]) >= least}
        return [node for node, pair in nodes if costly & {node, *pair}] if costly else []

    def _descend(self, nodes: list[int]) -> None:
        """Make every rotation at these nodes that lowers the cost."""
        for _ in range(MAX_SWEEPS):
            if not sum(self._rotate(node, way) for node in nodes for way in range(4)):
                break

    def _anneal(self, passes: float) -> None:
        """Also make rotations that raise the cost, ever more rarely, among the costly nodes."""
        before = self._costs()
        total = sum(before.values())
        trials = int(min(MAX_TRIALS, total * passes / COST_PER_TRIAL))
        costly = [node for node, cost in before.items() if cost > total / 2000]
        if not costly or trials < 20 * len(costly):
            return
        saved, rng = (list(self.scopes), dict(self._children)), random.Random(0)
        for trial in range(trials):
            temperature = FIRST_TEMPERATURE * (1 - trial / trials)
            slack = (1 - rng.random()) ** -temperature
            self._rotate(costly[trial % len(costly)], int(4 * rng.random()), slack)
        self._descend(list(self._children))
        if sum(self._costs().values()) >= total:
            self.scopes, self._children = saved

    def _rotate(self, node: int, way: int, slack: float = 1.0) -> bool:
        """Turn (a b) c into (a c) b if that costs less than `slack` times as much.

        The four ways choose which child is (a b), and which of its children is a.
        """
        inner, c = self._children[node][:: 1 if way & 1 else -1]
        if inner not in self._children:
            return False
        a, b = self._children[inner][:: 1 if way & 2 else -1]
        scopes, cost = self.scopes, self._cost
        joined = (scopes[a] | scopes[c]) & (scopes[b] | scopes[node])
        now = cost(scopes[a], scopes[b], scopes[inner])
        now += cost(scopes[inner], scopes[c], scopes[node])
        then = cost(scopes[a], scopes[c], joined)
        if then >= slack * now or then + cost(joined, scopes[b], scopes[node]) >= slack * now:
            return False
        scopes[inner] = joined
        self._children[inner], self._children[node] = (a, c), (inner, b)
        return True

    def _costs(self) -> dict[int, float]:
        scopes = self.scopes
        return {
            n: self._cost(scopes[a], scopes[b], scopes[n]) for n, (a, b) in self._children.items()
        }

    def _cost(self, a: Scope, b: Scope, out: Scope) -> float:
        clique = a | b
        work: float = self._entries(clique)
        if work > MAX_CLIQUE * (TYPICAL_CASES if self.cases in clique else 1):
            return math.inf
        if not (self.cases in a and self.cases in b):
            work /= MATMUL_SPEEDUP
        return work + MEMORY_COST * self._entries(out)
