"""Making a quiz: a chapter folder like any other, put together from parts of other chapters."""

import re
import shutil
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from pgmgrade.chapter.content import Chapter
from pgmgrade.chapter.loading import suite_files
from pgmgrade.chapter.signs import QUIZ, public_data
from pgmgrade.chapter.source import SCRIPT, as_script
from pgmgrade.course.folder import Course
from pgmgrade.notebook.answers import statement_above
from pgmgrade.notebook.program import Statement, dependencies
from pgmgrade.notebook.roles import grade_id
from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.files import copy_files, file_digest, write_text
from pgmlearn.formats.text import read_text
from pgmlearn.problems.writing import FILES

OPENING = """\
# {title}

Run the cells in order. A problem's numbers are your own, and its cell only confirms that your
answer can be read. `check` says whether a routine passes its public cases, and no more.
Save this notebook, with its outputs, and hand it in."""
SETUP = 'from pgmlearn.workbook import check, open_chapter\n\nopen_chapter("{name}")'
LEFT_OUT = ("mistakes.py", "alternatives.py", "equivalent.toml", "problems.py")


def make_quiz(course: Course, name: str, words: Sequence[str]) -> Chapter:
    """Write source/NAME/. A word is an exercise, a problem, or a chapter for all its problems."""
    if not re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
        raise PgmError(f"Name the quiz first, with letters, digits and _, not {name!r}.")
    if name in course.library or course.folder(name).exists():
        raise PgmError(f"There is a {name} already. Edit source/{name}/, or choose another name.")
    items = dict(_items(course, words))
    cells = [
        new_markdown_cell(OPENING.format(title=re.sub("[_-]", " ", name).capitalize())),
        new_code_cell(_setup(name, items), metadata={"tags": ["setup"]}),
    ]
    for number, (item, origin) in enumerate(items.items(), 1):
        cells += _question(number, item, origin)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        folder.mkdir()
        write_text(folder / SCRIPT, as_script(new_notebook(cells=cells)))
        write_text(folder / QUIZ, "This gets a kit of its own, with no hints and no diagnosis.\n")
        _copy_suites(items, folder)
        Chapter.load(folder)
        shutil.copytree(folder, course.folder(name))
    return Chapter.load(course.folder(name))


def _items(course: Course, words: Sequence[str]) -> Iterator[tuple[str, Chapter]]:
    """Each with its chapter. An exercise comes after those that it needs."""
    chapters = [chapter for chapter in course.library.values() if not chapter.is_quiz]
    origins = {item: c for c in chapters for item in [*c.exercises, *c.problems]}
    for word in words:
        if origin := origins.get(word):
            yield from ((item, origin) for item in [*_needed(word, origin), word])
        elif word[:1].isdigit() or word in course.chapters:
            origin = course.chapter(course.resolve(word))
            if not origin.problems:
                raise PgmError(f"{origin.name} has no problems. Name its exercises one by one.")
            yield from ((item, origin) for item in origin.problems)
        else:
            raise PgmError(
                f"There is no exercise or problem {word!r}.{did_you_mean(word, origins)}"
            )


def _needed(item: str, origin: Chapter) -> list[str]:
    """The exercises that an exercise calls, or that the drawing of its inputs does."""
    if item not in origin.exercises:
        return []
    called = re.findall(r"(?<![\w.])(\w+)\(", _inputs(item, origin))
    drawing = [[*origin.needs(x), x] for x in called if x in origin.exercises]
    return [*chain.from_iterable(drawing), *origin.needs(item)]


def _place(item: str, origin: Chapter) -> int:
    return [grade_id(cell) for cell in origin.source.cells].index(item)


