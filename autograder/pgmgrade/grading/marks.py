"""Each question's mark. Marks live in nbgrader's gradebook, so that formgrader shows the same."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils

from pgmgrade.course.gradebook import forget_shares
from pgmgrade.judge.result import Result
from pgmgrade.notebook.roles import grade_id, has_role


@dataclass(frozen=True)
class Mark:
    """One student's mark on one graded cell: an exercise's test cell, or a written answer.

    The gradebook holds points, which `pgmgrade.course.gradebook.reweight` keeps in proportion.
    """

    points: float  # that the question is worth
    auto: float | None = None  # None if only a person can mark it
    manual: float | None = None
    extra: float | None = None
    flagged: bool = False  # nbgrader's "needs manual grade"
    comment: str = ""
    result: Result | None = None  # the judge's, on an exercise

    @property
    def look_again(self) -> bool:
        """Whether what a person gave or wrote was for another answer, or for other points."""
        if self.manual is not None and self.manual > self.points + 1e-6:
            return True
        scored = self.manual is not None or self.auto is not None
        return self.flagged and scored and bool(self.points or self.extra or self.comment)

    @property
    def awaiting(self) -> bool:
        unmarked = self.manual is None and self.auto is None
        return self.look_again or (unmarked and self.points > 0)

    @property
    def score(self) -> float:
        """The person's mark, or else the automatic one, plus extra credit."""
        if self.look_again:
            return self.auto or 0.0
        return ((self.auto if self.manual is None else self.manual) or 0.0) + (self.extra or 0.0)


def _rows(gradebook: api.Gradebook, chapter: str, relation: Any, table: Any, *columns: Any) -> Any:
    query = gradebook.db.query(api.SubmittedAssignment.student_id, api.BaseCell.name, *columns)
    query = query.select_from(api.SubmittedAssignment).join(api.Assignment)
    query = query.join(api.SubmittedNotebook).join(relation).join(table.cell)
    return query.filter(api.Assignment.name == chapter)


def read_comments(gradebook: api.Gradebook, chapter: str) -> dict[tuple[str, str], str | None]:
    """What markers wrote, by student and answer cell."""
    relation, text = api.SubmittedNotebook.comments, api.Comment.manual_comment
    said = _rows(gradebook, chapter, relation, api.Comment, text)
    return {(student, cell): comment for student, cell, comment in said}


def read_marks(
    gradebook: api.Gradebook, chapter: str, comments: Mapping[tuple[str, str], str | None]
) -> dict[str, dict[str, Mark]]:
    """The whole class's marks, by student and grade_id, each with its own of the `comments`."""
    fields = ("max_score", "auto_score", "manual_score", "extra_credit", "needs_manual_grade")
    columns = [getattr(api.Grade, name) for name in fields]
    marks: dict[str, dict[str, Mark]] = defaultdict(dict)
    rows = _rows(gradebook, chapter, api.SubmittedNotebook.grades, api.Grade, *columns)
    for student, cell, *values in rows:
        comment = comments.get((student, cell), comments.get((student, cell.removeprefix("test_"))))
        marks[student][cell] = replace(Mark(*values), comment=comment or "")
    return marks


def save_scores(
    gradebook: api.Gradebook,
    chapter: str,
    student: str,
    notebook: NotebookNode,
    scores: Mapping[str, float | None],
    changed: Collection[str],
) -> None:
    """What a person gave or wrote stays. On a `changed` answer it is flagged for another look."""
    gradebook.update_or_create_student(student)
    with gradebook.db.no_autoflush:  # nbgrader queries while its new rows are half made
        gradebook.update_or_create_submission(chapter, student)
    entry = gradebook.find_submission_notebook(chapter, chapter, student)
    cells = gradebook.db.query(api.BaseCell.id, api.BaseCell.name)
    names = dict(cells.filter_by(notebook_id=entry.notebook_id).all())
    commented = {names[comment.cell_id] for comment in entry.comments if comment.manual_comment}
    for grade in entry.grades:
        cell = names[grade.cell_id]
        grade.auto_score = scores[cell]
        unscored = grade.auto_score is None and grade.manual_score is None
        by_hand = grade.manual_score is not None or grade.extra_credit is not None
        if not (by_hand or commented & {cell, cell.removeprefix("test_")}):
            grade.needs_manual_grade = unscored
        elif cell in changed:
            grade.needs_manual_grade = True
            forget_shares(gradebook, grade)
            if unscored and not grade.max_score:
                grade.manual_score = 0  # without a score, formgrader offers no way to resolve it
        else:
            grade.needs_manual_grade |= unscored
    blank = {
        grade_id(cell)
        for cell in notebook.cells
        if has_role(cell, "solution")
        and cell.metadata.nbgrader.checksum == utils.compute_checksum(cell)
    }
    for comment in entry.comments:
        comment.auto_comment = "No response." if names[comment.cell_id] in blank else None
    gradebook.db.commit()


def clear_scores(gradebook: api.Gradebook, chapter: str, student: str) -> None:
    """Take away the automatic scores of a file that no longer counts."""
    try:
        entry = gradebook.find_submission_notebook(chapter, chapter, student)
    except api.MissingEntry:
        return
    for grade in entry.grades:
        grade.auto_score = None
    gradebook.db.commit()
