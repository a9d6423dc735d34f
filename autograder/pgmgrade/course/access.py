"""What every command that writes to a course does first, whether it is ours or nbgrader's."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC
from pathlib import Path

from filelock import FileLock, Timeout

from pgmgrade.course.folder import Course
from pgmgrade.course.gradebook import due_dates, set_due
from pgmgrade.course.settings import FILE_NAME, write_chapters
from pgmlearn.errors import PgmError


@contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """Wait for any other command to finish. The system frees the lock of one that is killed."""
    lock = FileLock(root / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print("Another command is working on this course. Waiting for it.", file=sys.stderr)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def reconciled(root: Path) -> Course:
    """The course, once a due date changed in formgrader, or in course.toml, is that of both."""
    course = Course(root)
    with course.gradebook() as gradebook:
        for name, (shown, agreed) in due_dates(gradebook).items():
            if name not in course.chapters:
                continue
            settings = course.settings.chapter(name)
            due = settings.due and settings.due.astimezone(UTC)
            if shown in (agreed, due):
                set_due(gradebook, name, due)
            elif shown and due == agreed:
                write_chapters(root / FILE_NAME, {name: replace(settings, due=shown)})
                set_due(gradebook, name, shown)
                course = Course(root)
                print(f"{name} is now due {shown:%c} UTC, as set in formgrader.", file=sys.stderr)
            else:
                raise PgmError(
                    f"The due date of {name} is {shown or 'unset'} in formgrader, but "
                    f"{settings.due or 'unset'} in {FILE_NAME}. Change one to agree with the other."
                )
        gradebook.db.commit()
    return course
