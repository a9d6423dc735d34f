"""Greedy search over graphs: add, delete or reverse whichever arc raises the score most."""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pgmlearn.errors import PgmError
from pgmlearn.learn.structure.constraints import Constraints
from pgmlearn.learn.structure.family_scores import FamilyScores, Parents
from pgmlearn.model.network import Table

Arcs = NDArray[np.bool_]


class Move(NamedTuple):
    """ "add", "delete" or "reverse" the arc parent -> child, raising the score by `gain`."""

    kind: str
    parent: str
    child: str
    gain: float


def climb(scorer: FamilyScores, rules: Constraints, arcs: Arcs) -> Iterator[Move]:
    """Make the best legal move, in place, until none raises the score. Yield each move made.

    arcs[u, x] is true for u -> x. A move changes one family, or two for a reversal, so only those
    columns of the gains are renewed. Among tied moves an addition or deletion goes before a
    reversal, then the earlier parent, then the earlier child.
    """
    names, gains, path = scorer.data.variables, _all_gains(scorer, rules, arcs), paths(arcs)
    while names:
        options = _legal_gains(arcs, gains, path)
        if (best := options.max()) <= 2 * scorer.tolerance:
            return
        choice = int((options >= best - scorer.tolerance).argmax())
        kind, u, x = _make_move(arcs, choice)
        for child in (x, u) if kind == "reverse" else (x,):
            gains[:, child] = toggle_gains(scorer, rules, child, parents_in(arcs, child))
        if kind == "add":
            path[path[:, u]] |= path[x]
        else:
            path = paths(arcs)
        yield Move(kind, names[u], names[x], float(options[choice]))


def neighbours(scorer: FamilyScores, rules: Constraints, arcs: Arcs) -> Iterator[Arcs]:
    """The graphs one legal move away, best first. Of those with the same score, only one."""
    options = _legal_gains(arcs, _all_gains(scorer, rules, arcs), paths(arcs))
    previous = inf
    for choice in np.argsort(-options, kind="stable")[: np.isfinite(options).sum()]:
        if min(previous - options[choice], abs(options[choice])) > scorer.tolerance:
            previous, changed = options[choice], arcs.copy()
            _make_move(changed, int(choice))
            yield changed


def _all_gains(scorer: FamilyScores, rules: Constraints, arcs: Arcs) -> Table:
    gains = np.empty(arcs.shape)
    for x in range(len(arcs)):
        gains[:, x] = toggle_gains(scorer, rules, x, parents_in(arcs, x))
    return gains


def _legal_gains(arcs: Arcs, gains: Table, path: Arcs) -> Table:
    """The gain of adding or deleting each possible arc, then of reversing each present one."""
    # Adding u -> x closes a cycle if x leads to u; reversing it, if u leads to x another way.
    toggles = np.where(path.T, -inf, gains)
    tails, heads = arcs.nonzero()
    detour = (path[tails] & arcs.T[heads]).sum(axis=1) > 1
    reversals = np.where(detour, -inf, gains[tails, heads] + gains[heads, tails])
    return np.concatenate([toggles.ravel(), reversals])


def _make_move(arcs: Arcs, choice: int) -> tuple[str, int, int]:
    """Make the move at this position of `_legal_gains`. Return its kind, parent and child."""
    if choice < arcs.size:
        u, x = divmod(choice, len(arcs))
        arcs[u, x] ^= True
        return "add" if arcs[u, x] else "delete", u, x
    u, x = np.argwhere(arcs)[choice - arcs.size].tolist()
    arcs[u, x], arcs[x, u] = False, True
    return "reverse", u, x


def toggle_gains(scorer: FamilyScores, rules: Constraints, child: int, parents: Parents) -> Table:
    """The change in score as each variable joins or leaves the parents; -inf where it may not."""
    now = scorer.term(child, parents)
    if now == -inf:
        raise PgmError(
            f"The prior network gives probability zero to a case's family of "
            f"{scorer.data.variables[child]}, so the search has no finite score to start from."
        )
    may_join = rules.additions(child, parents)
    terms = np.where(may_join, scorer.extensions(child, parents) if may_join.any() else 0, -inf)
    for u in parents:
        if not rules.required[u, child]:
            terms[u] = scorer.term(child, tuple(j for j in parents if j != u))
    return terms - now


def parents_in(arcs: Arcs, child: int) -> Parents:
    """The parents of one variable, in ascending order."""
    return tuple(arcs[:, child].nonzero()[0].tolist())


def paths(arcs: Arcs) -> Arcs:
    """path[u, x] is true if u is x, or a directed path leads from u to x."""
    path = arcs | np.eye(len(arcs), dtype=bool)
    # Warshall's algorithm: let the paths pass through one more variable at a time.
    for x in np.flatnonzero(arcs.any(axis=0) & arcs.any(axis=1)):
        path[path[:, x]] |= path[x]
    return path
