"""Gradescope's export of submissions: numbered folders, and one file that says whose they are."""

import re
from datetime import UTC
from typing import Any

import yaml

from pgmgrade.lms.dates import moment_if_any
from pgmgrade.lms.naming import Claim, Download, Naming
from pgmgrade.lms.people import Identity
from pgmlearn.errors import PgmError
from pgmlearn.wording import listed

METADATA = "submission_metadata.yml"
_ALL_TEXT = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # an id such as 0123 is no number


class GradescopeNaming(Naming):
    system = "Gradescope"
    pattern = re.compile(r"submission_\d+")
    own_files = (METADATA,)

    def __init__(self, download: Download) -> None:
        super().__init__(download)
        self.senders: dict[str, tuple[list[Identity], str]] = {}  # and the time, by folder
        if self.matches and METADATA in download.names:
            try:
                for folder, entry in yaml.load(download.names[METADATA](), _ALL_TEXT).items():
                    people = list(map(_person, entry.get(":submitters") or ()))
                    self.senders[folder] = people, str(entry.get(":created_at", ""))
            except (yaml.YAMLError, AttributeError):
                raise PgmError(f"{METADATA} is damaged. Export the submissions again.") from None

    def claim(self, match: re.Match[str]) -> Claim | None:
        people, time = self.senders.get(match.string, ([], ""))
        if len(people) == 1:
            return Claim(self.system, people[0], time=moment_if_any(time, UTC))
        if people:
            raise PgmError(f"it is the work of a group: {listed(people)}")
        if self.download.is_known(match.string):
            return None
        raise PgmError(f"there is no {METADATA} beside it that says whose it is")


def _person(submitter: Any) -> Identity:
    name, email, number = (submitter.get(key, "").strip() for key in (":name", ":email", ":sid"))
    keys = (("email", email), ("number", number))
    return Identity(name, tuple(key for key in keys if key[1]))
