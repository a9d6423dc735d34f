"""Who is who. A student keeps one id all term, whatever each download calls them.

An identifier decides where there is one. A name decides only if exactly one student has it.
What is learned is kept in students.json, so that a person placed once is known from then on.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import read_json, write_json
from pgmgrade.lms.people import Identity, comparable, spellings, unaccented, words
from pgmlearn.errors import PgmError, did_you_mean

FILE_NAME = "students.json"
# One roster's "id" is another's "username", so these are looked up as one.
HANDLES = ("id", "login", "number", "email", "folder")
# A person has one of each of these, so two values mean two people.
EXCLUSIVE = ("id", "login", "number", "email", "canvas", "brightspace")
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # by Windows


@dataclass(eq=False)
class Student:
    id: str
    names: list[str] = field(default_factory=list)  # the one to show comes first
    first: str = ""
    last: str = ""
    keys: dict[str, list[str]] = field(default_factory=dict)
    on_roster: bool = False
    renamed: bool = False  # in formgrader, which no roster then undoes

    @property
    def name(self) -> str:
        return self.names[0] if self.names else self.id

    @property
    def email(self) -> str:
        return self.keys.get("email", [""])[-1]

    @property
    def first_and_last(self) -> tuple[str, str]:
        """The name in the two parts that nbgrader shows."""
        if self.first or self.last:
            return self.first, self.last
        last, comma, first = self.name.rpartition(", ")
        return (first, last) if comma else self.name.rpartition(" ")[::2]

    def take_edits(self, first: str, last: str, email: str) -> None:
        """Take from the gradebook what has been changed there. Format 1 kept a name whole."""
        if (first, last) not in (self.first_and_last, ("", self.name), ("", "")):
            self.names.insert(0, f"{first} {last}".strip())
            self.first, self.last, self.renamed = first, last, True
        if email and (email := comparable(email)) != self.email:
            self.keys["email"] = [*(x for x in self.keys.get("email", []) if x != email), email]

    def could_be(self, person: Identity) -> bool:
        return not any(
            kind in EXCLUSIVE and comparable(value) not in self.keys[kind]
            for kind, value in person.keys
            if self.keys.get(kind)
        )

    def resembles(self, name: str) -> bool:
        own = {word for each in self.names if each != self.id for word in words(each)}
        return not own or not name or not own.isdisjoint(words(name))

    def answers_to(self, name: str) -> bool:
        """Whether `name` holds one of the student's, as "Group A-Ana García" does."""
        own = [spelling for each in self.names for spelling in spellings(each)]
        return not own or not name or any(spelling in "".join(words(name)) for spelling in own)


@dataclass(frozen=True)
class Match:
    """The student, or else the students it could be. With neither, the person is new."""

    student: Student | None = None
    rivals: tuple[Student, ...] = ()

    @property
    def doubt(self) -> str:
        ids = " or ".join(student.id for student in self.rivals)
        return f"could be {ids}" + " or someone of the same name" * (len(self.rivals) == 1)


Matches = dict[Identity, Match]


