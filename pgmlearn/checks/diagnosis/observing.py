"""One run of a copy of the routine, with the value of every expression noted as it arises."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, wraps
from itertools import islice
from types import TracebackType
from typing import Any

import numpy as np

from pgmlearn.checks.budget import Budget
from pgmlearn.checks.calling import call_routine
from pgmlearn.checks.diagnosis.program import Program, call_of, compiled, file_of
from pgmlearn.checks.edits import places, rewritten
from pgmlearn.checks.exercise import PublicCase
from pgmlearn.checks.verdict import Clue

WHOLE, REAL, ARRAY, TRUTH, ITEMS = "whole", "real", "array", "truth", "items"
BUDGET = Budget(seconds=0.2, lines=10_000)
_LARGEST_COPY = 1000  # entries; a larger array is noted without being copied
_SPAN = ("lineno", "end_lineno", "col_offset", "end_col_offset")
_UNWATCHED = ast.Starred | ast.Slice | ast.JoinedStr | ast.FormattedValue | ast.Constant


class Observed:
    """What was seen of a program on one case. Nodes are those of `program.trees`."""

    def __init__(self, program: Program, case: PublicCase) -> None:
        self.program = program
        self.function_of = {node: x for x, tree in program.trees.items() for node in ast.walk(tree)}
        self.parent_of = {x: node for node in self.function_of for x in ast.iter_child_nodes(node)}
        self.events: list[tuple[ast.expr, Any]] = []  # in order of evaluation
        self.last: dict[ast.AST, Any] = {}
        self.error: BaseException | None = None
        self.crashed_at: ast.AST | None = None
        self._watched: list[Any] = []
        codes = {x: compiled(rewritten(tree, self._noting)) for x, tree in program.trees.items()}
        routine = program.instance(codes, __note__=self._note)

        @wraps(routine)
        def keeping_the_error(*arguments: Any) -> Any:
            try:
                return routine(*arguments)
            except BaseException as error:
                self.error, self.crashed_at = error, _place(error.__traceback__, self.function_of)
                raise

        call_routine(keeping_the_error, case.arguments, None, BUDGET)

    def _noting(self, node: ast.AST, copy: Any) -> ast.AST:
        if not _is_watched(node, self.parent_of.get(node)):
            return copy
        self._watched.append(node)
        return call_of("__note__", [len(self._watched) - 1, copy], node)

    def _note(self, k: int, value: Any) -> Any:
        small = isinstance(value, np.ndarray) and value.size <= _LARGEST_COPY
        self.last[self._watched[k]] = kept = value.copy() if small else value
        self.events.append((self._watched[k], kept))
        return value

    def value(self, node: ast.AST) -> Any:
        """The latest value of an expression, or None if it never had one."""
        return node.value if isinstance(node, ast.Constant) else self.last.get(node)

    def sort(self, node: ast.AST) -> str | None:
        """What sort of value an expression had, or None if it never had one."""
        known = node in self.last or isinstance(node, ast.Constant)
        return sort_of(self.value(node)) if known else None

    def reached(self, node: ast.AST) -> bool:
        """Whether the statement that holds this node may have been run."""
        return self.statement_of(node) not in self._skipped

    @cached_property
    def _skipped(self) -> set[ast.stmt]:
        """A statement such as `break` or `n = 0` has nothing in it to watch, so it is not here."""
        ran = [node for node in [*self.last, self.crashed_at] if node]
        return {*map(self.statement_of, self._watched)} - {*map(self.statement_of, ran)}

    @cached_property
    def places(self) -> dict[str, list[tuple[Any, list[str]]]]:
        """{function: the places that can be edited, of those that were reached}."""
        trees = self.program.trees.items()
        return {name: [p for p in places(tree) if self.reached(p[0])] for name, tree in trees}

    @cached_property
    def held(self) -> dict[str, dict[str, set[str]]]:
        """{function: {variable: the sorts of value that it held when it was read}}."""
        held: dict[str, dict[str, set[str]]] = defaultdict(dict)
        for node, value in self.last.items():
            if isinstance(node, ast.Name):
                held[self.function_of[node]].setdefault(node.id, set()).add(sort_of(value))
        return held

    @cached_property
    def phrases(self) -> dict[str, dict[str, tuple[Any, set[str]]]]:
        """{function: {the text of a short expression: its node, and the variables it reads}}."""
        found: dict[str, dict[str, Any]] = defaultdict(dict)
        every_name = (node for node in self.function_of if isinstance(node, ast.Name))
        assigned = {node.id for node in every_name if isinstance(node.ctx, ast.Store)}
        for node in self.last:
            names = [n.id for n in ast.walk(node) if isinstance(n, ast.Name)]
            if not isinstance(node, ast.Name) and 0 < len(names) <= 3:
                reads = assigned.intersection(names)
                found[self.function_of[node]].setdefault(ast.unparse(node), (node, reads))
        return found

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nodes that hold this one, from the inside out."""
        while node in self.parent_of:
            node = self.parent_of[node]
            yield node

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return node if isinstance(node, ast.stmt) else self.statement_of(self.parent_of[node])

    def clue(self, method: str, text: str, *nodes: Any) -> Clue:
        """A clue that quotes the lines of these nodes."""
        in_order = sorted(filter(None, nodes), key=lambda node: node.lineno)
        lines = (self.program.quote(self.function_of[node], node.lineno) for node in in_order)
        return Clue(method, text, tuple(dict.fromkeys(lines)))

    def origin(self, variable: ast.AST) -> ast.Assign | None:
        """The assignment that last ran, of those that give this variable a value."""
        for node, _ in reversed(self.events if isinstance(variable, ast.Name) else []):
            match self.parent_of[node]:
                case ast.Assign([ast.Name(name)]) as statement if name == ast.unparse(variable):
                    if self.function_of[statement] == self.function_of[variable]:
                        return statement
        return None


def sort_of(value: Any) -> str:
    """One of the sorts above, or else the name of the value's type."""
    sorts: list[tuple[Any, str]] = [
        (bool | np.bool_, TRUTH),
        (int | np.integer, WHOLE),
        (float | np.floating, REAL),
        (np.ndarray, ARRAY),
        (list | tuple | range, ITEMS),
    ]
    return next((sort for types, sort in sorts if isinstance(value, types)), type(value).__name__)


def _is_watched(node: ast.AST, parent: ast.AST | None) -> bool:
    if not isinstance(node, ast.expr) or isinstance(node, _UNWATCHED):
        return False
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    is_callee = isinstance(parent, ast.Call) and parent.func is node
    return is_read and not is_callee


def _place(entry: TracebackType | None, nodes: dict[ast.AST, str]) -> ast.AST | None:
    """The innermost of the learner's expressions or statements that was being evaluated."""
    found = None
    while entry:
        code = entry.tb_frame.f_code
        span = next(islice(code.co_positions(), entry.tb_lasti // 2, None))
        for node, function in nodes.items():
            here = isinstance(node, ast.expr | ast.stmt) and code.co_filename == file_of(function)
            if here and span == tuple(getattr(node, part) for part in _SPAN):
                found = node
        entry = entry.tb_next
    return found
