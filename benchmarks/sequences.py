"""Time HMMs beside hmmlearn and the CRF beside CRFsuite, and check that the answers agree.

    python benchmarks/sequences.py [hmm] [paths] [crf]

One thread, CPU time, the best of a few runs in which the two programs take turns. Each time is a
whole call, set-up included. Needs the `peers` group.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

import sys
import tempfile
from pathlib import Path

import numpy as np
import pycrfsuite
from hmmlearn.hmm import CategoricalHMM
from race import race, report

import pgmlearn as pgm
from pgmlearn import learn

SYMBOLS, ITERATIONS = 27, 20
# Sequences, steps in each, states, and the ratio to reach.
HMM_JOBS = [(200, 50, 4, 3), (20, 500, 16, 1.5), (1, 100_000, 4, 1), (1, 100_000, 16, 1)]


def drawn(n: int, length: int, k: int) -> tuple[np.ndarray, learn.HMM]:
    rng = np.random.default_rng(0)
    sequences = rng.integers(SYMBOLS, size=(n, length))
    tables = (rng.dirichlet(np.ones(r), s) for r, s in [(k, ()), (k, k), (SYMBOLS, k)])
    return sequences, learn.HMM(*tables)


def baum_welch(n: int, length: int, k: int, target: float) -> list[str]:
    sequences, start = drawn(n, length, k)

    def ours() -> float:
        options = {"max_iter": ITERATIONS, "tolerance": 0, "progress": False}
        return learn.fit_hmm(sequences, k, start=start, **options).trace[-2]

    def theirs() -> float:
        peer = CategoricalHMM(
            k, n_iter=ITERATIONS, tol=-np.inf, init_params="", implementation="scaling"
        )
        peer.startprob_, peer.transmat_ = start.initial.copy(), start.transition.copy()
        peer.emissionprob_ = start.emission.copy()
        # Its last figure is from before its last update.
        return peer.fit(sequences.reshape(-1, 1), [length] * n).monitor_.history[-1]

    job = f"{ITERATIONS} iterations of Baum-Welch, {n} × {length:,}, {k} states"
    return race(job, target, ours, theirs, runs=3 if n > 1 else 2)


def paths(n: int, length: int, k: int) -> list[str]:
    """The most probable paths, compared by their probability since some tie."""
    sequences, model = drawn(n, length, k)
    peer = CategoricalHMM(k, n_features=SYMBOLS)
    peer.startprob_, peer.transmat_ = model.initial.copy(), model.transition.copy()
    peer.emissionprob_ = model.emission.copy()

    def ours() -> float:
        y = np.array(learn.hmm_predict(model, sequences))
        steps = model.initial[y[:, 0]], model.transition[y[:, :-1], y[:, 1:]]
        return sum(np.log(p).sum() for p in (*steps, model.emission[y, sequences]))

    def theirs() -> float:
        return peer.decode(sequences.reshape(-1, 1), [length] * n)[0]

    return race(f"Viterbi, {n} × {length:,}, {k} states", 2, ours, theirs, runs=5)


def crf(folder: Path) -> list[str]:
    """Both stop by their own default rule. Handing CRFsuite the words is not timed."""
    letters = pgm.load_letters()
    words = letters[letters.folds == 1]
    peer = pycrfsuite.Trainer(verbose=False)
    for word in words:
        features = [["bias", *map(str, np.flatnonzero(pixels))] for pixels in word.pixels]
        peer.append(features, list(word.text))
    every_weight = {"feature.possible_states": True, "feature.possible_transitions": True}
    peer.set_params({"c2": 0.5, **every_weight})  # its penalty is c2 |w|^2

    def theirs() -> float:
        peer.train(str(folder / "model"))
        return -peer.logparser.last_iteration["loss"]

    def ours() -> float:
        return learn.fit_crf(words, l2=1, progress=False).trace[-1]

    return race(f"A CRF on {len(words)} handwritten words", 2, ours, theirs, runs=2)


def main(jobs: list[str]) -> None:
    rows = [baum_welch(*job) for job in HMM_JOBS if "hmm" in jobs]
    rows += [paths(*job[:3]) for job in HMM_JOBS if "paths" in jobs]
    if "crf" in jobs:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(crf(Path(folder)))
    report(rows)


if __name__ == "__main__":
    main(sys.argv[1:] or ["hmm", "paths", "crf"])