def _question(number: int, item: str, origin: Chapter) -> list[NotebookNode]:
    heading = f"## Question {number}"
    if item in origin.problems:
        return [new_markdown_cell(heading), new_code_cell(metadata={"problem": item, "points": 1})]
    cells, place = origin.source.cells, _place(item, origin)
    text = re.sub(r"\A#+ .*", "", statement_above(cells, place)).strip()
    if origin.exercises[item].keeps_arguments:  # its chapter may say so only once, further up
        text += "\n\nYour routine may not alter its arguments."
    marking = {"exercise": item, "points": origin.points[item] or 1}
    return [
        new_markdown_cell(f"{heading}\n\n{text}"),
        new_code_cell(cells[place].source, metadata=marking),
        *([new_code_cell(inputs)] if (inputs := _inputs(item, origin)) else []),
    ]


def _inputs(item: str, origin: Chapter) -> str:
    """The cell that draws an exercise's inputs, if it has one."""
    return drawn.source if (drawn := origin.suite.drawn.get(item)) else ""


def _setup(name: str, items: dict[str, Chapter]) -> str:
    """NumPy, the library, and what each exercise's statement or solution names of its chapter."""
    used: dict[str, Statement] = {}
    for item, origin in items.items():
        if item in origin.exercises:
            text = statement_above(origin.source.cells, _place(item, origin))
            words = {"np", "pgm", *re.findall(r"\w+", " ".join(re.findall("`.*?`", text)))}
            code = f"{origin.solutions[item]}\n{_inputs(item, origin)}"
            words |= {*re.findall(r"\w+", code)} - {"check", "hint", "solution"}
            needed = {s for word in words for s in dependencies(word, origin.provided)}
            used |= {s.key: s for s in origin.provided if s in needed}
    defined = [name for statement in used.values() for name in statement.binds]
    if supplied := sorted(items.keys() & defined):
        raise PgmError(f"Another question is given {supplied[0]} to build on. Leave one out.")
    if twice := [name for name in defined if defined.count(name) > 1]:
        raise PgmError(f"Two of these chapters mean different things by {twice[0]}. Leave one out.")
    imports = "\n".join(s.source for s in used.values() if s.is_import)
    rest = [s.source for s in used.values() if not s.is_import]
    return "\n\n\n".join([f"{imports}\n{SETUP.format(name=name)}".strip(), *rest])


def _copy_suites(items: dict[str, Chapter], folder: Path) -> None:
    """Each chapter's suite goes in a folder of its own, where its imports still work."""
    imports, needed = [], dict[str, Path]()
    for origin in dict.fromkeys(items.values()):
        package = "from_" + re.sub(r"\W", "_", origin.name)
        if not items.keys().isdisjoint(origin.problems):
            files = origin.folder.glob(FILES)
            copy_files({f"{file.stem}_{package}.py": file for file in files}, folder)
        if not items.keys().isdisjoint(origin.exercises):
            suite = {k: f for k, f in suite_files(origin.folder).items() if k not in LEFT_OUT}
            data = origin.data
            copy_files({k: f for k, f in suite.items() if k not in data}, folder / package)
            _copy_data(suite, folder)
            needed |= data
            if "exercises.py" in suite:
                imports.append(f"from .{package}.exercises import *\n")
            for file in origin.suite.test_files:
                tests = f"from .{package}.{file.stem} import *\n"
                write_text(folder / f"{file.stem}_{package}.py", tests)
    write_text(folder / "exercises.py", "".join(imports))
    if withheld := sorted(needed.keys() - public_data(folder).keys()):
        raise PgmError(
            f"Students need {withheld[0]}, but another of these chapters keeps all of data/ "
            "private. Move its private files to data/private/, or leave it out."
        )


def _copy_data(suite: dict[str, Path], folder: Path) -> None:
    """data/, and other files that the suite names, which it will read from the quiz's folder."""
    code = "".join(read_text(file) for file in suite.values() if file.suffix == ".py")
    named = (k for k, f in suite.items() if f.suffix != ".py" and Path(k).parts[0] in code)
    files = {k: suite[k] for k in [*named, *(k for k in suite if k.startswith("data/"))]}
    for name, file in files.items():
        if file_digest(folder / name) not in ("", file_digest(file)):
            raise PgmError(f"Two of these chapters have differing files {name}. Rename one.")
    copy_files(files, folder)
