"""Diagnosis for feedback pages and the class report. None of it has any say in a score."""

import builtins
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

from pgmlearn.checks.calling import MAX_TEXT
from pgmlearn.checks.exercise import PublicExercise
from pgmlearn.checks.plain import encode
from pgmlearn.checks.verdict import MOST_LINES, CheckStatus, Clue, Verdict
from pgmlearn.files import digest

MOST_SECONDS, LEAST_SECONDS = 1.0, 0.05  # for reading the code of one answer
MOST_CLUES = 3
SHARE = 0.8  # of the time spent on scoring, which leaves room for the last search to overrun


class Allowance:
    """Scoring earns the time that reading code may spend, so that grading at most doubles."""

    def __init__(self) -> None:
        self._graded = self._spent = 0.0
        self._since: float | None = None

    @contextmanager
    def grading(self) -> Iterator[None]:
        self._since = perf_counter()
        try:
            yield
        finally:
            self._graded += perf_counter() - self._since
            self._since = None

    @contextmanager
    def spending(self) -> Iterator[float]:
        """Within `grading`: the seconds that one answer may take, or 0 if too few are left."""
        began = perf_counter()
        scoring = self._graded + began - (self._since or began) - self._spent
        left = SHARE * scoring - self._spent
        try:
            yield min(left, MOST_SECONDS) if left >= LEAST_SECONDS else 0.0
        finally:
            self._spent += perf_counter() - began


def for_worker(stored: dict[str, Any], name: str) -> dict[str, Any]:
    """One exercise of a chapter's stored checks: nothing that a student's kit does not hold."""
    exercise = {**stored["exercises"][name], "mistakes": [], "hints": []}
    provided = [*stored["provided"], *stored["exercises"]]
    return {**stored, "provided": provided, "exercises": {name: exercise}}


def read_clues(reply: Any) -> tuple[Clue, ...]:
    """The clues in a worker's reply. It is the student's, and may send anything."""
    try:
        clues = tuple(Clue("worker", text, tuple(lines)) for text, lines in reply)
    except (TypeError, ValueError):
        return ()
    texts = [text for clue in clues for text in (clue.text, *clue.lines)]
    short = len(clues) <= MOST_CLUES and all(len(clue.lines) <= MOST_LINES for clue in clues)
    return clues if short and all(isinstance(x, str) and len(x) <= MAX_TEXT for x in texts) else ()


def behaviour(exercise: PublicExercise, verdict: Verdict) -> dict[str, str]:
    """For an unnamed failure: a digest that answers share if they fail the public cases alike,
    and a description in our own words."""
    if verdict.mistake or not verdict.failing or verdict.status is CheckStatus.NOT_ATTEMPTED:
        return {}
    # Where several answers are right, what wrong ones share is the objection to them.
    seen = [
        t.fault and (t.fault[1] if exercise.accept or t.outcome.error else encode(t.got))
        for t in verdict.trials
    ]
    first = verdict.failing[0]
    raises = f", with {first.outcome.error}" if first.outcome.error in vars(builtins) else ""
    sentences = [f"The first public case to fail is “{first.case.note}”{raises}."]
    sentences += [clue.text for clue in verdict.clues if clue.method in ("relations", "contrast")]
    return {"behaviour": digest(_rounded(seen))[:16], "behaviour_text": " ".join(sentences)}


def _rounded(encoded: Any) -> Any:
    """To six digits, and without what only tells 3 from 3.0, or an integer array from floats."""
    match encoded:
        case dict():
            return {key: _rounded(part) for key, part in encoded.items() if key != "dtype"}
        case list():
            return [_rounded(part) for part in encoded]
    return float(f"{encoded:.6g}") + 0.0 if isinstance(encoded, int | float) else encoded
