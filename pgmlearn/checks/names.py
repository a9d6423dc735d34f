"""Which global names a piece of code uses."""

import builtins
import dis
from collections.abc import Iterator
from inspect import unwrap
from types import CodeType, FunctionType
from typing import Any


def names_by(code: CodeType, *operations: str) -> Iterator[str]:
    """The operands of these bytecode operations, in the code and in the functions it defines."""
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_by(constant, *operations)


def functions_in(value: Any, notebook: object) -> list[FunctionType]:
    """The notebook's own code in a value: a function under any decorators, or a class's methods."""
    parts = vars(value).values() if isinstance(value, type) else [value]
    inner = (unwrap(part) for part in parts if callable(part))
    return [f for f in inner if isinstance(f, FunctionType) and f.__globals__ is notebook]


def globals_read(routine: Any) -> dict[str, Any]:
    """{name: value} for the globals that a routine and its helpers read; None if undefined."""
    notebook = getattr(unwrap(routine), "__globals__", {})
    found: dict[str, Any] = {}
    pending = functions_in(routine, notebook)
    while pending:
        for name in names_by(pending.pop().__code__, "LOAD_GLOBAL"):
            if name not in found and (name in notebook or not hasattr(builtins, name)):
                found[name] = notebook.get(name)
                pending += functions_in(found[name], notebook)
    return found
