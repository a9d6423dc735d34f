"""Nodes and links as a picture: Graphviz places and draws them, and a template letters them.

Graphviz is given no text. It would measure it in the machine's fonts, so that layouts differed
from one machine to the next, and its font library prints warnings on many.
"""

import re
import sys
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import ceil, dist, hypot

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.render.view import fill
from pgmlearn.viz.style import COLORS

Arc = tuple[str, str]
Point = tuple[float, float]
Positions = Mapping[str, Point]

FONT_SIZE, LINE_HEIGHT, MARGIN = 13, 16, 11  # lengths are in pixels
UNIT = 80  # from position (0, 0) to position (1, 0)
WIDEST_IN_A_CIRCLE = 34
MAX_ROUTED = 100  # steering more links than this around freely placed nodes takes seconds
SUBSCRIPT = re.compile(r"_\{([^{}\n]+)\}")


@dataclass(frozen=True)
class Pen:
    """How a link or a node's outline is drawn."""

    color: str = "#55606C"
    width: float = 1.3
    style: str = "solid"


@dataclass(frozen=True)
class Node:
    label: str
    fill: str = "#EEF5FB"
    pen: Pen = Pen()
    ringed: bool = False
    subscripts: bool = False


@dataclass(frozen=True)
class Link:
    pen: Pen = Pen()
    directed: bool = True
    label: str = ""
    backwards: bool = False  # its head is ranked before its tail


@lru_cache(maxsize=128)
def graphviz(dot: str) -> str:
    """DOT text to SVG. The text names its own layout engine."""
    if sys.platform == "emscripten":  # a browser has Graphviz in JavaScript, from the site
        import viz_js

        return viz_js.svg(dot)
    import pygraphviz

    return pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot").decode()


def laid_out(
    nodes: Mapping[str, Node],
    links: Mapping[Arc, Link],
    positions: Positions | None,
    direction: str | None,
) -> str:
    """Graphviz's SVG: nodes at their `positions`, in ranks along `direction`, or on springs."""
    if direction not in (None, "TB", "LR", "BT", "RL"):
        raise PgmError(f"The direction must be 'TB', 'LR', 'BT' or 'RL', not {direction!r}.")
    if direction is None and (not links or any(link.directed for link in links.values())):
        direction = "TB"
    labels = [_label_size(node) for node in nodes.values()]
    if circles := max(width for width, _ in labels) <= WIDEST_IN_A_CIRCLE:
        diameter = max(38, *(round(hypot(*size)) + 14 for size in labels))
        sizes = [(diameter, diameter)] * len(labels)
    else:
        sizes = [(max(round(width) + 16, 36), height + 12) for width, height in labels]
    pinned = None if positions is None else _pinned([*nodes], positions, sizes, circles)
    number = {name: i for i, name in enumerate(nodes)}
    dot = fill(
        "graph.dot",
        nodes=nodes.values(),
        links=[(number[u], number[v], link) for (u, v), link in links.items()],
        routed=len(links) <= MAX_ROUTED or (direction and not pinned),
        overhang=max((_width(link.label) / 2 for link in links.values()), default=0),
        sizes=sizes,
        circles=circles,
        pinned=pinned,
        direction=direction,
    )
    return graphviz(dot)


def centres(svg: str, names: Iterable[str]) -> dict[str, Point]:
    """Where Graphviz has put the nodes, as positions."""
    found = {name: _middle(svg, f"node{i}") for i, name in enumerate(names)}
    return {name: (float(x / UNIT), float(y / UNIT)) for name, (x, y) in found.items()}


def _middle(svg: str, id: str) -> Point:
    """The centre of "node0", "node1", … in Graphviz's SVG, or halfway along "link0", …"""
    shape = re.findall(rf'id="{id}".*?(?: cx="(.+?)" cy="(.+?)"| d="(.+?)")', svg, re.S)[0]
    points = np.array(re.findall(r"-?[\d.]+", " ".join(shape)), float).reshape(-1, 2)
    if id.startswith("node"):
        return tuple((points.min(axis=0) + points.max(axis=0)) / 2)
    segments = len(points) // 3  # of a cubic Bézier curve
    a, b, c, d = points[3 * (segments // 2) :][:4]
    return tuple((a + 3 * b + 3 * c + d) / 8 if segments % 2 else a)


def lettered(
    svg: str, nodes: Iterable[Node], links: Iterable[Link], title: str, key: Sequence[Node | Link]
) -> tuple[str, int]:
    """Graphviz's drawing with its labels, title and key, as an SVG document, and its width."""
    *size, drawing = re.findall(r'viewBox="\S+ \S+ (\S+) (\S+)"[^>]*>(.*)</svg>', svg, re.S)[0]
    widths = [_width(entry.label) + (32 if isinstance(entry, Node) else 50) for entry in key]
    inner, top = max(float(size[0]), 1.1 * _width(title), *widths), MARGIN + 26 * bool(title)
    keys, x, y = [], inner, top + float(size[1])
    for entry, width in zip(key, widths, strict=True):
        if x + width > inner:
            x, y = 0, y + 22
        keys.append((x, y, entry))
        x += width
    width = ceil(inner + 2 * MARGIN)
    page = fill(
        "graph.svg",
        drawing=drawing,
        transform=re.findall(r'transform="(.+?)"', drawing)[0],
        names=[(_middle(svg, f"node{i}"), _pieces(node)) for i, node in enumerate(nodes)],
        tags=[(_middle(svg, f"link{k}"), x.label) for k, x in enumerate(links) if x.label],
        **{"title": title, "keys": keys, "ink": COLORS["ink"], "line_height": LINE_HEIGHT},
        **{"width": width, "height": ceil(y + MARGIN + 7 * bool(key)), "top": top},
        margin=MARGIN,
    )
    return "".join(c if c.isprintable() else " " for c in page), width  # XML bars most others


def _pinned(names: list[str], at: Positions, sizes: Sequence[Point], circles: bool) -> list[Point]:
    if absent := [name for name in names if name not in at]:
        raise PgmError(f"There is no position for {', '.join(absent)}.")
    pinned = [(UNIT * float(at[name][0]), UNIT * float(at[name][1])) for name in names]
    for (a, p, s), (b, q, t) in combinations(zip(names, pinned, sizes, strict=True), 2):
        boxes_meet = all(abs(p[k] - q[k]) < (s[k] + t[k]) / 2 for k in (0, 1))
        if dist(p, q) < s[0] if circles else boxes_meet:
            raise PgmError(f"{a} and {b} would overlap. Move their positions further apart.")
    return pinned


def _pieces(node: Node) -> list[list[str]]:
    """A label's lines, each cut so that its odd pieces are subscripts."""
    return [SUBSCRIPT.split(x) if node.subscripts else [x] for x in node.label.split("\n")]


def _label_size(node: Node) -> tuple[float, int]:
    lines = _pieces(node)
    widths = [sum(map(_width, line[::2])) + 0.8 * sum(map(_width, line[1::2])) for line in lines]
    return max(widths), LINE_HEIGHT * len(lines)


def _width(text: str) -> float:
    """The width of one line at FONT_SIZE, estimated a little generously."""

    def em(c: str) -> float:
        if c in "mwMW@%" or unicodedata.east_asian_width(c) in "WF":
            return 0.98
        return 0.31 if c in "iljtfI|[](),.:;'! " else 0.72 if c.isupper() else 0.57

    return FONT_SIZE * sum(map(em, text))
