"""Directed, undirected and mixed graphs, with marks that never rest on colour alone."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.model.dag import DAG
from pgmlearn.model.markov import MarkovNetwork
from pgmlearn.model.network import BayesianNetwork
from pgmlearn.render.view import View, image, paragraph
from pgmlearn.viz import alt
from pgmlearn.viz.drawing import Arc, Link, Node, Pen, Positions, centres, laid_out, lettered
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
    drawn, links = _parts(source, edges, nodes)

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

    words = _in_words(len(drawn), links) + notes
    return _view(drawn, links, positions, direction, title, keys if legend else [], words)


def _in_words(n_nodes: int, links: Mapping[Arc, Link]) -> list[str]:
    """A graph's size, each child with its parents, and the edges."""
    arcs = [pair for pair, link in links.items() if link.directed]
    edges = [f"{u} — {v}" for (u, v), link in links.items() if not link.directed]
    size = [counted(n_nodes, "variable")]
    size += [counted(len(arcs), "arc")] if arcs or not edges else []
    size += [counted(len(edges), "edge")] if edges else []
    parents: dict[str, list[str]] = {}
    for u, x in arcs:
        parents.setdefault(x, []).append(u)
    return [", ".join(size), *(f"{', '.join(us)} → {x}" for x, us in parents.items()), *edges]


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
    true_nodes, true_links = _parts(truth)
    drawn, our_links = _parts(found, nodes=true_nodes)
    true, ours = _arcs_by_ends(true_links), _arcs_by_ends(our_links)
    links: dict[Arc, Link] = {}
    groups: dict[str, list[str]] = {verdict: [] for verdict in VERDICTS}
    for pair in [*true_links, *(pair for pair in our_links if frozenset(pair) not in true)]:
        ends = frozenset(pair)
        if ends in true and ends in ours:
            verdict = "matching" if true[ends] == ours[ends] else "reversed"
        else:
            verdict = "missing" if ends in true else "extra"
        arc = ours[ends] if ends in ours else true[ends]
        shown = arc or pair
        links[shown] = Link(VERDICTS[verdict], directed=arc is not None, backwards=shown != pair)
        groups[verdict].append(_written(shown, links[shown]))
    keys = [Link(pen, label=f"{len(groups[v])} {v}") for v, pen in VERDICTS.items()]
    words = [", ".join(key.label for key in keys)]
    words += [f"{v}: {', '.join(them)}" for v, them in groups.items() if them and v != "matching"]
    return _view(drawn, links, positions, direction, title, keys, words)


def _arcs_by_ends(links: Mapping[Arc, Link]) -> dict[frozenset[str], Arc | None]:
    return {frozenset(pair): pair if link.directed else None for pair, link in links.items()}


def positions(source: Graph, *, direction: str | None = None) -> dict[str, tuple[float, float]]:
    """Where `graph` would put each node, so that other graphs can be drawn the same way."""
    nodes, links = _parts(source)
    if not 0 < len(nodes) <= MAX_NODES or len(links) > MAX_LINKS:
        raise PgmError(f"A layout takes 1 to {MAX_NODES} nodes and at most {MAX_LINKS} links.")
    return centres(laid_out(nodes, links, None, direction), nodes)


def _parts(
    source: Any, edges: Iterable[Arc] = (), nodes: Iterable[str] = ()
) -> tuple[dict[str, Node], dict[Arc, Link]]:
    """The nodes and links of a list of arcs, a graph, a network of either kind, or a CPDAG."""
    model = source.dag if isinstance(source, BayesianNetwork) else source
    if isinstance(model, DAG):
        arcs, lines = list(model.arcs), []
    elif isinstance(model, MarkovNetwork):
        arcs, lines = [], list(model.edges)
    elif hasattr(model, "undirected"):  # CPDAG belongs to the learners, which a kit lacks
        arcs, lines = _pairs(model.directed), _pairs(model.undirected)
    else:
        arcs, lines = _pairs(model), []
    lines = list({frozenset(edge): edge for edge in lines + _pairs(edges)}.values())
    links = dict.fromkeys(arcs, Link()) | dict.fromkeys(lines, Link(directed=False))
    names = [*_listed(nodes), *getattr(model, "variables", ()), *chain(*links)]
    return {name: Node(name) for name in names}, links


def _pairs(given: Iterable[Any]) -> list[Arc]:
    pairs = [tuple(_listed(pair)) for pair in _listed(given)]
    for pair in pairs:
        if len(pair) != 2 or not all(isinstance(name, str) for name in pair):
            raise PgmError(f"A link is a pair of names such as ('A', 'B'), not {pair!r}.")
    return pairs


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
    words: list[str],  # a summary, and then the details
) -> View:
    summary, details = f"{title}: {words[0]}" if title else words[0], words[1:]
    if not nodes:
        return paragraph(summary)
    if len(nodes) > MAX_NODES or len(links) > MAX_LINKS:
        limit = f"{MAX_NODES} variables and {MAX_LINKS} links"
        return paragraph(f"{summary}. Too large to draw: the limit is {limit}.")
    drawing = laid_out(nodes, links, positions, direction)
    svg, width = lettered(drawing, nodes.values(), links.values(), title, legend)
    spoken = f"{alt.take()} {'; '.join([summary, *details])}".strip()
    picture = image(svg.encode(), "image/svg+xml", width, spoken)
    return View(picture.html, "\n".join([summary, *details]), svg)
