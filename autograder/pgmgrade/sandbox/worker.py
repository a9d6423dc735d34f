"""The worker's loop: run statements, then call a routine, as the judge asks."""

import __future__

import linecache
import os
import random
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from time import process_time
from types import ModuleType
from typing import Any

import numpy as np

from pgmgrade.sandbox.kit_contents import WITHHELD
from pgmgrade.sandbox.messages import receive, send
from pgmlearn import supplied
from pgmlearn.checks import diagnosis
from pgmlearn.checks.budget import Budget
from pgmlearn.checks.calling import call_routine, caller, describe_error
from pgmlearn.checks.checking import BORROWED
from pgmlearn.checks.exercise import PublicExercise, public_chapter
from pgmlearn.checks.verdict import try_cases

HIDDEN_MODULES = (*(f"pgmlearn.{part}" for part in WITHHELD), "pgmgrade")


class ReferenceHidden(ImportError):
    """Tells the student why an import failed. It is confinement that keeps the files away."""


class _Gate:
    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        if any(name == hidden or name.startswith(f"{hidden}.") for hidden in HIDDEN_MODULES):
            raise ReferenceHidden(f"{name} holds the answers, and is off limits")


class _Readable(PathFinder):
    """A package that confinement hides must seem absent: pandas, for one, tries for pyarrow."""

    @classmethod
    def find_spec(cls, *arguments: Any, **options: Any) -> ModuleSpec | None:
        spec = super().find_spec(*arguments, **options)
        try:
            if spec and spec.origin and os.path.isfile(spec.origin):  # and not inside a zip
                open(spec.origin, "rb").close()
        except PermissionError:
            return None
        return spec


class _NoShell:
    """Stands in for `get_ipython()`: magics and shell commands do nothing."""

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *_, **__: None


def serve(requests: int, replies: int, confine: Callable[[], None] = lambda: None) -> None:
    with open(requests, "rb") as inbox, open(replies, "wb") as outbox:
        opening = receive(inbox)
        namespace = _prepare(opening["scratch"], opening["supplied"])
        try:
            confine()
        except Exception as error:
            return send(outbox, f"A worker could not be confined: {error!r}")
        for name, source in opening["borrowed"].items():
            module: dict[str, Any] = {"__name__": BORROWED}
            if fault := _run(source, module):
                return send(outbox, f"The solution of {name} does not load: {fault['message']}")
            namespace[name] = module[name]
        send(outbox, "")  # no complaint
        while True:
            match receive(inbox):
                case {"run": source, "line": line}:
                    send(outbox, _run("\n" * (line - 1) + source, namespace))
                case {"call": name, "arguments": arguments, "rules": rules}:
                    routine = namespace.get(name) or _undefined(name)
                    send(outbox, call_routine(routine, arguments, rules))
                case {"read": name, "checks": checks, "status": status, "seconds": seconds}:
                    exercise = public_chapter(checks).exercises[name]
                    send(outbox, _clues(exercise, namespace[name], status, seconds))


def _clues(exercise: PublicExercise, routine: Any, status: str, seconds: float) -> Any:
    deadline = process_time() + seconds
    verdict = try_cases(exercise, caller(routine, None, Budget(seconds / 2)))
    if verdict.status != status:  # it is too slow for this budget, or it is random
        return []
    return [(c.text, c.lines) for c in diagnosis.from_code(exercise, routine, verdict, deadline)]


def _prepare(scratch: str, sources: dict[str, str]) -> dict[str, Any]:
    os.chdir(scratch)
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "MPLCONFIGDIR"), scratch))
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    supplied.sources.update(sources)
    sys.meta_path[:] = [_Gate(), *(_Readable if x is PathFinder else x for x in sys.meta_path)]
    sys.dont_write_bytecode = True
    sys.setrecursionlimit(10_000)
    # The same submission gets the same score, even if it draws unseeded random numbers.
    random.seed(0)
    np.random.seed(0)
    vars(np.random.bit_generator)["randbits"] = random.Random(0).getrandbits
    notebook = sys.modules["__main__"] = ModuleType("__main__")
    vars(notebook).update(get_ipython=_NoShell, display=lambda *_, **__: None)
    return vars(notebook)


def _run(source: str, namespace: dict[str, Any]) -> dict[str, Any]:
    file = f"<statement {len(linecache.cache)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    try:
        exec(compile(source, file, "exec", __future__.annotations.compiler_flag), namespace)
    except BaseException as error:
        return describe_error(error, namespace)
    return {}


def _undefined(name: str) -> Callable[..., None]:
    def routine(*_: Any) -> None:
        raise NameError(f"{name} is not defined")

    return routine


if __name__ == "__main__":  # a worker of its own, where there is no fork server
    serve(os.dup(0), os.dup(1))
