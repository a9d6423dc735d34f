"""What a bundle's run_autograder runs: grade submission/, and write results/results.json."""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pgmgrade.collect.archive import unpack
from pgmgrade.collect.choosing import Chooser
from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.grading.autograder import Autograder
from pgmgrade.grading.final import grades
from pgmgrade.release.cells import save_cells
from pgmgrade.sandbox.confine import diagnose
from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.errors import PgmError
from pgmlearn.files import write_text
from pgmlearn.wording import listed

STUDENT = "student"


def main(root: Path, chapter: str) -> None:
    """A result must have a score, so a failure leaves none: Gradescope then says that it failed."""
    file = root / "results" / "results.json"
    file.parent.mkdir(exist_ok=True)
    file.unlink(missing_ok=True)
    try:
        with TemporaryDirectory() as scratch:
            found = results(root, chapter, Path(scratch))
    except PgmError as error:
        sys.exit(str(error))
    write_text(file, json.dumps(found, indent=1, allow_nan=False))


def results(root: Path, chapter: str, scratch: Path) -> dict[str, Any]:
    course = Course(shutil.copytree(root / "source" / "course", scratch / "course"))
    lacking = [what for what, present, _ in diagnose() if not present]
    if lacking and not course.settings.limits.allow_unconfined:
        raise PgmError(
            f"No student's code was run, as confinement needs {'; and '.join(lacking)}. Export the "
            "submissions for `pgmgrade collect`, or export the bundle with --unconfined."
        )
    try:
        entries = unpack(root / "submission", scratch)
    except PgmError as error:
        return _rejected(str(error))
    if not entries:
        return _rejected("Nothing was uploaded.")
    choice = Chooser(course, chapter).choose(entries)
    if choice.unreadable:
        return _rejected(choice.unreadable)
    if len(choice.wanted) > 1:
        return _rejected(f"There are {len(choice.wanted)} differing copies of the notebook.")
    if not choice.wanted or choice.wanted[0].file is None:
        return _rejected(" ".join(f"{entry.label}: {why}." for entry, why in choice.refused))
    submitted, assignment = course.submitted(STUDENT, chapter), Assignment(course, chapter)
    submitted.parent.mkdir(parents=True)
    shutil.copyfile(choice.wanted[0].file, submitted)
    with course.gradebook() as gradebook:
        save_cells(gradebook, chapter, assignment.released, None)
    with Autograder(assignment, confined=not lacking) as grader:
        grader.grade(STUDENT)
    (grade,) = grades(course, chapter)
    held = [x.result for x in (grade.marks or {}).values() if x.result and x.awaiting]
    if grade.marks is None or any(x.status == CheckStatus.NOT_ATTEMPTED for x in held):  # renamed
        raise PgmError(f"{grade.status}: {grade.reason}")
    said = f"{choice.wanted[0].label} was read as {chapter}, and graded."
    # Only this doubt can be told at once. Those about problems would show which answer is right.
    if unread := [result.exercise for result in held if result.syntax_error]:
        said += (
            f" But the code of {listed(unread)} has a syntax error in Python "
            f"3.{sys.version_info.minor}, which is older than yours. Rewrite it and upload again."
        )
    return {
        "score": round(sum(result.points for result in grade.results.values()), 6),
        "output": said,
        "stdout_visibility": "hidden",
        "tests": [
            {
                "name": name + " (to be checked by hand)" * (result in held),
                "score": result.points,
                "max_score": result.max_points,
                "output": f"{result.text}\n{result.doubt}".strip(),
                "output_format": "text",
                # Shown at once, hidden tests could be probed by uploading again and again.
                "visibility": "after_published",
            }
            for name, result in grade.results.items()
        ],
        "output_format": "text",
    }


def _rejected(reason: str) -> dict[str, Any]:
    output = f"Not graded. {reason} Upload this chapter's .ipynb file again."
    return {"score": 0, "output": output, "output_format": "text"}


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
