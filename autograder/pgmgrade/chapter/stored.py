"""What is computed from a chapter and stored for the notebook: its checks and its solutions."""

import inspect
import json
import pkgutil
from collections.abc import Callable, Sequence
from itertools import product
from textwrap import shorten
from typing import Any

from pgmgrade.chapter.content import Chapter
from pgmgrade.chapter.loading import Answer
from pgmgrade.suite import Case, Exercise
from pgmlearn.checks.calling import call_routine, caller
from pgmlearn.checks.exercise import KnownMistake, PublicExercise, known_mistake, public_chapter
from pgmlearn.checks.plain import decode, encode
from pgmlearn.checks.verdict import try_case
from pgmlearn.errors import PgmError
from pgmlearn.workbook.kernel import cell_digest


def checks(chapter: Chapter) -> dict[str, Any]:
    """The public side of a chapter. It holds outputs of solutions and mistakes, not their code."""
    stored = without_mistakes(chapter)
    with chapter.running():
        for name, exercise in public_chapter(stored).exercises.items():
            _confirm_promises(exercise)
            known = chapter.suite.mistakes[name]
            stored["exercises"][name]["mistakes"] = [_mistake(chapter, exercise, m) for m in known]
    return stored


def without_mistakes(chapter: Chapter) -> dict[str, Any]:
    """All of `checks` that decides whether an answer passes. It is a small part of the work."""
    with chapter.running():
        exercises = {name: _exercise(chapter, e) for name, e in chapter.exercises.items()}
    return {
        "name": chapter.name,
        "title": chapter.title,
        "minutes": chapter.minutes,
        "builds_on": chapter.builds_on,
        "alts": {
            cell_digest(cell.source): cell.metadata["alt"]
            for cell in chapter.released().cells
            if "alt" in cell.metadata
        },
        **({"problems": list(chapter.problems)} if chapter.problems else {}),
        "notebook_globals": chapter.notebook_globals,
        "provided": sorted({name for s in chapter.provided for name in s.binds}),
        "exercises": exercises,
    }


def solutions(chapter: Chapter) -> dict[str, Any]:
    """Teaching solutions and model answers, for learners who are not in a course."""
    exercises = {
        name: {
            "cell": chapter.solutions[name],
            "reasoning": inspect.cleandoc(exercise.reasoning),
            "module": chapter.module(name),
        }
        for name, exercise in chapter.exercises.items()
    }
    return {"exercises": exercises, "questions": chapter.questions}


def as_json(content: dict[str, Any]) -> str:
    """One exercise to a line: compact, and a change shows which exercise it is in."""

    def lines(items: dict[str, Any], value: Callable[[str, Any], str]) -> str:
        return "{\n" + ",\n".join(f'"{k}": {value(k, v)}' for k, v in items.items()) + "\n}"

    def flat(_: str, value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    return lines(content, lambda k, v: lines(v, flat) if k == "exercises" else flat(k, v)) + "\n"


def _as_run(names: Sequence[str]) -> list[str]:
    """Calls that are forbidden or allowed, under the names by which they run."""
    patterns = []
    for name in names:
        if "*" not in name:
            try:
                function = inspect.unwrap(pkgutil.resolve_name(name))
            except (ImportError, AttributeError, ValueError):
                raise PgmError(f"A suite forbids or allows {name}, which does not exist.") from None
            name = f"{function.__module__}.{function.__qualname__}"
        patterns.append(name)
    return patterns


def solved_cases(
    chapter: Chapter, name: str, given: Sequence[Case], kind: str = "public"
) -> list[dict[str, Any]]:
    """The cases as they are stored, with what the teaching solution returns on each."""
    solution, cases = chapter.namespace(name)[name], []
    for case in given:
        outcome = call_routine(solution, encoded := encode(case.arguments), None)
        if "error" in outcome:
            raise PgmError(
                f"{chapter.name}: the solution of {name} fails on the {kind} case {case.note!r}: "
                f"{outcome['error']}: {outcome['message']}\n"
                f"Its arguments: {shorten(repr(case.arguments), 300)}"
            )
        axes = {k: list(x) for k, x in {**chapter.exercises[name].axes, **case.axes}.items()}
        cases.append(
            {"note": case.note, "arguments": encoded, "expected": outcome["value"], "axes": axes}
        )
    return cases


def _exercise(chapter: Chapter, exercise: Exercise) -> dict[str, Any]:
    name = exercise.name
    drawn = chapter.suite.drawn[name].public if name in chapter.suite.drawn else []
    if not (cases := solved_cases(chapter, name, [*exercise.cases, *drawn])):
        raise PgmError(f"{chapter.name}: {name} needs at least one public case.")
    supplied = [f"pgmlearn.supplied.{routine}.*" for routine in chapter.supplied]
    signature = chapter.definition(name).args
    return {
        "parameters": [argument.arg for argument in signature.posonlyargs + signature.args],
        "needs": chapter.needs(name),
        "hints": [inspect.cleandoc(hint) for hint in exercise.hints],
        "tolerance": exercise.tolerance,
        "keeps_arguments": exercise.keeps_arguments,
        "forbids": _as_run(exercise.forbids),
        "allows": _as_run(exercise.allows) + supplied,
        "accept": encode(exercise.accept),
        "promises": [{"text": p.text, "holds": encode(p.holds)} for p in exercise.promises],
        "cases": cases,
        "mistakes": [],
    }


def _mistake(chapter: Chapter, exercise: PublicExercise, mistake: Answer) -> dict[str, Any]:
    entry = {"id": mistake.id, "text": mistake.text, "outcomes": [], "when": encode(mistake.when)}
    routine = chapter.namespace(exercise.name, mistake.answer)[exercise.name]
    if mistake.when:
        return entry | _pattern(exercise, known_mistake(entry), routine)
    outcomes = [call_routine(routine, case.arguments, None) for case in exercise.cases]
    if all("error" in outcome for outcome in outcomes):
        raise PgmError(
            f"{chapter.name}: the mistake {mistake.id} crashes on every public case "
            f"({outcomes[0]['error']}: {outcomes[0]['message']}), so no output can identify it."
        )
    # An error's message and line would quote the mistake's code, which is nearly a solution.
    kept = [{k: o[k] for k in ("value", "changed", "error") if k in o} for o in outcomes]
    return entry | {"outcomes": kept}


def _pattern(exercise: PublicExercise, mistake: KnownMistake, example: Any) -> dict[str, list[Any]]:
    """How the author's example of a mistake fares on the cases. See `KnownMistake`."""
    trials = [try_case(exercise, case, caller(example)) for case in exercise.cases]
    return {
        "passes": [k for k, trial in enumerate(trials) if not trial.fault],
        "well_formed": [k for k, trial in enumerate(trials) if trial.is_well_formed],
        "shows": [k for k, t in enumerate(trials) if t.fault and mistake.describes(t)],
        "objections": [trial.objection for trial in trials],
    }


def _confirm_promises(exercise: PublicExercise) -> None:
    for promise, case in product(exercise.promises, exercise.cases):
        arguments = dict(zip(exercise.parameters, decode(case.arguments), strict=False))
        try:
            problem = "" if promise.is_kept(case.expected, arguments) else "it does not hold"
        except Exception as error:
            problem = repr(error)
        if problem:
            raise PgmError(
                f"{exercise.chapter}: the solution of {exercise.name} does not keep the promise "
                f"{promise.text!r} on the public case {case.note!r}: {problem}."
            )
