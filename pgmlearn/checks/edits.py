"""Small single edits of a function: the slips that people make, and so also their repairs.

A kind of edit is a function from one node of the syntax tree to the nodes that might stand in its
place. The function that is edited is never altered.
"""

import ast
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

Changes = Mapping[ast.AST, Any]  # {a node: what stands in its place}
Rewrite = Callable[[ast.AST, Any], ast.AST]
Kind = Callable[[ast.AST, Sequence[str]], Iterable[ast.AST]]  # (node, the variables bound so far)


@dataclass(frozen=True)
class Edit:
    kind: str
    line: int
    old: ast.AST
    new: ast.AST
    function: ast.FunctionDef

    def apply(self) -> ast.FunctionDef:
        return rewritten(self.function, done={self.old: self.new})


def edits(function: ast.FunctionDef, kinds: Iterable[str] | None = None) -> Iterator[Edit]:
    """Every edit of these kinds (by default all) in the function's body, kind after kind.

    >>> function = ast.parse("def f(a, b): return a < b").body[0]
    >>> [ast.unparse(edit.new) for edit in edits(function, ["comparison"])]
    ['a <= b', 'a > b']
    """
    found = places(function)
    for kind in KINDS if kinds is None else kinds:
        for node, variables in found:
            for new in KINDS[kind](node, variables):
                yield Edit(kind, node.lineno, node, in_place_of(node, new), function)


def places(function: ast.FunctionDef) -> list[tuple[ast.expr | ast.stmt, list[str]]]:
    """Each node that can be edited, with the variables that are bound by then."""
    variables = cache(partial(_variables, function))
    nodes = (node for node in _below(function, ["body"]) if isinstance(node, ast.expr | ast.stmt))
    return [(node, variables(node.lineno)) for node in nodes]


def in_place_of(old: ast.AST, new: ast.AST) -> ast.AST:
    """A copy of the new node, with the old one's position in the source."""
    return ast.fix_missing_locations(ast.copy_location(changed(new), old))


def rewritten(node: Any, rewrite: Rewrite | None = None, done: Mapping[Any, Any] = {}) -> Any:
    """A copy of a tree, made from the leaves up by `rewrite(node, its copy so far)`.

    A node in `done` is replaced by its value there, whole.
    """
    if isinstance(node, list):
        return [rewritten(item, rewrite, done) for item in node]
    if not isinstance(node, ast.AST):
        return node
    if node in done or not node._fields:
        return done.get(node, node)
    rewrite = None if isinstance(node, ast.pattern) else rewrite  # no call may stand in a pattern
    parts = {x: rewritten(getattr(node, x, None), rewrite, done) for x in node._fields}
    return rewrite(node, changed(node, **parts)) if rewrite else changed(node, **parts)


def _below(parent: ast.AST, fields: Iterable[str]) -> Iterator[ast.AST]:
    for field in fields:
        value = getattr(parent, field, None)
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not _is_inert(child, field):
                yield child
                yield from _below(child, child._fields)


def _is_inert(node: ast.AST, field: str) -> bool:
    """Docstrings, annotations and imports compute nothing."""
    is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    is_import = isinstance(node, ast.Import | ast.ImportFrom)
    return is_text or is_import or field in ("annotation", "returns")


def _variables(function: ast.FunctionDef, line: int) -> list[str]:
    """The parameters, and the variables that are assigned up to this line or in a comprehension."""
    names = []
    for node in ast.walk(function):
        match node:
            case ast.arg(arg=name) | ast.Name(name, ast.Store()) if node.lineno <= line:
                names.append(name)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                if node.lineno <= line <= (node.end_lineno or line):
                    targets = (n for loop in node.generators for n in ast.walk(loop.target))
                    names += [n.id for n in targets if isinstance(n, ast.Name)]
    return [name for name in dict.fromkeys(names) if name != "_"]


def changed(node: Any, **changes: Any) -> Any:
    """A copy of one node with other fields. It shares the rest."""
    twin = node.__new__(type(node))
    vars(twin).update(vars(node), **changes)
    return twin


_OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add, ast.Div],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv, ast.Sub],
    ast.FloorDiv: [ast.Div, ast.Mod],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd, ast.BitXor],
    ast.BitXor: [ast.BitOr],
}
_COMPARISONS: dict[type, list[type]] = {
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
_SIBLINGS = [
    ("min", "max"),
    ("argmin", "argmax"),
    ("minimum", "maximum"),
    ("any", "all"),
    ("sum", "mean", "max", "prod"),
    ("cumsum", "cumprod"),
    ("zeros", "ones"),
    ("zeros_like", "ones_like"),
    ("log", "log2", "log1p", "exp"),
    ("floor", "ceil"),
    ("append", "extend"),
    ("keys", "values"),
    ("parents", "children", "family"),
]


def _operator(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.AugAssign):
        yield from (changed(node, op=other()) for other in _OPERATORS.get(type(node.op), []))
    if isinstance(node, ast.AugAssign):
        yield ast.Assign([node.target], node.value)


def _comparison(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    if isinstance(node, ast.Compare):
        for k, op in enumerate(node.ops):
            for other in _COMPARISONS[type(op)]:
                yield changed(node, ops=[*node.ops[:k], other(), *node.ops[k + 1 :]])


def _constant(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))


def _off_by_one(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    """A length, or a bound of a range or a slice, one more or one less."""

    def beside(value: ast.expr | None) -> list[ast.expr]:
        if value is None or isinstance(value, ast.Constant | ast.Starred):
            return []
        return [ast.BinOp(value, op, ast.Constant(1)) for op in (ast.Add(), ast.Sub())]

    match node:
        case ast.Call(ast.Name("len")):
            yield from beside(node)
        case ast.Call(ast.Name("range") | ast.Attribute(attr="arange"), args):
            for k, bound in enumerate(args):
                for other in beside(bound):
                    yield changed(node, args=[*args[:k], other, *args[k + 1 :]])
        case ast.Slice(lower, upper):
            yield from (changed(node, lower=bound) for bound in beside(lower))
            yield from (changed(node, upper=bound) for bound in beside(upper))


def _axis(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    if isinstance(node, ast.Call):
        for old in (keyword for keyword in node.keywords if keyword.arg == "axis"):
            for axis in (a for a in (0, 1, -1) if str(a) != ast.unparse(old.value)):
                new = changed(old, value=ast.Constant(axis))
                yield changed(node, keywords=[new if k is old else k for k in node.keywords])


def _variable(node: ast.AST, variables: Sequence[str]) -> Iterator[ast.AST]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in variables:
        yield from (changed(node, id=other) for other in variables if other != node.id)


def _sign(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    match node:
        case ast.UnaryOp(ast.USub(), operand):
            yield operand
        case ast.Return(ast.expr() as value) | ast.Assign(value=ast.BinOp() | ast.Call() as value):
            yield changed(node, value=ast.UnaryOp(ast.USub(), value))


def _logic(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    match node:
        case ast.UnaryOp(ast.Not() | ast.Invert(), operand):
            yield operand
        case ast.BoolOp(op):
            yield changed(node, op=ast.Or() if isinstance(op, ast.And) else ast.And())
        case ast.If(test) | ast.IfExp(test):
            yield changed(node, test=ast.UnaryOp(ast.Not(), test))
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()


def _dropped_statement(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    if isinstance(node, ast.stmt) and not isinstance(node, ast.Pass | ast.FunctionDef):
        yield ast.Pass()


def _dropped_part(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    """A term, a condition, a keyword, a transpose, or a call around a value."""
    match node:
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            yield from (left, right)
        case ast.BoolOp(_, values):
            for dropped in values:
                rest = [value for value in values if value is not dropped]
                yield changed(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.Attribute(value, "T") | ast.Call(ast.Attribute(value, "copy"), []):
            yield value
        case ast.Call(_, args, keywords):
            if len(args) == 1 and not isinstance(args[0], ast.Starred):
                yield args[0]
            for keyword in keywords:
                yield changed(node, keywords=[k for k in keywords if k is not keyword])
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            for loop in (loop for loop in node.generators if loop.ifs):
                loops = [changed(g, ifs=[]) if g is loop else g for g in node.generators]
                yield changed(node, generators=loops)


def _swap(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    """Neighbouring arguments or items, or the sides of an operator, in the other order."""

    def swapped(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
        for k in range(len(items) - 1):
            if ast.dump(items[k]) != ast.dump(items[k + 1]):
                yield [*items[:k], items[k + 1], items[k], *items[k + 2 :]]

    match node:
        case ast.Call(_, args):
            yield from (changed(node, args=other) for other in swapped(args))
        case ast.Tuple(items) | ast.List(items):
            yield from (changed(node, elts=other) for other in swapped(items))
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.Pow() | ast.MatMult(), right):
            yield changed(node, left=right, right=left)


def _sibling(node: ast.AST, _: Sequence[str]) -> Iterator[ast.AST]:
    if isinstance(node, ast.Call):
        yield from (changed(node, func=other) for other in other_names(node.func, _SIBLINGS))


def name_of(node: ast.AST) -> str:
    """The last word of `log` or `np.log`. Any other kind of expression has none."""
    return getattr(node, "attr", None) or getattr(node, "id", "")


def other_names(node: ast.AST, groups: Iterable[Sequence[str]]) -> list[ast.AST]:
    """A name or an attribute, with each other word of its groups."""
    name, field = name_of(node), "id" if isinstance(node, ast.Name) else "attr"
    others = [other for group in groups if name in group for other in group if other != name]
    return [changed(node, **{field: other}) for other in others]


KINDS: dict[str, Kind] = {
    "comparison": _comparison,
    "operator": _operator,
    "constant": _constant,
    "off by one": _off_by_one,
    "axis": _axis,
    "sign": _sign,
    "logic": _logic,
    "sibling": _sibling,
    "swap": _swap,
    "variable": _variable,
    "dropped part": _dropped_part,
    "dropped statement": _dropped_statement,
}
