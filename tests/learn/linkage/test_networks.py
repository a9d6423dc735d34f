"""The network of people, planned or not, against that of alleles; and the choice of one."""

import math
from dataclasses import replace

import numpy as np
import pytest
from pedigree_oracle import LOOP, SIBLINGS, TRIO, score, simulated
from pytest import approx

import pgmlearn as pgm
from pgmlearn.learn import linkage
from pgmlearn.learn.linkage import by_person, genotypes, lods
from pgmlearn.learn.linkage.by_allele import AlleleNetwork
from pgmlearn.learn.linkage.genotypes import possible_genotypes
from pgmlearn.learn.linkage.network import chances_on
from pgmlearn.pedigree import Family, Genotype, Marker, Pedigree, Person, Status

COUSINS = {**SIBLINGS, "e": (), "f": (), "g": ("c", "e"), "h": ("f", "d"), "i": ("g", "h")}
HALF_SIBLINGS = {**SIBLINGS, "e": (), "f": ("a", "e"), "g": (), "h": ("f", "g"), "alone": ()}


def person_network(pedigree):
    choices = possible_genotypes(pedigree.families, pedigree.loci, "likelihood")
    return by_person.person_networks(pedigree.families, choices).get(0)


def answers(pedigree, name):
    """The name makes it another pedigree, whose plans are not remembered."""
    pedigree = replace(pedigree, families=[replace(x, id=name + x.id) for x in pedigree.families])
    family = pedigree.families[0]
    best = linkage.most_probable_haplotypes(pedigree, family.id)
    assert score(pedigree, family, best) == approx(best.ln_probability)
    _, scores, logs = linkage.lod_curve(pedigree)
    counts = linkage.expected_recombinations(pedigree)
    return [*scores, *logs, *linkage.partials(pedigree), *counts, best.ln_probability]


