"""course.toml: what it may say, and edits that keep the instructor's comments."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

import tomlkit
from pydantic import (
    ConfigDict,
    Field,
    PlainValidator,
    StrictBool,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    with_config,
)
from tomlkit.exceptions import TOMLKitError

from pgmgrade.lms.dates import due_date
from pgmgrade.notebook.roles import MOST_POINTS
from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.files import write_text
from pgmlearn.formats.text import read_text

FILE_NAME = "course.toml"
FORMAT = 2

TEMPLATE = """\
# The settings of this course. Keep this file from students: it holds the seed.
format = {format}

# The hidden tests sample their data from this secret. Changing it makes every grade stale.
seed = {seed}

# Due dates are in this time zone, such as "Europe/Berlin" or "America/New_York".
timezone = "{timezone}"

[limits]
seconds = 10              # for each exercise
memory_mb = 2048
libraries = []            # further installed packages that answers may import, such as ["numba"]
allow_unconfined = false  # true: where there is no sandbox, run students' code with your rights

[late]
percent_per_day = 0       # of the score, for each day or part of a day
grace_minutes = 0
# cutoff_days = 7         # work later than this scores nothing

# `pgmgrade release` adds a table for each chapter. You can edit them, and then release again.
#
# [chapters.02_maximum_likelihood]
# due = 2027-02-01T17:00:00
# problem_points = 1              # for each by-hand problem; without this they are worth nothing
# points = {{ family_counts = 3 }}  # for single exercises, problems or written questions
# total = 20                      # scales the chapter's points to this sum
"""


def time_zone(name: object) -> ZoneInfo:
    try:
        return ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        hint = did_you_mean(name, available_timezones()) or " Write it like 'Europe/Berlin'."
        raise PgmError(f"{name!r} is not a time zone.{hint}") from None


def _zone(name: object, info: ValidationInfo) -> ZoneInfo:
    """The due dates, which come later, are in this zone."""
    assert info.context is not None
    return info.context.setdefault("zone", time_zone(name))


def _due(value: object, info: ValidationInfo) -> datetime:
    return due_date(value, (info.context or {}).get("zone", UTC))


Amount = Annotated[float, Field(strict=True, allow_inf_nan=False, ge=0, le=MOST_POINTS)]
Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$")]


@dataclass(frozen=True)
class Limits:
    seconds: Annotated[Amount, Field(ge=0.1)] = 10.0
    memory_mb: Annotated[int, Field(ge=256, le=1_000_000)] = 2048
    libraries: tuple[Name, ...] = ()
    allow_unconfined: StrictBool = False


@dataclass(frozen=True)
class LatePolicy:
    """Work loses `percent_per_day` of its score for each day begun, and all after `cutoff_days`."""

    percent_per_day: Annotated[Amount, Field(le=100)] = 0.0
    grace_minutes: Amount = 0.0
    cutoff_days: Amount | None = None

    @property
    def costs(self) -> bool:
        """Whether late work loses anything."""
        return bool(self.percent_per_day) or self.cutoff_days is not None


@dataclass(frozen=True)
class ChapterSettings:
    """`problem_points` sets all problems, `points` single items; `total` then scales them all."""

    due: Annotated[datetime | None, PlainValidator(_due)] = None
    points: Mapping[str, Amount] = field(default_factory=dict)
    total: Annotated[Amount, Field(ge=0.01)] | None = None
    in_kit: StrictBool = False
    problem_points: Amount | None = None


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class CourseSettings:
    format: Annotated[int, Field(strict=True, ge=1)]
    seed: Annotated[int, Field(strict=True, ge=0)] = field(repr=False)
    id: Name = "course"
    timezone: Annotated[ZoneInfo, PlainValidator(_zone)] = field(default=ZoneInfo("UTC"))
    limits: Limits = Limits()
    late: LatePolicy = LatePolicy()
    chapters: Mapping[str, ChapterSettings] = field(default_factory=dict)

    def chapter(self, name: str) -> ChapterSettings:
        return self.chapters.get(name, ChapterSettings())


_READER = TypeAdapter(CourseSettings)


def read_document(path: Path) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(read_text(path))
    except TOMLKitError as error:
        raise PgmError(f"{path} is not valid TOML: {error}") from None


def read_settings(path: Path) -> CourseSettings:
    values = read_document(path).unwrap()
    if type(version := values.get("format")) is int and version > FORMAT:
        raise PgmError(f"{path} has format {version}, and we read {FORMAT}. Upgrade pgmlearn.")
    try:
        return _READER.validate_python(values, context={})
    except ValidationError as error:
        # A misspelt setting is also a missing one, and the first says more.
        fault = min(error.errors(), key=lambda fault: fault["type"] == "missing")
        raise PgmError(f"{path}{_line(path, fault['loc'])}: {_complaint(fault)}") from None


def _complaint(fault: Any) -> str:
    setting = ".".join(key for key in fault["loc"] if isinstance(key, str))
    if fault["type"] == "unexpected_keyword_argument":
        tables = {"limits": Limits, "late": LatePolicy, "chapters": ChapterSettings}
        keys = [key.name for key in fields(tables.get(fault["loc"][0], CourseSettings))]
        hint = did_you_mean(fault["loc"][-1], keys) or f" The settings here are {', '.join(keys)}."
        return f"there is no setting {setting}.{hint}"
    if fault["type"] == "value_error":
        return f"{setting}: {fault['ctx']['error']}"
    if fault["type"] == "missing":
        return f"{setting} is missing."
    wanted = _IN_TOML.get(fault["type"]) or fault["msg"].removeprefix("Input should be ")
    return f"{setting} must be {wanted}, not {fault['input']!r}."


_IN_TOML = {
    "bool_type": "true or false, without quotes",
    "tuple_type": 'a list of package names, such as ["numba"]',
    "string_pattern_mismatch": "written with letters, digits, dots and hyphens",
    **dict.fromkeys(["dataclass_type", "dict_type"], "a table"),
}


def _line(path: Path, keys: tuple[int | str, ...]) -> str:
    """Where a setting is, which tomlkit does not say: each key is sought after the one before."""
    text, place = re.sub("#.*", "", read_text(path)), 0
    for key in keys:
        if found := re.compile(rf"\b{re.escape(str(key))}(?=\"? *[].=])").search(text, place):
            place = found.end()
    return f", line {len(text[:place].splitlines())}" if place else ""


def write_chapters(path: Path, chapters: Mapping[str, ChapterSettings]) -> None:
    """Set these chapters' tables, touching only the values that change."""
    before, document = read_settings(path), read_document(path)
    tables = document.setdefault("chapters", tomlkit.table(is_super_table=True))
    for name, new in chapters.items():
        old, table = before.chapter(name), tables.setdefault(name, tomlkit.table())
        if new.in_kit != old.in_kit:
            table["in_kit"] = new.in_kit
        if new.due is not None and new.due != old.due:
            table["due"] = new.due.astimezone(before.timezone).replace(tzinfo=None)
        for key in ("total", "problem_points"):
            if (value := getattr(new, key)) not in (None, getattr(old, key)):
                table[key] = value
        if new.points != old.points:
            table.setdefault("points", tomlkit.inline_table()).update(new.points)
    write_text(path, tomlkit.dumps(document))
