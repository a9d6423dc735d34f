"""`pgmlearn sample`: draw cases from a network into a table."""

import secrets
from pathlib import Path

import click
import numpy as np

import pgmlearn as pgm
from pgmlearn.cli.options import COUNT, FILE, check_output, network_file
from pgmlearn.formats.tables.writing import check_writable
from pgmlearn.wording import counted


@click.command("sample")
@click.argument("network")
@click.option("-n", "--cases", type=click.IntRange(min=1), required=True, help="How many cases.")
@click.option(
    "--missing",
    type=float,
    metavar="FRACTION",
    default=0.0,
    help="Hide each cell with this probability.",
)
@click.option(
    "--hidden", metavar="NAME", multiple=True, help="Leave out this variable's column. Repeatable."
)
@click.option("--seed", type=COUNT, help="Give the same cases on every run.")
@click.option("-o", "--output", type=FILE, required=True, help="A .csv, .tsv or .xlsx file.")
def command(
    network: str,
    cases: int,
    missing: float,
    hidden: tuple[str, ...],
    seed: int | None,
    output: Path,
) -> None:
    """Draw cases from a network.

    NETWORK is a BIF, XMLBIF, .net, .xdsl or UAI file, or one of alarm, asia, burglary and sachs.
    """
    path = network_file(network)
    check_output(output, path)
    model = pgm.load_network(network) if path is None else pgm.read_network(path)
    left_out = set(map(model.index, hidden))
    shown = [name for j, name in enumerate(model.variables) if j not in left_out]
    check_writable(output, cases, len(model.variables))

    seed = secrets.randbelow(1_000_000) if seed is None else seed
    rng = np.random.default_rng(seed)
    data = pgm.hide(pgm.sample(model, cases, rng), missing, rng=rng).select(shown)
    pgm.write_data(data, output)
    gaps = f", with {counted(data.n_missing, 'missing cell')}," if data.n_missing else ""
    size = f"{counted(cases, 'case')} of {counted(len(shown), 'variable')}"
    click.echo(f"Wrote {size}{gaps} to {output} (seed {seed}).")
