"""Exact inference in a Markov network: the partition function, marginals and samples."""

import math
from collections.abc import Iterator

import numpy as np

from pgmlearn.arguments import Seed, check_count, random_generator
from pgmlearn.errors import PgmError, TooLargeError
from pgmlearn.inference.plan import cached_plan
from pgmlearn.model.dataset import MISSING, Codes, Dataset
from pgmlearn.model.markov import MarkovNetwork
from pgmlearn.model.memory import chunks
from pgmlearn.model.network import Table

# exp(-SPAN) is still a full-precision number. A term whose log-potentials lie further apart goes
# to the engine as several equal factors, so that none of its entries is rounded to zero.
SPAN = 600.0
MAX_SPAN = 1e5


def log_partition(model: MarkovNetwork) -> float:
    """log Z = log sum_x exp(sum_k w[k] f_k(x)).

    >>> pair = MarkovNetwork.ising({"A": ["-", "+"], "B": ["-", "+"]}, [("A", "B")])
    >>> round(log_partition(pair.with_weights([0, 0, 1000])) - 1000, 4)  # log 2
    0.6931
    """
    product = _Product(model)
    return float(product.plan.log_sum(product.factors)[0]) + product.shift


def term_marginals(model: MarkovNetwork, data: Dataset | None = None) -> tuple[float, list[Table]]:
    """log Z, and P(scope) for each term.

    Given data, both are summed over the cases, each restricted to the states it allows: that is
    sum_m log Z(case m), and the expected counts.
    """
    if data is None:
        product = _Product(model)
        log_z, tables = product.plan.marginals(product.factors, wanted=product.firsts)
        return float(log_z[0]) + product.shift, tables
    data = data.aligned(model)
    product = _Product(model, evidence=True)
    weights = data.case_weights
    total, counts = 0.0, [np.zeros(term.value.shape) for term in model.terms]
    for cases, factors in product.with_evidence(data.codes):
        log_z, tables = product.plan.marginals(factors, weights[cases], product.firsts)
        total += float(weights[cases] @ (log_z + product.shift))
        counts = [so_far + table for so_far, table in zip(counts, tables, strict=True)]
    return total, counts


def sample_markov(model: MarkovNetwork, n: int, rng: Seed = None) -> Dataset:
    """Draw n independent cases exactly, by tracing back through one pass of elimination."""
    check_count("The number of cases", n)
    product = _Product(model)
    _, states = product.plan.draw(product.factors, n, random_generator(rng))
    return Dataset(model, np.array([states[x] for x in model.variables]).T)


def checked_markov(model: MarkovNetwork) -> MarkovNetwork:
    """Refuse any other kind of model."""
    if not isinstance(model, MarkovNetwork):
        raise PgmError(
            f"Expected a MarkovNetwork, not {type(model).__name__}. "
            "MarkovNetwork.tabular(states, scopes) makes one."
        )
    return model


class _Product:
    """A model as factors for the engine, whose product is exp(-shift) times the model's."""

    def __init__(self, model: MarkovNetwork, evidence: bool = False) -> None:
        self.shift, self.factors, self.firsts, scopes = 0.0, list[Table](), list[int](), []
        for term, logs in zip(checked_markov(model).terms, model.log_potentials(), strict=True):
            top = float(logs.max())
            if not (span := top - float(logs.min())) <= MAX_SPAN:
                raise TooLargeError(
                    f"The log-potentials over {', '.join(term.scope)} lie {span:.3g} apart; the "
                    f"limit is {MAX_SPAN:,.0f}. If a fit has diverged, take smaller steps."
                )
            copies = max(1, math.ceil(span / SPAN))
            self.shift += top
            self.firsts.append(len(self.factors))
            self.factors += [np.exp((logs - top) / copies)] * copies
            scopes += [term.scope] * copies
        self._sizes = tuple((x, len(model.states(x))) for x in model.variables)
        scopes += [(x,) for x in model.variables if evidence]
        self.plan = cached_plan(self._sizes, tuple(scopes), range(len(self.factors), len(scopes)))

    def with_evidence(self, codes: Codes) -> Iterator[tuple[slice, list[Table]]]:
        """Chunks of cases, each with the factors and then an indicator for every variable."""
        for cases in chunks(len(codes), self.plan.chunk_size):
            allowed = [
                1.0 * ((column == np.arange(r)[:, None]) | (column == MISSING))
                for (_, r), column in zip(self._sizes, codes[cases].T, strict=True)
            ]
            yield cases, self.factors + allowed
