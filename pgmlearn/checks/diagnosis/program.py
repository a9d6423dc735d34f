"""A learner's routine as syntax trees, and copies of it that share no state with the notebook."""

from __future__ import annotations
import __future__

import ast
import functools
import linecache
import random
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from inspect import unwrap
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from pgmlearn.checks.diagnosis.memory import with_memory
from pgmlearn.checks.exercise import PublicExercise
from pgmlearn.checks.names import globals_read, names_by

Codes = Mapping[str, CodeType]  # by the function's name

# Code that reaches for anything else might draw, write or ask, and is not run thousands of times.
HARMLESS = {
    *("numpy", "scipy", "pandas", "networkx", "pgmlearn", "builtins", "collections", "copy"),
    *("bisect", "dataclasses", "fractions", "functools", "graphlib", "heapq", "itertools", "math"),
    *("numbers", "operator", "random", "statistics", "typing", "warnings"),
}
_EFFECTS = re.compile(
    r"(save|write|plot|set_print)\w*|draw|viz|tofile|to_csv|memmap"
    r"|open|input|exec|eval|exit|quit|breakpoint|get_ipython|__import__"
)
_CACHED = type(functools.cache(len))


class NotCopyable(Exception):
    """The routine has no source, or depends on something of which no safe copy can be made."""


@dataclass(frozen=True)
class Program:
    name: str
    trees: Mapping[str, ast.FunctionDef]  # the routine first, then the learner's own helpers
    _sources: Mapping[str, list[str]]
    _globals: Mapping[str, Any]  # all that these read
    _notebook: dict[str, Any]

    @classmethod
    def of(cls, routine: Callable[..., Any], exercise: PublicExercise) -> Program:
        function = unwrap(routine)
        if not isinstance(function, FunctionType):
            raise NotCopyable(routine)
        name, notebook = function.__name__, function.__globals__
        others = (x for x in globals_read(routine) if x in notebook and x not in (name, "display"))
        read = {name: routine} | {x: notebook[x] for x in others}
        for value in read.values():
            _require_harmless(value, notebook)
        given = {*exercise.siblings, *exercise.provided} - {name}
        own = {x: f for x, v in read.items() if x not in given and (f := _defined(v, notebook))}
        sources = {x: linecache.getlines(f.__code__.co_filename) for x, f in own.items()}
        trees = {x: tree for x, f in own.items() if (tree := _tree(f, sources[x]))}
        if name not in trees:
            raise NotCopyable(routine)
        return cls(name, trees, sources, read, notebook)

    def quote(self, function: str, number: int) -> str:
        return f"line {number}: {self._sources[function][number - 1].strip()}"

    def with_memory(self) -> Program:
        """For many runs: the library and the teaching solutions in use remember slow calls."""
        return replace(self, _globals={x: with_memory(v) for x, v in self._globals.items()})

    def instance(self, codes: Codes, **extras: Any) -> Callable[..., Any]:
        """The routine with this code, in a namespace of its own that also holds the `extras`."""
        namespace: dict[str, Any] = {"__name__": "__main__", **extras}
        namespace["display"] = lambda *_, **__: None

        def own_copy(value: Any, code: CodeType | None = None) -> Any:
            if isinstance(value, _CACHED) and _defined(value, self._notebook):
                return functools.cache(own_copy(value.__wrapped__, code))
            if isinstance(value, FunctionType) and value.__globals__ is self._notebook:
                if value.__closure__:
                    raise NotCopyable(value)
                twin = FunctionType(code or value.__code__, namespace)
                twin.__defaults__ = deepcopy(value.__defaults__)
                twin.__kwdefaults__ = deepcopy(value.__kwdefaults__)
                return twin
            if _is_own_class(value, self._notebook):
                return type(value.__name__, (), {k: own_copy(v) for k, v in _members(value)})
            if _defined(value, self._notebook):  # under a decorator that we cannot apply again
                raise NotCopyable(value)
            return value if callable(value) or isinstance(value, ModuleType) else deepcopy(value)

        namespace |= {x: own_copy(value, codes.get(x)) for x, value in self._globals.items()}
        return namespace[self.name]


def file_of(function: str) -> str:
    return f"<copy of {function}>"


def compiled(tree: ast.FunctionDef) -> CodeType:
    """A function's code. Nothing is run: its decorators and defaults are left aside."""
    flags = __future__.annotations.compiler_flag
    module = compile(ast.Module([tree], []), file_of(tree.name), "exec", flags)
    return [code for code in module.co_consts if isinstance(code, CodeType)][-1]


def call_of(function: str, arguments: list[Any], place: ast.AST, keywords: Any = ()) -> ast.Call:
    """A call of one of an instance's `extras`, on nodes or constants, where `place` stands."""
    nodes = [
        a if isinstance(a, ast.expr) else ast.copy_location(ast.Constant(a), place)
        for a in arguments
    ]
    name = ast.copy_location(ast.Name(function, ast.Load()), place)
    return ast.copy_location(ast.Call(name, nodes, list(keywords)), place)


@contextmanager
def kept_random_state() -> Iterator[None]:
    """Copies share the global generators with the notebook, so put those back as they were."""
    states = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def _defined(value: Any, notebook: dict[str, Any]) -> FunctionType | None:
    """The function under any decorators, if the notebook defined it."""
    inner = unwrap(value) if callable(value) else None
    return inner if isinstance(inner, FunctionType) and inner.__globals__ is notebook else None


def _is_own_class(value: Any, notebook: dict[str, Any]) -> bool:
    plain = type(value) is type and value.__bases__ == (object,)
    return plain and value.__module__ == notebook.get("__name__")


def _members(own_class: type) -> list[tuple[str, Any]]:
    return [(k, v) for k, v in vars(own_class).items() if k not in ("__dict__", "__weakref__")]


def _require_harmless(value: Any, notebook: dict[str, Any]) -> None:
    """Refuse a value that could leave a trace, by what it is or by what its code mentions."""
    modules: list[str] = []
    if _is_own_class(value, notebook):
        for _, member in _members(value):
            _require_harmless(member, notebook)
    elif function := _defined(value, notebook):
        modules += names_by(function.__code__, "IMPORT_NAME")
        used = names_by(function.__code__, "LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM", "LOAD_GLOBAL")
        if any(_EFFECTS.fullmatch(x) and not _defined(notebook.get(x), notebook) for x in used):
            raise NotCopyable(value)
    elif isinstance(value, ModuleType):
        modules.append(value.__name__)
    elif not isinstance(getattr(value, "__self__", None), ModuleType | None):
        raise NotCopyable(value)  # a bound method, which could alter its owner
    else:
        home = getattr(value, "__module__", None) if callable(value) else None
        modules.append(home or type(value).__module__)
    if any(x.partition(".")[0].lstrip("_") not in HARMLESS or "viz" in x for x in modules):
        raise NotCopyable(value)


def _tree(function: FunctionType, lines: list[str]) -> ast.FunctionDef | None:
    for node in ast.walk(ast.parse("".join(lines))):
        if isinstance(node, ast.FunctionDef) and node.name == function.__code__.co_name:
            start = min([node.lineno, *(mark.lineno for mark in node.decorator_list)])
            if start == function.__code__.co_firstlineno:
                return node
    return None
