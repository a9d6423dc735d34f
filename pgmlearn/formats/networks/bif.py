"""BIF, the Bayesian Interchange Format, as bnlearn, JavaBayes, aGrUM and pgmpy write it."""

import json
import re
from collections import deque
from collections.abc import Iterator
from itertools import product

import numpy as np

from pgmlearn.errors import TooLargeError, check_number
from pgmlearn.formats.limits import MAX_STATES, MAX_VARIABLES
from pgmlearn.formats.networks.draft import VERBATIM, Draft, needs_verbatim
from pgmlearn.formats.networks.scanner import Scanner
from pgmlearn.model.network import BayesianNetwork

# Repeats are possessive (*+, ++), so no pattern backtracks over a long file.
_COMMENT = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_QUOTED = r'"(?:[^"\\\n]|\\.)*+"'
_BARE = r'(?:[^\s{}(),;|"/]++|/(?![/*]))++'
# A bin such as (0.5,2], which R and pandas name so and other programs write without quotes.
_BOUND = r"[+-]?(?:[Ii]nf|[\d.]++(?:e[+-]?\d++)?)"
_INTERVAL = rf"(?:[\[(]{_BOUND}[,;_] ?{_BOUND}[\])\[])(?=[\s,)}}])"

COMMENT = re.compile(_COMMENT)
BLANK = re.compile(rf"(?:\s++|{_COMMENT})*+")
NAME = re.compile(f"{_QUOTED}|{_INTERVAL}|{_BARE}")
# Most of a file's lists are this simple, and are taken in one step.
PLAIN_NAMES = re.compile(r"([\w.+-]++(?:, ?[\w.+-]++){0,100}+) ?([)}])")
COUNT = re.compile(r"\d{1,9}")
NUMBERS = re.compile(rf"(?:[^;/{{}}()]++|{_COMMENT}|/)*+")
PROPERTY = re.compile(rf'(?:[^;"\n]++|{_QUOTED}|"|\n\s*+(?!(?:}}|type\b|table\b|\()))*+')


class BifScanner(Scanner):
    def name(self, what: str) -> str:
        word = self.take(NAME, what)
        if not word.startswith('"'):
            return word
        try:
            return json.loads(word, strict=False)
        except ValueError:  # other programs give a backslash no meaning
            return word[1:-1]

    def names(self, close: str) -> list[list[str]]:
        """The names before `close`, in the groups that commas and bars make."""
        if (plain := PLAIN_NAMES.match(self.text, self.position)) and plain[2] == close:
            self.take(PLAIN_NAMES, "names")
            return [[name.strip()] for name in plain[1].split(",")]
        groups: list[list[str]] = [[]]
        for _ in range(2 * MAX_STATES + 1):  # each name may have its comma
            if self.accept(close):
                return [group for group in groups if group]
            if self.accept(",") or self.accept("|"):
                if groups[-1]:
                    groups.append([])
            else:
                groups[-1].append(self.name(f"a name or {close!r}"))
        raise TooLargeError(
            f"{self.source}, line {self.line}: more names than the limit of {MAX_STATES:,}."
        )


def parse_bif(text: str, source: str = "the text") -> BayesianNetwork:
    """The network that a BIF text describes. `source` names it in messages.

    >>> text = "variable X { type discrete[2] { h, t }; } probability (X) { table 0.3 0.7; }"
    >>> parse_bif(text).cpd("X").tolist()
    [0.3, 0.7]
    """
    scanner, draft = BifScanner(text, source, BLANK), Draft(source)
    # A table that comes before the variables that it names waits for a second pass.
    waiting: list[tuple[int, int]] = []
    while not scanner.at_end():
        block = scanner.keyword("network", "variable", "probability")
        if block == "network":
            _read_header(scanner, draft)
        elif block == "variable":
            _read_variable(scanner, draft)
        else:
            position, line, groups = scanner.position, scanner.line, _heading(scanner)
            if not waiting and all(" ".join(group) in draft.declared for group in groups):
                _read_table(scanner, draft, line, groups)
            else:
                waiting.append((position, line))
                place = f"{source}, line {line}: the network"
                check_number(len(waiting), MAX_VARIABLES, "tables", place)
                deque(_entries(scanner), maxlen=0)
        scanner.accept(";")
    for scanner.position, scanner.line in waiting:
        _read_table(scanner, draft, scanner.line, _heading(scanner))
    return draft.finish()


def _read_header(scanner: BifScanner, draft: Draft) -> None:
    if words := _words(scanner.names("{")):
        draft.name = " ".join(words)
    while not scanner.accept("}"):
        scanner.keyword("property")
        draft.verbatim |= scanner.statement(PROPERTY).strip() == VERBATIM


