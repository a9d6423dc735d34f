"""Grading one submission. `pgmgrade grade` and the nbgrader hooks take these same steps."""

import errno
import html
import json
import re
import sys
from contextlib import ExitStack, suppress
from functools import cached_property

from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.utils import determine_grade
from sqlalchemy.exc import OperationalError

from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import write_json
from pgmgrade.grading.marks import clear_scores, save_scores
from pgmgrade.grading.records import GradeStatus, Record, read_record
from pgmgrade.grading.staleness import changed_answers
from pgmgrade.judge.problems import mark_problems
from pgmgrade.judge.result import Result
from pgmgrade.judge.scoring import Judge
from pgmgrade.notebook.answers import answer_texts
from pgmgrade.notebook.reading import read_notebook, read_tickets
from pgmgrade.notebook.rebuild import rebuild
from pgmgrade.notebook.roles import grade_id, has_role
from pgmgrade.release.editions import Editions
from pgmgrade.sandbox.confine import diagnose
from pgmgrade.sandbox.limits import JudgeOptions
from pgmlearn.errors import PgmError
from pgmlearn.files import digest, file_digest, write_text
from pgmlearn.wording import listed

_RENAMED = (
    "It answers {}, which the chapter no longer has. If that was only renamed, give it its name "
    "back, release and grade."
)


class NotGraded(PgmError):
    """The submission got no score. Its record already says why."""


def choose_confinement(course: Course, trusted: bool = False) -> bool:
    """Whether to confine: wherever that works. Elsewhere only `trusted` work runs, by default."""
    faults = [f"{what}: {advice}" for what, ok, advice in diagnose() if not ok]
    if faults and not (trusted or course.settings.limits.allow_unconfined):
        raise PgmError(
            "\n".join(["Students' code cannot be confined here, so none was run.", *faults])
            + "\nTo run it with your own rights instead, set allow_unconfined in course.toml."
        )
    return not faults


def judge_settings(course: Course, confined: bool) -> JudgeOptions:
    chosen = course.settings
    return JudgeOptions(
        seed=chosen.seed,
        confined=confined,
        seconds=chosen.limits.seconds,
        memory_mb=chosen.limits.memory_mb,
        libraries=chosen.limits.libraries,
        hidden=(course.root,),
    )


