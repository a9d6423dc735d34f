"""A chapter as the grader sees it: one folder, with its text, its suite and its data."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from functools import cache, cached_property
from pathlib import Path
from textwrap import shorten
from typing import Any
from urllib.parse import unquote

from nbformat import NotebookNode

from pgmgrade.chapter.loading import Suite
from pgmgrade.chapter.pairing import paired_notebook
from pgmgrade.chapter.signs import QUIZ, has_sign, public_data
from pgmgrade.chapter.source import SCRIPT, is_claim, is_suite_cell, source_notebook
from pgmgrade.notebook.program import Statement, as_module, dependencies, statements
from pgmgrade.notebook.regions import REGIONS, shown, stubbed, unmarked
from pgmgrade.notebook.roles import (
    grade_id,
    has_role,
    is_exercise,
    is_question,
    points_of,
    problem_of,
)
from pgmlearn import supplied
from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.files import digest
from pgmlearn.locations import NOTEBOOKS
from pgmlearn.problems.cells import STUDENT_ID, answer_cell
from pgmlearn.problems.writing import Problem, problems_in

SOURCES = NOTEBOOKS / "source"


def bundled_chapters() -> list[str]:
    return sorted(file.parent.name for file in SOURCES.glob("*/exercises.py"))


def resolve_chapter(word: str, chapters: list[str]) -> str:
    """The chapter meant by a name, a number or a path: `07_em`, `7` or `source/07_em/`."""
    stem = Path(word.removesuffix(SCRIPT)).name.removesuffix(".ipynb")
    if stem in chapters:
        return stem
    matches = [
        name
        for name in chapters
        if stem.isdigit() and name.partition("_")[0].lstrip("0") == stem.lstrip("0")
    ]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise PgmError(f"{word!r} could be {' or '.join(matches)}. Give the full name.")
    hint = did_you_mean(stem, chapters) or f" There are {', '.join(chapters)}."
    raise PgmError(f"There is no chapter {word!r}.{hint}")


def chapters_in(parent: Path) -> list[str]:
    """The folders here that hold a chapter's text, in either form, in order."""
    folders = sorted(parent.glob("[!.]*"))
    return [f.name for f in folders if (f / SCRIPT).exists() or (f / f"{f.name}.ipynb").exists()]


def cell_points(notebook: NotebookNode) -> dict[str, float]:
    """The points of each graded cell, by grade_id."""
    graded = (cell for cell in notebook.cells if has_role(cell, "grade", "task"))
    return {_id(cell): points_of(cell) for cell in graded}


def set_points(notebook: NotebookNode, points: Mapping[str, float]) -> None:
    """A graded cell that is not named gets none."""
    for cell in notebook.cells:
        if has_role(cell, "grade", "task"):
            cell.metadata.nbgrader.points = points.get(_id(cell), 0)


