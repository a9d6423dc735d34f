"""A linear-chain conditional random field, whose weights are shared by every position.

P(y | x) = exp(sum_t (x[t] @ emission + bias)[y[t]] + sum_{t > 0} transition[y[t-1], y[t]]) / Z(x).
A word is a pair (x, y): features of shape (length, D), and labels 0 to K - 1 of shape (length,).
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pgmlearn.arguments import Seed, check_amount, check_count, finite_array, random_generator
from pgmlearn.errors import PgmError
from pgmlearn.learn.driver import Fit, Progress, Step, best_fit, viewing
from pgmlearn.learn.sequences.chains import Chains, viterbi
from pgmlearn.learn.sequences.layout import Positions
from pgmlearn.learn.undirected.penalised import Penalised
from pgmlearn.model.network import Table

Words = Iterable[tuple[ArrayLike, ArrayLike]]

TOLERANCE = 1e-4


@dataclass(frozen=True, eq=False, repr=False)
class ChainCRF:
    """Read-only weights: emission (D, K), bias (K,) and transition (previous K, next K)."""

    emission: Table
    bias: Table
    transition: Table

    def __post_init__(self) -> None:
        for name in ("emission", "bias", "transition"):
            object.__setattr__(self, name, finite_array(f"{name} weights", getattr(self, name)))
        k, shapes = self.bias.size, (self.emission.shape, self.bias.shape, self.transition.shape)
        if (shapes[0][1:], *shapes[1:]) != ((k,), (k,), (k, k)):
            raise PgmError(f"The weights have shapes {shapes}; expected (D, K), (K,) and (K, K).")

    @classmethod
    def zeros(cls, n_features: int, n_labels: int) -> ChainCRF:
        """The model under which all labellings are equally likely."""
        return cls(np.zeros((n_features, n_labels)), np.zeros(n_labels), np.zeros((n_labels,) * 2))

    @property
    def weights(self) -> Table:
        """All the weights as one vector: emission, bias, transition."""
        return np.vstack([self.emission, self.bias, self.transition]).ravel()

    def with_weights(self, weights: ArrayLike) -> ChainCRF:
        """A model of the same size, from a vector laid out like `weights`."""
        (d, k), vector = self.emission.shape, np.asarray(weights)
        if vector.shape != ((d + 1 + k) * k,):
            raise PgmError(f"The weights have shape {vector.shape}; expected ({(d + 1 + k) * k},).")
        rows = vector.reshape(-1, k)
        return ChainCRF(rows[:d], rows[d], rows[d + 1 :])

    def scores(self, features: ArrayLike) -> Table:
        """scores[t, k]: the support for label k at position t from that position's features."""
        x = np.asarray(features, dtype=np.float64)
        if x.ndim != 2 or x.shape[1] != len(self.emission):
            expected = f"(length, {len(self.emission)})"
            raise PgmError(f"The features have shape {x.shape}; expected {expected}.")
        return x @ self.emission + self.bias

    def __repr__(self) -> str:
        return f"<ChainCRF: {len(self.emission)} features, {len(self.bias)} labels>"


class Accuracy(NamedTuple):
    """The shares of letters, and of whole words, that were read correctly."""

    letters: float
    words: float


def crf_nll(model: ChainCRF, words: Words, l2: float = 0.0) -> float:
    """-sum_m log P(y[m] | x[m]) + l2 |w|^2 / 2."""
    penalty = check_amount("l2", l2) * float(model.weights @ model.weights) / 2
    return penalty - _log_likelihood(model, _Batch.of(words, model))[0]


def crf_gradient(model: ChainCRF, words: Words, l2: float = 0.0) -> ChainCRF:
    """The gradient of `crf_nll`, laid out as a model: expected - observed features + l2 w."""
    check_amount("l2", l2)
    _, slope = _log_likelihood(model, _Batch.of(words, model))
    return model.with_weights(l2 * model.weights - slope)


def crf_predict(model: ChainCRF, features: Iterable[ArrayLike]) -> list[Positions]:
    """The most probable labelling of each word, given the words' features alone."""
    scores = [model.scores(x) for x in features]
    if not scores:
        return []
    lengths = np.array([len(word) for word in scores])
    return np.split(viterbi(np.vstack(scores), model.transition, lengths), lengths.cumsum()[:-1])


def crf_accuracy(model: ChainCRF, words: Words) -> Accuracy:
    """How well the most probable labellings match the true ones."""
    batch = _Batch.of(words, model)
    right = viterbi(model.scores(batch.features), model.transition, batch.lengths) == batch.labels
    whole = np.logical_and.reduceat(right, batch.starts)
    return Accuracy(float(right.mean()), float(whole.mean()))


def fit_crf(
    words: Words,
    *,
    l2: float = 1.0,
    chain: bool = True,
    start: ChainCRF | None = None,
    max_iter: int = 1000,
    tolerance: float = TOLERANCE,
    progress: Progress = True,
) -> Fit[ChainCRF]:
    """Minimise `crf_nll` by L-BFGS. The trace is its negative, so that it rises as others do.

    Without `chain` the transitions stay as they start, by default at 0, which leaves logistic
    regression on each letter. Without `start`, the labels are 0 to the largest in the words.
    """
    batch = _Batch.of(words, start)
    model = start or batch.blank_model()
    free = len(model.weights) - (0 if chain else model.transition.size)
    fixed = model.weights[free:]

    def build(w: Table) -> ChainCRF:
        return model.with_weights(np.concatenate([w, fixed]))

    def likelihood(w: Table) -> tuple[float, Table]:
        value, slope = _log_likelihood(build(w), batch)
        return value - l2 * float(fixed @ fixed) / 2, slope[:free]

    steps = Penalised(likelihood, len(batch.lengths), l2).steps(model.weights[:free], tolerance)
    fit = best_fit([steps], max_iter, 0, viewing(progress, build))
    return fit.holding(build(fit.model))


