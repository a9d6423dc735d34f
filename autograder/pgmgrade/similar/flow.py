"""Fingerprints of a routine: the small patterns in how its result is computed.

The code becomes a graph in which each value points to those that it is made from. The graph has
no variable names, comments or layout, and no order of statements beyond what depends on what.
Only the part that the result depends on is kept, which leaves dead code out. A fingerprint is
what one node looks like to a depth of one, two or three steps.

Fingerprinting libraries hash runs of tokens and keep a sample. Reordering and padding break such
runs, and a routine of five lines has too few to spare.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

DEPTH = 3
Fingerprints = dict[int, set[int]]  # each with the lines on which it is found

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp)
_UNORDERED = {"Add", "Mult", "BitAnd", "BitOr", "And", "Or", "Eq", "NotEq"}
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_VIEWS = {"each", "Subscript", ".T", ".flat", ".reshape()", ".ravel()"}  # they share their memory


class FlowNode:
    def __init__(self, kind: str, parts: Sequence["FlowNode"] = (), line: int = 0) -> None:
        self.kind, self.parts, self.line = kind, parts, line
        # What matters whenever this does, such as later changes to it.
        self.also: list[FlowNode] = []
        self.looks = [hash(kind)]  # to each depth
        for depth in range(DEPTH):
            below = [part.looks[depth] for part in parts]
            below = sorted(below) if kind in _UNORDERED else below
            self.looks.append(hash((kind, *below)) if parts else hash(kind))


def fingerprints(program: Iterable[ast.stmt], name: str | None = None) -> Fingerprints:
    """Of the function `name` and what it uses or, with no name, of all the code, dead or not."""
    flow = _Flow()
    flow.block(list(program), FlowNode("top"))
    roots = flow.made if name is None else [flow.names.get(name, FlowNode("undefined"))]
    found: Fingerprints = defaultdict(set)
    for node in _reachable(roots):
        for look in node.looks[1:] if node.parts else ():
            found[look].add(node.line)
    return dict(found)


def _reachable(roots: list[FlowNode]) -> Iterator[FlowNode]:
    seen, pending = set(roots), list(roots)
    while pending:
        yield (node := pending.pop())
        pending += (fresh := {*node.parts, *node.also} - seen)
        seen |= fresh


class _Flow:
    """Reads code from the top, and keeps the node that each name stands for."""

    def __init__(self) -> None:
        self.names: dict[str, FlowNode] = {}
        self.made: list[FlowNode] = []
        self._function = self._loop = FlowNode("none")

    def block(self, body: list[ast.stmt], guard: FlowNode) -> None:
        """`guard` is the loop or the condition that these statements are under."""
        functions = {x: FlowNode("function") for x in body if isinstance(x, _FUNCTIONS)}
        self.names |= {definition.name: node for definition, node in functions.items()}
        for statement in body:
            self._statement(statement, guard)
            if isinstance(statement, ast.Return | ast.Raise | ast.Break | ast.Continue):
                break
        for definition, node in functions.items():  # last, as they see names bound after them
            self._define(node, definition.args, definition.body)

    def _define(
        self, function: FlowNode, arguments: ast.arguments, body: list[ast.stmt]
    ) -> FlowNode:
        outer = self.names, self._function
        given = {x.arg: FlowNode("argument") for x in ast.walk(arguments) if isinstance(x, ast.arg)}
        function.also += given.values()  # it may work by changing them
        self.names, self._function = self.names | given, function
        self.block(body, FlowNode("top"))
        self.names, self._function = outer
        return function

    def _statement(self, statement: ast.stmt, guard: FlowNode) -> None:
        match statement:
            case ast.Return(value=ast.expr() as value) | ast.Expr(ast.Yield(ast.expr() as value)):
                self._function.also.append(self._node("return", statement, self._of(value), guard))
            case ast.Assign(targets=targets, value=value):
                result = self._of(value)
                for target in targets:
                    self._assign(target, result, guard)
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assign(target, self._of(value), guard)
            case ast.AugAssign(target=target, op=op, value=value):
                before = self._of(target)
                after = self._node(type(op).__name__, statement, before, self._of(value))
                self._assign(target, after, guard)
                if isinstance(target, ast.Name) and before.kind in _VIEWS:
                    _note_change(before, after)
            case ast.Expr(ast.Call() as call):
                self._call_for_effect(call, guard)
            case ast.If(test=ast.Constant(value=truth)) | ast.While(test=ast.Constant(value=truth)):
                self.block(statement.body if truth else statement.orelse, guard)
            case ast.If(test=test, body=body, orelse=otherwise):
                condition = self._condition(test, guard)
                self.block(body, condition)
                self.block(otherwise, condition)
            case ast.For(target=target, iter=items):
                self._repeat(statement, self._each(target, items, guard))
            case ast.While(test=test):
                self._repeat(statement, self._node("while", statement, self._of(test), guard))
            case ast.Break() | ast.Continue():
                self._loop.also.append(self._node(type(statement).__name__, statement, guard))
            case ast.Import(names=aliases):
                self.names |= {
                    (x.asname or x.name).split(".")[0]: FlowNode("module") for x in aliases
                }
            case ast.ImportFrom(names=aliases):
                self.names |= {x.asname or x.name: FlowNode(x.name) for x in aliases}
            case ast.ClassDef(name=name, body=body):
                self.block(body, guard)
                self.names[name] = whole = FlowNode("class")
                whole.also += [self.names[x.name] for x in body if isinstance(x, _FUNCTIONS)]
            case ast.With() | ast.Try() | ast.Match():
                self.block(getattr(statement, "body", []), guard)
                for clause in getattr(statement, "handlers", getattr(statement, "cases", [])):
                    self.block(clause.body, guard)
                self.block(getattr(statement, "orelse", []), guard)

    def _repeat(self, statement: ast.For | ast.While, loop: FlowNode) -> None:
        outer, self._loop = self._loop, loop
        self.block(statement.body + statement.orelse, loop)
        self._loop = outer

    def _each(self, target: ast.expr, items: ast.expr, guard: FlowNode) -> FlowNode:
        item = self._node("each", items, self._of(items))
        self._bind(target, item)
        return self._node("for", items, item, guard)

    def _condition(self, test: ast.expr, guard: FlowNode) -> FlowNode:
        """The same for both branches, so that swapping them changes nothing."""
        while isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test = test.operand
        return self._node("if", test, self._of(test), guard)

    def _assign(self, target: ast.expr, value: FlowNode, guard: FlowNode) -> None:
        if isinstance(target, ast.Subscript | ast.Attribute):
            place = self._of(target)
            _note_change(self._of(target.value), self._node("store", target, place, value, guard))
            return
        if value.parts:  # which values get a name is a writer's own choice
            value.also.append(self._node("named", target, value, guard))
        earlier = self.names.get(target.id) if isinstance(target, ast.Name) else None
        if earlier and guard.kind != "top":  # after a loop or a branch, it may be either
            earlier.also.append(value)
            value.also.append(earlier)
        self._bind(target, value)

    def _bind(self, target: ast.expr, value: FlowNode) -> None:
        match target:
            case ast.Name(id=name):
                self.names[name] = value
            case ast.Starred(value=rest):
                self._bind(rest, value)
            case ast.Tuple(elts=targets) | ast.List(elts=targets):
                is_parallel = value.kind == "Tuple" and len(value.parts) == len(targets)
                for k, part in enumerate(targets):
                    item = value.parts[k] if is_parallel else self._node(f"item {k}", part, value)
                    self._bind(part, item)

    def _call_for_effect(self, call: ast.Call, guard: FlowNode) -> None:
        """It matters if what it may change does: its object, its first argument or its `out`."""
        node = self._of(call)
        if node.kind != "print()":
            effect = self._node("do", call, node, guard)
            outs = [part.parts[0] for part in node.parts if part.kind == "out="]
            changed = node.parts[:1] if node.kind not in ("call", ".at()") else node.parts[1:]
            for value in outs or changed:
                _note_change(value, effect)

    def _of(self, expression: ast.expr) -> FlowNode:
        """The node for an expression's value."""
        match expression:
            case ast.Name(id=name):
                return self.names.get(name) or FlowNode(name)
            case ast.Constant(value=value):
                is_number = isinstance(value, int | float)
                return FlowNode(f"number {hash(value)}" if is_number else type(value).__name__)
            case ast.Attribute(value=owner, attr=attribute):
                if (whole := self._of(owner)).kind == "module":
                    return FlowNode(attribute)
                return self._node(f".{attribute}", expression, whole)
            case ast.Call():
                return self._call(expression)
            case ast.Compare(left=left, ops=[op], comparators=[right]):
                kind, sides = type(op).__name__, [self._of(left), self._of(right)]
                sides = sides[::-1] if kind in _MIRRORED else sides
                return self._node(_MIRRORED.get(kind, kind), expression, *sides)
            case ast.Lambda(args=arguments, body=body):
                result = ast.copy_location(ast.Return(body), body)
                return self._define(FlowNode("function"), arguments, [result])
            case ast.NamedExpr(target=target, value=value):
                self._bind(target, node := self._of(value))
                return node
        if isinstance(expression, _COMPREHENSIONS):
            return self._comprehension(expression)
        kind = type(getattr(expression, "op", expression)).__name__
        parts = (x for x in ast.iter_child_nodes(expression) if isinstance(x, ast.expr))
        return self._node(kind, expression, *map(self._of, parts))

    def _call(self, call: ast.Call) -> FlowNode:
        function = self._of(call.func)
        keywords = sorted(call.keywords, key=lambda keyword: keyword.arg or "")
        arguments = [self._of(argument) for argument in call.args]
        arguments += [self._node(f"{k.arg}=", call, self._of(k.value)) for k in keywords]
        if function.kind in ("function", "class", "argument"):
            return self._node("call", call, function, *arguments)
        return self._node(f"{function.kind}()", call, *function.parts, *arguments)

    def _comprehension(
        self, whole: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
    ) -> FlowNode:
        outer, guard = self.names, FlowNode("top")
        self.names = dict(outer)
        for clause in whole.generators:
            guard = self._each(clause.target, clause.iter, guard)
            for test in clause.ifs:
                guard = self._condition(test, guard)
        items = [whole.key, whole.value] if isinstance(whole, ast.DictComp) else [whole.elt]
        node = self._node("collect", whole, *map(self._of, items), guard)
        self.names = outer
        return node

    def _node(self, kind: str, place: ast.expr | ast.stmt, *parts: FlowNode) -> FlowNode:
        self.made.append(node := FlowNode(kind, parts, place.lineno))
        return node


def _note_change(value: FlowNode, change: FlowNode) -> None:
    value.also.append(change)
    while value.kind in _VIEWS:
        value = value.parts[0]
        value.also.append(change)
