"""Directed, undirected and mixed graphs, with marks that never rest on colour alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.model.dag import DAG
from pgmlearn.model.markov import MarkovNetwork
from pgmlearn.model.network import BayesianNetwork
from pgmlearn.render.view import View, image, paragraph
from pgmlearn.viz import alt
from pgmlearn.viz.drawing import (
    UNIT,
    Arc,
    Link,
    Node,
    Pen,
    Positions,
    as_dot,
    graphviz,
    lettered,
    middle,
)
from pgmlearn.viz.style import COLORS
from pgmlearn.wording import counted

Graph = Any  # a model, a CPDAG or (parent, child) pairs

MAX_NODES = 150
MAX_LINKS = 300

NODE_MARKS: dict[str, dict[str, Any]] = {
    "parameter": {"fill": "#FFF6DD", "ringed": True},
    "observed": {"fill": "#A9B4C0"},
    "hidden": {"fill": "white", "pen": Pen(style="dashed")},
}
HIGHLIGHT = Pen(COLORS["red"], 3.2)
VERDICTS = {
    "matching": Pen(),
    "reversed": Pen(COLORS["blue"], 2.4, "dashed"),
    "extra": Pen(COLORS["red"], 3.4),
    "missing": Pen("#A8508A", 2, "dotted"),
}


def graph(
    source: Graph = (),
    *,
    edges: Iterable[Arc] = (),
    nodes: Iterable[str] = (),
    observed: Iterable[str] = (),
    hidden: Iterable[str] = (),
    parameters: Iterable[str] = (),
    highlight: Iterable[str | Arc] = (),
    trail: Sequence[str] = (),
    labels: Mapping[str, str] | None = None,
    arc_labels: Mapping[Arc, str | float] | None = None,
    arc_widths: Mapping[Arc, float] | None = None,
    positions: Positions | None = None,
    direction: str | None = None,
    title: str = "",
    legend: bool = True,
) -> View:
    """Draw a model, or a list of (parent, child) arcs.

    edges, nodes: undirected edges, and nodes beyond those that the links name.
    observed, hidden, parameters: nodes to draw shaded, dashed, or with a double ring.
    highlight: nodes and links to draw heavily. `trail` adds each link along a list of nodes.
    labels: text in place of a node's name; "θ_{X}" has a subscript, and a newline breaks it.
    arc_labels, arc_widths: text on a link, and its weight from 0 to 1.
    positions: {node: (x, y)} with y downward, where neighbours are about 1 apart.
    direction: "TB" (top to bottom) or "LR". By default arcs run down, and edges spread out.

    >>> graph([("B", "A"), ("E", "A")], observed=["A"])
    3 variables, 2 arcs
    B, E → A
    observed: A
    """
    names, arcs, lines = _parts(source, edges, nodes)
    links = {arc: Link() for arc in arcs} | {edge: Link(directed=False) for edge in lines}
    drawn = {name: Node(name) for name in names}

    def node(name: str) -> str:
        if name not in drawn:
            raise PgmError(f"The graph has no node {name!r}.{did_you_mean(name, drawn)}")
        return name

    def link(pair: Arc) -> Arc:
        for u, v in (pair, pair[::-1]):
            if (u, v) in links:
                return u, v
        raise PgmError(f"The graph has no link between {pair[0]} and {pair[1]}.")

    notes, keys = [], []
    for name, label in (labels or {}).items():
        drawn[name] = replace(drawn[node(name)], label=str(label), subscripts=True)
    for mark, given in zip(NODE_MARKS, (parameters, observed, hidden), strict=True):
        if chosen := sorted(map(node, _listed(given))):
            drawn |= {name: replace(drawn[name], **NODE_MARKS[mark]) for name in chosen}
            notes.append(f"{mark}: {', '.join(chosen)}")
            keys.append(Node(mark, **NODE_MARKS[mark]))
    heavy = []
    for item in [*_listed(highlight), *pairwise(trail)]:
        if isinstance(item, str):
            pen = replace(HIGHLIGHT, width=2.6, style=drawn[node(item)].pen.style)
            drawn[item] = replace(drawn[item], pen=pen)
            heavy.append(item)
        else:
            pair = link(item)
            links[pair] = replace(links[pair], pen=HIGHLIGHT)
            heavy.append(_written(pair, links[pair]))
    if heavy:
        notes.append(f"highlighted: {', '.join(sorted(heavy))}")
    for pair, weight in (arc_widths or {}).items():
        if not 0 <= weight <= 1 + 1e-9:
            raise PgmError(f"Arc widths run from 0 to 1, but that of {pair} is {weight}.")
        pair = link(pair)
        links[pair] = replace(links[pair], pen=replace(links[pair].pen, width=0.5 + 3.5 * weight))
    for pair, value in (arc_labels or {}).items():
        pair, label = link(pair), f"{value:.2f}" if isinstance(value, float) else str(value)
        links[pair] = replace(links[pair], label=label)
        notes.append(f"{_written(pair, links[pair])}: {label}")

    size = [counted(len(names), "variable")]
    size += [counted(len(arcs), "arc")] if arcs or not lines else []
    size += [counted(len(lines), "edge")] if lines else []
    summary = f"{title}: {', '.join(size)}" if title else ", ".join(size)
    parents: dict[str, list[str]] = {}
    for u, x in arcs:
        parents.setdefault(x, []).append(u)
    details = [f"{', '.join(us)} → {x}" for x, us in parents.items()]
    details += [f"{u} — {v}" for u, v in lines] + notes
    return _view(
        drawn, links, positions, direction, title, keys if legend else [], summary, details
    )


def graph_difference(
    found: Graph,
    truth: Graph,
    *,
    positions: Positions | None = None,
    direction: str | None = None,
    title: str = "",
) -> View:
    """Draw the arcs found against the true ones. A reversed arc points the way it was found.

    Nodes are ranked by the true graph. An undirected edge in either graph matches only another.

    >>> graph_difference([("A", "B"), ("C", "B")], [("A", "B"), ("B", "C"), ("A", "C")])
    1 matching, 1 reversed, 0 extra, 1 missing
    reversed: C → B
    missing: A → C
    """
    names, true_arcs, true_edges = _parts(truth)
    names, arcs, edges = _parts(found, nodes=names)
    true = {frozenset(arc): arc for arc in true_arcs} | dict.fromkeys(map(frozenset, true_edges))
    ours = {frozenset(arc): arc for arc in arcs} | dict.fromkeys(map(frozenset, edges))
    links: dict[Arc, Link] = {}
    groups: dict[str, list[str]] = {verdict: [] for verdict in VERDICTS}
    for pair in [*true_arcs, *true_edges, *(p for p in arcs + edges if frozenset(p) not in true)]:
        ends = frozenset(pair)
        if ends in true and ends in ours:
            verdict = "matching" if true[ends] == ours[ends] else "reversed"
        else:
            verdict = "missing" if ends in true else "extra"
        arc = ours[ends] if ends in ours else true[ends]
        shown = arc or pair
        links[shown] = Link(VERDICTS[verdict], directed=arc is not None, backwards=shown != pair)
        groups[verdict].append(_written(shown, links[shown]))
    counts = {verdict: f"{len(group)} {verdict}" for verdict, group in groups.items()}
    keys = [Link(pen, label=counts[verdict]) for verdict, pen in VERDICTS.items()]
    details = [
        f"{v}: {', '.join(group)}" for v, group in groups.items() if group and v != "matching"
    ]
    summary = (f"{title}: " if title else "") + ", ".join(counts.values())
    drawn = {name: Node(name) for name in names}
    return _view(drawn, links, positions, direction, title, keys, summary, details)


def positions(source: Graph, *, direction: str | None = None) -> dict[str, tuple[float, float]]:
    """Where `graph` would put each node, so that other graphs can be drawn the same way."""
    names, arcs, edges = _parts(source)
    if not 0 < len(names) <= MAX_NODES or len(arcs) + len(edges) > MAX_LINKS:
        raise PgmError(f"A layout takes 1 to {MAX_NODES} nodes and at most {MAX_LINKS} links.")
    links = {arc: Link() for arc in arcs} | {edge: Link(directed=False) for edge in edges}
    svg = graphviz(as_dot({name: Node(name) for name in names}, links, None, direction))
    centres = {name: middle(svg, f"node{i}") for i, name in enumerate(names)}
    return {name: (float(x / UNIT), float(y / UNIT)) for name, (x, y) in centres.items()}


def _parts(
    source: Any, edges: Iterable[Arc] = (), nodes: Iterable[str] = ()
) -> tuple[list[str], list[Arc], list[Arc]]:
    """(nodes, arcs, edges) of a list of arcs, a graph, a network of either kind, or a CPDAG."""
    model = source.dag if isinstance(source, BayesianNetwork) else source
    if isinstance(model, DAG):
        arcs, lines = list(model.arcs), []
    elif isinstance(model, MarkovNetwork):
        arcs, lines = [], list(model.edges)
    elif hasattr(model, "undirected"):  # CPDAG belongs to the learners, which a kit lacks
        arcs, lines = _pairs(model.directed), _pairs(model.undirected)
    else:
        arcs, lines = _pairs(model), []
    lines += _pairs(edges)
    lines = list({frozenset(edge): edge for edge in lines}.values())
    linked = [name for pair in arcs + lines for name in pair]
    names = [*_listed(nodes), *getattr(model, "variables", ()), *linked]
    return list(dict.fromkeys(names)), arcs, lines


def _pairs(given: Iterable[Any]) -> list[Arc]:
    pairs = [tuple(_listed(pair)) for pair in _listed(given)]
    for pair in pairs:
        if len(pair) != 2 or not all(isinstance(name, str) for name in pair):
            raise PgmError(f"A link is a pair of names such as ('A', 'B'), not {pair!r}.")
    return list(dict.fromkeys(pairs))


def _listed(items: Any) -> list[Any]:
    """A list in an order that does not depend on hashing. A lone name is a list of one."""
    if isinstance(items, set | frozenset):
        return sorted(items, key=lambda item: str(_listed(item)))
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _written(pair: Arc, link: Link) -> str:
    return f"{pair[0]} {'→' if link.directed else '—'} {pair[1]}"


def _view(
    nodes: Mapping[str, Node],
    links: Mapping[Arc, Link],
    positions: Positions | None,
    direction: str | None,
    title: str,
    legend: Sequence[Node | Link],
    summary: str,
    details: list[str],
) -> View:
    if not nodes:
        return paragraph(summary)
    if len(nodes) > MAX_NODES or len(links) > MAX_LINKS:
        limit = f"{MAX_NODES} variables and {MAX_LINKS} links"
        return paragraph(f"{summary}. Too large to draw: the limit is {limit}.")
    drawing = graphviz(as_dot(nodes, links, positions, direction))
    svg, width = lettered(drawing, nodes.values(), links.values(), title, legend)
    words = f"{alt.take()} {'; '.join([summary, *details])}".strip()
    picture = image(svg.encode(), "image/svg+xml", width, words)
    return View(picture.html, "\n".join([summary, *details]), svg)
