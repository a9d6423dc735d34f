"""The map of the workbook, with the learner's progress."""

from collections.abc import Iterable
from pathlib import Path

from pgmlearn.checks.exercise import chapter_files, load_chapter
from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.files import read_cached
from pgmlearn.locations import NOTEBOOKS
from pgmlearn.render.grid import Grid
from pgmlearn.render.view import View, fill
from pgmlearn.workbook.editions import TERMS
from pgmlearn.workbook.saved_progress import ANSWERED, BORROWED, read

_SYMBOLS: dict[str, str] = {
    CheckStatus.PASSED: "✓",
    CheckStatus.NOT_ATTEMPTED: "○",
    BORROWED: "◇",
    ANSWERED: "●",
}
_KEY = "✓ passed its check · ✗ tried · ◇ teaching solution in use · ○ not attempted"


def progress() -> View:
    """Show the chapters, how long each takes, which it needs, and how far you have come."""
    rows: list[list[str | View]] = []
    routines = problems = ""
    for chapter in map(load_chapter, chapter_files()):
        file, states = f"{chapter.name}.ipynb", read(chapter.name)
        link = View(fill("link.html", address=file, text=chapter.title), chapter.title)
        time = f"{chapter.minutes} min" if chapter.minutes else ""
        marks = _marks(chapter.exercises, states), _marks(chapter.problems, states)
        name = link if Path(file).exists() else chapter.title
        rows.append([name, time, ", ".join(chapter.builds_on), *marks, *_terms(file)])
        routines, problems = routines + marks[0].text, problems + marks[1].text
    title = f"{routines.count('✓')} of {len(routines.replace(' ', ''))} routines pass."
    if problems:
        done = problems.count("✓") + problems.count("●")
        title += f" {done} of {len(problems.replace(' ', ''))} problems are done."
    note = _KEY + " · ● answered, to be marked" * ("●" in problems)
    header = ["Chapter", "Time", "Needs", "Routines", "Problems", "Due", "Points"]
    width = len(header) if any(row[-1] for row in rows) else 5
    return Grid([row[:width] for row in rows], header[:width], [1, 6], title=title, note=note).view


def _marks(names: Iterable[str], states: dict[str, str]) -> View:
    marks = {name: _SYMBOLS.get(states.get(name, CheckStatus.NOT_ATTEMPTED), "✗") for name in names}
    return View(fill("marks.html", marks=marks), " ".join(marks.values()))


def _terms(file: str) -> tuple[str, str]:
    """A chapter's due date and points, which only a course's kit gives."""
    cells = read_cached(NOTEBOOKS / file).get("cells", [])
    terms: dict[str, str] = next((c["metadata"] for c in cells if c.get("id") == TERMS), {})
    return terms.get("due", ""), terms.get("points", "")
