"""Hidden Markov models: one table of transitions and one of symbols, shared by every time step.

P(y, x) = initial[y[0]] prod_{t > 0} transition[y[t - 1], y[t]] prod_t emission[y[t], x[t]].
A sequence x holds symbols 0 to S - 1, with MISSING where none was seen. The states y are hidden.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmlearn.arguments import Seed, check_count, check_ess, random_generator
from pgmlearn.errors import ImpossibleCaseError, PgmError, TooLargeError
from pgmlearn.learn.driver import MAX_ITER, TOLERANCE, Fit, Progress, Step, viewing
from pgmlearn.learn.parameters.estimators import posterior_mean
from pgmlearn.learn.restarts import Starts, restarted_fit
from pgmlearn.learn.sequences.chains import Chains
from pgmlearn.learn.sequences.layout import Positions
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import MISSING
from pgmlearn.model.network import BayesianNetwork, Table

Sequences = Iterable[ArrayLike]

MOST_ENTRIES = 10**7  # in one table
# A model that may be a saddle has each entry changed by up to this share of itself.
NUDGE = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class HMM:
    """Read-only tables: initial (K,), transition (previous K, next K) and emission (K, S)."""

    initial: Table
    transition: Table
    emission: Table

    def __post_init__(self) -> None:
        if np.ndim(self.emission) != 2:
            raise PgmError("emission must have a row for each state and a column for each symbol.")
        hidden, shown = ([str(i) for i in range(n)] for n in np.shape(self.emission))
        states = {"state": hidden, "next state": hidden, "symbol": shown}
        one_step = BayesianNetwork(
            DAG(states, {"next state": ["state"], "symbol": ["state"]}),
            {"state": self.initial, "next state": self.transition, "symbol": self.emission},
        )
        for name, table in zip(_Tables._fields, one_step.cpds.values(), strict=True):
            object.__setattr__(self, name, table)

    def __repr__(self) -> str:
        return "<HMM: {} states, {} symbols>".format(*self.emission.shape)


class _Tables(NamedTuple):
    """A model's tables without its checks, or counts of the same shapes."""

    initial: Table
    transition: Table
    emission: Table


