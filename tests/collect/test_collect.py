import json
import os
import re
from datetime import UTC, datetime
from pathlib import Path

import pytest
from arithmetic_course import HALVES, SUMS, work
from course_steps import invoke, with_policy
from lms_files import (
    blackboard_files,
    canvas_name,
    canvas_sheet,
    moodle_name,
    moodle_sheet,
    write_csv,
    write_folder,
    write_zip,
    zip_bytes,
)

from pgmgrade.collect.intake import collect, collect_one
from pgmgrade.collect.late import Deadlines
from pgmgrade.collect.unplaced import unplaced
from pgmlearn.errors import PgmError

FILE = f"{SUMS}.ipynb"
ON_TIME, NEXT_DAY = "Monday, 1 February 2021, 4:00 PM", "Tuesday, 2 February 2021, 6:00 PM"


@pytest.fixture
def take(course, tmp_path):
    """Collect {name: content} as a zip made on `day`, with the rows of a roster."""

    def take(files, roster=None, chapter=SUMS, day=2, into=course):
        sheet = roster and write_csv(tmp_path / "roster.csv", roster)
        return collect(into, chapter, write_zip(tmp_path / "download.zip", files, day), sheet)

    return take


def marks(course, chapter=SUMS):
    """{student: the mark in the notebook that counts for them}."""
    files = {student: course.submitted(student, chapter) for student in course.students()}
    return {
        student: re.search(r'return [^#"]*# ([^"]*)"', file.read_text())[1]
        for student, file in files.items()
        if file.exists()
    }


def snapshot(course):
    files = (path for path in course.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if path.name != "gradebook.db"}


def test_canvas_against_its_sheet(course, take):
    people = [("García, Ana", 41, "agarcia"), ("Zhang, Wei", 42, "wz1"), ("Zhang, Wei", 43, "wz2")]
    people += [("Ng, Bo", 44, "bo@example.org")]
    result = take(
        {
            canvas_name("García, Ana", 41, 900, "01_sums (1).ipynb"): work(course, "ana"),
            canvas_name("García, Ana", 41, 901, "notes.pdf"): "%PDF",
            canvas_name("Zhang, Wei", 43, 902, "Untitled.ipynb.txt", True): work(course, "second"),
            canvas_name("Zhang, Wei", 42, 903, "all.zip"): zip_bytes({FILE: work(course, "first")}),
            canvas_name("Ray, Sam", 45, 904, FILE): work(course, "stranger"),
        },
        canvas_sheet(people, {"Sums (1)": "10"}),
    )
    assert marks(course) == {"agarcia": "ana", "wz1": "first", "wz2": "second"}
    assert (result.missing, list(result.late)) == (["bo"], ["wz2"])
    assert [item.reason for item in result.unplaced] == ["raysam (45) is not on the roster"]
    with course.gradebook() as gradebook:
        assert gradebook.find_student("agarcia").last_name == "García"


def test_a_plain_roster_is_matched_by_name_only_where_that_is_certain(course, take):
    roster = [
        ["id", "name"],
        ["s1", "Ana María Søndergård"],
        ["s2", "Wei Zhang"],
        ["s3", "Wei Zhang"],
    ]
    files = {
        canvas_name("Sondergard, Ana Maria", 41, 1, FILE): work(course, "ana"),
        canvas_name("Zhang, Wei", 42, 2, FILE): work(course, "one"),
        canvas_name("Zhang, Wei", 43, 3, FILE, late=True): work(course, "other"),
    }
    result = take(files, roster)
    assert marks(course) == {"s1": "ana"}
    assert [item.students for item in result.unplaced] == [("s2", "s3")] * 2

    late = next(item for item in result.unplaced if "LATE" in item.origin)
    assert invoke(*late.remedy.replace("ID", "s3").split()[1:]).exit_code == 0
    assert Deadlines(course, SUMS).lateness("s3").days == 1
    assert take(files).unplaced == unplaced(course, SUMS) == []
    assert marks(course) == {"s1": "ana", "s2": "one", "s3": "other"}


