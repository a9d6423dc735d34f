"""Cells as top-level statements, and the statements that a routine depends on.

Nothing here runs the code that it reads.
"""

import ast
import dis
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from pgmlearn.checks.names import names_by

MAX_CELL_CHARACTERS = 100_000

# Magics that only wrap ordinary code; what that code defines stays defined.
_WRAPPING_CELL = re.compile(r"\A\s*%%(time|capture|prun|needs)\b.*")
_WRAPPING_LINE = re.compile(r"^(\s*(?:\w+\s*=\s*)?)%time[ \t]+", re.MULTILINE)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True, eq=False)
class Statement:
    source: str
    line: int  # within its cell
    node: ast.stmt
    key: str  # the same for statements that differ only in layout and comments
    binds: frozenset[str]
    reads: frozenset[str]  # globals, also those read later by the functions it defines
    assigns_into: frozenset[str]  # x, for `x[i] = ...`, `x.a = ...` and `global x`

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, _DEFINITIONS)

    @property
    def is_stub(self) -> bool:
        """Whether this is a function that does nothing but raise NotImplementedError."""
        if not isinstance(self.node, ast.FunctionDef):
            return False
        body = self.node.body[ast.get_docstring(self.node) is not None :]
        if len(body) != 1 or not isinstance(body[0], ast.Raise):
            return False
        raised = getattr(body[0].exc, "func", body[0].exc)
        return getattr(raised, "id", None) == "NotImplementedError"


@lru_cache(maxsize=2048)
def statements(cell: str) -> tuple[Statement, ...]:
    """Split a cell, magics allowed, into statements, with one name to an import.

    Raises SyntaxError for whatever Python would not compile.
    """
    if len(cell) > MAX_CELL_CHARACTERS:
        raise SyntaxError(f"the cell is longer than {MAX_CELL_CHARACTERS:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            return tuple(_split(*_parse(cell)))
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(f"Python cannot compile the cell ({type(error).__name__})") from None


def statements_if_any(cell: str) -> tuple[Statement, ...]:
    """A cell's statements, and none if it has a syntax error."""
    try:
        return statements(cell)
    except SyntaxError:
        return ()


def _parse(cell: str) -> tuple[str, ast.Module]:
    text = re.sub(r"\r\n?", "\n", cell)
    text = _WRAPPING_LINE.sub(r"\1", _WRAPPING_CELL.sub("", text))
    try:
        return text, ast.parse(text)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        try:
            text = TransformerManager().transform_cell(text)
        except RuntimeError:  # IPython gives up on a cell of hundreds of magics
            raise SyntaxError("the cell holds too many magics") from None
        return text, ast.parse(text)


def _split(text: str, module: ast.Module) -> Iterator[Statement]:
    lines = [line.encode() for line in text.split("\n")]
    for node in module.body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                single = type(node)(**{**vars(node), "names": [alias]})
                yield _statement(ast.unparse(single), node.lineno, single)
            continue
        decorators = getattr(node, "decorator_list", [])
        first = decorators[0].lineno if decorators else node.lineno
        own = lines[first - 1 : node.end_lineno]
        own[-1] = own[-1][: node.end_col_offset]
        own[0] = own[0][node.col_offset :]
        yield _statement(b"\n".join(own).decode(), first, node)


def _statement(source: str, line: int, node: ast.stmt) -> Statement:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code = compile(ast.Module([node], []), "<cell>", "exec", flags, dont_inherit=True)
    binds: set[str] = set()
    reads: set[str] = set()
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL"):
            binds.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in binds:
            reads.add(step.argval)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            reads |= set(names_by(inner, "LOAD_GLOBAL", "LOAD_NAME")) - binds
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        binds.add("*")
    into = set(names_by(code, "STORE_GLOBAL")) | (set(_assigned_into(node)) & reads)
    return Statement(source, line, node, ast.dump(node), *map(frozenset, (binds, reads, into)))


def _assigned_into(node: ast.stmt) -> Iterator[str]:
    for part in ast.walk(node):
        if isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.ctx, ast.Store):
            base: ast.expr = part
            while isinstance(base, ast.Attribute | ast.Subscript):
                base = base.value
            if isinstance(base, ast.Name):
                yield base.id


def dependencies(
    name: str,
    among: Sequence[Statement],
    choose: Callable[[str, list[Statement]], Iterable[Statement]] = lambda _, binders: binders,
) -> list[Statement]:
    """The statements, in order, that give `name` and everything it uses their values.

    `choose` picks among the statements that bind one name. A statement that may fill in a needed
    variable (`TABLE.append(...)`, or a call of a helper that does so) counts too.
    """
    binders: dict[str, list[Statement]] = {}
    for statement in among:
        for bound in statement.binds:
            binders.setdefault(bound, []).append(statement)
    fillers = _fillers(among, binders)
    kept: set[Statement] = set()
    seen, pending = {name, "*"}, [name, "*"]
    while pending:
        wanted = pending.pop()
        for statement in (*choose(wanted, binders.get(wanted, [])), *fillers.get(wanted, [])):
            kept.add(statement)
            pending += sorted(statement.reads - seen)
            seen |= statement.reads
    return [statement for statement in among if statement in kept]


def _fillers(
    among: Sequence[Statement], binders: dict[str, list[Statement]]
) -> dict[str, list[Statement]]:
    """{name: the statements that may change its value without binding it}."""
    modules = {name for s in among if s.is_import for name in s.binds}
    functions = {name for s in among if s.is_definition for name in s.binds}
    reach = {
        name: {x for s in binders[name] for x in s.reads | s.assigns_into} for name in functions
    }
    variables = set(binders).union(*(s.assigns_into for s in among))
    fillers: dict[str, list[Statement]] = {}
    for statement in among:
        if statement.is_import or statement.is_definition:
            continue
        touched = set(statement.assigns_into)
        if not isinstance(statement.node, ast.Assign | ast.AnnAssign):
            through_helpers = (reach[name] for name in statement.reads & functions)
            touched |= set(statement.reads).union(*through_helpers) - functions
        for name in (touched & variables) - modules:
            fillers.setdefault(name, []).append(statement)
    return fillers


def as_module(program: Iterable[Statement]) -> str:
    """Join statements into the text of a module."""
    text = ""
    for statement in program:
        gap = "\n" if statement.is_import else "\n\n\n"
        text += (gap if text else "") + statement.source
    return text + "\n"
