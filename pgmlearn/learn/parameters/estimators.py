"""Tables from complete data: maximum likelihood, Dirichlet priors, and their posterior means."""

import math

import numpy as np

from pgmlearn.arguments import check_ess
from pgmlearn.errors import PgmError
from pgmlearn.inference.queries import family_marginals
from pgmlearn.learn.parameters.counting import Structure, as_dag, counts
from pgmlearn.model.dataset import Dataset, checked_dataset
from pgmlearn.model.network import BayesianNetwork, Table, Tables


def posterior_mean(counts: Table, alpha: Table | float = 0.0) -> Table:
    """theta[u, x] = (M[u, x] + alpha[u, x]) / (M[u] + alpha[u]).

    Tables have axes (*parents, child). A row with no mass becomes uniform.

    >>> posterior_mean(np.array([[3.0, 1.0], [0.0, 0.0]]), alpha=0).tolist()
    [[0.75, 0.25], [0.5, 0.5]]
    """
    mass = np.add(counts, alpha, dtype=np.float64)
    if not (mass.min() >= 0 and mass.max() < np.inf):
        raise PgmError("Counts and pseudo-counts must be finite and not negative.")
    total = mass.sum(axis=-1, keepdims=True)
    return np.divide(mass, total, out=np.full(mass.shape, 1 / mass.shape[-1]), where=total > 0)


def fit_mle(dag: Structure, data: Dataset) -> BayesianNetwork:
    """theta[u, x] = M[u, x] / M[u]. An unseen parent configuration gets a uniform row."""
    tables = {x: posterior_mean(table) for x, table in counts(dag, data).items()}
    require_cases(data)
    return BayesianNetwork(as_dag(dag), tables)


def bdeu_prior(dag: Structure, ess: float = 10) -> Tables:
    """alpha[u, x] = ess / (the number of entries in the table): BDe for a uniform prior network."""
    dag, ess = as_dag(dag), check_ess(ess)
    return {x: np.full(dag.shape(x), ess / math.prod(dag.shape(x))) for x in dag.variables}


def bde_prior(dag: Structure, prior_network: BayesianNetwork, ess: float = 10) -> Tables:
    """alpha[u, x] = ess * P0(u, x): the joint under a prior network, whose graph may differ."""
    dag, ess = as_dag(dag), check_ess(ess)
    return {x: ess * joint for x, joint in family_marginals(prior_network, dag).items()}


def pseudo_counts(dag: Structure, ess: float, prior_network: BayesianNetwork | None) -> Tables:
    """BDe if there is a prior network, and otherwise BDeu."""
    return bdeu_prior(dag, ess) if prior_network is None else bde_prior(dag, prior_network, ess)


def optional_prior(
    dag: Structure, ess: float | None, prior_network: BayesianNetwork | None
) -> Tables | None:
    """`pseudo_counts`, or None if there is no `ess`."""
    if ess is None and prior_network is not None:
        raise PgmError("A prior network needs a weight: give ess, its equivalent sample size.")
    return None if ess is None else pseudo_counts(dag, ess, prior_network)


def dirichlet_posterior(
    dag: Structure, data: Dataset, ess: float = 10, prior_network: BayesianNetwork | None = None
) -> Tables:
    """{X: alpha[u, x] + M[u, x]}. Each row u holds the parameters of an independent Dirichlet."""
    alpha = pseudo_counts(dag, ess, prior_network)
    return {x: alpha[x] + table for x, table in counts(dag, data).items()}


def fit_bayes(
    dag: Structure, data: Dataset, ess: float = 10, prior_network: BayesianNetwork | None = None
) -> BayesianNetwork:
    """The posterior mean under BDeu, or under BDe if there is a prior network.

    With no cases it is the prior's mean.
    """
    posterior = dirichlet_posterior(dag, data, ess, prior_network)
    if not ess:
        require_cases(data)
    return BayesianNetwork(as_dag(dag), {x: posterior_mean(posterior[x]) for x in posterior})


def require_cases(data: Dataset) -> None:
    """Refuse data from which nothing can be learned."""
    if not checked_dataset(data).total_weight:
        reason = "every case has weight 0" if len(data) else "the data have no cases"
        raise PgmError(f"There is nothing to learn from: {reason}.")
