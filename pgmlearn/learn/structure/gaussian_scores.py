"""Structure scores for linear-Gaussian networks. A family with k parents and M cases has

    loglik   -(M / 2) (log(2 pi variance) + 1), for the variance that its regression leaves
    bic      loglik - (log M / 2) (k + 2)

F(S) is the sum of such log-likelihoods, as each variable of S is regressed on those before it.
"""

from math import e, log, pi

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.learn.gaussian.regression import Scatter
from pgmlearn.learn.gaussian.units import ROUNDING
from pgmlearn.learn.parameters.counting import Indices
from pgmlearn.learn.structure.family_scores import FamilyScores, Flags, Parents
from pgmlearn.learn.structure.sparse_counts import Interventions, intervention_mask
from pgmlearn.model.measurements import Measurements
from pgmlearn.model.network import Table


class GaussianScorer(FamilyScores):
    """A `Scorer` for measurements. After one pass over the cases, no score looks at them again."""

    data: Measurements

    def __init__(
        self, data: Measurements, score: str = "bic", *, interventions: Interventions = None
    ) -> None:
        if score not in ("bic", "loglik"):
            raise PgmError(f"The score of numeric variables is bic or loglik, not {score}.")
        whole, forced = Scatter(data), intervention_mask(data, interventions)
        # A regression that leaves little is the less exact for it.
        weakest = np.clip(abs(whole.root.diagonal()).min(), whole.floor.min(), 1e-4)
        super().__init__(data, forced, tolerance=1e-9 + 10 * len(data) * ROUNDING / weakest)
        self._cost = log(len(data)) / 2 if score == "bic" else 0.0
        # A variable that was forced in every case has no term, bar its cost.
        self._scatters = [
            None if cases.all() else Scatter(data[~cases]) if cases.any() else whole
            for cases in forced.T
        ]

    def penalty(self, child: int, q: Table | float, k: Indices | int) -> Table:
        """The cost of k weights, an intercept and a variance."""
        return np.multiply(self._cost, k + 2)

    def all_fits(self, child: int, needed: Flags) -> Table:
        """F of every set, as one variable after another is left out or taken in.

        Each set so far has a triangle: the root of what it leaves of the variables still to come.
        """
        if (scatter := self._scatters[child]) is None:
            return np.zeros(len(needed))
        fits, n = np.zeros(1), len(self.sizes)
        triangles = np.pad(scatter.root, [(0, n - len(scatter.root)), (0, 0)])[None]
        for j in range(n):
            fits = np.append(fits, fits + _loglik(scatter, j, _sure(scatter, triangles[:, 0, 0])))
            left_out = np.linalg.qr(triangles[:, :, 1:], mode="r")
            triangles = np.concatenate([left_out, triangles[:, 1:, 1:]])
        return fits

    def _fit(self, child: int, variables: Parents) -> float:
        if (scatter := self._scatters[child]) is None:
            return 0.0
        return float(_loglik(scatter, [*variables], scatter.triangle(variables).diagonal()).sum())

    def _larger(self, child: int, parents: Parents) -> tuple[Table, Table]:
        if (scatter := self._scatters[child]) is None:
            return np.zeros(len(self.sizes)), np.zeros(len(self.sizes))

        def with_each(given: Parents) -> Table:
            left = _sure(scatter, np.linalg.norm(scatter.residuals(given), axis=0))
            return self._recalled(child, given) + _loglik(scatter, slice(None), left)

        return with_each((*parents, child)), with_each(parents)


def _loglik(scatter: Scatter, columns: int | list[int] | slice, left: Table) -> Table:
    """Of regressions that leave these shares of the columns' standard deviations."""
    return -scatter.cases * (np.log(abs(left) * scatter.spread[columns]) + log(2 * pi * e) / 2)


def _sure(scatter: Scatter, left: Table) -> Table:
    """NaN where next to nothing is left. There a regression of its own decides, and may refuse."""
    return np.where(abs(left) > 2 * scatter.floor.max(), left, np.nan)
