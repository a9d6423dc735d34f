"""Who was given which answer. A marker sees only a ticket's random name, and never whose it is."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import read_json, write_json
from pgmgrade.grading.marks import Mark
from pgmgrade.grading.records import Record

LONE_MARKER = "me"


@dataclass(frozen=True)
class Entry:
    """One mark, as a marker's page saves it."""

    share: Annotated[float, Field(ge=0, le=1)]
    comment: str  # for the student: `words`, and the rubric if that is public
    # A random name for each version of this mark, oldest first. No clock has to be right.
    versions: Annotated[list[str], Field(min_length=1)]
    words: str = ""
    ticks: list[str] = field(default_factory=list)

    def follows(self, other: Self) -> bool:
        """Whether this is that mark, or was made by changing it."""
        return other.versions[-1] in self.versions


@dataclass(frozen=True)
class Held:
    """What the gradebook holds for one answer, in terms that new points leave unchanged."""

    share: float | None
    comment: str
    look_again: bool = False
    has_extra: bool = False  # only to be shown: no marker changes extra credit

    @classmethod
    def of(cls, mark: Mark) -> Self:
        share = None if mark.manual is None else mark.manual / mark.points
        return cls(share, mark.comment, mark.look_again, bool(mark.extra))

    def agrees_with(self, other: Self) -> bool:
        if (self.comment, self.look_again) != (other.comment, other.look_again):
            return False
        if self.share is None or other.share is None:
            return self.share is other.share
        return math.isclose(self.share, other.share, abs_tol=1e-7)


@dataclass
class MarkingTicket:
    """One version of one answer, given to one marker."""

    student: str
    question: str
    marker: str
    submission: str  # this and `answer` are the record's digests when the ticket was made
    answer: str
    seen: Held  # then, or after `taken` went in. A mark may replace this and nothing else.
    taken: Entry | None = None

    def is_for(self, record: Record) -> bool:
        """Whether the answer that was last graded is the one that the marker saw."""
        same_file = record.submission == self.submission
        return same_file or record.answers.get(self.question) == self.answer


@dataclass
class Ledger:
    markers: list[str] = field(default_factory=lambda: [LONE_MARKER])
    tickets: dict[str, MarkingTicket] = field(default_factory=dict)  # oldest first


def folder(course: Course, chapter: str) -> Path:
    return course.root / "marking" / chapter


def read_ledger(course: Course, chapter: str) -> Ledger:
    return read_json(folder(course, chapter) / "ledger.json", Ledger) or Ledger()


def write_ledger(course: Course, chapter: str, ledger: Ledger) -> None:
    write_json(folder(course, chapter) / "ledger.json", Ledger, ledger)