class Register:
    def __init__(self, students: Iterable[Student] = ()) -> None:
        self.students: dict[str, Student] = {}
        self._index: dict[tuple[str, str], list[Student]] = defaultdict(list)
        for student in students:
            self._file(student)

    @classmethod
    def of(cls, course: Course) -> "Register":
        """The course's students, with what nbgrader's own tools have added or changed."""
        from nbgrader.api import Student as Row

        register = cls(read_json(course.root / FILE_NAME, list[Student]) or [])
        with course.gradebook() as gradebook:
            rows = gradebook.db.query(Row.id, Row.first_name, Row.last_name, Row.email).all()
        rows += [(student, "", "", "") for student in course.students()]
        for id_, first, last, email in rows:
            student = register.students.get(id_) or Student(id_)
            student.take_edits(first or "", last or "", email or "")
            student.renamed &= id_ in register.students
            register._file(student)
        return register

    def save(self, course: Course, enrolled: Iterable[Student]) -> None:
        """Write students.json, and enter `enrolled` in the gradebook."""
        from nbgrader.api import Student as Row

        listed = [self.students[student] for student in sorted(self.students)]
        write_json(course.root / FILE_NAME, list[Student], listed)
        with course.gradebook() as gradebook:
            rows = {row.id: row for row in gradebook.db.query(Row)}
            for student in enrolled:
                gradebook.db.add(rows.setdefault(student.id, Row(id=student.id)))
            for id_ in rows.keys() & self.students.keys():
                row, student = rows[id_], self.students[id_]
                row.first_name, row.last_name = student.first_and_last
                if comparable(row.email or "") != student.email:
                    row.email = student.email or row.email
            gradebook.db.commit()

    @property
    def has_roster(self) -> bool:
        return any(student.on_roster for student in self.students.values())

    def knows(self, word: str) -> bool:
        """Whether the word is anyone's name or identifier, Canvas's included."""
        return bool(self._index.get(("canvas", word))) or self.match_one(_called(word)) != Match()

    def named(self, word: str) -> Student:
        """The student whom an instructor means by an id, a login, an address or a name."""
        if word in self.students:
            return self.students[word]
        match = self.match_one(_called(word))
        if match.student is not None:
            return match.student
        if match.rivals:
            raise PgmError(f"{word!r} {match.doubt}. Give the id.")
        raise PgmError(f"There is no student {word!r}.{did_you_mean(word, self.students)}")

    def match_one(self, person: Identity) -> Match:
        return self.match([person])[person]

    def match(self, people: Iterable[Identity], spoken_for: Collection[str] = ()) -> Matches:
        """Find the different people of one download or sheet.

        Students who are `spoken_for` have handed in under another of the system's ids,
        so a name alone is not enough for them.
        """
        by_key = {person: self._by_key(person) for person in people}
        taken = {found[0] for found in by_key.values() if len(found) == 1}
        by_name = {who: self._by_name(who, taken) for who, found in by_key.items() if not found}
        wanted = Counter(student for found in by_name.values() for student in found)
        matches = {}
        for person, keyed in by_key.items():
            found = keyed or by_name[person]
            contested = not keyed and any(wanted[s] > 1 or s.id in spoken_for for s in found)
            sure = len(found) == 1 and not contested
            matches[person] = Match(found[0]) if sure else Match(None, tuple(found))
        return matches

    def add(self, person: Identity) -> Student:
        student = Student(self._new_id(person))
        self.learn(student, person)
        return student

    def learn(self, student: Student, person: Identity, from_roster: bool = False) -> None:
        """Remember that `person` is `student`. A roster's spelling of the name is the one shown."""
        for kind, written in person.keys:
            value = comparable(written)
            for other in self._index.pop((kind, value), []):
                if other is not student:
                    other.keys[kind].remove(value)
            if value not in student.keys.setdefault(kind, []):
                student.keys[kind].append(value)
        if person.name and student.renamed:
            student.names += [person.name] * (from_roster and person.name not in student.names)
        elif person.name and from_roster:
            student.names = [person.name, *(n for n in student.names if n != person.name)]
            student.first, student.last = person.first, person.last
        elif person.name and not student.names:
            student.names = [person.name]
        student.on_roster |= from_roster
        self._file(student)

    def _file(self, student: Student) -> None:
        self.students[student.id] = student
        entries = [("own", comparable(student.id))]
        entries += [(kind, value) for kind, values in student.keys.items() for value in values]
        entries += [("name", spelling) for name in student.names for spelling in spellings(name)]
        entries += [("mailbox", v.partition("@")[0]) for _, v in entries if "@" in v]
        for entry in entries:
            if student not in self._index[entry]:
                self._index[entry].append(student)

    def _holders(self, entries: Iterable[tuple[str, str]]) -> list[Student]:
        found = {student for entry in entries for student in self._index.get(entry, ())}
        return sorted(found, key=lambda student: student.id)

    def _by_key(self, person: Identity) -> list[Student]:
        keys = [(kind, comparable(value)) for kind, value in person.keys]
        same = self._holders(key for key in keys if key[0] != "moodle")
        # A name or an address may change. If both have, the number was given to someone else.
        if found := [
            each for each in same if each.could_be(person) or each.answers_to(person.name)
        ]:
            return found
        handles = [value for kind, value in keys if kind in HANDLES]
        lms_ids = [key for key in keys if key[0] in ("moodle", "canvas")]
        alike = self._holders((kind, value) for value in handles for kind in (*HANDLES, "own"))
        mailboxes = self._holders(
            ("mailbox", value) for kind, value in keys if kind in ("login", "folder")
        )
        # Small numbers coincide, and Moodle's change with the assignment: the name must agree too.
        numbered = self._holders(
            [*lms_ids, *((k, v) for kind, v in lms_ids if kind == "canvas" for k in HANDLES)]
        )
        numbered = [student for student in numbered if student.answers_to(person.name)]
        login = comparable(person.key("email").partition("@")[0])
        logins = self._holders((kind, login) for kind in ("login", "id", "folder", "own"))
        logins = [student for student in logins if student.resembles(person.name)]
        for candidates in (alike, numbered, mailboxes, logins):
            if found := [student for student in candidates if student.could_be(person)]:
                return found
        return []

    def _by_name(self, person: Identity, taken: Collection[Student]) -> list[Student]:
        found = self._holders(("name", spelling) for spelling in spellings(person.name))
        # Nobody has two of a system's ids in one download, but one may have two folders.
        loose = bool(person.key("folder"))
        return [each for each in found if each.could_be(person) and (loose or each not in taken)]

    def _new_id(self, person: Identity) -> str:
        """An id that is safe as a folder's name, and in nbgrader's patterns and addresses."""
        given = [value for kind, value in person.keys if kind in HANDLES]
        wish = given[0].partition("@")[0] if given else person.name
        if not given or not re.fullmatch(r"[\w.-]+", wish):
            wish = "-".join(words(wish))
        stem = unaccented(wish)[:48].strip(".-") or "student"
        stem = f"student-{stem}" if _RESERVED.fullmatch(stem) else stem
        chosen, count = stem, 1
        while self._index.get(("own", comparable(chosen))):
            count += 1
            chosen = f"{stem}-{count}"
        return chosen


def _called(word: str) -> Identity:
    return Identity(word, (("folder", word),))
