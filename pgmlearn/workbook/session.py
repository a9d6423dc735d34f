"""What the learner calls in a chapter: `check`, `hint` and `solution`."""

from __future__ import annotations

import linecache
import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

from pgmlearn.checks.checking import BORROWED, examine, is_borrowed
from pgmlearn.checks.exercise import PublicExercise, chapter_files, load_chapter
from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.files import file_digest, read_cached
from pgmlearn.locations import NOTEBOOKS, stored_folders
from pgmlearn.render.card import BLUE, GREEN, Card
from pgmlearn.render.view import fill
from pgmlearn.viz.alt import alt_text
from pgmlearn.viz.style import use_style
from pgmlearn.workbook import problems, saved_progress
from pgmlearn.workbook.kernel import (
    CheckFailed,
    Prose,
    Refusal,
    Routine,
    as_name,
    cell_digest,
    find_exercise,
    opened,
    shell,
    show,
    validating,
)
from pgmlearn.workbook.own_score import my_score
from pgmlearn.workbook.practice_set import practice
from pgmlearn.workbook.verdicts import card, watched, ways_on
from pgmlearn.workbook.waiting import needs, not_run, on_name_error, skipped_for
from pgmlearn.workbook.whereabouts import LEDGER

HINT_STEPS = {1: ", a nudge", 2: ", the approach", 3: ", nearly there"}

_hints_given: Counter[str] = Counter()
_alts: dict[str, str] = {}


def attach(ipython: Any) -> None:
    """Teach a kernel our magics, and what to say about cells that have not run yet."""
    from IPython.core.magic import no_var_expand

    ipython.register_magic_function(needs, "cell")
    ipython.register_magic_function(no_var_expand(problems.problem), "line")
    ipython.register_magic_function(no_var_expand(problems.answer), "cell")
    ipython.set_custom_exc((NameError,), on_name_error)
    ipython.user_ns.setdefault("my_score", my_score)
    ipython.user_ns.setdefault("practice", practice)
    if _offer_alt_text not in ipython.events.callbacks["pre_run_cell"]:
        ipython.events.register("pre_run_cell", _offer_alt_text)


def _offer_alt_text(cell: Any) -> None:
    """A chapter's cell has words for its picture, so long as it is as the author wrote it."""
    alt_text(_alts.get(cell_digest(cell.raw_cell), ""))


def open_chapter(name: str) -> None:
    """Get a notebook ready: the plot style, and the `%%needs` cells."""
    _alts.update(load_chapter(name).alts)
    opened[:] = [name]
    if ipython := shell():
        use_style()
        attach(ipython)
    if advice := _how_to_update(f"{name}.ipynb"):
        carried = "It carries your answers over, and keeps this file too."
        show(Card("There is a corrected edition of this chapter", [f"{advice} {carried}"], BLUE))


def _how_to_update(file: str) -> str:
    """What to do if the package has a newer edition of this notebook, and otherwise ""."""
    if sys.platform == "emscripten":
        from pgmlearn.workbook.my_work import PAGE, is_outdated

        step = f"choose File ▸ Open, run `{PAGE}` and press Take corrected chapters"
        is_old = is_outdated(file)
    else:
        step = "run the command that opens your workbook (`pgmlearn start`) again"
        mine = read_cached(Path(LEDGER)).get(file)
        is_old = mine and file_digest(NOTEBOOKS / file) not in ("", mine)
    return f"Save and close this notebook, then {step}." if is_old else ""


def check(routine: Routine, watch: bool = False) -> None:
    """Try a routine on its public cases, and say what is wrong if anything is.

    With `watch=True`, also show its variables step by step on the failing case.
    """
    namespace = sys._getframe(1).f_globals
    exercise = find_exercise(routine, namespace)
    name = exercise.name
    function = namespace.get(name) if isinstance(routine, str) else routine
    if not callable(function):
        raise Refusal(f"`{name}` is not a function here. Run the cell that defines it.")
    if is_borrowed(function):
        state, shown = saved_progress.BORROWED, borrowed_card(name)
    elif absent := skipped_for(name, namespace):
        state, shown = str(CheckStatus.BLOCKED), not_run(absent)
    else:
        verdict = examine(exercise, function, read_code=True)
        state, shown = str(verdict.status), card(exercise, verdict)
        more = watched(function, verdict) if watch else ways_on(exercise, verdict)
        shown = replace(shown, blocks=[*shown.blocks, *more])
    show(shown)
    if not validating():
        saved_progress.note(exercise.chapter, name, state)
        if state == CheckStatus.PASSED and _is_finished(exercise):
            text = "Save, and run `my_score()` in a new cell to see where you stand."
            show(Card("Every routine of this chapter has passed its check", [text], GREEN))
    elif state != CheckStatus.PASSED:
        raise CheckFailed(shown.text)


