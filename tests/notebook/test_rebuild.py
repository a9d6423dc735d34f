import copy

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell

from pgmgrade.notebook.outputs import LEFT_OUT
from pgmgrade.notebook.rebuild import rebuild
from pgmgrade.notebook.roles import grade_id, is_added

F, G, WRITTEN = "def f(x):\n    return x", "def g(x):\n    return 2", "Because it is so."


def marked(make, name, source, **roles):
    return make(source, id=name, metadata={"nbgrader": {"grade_id": name, **roles}})


RELEASED = new_notebook(
    cells=[
        marked(new_code_cell, "setup", "import numpy as np", locked=True),
        marked(new_code_cell, "f", "def f(x):\n    raise NotImplementedError", solution=True),
        marked(new_code_cell, "test_f", "check(f)", grade=True, points=2),
        marked(new_markdown_cell, "ask", "Why?", locked=True),
        marked(new_markdown_cell, "why", "YOUR ANSWER HERE", solution=True, grade=True, points=1),
        marked(new_markdown_cell, "prose", "Now g.", locked=True),
        marked(new_code_cell, "g", "def g(x):\n    raise NotImplementedError", solution=True),
        marked(new_code_cell, "test_g", "check(g)", grade=True, points=3),
    ]
)
NAMES = [cell.id for cell in RELEASED.cells]


def solved():
    cells = copy.deepcopy(RELEASED.cells)
    cells[1].source, cells[4].source, cells[6].source = F, WRITTEN, G
    return cells


def anonymous(cells):
    for number, cell in enumerate(cells):
        cell.update(id=f"other-{number}", metadata={})
    return cells


def rebuilt(cells):
    """The text of each released cell and of the added ones, once the frame is seen to be whole."""
    notebook = rebuild(RELEASED, nbformat.from_dict({"cells": cells}))
    nbformat.validate(notebook)
    slots = {grade_id(cell): cell for cell in notebook.cells if not is_added(cell)}
    assert sorted(grade_id(cell) for cell in notebook.cells if not is_added(cell)) == sorted(NAMES)
    for cell in RELEASED.cells:
        assert (slots[cell.id].metadata, slots[cell.id].cell_type) == (
            cell.metadata,
            cell.cell_type,
        )
        assert cell.id in ("f", "g", "why") or slots[cell.id].source == cell.source
    added = [cell.source for cell in notebook.cells if is_added(cell)]
    return {name: cell.source for name, cell in slots.items()}, added


def retyped(cells):
    cells[1].cell_type, cells[6].cell_type = "raw", "markdown"
    cells[6].source = f"```python\n{G}\n```"
    return cells


def in_new_cells(_):
    cells = copy.deepcopy(RELEASED.cells)
    return [new_code_cell(G), *cells[:5], new_markdown_cell(WRITTEN), *cells[5:], new_code_cell(F)]


def forged(cells):
    cells[2].metadata.nbgrader.points = 100
    cells[2].outputs = [nbformat.v4.new_output("execute_result", {"text/plain": "2.0"})]
    cells[1].metadata.tags = ["skip-execution"]
    return cells


@pytest.mark.parametrize("keep_ids", [True, False])
@pytest.mark.parametrize(
    "damage",
    [
        list,
        retyped,
        in_new_cells,
        forged,
        lambda cells: cells[5:] + cells[:5],
        lambda cells: [cells[1], cells[3], cells[4], cells[6]],
        lambda cells: cells + copy.deepcopy(RELEASED.cells),
    ],
)
def test_answers_reach_their_cells(damage, keep_ids):
    cells = damage(solved())
    text, added = rebuilt(cells if keep_ids else anonymous(cells))
    assert (text["f"], text["g"], added) == (F, G, [])
    assert WRITTEN in text["why"]


def test_a_blank_notebook_comes_back_as_released():
    for cells in ([], copy.deepcopy(RELEASED.cells), anonymous(copy.deepcopy(RELEASED.cells))):
        assert rebuild(RELEASED, new_notebook(cells=cells)).cells == RELEASED.cells


def test_edits_to_locked_cells_and_other_versions_are_kept_without_points():
    cells = solved()
    cells[0].source += "\nimport math"
    cells[2].source = "2.0"
    cells.insert(2, nbformat.from_dict({**cells[1], "source": F + " + 1"}))
    text, added = rebuilt(cells)
    assert text["f"] == F + " + 1"
    assert added == ["import numpy as np\nimport math", F, "2.0"]


