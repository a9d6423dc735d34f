"""Structure scores. Each is a sum of one term per family, in natural logarithms; higher is better.

    loglik   sum M[u, x] log(M[u, x] / M[u])
    bic      loglik - (log M / 2) q (r - 1)
    qnml     loglik - (regret(q r) - regret(q))
    sparse   qnml, with at least 1 taken off for each free parameter, - log n for each parent:
             among n variables, an arc has prior odds of 1 to n
    bde      sum log G(alpha[u, x], M[u, x]) - sum log G(alpha[u], M[u]),
             with G(a, m) = Gamma(a + m) / Gamma(a) and alpha[u, x] = ess P0(u, x)
    bdeu     bde with alpha[u, x] = ess / (q r)

The child has r states and its parents q configurations, seen or not. A configuration with no cases
adds nothing to any of the sums, so no table of q r entries is ever needed. F(S) adds up one summand
for each cell of the table of S.
"""

from math import log

import numpy as np

from pgmlearn.errors import PgmError
from pgmlearn.inference.evidence import checked_cases
from pgmlearn.learn.parameters.counting import Indices
from pgmlearn.learn.parameters.score_terms import (
    checked_ess,
    log_rising,
    m_log_m,
    regret,
    steep_regret,
)
from pgmlearn.learn.structure.case_sets import Counts
from pgmlearn.learn.structure.family_scores import FamilyScores, Flags, Parents
from pgmlearn.learn.structure.gaussian_scores import GaussianScorer
from pgmlearn.learn.structure.prior_mass import PriorMass
from pgmlearn.learn.structure.sparse_counts import Interventions, SparseCounts, intervention_mask
from pgmlearn.learn.structure.subsets import SubsetSums
from pgmlearn.model.dag import DAG
from pgmlearn.model.dataset import MISSING, Dataset, checked_dataset
from pgmlearn.model.gaussian import GaussianNetwork
from pgmlearn.model.measurements import Measurements
from pgmlearn.model.network import BayesianNetwork, Table, checked_graph

# The most counts that one batch of families may hold.
MAX_BATCH = 2**22
MAX_LISTED = 2**15
# The scores that are the log-likelihood less a penalty.
PENALISED = ("bic", "qnml", "sparse")


def score(
    dag: DAG | BayesianNetwork | GaussianNetwork,
    data: Dataset | Measurements,
    score: str = "bic",
    *,
    ess: float | None = None,
    prior_network: BayesianNetwork | None = None,
    interventions: Interventions = None,
) -> float:
    """The score of a graph on complete data: "bic", "bdeu", "bde", "qnml", "sparse" or "loglik".

    `ess` (by default 1) is the strength of the BDeu or BDe prior. `interventions` is {variable:
    one Boolean per case}; a case in which a variable was forced is left out of that variable's
    own term, and of no other. Measurements have the Gaussian "bic" and "loglik".

    >>> coin = Dataset({"X": ["h", "t"]}, [[0], [0], [1]])
    >>> round(float(np.exp(score(DAG(coin.domain), coin, "bdeu", ess=2))), 6)  # 1/2 * 2/3 * 1/4
    0.083333
    """
    dag = dag.dag if isinstance(dag, GaussianNetwork) else checked_graph(dag)
    cases = (
        data.select(dag.variables) if isinstance(data, Measurements) else checked_cases(dag, data)
    )
    forced = intervention_mask(data, interventions)[:, [data.index(x) for x in dag.variables]]
    scorer = scorer_for(cases, score, ess=ess, prior_network=prior_network, interventions=forced)
    return sum((scorer.family(x, dag.parents(x)) for x in dag.variables), 0.0)


def penalty(score: str, q: Table | float, r: int, k: Indices | int, cases: float, n: int) -> Table:
    """What a score takes off for a child of r states, whose k parents have q configurations."""
    if score == "qnml":
        return regret(q * r, cases) - regret(q, cases)
    if score == "sparse":
        return steep_regret(q * r, cases) - steep_regret(q, cases) + k * log(n)
    return np.multiply(log(cases) / 2 if score == "bic" else 0.0, q) * (r - 1)


def require_complete(data: Dataset, job: str = "Scoring a graph") -> None:
    """Refuse data with gaps, on which a score is no longer a sum over families."""
    if checked_dataset(data).n_missing:
        name = data.variables[int(np.argmax((data.codes == MISSING).any(axis=0)))]
        raise PgmError(
            f"{job} needs complete data, but {name} has gaps ({data.n_missing:,} missing "
            "in all). Use learn.structural_em, which learns a graph from every case."
        )


