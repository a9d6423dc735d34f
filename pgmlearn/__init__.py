"""Bayesian networks, data and exact inference. The reference learners are in `pgmlearn.learn`."""

from pgmlearn.datasets.bundled import (
    load_data,
    load_faithful,
    load_letters,
    load_network,
    load_pedigree,
)
from pgmlearn.datasets.sachs import load_sachs
from pgmlearn.errors import ImpossibleCaseError, MendelianError, PgmError, TooLargeError
from pgmlearn.formats import read_data, read_network, write_data, write_network
from pgmlearn.formats.networks.files import read_gaussian, write_gaussian
from pgmlearn.formats.pedigrees.people import read_pedigree
from pgmlearn.formats.tables.reading import read_measurements
from pgmlearn.inference.cases import (
    case_log_likelihoods,
    family_posteriors,
    log_likelihood,
    most_probable_explanation,
    posteriors,
)
from pgmlearn.inference.queries import family_marginals, kl_divergence, query
from pgmlearn.inference.undirected import log_partition, sample_markov, term_marginals
from pgmlearn.inheritance import pedigree_network
from pgmlearn.model.dag import DAG, Domain
from pgmlearn.model.dataset import MISSING, Dataset
from pgmlearn.model.gaussian import GaussianNetwork
from pgmlearn.model.markov import MarkovNetwork, Term
from pgmlearn.model.measurements import Measurements
from pgmlearn.model.network import BayesianNetwork
from pgmlearn.pedigree import Pedigree, PersonError
from pgmlearn.sampling import hide, sample

__all__ = [
    "DAG",
    "MISSING",
    "BayesianNetwork",
    "Dataset",
    "GaussianNetwork",
    "ImpossibleCaseError",
    "MarkovNetwork",
    "Measurements",
    "MendelianError",
    "Pedigree",
    "PersonError",
    "PgmError",
    "Term",
    "TooLargeError",
    "case_log_likelihoods",
    "family_marginals",
    "family_posteriors",
    "hide",
    "kl_divergence",
    "load_data",
    "load_faithful",
    "load_letters",
    "load_network",
    "load_pedigree",
    "load_sachs",
    "log_likelihood",
    "log_partition",
    "most_probable_explanation",
    "pedigree_network",
    "posteriors",
    "query",
    "read_data",
    "read_gaussian",
    "read_measurements",
    "read_network",
    "read_pedigree",
    "sample",
    "sample_markov",
    "term_marginals",
    "write_data",
    "write_gaussian",
    "write_network",
]


def _in_a_notebook(value: Domain, **_: object) -> dict[str, str]:
    from pgmlearn.viz.display import as_view

    return as_view(value)._repr_mimebundle_()


# Models and data sets know nothing of drawing. Here, above both, they learn to show themselves.
Domain._repr_mimebundle_ = _in_a_notebook  # type: ignore[attr-defined]
