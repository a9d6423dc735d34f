"""Sending cases with scattered gaps to cheaper plans.

One gap keeps a variable in the plan for all the cases, and its states multiply the size of every
clique that holds it. Where cliques are large, it pays to give the cases that show the costliest
variable a plan without it, and to split both groups again.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pgmlearn.inference.evidence import Batch, Layout, cached_layout
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import MISSING, Codes
from pgmlearn.model.memory import chunks
from pgmlearn.model.network import Table

# A split must repay its own pass over the factors. These are table entries for each factor: in
# one case, and in all of a group's.
HEAVY_PLAN = 100
HEAVY_GROUP = 40_000
ENOUGH_SAVED = 0.15
MAX_SPLITS = 4  # in a row, so there are at most 16 plans
SAMPLE = 2048
BLOCK = 2**15


def cheaper_layouts(dag: DAG, base: Layout, codes: Codes) -> list[Layout]:
    """Layouts for these cases, with `base` last. A case takes the first that its gaps allow."""
    stride = max(1, len(codes) // SAMPLE)

    def split(layout: Layout, seen: NDArray[np.bool_], depth: int) -> list[Layout]:
        size = layout.plan.stored_entries
        load = size / max(1, len(layout.plan.scopes))
        if depth == MAX_SPLITS or load < HEAVY_PLAN or load * len(seen) * stride < HEAVY_GROUP:
            return [layout]
        work, shown = layout.plan.work_by_variable, seen.mean(axis=0)
        saving = {
            x: w * shown[dag.index(x)] * (1 - 1 / len(dag.states(x))) for x, w in work.items()
        }
        best = max(saving, key=saving.__getitem__)
        if not saving[best]:
            return [layout]
        simpler = cached_layout(dag, layout.observed | {best}, base.observed, base.hidden)
        if shown[dag.index(best)] * (1 - simpler.plan.stored_entries / size) < ENOUGH_SAVED:
            return [layout]
        has = seen[:, dag.index(best)]
        return split(simpler, seen[has], depth + 1) + split(layout, seen[~has], depth + 1)

    return split(base, codes[::stride] != MISSING, 0)


def batches(layouts: Sequence[Layout], codes: Codes, weights: Table | None) -> Iterator[Batch]:
    """All the cases, in chunks that each take one of these layouts."""
    base = layouts[-1]
    for block in chunks(len(codes), BLOCK):
        columns, waiting = codes[block].T, np.ones(len(codes[block]), bool)
        for layout in layouts:
            needed = list(map(base.entries.dag.index, layout.observed - base.observed))
            rows = np.flatnonzero(waiting & (columns[needed] != MISSING).all(axis=0))
            waiting[rows] = False
            for cases in layout.chunks(len(rows)):
                chosen = rows[cases] if len(layouts) > 1 else cases
                shares = None if weights is None else weights[block][chosen]
                yield Batch(layout, np.asfortranarray(codes[block][chosen]), shares)
