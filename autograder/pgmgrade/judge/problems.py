"""Marking a notebook's problems, on the numbers that it showed. No code of the student's runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from nbformat import NotebookNode

from pgmgrade.chapter.content import Chapter, cell_points
from pgmgrade.judge.result import Result
from pgmgrade.notebook.markup import course_html
from pgmgrade.notebook.roles import grade_id
from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.problems.cells import (
    PUBLIC_SEED,
    STUDENT_ID,
    Ticket,
    answered_in,
    as_id,
    number_for,
    typed_in,
)
from pgmlearn.problems.versions import Key, ProblemText, Unreadable, Version
from pgmlearn.problems.writing import Problem


class Issued(NamedTuple):
    """What is kept of a statement that went out."""

    options: int
    key: Key
    is_suspect: bool = False  # others' keys were corrected when this one could not be drawn again


Released = dict[str, Issued]
"""What one version has been, by its statements' digests, the latest last."""


@dataclass(frozen=True)
class Numbers:
    """Where a chapter's versions come from, and what has been handed out of each problem."""

    seed: str = field(default=PUBLIC_SEED, repr=False)
    released: Mapping[str, list[Released]] = field(default_factory=dict)


def chapter_seed(secret: int, chapter: str) -> str:
    """What a course draws a chapter's problems from."""
    return f"{secret} {chapter}"


def mark_problems(
    chapter: Chapter,
    notebook: NotebookNode,
    tickets: Mapping[str, Ticket],
    numbers: Numbers,
    student: str,
) -> dict[str, Result]:
    """Where outputs were cleared, the numbers are those of the typed id, or else of `student`."""
    points, results = cell_points(chapter.source), {}
    owner = as_id(typed_answer(notebook, STUDENT_ID) or student)
    for name, problem in chapter.problems.items():
        ticket = tickets.get(name, Ticket(name, "", owner))
        counted, *rest = _all_typed(notebook, name) or [""]
        result = _mark(problem, counted, ticket, numbers)
        others = (_mark(problem, typed, ticket, numbers) for typed in rest)
        if not result.fraction and any(other.fraction for other in others):
            result = replace(result, doubt=f"{name} has differing answers in several cells.")
        results[name] = result.out_of(points[f"test_{name}"])
    return results


def typed_answer(notebook: NotebookNode, name: str) -> str:
    """What is in the answer's own cell or, if that is blank, in the last cell that answers it."""
    return next(iter(_all_typed(notebook, name)), "")


def _all_typed(notebook: NotebookNode, name: str) -> list[str]:
    cells = [c for c in notebook.cells if (answered_in(c.source) or grade_id(c)) == name]
    cells.sort(key=lambda cell: grade_id(cell) == name)
    return list(dict.fromkeys(filter(None, (typed_in(cell.source) for cell in reversed(cells)))))


def _mark(problem: Problem, typed: str, ticket: Ticket, numbers: Numbers) -> Result:
    result = Result(problem.name, 0.0, 0, 0, CheckStatus.WRONG, "", owner=ticket.owner)
    number = number_for(ticket.owner, problem.name)
    everyone = numbers.released.get(problem.name, [])
    editions = editions_of(problem, numbers, number)
    shown = ticket.digest if ticket.digest in editions else [*editions][-1]
    version = editions[shown]
    text = version.statement.text
    result = replace(result, case_text=text, case_html=course_html(text), solution=version.worked)
    if not typed:
        return replace(result, status=CheckStatus.NOT_ATTEMPTED, summary="Not attempted.")
    if ticket.digest and ticket.digest not in editions:
        note = "The notebook showed numbers that are not from this edition of the chapter."
        result = replace(result, notes=[note])
    if version.is_mentioned_in(typed):
        result = replace(result, doubt=f"{problem.name} has the right answer among other words.")
    elif not version.solution and everyone and _is_suspect(problem, numbers, number, shown):
        doubt = f"{problem.name} was corrected, and these numbers can no longer be drawn."
        result = replace(result, doubt=doubt)
    try:
        value = version.read(typed)
    except Unreadable as error:
        return replace(result, status=CheckStatus.WRONG_FORM, summary=f"It cannot be read. {error}")
    given = version.statement.written(value)
    # A number may have been worked out before a new kit came. A letter would be a second guess.
    keys = [version.key]
    if not version.statement.options:
        keys += [other.key for other in editions.values() if not other.statement.options]
    if any(key.accepts(value) for key in keys):
        summary = f"{given} is right."
        return replace(result, fraction=1.0, status=CheckStatus.PASSED, summary=summary, doubt="")
    result = replace(result, summary=f"{given} is not right.")
    latest = [*editions.values()][-1]
    if latest.statement.options and latest.key.accepts(value):
        return replace(result, doubt=f"{problem.name} has been given new words and a new answer.")
    if mistake := version.mistake(value):
        named = replace(result, mistake=mistake.name, mistake_text=mistake.text)
        return replace(named, status=CheckStatus.MISTAKE)
    fits = (any(issued.key.accepts(value) for issued in other.values()) for other in everyone)
    return replace(result, right_for=[other for other, fit in enumerate(fits) if fit])


def _is_suspect(problem: Problem, numbers: Numbers, number: int, shown: str) -> bool:
    """Of a statement that is no longer drawn. The correction may not have been released yet."""
    everyone = numbers.released[problem.name]
    released = everyone[number]
    if shown not in released:
        return False
    versions = (problem.version(numbers.seed, each) for each in range(len(everyone)))
    return released[shown].is_suspect or (shown == [*released][-1] and corrects(versions, everyone))


def corrects(versions: Iterable[Version], everyone: Iterable[Released]) -> bool:
    """Whether a problem now has another answer for a statement than was last released."""
    for version, released in zip(versions, everyone, strict=True):
        issued = released.get(version.statement.digest)
        if issued and not version.key.accepts(issued.key.answer):
            return True
    return False


def editions_of(problem: Problem, numbers: Numbers, number: int) -> dict[str, Version]:
    """By digest. For a statement that has not changed, a corrected answer replaces the old one."""
    earlier = {
        digest: Version(ProblemText("This problem has been changed since.", options), key, (), "")
        for each in numbers.released.get(problem.name, [])[number:][:1]
        for digest, (options, key, _) in each.items()
    }
    present = problem.version(numbers.seed, number)
    now = {present.statement.digest: present}
    if earlier.keys() - now.keys():
        now = {v.statement.digest: v for v in problem.near(numbers.seed, number)} | now
    return {digest: now.get(digest, version) for digest, version in earlier.items()} or now
