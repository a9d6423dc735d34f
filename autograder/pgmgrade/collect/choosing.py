"""Finding the chapter's notebook among the files of a hand-in, by what is in them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from nbformat import NotebookNode

from pgmgrade.collect.archive import DownloadedFile
from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.lms.blackboard import is_receipt
from pgmgrade.notebook.reading import read_notebook, recognise_among
from pgmgrade.notebook.roles import grade_id
from pgmlearn.errors import PgmError
from pgmlearn.files import digest


@dataclass
class ChosenFiles:
    """`wanted` has each differing copy of the chapter, and `refused` a reason for other files."""

    wanted: list[DownloadedFile] = field(default_factory=list)
    refused: list[tuple[DownloadedFile, str]] = field(default_factory=list)
    unreadable: str = ""
    chapters: set[str] = field(default_factory=set)


class Chooser:
    def __init__(self, course: Course, chapter: str) -> None:
        self.chapter = chapter
        self.untouched = _text(Assignment(course, chapter).released)
        self.routines: dict[str, list[str]] = {}
        for name in course.chapters:
            path = course.release(name) if name in course.released else course.source(name)
            with suppress(PgmError):  # a chapter that is being edited holds up no other
                cells = read_notebook(path).cells
                self.routines[name] = [routine for cell in cells if (routine := grade_id(cell))]

    def choose(self, entries: Sequence[DownloadedFile], insist: bool = False) -> ChosenFiles:
        """With `insist`, a notebook that resembles no chapter is taken for this one."""
        choice = ChosenFiles(refused=[(entry, entry.problem) for entry in entries if entry.problem])
        copies: dict[str, DownloadedFile] = {}
        broken, others = [], []
        for entry in entries:
            name = entry.parts[-1]
            if entry.file is None or (is_receipt(name) and not entry.inner):
                continue
            try:
                notebook = read_notebook(entry.file)
            except PgmError as error:
                if entry.is_notebook:
                    broken.append((entry, str(error).replace(entry.file.name, name, 1)))
                continue
            found = recognise_among(notebook, self.routines)
            choice.chapters.update([found] if found else [])
            if found == self.chapter or (not found and (insist or self.chapter in name)):
                copies.setdefault(_text(notebook), entry)
            else:
                others.append((entry, f"it is {found or 'no chapter of this course'}"))
        if len(copies) > 1:
            copies.pop(self.untouched, None)
        broken = [(entry, why) for entry, why in broken if not self._named_for_another(entry)]
        # A blank copy beside a damaged one is not the student's work.
        if broken and set(copies) <= {self.untouched}:
            choice.wanted, choice.unreadable = [broken[0][0]], broken[0][1]
        elif copies:
            choice.wanted = list(copies.values())
        else:
            choice.refused += others
        if not choice.wanted and not choice.refused:
            shown = [entry for entry in entries if not is_receipt(entry.parts[-1])] or entries
            choice.refused = [(shown[0], f"no notebook of {self.chapter} was handed in")]
        return choice

    def _named_for_another(self, entry: DownloadedFile) -> bool:
        name = entry.parts[-1]
        return self.chapter not in name and any(other in name for other in self.routines)


def _text(notebook: NotebookNode) -> str:
    return digest([cell.source.strip() for cell in notebook.cells if cell.source.strip()])
