"""The fast reference learners: estimators, priors, EM, gradient ascent, scores and search."""

from pgmlearn.inference.cases import draw_completions
from pgmlearn.learn import linkage
from pgmlearn.learn.approximate.em import fit_monte_carlo_em, fit_variational_em
from pgmlearn.learn.approximate.gibbs import gibbs_counts
from pgmlearn.learn.approximate.mean_field import MeanField, mean_field
from pgmlearn.learn.driver import Fit, Step, best_fit
from pgmlearn.learn.gaussian.mixture import Mixture
from pgmlearn.learn.gaussian.mixture_em import fit_mixture
from pgmlearn.learn.gaussian.regression import fit_gaussian
from pgmlearn.learn.parameters.counting import counts, family_counts
from pgmlearn.learn.parameters.em import em_steps, squarem_steps
from pgmlearn.learn.parameters.estimators import (
    bde_prior,
    bdeu_prior,
    dirichlet_posterior,
    fit_bayes,
    fit_mle,
    posterior_mean,
)
from pgmlearn.learn.parameters.gradients import gradient_steps, hybrid_steps
from pgmlearn.learn.parameters.incomplete import (
    fit_em,
    fit_gradient,
    fit_hybrid,
    fit_squarem,
)
from pgmlearn.learn.parameters.likelihood import expected_counts, gradient
from pgmlearn.learn.parameters.logistic import Logistic, fit_logistic
from pgmlearn.learn.parameters.noisy_or import NoisyOr, fit_noisy_or
from pgmlearn.learn.parameters.starts import random_network
from pgmlearn.learn.parameters.tie_kinds import SharedTable, TiedParameter
from pgmlearn.learn.parameters.tied_fit import fit_tied, tied_gradient
from pgmlearn.learn.parameters.tree_tables import TreeTable, fit_tree_table
from pgmlearn.learn.sequences.chains import chain_log_partition, chain_marginals, viterbi
from pgmlearn.learn.sequences.hmm import (
    HMM,
    fit_hmm,
    hmm_log_likelihood,
    hmm_posteriors,
    hmm_predict,
)
from pgmlearn.learn.structure.bootstrap import ArcConfidence, arc_confidence
from pgmlearn.learn.structure.classifiers import (
    class_probabilities,
    cross_validate,
    naive_bayes,
    predict,
    tan,
)
from pgmlearn.learn.structure.equivalence import CPDAG, Comparison, compare_graphs, cpdag, shd
from pgmlearn.learn.structure.exact import exact_search
from pgmlearn.learn.structure.gaussian_scores import GaussianScorer
from pgmlearn.learn.structure.independence import g_test
from pgmlearn.learn.structure.pc import pc
from pgmlearn.learn.structure.scores import Scorer, score
from pgmlearn.learn.structure.search import greedy_steps, hill_climb
from pgmlearn.learn.structure.structural_em import observed_score, structural_em
from pgmlearn.learn.structure.trees import chow_liu, information_matrix, mutual_information
from pgmlearn.learn.undirected.crf import (
    ChainCRF,
    crf_accuracy,
    crf_gradient,
    crf_nll,
    crf_predict,
    crf_sgd_steps,
    fit_crf,
    fit_crf_sgd,
)
from pgmlearn.learn.undirected.loglinear import (
    expected_features,
    fit_mrf,
    mrf_gradient,
    mrf_log_likelihood,
    pseudo_gradient,
    pseudo_log_likelihood,
)
from pgmlearn.learn.undirected.rbm import RBM, fit_rbm

__all__ = [
    "CPDAG",
    "HMM",
    "RBM",
    "ArcConfidence",
    "ChainCRF",
    "Comparison",
    "Fit",
    "GaussianScorer",
    "Logistic",
    "MeanField",
    "Mixture",
    "NoisyOr",
    "Scorer",
    "SharedTable",
    "Step",
    "TiedParameter",
    "TreeTable",
    "arc_confidence",
    "bde_prior",
    "bdeu_prior",
    "best_fit",
    "chain_log_partition",
    "chain_marginals",
    "chow_liu",
    "class_probabilities",
    "compare_graphs",
    "counts",
    "cpdag",
    "crf_accuracy",
    "crf_gradient",
    "crf_nll",
    "crf_predict",
    "crf_sgd_steps",
    "cross_validate",
    "dirichlet_posterior",
    "draw_completions",
    "em_steps",
    "exact_search",
    "expected_counts",
    "expected_features",
    "family_counts",
    "fit_bayes",
    "fit_crf",
    "fit_crf_sgd",
    "fit_em",
    "fit_gaussian",
    "fit_gradient",
    "fit_hmm",
    "fit_hybrid",
    "fit_logistic",
    "fit_mixture",
    "fit_mle",
    "fit_monte_carlo_em",
    "fit_mrf",
    "fit_noisy_or",
    "fit_rbm",
    "fit_squarem",
    "fit_tied",
    "fit_tree_table",
    "fit_variational_em",
    "g_test",
    "gibbs_counts",
    "gradient",
    "gradient_steps",
    "greedy_steps",
    "hill_climb",
    "hmm_log_likelihood",
    "hmm_posteriors",
    "hmm_predict",
    "hybrid_steps",
    "information_matrix",
    "linkage",
    "mean_field",
    "mrf_gradient",
    "mrf_log_likelihood",
    "mutual_information",
    "naive_bayes",
    "observed_score",
    "pc",
    "posterior_mean",
    "predict",
    "pseudo_gradient",
    "pseudo_log_likelihood",
    "random_network",
    "score",
    "shd",
    "squarem_steps",
    "structural_em",
    "tan",
    "tied_gradient",
    "viterbi",
]
