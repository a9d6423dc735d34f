"""Where a pedigree chart has its people and lines: generations in rows, partners side by side."""

from collections.abc import Iterator
from itertools import chain, combinations, pairwise
from statistics import fmean

import networkx as nx
import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import nnls

from pgmlearn.pedigree import Family
from pgmlearn.viz.drawing import Point

Couple = tuple[str, ...]
Row = list[list[str]]  # groups of partners, left to right

SWEEPS = 6


def sibships(family: Family) -> dict[Couple, list[str]]:
    """{(father, mother): their children}."""
    children: dict[Couple, list[str]] = {}
    for child in family.children:
        children.setdefault(child.parents, []).append(child.id)
    return children


def descent(family: Family) -> nx.DiGraph:
    """The graph with an arc from each parent to each child."""
    graph = nx.empty_graph([person.id for person in family.people], nx.DiGraph)
    graph.add_edges_from((parent, child.id) for child in family.people for parent in child.parents)
    return graph


def layout(family: Family) -> dict[str, tuple[float, int]]:
    """{person: (x, generation)}. Neighbours are at least 1 apart, and the least x is 0."""
    couples = sibships(family)
    rows = _untangled(_rows(family), couples)
    x = _spread(rows, couples)
    return {who: (x[who], g) for g, row in enumerate(rows) for group in row for who in group}


def lines_between(family: Family, at: dict[str, Point]) -> Iterator[list[Point]]:
    """The paths that join partners, twice if they are relatives, and lead to their children."""
    graph, couples = descent(family), sibships(family)
    bars: list[tuple[float, float, float]] = []
    for couple, children in couples.items():
        (x0, y0), (x1, y1) = sorted((at[who] for who in couple), key=lambda p: p[::-1])
        path = [(x0, y0), (x1, y1)]
        stem = (x0 + x1) / 2
        if y0 != y1 or any(y == y0 and x0 < x < x1 for x, y in at.values()):
            # The line cannot run straight, so it comes down in the gap beside the second partner.
            step = np.copysign(0.5, x0 - x1)
            beside_a_partner = any(
                x1 == at[a][0] and y1 == at[a][1] == at[b][1] and (at[b][0] - x1) * step > 0
                for other in couples
                if other != couple
                for a, b in (other, other[::-1])
            )
            stem, over = x1 - step if beside_a_partner else x1 + step, y0 - 0.47
            path = [(x0, y0), (x0 + np.copysign(0.5, stem - x0), over), (stem, over)]
            path += [(stem, y1), (x1, y1)]
        lineages = [nx.ancestors(graph, who) | {who} for who in couple]
        for shift in (-0.035, 0.035) if set.intersection(*lineages) else (0,):
            yield [(x + shift, y + shift) for x, y in path]
        xs = [stem, *(at[child][0] for child in children)]
        bar = min(at[child][1] for child in children) - 0.55
        for low, high, y in sorted(bars, key=lambda other: -other[2]):
            if abs(y - bar) < 0.01 and low - 0.1 < max(xs) and min(xs) < high + 0.1:
                bar -= 0.11
        bars.append((min(xs), max(xs), bar))
        yield [(stem, y1), (stem, bar)]
        yield [(min(xs), bar), (max(xs), bar)]
        yield from ([(at[child][0], bar), at[child]] for child in children)


def _rows(family: Family) -> list[Row]:
    """Partners share a row, unless that would put someone level with their own ancestor."""
    people = descent(family)
    partners = nx.empty_graph(people)
    groups, leader = people, {who: who for who in people}
    for father, mother in sibships(family):
        a, b = leader[father], leader[mother]
        if a != b and (nx.has_path(groups, a, b) or nx.has_path(groups, b, a)):
            continue
        partners.add_edge(father, mother)
        leader = {who: a if group == b else group for who, group in leader.items()}
        groups = nx.relabel_nodes(people, leader)
    level = {x: g for g, each in enumerate(nx.topological_generations(groups)) for x in each}
    for group in reversed(list(nx.topological_sort(groups))):  # come down to one's children
        level[group] = min((level[child] - 1 for child in groups[group]), default=level[group])
    rows: list[Row] = [[] for _ in range(max(level.values()) + 1)]
    for group in groups:
        members = [who for who in people if leader[who] == group]
        end = min(members, key=partners.degree)
        rows[level[group]].append(list(nx.dfs_preorder_nodes(partners, end)))
    return rows


def _untangled(rows: list[Row], couples: dict[Couple, list[str]]) -> list[Row]:
    """Sort each row by its relatives' places, down and up by turns; keep the tidiest result."""
    above = {child: list(couple) for couple, children in couples.items() for child in children}
    below: dict[str, list[str]] = {}
    for couple, children in couples.items():
        for parent in couple:
            below.setdefault(parent, []).extend(children)
    tried = []
    for _ in range(SWEEPS):
        for g in range(1, len(rows)):
            rows[g] = _sorted_by(above, rows[g], _places(rows))
        tried.append(list(rows))
        for g in reversed(range(len(rows) - 1)):
            rows[g] = _sorted_by(below, rows[g], _places(rows))
    return min(tried, key=lambda candidate: _crossings(candidate, couples))


def _sorted_by(relatives: dict[str, list[str]], row: Row, x: dict[str, float]) -> Row:
    pull = {who: fmean(x[other] for other in others) for who, others in relatives.items()}

    def turned(group: list[str]) -> list[str]:
        pulls = [pull[who] for who in group if who in pull]
        return group[::-1] if pulls and pulls[0] > pulls[-1] else group

    def place(group: list[str]) -> float:
        return fmean([pull[who] for who in group if who in pull] or [x[group[0]]])

    return sorted(map(turned, row), key=place)


def _places(rows: list[Row]) -> dict[str, float]:
    lines = [[who for group in row for who in group] for row in rows]
    return {who: (i + 0.5) / len(line) for line in lines for i, who in enumerate(line)}


def _crossings(rows: list[Row], couples: dict[Couple, list[str]]) -> int:
    x = _places(rows)
    level = {who: g for g, row in enumerate(rows) for group in row for who in group}
    lines = [
        (level[child], x[father] + x[mother], x[child])
        for (father, mother), children in couples.items()
        for child in children
    ]
    return sum(g == h and (a - c) * (b - d) < 0 for (g, a, b), (h, c, d) in combinations(lines, 2))


def _spread(rows: list[Row], couples: dict[Couple, list[str]]) -> dict[str, float]:
    """Least squares over the slack before each person: centre parents over their children."""
    lines = [[who for group in row for who in group] for row in rows]
    n = sum(map(len, lines))
    # x[who] = at[who] @ (*slacks, 1): the slacks so far in their row, and 1 for each person before.
    so_far = block_diag(*(np.tri(len(line)) for line in lines))
    places = np.column_stack([so_far, so_far.sum(axis=1) - 1])
    at = dict(zip(chain(*lines), places, strict=True))
    wishes = [1e-3 * at[who] for who in at]
    wishes += [0.05 * (at[a] - at[b]) for line in lines for a, b in pairwise(line)]
    for (father, mother), children in couples.items():
        middle = (at[father] + at[mother]) / 2
        wishes.append(30 * (np.mean([at[child] for child in children], axis=0) - middle))
        wishes.append(at[father] - at[mother])
        wishes += [0.1 * (at[child] - middle) for child in children]
    system = np.array(wishes)
    slacks, _ = nnls(system[:, :n], -system[:, n], maxiter=50 * n)
    x = {who: float(weights @ np.append(slacks, 1)) for who, weights in at.items()}
    left = min(x.values())
    return {who: value - left for who, value in x.items()}
