import math
from dataclasses import replace

import numpy as np
import pytest
from pedigree_oracle import LOOP, SIBLINGS, TRIO, enumerated, score, simulated
from pytest import approx

import pgmlearn as pgm
from pgmlearn import learn
from pgmlearn.errors import TooLargeError
from pgmlearn.inheritance import crossover_table, selectors_by_interval
from pgmlearn.learn import linkage
from pgmlearn.pedigree import Family, Haplotypes

SHAPES = [(LOOP, [3], 0), (SIBLINGS, [5], 1), (SIBLINGS, [2, 2], 2), (TRIO, [2, 2, 2], 2)]


def copies(pedigree, n):
    return replace(pedigree, families=[Family(str(i), pedigree.family().people) for i in range(n)])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(6))
def test_sums_and_maxima_equal_enumeration(shape, seed):
    pedigree = simulated(*shape, rng=seed)
    total, *maxima = enumerated(pedigree)
    assert linkage.log_likelihood(pedigree) == approx(total, abs=1e-10)
    assert pgm.log_likelihood(*pgm.pedigree_network(pedigree)) == approx(total, abs=1e-10)
    for objective, highest in zip(["joint", "summed"], maxima, strict=True):
        best = linkage.most_probable_haplotypes(pedigree, objective=objective)
        assert best.ln_probability == approx(highest, abs=1e-10)
        assert score(pedigree, pedigree.family(), best) == approx(highest, abs=1e-10)


@pytest.mark.parametrize("seed", range(8))
def test_unknown_phenotypes_have_no_say_in_the_plain_network_s_explanation(seed):
    pedigree = simulated(SIBLINGS, [2, 2], 2, rng=seed, missing=0.6)
    network, case = pgm.pedigree_network(pedigree)
    cases = pgm.Dataset(network, [case.codes[0], pgm.sample(network, 1, rng=0).codes[0]])
    filled = pgm.most_probable_explanation(network, cases)
    assert filled.n_missing == 0 and filled[1] == cases[1]
    unknown = [x for x in network.readings if case.column(x)[0] == pgm.MISSING]
    found = pgm.log_likelihood(network, pgm.hide(filled[0], variables=unknown))
    assert found == approx(linkage.most_probable_haplotypes(pedigree).ln_probability)


@pytest.mark.parametrize("disease_at", range(4))
def test_wherever_the_disease_is_on_four_loci(disease_at):
    pedigree = simulated(LOOP, [3, 2, 4], disease_at, rng=disease_at, missing=0.1)
    slide = linkage.Slide(pedigree)
    below, above = linkage.lod_curve(pedigree, [slide.theta - 1e-6, slide.theta + 1e-6])[2]
    assert linkage.gradient(pedigree) == approx((above - below) / 2e-6, abs=1e-6)

    a, b, c = pedigree.thetas
    between = [(b, c), (a + b - 2 * a * b, c), (a, b + c - 2 * b * c), (a, b)][disease_at]
    unlinked = pedigree.select(["D", "M0", "M1", "M2"], [0.5, *between])
    ratio = linkage.log_likelihood(pedigree) - linkage.log_likelihood(unlinked)
    assert linkage.lod(pedigree) == approx(ratio / math.log(10), abs=1e-10)


@pytest.mark.parametrize("seed", range(12))
def test_no_point_of_a_fine_grid_beats_the_best_theta(seed):
    pedigree = simulated({**LOOP, "f": ("c", "d")}, [3, 3], seed % 3, seed, missing=0.15)
    slide, best = linkage.Slide(pedigree), linkage.best_theta(pedigree)
    curve = linkage.lod_curve(pedigree, np.linspace(slide.low, slide.high, 401))
    assert best.ln_likelihood >= curve.ln_likelihoods.max() - 1e-9
    assert linkage.fit_theta(pedigree, "gradient").trace[-1] == approx(best.ln_likelihood, abs=1e-8)


def test_the_plain_network_with_a_general_tie_gives_the_same_gradient_and_step():
    pedigree = pgm.load_pedigree("nuclear_dominant")
    network, case = pgm.pedigree_network(pedigree)
    first, second = selectors_by_interval(pedigree)
    tie = learn.TiedParameter(
        lambda t: (
            dict.fromkeys(first, crossover_table(t))
            | dict.fromkeys(second, crossover_table(0.1 - t))
        ),
        high=0.1,
    )
    t, u = 0.03, 0.07
    closed_form = 1 / t - 1 / (1 - t) - (4 * u - 2) / (u**2 + (1 - u) ** 2)
    assert learn.tied_gradient(network, case, [tie]) == [approx(closed_form)]
    assert linkage.gradient(pedigree) == approx(closed_form)
    fit = learn.fit_tied(network, case, [tie], learn_rest=False, max_iter=1)
    assert tie.value(fit.model.cpds) == approx(linkage.em_step(pedigree), abs=1e-12)


