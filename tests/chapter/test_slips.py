"""A slip in marking what is secret is refused, where it would hand students the secret."""

import re

import nbformat
import pytest
from course_steps import FIRST, edit, pgmgrade

from pgmgrade.chapter.content import Chapter, bundled_chapters, cell_points
from pgmgrade.chapter.slips import refuse_slips
from pgmgrade.course.folder import Course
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
        refuse_slips(chapter := Chapter.load(tmp_path / "20_own"))
        return chapter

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
        ('# %% [markdown] question "why"', "needs a name"),
        ('# %% [markdown] question="why" pionts=2', "Did you mean points"),
        *[
            (f'# %% [markdown] question="why" points={points}', "points must be")
            for points in ['"two"', '"nan"', "1e999", "2,5", "-1", "true", "10000000"]
        ],
        ('# %% tags="claims"', "must be a list"),
    ],
)
def test_a_slip_on_a_cell_s_line_is_refused_by_its_number(load, header, words):
    with pytest.raises(PgmError, match=f"line {NEXT_LINE}: .*{re.escape(words)}"):
        load(header + ANSWER)


@pytest.mark.parametrize(
    "text",
    [
        '# %%[markdown] question="why"',
        '# % % [markdown] question="why"',
        '# %% [markdown]\n# question="why"',
        '# %% [markdown]\nr"""\nWhy?\n# %% [markdown] question="why"',
    ],
)
def test_a_question_that_starts_no_cell_is_refused(load, text):
    with pytest.raises(PgmError, match="starts no cell"):
        load(f"{text}\n# SECRET\n")


@pytest.mark.parametrize(
    ("kind", "source", "tags", "words"),
    [
        ("markdown", '# %% [markdown] question="q3"\nSECRET', [], "starts no cell"),
        ("code", '# %% exercise="half"\ndef half(x):\n    return x / 2', [], "starts no cell"),
        ("code", "assert double(2) == 4", ["claim"], "the tag 'claim'"),
        ("code", "### BEGIN HIDDEN TESTS\nassert 1\n### END HIDDEN TESTS", [], "runs no cell"),
        ("code", "def test_one(double):\n    assert double(1) == 2", [], "nothing runs it"),
    ],
)
def test_a_slip_made_in_the_notebook_releases_nothing(unreleased, kind, source, tags, words):
    notebook = nbformat.read(path := Course(unreleased).source(FIRST), 4)
    new_cell = getattr(nbformat.v4, f"new_{kind}_cell")
    notebook.cells.append(new_cell(source, metadata={"tags": tags}))
    nbformat.write(notebook, path)
    for command in ("release", "verify", "release"):
        assert words in pgmgrade(unreleased, command, "1", status=1)
    assert not (unreleased / "release").exists()


def test_a_test_that_students_are_meant_to_run_is_no_slip(load):
    visible = "def test_it(share):\n    assert share(np.ones(2), 1) == 1"
    assert visible in students_text(load(f"# %%\n{visible}\n\n# %% [markdown]\n# Run `test_it`."))


@pytest.mark.parametrize("name", bundled_chapters())
def test_no_bundled_chapter_is_refused(name):
    assert refuse_slips(Chapter.bundled(name)) is None


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("cases=[(np.ones(1), 2)]", "cases of share must be a list of Case"),
        ("hints=None", "hints of share must be a list of str"),
        ('tolerance="1e-3"', "tolerance of share must be a number"),
    ],
)
def test_an_option_of_the_wrong_kind_is_named(load, tmp_path, option, words):
    load("")
    edit(tmp_path / "20_own/chapter.py", "hints=[]", option)
    with pytest.raises(PgmError, match=words):
        Chapter.load(tmp_path / "20_own")


def test_points_left_empty_in_the_notebook_are_none(unreleased):
    edit(Course(unreleased).source(FIRST), '"points": 2.0', '"points": ""')
    assert "7 points" in pgmgrade(unreleased, "release", "1")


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
    prose = "Begin the solution.\nEnd of solution.\n\\begin{aligned}\nEND OF PART ONE"
    assert prose in students_text(load(f'# %% [markdown]\nr"""\n{prose}\n"""\n'))


def test_titles_comments_and_tags_are_not_taken_for_settings(load):
    text = '# %% Problem: 2 dice\nx = 1\n\n# %% Data points: 100 tags=["aims"]\n# question="2+2?"\n'
    assert "2+2?" in students_text(load(text))


def test_a_second_solution_stays_secret_under_the_module_s_name(load):
    chapter = load(
        "# %%\nfrom pgmgrade import suite\n\n"
        '# %%\n@suite.alternative("share")\ndef SECRET(counts, least):\n'
        "    return sum(counts >= least) / len(counts)\n"
    )
    assert [answer.id for answer in chapter.suite.alternatives["share"]] == ["SECRET"]
    assert "SECRET" not in students_text(chapter)


def test_an_upgrade_releases_no_slip(unreleased):
    pgmgrade(unreleased, "release", "1")
    scheme = "negative?\n# Begin mark scheme\n# SECRET\n# End mark scheme"
    edit(unreleased / "source" / FIRST / "chapter.py", "negative?", scheme)
    assert "hides nothing" in pgmgrade(unreleased, "upgrade")
    given = [*unreleased.glob("kit/**/01_*.ipynb"), Course(unreleased).release(FIRST)]
    assert len(given) == 2 and not any("SECRET" in file.read_text() for file in given)
