"""Final feedback pages, packed to go back the way that the work came, or else by mail."""

import io
import shutil
import zipfile
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import v4

from pgmgrade.collect.versions import Versions
from pgmgrade.course.folder import Course
from pgmgrade.course.register import Register
from pgmgrade.grading.final import Grade
from pgmgrade.lms.exchange import SECRET, ExchangeNaming
from pgmgrade.lms.naming import Address
from pgmgrade.lms.people import Identity
from pgmgrade.lms.systems import NAMINGS
from pgmgrade.output.feedback import EXCHANGE_FILES, outgoing_grades
from pgmgrade.output.summary import without_score
from pgmgrade.output.table import COLUMNS, FOR_EXCEL, csv_text
from pgmgrade.release.reveals import why_open
from pgmlearn.files import copy_files, file_digest, replacing, write_text
from pgmlearn.wording import counted, listed

PAGES, MERGE = "by-mail", "mail-merge.csv"
_UPLOADS = {kind.system: kind.upload for kind in NAMINGS if kind.upload}


@dataclass
class Returned:
    """What was written and who was left out, and whose pages are for nbgrader's exchange."""

    count: int
    lines: list[str] = field(default_factory=list)
    exchange: list[str] = field(default_factory=list)


def pack_feedback(course: Course, chapter: str, by_mail: bool = False) -> Returned:
    """Write returned/CHAPTER/ anew. Nothing from an earlier run stays, even if this one fails."""
    folder = course.root / "returned" / chapter
    _clear(folder)
    found = outgoing_grades(course, chapter)
    final = [grade for grade in found if grade.score is not None]
    addresses, doubtful = ({}, []) if by_mail else _addresses(course, chapter)
    routes: dict[str, list[Grade]] = defaultdict(list)
    for grade in final:
        address = addresses.get(grade.student.id)
        routes[address.system if address else MERGE].append(grade)
    result = Returned(len(final), [f"{chapter}: {len(final)} of {len(found)} are final."])
    for route, own in sorted(routes.items()):
        pages = {grade.student.id: course.feedback(grade.student.id, chapter) for grade in own}
        if route == ExchangeNaming.system:
            result.exchange = list(pages)
        elif route == MERGE:
            result.lines += _for_mail(folder, own, pages, name_them=len(routes) > 1)
        else:
            file = folder / f"{route.lower()}.zip"
            _for_upload(file, {addresses[who].file: page for who, page in pages.items()})
            result.lines.append(f"{counted(len(own), 'page')} in {file}\n    {_UPLOADS[route]}")
    if mailed := [grade.student.id for grade in final if grade.student.id in doubtful]:
        result.lines.append(f"By mail, as the account may be another's: {listed(mailed)}")
    if final and course.chapter(chapter).problems and (why := why_open(course, chapter)):
        result.lines.append(f"Worked solutions of problems are held back: the chapter {why}.")
    result.lines += [f"Left out of {line}" for line in without_score(found, most=len(found))]
    return result


def _clear(folder: Path) -> None:
    for name in (MERGE, *(f"{system.lower()}.zip" for system in _UPLOADS)):
        (folder / name).unlink(missing_ok=True)
    if (folder / PAGES).exists():
        shutil.rmtree(folder / PAGES)


def _addresses(course: Course, chapter: str) -> tuple[dict[str, Address], list[str]]:
    """Those that are one student's alone, and the students whose work came from another's."""
    found = {}
    for student in course.students():
        submitted = course.submitted(student, chapter)
        if all(submitted.with_name(name).is_file() for name in EXCHANGE_FILES):
            secret = file_digest(submitted.with_name(SECRET))
            found[student] = Address(ExchangeNaming.system, secret)
        elif address := Versions(course, student, chapter).address():
            found[student] = address
    users, register = Counter(found.values()), Register.of(course)

    def is_own(student: str, address: Address) -> bool:
        named = register.match_one(Identity(address.name))
        bearers = [each.id for each in filter(None, (named.student, *named.rivals))]
        return users[address] == 1 and (student in bearers or not bearers)

    own = {student: address for student, address in found.items() if is_own(student, address)}
    return own, [student for student in found if student not in own]


def _for_mail(
    folder: Path, found: Sequence[Grade], pages: Mapping[str, Path], name_them: bool
) -> list[str]:
    """Pages named by id, which no two students share, and a sheet that says whom to send each."""
    files = {who: f"{PAGES}/{who}-{page.stem}-feedback.html" for who, page in pages.items()}
    copy_files({files[who]: page for who, page in pages.items()}, folder)
    titles = "email", "name", "student_id", "chapter", "score", "max_score"
    columns = {title: COLUMNS[title] for title in titles}
    columns["attachment"] = lambda grade: folder / files[grade.student.id]
    write_text(folder / MERGE, FOR_EXCEL + csv_text(columns, found))
    whose = f" ({listed(pages, 10)})" if name_them else ""
    lines = [f"{counted(len(found), 'page')} to mail{whose}, listed in {folder / MERGE}"]
    if unknown := [grade.student.id for grade in found if not grade.student.email]:
        lines.append(f"    No email address is known for {listed(unknown, 10)}.")
    return lines


def _for_upload(file: Path, pages: Mapping[str, Path]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with replacing(file) as scratch:
        scratch.write_bytes(_zipped({name: _as_named(name, page) for name, page in pages.items()}))


def _as_named(name: str, page: Path) -> bytes:
    """The page, in the kind of file that the name promises."""
    own_name = f"{page.stem}-feedback.html"
    if name.endswith(".ipynb"):
        return _notebook(own_name, page.read_text(encoding="utf-8"))
    return _zipped({own_name: page.read_bytes()}) if name.endswith(".zip") else page.read_bytes()


def _notebook(name: str, page: str) -> bytes:
    """One that shows the page when opened, and saves it whole when run."""
    note = (
        "**This is your feedback, not your notebook: do not save it over your work.** "
        f"For its full layout and formulas, run the cell below and open `{name}` in a browser."
    )
    saving = (
        f"# Save the page\nwith open({name!r}, 'wb') as file:\n    file.write({page.encode()!r})"
    )
    shown = v4.new_output("display_data", {"text/html": page.partition("<body>")[2]})
    cell = v4.new_code_cell(saving, outputs=[shown], metadata={"jupyter": {"source_hidden": True}})
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = v4.new_notebook(cells=[v4.new_markdown_cell(note), cell])
    notebook.metadata.kernelspec = kernel
    return nbformat.writes(notebook).encode()


def _zipped(files: Mapping[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
