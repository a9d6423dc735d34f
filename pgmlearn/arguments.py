"""The numbers, arrays and seeds that many functions take, each checked in one place."""

import math
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pgmlearn.errors import PgmError

Seed = int | np.random.Generator | None


def check_count(name: str, value: int, least: int = 0) -> int:
    """Refuse anything but a whole number from `least` up."""
    if not isinstance(value, Integral) or value < least:
        raise PgmError(f"{name} must be a whole number >= {least}, not {value!r}.")
    return value


def check_amount(name: str, value: float) -> float:
    """Refuse a weight, penalty, rate or tolerance that is negative or not a finite number."""
    if not (isinstance(value, Real) and 0 <= value < math.inf):
        raise PgmError(f"{name} must be a number >= 0, not {value!r}.")
    return float(value)


def check_ess(ess: float) -> float:
    """The number of imaginary cases that a Dirichlet prior is worth. 0 is no prior."""
    return check_amount("The equivalent sample size (ess)", ess)


def finite_array(name: str, given: ArrayLike) -> NDArray[np.float64]:
    """A read-only copy of a model's weights, or of the like."""
    try:
        array = np.array(given, np.float64)
    except (TypeError, ValueError):
        raise PgmError(f"The {name} are not a rectangular array of numbers.") from None
    if not np.isfinite(array).all():
        raise PgmError(f"The {name} must be finite, and not {array[~np.isfinite(array)][0]}.")
    array.setflags(write=False)
    return array


def random_generator(rng: Seed) -> np.random.Generator:
    """A generator as it is, a new one from a seed, or for None one that never repeats."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise PgmError(
            f"rng must be a whole number >= 0, a NumPy generator or None, not {rng!r}."
        ) from None
