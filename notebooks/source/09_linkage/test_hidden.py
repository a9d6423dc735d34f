"""Chapter 09: each routine against the reference, on small families drawn with the seed."""

import itertools
import math

import numpy as np

import pgmlearn as pgm
from pgmgrade.suite import assert_same
from pgmlearn.inheritance import SIDES, allele, crossover_table, selector
from pgmlearn.learn import linkage

from .families import family, pedigree


def lod_by_binomials(a, b, theta):
    def chance(k, p):
        return math.comb(a + b, k) * p**k * (1 - p) ** (a + b - k)

    return np.log10((chance(a, theta) + chance(b, theta)) / 2 / chance(a, 0.5))


def test_either_group_may_be_the_recombinants(sibship_lod, rng):
    a, theta = int(rng.integers(3, 7)), rng.uniform(0.2, 0.4)
    for groups in [(a, 2), (1, a), (a, a), (0, a), (1, 0), (0, 0)]:
        assert_same(sibship_lod(*groups, theta), lod_by_binomials(*groups, theta))
    assert_same(sibship_lod(22, 28, theta / 100), lod_by_binomials(22, 28, theta / 100))


def test_no_recombination(sibship_lod, rng):
    """At θ = 0, one group gives a finite score and two give minus infinity."""
    a = int(rng.integers(3, 30))
    assert_same(sibship_lod(0, a, 0.0), (a - 1) * np.log10(2))
    assert_same(sibship_lod(a, 1, 0.0), -np.inf)


def test_the_table_of_an_interval(selector_cpd, rng):
    for theta in [0.0, rng.uniform(0.01, 0.4)]:
        assert_same(selector_cpd(theta), crossover_table(theta))


def couple(rng, name="1"):
    """A couple who are both informative, with one sick child and one well."""
    sick, well = rng.choice(["11", "13"]), rng.choice(["12", "13"])
    return family(name, "12 D 12", "13 + 23", f"{sick} D 13", f"{well} + 22")


def three_generations(rng, aunt="?"):
    last = rng.choice(["12 D 11", "23 D 12", "12 + 12"])
    return family("big", "12 D 12", "33 + 22", "13 D 12", f"23 {aunt} 12", "22 + 11", str(last))


def study(rng, *families):
    thetas, penetrance = rng.uniform(0.3, 0.45, size=2), rng.uniform(0.7, 0.95)
    return pedigree(*families, thetas=thetas, penetrance=penetrance, names=("M7", "Locus", "M2"))


def test_one_family(pedigree_loglik, rng):
    one, thetas = study(rng, couple(rng)), [rng.uniform(0.01, 0.1), rng.uniform(0.15, 0.25)]
    assert_same(pedigree_loglik(one, thetas), linkage.log_likelihood(one, thetas))


def test_several_families(pedigree_loglik, rng):
    """Two families, one of three generations."""
    two, thetas = study(rng, couple(rng), three_generations(rng)), [0.2, rng.uniform(0.01, 0.1)]
    assert_same(pedigree_loglik(two, thetas), linkage.log_likelihood(two, thetas))


def product_at(factors, state):
    assert all(isinstance(code, int) and code >= 0 for code in state.values())
    return np.prod([table[tuple(state[x] for x in names)] for names, table in factors])


def test_graphs_with_loops(max_product, rng):
    """Small graphs with loops, against trying every state."""
    sizes = {"p": 2, "q": 3, "r": 4, "s": 3}
    states = [dict(zip(sizes, codes, strict=True)) for codes in np.ndindex(*sizes.values())]
    for _ in range(4):
        scopes = [("q", "p"), ("r", "q"), ("p", "s", "r"), ("s",)]
        factors = [(s, rng.uniform(0.5, 2, [sizes[x] for x in s])) for s in scopes]
        found = max_product(factors, rng.permutation(list(sizes)).tolist())
        assert_same(product_at(factors, found), max(product_at(factors, s) for s in states))


def test_a_long_chain_with_ties(max_product, rng):
    """A chain of 60 variables, in which two opposite states tie."""
    names, flips = [f"v{k}" for k in range(60)], rng.permuted(np.arange(59) % 2)
    tables = [np.array([[1, 0.3], [0.3, 1]]), np.array([[0.3, 1], [1, 0.3]])]
    factors = [(pair, tables[k]) for pair, k in zip(itertools.pairwise(names), flips, strict=True)]
    assert_same(product_at(factors, max_product(factors, names)), 1.0)


