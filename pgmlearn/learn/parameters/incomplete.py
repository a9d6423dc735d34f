"""Fitting tables to data with gaps or hidden variables: each learner's steps, under the driver."""

from functools import partial

from pgmlearn.arguments import Seed, check_count
from pgmlearn.inference.evidence import checked_cases
from pgmlearn.learn.driver import MAX_ITER, TOLERANCE, Fit, Progress, viewing
from pgmlearn.learn.parameters.counting import Structure, as_dag
from pgmlearn.learn.parameters.em import em_points, squarem_points
from pgmlearn.learn.parameters.estimators import optional_prior, require_cases
from pgmlearn.learn.parameters.gradients import finished_em_points, gradient_points, hybrid_points
from pgmlearn.learn.parameters.objective import Iterate, Method, Objective
from pgmlearn.learn.parameters.starts import StartingTables, checked_start
from pgmlearn.learn.restarts import Starts, restarted_fit
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.network import BayesianNetwork, Tables


def fit_em(
    dag: Structure,
    data: Dataset,
    ess: float | None = None,
    *,
    prior_network: BayesianNetwork | None = None,
    start: BayesianNetwork | None = None,
    restarts: int | None = None,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[BayesianNetwork]:
    """Maximise log P(D | theta) + sum alpha log theta by expectation maximisation.

    EM can creep, so a run that has not converged after 50 iterations is finished by L-BFGS. With
    a `max_iter` below the default, or with `tolerance=0`, every iteration is one of `em_steps`.

    ess, prior_network: the BDeu or BDe pseudo-counts alpha. With no `ess` there is no prior.
    start: the first run's tables. By default they follow the cases that show each whole family,
        and are random around a variable that is never observed.
    restarts: runs after the first; the highest is kept. By default there are none, unless a parent
        is seldom or never observed and there is no `start`. Then there are 4, and unless all
        reach the best, 40 short ones of which the best go on. See `Fit.caution`.
    max_iter, tolerance: a run stops after `max_iter` iterations, or once the gain still to
        come is below `tolerance` times the objective's size. `tolerance=0` turns that off.
    progress: False for silence, or a function to call with every `Step`.
    """
    prior = optional_prior(dag, ess, prior_network)
    cut_short = check_count("max_iter", max_iter) < MAX_ITER or not tolerance
    method = em_points if cut_short else finished_em_points
    return fit_tables(method, dag, data, prior, start, restarts, max_iter, tolerance, rng, progress)


def fit_squarem(
    dag: Structure,
    data: Dataset,
    ess: float | None = None,
    *,
    prior_network: BayesianNetwork | None = None,
    start: BayesianNetwork | None = None,
    restarts: int | None = None,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[BayesianNetwork]:
    """`fit_em` with SQUAREM extrapolation: the same options and maxima, in fewer passes."""
    prior = optional_prior(dag, ess, prior_network)
    return fit_tables(
        squarem_points, dag, data, prior, start, restarts, max_iter, tolerance, rng, progress
    )


def fit_gradient(
    dag: Structure,
    data: Dataset,
    ess: float | None = None,
    *,
    prior_network: BayesianNetwork | None = None,
    start: BayesianNetwork | None = None,
    restarts: int | None = None,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[BayesianNetwork]:
    """Gradient ascent, by L-BFGS on logits. The objective and options are those of `fit_em`."""
    prior = optional_prior(dag, ess, prior_network)
    return fit_tables(
        gradient_points, dag, data, prior, start, restarts, max_iter, tolerance, rng, progress
    )


def fit_hybrid(
    dag: Structure,
    data: Dataset,
    ess: float | None = None,
    *,
    prior_network: BayesianNetwork | None = None,
    start: BayesianNetwork | None = None,
    restarts: int | None = None,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[BayesianNetwork]:
    """A few steps of EM, then gradient ascent. The objective and options are those of `fit_em`."""
    prior = optional_prior(dag, ess, prior_network)
    return fit_tables(
        hybrid_points, dag, data, prior, start, restarts, max_iter, tolerance, rng, progress
    )


def fit_tables(
    method: Method,
    structure: Structure,
    data: Dataset,
    prior: Tables | None,
    start: BayesianNetwork | None = None,
    restarts: int | None = None,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[BayesianNetwork]:
    """`fit_em` for any method and any pseudo-counts."""
    dag = as_dag(structure)
    data = checked_cases(dag, data)
    require_cases(data)
    tables = StartingTables(dag, data, prior, rng)
    given = None if start is None else checked_start(dag, start)
    objective = Objective(dag, data, prior, given.name if given else "network")

    def nudge(point: Iterate) -> Tables:
        return tables.beside(objective.network(point).cpds)

    starts: Starts[Tables, Iterate]
    if given is None:
        starts = Starts(tables.first(), tables.drawn, tables.rugged)
    else:
        starts = Starts(given.cpds, tables.drawn, nudge=nudge if tables.may_stall(given) else None)
    climb, watcher = partial(objective.steps, method), viewing(progress, objective.network)
    fit = restarted_fit(climb, starts, restarts, max_iter, tolerance, watcher, give_up=True)
    return fit.holding(objective.network(fit.model))
