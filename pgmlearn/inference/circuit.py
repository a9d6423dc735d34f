"""Running a tree of contractions on one chunk of cases: forwards, backwards, or tracing back."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmlearn.inference.kernels import Arithmetic, Kernel
from pgmlearn.inference.tree import Scope, Tree, entries
from pgmlearn.model.network import Table

# The kernel, the positions of its two operands, and the position of its result.
Schedule = list[tuple[Kernel, int, int, int]]


class Circuit:
    """A tree of contractions, with the kernels of each kind of pass made when first needed."""

    def __init__(self, sizes: Sequence[int], leaves: Sequence[Scope], passes: float) -> None:
        tree = Tree(sizes, leaves, passes)
        self.scopes, self.steps = tree.scopes, tree.contractions()
        self.root, self.cases = tree.root, tree.cases
        self._sizes = [*sizes, 1]
        self.entries = partial(entries, self._sizes)  # of a table, for one case
        self._programs: dict[object, Schedule] = {}

    def forward(self, arithmetic: Arithmetic, leaves: list[Table], keep: bool = True) -> list[Any]:
        """The value of every table or, without `keep`, of the root alone."""
        if arithmetic not in self._programs:
            scopes = self.scopes
            self._programs[arithmetic] = [
                (arithmetic(scopes[a], scopes[b], scopes[out], self._sizes), a, b, out)
                for a, b, out in self.steps
            ]
        values: list[Any] = leaves + [None] * len(self.steps)
        for kernel, left, right, out in self._programs[arithmetic]:
            values[out] = kernel(values[left], values[right])
            if not keep:
                values[left] = values[right] = None
        return values

    def backward(
        self,
        arithmetic: Arithmetic,
        values: list[Any],
        seed: Table,
        wanted: tuple[int, ...],
        per_case: bool,
    ) -> list[Table]:
        """The derivative of sum_m seed[m] root[m] by each wanted leaf. It uses up `values`."""
        key = arithmetic, wanted, per_case
        if key not in self._programs:
            self._programs[key] = self._backward_program(*key)
        derivatives: list[Any] = [None] * len(values)
        derivatives[self.root] = seed
        previous = self.root
        for kernel, parent, sibling, child in self._programs[key]:
            if parent != previous:
                derivatives[previous], previous = None, parent
            derivatives[child] = kernel(derivatives[parent], values[sibling])
            values[sibling] = None
        return [derivatives[leaf] for leaf in wanted]

    def trace_back(
        self, values: list[Table], cases: NDArray[np.intp], worth: Callable[..., Table] = np.add
    ) -> dict[int, NDArray[np.intp]]:
        """Each variable's state in these cases: at each step, the one with the highest `worth`.

        By default that leads to the maximum that a max-product pass found.
        """
        states = {self.cases: cases}
        for left, right, out in reversed(self.steps):
            if free := sorted(self.scopes[left] - self.scopes[out]):
                choices = np.indices([self._sizes[v] for v in free]).reshape(len(free), -1)
                index = {v: states[v][:, None] for v in self.scopes[out]}
                index.update(zip(free, choices, strict=True))
                a, b = (
                    values[t][*(index[v] for v in sorted(self.scopes[t]))] for t in (left, right)
                )
                best = worth(np.broadcast_to(a, (len(cases), len(choices.T))), b).argmax(axis=-1)
                states.update(zip(free, choices[:, best], strict=True))
        return states

    def _backward_program(
        self, arithmetic: Arithmetic, wanted: tuple[int, ...], per_case: bool
    ) -> Schedule:
        needed = set(wanted)
        for left, right, out in self.steps:
            if left in needed or right in needed:
                needed.add(out)
        scopes = self.scopes
        kept = [scope | {self.cases} for scope in scopes] if per_case else scopes
        return [
            (arithmetic(kept[out], scopes[sibling], kept[child], self._sizes), out, sibling, child)
            for left, right, out in reversed(self.steps)
            for child, sibling in ((left, right), (right, left))
            if child in needed
        ]