def test_the_best_state_is_not_each_variable_s_best(max_product, rng):
    """The best joint state, where it is not made of each variable's most probable one."""
    table = np.array([[9.0, 0, 0], [0, 5, 6], [0, 7, 4]]) + rng.uniform(0, 0.5, (3, 3))
    rows, columns = rng.permutation(3), rng.permutation(3)
    factors = [(("x", "y"), table[rows][:, columns])]
    assert_same(product_at(factors, max_product(factors, ["y", "x"])), table.max())


def assert_best(found, one):
    network, case = pgm.pedigree_network(one)
    codes, members = case.columns(network.variables), one.family()
    kinds = [(allele, 1, members.people), (selector, 0, members.children)]
    for given, (name, first, people) in zip(found, kinds, strict=True):
        assert set(given) == {person.id for person in people}
        for person, pair in given.items():
            columns = [[network.index(name(person, j, s)) for j in one.locus_names] for s in SIDES]
            assert np.shape(pair) == np.shape(columns) and np.min(pair) >= first
            codes[0, columns] = np.array(pair) - first
    score = pgm.log_likelihood(network, pgm.Dataset(network, codes))
    assert_same(score, linkage.most_probable_haplotypes(one).ln_probability)


def test_a_couple_s_haplotypes(most_probable_haplotypes, rng):
    """A couple with two children."""
    one = study(rng, couple(rng))
    assert_best(most_probable_haplotypes(one), one)


def test_three_generations(most_probable_haplotypes, rng):
    one = study(rng, three_generations(rng, aunt="+"))
    assert_best(most_probable_haplotypes(one), one)


def slope_of_the_expected_log(pairs, theta, c):
    """By a complex step, which is exact to rounding."""
    t = theta + 1e-30j
    logs = np.log([crossover_table(t), crossover_table(c - t)])
    return np.sum(pairs * logs).imag / 1e-30


def test_any_posteriors(tied_gradient_nuclear, rng):
    pairs, theta = rng.dirichlet(np.ones(4), (4, 2)).reshape(4, 2, 2, 2), rng.uniform(0.01, 0.04)
    expected = slope_of_the_expected_log(pairs, theta, 0.1)
    assert_same(tied_gradient_nuclear(pairs, theta, 0.1), expected)


def test_rare_crossovers_and_another_distance(tied_gradient_nuclear, rng):
    pairs, c = rng.dirichlet([9, 1, 1, 9], (4, 2)).reshape(4, 2, 2, 2), rng.uniform(0.2, 0.4)
    expected = slope_of_the_expected_log(pairs, 0.7 * c, c)
    assert_same(tied_gradient_nuclear(pairs, 0.7 * c, c), expected)


def test_the_gradient_of_one_family(tied_gradient_pedigree, rng):
    one, theta = study(rng, couple(rng)), rng.uniform(0.01, 0.04)
    expected = linkage.gradient(one, [theta, 0.1 - theta])
    assert_same(tied_gradient_pedigree(one, theta, 0.1), expected, 1e-5)


def test_the_gradient_of_several(tied_gradient_pedigree, rng):
    """Two families, one of three generations, and markers further apart."""
    two, c = study(rng, three_generations(rng), couple(rng)), rng.uniform(0.2, 0.3)
    expected = linkage.gradient(two, [0.8 * c, 0.2 * c])
    assert_same(tied_gradient_pedigree(two, 0.8 * c, c), expected, 1e-5)


def test_places_between_the_markers(lod_curve, rng):
    one, c = study(rng, couple(rng)), rng.uniform(0.1, 0.3)
    values = [0.6 * c, 0.2 * c]
    expected = [linkage.lod(one, [theta, c - theta]) for theta in values]
    assert_same(lod_curve(one, values, c), np.array(expected))


def test_the_ends(lod_curve, rng):
    """At the markers themselves, one of which is impossible."""
    one = pedigree(family("1", "12 D 12", "33 + 33", "13 D 13", "23 + 13"))
    c = rng.uniform(0.1, 0.3)
    assert_same(lod_curve(one, [0.0, c], c), np.array([linkage.lod(one, [0, c]), -np.inf]))
