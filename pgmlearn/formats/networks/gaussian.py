"""Linear-Gaussian networks as JSON, in the layout that pgmpy reads and writes.

{"nodes": ["X", "Y"], "arcs": [["X", "Y"]], "cpds": {..., "Y":
    {"coefficients": {"(Intercept)": [3.0], "X": [0.5]}, "variance": [1.0], "parents": ["X"]}}}
"""

import json
from collections.abc import Iterator
from typing import Any

from pgmlearn.errors import PgmError, check_number
from pgmlearn.formats.limits import MAX_VARIABLES
from pgmlearn.model.dag import DAG
from pgmlearn.model.gaussian import GaussianNetwork, LinearGaussian
from pgmlearn.model.measurements import real_domain

INTERCEPT = "(Intercept)"


def format_gaussian(network: GaussianNetwork) -> Iterator[str]:
    """The text of a .json file."""
    if INTERCEPT in network.variables:
        raise PgmError(
            f"The format has its own use for the name {INTERCEPT}. Rename that variable."
        )
    cpds = {}
    for x, (intercept, weights, variance) in network.cpds.items():
        terms = zip((INTERCEPT, *network.parents(x)), (intercept, *weights), strict=True)
        coefficients = {name: [value] for name, value in terms}
        cpds[x] = {
            "coefficients": coefficients,
            "variance": [variance],
            "parents": network.parents(x),
        }
    content = {"nodes": network.variables, "arcs": network.dag.arcs, "cpds": cpds}
    yield json.dumps(content, indent=2, ensure_ascii=False) + "\n"


def parse_gaussian(text: str, name: str) -> GaussianNetwork:
    """The network in the text of the file called `name`."""
    try:
        return _network(json.loads(text))
    except PgmError as error:
        raise type(error)(f"{name}: {error}") from None
    except KeyError as error:
        raise PgmError(f"{name} is not a whole Gaussian network: it lacks {error}.") from None
    except (ValueError, TypeError, RecursionError) as error:
        raise PgmError(f"{name} is not a Gaussian network in JSON: {error}.") from None


def _network(content: Any) -> GaussianNetwork:
    nodes, given = content["nodes"], content["cpds"]
    check_number(len(nodes), MAX_VARIABLES, "variables", "It")
    dag = DAG(real_domain(nodes), {x: given[x]["parents"] for x in given})
    for u, x in sorted(set(dag.arcs) ^ set(map(tuple, content["arcs"]))):
        raise PgmError(f"Its arcs and its lists of parents disagree about {u} -> {x}.")
    cpds = {}
    for x in given:
        terms, [variance] = given[x]["coefficients"], given[x]["variance"]
        for stranger in sorted(set(terms) - {INTERCEPT, *dag.parents(x)}):
            raise PgmError(f"{x} has a coefficient for {stranger}, which is not its parent.")
        intercept, *weights = (
            value for u in (INTERCEPT, *dag.parents(x)) for [value] in [terms[u]]
        )
        cpds[x] = LinearGaussian(intercept, tuple(weights), variance)
    return GaussianNetwork(dag, cpds)
