import pytest
from nbformat import v4

from pgmgrade.chapter.content import Chapter
from pgmgrade.judge.scoring import Judge, JudgeOptions
from pgmgrade.sandbox import confine


@pytest.fixture(scope="module")
def chapter():
    return Chapter.bundled("02")


@pytest.fixture(scope="module")
def confinement():
    """The machine's own. The integrity tests go through each in turn."""


@pytest.fixture(scope="module")
def judge(chapter, confinement):
    settings = JudgeOptions(seed=5, confined=confine.available(), seconds=1.5, memory_mb=512)
    with Judge(chapter, settings) as judge:
        yield judge


@pytest.fixture
def solved(chapter):
    """A solved notebook, with some answers replaced and some cells added at either end."""

    def build(before=(), after=(), **answers):
        notebook = chapter.released({**chapter.solutions, **answers})
        notebook.cells[:0] = map(v4.new_code_cell, before)
        notebook.cells += map(v4.new_code_cell, after)
        return notebook

    return build


@pytest.fixture
def lost(judge):
    """Grade a notebook, and return the results that are short of full marks."""
    return lambda nb: {x: result for x, result in judge.grade(nb).items() if result.fraction < 1}
