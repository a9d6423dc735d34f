"""Most edits leave most calls as they were, so the slow ones are worked out only once."""

from collections.abc import Callable, Hashable
from copy import deepcopy
from inspect import isfunction
from time import perf_counter
from types import ModuleType
from typing import Any

import pgmlearn
from pgmlearn import BayesianNetwork, Dataset, Pedigree
from pgmlearn.checks.checking import is_borrowed
from pgmlearn.checks.plain import NotPlainError, encode

SLOW = 0.001  # seconds; a quicker call is not worth looking up


def remembering(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, with a memory of slow calls that left their arguments as they were."""
    results: dict[Hashable, Any] = {}
    quickest = 0.0

    def remembered(*args: Any, **keywords: Any) -> Any:
        nonlocal quickest
        key = _key((*args, keywords)) if quickest > SLOW else None
        if key in results:
            return _own(results[key])
        began = perf_counter()
        result = function(*args, **keywords)
        quickest = min(quickest or 1.0, perf_counter() - began)
        if key and key == _key((*args, keywords)):  # a generator that was drawn from differs too
            results[key] = _own(result)
        return result

    return remembered


def with_memory(value: Any) -> Any:
    """A teaching solution that is `remembering`, or the library with functions that are."""
    if value is not pgmlearn:
        return remembering(value) if is_borrowed(value) else value
    library = ModuleType(value.__name__)
    for name, part in vars(value).items():
        setattr(library, name, remembering(part) if isfunction(part) else part)
    return library


def _key(arguments: tuple[Any, ...]) -> Hashable:
    """Equal only for equal arguments, and None for those that cannot be compared."""
    try:
        return tuple(map(_part, arguments))
    except NotPlainError:
        return None


def _part(value: Any) -> Hashable:
    if isinstance(value, BayesianNetwork):  # `encode` would take as long as the call
        return tuple((value.family(x), t.shape, t.tobytes()) for x, t in value.cpds.items())
    return value if isinstance(value, Pedigree) else repr(encode(value))


def _own(value: Any) -> Any:
    """A copy of all that an edit could alter."""
    if type(value) is tuple:
        return tuple(map(_own, value))
    return value if isinstance(value, BayesianNetwork | Dataset) else deepcopy(value)
