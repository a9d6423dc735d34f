"""A slip in marking what is secret is refused, where it would hand students the secret."""

import re

import pytest

from pgmgrade.chapter.content import Chapter, cell_points
from pgmgrade.course.scaffold import CHAPTER, EXERCISE
from pgmlearn.errors import PgmError

OPENING = CHAPTER.format(name="20_own", title="Own") + "\n" + EXERCISE.format(name="share")
NEXT_LINE = OPENING.count("\n") + 1
ANSWER = '\nr"""\nSECRET\n"""\n'


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "20_own").mkdir(exist_ok=True)
        (tmp_path / "20_own/chapter.py").write_text(OPENING + text, encoding="utf-8")
        return Chapter.load(tmp_path / "20_own")

    return load


def students_text(chapter):
    return "\n".join(cell.source for cell in chapter.released().cells)


@pytest.mark.parametrize(
    "header",
    [
        '# %% [markdown] question="why" points=2.5',
        "#%% [md] question = 'why' points = 2.5",
        '# %% Question 3: why [markdown] points="2.5" question="why"',
        '# %% [markdown] question="why" points=2.5 alt="two points: 2, and question=3"',
        '# %% [markdown] {"question": "why", "points": 2.5}',
    ],
)
def test_a_question_is_read_however_it_is_spaced(load, header):
    chapter = load(header + ANSWER)
    assert cell_points(chapter.released())["why"] == 2.5
    assert "SECRET" in chapter.questions["why"] and "SECRET" not in students_text(chapter)


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ("# %% [markdown] question=why", "in straight quotes"),
        ("# %% [markdown] question=“why”", "in straight quotes"),
        ('# %% [markdown] question="why', "in straight quotes"),
        ('# %% [markdown] question=""', "needs a name"),
        ('# %% [markdown] question: "why"', "needs a name"),
        ('# %% [markdown] question="why", points=2', "needs a name"),
        ('# %% question="why" [markdown]', "needs a name"),
        ('# %% [markdown] qustion="why"', "Did you mean question"),
        ('# %% [markdown] Question="why"', "Did you mean question"),
        ("# %% [markdown] question points=2", "belong to no"),
        ("# %% [markdown] points=2", "belong to no"),
        ('# %%[markdown] question="why"', "starts no cell"),
        ('# question="why"', "starts no cell"),
        ('# %% [markdown] question "why"', "needs a name"),
        ('# % % [markdown] question="why"', "starts no cell"),
        ('# %% [markdown] question="why" pionts=2', "Did you mean points"),
        *[
            (f'# %% [markdown] question="why" points={points}', "points must be")
            for points in ['"two"', '"nan"', "1e999", "2,5", "-1", "true", "10000000"]
        ],
        ('# %% tags="claims"', "must be a list"),
        ('# %% tags=["claim"]', '["claims"]'),
    ],
)
def test_a_slip_on_a_cell_s_line_is_refused_by_its_number(load, header, words):
    with pytest.raises(PgmError, match=f"line {NEXT_LINE}: .*{re.escape(words)}"):
        load(header + ANSWER)


def test_a_question_inside_unclosed_quotes_is_refused(load):
    with pytest.raises(PgmError, match=f"line {NEXT_LINE + 3}: this starts no cell"):
        load('# %% [markdown]\nr"""\nWhy?\n# %% [markdown] question="why"\n# SECRET\n')


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("BEGIN MARKING SCHEME", "END MARKING SCHEME"),
        ("=== begin mark scheme ===", "=== end mark scheme ==="),
        ("BEGIN MARKSCHEME", "END MARK SCHEME"),
        ("", "END MARK SCHEME"),
        ("<!-- BEGIN HIDDEN TEST -->", "<!-- END HIDDEN TEST -->"),
        ("### BEGIN SOLUTON", "### END SOLUTION"),
        ("### BEGIN_SOLUTION", "### END_SOLUTION"),
    ],
)
def test_a_marker_that_hides_nothing_is_refused(load, begin, end):
    with pytest.raises(PgmError, match="hides nothing"):
        load(f'# %% [markdown]\nr"""\nWhy?\n{begin}\nSECRET\n{end}\n"""\n')


def test_prose_is_not_taken_for_a_marker(load):
    prose = "Begin with the solution.\nEnd of solution.\n\\begin{aligned}\nEND OF PART ONE"
    assert prose in students_text(load(f'# %% [markdown]\nr"""\n{prose}\n"""\n'))


def test_a_second_solution_stays_secret_under_the_module_s_name(load):
    chapter = load(
        "# %%\nfrom pgmgrade import suite\n\n"
        '# %%\n@suite.alternative("share")\ndef SECRET(counts, least):\n'
        "    return sum(counts >= least) / len(counts)\n"
    )
    assert [answer.id for answer in chapter.suite.alternatives["share"]] == ["SECRET"]
    assert "SECRET" not in students_text(chapter)
