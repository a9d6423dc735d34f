"""A chapter as this course sets it: its points, and everything else that a grade depends on."""

from functools import cached_property

from nbformat import NotebookNode, ValidationError, reader

from pgmgrade.chapter.content import cell_points
from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import read_json
from pgmgrade.course.settings import ChapterSettings
from pgmgrade.judge.problems import Numbers, Released, chapter_seed
from pgmgrade.notebook.roles import problem_of
from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.files import digest, file_digest


def chosen_points(source: NotebookNode, chosen: ChapterSettings, chapter: str) -> dict[str, float]:
    """The source's points by grade_id, with the instructor's overrides and total."""
    points = cell_points(source)
    if chosen.problem_points is not None:
        problems = filter(None, map(problem_of, source.cells))
        points |= {f"test_{name}": chosen.problem_points for name in problems}
    cells = {name.removeprefix("test_"): name for name in points}
    for name, value in chosen.points.items():
        if name not in cells:
            hint = did_you_mean(name, cells) or f" It has {', '.join(cells)}."
            raise PgmError(
                f"{chapter} has no exercise or question {name!r} to give points.{hint} "
                "If you renamed it, rename it in course.toml too."
            )
        points[cells[name]] = value
    if chosen.total is None:
        return points
    if not (before := sum(points.values())):
        raise PgmError(f"{chapter} has no points to scale to a total of {chosen.total:g}.")
    # Round the running sum, so that the hundredths add up to the total.
    scaled, running, given = {}, 0.0, 0.0
    for name, value in points.items():
        running += value * chosen.total / before
        scaled[name] = abs(round(running - given, 2)) if value else 0.0
        given += scaled[name]
    return scaled


def chapter_numbers(course: Course, name: str) -> Numbers:
    released = read_json(course.keys(name), dict[str, list[Released]]) or {}
    return Numbers(chapter_seed(course.settings.seed, name), released)


class Assignment:
    """One released chapter of a course. Each part is read once, when first needed."""

    def __init__(self, course: Course, name: str) -> None:
        if name not in course.released:
            raise PgmError(f"{name} has not been released. Run `pgmgrade release {name}`.")
        self.course, self.name = course, name

    @cached_property
    def released(self) -> NotebookNode:
        try:
            return reader.reads(self.course.release(self.name).read_bytes())  # unvalidated: ours
        except (ValueError, ValidationError):
            raise PgmError(
                f"{self.course.release(self.name)} is damaged. Run `pgmgrade release {self.name}`."
            ) from None

    @cached_property
    def points(self) -> dict[str, float]:
        return cell_points(self.released)

    @cached_property
    def numbers(self) -> Numbers:
        return chapter_numbers(self.course, self.name)

    def check(self) -> None:
        """Refuse a chapter that does not load, or no longer has the shape it was released in."""
        self.course.chapter(self.name).suite.known_answers()
        self._check_points()

    def _check_points(self) -> None:
        settings, chapter = self.course.settings, self.course.chapter(self.name)
        if self.points != chosen_points(chapter.source, settings.chapter(self.name), self.name):
            raise PgmError(
                f"The exercises or points of {self.name} have changed since its release. "
                f"Run `pgmgrade release {self.name}`."
            )

    @cached_property
    def basis(self) -> dict[str, str]:
        """A digest of each thing that, when changed, makes this chapter's grades stale."""
        settings, chapter = self.course.settings, self.course.chapter(self.name)
        self._check_points()
        limits = settings.limits
        code = [cell.source for cell in self.released.cells if cell.cell_type == "code"]
        drawn = {"the problems' numbers": file_digest(self.course.keys(self.name))}
        return (drawn if chapter.problems else {}) | {
            "the chapter or its suite": digest([chapter.fingerprint, code, chapter.supplied]),
            "the points": digest(self.points),
            "the seed": digest(settings.seed),
            "the limits": digest([limits.seconds, limits.memory_mb, limits.libraries]),
        }
