"""What the chapter's author foresaw: mistakes, and the promises that a right result keeps.

A false name is worse than none.
"""

from typing import Any

import numpy as np

from pgmlearn.checks.calling import Outcome
from pgmlearn.checks.compare import difference, numbers, numeric
from pgmlearn.checks.diagnosis.relations import particular
from pgmlearn.checks.exercise import KnownMistake, PublicExercise, PublicPromise
from pgmlearn.checks.verdict import CheckStatus, Clue, Trial, Verdict

Match = tuple[KnownMistake, Trial]  # with a failing case that shows the mistake


def recognise(exercise: PublicExercise, verdict: Verdict) -> Match | None:
    """The known mistake that accounts for the failures, by the strongest evidence there is."""
    by_outputs = [mistake for mistake in exercise.mistakes if not mistake.when]
    for mistake in by_outputs:
        if trial := _same_everywhere(exercise, mistake, verdict):
            return mistake, trial
    for mistake in exercise.mistakes:
        if _fails_alike(mistake, verdict) and (trial := _described(mistake, verdict)):
            return mistake, trial
    near = [(m, trial) for m in by_outputs if (trial := _same_but_at_edges(exercise, m, verdict))]
    return near[0] if len(near) == 1 else None


def symptom(exercise: PublicExercise, verdict: Verdict) -> Clue | None:
    """What a predicate sees in an answer that otherwise behaves unlike the author's example.

    The cause may then be another, so only the first sentence of the mistake's text is said.
    """
    for mistake in exercise.mistakes:
        if trial := _described(mistake, verdict):
            seen = mistake.text.partition(". ")[0].rstrip(".")
            return Clue("known", f"Seen on “{trial.case.note}”: {seen}.")
    return None


def _fails_alike(mistake: KnownMistake, verdict: Verdict) -> bool:
    pairs = zip(verdict.trials, mistake.objections, strict=False)  # an older kit stores none
    return all(trial.objection == objection for trial, objection in pairs)


def _same_everywhere(
    exercise: PublicExercise, mistake: KnownMistake, verdict: Verdict
) -> Trial | None:
    pairs = zip(verdict.trials, mistake.outcomes, strict=True)
    if not all(_alike(exercise, trial.outcome, known) for trial, known in pairs):
        return None
    return min(verdict.failing, key=lambda trial: bool(trial.outcome.error))


def _same_but_at_edges(
    exercise: PublicExercise, mistake: KnownMistake, verdict: Verdict
) -> Trial | None:
    """Two versions of one slip may part where either breaks down, but on no ordinary value."""
    shown = []
    for trial, known in zip(verdict.trials, mistake.outcomes, strict=True):
        if _alike(exercise, trial.outcome, known):
            if trial.fault and particular(trial.got):
                shown.append(trial)
        elif not (_broke_down(trial.outcome) or _broke_down(known)):
            return None
    return shown[0] if shown else None


def _described(mistake: KnownMistake, verdict: Verdict) -> Trial | None:
    """A predicate may hold on one case by chance. So the answer must also do as well as the
    author's example on every case, and fit the predicate wherever that example does."""
    trials = verdict.trials
    if any(trials[k].fault for k in mistake.passes):
        return None
    if not all(trials[k].is_well_formed for k in mistake.well_formed):
        return None
    if not all(mistake.describes(trials[k]) for k in mistake.shows):
        return None
    return next(filter(mistake.describes, verdict.failing), None)


def _alike(exercise: PublicExercise, outcome: Outcome, known: Outcome) -> bool:
    if outcome.error or known.error:
        return outcome.error == known.error
    if exercise.keeps_arguments and outcome.changed != known.changed:
        return False
    return difference(outcome.value, known.value, exercise.tolerance) is None


def _broke_down(outcome: Outcome) -> bool:
    return bool(outcome.error) or not np.isfinite(numbers(outcome.value)).all()


def broken_promise(exercise: PublicExercise, verdict: Verdict) -> Clue | None:
    for trial in verdict.failing:
        if trial.fault and trial.fault[0] is CheckStatus.WRONG:
            for promise in exercise.promises:
                if _is_broken(promise, trial):
                    here = "the case below" if trial is verdict.trial else f"“{trial.case.note}”"
                    return Clue("promises", f"{promise.text} On {here}, yours breaks that.")
    return None


def _is_broken(promise: PublicPromise, trial: Trial) -> bool:
    try:
        return not promise.is_kept(_in_form_of(trial.got, trial.expected), trial.args)
    except Exception:  # the result has a form that the promise does not speak of
        return False


def _in_form_of(got: Any, expected: Any) -> Any:
    """Lists as arrays, wherever the right answer has arrays."""
    if isinstance(expected, dict) and isinstance(got, dict):
        return {key: _in_form_of(part, expected.get(key)) for key, part in got.items()}
    if isinstance(expected, tuple) and isinstance(got, list | tuple):
        return tuple(_in_form_of(*pair) for pair in zip(got, expected, strict=True))
    return numeric(got) if isinstance(expected, np.ndarray) else got
