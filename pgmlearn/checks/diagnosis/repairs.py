"""The edits that the search tries, in rounds from the commonest slips to the far-fetched.

Only code that ran on the failing case is edited, and only in ways that suit the values it had.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from pgmlearn.checks.diagnosis import expressions, statements
from pgmlearn.checks.diagnosis.expressions import Site
from pgmlearn.checks.diagnosis.observing import Observed
from pgmlearn.checks.edits import KINDS, Changes, in_place_of

SiteKind = Callable[[Site], Iterable[ast.AST]]
BodyKind = Callable[[ast.FunctionDef, Observed], Iterable[statements.Rearranged]]


@dataclass(frozen=True)
class Repair:
    function: str
    lines: tuple[int, ...]
    changes: Changes


def _slip(kind: str) -> SiteKind:
    """A kind that mutation testing uses too."""
    return lambda site: KINDS[kind](site.node, site.variables)


@dataclass(frozen=True)
class Round:
    at_sites: Sequence[SiteKind] = ()
    of_statements: Sequence[BodyKind] = ()
    repeated: bool = False  # whether to try each edit in all the places that it fits, at once


ROUNDS = [
    Round(
        [
            *map(_slip, ["comparison", "operator", "axis", "logic", "sibling", "swap", "constant"]),
            expressions.regrouped,
            expressions.other_assignment,
            expressions.other_keyword,
            expressions.look_alike,
            expressions.other_constant,
            expressions.other_variable,
        ],
        [statements.reindented, statements.exchanged],
        repeated=True,
    ),
    Round(
        [
            *map(_slip, ["off by one", "sign", "dropped part", "dropped statement"]),
            expressions.two_variables,
            expressions.converted,
        ],
        [statements.moved, statements.renamed, statements.chained, statements.other_accumulation],
        repeated=True,
    ),
    Round(
        [expressions.adjusted, expressions.other_expression, expressions.conditioned], repeated=True
    ),
    Round(
        [expressions.with_variable, expressions.an_entry],
        [statements.with_update, statements.mirrored],
    ),
    Round([expressions.with_term]),
]


def repairs(
    run: Observed, one: Round, only: Container[tuple[str, int]] | None = None
) -> Iterator[Repair]:
    """A round's repairs: all, or `only` those within some lines of some functions."""

    def is_open(name: str, line: int) -> bool:
        return only is None or (name, line) in only

    for name, tree in run.program.trees.items():
        sites = [Site(*p, run, tree) for p in run.places[name] if is_open(name, p[0].lineno)]
        edits = []
        for kind, site in product(one.at_sites, sites):
            for new in kind(site):
                edits.append((site.node, in_place_of(site.node, new)))
                yield Repair(name, (site.node.lineno,), dict(edits[-1:]))
        for body_kind in one.of_statements:
            for lines, changes in body_kind(tree, run):
                if all(is_open(name, line) for line in lines):
                    yield Repair(name, lines, changes)
        if one.repeated:
            yield from _everywhere(name, edits)


def _everywhere(name: str, edits: list[tuple[Any, Any]]) -> Iterator[Repair]:
    """A slip is often made twice: the same edit, in each place of a line or of them all."""
    alike: dict[Any, dict[Any, Any]] = defaultdict(dict)
    for old, new in edits:
        change = _difference(old, new)
        alike[change, None][old] = alike[change, old.lineno][old] = new
    for group in {(change, *group): group for (change, _), group in alike.items()}.values():
        if 1 < len(group) <= 4:
            yield Repair(name, tuple(dict.fromkeys(old.lineno for old in group)), group)


def _difference(old: Any, new: Any) -> Any:
    """What an edit changes, without the parts that it keeps."""
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return tuple(_difference(a, b) for a, b in zip(old, new, strict=True) if a is not b)
    if isinstance(old, ast.AST) and type(old) is type(new):
        return _difference(*([getattr(node, x, None) for x in old._fields] for node in (old, new)))
    return tuple(ast.dump(x) if isinstance(x, ast.AST) else repr(x) for x in (old, new))
