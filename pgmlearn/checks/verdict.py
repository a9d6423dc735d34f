"""Running the public cases, and deciding whether a routine passes. The judge uses it too."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from types import ModuleType
from typing import Any

import numpy as np

from pgmlearn.checks.calling import Outcome, quietly
from pgmlearn.checks.compare import difference, numeric
from pgmlearn.checks.exercise import PublicCase, PublicExercise
from pgmlearn.checks.plain import decode, encode

Call = Callable[[list[Any]], Outcome]  # from encoded arguments

NOTEBOOK_GLOBAL = "notebook_global"
MOST_LINES = 3  # of the learner's code in one verdict: to quote more is to point at none
_FATAL = ("Stopped", "OffLimits", "NotImplementedError")


class CheckStatus(StrEnum):
    PASSED = "passed"
    NOT_ATTEMPTED = "not attempted"
    BLOCKED = "blocked"
    OFF_LIMITS = "off limits"
    STOPPED = "stopped"
    CRASHED = "crashed"
    WRONG_FORM = "wrong shape or type"
    MISTAKE = "known mistake"
    WRONG = "wrong"


NOT_JUDGED = (CheckStatus.NOT_ATTEMPTED, CheckStatus.BLOCKED, CheckStatus.OFF_LIMITS)


@dataclass(frozen=True)
class Trial:
    """One public case as the routine met it: what `accept` and `when` predicates are given."""

    case: PublicCase
    outcome: Outcome
    parameters: tuple[str, ...]
    _call: Call
    fault: tuple[CheckStatus, str] | None = None  # what is wrong, once the trial has been judged

    @property
    def got(self) -> Any:
        return self.outcome.value

    @property
    def expected(self) -> Any:
        return self.case.expected

    @property
    def is_well_formed(self) -> bool:
        """Whether there is a result and, if an array is expected, it has the right shape."""
        if isinstance(self.expected, np.ndarray):
            return getattr(numeric(self.got), "shape", None) == self.expected.shape
        return not self.outcome.error

    @property
    def objection(self) -> str:
        """What is wrong, if anything, as far as that does not depend on random draws."""
        if not self.fault:
            return ""
        is_random = any(isinstance(a, np.random.Generator) for a in self.args.values())
        return str(self.fault[0]) if is_random else self.fault[1]

    @property
    def log(self) -> list[Any]:
        return self.outcome.log

    @property
    def args(self) -> dict[str, Any]:
        return dict(zip(self.parameters, decode(self.case.arguments), strict=False))

    def again(self, **changes: Any) -> Any:
        """What the routine returns when called once more, with some arguments changed."""
        return self._call(encode(list({**self.args, **changes}.values()))).value


@dataclass(frozen=True)
class Clue:
    """Something true about a wrong answer, and the learner's lines that it concerns."""

    method: str  # how `diagnosis` found it
    text: str
    lines: tuple[str, ...] = ()  # each as "line 7: total += x"


@dataclass(frozen=True)
class Verdict:
    status: CheckStatus
    message: str
    trial: Trial | None = None  # the failing case to show
    mistake: str | None = None
    clues: tuple[Clue, ...] = ()
    trials: tuple[Trial, ...] = ()  # every case that was tried

    @property
    def failing(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.fault]


def try_case(exercise: PublicExercise, case: PublicCase, call: Call) -> Trial:
    stops: list[Outcome] = []

    def again(arguments: list[Any]) -> Outcome:
        if (outcome := call(arguments)).error == "Stopped":
            stops.append(outcome)
        return outcome

    trial = Trial(case, call(case.arguments), exercise.parameters, again)
    fault = _fault(exercise, trial)
    if stops:  # in a call that `accept` made, which says nothing of the result's form
        trial, fault = replace(trial, outcome=stops[0]), (CheckStatus.CRASHED, stops[0].error)
    return replace(trial, fault=fault)


