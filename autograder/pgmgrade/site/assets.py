"""Other people's tools, and their files that a site serves: fetched once, and then cached."""

import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from pgmlearn.errors import PgmError

MATHJAX = "mathjax@3.2.2"  # version 4 fetches its fonts from another host
GRAPHVIZ = "@viz-js/viz@3.31.0"


def cache(kind: str) -> Path:
    folder = user_cache_path("pgmlearn") / kind
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def run_tool(failure: str, command: list[str], folder: Path) -> str:
    """Return what it printed, or refuse with the words `failure`."""
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    printed = (done.stdout + done.stderr).decode(errors="replace")
    if done.returncode:
        raise PgmError(f"{failure}:\n{printed[-3000:].strip()}")
    return printed


def from_npm(package: str) -> Path:
    """The folder of a package, given as name@version. None of its scripts is run."""
    folder = cache("npm") / package.replace("/", "-")
    if folder.is_dir():
        return folder
    if not (npm := shutil.which("npm")):
        raise PgmError(f"The site needs {package} from npm. Install Node.js, which includes npm.")
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        command = [npm, "pack", "--ignore-scripts", package]
        run_tool(f"npm could not fetch {package}", command, Path(scratch))
        with tarfile.open(next(Path(scratch).glob("*.tgz"))) as archive:
            archive.extractall(scratch, filter="data")
        if not folder.is_dir():  # another build may have been quicker
            Path(scratch, "package").rename(folder)
    return folder
