"""nbgrader's commands take their turn in a course, as ours do."""

import glob
import logging
from collections.abc import Collection, Iterator
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from nbgrader.exchange import ExchangeError, ExchangeFactory, default

from pgmgrade.collect.late import Deadlines
from pgmgrade.collect.versions import Versions
from pgmgrade.course.access import exclusive, reconciled
from pgmgrade.course.folder import Course
from pgmgrade.hooks.config import refuse_late_settings
from pgmgrade.lms.exchange import TIMESTAMP
from pgmgrade.output.feedback import EXCHANGE_FILES, outgoing_grades
from pgmlearn.errors import PgmError
from pgmlearn.files import file_digest


@contextmanager
def course_of(step: Any) -> Iterator[Course]:
    """The course as it is now, to this step alone: formgrader lives through many edits."""
    root = Path(step.coursedir.root)
    refuse_late_settings(step.config)
    with exclusive(root):
        yield reconciled(root)


class Collect(default.ExchangeCollect):
    def copy_files(self) -> None:
        """nbgrader overwrites an earlier hand-in, so that is kept first, and may still count."""
        with course_of(self) as course:
            chapter, stamps = self.coursedir.assignment_id, {}
            deadlines = Deadlines(course, chapter)
            students = {*course.students(), *(x.name for x in course.root.glob("handed_in/*/"))}
            for student in students if chapter in course.released else ():
                (versions := Versions(course, student, chapter)).adopt()
                if versions.all:
                    versions.save()
                    stamps[versions] = _stamp(versions)
            super().copy_files()
            for versions, stamp in stamps.items():
                if versions.submitted.exists() and _stamp(versions) != stamp:
                    # To delete a hand-in first is nbgrader's way to choose another.
                    versions.take_collected(deadlines, chosen=not any(stamp))


def _stamp(versions: Versions) -> tuple[str, str]:
    return file_digest(versions.submitted), file_digest(versions.submitted.with_name(TIMESTAMP))


class ReleaseFeedback(default.ExchangeReleaseFeedback):
    """Final pages go out, with the present marks. Work that came another way has no address."""

    held: Course | None = None  # given by a command whose turn it already is

    def copy_files(self) -> None:
        folders = self.coursedir
        with nullcontext(self.held) if self.held else course_of(self) as course:
            chapter = folders.assignment_id
            for grade in outgoing_grades(course, chapter):
                student, page = grade.student.id, course.feedback(grade.student.id, chapter)
                if not (page.exists() and Path(student).match(folders.student_id or "*")):
                    continue
                if grade.score is None:
                    self.log.warning("%s is left out: %s. %s", student, grade.status, grade.reason)
                elif all(page.with_name(name).exists() for name in EXCHANGE_FILES):
                    self.src_path = glob.escape(str(page.parent))
                    super().copy_files()
                else:
                    self.log.warning("%s did not use the exchange. Send them %s", student, page)


def release_to_exchange(course: Course, chapter: str, students: Collection[str]) -> None:
    """Put these students' pages in the exchange that nbgrader is set up for. The turn is ours."""
    from nbgrader.apps import NbGrader
    from nbgrader.auth import Authenticator
    from nbgrader.coursedir import CourseDirectory

    with chdir(course.root):
        (app := NbGrader()).load_config_file()
    kind = ExchangeFactory(config=app.config).release_feedback
    others = ",".join(student for student in course.students() if student not in students)
    folders = CourseDirectory(config=app.config, assignment_id=chapter, student_id_exclude=others)
    (silent := logging.getLogger(__name__)).disabled = True
    options = {"config": app.config, "log": silent}
    try:
        release = kind(coursedir=folders, authenticator=Authenticator(**options), **options)
        release.held = course
        release.start()
    except ExchangeError as error:
        raise PgmError(f"The exchange took no feedback: {error}. Or use --by-mail.") from None
