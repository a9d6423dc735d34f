"""Bringing the corrections to one bundled chapter into the instructor's copy of it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat

from pgmgrade.chapter import stored
from pgmgrade.chapter.content import Chapter, Library, cell_points, set_points
from pgmgrade.chapter.pairing import paired_notebook
from pgmgrade.chapter.source import SCRIPT, as_script, source_notebook
from pgmgrade.upgrade.merging import merge
from pgmlearn.errors import PgmError
from pgmlearn.files import copy_files, file_digest, files_in, write_files, write_text
from pgmlearn.formats.text import read_text


def update_chapter(
    theirs: Path, base: Path, ours: Path, released: bool, aside: Path, library: Library
) -> list[str]:
    """Merge into `theirs` what changed from `base` to `ours`. What collides goes to `aside`."""
    name, points = theirs.name, cell_points(paired_notebook(theirs))
    files = sorted({*files_in(base), *files_in(ours)})
    changed = [file for file in files if file_digest(base / file) != file_digest(ours / file)]
    if not changed:
        return []
    with TemporaryDirectory() as scratch:
        trial = shutil.copytree(theirs, Path(scratch, name))
        said = [f"{name}: brought in our changes to {', '.join(changed)}."]
        for file in changed:
            if kept_aside := _update(trial / file, base / file, ours / file, aside / file):
                said.append(
                    f"{name}: collision in {file}. Your edit stays; ours is in {kept_aside}."
                )
        try:
            said += _keep_points(trial, points) if released else []
            stored.checks(Chapter.load(trial, library))
        except PgmError as error:
            copy_files(files_in(ours), aside)
            why = str(error).replace(str(trial), name)
            return [f"{name}: collision, so it stays as it was; ours is in {aside}. Merged: {why}"]
        shutil.rmtree(theirs)
        shutil.copytree(trial, theirs)
    return said


def _update(theirs: Path, base: Path, ours: Path, aside: Path) -> Path | None:
    """Update one file, and return where the part of ours that collides was put."""
    before, new, own = (_content(path) for path in (base, ours, theirs))
    if own == new or before == new:
        return None
    if own == before:
        theirs.unlink(missing_ok=True)
        copy_files({theirs.name: ours} if ours.exists() else {}, theirs.parent)
    elif isinstance(before, str) and isinstance(new, str) and isinstance(own, str):
        merged, left_out = merge(before, new, own)
        write_text(theirs, merged)
        if left_out:
            write_files({f"{aside.name}.diff": left_out}, aside.parent)
            return aside.with_name(f"{aside.name}.diff")
    elif ours.exists():
        copy_files({aside.name: ours}, aside.parent)
        return aside
    return None


def _content(path: Path) -> str | bytes | None:
    """Code as text, which can be merged, and chapter.py in the layout that a notebook gives it."""
    if not path.exists():
        return None
    if path.name == SCRIPT:
        return as_script(source_notebook(path))
    return read_text(path) if path.suffix == ".py" else path.read_bytes()


def _keep_points(folder: Path, points: dict[str, float]) -> list[str]:
    """Students have been told what a released chapter is worth, so what is new in it is worth 0."""
    notebook = paired_notebook(folder)
    offered = cell_points(notebook)
    if lost := points.keys() - offered.keys():
        raise PgmError(f"it would lose {', '.join(sorted(lost))}.")
    if offered != points:
        set_points(notebook, points)
        nbformat.write(notebook, folder / f"{folder.name}.ipynb")
    new = ", ".join(name.removeprefix("test_") for name in offered if name not in points)
    return [f"{folder.name} is released, so what is new in it has 0 points: {new}."] if new else []