def fit_hmm(
    sequences: Sequences,
    n_states: int,
    *,
    n_symbols: int | None = None,
    ess: float = 0,
    start: HMM | None = None,
    restarts: int | None = None,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[HMM]:
    """Baum-Welch: EM with the expected counts pooled over all steps. The trace is log P(D).

    `ess` spreads that many pseudo-counts evenly over each table, and adds sum alpha log theta to
    the trace. Without it, a symbol that was never seen has probability 0, and a 0 in `start` stays.
    Unless `n_symbols` or `start` says otherwise, the symbols are 0 to the largest in the data.

    >>> fit = fit_hmm([[0, 1, 0, 1, 0], [0, 1]], n_states=2)
    >>> fit.model, float(np.exp(fit.trace[-1]).round(6))
    (<HMM: 2 states, 2 symbols>, 1.0)
    """
    k, ess = check_count("n_states", n_states, least=1), check_ess(ess)
    generator, (symbols, lengths) = random_generator(rng), _read(sequences)
    s = _alphabet(symbols, k, n_symbols, start)
    observed = _Observed(symbols, lengths, k, s)

    def draw() -> _Tables:
        rows = (generator.dirichlet(np.ones(n), size=k) for n in (k, s))
        return _Tables(np.full(k, 1 / k), *rows)

    def nudge(near: _Tables) -> _Tables:
        shaken = (t * generator.uniform(1 - NUDGE, 1 + NUDGE, t.shape) for t in near)
        return _Tables(*map(posterior_mean, shaken))

    if start is None:
        starts = Starts[_Tables, _Tables](draw(), draw, rugged=k > 1)
    else:
        starts = Starts(_Tables(start.initial, start.transition, start.emission), draw, nudge=nudge)
    fit = restarted_fit(
        lambda tables: _baum_welch(observed, tables, ess),
        starts,
        restarts,
        max_iter,
        tolerance,
        viewing(progress, lambda tables: HMM(*tables)),
    )
    return fit.holding(HMM(*fit.model))


def hmm_log_likelihood(model: HMM, sequences: Sequences) -> float:
    """sum_m log P(x[m]). It is -inf if the model cannot give some symbol, or some sequence."""
    observed = _Observed(*_read(sequences), *model.emission.shape)
    return float(observed.chains.marginals(*observed.scores(model)).log_z.sum())


def hmm_posteriors(model: HMM, sequences: Sequences) -> list[Table]:
    """For each sequence, P(y[t] = k | the whole sequence), with the axes (t, k)."""
    observed = _Observed(*_read(sequences), *model.emission.shape)
    scores, transition = observed.scores(model)
    unshared = Chains(observed.chains.lengths, len(transition))
    log_z, labels, _ = unshared.marginals(scores[observed.rows], transition)
    observed.require_possible(log_z > -np.inf)
    return observed.split(labels)


def hmm_predict(model: HMM, sequences: Sequences) -> list[Positions]:
    """For each sequence, the most probable path of states."""
    observed = _Observed(*_read(sequences), *model.emission.shape)
    states, possible = observed.chains.best(*observed.scores(model))
    observed.require_possible(possible)
    return observed.split(states)


def _baum_welch(observed: "_Observed", tables: _Tables, ess: float) -> Iterator[Step[_Tables]]:
    for passes in count(1):
        counts, objective = observed.expected_counts(tables)
        if ess:
            objective += ess * sum(float(_log(table).mean()) for table in tables)
        yield Step(tables, objective, passes)
        tables = _Tables(*(posterior_mean(M, ess / M.size) for M in counts))


class _Observed:
    """Sequences as chains. Positions that show the same thing share one row of scores.

    There is a row for each symbol, one for any symbol beyond them and one for a gap; and then all
    these again for a sequence's first position, which bears the initial table too.
    """

    def __init__(self, symbols: Positions, lengths: Positions, k: int, s: int) -> None:
        self.lengths, self.used = lengths, np.flatnonzero(lengths)
        self.rows = np.where(symbols == MISSING, s + 1, np.minimum(symbols, s))
        self.rows[(lengths.cumsum() - lengths)[self.used]] += s + 2
        self.chains = Chains(lengths[self.used], k, self.rows)

    def scores(self, model: HMM | _Tables) -> tuple[Table, Table]:
        k = len(model.initial)
        later = _log(np.vstack([model.emission.T, np.zeros(k), np.ones(k)]))
        return np.vstack([later, later + _log(model.initial)]), _log(model.transition)

    def expected_counts(self, tables: _Tables) -> tuple[_Tables, float]:
        log_z, by_row, pairs = self.chains.marginals(*self.scores(tables))
        self.require_possible(log_z > -np.inf)
        later, first = by_row.reshape(2, -1, len(pairs))
        return _Tables(first.sum(axis=0), pairs, (first + later)[:-2].T), float(log_z.sum())

    def require_possible(self, possible: NDArray[np.bool_]) -> None:
        if not possible.all():
            m = int(self.used[possible.argmin()])
            error = ImpossibleCaseError(
                f"Sequence {m} has probability 0 under this model. A fit with ess > 0, and with "
                "n_symbols to cover every symbol, rules out nothing."
            )
            error.case = m
            raise error

    def split(self, by_position: np.ndarray) -> list[np.ndarray]:
        return np.split(by_position, self.lengths.cumsum()[:-1])


def _read(sequences: Sequences) -> tuple[Positions, Positions]:
    """The symbols end to end, and the length of each sequence."""
    if not isinstance(sequences, Iterable):
        raise PgmError(f"Expected a list of sequences, not {type(sequences).__name__}.")
    arrays = [_read_one(m, x) for m, x in enumerate(sequences)]
    lengths = np.array([len(x) for x in arrays], np.intp)
    if not lengths.any():
        raise PgmError("There are no symbols: give at least one sequence that is not empty.")
    symbols = np.concatenate(arrays)
    if symbols.min() < MISSING:
        m = int(np.searchsorted(lengths.cumsum(), symbols.argmin(), side="right"))
        raise PgmError(
            f"Sequence {m} has the symbol {symbols.min()}. Symbols count from 0, and a gap is -1."
        )
    return symbols, lengths


def _read_one(m: int, sequence: ArrayLike) -> Positions:
    try:
        x = np.asanyarray(sequence)
    except ValueError:
        raise PgmError(f"Sequence {m} is not a flat list of symbols.") from None
    if x.size and x.dtype.kind not in "biu":
        raise PgmError(
            f"Sequence {m} holds {x.dtype.name} values, but symbols must be integers from 0. "
            "np.unique(..., return_inverse=True) numbers any others."
        )
    if x.ndim != 1:
        raise PgmError(
            f"Sequence {m} has shape {x.shape}; expected (length,). Pass a list of sequences, "
            "such as [x] for one."
        )
    return np.ma.filled(x.astype(np.intp, copy=False), MISSING)


def _alphabet(symbols: Positions, k: int, n_symbols: int | None, start: HMM | None) -> int:
    """The number of symbols, once the data and the options are seen to agree on it."""
    if (s := int(symbols.max()) + 1) == 0:
        raise PgmError("There is nothing to learn from: every symbol is missing.")
    if not isinstance(start, HMM | None):
        raise PgmError(f"start must be an HMM, not {type(start).__name__}.")
    if n_symbols is None:
        n_symbols = start.emission.shape[1] if start else s
    if check_count("n_symbols", n_symbols, least=1) < s:
        raise PgmError(f"The data have the symbol {s - 1}, but the model's end at {n_symbols - 1}.")
    if start and start.emission.shape != (k, n_symbols):
        raise PgmError(f"start is {start}, but {k} states and {n_symbols} symbols were asked for.")
    if k * max(k, n_symbols) > MOST_ENTRIES:
        raise TooLargeError(
            f"{k:,} states and {n_symbols:,} symbols need a table of over {MOST_ENTRIES:,} "
            "entries. Use fewer states, or number the symbols from 0 without skipping any."
        )
    return n_symbols


def _log(table: Table) -> Table:
    with np.errstate(divide="ignore"):
        return np.log(table)
