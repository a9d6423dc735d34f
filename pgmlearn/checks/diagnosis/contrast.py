"""What sets the failing cases apart from the passing ones. It is an observation, not a cause."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from pgmlearn import DAG, BayesianNetwork, Dataset, Pedigree
from pgmlearn.checks.verdict import Clue, Trial, Verdict
from pgmlearn.wording import listed

MOST_LISTED = 3


def contrast(verdict: Verdict) -> Clue | None:
    failing = verdict.failing
    passing = [trial for trial in verdict.trials if not trial.fault]
    if not passing:
        return None
    text = f"It is right on {len(passing)} of the {len(verdict.trials)} public cases"
    apart = set.intersection(*map(_features, failing)).difference(*map(_features, passing))
    if len(apart) == 1 and min(len(passing), len(failing)) > 1:
        return Clue("contrast", f"{text}. It happens to fail just those in which {apart.pop()}.")
    if len(failing) <= min(MOST_LISTED, len(passing)):
        return Clue("tally", f"{text}: all but {_notes(failing)}.")
    if len(passing) <= MOST_LISTED:
        return Clue("tally", f"{text}: {_notes(passing)}.")
    return Clue("tally", f"{text}.")


def _notes(trials: list[Trial]) -> str:
    return listed([f"“{trial.case.note}”" for trial in trials], last=" and ")


def _features(trial: Trial) -> set[str]:
    return {f"`{name}` {fact}" for name, value in trial.args.items() for fact in _facts(value)}


def _facts(value: Any) -> Iterator[str]:
    facts: dict[str, Any] = {}
    match value:
        case bool():
            facts = {f"is {value}": True}
        case int() | float():
            facts = {"is 0": value == 0, "is not 0": value != 0}
        case np.ndarray():
            facts = {
                "holds a 0": (value == 0).any(),
                "holds a -1": value.dtype.kind == "i" and (value == -1).any(),
                "holds integers": value.dtype.kind == "i",
                "has more than one axis": value.ndim > 1,
                "has axes of unequal lengths": len(set(value.shape)) > 1,
            }
        case Dataset():
            facts = {"has gaps": value.n_missing, "has weights": value.weights is not None}
        case DAG() | BayesianNetwork():
            most = max(len(value.parents(x)) for x in value.variables)
            states = max(map(len, value.domain.values()))
            facts = {
                "has an arc": most > 0,
                "has a variable with several parents": most > 1,
                "has a variable with more than two states": states > 2,
            }
        case Pedigree():
            facts = {"has several families": len(value.families) > 1}
        case list() | tuple() | dict():
            facts = {
                "is empty": not value,
                "is not empty": value,
                "has several items": len(value) > 1,
            }
    return (fact for fact, holds in facts.items() if holds)
