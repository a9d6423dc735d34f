"""What is wrong with a wrong answer, found from the learner's code and the public cases alone.

The modules are the methods, which docs/check.md describes. An exam's kit leaves this package
out, so only `checking.diagnosis()` may reach for it from the rest of `pgmlearn`.
"""

import logging
from collections.abc import Callable
from dataclasses import replace
from time import process_time
from typing import Any

from pgmlearn.checks.calling import quietly
from pgmlearn.checks.diagnosis.contrast import contrast
from pgmlearn.checks.diagnosis.crashes import cause_of_crash, origins, stray_none
from pgmlearn.checks.diagnosis.known import broken_promise, recognise, symptom
from pgmlearn.checks.diagnosis.observing import Observed
from pgmlearn.checks.diagnosis.program import NotCopyable, Program, kept_random_state
from pgmlearn.checks.diagnosis.relations import relation
from pgmlearn.checks.diagnosis.search import faulty_lines
from pgmlearn.checks.diagnosis.stepping import steps
from pgmlearn.checks.diagnosis.symptoms import alteration, breakdown, slip_seen, unread_parameters
from pgmlearn.checks.exercise import PublicExercise
from pgmlearn.checks.verdict import MOST_LINES, CheckStatus, Clue, Verdict

__all__ = ["from_code", "from_outputs", "steps"]

SECONDS_IF_NAMED = 1.0  # a mistake that has a name needs no long search


def from_outputs(exercise: PublicExercise, verdict: Verdict) -> Verdict:
    """Name the mistake or, failing that, say what kind of wrong the results are."""
    if verdict.status is CheckStatus.STOPPED:
        return verdict
    if known := recognise(exercise, verdict):
        mistake, trial = known
        return Verdict(CheckStatus.MISTAKE, mistake.text, trial, mistake.id, trials=verdict.trials)
    clues = (
        symptom(exercise, verdict),
        broken_promise(exercise, verdict),
        relation(exercise, verdict),
        contrast(verdict),
    )
    return replace(verdict, clues=tuple(filter(None, clues)))


def from_code(
    exercise: PublicExercise, routine: Callable[..., Any], verdict: Verdict, deadline: float
) -> list[Clue]:
    """Clues from running copies of the routine, until `process_time()` reaches the deadline.

    They never change a verdict's name, so a feedback page that had no time for them names the same.
    """
    try:
        with kept_random_state(), quietly():  # the compiler, too, warns of odd edits
            return _from_copies(exercise, Program.of(routine, exercise), verdict, deadline)
    except NotCopyable:
        return []
    except Exception:  # the code may hold anything, and the verdict stands without these clues
        logging.getLogger(__name__).debug("The code could not be read.", exc_info=True)
        return []


def _from_copies(
    exercise: PublicExercise, program: Program, verdict: Verdict, deadline: float
) -> list[Clue]:
    if not (trial := verdict.trial):
        return []
    if verdict.mistake:
        deadline = min(deadline, process_time() + SECONDS_IF_NAMED)
    quoted = set() if verdict.status is CheckStatus.STOPPED else {trial.outcome.line} - {""}
    run = Observed(program, trial.case)
    if certain := stray_none(run):
        return [certain]
    seen = cause_of_crash(run) or slip_seen(run)
    if found := faulty_lines(exercise, run, verdict, deadline, quoted):
        if not seen or verdict.mistake or len({*quoted, *found.lines, *seen.lines}) > MOST_LINES:
            return [found]
        return [seen] if {*found.lines} <= {*seen.lines} else [seen, found]
    if verdict.mistake:  # the line that raised is quoted, and is seldom the one at fault
        return [clue for clue in [origins(run)] if clue]
    seen = seen or breakdown(run, trial) or alteration(exercise, program, trial)
    if seen and seen.lines:
        return [seen]
    return [clue for clue in (seen, origins(run) or unread_parameters(program)) if clue]
