"""Mutation testing: the single edits of a teaching solution that its suite fails to notice.

The code that runs is the author's own, so it runs in this process, under a budget.
"""

import __future__

import ast
import gc
import json
import sys
import time
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import psutil

from pgmgrade.chapter.content import Chapter
from pgmgrade.judge.scoring import Judge
from pgmlearn.checks.budget import Budget
from pgmlearn.checks.calling import Outcome, caller
from pgmlearn.checks.edits import Edit, edits
from pgmlearn.checks.exercise import PublicExercise
from pgmlearn.checks.verdict import Call, try_case
from pgmlearn.errors import PgmError
from pgmlearn.formats.text import read_text

LACKS = {
    "comparison": "has values on the boundary",
    "axis": "has a shape on which the axis matters",
    "dropped part": "needs the part that is gone",
    "dropped statement": "needs this line",
}
RECORD = "equivalent.toml"
SLACK = 5  # a mutant's call may take this many times as long as the solution's public cases
LEAST_SECONDS = 0.05
SPARE_BYTES = 2**30


@dataclass(frozen=True)
class Survivor:
    """A mutant that passes the public cases."""

    line: str  # as it reads after the edit; this is its name in the record
    original: str
    full_marks: bool  # whether it passes the hidden tests too
    kind: str = field(compare=False)

    def __str__(self) -> str:
        outcome = "gets full marks" if self.full_marks else "loses marks, yet passes `check`"
        cases = "No case" if self.full_marks else "No public case"
        lack = LACKS.get(self.kind, "tells the two apart")
        edited = "(left out)" if self.line.startswith("#") else self.line
        return f"this version {outcome}. {cases} {lack}.\nyours: {self.original}\nthis:  {edited}"


def survivors(judge: Judge, name: str) -> list[Survivor]:
    """Try every mutant of one solution."""
    chapter, exercise = judge.chapter, judge.public.exercises[name]
    solution, hidden_seconds = chapter.definition(name), judge.time_limit(name)

    def work() -> list[Survivor]:
        namespace = chapter.namespace(name)
        began = time.process_time()
        if not _passes(exercise, _caller(namespace[name], hidden_seconds)):
            return []  # a fault that `verify` reports in its own words
        public_seconds = LEAST_SECONDS + SLACK * (time.process_time() - began)
        found = []
        for edit in filter(_is_repeatable, edits(solution)):
            mutant = _compiled(edit.apply(), namespace)
            if mutant and _passes(exercise, _caller(mutant, public_seconds)):
                call = _caller(mutant, hidden_seconds)
                full_marks = all(
                    x.holds for x in judge.tests.run(exercise, call, until_failure=True)
                )
                found.append(Survivor(*_lines(solution, edit), full_marks, edit.kind))
        return [survivor for survivor in dict.fromkeys(found) if survivor.line != survivor.original]

    with chapter.running(), _little_memory(), _short_collections():
        return judge.tests.during(work)


def unexplained(judge: Judge, name: str) -> list[Survivor]:
    """The survivors that are not on record as right, or that the hidden tests show to be wrong."""
    right = equivalents(judge.chapter, name)
    return [s for s in survivors(judge, name) if not (s.full_marks and s.line in right)]


def advice(name: str, survivor: Survivor) -> str:
    """What to do about survivors, with one of them as the example."""
    if_wrong = (
        "\nEach note is a small edit of a solution that the cases do not catch.\n"
        "If it is wrong, draw inputs that show it, or add a public case such as\n"
        '    cases=[Case("a tie", ARGUMENTS)]'
    )
    return if_wrong + survivor.full_marks * (
        f"\nIf it is right too, say why in {RECORD} in the chapter's folder:\n"
        f'    [{name}]\n    "The reason" = [{json.dumps(survivor.line, ensure_ascii=False)}]'
    )


def equivalents(chapter: Chapter, name: str) -> set[str]:
    """The edited lines that the author has recorded as right, each under its reason."""
    file = chapter.suite.folder / RECORD
    try:
        record = tomllib.loads(read_text(file)) if file.is_file() else {}
        return {line for lines in record.get(name, {}).values() for line in lines}
    except (ValueError, TypeError, AttributeError) as error:
        raise PgmError(f'{file} should hold `"reason" = [lines]` by [routine]: {error}') from None


def _is_repeatable(edit: Edit) -> bool:
    """Given `where` without `out`, NumPy returns whatever lay in memory, which may be right."""
    keywords = {keyword.arg for keyword in getattr(edit.new, "keywords", [])}
    return "where" not in keywords or "out" in keywords


def _passes(exercise: PublicExercise, call: Call) -> bool:
    """The public check, one case at a time: most mutants fail the first."""
    return not any(try_case(exercise, case, call).fault for case in exercise.cases)


def _compiled(function: ast.FunctionDef, namespace: dict[str, Any]) -> Callable[..., Any] | None:
    scope = dict(namespace)
    flags = __future__.annotations.compiler_flag
    try:
        exec(compile(ast.Module([function], []), "<mutant>", "exec", flags), scope)
    except SyntaxError:
        return None
    return scope[function.name]


def _lines(solution: ast.FunctionDef, edit: Edit) -> tuple[str, str]:
    """The line that an edit changes, after and before, in a layout that comments do not affect."""
    pairs = zip(*(ast.unparse(f).splitlines() for f in (edit.apply(), solution)), strict=False)
    new, old = next(((a.strip(), b.strip()) for a, b in pairs if a != b), ("", ""))
    return f"# {old}" if isinstance(edit.new, ast.Pass) else new, old


def _caller(routine: Callable[..., Any], seconds: float) -> Call:
    """Calls that may each take so much processor time. Once one is stopped, so are the rest."""
    limited, stopped = caller(routine, budget=Budget(seconds)), False

    def call(arguments: list[Any]) -> Outcome:
        nonlocal stopped
        outcome = Outcome(error="Stopped") if stopped else limited(arguments)
        stopped = outcome.error == "Stopped"
        return outcome

    return call


@contextmanager
def _short_collections() -> Iterator[None]:
    """Collecting a large process's garbage can take longer than a mutant's whole budget."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@contextmanager
def _little_memory() -> Iterator[None]:
    """Turn a huge allocation into a MemoryError, on Linux."""
    if sys.platform != "linux":
        yield
        return
    import resource

    before = soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(
            resource.RLIMIT_AS, (psutil.Process().memory_info().vms + SPARE_BYTES, hard)
        )
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, before)