def test_moodles_ids_may_change_and_even_swap_between_chapters(course, take):
    def chapter(name, ids):
        emails = {"Wei Zhang": "wz1", "Wei  Zhang": "wz2", "Zoë O'Brien (Zo)": "zoe"}
        people = [
            (who, n, f"{emails[who]}@example.org") for who, n in zip(emails, ids, strict=True)
        ]
        files = {
            moodle_name(" ".join(who.replace("'", "").split()), n, "x.ipynb"): work(course, m, name)
            for who, n, m in people
        }
        take(files, moodle_sheet([(*person, ON_TIME, "") for person in people]), name)

    chapter(SUMS, (1, 2, 3))
    chapter(HALVES, (2, 1, 9))
    expected = {who: f"{who}@example.org" for who in ("wz1", "wz2", "zoe")}
    assert marks(course) == marks(course, HALVES) == expected


def test_without_a_roster_namesakes_stay_apart_and_are_never_guessed(course, take):
    def files(chapter, *people):
        return {moodle_name(who, n, "a.ipynb"): work(course, n, chapter) for who, n in people}

    take(files(SUMS, ("Wei Zhang", 1), ("Wei Zhang", 2), ("李 明", 3)))
    assert marks(course) == {"wei-zhang": "1", "wei-zhang-2": "2", "李-明": "3"}
    result = take(files(HALVES, ("Wei Zhang", 3), ("李 明", 8), ("Bo Li", 1)), chapter=HALVES)
    assert marks(course, HALVES) == {"李-明": "8", "bo-li": "1"}
    assert "could be wei-zhang or wei-zhang-2" in result.unplaced[0].reason


def test_a_namesake_who_hands_in_later_does_not_replace_the_first(course, take):
    take({moodle_name("Wei Zhang", 1, FILE): work(course, "first")})
    result = take({moodle_name("Wei Zhang", 2, FILE): work(course, "other")}, day=3)
    assert marks(course) == {"wei-zhang": "first"}
    assert "someone of the same name" in result.unplaced[0].reason


def test_a_roster_given_later_keeps_the_ids(course, take):
    take({canvas_name("García, Ana", 41, 1, FILE): work(course, "ana")})
    take(
        {moodle_name("Ana García", 7, FILE): work(course, "ana", HALVES)},
        [["username", "name"], ["ag", "Ana García"], ["bl", "Bo Li"]],
        HALVES,
    )
    assert course.students() == ["bl", "garciaana"]
    assert marks(course, HALVES) == {"garciaana": "ana"}


@pytest.mark.parametrize("receipts", [True, False])
def test_blackboard_with_underscores_everywhere(course, take, receipts):
    files = {}
    for login, time in [("j_smith", "16-59-59"), ("smith", "17-00-01"), ("smith", "09-00-00")]:
        sent = {"my_work.ipynb": work(course, time)}
        files |= blackboard_files("HW_1_2_sums", "J Smith", login, f"2021-02-01-{time}", sent)
    result = take({name: text for name, text in files.items() if receipts or ".txt" not in name})
    assert marks(course) == {"j_smith": "16-59-59", "smith": "17-00-01"}
    assert (list(result.late), result.unplaced) == (["smith"], [])
    stamp = course.submitted("smith", SUMS).with_name("timestamp.txt").read_text()
    assert stamp == "2021-02-01 22:00:01.000000 UTC"
    assert len(list((course.root / "handed_in" / "smith" / SUMS).glob("*.ipynb"))) == 2


def test_a_file_name_cannot_pass_for_another_students(course, take):
    imitations = ["x_bo_attempt_2021-01-01-00-00-00_a.ipynb", "_2_assignsubmission_file_a.ipynb"]
    inner = zip_bytes({canvas_name("Li, Bo", 2, 99, FILE): work(course, "cy")})
    files = {canvas_name("Li, Bo", 2, 5, FILE): work(course, "bo"), "cy_3_6_a.zip": inner}
    files |= {f"al{n}_1{n}_7_{name}": work(course, n) for n, name in enumerate(imitations)}
    take(files)
    assert marks(course) == {"libo": "bo", "cy": "cy", "al0": "0", "al1": "1"}


