"""Each single edit of a teaching solution fails the public cases, or is on record as right."""

import gc

import pytest

from pgmgrade.chapter.content import Chapter, bundled_chapters
from pgmgrade.judge import mutation
from pgmgrade.judge.scoring import Judge, JudgeOptions


@pytest.mark.slow
@pytest.mark.parametrize("name", bundled_chapters())
def test_the_survivors_are_exactly_those_on_record(name):
    chapter = Chapter.bundled(name)
    with Judge(chapter, JudgeOptions(seed=20_262, confined=False)) as judge:
        found = {x: mutation.survivors(judge, x) for x in chapter.exercises}
    assert [f"{x}: {s}" for x in found for s in found[x] if not s.full_marks] == []
    lines = {x: {survivor.line for survivor in found[x]} for x in found}
    assert lines == {x: mutation.equivalents(chapter, x) for x in found}


def test_a_mutant_is_not_charged_for_collecting_what_the_process_held_before(monkeypatch):
    held, is_scanned = [], []

    def edits(solution):
        is_scanned.append(any(x is held for x in gc.get_objects()))
        return []

    monkeypatch.setattr(mutation, "edits", edits)
    with Judge(Chapter.bundled("10"), JudgeOptions(confined=False)) as judge:
        mutation.survivors(judge, "mutual_information")
    assert is_scanned == [False]
    assert any(x is held for x in gc.get_objects())
