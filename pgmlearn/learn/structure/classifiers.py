"""Networks that predict one variable: naive Bayes, and tree-augmented naive Bayes (TAN)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from pgmlearn.arguments import Seed, check_amount, check_count, random_generator
from pgmlearn.errors import PgmError
from pgmlearn.inference.cases import posteriors
from pgmlearn.learn.parameters.counting import as_dag, available_counts
from pgmlearn.learn.parameters.em import squarem_points
from pgmlearn.learn.parameters.estimators import posterior_mean, require_cases
from pgmlearn.learn.parameters.incomplete import fit_tables
from pgmlearn.learn.structure.trees import chow_liu
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import MISSING, Dataset, checked_dataset
from pgmlearn.model.network import BayesianNetwork, Table


def naive_bayes(data: Dataset, target: str, alpha: float = 1.0) -> BayesianNetwork:
    """The network in which `target` is the only parent of every other variable.

    Every entry has the pseudo-count `alpha`. A case with gaps counts for all that it shows.
    """
    checked_dataset(data).index(target)
    dag = DAG(data.domain, {x: [target] for x in data.variables if x != target})
    return _fitted(dag, data, alpha)


def tan(data: Dataset, target: str, alpha: float = 1.0, root: str | None = None) -> BayesianNetwork:
    """Naive Bayes plus the tree over the other variables with the most I(X; Y | target).

    The tree's arcs point away from `root`. With gaps, the tables are fitted by EM.
    """
    return _fitted(chow_liu(data, root, given=target), data, alpha)


def class_probabilities(network: BayesianNetwork, data: Dataset, target: str) -> Table:
    """P(target | the rest of each case), of shape (n, states). Gaps are summed out.

    The data need no column for the target; if they have one, it is not looked at.
    """
    states = checked_dataset(data).domain | {target: network.states(target)}
    codes = np.full((len(data), len(states)), MISSING, data.codes.dtype, order="F")
    codes[:, : len(data.variables)] = data.codes
    codes[:, list(states).index(target)] = MISSING
    return posteriors(network, Dataset(states, codes), [target])[target]


def predict(network: BayesianNetwork, data: Dataset, target: str) -> NDArray[np.intp]:
    """Each case's most probable class, as a position in `network.states(target)`."""
    return class_probabilities(network, data, target).argmax(axis=1)


def cross_validate(
    learner: Callable[[Dataset, str], BayesianNetwork],
    data: Dataset,
    target: str,
    folds: int | None = None,
    rng: Seed = 0,
) -> float:
    """The share of labelled cases predicted rightly by a network learned without their fold.

    By default each case is a fold: leave-one-out. A weighted case is left out whole. Identical
    cases then leave the same data to learn from, so one of them is tried for all.
    """
    truth = checked_dataset(data).column(target)
    weights = data.case_weights
    labelled = np.flatnonzero((truth != MISSING) & (weights > 0))
    folds = len(labelled) if folds is None else check_count("folds", folds)
    if not 2 <= folds <= len(labelled):
        raise PgmError(
            f"Cross-validation needs at least 2 folds, each with a case that has {target}; "
            f"there are {folds} folds and {len(labelled)} such cases."
        )
    order, worth = random_generator(rng).permutation(labelled), weights.copy()
    if folds == len(labelled):
        cases = np.column_stack([data.codes[order], weights[order]])
        _, first, times = np.unique(cases, axis=0, return_index=True, return_counts=True)
        order, folds = order[first], len(first)
        worth[order] *= times
    right = 0.0
    for held in np.array_split(order, folds):
        network = learner(data[np.delete(np.arange(len(data)), held)], target)
        right += worth[held] @ (predict(network, data[held], target) == truth[held])
    return float(right / weights[labelled].sum())


def _fitted(dag: DAG, data: Dataset, alpha: float) -> BayesianNetwork:
    check_amount("The pseudo-count alpha", alpha)
    require_cases(data)
    gaps = data.codes.min(axis=0) == MISSING
    # A gap in a childless variable sums out to 1, so counting is already exact.
    if not any(gaps[data.index(parent)] for parent, _ in dag.arcs):
        counts = available_counts(as_dag(dag), data)
        return BayesianNetwork(dag, {x: posterior_mean(counts[x], alpha) for x in counts})
    prior = {x: np.full(dag.shape(x), float(alpha)) for x in as_dag(dag).variables}
    return fit_tables(squarem_points, dag, data, prior, tolerance=1e-8, progress=False).model
