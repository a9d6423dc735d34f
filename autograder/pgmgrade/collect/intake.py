"""`collect`: from a download to one notebook for each student under submitted/."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from pgmgrade.collect.archive import DownloadedFile, unpack
from pgmgrade.collect.granted import take_extensions
from pgmgrade.collect.late import Deadlines, Lateness
from pgmgrade.collect.sorting import Arrival, Sorting
from pgmgrade.collect.unplaced import Unplaced, unplaced
from pgmgrade.collect.versions import Versions, WorkVersion
from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import read_json, write_json
from pgmgrade.lms.systems import read_roster
from pgmlearn.errors import PgmError
from pgmlearn.files import file_digest
from pgmlearn.wording import listed

ZONES = "handed_in/time_zones.json"


@dataclass
class Collected:
    """What one run did. Students are given by id."""

    systems: set[str] = field(default_factory=set)
    new: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    late: dict[str, Lateness] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    unplaced: list[Unplaced] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def lines(self, chapter: str) -> Iterator[str]:
        """The same for the instructor, with the next steps."""
        origin = f", from {' and '.join(sorted(self.systems))}" if self.systems else ""
        yield (
            f"{chapter}{origin}: {len(self.new)} new, {len(self.updated)} updated, "
            f"{len(self.unchanged)} unchanged."
        )
        if self.late:
            late = [
                f"{who} (loses {late.share:.0%})" if late.share else who
                for who, late in self.late.items()
            ]
            yield f"Late ({len(late)}): {listed(late, 10)}"
        for doubt in dict.fromkeys(self.doubts.values()):
            students = [who for who, own in self.doubts.items() if own == doubt]
            yield f"In doubt ({len(students)}): {listed(students, 10)}. {doubt}"
        if self.doubts:
            yield f"Or give a true time: pgmgrade collect {chapter} --student ID --time WHEN"
        if self.doubts and self.systems & {"Moodle", "Blackboard"}:
            worksheet = "its grading worksheet as --roster, and " * ("Moodle" in self.systems)
            yield f"Or collect the download again with {worksheet}its zone as --timezone."
        if self.missing:
            yield f"Missing ({len(self.missing)}): {listed(self.missing, 30)}"
        for who, reason in self.unreadable.items():
            yield f"Unreadable, from {who}: {reason}"
        yield from self.notes
        if self.unplaced:
            yield f"Not placed ({len(self.unplaced)}):"
        for item in self.unplaced:
            yield f"  {item.origin}: {item.reason}."
            if item.remedy:
                yield f"      {item.remedy}"
        if not all(item.remedy for item in self.unplaced):
            yield f"Ask for the right file, or delete its folder in unplaced/{chapter}."
        if self.new or self.updated:
            yield f"Next: pgmgrade grade {chapter}"


def collect(
    course: Course,
    chapter: str,
    source: Path | None,
    roster: Path | None = None,
    zone: ZoneInfo | None = None,
    accept_guesses: bool = False,
) -> Collected:
    """Take in a zip or a folder. A download or roster that is refused changes nothing.

    `zone` is that in which the system shows its times. It is remembered for the chapter.
    """
    zones = read_json(course.root / ZONES, dict[str, ZoneInfo]) or {}
    sorting = Sorting(course, chapter, zone or zones.get(chapter))
    if roster is not None:
        sorting.enrol(read_roster(roster))
    with TemporaryDirectory(prefix="pgmgrade-") as scratch:
        sorting.sort(_entries(course, source, Path(scratch)) if source else [])
        if zone:
            write_json(course.root / ZONES, dict[str, ZoneInfo], zones | {chapter: zone})
        if roster:
            sorting.notes += take_extensions(course, chapter, sorting.worksheet, roster)
        return _carry_out(sorting, accept_guesses)


def collect_one(
    course: Course, chapter: str, source: Path | None, who: str, time: datetime | None = None
) -> Collected:
    """Make `source` the notebook that counts for one student, on the instructor's word.

    Without one, the notebook that counts now gets the `time`.
    """
    sorting = Sorting(course, chapter)
    source = source or course.submitted(sorting.register.named(who).id, chapter)
    if not source.exists():
        raise PgmError(f"{who} has handed in no {chapter}. Give the notebook's path.")
    with TemporaryDirectory(prefix="pgmgrade-") as scratch:
        sorting.assign(source, _entries(course, source, Path(scratch)), who, time)
        result = _carry_out(sorting)
    if sorting.misplaced:
        owner, digest = sorting.misplaced
        Versions(course, owner, chapter).disown(digest, Deadlines(course, chapter))
    return result


def _entries(course: Course, source: Path, scratch: Path) -> list[DownloadedFile]:
    if course.root.is_relative_to(source.resolve()):
        raise PgmError(f"{source} holds the course itself. Give the download's own zip or folder.")
    entries = unpack(source, scratch)
    if not entries:
        raise PgmError(f"{source} holds no files.")
    return entries


def _carry_out(sorting: Sorting, accept_guesses: bool = False) -> Collected:
    course, chapter, result = sorting.course, sorting.chapter, Collected(notes=sorting.notes)
    sorting.register.save(course, sorting.enrolled)
    deadlines, waiting = Deadlines(course, chapter), unplaced(course, chapter)
    # Everyone, since an extension can change which version counts.
    for student in course.students():
        versions, arrivals = Versions(course, student, chapter), sorting.arrivals.get(student, [])
        had_work = versions.submitted.exists()
        if not (arrivals or versions.all or (had_work and deadlines.lateness(student).doubt)):
            result.missing += [student] * (not had_work)
            continue
        versions.adopt()
        for version in (arrival.version for arrival in arrivals):
            # What is called on time is no newer than the deadline, whatever the zip's date.
            if version.late is False and version.dated and (due := deadlines.due(student)):
                version.dated = min(version.dated, due)
        answered = [item for each in arrivals for item in _keep(each, versions, waiting, result)]
        if accept_guesses:
            versions.accept_guesses(deadlines)
        if versions.settle(deadlines):
            (result.updated if had_work else result.new).append(student)
        elif arrivals:
            result.unchanged.append(student)
        for item in answered:
            item.dismiss(course)
        for version in (arrival.version for arrival in arrivals if arrival.version.chosen):
            result.notes += _passed_over(versions, version.digest)
        late = deadlines.lateness(student)
        if late.doubt:
            result.doubts[student] = late.doubt
        elif late.days and (arrivals or student in result.updated):
            result.late[student] = late
        for arrival in arrivals:
            result.systems.add(arrival.version.system)
            if arrival.unreadable and arrival.version.digest == file_digest(versions.submitted):
                result.unreadable[student] = arrival.unreadable
    _set_aside(sorting, result)
    tried = {student for item in unplaced(course, chapter) for student in item.students}
    result.missing = [student for student in result.missing if student not in tried]
    return result


def _keep(
    arrival: Arrival, versions: Versions, waiting: list[Unplaced], result: Collected
) -> list[Unplaced]:
    """Keep one notebook, and return the unplaced files that it makes obsolete."""
    version = arrival.version
    is_new = versions.find(version.digest) is None
    times = [each.last_time for each in versions.all if each.digest != version.digest]
    # Two different files cannot have one time: the worksheet is from another download.
    if version.participant and version.time and version.time in times and not version.chosen:
        version.time = version.last_time = version.stated = None
        version.late, version.draft = version.late or None, False  # it came no earlier
        if is_new:
            result.notes.append(
                f"The worksheet's time for {versions.student} belongs to another version, so this "
                "one has none. Download the worksheet together with the submissions."
            )
    kept = versions.add(version, arrival.file, trust_date=arrival.zipped)
    if version.chosen:
        versions.choose(kept)
    same = (version.origin, version.digest)
    obsolete = [item for item in waiting if (item.origin, item.content) == same]
    if is_new and kept is versions.newest():
        timed = (x for x in reversed(versions.all) if x.time and x.system != kept.system)
        if not (kept.time or kept.chosen) and (rival := next(timed, None)):
            result.notes.append(
                f"{versions.student}'s file has no time, and is taken to be newer than "
                f"{versions.folder / rival.file}. To count that, collect it with --student."
            )
        own = [item for item in waiting if item.students == (versions.student,)]
        obsolete += [item for item in own if kept.chosen or not kept.is_before(_dated(item))]
        kept.answers = [item for item in own if kept.chosen or _dated(item).is_before(kept)]
    return obsolete


def _passed_over(versions: Versions, chosen: str) -> Iterator[str]:
    """What the instructor might not expect, after choosing the version with this digest."""
    who, own, newest = versions.student, versions.find(chosen), versions.newest()
    if own and file_digest(versions.submitted) != chosen:
        yield (
            f"That notebook is too late to score, so another of {who}'s counts. "
            f"If its time is wrong: {versions.command(own, who)} --time WHEN"
        )
    elif newest and newest is not own:
        yield f"It counts in place of a newer one. For that: {versions.command(newest, who)}"


def _dated(item: Unplaced) -> WorkVersion:
    """What tells whether an unplaced file came before or after a notebook."""
    time, serial = (item.claim.time, item.claim.serial) if item.claim else (None, None)
    return WorkVersion(item.content, item.origin, "", last_time=time, serial=serial)


def _set_aside(sorting: Sorting, result: Collected) -> None:
    """Keep what could not be placed, unless it, one sent with it or a later one has been since."""
    course, chapter = sorting.course, sorting.chapter
    students = course.students() if sorting.refused else []
    kept = [each for who in students for each in Versions(course, who, chapter).all]
    obsolete = [item for version in kept for item in version.answers]
    placed = {(version.origin, version.digest) for version in kept}
    answered = [item for item, _ in sorting.refused if (item.origin, item.content) in placed]
    claims = [item.claim for item in answered if item.claim]
    for item, file in sorting.refused:
        if item not in answered + obsolete and item.claim not in claims:
            item.keep(course, file)
            result.unplaced.append(item)
