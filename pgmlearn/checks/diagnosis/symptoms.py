"""Things seen in a run that raise no error, and that right code does not do."""

import ast
from collections.abc import Callable
from itertools import takewhile
from types import FrameType
from typing import Any

import numpy as np

from pgmlearn.checks.calling import call_routine, differs
from pgmlearn.checks.compare import numbers
from pgmlearn.checks.diagnosis.observing import BUDGET, Observed
from pgmlearn.checks.diagnosis.program import Program
from pgmlearn.checks.exercise import PublicExercise
from pgmlearn.checks.verdict import Clue, Trial

_STEEP = {"exp", "gamma"}
_PURE = {
    *("append", "astype", "clip", "concatenate", "copy", "delete", "maximum", "minimum"),
    *("moveaxis", "permutation", "reshape", "sorted", "sort", "transpose", "union", "where"),
    *("with_cpds", "with_thetas"),
}


def unread_parameters(program: Program) -> Clue | None:
    tree = program.trees[program.name]
    read = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    unread = [f"`{a.arg}`" for a in tree.args.args if a.arg not in read]
    return Clue("symptoms", f"Your routine never uses {' or '.join(unread)}.") if unread else None


def slip_seen(run: Observed) -> Clue | None:
    """A new value that is thrown away, or a fraction that is stored in an array of integers."""
    latest: dict[ast.AST, Any] = {}
    for node, value in run.events:
        latest[node] = value
        match run.statement_of(node):
            case ast.Expr(ast.Call(ast.Attribute(attr=name) | ast.Name(name), _, keywords) as call):
                fills = any(keyword.arg == "out" for keyword in keywords)
                if node is call and value is not None and name in _PURE and not fills:
                    text = f"`{name}` returns a new value, which this line throws away:"
                    return run.clue("symptoms", text, call)
            case ast.Assign([ast.Subscript(table), *_], source) as statement if node is table:
                whole = isinstance(value, np.ndarray) and value.dtype.kind == "i"
                stored = numbers(latest.get(source))  # which is worked out before the target
                if whole and (stored[np.isfinite(stored)] % 1 > 1e-9).any():
                    text = f"`{ast.unparse(table)}` holds integers, so it cuts this fraction off:"
                    return run.clue("symptoms", text, run.origin(table), statement)
    return None


def breakdown(run: Observed, trial: Trial) -> Clue | None:
    """Where a NaN or an infinity that reaches the result, and should not, first arose."""
    got, expected = numbers(trial.got), numbers(trial.expected)
    nan = np.isnan(got).any() and not np.isnan(expected).any()
    if not (nan or (np.isinf(got).any() and np.isfinite(expected).all())):
        return None
    what, is_bad = ("NaN", np.isnan) if nan else ("infinity", np.isinf)
    first = _first(run, is_bad)
    if first is None:
        return None
    text = f"The first {what} comes from `{ast.unparse(first)}`"
    if causes := _out_of_range(run, before=first)[:1]:
        text += f", after `{ast.unparse(causes[0])}` has left the range of a float"
    return run.clue("symptoms", f"{text}:", *causes, first)


def _first(run: Observed, is_bad: Callable[[Any], Any]) -> ast.expr | None:
    """The first expression to make a bad value that its own statement does not mask."""
    born: dict[ast.stmt, ast.expr] = {}
    for node, value in run.events:
        if isinstance(value, float | np.ndarray) and is_bad(numbers(value)).any():
            statement = run.statement_of(node)
            if isinstance(node, ast.BinOp | ast.Call) and "inf" not in ast.unparse(node):
                born.setdefault(statement, node)
            if statement in born and run.parent_of[node] is statement:
                return born[statement]
    return None


def _out_of_range(run: Observed, before: ast.expr) -> list[ast.expr]:
    """The steep functions of finite numbers that overflowed, or were rounded to 0 throughout."""
    found: list[ast.expr] = []
    for node, value in takewhile(lambda event: event[0] is not before, run.events):
        match node:
            case ast.Call(ast.Attribute(attr=name) | ast.Name(name), [x]) if name in _STEEP:
                lost = np.isinf(values := numbers(value)).any() or not values.any()
                if lost and np.isfinite(numbers(run.value(x))).all():
                    found.append(node)
    return found


def alteration(exercise: PublicExercise, program: Program, trial: Trial) -> Clue | None:
    """The line after which an argument that should be left alone first differed."""
    if not (exercise.keeps_arguments and trial.outcome.changed):
        return None
    k = trial.outcome.changed[0]
    routine = program.instance({})
    given: list[Any] = []
    lines: list[int] = []

    def on_line(frame: FrameType, _: str) -> None:
        if not given:
            given.extend([frame, frame.f_locals[frame.f_code.co_varnames[k]]])
        if frame is given[0] and not differs(given[1], trial.case.arguments[k]):
            lines.append(frame.f_lineno)

    outcome = call_routine(routine, trial.case.arguments, None, BUDGET, on_line)
    if "error" in outcome or not lines:
        return None
    text = f"This line writes into the caller's `{exercise.parameters[k]}`:"
    return Clue("symptoms", text, (program.quote(program.name, lines[-1]),))
