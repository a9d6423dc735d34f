"""Tests of conditional independence: Fisher's for measurements, and for states the G-test.

    G = 2 sum M[z, x, y] log(M[z, x, y] M[z] / (M[z, x] M[z, y])) = 2 M I(X; Y | Z).

If X and Y are independent given Z, and the cases are many, G has a chi-squared distribution. Each
z adds (states of X seen with it - 1) (states of Y seen with it - 1) degrees of freedom.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from math import prod
from typing import NamedTuple

import numpy as np

from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.learn.gaussian.regression import Scatter
from pgmlearn.learn.parameters.estimators import require_cases
from pgmlearn.learn.structure.family_scores import Parents
from pgmlearn.learn.structure.scores import require_complete
from pgmlearn.learn.structure.sparse_counts import SparseCounts, intervention_mask
from pgmlearn.model.dag import repeated
from pgmlearn.model.dataset import Dataset, checked_dataset
from pgmlearn.model.measurements import Measurements
from pgmlearn.model.network import Table

# test(x, others, given) has a p-value for each of the others. Variables are column numbers.
Test = Callable[[int, Sequence[int], Parents], Table]

# The most counts that the tests of one variable, given one set, may hold.
MAX_COUNTS = 2**25


class GTest(NamedTuple):
    """G, its degrees of freedom, and the chance of a G as large if independence holds."""

    statistic: float
    dof: int
    p_value: float


def g_test(data: Dataset, x: str, y: str, given: str | Sequence[str] = ()) -> GTest:
    """Test whether x and y are independent given some other variables, none of them with gaps.

    With no degrees of freedom the data could show no dependence, and the p-value is 1.

    >>> twins = Dataset(dict.fromkeys("XY", ["h", "t"]), [[0, 0], [1, 1]], weights=[3, 3])
    >>> [round(value, 4) for value in g_test(twins, "X", "Y")]  # G = 12 log 2
    [8.3178, 1, 0.0039]
    """
    names = [x, y, *([given] if isinstance(given, str) else given)]
    if len(set(names)) < len(names):
        raise PgmError(f"The test names {repeated(names)} twice.")
    tests = GTests(checked_dataset(data).select(names))
    (g,), (dof,), (p_value,) = tests(0, [1], tuple(range(2, len(names))))
    return GTest(float(g), int(dof), float(p_value))


def independence_test(data: Dataset | Measurements) -> Test:
    """The test that suits the data."""
    if isinstance(data, Measurements):
        p_value = Scatter(data).p_value
        return lambda x, others, given: np.array([p_value(x, y, given) for y in others])
    require_cases(data)
    tests = GTests(data)
    return lambda x, others, given: tests(x, others, given)[-1]


class GTests:
    """Tests of one variable against several others at once."""

    def __init__(self, data: Dataset) -> None:
        require_complete(data, "A test of independence")
        self.data, self.counter = data, SparseCounts(data, intervention_mask(data, None))

    def __call__(self, x: int, others: Sequence[int], given: Parents) -> tuple[Table, Table, Table]:
        """G, its degrees of freedom and the p-value, for each of the others."""
        from scipy.special import chdtrc

        sizes, names = self.counter.sizes, self.data.variables
        *starts, states = accumulate((sizes[y] for y in others), initial=0)
        rows = min(prod(sizes[j] for j in given), len(self.data))
        if (counts := rows * sizes[x] * states) > MAX_COUNTS:
            raise TooLargeError(
                f"Testing {names[x]} given {len(given)} other variables needs {counts:,} counts, "
                f"and the limit is {MAX_COUNTS:,}. Allow fewer to be given, or leave out "
                f"{names[int(np.argmax(sizes))]}, which has the most states: {max(sizes):,}."
            )
        # The configurations z go last, since they are many and NumPy is slow along a short axis.
        zxy = self.counter.crossed(x, given, others)
        xyz = np.multiply(self.counter.unit, zxy.transpose(1, 2, 0), order="C")
        yz, xz = xyz.sum(axis=0), xyz[:, : sizes[others[0]]].sum(axis=1)
        with np.errstate(invalid="ignore"):
            ratio = np.where(xyz > 0, xyz * xz.sum(axis=0) / (xz[:, None] * yz), 1)
        half = np.add.reduceat(np.einsum("xyz,xyz->y", xyz, np.log(ratio)), starts)
        seen_x, seen_y = (xz > 0).sum(axis=0), np.add.reduceat(yz > 0, starts, dtype=float)
        g, dof = 2 * np.maximum(half, 0), (seen_y - 1) @ np.maximum(seen_x - 1, 0)
        return g, dof, np.where(dof > 0, chdtrc(np.maximum(dof, 1), g), 1.0)
