"""A Gradescope autograder for one chapter. It carries this package and the course's own suites."""

import shlex
import sys
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

import pgmgrade
from pgmgrade.chapter.pairing import RECORD, paired_notebook
from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.course.settings import FILE_NAME, read_document
from pgmgrade.release.kit import package_files, write_project
from pgmgrade.sandbox.kit_contents import distributions, requirements
from pgmlearn.errors import PgmError
from pgmlearn.files import copy_files, files_in, write_text, write_zip

SETUP = """\
#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
set -euo pipefail
source="$(cd "$(dirname "$0")" && pwd)"
[ -d "$source/course" ] || source=/autograder/source
root="$(dirname "$source")"

if ! command -v uv >/dev/null; then
    apt-get update
    apt-get install -y libseccomp2 python3-pip
    python3 -m pip install --target "$root/tools" uv
    PATH="$root/tools/bin:$PATH"
fi
uv venv --python {python} "$root/venv"
uv pip install --python "$root/venv/bin/python" "$source/package" {pins}
"$root/venv/bin/python" -P -c "import pgmgrade.output.gradescope_run"
"""

RUN = """\
#!/usr/bin/env bash
# Gradescope copies this beside source/, submission/ and results/, and runs it for each upload.
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
[ -d "$root/source/course" ] || root="$(dirname "$root")"
export PATH="$root/venv/bin:$PATH" OPENBLAS_NUM_THREADS=1
exec python3 -P -m pgmgrade.output.gradescope_run "$root" {chapter}
"""


def write_bundle(course: Course, chapter: str, target: Path, unconfined: bool = False) -> float:
    """Write the zip, and return the points that it can give: not those of written questions."""
    assignment = Assignment(course, chapter)
    assignment.check()
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    scripts = {
        "setup.sh": SETUP.format(python=python, pins=shlex.join(_pins(course))),
        "run_autograder": RUN.format(chapter=shlex.quote(chapter)),
    }
    # Leave to run unconfined on one's own machine is no leave to do so on Gradescope.
    settings = read_document(course.root / FILE_NAME).unwrap()
    settings.setdefault("limits", {})["allow_unconfined"] = unconfined
    with TemporaryDirectory() as scratch:
        bundle, grader = Path(scratch, "bundle"), Path(pgmgrade.__file__).parent
        copy_files(package_files() | files_in(grader, "pgmgrade/"), bundle / "package")
        write_project(bundle / "package", list(requirements().values()))
        copy_files(_course_files(course, chapter), bundle / "course")
        write_text(bundle / "course" / FILE_NAME, tomlkit.dumps(settings))
        for name, script in scripts.items():
            write_text(bundle / name, script)
            (bundle / name).chmod(0o755)
        write_zip(target, {f.relative_to(bundle).as_posix(): f for f in sorted(bundle.rglob("*"))})
    return sum(assignment.points[cell] for cell in course.chapter(chapter).autograded)


def _course_files(course: Course, chapter: str) -> dict[str, Path]:
    files = [course.release(chapter), *course.root.glob("stored/editions/*.json")]
    files += filter(Path.exists, [course.keys(chapter)])
    for name in course.chapters:  # this one may take routines from any other
        paired_notebook(folder := course.folder(name))
        files += [folder / RECORD, *files_in(folder).values()]
    return {file.relative_to(course.root).as_posix(): file for file in files}


def _pins(course: Course) -> list[str]:
    """The same NumPy draws the same hidden data, and so gives the same scores as here."""
    names = ["numpy", "scipy", "nbgrader", *distributions(course.settings.limits.libraries)]
    try:
        return [f"{name}=={metadata.version(name)}" for name in names]
    except metadata.PackageNotFoundError as error:
        raise PgmError(f"The course's library {error.name} is not installed.") from None
