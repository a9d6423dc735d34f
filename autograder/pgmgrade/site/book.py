"""The book: the chapters and the manual, set by Sphinx."""

import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

import nbformat

from pgmgrade.chapter.build import WELCOME
from pgmgrade.output.pages import render
from pgmgrade.site.assets import MATHJAX, from_npm, run_tool
from pgmgrade.site.downloads import Addresses
from pgmgrade.site.pages import page
from pgmgrade.site.running import Outputs
from pgmgrade.site.workbook import Workbook
from pgmlearn.files import copy_files, files_in, write_text
from pgmlearn.locations import DATA

HERE = Path(__file__).resolve().parent
# Inside an installed package, or at the top of a checkout.
MANUAL = HERE / "_docs" if (HERE / "_docs").is_dir() else HERE.parents[2] / "docs"
REFERENCE = "docs/api.md"
SECTIONS = {
    "Using the library": ["api", "own-data", "formats"],
    "Teaching a course": [
        "instructor",
        "course-folder",
        "lms",
        "similarity",
        "confinement",
        "site",
    ],
    "Changing it": ["architecture", "check", "writing-a-chapter", "performance"],
}


def write_book(
    site: Path, sources: Path, workbook: Workbook, runs: Mapping[str, Outputs], links: Addresses
) -> None:
    """Write Sphinx's `sources`, and build them into `site`."""
    manual = _manual(workbook)
    copy_files(manual | files_in(HERE / "static", "_static/") | _mathjax(), sources)
    for name in manual:
        if name.endswith(".md"):
            write_text(sources / name, _without_dead_links(sources / name))
    for name in [WELCOME, *workbook.chapters]:
        buttons = render("buttons.html", __package__, name=name, links=links)
        nbformat.write(page(workbook, name, runs.get(name, {}), buttons), sources / f"{name}.ipynb")
    chapters = [workbook.stored("checks", name) for name in workbook.chapters]
    values = {"chapters": chapters, "course": workbook.course, "links": links}
    for name in ("index.md", "running.md"):
        write_text(sources / name, render(name, __package__, **values, manual=_contents(manual)))
    shutil.copyfile(HERE / "templates" / "conf.txt", sources / "conf.py")
    sphinx = [sys.executable, "-m", "sphinx", "--quiet", "--doctree-dir", "_trees", ".", str(site)]
    print(run_tool("Sphinx failed", sphinx, sources), end="", file=sys.stderr)  # its warnings


def _manual(workbook: Workbook) -> dict[str, Path]:
    """Students get the reference alone: the other pages explain what they are asked to write."""
    files = files_in(MANUAL, "docs/")
    files = {REFERENCE: files[REFERENCE]} if workbook.course else files
    return files | {"data/README.md": DATA / "README.md"}


def _contents(manual: Mapping[str, Path]) -> dict[str, list[str]]:
    """{caption: pages}. A page that SECTIONS does not name is about the library."""
    pages = [name.removesuffix(".md") for name in manual if name.endswith(".md")]
    contents = {
        caption: [f"docs/{name}" for name in names if f"docs/{name}" in pages]
        for caption, names in SECTIONS.items()
    }
    placed = {name for names in contents.values() for name in names}
    contents["Using the library"] += [name for name in pages if name not in placed]
    return {caption: names for caption, names in contents.items() if names}


def _without_dead_links(file: Path) -> str:
    """A link to a file that the book lacks becomes its words."""

    def kept(link: re.Match[str]) -> str:
        return link[0] if (file.parent / link[2]).is_file() else link[1]

    text = file.read_text(encoding="utf-8")
    return re.sub(r"\[([^\[\]]+)\]\(([\w./-]+\.\w+)(#[^)]*)?\)", kept, text)


def _mathjax() -> dict[str, Path]:
    package = from_npm(MATHJAX)
    wanted = ("tex-chtml-full.js", "output/chtml/fonts/", "a11y/", "sre/")
    files = {name: f for name, f in files_in(package / "es5").items() if name.startswith(wanted)}
    files["LICENSE"] = package / "LICENSE"
    return {f"_static/mathjax/{name}": file for name, file in files.items()}
