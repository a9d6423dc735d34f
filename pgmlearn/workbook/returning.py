"""Coming back: a notebook shows its old outputs, but its new kernel has run none of its cells."""

from collections.abc import Iterable
from traceback import walk_tb
from types import TracebackType
from typing import Any

from pgmlearn.checks.checking import is_borrowed
from pgmlearn.checks.exercise import chapter_files, load_chapter
from pgmlearn.checks.names import globals_read
from pgmlearn.render.card import Card, run_to_here
from pgmlearn.wording import as_code
from pgmlearn.workbook.kernel import CheckFailed, find_exercise, opened, show, validating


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
