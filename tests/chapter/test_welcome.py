"""What the welcome page says of the chapters is true of them."""

import re

import pytest

from pgmgrade.chapter.build import WELCOME
from pgmgrade.chapter.content import SOURCES, Chapter, bundled_chapters
from pgmlearn.workbook import progress

CHAPTERS = {name[:2]: Chapter.bundled(name) for name in bundled_chapters()}
PAGE = (SOURCES / WELCOME / "chapter.py").read_text(encoding="utf-8")


def needed(number):
    """The chapters that this one needs, and those that they need."""
    return {x for earlier in CHAPTERS[number].builds_on for x in {earlier} | needed(earlier)}


@pytest.mark.parametrize("number", list(CHAPTERS)[1:])
def test_a_chapter_needs_earlier_ones_and_among_them_all_that_supply_it(number):
    chapter = CHAPTERS[number]
    assert chapter.builds_on and max(chapter.builds_on) < number
    assert {owner.name[:2] for owner in chapter.suppliers.values()} <= needed(number)


def test_every_chapter_is_listed_with_its_time_and_needs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [re.split(r"\s\s+", line) for line in progress().text.splitlines()]
    for chapter in list(CHAPTERS.values())[1:]:
        start = [chapter.title, f"{chapter.minutes} min", ", ".join(chapter.builds_on)]
        assert start in [row[:3] for row in rows]


def test_each_path_has_all_that_its_chapters_need_and_takes_the_time_it_says():
    paths = re.findall(r"\| ([\d, to]+) \| about (\d+) hours", PAGE)
    assert len(paths) == 3
    for listed, hours in paths:
        spans = [span.split(" to ") for span in listed.split(", ")]
        path = {f"{n:02}" for span in spans for n in range(int(span[0]), int(span[-1]) + 1)}
        assert all(needed(number) <= path for number in path)
        assert abs(sum(CHAPTERS[number].minutes for number in path) / 60 - int(hours)) < 1
    assert path == set(CHAPTERS)  # the last is the full course
