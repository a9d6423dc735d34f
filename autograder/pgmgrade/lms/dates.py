"""Dates and times as people, spreadsheets and learning-management systems write them."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from itertools import product

from dateutil import parser

from pgmlearn.errors import PgmError

END_OF_DAY = time(23, 59, 59)
# What the parser takes for a part that is not written. Two of them show which parts those are.
_DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 3, 1)


def due_date(value: object, zone: tzinfo) -> datetime:
    """A moment, in `zone` unless it says otherwise. A date alone means the end of that day."""
    found = sorted(_readings(value), key=str) if isinstance(value, str) else [value]
    match found:
        case [date() as day] if not 1000 < day.year < 5000:  # days are added to it and taken off
            raise PgmError(f"{value!r} is too far off. Give a year between 1000 and 5000.")
        case [datetime() as moment]:
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
        case [date() as day]:
            return datetime.combine(day, END_OF_DAY, zone)
    why = f": it could be {' or '.join(map(str, found))}" if len(found) > 1 else ""
    raise PgmError(f"{value!r} is not a due date{why}. Write 2027-02-01 or 2027-02-01T17:00:00.")


def moment_if_any(text: str, zone: tzinfo) -> datetime | None:
    """None for a dash, a foreign month, or a date such as 01/02/2027, which could be two days."""
    try:
        return due_date(text, zone)
    except PgmError:
        return None


def _readings(text: str) -> set[object]:
    """Every day or moment that the text can mean, in any order of day, month and year."""
    text = re.sub(r"(?:UTC|GMT)(?=[+-])", "", text.strip())  # dateutil would reverse the sign
    orders = [(False, True)] if re.match(r"\d{4}", text) else product([False, True], repeat=2)
    found: set[object] = set()
    for dayfirst, yearfirst in orders:
        with suppress(ValueError, OverflowError):
            one, other = (
                parser.parse(text, default=d, dayfirst=dayfirst, yearfirst=yearfirst, tzinfos=_zone)
                for d in _DEFAULTS
            )
            # In 4-Feb-27, the year is not 2004.
            if one.date() == other.date() and (one.year >= 2020 or str(one.year) in text):
                found.add(one if one == other else one.date())
    return found


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if offset is None and name:
        raise ValueError(f"An abbreviation such as {name} can stand for several time zones.")
    return None if offset is None else timezone(timedelta(seconds=offset))
