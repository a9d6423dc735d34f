"""The whole site, built beside its folder and then put in place of the last one."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pgmgrade.course.folder import Course
from pgmgrade.site.book import write_book
from pgmgrade.site.downloads import Addresses, write_downloads
from pgmgrade.site.lite import PYODIDE, write_lite
from pgmgrade.site.pyodide import write_pyodide
from pgmgrade.site.running import outputs
from pgmgrade.site.workbook import lay_out
from pgmlearn.errors import PgmError

CONTENTS = ".pgmlearn-site"
PARTIAL = ".partial-site-"


def build_site(
    folder: Path,
    course: Course | None,
    chapters: Sequence[str],
    links: Addresses,
    pyodide: Path | None,
) -> Iterator[str]:
    """Build it, and say which part is next."""
    folder = folder.resolve()
    earlier = _earlier_site(folder)
    folder.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory() as work,
        tempfile.TemporaryDirectory(dir=folder, prefix=PARTIAL) as partial,
    ):
        scratch, site = Path(work), Path(partial, "new")
        workbook = lay_out(scratch / "workbook", course, chapters)
        wheel = workbook.light_wheel(site / "wheels")
        links = replace(links, wheel=f"wheels/{wheel.name}")
        write_downloads(site, workbook, links)
        if links.browser:
            yield "Making the workbook for the browser."
            write_lite(site / "lite", scratch / "lite", workbook)
            write_pyodide(site / "lite" / PYODIDE, wheel, workbook.requirements, pyodide)
        runs = {}
        for name in workbook.chapters:
            yield f"Running {name}."
            runs[name] = outputs(workbook, name)
        yield "Setting the book."
        write_book(site, scratch / "book", workbook, runs, links)
        (site / ".nojekyll").touch()  # or GitHub Pages would leave out _static/
        made = sorted(entry.name for entry in site.iterdir())
        (site / CONTENTS).write_text("\n".join(made), encoding="utf-8")
        for entry in folder.iterdir():
            if entry.name in {*earlier, *made}:
                entry.rename(Path(partial, entry.name))
        for entry in list(site.iterdir()):
            entry.replace(folder / entry.name)


def _earlier_site(folder: Path) -> list[str]:
    """The names that the last build put in a folder. Whatever else is there stays."""
    if (folder / CONTENTS).is_file():
        return (folder / CONTENTS).read_text(encoding="utf-8").splitlines()
    if folder.exists() and any(entry.name != "CNAME" for entry in folder.glob("[!.]*")):
        raise PgmError(
            f"{folder} holds other files, which would be published with the site. "
            "Name a new or empty folder."
        )
    return []
