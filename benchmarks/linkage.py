"""Time an 11-point LOD curve beside FASTLINK, from the files, and check that the scores agree.

    python benchmarks/linkage.py            # needs `unknown` and `mlink`: Debian's `fastlink`
    python benchmarks/linkage.py --report   # everything that `pgmlearn linkage` works out

One thread, CPU time, the best of three runs taken in turn. Our caches are emptied before each run,
so it pays for reading, pruning and planning, but not for starting Python. FASTLINK pays for
starting its two programs. As `mlink` can step only one fraction, it is timed on the 11 values of
the first with the second fixed, which is the same work. Runs that are not timed give its LOD at
three points of our curve. Needs Linux.
"""

import os

os.environ.update(OPENBLAS_NUM_THREADS="1")

import multiprocessing
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import scipy.optimize  # noqa: F401  (imported before the clock starts)

import pgmlearn as pgm
from pgmlearn.cli.linkage_report import Analysis
from pgmlearn.learn import linkage
from pgmlearn.pedigree import Disease, Family, Genotype, Marker, Pedigree, Person, Status, across


def copies(name, n):
    one = pgm.load_pedigree(name)
    return replace(one, families=[replace(one.family(), id=str(i + 1)) for i in range(n)])


def study(n_families, n_couples, alleles, untyped, seed):
    """Families of random shapes, with genes dropped through them. The disease is second."""
    rng = np.random.default_rng(seed)
    loci = [Marker(f"M{j}", tuple(rng.dirichlet([4] * k))) for j, k in enumerate(alleles)]
    loci.insert(1, Disease("D", (0.99, 0.01), ((0.01, 0.9, 0.9),)))
    thetas = (0.03, 0.07, *[0.05] * (len(alleles) - 2))
    families = [
        Family(str(i + 1), random_family(n_couples, loci, thetas, untyped, rng))
        for i in range(n_families)
    ]
    return Pedigree(families, loci, thetas)


def random_family(n_couples, loci, thetas, untyped, rng):
    people, genes = [], {}

    def gamete(parent):
        sides = np.cumsum(rng.random(len(loci)) < [0.5, *thetas]) % 2
        return genes[parent][sides, range(len(loci))]

    def add(sex, *parents):
        id = str(len(people) + 1)
        drawn = [rng.choice(len(x.frequencies), 2, p=x.frequencies) + 1 for x in loci]
        genes[id] = np.array(list(map(gamete, parents))) if parents else np.transpose(drawn)
        if not people:
            genes[id][0, 1] = 2  # the first founder brings in the disease
        typed = rng.random() > untyped
        seen = [Genotype(*sorted(pair)) if typed else None for pair in genes[id].T.tolist()]
        seen[1] = Status(bool(rng.random() < loci[1].penetrances[0][genes[id][:, 1].sum() - 2]))
        people.append(Person(id, *(parents or (None, None)), sex, tuple(seen)))
        return people[-1]

    single = [add("male")]
    for _ in range(n_couples):
        one = single.pop(rng.integers(len(single)))
        other = add("male" if one.sex == "female" else "female")
        parents = (one.id, other.id) if one.sex == "male" else (other.id, one.id)
        single += [add(rng.choice(["male", "female"]), *parents) for _ in range(rng.integers(2, 6))]
    return people


def with_untyped_elders(pedigree, generations):
    """Whoever has this many generations below them gave no sample, as with a late disease."""
    families = []
    for family in pedigree.families:
        below = Counter()
        for child in reversed(family.people):
            below |= Counter(dict.fromkeys(child.parents, below[child.id] + 1))
        people = [
            replace(x, phenotypes=(None, x.phenotypes[1], None))
            if below[x.id] >= generations
            else x
            for x in family.people
        ]
        families.append(Family(family.id, people))
    return replace(pedigree, families=families)


def people_file(pedigree):
    """As `makeped` writes a pedigree without loops: with the first child and the next siblings."""
    for family in pedigree.families:
        for i, person in enumerate(family.people):
            later = family.people[i + 1 :]
            links = [
                next((x.id for x in family.people if person.id in x.parents), 0),
                next((x.id for x in later if x.father and x.father == person.father), 0),
                next((x.id for x in later if x.mother and x.mother == person.mother), 0),
            ]
            fields = [family.id, person.id, *(person.parents or (0, 0)), *links]
            fields += [1 if person.sex == "male" else 2, int(i == 0)]
            for locus, seen in zip(pedigree.loci, person.phenotypes, strict=True):
                if isinstance(locus, Disease):
                    fields.append(0 if seen is None else 1 + seen.affected)
                else:
                    fields += seen or (0, 0)
            yield fields