def test_a_restored_stub_cannot_override_an_answer():
    cells = solved()
    cells[1].source = f"{F}\n{G}"
    text, _ = rebuilt(cells[:6])
    assert (text["f"], text["g"]) == (f"{F}\n{G}", "")


def test_raw_and_markdown_cells_carry_no_live_html():
    cells = solved()
    cells[4].source = "<script>1</script>"
    text, added = rebuilt([*cells, new_raw_cell("<img src=x onerror=1>")])
    assert "&lt;script&gt;" in text["why"]
    assert "&lt;img" in added[0]


@given(st.lists(st.tuples(st.integers(0, 7), st.booleans(), st.booleans()), max_size=14))
def test_all_changed_code_is_kept_in_order(picks):
    cells = []
    for number, (index, changed, stripped) in enumerate(picks):
        cell = copy.deepcopy(RELEASED.cells[index])
        cell.source += f"\n# edit {number}" * changed
        cells.append(anonymous([cell])[0] if stripped else cell)
    rebuilt(cells)

    def edits(cells):
        return [c.source for c in cells if c.cell_type == "code" and "# edit" in c.source]

    assert edits(rebuild(RELEASED, nbformat.from_dict({"cells": cells})).cells) == edits(cells)


def outputs_of(cells):
    notebook = rebuild(RELEASED, nbformat.from_dict({"cells": cells}))
    nbformat.validate(notebook)
    return [[dict(output.data) for output in cell.get("outputs", [])] for cell in notebook.cells]


def test_outputs_stay_as_text_and_pictures_but_never_on_a_test_cell():
    cells = forged(solved())
    cells[1].outputs = [
        {"output_type": "stream", "text": ["\x1b[31m0.5", "\n\ud800"]},
        {"data": {"image/png": ["iVBORw0K\n", "GgoAAA=="], "text/html": "<b>"}},
        {"data": {"image/svg+xml": "<svg>", "application/javascript": "1", "text/plain": "plot"}},
        {"data": {"image/png": 'iVBORw0KGg" onerror="1'}},
        {"ename": "KeyError", "evalue": "3", "traceback": ["long"]},
        *(None, 3, {"data": []}, {"text": [[1]]}),
    ]
    _, answer, test, *_ = outputs_of(cells)
    assert test == []
    assert answer == [
        {"text/plain": "0.5\n?"},
        {"image/png": "iVBORw0KGgoAAA=="},
        {"text/plain": "plot"},
        {"text/plain": "KeyError: 3"},
    ]


def test_outputs_are_limited_and_the_students_own_cells_come_first():
    picture = {"image/png": "iVBORw0KGg" + "A" * 1_500_000}
    cells = [*solved(), new_code_cell("mine()"), new_code_cell("chatty()")]
    cells[0].outputs = cells[-2].outputs = [{"data": picture}] * 2
    cells[-1].outputs = [{"text": "first" + "." * 10**6 + "last"}] * 100
    setup, *_, mine, chatty = outputs_of(cells)
    assert mine == [picture] * 2 and setup == [{"text/plain": LEFT_OUT}]
    text = chatty[0]["text/plain"]
    assert len(chatty) == 51 and len(text) < 5100 and text.replace(".", "").endswith("last")


@pytest.mark.parametrize(
    ("source", "outputs", "is_read"),
    [
        ("# It is so.", [], True),
        ("plot()", [{"text": "1"}], True),
        ("x = 1", [], False),
        ('answer = """It is so."""', [], True),
    ],
)
def test_a_blank_answer_is_read_if_code_beside_it_may_be_the_answer(source, outputs, is_read):
    cells = copy.deepcopy(RELEASED.cells)
    cells.insert(5, new_code_cell(source))
    cells[5].outputs = outputs
    text, added = rebuilt(cells)
    assert (text["why"] != "YOUR ANSWER HERE", added) == (is_read, [source])


def test_a_blank_answer_is_read_if_text_was_added_further_down():
    note = nbformat.v4.new_markdown_cell("The question: it is so.")
    text, added = rebuilt([*copy.deepcopy(RELEASED.cells), note])
    assert "further down" in text["why"] and "it is so" in added[0]
    assert WRITTEN in rebuilt([*solved(), note])[0]["why"]
    assert rebuilt([note, *copy.deepcopy(RELEASED.cells)])[0]["why"] == "YOUR ANSWER HERE"
