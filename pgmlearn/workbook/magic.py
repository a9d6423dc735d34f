"""`%%needs a b`: run a cell once those routines are written, and otherwise say which are not."""

from __future__ import annotations

import ast
from typing import Any

from pgmlearn.checks.checking import examine, is_borrowed
from pgmlearn.checks.names import globals_read
from pgmlearn.checks.verdict import Status
from pgmlearn.render.card import BLUE, ORANGE, Card
from pgmlearn.wording import as_code
from pgmlearn.workbook.kernel import find_exercise, show, working
from pgmlearn.workbook.returning import not_run, skipped_for, skipped_name

_CAN_RUN = (Status.PASSED, Status.MISTAKE, Status.WRONG, Status.OFF_LIMITS)


def register(shell: Any) -> None:
    def needs(line: str, cell: str) -> Any:
        """Run this cell once the routines named on this line are written."""
        return _run_if_ready(shell, line.split(), cell)

    shell.register_magic_function(needs, "cell")


def _run_if_ready(shell: Any, names: list[str], cell: str) -> Any:
    namespace = shell.user_ns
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
        causes = [x for x in own if statuses[x] not in (Status.PASSED, Status.BLOCKED)]
        return _wait_for(causes or [x for x in own if statuses[x] is Status.BLOCKED])
    if failing := [name for name, status in statuses.items() if status is not Status.PASSED]:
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
