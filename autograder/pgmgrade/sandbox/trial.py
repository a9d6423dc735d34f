"""Trying a real worker, to see that it can compute here and can do nothing else."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from pgmgrade.notebook.program import statements
from pgmgrade.sandbox.launch import Launcher
from pgmgrade.sandbox.limits import JudgeOptions
from pgmgrade.sandbox.runner import Job, Runner
from pgmlearn.errors import PgmError
from pgmlearn.locations import PACKAGE

_COMPUTES = "A confined worker loads libraries, computes, and writes in its own folder"
_WORK = "import scipy.linalg; open('x', 'w').write(str(scipy.linalg.det([[1, 2], [3, 4]])))"
_BREACH = "It could. Do not grade other people's work on this machine."


def try_a_worker(settings: JudgeOptions) -> Iterator[tuple[str, bool, str]]:
    """(What was tried, whether it went as it must, and what is wrong if not.)"""
    with TemporaryDirectory() as folder:
        open_to_all = Path(folder, "answers")
        open_to_all.touch()
        open_to_all.chmod(0o666)
        open_to_all.parent.chmod(0o755)
        forbidden = {
            "read the reference": f"open({str(PACKAGE / 'learn' / '__init__.py')!r})",
            "read a file that is open to everyone": f"open({str(open_to_all)!r})",
            "write outside its folder": f"open({str(open_to_all)!r}, 'a')",
            "open a socket": "import socket; socket.socket()",
            "start a process": "import os; os.fork() or os._exit(0)",
        }
        try:
            with closing(Launcher(settings, data={})) as launcher:
                if error := _error(launcher, _WORK):
                    raise PgmError(error)
                yield _COMPUTES, True, ""
                for what, line in forbidden.items():
                    yield f"It cannot {what}", bool(_error(launcher, line)), _BREACH
        except PgmError as error:
            yield _COMPUTES, False, str(error)


def _error(launcher: Launcher, line: str) -> str:
    job = Job("attempt", statements(f"def attempt():\n    {line}"), {}, {}, None)
    with Runner(launcher, job, seconds=60) as runner:
        outcome = runner.call([])
    return f"{outcome.error}: {outcome.message}" if outcome.error else ""
