import pytest

import pgmlearn as pgm
from pgmlearn.errors import TooLargeError
from pgmlearn.pedigree import Disease, Genotype, Marker, Status

PEOPLE = """\
1 1 0 0 1 2 1 2 1 2
1 2 0 0 2 1 3 3 3 3
1 3 1 2 1 2 1 3 1 3
1 4 1 2 2 0 2 3 0 0
"""
LOCI = """\
3 0 0 5 << loci, risk locus, sex-linked, program
0 0.0 0.0 0
2 1 3
1 2 # Disease
0.999 0.001
1
0.0 1.0 1.0
3 4 # Marker1
0.4 0.3 0.2 0.1
3 3 # Marker3
0.5 0.3 0.2
0 0
0.03 0.07
1 0.1 0.45
"""


@pytest.fixture
def read(tmp_path):
    def read(people=PEOPLE, loci=LOCI, encoding="utf-8"):
        (tmp_path / "a.ped").write_bytes(people.encode(encoding))
        (tmp_path / "a.dat").write_bytes(loci.encode(encoding))
        return pgm.read_pedigree(tmp_path / "a.ped", tmp_path / "a.dat")

    return read


def with_line(text, number, line):
    lines = text.splitlines()
    lines[number - 1] = line
    return "\n".join(lines)


def test_columns_follow_the_locus_file_and_are_stored_in_map_order(read):
    pedigree = read()
    assert pedigree.loci == (
        Marker("Marker1", (0.4, 0.3, 0.2, 0.1)),
        Disease("Disease", (0.999, 0.001), ((0, 1, 1),)),
        Marker("Marker3", (0.5, 0.3, 0.2)),
    )
    assert pedigree.thetas == (0.03, 0.07)
    family = pedigree.family()
    assert family[1].phenotypes == (Genotype(1, 2), Status(True), Genotype(1, 2))
    assert family[4].phenotypes == (Genotype(2, 3), None, None)
    assert (family[4].parents, family[4].sex) == (("1", "2"), "female")


def test_the_map_order_lists_loci_from_the_left(read):
    assert read(loci=with_line(LOCI, 3, "2 3 1")).locus_names == ("Marker1", "Marker3", "Disease")


@pytest.mark.parametrize(
    "people",
    [
        PEOPLE.replace("\n", "\r\n\r\n"),
        PEOPLE.replace(" ", "\t"),
        PEOPLE.replace(" ", ","),
        PEOPLE.replace(" ", ";") + ";;;;;;;;;\n",
        "#FID IID PAT MAT SEX\n" + PEOPLE,
        "family person father mother sex status a b c d\n" + PEOPLE,
        with_line(PEOPLE, 4, "1 4 1 2 2 -9 2 3 0 0  # not examined"),
        with_line(PEOPLE, 4, "1 4 1 2 F x 2/3 x/x"),
    ],
)
def test_other_ways_to_write_the_same_people(read, people):
    assert read(people) == read()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_on_windows(read, encoding):
    assert read(encoding=encoding) == read()


@pytest.mark.parametrize(
    "loci",
    [
        with_line(LOCI, 9, "0.4 0.3\n0.2 0.1 gene frequencies"),
        with_line(LOCI, 9, ".4 .3 2e-1 1E-1<<frequencies"),
        with_line(with_line(LOCI, 1, "3 1 0 5"), 7, "0 1 1\n2 << risk allele"),
        with_line(LOCI, 14, ""),
        with_line(LOCI, 8, "3 4 << numbered alleles #Marker1#"),
        with_line(LOCI, 8, "3 4 # Marker1    a microsatellite"),
    ],
)
def test_other_ways_to_write_the_same_loci(read, loci):
    assert read(loci=loci) == read()


def test_rounded_frequencies_are_rescaled(read):
    marker = read(loci=with_line(LOCI, 11, "0.33 0.33 0.33")).loci[2]
    assert marker.frequencies == pytest.approx([1 / 3] * 3)


def test_ids_belong_to_their_family_and_lines_come_in_any_order(read):
    second = [f"B{line[1:]}" for line in reversed(PEOPLE.splitlines())]
    mixed = [line for pair in zip(PEOPLE.splitlines(), second, strict=True) for line in pair]
    first, other = read("\n".join(mixed)).families
    assert (first.id, other.id) == ("1", "B")
    assert first.people == other.people[::-1]


@pytest.mark.parametrize(
    ("number", "line", "message"),
    [
        (3, "1 3 1 0 1 2 1 3 1 3", "only one parent.*Add the mother"),
        (3, "1 3 1 9 1 2 1 3 1 3", "mother, 9, is not in the family"),
        (3, "1 3 1 1 1 2 1 3 1 3", "both father and mother"),
        (3, "1 3 2 1 1 2 1 3 1 3", "father, 2, is recorded as female"),
        (4, "1 3 1 2 1 2 1 3 1 3", "used twice"),
        (1, "1 1 3 2 1 2 1 2 1 2", "own ancestor"),
        (3, "1 0 1 2 1 2 1 3 1 3", "id cannot be 0"),
        (3, "1 3 1 2 3 2 1 3 1 3", "sex is '3'"),
        (3, "1 3 1 2 1 3 1 3 1 3", "status at Disease is 3.* not in map order"),
        (3, "1 3 1 2 1 2 1 0 1 3", r"Marker1 is half typed \(1 0\)"),
        (3, "1 3 1 2 1 2 1 3 1 4", "Marker3 is 1/4, but its alleles are 1 to 3"),
        (3, "1 3 1 2 1 2 A G 1 3", "Marker1 allele 1 is 'A'"),
        (3, "1\t3\t1\t2\t1\t\t1\t3\t1\t3", "9 fields.*calls for 10"),
        (1, "1 1 0 0 3 0 0 1 1 2 1 2 1 2 Ped: 1 Per: 1", "makeped"),
    ],
)
def test_a_faulty_person_is_refused_with_the_line(read, number, line, message):
    with pytest.raises(pgm.PgmError, match=rf"a\.ped, line {number}: .*{message}"):
        read(with_line(PEOPLE, number, line))


