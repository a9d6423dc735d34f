"""The commands in surroundings that are not kind to them."""

import errno
import io
import os
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import course_steps
import pytest
import tiny_course
from course_steps import grade, pgmgrade, run, standing
from lms_files import read_csv
from sqlalchemy.exc import OperationalError
from tiny_course import FIRST, RIGHT, hand_in

from pgmgrade.cli import main
from pgmgrade.course import access

ODD = "PGM [2027] %20 why? $HOME #1 é"


@pytest.mark.parametrize("command", ["release", "collect 1", "grade", "report", "export"])
def test_a_command_waits_for_another(graded, command, monkeypatch):
    waiting = Event()
    monkeypatch.setattr(access, "print", lambda *_, **__: waiting.set(), raising=False)
    monkeypatch.setattr("pgmgrade.release.publish.build_kit", lambda *_: None)
    with ThreadPoolExecutor() as threads:
        with access.exclusive(graded):
            second = threads.submit(pgmgrade, graded, *command.split())
            assert waiting.wait(60) and not second.done()
        second.result()


@pytest.mark.skipif(sys.platform == "win32", reason="allows no such name")
def test_a_folders_name_is_only_a_name(tmp_path):
    root = tiny_course.make(tmp_path / ODD)
    course_steps.edit(root / "course.toml", "unconfined = false", "unconfined = true")
    pgmgrade(root, "release", "1")
    hand_in(root, "ada", RIGHT)
    for command in ("collect 1", "grade", "report", "export --gradescope", "export"):
        pgmgrade(root, *command.split())
    assert read_csv(root / "grades.csv")[0]["points_so_far"] == "6"
    assert os.listdir(tmp_path) == [ODD] and (root / "gradebook.db").stat().st_size


@pytest.mark.slow
def test_nbgraders_commands_work_in_such_a_folder_too(graded, tmp_path):
    root = graded.rename(tmp_path / ODD.replace("$", ""))  # Jupyter would expand a variable
    hand_in(root, "dee", RIGHT)
    run(root, "nbgrader", "autograde", FIRST, "--student", "dee")
    run(root, "nbgrader", "export")
    assert read_csv(root / "grades.csv")[-1]["status"] == "awaiting marks"
    assert os.listdir(tmp_path) == [root.name]


def test_a_full_disk_is_named_and_withdraws_nothing(graded, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def full_gradebook(*_):
        raise OperationalError("", (), sqlite3.OperationalError("database or disk is full"))

    with monkeypatch.context() as patch:
        patch.setattr("pgmgrade.grading.autograder.write_text", full)
        with pytest.raises(OSError, match="No space"):
            grade(graded, "ada")
        patch.setattr(Path, "write_text", full)
        assert "grades.csv: No space left" in pgmgrade(graded, "export", status=1)
        patch.setattr("pgmgrade.output.feedback.copy_to_gradebook", full_gradebook)
        assert "disk is full" in pgmgrade(graded, "report", status=1)
    assert standing(graded)["ada"].earned == 6


def test_output_need_not_be_utf_8(graded, monkeypatch):
    hand_in(graded, "李", {}).unlink()
    monkeypatch.chdir(graded)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252"))
    main(["export"], standalone_mode=False)
    assert rb"missing: \u674e" in written.getvalue()


@pytest.mark.slow
def test_a_short_command_leaves_out_the_server_and_others_still_get_real_modules(graded):
    code = """
import sys
from pgmgrade.cli import main
main(["report"], standalone_mode=False)
assert not {"nbconvert", "jupyter_server", "requests", "pytest"} & sys.modules.keys()
import nbgrader.apps, nbgrader.utils, requests, zipfile
assert isinstance(requests.Session, type)
with zipfile.ZipFile("a.zip", "w") as archive:
    archive.writestr("inside.txt", "unpacked")
nbgrader.utils.unzip("a.zip", ".")
print(open("inside.txt").read())
"""
    assert "unpacked" in run(graded, sys.executable, "-c", code)


@pytest.mark.skipif(sys.platform != "linux", reason="counts the threads under /proc")
def test_numpy_starts_no_threads_in_a_command(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS")
    code = "import os, pgmgrade.cli, numpy; print(len(os.listdir('/proc/self/task')))"
    assert run(tmp_path, sys.executable, "-c", code).strip() == "1"
