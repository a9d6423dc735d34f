"""The scores by name, and what one count adds to each. Graphs and tree tables share them."""

from collections.abc import Sequence

import numpy as np

from pgmlearn.arguments import check_ess
from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.model.network import Table

SCORES = ("bic", "bdeu", "bde", "loglik", "qnml", "sparse")
DEFAULT_ESS = 1.0


def checked_ess(score: str, ess: float | None, scores: Sequence[str] = SCORES) -> float:
    """The prior's strength, once it is known to suit the score."""
    if score not in scores:
        raise PgmError(
            f"There is no score {score!r}; choose from {', '.join(scores)}."
            f"{did_you_mean(score, scores)}"
        )
    ess = DEFAULT_ESS if ess is None else check_ess(ess)
    if not ess and score in ("bdeu", "bde"):
        raise PgmError(f"The {score} score needs an equivalent sample size above 0, not 0.")
    return ess


def regret(cells: Table | float, cases: float) -> Table:
    """log of the sum, over all data sets of M cases in this many cells, of the highest likelihood.

    It is how much a table can gain by fitting noise. The formula is the approximation of
    Szpankowski and Weinberger (2012), which holds with more cells than cases too.

    >>> round(float(regret(10, 50)), 2)  # the sum itself gives 13.24
    13.26
    """
    a = np.divide(cells, cases)
    excess = 2 / a / (1 + np.sqrt(1 + 4 / a))  # their C, less 1
    c = 1 + excess
    return cases * (np.log(a) + (a + 2) * np.log1p(excess) - 1 / c) - np.log(c + 2 / a) / 2


def steep_regret(cells: Table | float, cases: float) -> Table:
    """`regret`, but rising by at least 1 for each cell, which is AIC's price of a parameter.

    The regret levels off as the cells approach the cases in number. A difference of two regrets is
    then less than what noise gains, where states are about equally common.
    """
    bend = cases / (np.e * (np.e - 1))  # the regret's slope is their log C, which is 1 here
    return regret(np.minimum(cells, bend), cases) + np.maximum(cells - bend, 0)


def m_log_m(counts: Table) -> Table:
    """M log M, which is 0 at M = 0."""
    return counts * np.log(counts + (counts == 0))


def log_rising(alpha: Table | float, counts: Table) -> Table:
    """log Gamma(alpha + M) - log Gamma(alpha): 0 where M = 0, or else -inf where alpha = 0."""
    from scipy.special import gammaln

    seen = counts > 0
    result = np.zeros(counts.shape)
    result[seen] = gammaln((alpha + counts)[seen])
    return np.subtract(result, gammaln(alpha), out=result, where=seen)
