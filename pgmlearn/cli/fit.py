"""`pgmlearn fit`: learn the tables of a given graph from a file of cases."""

import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np

import pgmlearn as pgm
from pgmlearn.arguments import check_amount
from pgmlearn.cli import options
from pgmlearn.errors import PgmError
from pgmlearn.formats import Reading, read_table
from pgmlearn.formats.networks.arcs import ARROW, parse_arcs
from pgmlearn.formats.networks.draft import add_table_size
from pgmlearn.formats.networks.files import Model, check_network_path, graph_of, read_model
from pgmlearn.wording import counted, listed

DEFAULT_ESS = 10.0
METHODS = {
    "mle": "maximum likelihood",
    "bayes": "the posterior mean",
    "em": "EM",
    "gradient": "gradient ascent",
}


@click.command("fit")
@click.argument("network")
@click.argument("data", type=options.FILE)
@click.option(
    "--method",
    type=click.Choice(list(METHODS), case_sensitive=False),
    help="By default bayes, or em if there are gaps, both with a prior.",
)
@click.option(
    "--ess",
    type=float,
    metavar="A",
    help="The weight of the BDeu prior, in cases. By default 10; "
    "--method em and gradient use no prior without it.",
)
@click.option(
    "--hidden",
    metavar="NAME",
    multiple=True,
    help="A variable that is never observed. With a list of arcs, NAME=3 gives it 3 states "
    "in place of 2. Repeatable.",
)
@options.table_options
@click.option("--warm-start", is_flag=True, help="Start em or gradient from NETWORK's numbers.")
@click.option(
    "--restarts",
    type=options.COUNT,
    help="Further random starts. By default, as many as the data need.",
)
@click.option(
    "--max-iter", type=options.COUNT, default=5000, show_default=True, help="Steps per start."
)
@options.seed_option
@options.network_output
def command(
    network: str,
    data: Path,
    method: str | None,
    ess: float | None,
    hidden: tuple[str, ...],
    warm_start: bool,
    restarts: int | None,
    max_iter: int,
    seed: int,
    output: Path,
    **table: Any,
) -> None:
    """Learn a network's probabilities from a table of cases.

    NETWORK gives the graph: a network file, a bundled name such as alarm, or a list of
    arcs, in a file or typed here ("Soil -> Crop; Rain -> Crop"). With a list of arcs, the states
    come from the data. DATA is a CSV, TSV or xlsx file with a header. Numeric columns give a
    Gaussian network, which is written as .json.
    """
    from pgmlearn import learn

    check_amount("--ess", ess or 0)
    if method == "mle" and ess:
        raise PgmError("--method mle uses no prior. Leave out --ess, or use --method bayes.")
    model, path = _read_model(network)
    check_network_path(output)
    options.check_output(output, path, data)
    known = model if isinstance(model, pgm.BayesianNetwork) else None
    if warm_start and (known is None or method in ("mle", "bayes")):
        raise PgmError("--warm-start is for em and gradient, from a network with probabilities.")

    if isinstance(model, pgm.GaussianNetwork) and table["numeric"] is None:
        table["numeric"] = True
    if table["numeric"]:
        options.refuse_discrete_options("--hidden")
    dag, reading = _read_cases(model, data, hidden, table)
    if isinstance(cases := reading.data, pgm.Measurements):
        options.refuse_discrete_options("--ess", "--warm-start", *["--method"] * (method != "mle"))
        check_network_path(output, numeric=True)
        click.echo("\n".join(reading.report()))
        regressions = learn.fit_gaussian(dag, cases)
        click.echo("Method: maximum likelihood, for a linear-Gaussian network.")
        click.echo(_likelihood_line(regressions.log_likelihood(cases), len(cases)))
        return options.save_gaussian(regressions, output)
    check_network_path(output, numeric=False)
    method, ess = _choose_method(method, ess, reading)
    click.echo("\n".join(reading.report()))
    prior = f"a BDeu prior of equivalent sample size {ess:g}" if ess else "no prior"
    click.echo(f"Method: {METHODS[method]}, with {prior}.")

    named = False  # whether the hidden states have the meaning that NETWORK gave them
    if method in ("mle", "bayes"):
        fitted = learn.fit_bayes(dag, cases, ess)  # at ess 0, the maximum likelihood estimate
    else:
        start = known if warm_start else None
        if start is not None:
            _check_possible(start, reading, data)
        # The report below has the library's caution, so its log need not repeat it.
        logging.getLogger("pgmlearn").addHandler(logging.NullHandler())
        learner = learn.fit_em if method == "em" else learn.fit_gradient
        fit = learner(
            dag, cases, ess or None, start=start, restarts=restarts, max_iter=max_iter, rng=seed
        )
        named = warm_start and fit.starts == 1
        fitted, steps = fit.model, counted(len(fit.trace) - 1, "iteration")
        stopped = f"Not converged: stopped after {steps}. Raise --max-iter to go on."
        if method == "em":
            stopped += " Where EM creeps, --method gradient is often quicker."
        click.echo(f"Converged after {steps}." if fit.converged else stopped)
        if fit.converged and fit.starts > 1:
            found = f"The best maximum was found {fit.times_found} times in {fit.starts} starts."
            click.echo(fit.caution or found)

    click.echo(_likelihood_line(pgm.log_likelihood(fitted, cases), len(cases)))
    for line in (*_unseen_configurations(dag, cases), *_unobserved(dag, cases, named)):
        click.echo(line)
    name = "network" if known is None else known.name
    pgm.write_network(pgm.BayesianNetwork(dag, fitted.cpds, name), output)
    click.echo(f"Wrote {output}.")


