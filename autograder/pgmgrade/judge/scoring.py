"""Grading a notebook: hidden tests decide the score, and public cases confirm and explain it."""

from __future__ import annotations

import builtins
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from nbformat import NotebookNode

from pgmgrade.chapter import stored
from pgmgrade.chapter.content import Chapter
from pgmgrade.judge import clues
from pgmgrade.judge.comparison import Comparison
from pgmgrade.judge.hidden import RunTests, T, TestResult, with_suite
from pgmgrade.judge.result import Result
from pgmgrade.judge.submission import Reading, Submission
from pgmgrade.sandbox import confine
from pgmgrade.sandbox.launch import Launcher
from pgmgrade.sandbox.limits import GraderFault, JudgeOptions
from pgmgrade.sandbox.runner import Job, Runner
from pgmlearn import supplied as supplied_routines
from pgmlearn.checks.calling import Outcome
from pgmlearn.checks.checking import BORROWED, diagnose
from pgmlearn.checks.exercise import PublicChapter, public_chapter
from pgmlearn.checks.verdict import Call, Status, Verdict, stray_global, try_cases
from pgmlearn.render.card import as_html, as_text
from pgmlearn.workbook.verdicts import HEADINGS, case_blocks

__all__ = ["GraderFault", "Judge", "JudgeOptions", "Result"]

PUBLIC_SHARE = 0.5  # of an exercise's time limit, for the public cases
PUBLIC_FAILURE = TestResult("It is right on the public cases, which `check` runs.", passed=False)


@dataclass(frozen=True)
class Attempt:
    """One reading of an answer, against the hidden tests."""

    program: Reading
    tests: list[TestResult]
    errors: frozenset[str]  # classes of exception, as the worker reports them
    stopped: str
    seconds: float

    @property
    def fraction(self) -> float:
        if "OffLimits" in self.errors:
            return 0.0
        return sum(test.passed for test in self.tests) / len(self.tests)


