"""Cells as top-level statements, and the statements that a routine depends on.

Nothing here runs the code that it reads.
"""

import ast
import dis
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from pgmlearn.checks.names import names_by

MAX_CELL_CHARACTERS = 100_000

# Magics that only wrap ordinary code; what that code defines stays defined.
_WRAPPING_CELL = re.compile(r"\A(?:\s*%%(?:time|capture|prun|needs)\b.*)+")
_WRAPPING_LINE = re.compile(r"^(\s*(?:\w+\s*=\s*)?)%time[ \t]+", re.MULTILINE)
_MUTATORS = {"add", "append", "extend", "insert", "register", "setdefault", "update"}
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
    updates: frozenset[str]  # x, for `x.append(...)` and the like, even if x is a module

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
    text = _WRAPPING_LINE.sub(r"\1", _WRAPPING_CELL.sub(_blanked, text))
    try:
        return text, ast.parse(text)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        try:
            text = TransformerManager().transform_cell(text)
        except RuntimeError:  # IPython gives up on a cell of hundreds of magics
            raise SyntaxError("the cell holds too many magics") from None
        return text, ast.parse(text)


def _blanked(lines: re.Match[str]) -> str:
    return "\n" * lines[0].count("\n")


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
    if ".query(" in source or ".eval(" in source:  # pandas reads variables that a string names
        reads |= set(re.findall(r"@(\w+)", source)) - binds
    parts = [part for part in ast.walk(node) if isinstance(part, ast.Attribute | ast.Subscript)]
    stored = _bases(part for part in parts if isinstance(part.ctx, ast.Store)) & reads
    updates = _bases(part for part in parts if getattr(part, "attr", "") in _MUTATORS) & reads
    names = binds, reads, stored | set(names_by(code, "STORE_GLOBAL")), updates
    return Statement(source, line, node, ast.dump(node), *map(frozenset, names))


def _bases(parts: Iterable[ast.expr]) -> set[str]:
    """x, for each `x.a[i].b`."""
    names = set()
    for base in parts:
        while isinstance(base, ast.Attribute | ast.Subscript):
            base = base.value
        if isinstance(base, ast.Name):
            names.add(base.id)
    return names


def dependencies(
    name: str,
    among: Sequence[Statement],
    choose: Callable[[str, list[Statement]], Iterable[Statement]] = lambda _, binders: binders,
    may_fill: Callable[[Statement], bool] = lambda _: True,
) -> list[Statement]:
    """The statements, in order, that give `name` and everything it uses their values.

    `choose` picks among the statements that bind one name. A statement that may fill in a needed
    variable (`TABLE.append(...)`, or a call of a helper that does so) counts too, if it `may_fill`.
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
        filling = filter(may_fill, fillers.get(wanted, []))
        for statement in (*choose(wanted, binders.get(wanted, [])), *filling):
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
    reads = {name: {x for s in binders[name] for x in s.reads} for name in functions}
    variables = set(binders).union(*(s.assigns_into for s in among))

    def changed_by(called: Set[str]) -> set[str]:
        """What these helpers, and those that they call, write into."""
        found = newest = functions & called
        while newest := functions.intersection(x for f in newest for x in reads[f]) - found:
            found = found | newest
        return {x for f in found for s in binders[f] for x in s.assigns_into | s.updates} - modules

    fillers: dict[str, list[Statement]] = {}
    for statement in (s for s in among if not s.is_import):
        if statement.is_definition:  # only its decorators run, and may enter it in a register
            decorators = getattr(statement.node, "decorator_list", [])
            used = {x.id for top in decorators for x in ast.walk(top) if isinstance(x, ast.Name)}
            touched = changed_by(used) | (used & statement.updates) - modules
        else:
            touched = changed_by(statement.reads) | statement.assigns_into
            touched |= statement.updates - modules
            if not isinstance(statement.node, ast.Assign | ast.AnnAssign):
                through_helpers = (reads[name] for name in statement.reads & functions)
                touched |= set(statement.reads).union(*through_helpers) - functions - modules
        for name in touched & variables:
            fillers.setdefault(name, []).append(statement)
    return fillers


def as_module(program: Iterable[Statement]) -> str:
    """Join statements into the text of a module."""
    text = ""
    for statement in program:
        gap = "\n" if statement.is_import else "\n\n\n"
        text += (gap if text else "") + statement.source
    return text + "\n"
