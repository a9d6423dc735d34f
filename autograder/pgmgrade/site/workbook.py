"""What a site is made from: the package as a learner installs it, laid out in a folder."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import tomlkit
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from pgmgrade.chapter.content import resolve_chapter
from pgmgrade.course.folder import Course
from pgmgrade.release.kit import CHAPTERS, licence, package_files, write_project
from pgmgrade.sandbox.kit_contents import EDITOR, kit_requirements
from pgmlearn.errors import PgmError
from pgmlearn.files import copy_files, files_in, read_cached
from pgmlearn.workbook.start import COURSE_ID


@dataclass(frozen=True)
class Workbook:
    folder: Path  # holds pgmlearn/
    requirements: list[str]

    @property
    def notebooks(self) -> Path:
        return self.folder / CHAPTERS

    @property
    def chapters(self) -> list[str]:
        return sorted(file.stem for file in self.notebooks.glob("stored/checks/*.json"))

    @property
    def course(self) -> str:
        """The course's id, or "" if this is the whole workbook."""
        file = self.notebooks / COURSE_ID
        return file.read_text(encoding="utf-8") if file.exists() else ""

    def notebook(self, name: str) -> nbformat.NotebookNode:
        text = (self.notebooks / f"{name}.ipynb").read_text(encoding="utf-8")
        return nbformat.v4.to_notebook(json.loads(text))

    def stored(self, kind: str, chapter: str) -> dict[str, Any]:
        """A chapter's "checks" or "solutions". A kit has none of the latter."""
        return read_cached(self.notebooks / "stored" / kind / f"{chapter}.json")

    def light_wheel(self, folder: Path) -> Path:
        """Build a wheel that brings no editor and no grader with it."""
        write_project(self.folder, self.requirements)
        builder = WheelBuilder(str(self.folder))
        return Path(next(builder.build(directory=str(folder), versions=["standard"])))


def lay_out(folder: Path, course: Course | None, chosen: Sequence[str] = ()) -> Workbook:
    """The course's kit, or with no course the whole workbook, cut down to any `chosen` chapters."""
    if course:
        needed = _unpack_kit(course, folder)
    else:
        copy_files(package_files() | licence(), folder)
        needed = list(kit_requirements().values())
    workbook = Workbook(folder, [line for line in needed if Requirement(line).name != EDITOR])
    kept = {resolve_chapter(word, workbook.chapters) for word in chosen}
    for name in set(workbook.chapters) - kept if chosen else ():
        for path, file in files_in(workbook.notebooks).items():
            if is_part_of(name, path):
                file.unlink()
    return workbook


def is_part_of(chapter: str, path: str) -> bool:
    return chapter in Path(path).with_suffix("").parts


def _unpack_kit(course: Course, folder: Path) -> list[str]:
    """Take the very zip that students get, and return what it requires. Quizzes have their own."""
    archive = course.root / "kit.zip"
    if not archive.is_file():
        raise PgmError("This course has no kit.zip yet. Run `pgmgrade release CHAPTER` first.")
    shutil.unpack_archive(archive, folder.parent)
    (folder.parent / "kit").rename(folder)
    project = tomlkit.parse((folder / "pyproject.toml").read_text(encoding="utf-8")).unwrap()
    return project["project"]["dependencies"]
