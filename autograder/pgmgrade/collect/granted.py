"""The extensions in Moodle's worksheet. The newest worksheet has the say."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from pgmgrade.collect.late import GRANTED
from pgmgrade.collect.versions import Versions, clock
from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import read_json, write_json
from pgmgrade.lms.exchange import read_timestamp, write_timestamp
from pgmgrade.lms.moodle import WorksheetRow

SAVED = "handed_in/worksheets.json"  # for each chapter, the date of the last one to change any


def take_extensions(
    course: Course, chapter: str, rows: Mapping[str, WorksheetRow], worksheet: Path
) -> Iterator[str]:
    """Grant, move and withdraw them, and say what the instructor would not expect."""
    dates, saved = read_json(course.root / SAVED, dict[str, float]) or {}, worksheet.stat().st_mtime
    for student, row in rows.items():
        versions = Versions(course, student, chapter)
        file = versions.folder / GRANTED
        if row.extension == (before := read_timestamp(file)):
            continue
        # A copy of an old worksheet has a new date, but it lacks the work handed in since.
        known = (clock(version.last_time) for version in versions.all if version.participant)
        is_behind = before and clock(row.time) < max(known, default="")
        if is_behind or saved < dates.get(chapter, saved):
            yield f"{worksheet.name} is out of date for {student}, whose deadline stays as it was."
            continue
        write_json(course.root / SAVED, dict[str, float], dates | {chapter: saved})
        if row.extension:
            file.parent.mkdir(parents=True, exist_ok=True)
            write_timestamp(file, row.extension)
        else:
            file.unlink()
            yield f"Moodle no longer shows an extension for {student}, so it is withdrawn."
