"""The public check: a verdict, with a diagnosis unless the kit is an exam's, which has none."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from time import process_time
from types import ModuleType
from typing import Any

from pgmlearn.checks.budget import Budget, slowness
from pgmlearn.checks.calling import Outcome, caller
from pgmlearn.checks.exercise import PublicExercise, load_chapter
from pgmlearn.checks.names import globals_read
from pgmlearn.checks.verdict import NOT_JUDGED, Call, CheckStatus, Verdict, stray_global, try_cases

# Seconds of processor time for one public case, which should take milliseconds. A browser is
# slower, and can tell only the time that has passed.
PATIENCE = 8.0 if sys.platform == "emscripten" else 2.0
LARGE_RUN = 5  # times as long for a call that `accept` makes itself, such as for a large sample
CHECK_SECONDS = 2.7  # by when the search for a faulty line gives up, from the start of the check
BORROWED = "pgmlearn.solutions"  # the module that a teaching solution in use appears to come from


@cache
def diagnosis() -> Any:
    """The subpackage that explains wrong answers, or None where it has been left out."""
    name = f"{__package__}.diagnosis"
    spec = find_spec(name)  # an uninstalled folder may leave its __pycache__, which has no origin
    return import_module(name) if spec and spec.origin else None


def is_borrowed(routine: Any) -> bool:
    """Whether this is a teaching solution standing in for the learner's routine."""
    return getattr(routine, "__module__", None) == BORROWED


def diagnose(exercise: PublicExercise, call: Call) -> Verdict:
    """The verdict on a routine that may live in another process, from its outputs alone."""
    verdict = try_cases(exercise, call)
    if verdict.status in (CheckStatus.PASSED, *NOT_JUDGED):
        return verdict
    if not diagnosis():
        return Verdict(CheckStatus.WRONG, "It does not pass the public cases.")
    return diagnosis().from_outputs(exercise, verdict)


def examine(
    exercise: PublicExercise, routine: Callable[..., Any], read_code: bool = False
) -> Verdict:
    """The verdict on a routine of this process. To `read_code` for clues may take a moment."""
    deadline = process_time() + CHECK_SECONDS
    read = globals_read(routine)
    stand_ins = [f"{BORROWED}.{name}" for name in exercise.siblings]
    rules = exercise.rules[0], [*exercise.rules[1], *stand_ins]

    def call(arguments: list[Any]) -> Outcome:
        """The limit is for endless loops, so neither a slow machine nor plain loops meet it."""
        is_case = any(arguments is case.arguments for case in exercise.cases)
        seconds = PATIENCE * slowness() * (1 if is_case else LARGE_RUN)
        return caller(routine, rules, Budget(seconds))(arguments)

    verdict = diagnose(exercise, call)
    if verdict.status in NOT_JUDGED:
        return verdict
    if verdict.status is not CheckStatus.PASSED:
        siblings = load_chapter(exercise.chapter).exercises
        for name in exercise.needs:
            earlier = read.get(name)
            own = callable(earlier) and not is_borrowed(earlier)
            if own and examine(siblings[name], read[name]).status is not CheckStatus.PASSED:
                text = f"It calls `{name}`, which does not pass its own check yet. Start there."
                return Verdict(CheckStatus.BLOCKED, text)
    if stray := stray_global(exercise, read):
        return stray
    if file := next(filter(None, map(_own_file, [routine, *read.values()])), ""):
        text = f"It uses your file `{file}`, but only the notebook is graded. Move that code here."
        return Verdict(CheckStatus.WRONG, text)
    if read_code and verdict.failing:
        clues = diagnosis().from_code(exercise, routine, verdict, deadline)
        return replace(verdict, clues=(*clues, *verdict.clues))
    return verdict


def _own_file(value: Any) -> str:
    """The name of the file beside the notebook that this module, function or class is from."""
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", "")
    file = getattr(sys.modules.get(name), "__file__", None) if name != "__main__" else None
    return Path(file).name if file and Path(file).resolve().parent == Path.cwd() else ""
