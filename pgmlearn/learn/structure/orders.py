"""Search over orders of the variables, which gets past the local maxima of single-arc moves.

Given an order, each variable takes its best parents among those before it, and no cycle can
arise. Moving one variable in the order may therefore turn several arcs round and choose new
parents for all concerned: a step that single-arc moves could take only by going downhill first.

A set of variables is an integer here, with bit j set if it holds variable j.
"""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable
from itertools import combinations
from math import comb, inf

import numpy as np

from pgmlearn.learn.structure.constraints import Constraints
from pgmlearn.learn.structure.family_scores import FamilyScores, Parents
from pgmlearn.learn.structure.greedy import Arcs, parents_in, toggle_gains

# (-score, parents), so that ascending order puts the best first.
Choice = tuple[float, int]

# For each restart asked for, this many small parent sets may be extended before the first.
SURVEY = 8
# The most variables that one restart shuffles.
PATCH = 10


def members(variables: int) -> Parents:
    """The variables in a set, in ascending order.

    >>> members(0b1010), as_set([1, 3])
    ((1, 3), 10)
    """
    found = []
    while variables:
        lowest = variables & -variables
        found.append(lowest.bit_length() - 1)
        variables ^= lowest
    return tuple(found)


def as_set(variables: Iterable[int]) -> int:
    """The inverse of `members`."""
    return sum(1 << j for j in variables)


class ParentSets:
    """The parent sets of one variable that are worth remembering, best first.

    `holding[j]` has a bit for each ranked set that holds j, the best set's bit being the highest.
    So once j is found to be barred, all the sets that hold it are passed over in one step.
    """

    def __init__(self, scorer: FamilyScores, rules: Constraints, child: int) -> None:
        self.scorer, self.rules, self.child = scorer, rules, child
        self.required = as_set(parents_in(rules.required, child))
        self.ranked: list[Choice] = []
        self.holding: dict[int, int] = {}
        self._offered, self._explored = {self.required}, set[int]()
        self._rank(-scorer.term(child, members(self.required)), self.required)

    def best(self, allowed: int, ceiling: Choice = (-inf, 0)) -> Choice:
        """The best known set within `allowed`, improved until no single change helps.

        Sets ranked above `ceiling` need not be looked at.
        """
        rivals = (1 << len(self.ranked) - bisect_left(self.ranked, ceiling)) - 1
        choice = self.known(allowed, rivals) or self.ranked[-1]
        if choice[1] in self._explored:
            return choice
        self.explore(choice[1])
        return self.best(allowed)

    def known(self, allowed: int, left: int, below: float = inf) -> Choice | None:
        """Of the ranked sets with a bit in `left`, the best within `allowed`, if cheap enough."""
        ranked, holding, barred = self.ranked, self.holding, ~allowed
        while left and (choice := ranked[-left.bit_length()])[0] < below:
            if not (culprits := choice[1] & barred):
                return choice
            left ^= left & holding[culprits.bit_length() - 1]
        return None

    def explore(self, parents: int) -> None:
        """Score every set that differs from this one by one variable, and keep the better ones."""
        if parents in self._explored:
            return
        self._explored.add(parents)
        listed = members(parents)
        if (now := self.scorer.term(self.child, listed)) == -inf:
            return
        self._offer(now, parents)
        gains = toggle_gains(self.scorer, self.rules, self.child, listed)
        for j in listed:
            self._offer(now + float(gains[j]), parents ^ 1 << j)
        for j in (gains > self.scorer.tolerance).nonzero()[0].tolist():
            self._offer(now + float(gains[j]), parents ^ 1 << j, newest=j)

    def _offer(self, score: float, parents: int, newest: int | None = None) -> None:
        """Rank a set, unless a ranked subset, with its `newest` member if given, is as good."""
        if score > -inf and parents not in self._offered:
            self._offered.add(parents)
            rivals = (1 << len(self.ranked)) - 1 if newest is None else self.holding.get(newest, 0)
            if not self.known(parents, rivals, below=self.scorer.tolerance - score):
                self._rank(-score, parents)

    def _rank(self, cost: float, parents: int) -> None:
        place = bisect_left(self.ranked, (cost, parents))
        bit = 1 << len(self.ranked) - place
        better = (1 << len(self.ranked)) - bit
        self.ranked.insert(place, (cost, parents))
        # Doubling the bits of the better sets moves them up, to make room.
        self.holding = {j: sets + (sets & better) for j, sets in self.holding.items()}
        for j in members(parents):
            self.holding[j] = self.holding.get(j, 0) | bit


