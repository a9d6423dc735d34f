"""Moodle: the names in its download, and its grading worksheet, which alone has the times."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo

from pgmgrade.lms.dates import moment_if_any
from pgmgrade.lms.naming import Address, Claim, Naming, Timing
from pgmgrade.lms.people import Identity
from pgmgrade.lms.roster import GradeColumn, Roster
from pgmlearn.errors import PgmError
from pgmlearn.formats.tables.records import Records

_SECONDS = {"sec": 1, "min": 60, "hour": 3600, "day": 86_400, "year": 365 * 86_400}
_ANY_TIME = re.compile(r"^'?-$|\d{4}\D.*\d[:.h] ?\d\d|\d:\d\d")


class MoodleNaming(Naming):
    system = "Moodle"
    pattern = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_(?P<rest>.*)")
    upload = 'Upload it with "Upload multiple feedback files in a zip" in the assignment.'

    def claim(self, match: re.Match[str]) -> Claim:
        return Claim(self.system, Identity(match["name"], (("moodle", match["id"]),)))

    @classmethod
    def address(cls, match: re.Match[str], chapter: str) -> Address:
        name = match["name"].replace("_", " ").lstrip(".~")  # the id must be the second word
        file = f"{name}_{match['id']}_assignsubmission_file_{chapter}-feedback.html"
        return Address(cls.system, match["id"], match["name"], file)


@dataclass(kw_only=True)
class WorksheetRow(Timing):
    """What a worksheet says of one participant."""

    extension: datetime | None


class MoodleSheet(Roster):
    system = "Moodle"
    grade_title = re.compile(r"(?i)(?P<name>grade)")

    @classmethod
    def fits(cls, table: Records, titles: set[str]) -> bool:
        if not {"identifier", "grade"} <= titles and _has_worksheet_shape(table):
            raise PgmError(
                f"{table.name} is a Moodle grading worksheet in another language, so its states "
                "and dates cannot be read. Set Moodle's language to English, and download it again."
            )
        return "identifier" in titles and bool(titles & {"maximumgrade", "status", "grade"})

    def meaning(self, column: int) -> str | None:
        return "moodle" if self.titles[column] == "identifier" else super().meaning(column)

    def stated_maximum(self, column: GradeColumn, row: int, points: float) -> str:
        return self.cell(row, "Maximum Grade")

    def is_locked(self, column: GradeColumn, row: int) -> bool:
        return self.cell(row, "Grade can be changed").casefold() == "no"

    def timings(self, zone: tzinfo, due: datetime | None) -> dict[str, WorksheetRow]:
        """When each participant handed in, and any later deadline that they have, by id.

        Times are shown in the downloader's zone, unnamed. The status says how late the work is
        in any zone, and so they are checked against it, unless `due` is None.
        """
        dues = {row: moment_if_any(self.cell(row, "Due date"), zone) for row in self.people}
        usual, found = min(filter(None, dues.values()), default=None), {}
        for row, person in self.people.items():
            status = self.cell(row, "Status").casefold()
            granted = re.search(r"(?i)extension granted\D*?: (.*)", self.cell(row, "Status"))
            until = moment_if_any(granted[1], zone) if granted else None
            found[person.key("moodle")] = timing = WorksheetRow(
                time=moment_if_any(self.cell(row, "Last modified (submission)"), zone),
                draft=status.startswith(("draft", "reopened")),
                extension=until or (dues[row] if dues[row] != usual else None),
            )
            if delay := re.search(r"((?:\d+ \w+ )*)\blate\b", status):
                timing.late = True
            elif timing.draft or status.startswith("submitted"):
                timing.late = False
            if due and timing.late is not None:
                _check(timing, (timing.extension or due).astimezone(UTC), delay[1] if delay else "")
        return found


def _check(timing: Timing, due: datetime, delay: str) -> None:
    """Note the time that a `delay` such as "1 day 2 hours" gives, if the one shown is another."""
    time, parts = timing.time, re.findall(r"(\d+) (year|day|hour|min|sec)", delay)
    stated = due + timedelta(seconds=sum(int(count) * _SECONDS[unit] for count, unit in parts))
    # Moodle cuts a time off after its minutes, and a delay after its two largest units.
    cut_off = timedelta(minutes=60 if "day" in delay else 1)
    if not timing.late:
        timing.stated = due if time and time > due else None
    elif time and parts and -timedelta(minutes=1) < time - stated < cut_off:
        timing.time = max(time, stated.astimezone(time.tzinfo))
    elif parts or (time and time <= due):
        timing.stated = stated + timedelta(seconds=1)


def _has_worksheet_shape(table: Records) -> bool:
    """In any language: numbered participants first, and a column of times for the submissions
    and one for the grades, with a dash where there is none."""
    columns = list(zip(*table.rows.values(), strict=True))
    dated = [cells for cells in columns if all(map(_ANY_TIME.search, cells))]
    numbered = columns and all(re.fullmatch(r"\D{2,}\d+", cell) for cell in columns[0])
    return len(columns) >= 7 and len(dated) >= 2 and bool(numbered)
