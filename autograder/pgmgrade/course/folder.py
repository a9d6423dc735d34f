"""The course folder: where things are, and the instructor's own copies of the chapters."""

from __future__ import annotations

import os
import shutil
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pgmgrade.chapter.content import Chapter, Library, chapters_in, resolve_chapter
from pgmgrade.chapter.signs import QUIZ, has_sign, public_data
from pgmgrade.course.settings import FILE_NAME, FORMAT, CourseSettings, read_settings
from pgmgrade.course.suites import gather_suites
from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.files import files_in

if TYPE_CHECKING:
    from nbgrader.api import Gradebook


class Course:
    """An nbgrader course with a course.toml.

    Settings and chapters are read once. Make a new `Course` to see later edits.
    """

    def __init__(self, root: str | os.PathLike[str], upgrading: bool = False) -> None:
        self.root = Path(root).resolve()
        if not (self.root / FILE_NAME).is_file():
            raise PgmError(f"{self.root} is not a course: it has no {FILE_NAME}.")
        self.settings: CourseSettings = read_settings(self.root / FILE_NAME)
        if self.settings.format < FORMAT and not upgrading:
            raise PgmError(f"An earlier pgmlearn made {self.root}. Run `pgmgrade upgrade` in it.")
        gather_suites(self.root)
        for name in self.settings.chapters:
            if name not in self.chapters:
                raise PgmError(
                    f"{self.root / FILE_NAME} has a table [chapters.{name}], but there is no "
                    f"chapter in source/{name}/.{did_you_mean(name, self.chapters)}"
                )
        for name in [] if upgrading else chapters_in(self.root / "release"):
            if name not in self.chapters and self.has_work(name):
                raise PgmError(
                    f"Work was handed in for {name}, but source/{name}/ is gone. A released "
                    f"chapter must keep its name. To drop the chapter, delete release/{name}/."
                )

    @classmethod
    def find(cls, start: str | os.PathLike[str] = ".") -> Course:
        """The course that `start` is in."""
        return cls(course_root(start))

    def folder(self, chapter: str) -> Path:
        return self.root / "source" / chapter

    def source(self, chapter: str) -> Path:
        return self.folder(chapter) / f"{chapter}.ipynb"

    def release(self, chapter: str) -> Path:
        return self.root / "release" / chapter / f"{chapter}.ipynb"

    def submitted(self, student: str, chapter: str) -> Path:
        return self.root / "submitted" / student / chapter / f"{chapter}.ipynb"

    def autograded(self, student: str, chapter: str) -> Path:
        return self.root / "autograded" / student / chapter / f"{chapter}.ipynb"

    def feedback(self, student: str, chapter: str) -> Path:
        return self.root / "feedback" / student / chapter / f"{chapter}.html"

    def similar(self, chapter: str) -> Path:
        return self.root / "similar" / f"{chapter}.html"

    def record(self, student: str, chapter: str) -> Path:
        return self.root / "records" / chapter / f"{student}.json"

    def keys(self, chapter: str) -> Path:
        """The answers to every version of a chapter's problems that was ever released."""
        return self.root / "stored" / "keys" / f"{chapter}.json"

    @cached_property
    def chapters(self) -> list[str]:
        """The chapters under source/, in order."""
        return chapters_in(self.root / "source")

    @property
    def released(self) -> list[str]:
        return [name for name in self.chapters if self.release(name).is_file()]

    @property
    def quizzes(self) -> list[str]:
        return [name for name in self.chapters if has_sign(self.folder(name), QUIZ)]

    def has_work(self, chapter: str) -> bool:
        """Whether any was collected."""
        return any(folder.name == chapter for folder in self.root.glob("submitted/*/*"))

    def kit(self, chapter: str) -> Path:
        """The folder of the kit that holds a chapter. Beside it is its zip."""
        return self.root / (f"kit-{chapter}" if chapter in self.quizzes else "kit")

    def resolve(self, word: str) -> str:
        return resolve_chapter(word, self.chapters)

    def chapter(self, name: str) -> Chapter:
        return self.library[name]

    @cached_property
    def library(self) -> Library:
        return Library(self.root / "source")

    def withhold(self, chapter: str, copy: Path) -> None:
        """Take back from a folder what nbgrader copied to it from beside the source notebook."""
        folder = self.folder(chapter)
        public = public_data(folder)
        for name in files_in(folder / "data", "data/").keys() - public.keys():
            (copy / name).unlink(missing_ok=True)
        for name in {entry.name for entry in folder.iterdir()} - ({"data"} if public else set()):
            if (copy / name).is_dir():
                shutil.rmtree(copy / name)
            elif name != f"{chapter}.ipynb":
                (copy / name).unlink(missing_ok=True)

    def gradebook(self) -> Gradebook:
        """nbgrader's gradebook, to be used in a `with` block."""
        from pgmgrade.course.gradebook import open_gradebook

        return open_gradebook(self.root / "gradebook.db")

    def students(self) -> list[str]:
        """The ids in the gradebook, and those of anyone else who has handed something in."""
        from nbgrader.api import Student

        with self.gradebook() as gradebook:
            enrolled = {student for (student,) in gradebook.db.query(Student.id)}
        folders = filter(Path.is_dir, self.root.glob("submitted/[!.]*"))
        return sorted(enrolled.union(folder.name for folder in folders))


def enclosing_course(start: str | os.PathLike[str] = ".") -> Path | None:
    here = Path(start).resolve()
    return next((f for f in (here, *here.parents) if (f / FILE_NAME).is_file()), None)


def course_root(start: str | os.PathLike[str] = ".") -> Path:
    if root := enclosing_course(start):
        return root
    raise PgmError(
        f"{Path(start).resolve()} is not inside a course. Change to a course's folder, "
        "or make one with `pgmgrade new DIR`."
    )
