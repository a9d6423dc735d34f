"""Finding the faulty line: try small edits of the learner's code until the public cases pass.

The edit is never reported, only the line. It is evidence about the line, and no model answer.
"""

import ast
from dataclasses import replace
from itertools import count, islice
from math import inf
from time import process_time
from typing import Any

import numpy as np

from pgmlearn.checks.budget import Budget
from pgmlearn.checks.calling import Outcome, call_routine, read_outcome
from pgmlearn.checks.diagnosis.flow import neighbours
from pgmlearn.checks.diagnosis.guards import GUARDS, guarded
from pgmlearn.checks.diagnosis.observing import Observed
from pgmlearn.checks.diagnosis.program import Codes, compiled
from pgmlearn.checks.diagnosis.relations import particular
from pgmlearn.checks.diagnosis.repairs import ROUNDS, Repair, repairs
from pgmlearn.checks.edits import rewritten
from pgmlearn.checks.exercise import PublicCase, PublicExercise
from pgmlearn.checks.verdict import MOST_LINES, Clue, Verdict, try_case

Lines = tuple[str, ...]
Better = tuple[Repair, list[PublicCase]]  # a repair that breaks no case, and those that still fail

LONGEST_TRIAL = 0.25  # seconds, on any one case
MOST_STEPS = 100_000
SECONDS_FOR_RIVALS = 0.25
EARLY = 2  # rounds, after which two faults are likelier than one far-fetched


def faulty_lines(
    exercise: PublicExercise, run: Observed, verdict: Verdict, deadline: float, quoted: set[str]
) -> Clue | None:
    """The lines at which the likeliest repairs are made, if they can be quoted with the rest."""
    failing = [t.case for t in sorted(verdict.failing, key=lambda t: t is not verdict.trial)]
    passing = [trial.case for trial in verdict.trials if not trial.fault]
    untried = list(exercise.cases[len(verdict.trials) :])
    search = _Search(exercise, run, failing + untried, passing, deadline)
    if not verdict.mistake:
        found = search.whole(EARLY) or search.in_two_steps() or search.whole(len(ROUNDS))
    else:  # a name says much already, so only the surest of lines is added to it
        telling = sum(particular(case.expected) for case in failing) > 1
        found = search.whole(1) if telling or exercise.accept else []
    room = MOST_LINES - len(quoted.union(*found))
    if not found or room < 0:
        return None
    found += search.rivals(room)
    lines = tuple(sorted({line for each in found for line in each}, key=_number))
    return Clue("search", _advice(found, lines), lines)


def _advice(found: list[Lines], lines: Lines) -> str:
    if len(lines) == 1:
        return "Look at this line. A small change to it, or to its place, passes every public case:"
    if len(found) == 1:
        return "Look at these lines. A small change at or beside them passes every public case:"
    return "Look at these lines. A small change to one of them is enough to pass the public cases:"


def _number(line: str) -> int:
    return int(line.split()[1].rstrip(":"))


