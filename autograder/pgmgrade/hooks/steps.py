"""The course's steps, in the form of the preprocessors and exporters that nbgrader runs."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbformat.v4 import new_notebook
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.preprocessors import NbGraderPreprocessor

from pgmgrade.chapter.slips import refuse_slips
from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.grading.autograder import Autograder, choose_confinement
from pgmgrade.grading.final import Grade
from pgmgrade.hooks.access import course_of
from pgmgrade.output.feedback import page, published_grades
from pgmgrade.release.publish import register, stripped
from pgmlearn.errors import PgmError

Step = tuple[NotebookNode, dict[str, Any]]


class CourseExporter(NotebookExporter):
    """Each command, and each press of a button in formgrader, makes one of these for its run."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.converter = options["parent"]
        # nbgrader has no hook around a whole run, and it deletes files before the ones it has.
        self.converter.convert_notebooks = partial(self._run, self.converter.convert_notebooks)
        self._graders: dict[str, Autograder] = {}

    def _run(self, convert: Any) -> None:
        try:
            with course_of(self.converter) as self.course, ExitStack() as self._open:
                if isinstance(self.converter, GenerateAssignment):
                    self._open.enter_context(_releases_kept(self.course))
                convert()
                for name in self._graders:
                    published_grades(self.course, name)
        except PgmError as error:
            self.log.error("%s", error)
            raise NbGraderException(str(error)) from None

    def chapter(self, resources: dict[str, Any]) -> str:
        name, notebook = resources["nbgrader"]["assignment"], resources["nbgrader"]["notebook"]
        if notebook != name or name not in self.course.chapters:
            raise PgmError(
                f"{name}/{notebook}.ipynb is not a chapter of this course. "
                "A chapter is source/NAME/NAME.ipynb, the only notebook in its folder."
            )
        return name

    def grader(self, resources: dict[str, Any]) -> Autograder:
        """It keeps the judge warm from one submission to the next."""
        if (name := self.chapter(resources)) not in self._graders:
            assignment = Assignment(self.course, name)
            assignment.check()
            grader = Autograder(assignment, choose_confinement(self.course))
            self._graders[name] = self._open.enter_context(grader)
        return self._graders[name]

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Any:
        """Leave a handed-in file for `GradeSubmission`: nbconvert is stricter than we are."""
        if Path(filename).is_relative_to(self.course.root / "submitted"):
            return self.from_notebook_node(new_notebook(), resources, **options)
        return super().from_filename(filename, resources, **options)


@contextmanager
def _releases_kept(course: Course) -> Iterator[None]:
    """nbgrader deletes a release before it makes the next. If that fails, put the old one back."""
    with TemporaryDirectory() as scratch:
        files = {Path(scratch, name): course.release(name) for name in course.released}
        for copy, file in files.items():
            shutil.copytree(file.parent, copy)
        try:
            yield
        finally:
            for copy, file in files.items():
                if not file.is_file():
                    shutil.copytree(copy, file.parent, dirs_exist_ok=True)


class ReleaseChapter(NbGraderPreprocessor):
    """Strip a source notebook and register it, as `pgmgrade release` does. It builds no kit."""

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Step:
        course, name = self.parent.course, self.parent.chapter(resources)
        course.withhold(name, course.release(name).parent)
        refuse_slips(course.chapter(name))
        notebook = stripped(course, name, course.settings.chapter(name))
        if not self.parent.converter.no_database:
            register(course, name, notebook, course.settings.chapter(name))
        return notebook, resources


class GradeSubmission(NbGraderPreprocessor):
    """In place of sanitising and running the notebook: the steps of `pgmgrade grade`."""

    def preprocess(self, nb: NotebookNode, resources: dict[str, Any]) -> Step:
        grader, student = self.parent.grader(resources), resources["nbgrader"]["student"]
        grader.course.withhold(grader.name, grader.course.autograded(student, grader.name).parent)
        return grader.graded(student), resources


class FeedbackExporter(CourseExporter):
    """Our feedback page, in place of nbgrader's, which needs the network to show formulas."""

    def __init__(self, **options: Any) -> None:
        super().__init__(file_extension=".html", **options)
        self._grades: dict[str, dict[str, Grade]] = {}

    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: Any) -> Any:
        name, student = self.chapter(resources), resources["nbgrader"]["student"]
        if name not in self._grades:
            self._grades[name] = {g.student.id: g for g in published_grades(self.course, name)}
        if (grade := self._grades[name][student]).marks is None:
            raise PgmError(f"{student}, {name}: {grade.status}. {grade.reason}")
        return page(self.course, grade), self._init_resources(resources)
