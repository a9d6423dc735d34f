import pytest
from hypothesis import given
from hypothesis import strategies as st

import pgmlearn as pgm
from pgmlearn.formats import read_arcs
from pgmlearn.formats.networks.arcs import parse_arcs

GRAPH = {"Soil": set(), "Rain": set(), "Crop": {"Soil", "Rain"}, "Profit": {"Crop"}}


def as_sets(parents):
    return {child: set(names) for child, names in parents.items()}


@pytest.mark.parametrize(
    "text",
    [
        "Soil -> Crop\nRain -> Crop\nCrop -> Profit\n",
        "# my farm\n\nSoil->Crop   # obviously\n  Rain --> Crop\nCrop => Profit",
        "Soil, Rain → Crop → Profit",
        "Profit <- Crop <- Soil, Rain",
        "Soil -> Crop <- Rain; Crop –> Profit;",
        "Soil -> Crop, Rain -> Crop, Crop -> Profit",
        "Soil -> Crop,\nRain -> Crop,\nCrop -> Profit",
        "- Soil -> Crop\n- Rain -> Crop\n* Crop -> Profit",
        "1. Soil -> Crop\n2. Rain -> Crop\n3) Crop -> Profit",
        "from,to\nSoil,Crop\nRain,Crop\nCrop,Profit",
        '"from","to"\n"Soil","Crop"\n"Rain","Crop"\n"Crop","Profit"',
        '"","from","to"\n"1","Soil","Crop"\n"2","Rain","Crop"\n"3","Crop","Profit"',
        ",source,target\n0,Soil,Crop\n1,Rain,Crop\n2,Crop,Profit",
        "digraph { /* a\n draft -> x */ Soil -> Crop; Rain -> Crop /* wet */\n Crop -> Profit }",
        "Child;Parent\nCrop;Soil\nCrop;Rain\nProfit;Crop",
        "Soil\tCrop\nRain Crop\n(Crop, Profit)",
        "[('Soil', 'Crop'), ('Rain', 'Crop'),\n ('Crop', 'Profit')]",
        'arcs = [\n  ("Soil", "Crop"),\n  ("Rain", "Crop"),\n  ("Crop", "Profit"),\n]',
        '[["Soil", "Crop"], ["Rain", "Crop"], ["Crop", "Profit"]]',
        "[Soil][Rain][Crop|Soil:Rain][Profit|Crop]",
        'digraph G {\n rankdir=LR; node [shape=box];\n {Soil Rain} -> Crop [label="a"];\n'
        ' "Crop" -> Profit // money\n}',
    ],
)
def test_arcs_as_people_type_them(text):
    assert as_sets(parse_arcs(text)) == GRAPH


def test_a_name_alone_is_a_variable_with_no_arcs():
    assert parse_arcs("Blood type\nMother's age -> Child's weight") == {
        "Blood type": (),
        "Mother's age": (),
        "Child's weight": ("Mother's age",),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A -> B\nB -> C\nC -> A", "line 3: the arcs form a cycle"),
        ("A -> A", "line 1: the arcs form a cycle, A -> A"),
        ("A -> B\nB -- C", "line 2: an arc needs one direction"),
        ("A <-> B", "line 1: an arc needs one direction"),
        ("A -> B\nB ->", "line 2: an arrow needs a name on each side"),
        ("A -> B, C, D -> E", "line 1: it is not clear"),
        ("A,B,C\n1,2,3", "line 1: this is not an arc"),
        ("# nothing", "has no arcs"),
        (
            ", ".join(f"X{i}" for i in range(31)) + " -> Y",
            "Y has more parents than the limit of 30",
        ),
    ],
)
def test_what_is_not_a_graph_is_refused(text, message):
    with pytest.raises(pgm.PgmError, match=message):
        parse_arcs(text)


NAME = st.text(st.sampled_from("ab é#/,;-><'{}[]"), min_size=1, max_size=5)


@given(st.lists(NAME, min_size=2, max_size=5, unique=True), st.sampled_from(["->", ","]))
def test_a_quoted_name_can_hold_any_punctuation(names, mark):
    *parents, child = names
    text = "\n".join(f'"{parent}" {mark} "{child}"' for parent in parents)
    assert parse_arcs(text) == dict.fromkeys(parents, ()) | {child: tuple(parents)}


@given(st.text(st.sampled_from("AB \n->,;<[]|:(){}\"'#"), max_size=25))
def test_any_text_gives_a_graph_or_a_refusal(text):
    try:
        parents = parse_arcs(text, "f")
    except pgm.PgmError as error:
        assert str(error).startswith("f")
    else:
        assert pgm.DAG(dict.fromkeys(parents, ("x",)), parents).variables == tuple(parents)


def test_a_network_file_serves_as_a_list_of_arcs(tmp_path):
    pgm.write_network(pgm.load_network("burglary"), tmp_path / "n.bif")
    assert read_arcs(tmp_path / "n.bif")["Alarm"] == ("Earthquake", "Burglary")