def test_a_lone_canvas_upload_cannot_pass_for_blackboards(course, take):
    sheet = canvas_sheet([("Li, Bo", 2, "bo"), ("Ng, Al", 3, "al")], {"Sums (1)": "1"})
    name = canvas_name("Ng, Al", 3, 7, "x_bo_attempt_2021-01-01-00-00-00_a.ipynb")
    take({name: work(course, "al")}, sheet)
    assert marks(course) == {"al": "al"}


def test_a_folder_that_looks_like_the_exchange_hides_nobody(course, take):
    inbound = f"ana/inbound/bo+{SUMS}+2021-02-01 10:00:00.000000 UTC+x/{FILE}"
    take({inbound: work(course, "ana"), f"bo/{FILE}": work(course, "bo")})
    assert marks(course) == {"ana": "ana", "bo": "bo"}


def test_work_put_in_the_exchange_under_anothers_name_is_listed(course, tmp_path, monkeypatch):
    stamp = "2021-02-01 10:00:00.000000 UTC"
    files = {f"{who}+{SUMS}+{stamp}+x/{FILE}": work(course, who) for who in ("ana", "bo")}
    inbound = write_folder(tmp_path / "inbound", files)
    monkeypatch.setattr(Path, "owner", lambda path: "ana")
    monkeypatch.setattr(os, "getuid", lambda: inbound.stat().st_uid + 1)
    (item,) = collect(course, SUMS, inbound).unplaced
    assert (marks(course), item.reason) == ({"ana": "ana"}, "it was put in the exchange by ana")


def test_the_exchange(course, tmp_path):
    files = {f"pgm/outbound/{SUMS}/{FILE}": work(course, "released")}
    for chapter, time in [(SUMS, "10"), (SUMS, "23"), (HALVES, "11")]:
        folder = f"pgm/inbound/ana+{chapter}+2021-02-01 {time}:00:00.000000 UTC+a-B_c"
        files[f"{folder}/{chapter}.ipynb"] = work(course, time, chapter)
        files[f"{folder}/submission_secret.txt"] = f"secret {time}"
    result = collect(course, SUMS, write_folder(tmp_path / "exchange", files))
    assert (marks(course), result.unplaced) == ({"ana": "23"}, [])
    assert result.late["ana"].time == datetime(2021, 2, 1, 23, tzinfo=UTC)
    secret = course.submitted("ana", SUMS).with_name("submission_secret.txt")
    assert secret.read_text() == "secret 23"


@pytest.mark.parametrize(
    "pattern",
    [
        "{}/01_sums.ipynb",
        "{}/01_sums/01_sums.ipynb",
        "{}/work/Copy of 01_sums (2).ipynb",
        "{}.ipynb",
        "{}_01_sums.ipynb",
        "01_sums - {} (1).ipynb",
        "week one/{}/01_sums.ipynb",
        "week one/{}.ipynb",
    ],
)
def test_ordinary_folders(course, tmp_path, pattern):
    files = {pattern.format(who): work(course, n) for n, who in enumerate(["ana", "Li, Bö [TA]"])}
    collect(course, SUMS, write_folder(tmp_path / "in", files))
    assert marks(course) == {"ana": "0", "li-bo-ta": "1"}


@pytest.mark.parametrize("name", ["ana/01_sums.ipynb", "submissions/ana/01_sums/01_sums.ipynb"])
def test_a_folder_of_one_student(course, take, name):
    take({name: work(course, "a")})
    assert marks(course) == {"ana": "a"}


def test_ids_are_safe_whatever_the_roster_says(course, take):
    odd = ["../../etc", "a/b", "=1+1", "a*[b]", "CON", "x" * 300, "Ana", "ana@example.org"]
    take({"nobody.txt": ""}, [["id", "name"], *([x, f"N {n}"] for n, x in enumerate(odd))])
    ids = course.students()
    assert len({each.casefold() for each in ids}) == len(odd)
    assert all(re.fullmatch(r"\w[\w-]{0,60}", each) and each != "CON" for each in ids)


def canvas(course, version):
    return {canvas_name("Li, Bo", 2, version, FILE): work(course, version)}


def moodle(course, version):
    return {moodle_name("libo", 2, FILE): work(course, version)}


def blackboard(course, version):
    time = f"2021-02-0{version}-10-00-00"
    return blackboard_files("HW", "Bo Li", "libo", time, {FILE: work(course, version)})


