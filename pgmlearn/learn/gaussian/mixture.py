"""A mixture of Gaussians: p(x) = sum_k weights[k] Normal(x; means[k], covariances[k])."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log, pi

import numpy as np
from numpy.typing import ArrayLike

from pgmlearn.arguments import Seed, check_count, finite_array, random_generator
from pgmlearn.errors import PgmError
from pgmlearn.model.measurements import Measurements, checked_values
from pgmlearn.model.memory import chunks, keep_freed_memory
from pgmlearn.model.network import ROW_SUM_TOLERANCE, Table

# Entries in one temporary array: small enough to stay in the processor's cache, but with enough
# cases to keep the matrix products busy.
BLOCK, FEWEST_CASES = 2**16, 256
# A responsibility is at least e^this. Far smaller ones underflow, which the processor does slowly.
LEAST_LOG = -300.0


@dataclass(frozen=True, eq=False, repr=False)
class Mixture:
    """Read-only weights (K,), means (K, d) and covariances (K, d, d).

    >>> twins = Mixture([0.5, 0.5], [[-1], [1]], [[[1]], [[1]]])
    >>> twins.responsibilities([0, 1]).round(3).tolist()
    [[0.5, 0.5], [0.119, 0.881]]
    """

    weights: Table
    means: Table
    covariances: Table

    def __post_init__(self) -> None:
        for name in "weights", "means", "covariances":
            object.__setattr__(self, name, finite_array(name, getattr(self, name)))
        shapes = self.weights.shape, self.means.shape, self.covariances.shape
        k, d = shapes[1] if self.means.ndim == 2 else (0, 0)
        if not k * d or shapes != ((k,), (k, d), (k, d, d)):
            raise PgmError(f"A mixture needs the shapes (K,), (K, d) and (K, d, d), not {shapes}.")
        if self.weights.min() <= 0 or abs(self.weights.sum() - 1) > ROW_SUM_TOLERANCE:
            raise PgmError(f"The weights must be above 0 and sum to 1: {self.weights.tolist()}.")
        for i, covariance in enumerate(self.covariances):
            if not _is_covariance(covariance):
                raise PgmError(f"Covariance {i} is not symmetric and positive definite.")

    def log_likelihood(self, values: ArrayLike | Measurements) -> float:
        """sum_m log p(values[m])."""
        return float(sum(log_p.sum() for _, _, log_p in self._posteriors(values)))

    def responsibilities(self, values: ArrayLike | Measurements) -> Table:
        """P(component k | values[m]), with the axes (m, k)."""
        blocks = [shares.T for _, shares, _ in self._posteriors(values)]
        return np.concatenate([np.empty((0, len(self.weights))), *blocks])

    def sample(self, n: int, rng: Seed = None) -> Table:
        """Draw n independent cases, with the axes (m, variable)."""
        check_count("The number of cases", n)
        generator = random_generator(rng)
        drawn = generator.choice(len(self.weights), n, p=self.weights / self.weights.sum())
        values = generator.standard_normal((n, self.means.shape[1]))
        for k, root in enumerate(np.linalg.cholesky(self.covariances)):
            values[drawn == k] = self.means[k] + values[drawn == k] @ root.T
        return values

    def _posteriors(self, values: ArrayLike | Measurements) -> Iterator[tuple[Table, Table, Table]]:
        table, d = checked_values(values), self.means.shape[1]
        if table.shape[1] != d:
            raise PgmError(f"The values have shape {table.shape}; expected (n_cases, {d}).")
        whiteners = np.linalg.inv(np.linalg.cholesky(self.covariances))
        return posteriors(table.T, self.weights, self.means, whiteners)

    def __repr__(self) -> str:
        return "<Mixture: {} components, {} variables>".format(*self.means.shape)


def posteriors(
    columns: Table, weights: Table, means: Table, whiteners: Table
) -> Iterator[tuple[Table, Table, Table]]:
    """For each block of cases: x - mean (k, j, m), the responsibilities (k, m), and log p(x) (m,).

    `columns` has the axes (j, m). A whitener is the inverse of a covariance's Cholesky factor.
    """
    keep_freed_memory()
    d, n = columns.shape
    peaks = np.log(weights) + log_determinants(whiteners) - d / 2 * log(2 * pi)
    for cases in chunks(n, max(BLOCK // means.size, FEWEST_CASES)):
        offsets = columns[:, cases] - means[:, :, None]
        white = whiteners @ offsets
        shares = np.einsum("kjm,kjm->km", white, white)
        shares *= -0.5
        shares += peaks[:, None]
        top = shares.max(axis=0)
        shares -= top
        np.exp(np.maximum(shares, LEAST_LOG, out=shares), out=shares)
        total = shares.sum(axis=0)
        shares /= total
        yield offsets, shares, top + np.log(total)


def log_determinants(triangles: Table) -> Table:
    """Of each of a stack of triangular matrices."""
    return np.log(triangles.diagonal(axis1=1, axis2=2)).sum(axis=1)


def _is_covariance(matrix: Table) -> bool:
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return False
    spread = np.sqrt(matrix.diagonal())
    return bool((abs(matrix - matrix.T) <= 1e-9 * np.outer(spread, spread)).all())
