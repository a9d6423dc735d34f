"""`pgmlearn structure`: learn a graph and its tables from a table of cases."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from pgmlearn.cli import gaussian
from pgmlearn.cli.options import (
    COUNT,
    FILE,
    check_output,
    network_output,
    seed_option,
    table_options,
)
from pgmlearn.errors import PgmError
from pgmlearn.model.dag import DAG

SCORE_NAMES = {"sparse": "Sparse qNML", "qnml": "qNML", "bic": "BIC", "bdeu": "BDeu"}
METHODS = {"hill-climb": "hill climbing", "exact": "exact search", "pc": "the PC algorithm"}
# With more variables than this, the sparse score found graphs as near with fewer restarts.
MANY_VARIABLES = 40
FEWER_RESTARTS = 50
ONLY_FOR = {
    "score": ["hill-climb", "exact"],
    "max_parents": ["hill-climb", "exact"],
    "restarts": ["hill-climb"],
    "significance": ["pc"],
    "max_given": ["pc"],
}


@click.command("structure")
@click.argument("data", type=FILE)
@network_output
@click.option(
    "--method",
    type=click.Choice(list(METHODS), case_sensitive=False),
    default="hill-climb",
    show_default=True,
    help="exact finds the best score of all, on up to 20 variables. pc tests independences.",
)
@click.option(
    "--score",
    type=click.Choice(list(SCORE_NAMES), case_sensitive=False),
    help="What the search maximises. By default sparse, which finds the nearest graphs; "
    "with gaps or numeric columns, bic.",
)
@click.option(
    "--ess",
    metavar="A",
    type=click.FloatRange(min=0),
    default=1.0,
    show_default=True,
    help="Strength of the BDeu prior, in the tables and in the bdeu score.",
)
@click.option("--max-parents", metavar="K", type=COUNT, help="Most parents for any variable.")
@click.option(
    "--require", nargs=2, metavar="FROM TO", multiple=True, help="An arc to include. Repeatable."
)
@click.option(
    "--forbid", nargs=2, metavar="FROM TO", multiple=True, help="An arc to rule out. Repeatable."
)
@click.option("--restarts", metavar="N", type=COUNT, help="0 is plain greedy search.")
@click.option(
    "--significance",
    metavar="P",
    type=float,
    default=0.01,
    show_default=True,
    help="For pc: a p-value above this removes an edge.",
)
@click.option(
    "--max-given", metavar="K", type=COUNT, help="For pc: most variables given in a test."
)
@seed_option
@table_options
@gaussian.numeric_option
def command(
    data: Path,
    output: Path,
    method: str,
    score: str | None,
    ess: float,
    max_parents: int | None,
    require: tuple[tuple[str, str], ...],
    forbid: tuple[tuple[str, str], ...],
    restarts: int | None,
    significance: float,
    max_given: int | None,
    seed: int,
    **table: Any,
) -> None:
    """Learn a network's arcs and tables from DATA, a CSV, TSV or xlsx file.

    Cases with gaps are all used, by structural EM. The same command gives the same file.
    Numeric columns give a Gaussian network, which is written as .json.
    """
    from pgmlearn import learn
    from pgmlearn.formats import read_table, write_network
    from pgmlearn.model.dataset import Dataset
    from pgmlearn.model.measurements import Measurements
    from pgmlearn.wording import counted

    _check_options(method)
    gaussian.check_either_path(output)
    check_output(output, data)
    reading = read_table(data, **table)
    click.echo("\n".join(reading.report()))
    complete = isinstance(reading.data, Dataset) and not reading.data.n_missing
    score = score or ("sparse" if complete else "bic")
    if restarts is None and score == "sparse" and complete:
        restarts = default_restarts(len(reading.data.variables))
    rules: dict[str, Any] = {"max_parents": max_parents, "required": require, "forbidden": forbid}

    def describe(dag: DAG, method: str, pattern: learn.CPDAG | None = None) -> None:
        click.echo(f"Found {counted(len(dag.arcs), 'arc')} by {method}{':' if dag.arcs else '.'}")
        for x in filter(dag.parents, dag.variables):
            click.echo(f"  {', '.join(dag.parents(x))} -> {x}")
        own = learn.cpdag(dag, known=[*require, *((x, u) for u, x in forbid)])
        if pattern not in (None, own):
            click.echo("The tests contradict each other, so no graph agrees with them all.")
        if either := (pattern or own).undirected:
            click.echo(f"The data do not settle the direction of {counted(len(either), 'arc')}.")

    def search(cases: Dataset | Measurements, ess: float | None) -> DAG:
        """Find a graph in complete data, and describe it."""
        if method == "hill-climb":
            dag = learn.hill_climb(cases, score, ess=ess, restarts=restarts, rng=seed, **rules)
        elif method == "exact":
            dag = learn.exact_search(cases, score, ess=ess, **rules)
        else:
            pattern = learn.pc(
                cases, significance, max_given=max_given, required=require, forbidden=forbid
            )
            dag = pattern.member(cases.domain)
            describe(dag, METHODS[method], pattern)
            return dag
        describe(dag, METHODS[method])
        return dag

    if isinstance(cases := reading.data, Measurements):
        gaussian.check_request(output, "ess")
        dag = search(cases, None)
        click.echo(f"Gaussian BIC score: {learn.score(dag, cases):,.2f}.")
        return gaussian.save(learn.fit_gaussian(dag, cases), output)

    gaussian.check_discrete_path(output)
    if gaps := cases.n_missing > 0:
        if method != "hill-climb":
            raise PgmError(
                f"--method {method} needs complete data, and these have "
                f"{counted(cases.n_missing, 'gap')}. Without it, structural EM uses them all."
            )
        fit = learn.structural_em(cases, score, ess=ess, restarts=restarts, rng=seed, **rules)
        network, value = fit.model, fit.trace[-1]
        describe(network.dag, "structural EM, since there are gaps")
        if not fit.converged:
            click.echo("The score was still rising when the rounds ran out.")
    else:
        network = learn.fit_bayes(search(cases, ess), cases, ess)
        value = learn.score(network, cases, score, ess=ess)
    write_network(network, output)
    approximate = " (Cheeseman-Stutz approximation)" if gaps and score == "bdeu" else ""
    click.echo(f"{SCORE_NAMES[score]} score{approximate}: {value:,.2f}.")
    prior = f"a BDeu prior of strength {ess:g}" if ess else "no prior"
    click.echo(f"Wrote {output}, with tables fitted {'by EM ' if gaps else ''}under {prior}.")


def default_restarts(variables: int) -> int | None:
    """How often the default search restarts. None is as often as `hill_climb` does."""
    return FEWER_RESTARTS if variables > MANY_VARIABLES else None


def _check_options(method: str) -> None:
    """Refuse an option that this method would ignore."""
    context = click.get_current_context()
    for name, methods in ONLY_FOR.items():
        if method not in methods and context.get_parameter_source(name) != ParameterSource.DEFAULT:
            option = name.replace("_", "-")
            raise PgmError(f"--{option} is for --method {' or '.join(methods)}, not {method}.")
