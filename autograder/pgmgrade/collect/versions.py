"""Every notebook that a student has handed in for a chapter, and which one counts.

They are kept under handed_in/STUDENT/CHAPTER/. The one that counts is copied to submitted/.
"""

import shlex
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pgmgrade.collect.late import LATE_MARK, TIMING, Deadlines, read_timing
from pgmgrade.collect.unplaced import Unplaced
from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import read_json, write_json
from pgmgrade.lms.exchange import SECRET, TIMESTAMP, write_timestamp
from pgmgrade.lms.naming import Address, Claim, Timing
from pgmgrade.lms.systems import address_of
from pgmlearn.files import copy_files, file_digest, write_text
from pgmlearn.formats.text import read_text


@dataclass
class WorkVersion(Timing):
    """One notebook, however often it was handed in. Lateness goes by the first time."""

    digest: str
    origin: str
    system: str
    last_time: datetime | None = None
    serial: int | None = None
    dated: datetime | None = None  # of the download or the file: good for ordering only
    secret: str = ""
    participant: str = ""  # Moodle's id for the student in this assignment
    timed_by_hand: bool = False
    chosen: bool = False  # by the instructor; this holds until something newer arrives
    placed: Claim | None = None  # what its name said, if the instructor had to say whose it is
    file: str = ""
    again: dict[str, str] = field(default_factory=dict)  # its last origin in each system, if other
    # Earlier files, not to be asked about again.
    answers: list[Unplaced] = field(default_factory=list)

    @property
    def origins(self) -> dict[str, str]:
        return {self.system: self.origin} | self.again

    def is_before(self, other: "WorkVersion") -> bool:
        if self.last_time and other.last_time and self.last_time != other.last_time:
            return self.last_time < other.last_time
        if self.serial and other.serial and self.serial != other.serial:
            return self.serial < other.serial
        if self.system == other.system:
            mine, theirs = self.dated, other.dated
        else:
            mine, theirs = self.last_time or self.dated, other.last_time or other.dated
        return mine is not None and theirs is not None and mine < theirs

    def overrules(self, known: "WorkVersion") -> bool:
        """Whether this arrival of a known notebook is the one whose time counts."""
        if not (self.time and known.time):
            return known.time is None and bool(self.time or self.stated or self.draft)
        if self.draft != known.draft:
            return known.draft
        return clock(self.time) == clock(known.time) or self.time < known.time

    def absorb(self, again: "WorkVersion", trust_date: bool) -> None:
        known = self.origins.get(again.system)
        if known != again.origin and not (known and again.is_before(self)):
            self.again[again.system] = again.origin
        if again.secret and not (self.secret and again.is_before(self)):
            self.secret = again.secret
        self.participant = self.participant or again.participant
        # The same clock time is the same hand-in, which may now be read in another zone.
        if again.time and clock(again.time) == clock(self.last_time):
            self.last_time = again.time
        self.last_time = max(filter(None, (self.last_time, again.last_time)), default=None)
        if again.timed_by_hand or (not self.timed_by_hand and again.overrules(self)):
            self.time, self.stated, self.zone = again.time, again.stated, again.zone
            self.draft, self.timed_by_hand = again.draft, again.timed_by_hand
            self.read_in = again.read_in
        is_same_upload = self.serial is not None and again.serial == self.serial
        self.serial = max(filter(None, (self.serial, again.serial)), default=None)
        if again.late is not None and self.late is not False:
            self.late = again.late
        if trust_date and not is_same_upload:
            self.dated = max(filter(None, (self.dated, again.dated)), default=None)