@pytest.mark.parametrize("download", [canvas, moodle, blackboard])
def test_the_newest_version_counts_in_whatever_order_they_are_collected(course, take, download):
    assert take(download(course, 2), day=2).new == ["libo"]
    assert take(download(course, 3), day=3).updated == ["libo"]
    assert take(download(course, 1), day=1).unchanged == ["libo"]
    before = snapshot(course)
    for version in (3, 2, 1):
        assert take(download(course, version), day=version).unchanged == ["libo"]
    assert (marks(course), snapshot(course)) == ({"libo": "3"}, before)
    kept = (course.root / "handed_in" / "libo" / SUMS).glob("*.ipynb")
    assert {path.read_text() for path in kept} == {work(course, n) for n in (1, 2, 3)}


def test_going_back_to_an_earlier_version_counts_and_is_not_late(course, take):
    for serial, mark in enumerate("aba", 1):
        take({canvas_name("Li", 2, serial, FILE, serial > 1): work(course, mark)}, day=serial)
    assert marks(course) == {"li": "a"}
    assert not Deadlines(course, SUMS).lateness("li").days


def test_the_instructors_choice_holds_until_something_newer_comes(course, take):
    take(canvas(course, 1))
    take(canvas(course, 2))
    collect_one(course, SUMS, course.root / "handed_in" / "libo" / SUMS / "1.ipynb", "libo")
    take(canvas(course, 2), day=9)
    assert marks(course) == {"libo": "1"}
    take(canvas(course, 3), day=10)
    assert marks(course) == {"libo": "3"}


def test_a_file_repaired_under_submitted_is_not_overwritten(course, take):
    take(canvas(course, 1))
    course.submitted("libo", SUMS).write_text(work(course, "repaired"))
    take(canvas(course, 1), day=9)
    assert marks(course) == {"libo": "repaired"}


def test_what_is_not_the_chapter_is_listed_with_the_reason(course, take):
    blank = course.release(SUMS).read_text()
    result = take(
        {
            "ana/01_sums.ipynb": work(course, chapter=HALVES),
            "bo/01_sums.pdf": "%PDF",
            "cy/a.ipynb": work(course, "one"),
            "cy/b.ipynb": work(course, "other"),
            "di/01_sums.ipynb": blank,
            "di/01_sums (1).ipynb": work(course, "di"),
            "di/10_halves.ipynb": work(course, chapter=HALVES),
            "ed/01_sums.ipynb": blank,
            "ed/mine.ipynb": work(course, "ed")[:-20],
            "01_sums.ipynb": work(course, "nameless"),
            "../fy.ipynb": work(course, "outside"),
        }
    )
    assert {item.origin: item.reason for item in result.unplaced} == {
        "ana/01_sums.ipynb": f"it is {HALVES}",
        "bo/01_sums.pdf": f"no notebook of {SUMS} was handed in",
        "cy/a.ipynb": f"it is one of 2 differing copies of {SUMS}",
        "cy/b.ipynb": f"it is one of 2 differing copies of {SUMS}",
        "01_sums.ipynb": "its name does not say whose it is",
        "../fy.ipynb": "its path leads outside the zip",
    }
    assert result.new == ["di", "ed"]
    assert marks(course)["di"] == "di"
    assert result.unreadable["ed"].startswith("mine.ipynb is not a readable notebook")


def test_choosing_between_copies_is_asked_once(course, take):
    files = {"cy/a.ipynb": work(course, "a"), "cy/b.ipynb": work(course, "b")}
    take({"cy.pdf": ""}, [["id"], ["cy"]])
    assert invoke(*take(files).unplaced[1].remedy.split()[1:]).exit_code == 0
    assert take(files).unplaced == unplaced(course, SUMS) == []
    assert marks(course) == {"cy": "b"}


