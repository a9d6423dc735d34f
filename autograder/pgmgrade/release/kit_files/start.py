"""Install this kit and open the workbook: `python start.py`. It needs only Python and pip.

The workbook and the Python environment are kept in your home folder, not with the kit, so that
deleting a kit loses nothing. Arguments go to `pgmlearn start`.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

KIT = Path(__file__).resolve().parent
COURSE = (KIT / "pgmlearn" / "_notebooks" / "course.txt").read_text(encoding="utf-8")
ENVIRONMENT = Path.home() / ".pgmlearn" / COURSE / "environment"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install() -> None:
    edition, installed = (KIT / "pyproject.toml").read_bytes(), ENVIRONMENT / "edition"
    works = installed.exists() and PYTHON.exists()
    built, newest = (KIT / "built.txt").read_bytes(), ENVIRONMENT / "built.txt"
    if works and installed.read_bytes() == edition:
        return
    if works and newest.exists() and newest.read_bytes() > built:
        print("You have installed a newer kit than this one, so that is used.", flush=True)
        return
    print(f"Installing the kit in {ENVIRONMENT}. The first time takes a few minutes.", flush=True)
    if not works:  # one that works is left as it is: JupyterLab may be running in it
        venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt", with_pip=True)
    if subprocess.call([str(PYTHON), "-m", "pip", "install", "--quiet", str(KIT)]):
        sys.exit("The kit could not be installed: see pip's message above, then try again.")
    installed.write_bytes(edition)
    newest.write_bytes(built)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("The workbook needs Python 3.11 or later. This is " + sys.version.split()[0])
    install()
    start = [str(PYTHON), "-P", "-m", "pgmlearn.cli", "start", "--kit", str(KIT)]
    with subprocess.Popen([*start, *sys.argv[1:]]) as lab:
        while lab.returncode is None:
            try:
                lab.wait()
            except KeyboardInterrupt:  # JupyterLab gets it too, and asks whether to stop
                continue
    return lab.returncode


if __name__ == "__main__":
    sys.exit(main())
