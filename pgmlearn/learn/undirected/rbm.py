"""The restricted Boltzmann machine, learned by contrastive or persistent divergence."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmlearn.arguments import Seed, check_amount, check_count, finite_array, random_generator
from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.learn.driver import Fit, Progress, Step, best_fit
from pgmlearn.model.memory import chunks
from pgmlearn.model.network import Table

Units = NDArray[np.floating]

MOST_ENUMERATED = 20  # units in the smaller layer, for an exact Z
MOST_WEIGHTS = 10**8
BLOCK = 2**16  # entries in one temporary array
WATCHED = 500  # cases on which the trace is measured


@dataclass(frozen=True, eq=False, repr=False)
class RBM:
    """P(v, h) = exp(v W h + a v + b h) / Z, for vectors v and h of zeros and ones.

    Read-only `weights` W (visible, hidden), `visible_bias` a and `hidden_bias` b.

    >>> twins = RBM([[np.log(3)]], [0], [0])
    >>> twins.hidden_probabilities([[0], [1]]).round(2).tolist()
    [[0.5], [0.75]]
    """

    weights: Table
    visible_bias: Table
    hidden_bias: Table

    def __post_init__(self) -> None:
        for name in "weights", "visible_bias", "hidden_bias":
            object.__setattr__(self, name, finite_array(name, getattr(self, name)))
        w, a, b = self.weights.shape, self.visible_bias.shape, self.hidden_bias.shape
        if not self.weights.size or len(w) != 2 or (a, b) != (w[:1], w[1:]):
            raise PgmError(f"An RBM needs the shapes (V, H), (V,) and (H,), not {(w, a, b)}.")

    def hidden_probabilities(self, cases: ArrayLike) -> Table:
        """P(h[j] = 1 | case m), with the axes (m, j)."""
        return _sigmoid(_checked_cases(cases, self) @ self.weights + self.hidden_bias)

    def log_partition(self) -> float:
        """log Z, by listing the states of the smaller layer, which may have 20 units."""
        small, large = sorted(self.weights.shape)
        if small > MOST_ENUMERATED:
            raise TooLargeError(
                f"The exact likelihood of this machine is a sum of 2^{small} terms; the limit is "
                f"2^{MOST_ENUMERATED}. Use pseudo_log_likelihood, which needs no Z."
            )
        listed = self
        if len(self.visible_bias) > small:
            listed = RBM(self.weights.T, self.hidden_bias, self.visible_bias)
        numbers = np.arange(2**small)[:, None]
        states = (
            numbers[block] >> np.arange(small) & 1 for block in chunks(2**small, BLOCK // large)
        )
        return float(np.logaddexp.reduce(np.concatenate([listed._scores(v) for v in states])))

    def log_likelihood(self, cases: ArrayLike) -> float:
        """sum_m log P(case m), exactly. See `log_partition` for the limit."""
        v = _checked_cases(cases, self)
        return float(self._scores(v).sum() - len(v) * self.log_partition())

    def pseudo_log_likelihood(self, cases: ArrayLike) -> float:
        """sum_m sum_i log P(v[m, i] | the other visible units of case m)."""
        v = _checked_cases(cases, self)
        return sum(self._log_conditionals(v, np.full(len(v), i)) for i in range(v.shape[1]))

    def sample(self, n: int, sweeps: int = 1000, rng: Seed = None) -> NDArray[np.int8]:
        """The visible units of n Gibbs chains after so many sweeps, from fair coins."""
        check_count("The number of cases", n)
        generator = random_generator(rng)
        v = _draw(np.full((n, len(self.visible_bias)), 0.5), generator)
        for _ in range(check_count("sweeps", sweeps, least=1)):
            h = _draw(_sigmoid(v @ self.weights + self.hidden_bias), generator)
            v = _draw(_sigmoid(h @ self.weights.T + self.visible_bias), generator)
        return v.astype(np.int8)

    def _scores(self, v: NDArray) -> Table:
        """log (Z P(v)) = a v + sum_j log(1 + exp(b[j] + v W[:, j])), for each row."""
        return v @ self.visible_bias + _softplus(v @ self.weights + self.hidden_bias).sum(axis=1)

    def _log_conditionals(self, v: Units, units: NDArray[np.intp]) -> float:
        """sum_m log P(v[m, units[m]] | the rest of row m)."""
        flip, inputs = 1 - 2 * v[np.arange(len(v)), units], v @ self.weights + self.hidden_bias
        gains = _softplus(inputs + flip[:, None] * self.weights[units]) - _softplus(inputs)
        return -float(_softplus(flip * self.visible_bias[units] + gains.sum(axis=1)).sum())

    def __repr__(self) -> str:
        return "<RBM: {:,} visible and {:,} hidden units>".format(*self.weights.shape)


def fit_rbm(
    cases: ArrayLike,
    n_hidden: int,
    *,
    persistent: bool = True,
    sweeps: int = 1,
    epochs: int = 20,
    batch_size: int = 32,
    rate: float = 0.2,
    l2: float = 0.0,
    start: RBM | None = None,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[RBM]:
    """Climb the likelihood of rows of zeros and ones, with Gibbs chains for the model's moments.

    For each batch the chains make `sweeps` sweeps: from where they stopped if `persistent`, or else
    from the batch (contrastive divergence). The step along the mean gradient falls in a straight
    line from `rate` to 0. `l2` is a penalty of l2 |W|^2 / 2 on the whole log-likelihood.

    The trace estimates the pseudo-log-likelihood after each epoch, from one unit in each of up to
    500 cases. It may fall. There is no test of convergence, so `converged` is false.
    """
    for name, value in ("n_hidden", n_hidden), ("sweeps", sweeps), ("batch_size", batch_size):
        check_count(name, value, least=1)
    check_count("epochs", epochs)
    rate, l2, generator = check_amount("rate", rate), check_amount("l2", l2), random_generator(rng)
    if start is not None and not (isinstance(start, RBM) and len(start.hidden_bias) == n_hidden):
        raise PgmError(f"The start must be an RBM with {n_hidden} hidden units, not {start!r}.")
    v = _checked_cases(cases, start)
    if not v.size:
        raise PgmError(f"There is nothing to learn from: the cases have the shape {v.shape}.")
    first, (n, width) = start or _independent(v, n_hidden, generator), v.shape
    watched = v[generator.permutation(n)[:WATCHED]]
    units = generator.integers(width, size=len(watched))

    def step(model: RBM, epoch: int) -> Step[RBM]:
        return Step(model, model._log_conditionals(watched, units) * v.size / len(units), epoch)

    def steps() -> Iterator[Step[RBM]]:
        yield step(first, 0)
        learner = _Learner(first, sweeps, persistent, generator)
        for epoch in range(epochs):
            batches = np.array_split(generator.permutation(n), -(-n // batch_size))
            with np.errstate(over="ignore", invalid="ignore"):
                for k, chosen in enumerate(batches):
                    done = (epoch + k / len(batches)) / epochs
                    learner.update(v[chosen], rate * (1 - done), l2 / n)
            if not np.isfinite(learner.w).all():
                raise PgmError(f"The weights overflowed. Use a smaller rate than {rate:g}.")
            yield step(learner.model(), epoch + 1)

    return best_fit([steps()], epochs, 0, progress, monotone=False)


class _Learner:
    """The weights and chains of a fit. Single precision is far finer than the gradient's noise."""

    def __init__(self, start: RBM, sweeps: int, persistent: bool, rng: np.random.Generator) -> None:
        parts = start.weights, start.visible_bias, start.hidden_bias
        self.w, self.a, self.b = (part.astype(np.float32) for part in parts)
        self.sweeps, self.persistent, self.rng = sweeps, persistent, rng
        self.chains: Units | None = None  # P(h | v) where each chain stopped

    def model(self) -> RBM:
        return RBM(*(part.astype(np.float64) for part in (self.w, self.a, self.b)))

    def update(self, batch: Units, rate: float, decay: float) -> None:
        """Step along the batch's mean moments less the chains'."""
        p_data = _sigmoid(batch @ self.w + self.b)
        p = p_data if self.chains is None else self.chains
        for _ in range(self.sweeps):
            v = _draw(_sigmoid(_draw(p, self.rng) @ self.w.T + self.a), self.rng)
            p = _sigmoid(v @ self.w + self.b)
        self.chains = p if self.persistent else None
        shares = np.full(len(batch) + len(v), rate / len(batch), np.float32)
        shares[len(batch) :] = -rate / len(v)
        visible, hidden = np.concatenate([batch, v]), np.concatenate([p_data, p])
        self.a += shares @ visible
        self.b += shares @ hidden
        self.w += visible.T @ (shares[:, None] * hidden)
        if decay:
            self.w /= 1 + rate * decay  # dividing cannot overshoot 0


