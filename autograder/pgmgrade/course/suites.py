"""suites/ is a link to source/, so that a file written under either name is the chapter's."""

import shutil
from contextlib import suppress
from pathlib import Path

from pgmgrade.chapter.pairing import CELLS, RECORD
from pgmlearn.errors import PgmError
from pgmlearn.files import copy_files, file_digest, files_in, read_cached


def link_suites(root: Path) -> None:
    with suppress(OSError):  # Windows lets few people make links
        (root / "suites").symlink_to("source", target_is_directory=True)


def gather_suites(root: Path) -> None:
    """Where suites/ is a real folder, as after some ways of copying a course, take up its edits."""
    suites, source = root / "suites", root / "source"
    if suites.is_symlink() or not suites.is_dir():
        return
    seen = {
        f"{folder.name}/{name}": digest
        for folder in suites.iterdir()
        for name, digest in read_cached(folder / RECORD).items()
        if name != CELLS
    }
    edited = {}
    for name in sorted({*seen, *files_in(suites)}):
        here, there, before = file_digest(suites / name), file_digest(source / name), seen.get(name)
        if here in (there, before):
            continue
        if not here or there != (before or ""):
            raise PgmError(
                f"suites/{name} and source/{name} differ, and a chapter is read from source/. "
                "Put what you want there, and then delete the folder suites/."
            )
        edited[name] = suites / name
    copy_files(edited, source)
    shutil.rmtree(suites)
    link_suites(root)
