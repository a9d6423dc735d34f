"""EM with an approximate E-step, for networks whose cliques are too large for the exact one."""

from collections.abc import Iterator
from itertools import count

from pgmlearn.arguments import Seed, check_count, check_ess
from pgmlearn.errors import PgmError
from pgmlearn.inference.evidence import checked_cases
from pgmlearn.learn.approximate.beliefs import log_tables
from pgmlearn.learn.approximate.gibbs import GibbsChains
from pgmlearn.learn.approximate.mean_field import TOLERANCE, Field, log_score
from pgmlearn.learn.driver import MAX_ITER, Fit, Progress, Step, best_fit
from pgmlearn.learn.parameters.counting import Structure, as_dag
from pgmlearn.learn.parameters.estimators import bdeu_prior, posterior_mean, require_cases
from pgmlearn.learn.parameters.starts import StartingTables, checked_start
from pgmlearn.learn.restarts import Starts, restarted_fit
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.network import BayesianNetwork, Tables

# Sweeps before the first M-step, so that it does not learn from gaps that ignore their children.
SETTLING = 5


def fit_variational_em(
    dag: Structure,
    data: Dataset,
    ess: float = 10,
    *,
    start: BayesianNetwork | None = None,
    restarts: int | None = None,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[BayesianNetwork]:
    """Maximise mean field's bound + sum alpha log theta, by one sweep and one M-step in turn.

    That objective never falls, but the likelihood may. `ess` must be above 0, and `start` must have
    no zeros. The other options are those of `fit_em`.
    """
    job = _ApproximateEM(dag, data, ess, start, rng)
    tables = job.tables

    def climb(cpds: Tables) -> Iterator[Step[BayesianNetwork]]:
        network = BayesianNetwork(tables.dag, cpds, job.first.name)
        field, logs = Field(network, tables.data, tables.rng), log_tables(network)
        for _ in range(SETTLING):
            field.sweep(logs)
        for sweeps in count(SETTLING):
            counts = field.counts()
            yield Step(network, job.score(counts, logs) + field.entropy(), sweeps)
            network = job.m_step(counts)
            field.sweep(logs := log_tables(network))

    def nudge(network: BayesianNetwork) -> Tables:
        return tables.beside(network.cpds)

    rugged, may_stall = start is None and tables.rugged, start and tables.may_stall(job.first)
    starts = Starts(job.first.cpds, tables.drawn, rugged, nudge if may_stall else None)
    return restarted_fit(climb, starts, restarts, max_iter, tolerance, progress)


def fit_monte_carlo_em(
    dag: Structure,
    data: Dataset,
    ess: float = 10,
    *,
    start: BayesianNetwork | None = None,
    iterations: int = 100,
    sweeps: int = 3,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[BayesianNetwork]:
    """EM on the counts of Gibbs chains, which go on for `sweeps` more in each iteration.

    Over the second half of the iterations the counts are averaged, so that their noise dies away.
    The trace is sum (M + alpha) log theta for the counts in use: not the likelihood, and it may
    fall. There is no test of convergence, so `converged` is false. `ess` must be above 0, and
    `start` must have no zeros.
    """
    check_count("iterations", iterations)
    check_count("sweeps", sweeps, least=1)
    job = _ApproximateEM(dag, data, ess, start, rng)

    def steps() -> Iterator[Step[BayesianNetwork]]:
        network, logs = job.first, log_tables(job.first)
        chains = GibbsChains(network, job.tables.data, job.tables.rng)
        for _ in range(SETTLING):
            chains.sweep(logs)
        counts = chains.counts()
        for t in count():
            # The first half of the iterations forget all earlier counts.
            earlier = sweeps * max(0, t - iterations // 2)
            for k in range(earlier + 1, earlier + sweeps + 1):
                chains.sweep(logs)
                counts = {x: counts[x] + (m - counts[x]) / k for x, m in chains.counts().items()}
            yield Step(network, job.score(counts, logs), SETTLING + sweeps * (t + 1))
            logs = log_tables(network := job.m_step(counts))

    return best_fit([steps()], iterations, 0, progress, monotone=False)


class _ApproximateEM:
    """What both learners share: the checked arguments, the first tables and the M-step."""

    def __init__(
        self,
        structure: Structure,
        data: Dataset,
        ess: float,
        start: BayesianNetwork | None,
        rng: Seed,
    ) -> None:
        dag = as_dag(structure)
        data = checked_cases(dag, data)
        require_cases(data)
        if not check_ess(ess):
            raise PgmError(
                "The equivalent sample size (ess) must be above 0. With no prior, an approximate "
                "E-step can put zeros in the tables, and they would stay for ever."
            )
        self.prior = bdeu_prior(dag, ess)
        self.tables = StartingTables(dag, data, self.prior, rng)
        if start is None:
            self.first = BayesianNetwork(dag, self.tables.first())
        else:
            unknown = {x: posterior_mean(self.prior[x]) for x in self.tables.barren}
            self.first = checked_start(dag, start).with_cpds(unknown)
        if zeros := [x for x, table in self.first.cpds.items() if not table.all()]:
            raise PgmError(
                f"The start has a zero in the table of {zeros[0]}, where an approximate E-step can "
                "stick. Use a start without zeros, or none."
            )

    def m_step(self, counts: Tables) -> BayesianNetwork:
        """No case bears on a barren variable's table, so it gets the prior's mean and no noise."""
        informed = {x: 0 * m if x in self.tables.barren else m for x, m in counts.items()}
        return self.first.with_cpds({x: posterior_mean(informed[x], self.prior[x]) for x in counts})

    def score(self, counts: Tables, logs: Tables) -> float:
        """sum (M + alpha) log theta."""
        return log_score(counts, logs) + log_score(self.prior, logs)
