"""The answers that a kit or feedback gives away, and whether they could still earn points."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from itertools import product

from pgmgrade.collect.late import REVEALED, SOLVED, Deadlines, noted_times
from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import write_json
from pgmgrade.course.settings import ChapterSettings, LatePolicy
from pgmgrade.release.kit import given_away


@dataclass(frozen=True)
class Reveal:
    """`chapter` builds on `routine`, an exercise of `origin`, so the kit holds its solution."""

    chapter: str
    routine: str
    origin: str
    open_because: str  # why students may still need to answer it, or "" if they do not
    is_out: bool  # in the kit that they have

    def __str__(self) -> str:
        answer = f"the answer to {self.routine} of {self.origin}"
        why = f", which {self.open_because}" if self.open_because else ""
        if self.is_out and why:
            return f"Students already have, with {self.chapter}, {answer}{why}."
        return f"{self.chapter} reveals {answer}{why}."


def reveals(course: Course, in_kit: Mapping[str, ChapterSettings], whole: bool) -> list[Reveal]:
    """What a kit of these chapters reveals. The `whole` workbook may go out with no due dates."""
    quizzes = [course.chapter(name) for name in course.quizzes if name in in_kit]
    found = [
        (name, answer, origin.name)
        for name in in_kit
        for routine, owner in course.chapter(name).suppliers.items()
        for answer in owner.exercises
        if any(answer in statement.binds for statement in owner.program(routine))
        for origin in [owner, *(quiz for quiz in quizzes if answer in quiz.exercises)]
    ]
    taught = in_kit.keys() - course.quizzes
    undated = taught if whole and not any(in_kit[name].due for name in taught) else set()
    why = {
        name: "" if name in undated else _still_open(course, name, in_kit.get(name))
        for name in {origin for *_, origin in found}
    }
    out = given_away(course)
    # That students have an answer already is no excuse for a new quiz that asks for it.
    new = {quiz.name for quiz in quizzes if not course.settings.chapter(quiz.name).in_kit}
    return [
        Reveal(name, answer, origin, why[origin], answer in out and origin not in new)
        for name, answer, origin in dict.fromkeys(found)
    ]


def hints_elsewhere(
    course: Course, out: Collection[str], changed: Collection[str]
) -> Iterator[str]:
    """A sentence for each quiz whose exercises are also in a chapter that students have."""
    quizzes = course.quizzes
    for quiz, name in product(sorted(out), repeat=2):
        if quiz in quizzes and name not in quizzes and {quiz, name} & {*changed}:
            asked = course.chapter(quiz).exercises
            if both := ", ".join(x for x in course.chapter(name).exercises if x in asked):
                yield f"{quiz} asks for {both}. The course's kit has hints for that, in {name}."


@lru_cache(maxsize=64)
def why_open(course: Course, name: str) -> str:
    """Why students may still be working on a chapter, or "" if its time is up."""
    return _still_open(course, name, course.settings.chapter(name))


def shows_solutions(course: Course, name: str) -> bool:
    """Whether feedback pages show the worked solutions of problems that were answered wrongly.

    With no late policy, later work could always score. So they wait for `note_solutions`.
    """
    ends = course.settings.late.costs or name in noted_times(course, SOLVED)
    return ends and not why_open(course, name)


def note_solutions(course: Course, name: str) -> None:
    """A closed chapter's solutions go out with its feedback. Later work is held for a look."""
    if course.chapter(name).problems and not why_open(course, name):
        _note(course, SOLVED, [name])


def note_reveals(course: Course, found: Iterable[Reveal]) -> None:
    """Remember when a closed chapter's answers go out, so that later work is held for a look."""
    _note(course, REVEALED, [r.origin for r in found if not (r.open_because or r.is_out)])


def _note(course: Course, file: str, chapters: Collection[str]) -> None:
    """The first time is the one that counts."""
    if chapters:
        times = dict.fromkeys(chapters, datetime.now(UTC)) | noted_times(course, file)
        write_json(course.root / file, dict[str, datetime], times)


def _still_open(course: Course, name: str, settings: ChapterSettings | None) -> str:
    if settings is None:
        return "has not been released" if name in course.chapters else ""
    if settings.due is None:
        return "has no due date, and so can still earn points"
    window = _late_window(course.settings.late)
    ends = {"is not due until": settings.due}
    ends["still takes late work until"] = settings.due.astimezone(UTC) + window
    deadlines, as_saved = Deadlines(course, name), course.settings.chapter(name).due
    for student in course.students():
        if (due := deadlines.due(student)) and due != as_saved:
            ends[f"is still open to {student}, by an extension, until"] = due + window
    reasons = (
        f"{reason} {end.astimezone(course.settings.timezone):%Y-%m-%d %H:%M %Z}"
        for reason, end in ends.items()
        if end > datetime.now(UTC)
    )
    return next(reasons, "")


def _late_window(policy: LatePolicy) -> timedelta:
    """How long after a deadline work still scores. With no policy, the deadline is the end."""
    days = [] if policy.cutoff_days is None else [policy.cutoff_days]
    if policy.percent_per_day:
        days.append(math.ceil(100 / policy.percent_per_day) - 1)
    return max(timedelta(days=min(days, default=0)), timedelta(minutes=policy.grace_minutes))
