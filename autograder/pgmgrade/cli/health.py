"""What `pgmgrade doctor` checks, on the machine and in a course."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from importlib import metadata

from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course, enclosing_course
from pgmgrade.course.settings import FILE_NAME
from pgmgrade.grading.autograder import judge_settings
from pgmgrade.hooks.config import check_config
from pgmgrade.sandbox import confine
from pgmgrade.sandbox.kit_contents import distributions
from pgmgrade.sandbox.limits import JudgeOptions
from pgmgrade.sandbox.trial import try_a_worker
from pgmlearn.errors import PgmError

Checkup = tuple[str, bool, str]  # what was checked, whether it holds, and what to do if not


def machine_findings() -> list[Checkup]:
    """What confinement needs, and then how a real worker fares, with the course's limits."""
    needs, settings = confine.diagnose(), JudgeOptions()
    if not all(present for _, present, _ in needs):
        return needs
    with suppress(PgmError):  # there is no course here, or its own findings say what is wrong
        settings = judge_settings(Course.find(), confined=True)
    return [*needs, *try_a_worker(settings)]


def course_findings() -> Iterator[Checkup]:
    """Findings on the course that the working directory is in, if it is in one."""
    if not enclosing_course():
        return
    yield (settings := _finding(f"{FILE_NAME} can be read", Course.find))
    if not settings[1]:
        return
    course = Course.find()
    yield _finding("The gradebook opens", course.students)
    yield _finding("nbgrader's own commands use the sandbox", partial(check_config, course.root))
    for library in distributions(course.settings.limits.libraries):
        present = any(metadata.distributions(name=library))
        yield f"The library {library} is installed", present, f"Install it, or edit {FILE_NAME}."
    for name in course.released:
        yield _finding(f"{name} is ready to grade", Assignment(course, name).check)


def _finding(what: str, check: Callable[[], object]) -> Checkup:
    try:
        check()
    except PgmError as error:
        return what, False, str(error)
    return what, True, ""