def test_the_gradient_on_the_boundary_is_the_one_sided_derivative():
    assert linkage.gradient(pgm.load_pedigree("nuclear_dominant"), [0.1, 0]) == approx(
        1 / 0.1 - 1 / 0.9 + 2
    )


@pytest.mark.parametrize("method", ["em", "gradient"])
def test_each_of_two_equal_maxima_is_reached_from_its_side(method):
    pedigree = pgm.load_pedigree("nuclear_recessive")
    assert [linkage.fit_theta(pedigree, method, start).model for start in (0.02, 0.08)] == [0, 0.1]


def test_a_two_point_estimate_is_the_share_of_recombinants():
    pedigree = pgm.load_pedigree("phase_known").select(["Disease", "Marker3"])
    assert linkage.best_theta(pedigree).theta == approx(0.2, abs=1e-9)
    assert linkage.fit_theta(pedigree).model == approx(0.2, abs=1e-6)


def test_one_recombinant_in_two_children_points_to_no_linkage():
    best = linkage.best_theta(pgm.load_pedigree("nuclear_dominant").select(["Disease", "Marker1"]))
    assert (best.theta, best.on_boundary, best.ties) == (0.5, True, ())


def test_uninformative_data_have_no_best_theta():
    assert linkage.best_theta(simulated(TRIO, [3], 0, rng=0)).flat


def test_neither_fraction_passes_one_half():
    pedigree = pgm.load_pedigree("phase_known").with_thetas([0.4, 0.3])
    assert linkage.lod_curve(pedigree).thetas[[0, -1]] == approx([0.2, 0.5])
    with pytest.raises(pgm.PgmError, match=r"runs from 0\.2 to 0\.5"):
        linkage.lod_curve(pedigree, [0.1])


def test_data_impossible_at_theta_zero_are_not_a_mendelian_error():
    pedigree = pgm.load_pedigree("phase_known").with_thetas([0, 0])
    assert linkage.log_likelihood(pedigree) == linkage.lod(pedigree) == -np.inf
    assert math.isnan(linkage.gradient(pedigree))
    assert linkage.mendelian_errors(pedigree) == {}
    for ask in (linkage.best_theta, linkage.most_probable_haplotypes):
        with pytest.raises(pgm.PgmError, match="crossover in an interval"):
            ask(pedigree)


def test_em_does_not_start_where_it_could_not_move():
    with pytest.raises(pgm.PgmError, match="strictly between"):
        linkage.fit_theta(pgm.load_pedigree("cousin_marriage"), start=0)


def test_hundreds_of_families_do_not_underflow():
    one = pgm.load_pedigree("nuclear_dominant")
    many = copies(one, 200)
    for ask in (linkage.log_likelihood, linkage.lod, linkage.gradient):
        assert ask(many) == approx(200 * ask(one))


def test_one_family_too_unlikely_for_a_double():
    small = pgm.load_pedigree("phase_known")
    family = small.family()
    more = [replace(family[5], id=f"more{i}") for i in range(400)]
    large = replace(small, families=[Family("1", (*family.people, *more))])
    # Each is a known non-recombinant of a father whose phase is known, with a homozygous mother.
    each = math.log(0.5 * 0.97 * 0.93)
    assert linkage.log_likelihood(large) == approx(linkage.log_likelihood(small) + 400 * each)
    rare = large.with_thetas([0.5, 0.5])
    assert linkage.log_likelihood(rare) < -800
    assert linkage.expected_recombinations(rare) - linkage.expected_recombinations(
        small, [0.5, 0.5]
    ) == approx([200, 200])


def test_a_pedigree_too_large_is_refused():
    parents = {f"0{i}": () for i in range(6)}
    for g in range(1, 4):
        parents |= {
            f"{g}{i}": (f"{g - 1}{i // 2 * 2}", f"{g - 1}{(i + 2 + i % 2 * 2) // 2 * 2 % 6 + 1}")
            for i in range(6)
        }
    pedigree = simulated(parents, [5] * 12, 2, rng=0, missing=0.8)
    with pytest.raises(TooLargeError, match=r"Family 1 \(24 people\).*fewer markers"):
        linkage.log_likelihood(pedigree)
    with pytest.raises(TooLargeError, match="joint objective"):
        linkage.most_probable_haplotypes(pedigree, objective="summed")


def test_crossovers_without_selectors_are_the_fewest_that_the_alleles_need():
    child = simulated(TRIO, [2, 2], 0, rng=0).family()["c"]
    alleles = {
        "a": ((1, 1, 1), (2, 1, 2)),
        "b": ((1, 1, 1), (1, 2, 1)),
        "c": ((2, 1, 1), (1, 2, 1)),
    }
    summed = Haplotypes(alleles, None, 0.0)
    assert [summed.sources(child, side) for side in (0, 1)] == [(1, 1, 0), (1, 1, 1)]
    assert [summed.crossovers(child, side) for side in (0, 1)] == [[1], []]
