"""Work that is kept in a browser: packing it into one file, and restoring it from that."""

import json
import re
import zipfile
import zlib
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from io import BytesIO
from pathlib import Path
from typing import Any

from pgmlearn.checks.verdict import CheckStatus
from pgmlearn.errors import PgmError
from pgmlearn.files import files_in, read_cached, write_text
from pgmlearn.locations import NOTEBOOKS
from pgmlearn.render.card import BLUE, GREEN, ORANGE, Card
from pgmlearn.render.view import View, fill
from pgmlearn.workbook import editions
from pgmlearn.workbook.kernel import cell_digest
from pgmlearn.workbook.saved_progress import FOLDER
from pgmlearn.workbook.start import install, keep_earlier
from pgmlearn.workbook.whereabouts import LEDGER

PAGE = "my_work.ipynb"  # the notebook that calls `my_work`
LARGEST = 300 * 2**20  # bytes, unpacked


def my_work() -> Any:
    """Buttons to download all of one's work, to restore it, and to take corrected chapters."""
    import ipywidgets as widgets

    wide, report = {"width": "17em"}, widgets.HTML()
    pack = widgets.Button(description="Pack my work", button_style="primary", layout=wide)
    upload = widgets.FileUpload(description="Restore from a file", accept=".zip", layout=wide)
    correct = widgets.Button(description="Take corrected chapters", layout=wide)

    def tell(action: Callable[[], Card]) -> None:
        try:
            report.value = action().html
        except PgmError as error:
            report.value = Card("! Nothing was changed", [str(error)], ORANGE).html

    def uploaded(_: object) -> None:
        if upload.value:
            tell(lambda: Card("✓ Done", restore(bytes(upload.value[0].content)), GREEN))

    pack.on_click(lambda _: tell(_download))
    upload.observe(uploaded, "value")
    correct.on_click(lambda _: tell(lambda: Card("✓ Up to date", install(Path()), GREEN)))
    return widgets.VBox([pack, upload, correct, report])


def _download() -> Card:
    name, content = f"pgmlearn-work-{date.today()}.zip", b64encode(packed()).decode()
    link = View(fill("download.html", name=name, content=content), name)
    return Card("Your work, as it was last saved", [link], BLUE)


def packed(folder: Path = Path()) -> bytes:
    """A zip of the workbook. Unzipped on a computer, it is a folder for `pgmlearn start`."""
    files = files_in(folder) | files_in(folder / FOLDER, f"{FOLDER}/")
    content = BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            if name not in (PAGE, LEDGER):
                archive.writestr(name, file.read_bytes())
    return content.getvalue()


def restore(content: bytes, folder: Path = Path()) -> list[str]:
    """Unpack a zip over the workbook without losing any work, and say what was done."""
    files = _unpacked(content)
    restored, kept = [], []
    for name, saved in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if name.startswith(f"{FOLDER}/") and name.endswith(".json"):
            here = read_cached(file)
            passed = {x: state for x, state in here.items() if state == CheckStatus.PASSED}
            write_text(file, json.dumps(here | json.loads(saved) | passed))
            continue
        if file.exists():
            if _written(name, saved) == _written(name, file.read_bytes()) or _is_blank(saved):
                continue
            if not _is_blank(file.read_bytes()):
                kept.append(keep_earlier(folder, name))
        file.write_bytes(saved)
        restored.append(name)
    said = [f"Restored {', '.join(restored)}." if restored else "All of it was here already."]
    return said + [f"What you had here is kept as {', '.join(kept)}."] * bool(kept)


def is_outdated(name: str) -> bool:
    """Whether the notebook of this name is from an earlier edition than the package's."""
    mine, newest = read_cached(Path(name)), read_cached(NOTEBOOKS / name)
    return bool(mine and newest) and editions.stamp(mine) != editions.stamp(newest)


def _unpacked(content: bytes) -> dict[str, bytes]:
    """The files of a zip that `packed` made, all read before any is written."""
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if sum(entry.file_size for entry in entries) > LARGEST:
                raise PgmError(f"That zip holds more than {LARGEST // 2**20} MB.")
            files = {entry.filename: archive.read(entry) for entry in entries}
        for name in files:
            if name.startswith(f"{FOLDER}/") and name.endswith(".json"):
                dict(json.loads(files[name]))
    except (zipfile.BadZipFile, zlib.error, ValueError, TypeError) as error:
        raise PgmError(f"That file is not a zip of your work, or is damaged ({error}).") from None
    escapes = any(re.search(r"^/|[:\\]|(^|/)\.\.(/|$)", name) for name in files)
    if escapes or not any(re.fullmatch(r"[^/]+\.ipynb", name) for name in files):
        raise PgmError("That zip was not made by the button Pack my work.")
    return files


def _written(name: str, content: bytes) -> object:
    """What counts of a file. An editor rewrites a notebook's outputs and layout as it likes."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        return editions.texts(json.loads(content)) if name.endswith(".ipynb") else content
    return content


def _is_blank(content: bytes) -> bool:
    """Whether this is a notebook as it was handed out, in whichever edition."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        notebook = json.loads(content)
        handed = set(editions.stamp(notebook).values())
        return bool(handed) and {cell_digest(x) for x in editions.texts(notebook) if x} <= handed
    return False