def _read_variable(scanner: BifScanner, draft: Draft) -> None:
    line, states = scanner.line, None
    name = " ".join(_words(scanner.names("{")))
    while not scanner.accept("}"):
        if scanner.keyword("type", "property") == "property":
            scanner.statement(PROPERTY)
            continue
        type_line = scanner.line
        scanner.keyword("discrete")
        scanner.expect("[")
        count = int(scanner.take(COUNT, "the number of states"))
        scanner.expect("]")
        scanner.expect("{")
        states = _words(scanner.names("}"), count)
        scanner.accept(";")
        if len(states) != count:
            message = f"{name} declares {count} states but lists {len(states)}."
            raise draft.refusal(type_line, message)
    draft.add_variable(name, states or (), line)


def _words(groups: list[list[str]], count: int | None = None) -> list[str]:
    """One name per word, unless only `very low, high` read as two names gives `count`."""
    words = [word for group in groups for word in group]
    if len(words) != count and len(groups) == count:
        return [" ".join(group) for group in groups]
    return words


def _entries(scanner: BifScanner) -> Iterator[tuple[str, list[list[str]], str, int]]:
    """Each entry of a table's body as (kind, labels, numbers, line)."""
    scanner.expect("{")
    while not scanner.accept("}"):
        line = scanner.line
        if scanner.accept("("):
            yield "row", scanner.names(")"), scanner.statement(NUMBERS), line
        elif (kind := scanner.keyword("table", "default", "property")) == "property":
            scanner.statement(PROPERTY)
        else:
            yield kind, [], scanner.statement(NUMBERS), line


def _heading(scanner: BifScanner) -> list[list[str]]:
    scanner.expect("(")
    return scanner.names(")")


def _read_table(scanner: BifScanner, draft: Draft, line: int, groups: list[list[str]]) -> None:
    names = [" ".join(group) for group in groups]
    if not all(name in draft.declared for name in names):
        names = _words(groups)
    if not names:
        raise draft.refusal(line, "this table names no variable.")
    family = draft.add_family(names[0], names[1:], line)
    table, default = family.table, None
    *parent_sizes, r = table.shape
    for kind, labels, text, line in _entries(scanner):
        text = COMMENT.sub(" ", text) if "/" in text else text
        values = draft.numbers(family, text, table.size if kind == "table" else r, line)
        if kind == "row":
            u = draft.row(family, _words(labels, len(parent_sizes)), line)
            if family.lines[u]:
                message = f"{draft.describe(family, u)} was given on line {family.lines[u]} too."
                raise draft.refusal(line, message)
            table[u], family.lines[u] = values, line
        elif (kind == "table" and family.lines.any()) or (kind == "default" and default):
            raise draft.refusal(line, f"the table of {family.child} gives the same rows twice.")
        elif kind == "table":
            # In a flat table the child varies slowest.
            table[...] = np.moveaxis(np.reshape(values, (r, *parent_sizes)), 0, -1)
            family.lines[...] = line
        else:
            default = values, line
    if default:
        unlisted = family.lines == 0
        table[unlisted], family.lines[unlisted] = default


def format_bif(network: BayesianNetwork) -> Iterator[str]:
    """The lines of a BIF file. Each number has as many digits as reading it back exactly needs."""
    # aGrUM takes any name for a network, even `network`, as long as it is in quotes.
    yield f"network {_quoted(network.name)} {{\n"
    if needs_verbatim(network):
        yield f"  property {VERBATIM};\n"
    yield "}\n"
    states = {name: list(map(_written, network.states(name))) for name in network.variables}
    for name, labels in states.items():
        yield f"variable {_written(name)} {{\n"
        yield f"  type discrete [ {len(labels)} ] {{ {', '.join(labels)} }};\n}}\n"
    for name in network.variables:
        parents = network.parents(name)
        given = f" | {', '.join(map(_written, parents))}" if parents else ""
        yield f"probability ( {_written(name)}{given} ) {{\n"
        rows = network.cpd(name).reshape(-1, len(states[name]))
        for u, row in zip(product(*(states[p] for p in parents)), rows, strict=True):
            label = f"({', '.join(u)})" if parents else "table"
            yield f"  {label} {', '.join(map(repr, row.tolist()))};\n"
        yield "}\n"


def _written(name: str) -> str:
    bare = re.fullmatch(_BARE, name) and name.isprintable() and not name.startswith("[")
    return name if bare else _quoted(name)


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=not name.isprintable())
