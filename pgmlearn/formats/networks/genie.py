"""GeNIe's .xdsl files."""

from xml.etree.ElementTree import Element

import numpy as np

from pgmlearn.formats.networks.draft import Draft, DraftTable
from pgmlearn.formats.networks.xml_tree import line_of, only, parse_xml, text_of
from pgmlearn.model.network import BayesianNetwork


def parse_genie(text: str, source: str = "the text") -> BayesianNetwork:
    """The network of an .xdsl text. Nodes and states go by their ids, not their captions."""
    draft = Draft(source)
    root = parse_xml(text, draft)
    draft.name = root.get("ID", draft.name)
    if (dynamic := root.find("DYNAMIC")) is not None:
        raise draft.refusal(line_of(dynamic), "this network is dynamic. Unroll it in GeNIe first.")
    nodes = only(root, "NODES", draft)
    for node in nodes:
        name = node.get("ID", "")
        if node.tag not in ("CPT", "DETERMINISTIC"):
            message = f"{name} is a {node.tag.lower()} node. Make it a general chance node."
            raise draft.refusal(line_of(node), message)
        draft.add_variable(name, _states(node), line_of(node))
    for node in nodes:
        name, parents = node.get("ID", ""), node.findtext("PARENTS", "").split()
        family = draft.add_family(name, parents, line_of(node))
        if node.tag == "CPT":
            table = only(node, "PROBABILITIES", draft)
            draft.fill(family, text_of(table), line_of(table))
        else:
            _fill_certain(family, node, draft)
    return draft.finish()


def _states(node: Element) -> list[str]:
    return [state.get("ID", "") for state in node.findall("STATE")]


def _fill_certain(family: DraftTable, node: Element, draft: Draft) -> None:
    """A deterministic node lists the state that it takes in each row."""
    listed = only(node, "RESULTINGSTATES", draft)
    codes = {state: code for code, state in enumerate(_states(node))}
    results, rows = text_of(listed).split(maxsplit=family.lines.size), family.lines.size
    if len(results) != rows or not codes.keys() >= set(results):
        message = f"{family.child} needs one of its states for each of its {rows:,} rows."
        raise draft.refusal(line_of(listed), message)
    family.table.reshape(rows, -1)[np.arange(rows), [codes[x] for x in results]] = 1
    family.lines[...] = line_of(listed)
