"""Problems and practice, for a learner who has the whole workbook."""

import json
import random
import re
from collections import Counter
from contextlib import chdir

import pytest
from course_steps import invoke
from problem_course import at_desk

from pgmlearn.locations import NOTEBOOKS
from pgmlearn.workbook import practice, progress, saved_progress
from pgmlearn.workbook.practice_set import by_need

CHAPTER, NAME = "02_maximum_likelihood", "estimate_an_entry"


@pytest.fixture
def desk(tmp_path):
    with at_desk(NOTEBOOKS, tmp_path, CHAPTER) as at:
        yield at


def cell_and_row(statement):
    c, a, b = re.search(r"P\(c\^(\d) \\mid a\^(\d), b\^(\d)", statement).groups()
    row = re.search(rf"a\^{a}, b\^{b}\$ \| (\d+) \| (\d+)", statement).groups()
    return int(row[int(c)]), sum(map(int, row))


def test_a_verdict_at_once_which_progress_and_the_score_count(desk, tmp_path):
    cell, row = cell_and_row(statement := desk.show(NAME))
    assert desk.show(NAME) == statement
    assert "cannot be read" in desk.type(NAME, "about half")
    assert desk.type(NAME, "7").startswith("✗ 7 is not right")
    said = desk.type(NAME, f"{cell}/{row}")
    assert said.startswith("✓") and f"{cell} / {row}" in said
    assert f"{cell} / {row}" in desk.run(f'solution("{NAME}")')
    assert re.search(r"1 of \d+ problems", progress().text)
    for outputs in (desk.cell(f"test_{NAME}").outputs, []):
        desk.cell(f"test_{NAME}").outputs = outputs
        (tmp_path / "mine.ipynb").write_text(json.dumps(desk.notebook))
        assert "0 of 8 points, and 1 of 3 problems" in invoke("check", "mine.ipynb").output


def test_a_notebook_in_a_subfolder_keeps_its_numbers_and_its_progress(desk, tmp_path):
    (tmp_path / saved_progress.LEDGER).write_text("{}")
    cell, row = cell_and_row(statement := desk.show(NAME))
    (folder := tmp_path / "week 1").mkdir()
    with chdir(folder):
        assert desk.show(NAME) == statement
        desk.type(NAME, f"{cell}/{row}")
    assert saved_progress.read(CHAPTER) == {NAME: "passed"}
    desk.cell(f"test_{NAME}").outputs = []
    (folder / "mine.ipynb").write_text(json.dumps(desk.notebook))
    assert "1 of 3 problems" in invoke("check", "week 1").output


def test_practice_has_new_numbers_and_remembers_the_first_try(desk):
    panels = [practice(NAME).children[0].children for _ in range(2)]
    texts = [statement.outputs[0]["data"]["text/markdown"] for statement, *_ in panels]
    assert texts[0] != texts[1]
    (_, entry, reply), (cell, row) = panels[0], cell_and_row(texts[0])
    entry.value = f"{row - cell}/{row}"
    assert reply.outputs[0]["data"]["text/plain"].startswith("✗")
    entry.value = f"{cell}/{row}"
    assert reply.outputs[0]["data"]["text/plain"].startswith("✓")
    assert saved_progress.owed() == {NAME: 2}


def test_a_mixed_set_comes_from_the_chapters_begun(desk):
    assert len(practice(9).children) == 3
    saved_progress.note("04_bde_priors", "bayes_fit", "passed")
    assert (len(practice(9).children), len(practice(4).children)) == (6, 4)


def test_what_was_missed_comes_up_most():
    rng, owed = random.Random(0), {"missed": 2, "mastered": 0}
    first = Counter(by_need(["mastered", "new", "missed"], owed, rng)[0] for _ in range(1200))
    assert first == pytest.approx({"missed": 900, "new": 200, "mastered": 100}, abs=40)