class OrderSearch:
    """An order of the variables, and the parents that each has chosen from those before it."""

    def __init__(
        self, scorer: FamilyScores, rules: Constraints, arcs: Arcs, rng: np.random.Generator
    ) -> None:
        self.n, self.rules, self.rng, self.tolerance = len(arcs), rules, rng, scorer.tolerance
        self.options = [ParentSets(scorer, rules, x) for x in range(self.n)]
        for x, options in enumerate(self.options):
            options.explore(as_set(parents_in(arcs, x)))
        self.order = [rules.domain.index(x) for x in rules.graph(arcs).order]
        self.chosen: list[Choice] = [(inf, 0)] * self.n
        self._choose_parents()

    @property
    def score(self) -> float:
        """The score of the present graph."""
        return -sum(cost for cost, _ in self.chosen)

    @property
    def arcs(self) -> Arcs:
        """The present graph."""
        arcs = np.zeros((self.n, self.n), bool)
        for x, (_, parents) in enumerate(self.chosen):
            arcs[members(parents), x] = True
        return arcs

    def restart(self, count: int, budget: float = inf) -> None:
        """Shuffle one patch of the graph, climb again, and go back if that ends lower.

        All climbing ends once `budget` parent sets have been ranked.
        """
        self._survey(SURVEY * count)
        self._choose_parents()
        self._climb(range(self.n), budget)
        for _ in range(count):
            if self._ranked() > budget:
                return
            order, chosen, score = self.order.copy(), self.chosen.copy(), self.score
            patch = self._patch()
            self._shuffle(patch)
            self._climb([*patch, *self._choose_parents()], budget)
            if self.score < score - self.tolerance:
                self.order, self.chosen = order, chosen

    def _ranked(self) -> int:
        return sum(len(options.ranked) for options in self.options)

    def _survey(self, budget: int) -> None:
        """Try all small parent sets, since two parents may tell what neither tells alone."""
        for size in range(1, self.n - 1):
            budget -= self.n * comb(self.n - 1, size)
            if budget < 0:
                return
            for x, options in enumerate(self.options):
                free = [j for j in range(self.n) if j != x and not options.required >> j & 1]
                for *others, last in combinations(free, size):
                    smaller = options.required | as_set(others)
                    legal = self.rules.allowed[others, x].all()
                    if legal and self.rules.additions(x, members(smaller))[last]:
                        options.explore(smaller | 1 << last)

    def _choose_parents(self) -> list[int]:
        """Give each variable its best parents. Return the variables whose arcs changed."""
        before = touched = 0
        for x in self.order:
            choice = self.options[x].best(before)
            if choice[1] != self.chosen[x][1]:
                touched |= 1 << x | choice[1] | self.chosen[x][1]
            self.chosen[x] = choice
            before |= 1 << x
        return list(members(touched))

    def _climb(self, unsettled: Iterable[int], budget: float) -> None:
        """Move variables to their best places, returning to those whose arcs a move changes."""
        queue = deque(self.rng.permutation(sorted(set(unsettled))).tolist())
        while queue:
            score = self.score
            touched = self._move(queue.popleft())
            if self.score > score + self.tolerance:
                if self._ranked() > budget:
                    return
                queue.extend([x for x in members(touched) if x not in queue])

    def _move(self, v: int) -> int:
        """Put v in its best place, drawn at random among equals. Return the variables affected."""
        here = self.order.index(v)
        del self.order[here]
        order, chosen, bit = self.order, self.chosen, 1 << v
        before = [0]
        for x in order:
            before.append(before[-1] | 1 << x)

        # Slide v from the last place to the first. Each variable that it passes may take it as a
        # parent and can no longer be its parent.
        last = next((i for i, x in enumerate(order) if self.options[x].required & bit), len(order))
        own = self.options[v].best(before[last])
        others, costs = 0.0, {last: own[0]}
        changes = []
        for i in reversed(range(last)):
            x = order[i]
            if self.options[v].required >> x & 1:
                break
            if own[1] >> x & 1:
                own = self.options[v].best(before[i], own)
            if chosen[x][1] & bit:
                without = self.options[x].best(before[i], chosen[x])
                others += min(chosen[x][0] - without[0], 0)
                changes.append(i)
            elif i < here and (with_v := self.options[x].holding.get(v)):
                wish = self.options[x].known(before[i] | bit, with_v, below=chosen[x][0])
                if wish is not None:
                    others += wish[0] - chosen[x][0]
                    changes.append(i)
            costs[i] = own[0] + others

        lowest = min(costs.values())
        ties = [i for i, cost in costs.items() if cost <= lowest + self.tolerance / self.n]
        there = ties[int(self.rng.random() * len(ties))]
        passed = [i for i in changes if min(here, there) <= i < max(here, there)]
        renewed = {order[i]: before[i] | (bit if i >= there else 0) for i in passed}
        order.insert(there, v)
        touched = 0
        for x, allowed in {**renewed, v: before[there]}.items():
            choice = self.options[x].best(allowed)
            touched |= 1 << x | choice[1] | chosen[x][1]
            chosen[x] = choice
        return touched

    def _patch(self) -> list[int]:
        """A few variables that hang together in the present graph, grown from a random one."""
        size = int(self.rng.integers(2, PATCH + 1))
        patch = 1 << int(self.rng.integers(self.n))
        for _ in range(min(size, self.n) - 1):
            near = 0
            for x, (_, parents) in enumerate(self.chosen):
                if patch >> x & 1:
                    near |= parents
                elif patch & parents:
                    near |= 1 << x
            candidates = members(near & ~patch or ~patch & (1 << self.n) - 1)
            patch |= 1 << candidates[int(self.rng.integers(len(candidates)))]
        return list(members(patch))

    def _shuffle(self, patch: list[int]) -> None:
        """Deal the patch's places out again, then delay any variable ahead of a required parent."""
        dealt = iter(self.rng.permutation(patch).tolist())
        waiting = deque(next(dealt) if x in patch else x for x in self.order)
        self.order, before = [], 0
        while waiting:
            x = waiting.popleft()
            if self.options[x].required & ~before:
                waiting.append(x)
            else:
                self.order.append(x)
                before |= 1 << x
