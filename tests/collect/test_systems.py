"""Brightspace's download, Gradescope's export, and extensions that change in Moodle."""

import os
import shutil
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from arithmetic_course import HALVES, SUMS, work
from course_steps import with_policy
from lms_files import brightspace_name, moodle_name, moodle_sheet, write_csv, write_zip

from pgmgrade.collect.intake import collect, collect_one
from pgmgrade.collect.late import Deadlines
from pgmlearn.errors import PgmError

ROSTER = [
    ["OrgDefinedId", "Username", "Last Name", "First Name", "Email", "End-of-Line Indicator"],
    ["#0071", "#ana", "García-Ruiz", "Ana", "ana@example.org", "#"],
    ["#0072", "#wz1", "Zhang", "Wei", "wz1@example.org", "#"],
    ["#0073", "#wz2", "Zhang", "Wei", "wz2@example.org", "#"],
    ["Total", "", "", "", "", ""],
]


@pytest.fixture
def take(course, tmp_path):
    def take(files, chapter=SUMS):
        download = write_zip(tmp_path / "d.zip", files)
        return collect(course, chapter, download, write_csv(tmp_path / "roster.csv", ROSTER))

    return take


def time_of(course, student):
    return Deadlines(course, SUMS).lateness(student).time


@pytest.mark.parametrize(
    ("written", "end", "utc"),
    [
        ("Feb 1, 2021 430 PM", "/w.ipynb", (21, 30)),
        ("Feb 1, 2021 1205\u202fAM", " - x_41_900_w.ipynb", (5, 5)),
        ("1 February 2021 1630", " - Bo - Jan 1, 2021 100 PM - w.ipynb", (21, 30)),
        ("01 February, 2021 4_30 PM", "/w.ipynb", (21, 30)),
        ("1 février 2021 1630", "/w.ipynb", None),
    ],
)
def test_brightspaces_names(course, take, written, end, utc):
    name = brightspace_name(5, "Ana García-Ruiz", written) + end
    result = take({name: work(course), "index.html": "<html>"})
    assert (result.new, result.unplaced, result.systems) == (["ana"], [], {"Brightspace"})
    assert course.students() == ["ana", "wz1", "wz2"]
    assert time_of(course, "ana") == (utc and datetime(2021, 2, 1, *utc, tzinfo=UTC))


def test_brightspace_has_every_version_and_a_namesake_is_placed_once(course, take):
    def sent(chapter, *times):
        names = [brightspace_name(6, "Wei Zhang", f"Feb 1, 2021 {time}") for time in times]
        return {f"{name}/w.ipynb": work(course, name, chapter) for name in names}

    (item,) = take(sent(HALVES, "900 AM"), HALVES).unplaced
    assert item.students == ("wz1", "wz2")
    collect_one(course, HALVES, course.root / item.folder, "wz2")
    assert take(sent(SUMS, "1015 AM", "130 PM", "945 AM")).new == ["wz2"]
    assert "130 PM" in course.submitted("wz2", SUMS).read_text()


def test_brightspaces_zone_is_named_wherever_it_could_change_a_score(course, tmp_path):
    name = brightspace_name(5, "Ana", "Feb 1, 2021 430 PM")
    download = write_zip(tmp_path / "d.zip", {f"{name}/w.ipynb": work(course)})
    assert collect(course, SUMS, download).notes == []
    course = with_policy(course, percent_per_day=10)
    assert "read in America/New_York" in collect(course, SUMS, download).notes[0]  # on time there
    assert collect(course, SUMS, download, zone=ZoneInfo("America/Los_Angeles")).notes == []
    assert Deadlines(course, SUMS).lateness("ana").share == 0.1


def test_gradescopes_export(course, take):
    metadata = """\
submission_1:
  :submitters:
  - :name: Wei Zhang
    :sid: 0073
    :email: other@example.org
  :created_at: 2021-02-01 13:30:12.250000000 -08:00
  :results:
    output: !binary |-
      /w==
submission_2:
  :submitters:
  - {":name": Ana, ":email": ana@example.org}
  - {":name": Wei Zhang, ":email": wz1@example.org}
"""
    files = {f"export/submission_{n}/w.ipynb": work(course, n) for n in (1, 2, 3)}
    with pytest.raises(PgmError, match="is damaged"):
        take(files | {"export/submission_metadata.yml": metadata[:-9]})
    result = take(files | {"export/submission_metadata.yml": metadata})
    assert result.new == ["wz2"]
    assert time_of(course, "wz2") == datetime(2021, 2, 1, 21, 30, 12, 250_000, UTC)
    group, stray = result.unplaced
    assert "group: Ana (ana@example.org), Wei" in group.reason and "says whose" in stray.reason


def test_the_newest_worksheet_decides_an_extension(course, tmp_path):
    course, time = with_policy(course, percent_per_day=10), "Tuesday, 2 February 2021, 6:00 PM"
    granted = "Submitted for grading - Extension granted until: Friday, 5 February 2021, 5:00 PM"
    download = write_zip(tmp_path / "d.zip", {moodle_name("Bo", 2, "w.ipynb"): work(course)})

    def worksheet(day, status, time=time, participant=2):
        rows = moodle_sheet([("Bo", participant, "bo@example.org", time, status)])
        os.utime(path := write_csv(tmp_path / f"{day}.csv", rows), (day * 86_400,) * 2)
        return path

    def lost(sheet, source=None):
        notes = " ".join(collect(course, SUMS, source, sheet).notes)
        return Deadlines(course, SUMS).lateness("bo").share, notes

    before, during = worksheet(1, "No submission", "-"), worksheet(2, granted)
    assert lost(during, download) == (0, "")
    for old in (before, shutil.copyfile(before, tmp_path / "copy.csv")):
        share, notes = lost(old)
        assert share == 0 and "out of date for bo" in notes
    assert lost(worksheet(3, "", participant=9)) == (0, "")  # another assignment's
    share, notes = lost(worksheet(4, "Submitted for grading - 1 day 1 hour late"))
    assert share == 0.2 and "withdrawn" in notes
    assert lost(during)[0] == 0.2
    assert lost(worksheet(5, granted))[0] == 0
