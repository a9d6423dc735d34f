"""Kinds of repair that concern where a statement stands, or that one is missing."""

import ast
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

from pgmlearn.checks.diagnosis.expressions import counters_of, exchanges
from pgmlearn.checks.diagnosis.observing import REAL, WHOLE, Observed
from pgmlearn.checks.edits import Changes, changed

Block = list[ast.stmt]
Rearranged = tuple[tuple[int, ...], Changes]  # the lines to quote, and the repair
_SIMPLE = ast.Assign | ast.AugAssign | ast.Expr
_FIELDS = ("body", "orelse")


def _blocks(owner: Any) -> Iterator[tuple[Any, Block]]:
    """Every list of statements, with the statement that it belongs to."""
    for field in _FIELDS:
        if block := getattr(owner, field, None):
            yield owner, block
            for statement in block:
                yield from _blocks(statement)


def _with_blocks(node: Any, new: list[tuple[Block, Block]]) -> Any:
    """The function with some blocks replaced, each pair being (old, new)."""
    fields = {}
    for field in _FIELDS:
        if block := getattr(node, field, None):
            statements = next((after for before, after in new if before is block), block)
            statements = statements or [ast.copy_location(ast.Pass(), node)]
            fields[field] = [_with_blocks(statement, new) for statement in statements]
    return changed(node, **fields) if fields else node


def _move(
    function: ast.FunctionDef, moving: Block, source: Block, target: Block, k: int
) -> Rearranged:
    """Put these statements before the kth of the target."""
    before, after = ([s for s in part if s not in moving] for part in (target[:k], target[k:]))
    new = [(target, [*before, *moving, *after]), (source, [s for s in source if s not in moving])]
    return (moving[0].lineno,), {function: _with_blocks(function, new)}


def reindented(function: ast.FunctionDef, run: Observed) -> Iterator[Rearranged]:
    """The end of a block put after it, or the statement beside a block put inside it."""
    for _, outer in _blocks(function):
        for k, compound in enumerate(outer):
            for inner in filter(None, (getattr(compound, field, None) for field in _FIELDS)):
                for n in range(1, min(len(inner), 3) + 1):
                    yield _move(function, inner[-n:], inner, outer, k + 1)
                yield _move(function, inner[:1], inner, outer, k)
                if k + 1 < len(outer):
                    yield _move(function, [outer[k + 1]], outer, inner, len(inner))
                if k > 0:
                    yield _move(function, [outer[k - 1]], outer, inner, 0)


def exchanged(function: ast.FunctionDef, run: Observed) -> Iterator[Rearranged]:
    """Two neighbours in the other order. Either may be the one that is out of place."""
    for _, block in _blocks(function):
        for k, (first, second) in enumerate(pairwise(block)):
            if run.reached(first):
                _, changes = _move(function, [second], block, block, k)
                yield (first.lineno, second.lineno), changes


def moved(function: ast.FunctionDef, run: Observed) -> Iterator[Rearranged]:
    """A simple statement at the start or the end of any block, or elsewhere in its own."""
    blocks = [block for _, block in _blocks(function) if run.reached(block[0])]
    for source in blocks:
        for statement in source:
            if isinstance(statement, _SIMPLE) and run.reached(statement):
                for target in blocks:
                    loops = [k for k, s in enumerate(target) if isinstance(s, ast.For | ast.While)]
                    ends = {0, len(target), *loops, *(k + 1 for k in loops)}
                    for k in range(len(target) + 1) if target is source else sorted(ends):
                        if statement not in target[max(k - 2, 0) : k + 2]:
                            yield _move(function, [statement], source, target, k)


def renamed(function: ast.FunctionDef, run: Observed) -> Iterator[Rearranged]:
    """A variable that overwrites another of its name, given a name of its own within its block."""
    stores = [n for n in ast.walk(function) if isinstance(getattr(n, "ctx", None), ast.Store)]
    bound = [n.id for n in stores if isinstance(n, ast.Name)] + [a.arg for a in function.args.args]
    for _, block in _blocks(function):
        for k, statement in enumerate(block):
            match statement:
                case ast.Assign([target]):
                    scope = [target, *block[k + 1 :]]
                case ast.For(target):
                    scope = [target, *statement.body]
                case _:
                    continue
            for name in (n.id for n in ast.walk(target) if n in stores and isinstance(n, ast.Name)):
                if bound.count(name) > 1:
                    uses = [n for x in scope for n in ast.walk(x) if getattr(n, "id", "") == name]
                    yield (statement.lineno,), {n: changed(n, id=f"{name}__") for n in uses}


def with_update(function: ast.FunctionDef, run: Observed) -> Iterator[Rearranged]:
    """A variable that a loop reads and never brings up to date, updated at the end of a block."""
    held = run.held[function.name]
    for loop in (n for n in ast.walk(function) if isinstance(n, ast.For | ast.While)):
        names = [n for n in ast.walk(loop) if isinstance(n, ast.Name) and n.id in held]
        fresh = dict.fromkeys(n.id for n in names if isinstance(n.ctx, ast.Store))
        stale = dict.fromkeys(n.id for n in names if n.id not in fresh)
        updates = [f"{x} += 1" for x in stale if held[x] & {WHOLE, REAL}]
        updates += [f"{x} = {y}" for x in stale for y in fresh]
        for owner, block in _blocks(loop):
            for update in updates:
                statement = ast.increment_lineno(ast.parse(update), block[-1].lineno - 1).body[0]
                new = [(block, [*block, statement])]
                yield (owner.lineno, block[-1].lineno), {function: _with_blocks(function, new)}


def mirrored(function: ast.FunctionDef, run: Observed) -> Iterator[Rearranged]:
    """What is done for (i, j), done for (j, i) as well."""
    for _, block in _blocks(function):
        for k, statement in enumerate(block):
            if isinstance(statement, _SIMPLE) and run.reached(statement):
                for twin in exchanges(statement, counters_of(function)):
                    new = [(block, [*block[: k + 1], twin, *block[k + 1 :]])]
                    yield (statement.lineno,), {function: _with_blocks(function, new)}


def chained(function: ast.FunctionDef, run: Observed) -> Iterator[Rearranged]:
    """`elif` for `if`, and `if` for `elif`."""
    for _, block in _blocks(function):
        for k, first in enumerate(block):
            match first, block[k + 1 : k + 2]:
                case ast.If(_, _, []), [ast.If() as second]:
                    new = [*block[:k], changed(first, orelse=[second]), *block[k + 2 :]]
                case ast.If(_, _, [ast.If() as second]), _:
                    new = [*block[:k], changed(first, orelse=[]), second, *block[k + 1 :]]
                case _:
                    continue
            yield (second.lineno,), {function: _with_blocks(function, [(block, new)])}


def other_accumulation(function: ast.FunctionDef, run: Observed) -> Iterator[Rearranged]:
    """A sum from 0 for a product from 1, and the reverse."""
    steps = [node for node in ast.walk(function) if isinstance(node, ast.AugAssign)]
    starts = [node for node in ast.walk(function) if isinstance(node, ast.Assign)]
    for start, step in product(starts, steps):
        same = ast.unparse(start.targets[0]) == ast.unparse(step.target)
        if same and isinstance(start.value, ast.Constant):
            op, unit = (ast.Add(), 0.0) if isinstance(step.op, ast.Mult) else (ast.Mult(), 1.0)
            first, then = changed(start.value, value=unit), changed(step, op=op)
            yield (start.lineno, step.lineno), {start.value: first, step: then}