def scorer_for(
    data: Dataset | Measurements,
    score: str = "bic",
    *,
    ess: float | None = None,
    prior_network: BayesianNetwork | None = None,
    interventions: Interventions = None,
) -> "Scorer | GaussianScorer":
    """The scorer that suits the data: of tables for a data set, of regressions for measurements."""
    if not isinstance(data, Measurements):
        return Scorer(
            data, score, ess=ess, prior_network=prior_network, interventions=interventions
        )
    if ess is not None or prior_network is not None:
        raise PgmError("The score of numeric variables takes no ess and no prior_network.")
    return GaussianScorer(data, score, interventions=interventions)


class Scorer(FamilyScores):
    """One score on one data set, remembering every family it has scored.

    The arguments are those of `score`. Call it on a graph, or ask for one `family`.
    """

    data: Dataset
    ceiling = 0.0  # no probability is above 1

    def __init__(
        self,
        data: Dataset,
        score: str = "bic",
        *,
        ess: float | None = None,
        prior_network: BayesianNetwork | None = None,
        interventions: Interventions = None,
    ) -> None:
        self.ess = checked_ess(score, ess)
        if score == "bde" and prior_network is None:
            raise PgmError('The bde score needs a prior_network. For a uniform one, use "bdeu".')
        if score != "bde" and prior_network is not None:
            raise PgmError(f'The {score} score takes no prior_network. Use "bde".')
        require_complete(data)
        self._cases = data.total_weight
        if score in PENALISED and round(self._cases, 9) < 1:
            name = "BIC" if score == "bic" else f"The {score} score"
            raise PgmError(f"{name} needs at least one case, and there are {self._cases:g}.")
        forced = intervention_mask(data, interventions)
        super().__init__(data, forced, tolerance=1e-9 + 1e-11 * (self._cases + self.ess))
        self.name, self.counter = score, SparseCounts(data, forced)
        self._prior = None if prior_network is None else PriorMass(prior_network, data)
        self._uniform = 1 / np.repeat(self.sizes, self.sizes)
        self._listed: dict[float, Table] = {}

    def penalty(self, child: int, q: Table | float, k: Indices | int) -> Table:
        """What the score takes off if this child's k parents have q configurations."""
        return penalty(self.name, q, self.sizes[child], k, self._cases, len(self.sizes))

    def all_fits(self, child: int, needed: Flags) -> Table:
        """F of each set that is needed. The other entries mean nothing."""
        return SubsetSums(self.counter, child, self._summands).of(needed)

    def _fit(self, child: int, variables: Parents) -> float:
        labels, bound = self.counter.configurations(variables)
        uniform = 1 / self._configurations(variables)
        mass = uniform if self._prior is None else self._prior.joint(variables, labels, bound)
        return float(self._summands(self.counter.counts(child, labels, bound), mass).sum())

    def _larger(self, child: int, parents: Parents) -> tuple[Table, Table]:
        counter, q, r = self.counter, self._configurations(parents), self.sizes[child]
        if min(q, len(self.data)) * r * counter.n_states > MAX_BATCH:
            return np.full(len(self.sizes), np.nan), np.full(len(self.sizes), np.nan)
        if self._prior is None:
            counts = counter.crossed(child, parents)
            mass, row_mass = self._uniform / (q * r), self._uniform / q
        else:
            labels, bound = counter.configurations(parents)
            counts = counter.crossed_by_labels(child, labels, bound)
            mass = self._prior.crossed(child, parents, labels, bound)
            row_mass = mass.sum(axis=1)
        cells = self._summands(counts, mass).sum(axis=(0, 1))
        rows = self._summands(counts.sum(axis=1, dtype=counts.dtype), row_mass).sum(axis=0)
        return np.add.reduceat(cells, counter.starts), np.add.reduceat(rows, counter.starts)

    def _summands(self, counts: Counts, mass: Table | float) -> Table:
        """What each of the counter's counts adds to F, if the prior gives its cell this mass.

        Looking a whole number up in a list is several times quicker than the formula.
        """
        whole, cases = self.counter.weights is None and self._prior is None, len(self.data)
        if whole and self.name != "bdeu":
            return self._list(1).take(counts)
        # BDeu needs a list for each mass, which only a large table repays.
        if whole and cases <= MAX_LISTED and counts.size > cases + 2000:
            masses, kinds = np.unique(mass, return_inverse=True)
            lists = np.stack([self._list(each) for each in masses])
            return lists.take(kinds.reshape(np.shape(mass)) * (cases + 1) + counts)
        return self._formula(counts, mass)

    def _list(self, mass: float) -> Table:
        if mass not in self._listed:
            self._listed[mass] = self._formula(np.arange(len(self.data) + 1), mass)
        return self._listed[mass]

    def _formula(self, counts: Counts, mass: Table | float) -> Table:
        m = self.counter.unit * counts
        return log_rising(self.ess * mass, m) if self.name in ("bdeu", "bde") else m_log_m(m)
