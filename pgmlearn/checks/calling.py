"""One call of a learner's routine, in the notebook or in a worker, and what came of it."""

import io
import linecache
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from inspect import unwrap
from types import FrameType
from typing import Any

import numpy as np

from pgmlearn.checks.budget import Budget, Tracer
from pgmlearn.checks.offlimits import Watch
from pgmlearn.checks.plain import NotPlainError, Portable, decode, encode

Rules = tuple[Sequence[str], Sequence[str]]  # forbidden and allowed calls
MAX_TEXT = 600


@dataclass(frozen=True)
class Outcome:
    """A value, or the error that came in its place."""

    value: Any = None
    changed: tuple[int, ...] = ()  # positions of the arguments that the routine altered
    log: list[Any] = field(default_factory=list)  # what functions passed as arguments noted
    printed: str = ""
    error: str = ""  # an exception's class, "OffLimits", "NotPlainError" or "Stopped"
    message: str = ""
    function: str = ""  # the learner's innermost function when the error arose
    line: str = ""


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_TEXT - self.tell())])
        return len(text)


@contextmanager
def quietly() -> Iterator[None]:
    """A wrong answer brings NaN and empty arrays. Warnings about those are of no use to anyone."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


def call_routine(
    routine: Callable[..., Any],
    arguments: Any,
    rules: Rules | None,
    budget: Budget | None = None,
    on_line: Callable[[FrameType, str], None] | None = None,
) -> Any:
    """Call the routine on a fresh copy of encoded arguments; return an encoded Outcome."""
    log: list[Any] = []
    args = [a.function(log) if isinstance(a, Portable) else a for a in decode(arguments)]
    watch, printed = Watch(*rules) if rules else None, _Printed()
    namespace = getattr(unwrap(routine), "__globals__", None)
    tracer = Tracer(budget or Budget(), namespace, watch.on_call if watch else None, on_line)
    tracing = tracer if watch or budget else nullcontext()
    fields: dict[str, Any]
    try:
        with quietly(), redirect_stdout(printed), redirect_stderr(printed), tracing:
            value = encode(routine(*args), result=True)
        changed = [i for i, a in enumerate(args) if differs(a, arguments[i])]
        fields = {"value": value, "changed": {"tuple": changed}, "log": encode(log, result=True)}
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        fields = describe_error(error, namespace)
    if watch and watch.violation:
        fields = {"error": "OffLimits", "message": watch.violation}
    return {**fields, "printed": printed.getvalue()}


def caller(
    routine: Callable[..., Any], rules: Rules | None = None, budget: Budget | None = None
) -> Callable[[list[Any]], Outcome]:
    """A function from encoded arguments to the outcome of a call in this process."""
    return lambda arguments: read_outcome(call_routine(routine, arguments, rules, budget))


def read_outcome(fields: Any) -> Outcome:
    """Rebuild an Outcome from untrusted data."""
    outcome = Outcome(**{key: decode(value, result=True) for key, value in fields.items()})
    texts = (outcome.printed, outcome.error, outcome.message, outcome.function, outcome.line)
    if not all(isinstance(text, str) and len(text) <= MAX_TEXT for text in texts):
        raise NotPlainError("a malformed outcome")
    return outcome


def describe_error(error: BaseException, namespace: dict[str, Any] | None) -> dict[str, Any]:
    """The fields of an Outcome for an exception, placed at the learner's innermost line."""
    fields = {"error": type(error).__name__, "message": str(error)}
    if isinstance(error, MemoryError):
        fields["error"] = "MemoryError"  # NumPy raises a private subclass
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is namespace:
            text = linecache.getline(frame.f_code.co_filename, number).strip()
            fields["function"] = frame.f_code.co_qualname.partition(".")[0]
            fields["line"] = f"line {number}: {text}" if text else f"line {number}"
    return {key: text[:MAX_TEXT] for key, text in fields.items()}


def differs(value: Any, before: Any) -> bool:
    """Whether an argument is no longer what it was, encoded, before."""
    if not isinstance(value, np.ndarray | list | tuple | dict | set):
        return False
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        # Adding a number and taking it away again restores an array, but for its last digits.
        old = decode(before)
        return old.shape != value.shape or not np.allclose(value, old, 1e-13, 1e-15, equal_nan=True)
    try:
        return repr(encode(value)) != repr(before)
    except NotPlainError:
        return True
