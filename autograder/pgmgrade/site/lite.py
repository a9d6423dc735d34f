"""The workbook in the browser, on JupyterLite."""

import json
import sys
from pathlib import Path

import nbformat
from jupyter_core.paths import jupyter_path
from jupyterlite_pyodide_kernel.constants import PYODIDE_KERNEL_PLUGIN_ID

from pgmgrade.site.assets import run_tool
from pgmgrade.site.pyodide import FOR_THE_KERNEL, START
from pgmgrade.site.workbook import Workbook
from pgmlearn.files import copy_files, write_files
from pgmlearn.workbook.my_work import PAGE
from pgmlearn.workbook.start import handed_out

PYODIDE = "python"  # the folder in lite/
EXTENSIONS = ["@jupyterlite/pyodide-kernel-extension", "@jupyter-widgets/jupyterlab-manager"]
SETTINGS = {
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 3},
}
MY_WORK = """\
# My work

Your notebooks and your progress are kept **in this browser and nowhere else**. Clearing its data
deletes them, so download a copy now and then. The same file restores them on another device.

Close the chapters that you have open. Then click the cell below, and press Shift+Enter."""


def write_lite(folder: Path, sources: Path, workbook: Workbook) -> None:
    """Write JupyterLite's `sources`, and build them into `folder`."""
    copy_files(handed_out(workbook.notebooks), sources / "files")
    code = "from pgmlearn.workbook.my_work import my_work\n\nmy_work()"
    cells = [nbformat.v4.new_markdown_cell(MY_WORK), nbformat.v4.new_code_cell(code)]
    kernel = {"name": "python", "display_name": "Python (Pyodide)", "language": "python"}
    page = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(page, sources / "files" / PAGE)
    python = {
        "pyodideUrl": f"./{PYODIDE}/{START.name}",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {"packages": ["pgmlearn", *FOR_THE_KERNEL]},
    }
    running = {
        "appName": "pgmlearn",
        "appUrl": "./tree",
        # Two courses on one host keep their work apart, and a site that moves within it keeps it.
        "contentsStorageName": f"pgmlearn {workbook.course}".strip(),
        "exposeAppInBrowser": True,
        "litePluginSettings": {PYODIDE_KERNEL_PLUGIN_ID: python},
    }
    building = {
        "ignore_sys_prefix": True,  # or else every extension that is installed here would go in
        "federated_extensions": [str(_extension(name)) for name in EXTENSIONS],
        "no_sourcemaps": True,
    }
    files = {
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": running},
        "jupyter_lite_config.json": {"LiteBuildConfig": building},
        "overrides.json": SETTINGS,
    }
    write_files({name: json.dumps(content) for name, content in files.items()}, sources)
    command = [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", str(folder)]
    run_tool("JupyterLite failed", command, sources)


def _extension(name: str) -> Path:
    return next(filter(Path.is_dir, map(Path, jupyter_path("labextensions", name))))
