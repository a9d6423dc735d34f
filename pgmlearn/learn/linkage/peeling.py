"""The order of elimination for a family without loops: inwards from its ends, a sibship at a time.

It needs no plan (Elston and Stewart 1971). A couple and their children touch the rest of the family
through one person, the link, whose weights w take over their share:

    w_link <- the sum over the other members' states of
              w_father[f] w_mother[m] prod_children T[f, h] w_child[h, k] T[m, k].
"""

import math
import sys
from functools import reduce
from operator import imul

import numpy as np

from pgmlearn.learn.linkage.genotypes import States
from pgmlearn.model.network import Table
from pgmlearn.pedigree import Family, Sibship

Order = list[tuple[Sibship | None, int]]


def peeling_order(family: Family) -> Order | None:
    """Each sibship with its link, and None with whoever is left last. A loop allows no order."""
    if sys.platform == "emscripten":  # a browser does not report an underflow
        return None
    homes: list[list[Sibship]] = [[] for _ in family.people]
    for sibship in family.sibships:
        for person in (sibship.father, sibship.mother, *sibship.children):
            homes[person].append(sibship)
    order: Order = []
    reached: set[int] = set()
    for root in (person for person in range(len(homes)) if person not in reached):
        order.append((None, root))
        waiting = [root]
        for link in waiting:
            for sibship in homes[link]:
                others = {sibship.father, sibship.mother, *sibship.children} - {link}
                if others & reached:
                    return None
                for person in others:
                    homes[person].remove(sibship)
                order.append((sibship, link))
                reached |= others
                waiting += others
    return order[::-1]


@np.errstate(all="ignore", under="raise")
def peeled(order: Order, people: list[States], chances: Table) -> Table:
    """ln L on each map. A product that underflows raises `FloatingPointError`."""
    by_map, log_l = chances.T.copy(), np.zeros(chances.shape[1])
    w = [person.weights for person in people]  # [map, h, k]; at first one map stands for all

    def given_parents(child: int) -> Table:
        """[map, f, m]"""
        paternal, maternal = people[child].kinds
        return by_map.take(paternal, 1) @ w[child] @ by_map.take(maternal, 1).mT

    for sibship, link in order:
        if sibship is None:
            log_l += np.log(w[link].sum(axis=(1, 2)))
            continue
        father, mother, children = sibship
        fathers = w[father].reshape(len(w[father]), 1, -1).take(people[father].places, 2)
        mothers = w[mother].reshape(len(w[mother]), 1, -1).take(people[mother].places, 2)
        others = [child for child in children if child != link]
        shape = fathers.shape[2], mothers.shape[2]
        pairs = reduce(imul, map(given_parents, others)) if others else np.ones(shape)
        if link in children:
            paternal, maternal = (by_map.take(kinds, 1) for kinds in people[link].kinds)
            w[link] = (paternal.mT * fathers) @ pairs @ (mothers.mT * maternal) * w[link]
        else:
            share = mothers @ pairs.mT * fathers if link == father else fathers @ pairs * mothers
            w[link] = np.zeros((len(by_map), *w[link].shape[1:]))
            w[link].reshape(len(by_map), -1)[:, people[link].places] = share[:, 0]
        scale = w[link].max() or 1
        w[link] /= scale
        log_l += math.log(scale)
    return log_l
