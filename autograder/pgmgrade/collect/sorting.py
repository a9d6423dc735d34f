"""Deciding whose each notebook is, or why it cannot be placed. Nothing is written here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from pgmgrade.collect.archive import DownloadedFile
from pgmgrade.collect.choosing import Chooser, ChosenFiles
from pgmgrade.collect.download import FOLDER, HandIn, hand_ins, note_in
from pgmgrade.collect.unplaced import Unplaced, unplaced
from pgmgrade.collect.versions import Versions, WorkVersion, participants
from pgmgrade.course.folder import Course
from pgmgrade.course.register import Match, Matches, Register, Student
from pgmgrade.lms.exchange import SECRET
from pgmgrade.lms.moodle import MoodleSheet, WorksheetRow
from pgmgrade.lms.naming import Claim
from pgmgrade.lms.people import Identity
from pgmgrade.lms.roster import Roster
from pgmlearn.errors import PgmError
from pgmlearn.files import file_digest

BY_HAND = "the instructor"


@dataclass(frozen=True)
class Arrival:
    file: Path
    version: WorkVersion
    zipped: bool
    unreadable: str


class Sorting:
    """The decisions so far. `enrolled` are the students to enter in the gradebook."""

    def __init__(self, course: Course, chapter: str, zone: tzinfo | None = None) -> None:
        """`zone` is that of the system's times, if the instructor has vouched for one."""
        self.course, self.chapter, self.chooser = course, chapter, Chooser(course, chapter)
        self.register, self.zone = Register.of(course), zone or course.settings.timezone
        self._vouched = zone is not None
        self.enrolled: set[Student] = set()
        self.arrivals: dict[str, list[Arrival]] = defaultdict(list)
        self.refused: list[tuple[Unplaced, Path | None]] = []
        self.worksheet: dict[str, WorksheetRow] = {}  # Moodle's, by student
        self.notes: list[str] = []
        self.misplaced: tuple[str, str] | None = None  # a student, and a version that is not theirs
        self._timings: dict[str, WorksheetRow] = {}  # the same, by participant

    def enrol(self, roster: Roster) -> None:
        if isinstance(roster, MoodleSheet):
            due = None if self._vouched else self.course.settings.chapter(self.chapter).due
            self._timings = roster.timings(self.zone, due)
        for person, match in self.register.match(roster.people.values()).items():
            if match.rivals:
                self.notes.append(f"{person} on the roster {match.doubt}, and is left out.")
                continue
            student = match.student or self.register.add(person)
            self.register.learn(student, person, from_roster=True)
            self.enrolled.add(student)
            if (key := person.key("moodle")) in self._timings:
                self.worksheet[student.id] = self._timings[key]

    def sort(self, entries: Sequence[DownloadedFile]) -> None:
        """Decide whose each hand-in of a download is, and which of its files is the chapter."""
        found = list(hand_ins(entries, self.chapter, self.zone, self.register.knows))
        people = [each.claim.person for each in found if each.claim]
        matches = self.register.match(people, self._spoken_for(people))
        # Files that one student sent at one time are one hand-in, whatever their names.
        groups: dict[object, list[HandIn]] = defaultdict(list)
        for hand_in in found:
            if claim := hand_in.claim:
                groups[matches[claim.person].student or claim.person, claim.time].append(hand_in)
            else:
                self._refuse_unnamed(hand_in)
        choices = [
            (group, self.chooser.choose([entry for each in group for entry in each.entries]))
            for group in groups.values()
        ]
        seen = {name for _, choice in choices for name in choice.chapters}
        if len(choices) > 1 and seen and self.chapter not in seen:
            raise PgmError(
                f"This download holds {' and '.join(sorted(seen))}, and no {self.chapter}. "
                "Nothing was collected."
            )
        for group, choice in choices:
            self._place(group, choice, matches)
        systems = {each.claim.system for each in found if each.claim}
        if "Brightspace" in systems and not self._vouched and self.course.settings.late.costs:
            self.notes.append(
                f"Brightspace names no time zone, so its times were read in {self.zone}. "
                "If it shows you another, collect again with that as --timezone."
            )
        # A worksheet's extensions hold only for the assignment that it belongs to.
        own = {person.key("moodle") for person in people}
        own.update(participants(self.course, self.chapter) if self.worksheet else ())
        if own.isdisjoint(self._timings):
            self.worksheet.clear()

    def assign(
        self, source: Path, entries: list[DownloadedFile], who: str, time: datetime | None
    ) -> None:
        """Take the instructor's word. A file from unplaced/ keeps its time, and teaches its ids."""
        choice = self.chooser.choose(entries, insist=True)
        if len(choice.wanted) > 1:
            raise PgmError(f"{source} holds several notebooks. Give the path of one.")
        if not choice.wanted:
            reason = choice.refused[0][1]
            raise PgmError(f"{source} cannot be collected as {self.chapter}: {reason}.")
        entry, claim = choice.wanted[0], Claim(BY_HAND, Identity())
        for item in unplaced(self.course, self.chapter):
            if source.resolve().is_relative_to(self.course.root / item.folder):
                entry, claim = replace(entry, parts=(item.origin,)), item.claim or claim
        owner, earlier = self._kept_as(entry.file or source)
        if earlier:
            entry = replace(entry, parts=(earlier.origin,)) if earlier.placed else entry
            claim = replace(earlier.placed or claim, **earlier.timing())
        if self.register.knows(who) or self.register.has_roster:
            student = self.register.named(who)
        else:
            student = self.register.add(Identity(who, (("folder", who),)))
        self.register.learn(student, claim.person)
        self.enrolled.add(student)
        if time:
            claim = Claim(claim.system, claim.person, claim.serial, time=time)
        version = self._arrive(student, entry, claim, choice)
        version.chosen, version.timed_by_hand = True, time is not None
        version.placed = claim if claim.system != BY_HAND else None
        if earlier and owner != student.id and (earlier.placed or _only_by_hand(earlier)):
            self.misplaced = owner, earlier.digest
            self.notes.append(f"It is taken from {owner}. For both to have it, collect a copy.")
        elif earlier and owner != student.id:
            self.notes.append(f"{owner} has this notebook too, and keeps it.")
        elif not earlier:
            self.notes += self._given_to_others(version.digest, student.id)

    def _given_to_others(self, digest: str, student: str) -> Iterator[str]:
        """Partners may share a notebook. But the instructor may mean to correct a slip."""
        for other in self.course.students():
            versions = Versions(self.course, other, self.chapter)
            if other != student and (same := versions.find(digest)) and _only_by_hand(same):
                yield (
                    f"You gave {other} this notebook too. To take it from them: "
                    f"{versions.command(same, student)}"
                )

    def _kept_as(self, file: Path) -> tuple[str, WorkVersion | None]:
        """Whose version this is, and which, if it is the path of one that we keep."""
        folder = file.resolve().parent.parent  # the student's, under handed_in/ or submitted/
        if folder.parent.parent != self.course.root:
            return "", None
        return folder.name, Versions(self.course, folder.name, self.chapter).find(file_digest(file))

    def _spoken_for(self, people: Sequence[Identity]) -> set[str]:
        """Those who have handed in under another Moodle id, and whom no roster vouches for."""
        if not any(person.key("moodle") for person in people):
            return set()
        handed_in = participants(self.course, self.chapter).values()
        return {each for each in handed_in if not self.register.students[each].on_roster}

    def _refuse_unnamed(self, hand_in: HandIn) -> None:
        notebooks = [entry for entry in hand_in.entries if entry.problem or entry.is_notebook]
        for entry in notebooks or hand_in.entries[:1]:
            self._refuse(entry, entry.problem or hand_in.problem, placeable=True)

    def _place(self, group: list[HandIn], choice: ChosenFiles, matches: Matches) -> None:
        claims = {e: self._timed(each.claim) for each in group if each.claim for e in each.entries}
        first = next(iter(claims.values()))
        person, match = first.person, matches[first.person]
        is_somebody = choice.wanted or first.system != FOLDER
        if match == Match() and is_somebody and not self.register.has_roster:
            match = matches[person] = Match(self.register.add(person))
        student = match.student
        owners = [student] if student else match.rivals
        for entry, reason in choice.refused:
            self._refuse(entry, reason, owners, claims[entry])
        serials = {claims[entry].serial for entry in choice.wanted} - {None}
        if student is None:
            reason = f"{person} {match.doubt if match.rivals else 'is not on the roster'}"
        else:
            self.register.learn(student, person)
            self.enrolled.add(student)
            reason = f"it is one of {len(choice.wanted)} differing copies of {self.chapter}"
        if student is None or len(choice.wanted) > max(1, len(serials)):
            for entry in choice.wanted:
                self._refuse(entry, reason, owners, claims[entry], placeable=True)
            return
        secret = note_in(group[0].entries, SECRET) if first.system == "exchange" else ""
        for entry in choice.wanted:
            self._arrive(student, entry, claims[entry], choice).secret = secret
        if len(choice.wanted) > 1:
            self.notes.append(f"{student.id} sent several copies. The last upload counts.")

    def _timed(self, claim: Claim) -> Claim:
        claim = replace(claim, zone="") if self._vouched else claim
        timing = self._timings.get(claim.person.key("moodle"))
        claim = replace(claim, **timing.timing()) if timing else claim
        zone = self.course.settings.timezone
        is_assumed = claim.time and claim.time.tzinfo is zone and not self._vouched
        return replace(claim, read_in=zone.key) if is_assumed else claim

    def _arrive(
        self, student: Student, entry: DownloadedFile, claim: Claim, choice: ChosenFiles
    ) -> WorkVersion:
        assert entry.file is not None
        dated = entry.dated
        if dated and dated.tzinfo is None:
            dated = dated.replace(tzinfo=self.course.settings.timezone)
        version = WorkVersion(
            file_digest(entry.file),
            entry.label,
            claim.system,
            **replace(claim, collected=datetime.now(UTC)).timing(),
            last_time=claim.time,
            serial=claim.serial,
            dated=dated,
            participant=claim.person.key("moodle"),
        )
        arrival = Arrival(entry.file, version, entry.zipped, choice.unreadable)
        self.arrivals[student.id].append(arrival)
        return version

    def _refuse(
        self,
        entry: DownloadedFile,
        reason: str,
        owners: Sequence[Student] = (),
        claim: Claim | None = None,
        placeable: bool = False,
    ) -> None:
        file = entry.file if entry.is_notebook or (placeable and claim) else None
        ids, content = tuple(each.id for each in owners), file_digest(file) if file else ""
        item = Unplaced(self.chapter, entry.label, reason, ids, content, claim, placeable)
        self.refused.append((item, file))


def _only_by_hand(version: WorkVersion) -> bool:
    """Whether nothing but the instructor's word says whose it is."""
    return version.origins.keys() == {BY_HAND}
