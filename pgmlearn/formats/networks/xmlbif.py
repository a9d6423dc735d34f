"""XMLBIF 0.3: the same content as BIF, as XML."""

import re
from collections.abc import Iterator

from pgmlearn.errors import PgmError
from pgmlearn.formats.networks.draft import VERBATIM, Draft, needs_verbatim
from pgmlearn.formats.networks.xml_tree import line_of, only, parse_xml, text_of
from pgmlearn.model.network import BayesianNetwork

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})


def parse_xmlbif(text: str, source: str = "the text") -> BayesianNetwork:
    """The network that an XMLBIF 0.3 text describes. `source` names it in messages."""
    draft = Draft(source)
    root = parse_xml(text, draft)
    if root.tag != "BIF":
        raise PgmError(f"{source} is XML, but not XMLBIF: it starts with <{root.tag}>, not <BIF>.")
    # Earlier versions order a table's numbers differently.
    if (version := root.get("VERSION", "0.3")) != "0.3":
        message = f"this is XMLBIF {version}; only version 0.3 can be read."
        raise draft.refusal(line_of(root), message)
    network = only(root, "NETWORK", draft)
    draft.name = next(map(text_of, network.findall("NAME")), draft.name)
    draft.verbatim = VERBATIM in map(text_of, network.findall("PROPERTY"))
    for variable in network.findall("VARIABLE"):
        name = text_of(only(variable, "NAME", draft))
        if (kind := variable.get("TYPE", "nature").lower()) in ("decision", "utility"):
            message = f"{name} is a {kind} node; a Bayesian network has only chance nodes."
            raise draft.refusal(line_of(variable), message)
        draft.add_variable(name, list(map(text_of, variable.findall("OUTCOME"))), line_of(variable))
    for definition in network.findall("DEFINITION"):
        parents = list(map(text_of, definition.findall("GIVEN")))
        child = text_of(only(definition, "FOR", draft))
        family = draft.add_family(child, parents, line_of(definition))
        table = only(definition, "TABLE", draft)
        draft.fill(family, text_of(table), line_of(table))
    return draft.finish()


def format_xmlbif(network: BayesianNetwork) -> Iterator[str]:
    """The lines of an XMLBIF 0.3 file."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3">\n<NETWORK>\n'
    yield _element("NAME", network.name)
    if needs_verbatim(network):
        yield _element("PROPERTY", VERBATIM)
    for name in network.variables:
        yield '  <VARIABLE TYPE="nature">\n  ' + _element("NAME", name)
        yield from ("  " + _element("OUTCOME", state) for state in network.states(name))
        yield "  </VARIABLE>\n"
    for name in network.variables:
        yield "  <DEFINITION>\n  " + _element("FOR", name)
        yield from ("  " + _element("GIVEN", parent) for parent in network.parents(name))
        yield "    <TABLE>\n"
        for row in network.cpd(name).reshape(-1, len(network.states(name))):
            yield f"      {' '.join(map(repr, row.tolist()))}\n"
        yield "    </TABLE>\n  </DEFINITION>\n"
    yield "</NETWORK>\n</BIF>\n"


def _element(tag: str, text: str) -> str:
    if NOT_XML.search(text):
        raise PgmError(f"XML cannot hold the control character in {text!r}. Write a .bif file.")
    space = "" if text == text.strip() else ' xml:space="preserve"'
    return f"  <{tag}{space}>{text.translate(ESCAPES)}</{tag}>\n"
