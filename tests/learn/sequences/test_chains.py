"""Long chains, which are cut into pieces. The CRF's tests check short ones by enumeration."""

import numpy as np
import pytest
from scipy.special import softmax

import pgmlearn as pgm
from pgmlearn import learn
from pgmlearn.learn.sequences.layout import best_piece, best_piece_to_guess

LENGTHS = np.array([1, 150, 20, 19, 21, 160, 40])


def log_forward(scores, transition):
    alpha = scores.copy()
    for t in range(1, len(alpha)):
        alpha[t] += np.logaddexp.reduce(alpha[t - 1, :, None] + transition, axis=0)
    return alpha


@pytest.mark.parametrize("scales", [(1, 1), (1, 8), (30, 5), (900, 1), (60, 60), (1, 900)])
@pytest.mark.parametrize("k", [1, 2, 5])
def test_pieces_join_up_at_any_scale(k, scales):
    assert best_piece(LENGTHS, k) == 20
    rng = np.random.default_rng(k)
    scores = scales[0] * rng.normal(size=(LENGTHS.sum(), k))
    transition = scales[1] * rng.normal(size=(k, k))
    log_z, labels, pairs = [], [], np.zeros((k, k))
    for word in np.split(scores, LENGTHS.cumsum()[:-1]):
        alpha, ahead = log_forward(word, transition), log_forward(word[::-1], transition.T)[::-1]
        log_z.append(np.logaddexp.reduce(alpha[-1]))
        labels.append(softmax(alpha + ahead - word, axis=1))
        pairs += np.exp(alpha[:-1, :, None] + transition + ahead[1:, None] - log_z[-1]).sum(axis=0)
    found = learn.chain_marginals(scores, transition, LENGTHS)
    assert found.log_z == pytest.approx(log_z, rel=1e-12)
    assert found.labels == pytest.approx(np.vstack(labels), abs=1e-9)
    assert found.transitions == pytest.approx(pairs, rel=1e-8, abs=1e-9)


def plain_viterbi(scores, transition):
    best = scores.copy()
    for t in range(1, len(best)):
        best[t] += (best[t - 1, :, None] + transition).max(axis=0)
    path = [best[-1].argmax()]
    for row in best[-2::-1]:
        path.append((row + transition[:, path[-1]]).argmax())
    return path[::-1]


TRANSITIONS = {
    "any": lambda rng, k: rng.normal(size=(k, k)),
    "sticky": lambda rng, k: rng.normal(size=(k, k)) + 9 * np.eye(k),
    "never left": lambda rng, k: 1e6 * (np.eye(k) - 1),
    "left to right": lambda rng, k: 1e6 * (np.triu(np.ones((k, k))) - 1) + 5 * np.eye(k),
    "a cycle": lambda rng, k: 1e6 * (np.roll(np.eye(k), 1, axis=1) - 1),
}


@pytest.mark.parametrize("scale", [1e-12, 1, "ties"])
@pytest.mark.parametrize("kind", TRANSITIONS)
@pytest.mark.parametrize("k", [1, 2, 5])
def test_best_paths_join_up_whether_or_not_the_guesses_settle(k, kind, scale):
    lengths, rng = np.array([1, 900, 64, 65, 128, 300]), np.random.default_rng(k)
    assert best_piece_to_guess(lengths, k) == 64
    tables = rng.normal(size=(lengths.sum(), k)), TRANSITIONS[kind](rng, k)
    scores, transition = (x.round() if scale == "ties" else x * scale for x in tables)
    words = np.split(scores, lengths.cumsum()[:-1])
    expected = [label for word in words for label in plain_viterbi(word, transition)]
    assert learn.viterbi(scores, transition, lengths).tolist() == expected


@pytest.mark.parametrize("at", [0, 63, 64, 500, 999])
def test_an_impossible_symbol_is_found_in_any_piece(at):
    model = learn.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], [[0.7, 0.3, 0], [0.1, 0.9, 0]])
    sequences = np.random.default_rng(0).integers(2, size=(3, 1000))
    sequences[1, at] = 2
    with pytest.raises(pgm.ImpossibleCaseError, match="Sequence 1 "):
        learn.hmm_predict(model, sequences)


def test_a_move_that_is_impossible_only_across_a_cut_is_found():
    model = learn.HMM([0.5, 0.5], [[0.9, 0.1], [0, 1]], np.eye(2))
    with pytest.raises(pgm.ImpossibleCaseError, match="Sequence 0 "):
        learn.hmm_predict(model, [[1] * 64 + [0] * 500])


def test_a_masked_symbol_is_a_gap():
    model = learn.HMM([0.5, 0.5], [[0.9, 0.1], [0.2, 0.8]], [[0.7, 0.3], [0.1, 0.9]])
    masked = np.ma.masked_equal(np.array([0, 1, 9, 1], np.uint8), 9)
    assert learn.hmm_log_likelihood(model, [masked]) == learn.hmm_log_likelihood(
        model, [[0, 1, -1, 1]]
    )
