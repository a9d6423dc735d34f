"""Kinds of repair within one line. Each gives the nodes that might stand at a site."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations, pairwise
from typing import Any

from pgmlearn.checks.diagnosis.observing import ARRAY, ITEMS, REAL, TRUTH, WHOLE, Observed
from pgmlearn.checks.edits import Changes, changed, name_of, other_names, rewritten

Nodes = Iterator[ast.AST]

ARITHMETIC = (WHOLE, REAL, ARRAY)


@dataclass(frozen=True)
class Site:
    node: ast.expr | ast.stmt
    variables: Sequence[str]
    run: Observed
    function: ast.FunctionDef

    @property
    def sort(self) -> str | None:
        return self.run.sort(self.node)

    @property
    def parent(self) -> ast.AST:
        return self.run.parent_of[self.node]

    @property
    def is_index(self) -> bool:
        """Whether it is within square brackets, or is the bound of a range."""
        for node, parent in pairwise([self.node, *self.run.around(self.node)]):
            match parent:
                case ast.Subscript(_, index) if index is node:
                    return True
                case ast.Call(ast.Name("range")) | ast.keyword("axis"):
                    return True
        return False

    def names(self, *sorts: str | None) -> list[ast.expr]:
        """The variables in scope that held these sorts of value, or that were never read."""
        held = self.run.held[self.function.name]
        fitting = [x for x in self.variables if x not in held or not held[x].isdisjoint(sorts)]
        return [ast.Name(x, ast.Load()) for x in sorted(fitting, key=lambda x: x in held)]

    def phrases(self, *sorts: str | None) -> list[ast.expr]:
        """The short expressions, of these sorts, that are written anywhere in the function."""
        written = self.run.phrases[self.function.name].values()
        in_scope = (node for node, reads in written if reads <= {*self.variables})
        return [node for node in in_scope if self.run.sort(node) in sorts]

    def entries(self) -> list[ast.expr]:
        """Each list or array in scope, at each counter of a loop."""
        counters = [x for x in self.names(WHOLE) if ast.unparse(x) in counters_of(self.function)]
        return [filled("X[I]", X=x, I=i) for i in counters for x in self.names(ARRAY, ITEMS)]


def counters_of(function: ast.FunctionDef) -> list[str]:
    loops = (n for n in ast.walk(function) if isinstance(n, ast.For | ast.comprehension))
    return [n.id for loop in loops for n in ast.walk(loop.target) if isinstance(n, ast.Name)]


def filled(template: str, **holes: Any) -> Any:
    """The expression, with nodes in place of its one-letter capitals."""

    def fill(node: ast.AST, copy: Any) -> ast.AST:
        return holes.get(node.id, copy) if isinstance(node, ast.Name) else copy

    return rewritten(_parsed(template), fill)


@cache
def _parsed(template: str) -> ast.expr:
    tree = ast.parse(template, mode="eval").body
    for node in ast.walk(tree):
        for attribute in node._attributes:
            delattr(node, attribute)
    return tree


def regrouped(site: Site) -> Nodes:
    """A bracket, of arithmetic or of a call, that closes in another place."""
    node = site.node
    match node:
        case ast.BinOp(ast.BinOp(a, inner, b), outer, c):
            yield ast.BinOp(a, inner, ast.BinOp(b, outer, c))
            yield ast.BinOp(ast.BinOp(a, outer, c), inner, b)
        case ast.BinOp(ast.UnaryOp(ast.USub() as sign, a), op, b):
            yield ast.UnaryOp(sign, ast.BinOp(a, op, b))
        case ast.BinOp(ast.Call(_, [*first, a]) as call, op, b):
            yield changed(call, args=[*first, ast.BinOp(a, op, b)])
    match node:
        case ast.BinOp(a, outer, ast.BinOp(b, inner, c)):
            yield ast.BinOp(ast.BinOp(a, outer, b), inner, c)
        case ast.BinOp(a, op, ast.Call(_, [b, *rest]) as call):
            yield changed(call, args=[ast.BinOp(a, op, b), *rest])
        case ast.Call(_, [ast.BinOp(a, op, b), *rest]):
            yield ast.BinOp(changed(node, args=[a, *rest]), op, b)
            yield ast.BinOp(a, op, changed(node, args=[b, *rest]))
        case ast.Call(_, [ast.Call(_, [a]) as inner_call]):
            yield changed(inner_call, args=[changed(node, args=[a])])
        case ast.Subscript(ast.Subscript(table, i), j):
            yield changed(node, value=ast.Subscript(table, j, ast.Load()), slice=i)
        case ast.Subscript(table, ast.Tuple([i, _, k]) as index):
            yield changed(node, slice=changed(index, elts=[k, index.elts[1], i]))
        case ast.Dict(keys, values) if None in keys:  # what is unpacked last wins
            yield changed(node, keys=keys[::-1], values=values[::-1])
        case ast.IfExp(_, body, orelse):
            yield changed(node, body=orelse, orelse=body)


def other_assignment(site: Site) -> Nodes:
    """Assigning for adding, altering for copying, and the reverse of each."""
    match site.node:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            yield from (ast.AugAssign(target, op, value) for op in (ast.Add(), ast.Mult()))
            if isinstance(value, ast.Call) and site.run.sort(value) == "NoneType":
                yield ast.Expr(value)
            if isinstance(value, ast.BinOp) and ast.unparse(value.left) == ast.unparse(target):
                yield ast.AugAssign(target, value.op, value.right)
            elif isinstance(target, ast.Name) and site.run.sort(value) in (WHOLE, REAL):
                yield from (changed(site.node, value=x) for x in site.names(WHOLE, REAL))
        case ast.Expr(ast.Compare(ast.Name() | ast.Subscript() as target, [ast.Eq()], [value])):
            yield ast.Assign([changed(target, ctx=ast.Store())], value)
        case ast.AugAssign(target, op, value):
            yield ast.Assign([target], ast.BinOp(changed(target, ctx=ast.Load()), op, value))
            if isinstance(target, ast.Subscript) and isinstance(op, ast.Add):
                holes = {"T": target.value, "I": target.slice, "V": value}
                yield ast.Expr(filled("np.add.at(T, I, V)", **holes))
        case ast.Expr(ast.Call(function, args) as call):
            for owner in [getattr(function, "value", None), *args[:1]]:
                if isinstance(owner, ast.Name) and owner.id in site.variables:
                    yield ast.Assign([changed(owner, ctx=ast.Store())], call)
        case ast.Return():
            yield from (ast.Continue(), ast.Break())
        case ast.If(_, _, []):
            yield ast.While(site.node.test, site.node.body, [])


_ALONG_AN_AXIS = {
    *("sum", "mean", "max", "min", "argmax", "argmin", "any", "all", "prod", "cumsum"),
    *("logsumexp", "log_sum", "softmax", "concatenate", "stack", "unique"),
}
_AXES = ["axis=0", "axis=1", "axis=-1", "keepdims=True", "axis=-1, keepdims=True"]
_TYPES = ["dtype=float", "dtype=int"]
_ORDERS = ["reverse=True", "key=lambda x: x[1]", "key=lambda x: -x[1]"]
_KEYWORDS = {
    **dict.fromkeys(_ALONG_AN_AXIS, _AXES),
    **dict.fromkeys(["zeros", "ones", "empty", "full", "array", "asarray"], _TYPES),
    **dict.fromkeys(["zeros_like", "ones_like", "empty_like", "full_like"], _TYPES),
    **dict.fromkeys(["sort", "sorted"], _ORDERS),
    "meshgrid": ["indexing='ij'"],
    "choice": ["replace=True", "replace=False"],
    "nan_to_num": ["neginf=-np.inf, posinf=np.inf"],
}


def other_keyword(site: Site) -> Nodes:
    if isinstance(node := site.node, ast.Call):
        name = name_of(node.func)
        options = list(_KEYWORDS.get(name, []))
        if name == "bincount":
            options += [f"minlength={ast.unparse(v)}" for v in site.names(WHOLE)]
            options += [f"minlength=len({ast.unparse(v)})" for v in site.names(ARRAY, ITEMS)]
        if name in ("max", "min", "sorted") and node.args:
            options += [f"key={ast.unparse(node.args[0])}.get", "key=lambda x: x[1]"]
        for option in options:
            new = filled(f"f({option})").keywords
            kept = [k for k in node.keywords if k.arg not in [n.arg for n in new]]
            yield changed(node, keywords=kept + new)


_LOOK_ALIKES = [
    ("log", "log10"),
    ("log2", "log10"),
    ("argmax", "max"),
    ("argmin", "min"),
    ("maximum", "max"),
    ("minimum", "min"),
    ("array", "asarray"),
    ("empty", "zeros", "ones"),
    ("empty_like", "zeros_like"),
    ("shuffle", "permutation"),
    ("dot", "outer", "multiply"),
    ("sum", "cumsum", "trace"),
    ("logsumexp", "sum"),
    ("vstack", "hstack"),
    ("repeat", "tile"),
    ("gamma", "gammaln"),
    ("int", "float"),
    ("keys", "items", "values"),
    ("size", "ndim"),
    ("column", "columns"),
    ("product", "permutations", "combinations"),
    ("tanh", "exp", "sign"),
    ("inf", "nan"),
    ("people", "children", "founders"),
]


def look_alike(site: Site) -> Nodes:
    """A function, method or attribute that is easily taken for another."""
    node = site.node
    if name_of(node) not in site.variables:
        yield from other_names(node, _LOOK_ALIKES)
    match node:
        case ast.Attribute(owner, "variables"):
            yield from (filled(t, X=owner) for t in ("X.order", "X.dag.order"))
        case ast.Attribute(owner, "order"):
            yield from (filled("X.variables", X=x) for x in (owner, getattr(owner, "value", owner)))
        case ast.Call(ast.Name("range"), [ast.Call(ast.Name("len"), [x])]):
            yield x
        case ast.Call(ast.Name("len"), [x]):
            yield from (filled(t, X=x) for t in ("np.size(X)", "np.shape(X)[-1]", "np.sum(X)"))
            yield from (filled(t, X=x) for t in ("len(X[0])", "X.total_weight", "len(X.variables)"))
        case ast.Attribute(x, "size"):
            yield from (filled(t, X=x) for t in ("len(X)", "X.shape[-1]", "X.sum()"))
        case ast.Call(ast.Name("sum" | "max" | "min" | "any" | "all" as name), [x]):
            yield filled(f"np.{name}(X)", X=x)
        case ast.Call(ast.Name("tuple" | "list" | "set" as name), [x]):
            yield filled(f"{name}([X])", X=x)
        case ast.Call(ast.Attribute(ast.Attribute(_, "random"), name)):
            for generator in site.names("Generator"):
                other = {"rand": "random", "randint": "integers"}.get(name, name)
                yield changed(node, func=ast.Attribute(generator, other, ast.Load()))
        case ast.UnaryOp(ast.Not(), x):
            yield filled("~X", X=x)
        case ast.BoolOp(op, [x, y]):
            yield filled("X & Y" if isinstance(op, ast.And) else "X | Y", X=x, Y=y)
        case ast.BinOp(x, ast.Mult() | ast.BitXor(), y):
            yield from (filled(t, X=x, Y=y) for t in ("X ** Y", "X @ Y"))
        case ast.BinOp(x, ast.Add() | ast.Sub() as op, y) if site.sort in (REAL, ARRAY):
            yield filled("X / Y" if isinstance(op, ast.Add) else "X * Y", X=x, Y=y)
        case ast.BinOp(x, ast.Div(), y):
            yield filled("X - Y", X=x, Y=y)
        case ast.Subscript(_, ast.Slice(lower, upper, step)):
            yield changed(node, slice=ast.Slice(upper, lower, step))


def other_constant(site: Site) -> Nodes:
    match site.node:
        case ast.Constant(str(text)):
            texts = (n.value for n in ast.walk(site.function) if isinstance(n, ast.Constant))
            words = dict.fromkeys(x for x in texts if isinstance(x, str) and len(x) < 20)
            yield from (ast.Constant(other) for other in words if other != text)
        case ast.Constant(int(value) | float(value)) if not isinstance(value, bool):
            others: list[float] = [x for x in (0, 1, -1, 2) if abs(x - value) not in (0, 1)]
            if site.is_index:
                others += [-2]
            else:
                others += [0.5, float("-inf"), float("inf")]
                others += [float(value)] if isinstance(value, int) else [1 / (value or 1), 1e-9]
            yield from map(ast.Constant, others)
        case ast.UnaryOp(ast.USub(), ast.Attribute(attr="inf")) | ast.Attribute(attr="inf"):
            yield from (ast.Constant(0.0), filled("-X", X=site.node))
        case ast.Slice(lower, upper, step):
            for part in (x for x, bound in vars(site.node).items() if isinstance(bound, ast.expr)):
                yield changed(site.node, **{part: None})
            yield ast.Slice(lower or ast.Constant(1), upper, step)
            yield ast.Slice(lower, upper or ast.Constant(-1), step)
            yield from (ast.Slice(ast.Constant(1)), ast.Slice(None, ast.Constant(-1)))


def other_variable(site: Site) -> Nodes:
    node = site.node
    if isinstance(node, ast.Name) and site.sort and node.id in site.variables:
        akin = [(WHOLE, REAL), (ARRAY, ITEMS, "dict"), ("DAG", "BayesianNetwork", "Dataset")]
        sorts = next((group for group in akin if site.sort in group), (site.sort,))
        others = site.names(WHOLE) if site.is_index and site.sort == WHOLE else site.names(*sorts)
        yield from (x for x in others if ast.unparse(x) != node.id)


def two_variables(site: Site) -> Nodes:
    """Two variables that have changed places, throughout a condition or a statement."""
    if isinstance(site.node, ast.Compare | ast.Assign | ast.AugAssign | ast.Return | ast.Expr):
        yield from exchanges(site.node, site.variables)


_CONVERSIONS = {
    ARRAY: ["X.copy()", "X.astype(float)", "X.T", "tuple(X)", "X[..., None]", "X[::-1]"],
    ITEMS: ["tuple(X)", "list(X)", "X[::-1]", "X[:-1]", "X[1:]", "np.array(X)", "sorted(X)"],
    "dict": ["dict(X)", "X.values()", "X.items()"],
    "set": ["set(X)"],
    "str": ["(X,)", "[X]"],
}


def converted(site: Site) -> Nodes:
    """The same thing in another container or order, or a copy of it."""
    if isinstance(site.parent, ast.Attribute) and site.parent.attr in ("shape", "size", "copy"):
        return
    templates = list(_CONVERSIONS.get(site.sort or "", []))
    if site.sort == ARRAY and isinstance(site.node, ast.Compare):
        templates = ["X.any()", "X.all()", "~X"]
    elif site.is_index:
        templates += {WHOLE: ["X + 1", "X - 1"], REAL: ["int(X)"]}.get(site.sort or "", [])
    yield from (filled(template, X=site.node) for template in templates)


def _is_quantity(site: Site) -> bool:
    """Whether it is a number, or an array of them, on which arithmetic is being done."""
    looked_into = isinstance(site.parent, ast.Attribute | ast.Subscript | ast.Expr)
    looked_into &= getattr(site.parent, "attr", None) not in _ALONG_AN_AXIS
    return site.sort in ARITHMETIC and not looked_into and not isinstance(site.node, ast.Compare)


def adjusted(site: Site) -> Nodes:
    """A function of the value in its place."""
    if not _is_quantity(site) or site.is_index or isinstance(site.node, ast.Constant):
        return
    templates = ["-X", "X + 1", "X - 1", "2 * X", "X / 2"]
    if site.sort != WHOLE:
        templates += ["1 - X", "np.log(X)", "np.exp(X)", "abs(X)", "X ** 2", "X / np.log(10)"]
    if site.sort == ARRAY:
        templates += ["X.sum()", "X.sum(axis=-1)", "X.sum(axis=0)", "X[0]", "X[-1]", "X[1:]"]
        templates += ["X[:-1]", "X / X.sum()", "X / X.sum(axis=-1, keepdims=True)", "X - X.max()"]
    yield from (filled(template, X=site.node) for template in templates)


def other_expression(site: Site) -> Nodes:
    """Something written elsewhere in the function, or one entry of the value, in its place."""
    node = site.node
    if site.sort is None or isinstance(site.parent, ast.Expr):
        return
    sorts = (WHOLE, REAL) if site.sort in (WHOLE, REAL) and not site.is_index else (site.sort,)
    if not isinstance(node, ast.Name):
        yield from site.names(*sorts)
    if isinstance(node, ast.Name | ast.Subscript | ast.Constant | ast.Attribute):
        yield from site.phrases(*sorts)
    if isinstance(node, ast.Name) and site.sort in (ARRAY, ITEMS, "dict"):
        keys = site.names("str") if site.sort == "dict" else site.names(WHOLE, ITEMS)
        yield from (filled("X[I]", X=node, I=key) for key in keys)


def an_entry(site: Site) -> Nodes:
    """The entry that a loop has come to, of any list or array, in place of a variable."""
    if isinstance(site.node, ast.Name) and site.node.id in site.variables and site.sort:
        yield from site.entries()


def conditioned(site: Site) -> Nodes:
    """A condition with one more part, or a line that is skipped at a zero or a gap."""
    node = site.node
    is_test = getattr(site.parent, "test", None) is node
    if not (is_test or isinstance(node, ast.AugAssign)):
        return
    tests = [filled("X > 0", X=x) for x in [*site.names(WHOLE, REAL), *site.phrases(REAL)]]
    tests += [filled("X >= 0", X=x) for x in site.names(WHOLE)]
    tests += [filled("-1 not in X", X=x) for x in site.names(ARRAY, ITEMS)]
    if isinstance(node, ast.AugAssign):
        yield from (ast.If(test, [node], []) for test in tests)
        return
    counters = [x for x in site.names(WHOLE, "str") if ast.unparse(x) in counters_of(site.function)]
    tests += [filled("X != Y", X=x, Y=y) for x, y in combinations(counters, 2)]
    tests += [*site.names(TRUTH), *site.phrases(TRUTH), *exchanges(node, site.variables)]
    for template in ("C and X", "C or X", "C and not X", "C or not X"):
        yield from (filled(template, C=node, X=test) for test in tests)


def exchanges(node: ast.AST, variables: Sequence[str]) -> Iterator[Any]:
    """The node with two of its variables in each other's places."""
    names = [n for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in variables]
    for a, b in combinations(dict.fromkeys(n.id for n in names), 2):
        new: Changes = {n: changed(n, id=a if n.id == b else b) for n in names if n.id in (a, b)}
        yield rewritten(node, done=new)


def _combined(site: Site, terms: list[ast.expr]) -> Nodes:
    templates = ["X + T", "X - T"] + ([] if site.is_index else ["X * T", "X / T"])
    return (filled(template, X=site.node, T=term) for term in terms for template in templates)


def with_variable(site: Site) -> Nodes:
    """A forgotten factor or term that is at hand in a variable."""
    if _is_quantity(site) and not isinstance(site.node, ast.Constant):
        yield from _combined(site, site.names(WHOLE) if site.is_index else site.names(*ARITHMETIC))


def with_term(site: Site) -> Nodes:
    """A forgotten factor or term that is a size, or that is written elsewhere."""
    if _is_quantity(site) and not site.is_index and not isinstance(site.node, ast.Constant):
        sizes = [filled("len(X)", X=x) for x in site.names(ARRAY, ITEMS, "Dataset")]
        sizes += [filled("X.shape[-1]", X=x) for x in site.names(ARRAY)]
        yield from _combined(site, site.phrases(*ARITHMETIC) + site.entries())
        for size in sizes:
            yield from (filled(t, X=site.node, N=size) for t in ("X * N", "X / N"))
