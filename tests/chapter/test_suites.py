"""Every exercise: right answers get full marks, blanks none, and each mistake is named."""

import pytest

from pgmgrade.chapter.content import Chapter, bundled_chapters
from pgmgrade.judge.scoring import Judge, JudgeOptions
from pgmgrade.judge.verify import verify
from pgmgrade.sandbox import confine
from pgmlearn.checks.checking import examine
from pgmlearn.checks.exercise import load_chapter
from pgmlearn.checks.verdict import CheckStatus

every_chapter = pytest.mark.parametrize("name", bundled_chapters())


@pytest.mark.parametrize(
    "name",
    [pytest.param(x, marks=[] if x[:2] == "02" else pytest.mark.slow) for x in bundled_chapters()],
)
def test_the_hidden_suite_tells_right_from_wrong(name):
    chapter = Chapter.bundled(name)
    settings = JudgeOptions(seed=20_261, confined=confine.available())
    with Judge(chapter, settings) as judge:
        findings = [(x, finding) for x in chapter.exercises for finding in verify(judge, x)]
    assert [(x, finding) for x, finding in findings if not finding.holds] == []


@every_chapter
def test_the_stored_public_check_agrees(name):
    chapter = Chapter.bundled(name)
    for routine, exercise in load_chapter(name).exercises.items():

        def verdict(answer, routine=routine, exercise=exercise):
            namespace = {"__name__": "__main__"}
            exec(chapter.module(routine, answer), namespace)
            return examine(exercise, namespace[routine])

        for answer in [None, *(other.answer for other in chapter.suite.alternatives[routine])]:
            assert verdict(answer).status is CheckStatus.PASSED, answer
        for mistake in chapter.suite.mistakes[routine]:
            assert verdict(mistake.answer).mistake == mistake.id


@every_chapter
def test_every_exercise_is_complete(name):
    chapter = Chapter.bundled(name)
    assert chapter.minutes and chapter.questions
    assert len(chapter.problems) >= 3
    assert any("viz.explore(" in cell.source for cell in chapter.source.cells)
    for routine, exercise in chapter.exercises.items():
        mistakes = chapter.suite.mistakes[routine]
        assert len(exercise.hints) == 3 and exercise.reasoning, routine
        assert len(mistakes) >= 2 and all(mistake.text for mistake in mistakes), routine
        assert chapter.suite.alternatives[routine], routine


@every_chapter
def test_its_routines_have_names_of_their_own(name):
    others = [
        x for other in bundled_chapters() if other != name for x in load_chapter(other).exercises
    ]
    assert set(load_chapter(name).exercises).isdisjoint(others)
