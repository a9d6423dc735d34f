"""Where a course's workbook is: outside every kit, and where a later kit finds it again."""

import shutil
from pathlib import Path

from pgmlearn.files import file_digest, read_cached, write_text
from pgmlearn.workbook.saved_progress import FOLDER, LEDGER

OWNER = f"{FOLDER}/course.txt"


def last_worked(workbook: Path) -> float:
    """When a notebook that differs from the one handed out was last saved, or 0 if none does."""
    blank = read_cached(workbook / LEDGER)
    changed = (f for f in workbook.glob("*.ipynb") if file_digest(f) != blank.get(f.name))
    return max((file.stat().st_mtime for file in changed), default=0)


def course_workbook(course: str, kit: Path, named: Path | None) -> tuple[Path, list[str]]:
    """The folder to open, and what to tell the student. `named` is one that they asked for."""
    note = Path.home() / FOLDER / course / "workbook.txt"
    said: list[str] = []
    known = Path(note.read_text(encoding="utf-8")) if note.exists() else None
    if named:
        if known and last_worked(known):
            return named, said
        folder = named
    elif known and known.is_dir():
        return known, said
    else:
        folder, said = _settle(course, kit)
    for file, text in {note: str(folder.resolve()), folder / OWNER: course}.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        write_text(file, text)
    return folder, said


def _settle(course: str, kit: Path) -> tuple[Path, list[str]]:
    """Go on in the workbook that has the latest work, or start one in the home folder."""
    home = Path.home() / "pgmlearn-workbooks" / course
    found = sorted(_earlier(course, kit, home), key=last_worked, reverse=True)
    if not found:
        return home, ["It is new. If you have worked in another, run this again with its folder."]
    folder, said = home if _in_a_kit(found[0]) else found[0], []
    for old in found:
        if old != folder and last_worked(old):
            copy = folder / f"from {old.parent.name}" if folder.exists() else folder
            shutil.copytree(old, copy, dirs_exist_ok=True)
            said.append(f"Copied your work from {old} to {copy}. Go on in the copy.")
    return folder, said


def _earlier(course: str, kit: Path, home: Path) -> set[Path]:
    """Workbooks in or beside this kit and other downloads of it, unless another course's."""
    places = [kit, kit.parent, Path.home() / "Downloads"]
    places += [kit.parent.parent] * ("kit" in kit.parent.name.casefold())
    patterns = ("workbook", "*[Kk]it*/workbook", "*[Kk]it*/kit/workbook")
    found = {home, *(f for place in places for pattern in patterns for f in place.glob(pattern))}
    owners = {f: (f / OWNER).read_text("utf-8") for f in found if (f / OWNER).exists()}
    return {f for f in found if (f / LEDGER).exists() and owners.get(f, course) == course}


def _in_a_kit(workbook: Path) -> bool:
    """Windows unzips kit.zip to kit/kit/, and a student takes the outer folder for the kit."""
    return "kit" in workbook.parent.name.casefold() or (workbook.parent / "start.py").exists()
