"""A verdict as the learner sees it. Every state has its own symbol and words, not only a colour."""

from collections.abc import Callable
from typing import Any

from pgmlearn import DAG, BayesianNetwork
from pgmlearn.checks.checking import diagnosis
from pgmlearn.checks.compare import difference
from pgmlearn.checks.exercise import PublicExercise
from pgmlearn.checks.verdict import CheckStatus, Trial, Verdict
from pgmlearn.render.card import GREEN, GREY, ORANGE, Block, Card, Verbatim
from pgmlearn.render.grid import Grid
from pgmlearn.render.view import View, fill
from pgmlearn.workbook.panels import MARK, array_panel, axes_of, panels

FIRST_STEPS, LAST_STEPS = 30, 10

HEADINGS = {
    CheckStatus.PASSED: ("✓", "passes", GREEN),
    CheckStatus.NOT_ATTEMPTED: ("○", "is not attempted yet", GREY),
    CheckStatus.BLOCKED: ("…", "is blocked by another exercise", GREY),
    CheckStatus.OFF_LIMITS: ("✗", "uses a call that is off limits", ORANGE),
    CheckStatus.STOPPED: ("✗", "had to be stopped", ORANGE),
    CheckStatus.CRASHED: ("✗", "crashed", ORANGE),
    CheckStatus.WRONG_FORM: ("✗", "returns the wrong shape or type", ORANGE),
    CheckStatus.MISTAKE: ("✗", "has a known mistake", ORANGE),
    CheckStatus.WRONG: ("✗", "is not right yet", ORANGE),
}


def card(exercise: PublicExercise, verdict: Verdict) -> Card:
    symbol, words, colour = HEADINGS[verdict.status]
    blocks = [verdict.message, *case_blocks(exercise, verdict)]
    return Card(f"{symbol} `{exercise.name}` {words}", blocks, colour)


def ways_on(exercise: PublicExercise, verdict: Verdict) -> list[Block]:
    """What a learner who is stuck can ask for."""
    offers = []
    if exercise.hints and verdict.status not in (CheckStatus.PASSED, CheckStatus.BLOCKED):
        offers.append(f"`hint({exercise.name})` helps, one step at a time.")
    if verdict.trial:
        offers.append(f"`check({exercise.name}, watch=True)` shows your variables on this case.")
    return [" ".join(["Stuck?", *offers])] if offers else []


def watched(routine: Callable[..., Any], verdict: Verdict) -> list[Block]:
    """The routine's variables step by step, on the failing case or, if it passes, the first."""
    trial = verdict.trials[0] if verdict.status is CheckStatus.PASSED else verdict.trial
    if trial is None or not diagnosis():
        return []
    steps = diagnosis().steps(routine, trial)
    rows: list[list[str | View]] = [
        [str(s.number), _code(s.code), _code(*(f"{x} = {value}" for x, value in s.changed.items()))]
        for s in steps
    ]
    if (left_out := len(rows) - FIRST_STEPS - LAST_STEPS) > 1:
        rows[FIRST_STEPS:-LAST_STEPS] = [["", f"… {left_out:,} more steps …", ""]]
    title = f"Step by step, on “{trial.case.note.rstrip('.')}”"
    grid = Grid(rows, ["Line", "Your code", "What it set"], right=[0], prose=[1, 2], title=title)
    return [grid.view] if verdict.trial else [_inputs(trial), grid.view]


def _code(*parts: str) -> View:
    return View(fill("code.html", parts=parts), "; ".join(parts))


def case_blocks(exercise: PublicExercise, verdict: Verdict) -> list[Block]:
    """The failing case: the clues, the inputs, and expected beside got."""
    trial = verdict.trial
    if trial is None:
        return []
    outcome = trial.outcome
    blocks: list[Block] = []
    if outcome.line and verdict.status is not CheckStatus.STOPPED:  # where a loop stops is chance
        blocks.append(Verbatim(f"in {outcome.function}, {outcome.line}"))
    for clue in verdict.clues:
        blocks += [clue.text, Verbatim("\n".join(clue.lines))] if clue.lines else [clue.text]
    blocks += [f"Failing case: {trial.case.note.rstrip('.')}.", _inputs(trial)]
    if not outcome.error:
        blocks += _comparison(exercise, trial)
    if outcome.printed.strip():
        blocks += ["On this case your routine printed:", Verbatim(outcome.printed.rstrip())]
    return blocks


def _inputs(trial: Trial) -> list[Grid]:
    axes, dag = trial.case.axes, _graph_among(trial.args)
    return [p for name, a in trial.args.items() for p in panels(name, a, axes.get(name, ()), dag)]


def _comparison(exercise: PublicExercise, trial: Trial) -> list[Block]:
    found = difference(trial.got, trial.expected, exercise.tolerance)
    names, dag = trial.case.axes.get("result", ()), _graph_among(trial.args)
    if found is None or trial.got is None:
        return []
    if exercise.accept:  # several answers are right, so no cell is wrong in itself
        expected = panels("One right answer", trial.expected, names, dag)
        return [expected + panels("Yours", trial.got, names, dag)]
    place = "".join(f"[{step!r}]" for step in found.path)
    key = found.path[-1] if found.path else None
    names = trial.case.axes.get(f"result{place}", names)
    sides = [("Expected", found.expected, found.got), ("Yours", found.got, found.expected)]
    pair = [
        array_panel(f"{who} {place}".strip(), a, axes_of(a, names, dag, key), b, exercise.tolerance)
        for who, a, b in sides
    ]
    return [pair, f"{MARK} marks the cells that differ."] if pair[1].marked else [pair]


def _graph_among(arguments: dict[str, Any]) -> DAG | None:
    for value in arguments.values():
        if isinstance(value, DAG | BayesianNetwork):
            return value if isinstance(value, DAG) else value.dag
    return None
