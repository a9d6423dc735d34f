"""Single edits of a function: each kind is made, on the right line, and nothing else changes."""

import ast

import pytest

from pgmlearn.checks.edits import edits

SOURCE = '''\
def f(table: int, n):
    """Words."""
    total = table.sum(axis=0)
    for k in range(n):
        if k < 2 and not total:
            total += min(k, n)
    return total / n
'''


@pytest.mark.parametrize(
    ("kind", "line", "old", "new"),
    [
        ("comparison", 5, "k < 2", "k <= 2"),
        ("operator", 6, "+=", "="),
        ("operator", 7, "total / n", "total // n"),
        ("constant", 5, "k < 2", "k < 3"),
        ("off by one", 4, "range(n)", "range(n - 1)"),
        ("axis", 3, "axis=0", "axis=-1"),
        ("sign", 7, "total / n", "-(total / n)"),
        ("logic", 5, "not total", "total"),
        ("logic", 5, " and ", " or "),
        ("sibling", 6, "min", "max"),
        ("swap", 6, "k, n", "n, k"),
        ("variable", 7, "total / n", "total / k"),
        ("dropped part", 3, "axis=0", ""),
        ("dropped statement", 6, "total += min(k, n)", "pass"),
    ],
)
def test_an_edit_is_made_on_its_line(kind, line, old, new):
    made = {(e.line, ast.unparse(e.apply())) for e in edits(ast.parse(SOURCE).body[0], [kind])}
    assert (line, ast.unparse(ast.parse(SOURCE.replace(old, new)))) in made


@pytest.mark.parametrize(
    ("body", "kind", "edited"),
    [
        ("while x: break", "logic", "continue"),
        ("match x:\n        case 1: pass", "constant", "case 2"),
    ],
)
def test_a_bare_statement_and_a_pattern_are_edited_too(body, kind, edited):
    function = ast.parse(f"def f(x):\n    {body}").body[0]
    assert any(edited in ast.unparse(edit.apply()) for edit in edits(function, [kind]))


def test_every_edit_compiles_and_leaves_the_original_alone():
    function = ast.parse(SOURCE).body[0]
    before = ast.dump(function, include_attributes=True)
    for edit in edits(function):
        edited = edit.apply()
        compile(ast.Module([edited], []), "<edited>", "exec")
        assert edit.line > 2 and ast.dump(edited) != ast.dump(function)
    assert ast.dump(function, include_attributes=True) == before
