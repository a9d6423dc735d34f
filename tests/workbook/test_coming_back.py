"""A chapter in an IPython shell that has run only some of its cells."""

import json
from pathlib import Path

import nbformat
import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from pgmgrade.chapter.content import Chapter, bundled_chapters
from pgmlearn.checks.exercise import load_chapter
from pgmlearn.locations import NOTEBOOKS
from pgmlearn.workbook import kernel, saved_progress, session
from pgmlearn.workbook.saved_progress import LEDGER


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a cell in a workbook's new kernel, and return what it shows, as text."""
    (tmp_path / saved_progress.FOLDER).mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(kernel.sys.modules, "__main__", kernel.sys.modules["__main__"])
    kernel.opened.clear()
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    session.attach(shell)

    def cell(source):
        shell.run_cell(source)
        return capsys.readouterr().out

    yield cell
    InteractiveShell.clear_instance()
    kernel.opened.clear()


def set_up(run, number, *solved):
    chapter = Chapter.bundled(number)
    run(next(c.source for c in chapter.source.cells if "setup" in c.metadata.get("tags", [])))
    for name in solved:
        run(chapter.solutions[name])
    return chapter


@pytest.mark.parametrize(
    "cell", ["check(mle_cpd)", "%%needs mle_cpd\n1", "viz.figure()", "def f(x: np.ndarray): ..."]
)
def test_any_first_cell_says_what_to_do(run, cell):
    text = run(cell)
    assert "Coming back?" in text and "Run All Above" in text and "Error" not in text


def test_a_routine_that_has_not_run_is_not_called_unwritten(run):
    set_up(run, "02")
    for cell in ["%%needs mle_cpd\n1", "check(mle_cpd)"]:
        assert "needs `mle_cpd` from an earlier cell" in run(cell)


def test_a_learner_s_own_name_errors_are_left_alone(run):
    set_up(run, "02")
    assert "NameError" in run("nonesuch")
    assert "NameError" in run("def mle_cpd(counts):\n    return thetas\nmle_cpd(1)")


def test_a_skipped_helper_is_no_crash(run):
    set_up(run, "13", "compare_graphs")
    text = run("check(compare_graphs)")
    assert "`compelled`" in text and "from an earlier cell" in text and "crashed" not in text


@pytest.mark.parametrize("name", bundled_chapters())
def test_no_answer_needs_a_folded_cell_and_each_question_has_its_model_answer(name):
    chapter, cells = Chapter.bundled(name), nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4).cells
    folded = "\n".join(c.source for c in cells if c.metadata.get("jupyter"))
    used = {x for exercise in chapter.exercises for s in chapter.program(exercise) for x in s.binds}
    assert not [x for x in used if f"\ndef {x}(" in f"\n{folded}"]
    assert all(f'solution("{x}")' in [c.source for c in cells] for x in chapter.questions)


def test_a_cell_knows_of_the_routines_that_its_routines_call(run):
    chapter = set_up(run, "02", "family_counts", "mle_cpd", "mle_fit")
    cell = "%%needs mle_fit\nprint('drawn')"
    assert run(cell) == "drawn\n"
    run(chapter.suite.mistakes["family_counts"][0].answer)
    assert run(cell).startswith("○ This cell needs `family_counts`\n")
    run("solution(family_counts, use=True)")
    assert run(cell) == "◇ Using the teaching solution of `family_counts`\ndrawn\n"


def test_a_pass_outlasts_the_solution_but_not_a_wrong_answer(run):
    chapter = set_up(run, "02", "mle_cpd")
    run("check(mle_cpd)\nsolution(mle_cpd, use=True)\ncheck(mle_cpd)")
    assert saved_progress.read(chapter.name) == {"mle_cpd": "passed"}
    run("def mle_cpd(counts):\n    return counts\ncheck(mle_cpd)")
    assert saved_progress.read(chapter.name) != {"mle_cpd": "passed"}


def test_a_question_is_found_as_people_write_it(run):
    chapter = set_up(run, "02")
    assert chapter.questions["more_parents"] in run("solution('More parents')")
    text = run("solution('more parnets')")
    assert "Did you mean 'more_parents'" in text and "Traceback" not in text


def test_validation_shows_the_verdict_alone(run, monkeypatch):
    monkeypatch.setenv("NBGRADER_VALIDATING", "1")
    set_up(run, "02")
    text = run("def mle_cpd(counts):\n    return counts\ncheck(mle_cpd)")
    assert "✗ `mle_cpd`" in text and "Traceback" not in text
    assert "Traceback" not in run("check(mle_fit)")


def test_a_cell_s_alternative_text_reaches_its_picture_and_no_other(run):
    set_up(run, "02")
    cell = "print(viz.graph([('A', 'B')]).html)"
    session._alts[kernel.cell_digest(cell)] = "A causes B."
    assert 'alt="A causes B. 2 variables' in run(cell)
    assert 'alt="2 variables' in run(cell + "  # changed")


def test_a_corrected_edition_is_announced(run):
    Path(LEDGER).write_text(json.dumps({"02_maximum_likelihood.ipynb": "older"}))
    opening = "from pgmlearn.workbook import *\nopen_chapter('02_maximum_likelihood')"
    assert "There is a corrected edition" in run(opening)


def test_the_score_is_offered_in_the_notebook(run):
    chapter = set_up(run, "02")
    nbformat.write(chapter.source, f"{chapter.name}.ipynb")
    assert "Total: 8 of 8 points" in run("my_score()")


def test_a_renamed_chapter_is_scored_beside_the_blank_that_took_its_name(run, monkeypatch):
    chapter = set_up(run, "02")
    nbformat.write(chapter.source, "mine.ipynb")
    nbformat.write(chapter.released(), blank := f"{chapter.name}.ipynb")
    nbformat.write(Chapter.bundled("03_dirichlet_priors").released(), "other.ipynb")
    monkeypatch.setenv("JPY_SESSION_NAME", blank)
    assert "Total: 8 of 8 points" in (text := run("my_score()")) and "mine.ipynb" in text


def test_a_kit_has_no_score_to_give(run, monkeypatch, tmp_path):
    monkeypatch.setattr("pgmlearn.workbook.own_score.find_spec", lambda name: None)
    assert "do not run here" in run("my_score()")  # in a browser, which has the solutions
    monkeypatch.setattr("pgmlearn.workbook.own_score.NOTEBOOKS", tmp_path)
    text = run("my_score()")
    assert "after you hand in" in text and "routines pass" in text


def test_the_bundled_alternative_texts_belong_to_cells_of_the_notebooks():
    for name in bundled_chapters():
        cells = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4).cells
        written = {
            kernel.cell_digest(c.source): c.metadata.alt for c in cells if "alt" in c.metadata
        }
        assert written and load_chapter(name).alts == written
