"""Deadlines, extensions and the share of a score that lateness costs."""

import glob
import math
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path

from nbgrader.api import Assignment, SubmittedAssignment

from pgmgrade.course.assignment import chosen_points
from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import read_json
from pgmgrade.course.register import Register
from pgmgrade.lms.dates import due_date
from pgmgrade.lms.exchange import TIMESTAMP, read_timestamp
from pgmgrade.lms.naming import Timing
from pgmgrade.lms.people import squashed
from pgmlearn.errors import PgmError
from pgmlearn.formats.tables.records import Records
from pgmlearn.wording import counted

EXTENSIONS = "extensions.csv"
TIMING = "timing.json"  # beside a submitted notebook, for all that a timestamp cannot say
LATE_MARK = "late.txt"  # in its place in a course of format 1: "late", with no time
GRANTED = "extension.txt"  # under handed_in/, for an extension that Moodle's worksheet shows
REVEALED = "records/revealed.json"  # by chapter, when a kit gave away answers after it closed
SOLVED = "records/solved.json"  # by chapter, when its problems' worked solutions were returned

ON_TIME, MOMENT, DAY = timedelta(), timedelta(seconds=1), timedelta(days=1)
FOR_EVER = 10_000 * DAY


@dataclass(frozen=True)
class Lateness:
    """`days` counts each day begun, and `share` is the part of the score that is lost.

    With a `doubt` they are a guess, and the score is not final. It says why, and what to do.
    """

    time: datetime | None = None
    days: int = 0
    share: float = 0.0
    doubt: str = ""

    @property
    def note(self) -> str:
        if not self.days:
            return ""
        if self.time is None:
            return f"late, counted as {counted(self.days, 'day')}"
        return f"{counted(self.days, 'day')} late"


