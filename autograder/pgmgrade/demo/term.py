"""A whole term on a simulated class, by the same steps as the commands take."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pgmgrade.chapter.content import bundled_chapters
from pgmgrade.collect.intake import collect
from pgmgrade.course.create import create
from pgmgrade.course.folder import Course
from pgmgrade.course.scaffold import add_exercise
from pgmgrade.demo.simulated import brightspace_files, hand_in, mark
from pgmgrade.grading.autograder import choose_confinement
from pgmgrade.grading.final import Grade
from pgmgrade.grading.pool import autograde, default_jobs
from pgmgrade.output import gradescope_run
from pgmgrade.output.feedback import published_grades
from pgmgrade.output.gradescope import write_bundle
from pgmgrade.output.report import write_report
from pgmgrade.output.returning import pack_feedback
from pgmgrade.output.sheet import Options, fill_sheet
from pgmgrade.output.summary import table
from pgmgrade.output.table import write_table
from pgmgrade.release.publish import release
from pgmgrade.similar.page import compare, write_page
from pgmlearn.errors import PgmError
from pgmlearn.files import copy_files

CHAPTERS = ("02", "04", "07")


def term(folder: Path, students: int) -> Iterator[str]:
    """Run it in a new course, and tell each step as it is done."""
    names = [name for name in bundled_chapters() if name.startswith(CHAPTERS)]
    course, first = create(folder, names), names[0]
    yield f"Made a course in {course.root}."
    add_exercise(course, first, "share_at_least")
    yield f"Added an exercise of its own to {first}, as `pgmgrade add` does."
    chosen = {name: course.settings.chapter(name) for name in names}
    chosen[first] = replace(chosen[first], points={"more_parents": 3}, problem_points=1)
    release(course, chosen)
    yield f"Released {', '.join(names)}, with a kit for students in kit/."

    course = Course(folder)
    download, sheet = brightspace_files(course, first, students)
    collect(course, first, download, sheet)
    for name in names[1:]:
        hand_in(course, name, students)
    yield f"A simulated class of {students} handed in notebooks. No student here is real."
    yield f"Collected {first} from a simulated Brightspace download, {download}"
    autograde(course, names, default_jobs(course), trusted=True, progress=True)
    for page in mark(course, first):
        yield f"A simulated marker marked written answers on {page}"
    everyone = []
    for name in names:
        everyone += (found := published_grades(course, name))
        yield f"\n{name} (simulated class)\n" + "\n".join(table(found))
    if any(grade.marks is None for grade in everyone):
        raise PgmError("The grader failed on some notebooks. See `pgmgrade doctor`.")

    named = (g for g in everyone if any(result.mistake for result in g.results.values()))
    shown = next(named, everyone[0])
    yield "\nReturning feedback on " + "\n".join(pack_feedback(course, first).lines)
    yield from _on_gradescope(course, shown)
    filled, grades = course.root / f"{sheet.stem}-filled.csv", course.root / "grades.csv"
    fill_sheet(course, [first], sheet, filled, Options())
    write_table(course, everyone, grades)
    similar = write_page(course, compare(course, first))
    yield f"\nA feedback page:  {course.feedback(shown.student.id, shown.chapter)}"
    yield f"Similar answers:  {similar} (this class copied our solutions)"
    yield f"For Brightspace:  {filled}"
    yield f"The class report: {write_report(course, names)}"
    yield f"The grades:       {grades}"


def _on_gradescope(course: Course, grade: Grade) -> Iterator[str]:
    """Export a bundle, and run it on one upload in Gradescope's folder layout."""
    student, name = grade.student.id, grade.chapter
    points = write_bundle(course, name, bundle := course.root / f"gradescope-{name}.zip")
    yield f"\nTo grade on Gradescope instead, upload {bundle}"
    if choose_confinement(course, trusted=True):  # a bundle trusts nobody
        with TemporaryDirectory() as root, TemporaryDirectory() as scratch:
            shutil.unpack_archive(bundle, Path(root, "source"))
            copy_files({f"{name}.ipynb": course.submitted(student, name)}, Path(root, "submission"))
            score = gradescope_run.results(Path(root), name, Path(scratch))["score"]
        yield f"    Run here, it gives {student} {score:g} of {points:g}, written part aside."
