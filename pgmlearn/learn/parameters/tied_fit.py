"""Learning when tables share parameters, so that the likelihood no longer splits by family.

>>> from pgmlearn import DAG, BayesianNetwork, Dataset
>>> dag = DAG({"X": ["h", "t"], "Y": ["h", "t"]})
>>> start = BayesianNetwork(dag, {"X": [0.5, 0.5], "Y": [0.5, 0.5]})
>>> bias = TiedParameter(lambda t: {"X": [t, 1 - t], "Y": [1 - t, t]})
>>> data = Dataset(dag, [[0, 1], [0, 0], [-1, 1]])
>>> tied_gradient(start, data, [bias])[0].item()  # 4 / t - 1 / (1 - t) at t = 1/2
6.0
>>> fit_tied(start, data, [bias]).model.cpd("X").round(6).tolist()
[0.8, 0.2]
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Generic, Literal, NamedTuple

import numpy as np

from pgmlearn.arguments import Seed
from pgmlearn.errors import ImpossibleCaseError, PgmError
from pgmlearn.learn.ascent import History, lbfgs
from pgmlearn.learn.driver import MAX_ITER, TOLERANCE, Fit, Model, Progress, Step, viewing
from pgmlearn.learn.parameters.estimators import optional_prior, posterior_mean, require_cases
from pgmlearn.learn.parameters.likelihood import NetworkLikelihood, gradient, log_product
from pgmlearn.learn.parameters.starts import StartingTables
from pgmlearn.learn.parameters.tie_kinds import SharedTable, Tie, TiedParameter
from pgmlearn.learn.restarts import Starts, restarted_fit
from pgmlearn.model.dag import repeated
from pgmlearn.model.dataset import Dataset
from pgmlearn.model.network import BayesianNetwork, Table, Tables, checked_network

Method = Literal["em", "gradient"]

# How far gradient ascent moves an entry at first, and at most while it knows no curvature.
FIRST_MOVE = 1e-3
LONGEST_MOVE = 1e3


def tied_gradient(network: BayesianNetwork, data: Dataset, ties: Sequence[Tie]) -> list[Table]:
    """d log P(D) / d value for each tie: a number for a parameter, a table for a shared table.

    By the chain rule it is a sum over every entry that the value fills.
    """
    for tie in _checked_ties(network, ties):
        for x, table in tie.tables(tie.value(network.cpds)).items():
            if not np.allclose(table, network.cpd(x), rtol=0, atol=1e-9):
                raise PgmError(
                    f"The network's table of {x} does not obey its tie. "
                    "Set the tied tables first, with network.with_cpds(tie.tables(value))."
                )
    by_entry = gradient(network, data)
    return [tie.gradient(by_entry) for tie in ties]


def fit_tied(
    start: BayesianNetwork,
    data: Dataset,
    ties: Sequence[Tie],
    method: Method = "em",
    *,
    ess: float | None = None,
    prior_network: BayesianNetwork | None = None,
    learn_rest: bool = True,
    restarts: int | None = None,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[BayesianNetwork]:
    """Maximise log P(D) + sum alpha log theta, first from the tied values closest to `start`.

    Tables outside the ties are learnt too, unless `learn_rest` is false. Read a fitted value
    with `tie.value(fit.model.cpds)`. The other options are those of `fit_em`; a tie pools its
    tables' pseudo-counts as it does their counts. If a parent is seldom or never observed there
    are restarts by default, and one is kept only if it ends higher than the run from `start`.
    Under EM with no prior, an entry of a shared table that starts at 0 stays 0 in every run.
    """
    ties = _checked_ties(start, ties)
    if learn_rest:
        tied = {x for tie in ties for x in tie.variables}
        ties += [SharedTable([x]) for x in start.variables if x not in tied]
    likelihood = NetworkLikelihood(start.dag, data, for_counts=False, often=True)
    prior = optional_prior(start, ess, prior_network)
    require_cases(data)
    source = StartingTables(start.dag, likelihood.data, prior, rng)
    problem = TiedProblem(
        ties,
        by_entry=lambda tables: likelihood.gradient(start.cpds | tables),
        model=lambda point: start.with_cpds(point.tables),
        alpha=_alpha_on_free_entries(ties, prior) if prior else {},
    )
    first = [tie.value(start.cpds) for tie in ties]
    allowed = {
        x: first[i] > 0
        for i, tie in enumerate(ties)
        if isinstance(tie, SharedTable) and not ess
        for x in tie.variables
    }

    def beside(values: list[Table]) -> list[Table]:
        return [tie.nudged(value, source.rng) for tie, value in zip(ties, values, strict=True)]

    def draw() -> list[Table]:
        tables = {x: posterior_mean(t * allowed.get(x, 1)) for x, t in source.drawn().items()}
        return beside([tie.value(tables) for tie in ties])

    nudge = (lambda point: beside(point.values)) if source.may_stall(start) else None
    starts = Starts(first, draw, bool(source.seldom_seen), nudge)
    return problem.climb(starts, method, restarts, max_iter, tolerance, progress)


class TiedPoint(NamedTuple):
    """A value for each tie, the tables they fill, and there the objective and its parts.

    `by_entry` is the derivative of ln L alone.
    """

    values: list[Table]
    tables: Tables
    value: float
    by_entry: Tables


@dataclass
class TiedProblem(Generic[Model]):
    """Ties, and a likelihood: `by_entry(tables)` is ln L and its derivative by every entry.

    `model` turns a point into what the steps and the fit should hold. The objective is ln L plus
    sum alpha log theta, over the tables that have pseudo-counts `alpha`.
    """

    ties: Sequence[Tie]
    by_entry: Callable[[Tables], tuple[float, Tables]]
    model: Callable[[TiedPoint], Model]
    alpha: Tables = field(default_factory=dict)
    passes: int = 0
    rate: float = 0.0

    def at(self, values: list[Table]) -> TiedPoint:
        """One pass of inference."""
        self.passes += 1
        pairs = zip(self.ties, values, strict=True)
        tables = {x: table for tie, value in pairs for x, table in tie.tables(value).items()}
        value, by_entry = self.by_entry(tables)
        value += sum(log_product(alpha, tables[x]) for x, alpha in self.alpha.items())
        return TiedPoint(values, tables, value, by_entry)

    def m_step(self, point: TiedPoint) -> list[Table]:
        """The best values for the expected counts, which are entry * d ln L / d entry."""
        counts = {x: t * point.by_entry[x] + self.alpha.get(x, 0) for x, t in point.tables.items()}
        return [tie.best(counts, v) for tie, v in zip(self.ties, point.values, strict=True)]

    def steps(self, method: Method, start: list[Table]) -> Iterator[Step[TiedPoint]]:
        """The start, then each EM iterate, or each gradient step projected within the bounds."""
        run = replace(self, passes=0, rate=0.0)
        point = run.at(start)
        yield Step(point, point.value, run.passes)
        while method == "em" or point.value == -np.inf:  # EM lifts a zero that the prior forbids
            point = run.at(run.m_step(point))
            yield Step(point, point.value, run.passes)
        yield from (Step(later, later.value, run.passes) for later in lbfgs(run, point))

    def slope(self, point: TiedPoint) -> Table:
        """The gradient by all the values, as one vector."""
        by_entry = point.by_entry | {
            x: point.by_entry[x] + a / np.where(a > 0, point.tables[x], 1)
            for x, a in self.alpha.items()
        }
        return _flat([tie.gradient(by_entry) for tie in self.ties])

    def direction(self, point: TiedPoint, slope: Table, history: History) -> Table:
        """The gradient over the curvature met on the last move (Barzilai and Borwein).

        A step in any other direction might lead downhill once it is projected.
        """
        if history:
            move, fall = history[-1]
            self.rate = min(float(move @ move / (move @ fall)), 100 * self.rate)
        else:
            steepest = float(abs(slope).max() or 1)
            self.rate = min(4 * self.rate or FIRST_MOVE / steepest, LONGEST_MOVE / steepest)
        return self.rate * slope

    def moved(self, point: TiedPoint, step: Table) -> tuple[TiedPoint, Table]:
        """The nearest values within the bounds to those that the step leads to."""
        parts = np.split(step, np.cumsum([value.size for value in point.values])[:-1])
        moves = zip(self.ties, point.values, parts, strict=True)
        values = [tie.nearest(value + part.reshape(value.shape)) for tie, value, part in moves]
        return self._even_if_impossible(values), _flat(values) - _flat(point.values)

    def climb(
        self,
        starts: Starts[list[Table], TiedPoint],
        method: Method,
        restarts: int | None,
        max_iter: int,
        tolerance: float,
        progress: Progress,
    ) -> Fit[Model]:
        """Follow a method's points from each start until they converge."""
        if method not in ("em", "gradient"):
            raise PgmError(f"The method is 'em' or 'gradient', not {method!r}.")
        steps, watcher = partial(self.steps, method), viewing(progress, self.model)
        fit = restarted_fit(steps, starts, restarts, max_iter, tolerance, watcher)
        if fit.converged and (end := self._onto_bounds(fit.model)) is not fit.model:
            return fit.holding(self.model(end), end.value)
        return fit.holding(self.model(fit.model))

    def _onto_bounds(self, point: TiedPoint) -> TiedPoint:
        """EM only ever approaches a bound, so put a parameter there if that is better still."""
        for i, tie in enumerate(self.ties):
            if isinstance(tie, TiedParameter):
                theta = float(point.values[i])
                bound = tie.low if theta - tie.low < tie.high - theta else tie.high
                values = [*point.values[:i], np.array(bound), *point.values[i + 1 :]]
                trial = self._even_if_impossible(values)
                # Beside a bound, a loss within rounding counts as a gain; far off, the reverse.
                slack = 1e-14 * (abs(point.value) + 1)
                if trial.value > point.value - (slack if 0 < abs(theta - bound) < 1e-4 else -slack):
                    point = trial
        return point

    def _even_if_impossible(self, values: list[Table]) -> TiedPoint:
        try:
            return self.at(values)
        except ImpossibleCaseError:
            return TiedPoint(values, {}, -np.inf, {})