class Judge:
    """Grades notebooks of one chapter. It keeps a warm fork server, so reuse it, and close it."""

    def __init__(
        self, chapter: Chapter, settings: JudgeOptions, supplied: Mapping[str, str] | None = None
    ) -> None:
        if settings.confined:
            for what, present, advice in confine.diagnose():
                if not present:
                    raise GraderFault(f"Code cannot be confined here: it needs {what}. {advice}")
        self.chapter, self.settings, self._supplied = chapter, settings, dict(supplied or {})
        self._sound: set[str] = set()
        self._allowance = clues.Allowance()
        self._launcher = Launcher(replace(settings, data=chapter.data))

    def __enter__(self) -> Judge:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._launcher.close()

    def grade(self, notebook: NotebookNode, only: str | None = None) -> dict[str, Result]:
        """Score each exercise, or `only` one. Raises GraderFault rather than blame the student."""
        submission = Submission(self.chapter, notebook)

        def work(run: RunTests) -> dict[str, Result]:
            results: dict[str, Result] = {}
            cells: dict[str, int] = {}
            for name in [only] if only else self.chapter.exercises:
                results[name] = self._grade(name, submission, run, results, cells)
            return results

        with self._allowance.grading():
            return self.with_tests(work)

    def with_tests(self, work: Callable[[RunTests], T]) -> T:
        """Let `work` run any exercise's hidden tests: the suite's, and those that are derived."""
        derived = self._comparisons

        def with_derived(written: RunTests) -> T:
            def run(name: str, call: Call, until_failure: bool = False) -> list[TestResult]:
                compared = derived[name].run(call) if name in derived else []
                return [*compared, *written(name, call, until_failure)]

            return work(run)

        return with_suite(self.chapter, self.settings.seed, with_derived)

    @cached_property
    def _comparisons(self) -> dict[str, Comparison]:
        chapter, seed = self.chapter, self.settings.seed
        return {
            name: Comparison(chapter, self.public.exercises[name], seed, self._supplied)
            for name in chapter.suite.drawn
        }

    def try_answer(self, name: str, answer: str | None = None) -> Attempt:
        """Test an answer (by default the teaching solution), with the details that authors need."""
        program = Reading(0, tuple(self.chapter.program(name, answer)))
        return self.with_tests(lambda run: self._test(name, program, run))

    def try_public(self, name: str, program: Reading) -> tuple[Verdict, list[Outcome]]:
        """The public check, in a worker that has seen nothing hidden, and any errors in loading."""
        with self._runner(name, program, PUBLIC_SHARE) as runner:
            return diagnose(self._with_mistakes.exercises[name], runner.call), runner.load_errors

    @cached_property
    def public(self) -> PublicChapter:
        """The public cases. A right answer needs no more."""
        return public_chapter(self._stored)

    @cached_property
    def _with_mistakes(self) -> PublicChapter:
        return public_chapter(self._built(stored.checks))

    @cached_property
    def _stored(self) -> dict[str, Any]:
        return self._built(stored.without_mistakes)

    def _built(self, build: Callable[[Chapter], dict[str, Any]]) -> dict[str, Any]:
        with supplied_routines.using(self._supplied):
            return json.loads(json.dumps(build(self.chapter)))

    def _grade(
        self,
        name: str,
        submission: Submission,
        run: RunTests,
        earlier: Mapping[str, Result],
        cells: dict[str, int],
    ) -> Result:
        programs = submission.programs(name, cells)
        if not programs:
            if error := submission.syntax_error([name]):
                summary = _syntax_sentence("Its cell", error)
                return self._result(name, 0, Status.CRASHED, summary, syntax_error=True)
            return self._result(name, 0, Status.NOT_ATTEMPTED, "Not attempted.")
        swapped = [p for p in submission.programs(name, cells, borrow=True) if p.borrowed]
        faulty = any(earlier[x].fraction < 1 for p in swapped for x in p.borrowed if x in earlier)
        best = self._best(name, swapped + programs if faulty else programs + swapped, run)
        notes = []
        if best.program.borrowed:
            # A routine that passes gives what its stand-in gives, so it goes unmentioned.
            short = [
                x for x in best.program.borrowed if x not in earlier or earlier[x].fraction < 1
            ]
            used = ", ".join(f"`{x}`" for x in short or best.program.borrowed)
            notes.append(f"Graded with the teaching solution of {used} in place of yours.")
        cells[name] = best.program.cell
        if len({program.cell for program in programs}) > 1:
            notes.append("Your notebook defines this routine more than once; the best one counts.")
        if best.fraction == 1:
            summary = f"All {len(best.tests)} hidden tests pass."
            return self._result(name, 1, Status.PASSED, summary, notes=notes)
        self._confirm_sound(name, run)
        if error := submission.syntax_error(best.program.reads - set(self.chapter.exercises)):
            notes.append(_syntax_sentence("A cell that it depends on", error))
        broken = error or submission.syntax_error([name])
        return replace(self._explain(name, best, notes), syntax_error=bool(broken))

    def _best(self, name: str, programs: list[Reading], run: RunTests) -> Attempt:
        """The attempt with the highest score, and of those the first."""
        attempts = []
        for program in programs:
            attempt = self._test(name, program, run)
            # Whatever the hidden tests overlook, code that `check` shows to be wrong is not right.
            if attempt.fraction == 1 and not self._passes_public(name, program):
                attempt = replace(attempt, tests=[*attempt.tests, PUBLIC_FAILURE])
            attempts.append(attempt)
            if attempt.fraction == 1:
                break
        return max(attempts, key=lambda attempt: attempt.fraction)

    def _passes_public(self, name: str, program: Reading) -> bool:
        """A point hangs on this, so these small cases get as long as the hidden ones had."""
        with self._runner(name, program) as runner:
            return try_cases(self.public.exercises[name], runner.call).status is Status.PASSED

    def _test(self, name: str, program: Reading, run: RunTests) -> Attempt:
        errors: set[str] = set()
        with self._runner(name, program) as runner:

            def call(arguments: list[Any]) -> Outcome:
                outcome = runner.call(arguments)
                errors.add(outcome.error)
                return outcome

            tests = run(name, call)
        return Attempt(program, tests, frozenset(errors), runner.stopped, runner.spent)

    def _confirm_sound(self, name: str, run: RunTests) -> None:
        """Before any points are lost, see that the teaching solution would have kept them."""
        if name not in self._sound:
            attempt = self._best(name, [Reading(0, tuple(self.chapter.program(name)))], run)
            if attempt.fraction < 1:
                failed = next((t.description for t in attempt.tests if not t.passed), "")
                raise GraderFault(
                    f"The teaching solution of {name} fails its own suite ({failed}) "
                    f"Run `pgmgrade verify {self.chapter.name}` for the details."
                )
            self._sound.add(name)

    def _runner(self, name: str, program: Reading, share: float = 1.0) -> Runner:
        exercise = self.chapter.exercises[name]
        forbids, allows = stored.rules(self.chapter, exercise, list(self._supplied))
        allows += [f"{BORROWED}.{need}" for need in program.borrowed]
        borrowed = {need: self.chapter.module(need) for need in program.borrowed}
        rules = [forbids, allows] if forbids else None
        job = Job(name, program.statements, borrowed, self._supplied, rules)
        seconds = self.settings.seconds * exercise.time_factor * share
        return Runner(self._launcher, self.settings, job, seconds)

    def _explain(self, name: str, attempt: Attempt, notes: list[str]) -> Result:
        exercise, program = self.public.exercises[name], attempt.program
        verdict, load_errors = self.try_public(name, program)
        errors = [*load_errors, *([verdict.trial.outcome] if verdict.trial else [])]
        if verdict.status is not Status.PASSED:
            verdict = stray_global(exercise, dict.fromkeys(program.variables(name))) or verdict
        if any(outcome.error == "ReferenceHidden" for outcome in errors):
            verdict = Verdict(Status.OFF_LIMITS, "It imports the reference, which is off limits.")
        elif "OffLimits" in attempt.errors and verdict.status is not Status.OFF_LIMITS:
            verdict = Verdict(Status.OFF_LIMITS, "It makes a call that the exercise rules out.")
        elif attempt.stopped and verdict.status in (Status.PASSED, Status.STOPPED):
            verdict = Verdict(Status.STOPPED, f"Your routine {attempt.stopped}.", verdict.trial)
        elif verdict.status is Status.PASSED:
            raised = sorted(error for error in attempt.errors if error in vars(builtins))
            crash = f", where it raises {raised[0]}" if raised else ""
            verdict = Verdict(Status.WRONG, f"It passes the public cases but not others{crash}.")
        details: dict[str, Any] = clues.behaviour(exercise, verdict)
        if not program.borrowed:  # after a swap, the worker's words could quote a solution
            blocks = case_blocks(exercise, self._with_code_read(name, program, verdict))
            details |= {"case_text": as_text(blocks), "case_html": as_html(blocks)}
            notes += [
                f"Code that it depends on failed at {o.line} ({o.error}: {o.message})"
                for o in load_errors[:3]
            ]
        if verdict.mistake:
            details |= {"mistake": verdict.mistake, "mistake_text": verdict.message}
        elif not program.borrowed:
            notes.insert(0, verdict.message)
        passed = sum(test.passed for test in attempt.tests) if attempt.fraction else 0
        summary = (
            f"It {HEADINGS[verdict.status][1]}: {passed} of {len(attempt.tests)} hidden tests pass."
        )
        failed = list(dict.fromkeys(test.description for test in attempt.tests if not test.passed))
        return self._result(
            name,
            attempt.fraction,
            verdict.status,
            summary,
            failed_tests=failed,
            notes=notes,
            **details,
        )

    def _with_code_read(self, name: str, program: Reading, verdict: Verdict) -> Verdict:
        """Add the clues that `check` finds in the code. A worker of its own looks for them."""
        if verdict.mistake or not (verdict.trial and verdict.failing):
            return verdict
        with self._allowance.spending() as seconds:
            if not seconds:
                return verdict
            with self._runner(name, program) as runner:
                reply = runner.read_code(
                    clues.for_worker(self._stored, name), verdict.status, seconds
                )
        return replace(verdict, clues=(*clues.read_clues(reply), *verdict.clues))

    def _result(
        self, name: str, fraction: float, status: Status, summary: str, **details: Any
    ) -> Result:
        result = Result(name, float(fraction), 0, 0, str(status), summary, **details)
        return result.out_of(self.chapter.points[name])


def _syntax_sentence(subject: str, error: SyntaxError) -> str:
    place = f" on line {error.lineno}" if error.lineno else ""
    return f"{subject} has a syntax error{place}: {error.msg[:200]}."
