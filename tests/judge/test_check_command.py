import nbformat
from click.testing import CliRunner

from pgmgrade.cli import main
from pgmlearn.locations import NOTEBOOKS
from pgmlearn.workbook.start import install


def check(*paths):
    return CliRunner().invoke(main, ["check", *map(str, paths)])


def test_a_renamed_notebook_is_scored(chapter, solved, tmp_path):
    mistake = chapter.suite.mistakes["mle_cpd"][0]
    nbformat.write(solved(mle_cpd=mistake.answer), tmp_path / "mine (1).ipynb")
    result = check(tmp_path / "mine (1).ipynb")
    assert result.exit_code == 0
    assert "Total: 6 of 8 points" in result.output and mistake.text in result.output
    assert "teaching solution of `mle_cpd` in place" in result.output


def test_a_whole_workbook_is_scored(chapter, solved, tmp_path):
    install(tmp_path)
    nbformat.write(solved(), tmp_path / f"{chapter.name}.ipynb")
    output = check(tmp_path).output
    assert "Total: 8 of" in output
    assert output.count("(not started)") == len(list(tmp_path.glob("*.ipynb"))) - 2


def test_an_untouched_chapter_needs_no_judge_and_scores_the_same(chapter, tmp_path, monkeypatch):
    untouched, touched = (nbformat.read(NOTEBOOKS / f"{chapter.name}.ipynb", 4) for _ in range(2))
    touched.cells.append(nbformat.v4.new_code_cell("1"))
    nbformat.write(touched, tmp_path / "mine.ipynb")
    judged = check(tmp_path).output
    monkeypatch.delattr("pgmgrade.judge.scoring.Judge.grade")
    nbformat.write(untouched, tmp_path / "mine.ipynb")
    assert check(tmp_path).output == judged
    assert "0 of 8 (not started)" in judged


def test_two_copies_of_a_chapter_count_once(chapter, solved, tmp_path):
    nbformat.write(chapter.released(), tmp_path / "clean.ipynb")
    nbformat.write(solved(), tmp_path / "mine.ipynb")
    assert "Total: 8 of 8 points" in check(tmp_path).output


def test_a_notebook_that_is_no_chapter_is_refused(tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("1")])
    nbformat.write(notebook, tmp_path / "other.ipynb")
    result = check(tmp_path / "other.ipynb")
    assert result.exit_code == 1 and "not a chapter" in result.stderr
