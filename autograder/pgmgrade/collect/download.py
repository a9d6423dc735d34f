"""Sorting the files of a download into hand-ins: who claims to have sent what, and when."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import tzinfo
from functools import partial
from pathlib import Path

from pgmgrade.collect.archive import DownloadedFile
from pgmgrade.lms.exchange import TIMESTAMP, ExchangeNaming, parse_timestamp
from pgmgrade.lms.naming import Claim, Download, Naming, plain_owner
from pgmgrade.lms.people import Identity, words
from pgmgrade.lms.systems import NAMINGS, namings
from pgmlearn.errors import PgmError
from pgmlearn.formats.text import read_text

FOLDER = "a folder"
_WRAPPERS = {"submissions", "submitted", "download", "downloads", "inbound", "archive"}


@dataclass(frozen=True)
class HandIn:
    """The files under one name at the top of a download. Without a claim, `problem` says why."""

    entries: list[DownloadedFile]
    claim: Claim | None
    problem: str = ""


def note_in(entries: Sequence[DownloadedFile], name: str) -> str:
    """The text of a small file beside the notebook. One in a student's own zip is ignored."""
    files = (entry.file for entry in entries if entry.parts[-1] == name and not entry.inner)
    return _text(next(files, None))[:1000]


def hand_ins(
    entries: Sequence[DownloadedFile], chapter: str, zone: tzinfo, is_known: Callable[[str], bool]
) -> Iterator[HandIn]:
    inbound = [entry for entry in entries if _exchange_part(entry) is not None]
    others = (entry for entry in entries if entry.is_notebook and _exchange_part(entry) is None)
    if any("outbound" not in entry.parts for entry in others):
        inbound = []
    groups: dict[tuple[str, ...], list[DownloadedFile]] = defaultdict(list)
    if inbound:
        for entry in inbound:
            groups[entry.parts[: (_exchange_part(entry) or 0) + 1]].append(entry)
    else:
        depth = _wrapping(entries, chapter, is_known)
        for entry in entries:
            groups[entry.parts[: depth + 1]].append(entry)
    names = {top[-1]: partial(_text, files[0].file) for top, files in groups.items()}
    download = Download(names, chapter, zone, is_known)
    systems = namings(download)
    nobodys = {name for naming in systems if naming.matches for name in naming.own_files}
    for top, files in groups.items():
        exchanged = ExchangeNaming.pattern.fullmatch(top[-1])
        if top[-1] in nobodys or (inbound and exchanged and exchanged["chapter"] != chapter):
            continue
        try:
            yield HandIn(files, _claim(top[-1], files, download, systems))
        except PgmError as error:
            yield HandIn(files, None, str(error))
        except (ValueError, OverflowError):
            yield HandIn(files, None, "the time of handing in is not a valid date")


def _claim(
    name: str, files: list[DownloadedFile], download: Download, systems: list[Naming]
) -> Claim:
    if name == "..":
        raise PgmError("its path leads outside the zip")
    for naming in systems:
        if (match := naming.pattern.fullmatch(name)) and (claim := naming.claim(match)):
            if writer := _other_writer(files, claim, naming):
                raise PgmError(f"it was put in the exchange by {writer}")
            return claim
    if not words(owner := plain_owner(name, download.chapter)):
        raise PgmError("its name does not say whose it is")
    # A folder in nbgrader's layout has a timestamp for each chapter.
    own = [entry for entry in files if download.chapter in entry.parts[:-1]]
    stamp = note_in(own or files, TIMESTAMP)
    time = parse_timestamp(stamp) if stamp.strip() else None
    return Claim(FOLDER, Identity(owner, (("folder", owner),)), time=time)


def _other_writer(files: list[DownloadedFile], claim: Claim, naming: Naming) -> str:
    """Anyone can write any name into the exchange, but the file's owner shows who did."""
    for entry in files if isinstance(naming, ExchangeNaming) else ():
        if entry.file and not entry.zipped and os.name == "posix":
            with suppress(KeyError):  # an account without a name
                owner = entry.file.owner()
                if owner != claim.person.key("login") and entry.file.stat().st_uid != os.getuid():
                    senders = {match["login"] for match in naming.matches}
                    return owner if naming.download.is_known(owner) or owner in senders else ""
    return ""


def _exchange_part(entry: DownloadedFile) -> int | None:
    """Where the path has a hand-in to nbgrader's exchange: at the top, or in inbound/."""
    for n, part in enumerate(entry.parts[:-1][:3]):
        if (n == 0 or entry.parts[n - 1] == "inbound") and ExchangeNaming.pattern.fullmatch(part):
            return None if n and entry.inner else n
    return None


def _wrapping(
    entries: Sequence[DownloadedFile], chapter: str, is_known: Callable[[str], bool]
) -> int:
    """How many folders are wrapped around the whole class."""
    sound = [entry for entry in entries if not entry.problem]
    work = [entry.parts for entry in sound if entry.is_notebook] or [e.parts for e in sound]
    depth = 0
    while work and all(len(parts) > depth + 1 for parts in work):
        tops = {parts[depth] for parts in work}
        top, below = plain_owner(min(tops), chapter), {parts[depth + 1] for parts in work}
        if len(tops) > 1 or _by_a_system(min(tops)) or (top and is_known(top)):
            break
        owners = {plain_owner(name, chapter) for name in below}
        several = len(owners - {""}) > 1 or any(map(is_known, owners - {""}))
        is_generic = not top or top.casefold() in _WRAPPERS
        if not (is_generic or several or all(map(_by_a_system, below))):
            break
        depth += 1
    return depth


def _by_a_system(name: str) -> bool:
    return any(naming.pattern.fullmatch(name) for naming in NAMINGS)


def _text(file: Path | None) -> str:
    try:
        return read_text(file) if file else ""
    except PgmError:  # it is no text, and so says nothing
        return ""
