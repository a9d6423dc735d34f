"""What the name of a file in a download says: whose it is, and when it was handed in."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from datetime import datetime, tzinfo
from typing import Any

from pgmgrade.lms.people import Identity


@dataclass(kw_only=True)
class Timing:
    """When work was handed in, as far as its system tells."""

    time: datetime | None = None
    late: bool | None = None  # the system's own word, which matters where there is no time
    stated: datetime | None = None  # the time by its own count of lateness, if that is another
    zone: str = ""  # the zone that it named, if `time` was read in another
    read_in: str = ""  # the course's zone at the time, if `time` named none and was read in that
    draft: bool = False
    collected: datetime | None = None  # the latest that it can have been
    accepted: int | None = None  # the days late that the instructor has accepted as a guess

    def timing(self) -> dict[str, Any]:
        """These fields alone, of a record that has more."""
        return {each.name: getattr(self, each.name) for each in fields(Timing)}


@dataclass
class Claim(Timing):
    """What a name says. `serial` grows with each upload, for a system that gives no time."""

    system: str
    person: Identity
    serial: int | None = None


@dataclass(frozen=True)
class Address:
    """Where feedback goes: a system's `account`, in a person's `name`, gets a `file` so called."""

    system: str
    account: str
    name: str = field(default="", compare=False)
    file: str = field(default="", compare=False)


@dataclass(frozen=True)
class Download:
    """`names` are those at its top, each with a way to read that file as text."""

    names: Mapping[str, Callable[[], str]]
    chapter: str
    zone: tzinfo
    is_known: Callable[[str], bool]  # whether a word is any student's name or identifier


class Naming:
    """One system's way of naming files, applied to one download."""

    system: str
    pattern: re.Pattern[str]
    own_files: tuple[str, ...] = ()  # what the system adds to a download, which is nobody's work
    upload = ""  # what to do with a zip of feedback, if the system takes one

    def __init__(self, download: Download) -> None:
        self.download = download
        self.matches = [match for name in download.names if (match := self.pattern.fullmatch(name))]

    def merit(self) -> tuple[int, bool]:
        """How many names it explains, and whether they are of people known by this system's ids."""
        return len(self.matches), False

    def claim(self, match: re.Match[str]) -> Claim | None:
        """None if the name fits only by chance.

        Raises PgmError if it is nobody's that can be named, and ValueError for an impossible date.
        """
        raise NotImplementedError

    @classmethod
    def address(cls, match: re.Match[str], chapter: str) -> Address | None:
        """That of the feedback on the hand-in of this name, if the system takes any in bulk."""
        return None


def plain_owner(name: str, chapter: str) -> str:
    """Whom an ordinary file or folder is named after, or "" if it names only the chapter.

    >>> [plain_owner(name, "07_em") for name in ("ana_07_em (1).ipynb", "07_em - Bo Li.zip")]
    ['ana', 'Bo Li']
    >>> plain_owner("Copy of 07_em.ipynb", "07_em")
    ''
    """
    stem = re.sub(r"(?i)(\.(ipynb|zip|json|txt|pdf|html|py|docx))+$", "", name)
    stem = re.sub(r"(?i)^copy of |\s*\(\d\)$|[ -]+copy ?\d*$|^untitled\d*$", "", stem)
    title = "[ _-]".join(map(re.escape, chapter.split("_")))
    return re.sub(rf"(?i)(?<![^\W_]){title}(?:-\d)?(?![^\W_])", " ", stem).strip(" _-.")
