"""Writing a file so that a failure leaves the old one whole, and telling if it has changed."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and move it into place if the block succeeds."""
    target = Path(path).resolve()
    scratch = target.with_name(f".{os.getpid()}-partial-{target.name}")
    try:
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        if error.filename is None or Path(error.filename) == scratch:
            error.filename = os.fspath(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str) -> None:
    """Write UTF-8 text, all or nothing."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_files(texts: Mapping[str, str], folder: Path) -> None:
    """Write {relative name: text} into a folder."""
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_text(folder / name, text)


def write_zip(path: Path, files: Mapping[str, Path]) -> None:
    """Pack {name in the archive: file}, all or nothing."""
    from zipfile import ZIP_DEFLATED, ZipFile

    path.parent.mkdir(parents=True, exist_ok=True)
    with (
        replacing(path) as scratch,
        ZipFile(scratch, "w", ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for name, file in files.items():
            archive.write(file, name)


def digest(value: object) -> str:
    """A short fingerprint of plain data."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    """A fingerprint of a file's bytes, or "" if it cannot be opened."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""


def read_cached(path: Path) -> dict[str, Any]:
    """A small JSON table that can be made again, and so counts as empty if absent or damaged."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def files_in(folder: Path, prefix: str = "") -> dict[str, Path]:
    """{prefix + relative name: file} for a whole tree, in order, less hidden files and caches."""
    found = {path.relative_to(folder): path for path in sorted(folder.rglob("*"))}
    return {
        prefix + name.as_posix(): path
        for name, path in found.items()
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts)
    }


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    """Copy {relative name: file} into a folder. The copies are writable, whatever the originals."""
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder / name) as scratch:
            shutil.copyfile(file, scratch)
