"""Which lines hand values to which. A fault on one can often be undone on the next."""

import ast
from collections.abc import Iterator


def neighbours(function: ast.FunctionDef, line: int) -> set[int]:
    """The lines that make this line's values or use them, and a condition's own statements."""
    statements = [node for node in ast.walk(function) if isinstance(node, ast.stmt)][1:]
    found: set[int] = set()
    for here in (s for s in statements if line in _lines(s)):
        for other in statements:
            hands_over = written(here) & read(other) or written(other) & read(here)
            if hands_over or _governs(here, other) or _governs(other, here):
                found |= _lines(other)
    return found - {line}


def written(statement: ast.stmt) -> set[str]:
    """The variables that a statement sets, or may alter in place."""
    match statement:
        case ast.Assign(targets):
            return {name for target in targets for name in _roots(target)}
        case ast.AugAssign(target) | ast.For(target) | ast.Expr(ast.Call(ast.Attribute(target))):
            return set(_roots(target))
    return set()


def read(statement: ast.stmt) -> set[str]:
    """The variables in a statement, without those of any block under it."""
    names = (node for node in _head(statement) if isinstance(node, ast.Name))
    updates = isinstance(statement, ast.AugAssign)
    return {name.id for name in names if updates or isinstance(name.ctx, ast.Load)}


def _roots(target: ast.expr) -> Iterator[str]:
    match target:
        case ast.Name(name):
            yield name
        case ast.Subscript(value) | ast.Starred(value):
            yield from _roots(value)
        case ast.Tuple(parts) | ast.List(parts):
            yield from (name for part in parts for name in _roots(part))


def _head(statement: ast.stmt) -> Iterator[ast.AST]:
    parts = (part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr))
    return (node for part in parts for node in ast.walk(part))


def _lines(statement: ast.stmt) -> set[int]:
    return {statement.lineno, *(n.lineno for n in _head(statement) if isinstance(n, ast.expr))}


def _governs(condition: ast.stmt, statement: ast.stmt) -> bool:
    return isinstance(condition, ast.If) and statement in condition.body + condition.orelse
