"""Drawing cases from a network, and hiding some of what was drawn."""

from collections.abc import Sequence
from numbers import Real

import numpy as np

from pgmlearn.arguments import Seed, check_count, random_generator
from pgmlearn.errors import PgmError
from pgmlearn.model.dataset import MISSING, Dataset, checked_dataset, code_type
from pgmlearn.model.network import BayesianNetwork, checked_network


def sample(network: BayesianNetwork, n: int, rng: Seed = None) -> Dataset:
    """Draw n independent complete cases, each variable after its parents."""
    checked_network(network)
    check_count("The number of cases", n)
    generator = random_generator(rng)
    codes = np.zeros((n, len(network.variables)), code_type(network), order="F")
    for name in network.dag.order:
        cpd = network.cpd(name)
        row = np.zeros(n, np.intp)
        for parent, size in zip(network.parents(name), cpd.shape, strict=False):
            row *= size
            row += codes[:, network.index(parent)]
        cumulative = cpd.reshape(-1, cpd.shape[-1]).cumsum(axis=1)
        # Dividing by the total makes the last bound exactly 1, so a zero entry is never drawn.
        bounds = (cumulative[:, :-1] / cumulative[:, -1:]).T
        uniform, column = generator.random(n), codes[:, network.index(name)]
        for bound in bounds:
            column += uniform >= bound[row]
    return Dataset(network, codes)


def hide(
    data: Dataset, fraction: float = 0.0, variables: Sequence[str] = (), rng: Seed = None
) -> Dataset:
    """Hide each cell with probability `fraction`, and every cell of the named variables."""
    checked_dataset(data)
    if not (isinstance(fraction, Real) and 0 <= fraction <= 1):
        raise PgmError(f"The fraction to hide must be between 0 and 1, not {fraction}.")
    # A stream of its own: given the seed that drew the cases, the same numbers would hide
    # exactly the cells that they had made small.
    generator = np.random.default_rng(random_generator(rng).integers(2**63))
    codes = np.array(data.codes)
    if fraction:
        for column in codes.T:
            column[generator.random(len(data)) < fraction] = MISSING
    for name in [variables] if isinstance(variables, str) else variables:
        codes[:, data.index(name)] = MISSING
    return Dataset(data, codes, data.weights)
