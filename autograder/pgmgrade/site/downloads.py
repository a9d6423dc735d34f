"""Notebooks for Colab, VS Code and JupyterHub, whose first code cell installs the light wheel."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import nbformat

from pgmgrade.chapter.build import WELCOME
from pgmgrade.site.workbook import Workbook
from pgmlearn.files import write_files, write_text

# The wheel's name changes with each edition, and a saved notebook must find the newest.
POINTER = "wheel.txt"
INSTALL = """\
# Run this first. It installs the workbook, unless its browser or full version is here already.
import importlib.util, sys, urllib.request

site = "{site}"
if sys.platform != "emscripten" and not importlib.util.find_spec("pgmgrade"):
    wheel = site + urllib.request.urlopen(site + "{pointer}").read().decode()
    %pip install --quiet "{{wheel}}"
    importlib.invalidate_caches()
    importlib.import_module("pgmlearn.workbook.start").bring_data()"""


@dataclass(frozen=True)
class Addresses:
    site: str  # ends in a slash
    github: str  # OWNER/REPOSITORY/BRANCH, if that holds the site's notebooks/
    browser: bool  # whether there is a lite/
    wheel: str = ""  # within the site, once it is built

    def colab(self, name: str) -> str:
        """Colab opens a notebook from GitHub, and from no other site."""
        if not self.github:
            return ""
        owner, repository, branch = self.github.split("/", 2)
        path = f"{owner}/{repository}/blob/{branch}/notebooks/{name}.ipynb"
        return f"https://colab.research.google.com/github/{quote(path)}"


def write_downloads(site: Path, workbook: Workbook, links: Addresses) -> None:
    write_text(site / POINTER, links.wheel)
    for name in [WELCOME, *workbook.chapters]:
        notebook = workbook.notebook(name)
        for cell in notebook.cells:
            if cell.metadata.get("jupyter", {}).get("source_hidden"):
                cell.metadata.cellView = "form"  # Colab's word for folded
        source = INSTALL.format(site=links.site, pointer=POINTER)
        code = (i for i, cell in enumerate(notebook.cells) if cell.cell_type == "code")
        notebook.cells.insert(next(code, 0), nbformat.v4.new_code_cell(source, id="install"))
        write_files({f"notebooks/{name}.ipynb": nbformat.writes(notebook) + "\n"}, site)
