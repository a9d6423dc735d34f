"""The steps of `pgmgrade upgrade`. Wherever it is stopped, running it again finishes the job."""

import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from pgmgrade.chapter.content import SOURCES, Library, bundled_chapters, chapters_in
from pgmgrade.chapter.pairing import paired_notebook
from pgmgrade.chapter.signs import PRIVATE_DATA
from pgmgrade.chapter.slips import leaks
from pgmgrade.course.create import ORIGIN, record_origin, stamp
from pgmgrade.course.folder import Course
from pgmgrade.course.gradebook import due_dates
from pgmgrade.course.settings import FILE_NAME, read_settings
from pgmgrade.course.suites import gather_suites, link_suites
from pgmgrade.release.publish import TooEarly, publish, release, stripped
from pgmgrade.upgrade.chapters import update_chapter
from pgmlearn.files import copy_files, file_digest, files_in, write_text, write_zip

FIRST_RELEASE = Path(__file__).with_name("0.1.0.zip")  # its courses have no record of their own
# All that an upgrade changes, and all that grading again changes and cannot make anew.
BACKED_UP = "*.toml *.py *.db *.json kit.zip source suites release stored records"


def upgrade(root: Path) -> Iterator[str]:
    """Upgrade the course in `root`, and say what was done."""
    version, work = read_settings(root / FILE_NAME).format, root / ".upgrade"
    source, suites, staged = root / "source", root / "suites", work / "source"
    if staged.exists() and not source.exists():  # stopped between the two renames below
        staged.rename(source)
    yield f"Backed up to {_back_up(root)}."
    if version > 1:
        gather_suites(root)
    shutil.rmtree(work, ignore_errors=True)
    shutil.copytree(source, staged, copy_function=shutil.copyfile)
    said = list(_move_suites_in(suites, staged)) if version == 1 else []
    said += _update_chapters(root, staged, work / "base")
    # The chapters and the record of where they came from change together, or not at all.
    record_origin(staged)
    source.rename(work / "old")
    staged.rename(source)
    yield from said
    if suites.is_symlink():
        suites.unlink()
    shutil.rmtree(suites, ignore_errors=True)
    link_suites(root)
    stamp(root, version)
    yield from _release_again(Course(root, upgrading=True))
    stamp(root)
    shutil.rmtree(work)


def _back_up(root: Path) -> Path:
    target = root / "backups" / f"before-upgrade-{datetime.now():%Y%m%d-%H%M%S-%f}.zip"
    entries = [entry for pattern in BACKED_UP.split() for entry in root.glob(pattern)]
    # suites/ may be a link to source/, which is not wanted twice.
    entries = [x for x in entries if x.resolve() != root / "source" or x.name == "source"]
    files = (file for entry in entries for file in [entry, *entry.rglob("*")] if file.is_file())
    write_zip(target, {file.relative_to(root).as_posix(): file for file in files})
    return target


def _move_suites_in(suites: Path, staged: Path) -> Iterator[str]:
    """Format 1 kept suites apart, and gave students nothing from either folder."""
    if (staged / ORIGIN).exists():  # an earlier run got this far
        return
    files = files_in(suites)
    for name, file in files.items():
        if (own := staged / name).exists() and file_digest(own) != file_digest(file):
            own.rename(renamed := own.with_name(f"{own.name}.yours"))
            yield f"The suite has a file of that name, so source/{name} is now {renamed.name}."
    copy_files(files, staged)
    for folder in filter(Path.is_dir, staged.glob("*/data")):
        write_text(folder.parent / PRIVATE_DATA, "Delete this, and students get this folder.\n")
        yield f"source/{folder.parent.name}/data/ stays out of the kit while PRIVATE is in it."


def _update_chapters(root: Path, staged: Path, base: Path) -> Iterator[str]:
    shutil.unpack_archive(staged / ORIGIN if (staged / ORIGIN).exists() else FIRST_RELEASE, base)
    own, library = chapters_in(staged), Library(staged)
    for name in bundled_chapters():
        if name in own:
            released, aside = (root / "release" / name).exists(), root / "collisions" / name
            yield from update_chapter(
                staged / name, base / name, SOURCES / name, released, aside, library
            )
        elif not (base / name).exists():  # else the instructor chose to do without it
            copy_files(files_in(SOURCES / name), staged / name)
            yield f"{name}: added, and not released."
    for name in chapters_in(staged):
        paired_notebook(staged / name)


def _release_again(course: Course) -> Iterator[str]:
    """Stored checks name our modules, so they are made anew even for an unchanged chapter."""
    with course.gradebook() as gradebook:
        shown = {name: dates[0] for name, dates in due_dates(gradebook).items()}
    leaking = {x: leak for x in course.released if (leak := next(leaks(course.chapter(x)), ""))}
    for name in course.released:
        if name in leaking:
            yield f"{leaking[name]}\nIt and kit.zip stay as they were until you release it."
            continue
        settings = course.settings.chapter(name)
        if shown.get(name) and shown[name] != (settings.due and settings.due.astimezone(UTC)):
            yield f"{name}: formgrader said due {shown[name]}, but the date in {FILE_NAME} counts."
        publish(course, name, stripped(course, name, settings), settings)
    if not leaking and any(settings.in_kit for settings in course.settings.chapters.values()):
        try:
            release(course, {})
            yield "There is a new kit.zip. Work done with earlier kits is still graded."
        except TooEarly as error:
            yield f"kit.zip stays as it was until you run `pgmgrade release`.\n{error}"
        yield "Grades of changed chapters are stale. `pgmgrade grade` keeps marks and comments."
