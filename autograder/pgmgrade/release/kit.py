"""The kit: a small project that students install, with the released chapters and no solutions."""

import tempfile
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

import tomlkit

from pgmgrade.course.folder import Course
from pgmgrade.notebook.rebuild import defines
from pgmgrade.sandbox.kit_contents import WITHHELD, distributions, kit_requirements, requirements
from pgmlearn.errors import PgmError
from pgmlearn.files import (
    copy_files,
    digest,
    file_digest,
    files_in,
    write_files,
    write_text,
    write_zip,
)
from pgmlearn.locations import DATA, NOTEBOOKS, PACKAGE
from pgmlearn.workbook.start import COURSE_ID, WELCOME

FILES = Path(__file__).with_name("kit_files")
CHAPTERS = "pgmlearn/_notebooks"
DIAGNOSIS = "pgmlearn/checks/diagnosis/"
SUPPLIED = f"{CHAPTERS}/stored/supplied"
STARTUP = {"pgmlearn/workbook/kernel_startup.ipy": "etc/ipython/startup/pgmlearn.ipy"}


def build_kit(course: Course, chapters: list[str]) -> None:
    """Write a kit's folder and its zip. Other files in the folder stay, outside the zip.

    A quiz's kit has an id of its own, so it neither replaces the course's kit nor sees its hints.
    """
    kit = course.kit(chapters[0])
    with tempfile.TemporaryDirectory(dir=course.root, prefix=".kit-") as scratch:
        staged = Path(scratch, kit.name)
        copy_files(_files(course, chapters), staged)
        for name in chapters:
            supplied = course.chapter(name).supplied
            write_files({f"{x}.py": source for x, source in supplied.items()}, staged / SUPPLIED)
        write_text(staged / CHAPTERS / COURSE_ID, course.settings.id + kit.name.removeprefix("kit"))
        libraries = distributions(course.settings.limits.libraries)
        write_project(staged, [*kit_requirements().values(), *libraries])
        write_text(staged / "built.txt", datetime.now(UTC).isoformat(timespec="microseconds"))
        write_zip(course.root / f"{kit.name}.zip", files_in(staged, f"{kit.name}/"))
        kit.mkdir(exist_ok=True)
        if (kit / "pgmlearn").exists():
            (kit / "pgmlearn").rename(Path(scratch, "old"))
        for entry in list(staged.iterdir()):
            entry.replace(kit / entry.name)


def given_away(course: Course) -> set[str]:
    """The routines whose code is in the present kits."""
    sources = (file.read_text("utf-8") for file in course.root.glob(f"kit*/{SUPPLIED}/*.py"))
    return {name for source in sources for name in defines(source)}


def package_files() -> dict[str, Path]:
    """All of pgmlearn as a wheel lays it out, whether this is an installed copy or a checkout."""
    files = files_in(PACKAGE, "pgmlearn/") | files_in(DATA, "pgmlearn/_data/")
    return files | files_in(NOTEBOOKS, f"{CHAPTERS}/")


def licence() -> dict[str, Path]:
    installed = metadata.files("pgmlearn") or ()
    return {f.name: Path(str(f.locate())) for f in installed if f.name == "LICENSE"}


def _files(course: Course, chapters: list[str]) -> dict[str, Path]:
    files = {name: f for name, f in package_files().items() if name.split("/")[1] not in WITHHELD}
    if chapters[0] in course.quizzes:
        files = {name: file for name, file in files.items() if not name.startswith(DIAGNOSIS)}
    files |= {name: FILES / name for name in ("README.md", "start.py")}
    files |= {"pgmlearn/cli.py": FILES / "cli.py", f"{CHAPTERS}/{WELCOME}": NOTEBOOKS / WELCOME}
    files |= licence()
    for name in chapters:
        checks = f"stored/checks/{name}.json"
        files[f"{CHAPTERS}/{checks}"] = course.root / checks
        if course.chapter(name).problems:
            statements = f"stored/problems/{name}.json"
            files[f"{CHAPTERS}/{statements}"] = course.root / statements
        files[f"{CHAPTERS}/{name}.ipynb"] = course.release(name)
        for path, file in course.chapter(name).data.items():
            other = files.setdefault(f"{CHAPTERS}/{path}", file)
            if file_digest(other) != file_digest(file):
                raise PgmError(
                    f"{other} and {file} differ, but a workbook has one data/. Rename one."
                )
    return files


def write_project(folder: Path, dependencies: list[str]) -> None:
    """Make the packages in a folder installable. Hatchling then builds their wheel.

    The version names the edition, so that installers see a newer kit as a change.
    """
    edition = digest({name: file_digest(file) for name, file in files_in(folder).items()})[:12]
    packages = sorted(file.parent.name for file in folder.glob("*/__init__.py"))
    wheel = {"wheel": {"shared-data": STARTUP}}
    project = {
        "build-system": {"requires": ["hatchling>=1.25"], "build-backend": "hatchling.build"},
        "project": {
            "name": "pgmlearn",
            "version": f"{metadata.version('pgmlearn').partition('+')[0]}+kit.{edition}",
            "description": "A course's workbook on learning Bayesian networks",
            "requires-python": ">=3.11",
            "dependencies": dependencies,
            "optional-dependencies": {"nbgrader": [requirements()["nbgrader"]]},
            "scripts": {"pgmlearn": "pgmlearn.cli:main"},
        },
        # A .gitignore above the folder must not leave any of it out.
        "tool": {"hatch": {"build": {"packages": packages, "ignore-vcs": True, "targets": wheel}}},
    }
    write_text(folder / "pyproject.toml", tomlkit.dumps(project))
