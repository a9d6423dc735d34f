"""What `nbgrader export` runs in a course: nbgrader's columns, quoted, and then a status."""

from datetime import UTC, datetime

from nbgrader.api import Gradebook
from nbgrader.plugins import ExportPlugin

from pgmgrade.grading.final import chapters_to_grade
from pgmgrade.hooks.access import course_of
from pgmgrade.output.feedback import published_grades
from pgmgrade.output.summary import without_score
from pgmgrade.output.table import COLUMNS, Columns, csv_text
from pgmlearn.errors import PgmError
from pgmlearn.files import write_text


class SafeCsvExport(ExportPlugin):
    """Work without a final score has empty cells, where nbgrader's own export writes 0."""

    def export(self, gradebook: Gradebook) -> None:
        try:
            with course_of(self.parent) as course:
                chapters = chapters_to_grade(course, map(str, self.assignment))
                found = [grade for name in chapters for grade in published_grades(course, name)]
        except PgmError as error:
            raise SystemExit(f"Error: {error}") from None
        columns: Columns = {
            "assignment": lambda g: g.chapter,
            "duedate": lambda g: _in_utc(course.settings.chapter(g.chapter).due),
            "timestamp": lambda g: _in_utc(g.late.time),
            "student_id": lambda g: g.student.id,
            "last_name": lambda g: g.student.first_and_last[1],
            "first_name": lambda g: g.student.first_and_last[0],
            "email": lambda g: g.student.email,
            "raw_score": lambda g: None if g.score is None else g.earned,
            "late_submission_penalty": lambda g: None if g.score is None else g.penalty,
            **{title: COLUMNS[title] for title in ("score", "max_score", "status")},
        }
        wanted, target = set(map(str, self.student)), self.to or "grades.csv"
        found = [grade for grade in found if not wanted or grade.student.id in wanted]
        write_text(target, csv_text(columns, found))
        self.log.info("Exported grades to %s", target)
        for line in without_score(found):
            self.log.warning("No score in %s", line)


def _in_utc(time: datetime | None) -> datetime | None:
    return time.astimezone(UTC).replace(tzinfo=None) if time else None
