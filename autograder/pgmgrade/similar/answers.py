"""The code that is compared: what each student wrote, our solutions, and the kit's library."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from nbformat import NotebookNode

from pgmgrade.chapter.content import Chapter
from pgmgrade.judge.submission import Submission
from pgmgrade.notebook.program import Statement, as_module, statements_if_any
from pgmgrade.notebook.roles import is_exercise
from pgmgrade.sandbox.kit_contents import WITHHELD
from pgmgrade.similar.flow import Fingerprints, fingerprints
from pgmlearn.files import files_in
from pgmlearn.locations import PACKAGE


@dataclass(frozen=True)
class Code:
    text: str
    prints: Fingerprints
    origin: str = ""  # in the library


class Answers:
    """Reads the answers to one chapter, less the code that every student was given."""

    def __init__(self, chapter: Chapter) -> None:
        self._chapter = chapter
        self._given = {statement.key for statement in chapter.provided}
        self._imports = [s.node for s in chapter.provided if s.is_import]
        stubs = [cell.source for cell in chapter.released().cells if is_exercise(cell)]
        starter = [s.node for stub in stubs for s in statements_if_any(stub)]
        self._starter = fingerprints([*self._imports, *starter]).keys()

    def of(self, notebook: NotebookNode) -> dict[str, Code]:
        """By exercise: every version that the grader would try, with the helpers that it uses."""
        submission = Submission(self._chapter, notebook)
        versions = {x: submission.programs(x, {}) for x in self._chapter.exercises}
        return {x: self._code(x, [each.statements for each in own]) for x, own in versions.items()}

    @property
    def solutions(self) -> dict[str, Code]:
        return {
            x: self._code(x, [tuple(self._chapter.program(x))]) for x in self._chapter.exercises
        }

    def _code(self, name: str, versions: list[tuple[Statement, ...]]) -> Code:
        others = self._chapter.exercises.keys() - {name}
        own = (
            as_module(s for s in version if s.key not in self._given and not s.binds & others)
            for version in versions
        )
        text, prints = "", Fingerprints()
        for source in dict.fromkeys(own):
            try:
                body = ast.parse("\n" * text.count("\n") + source).body  # lines as in `text`
                found = fingerprints([*self._imports, *body], name)
            except (RecursionError, SyntaxError):  # nested too deep to be anyone's answer
                continue
            prints |= {key: lines for key, lines in found.items() if key not in self._starter}
            text += source + "\n"
        return Code(text.rstrip(), prints)


@cache
def library() -> list[Code]:
    """Each function of pgmlearn whose source is in a kit."""
    return [
        code
        for name, file in files_in(PACKAGE).items()
        if name.endswith(".py") and name.split("/")[0] not in WITHHELD
        for code in _functions(f"pgmlearn/{name}", file.read_text(encoding="utf-8"))
    ]


def _functions(path: str, source: str) -> Iterator[Code]:
    module, lines = ast.parse(source).body, source.split("\n")
    imports = [x for x in module if isinstance(x, ast.Import | ast.ImportFrom)]
    methods = [x for owner in module if isinstance(owner, ast.ClassDef) for x in owner.body]
    for function in (x for x in module + methods if isinstance(x, ast.FunctionDef)):
        text = "\n".join(lines[function.lineno - 1 : function.end_lineno])
        ast.increment_lineno(function, 1 - function.lineno)
        prints = fingerprints([*imports, function], function.name)
        yield Code(text, prints, f"{function.name} in {path}")


Work = Mapping[str, Code]  # one author's, by exercise