@pytest.mark.parametrize("names", [["work.pdf"], ["a.ipynb", "b.ipynb"]])
def test_files_that_a_later_notebook_answered_do_not_come_back(course, take, tmp_path, names):
    files = {
        moodle_name("Ana", 1, x): "%PDF" if x.endswith(".pdf") else work(course, x) for x in names
    }
    person = ("Ana", 1, "ana@example.org")
    first = take(files, moodle_sheet([(*person, ON_TIME, "")]))
    assert ("Ask for the right file" in "".join(first.lines(SUMS))) == (len(names) == 1)
    (tmp_path / "mail.ipynb").write_text(work(course, "mail"))
    collect_one(course, SUMS, tmp_path / "mail.ipynb", "ana")
    assert take(files, moodle_sheet([(*person, ON_TIME, "")])).unplaced == []
    assert unplaced(course, SUMS) == []
    uploaded_again = take(files, moodle_sheet([(*person, NEXT_DAY, "")]))
    assert len(uploaded_again.unplaced) == len(names)


def test_an_older_download_does_not_dismiss_newer_copies(course, take):
    def hand_in(time, *names):
        files = {moodle_name("Ana", 1, name): work(course, name) for name in names}
        take(files, moodle_sheet([("Ana", 1, "ana@example.org", time, "")]))
        return len(unplaced(course, SUMS))

    assert hand_in(NEXT_DAY, "a.ipynb", "b.ipynb") == hand_in(ON_TIME, "old.ipynb") == 2
    assert hand_in("Wednesday, 3 February 2021, 6:00 PM", "last.ipynb") == 0
    assert hand_in(NEXT_DAY, "a.ipynb", "b.ipynb") == 0


def test_another_chapters_download_is_refused_whole(course, take):
    files = {f"{who}.ipynb": work(course, who, HALVES) for who in ("ana", "bo")}
    before = snapshot(course)
    with pytest.raises(PgmError, match=f"holds {HALVES}, and no {SUMS}"):
        take(files | {"cy.ipynb": "corrupt"}, [["id"], ["ana"], ["bo"], ["cy"]])
    assert (snapshot(course), course.students()) == (before, [])


def test_the_worksheet_gives_moodles_times_and_extensions(course, take):
    course = with_policy(course, percent_per_day=10)
    granted = "Submitted for grading - Extension granted until: Friday, 5 February 2021, 5:00 PM"
    people = [("Ana", 1, "ana@example.org", NEXT_DAY, ""), ("Bo", 2, "b@x.org", NEXT_DAY, granted)]
    files = {moodle_name(who, n, FILE): work(course, n) for who, n, *_ in people}
    assert list(take(files, into=course).doubts) == ["ana", "bo"]
    result = take(files, moodle_sheet(people), into=course)
    assert {who: late.share for who, late in result.late.items()} == {"ana": 0.2}


def test_an_old_worksheet_does_not_date_a_new_version(course, take):
    sheet = moodle_sheet([("libo", 2, "libo@example.org", ON_TIME, "")])
    take(moodle(course, 1), sheet)
    assert "belongs to another version" in take(moodle(course, 2), sheet, day=3).notes[0]
    sheet = moodle_sheet([("libo", 2, "libo@example.org", NEXT_DAY, "")])
    assert take(moodle(course, 2), sheet, day=3).late["libo"].days == 2


def test_a_timestamp_in_a_students_own_zip_is_ignored(course, take):
    sent = {FILE: work(course), "timestamp.txt": "2021-03-01 00:00:00 UTC"}
    result = take({"ana.zip": zip_bytes(sent)} | {f"bo/{k}": v for k, v in sent.items()})
    assert (result.new, list(result.late)) == (["ana", "bo"], ["bo"])


def test_the_command_says_what_happened(course, tmp_path):
    roster = write_csv(tmp_path / "r.csv", [["id"], ["ana"], ["bo"]])
    files = {"ana.ipynb": work(course), "cy\x1b[2J.ipynb": work(course)}
    done = invoke("collect", "1", write_zip(tmp_path / "d.zip", files), "--roster", roster)
    assert done.exit_code == 0
    for said in ("1 new", "Missing (1): bo", "is not on the roster", "--student ID"):
        assert said in done.stdout
    assert "\x1b" not in done.stdout
    assert (
        "no student 'anna'. Did you mean 'ana'?"
        in invoke("collect", "1", course.submitted("ana", SUMS), "--student", "anna").stderr
    )
    assert "holds the course itself" in invoke("collect", "1", ".").stderr
    assert json.loads((course.root / "students.json").read_text())[1]["id"] == "bo"