def locus_file(pedigree):
    """All but the last line, which says how `mlink` steps a fraction."""
    yield from ([len(pedigree.loci), 0, 0, 5], [0, 0.0, 0.0, 0], range(1, len(pedigree.loci) + 1))
    for locus in pedigree.loci:
        yield [1 if isinstance(locus, Disease) else 3, len(locus.frequencies)]
        yield locus.frequencies
        if isinstance(locus, Disease):
            yield from ([1], *locus.penetrances)
    yield from ([0, 0], pedigree.thetas)


def write(folder, pedigree, step=1.0, last=0.5):
    """The files, with the first fraction stepped up to `last`: by default not at all."""
    loci = [*locus_file(pedigree), [1, step, last]]
    for name, lines in ("pedfile.dat", people_file(pedigree)), ("datafile.dat", loci):
        (folder / name).write_text("".join(" ".join(map(str, line)) + "\n" for line in lines))


def fastlink(folder):
    """Seconds, and ln L on each map that `mlink` tried: its own baseline comes first."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    for program in "unknown", "mlink":
        subprocess.run(program, cwd=folder, input=b"", capture_output=True, check=True, timeout=60)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    totals = re.findall(r"TOTALS +(\S+)", (folder / "outfile.dat").read_text())
    return sum(after[:2]) - sum(before[:2]), [float(total) for total in totals]


def fastlink_lod(folder, pedigree):
    """Against our baseline: the disease unlinked, and the markers as far apart as before."""
    names, thetas = pedigree.locus_names, pedigree.thetas
    write(folder, pedigree)
    linked = fastlink(folder)[1][-1]
    order = [names[1], names[0], *names[2:]]
    write(folder, pedigree.select(order, [0.5, across(thetas[:2]), *thetas[2:]]))
    return (linked - fastlink(folder)[1][-1]) / np.log(10)


def curve(pedigree):
    return linkage.lod_curve(pedigree).lods


def report(pedigree):
    return Analysis(pedigree, None, "joint").lod


def timed(job, folder):
    """Seconds, the answer, and the process's peak megabytes."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("pgmlearn") else ():
            if hasattr(value, "cache_clear"):
                value.cache_clear()
    started = time.process_time()
    answer = job(pgm.read_pedigree(folder / "pedfile.dat", folder / "datafile.dat"))
    seconds = time.process_time() - started
    return seconds, answer, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def race(folder, pedigree):
    write(folder, pedigree.with_thetas([0, 0.1, *pedigree.thetas[2:]]), step=0.01, last=0.105)
    runs = [(timed(curve, folder), fastlink(folder)) for _ in range(3)]
    we, they = (min(run[side][0] for run in runs) for side in (0, 1))
    (_, lods, _), (_, logs) = runs[0]
    assert len(logs) == 1 + len(lods) == 12
    for k in 1, 4, 9:
        moved = pedigree.with_thetas(linkage.Slide(pedigree).map(k / 100))
        np.testing.assert_allclose(lods[k], fastlink_lod(folder, moved), atol=1e-5)
    return f"{1000 * we:7.1f} ms, FASTLINK {1000 * they:7.1f} ms, {they / we:.2f}x"


def alone(folder, pedigree):
    write(folder, pedigree)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        seconds, _, megabytes = pool.apply(timed, (report, folder))
    return f"{seconds:6.2f} s, {megabytes:.0f} MB"


STUDIES = {
    "large_pedigree": lambda: copies("large_pedigree", 1),
    "large_untyped": lambda: copies("large_untyped", 1),
    "30 copies of untyped_people": lambda: copies("untyped_people", 30),
    "30 families of about 14, 30% untyped": lambda: study(30, 3, [4, 3], 0.3, seed=1),
    "50 nuclear families, 10% untyped": lambda: study(50, 1, [4, 4], 0.1, seed=2),
    "1 family of about 90, 30% untyped": lambda: study(1, 20, [5, 5], 0.3, seed=3),
    "10 families of about 19, 8 alleles": lambda: study(10, 4, [8, 8], 0.3, seed=4),
    "10 families of about 14, 3 markers": lambda: study(10, 3, [4, 4, 3], 0.2, seed=5),
    "40 families of about 24, 20% untyped": lambda: study(40, 5, [4, 4], 0.2, seed=12),
    "5 families of about 27, 60% untyped": lambda: study(5, 6, [5, 5], 0.6, seed=16),
    "30 nuclear families, parents untyped": lambda: with_untyped_elders(
        study(30, 1, [5, 5], 0, seed=19), generations=1
    ),
    "8 families, grandparents untyped": lambda: with_untyped_elders(
        study(8, 5, [6, 5], 0.1, seed=17), generations=2
    ),
}

if __name__ == "__main__":
    measure = alone if "--report" in sys.argv else race
    for name, make in STUDIES.items():
        with tempfile.TemporaryDirectory() as folder:
            print(f"{name:<38} {measure(Path(folder), make())}", flush=True)
