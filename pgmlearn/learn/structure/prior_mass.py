"""P0(u, x) under a prior network, for only those configurations that the data contain."""

from collections.abc import Sequence

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.inference.cases import case_log_likelihoods, posteriors
from pgmlearn.learn.parameters.counting import Indices
from pgmlearn.model.dataset import MISSING, Codes, Dataset
from pgmlearn.model.network import BayesianNetwork, Table, checked_network


class PriorMass:
    """A configuration's mass is the probability of a case in which nothing else is observed.

    Variables are the data's column numbers, and `labels` number each case's configuration.
    """

    def __init__(self, network: BayesianNetwork, data: Dataset) -> None:
        self.network, self.data = checked_network(network), data
        for x in data.variables:
            if x not in network.variables:
                raise PgmError(f"The prior network has no variable {x}.")
            if set(network.states(x)) != set(data.states(x)):
                raise PgmError(
                    f"{x} has the states {', '.join(network.states(x))} in the prior network, "
                    f"but {', '.join(data.states(x))} in the data."
                )
        self._columns = [network.index(x) for x in data.variables]
        self._recode = [
            np.array([network.code(x, state) for state in data.states(x)]) for x in data.variables
        ]

    def joint(self, variables: Sequence[int], labels: Indices, bound: int) -> Table:
        """P0 of the configuration with each label."""
        return self._probabilities(self._cases(variables, labels, bound))

    def crossed(self, child: int, parents: Sequence[int], labels: Indices, bound: int) -> Table:
        """P0(u, x, s) = P0(u, x) P0(s | u, x), laid out like `SparseCounts.crossed`."""
        states = self._recode[child]
        cases = self._cases(parents, labels, bound).repeat(len(states), axis=0)
        cases[:, self._columns[child]] = np.tile(states, bound)
        mass = self._probabilities(cases)
        cases[mass == 0] = MISSING
        given = posteriors(self.network, self._padded(cases), self.data.variables)
        columns = [given[x][:-1, k] for x, k in zip(self.data.variables, self._recode, strict=True)]
        return (mass[:, None] * np.hstack(columns)).reshape(bound, len(states), -1)

    def _cases(self, variables: Sequence[int], labels: Indices, bound: int) -> Codes:
        cases = np.full((bound, len(self.network.variables)), MISSING)
        seen, example = np.unique(labels, return_index=True)
        for j in variables:
            cases[seen, self._columns[j]] = self._recode[j][self.data.codes[example, j]]
        return cases

    def _probabilities(self, cases: Codes) -> Table:
        return np.exp(case_log_likelihoods(self.network, self._padded(cases))[:-1])

    def _padded(self, cases: Codes) -> Dataset:
        # With a blank case no variable is always observed, so every family shares one plan.
        return Dataset(self.network, np.vstack([cases, np.full(cases.shape[1], MISSING)]))
