"""Each single edit of a teaching solution fails the public cases, or is on record as right."""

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
