"""What the command-line programs share: quick start-up, and refusals without a traceback."""

import errno
import io
import sys
from importlib import import_module
from typing import Any

import click

from pgmlearn.errors import PgmError


class Commands(click.Group):
    """A program's commands, which its help lists in the order given."""

    def __init__(self, name: str, commands: list[click.Command], help: str) -> None:
        settings = {"help_option_names": ["-h", "--help"]}
        super().__init__(name, commands, help=help, context_settings=settings)
        click.version_option(package_name="pgmlearn")(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def main(self, *arguments: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):  # a redirected one may lack ✓, or a name's letters
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PgmError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise  # click ends quietly
            place = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{place}{error.strerror or error}.") from None


class LazyCommands(Commands):
    """Its commands are the functions named `command` in one module each.

    Those modules import heavy libraries inside the command, so that `--help` answers at once.
    """

    def __init__(self, name: str, package: str, modules: list[str], help: str) -> None:
        super().__init__(name, [], help)
        self.package, self.modules = package, modules

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self.modules

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.modules:
            return None
        return import_module(f"{self.package}.{cmd_name}").command
