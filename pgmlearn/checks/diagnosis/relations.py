"""How the result stands to the expected value, said only if it is so on every failing case."""

from collections.abc import Callable, Iterator
from operator import add, mul, sub, truediv
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pgmlearn import Dataset
from pgmlearn.checks.calling import quietly
from pgmlearn.checks.compare import difference, numbers, numeric
from pgmlearn.checks.exercise import PublicExercise
from pgmlearn.checks.verdict import Clue, Trial, Verdict

Array = NDArray[np.float64]
Pairs = list[tuple[Array, Array]]  # (got, expected) for each block of numbers that differs
Test = Callable[[Array, Array], Any]


def particular(value: Any) -> bool:
    """Whether a value is unlikely to arise twice by chance, as 0, 1/2, NaN and True are."""
    finite = (found := numbers(value))[np.isfinite(found)]
    twelfths = finite * 12
    return len(np.unique(finite)) > 2 or bool((abs(twelfths - twelfths.round()) > 1e-6).any())


def _same(a: Any, b: Any) -> bool:
    return np.shape(a) == np.shape(b) and np.allclose(a, b, 1e-6, 1e-12)


def _rows_rescaled(got: Array, expected: Array) -> bool:
    shares = [x / x.sum(axis=-1, keepdims=True) for x in (got, expected)]
    return got.shape[-1] > 1 and got.min() >= 0 and _same(*shares)


def _rows_shifted(got: Array, expected: Array) -> bool:
    centred = [x - x.mean(axis=-1, keepdims=True) for x in (got, expected)]
    return got.shape[-1] > 1 and bool(np.ptp(expected)) and _same(*centred)


def _never_below(a: Array, b: Array) -> bool:
    return a.shape == b.shape and bool(((a > b) | np.isclose(a, b, 1e-6, 1e-12)).all())


def _infinite_alone(a: Array, b: Array) -> Any:
    return (np.isinf(a) & np.isfinite(b)).any()


def _only_at(place: int) -> Test:
    return lambda g, e: len(e) > 1 and _same(np.delete(g, place, 0), np.delete(e, place, 0))


# Each completes "On every failing case, ...". The first that holds is said.
RELATIONS: dict[str, Test] = {
    "your values have the wrong sign, and are otherwise right": lambda g, e: _same(g, -e),
    "your values are the right ones in logarithms to base 2": lambda g, e: _same(g * np.log(2), e),
    "your values are the right ones divided by log(10)": lambda g, e: _same(g * np.log(10), e),
    "your values are the right ones times log(10)": lambda g, e: _same(g, e * np.log(10)),
    "your values are the exponentials of the right ones": lambda g, e: _same(g, np.exp(e)),
    "your values are the logarithms of the right ones": lambda g, e: _same(np.exp(g), e),
    "your values are the reciprocals of the right ones": lambda g, e: _same(g, 1 / e),
    "your values are 1 minus the right ones": lambda g, e: _same(g, 1 - e),
    "your values are the right ones with the fractions cut off": lambda g, e: _same(g, np.trunc(e)),
    "your table is the right one with its axes reversed": lambda g, e: _same(g.T, e),
    "your entries are the right ones, backwards": lambda g, e: _same(g[::-1], e),
    "the values are right, and only their shape is not": lambda g, e: _same(g.ravel(), e.ravel()),
    "your result lacks the first entry, and is otherwise right": lambda g, e: _same(g, e[1:]),
    "your result lacks the last entry, and is otherwise right": lambda g, e: _same(g, e[:-1]),
    "your result has an extra first entry": lambda g, e: _same(g[1:], e),
    "your result begins rightly, and goes on too long": lambda g, e: _same(g[: len(e)], e),
    "your result begins rightly, and stops too soon": lambda g, e: len(g) and _same(g, e[: len(g)]),
    "your entries come one place too early": lambda g, e: len(e) > 1 and _same(g[:-1], e[1:]),
    "your entries come one place too late": lambda g, e: len(e) > 1 and _same(g[1:], e[:-1]),
    "you have the right numbers, in the wrong places": lambda g, e: _same(
        np.sort(g, None), np.sort(e, None)
    ),
}
# These say less, so they are tried after factors and offsets.
LOOSER: dict[str, Test] = {
    "each row has the right proportions, but the wrong total": _rows_rescaled,
    "the entries of a row are all off by the same amount": _rows_shifted,
    "only the first entry (or row) is wrong": _only_at(0),
    "only the last entry (or row) is wrong": _only_at(-1),
    "yours has NaN where the right answer has none": lambda g, e: np.isnan(g).any(),
    "yours is infinite where the right answer is finite": _infinite_alone,
    "the right answer is infinite, and yours is not": lambda g, e: _infinite_alone(e, g),
}
# A term that is lacking, or counted twice, errs in one direction. So may chance, on a few cases.
DIRECTIONS: dict[str, Test] = {
    "whatever is wrong is too high": _never_below,
    "whatever is wrong is too low": lambda g, e: _never_below(e, g),
}
CASES_FOR_A_DIRECTION = 3
FORMS = {"times": mul, "divided by": truediv, "plus": add, "minus": sub}


