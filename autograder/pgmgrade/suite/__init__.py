"""What a chapter's suite is written with. See docs/writing-a-chapter.md."""

import ast
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any

import numpy as np

from pgmlearn.arguments import check_amount
from pgmlearn.checks.compare import TOLERANCE, difference
from pgmlearn.checks.plain import Portable
from pgmlearn.errors import PgmError, did_you_mean

__all__ = [
    "ROWS_SUM_TO_ONE",
    "Case",
    "Exercise",
    "Promise",
    "alternative",
    "assert_same",
    "inputs",
    "mistake",
    "portable",
]

Axes = Mapping[str, Sequence[str]]
_TEXTS = ("hints", "needs", "forbids", "allows")
TESTED_TO = ContextVar("tolerance", default=TOLERANCE)  # the judge sets it for each exercise


class Case:
    """A public case: a few words on what it shows, and the routine's arguments in order."""

    def __init__(self, note: str, *arguments: Any, axes: Axes | None = None) -> None:
        self.note, self.arguments, self.axes = note, list(arguments), axes or {}


@lru_cache(maxsize=1)  # a file has many promises
def _lambdas(source: str) -> list[ast.Lambda]:
    return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Lambda)]


class Promise:
    """A sentence that is true of every right result, and a lambda that says whether it holds.

    The lambda takes `result` and any of the routine's parameters, by name, and gives a truth value
    or an array or list of them. It ships in the kit as source, like a portable function.
    """

    def __init__(self, text: str, holds: Callable[..., Any]) -> None:
        lines, _ = inspect.findsource(holds)
        found = [x for x in _lambdas("".join(lines)) if x.lineno == holds.__code__.co_firstlineno]
        if len(found) != 1:
            raise PgmError(f"The promise {text!r} needs a lambda, on a line with no other.")
        self.text, self.holds = text, Portable("holds", f"holds = {ast.unparse(found[0])}")


ROWS_SUM_TO_ONE = Promise(
    "Each row of a CPD sums to 1, along the last axis.",
    lambda result: [
        np.allclose(table.sum(axis=-1), 1)
        for table in (result.values() if isinstance(result, dict) else [result])
    ],
)


@dataclass(frozen=True)
class Exercise:
    """One graded routine. Its statement, teaching solution and points are in the notebook."""

    name: str
    cases: Sequence[Case]  # smallest first
    hints: Sequence[str] = ()  # a nudge, the approach, nearly there
    reasoning: str = ""  # shown with the solution
    needs: Sequence[str] = ()  # earlier exercises of the chapter that an answer may call
    axes: Axes = field(default_factory=dict)  # axis names by parameter, and for "result"
    accept: Portable | None = None  # trial -> objection or None, where several answers are right
    tolerance: float = TOLERANCE
    keeps_arguments: bool = False  # whether the exercise says not to alter them
    forbids: Sequence[str] = ()  # dotted names, or patterns such as "pgmlearn.inference.*"
    allows: Sequence[str] = ()  # what may run forbidden code underneath itself
    time_factor: float = 1.0  # times the course's limit
    promises: Sequence[Promise] = ()  # the first that a wrong result breaks is told to the learner

    def __post_init__(self) -> None:
        kinds = {"cases": Case, "promises": Promise} | dict.fromkeys(_TEXTS, str)
        for option, kind in kinds.items():
            items = getattr(self, option)
            items = [items] if isinstance(items, kind) else items
            items = list(items) if isinstance(items, Iterable) else [items]
            if not all(isinstance(item, kind) for item in items):
                raise PgmError(f"The {option} of {self.name} must be a list of {kind.__name__}.")
            object.__setattr__(self, option, items)
        for option in ("tolerance", "time_factor"):
            check_amount(f"The {option} of {self.name}", getattr(self, option))


@dataclass(frozen=True)
class Marked:
    """A function of a suite that stands for a whole answer, wrong or right."""

    exercise: str
    function: Callable[..., Any]
    wrong: bool
    when: Portable | None = None


@dataclass(frozen=True)
class Inputs:
    """A function that draws one call's arguments, from which an exercise's tests are derived."""

    exercise: str
    draw: Callable[[Any], Any]
    draws: int  # hidden ones
    options: Mapping[str, Any]  # fields of `Exercise`


def inputs(exercise: str, draws: int = 100, **options: Any) -> Callable[[Any], Inputs]:
    """In a cell of the chapter, mark a function from a NumPy generator to a tuple of arguments.

    The options are those of `Exercise`. Any `cases` are public, beside those that are drawn.
    """
    if not isinstance(exercise, str):
        raise PgmError('@inputs takes the name of its exercise, in quotes: @inputs("mean_wait").')
    known = [option.name for option in fields(Exercise) if option.name != "name"]
    for option in options:
        if option not in known:
            hint = did_you_mean(option, known)
            raise PgmError(f"@inputs of {exercise} has no option {option!r}.{hint}")
    return lambda draw: Inputs(exercise, draw, draws, {"cases": (), **options})


def mistake(exercise: str, when: Portable | None = None) -> Callable[[Any], Marked]:
    """Mark a wrong answer. Its docstring is what the learner reads.

    It is recognised by its outputs on the public cases or, if given, by `when(trial)`.
    """
    return lambda function: Marked(exercise, function, wrong=True, when=when)


def alternative(exercise: str) -> Callable[[Any], Marked]:
    """Mark a second right answer, which must get full marks."""
    return lambda function: Marked(exercise, function, wrong=False)


def portable(function: Callable[..., Any]) -> Portable:
    """Make a function that can be stored and sent. It may use only `np`, `pgm` and builtins.

    A portable function in a public case ships in the kit as source, so it must give nothing away.
    """
    source = inspect.getsource(function)
    line = ast.parse(source).body[0].lineno  # that of `def`, below the decorator
    return Portable(function.__name__, "".join(source.splitlines(keepends=True)[line - 1 :]))


def assert_same(got: Any, expected: Any, tolerance: float | None = None) -> None:
    """Fail unless `got` has the expected form and values. Lists do for arrays, and 3 for 3.0.

    The tolerance is that of the exercise under test, unless one is given.
    """
    if found := difference(got, expected, TESTED_TO.get() if tolerance is None else tolerance):
        raise AssertionError(f"{found} Got {found.got!r}, expected {found.expected!r}.")
