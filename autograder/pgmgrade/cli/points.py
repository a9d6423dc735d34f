"""Numbers of points on the command line."""

import math
from typing import Any

import click

from pgmgrade.notebook.roles import MOST_POINTS
from pgmlearn.errors import PgmError


class Points(click.FloatRange):
    def __init__(self, least: float) -> None:
        super().__init__(least, MOST_POINTS)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(points := super().convert(value, param, ctx)):  # it is outside no range
            self.fail(f"{value!r} is not a number.", param, ctx)
        return points


def named_points(words: tuple[str, ...]) -> tuple[dict[str, float], float | None]:
    """The NAME=N among the words, and the bare total if there is one."""
    found = {}
    for word in words:
        name, _, number = (part.strip() for part in word.rpartition("="))
        try:
            found[name] = Points(0 if name else 0.01)(number)
        except click.BadParameter:
            raise PgmError(f"--points takes a total, like 20, or NAME=2.5, not {word!r}.") from None
    total = found.pop("", None)
    return found, total
