"""Which version of a problem is this learner's, and where it comes from.

Someone who works alone has each chapter's problems.py, and so the answers. A course's kit has only
statements, drawn when it was released, and a few solved versions that no student is given.
"""

import secrets
from pathlib import Path
from typing import Any, NamedTuple

from pgmlearn.files import read_cached
from pgmlearn.locations import stored_folders
from pgmlearn.problems.cells import PUBLIC_SEED, number_for
from pgmlearn.problems.versions import Key, Mistake, ProblemText, Version
from pgmlearn.problems.writing import Problem, problems_in
from pgmlearn.workbook.kernel import Refusal
from pgmlearn.workbook.saved_progress import keep, kept

IDS = "ids.json"  # a "student" types one; a "learner" is given one

enrolled: list[str] = []  # the id in this notebook, once a course's cell for it has run


class Posed(NamedTuple):
    owner: str
    statement: ProblemText
    version: Version | None  # None in a kit


def student_id() -> str:
    return enrolled[0] if enrolled else read_cached(kept(IDS)).get("student", "")


def learner_id(workbook: Path = Path()) -> str:
    return read_cached(kept(IDS, workbook)).get("learner", "")


def posed(chapter: str, name: str) -> Posed | None:
    """The version that a chapter shows this learner, or None until a student gives an id."""
    if problem := _problem(chapter, name):
        if not learner_id():
            keep(kept(IDS), learner=secrets.token_hex(8))
        version = problem.version(PUBLIC_SEED, number_for(learner_id(), name))
        return Posed(learner_id(), version.statement, version)
    statements, owner = _in_kit(chapter, name)["statements"], student_id()
    return Posed(owner, ProblemText(*statements[number_for(owner, name)]), None) if owner else None


def for_practice(chapter: str, name: str, turn: int) -> Version | None:
    """Fresh numbers or, in a kit, the next of its solved versions, if it has any."""
    if problem := _problem(chapter, name):
        return problem.version(secrets.token_hex(8), 0)
    if not (solved := _in_kit(chapter, name)["practice"]):
        return None
    stored = solved[turn % len(solved)]
    mistakes = tuple(Mistake(*mistake) for mistake in stored["mistakes"])
    statement = ProblemText(**stored["statement"])
    return Version(statement, Key(*stored["key"]), mistakes, stored["solution"])


def _problem(chapter: str, name: str) -> Problem | None:
    """A course's notebook shows the course's numbers, even to someone who has problems.py."""
    folders = [] if enrolled else [f.with_name("source") / chapter for f in stored_folders()]
    return next((problems_in(folder).get(name) for folder in folders if folder.is_dir()), None)


def _in_kit(chapter: str, name: str) -> dict[str, Any]:
    for folder in stored_folders():
        if stored := read_cached(folder / "problems" / f"{chapter}.json").get(name):
            return stored
    raise Refusal(
        f"There are no numbers for the problem {name!r} here. In a course, they come with the "
        "newest kit: open this notebook with its start.py."
    )
