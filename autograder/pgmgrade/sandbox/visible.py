"""The files that a worker may read: Python, the kit, and the kit's libraries."""

import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from pgmgrade.sandbox.kit_contents import (
    EDITOR,
    WITHHELD,
    distributions,
    kit_requirements,
    requirements,
)
from pgmlearn.errors import PgmError
from pgmlearn.locations import DATA, NOTEBOOKS, PACKAGE

_ANSWERS = (*(PACKAGE / part for part in WITHHELD), NOTEBOOKS, Path(__file__).resolve().parents[1])
_SYSTEM = ("/etc/ld.so.cache", "/dev/urandom", "/usr/share/zoneinfo")


def readable_paths(
    libraries: Sequence[str], hidden: Sequence[Path]
) -> tuple[list[Path], list[Path]]:
    """(What may be read, the folders that may only be listed, as importing requires)."""
    standard = {Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "platstdlib")}
    # Other packages may hold answers, such as another copy of this one.
    sites = {folder / "site-packages" for folder in standard}
    sites |= {Path(p).resolve() for p in sys.path if p.endswith(("site-packages", "dist-packages"))}
    standard |= {Path(p).resolve() for p in sys.path if p.endswith("lib-dynload")}
    shared = [f for f in _loaded_library_folders() if not any(map(f.is_relative_to, sites))]
    system = [Path(path).resolve() for path in _SYSTEM]
    closed = [*_ANSWERS, *(path.resolve() for path in hidden)]
    paths = [p for root in (*standard, *shared, *system) for p in _around(root, [*sites, *closed])]
    for root in (PACKAGE, DATA, *_installed(distributions(libraries))):
        paths += _around(root, closed)
    listed = [folder for folder in (*sites, *standard) if folder.is_dir()]
    return [path for path in dict.fromkeys(paths) if path.exists()], listed


def _around(root: Path, closed: Sequence[Path]) -> Iterator[Path]:
    """Cover a tree except for some folders in it. Landlock can only grant whole trees."""
    inside = [path for path in closed if path.is_relative_to(root) and path.exists()]
    if not inside:
        yield root
    elif root not in inside:
        for child in root.iterdir():
            if not child.is_symlink():
                yield from _around(child, inside)


def _loaded_library_folders() -> set[Path]:
    """Where this process found its shared libraries, and so where it will find more."""
    mapped = Path("/proc/self/maps").read_text()
    return {Path(file).parent for file in re.findall(r" (/.*\.so[.\d]*)$", mapped, re.MULTILINE)}


def _installed(extra: Iterable[str]) -> Iterator[Path]:
    """The top-level files and folders of the kit's libraries, and of all that they require."""
    pending, seen = [*kit_requirements(), *extra], {"pgmlearn", EDITOR}
    while pending:
        name = pending.pop()
        if (key := re.sub(r"[-_.]+", "-", name).lower()) in seen:
            continue
        seen.add(key)
        try:
            found = distribution(name)
        except PackageNotFoundError:
            if name in extra:
                raise PgmError(f"The course's library {name} is not installed.") from None
            continue  # required only on another platform
        pending += requirements(name)
        record = found.read_text("RECORD") or found.read_text("top_level.txt") or ""
        tops = {re.split("[/,]", line)[0] for line in record.splitlines()} - {"", "..", "bin"}
        yield from (Path(str(found.locate_file(top))).resolve() for top in sorted(tops))