class Autograder(ExitStack):
    """Grades one chapter's submissions, keeping the judge and the gradebook open until closed."""

    def __init__(self, assignment: Assignment, confined: bool) -> None:
        super().__init__()
        self.assignment, self.course, self.name = assignment, assignment.course, assignment.name
        self.confined = confined
        self._editions = Editions(self.course, self.name, assignment.released)
        self.gradebook = self.enter_context(self.course.gradebook())

    @cached_property
    def _judge(self) -> Judge:
        settings = judge_settings(self.course, self.confined)
        return self.enter_context(Judge(self.course.chapter(self.name), settings))

    def grade(self, student: str) -> None:
        """Whatever goes wrong with this submission becomes a status."""
        with suppress(NotGraded):
            self.graded(student)

    def graded(self, student: str) -> NotebookNode:
        """The released notebook with the student's text and its results in it, which are saved.

        A full disk or a busy gradebook stops the run, and withdraws nothing.
        """
        path = self.course.submitted(student, self.name)
        submission = file_digest(path)
        status = GradeStatus.UNREADABLE  # should it be refused. Once it is read, any fault is ours.
        try:
            submitted = read_notebook(path, outputs=True)
            status = GradeStatus.FAULT
            notebook = rebuild(self.assignment.released, self._editions.updated(submitted))
            record = self._judged(student, submission, notebook, submitted)
            self._save(student, notebook, record)
            return notebook
        except OperationalError:
            raise
        except PgmError as error:
            reason = str(error).replace(str(path), path.name)
        except Exception as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            status, reason = GradeStatus.FAULT, f"{type(error).__name__}: {error}"
        self.gradebook.db.rollback()
        raise self.refuse(student, submission, status, reason)

    def _save(self, student: str, notebook: NotebookNode, record: Record) -> None:
        """The record comes last: until it is written, the submission still counts as not graded."""
        path = self.course.record(student, self.name)
        changed = changed_answers(read_record(path), record)
        save_scores(self.gradebook, self.name, student, notebook, record.scores, changed)
        copy = self.course.autograded(student, self.name)
        copy.parent.mkdir(parents=True, exist_ok=True)
        write_text(copy, json.dumps(notebook, indent=1))
        write_json(path, Record, record)

    def refuse(self, student: str, submission: str, status: GradeStatus, reason: str) -> NotGraded:
        """Record why there is no score, and take away what an earlier file had earned."""
        path = self.course.record(student, self.name)
        marked = before.answers if (before := read_record(path)) else {}
        write_json(path, Record, Record(status, submission, {}, reason, answers=marked))
        self.withdraw(student)
        return NotGraded(f"{student}, {self.name}: {status}. {reason}")

    def withdraw(self, student: str) -> None:
        self.course.feedback(student, self.name).unlink(missing_ok=True)
        self.course.autograded(student, self.name).unlink(missing_ok=True)
        clear_scores(self.gradebook, self.name, student)

    def _judged(
        self, student: str, submission: str, notebook: NotebookNode, submitted: NotebookNode
    ) -> Record:
        """Scores are by nbgrader's own rule, and None where a person must give them."""
        chapter = self.course.chapter(self.name)
        results = self._judge.grade(notebook) if chapter.exercises else {}
        if chapter.problems:
            tickets = read_tickets(self.course.submitted(student, self.name))
            results |= mark_problems(chapter, notebook, tickets, self.assignment.numbers, student)
        # The judge knows the source's points, and the course may have chosen others.
        points, newer, doubts = self.assignment.points, _newer(submitted), dict[str, str]()
        results = {name: result.out_of(points[f"test_{name}"]) for name, result in results.items()}
        scores: dict[str, float | None] = {}
        for cell in notebook.cells:
            name = grade_id(cell) or ""
            if name.startswith("test_") and (result := results.get(name.removeprefix("test_"))):
                cell.outputs = _outputs(result)
                doubts[name] = newer if result.syntax_error else result.doubt
            if has_role(cell, "grade", "task"):
                scores[name] = determine_grade(cell)[0] if has_role(cell, "grade") else None
        stranded, lacking = self._editions.renamed(submitted)
        for name in scores if stranded else ():
            if name.removeprefix("test_") in lacking and not scores[name]:
                doubts[name] = _RENAMED.format(listed(stranded))
        scores |= {name: None for name, doubt in doubts.items() if doubt}
        reason = " ".join(filter(None, dict.fromkeys(doubts.values())))
        basis, texts = self.assignment.basis, answer_texts(notebook)
        record = Record(GradeStatus.GRADED, submission, basis, reason, results, scores)
        for name in scores:
            text = texts.get(name, texts.get(name.removeprefix("test_")))
            record.answers[name] = digest([text, record.share(name)])
        return record


def _newer(submitted: NotebookNode) -> str:
    """A remark, if a syntax error here may be no error in the Python that the student used."""
    language, ours = submitted.metadata.get("language_info"), sys.version_info.minor
    version = str(language.get("version")) if isinstance(language, dict) else ""
    if not (theirs := re.match(r"3\.(\d\d)\b", version)) or int(theirs[1]) <= ours:
        return ""
    return (
        f"It was written in Python {theirs[0]}, and has a syntax error in Python 3.{ours}. "
        f"Instead of marking, you can run `pgmgrade grade --force` on Python {theirs[0]}."
    )


def _outputs(result: Result) -> list[NotebookNode]:
    """The report that formgrader shows, then the plain number that nbgrader takes as the score."""
    report = {"text/html": result.html + html.escape(result.doubt), "text/plain": result.text}
    score = {"text/plain": repr(float(result.points))}
    return [new_output("display_data", report), new_output("execute_result", score)]