def crf_sgd_steps(
    words: Words,
    *,
    l2: float = 1.0,
    start: ChainCRF | None = None,
    batch_size: int = 8,
    rate: float = 0.5,
    rng: Seed = 0,
) -> Iterator[Step[ChainCRF]]:
    """Yield the start, then the model after each epoch of stochastic gradient descent.

    Epoch e = 0, 1, … takes the words in a fresh random order, and steps along each batch's mean
    gradient by rate / (1 + e / 4). The objective, -`crf_nll`, may fall from one to the next.
    """
    l2, rate = check_amount("l2", l2), check_amount("rate", rate)
    check_count("batch_size", batch_size, least=1)
    everything, generator = _Batch.of(words, start), random_generator(rng)
    model, n = start or everything.blank_model(), len(everything.lengths)
    for epoch in count():
        w, step = model.weights, rate / (1 + epoch / 4)
        yield Step(model, _log_likelihood(model, everything)[0] - l2 * float(w @ w) / 2, epoch)
        for chosen in np.array_split(generator.permutation(n), -(-n // batch_size)):
            _, slope = _log_likelihood(model, everything.select(chosen))
            # Each word bears 1 / n of the penalty. Dividing by it cannot overshoot 0.
            w = (w + step * slope / len(chosen)) / (1 + step * l2 / n)
            model = model.with_weights(w)


def fit_crf_sgd(
    words: Words,
    *,
    l2: float = 1.0,
    start: ChainCRF | None = None,
    epochs: int = 20,
    batch_size: int = 8,
    rate: float = 0.5,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[ChainCRF]:
    """Run `crf_sgd_steps` for some epochs. `converged` applies `fit_crf`'s test, seldom met."""
    words = list(words)
    steps = crf_sgd_steps(words, l2=l2, start=start, batch_size=batch_size, rate=rate, rng=rng)
    fit = best_fit([steps], check_count("epochs", epochs), 0, progress, monotone=False)
    if start is None and fit.trace[-1] < fit.trace[0]:
        advice = "Scale the features to about 1, lower `rate`, or use fit_crf."
        warnings.warn(f"The steps were too long: SGD ended below its start. {advice}", stacklevel=2)
    steepest = abs(crf_gradient(fit.model, words, l2).weights).max()
    return fit._replace(converged=bool(steepest <= TOLERANCE * len(words)))


def _log_likelihood(model: ChainCRF, batch: _Batch) -> tuple[float, Table]:
    """sum_m log P(y[m] | x[m]), and its gradient: observed minus expected features."""
    scores, cells = model.scores(batch.features), (np.arange(len(batch.labels)), batch.labels)
    chains = batch.chains(len(model.bias))
    log_z, expected, expected_pairs = chains.marginals(scores, model.transition)
    surprise, pair_surprise = -expected, -expected_pairs
    surprise[cells] += 1
    np.add.at(pair_surprise, batch.pairs, 1)
    slope = np.vstack([batch.features.T @ surprise, surprise.sum(axis=0), pair_surprise])
    true_score = scores[cells].sum() + model.transition[batch.pairs].sum()
    return float(true_score - log_z.sum()), slope.ravel()


class _Batch:
    """Words laid end to end. `pairs` is (previous, next) for the labels within each word."""

    def __init__(self, features: Table, labels: Positions, lengths: Positions) -> None:
        self.features, self.labels, self.lengths = features, labels, lengths
        self.starts = lengths.cumsum() - lengths
        self.chains = cache(partial(Chains, lengths))  # given the number of labels
        later = np.delete(np.arange(len(labels)), self.starts)
        self.pairs = (labels[later - 1], labels[later])

    @classmethod
    def of(cls, words: Words, model: ChainCRF | None) -> _Batch:
        xs, ys = list[np.ndarray](), list[np.ndarray]()
        for m, word in enumerate(words):
            if not (isinstance(word, tuple | list) and len(word) == 2):
                raise PgmError(f"Word {m} is not a pair (features, labels). Pass a list of pairs.")
            x, y = map(np.asarray, word)
            if x.ndim != 2 or y.shape != (len(x),) or not len(x):
                raise PgmError(
                    f"Word {m} has features of shape {x.shape} and labels of shape {y.shape}; "
                    "expected (length, D) and (length,), with a length of at least 1."
                )
            if xs and x.shape[1] != xs[0].shape[1]:
                raise PgmError(f"Word {m} has {x.shape[1]} features; word 0 has {xs[0].shape[1]}.")
            if y.dtype.kind not in "iu" or y.min() < 0 or (model and y.max() >= len(model.bias)):
                last = len(model.bias) - 1 if model else "K - 1"
                raise PgmError(f"Word {m} has labels {y.tolist()}; expected integers 0 to {last}.")
            xs.append(x)
            ys.append(y)
        if not xs:
            raise PgmError("There are no words.")
        features = np.concatenate(xs, dtype=np.float64)
        if not np.isfinite(features).all():
            raise PgmError("Features must be finite.")
        return cls(features, np.concatenate(ys, dtype=np.intp), np.array([len(y) for y in ys]))

    def select(self, chosen: Positions) -> _Batch:
        rows = np.concatenate([self.starts[m] + np.arange(self.lengths[m]) for m in chosen])
        return _Batch(self.features[rows], self.labels[rows], self.lengths[chosen])

    def blank_model(self) -> ChainCRF:
        return ChainCRF.zeros(self.features.shape[1], int(self.labels.max()) + 1)
