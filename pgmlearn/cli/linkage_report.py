"""What `pgmlearn linkage` works out, and its two ways of printing it."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pgmlearn.learn import linkage
from pgmlearn.learn.linkage import most_probable_haplotypes
from pgmlearn.pedigree import Family, Haplotypes, Pedigree
from pgmlearn.render.grid import Grid
from pgmlearn.wording import counted

OBJECTIVES = {
    "joint": "the most probable alleles and crossovers together",
    "summed": "the most probable alleles, with the crossovers summed out",
}


class Analysis:
    """Everything that the command prints: at the pedigree's fractions, and as the locus moves.

    There is no `maximum` if the data are impossible wherever the locus is. A family's
    `haplotypes` are None if it is impossible on this map.
    """

    def __init__(self, pedigree: Pedigree, locus: str | None, objective: Any) -> None:
        self.slide, self.objective = linkage.Slide(pedigree, locus), objective
        self.ln_likelihoods = linkage.log_likelihood_by_family(pedigree)
        self.curve = linkage.lod_curve(pedigree, locus=locus)
        self.haplotypes = {
            id: None if log == -math.inf else most_probable_haplotypes(pedigree, id, objective)
            for id, log in self.ln_likelihoods.items()
            if objective != "none"
        }
        self.lod, self.partials = linkage.lod(pedigree, locus=locus), linkage.partials(pedigree)
        markers = [name for name in pedigree.locus_names if name != self.slide.locus]
        self.two_point = {x: linkage.two_point(pedigree, x, locus=locus) for x in markers}
        possible = self.curve.lods.max() > -math.inf
        self.maximum = linkage.best_theta(pedigree, locus) if possible else None


def as_json_text(analysis: Analysis) -> str:
    """Strict JSON: null stands for minus infinity, and for a gradient where that is ln L."""
    slide, pedigree = analysis.slide, analysis.slide.pedigree

    def rows(curve: linkage.Curve) -> list[dict[str, float]]:
        keys = ("theta", "lod", "ln_likelihood")
        return [dict(zip(keys, row, strict=True)) for row in zip(*curve, strict=True)]

    result = {
        "loci": pedigree.locus_names,
        "locus": slide.locus,
        "thetas": pedigree.thetas,
        "ln_likelihood": sum(analysis.ln_likelihoods.values()),
        "lod": analysis.lod,
        "gradient": slide.along(analysis.partials),
        "partials": analysis.partials.tolist(),
        "ln_likelihood_by_family": analysis.ln_likelihoods,
        "two_point": {marker: rows(curve) for marker, curve in analysis.two_point.items()},
        "multipoint": rows(analysis.curve),
        "maximum": analysis.maximum and analysis.maximum._asdict(),
        "haplotype_objective": analysis.objective,
        "haplotypes": {id: best and vars(best) for id, best in analysis.haplotypes.items()},
    }
    return json.dumps(json.loads(json.dumps(result), parse_constant=lambda _: None))


def as_text(analysis: Analysis) -> str:
    """The report for a reader, in sections."""
    sections = [_summary(analysis), _two_point(analysis), _multipoint(analysis)]
    if analysis.haplotypes:
        sections.append(_haplotypes(analysis))
    return "\n\n".join("\n".join(section) for section in sections)


def _summary(analysis: Analysis) -> Iterator[str]:
    pedigree = analysis.slide.pedigree
    people, n = sum(len(family.people) for family in pedigree.families), len(pedigree.families)
    links = [f" -{theta:g}- " for theta in pedigree.thetas]
    yield f"{people} people in {counted(n, 'family', 'families')}"
    yield "Map: " + "".join(map(str.__add__, pedigree.locus_names, [*links, ""]))
    if impossible := [id for id, log in analysis.ln_likelihoods.items() if log == -math.inf]:
        yield (
            "On this map ln L and the LOD are -inf: a crossover is needed where the fraction is 0 "
            f"(family {', '.join(impossible)})."
        )
        return
    log_l, slope = sum(analysis.ln_likelihoods.values()), analysis.slide.along(analysis.partials)
    yield f"On this map: ln L = {log_l:.4f}, LOD = {analysis.lod:z.3f}, gradient = {slope:z.4f}"


def _two_point(analysis: Analysis) -> Iterator[str]:
    curves = analysis.two_point
    yield f"Two-point LOD scores with {analysis.slide.locus}"
    header = ["theta", *(f"{theta:g}" for theta in next(iter(curves.values())).thetas)]
    yield from _table(header, ([x, *(f"{z:z.3f}" for z in curves[x].lods)] for x in curves))


def _multipoint(analysis: Analysis) -> Iterator[str]:
    slide, best, names = analysis.slide, analysis.maximum, analysis.slide.pedigree.locus_names
    spans = [f"{names[j]} to {names[j + 1]}" for j in slide.intervals]
    rest = "" if slide.total is None else f", {slide.total:g} - theta from {spans[1]}"
    yield f"Multipoint LOD scores, with theta from {spans[0]}{rest}"
    points = zip(*analysis.curve, strict=True)
    rows = ([f"{theta:.4g}", f"{z:z.3f}", f"{log_l:.4f}"] for theta, z, log_l in points)
    yield from _table(["theta", "LOD", "ln L"], rows)
    if best is None:
        yield "There is no best theta: the data are impossible at all of them."
    elif best.flat:
        yield "There is no best theta: the likelihood is the same at all of them."
    else:
        where = " (on the boundary)" if best.on_boundary else ""
        scores = f"LOD = {best.lod:z.3f}, ln L = {best.ln_likelihood:.4f}"
        yield f"Best theta = {best.theta:.4g}{where}: {scores}"
        yield from (f"theta = {theta:.4g} is just as likely." for theta in best.ties)


def _haplotypes(analysis: Analysis) -> Iterator[str]:
    pedigree = analysis.slide.pedigree
    yield f"Haplotypes on the given map: {OBJECTIVES[analysis.objective]}"
    yield "x marks a crossover. A founder's two can be swapped, and other answers may tie."
    for family in pedigree.families:
        if (best := analysis.haplotypes[family.id]) is None:
            yield f"\nFamily {family.id} is impossible on this map."
            continue
        posterior = math.exp(best.ln_probability - analysis.ln_likelihoods[family.id])
        yield f"\nFamily {family.id} (posterior probability {posterior:.3g})"
        yield from _table(["Person", "Paternal", "Maternal"], _haplotype_rows(family, best))


def _haplotype_rows(family: Family, best: Haplotypes) -> Iterator[list[str]]:
    for person in family.people:
        cells = [person.id]
        for side, alleles in enumerate(best.alleles[person.id]):
            crossed = best.crossovers(person, side)
            cells.append("".join(f"{a}{' x'[j in crossed]}" for j, a in enumerate(alleles)).strip())
        yield cells


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    return (f"  {line}" for line in Grid([*rows], header, right=range(1, len(header))).lines)
