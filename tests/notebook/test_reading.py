import json

import pytest

from pgmgrade.chapter.content import Chapter
from pgmgrade.notebook.reading import read_notebook
from pgmlearn import PgmError


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_notebook_reads_the_same_however_it_was_saved(tmp_path, encoding):
    notebook = Chapter.bundled("02").source
    (tmp_path / "a.ipynb").write_text(json.dumps(notebook, ensure_ascii=False), encoding=encoding)
    read = read_notebook(tmp_path / "a.ipynb")
    assert [cell.source for cell in read.cells] == [cell.source for cell in notebook.cells]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ('{"cells": [{"cell_type": "co', "cut short"),
        ("<html></html>", "not JSON"),
        ("[1, 2]", "no list of cells"),
        ("[" * 100_000, "not a notebook"),
        ('{"cells": []}', "no cells"),
        (json.dumps({"cells": [{}] * 3000}), "more than 2,000 cells"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unreadable_notebook_is_refused_with_the_reason(tmp_path, text, words):
    (tmp_path / "a.ipynb").write_text(text)
    with pytest.raises(PgmError, match=words):
        read_notebook(tmp_path / "a.ipynb")


def test_a_notebook_of_70_mb_is_within_the_limit(tmp_path):
    path = tmp_path / "large.ipynb"
    path.write_text('{"cells": [{"source": "1", "outputs": ["%s"]}]}' % ("A" * 70 * 2**20))
    assert [cell.source for cell in read_notebook(path).cells] == ["1"]
