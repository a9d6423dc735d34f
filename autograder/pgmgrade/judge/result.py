"""The grade of one exercise or problem, with its feedback."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.render.card import GREEN, GREY, ORANGE, Block, Bullets, Card
from pgmlearn.render.view import View


class Finding(NamedTuple):
    """What a hidden test found of an answer, or `verify` of a suite or a problem."""

    subject: str
    holds: bool
    detail: str = ""  # for the suite's author alone: it may hold hidden values


@dataclass(frozen=True)
class Result:
    """Nothing in it is from a hidden call."""

    exercise: str
    fraction: float  # of the hidden tests that passed
    points: float
    max_points: float
    status: str  # a value of pgmlearn.checks.verdict.CheckStatus
    summary: str
    failed_tests: Sequence[str] = field(default_factory=list)
    mistake: str | None = None
    mistake_text: str = ""
    notes: Sequence[str] = field(default_factory=list)
    case_text: str = ""  # a public case that fails
    case_html: str = ""
    syntax_error: bool = False  # whether one may have cost it points
    behaviour: str = ""  # the same for unnamed answers that fail the public cases alike
    behaviour_text: str = ""
    # Of a problem, whose statement takes the place of the case:
    owner: str | None = None  # the id whose numbers the notebook showed
    solution: str = ""  # not for the student while it could still earn points
    doubt: str = ""  # why a person must give the mark, if one must
    right_for: Sequence[int] = field(default_factory=list)  # the versions that a wrong answer fits

    @property
    def is_problem(self) -> bool:
        return self.owner is not None

    @property
    def falls_short(self) -> bool:
        """Whether it was tried, and is not wholly right."""
        return self.fraction < 1 and self.status != CheckStatus.NOT_ATTEMPTED

    def out_of(self, most: float) -> Result:
        points = most if self.fraction == 1 else min(round(most * self.fraction, 2), most)
        return replace(self, points=points, max_points=most)

    @property
    def text(self) -> str:
        worth = f"{self.points:g} of {self.max_points:g} points"
        if self.is_problem and not self.max_points:
            worth = self.status
        return self._card(f"`{self.exercise}`: {worth}").text

    @property
    def html(self) -> str:
        """Without points: wherever this is shown, a person may have given others."""
        kind = "The problem" if self.is_problem else "The tests of"
        return self._card(f"{kind} `{self.exercise}`").html

    def _card(self, heading: str) -> Card:
        symbol, colour = ("○", GREY) if self.status == CheckStatus.NOT_ATTEMPTED else ("✗", ORANGE)
        if self.fraction == 1:
            symbol, colour = "✓", GREEN
        blocks: list[Block] = [*filter(None, [self.summary, self.mistake_text, *self.notes])]
        if self.failed_tests:
            blocks += ["Hidden tests that failed:", Bullets(self.failed_tests)]
        return Card(f"{symbol} {heading}", [*blocks, View(self.case_html, self.case_text)], colour)
