"""Reading a chapter's suite: its exercises, known mistakes and second solutions."""

import ast
import copy
import inspect
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType

from nbformat import NotebookNode

from pgmgrade.chapter.drawn import Drawn
from pgmgrade.chapter.inline import Declared, authors_code, refuse_namesakes, run_cells
from pgmgrade.chapter.source import SCRIPT
from pgmgrade.notebook.program import Statement, as_module, dependencies, statements
from pgmgrade.suite import Exercise, Inputs, Marked
from pgmlearn.checks.plain import Portable
from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.files import digest, file_digest, files_in
from pgmlearn.formats.text import read_text


@dataclass(frozen=True)
class Answer:
    """A known mistake or a second right solution, as the source of an answer cell."""

    id: str
    text: str
    answer: str
    when: Portable | None = None


Known = dict[bool, dict[str, list[Answer]]]  # by whether they are wrong, and by exercise


def suite_files(folder: Path) -> dict[str, Path]:
    """All of a chapter's folder but its text."""
    text = (SCRIPT, f"{folder.name}.ipynb")
    return {name: file for name, file in files_in(folder).items() if name not in text}


class Suite:
    """A chapter's suite cells, and its folder as a package whose name changes with its contents."""

    def __init__(
        self,
        folder: Path,
        cells: Sequence[NotebookNode],
        provided: Sequence[Statement],
        solutions: Mapping[str, str],
    ) -> None:
        self.folder = folder.resolve()
        files = {name: file_digest(file) for name, file in suite_files(folder).items()}
        self.digest = digest([files, [cell.source for cell in cells]])
        self._package = f"pgmgrade_suite_{digest([self.folder, self.digest])}"
        has_file = (folder / "exercises.py").is_file()
        declared = vars(self.module("exercises")).values() if has_file else ()
        self.exercises = {e.name: e for e in declared if isinstance(e, Exercise)}
        self.drawn: dict[str, Drawn] = {}  # for the exercises that the cells declare
        self._known: Known = {}
        solved = [s for solution in solutions.values() for s in statements(solution)]
        self._cells = list(run_cells(self.folder, cells, [*provided, *solved]))
        for cell in self._cells:
            self._add_exercises(cell, solutions)

    @property
    def mistakes(self) -> dict[str, list[Answer]]:
        return self.known_answers()[True]

    @property
    def alternatives(self) -> dict[str, list[Answer]]:
        return self.known_answers()[False]

    @property
    def test_files(self) -> list[Path]:
        return sorted(self.folder.glob("test_*.py"))

    def module(self, name: str) -> ModuleType:
        if self._package not in sys.modules:
            package = sys.modules[self._package] = ModuleType(self._package)
            package.__path__ = [str(self.folder)]
            sys.path_importer_cache[str(self.folder)] = FileFinder(
                str(self.folder), (_FreshLoader, [".py"])
            )
        with authors_code(self.folder, f"{self.folder / name}.py"):
            return import_module(f"{self._package}.{name}")

    def known_answers(self) -> Known:
        """Read when first wanted: that is half of loading a chapter, and a report needs none."""
        if not self._known:
            known: Known = {True: defaultdict(list), False: defaultdict(list)}
            for file in (self.folder / "mistakes.py", self.folder / "alternatives.py"):
                if file.is_file():
                    values, code = vars(self.module(file.stem)), list(statements(read_text(file)))
                    refuse_namesakes(str(file), code)
                    self._add_answers(known, (str(file), values, code))
            for cell in self._cells:
                self._add_answers(known, cell)
            self._known = known
        return self._known

    def _add_exercises(self, cell: Declared, solutions: Mapping[str, str]) -> None:
        where, values, code = cell
        for function, inputs in values.items():
            if not isinstance(inputs, Inputs):
                continue
            if (name := inputs.exercise) not in solutions:
                hint = did_you_mean(name, solutions)
                raise PgmError(f"{where}: there is no exercise {name!r}.{hint}")
            if name in self.exercises:
                raise PgmError(
                    f"{where}: {name} already has its cases, in exercises.py or another cell."
                )
            read = {x for statement in statements(solutions[name]) for x in statement.reads}
            needs = [other for other in solutions if other in read and other != name]
            self.exercises[name] = Exercise(name, **{"needs": needs, **inputs.options})
            self.drawn[name] = Drawn(inputs, self.folder, as_module(dependencies(function, code)))

    def _add_answers(self, found: Known, declared: Declared) -> None:
        """Take the mistakes and alternatives among the values that a file or a cell declares."""
        where, values, code = declared
        own = [statement for statement in code if not _is_plumbing(statement)]
        for mark in (value for value in values.values() if isinstance(value, Marked)):
            name, exercise = mark.function.__name__, mark.exercise
            if exercise not in self.exercises:
                hint = did_you_mean(exercise, self.exercises)
                raise PgmError(
                    f"{where}: {name} is not marked for an exercise of this suite.{hint}"
                )
            known = found[mark.wrong][exercise]
            if any(answer.id == name for answer in known):
                raise PgmError(f"{where}: {exercise} has another {name} elsewhere. Rename one.")
            text = " ".join((inspect.getdoc(mark.function) or "").split())
            if mark.wrong and not text:
                text = f"That is a known mistake: {name.replace('_', ' ')}."
            known.append(Answer(name, text, _as_answer(name, exercise, own), mark.when))


class _FreshLoader(SourceFileLoader):
    """Ignores cached bytecode, which misses an edit of the same length in the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


def _is_plumbing(statement: Statement) -> bool:
    node = statement.node
    if not isinstance(node, ast.ImportFrom):
        return False
    return node.level > 0 or (node.module or "").startswith("pgmgrade")


def _as_answer(name: str, exercise: str, module: list[Statement]) -> str:
    """The function under the exercise's name, without its marks, after the helpers it uses."""
    node = copy.copy(next(s.node for s in module if name in s.binds))
    assert isinstance(node, ast.FunctionDef)
    node.name, node.decorator_list = exercise, []
    node.body = node.body[ast.get_docstring(node) is not None :]
    others = [s for s in module if not s.binds & {name, exercise}]
    return as_module(dependencies(exercise, [*others, *statements(ast.unparse(node))])).strip()
