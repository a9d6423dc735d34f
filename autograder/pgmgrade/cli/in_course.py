"""The commands that write to a course take turns, and first take in formgrader's changes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

from pgmgrade.cli.quick_start import import_gradebook
from pgmlearn.errors import PgmError


@contextmanager
def turn() -> Iterator[Path]:
    """The folder of the course that we are in, once no other command is working on it."""
    import_gradebook()
    from sqlalchemy.exc import OperationalError

    from pgmgrade.course.access import exclusive
    from pgmgrade.course.folder import course_root

    try:
        with exclusive(root := course_root()):
            yield root
    except OperationalError as error:
        raise PgmError(f"The gradebook cannot be written: {error.orig}.") from None


def in_course(command: Callable[..., None]) -> Callable[..., None]:
    """Run the command in its turn, with the `Course` as its first argument."""

    @wraps(command)
    def run(**options: Any) -> None:
        with turn() as root:
            from pgmgrade.course.access import reconciled
            from pgmgrade.hooks.config import FILE_NAME, load_config, refuse_late_settings

            if (root / FILE_NAME).exists():
                refuse_late_settings(load_config(root))
            command(reconciled(root), **options)

    return run