@pytest.mark.parametrize("seed", range(12))
def test_all_three_ways_give_the_same_answers(seed, monkeypatch):
    shape, sizes = [COUSINS, HALF_SIBLINGS, LOOP][seed % 3], [[70], [3, 4]][seed // 2 % 2]
    pedigree = simulated(shape, sizes, seed % (len(sizes) + 1), seed, missing=0.35)
    pedigree = replace(pedigree, families=[Family("1", pedigree.family().people[::-1])])
    monkeypatch.setattr(by_person, "ENTRIES_PER_GENOTYPE", 10**6)
    assert person_network(pedigree)
    quick = answers(pedigree, "people")
    monkeypatch.setattr(genotypes, "WORTH_SPLITTING", 0)
    assert quick == approx(answers(pedigree, "split"), abs=1e-9)
    monkeypatch.setattr(by_person, "SPARE", -math.inf)
    assert quick == approx(answers(pedigree, "planned"), abs=1e-9)
    monkeypatch.setattr(by_person, "MAX_ENTRIES", 0)
    assert quick == approx(answers(pedigree, "alleles"), abs=1e-9)


def without_loops(n_couples, rng):
    """Someone gains a partner and children or, if they have none yet, parents and siblings."""
    parents, fathers = {"0": ()}, {"0"}
    for _ in range(n_couples):
        one, a, b = str(rng.choice(list(parents))), f"{len(parents)}a", f"{len(parents)}b"
        if not parents[one] and rng.random() < 0.5:
            couple = a, b
            parents = {a: (), b: (), **parents, one: couple}
        else:
            couple = (one, b) if one in fathers else (a, one)
            parents = {x: () for x in couple if x != one} | parents
        children = [f"{len(parents)}c{i}" for i in range(rng.integers(one in couple, 4))]
        parents |= dict.fromkeys(children, couple)
        fathers |= {couple[0], *children[::2]}
    return parents | {"alone": ()}


@pytest.mark.parametrize("seed", range(24))
def test_a_family_without_loops_needs_no_plan(seed, monkeypatch):
    monkeypatch.setattr(genotypes, "WORTH_SPLITTING", [-1, 0, 2**17, math.inf][seed % 4])
    rng = np.random.default_rng(seed)
    pedigree = simulated(without_loops(1 + seed // 4, rng), [3, 2], seed % 3, rng, missing=0.4)
    family = Family("1", rng.permutation(pedigree.family().people))
    network = person_network(replace(pedigree, families=[family]))
    chances = chances_on(np.array([[0.1, 0.3], [0, 0.5], [0, 0]]))
    quick = network.log_likelihood_if_quick(chances)
    assert "plan" not in vars(network)
    assert quick == approx(network.log_likelihood(chances), abs=1e-10)
    [choices] = possible_genotypes([family], pedigree.loci, "likelihood")
    assert quick == approx(AlleleNetwork(family, choices).log_likelihood(chances), abs=1e-10)


@pytest.mark.parametrize("most_entries", [by_person.MAX_ENTRIES, 50])
def test_a_sibship_too_improbable_for_a_double(most_entries, monkeypatch):
    monkeypatch.setattr(by_person, "MAX_ENTRIES", most_entries)
    loci, one, both = [Marker(x, (0.5, 0.5)) for x in "AB"], Genotype(1, 1), Genotype(1, 2)
    people = [Person("a", None, None, "male", (both, both))]
    people += [Person("b", None, None, "female", (one, one))]
    people += [Person(str(i), "a", "b", "male", (one, [one, both][i % 2])) for i in range(1, 21)]
    family = Family(str(most_entries), people)
    expected = 26 * math.log(0.5) + 10 * math.log(1e-40)  # in either phase, half are recombinant
    logs = linkage.lod_curve(Pedigree([family], loci, (0.1,)), [0, 1e-40], "A").ln_likelihoods
    assert logs == approx([-math.inf, expected])


def test_a_family_too_large_for_a_double_needs_no_plan():
    pedigree = simulated(without_loops(90, np.random.default_rng(0)), [9, 8], 1, 0, missing=0)
    network, chances = person_network(pedigree), chances_on(np.array([[0.1, 0.3], [0.2, 0.5]]))
    quick = network.log_likelihood_if_quick(chances)
    assert quick.max() < -750 and "plan" not in vars(network)
    assert quick == approx(network.log_likelihood(chances), abs=1e-9)


def test_families_worked_out_together_score_as_they_do_alone():
    shapes = [COUSINS, HALF_SIBLINGS, TRIO, SIBLINGS, {"a": ()}]
    drawn = [simulated(shape, [3, 4], 1, seed) for seed, shape in enumerate(shapes)]
    families = [Family(str(i), each.family().people) for i, each in enumerate(drawn)]
    alone = sum(linkage.lod_curve(replace(drawn[0], families=[x])).lods for x in families)
    assert linkage.lod_curve(replace(drawn[0], families=families)).lods == approx(alone)


def test_a_family_may_be_small_enough_to_sum_and_too_large_to_plan(monkeypatch):
    pedigree = pgm.load_pedigree("untyped_people")
    expected = answers(pedigree, "planned")
    monkeypatch.setattr(by_person, "MAX_ENTRIES", person_network(pedigree).entries // 4)
    assert not person_network(pedigree).has_small_plan
    assert answers(pedigree, "unplanned") == approx(expected, abs=1e-9)


def test_a_dozen_loci_of_which_few_tell_anything():
    pedigree = simulated(SIBLINGS, [2, 1] * 6, 5, rng=0, missing=0.2)
    plain = pgm.log_likelihood(*pgm.pedigree_network(pedigree))
    assert linkage.log_likelihood(pedigree) == approx(plain, abs=1e-10)
    for objective in "joint", "summed":
        best = linkage.most_probable_haplotypes(pedigree, objective=objective)
        assert score(pedigree, pedigree.family(), best) == approx(best.ln_probability)


def test_an_allele_of_frequency_zero_cannot_be_inherited():
    def trio(seen):
        people = [Person(x, *(TRIO[x] or (None, None)), "unknown", (None,)) for x in TRIO]
        family = Family("1", [*people[:2], replace(people[2], phenotypes=(seen,))])
        return Pedigree([family], [Marker("A", (0.4, 0.6, 0))], ())

    assert linkage.log_likelihood(trio(Genotype(1, 2))) == approx(math.log(2 * 0.4 * 0.6))
    assert linkage.mendelian_errors(trio(Genotype(1, 3))) == {"1": ["A"]}


def test_a_study_may_need_both_networks(monkeypatch):
    monkeypatch.setattr(by_person, "MAX_ENTRIES", 1000)
    study = simulated(SIBLINGS, [2] * 6, 3, rng=0)

    def all_typed_as(id, genotype):
        seen = tuple(genotype if isinstance(x, Marker) else Status(True) for x in study.loci)
        return Family(id, [replace(who, phenotypes=seen) for who in study.family().people])

    small = all_typed_as("2", Genotype(1, 1))
    large = replace(study, families=[all_typed_as("1", Genotype(1, 2))])
    twice = [small, large.family(), replace(small, id="3"), replace(large.family(), id="4")]
    alone, study = replace(large, families=[small]), replace(large, families=twice)
    assert person_network(alone) and not person_network(large)
    for ask in linkage.log_likelihood, linkage.lod, linkage.gradient:
        assert ask(study) == approx(2 * ask(alone) + 2 * ask(large))


def test_every_copy_of_a_faulty_family_is_named():
    faulty = pgm.load_pedigree("mendelian_error")
    study = replace(faulty, families=[*faulty.families, replace(faulty.family(2), id="again")])
    with pytest.raises(linkage.MendelianError, match="family again at Marker1"):
        linkage.lod_curve(study)


def test_a_double_crossover_too_unlikely_for_a_double():
    loci = [Marker(name, (0.5, 0.5)) for name in "ABC"]
    one, both = Genotype(1, 1), Genotype(1, 2)
    typed = {"a": [one] * 3, "b": [Genotype(2, 2)] * 3, "c": [both] * 3, "d": [one] * 3}
    parents = {**TRIO, "d": (), "e": ("c", "d")}
    people = [
        Person(x, *(parents[x] or (None, None)), "unknown", tuple(seen))
        for x, seen in (typed | {"e": [one, both, one]}).items()
    ]
    pedigree = Pedigree([Family("1", people)], loci, (1e-200, 1e-200))
    expected = 19 * math.log(0.5) + 2 * math.log(1e-200)
    assert linkage.log_likelihood(pedigree) == approx(expected)
    best = linkage.most_probable_haplotypes(pedigree)
    assert best.crossovers(people[-1], 0) == [0, 1]
    assert linkage.expected_recombinations(pedigree) == approx([1, 1])


def test_alleles_too_rare_for_a_double():
    founder = Person("1", None, None, "male", (Genotype(2, 2),))
    pedigree = Pedigree([Family("1", [founder])], [Marker("A", (1, 1e-200))], ())
    assert linkage.log_likelihood(pedigree) == approx(2 * math.log(1e-200))


@pytest.mark.parametrize("founders", ["ab", ""])
def test_a_family_of_founders_says_nothing_of_linkage(founders):
    pedigree = simulated(dict.fromkeys(founders, ()), [3, 2], 1, rng=0)
    assert linkage.lod_curve(pedigree).lods == approx(np.zeros(11))
    assert linkage.gradient(pedigree) == 0


def test_a_long_curve_is_taken_in_chunks(monkeypatch):
    pedigree = pgm.load_pedigree("untyped_people")
    thetas = np.linspace(0.01, 0.09, 201)
    assert len(thetas) > lods.MAPS_AT_ONCE
    monkeypatch.setattr(by_person, "MAX_ENTRIES", 30 * person_network(pedigree).entries)
    few = linkage.lod_curve(pedigree, thetas[::50])
    assert linkage.lod_curve(pedigree, thetas).lods[::50] == approx(few.lods)
