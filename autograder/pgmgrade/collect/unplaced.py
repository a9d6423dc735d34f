"""Files that could not be placed. Each has a folder under unplaced/CHAPTER/ until it is."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import read_json, write_json
from pgmgrade.lms.naming import Claim
from pgmlearn.files import copy_files, digest

NOTEBOOK = "notebook.ipynb"


@dataclass(frozen=True)
class Unplaced:
    """`students` are those whose work it is, or may be. `content` is a digest of the file."""

    chapter: str
    origin: str
    reason: str
    students: tuple[str, ...] = ()
    content: str = ""
    claim: Claim | None = None
    placeable: bool = False  # all that it lacks is the instructor's word

    @property
    def folder(self) -> Path:
        """Where it is kept, relative to the course."""
        return Path("unplaced", self.chapter, digest([self.origin, self.content])[:8])

    @property
    def remedy(self) -> str:
        """The command that places it, if it is a notebook that could be."""
        if not (self.placeable and self.content):
            return ""
        who = self.students[0] if len(self.students) == 1 else "ID"
        return f"pgmgrade collect {self.chapter} {self.folder.as_posix()} --student {who}"

    def keep(self, course: Course, file: Path | None) -> None:
        folder = course.root / self.folder
        if file is not None and not (folder / NOTEBOOK).exists():
            copy_files({NOTEBOOK: file}, folder)
        write_json(folder / "why.json", Unplaced, self)

    def dismiss(self, course: Course) -> None:
        shutil.rmtree(course.root / self.folder, ignore_errors=True)


def unplaced(course: Course, chapter: str) -> list[Unplaced]:
    paths = (course.root / "unplaced" / chapter).glob("*/why.json")
    return sorted((read_json(path, Unplaced) for path in paths), key=lambda item: item.origin)