def relation(exercise: PublicExercise, verdict: Verdict) -> Clue | None:
    failing = verdict.failing
    if exercise.accept or any(trial.outcome.error for trial in failing):
        return None  # where several answers are right, the stored one is no standard
    with quietly():
        found = [_wrong_part(exercise, failing), next(_relations(failing), None)]
    said = ", and ".join(filter(None, found))
    return Clue("relations", f"On every failing case, {said}.") if said else None


def _wrong_part(exercise: PublicExercise, failing: list[Trial]) -> str | None:
    """Of a result with the same few parts on every case, those that are ever wrong."""
    wrong: set[Any] = set()
    forms = set()
    for trial in failing:
        got, expected = _by_part(trial.got), _by_part(trial.expected)
        if not expected or got.keys() != expected.keys():
            return None
        forms.add(tuple(expected))
        wrong |= {k for k in expected if difference(got[k], expected[k], exercise.tolerance)}
    if len(forms) > 1 or len(wrong) != 1 or len(forms.pop()) == 1:
        return None
    return f"only `result[{wrong.pop()!r}]` is wrong"


def _by_part(result: Any) -> dict[Any, Any]:
    if isinstance(result, tuple):
        return dict(enumerate(result))
    return result if isinstance(result, dict) else {}


def _relations(failing: list[Trial]) -> Iterator[str]:
    try:
        cases = [[p for p in _paired(t.got, t.expected) if not _same(*p)] for t in failing]
    except ValueError:
        return
    if not all(cases):
        return
    pairs = [pair for case in cases for pair in case]
    if particular([expected for _, expected in pairs]):
        yield from (text for text, test in RELATIONS.items() if _always(test, pairs))
        if all(got.shape == expected.shape for got, expected in pairs):
            yield from _factor_or_offset(failing, cases)
    yield from (text for text, test in LOOSER.items() if _always(test, pairs))
    if len(cases) >= CASES_FOR_A_DIRECTION:
        yield from (text for text, test in DIRECTIONS.items() if _always(test, pairs))


def _paired(got: Any, expected: Any) -> Iterator[tuple[Array, Array]]:
    """The blocks of numbers that stand in the same places. Raises ValueError if the forms part."""
    if isinstance(expected, dict):
        if not isinstance(got, dict) or got.keys() != expected.keys():
            raise ValueError("other keys")
        for key, part in expected.items():
            yield from _paired(got[key], part)
    elif not isinstance(expected, tuple) and (wanted := numeric(expected)) is not None:
        if (found := numeric(got)) is None:
            raise ValueError("not numbers")
        yield found, wanted
    elif isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        for pair in zip(got, expected, strict=True):
            yield from _paired(*pair)
    elif type(got) is not type(expected) or got != expected:
        raise ValueError("other values")


def _always(test: Test, pairs: Pairs) -> bool:
    try:
        return all(test(got, expected) for got, expected in pairs)
    except (IndexError, TypeError, ValueError):  # it is about arrays of another shape
        return False


def _factor_or_offset(failing: list[Trial], cases: list[Pairs]) -> Iterator[str]:
    """A constant, or a quantity of the arguments, that is all the difference."""
    got = [numbers([g for g, _ in case]) for case in cases]
    expected = [numbers([e for _, e in case]) for case in cases]
    every_got, every_expected = np.concatenate(got), np.concatenate(expected)
    if not np.isfinite(every_got).all() or len(np.unique(every_expected[every_expected != 0])) < 2:
        return  # one number is some multiple of any other
    k = np.argmax(abs(every_expected))
    factor, offset = every_got[k] / every_expected[k], every_got[k] - every_expected[k]
    if factor == 0 and not every_got.any():
        yield "your values are all 0"
    known = [dict(_quantities(trial)) for trial in failing]
    named = {name: [each.get(name, np.nan) for each in known] for name in known[0]}
    varied = {name: amounts for name, amounts in named.items() if len(set(amounts)) > 1}
    constant = {f"{x:.4g}": [x] * len(cases) for x in (max(factor, 1 / factor), abs(offset))}
    for name, amounts in (constant | varied).items():
        for words, form in FORMS.items():
            if all(_same(g, form(e, x)) for g, e, x in zip(got, expected, amounts, strict=True)):
                yield f"your values are the right ones {words} {name}"


def _quantities(trial: Trial) -> Iterator[tuple[str, float]]:
    for name, value in trial.args.items():
        if isinstance(value, int | float):
            yield f"`{name}`", value
        elif isinstance(value, np.ndarray | list | tuple | dict | Dataset):
            yield f"`len({name})`", len(value)
        if hasattr(value, "variables"):
            yield f"`len({name}.variables)`", len(value.variables)
        if isinstance(value, np.ndarray):
            yield f"`{name}.shape[-1]`", value.shape[-1]
            yield f"`{name}.size`", value.size
            yield f"`{name}.sum()`", float(value.sum())
