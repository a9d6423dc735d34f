"""Sharing a chapter's unmarked answers among the markers. What a marker has, they keep."""

import re
import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.grading.final import TO_GRADE, grades
from pgmgrade.grading.records import read_record
from pgmgrade.marking.ledger import Held, Ledger, MarkingTicket, read_ledger, write_ledger
from pgmgrade.marking.page import write_page
from pgmgrade.marking.questions import questions
from pgmlearn.errors import PgmError
from pgmlearn.formats.labels import folded
from pgmlearn.wording import counted

Answer = tuple[str, str]  # question, student
NEXT_STEP = (
    "Each marker opens their page in a browser, and saves a file of marks from it. Take those in "
    "with `pgmgrade mark FILE...`.\nThe pages hold model answers, so keep them from students."
)


@dataclass(frozen=True)
class Share:
    marker: str
    page: Path
    tickets: dict[str, MarkingTicket]

    @property
    def to_mark(self) -> int:
        return sum(ticket.taken is None for ticket in self.tickets.values())


def marker_names(words: Iterable[str]) -> list[str]:
    """Names separated by commas. Each becomes part of a file's name, so its case is dropped."""
    names = [folded(name) for word in words for name in word.split(",") if name.strip()]
    for name in names:
        if not re.fullmatch(r"\w[\w .'-]{0,39}", name):
            raise PgmError(f"A marker's name is up to 40 letters and digits, so not {name!r}.")
    return list(dict.fromkeys(names))


def share_chapters(course: Course, chapters: Sequence[str], markers: Sequence[str]) -> list[str]:
    """Share out each chapter, and tell what there is to mark."""
    lines, to_mark = [], 0
    for name in chapters:
        if not questions(Assignment(course, name)):
            example = next(iter(course.chapter(name).questions), None)
            hint = f" To give some: `pgmgrade release {name} --points {example}=2`."
            lines.append(f"{name}: no written question has points.{hint if example else ''}")
            continue
        shares = share_out(course, name, markers)
        to_mark += (count := sum(share.to_mark for share in shares))
        lines.append(f"{name}: {counted(count, 'answer')} to mark.")
        lines += [
            f"  {share.to_mark:4} of {len(share.tickets):<4} {share.page}" for share in shares
        ]
        if waiting := sum(grade.status in TO_GRADE for grade in grades(course, name)):
            lines.append(f"  Waiting for `pgmgrade grade`: {counted(waiting, 'notebook')}.")
    return [*lines, NEXT_STEP] if to_mark else lines


def share_out(course: Course, chapter: str, markers: Sequence[str] = ()) -> list[Share]:
    """Write a page for each marker who has any answers. By default the markers are the last ones.

    Answers that are unmarked, and that none of these markers has, go to those who have fewest.
    """
    asked, ledger = questions(Assignment(course, chapter)), read_ledger(course, chapter)
    ledger.markers = list(markers) or ledger.markers
    kept, free = _sorted_out(course, chapter, asked, ledger)
    if not kept and not free:
        return []
    load = Counter(ticket.marker for ticket in kept.values())
    for ticket, marker in zip(free, _dealt(len(free), ledger.markers, load), strict=True):
        ticket.marker, name = marker, secrets.token_hex(6)
        kept[name] = ledger.tickets[name] = ticket
    write_ledger(course, chapter, ledger)  # first, so that no page has a ticket that is unknown
    shares = []
    for marker in ledger.markers:
        if own := {name: kept[name] for name in sorted(kept) if kept[name].marker == marker}:
            shares.append(Share(marker, write_page(course, chapter, marker, asked, own), own))
    return shares


def _sorted_out(
    course: Course, chapter: str, asked: Collection[str], ledger: Ledger
) -> tuple[dict[str, MarkingTicket], list[MarkingTicket]]:
    """The markers' tickets that still hold, and new ones, question by question, for the rest."""
    issued: dict[Answer, dict[str, MarkingTicket]] = defaultdict(dict)
    for name, ticket in ledger.tickets.items():
        if ticket.marker in ledger.markers:
            issued[ticket.question, ticket.student][name] = ticket
    graded = [
        (grade.student.id, grade.marks, record)
        for grade in grades(course, chapter)
        if grade.marks and (record := read_record(course.record(grade.student.id, chapter)))
    ]
    secrets.SystemRandom().shuffle(graded)  # or a share would be a stretch of the class list
    kept, free = {}, []
    for question in asked:
        for student, marks, record in graded:
            now = Held.of(marks[question])
            holding = [
                name
                for name, ticket in issued[question, student].items()
                if ticket.is_for(record) and ticket.seen.agrees_with(now)
                if ticket.taken or marks[question].awaiting
            ]
            if holding:
                kept[holding[-1]] = ledger.tickets[holding[-1]]
            elif marks[question].awaiting:
                answer = record.answers[question]
                free.append(MarkingTicket(student, question, "", record.submission, answer, now))
    return kept, free


def _dealt(count: int, markers: list[str], load: Counter[str]) -> Iterator[str]:
    """A marker for each of `count` answers. They come in runs, so each gets few questions."""
    more: Counter[str] = Counter()
    for _ in range(count):
        more[min(markers, key=lambda marker: load[marker] + more[marker])] += 1
    return more.elements()
