"""A crash explained at its cause, which is often not the line that raised."""

import ast
from collections import Counter
from typing import Any

import numpy as np

from pgmlearn.checks.budget import Stopped
from pgmlearn.checks.compare import describe
from pgmlearn.checks.diagnosis.flow import read, written
from pgmlearn.checks.diagnosis.observing import Observed
from pgmlearn.checks.verdict import MOST_LINES, Clue

_IN_PLACE = {
    *("add", "append", "at", "clear", "discard", "extend", "fill", "fill_diagonal", "heapify"),
    *("insert", "remove", "resize", "reverse", "shuffle", "sort", "update"),
}


def stray_none(run: Observed) -> Clue | None:
    """The call that gave None, where that None was used. It may lead to a crash, or not."""
    trees = run.program.trees
    users = ast.Assign | ast.Return | ast.Call | ast.For | ast.Attribute | ast.Subscript
    for node, value in run.events:
        if value is None and isinstance(run.parent_of[node], users | ast.comprehension):
            match node:
                case ast.Call(ast.Attribute(attr=name)) if name in _IN_PLACE:
                    text = f"`{name}` works in place and returns None. This line uses that None:"
                    return run.clue("crashes", text, node)
                case ast.Call(ast.Name(name)) if name in trees and "None" in str(run.error):
                    text = f"Your `{name}` returned None here. Is a `return` missing in it?"
                    return run.clue("crashes", text, node, trees[name].body[-1])
    return None


def cause_of_crash(run: Observed) -> Clue | None:
    if isinstance(run.error, Stopped):
        return _endless_loop(run)
    if not run.crashed_at:
        return None
    cause = _array_as_condition(run) or _shapes(run) or _index(run) or _operands(run)
    return Clue("crashes", cause) if cause else None


def origins(run: Observed) -> Clue | None:
    """Where the variables of the expression that raised got their values."""
    parts = [run.crashed_at.slice] if isinstance(run.crashed_at, ast.Subscript) else []
    found = [x for part in parts + _parts(run.crashed_at) if (x := run.origin(part))]
    text = "The values that it was working on come from here:"
    return run.clue("origins", text, *found[:2]) if found else None


def _endless_loop(run: Observed) -> Clue | None:
    """The `while` that was tested most often, and the statements that change what it tests."""
    parents = (run.parent_of[node] for node, _ in run.events)
    tested = Counter(loop for loop in parents if isinstance(loop, ast.While))
    loop = next((loop for loop, times in tested.most_common(1) if times > 200), None)
    if not loop:
        return None
    updates = [s for s in ast.walk(loop) if isinstance(s, ast.stmt) and written(s) & read(loop)]
    text = "This loop went round hundreds of times. What should make its condition false?"
    return run.clue("crashes", text, loop, *(updates if len(updates) < MOST_LINES else []))


def _array_as_condition(run: Observed) -> str | None:
    if "truth value of an" not in str(run.error) or not run.events:
        return None
    node, value = run.events[-1]
    if not isinstance(value, np.ndarray) or isinstance(run.crashed_at, ast.Call):
        return None
    return (
        f"`{ast.unparse(node)}` is {describe(value)}, with an answer for each entry. `if`, `and`, "
        "`or` and `not` need a single True or False, and do not work entry by entry."
    )


def _shapes(run: Observed) -> str | None:
    if not isinstance(run.error, ValueError):
        return None
    arrays = [x for x in _parts(run.crashed_at) if isinstance(run.value(x), np.ndarray)]
    if len(arrays) != 2:
        return None
    left, right = (f"`{ast.unparse(x)}` has shape {run.value(x).shape}" for x in arrays)
    if "broadcast" in str(run.error):
        rule = "NumPy lines shapes up from the right, and each pair of lengths must be equal or 1."
    elif "mismatch" in str(run.error) or "not aligned" in str(run.error):
        rule = "A matrix product needs the last axis of one as long as the first of the other."
    else:
        return None
    return f"{left}, and {right}. {rule}"


def _index(run: Observed) -> str | None:
    node = run.crashed_at
    if not isinstance(node, ast.Subscript) or node.slice not in run.last:
        return None
    table, index = run.value(node.value), run.value(node.slice)
    form = f"is {describe(table)}"
    if isinstance(table, dict):
        form = f"has the keys {_short(list(table))}"
    return f"`{ast.unparse(node.value)}` {form}, and the index was {_short(index)}."


def _operands(run: Observed) -> str | None:
    """For a value of the wrong type, say what each variable in the expression held."""
    if not isinstance(run.error, TypeError | AttributeError):
        return None
    names = [x for x in _parts(run.crashed_at) if isinstance(x, ast.Name) and x in run.last]
    values = {x.id: run.last[x] for x in names if not hasattr(run.last[x], "__name__")}
    held = [f"`{x}` is {describe(value)}" for x, value in values.items()]
    return f"At that point, {' and '.join(held[:3])}." if held else None


def _parts(node: ast.AST | None) -> list[Any]:
    match node:
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]):
            return [left, right]
        case ast.Call(ast.Attribute(owner), args):
            return [owner, *args]
        case ast.Call(_, args):
            return args
        case ast.Attribute(value) | ast.Subscript(value) | ast.UnaryOp(_, value):
            return [value]
    return []


def _short(value: Any) -> str:
    with np.printoptions(legacy="1.25", threshold=8):  # 3, and not np.int64(3)
        text = " ".join(repr(value).split())
    return f"`{text}`" if len(text) <= 60 else describe(value)
