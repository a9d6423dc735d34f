"""The one limit on how long a learner's code, or a trial edit of it, may run.

It is a trace function, so it needs no signal, thread or process, and works alike on Windows and in
a browser. It cannot interrupt a single call into compiled code.
"""

import sys
import traceback
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import inf
from opcode import opmap
from time import perf_counter, process_time
from timeit import repeat
from types import FrameType
from typing import Any

# `while True: pass` compiles to this, which in Python 3.11 never begins a new line.
_JUMP_TO_ITSELF = bytes([opmap["JUMP_BACKWARD"], 1])
_YARDSTICK = 0.0015  # seconds for the loop in `slowness`, on a machine that the limits suit


class Stopped(BaseException):
    """The routine ran past a limit. The message completes "Your routine ..."."""


@dataclass(frozen=True)
class Budget:
    seconds: float = inf  # of processor time, so that a busy machine changes no verdict
    lines: float = inf  # of the learner's own code


@cache
def slowness() -> int:
    """By how much to multiply a limit of time here, as on an old laptop or in a browser."""
    return max(1, round(min(repeat("sum(k * k for k in range(20_000))", number=1)) / _YARDSTICK))


class Tracer:
    """Within this context, code is stopped once it has spent the budget.

    Lines are counted in the functions whose globals are `namespace`, and shown to `on_line`.
    `on_call` sees the start of every function.
    """

    def __init__(
        self,
        budget: Budget,
        namespace: dict[str, Any] | None,
        on_call: Callable[[FrameType], None] | None = None,
        on_line: Callable[[FrameType, str], None] | None = None,
    ) -> None:
        self._budget, self._on_call, self._on_line = budget, on_call, on_line
        self._namespace = None if budget == Budget() else namespace
        self._lines = 0

    def __enter__(self) -> None:
        self._previous, self._floor = sys.gettrace(), sys._getframe(1)
        self._start_clock()
        self._active = True
        self._report, sys.unraisablehook = sys.unraisablehook, self._unraisable
        sys.settrace(self._call)

    def __exit__(self, *_: object) -> None:
        sys.settrace(self._previous)
        self._active, sys.unraisablehook = False, self._report

    def _unraisable(self, event: Any) -> None:
        """A stop that lands in a finaliser is lost. Only once nobody holds it do we resume."""
        if not isinstance(event.exc_value, Stopped):
            self._report(event)

    def _start_clock(self) -> None:
        # The wall clock is far cheaper to read, and says when to look at the processor's.
        self._next_look = perf_counter() + self._budget.seconds
        self._deadline = process_time() + self._budget.seconds

    def _call(self, frame: FrameType, *_: Any) -> Any:
        if self._on_call:
            self._on_call(frame)
        if frame.f_globals is self._namespace:
            frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
            return self._line
        if perf_counter() > self._next_look and frame.f_globals is not globals():
            self._look(frame)
        return None

    def _line(self, frame: FrameType, event: str, _: Any) -> Any:
        self._lines += 1
        if self._on_line:
            self._on_line(frame, event)
        if self._lines > self._budget.lines:
            raise self._stop(f"was still running after {self._budget.lines:,.0f} steps")
        if perf_counter() > self._next_look:
            self._look(frame)
        return self._line

    def _look(self, frame: FrameType) -> None:
        if (left := self._deadline - process_time()) > 0:
            self._next_look = perf_counter() + left
        elif any(f.f_code.co_name == "_find_and_load" for f, _ in traceback.walk_stack(frame)):
            self._start_clock()  # the first import of a library is slow, and must not be cut short
        else:
            raise self._stop(f"was still running after {self._budget.seconds:g} s on a tiny case")

    def _stop(self, message: str) -> Stopped:
        stop = Stopped(message)
        weakref.finalize(stop, self._resume)
        return stop

    def _resume(self) -> None:
        """Python drops a trace function that raises, and a bare `except:` may then carry on."""
        if self._active:
            for frame, _ in traceback.walk_stack(sys._getframe()):
                if frame is self._floor:
                    break
                if frame.f_globals is self._namespace:
                    frame.f_trace = self._line
            sys.settrace(self._call)
