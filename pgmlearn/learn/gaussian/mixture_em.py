"""EM for a mixture of Gaussians, carried out in standard units.

The likelihood has no maximum: a component that shrinks onto one case, or flattens onto a line of
them, sends it to infinity. A run that does so is given up. A prior rules it out.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, count
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pgmlearn.arguments import Seed, check_count, check_ess, random_generator
from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.learn.driver import MAX_ITER, TOLERANCE, DeadEnd, Fit, Progress, Step, viewing
from pgmlearn.learn.gaussian.mixture import Mixture, log_determinants, posteriors
from pgmlearn.learn.gaussian.regression import Scatter
from pgmlearn.learn.gaussian.units import Standardised, constant_error, standardised
from pgmlearn.learn.restarts import Starts, restarted_fit
from pgmlearn.model.measurements import Measurements, checked_values
from pgmlearn.model.network import Table
from pgmlearn.wording import counted

MOST_ENTRIES = 10**7  # in all the covariances
# A component has collapsed if, given the variables before it, some variable's standard deviation
# is below this share of its own within the component, or this share of the data's.
FLAT, NARROW = 1e-5, 1e-10


class _Parameters(NamedTuple):
    """A mixture in standard units, without its checks."""

    weights: Table
    means: Table
    covariances: Table


def fit_mixture(
    values: ArrayLike | Measurements,
    n_components: int,
    *,
    ess: float = 0,
    start: Mixture | None = None,
    restarts: int | None = None,
    max_iter: int = MAX_ITER,
    tolerance: float = TOLERANCE,
    rng: Seed = 0,
    progress: Progress = True,
) -> Fit[Mixture]:
    """EM for full covariances, on values[m, j] or a flat list. The trace is log p(D).

    `ess` shares that many imaginary cases among the components. Each lies about its component's
    mean with the variances of the whole data, and their expected log-density joins the trace.

    >>> fit = fit_mixture([0.0, 1, 2, 10, 12], n_components=2)
    >>> fit.model, sorted(fit.model.means.round(6).ravel().tolist())
    (<Mixture: 2 components, 1 variables>, [1.0, 11.0])
    """
    k, ess = check_count("n_components", n_components, least=1), check_ess(ess)
    generator, table = random_generator(rng), checked_values(values)
    numbered = tuple(f"column {j}" for j in range(table.shape[1]))
    names = values.variables if isinstance(values, Measurements) else numbered
    units = _checked_units(table, names, k, ess)
    columns, scale = np.ascontiguousarray(units.z.T), np.outer(units.spread, units.spread)

    def as_mixture(found: _Parameters) -> Mixture:
        means = units.mean + units.spread * found.means
        return Mixture(found.weights, means, found.covariances * scale)

    def draw() -> _Parameters:
        return _spread_out(columns, k, generator)

    def nudge(near: _Parameters) -> _Parameters:
        steps = np.linalg.cholesky(near.covariances) @ generator.normal(size=(k, len(columns), 1))
        return near._replace(means=near.means + steps[..., 0] / 2)

    if start is None:
        starts = Starts[_Parameters, _Parameters](draw(), draw, rugged=k > 1)
    elif isinstance(start, Mixture) and start.means.shape == (k, len(columns)):
        means = (start.means - units.mean) / units.spread
        first = _Parameters(start.weights, means, start.covariances / scale)
        starts = Starts(first, draw, nudge=nudge)
    else:
        wanted = f"{counted(k, 'component')} and {counted(len(columns), 'variable')}"
        raise PgmError(f"start must be a Mixture of {wanted}, not {start!r}.")
    fit = restarted_fit(
        lambda first: _em(columns, units, first, ess / k),
        starts,
        restarts,
        max_iter,
        tolerance,
        viewing(progress, as_mixture),
    )
    if fit.trace[-1] == -inf:
        if not ess:  # this names collinear columns, if they are why
            Scatter(Measurements(names, table)).triangle(range(len(columns)))
        raise PgmError(
            f"A component collapsed in every run ({fit.starts} tried): it shrank onto a few cases, "
            "or onto equal values, where the likelihood has no limit. Use fewer components, or a "
            f"{'stronger prior' if ess else 'prior such as ess=1'}."
        )
    return fit.holding(as_mixture(fit.model))


def _em(
    columns: Table, units: Standardised, first: _Parameters, alpha: float
) -> Iterator[Step[_Parameters]]:
    """Each iterate, with alpha imaginary cases in each component. One pass serves both steps."""
    (d, n), (weights, means, covariances) = columns.shape, first
    change_of_units = n * float(np.log(units.spread).sum())
    narrowest, prior = np.maximum(units.blur, NARROW), alpha * np.eye(d)
    for passes in count(1):
        whiteners = _whiteners(covariances, narrowest)
        objective = -change_of_units
        if alpha:
            imagined = np.log(weights).sum() + log_determinants(whiteners).sum()
            objective += alpha * (imagined - (whiteners**2).sum() / 2)
        # Sums about the old means, which are near the new ones, so that little cancels.
        counts, sums, squares = map(np.zeros_like, (weights, means, covariances))
        for offsets, shares, log_p in posteriors(columns, weights, means, whiteners):
            objective += log_p.sum()
            counts += shares.sum(axis=1)
            sums += (offsets @ shares[:, :, None])[..., 0]
            offsets *= np.sqrt(shares)[:, None]
            squares += offsets @ offsets.mT
        yield Step(_Parameters(weights, means, covariances), objective, passes)
        shifts, mass = sums / counts[:, None], counts + alpha
        scatter = squares - counts[:, None, None] * (shifts[:, :, None] * shifts[:, None])
        weights, means = mass / mass.sum(), means + shifts
        covariances = (scatter + prior) / mass[:, None, None]


def _whiteners(covariances: Table, narrowest: Table) -> Table:
    """The inverse of each Cholesky factor, unless a component has collapsed."""
    try:
        roots = np.linalg.cholesky(covariances)
    except np.linalg.LinAlgError:
        raise DeadEnd from None
    spreads = np.sqrt(covariances.diagonal(axis1=1, axis2=2))
    if not (roots.diagonal(axis1=1, axis2=2) > np.maximum(FLAT * spreads, narrowest)).all():
        raise DeadEnd
    return np.linalg.inv(roots)


def _spread_out(columns: Table, k: int, rng: np.random.Generator) -> _Parameters:
    """Means at k cases, each drawn by its squared distance from the nearest so far (k-means++)."""
    d, n = columns.shape
    means, nearest = np.empty((k, d)), np.full(n, inf)
    for i in range(k):
        if not nearest.any():
            raise PgmError(f"{k} components need {k} different cases, and there are only {i}.")
        means[i] = columns[:, rng.choice(n, p=nearest / nearest.sum()) if i else rng.integers(n)]
        offsets = columns - means[i, :, None]
        np.minimum(nearest, np.einsum("jm,jm->m", offsets, offsets), out=nearest)
    variance = nearest.mean() / d or 1.0
    return _Parameters(np.full(k, 1 / k), means, np.tile(variance * np.eye(d), (k, 1, 1)))


def _checked_units(table: Table, names: Sequence[str], k: int, ess: float) -> Standardised:
    """The data in standard units, unless every run is sure to collapse."""
    n, d = table.shape
    if k * d * d > MOST_ENTRIES:
        raise TooLargeError(
            f"{counted(k, 'covariance')} of {counted(d, 'variable')} would have over "
            f"{MOST_ENTRIES:,} entries. The values need a row for each case."
        )
    if n < (least := max(k, 2) if ess else k * (d + 1)):
        raise PgmError(
            f"A mixture of {counted(k, 'component')} in {counted(d, 'variable')} needs at least "
            f"{least:,} cases, and there are {n}.{'' if ess else ' A prior (ess=1) needs fewer.'}"
        )
    units = standardised(table)
    for name in compress(names, units.constant):
        raise constant_error(name)
    return units