def test_a_liability_class_must_exist(read):
    loci = with_line(LOCI, 6, "2\n0 0.5 0.5")
    assert read("1 1 0 0 1 2 2 1 2 1 2", loci).family()[1].phenotypes[1] == Status(True, 2)
    with pytest.raises(pgm.PgmError, match=r"line 1: .*class at Disease is 0"):
        read("1 1 0 0 1 2 0 1 2 1 2", loci)


def test_statuses_coded_zero_and_one_are_not_read_as_nobody_affected(read):
    with pytest.raises(pgm.PgmError, match=r"nobody is affected.*coded 0/1"):
        read("1 1 0 0 1 1 1 2 1 2\n1 2 0 0 2 0 3 3 3 3\n1 3 1 2 1 1 1 3 1 3")


@pytest.mark.parametrize(
    ("number", "line", "message"),
    [
        (1, "3 0 1 5", "sex-linked"),
        (1, "A disease", "Merlin"),
        (1, "1 rs123 0.5 10583", "PLINK"),
        (1, "1 1 0 0 1 2 1 2 1 2", "pedigree first"),
        (2, "1 0.001 0.001 0", "mutation"),
        (2, "0 0 0 1", "haplotype frequencies"),
        (3, "1 1 3", "each of the loci 1 to 3 once"),
        (4, "1 3 # Disease", "affection locus with 3 alleles"),
        (4, "0 2", "quantitative"),
        (8, "2 4", "binary factors"),
        (5, "0,999 0,001", "expected 2 numbers"),
        (5, "0.99 0.001", "sum to 0.991"),
        (7, "0 100 100", "penetrances"),
        (9, "0.4 0.3 0.1 0.1", "sum to 0.9"),
        (9, "0.4 0.3 0.3 << frequencies", "expected 4 numbers"),
        (9, "1.2 -0.2 0 0", "must be probabilities"),
        (10, "3 3 # Marker1", "both called 'Marker1'"),
        (12, "1 0", "sex-specific"),
        (12, "0 1", "interference"),
        (13, "3 7", "0 to 0.5, not 3"),
        (13, "0.03", "expected 2 numbers"),
    ],
)
def test_a_faulty_locus_file_is_refused_with_the_line(read, number, line, message):
    with pytest.raises(pgm.PgmError, match=rf"a\.dat, line {number}: .*({message})"):
        read(loci=with_line(LOCI, number, line))


def test_empty_and_cut_off_files(read):
    with pytest.raises(pgm.PgmError, match="lists nobody"):
        read(people="\n")
    with pytest.raises(pgm.PgmError, match="empty"):
        read(loci="")
    with pytest.raises(pgm.PgmError, match="ends before the allele frequencies of Marker1"):
        read(loci="\n".join(LOCI.splitlines()[:8]))


def test_too_many_alleles(read):
    with pytest.raises(TooLargeError, match="limit is 100"):
        read(loci=with_line(LOCI, 8, "3 1000000000"))


def test_an_unknown_bundled_name_suggests_the_nearest():
    with pytest.raises(pgm.PgmError, match="Did you mean 'cousin_marriage'"):
        pgm.load_pedigree("cousins_marriage")


LOOP = """\
fam gf 0 0 1 2 1 2 1 2
fam gm 0 0 2 1 3 3 3 3
fam son gf gm 1 2 1 3 1 3
fam dau gf gm 2 0 2 3 0 0
fam kid son dau 1 2 1 2 0 0
"""
MADE = """\
1 1 0 0 3 0 0 1 {first} 2 1 2 1 2  Ped: fam  Per: gf
1 2 0 0 3 0 0 2 0 1 3 3 3 3  Ped: fam  Per: gm
1 3 1 2 0 4 4 1 {son} 2 1 3 1 3  Ped: fam  Per: son
1 4 1 2 5 0 0 2 0 0 2 3 0 0  Ped: fam  Per: dau
1 5 6 4 0 0 0 1 0 2 1 2 0 0  Ped: fam  Per: kid
1 6 0 0 5 0 0 1 2 2 1 3 1 3  Ped: fam  Per: son
"""


@pytest.mark.parametrize(("first", "son"), [(1, 2), (0, 1)])
def test_a_file_from_makeped_has_its_loop_closed_again(read, first, son):
    made = MADE.format(first=first, son=son)
    assert read(made) == read(LOOP)
    bare = read("\n".join(line.partition("Ped:")[0] for line in made.splitlines()))
    assert bare.families[0]["5"].parents == ("3", "4")


def test_a_loop_that_is_broken_wrongly_is_refused(read):
    with pytest.raises(pgm.PgmError, match="line 6: loop 2 of family 1"):
        read(MADE.format(first=0, son=0))


def test_two_more_markers_are_not_taken_for_makeped(read):
    with pytest.raises(pgm.PgmError, match="14 fields"):
        read(PEOPLE.replace("\n", " 1 2 1 2\n"))