class Versions:
    def __init__(self, course: Course, student: str, chapter: str) -> None:
        self.student, self.submitted = student, course.submitted(student, chapter)
        self.folder = course.root / "handed_in" / student / chapter
        self.all: list[WorkVersion] = (
            read_json(self.folder / "versions.json", list[WorkVersion]) or []
        )
        self._saved = {version.digest: asdict(version) for version in self.all}

    def find(self, digest: str) -> WorkVersion | None:
        return next((version for version in self.all if version.digest == digest), None)

    def command(self, version: WorkVersion, student: str) -> str:
        """What makes this version count for that student, as typed in the course's folder."""
        chapter = self.folder.name
        path = f"handed_in/{self.student}/{chapter}/{version.file}"
        return shlex.join(["pgmgrade", "collect", chapter, path, "--student", student])

    def add(self, new: WorkVersion, file: Path, trust_date: bool = False) -> WorkVersion:
        """Keep `file`, or note that it came again. Unpacking redates files, so only a date
        inside a zip is trusted to show that an earlier version was handed in anew."""
        if known := self.find(new.digest):
            known.absorb(new, trust_date)
            if not (self.folder / known.file).exists():
                _copy(file, self.folder / known.file)
            return known
        number = len(self.all) + 1
        while (kept := file_digest(self.folder / f"{number}.ipynb")) and kept != new.digest:
            number += 1
        new.file = f"{number}.ipynb"
        _copy(file, self.folder / new.file)
        for version in self.all:
            version.chosen &= new.is_before(version)
        self.all.append(new)
        return new

    def choose(self, version: WorkVersion) -> None:
        for each in self.all:
            each.chosen = each is version

    def adopt(self) -> None:
        """Keep what `nbgrader collect` or the instructor has put under submitted/."""
        digest = file_digest(self.submitted)
        if digest and not self.find(digest):
            self.choose(self._found())

    def take_collected(self, deadlines: Deadlines, chosen: bool) -> None:
        """Keep what `nbgrader collect` has just put there, which may not be the one to count."""
        version = self._found()
        if chosen:
            self.choose(version)
        self.settle(deadlines, afresh=True)

    def disown(self, digest: str, deadlines: Deadlines) -> None:
        """Give up a version that is another student's. Its file stays."""
        self.all = [version for version in self.all if version.digest != digest]
        self.save()
        if file_digest(self.submitted) == digest:
            for name in (self.submitted.name, TIMESTAMP, TIMING, SECRET):
                self.submitted.with_name(name).unlink(missing_ok=True)
        self.settle(deadlines)

    def _found(self) -> WorkVersion:
        folder, digest = self.submitted.parent, file_digest(self.submitted)
        version = WorkVersion(digest, "found under submitted/", "", **read_timing(folder).timing())
        version.last_time = version.time
        version.dated = datetime.fromtimestamp(self.submitted.stat().st_mtime, UTC)
        if (folder / SECRET).is_file():
            version.secret = read_text(folder / SECRET)
        return self.add(version, self.submitted)

    def newest(self) -> WorkVersion | None:
        return _newest(self.all)

    def address(self) -> Address | None:
        """Where the submitted notebook came from, by that account's last upload.

        That may be a later one, too late to count. Canvas takes feedback on no other.
        """

        def of(version: WorkVersion | None) -> Address | None:
            origins = version.origins.items() if version else ()
            return next(filter(None, (address_of(*x, self.folder.name) for x in origins)), None)

        own = of(self.find(file_digest(self.submitted)))
        return own and of(_newest([version for version in self.all if of(version) == own]))

    def accept_guesses(self, deadlines: Deadlines) -> None:
        for version in self.all:
            if (late := deadlines.judge(self.student, version)).doubt:
                version.accepted = late.days

    def counted(self, deadlines: Deadlines) -> WorkVersion | None:
        """The instructor's choice, else the newest; but if possible, not one too late to score."""
        judged = [(version, deadlines.judge(self.student, version)) for version in self.all]
        fit = [version for version, late in judged if late.share < 1 or late.doubt] or self.all
        return _newest([version for version in fit if version.chosen] or fit)

    def settle(self, deadlines: Deadlines, afresh: bool = False) -> bool:
        """Put the version that counts under submitted/. Return whether anything there changed."""
        version = self.counted(deadlines)
        if version is None:
            return False
        saved = self._saved.get(version.digest, {})
        stamps = version.timing() | {"secret": version.secret}
        restamped = any(saved.get(key) != value for key, value in stamps.items())
        changed = afresh or restamped or file_digest(self.submitted) != version.digest
        if changed:
            self._submit(version)
        self.save()
        return changed

    def save(self) -> None:
        now = {each.digest: asdict(each) for each in self.all}
        if now != self._saved:
            write_json(self.folder / "versions.json", list[WorkVersion], self.all)
            self._saved = now

    def _submit(self, version: WorkVersion) -> None:
        # The notebook goes last: if this is interrupted, the next run sees that it differs.
        folder = self.submitted.parent
        for name in (TIMESTAMP, LATE_MARK, SECRET):
            (folder / name).unlink(missing_ok=True)
        write_json(folder / TIMING, Timing, Timing(**version.timing()))
        if version.time:
            write_timestamp(folder / TIMESTAMP, version.time)
        if version.secret:
            write_text(folder / SECRET, version.secret)
        _copy(self.folder / version.file, self.submitted)


def participants(course: Course, chapter: str) -> dict[str, str]:
    """The student behind each of Moodle's ids that has handed in this chapter."""
    return {
        version.participant: student
        for student in course.students()
        for version in Versions(course, student, chapter).all
        if version.participant
    }


def clock(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else ""


def _newest(versions: list[WorkVersion]) -> WorkVersion | None:
    """Where nothing shows which of two is newer, it is the one collected later."""
    newest = None
    for version in versions:
        if newest is None or not version.is_before(newest):
            newest = version
    return newest


def _copy(source: Path, target: Path) -> None:
    if target.is_symlink():
        target.unlink()
    copy_files({target.name: source}, target.parent)
