import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from pgmgrade.chapter.content import bundled_chapters
from pgmlearn.cli import main
from pgmlearn.workbook.editions import stamped
from pgmlearn.workbook.kernel import cell_digest
from pgmlearn.workbook.start import install

STUB = 'def f(x):\n    """{}"""\n    # YOUR CODE HERE\n    raise NotImplementedError()'
MINE = "def f(x):\n    return math.sqrt(x)"


def chapter(text="Text.", imports="import math", doc="Root.", demo="y = f(4)"):
    def ours(make, source):
        return make(source, id=f"cell-{cell_digest(source)}")

    role = {"nbgrader": {"grade_id": "f", "solution": True}}
    answer = new_code_cell(STUB.format(doc), id="f", metadata=role)
    code = [ours(new_code_cell, source) for source in (imports, demo)]
    return new_notebook(cells=[ours(new_markdown_cell, text), code[0], answer, code[1]])


def with_set_up(source):
    edition = chapter(imports=source)
    edition.cells[1].metadata.tags = ["setup"]
    return edition


class Workbook:
    def __init__(self, folder, has_stamp):
        self.originals, self.folder = folder / "originals", folder / "workbook"
        self.file = self.folder / "a.ipynb"
        self.originals.mkdir()
        self.publish(chapter())
        if not has_stamp:
            nbformat.write(chapter(), self.file)

    def publish(self, notebook):
        nbformat.write(nbformat.from_dict(stamped(notebook)), self.originals / "a.ipynb")
        return " ".join(install(self.folder, self.originals))

    def edit(self, change):
        notebook = nbformat.read(self.file, 4)
        change(notebook.cells)
        nbformat.write(notebook, self.file)

    @property
    def sources(self):
        notebook = nbformat.read(self.file, 4)
        nbformat.validate(notebook)
        return [cell.source for cell in notebook.cells]


@pytest.fixture(params=[True, False], ids=["present", "0.1.0"])
def workbook(request, tmp_path):
    return Workbook(tmp_path, has_stamp=request.param)


def test_an_untouched_chapter_is_replaced(workbook):
    new = chapter("Better text.", doc="Square root.")
    assert "which you had not changed" in workbook.publish(new)
    assert workbook.sources == [cell.source for cell in new.cells]


def test_a_begun_chapter_is_left_alone_until_it_is_corrected(workbook):
    workbook.edit(lambda cells: cells[2].update(source=MINE))
    before = workbook.file.read_bytes()
    (workbook.folder / ".pgmlearn" / "editions.json").write_text("{")
    assert workbook.publish(chapter()) == "Left 1 file unchanged."
    assert workbook.file.read_bytes() == before


def test_work_is_carried_over_time_after_time(workbook):
    workbook.edit(lambda cells: cells[2].update(source=MINE))
    workbook.edit(lambda cells: cells.append(new_code_cell("print(y)")))
    for number in (1, 2):
        before = workbook.file.read_bytes()
        new = chapter(f"Text {number}.", demo=f"y = f({number})")
        assert "carried over" in workbook.publish(new)
        notice, *rest = workbook.sources
        assert rest == [f"Text {number}.", "import math", MINE, f"y = f({number})", "print(y)"]
        assert "corrected edition" in notice and f"earlier/a-{number}.ipynb" in notice
        assert (workbook.folder / "earlier" / f"a-{number}.ipynb").read_bytes() == before
        assert "unchanged" in workbook.publish(new)


def test_my_change_to_a_demonstration_stays_but_a_correction_has_the_last_word(workbook):
    workbook.edit(lambda cells: cells[3].update(source="y = f(9)"))
    workbook.publish(chapter("Other text."))
    assert workbook.sources[3:] == [STUB.format("Root."), "y = f(9)"]
    workbook.publish(chapter(demo="y = f(16)"))
    assert workbook.sources[4:] == ["y = f(9)", "y = f(16)"]


def test_an_import_that_my_answer_needs_is_not_withdrawn(workbook):
    workbook.edit(lambda cells: cells[2].update(source=MINE))
    workbook.publish(chapter(imports="import os"))
    namespace = {}
    exec("\n".join(workbook.sources[2:]), namespace)
    assert namespace["y"] == 2


def test_a_constant_of_the_set_up_is_not_withdrawn(workbook):
    workbook.publish(with_set_up("TWO = 2"))
    workbook.edit(lambda cells: cells[2].update(source="def f(x):\n    return x / TWO"))
    workbook.publish(with_set_up("PAIR = 2"))
    exec("\n".join(workbook.sources[2:]), namespace := {})
    assert namespace["y"] == 2


def test_a_variable_that_i_added_to_the_set_up_is_not_made_anew(workbook):
    workbook.publish(with_set_up("ONE = 1"))
    workbook.edit(lambda cells: cells[1].update(source="ONE = 1\nMY = {}\nMY[4] = 2"))
    workbook.edit(lambda cells: cells[2].update(source="def f(x):\n    return MY[x]"))
    workbook.publish(with_set_up("ONE = 1.0"))
    exec("\n".join(workbook.sources[2:]), namespace := {})
    assert namespace["y"] == 2


def test_a_retyped_answer_takes_its_cell_back(workbook):
    workbook.edit(lambda cells: cells.__setitem__(2, new_code_cell(MINE)))
    workbook.publish(chapter("New."))
    assert workbook.sources[2:] == ["import math", MINE, "y = f(4)"]


def test_code_above_the_stub_s_last_line_is_work(workbook):
    begun = STUB.format("Root.").replace("    raise", "    z = 1\n    raise")
    workbook.edit(lambda cells: cells[2].update(source=begun))
    workbook.publish(chapter(doc="Square root."))
    assert begun in workbook.sources


def test_an_old_edition_saved_over_the_new_is_carried_over_again(workbook):
    workbook.edit(lambda cells: cells[2].update(source=MINE))
    old = workbook.file.read_bytes()
    workbook.publish(chapter("New."))
    workbook.file.write_bytes(old)
    assert "carried over" in workbook.publish(chapter("New."))


def test_a_changed_data_file_is_kept_when_a_new_one_comes(workbook):
    (workbook.originals / "data").mkdir()
    for theirs, mine in [("1", "mine"), ("2", None)]:
        (workbook.originals / "data" / "x.csv").write_text(theirs)
        workbook.publish(chapter())
        assert (workbook.folder / "data" / "x.csv").read_text() == theirs
        if mine:
            (workbook.folder / "data" / "x.csv").write_text(mine)
    assert (workbook.folder / "earlier" / "x-1.csv").read_text() == "mine"


def test_a_damaged_notebook_is_left_as_it_is(workbook):
    workbook.file.write_text('{"cells": [{"sou')
    assert "Could not read a" in workbook.publish(chapter("New."))
    assert workbook.file.read_text() == '{"cells": [{"sou'


def test_the_command_copies_every_chapter(tmp_path):
    result = CliRunner().invoke(main, ["start", str(tmp_path / "mine"), "--no-lab"])
    assert result.exit_code == 0
    assert sorted(f.stem for f in tmp_path.glob("mine/*.ipynb")) == [
        "00_welcome",
        *bundled_chapters(),
    ]


def test_a_file_is_not_a_workbook(tmp_path):
    (tmp_path / "mine").write_text("")
    result = CliRunner().invoke(main, ["start", str(tmp_path / "mine"), "--no-lab"])
    assert result.exit_code == 1 and "is a file" in result.stderr
