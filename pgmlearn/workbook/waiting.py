"""Cells that have to wait, and what they say: a routine is not written, or a cell has not run.

The second is what a returning learner meets. The notebook shows its old outputs, but its new kernel
has run none of its cells.
"""

import ast
from collections.abc import Iterable
from traceback import walk_tb
from types import TracebackType
from typing import Any

from pgmlearn.checks.checking import examine, is_borrowed
from pgmlearn.checks.exercise import chapter_files, load_chapter
from pgmlearn.checks.names import globals_read
from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.render.card import BLUE, ORANGE, Card, run_to_here
from pgmlearn.wording import as_code
from pgmlearn.workbook import kernel
from pgmlearn.workbook.kernel import CheckFailed, find_exercise, opened, show, validating, working

_CAN_RUN = (CheckStatus.PASSED, CheckStatus.MISTAKE, CheckStatus.WRONG, CheckStatus.OFF_LIMITS)


def needs(line: str, cell: str) -> Any:
    """`%%needs a b`: run this cell once those routines are written, or else say which are not."""
    shell = kernel.shell()
    names, namespace = line.split(), shell.user_ns
    if not names:
        return _run(shell, cell)
    if absent := [name for name in names if not callable(namespace.get(name))]:
        return show(not_run(absent))
    names = _with_those_called(names, namespace)
    if absent := [x for name in names for x in skipped_for(name, namespace)]:
        return show(not_run(dict.fromkeys(absent)))
    borrowed = [name for name in names if is_borrowed(namespace[name])]
    own = [name for name in names if name not in borrowed]
    statuses = {x: examine(find_exercise(x, namespace), namespace[x]).status for x in own}
    if any(status not in _CAN_RUN for status in statuses.values()):
        # A blocked routine may well be right, so name those that block it.
        causes = [x for x in own if statuses[x] not in (CheckStatus.PASSED, CheckStatus.BLOCKED)]
        return _wait_for(causes or [x for x in own if statuses[x] is CheckStatus.BLOCKED])
    if failing := [name for name, status in statuses.items() if status is not CheckStatus.PASSED]:
        heading = f"! What follows may be wrong: the check fails for {as_code(failing)}"
        show(Card(heading, colour=ORANGE))
    if borrowed:
        show(Card(f"◇ Using the teaching solution of {as_code(borrowed)}", colour=BLUE))
    try:
        with working(f"Running your {as_code(own)}." if own else "Running."):
            return _run(shell, cell)
    except Exception as error:
        if name := skipped_name(error):
            return show(not_run([name]))
        if failing:
            return _wait_for(failing)
        raise


def _with_those_called(names: list[str], namespace: dict[str, Any]) -> list[str]:
    """These routines, and the chapter's others that the learner's code for them calls."""
    siblings = find_exercise(names[0], namespace).siblings
    own = (namespace[name] for name in names if not is_borrowed(namespace[name]))
    called = {name for routine in own for name in globals_read(routine)}
    return [name for name in siblings if name in called and name not in names] + names


def _wait_for(names: list[str]) -> None:
    advice = "It runs your own code. Come back to it when the check passes."
    show(Card(f"○ This cell needs {as_code(names)}", [advice]))


def _run(shell: Any, cell: str) -> Any:
    """Run the cell as IPython would, returning the value of a final expression."""
    source = shell.transform_cell(cell)
    file = shell.compile.cache(source, shell.execution_count)
    tree = ast.parse(source, file)
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, file, "exec", dont_inherit=True), shell.user_ns)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), file, "eval"), shell.user_ns)
    return None


def not_run(names: Iterable[str]) -> Card:
    """Say that the cells which define these names have not run, and offer to run them."""
    if not opened:
        heading = "○ The cells above have to run first"
        why = "Coming back? Your work is still here, but Python forgets it when the kernel stops."
    else:
        heading = f"○ This cell needs {as_code(names)} from an earlier cell"
        why = "That cell has not run since the kernel started, or did not get to its end."
    by_menu = "Or choose Run ▸ Run All Above Selected Cell, and then run this one."
    return Card(heading, [why, run_to_here(), by_menu])


def skipped_name(error: BaseException) -> str | None:
    """The name that this error misses, if a cell of the chapter would have defined it."""
    if type(error) is not NameError:
        return None
    running = {frame.f_code.co_name for frame, _ in walk_tb(error.__traceback__)}
    for chapter in map(load_chapter, opened or chapter_files()):
        for exercise in chapter.exercises.values():
            # Within an answer, a demonstration's variable is a slip and not a skipped cell.
            variables = exercise.notebook_globals if running.isdisjoint(chapter.exercises) else ()
            if error.name in {exercise.name, *exercise.provided, *variables}:
                return error.name
    return None


def skipped_for(name: str, namespace: dict[str, Any]) -> list[str]:
    """What a routine uses of the chapter's own functions and exercises, but has not been run."""
    if is_borrowed(routine := namespace.get(name)):
        return []
    exercise = find_exercise(name, namespace)
    ours = {*exercise.provided, *exercise.siblings}
    return [x for x in globals_read(routine) if x in ours and x not in namespace]


def on_name_error(
    shell: Any, kind: type, error: BaseException, trace: TracebackType, tb_offset: int | None = None
) -> None:
    """For `set_custom_exc`. The cell still counts as failed, so Run All stops there."""
    if not (name := skipped_name(error)):
        shell.showtraceback((kind, error, trace), tb_offset=tb_offset)
    elif validating():
        shell.showtraceback((CheckFailed, CheckFailed(not_run([name]).heading), trace))
    else:
        show(not_run([name]))
