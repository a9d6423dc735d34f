"""The learner's variables, line by line, on one case."""

import linecache
from collections.abc import Callable
from dataclasses import dataclass
from inspect import unwrap
from types import FrameType
from typing import Any

import numpy as np

from pgmlearn.checks.budget import Budget
from pgmlearn.checks.calling import call_routine
from pgmlearn.checks.compare import describe
from pgmlearn.checks.diagnosis.program import kept_random_state
from pgmlearn.checks.verdict import Trial

BUDGET = Budget(seconds=1.0, lines=5000)
WIDTH = 90  # characters of one value


@dataclass(frozen=True)
class WatchedLine:
    number: int
    code: str
    changed: dict[str, str]  # the variables that the line set or altered, as text


def steps(routine: Callable[..., Any], trial: Trial) -> list[WatchedLine]:
    """Each line of the routine itself as it ran, until it returned, crashed or ran too long."""
    code = getattr(unwrap(routine), "__code__", None)
    taken: list[WatchedLine] = []
    outermost: list[FrameType] = []
    before: dict[str, str] = {}

    def on_line(frame: FrameType, event: str) -> None:
        if not outermost and frame.f_code is code:
            outermost.append(frame)
        if frame not in outermost:
            return
        now = {x: _text(value) for x, value in frame.f_locals.items() if not callable(value)}
        if taken:
            taken[-1].changed.update({x: _cut(v) for x, v in now.items() if before.get(x) != v})
        before.update(now)
        if event == "line":
            text = linecache.getline(frame.f_code.co_filename, frame.f_lineno).strip()
            taken.append(WatchedLine(frame.f_lineno, text, {}))

    with kept_random_state(), np.printoptions(legacy="1.25"):  # 3, and not np.int64(3)
        call_routine(routine, trial.case.arguments, None, BUDGET, on_line)
    return taken


def _text(value: Any, depth: int = 0) -> str:
    """Arrays as nested lists, and floats to four figures."""
    if isinstance(value, np.ndarray | np.generic):
        return _text(value.tolist(), depth) if value.size <= 200 else describe(value)
    if isinstance(value, float):
        return repr(float(f"{value:.4g}"))
    if not isinstance(value, dict | list | tuple):
        return repr(value)
    if depth > 4 or len(value) > 200:
        return f"a {type(value).__name__} of {len(value)} items"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{k!r}: {_text(v, depth + 1)}" for k, v in value.items()) + "}"
    items = ", ".join(_text(item, depth + 1) for item in value)
    return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"


def _cut(text: str) -> str:
    """Keep both ends: a list that grows changes at its end."""
    return text if len(text) <= WIDTH else f"{text[: WIDTH // 2]} … {text[-WIDTH // 2 :]}"