class _Search:
    def __init__(
        self,
        exercise: PublicExercise,
        run: Observed,  # on the first of the failing cases
        failing: list[PublicCase],
        passing: list[PublicCase],
        deadline: float,
    ) -> None:
        self._exercise, self._run, self._deadline = exercise, run, deadline
        self._failing, self._passing = failing, list(passing)
        self._program, self._trees = run.program.with_memory(), run.program.trees
        self._better: list[Better] = []
        self._whole: list[Repair] = []  # those that pass every case
        self._rounds = iter(ROUNDS)  # those not yet tried
        self._guarded: dict[ast.AST, Any] = {}  # so that only what an edit changes is guarded anew

        def guard_and_keep(node: ast.AST, copy: Any) -> ast.AST:
            return self._guarded.setdefault(node, guarded(node, copy))

        self._codes = {x: compiled(rewritten(t, guard_and_keep)) for x, t in self._trees.items()}
        self._steps: dict[int, int] = {}  # allowed, by the id of a case

    def whole(self, rounds: int) -> list[Lines]:
        """The lines of each repair that passes every case, in the next round that has any."""
        found: list[Lines] = []
        for one in islice(self._rounds, rounds):
            for repair in repairs(self._run, one):
                if process_time() > self._deadline:
                    return found
                if self._lines(repair) in found or (found and len(repair.lines) > 1):
                    continue
                left = self._still_failing(repair)
                if left == []:
                    found.append(self._lines(repair))
                    self._whole.append(repair)
                elif left:
                    self._better.append((repair, left))
            if found:
                break
        return found

    def rivals(self, room: int) -> list[Lines]:
        """Up to so many more lines that have a repair, though a less likely one.

        The simplest repair may only undo what the line before did, or prepare for the line after.
        """
        places = {(r.function, line) for r in self._whole for line in r.lines}
        near = {(x, k) for x, line in places for k in neighbours(self._trees[x], line)} - places
        self._deadline = min(self._deadline, process_time() + SECONDS_FOR_RIVALS)
        rounds = list(self._rounds)[:-1]
        more: list[Lines] = []
        for repair in (repair for one in rounds for repair in repairs(self._run, one, near)):
            if len(more) == room or process_time() > self._deadline:
                break
            is_new = len(repair.lines) == 1 and self._lines(repair) not in more
            if is_new and self._still_failing(repair) == []:
                more.append(self._lines(repair))
        return more

    def in_two_steps(self) -> list[Lines]:
        """For two faults: search again from the repair that did most good."""
        if not self._better:
            return []
        first, left = min(self._better, key=lambda better: len(better[1]))
        # The second copy has no node in two places.
        trees = {x: rewritten(rewritten(t, done=first.changes)) for x, t in self._trees.items()}
        run = Observed(replace(self._program, trees=trees), left[0])
        passing = [case for case in self._exercise.cases if not any(case is c for c in left)]
        second = _Search(self._exercise, run, left, passing, self._deadline).whole(EARLY)
        return [tuple(dict.fromkeys(self._lines(first) + second[0]))] if second else []

    def _lines(self, repair: Repair) -> Lines:
        return tuple(self._program.quote(repair.function, number) for number in repair.lines)

    def _still_failing(self, repair: Repair) -> list[PublicCase] | None:
        """None if the repair does not mend the first failing case, or breaks one that passed."""
        altered = {node for old in repair.changes for node in self._run.around(old)}
        done = {node: copy for node, copy in self._guarded.items() if node not in altered}
        done |= {old: rewritten(new, guarded, self._guarded) for old, new in repair.changes.items()}
        try:
            code = compiled(rewritten(self._trees[repair.function], guarded, done))
        except (SyntaxError, ValueError):  # a `break` that has left its loop, say
            return None
        codes = {**self._codes, repair.function: code}
        if not self._passes(codes, self._failing[0]):
            return None
        for k, case in enumerate(self._passing):
            if not self._passes(codes, case):
                self._passing.insert(0, self._passing.pop(k))  # it may catch the next one too
                return None
        left = [case for case in self._failing[1:] if not self._passes(codes, case)]
        return None if left and process_time() > self._deadline else left

    def _passes(self, codes: Codes, case: PublicCase) -> bool:
        def call(arguments: list[Any]) -> Outcome:
            # A case's own arguments come first; `accept` may then ask for a far larger run.
            steps = self._steps_for(case) if arguments is case.arguments else inf
            return read_outcome(self._call(codes, arguments, steps))

        try:
            return not try_case(self._exercise, case, call).fault
        except (TypeError, ValueError):  # a result too odd to be read back
            return False

    def _steps_for(self, case: PublicCase) -> int:
        """Many edits make a loop endless. Allow a few times the steps that the original takes."""
        if id(case) not in self._steps:
            taken = count()
            outcome = self._call(self._codes, case.arguments, MOST_STEPS, lambda *_: next(taken))
            self._steps[id(case)] = 1000 + 5 * next(taken)
            if "error" in outcome:  # it took too few steps, or too many, to go by
                self._steps[id(case)] = 2000 if case is self._failing[0] else MOST_STEPS
        return self._steps[id(case)]

    def _call(self, codes: Codes, arguments: Any, steps: float, on_line: Any = None) -> Any:
        if (left := self._deadline - process_time()) <= 0:
            return {"error": "Stopped"}
        routine = self._program.instance(codes, np=np, **GUARDS)
        budget = Budget(min(left, LONGEST_TRIAL), steps)
        return call_routine(routine, arguments, None, budget, on_line)
