"""Keeping a trial edit from exhausting memory.

The budget stops whatever grows step by step. These guards refuse the single steps that it could
not interrupt: a huge power, a huge array, an endless iterator consumed by compiled code, or a list
put inside itself, which NumPy would unfold for ever.
"""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from pgmlearn.checks.diagnosis.program import call_of
from pgmlearn.checks.edits import changed

LARGEST = 1_000_000  # entries of an array, items of a list or bits of an integer

_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Pow: "pow"}
_OUTER = {"outer", "kron", "meshgrid", "tensordot"}
_SQUARE = {"eye", "identity", "tri", "triu_indices", "tril_indices"}
_SIZED = {
    *("range", "arange", "linspace", "zeros", "ones", "empty", "full", "indices", "ndindex"),
    *("tile", "repeat", "resize", "pad", "bincount", "factorial", "comb", "sample"),
    *("random", "rand", "integers", "randint", "choice", "uniform", "normal", "dirichlet"),
    *("permutation", "multinomial", "product", "permutations", "combinations", "count", "cycle"),
}
_STORING = {"append", "extend", "insert"}
_GUARDED = _OUTER | _SQUARE | _SIZED | _STORING


def guarded(node: ast.AST, copy: Any) -> ast.AST:
    """For `rewritten`: send arithmetic, and the calls that make large things, past a guard."""
    match copy:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if name in _GUARDED:
            return call_of("__make__", [name, copy.func, *copy.args], node, copy.keywords)
        case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
            return call_of("__operate__", [_OPERATORS[type(op)], left, right], node)
        case ast.AugAssign(ast.Name() as target, ast.Mult() | ast.Pow() as op, value):
            operands = [_OPERATORS[type(op)], changed(target, ctx=ast.Load()), value]
            return changed(copy, value=call_of("__operand__", operands, node))
        case ast.Assign([ast.Subscript(ast.Name() as holder)], value) | ast.AugAssign(
            ast.Name() as holder, ast.Add(), ast.List() as value
        ):
            operands = [changed(holder, ctx=ast.Load()), value]
            return changed(copy, value=call_of("__item__", operands, node))
    return copy


def _require(size: float) -> None:
    if size > LARGEST:
        raise MemoryError


def _operate(name: str, a: Any, b: Any) -> Any:
    return getattr(operator, name)(a, b if isinstance(a, float) else _operand(name, a, b))


def _operand(name: str, a: Any, b: Any) -> Any:
    """Return b, if the result of the operation will be small."""
    if isinstance(a, np.ndarray) and isinstance(b, np.ndarray):
        if a.size * b.size > LARGEST:
            _require(np.broadcast(a, b).size)
    elif name == "pow" and isinstance(a, int) and isinstance(b, int):
        _require(a.bit_length() * b)
    elif name == "mul":
        for items, times in [(a, b), (b, a)]:
            if isinstance(items, list | tuple | str) and isinstance(times, int | np.integer):
                _require(len(items) * int(times))
    return b


def _item(holder: Any, value: Any) -> Any:
    """Return the value, if storing it in the holder cannot put a list inside itself."""
    pending, seen = [value] if isinstance(holder, list) else [], set()
    while pending:
        if (part := pending.pop()) is holder:
            raise MemoryError
        if isinstance(part, list | tuple) and id(part) not in seen:
            seen.add(id(part))
            pending += part
    return value


def _size(value: Any) -> int:
    """How large a thing this argument asks for, if it is a length or a shape."""
    if isinstance(value, tuple | list) and len(value) <= 8:
        return math.prod(map(_size, value))
    return max(1, abs(int(value))) if isinstance(value, int | np.integer) else 1


def _make(name: str, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Any:
    if name in _STORING:
        return function(*_item(getattr(function, "__self__", None), args), **keywords)
    if name in _OUTER:
        _require(math.prod(map(np.size, args)))
    largest = max(map(_size, [1, *args, *keywords.values()]))
    _require(largest**2 if name in _SQUARE else largest)
    result = function(*args, **keywords)
    # Passed through a generator, each item is a step at which the budget can stop the trial.
    return (item for item in result) if type(result).__module__ == "itertools" else result


GUARDS = {"__make__": _make, "__operate__": _operate, "__operand__": _operand, "__item__": _item}