def _alpha_on_free_entries(ties: Sequence[Tie], prior: Tables) -> Tables:
    """The tied tables' pseudo-counts, less those of entries that a parameter cannot move."""
    alpha = {x: prior[x] for tie in ties for x in tie.variables}
    for tie in ties:
        if isinstance(tie, TiedParameter):
            low, high = tie.tables(tie.low), tie.tables(tie.high)
            alpha |= {x: alpha[x] * (low[x] != high[x]) for x in tie.variables}
    return alpha


def _flat(values: list[Table]) -> Table:
    return np.concatenate([np.ravel(value) for value in values])


def _checked_ties(network: BayesianNetwork, ties: Sequence[Tie]) -> list[Tie]:
    if isinstance(ties, Tie) or not ties or not all(isinstance(tie, Tie) for tie in ties):
        raise PgmError("ties must be a list of at least one SharedTable or TiedParameter.")
    names = [x for tie in ties for x in tie.variables]
    if len(set(map(checked_network(network).index, names))) < len(names):
        twice = repeated(names)
        raise PgmError(f"The table of {twice} is tied twice. A table can belong to one tie only.")
    for tie in (tie for tie in ties if isinstance(tie, SharedTable)):
        for axis in zip(*map(network.dag.family, tie.variables), strict=False):
            for x in axis[1:]:
                ours, theirs = network.states(axis[0]), network.states(x)
                if ours != theirs and set(ours) == set(theirs):
                    raise PgmError(
                        f"A shared table goes by position, but {axis[0]} and {x} list the same "
                        "states in different orders. Give them one order."
                    )
    return list(ties)