class Deadlines:
    """One chapter's due date, with the extensions granted to single students."""

    def __init__(self, course: Course, chapter: str) -> None:
        self.course, self.chapter = course, chapter
        self.revealed = noted_times(course, REVEALED).get(chapter)
        self.solved = noted_times(course, SOLVED).get(chapter)
        self.extended = _read_extensions(course).get(chapter, {})
        for path in course.root.glob(f"handed_in/*/{glob.escape(chapter)}/{GRANTED}"):
            if granted := read_timestamp(path):
                student = path.parent.parent.name
                self.extended[student] = max(granted, self.extended.get(student, granted))
        with course.gradebook() as gradebook:  # nbgrader's extensions are added to the due date
            rows = gradebook.db.query(SubmittedAssignment.student_id, SubmittedAssignment.extension)
            rows = rows.join(Assignment).filter(Assignment.name == chapter)
            self.added = {student: extension for student, extension in rows if extension}

    def due(self, student: str) -> datetime | None:
        """The student's own deadline."""
        due = self.course.settings.chapter(self.chapter).due
        dates = [self.extended[student]] if student in self.extended else []
        if due is not None:
            dates.append(due.astimezone(UTC) + self.added.get(student, timedelta()))
        return max(dates, default=None)

    def lateness(self, student: str) -> Lateness:
        """How late the notebook under submitted/ is."""
        return self.judge(student, read_timing(self.course.submitted(student, self.chapter).parent))

    def judge(self, student: str, timing: Timing) -> Lateness:
        """The likeliest reading, which is in doubt if another would cost a different share."""
        zone = self.course.settings.timezone
        if timing.time and timing.read_in not in ("", zone.key):  # the course's zone was corrected
            timing = replace(timing, time=timing.time.replace(tzinfo=zone))
        delay, others, why = self._delays(student, timing)
        days, share = self._cost(delay)
        if timing.draft:
            why = "It is a draft that was never submitted"
        elif all(self._cost(other)[1] == share for other in others):
            why = ""
        if not why and share < 1:
            why = self._after_answers(timing)
        # A time that the system's own count overrules is not shown.
        is_shown = timing.time and all(self._cost(other)[0] == days for other in others[:1])
        time = timing.time.astimezone(UTC) if timing.time and is_shown else None
        if not why or timing.accepted == days:
            return Lateness(time, days, share)
        guess = f"{counted(days, 'day')} late" if days else "on time"
        step = f"pgmgrade collect {self.chapter} --accept-guesses"
        return Lateness(time, days, share, f"{why}. To count it as {guess}, run `{step}`.")

    def _after_answers(self, timing: Timing) -> str:
        """Which answers were out by the time that the work came, if any that carry points were."""
        time = timing.time or (None if timing.late is False else timing.collected)
        if self.revealed and time and time > self.revealed:
            came = "It came" if timing.time else "It has no time, and was collected"
            return f"{came} after a later chapter's kit gave away some of its answers"
        time = timing.time or timing.collected  # it was not there to be returned
        if self.solved and time and time > self.solved and self._problems_count:
            return "It came after the worked solutions of its problems were returned"
        return ""

    @cached_property
    def _problems_count(self) -> bool:
        chapter, chosen = self.course.chapter(self.chapter), self.course.settings.chapter
        points = chosen_points(chapter.source, chosen(self.chapter), self.chapter)
        return any(points[f"test_{name}"] for name in chapter.problems)

    def _delays(self, student: str, timing: Timing) -> tuple[timedelta, list[timedelta], str]:
        """The likeliest delay, the others that are possible, and why it is not known."""
        due, usual = self.due(student), self.course.settings.chapter(self.chapter).due

        def delay(time: datetime | None) -> timedelta:
            return time.astimezone(UTC) - due.astimezone(UTC) if time and due else ON_TIME

        shown = delay(timing.time)
        if timing.stated:
            why = "Moodle's status and its time disagree: its time zone or due date is another"
            return delay(timing.stated), [shown] if timing.time else [], why
        if timing.time:
            others = [shown, shown - DAY, shown + DAY] if timing.zone and due else []
            return shown, others, f"Its receipt is from another time zone, {timing.zone}"
        if timing.late:
            longest = delay(timing.collected) if timing.collected and due else FOR_EVER
            shortest = min(delay(usual) + MOMENT, longest)
            grace = timedelta(minutes=self.course.settings.late.grace_minutes)
            likeliest = min(grace + MOMENT, longest) if shortest > ON_TIME else ON_TIME
            return likeliest, [shortest, longest], "It is marked late, with no time"
        others = [delay(timing.collected)] if timing.late is None else []
        return ON_TIME, others, "It came with no time of handing in"

    def _cost(self, delay: timedelta) -> tuple[int, float]:
        """The days begun, and the share that they cost."""
        policy = self.course.settings.late
        if delay <= timedelta(minutes=policy.grace_minutes):
            return 0, 0.0
        begun = math.ceil(delay / DAY)
        if policy.cutoff_days is not None and delay / DAY > policy.cutoff_days:
            return begun, 1.0
        return begun, min(1.0, begun * policy.percent_per_day / 100)


def noted_times(course: Course, file: str) -> dict[str, datetime]:
    return read_json(course.root / file, dict[str, datetime]) or {}


def read_timing(folder: Path) -> Timing:
    """That of the notebook in a folder under submitted/. A timestamp edited by hand has the say."""
    time, timing = read_timestamp(folder / TIMESTAMP), read_json(folder / TIMING, Timing)
    if timing and (timing.time and timing.time.astimezone(UTC)) == time:
        return timing
    return Timing(time=time, late=(folder / LATE_MARK).exists() or None)


def _read_extensions(course: Course) -> dict[str, dict[str, datetime]]:
    path = course.root / EXTENSIONS
    if not path.exists():
        return {}
    wanted, described = ["student", "chapter", "due"], "the columns student, chapter and due"
    table = Records(path, wanted, described)
    titles = list(map(squashed, table.titles))
    if not set(wanted) <= set(titles):
        raise PgmError(f"{EXTENSIONS} needs {described}.")
    register = Register.of(course)
    found: dict[str, dict[str, datetime]] = {}
    for line, row in table.rows.items():
        who, chapter, when = (row[titles.index(title)] for title in wanted)
        chapter = chapter.removesuffix(".0")  # as a spreadsheet may save a number
        try:
            due = due_date(when, course.settings.timezone)
            student, granted = register.named(who).id, found.setdefault(course.resolve(chapter), {})
        except PgmError as error:
            raise PgmError(f"{EXTENSIONS}, row {line}: {error}") from None
        granted[student] = max(due, granted.get(student, due))
    return found
