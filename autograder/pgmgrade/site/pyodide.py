"""Python for the browser: Pyodide, with the packages that the workbook needs and no others.

Its lock file lists the workbook too, so a kernel starts with everything in place.
"""

import json
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL, PYODIDE_LOCK, PYODIDE_VERSION
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from pgmgrade.site.assets import GRAPHVIZ, cache, from_npm
from pgmlearn.errors import PgmError
from pgmlearn.files import copy_files, file_digest, replacing, write_text, write_zip

RUNTIME = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
FOR_THE_KERNEL = ["comm", "ipython", "jedi", "micropip"]
# start.mjs stands in for the first; the second has no work to do; the others are for front ends.
LEFT_OUT = {"pygraphviz", "psutil", "jupyterlab-widgets", "widgetsnbextension"}
START = Path(__file__).with_name("templates") / "start.mjs"

Entry = dict[str, Any]


def write_pyodide(
    folder: Path, wheel: Path, requirements: Iterable[str], distribution: Path | None
) -> None:
    """Packages come from an unpacked `distribution` of Pyodide, or else from Pyodide's host."""
    core = from_npm(f"pyodide@{PYODIDE_VERSION}")
    files = {name: core / name for name in RUNTIME} | {wheel.name: wheel, START.name: START}
    copy_files(files | {"viz.mjs": from_npm(GRAPHVIZ) / "dist" / "viz.js"}, folder)
    lock = json.loads((core / PYODIDE_LOCK).read_bytes())
    offered = _packages_of(distribution, lock["info"]) if distribution else lock["packages"]
    needed = names_in(requirements)
    lock["packages"] = {"pgmlearn": entry(wheel, needed)}
    for name, found in chosen([*needed, *FOR_THE_KERNEL], offered):
        if found:
            copy_files({found["file_name"]: _fetched(found, distribution)}, folder)
        lock["packages"][name] = found or entry(repacked(name, folder), _needs(name))
    write_text(folder / PYODIDE_LOCK, json.dumps(lock))


def chosen(names: Iterable[str], offered: dict[str, Entry]) -> Iterator[tuple[str, Entry | None]]:
    """These packages and all that they need, each with Pyodide's entry for it if there is one."""
    pending, seen = list(names), set()
    while pending:
        if (name := canonicalize_name(pending.pop())) not in seen:
            seen.add(name)
            pending += offered[name]["depends"] if name in offered else _needs(name)
            yield name, offered.get(name)


def entry(wheel: Path, depends: list[str]) -> Entry:
    name, version, *_ = wheel.name.split("-")
    return {
        **{"name": canonicalize_name(name), "version": version, "depends": depends},
        **{"file_name": wheel.name, "sha256": file_digest(wheel), "imports": []},
        **{"install_dir": "site", "package_type": "package"},
    }


def repacked(name: str, folder: Path) -> Path:
    """A wheel of a package that is installed here. So ipywidgets matches its front end."""
    installed = _installed(name)
    if "none-any" not in (installed.read_text("WHEEL") or ""):
        raise PgmError(
            f"{name} has compiled code, and Pyodide has no build of it. "
            "Add --no-browser to make the site without the workbook in the browser."
        )
    wheel = folder / f"{name.replace('-', '_')}-{installed.version}-py3-none-any.whl"
    own = (file for file in installed.files or () if not {"..", "__pycache__"} & {*file.parts})
    write_zip(wheel, {file.as_posix(): Path(file.locate()) for file in own})
    return wheel


def _installed(name: str) -> metadata.Distribution:
    try:
        return metadata.distribution(name)
    except metadata.PackageNotFoundError:
        raise PgmError(f"{name} is not among Pyodide's packages, nor installed here.") from None


def _needs(name: str) -> list[str]:
    return names_in(_installed(name).requires or ())


def names_in(requirements: Iterable[str]) -> list[str]:
    browser = {"sys_platform": "emscripten", "platform_system": "Emscripten", "extra": ""}
    wanted = (
        r for r in map(Requirement, requirements) if not r.marker or r.marker.evaluate(browser)
    )
    return sorted({str(canonicalize_name(r.name)) for r in wanted} - LEFT_OUT)


def _packages_of(distribution: Path, wanted: Entry) -> dict[str, Entry]:
    if not (distribution / PYODIDE_LOCK).is_file():
        raise PgmError(f"{distribution} is no distribution of Pyodide: it has no {PYODIDE_LOCK}.")
    lock = json.loads((distribution / PYODIDE_LOCK).read_bytes())
    if lock["info"].get("abi_version") != wanted["abi_version"]:
        raise PgmError(f"{distribution} is another version of Pyodide. Get {PYODIDE_VERSION}.")
    return lock["packages"]


def _fetched(package: Entry, distribution: Path | None) -> Path:
    name = package["file_name"]
    file = (distribution or cache(f"pyodide-{PYODIDE_VERSION}")) / name
    if not distribution and file_digest(file) != package["sha256"]:
        address = f"{PYODIDE_CDN_URL}/{name}"
        try:
            with urlopen(address, timeout=60) as response, replacing(file) as partial:
                partial.write_bytes(response.read())
        except OSError as error:
            raise PgmError(
                f"Could not fetch {address}: {error}. Give an unpacked distribution of Pyodide "
                f"{PYODIDE_VERSION} with --pyodide, or add --no-browser."
            ) from None
    if file_digest(file) != package["sha256"]:
        raise PgmError(f"{file} is missing, or is not the file that Pyodide's lock describes.")
    return file
