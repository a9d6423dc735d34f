"""Whether a result is the expected one, however it is packed: list or array, 3 or 3.0."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmlearn.wording import counted

TOLERANCE = 1e-6


@dataclass(frozen=True)
class Difference:
    """The first place where two values part, as a path of keys and positions."""

    path: tuple[Any, ...]
    got: Any
    expected: Any
    misshapen: bool = False  # whether the shape or type is wrong, and not only the values

    def __str__(self) -> str:
        place = "`result" + "".join(f"[{step!r}]" for step in self.path) + "`"
        got, expected = self.got, self.expected
        if not self.misshapen:
            return f"{place} has the wrong value."
        if isinstance(got, dict) and isinstance(expected, dict):
            return f"{place} has the keys {list(got)[:12]}; it should have {list(expected)[:12]}."
        return f"{place} is {describe(got)}; it should be {describe(expected)}."


def difference(
    got: Any, expected: Any, tolerance: float = TOLERANCE, path: tuple[Any, ...] = ()
) -> Difference | None:
    """Return None if `got` means the same as `expected`, which sets the form to look for.

    >>> difference([[1, 2]], np.array([[1.0, 2.0]])) is None
    True
    >>> print(difference({"Y": [0.5, 0.5]}, {"Y": np.full((1, 2), 0.5)}))
    `result['Y']` is a list of 2 items; it should be an array of shape (1, 2).
    """
    misshapen, unequal = Difference(path, got, expected, True), Difference(path, got, expected)
    if isinstance(expected, dict):
        if not isinstance(got, dict) or got.keys() != expected.keys():
            return misshapen
        parts = [(key, got[key], value) for key, value in expected.items()]
    elif isinstance(expected, set | frozenset):
        if not isinstance(got, set | frozenset | list | tuple | np.ndarray):
            return misshapen
        return None if len(got) == len(expected) and set(_frozen(got)) == expected else unequal
    elif expected is None or isinstance(expected, str):
        if not isinstance(got, type(expected)):
            return misshapen
        return None if got == expected else unequal
    elif not isinstance(expected, tuple) and (wanted := numeric(expected)) is not None:
        found = numeric(got)
        if found is None:
            return misshapen
        if found.shape != wanted.shape:
            # The length of a list (a trace, say) is part of its value; an array's shape is not.
            growing = isinstance(expected, list) and found.ndim == wanted.ndim == 1
            return None if found.size == wanted.size == 0 else unequal if growing else misshapen
        return None if close(found, wanted, tolerance).all() else unequal
    else:
        if not isinstance(got, list | tuple | np.ndarray):
            return misshapen
        if len(got) != len(expected):
            return misshapen if isinstance(expected, tuple) else unequal
        parts = list(zip(range(len(got)), got, expected, strict=True))
    found_in_parts = [d for key, a, b in parts if (d := difference(a, b, tolerance, (*path, key)))]
    return min(found_in_parts, key=lambda d: not d.misshapen, default=None)


def close(got: NDArray[Any], expected: NDArray[Any], tolerance: float) -> NDArray[np.bool_]:
    """Entry by entry: within `tolerance` relatively, or a thousandth of it absolutely."""
    with np.errstate(all="ignore"):
        return np.isclose(got, expected, rtol=tolerance, atol=tolerance / 1000, equal_nan=True)


def numeric(value: Any) -> NDArray[np.float64] | None:
    """The value as an array of floats, or None if it is not a rectangular block of numbers."""
    with suppress(ValueError, OverflowError):
        array = np.asarray(value)
        # NumPy keeps an integer of more than 64 bits as an object.
        if array.dtype.kind in "biuf" or all(isinstance(x, int | float) for x in array.flat):
            return array.astype(np.float64)
    return None


def numbers(value: Any) -> NDArray[np.float64]:
    """All the numbers in a value, through its dictionaries, tuples and lists, in one row."""
    if isinstance(value, dict):
        return numbers(list(value.values()))
    if (array := numeric(value)) is not None:
        return array.ravel()
    parts = value if isinstance(value, list | tuple) else ()
    return np.concatenate([np.empty(0), *map(numbers, parts)])


def describe(value: Any) -> str:
    """The form of a value, in words."""
    match value:
        case None:
            return "None"
        case bool():
            return "True or False"
        case int() | float() | np.generic():
            return "a number"
        case str():
            return "a string"
        case np.ndarray():
            return f"an array of shape {value.shape}"
        case list() | tuple():
            return f"a {type(value).__name__} of {counted(len(value), 'item')}"
        case set() | frozenset():
            return "a set"
    return f"a {type(value).__name__}"


def _frozen(value: Any) -> Any:
    if isinstance(value, set | frozenset | list | tuple | np.ndarray):
        return tuple(i if isinstance(i, frozenset) else _frozen(i) for i in value)
    return repr(value) if isinstance(value, dict) else value
