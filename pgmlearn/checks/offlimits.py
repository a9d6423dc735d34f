"""Noticing a call to a library routine that would do the exercise for the learner.

Calls are recognised by the code that runs, not by the name it was reached under, so an alias
changes nothing and a learner's own function of the same name is left alone.
"""

import fnmatch
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from traceback import walk_stack
from types import FrameType

ALWAYS_FORBIDDEN = ("pgmlearn.learn.*", "pgmlearn.supplied.*.*", "pgmlearn.solutions.*")
# Importing a module runs code in it, but answers nothing.
ALWAYS_ALLOWED = ("pgmlearn.given.*", "*._find_and_load")


class OffLimits(BaseException):
    """Stops the routine. `except Exception` does not catch it."""


class Watch:
    """Shown each call below its maker, it lets a forbidden one run only under an allowed one.

    Patterns match "module.qualified_name". `violation` names the call that broke the rule.
    """

    def __init__(self, forbids: Sequence[str], allows: Sequence[str]) -> None:
        self._is_forbidden = _matcher(*forbids, *ALWAYS_FORBIDDEN)
        self._is_allowed = _matcher(*allows, *ALWAYS_ALLOWED)
        self._floor = sys._getframe(1)
        self.violation = ""

    def on_call(self, frame: FrameType) -> None:
        if not self._is_forbidden(_name(frame)):
            return
        for caller, _ in walk_stack(frame):
            if caller is self._floor:
                break
            if self._is_allowed(_name(caller)):
                return
        self.violation = _name(frame)
        raise OffLimits(self.violation)


@cache
def _matcher(*patterns: str) -> Callable[[str], object]:
    return cache(re.compile("|".join(map(fnmatch.translate, patterns))).match)


def _name(frame: FrameType) -> str:
    return f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"
