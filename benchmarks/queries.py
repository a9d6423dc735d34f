"""Time single queries beside pyAgrum's `LazyPropagation`, and check that the answers agree.

    python benchmarks/queries.py

Each asks for one variable given five others, different ones each time. One thread, CPU time, the
best of five runs, each on questions of its own. pyAgrum is timed with a new engine for each query
and with one engine for all, and the faster counts. Needs the `peers` group, for pgmpy's copies of
the networks.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1")

import time
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyagrum as gum

import pgmlearn as pgm

MODELS = Path(find_spec("pgmpy").origin).parent / "utils" / "example_models"
NETWORKS = ["asia", "alarm", "insurance", "hailfinder", "hepar2", "win95pts", "andes", "pigs"]
RUNS, QUESTIONS = 5, 200


def for_pyagrum(network):
    bn = gum.BayesNet()
    for x in network.variables:
        bn.add(x, len(network.states(x)))
    for x in network.variables:
        for parent in network.parents(x)[::-1]:
            bn.addArc(parent, x)
        bn.cpt(x).fillWith(network.cpd(x).ravel().tolist())
    return bn


def ours(network, target, codes):
    return pgm.query(network, [target], {x: network.states(x)[k] for x, k in codes.items()})


def theirs(bn, engine, target, codes):
    engine = engine or gum.LazyPropagation(bn)
    engine.setEvidence(codes)
    engine.setTargets({target})
    return engine.posterior(target).toarray().copy()


def timed(programs, questions):
    """Each program's milliseconds for a question. They take turns, and their answers must agree."""
    seconds = np.empty((RUNS, len(programs)))
    for run in range(RUNS):
        answers = []
        for k, ask in enumerate(programs):
            started = time.process_time()
            answers.append([ask(*question) for question in questions[run::RUNS]])
            seconds[run, k] = time.process_time() - started
        np.testing.assert_allclose(*map(np.concatenate, answers[:2]), atol=1e-6)
    return 1000 * seconds.min(axis=0) / QUESTIONS


gum.setNumberOfThreads(1)
for name in NETWORKS:
    network, rng = pgm.read_network(MODELS / f"{name}.bif.gz"), np.random.default_rng(0)
    names, bn, questions = network.variables, for_pyagrum(network), []
    for case in pgm.sample(network, RUNS * QUESTIONS, rng).codes.tolist():
        target, *seen = rng.choice(len(names), 6, replace=False)
        questions.append((names[target], {names[j]: case[j] for j in seen}))
    peers = [partial(theirs, bn, engine) for engine in (None, gum.LazyPropagation(bn))]
    we, *peer = timed([partial(ours, network), *peers], questions)
    they = min(peer)
    print(f"{name:<11} {we:6.2f} ms, pyAgrum {they:6.2f} ms, {they / we:.1f}x")
