from types import SimpleNamespace

import pytest
from course_steps import FIRST, edit, pgmgrade

from pgmgrade.chapter.content import Chapter, bundled_chapters
from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.marking.questions import questions

ASKED, MODEL = "# Why is $x^2$ never negative?", "# The model answer is secret."


def rubrics(name):
    chapter = Chapter.bundled(name)
    course = SimpleNamespace(chapter=lambda _: chapter)
    points = dict.fromkeys(chapter.questions, 1)
    found = questions(SimpleNamespace(course=course, name=name, points=points))
    assert found.keys() == points.keys()
    return {cell: [item.text for item in question.rubric] for cell, question in found.items()}


@pytest.mark.parametrize("name", bundled_chapters())
def test_every_bundled_question_has_a_rubric(name):
    for items in rubrics(name).values():
        assert len(items) >= 2 and not any("next cell" in item for item in items)


def test_a_sentence_and_numbered_steps_are_read_whole():
    assert rubrics("02")["more_parents"] == [
        "says whether the maximum likelihood can fall when parents are added, and why",
        "says what happens to the number of rows and to $M[u]$",
        "proposes a test that could come out against her",
    ]
    steps = rubrics("08")["gradient_theorem"]
    assert len(steps) == 4 and steps[0].endswith("in which completions does it?")


@pytest.mark.parametrize("after", [ASKED, MODEL])
@pytest.mark.parametrize(("mark", "heading"), [("", ""), ("### ", ""), ("", "## Marking\n")])
def test_a_mark_scheme_has_weights_and_stays_secret(unreleased, after, mark, heading):
    items = "1. Minus times\n  minus (3 points)\n2. Zero"
    if mark:
        items = "1. Minus times\n  minus (1,5 Pts)\n2. Zero [0.5 pt]"
    scheme = f"{mark}BEGIN MARK SCHEME\n{heading}{items}\n{mark}END MARK SCHEME"
    lines = "".join(f"\n# {line}" for line in scheme.splitlines())
    edit(unreleased / "source" / FIRST / "chapter.py", after, after + lines)
    pgmgrade(unreleased, "release", FIRST)
    why = questions(Assignment(course := Course(unreleased), FIRST))["why"]
    assert [(x.text, x.share) for x in why.rubric] == [("Minus times minus", 0.75), ("Zero", 0.25)]
    assert not why.rubric_is_public and "Minus" not in course.release(FIRST).read_text()
    assert why.model_answer.split() == f"The model answer is secret. {heading}".split()
    assert why.statement.strip() == ASKED.removeprefix("# ")