def _likelihood_line(total: float, cases: int) -> str:
    return f"Log-likelihood: {total:.4f} ({total / cases:.4f} a case)."


def _read_model(argument: str) -> tuple[Model, Path | None]:
    if ARROW.search(argument) and not os.path.exists(argument):
        return parse_arcs(argument, "The list of arcs"), None
    path = options.network_file(argument)
    return pgm.load_network(argument) if path is None else read_model(path), path


def _read_cases(
    model: Model, data: Path, hidden: tuple[str, ...], table: dict[str, Any]
) -> tuple[pgm.DAG, Reading[Any]]:
    parents = graph_of(model)
    sizes: dict[str, int | None] = {}
    for text in hidden:
        sized = None if text in parents else re.fullmatch(r"(.+)=(\d{1,9})", text)
        sizes |= {sized[1]: int(sized[2])} if sized else {text: None}
    if isinstance(model, pgm.BayesianNetwork) and not table["numeric"]:
        return model.dag, read_table(data, model, hidden=sizes, **table)
    reading = read_table(data, variables=list(parents), hidden=sizes, **table)
    dag, size = pgm.DAG(reading.data.domain, parents), 0
    for name in parents:
        size = add_table_size(size, name, dag.shape(name), f"With the states in {data.name},")
    return dag, reading


def _choose_method(
    method: str | None, ess: float | None, reading: Reading[pgm.Dataset]
) -> tuple[str, float]:
    """The method and the weight of its prior, which is 0 for none."""
    gaps = reading.data.codes == pgm.MISSING
    if method in ("mle", "bayes") and gaps.any():
        m = int(gaps.any(axis=1).argmax())
        name = reading.data.variables[int(gaps[m].argmax())]
        raise PgmError(
            f"--method {method} needs complete data, but there are gaps in "
            f"{counted(int(gaps.any(axis=1).sum()), 'case')}, the first for {name} on "
            f"{reading.unit} {reading.lines[m]}. Leave out --method, or use --method em: "
            "EM learns from every case."
        )
    if ess is None:
        ess = DEFAULT_ESS if method in (None, "bayes") else 0.0
    return method or ("em" if gaps.any() else "bayes" if ess else "mle"), ess


def _check_possible(start: pgm.BayesianNetwork, reading: Reading[pgm.Dataset], data: Path) -> None:
    impossible = reading.lines[pgm.case_log_likelihoods(start, reading.data) == -np.inf]
    if len(impossible):
        raise PgmError(
            f"{data.name}, {reading.unit} {listed(impossible)}: impossible under the network's "
            "numbers, so they cannot be the start. Check the data, or leave out --warm-start."
        )


def _unseen_configurations(dag: pgm.DAG, data: pgm.Dataset, most: int = 10) -> Iterator[str]:
    """Lines that name the rows of the tables for which no case shows the parents' states."""
    lines, total = [], 0
    for name in dag.variables:
        parents, shape = dag.parents(name), dag.shape(name)[:-1]
        codes = data.select(parents).codes
        if not parents or (codes.max(axis=0) == pgm.MISSING).any():
            continue
        seen = np.zeros(shape, bool)
        seen[tuple(codes[codes.min(axis=1) != pgm.MISSING].T)] = True
        if count := seen.size - int(seen.sum()):
            first = dag.describe(parents, np.unravel_index(seen.argmin(), shape))
            lines.append(f"  {name}: {count:,} of {seen.size:,}, such as {first}")
            total += count
    if lines:
        effect = "guessed from incomplete cases, or uniform" if data.n_missing else "uniform"
        yield f"Parent configurations never seen: {total:,}. Their rows are {effect}."
        yield from lines[:most]
    if len(lines) > most:
        yield f"  and others in {counted(len(lines) - most, 'more table')}"


def _unobserved(dag: pgm.DAG, data: pgm.Dataset, named: bool) -> Iterator[str]:
    """Lines that say what the data leave open about variables that they never show."""
    from pgmlearn.learn.parameters.starts import never_observed

    hidden, barren = never_observed(dag, data)
    if barren:
        names = listed(x for x in dag.variables if x in barren)
        yield f"Never observed, nor any descendant: {names}. The data say nothing of such a table."
    if hidden and not named:
        names = listed(x for x in dag.variables if x in hidden)
        yield f"Never observed: {names}. The data cannot say which learned state has which name."