def _is_finished(exercise: PublicExercise) -> bool:
    """Whether this is the chapter's last exercise, and all of them have passed."""
    names = list(load_chapter(exercise.chapter).exercises)
    states = saved_progress.read(exercise.chapter)
    return exercise.name == names[-1] and all(states.get(x) == CheckStatus.PASSED for x in names)


def borrowed_card(name: str) -> Card:
    text = "It earns no marks. Run your own cell again to go back to your routine."
    return Card(f"◇ `{name}` is the teaching solution, not your own work", [text], BLUE)


def hint(routine: Routine, step: int | None = None) -> None:
    """Show the next of an exercise's hints, with those before it, or those up to `step`."""
    if as_name(routine) in _model_answers():
        return show(Prose("A written question has no hints: it says what a full answer holds."))
    if _is_problem(as_name(routine)):
        return show(Prose("A problem has no hints. `practice` sets solved ones like it."))
    exercise = find_exercise(routine, sys._getframe(1).f_globals)
    name, total = exercise.name, len(exercise.hints)
    if not total:
        return show(Prose(f"`{name}` has no hints."))
    if not isinstance(step, Integral | None):
        raise Refusal(f"Give the hint's number without quotes, as in `hint({name}, 2)`.")
    _hints_given[name] = given = max(1, min(step or _hints_given[name] + 1, total))
    steps = enumerate(exercise.hints[:given], start=1)
    parts = [f"**Hint {i} of {total}{HINT_STEPS.get(i, '')}.** {text}" for i, text in steps]
    if given < total:
        parts.append(f"*Run `hint({name})` again for the next one.*")
    elif _solutions(exercise.chapter):
        parts.append(f"*That is the last hint. `solution({name})` shows the answer and why.*")
    show(Prose("\n\n".join(parts)))


def solution(routine: Routine, use: bool = False) -> None:
    """Show an exercise's teaching solution, a problem's working, or a question's model answer.

    With `use=True` the solution stands in for your routine, so that you can go on.
    """
    namespace = sys._getframe(1).f_globals
    if answer := _model_answers().get(as_name(routine)):
        return show(Prose(fill("model_answer.md", answer=answer)))
    if _is_problem(as_name(routine)):
        return show(problems.worked_solution(as_name(routine)))
    if not any(map(_solutions, chapter_files())):
        return show(_NO_SOLUTIONS)
    exercise = find_exercise(routine, namespace, _model_answers())
    stored = _solutions(exercise.chapter).get("exercises", {}).get(exercise.name)
    if stored is None:
        return show(_NO_SOLUTIONS)
    name = exercise.name
    text = f"**Teaching solution**\n\n```python\n{stored['cell']}\n```\n\n{stored['reasoning']}"
    if use:
        namespace[name] = _stand_in(name, stored["module"])
        saved_progress.note(exercise.chapter, name, saved_progress.BORROWED)
        show(borrowed_card(name))
    else:
        text += f"\n\n*To go on with it in place of yours, run `solution({name}, use=True)`.*"
    show(Prose(text))


_NO_SOLUTIONS = Card(
    "This copy of the workbook holds no solutions",
    ["It is the kit of a graded course: `check` and `hint` work, and your instructor has more."],
)


def _is_problem(name: str) -> bool:
    return any(name in load_chapter(chapter).problems for chapter in opened)


def _model_answers() -> dict[str, str]:
    questions = (_solutions(name).get("questions", {}) for name in opened or chapter_files())
    return {as_name(name): answer for each in questions for name, answer in each.items()}


def _solutions(chapter: str) -> dict[str, Any]:
    found = (read_cached(folder / "solutions" / f"{chapter}.json") for folder in stored_folders())
    return next(filter(None, found), {})


def _stand_in(name: str, source: str) -> Callable[..., Any]:
    file = f"<teaching solution of {name}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    module: dict[str, Any] = {"__name__": BORROWED}
    exec(compile(source, file, "exec"), module)
    return module[name]