def _independent(v: Units, n_hidden: int, rng: np.random.Generator) -> RBM:
    """Each unit on as often as in the cases, with small weights to break the symmetry."""
    if (size := v.shape[1] * n_hidden) > MOST_WEIGHTS:
        raise TooLargeError(f"The machine has {size:,} weights; the limit is {MOST_WEIGHTS:,}.")
    on = v.sum(axis=0, dtype=np.float64)
    bias = np.log((on + 1) / (len(v) - on + 1))
    return RBM(rng.normal(0, 0.01, (len(bias), n_hidden)), bias, np.zeros(n_hidden))


def _sigmoid(x: NDArray) -> NDArray:
    """1 / (1 + exp(-x)), in a form that cannot overflow. It overwrites x."""
    x *= 0.5
    np.tanh(x, out=x)
    x += 1
    x *= 0.5
    return x


def _softplus(x: NDArray) -> Table:
    """log(1 + exp(x)), several times as fast as `np.logaddexp`."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def _draw(p: Units, rng: np.random.Generator) -> Units:
    return (rng.random(p.shape, np.float32) < p).astype(p.dtype)


def _checked_cases(cases: ArrayLike, model: RBM | None) -> Units:
    if np.ma.is_masked(cases):
        raise PgmError("Some values are masked, but a Boltzmann machine needs complete cases.")
    try:
        v = np.asarray(cases)
        v = v if v.dtype.kind in "biuf" else v.astype(np.float64)
    except (TypeError, ValueError):
        raise PgmError("The cases must be an array of numbers.") from None
    if v.ndim != 2 or (model and v.shape[1] != len(model.visible_bias)):
        width = len(model.visible_bias) if model else "n_visible"
        raise PgmError(f"The cases have shape {v.shape}; expected (n_cases, {width}).")
    if (odd := (v != 0) & (v != 1)).any():
        m, i = np.unravel_index(odd.argmax(), v.shape)
        raise PgmError(
            f"Case {m} (counting from 0) has {v[m, i]} in column {i}. A Boltzmann machine takes "
            "only 0 and 1, with no gaps."
        )
    return np.ascontiguousarray(v, np.float32)