def try_cases(exercise: PublicExercise, call: Call) -> Verdict:
    """Try every public case, smallest first, and report the first that fails. Diagnose nothing."""
    trials: list[Trial] = []
    for case in exercise.cases:
        trials.append(trial := try_case(exercise, case, call))
        if fatal := trial.outcome.error in _FATAL:
            break
    for trial in trials[-1:] if fatal else trials:
        if trial.fault:
            status, why = _of_error(exercise, trial.outcome) if trial.outcome.error else trial.fault
            shown = None if status in NOT_JUDGED else trial
            return Verdict(status, why, shown, trials=tuple(trials))
    message = f"It is right on all {len(trials)} public cases."
    if any(_list_for_array(trial.got, trial.expected) for trial in trials):
        message += " It returns lists, which is fine for marks; the cells below need `np.array`."
    return Verdict(CheckStatus.PASSED, message, trials=tuple(trials))


def stray_global(exercise: PublicExercise, read: Mapping[str, Any]) -> Verdict | None:
    """Name a variable of the chapter's demonstrations among the globals that a routine reads."""
    for name, value in read.items():
        if name in exercise.notebook_globals and not (
            callable(value) or isinstance(value, ModuleType)
        ):
            text = (
                f"Your routine reads `{name}`, which is a variable of the notebook and not one of "
                f"its arguments ({', '.join(f'`{p}`' for p in exercise.parameters)}). It is "
                "graded on fresh inputs, where that variable does not exist."
            )
            return Verdict(CheckStatus.MISTAKE, text, mistake=NOTEBOOK_GLOBAL)
    return None


def _of_error(exercise: PublicExercise, outcome: Outcome) -> tuple[CheckStatus, str]:
    match outcome.error:
        case "NotImplementedError" if outcome.function in exercise.siblings:
            text = f"It calls `{outcome.function}`, which is not written yet. Start there."
            return CheckStatus.BLOCKED, text
        case "NotImplementedError":
            text = "Replace `raise NotImplementedError()` with your code, and run that cell again."
            return CheckStatus.NOT_ATTEMPTED, text
        case "NameError" if absent := [x for x in exercise.siblings if f"'{x}'" in outcome.message]:
            why = "is not defined, as its cell has not been run"
            return CheckStatus.BLOCKED, f"It calls `{absent[0]}`, which {why}. Start there."
        case "OffLimits":
            package, *_, function = outcome.message.split(".")
            package += ".learn" if outcome.message.startswith("pgmlearn.learn.") else ""
            text = f"It calls `{function}` from {package}, which would do the exercise for you."
            return CheckStatus.OFF_LIMITS, text
        case "Stopped":
            return CheckStatus.STOPPED, f"Your routine {outcome.message}."
        case "NotPlainError":
            advice = "Return numbers, arrays and plain containers."
            return CheckStatus.WRONG_FORM, f"The result holds {outcome.message}. {advice}"
    return CheckStatus.CRASHED, f"{outcome.error}: {outcome.message}"


def _fault(exercise: PublicExercise, trial: Trial) -> tuple[CheckStatus, str] | None:
    if trial.outcome.error:
        return CheckStatus.CRASHED, trial.outcome.error
    if trial.got is None and trial.expected is not None:
        return CheckStatus.WRONG_FORM, "Your routine returned None. Is a `return` missing?"
    found = difference(trial.got, trial.expected, exercise.tolerance)
    if exercise.accept:
        try:
            with quietly():
                if objection := exercise.accept(trial):
                    return CheckStatus.WRONG, objection
        except Exception:
            if found and found.misshapen:
                return CheckStatus.WRONG_FORM, str(found)
            return CheckStatus.WRONG_FORM, "The result is not of the stated form."
    elif found:
        altered = [f" It also altered `{exercise.parameters[k]}`." for k in trial.outcome.changed]
        status = CheckStatus.WRONG_FORM if found.misshapen else CheckStatus.WRONG
        return status, str(found) + "".join(altered)
    if exercise.keeps_arguments and trial.outcome.changed:
        name = exercise.parameters[trial.outcome.changed[0]]
        return (
            CheckStatus.WRONG,
            f"The result is right, but your routine altered its argument `{name}`.",
        )
    return None


def _list_for_array(got: Any, expected: Any) -> bool:
    if isinstance(got, dict) and isinstance(expected, dict):
        return any(_list_for_array(got.get(key), part) for key, part in expected.items())
    if isinstance(got, list | tuple) and isinstance(expected, list | tuple):
        return any(map(_list_for_array, got, expected))
    return isinstance(got, list) and isinstance(expected, np.ndarray)