class Chapter:
    def __init__(self, folder: Path, source: NotebookNode, library: Library | None = None) -> None:
        """It builds on the chapters of the `library`, by default the bundled ones."""
        self.name, self.folder, self._library = folder.name, folder, library
        suite_cells = [cell for cell in source.cells if is_suite_cell(cell)]
        self.withheld = [cell for cell in source.cells if is_claim(cell) or is_suite_cell(cell)]
        cells = [cell for cell in source.cells if cell not in self.withheld]
        self.source = source = NotebookNode({**source, "cells": cells})
        # An autograded answer is code; a written one is Markdown, and is marked by a person.
        answers = {_id(c): c.source for c in cells if is_exercise(c) and not has_role(c, "grade")}
        written = {_id(c): c.source for c in cells if is_question(c) and has_role(c, "grade")}
        tests = cell_points(source)
        self.is_quiz = has_sign(folder, QUIZ)
        self.problems = self._placed_problems()
        self.solutions = {name: unmarked(cell) for name, cell in answers.items()}
        self.questions = {name: unmarked(cell) for name, cell in written.items()}
        self.provided: list[Statement] = []  # set-up cells, and the text's imports and functions
        self.demonstrations: list[Statement] = []  # the rest, which is never run for grading
        try:
            self._read_code()
        except SyntaxError as error:
            line = (error.text or "").strip()
            raise PgmError(f"{self.name} has a syntax error: {error.msg}: {line}") from None
        self.suite = Suite(folder, suite_cells, self.provided, self.solutions)
        self._check_parts(answers, tests)
        self.exercises = {name: self.suite.exercises[name] for name in answers}
        self.points = {name: tests[f"test_{name}"] for name in answers}

    @classmethod
    def load(cls, folder: Path, library: Library | None = None) -> Chapter:
        """A chapter of a course, with the latest edits to its chapter.py or its notebook."""
        return cls(folder, paired_notebook(folder), library)

    @classmethod
    @cache
    def bundled(cls, word: str) -> Chapter:
        folder = SOURCES / resolve_chapter(word, bundled_chapters())
        return cls(folder, source_notebook(folder / SCRIPT))

    @property
    def data(self) -> dict[str, Path]:
        """The files that students and their answers get, by their paths in the notebook."""
        return public_data(self.folder)

    @cached_property
    def _opening(self) -> str:
        return next((c.source for c in self.source.cells if c.cell_type == "markdown"), "")

    @property
    def title(self) -> str:
        heading = re.search(r"^# (.+)", self._opening, re.MULTILINE)
        return heading[1].strip() if heading else self.name

    @property
    def minutes(self) -> int | None:
        """How long the opening cell says that the chapter takes."""
        time = re.search(r"(\d+)\s+minutes", self._opening)
        return int(time[1]) if time else None

    @property
    def builds_on(self) -> list[str]:
        """The numbers in the opening cell's sentence "It needs chapters 02 and 07."."""
        sentence = re.search(r"needs\s+chapters?\s[^.]*", self._opening)
        return sorted(re.findall(r"\b\d\d\b", sentence[0])) if sentence else []

    @cached_property
    def fingerprint(self) -> str:
        """Changes with whatever could change a score: code, points or the suite."""
        code = [cell.source for cell in self.source.cells if cell.cell_type == "code"]
        return digest([code, self.points, self.suite.digest])

    @property
    def notebook_globals(self) -> list[str]:
        usable = {name for s in self.provided for name in s.binds} | set(self.exercises)
        return sorted({name for s in self.demonstrations for name in s.binds} - usable)

    @property
    def autograded(self) -> list[str]:
        """The cells that carry the points of exercises and problems."""
        return [f"test_{name}" for name in [*self.exercises, *self.problems]]

    @cached_property
    def suppliers(self) -> dict[str, Chapter]:
        """The owner of each routine that this chapter imports, and of those that they import."""
        library = self._library or Library()
        owners: dict[str, Chapter] = {}
        pending = _supplied_in(self.provided)
        while pending:
            if (routine := pending.pop()) not in owners:
                others = (library[x] for x in library if x != self.name and not library[x].is_quiz)
                if not (owner := next((x for x in others if routine in x.exercises), None)):
                    raise PgmError(f"{self.name} imports {routine}, which no other chapter has.")
                owners[routine] = owner
                pending += _supplied_in(owner.program(routine))
        return dict(sorted(owners.items()))

    @cached_property
    def supplied(self) -> dict[str, str]:
        """The source of each routine that `pgmlearn.supplied` must offer to this chapter."""
        return {routine: owner.module(routine) for routine, owner in self.suppliers.items()}

    def needs(self, name: str) -> list[str]:
        """The exercises that this one needs, directly or through others, in order."""
        direct = self.exercises[name].needs
        found = {*direct, *(indirect for need in direct for indirect in self.needs(need))}
        return [exercise for exercise in self.exercises if exercise in found]

    def definition(self, name: str) -> ast.FunctionDef:
        """The teaching solution's own function."""
        nodes = [s.node for s in statements(self.solutions[name]) if name in s.binds]
        if not nodes or not isinstance(nodes[-1], ast.FunctionDef):
            raise PgmError(f"{self.name}: the answer cell {name} must define {name}.")
        return nodes[-1]

    def program(self, name: str, answer: str | None = None) -> list[Statement]:
        """All that it takes to run an answer (by default the teaching solution) on its own."""
        cells = [
            *(self.solutions[need] for need in self.needs(name)),
            answer or self.solutions[name],
        ]
        unique = {s.key: s for s in self.provided}
        unique |= {s.key: s for cell in cells for s in statements(cell)}
        return dependencies(name, list(unique.values()))

    def module(self, name: str, answer: str | None = None) -> str:
        """`program`, as text."""
        return "from __future__ import annotations\n\n" + as_module(self.program(name, answer))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Within this, the author's code finds data/ and its supplied routines in this process."""
        with supplied.using(self.supplied), chdir(self.suite.folder):
            yield

    def namespace(self, name: str, answer: str | None = None) -> dict[str, Any]:
        """`program`, loaded here and unconfined: only for what the chapter's author wrote."""
        namespace: dict[str, Any] = {"__name__": "__main__"}
        try:
            exec(self.module(name, answer), namespace)
        except Exception as error:
            raise PgmError(f"{self.name}: {name} does not load: {error!r}") from error
        return namespace

    def released(self, answers: Mapping[str, str] = {}) -> NotebookNode:
        """The notebook with stubs in its answer cells, or else these `answers`, by grade_id."""
        notebook = copy.deepcopy(self.source)
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.update(outputs=[], execution_count=None)
            if has_role(cell, "solution"):
                name = problem_of(cell)
                cell.source = answer_cell(name) if name else stubbed(cell.source, cell.cell_type)
                cell.metadata["deletable"] = False
            cell.source = shown(cell.source)
            for name in list(cell.get("attachments", ())):
                if f"attachment:{name}" not in unquote(cell.source):  # it was in a model answer
                    del cell.attachments[name]
            # The arrow keys skip a folded cell, so one that an answer needs is shown open.
            if "jupyter" in cell.metadata and any(s in cell.source for s in self._helpers):
                del cell.metadata["jupyter"]
            cell.source = answers.get(_id(cell), cell.source)
        return notebook

    @cached_property
    def _helpers(self) -> set[str]:
        """The source of each function that a teaching solution uses."""
        return {s.source for name in self.exercises for s in self.program(name) if s.is_definition}

    def _placed_problems(self) -> dict[str, Problem]:
        defined, ids = problems_in(self.folder), [_id(cell) for cell in self.source.cells]
        names = dict.fromkeys(filter(None, map(problem_of, self.source.cells)))
        for name in names:
            if name not in defined:
                file, hint = self.folder / "problems.py", did_you_mean(name, defined)
                raise PgmError(f"{self.name} has a problem {name!r} that {file} lacks.{hint}")
            if name == STUDENT_ID or ids.count(name) != 1 or ids.count(f"test_{name}") != 1:
                raise PgmError(
                    f"{self.name}: the problem {name} needs a name of its own, one cell that "
                    "shows it and one for its answer."
                )
        return {name: defined[name] for name in names}

    def _check_parts(self, answers: dict[str, str], tests: dict[str, float]) -> None:
        for name in answers:
            if name not in self.suite.exercises:
                raise PgmError(
                    f"{self.name} has an answer cell {name!r} with no cases. Give it a code cell "
                    f'with @inputs("{name}"), or an Exercise in {self.folder / "exercises.py"}.'
                )
            if f"test_{name}" not in tests:
                raise PgmError(f"{self.name}: {name} has no test cell with the id test_{name}.")
            earlier = list(answers)[: list(answers).index(name)]
            for need in self.suite.exercises[name].needs:
                if need not in earlier:
                    raise PgmError(f"{self.name}: {name} needs {need}, which is not before it.")
        tested = {*answers, *self.problems}
        for cell in self.source.cells:
            is_test = has_role(cell, "grade") and not has_role(cell, "solution")
            if is_test and cell.cell_type == "code" and _id(cell)[5:] not in tested:
                raise PgmError(
                    f"{self.name}: the test cell {_id(cell)!r} belongs to no exercise. Its id "
                    "must be test_ and the id of an answer cell; its tests go in the suite."
                )
            if not has_role(cell, "solution") and "BEGIN SOLUTION" in cell.source:
                raise PgmError(
                    f"{self.name}: a cell that is not an answer holds a solution. It begins "
                    f"{cell.source[:60]!r}."
                )
            for kind, region in REGIONS.items():
                if cell.source.count(f"BEGIN {kind}") != len(region.findall(cell.source)):
                    place = _id(cell) or f"the cell {shorten(cell.source, 60)!r}"
                    raise PgmError(f"{self.name}: {place} has BEGIN {kind} without an END.")

    def _read_code(self) -> None:
        for cell in self.source.cells:
            if cell.cell_type == "code" and not (has_role(cell, "solution") or problem_of(cell)):
                is_setup = "setup" in cell.metadata.get("tags", [])
                for s in statements(shown(cell.source)):
                    usable = is_setup or s.is_import or s.is_definition
                    (self.provided if usable else self.demonstrations).append(s)
        for name in self.solutions:
            self.definition(name)  # or it refuses


class Library(Mapping[str, Chapter]):
    """A course's chapters and the bundled ones that it lacks, each read when first asked for."""

    def __init__(self, sources: Path | None = None) -> None:
        self._own = {name: sources / name for name in chapters_in(sources)} if sources else {}
        self._names = sorted({*self._own, *bundled_chapters()})
        self._load = cache(lambda name: Chapter.load(self._own[name], self))

    def __getitem__(self, name: str) -> Chapter:
        if name not in self._names:
            raise KeyError(name)
        return self._load(name) if name in self._own else Chapter.bundled(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def _supplied_in(program: list[Statement]) -> list[str]:
    imports = (s.node for s in program if isinstance(s.node, ast.ImportFrom))
    return sorted({node.names[0].name for node in imports if node.module == "pgmlearn.supplied"})


def _id(cell: NotebookNode) -> str:
    return grade_id(cell) or ""
