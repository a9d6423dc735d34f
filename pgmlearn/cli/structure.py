"""`pgmlearn structure`: learn a graph and its tables from a table of cases."""

from pathlib import Path
from typing import Any

import click

import pgmlearn as pgm
from pgmlearn.cli import options
from pgmlearn.cli.options import COUNT, FILE
from pgmlearn.errors import PgmError
from pgmlearn.formats import read_table
from pgmlearn.formats.networks.files import check_network_path
from pgmlearn.wording import counted

SCORE_NAMES = {"sparse": "Sparse qNML", "qnml": "qNML", "bic": "BIC", "bdeu": "BDeu"}
METHODS = {"hill-climb": "hill climbing", "exact": "exact search", "pc": "the PC algorithm"}
# With more variables than this, the sparse score found graphs as near with fewer restarts.
MANY_VARIABLES = 40
FEWER_RESTARTS = 50
ONLY_FOR = {
    "--score": ["hill-climb", "exact"],
    "--max-parents": ["hill-climb", "exact"],
    "--restarts": ["hill-climb"],
    "--significance": ["pc"],
    "--max-given": ["pc"],
}


@click.command("structure")
@click.argument("data", type=FILE)
@options.network_output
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
@options.seed_option
@options.table_options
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
    """Learn a network's arcs and probabilities from a table of cases.

    DATA is a CSV, TSV or xlsx file. Cases with gaps are all used, by structural EM. The same
    command gives the same file. Numeric columns give a Gaussian network, which is written as .json.
    """
    from pgmlearn import learn

    for option in options.typed_options(x for x in ONLY_FOR if method not in ONLY_FOR[x]):
        raise PgmError(f"{option} is for --method {' or '.join(ONLY_FOR[option])}, not {method}.")
    check_network_path(output)
    options.check_output(output, data)
    reading = read_table(data, **table)
    click.echo("\n".join(reading.report()))
    cases, numeric = reading.data, isinstance(reading.data, pgm.Measurements)
    if numeric:
        options.refuse_discrete_options("--ess")
    check_network_path(output, numeric)
    if (gaps := 0 if numeric else cases.n_missing) and method != "hill-climb":
        raise PgmError(
            f"--method {method} needs complete data, and these have "
            f"{counted(gaps, 'gap')}. Without it, structural EM uses them all."
        )
    score = score or ("bic" if numeric or gaps else "sparse")
    if restarts is None and score == "sparse" and not gaps:
        restarts = default_restarts(len(cases.variables))

    arcs: dict[str, Any] = {"required": require, "forbidden": forbid}
    rules: dict[str, Any] = {**arcs, "max_parents": max_parents, "ess": None if numeric else ess}
    how, pattern = METHODS[method], None
    if gaps:
        fit = learn.structural_em(cases, score, restarts=restarts, rng=seed, **rules)
        dag, how = fit.model.dag, "structural EM, since there are gaps"
    elif method == "pc":
        pattern = learn.pc(cases, significance, max_given=max_given, **arcs)
        dag = pattern.member(cases.domain)
    elif method == "exact":
        dag = learn.exact_search(cases, score, **rules)
    else:
        dag = learn.hill_climb(cases, score, restarts=restarts, rng=seed, **rules)

    click.echo(f"Found {counted(len(dag.arcs), 'arc')} by {how}{':' if dag.arcs else '.'}")
    for x in filter(dag.parents, dag.variables):
        click.echo(f"  {', '.join(dag.parents(x))} -> {x}")
    own = learn.cpdag(dag, known=[*require, *((x, u) for u, x in forbid)])
    if pattern not in (None, own):
        click.echo("The tests contradict each other, so no graph agrees with them all.")
    if either := (pattern or own).undirected:
        click.echo(f"The data do not settle the direction of {counted(len(either), 'arc')}.")
    if gaps and not fit.converged:
        click.echo("The score was still rising when the rounds ran out.")

    if numeric:
        click.echo(f"Gaussian BIC score: {learn.score(dag, cases):,.2f}.")
        return options.save_gaussian(learn.fit_gaussian(dag, cases), output)
    value = fit.trace[-1] if gaps else learn.score(dag, cases, score, ess=ess)
    pgm.write_network(fit.model if gaps else learn.fit_bayes(dag, cases, ess), output)
    approximate = " (Cheeseman-Stutz approximation)" if gaps and score == "bdeu" else ""
    click.echo(f"{SCORE_NAMES[score]} score{approximate}: {value:,.2f}.")
    prior = f"a BDeu prior of strength {ess:g}" if ess else "no prior"
    click.echo(f"Wrote {output}, with tables fitted {'by EM ' if gaps else ''}under {prior}.")


def default_restarts(variables: int) -> int | None:
    """How often the default search restarts. None is as often as `hill_climb` does."""
    return FEWER_RESTARTS if variables > MANY_VARIABLES else None
