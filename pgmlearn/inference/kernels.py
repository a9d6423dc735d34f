"""One pairwise contraction, in plain numbers or in logarithms.

A table's axes are its variables in increasing order, so the cases come last. In a contraction of
a and b into out, every variable belongs to at least two of the three. That makes the derivative by
a the contraction of (the derivative by out) and b into a, so one kernel serves both passes.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from string import ascii_letters
from typing import Any

import numpy as np

from pgmlearn.inference.tree import Scope, entries
from pgmlearn.model.network import Table

Kernel = Callable[[Table, Table], Table]
# Makes the kernel for scopes (a, b, out). The last of the sizes is 1, for the cases.
Arithmetic = Callable[[Scope, Scope, Scope, Sequence[int]], Kernel]

# A matrix product per case repays moving the cases to the front once it reuses entries this often.
REUSE_FOR_MATMUL = 6
# `einsum` is quick along the cases, and a chunk holds few of those once a clique is this large.
LARGE_CLIQUE = 2**15


def sum_product(a: Scope, b: Scope, out: Scope, sizes: Sequence[int]) -> Kernel:
    """out = sum a * b, by the quickest of broadcasting, `matmul` and `einsum`."""
    if a | b == out:
        left, right = _spread(a, out), _spread(b, out)
        return lambda x, y: x[left] * y[right]
    if len(sizes) - 1 in a & b & out:
        i, j, k, s = [entries(sizes, group) for group in (a - b, b - a, a - out, a & b & out)]
        if i * j * k * s < LARGE_CLIQUE and i * j * k < REUSE_FOR_MATMUL * (i * k + k * j + i * j):
            return _einsum(a, b, out)
    # The cases stay innermost in memory: BLAS reads a transposed matrix without copying it.
    return matmul(sorted(a), sorted(b), sorted(out), flip=len(sizes) - 1 in a - out)


def log_sum_product(a: Scope, b: Scope, out: Scope, sizes: Sequence[int]) -> Kernel:
    """out = log sum exp(a + b)."""
    return _in_logs(a, b, out, _log_sum_exp)


def log_max_product(a: Scope, b: Scope, out: Scope, sizes: Sequence[int]) -> Kernel:
    """out = max (a + b)."""
    return _in_logs(a, b, out, np.max)


def _einsum(a: Scope, b: Scope, out: Scope) -> Kernel:
    letter = dict(zip(sorted(a | b), ascii_letters, strict=False)).__getitem__
    left, right, result = ["".join(map(letter, sorted(scope))) for scope in (a, b, out)]
    return partial(np.einsum, f"{left},{right}->{result}")


def matmul(a: Sequence[Any], b: Sequence[Any], out: Sequence[Any], flip: bool = False) -> Kernel:
    """out[s, i, j] = sum_k a[s, i, k] b[s, k, j], where each index is a group of variables.

    The axes may be in any order, and of any size. With `flip`, b is laid out as [s, j, k].
    """
    s, k = [v for v in out if v in a and v in b], [v for v in a if v not in out]
    i, j = [v for v in out if v not in b], [v for v in out if v not in a]
    if i and i[-1] == out[-1]:  # the last axis should be innermost
        swapped = matmul(b, a, out, flip)
        return lambda x, y: swapped(y, x)
    a_axes, b_axes = [*map(a.index, s + i + k)], [*map(b.index, s + j + k if flip else s + k + j)]
    out_axes, n_s, n_k = [*map((s + i + j).index, out)], len(s), len(k)
    if n_s <= len(i) == len(j) == n_k == 1 and not flip:  # no axes to merge
        return lambda x, y: (x.transpose(a_axes) @ y.transpose(b_axes)).transpose(out_axes)

    def contract(x: Table, y: Table) -> Table:
        x, y = x.transpose(a_axes), y.transpose(b_axes)
        stack, inner, shape = _merged(x.shape, y.shape, n_s, n_k, flip)
        y = y.reshape(stack, -1, inner).mT if flip else y.reshape(stack, inner, -1)
        return (x.reshape(stack, -1, inner) @ y).reshape(shape).transpose(out_axes)

    return contract


@lru_cache(maxsize=2**12)
def _merged(a: tuple[int, ...], b: tuple[int, ...], n_s: int, n_k: int, flip: bool) -> tuple:
    """From the operands' shapes, the entries of the groups s and k, and the result's shape."""
    j = b[n_s:-n_k] if flip else b[n_s + n_k :]
    return math.prod(a[:n_s]), math.prod(a[-n_k:]), a[:-n_k] + j


def _in_logs(a: Scope, b: Scope, out: Scope, reduce: Callable[..., Table]) -> Kernel:
    left, right = _spread(a, a | b), _spread(b, a | b)
    axes = tuple(axis for axis, v in enumerate(sorted(a | b)) if v not in out)
    if not axes:
        return lambda x, y: x[left] + y[right]
    return lambda x, y: reduce(x[left] + y[right], axes)


def _log_sum_exp(terms: Table, axes: tuple[int, ...]) -> Table:
    """log sum exp(terms), overwriting the terms."""
    top = terms.max(axes, keepdims=True)
    top[top == -np.inf] = 0
    terms -= top
    return np.log(np.exp(terms, out=terms).sum(axes)) + top.squeeze(axes)


def _spread(scope: Scope, within: Scope) -> tuple[Any, ...]:
    """The index that gives a table a unit axis for each variable that it lacks."""
    return tuple([slice(None) if v in scope else None for v in sorted(within)])
