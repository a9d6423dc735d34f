"""Options, arguments and output that several commands share."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

import pgmlearn as pgm
from pgmlearn.datasets.bundled import network_names
from pgmlearn.errors import PgmError, did_you_mean

Command = TypeVar("Command", bound=Callable[..., Any])

FILE = click.Path(dir_okay=False, path_type=Path)
COUNT = click.IntRange(min=0)

seed_option = click.option(
    "--seed", metavar="S", type=COUNT, default=0, show_default=True, help="For the random starts."
)
network_output = click.option(
    "-o", "--output", type=FILE, required=True, help="A .bif or .xml file; .json if numeric."
)


def table_options(command: Command) -> Command:
    """Add the options that are keyword arguments for `formats.read_table`."""
    repeated = partial(click.option, multiple=True)
    gap = "Text that marks a missing value, besides ? and an empty cell. Repeatable."
    keep = "Use this column even if it looks like an id or a measurement. Repeatable."
    kind = "Take the variables as numbers, for a Gaussian network, or as states."
    options = [
        repeated("--missing", metavar="MARK", help=gap),
        repeated("--keep", metavar="COLUMN", help=keep),
        repeated("--ignore", metavar="COLUMN", help="Leave this column out. Repeatable."),
        click.option("--sheet", metavar="NAME", help="The sheet to read from a workbook."),
        click.option(
            "--numeric/--discrete", default=None, help=f"{kind} By default the data decide."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def network_file(argument: str) -> Path | None:
    """The file that a NETWORK argument names, or None if it names a bundled network."""
    path, names = Path(argument), network_names()
    if argument.lower() in names and not path.is_file():
        return None
    if not path.exists():
        raise PgmError(
            f"There is no file {argument}, and no bundled network of that name "
            f"({', '.join(names)}).{did_you_mean(argument, names)}"
        )
    return path


def check_output(output: Path, *inputs: Path | None) -> None:
    """Refuse, before any work is done, an output that has no folder or is one of the inputs."""
    if not output.parent.is_dir():
        raise PgmError(f"Cannot write {output}: there is no folder {output.parent}.")
    if output.exists() and not output.is_file():
        raise PgmError(f"Cannot write {output}: it is not an ordinary file.")
    if output.exists() and any(path and path.exists() and output.samefile(path) for path in inputs):
        raise PgmError(f"Writing to {output} would replace an input. Choose another name.")


def typed_options(names: Iterable[str]) -> list[str]:
    """Those of these options that the user gave. They are named as in "--max-iter"."""
    source = click.get_current_context().get_parameter_source
    return [x for x in names if source(x[2:].replace("-", "_")) is not ParameterSource.DEFAULT]


def refuse_discrete_options(*names: str) -> None:
    """Refuse any of these options, which a Gaussian network has no use for."""
    for option in typed_options(names):
        raise PgmError(
            f"{option} is for discrete variables, but these are numeric: "
            "they are fitted by maximum likelihood, from complete data. Leave it out."
        )


def save_gaussian(network: pgm.GaussianNetwork, output: Path) -> None:
    """Write the network, and print its equations."""
    pgm.write_gaussian(network, output)
    for x, (intercept, weights, variance) in network.cpds.items():
        terms = zip(weights, network.parents(x), strict=True)
        slopes = "".join(f" {'-' if w < 0 else '+'} {abs(w):.6g} {u}" for w, u in terms)
        click.echo(f"  {x} = {intercept:.6g}{slopes} + noise of variance {variance:.6g}")
    click.echo(f"Wrote {output}.")
