"""Starting workers: forked from a warm server on Linux, and as new processes elsewhere."""

import json
import os
import socket
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, Any

import psutil

from pgmgrade.sandbox import confine, jail
from pgmgrade.sandbox.limits import GraderFault, JudgeOptions
from pgmgrade.sandbox.scratch import remove
from pgmlearn.files import copy_files

_PASSED_ON = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")


@dataclass(frozen=True)
class LiveWorker:
    """A running worker."""

    process: psutil.Process
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: Path


class Launcher:
    """Runs one worker at a time."""

    def __init__(
        self, settings: JudgeOptions, data: Mapping[str, Path], fork: bool = sys.platform == "linux"
    ) -> None:
        """`data` are the chapter's files, which answers may read."""
        self.settings, self._data, self._fork = settings, data, fork
        self._open()

    def _open(self) -> None:
        jailed = self._fork and self.settings.confined and not confine.landlock_version()
        parent = jail.site() if jailed else None
        self._root = Path(tempfile.mkdtemp(prefix="pgmgrade-", dir=parent)).resolve()
        self._workers = self._root / "pgmgrade-workers"
        self._workers.mkdir()
        if self._fork:
            self._start_server(jailed)

    def close(self) -> str:
        """Return the server's last words, if it had any."""
        complaint = b""
        if self._fork:
            self._control.close()
            complaint = self._server.communicate()[1]
        remove(self._root)
        return complaint.decode(errors="replace").strip().rpartition("\n")[2]

    @contextmanager
    def worker(self) -> Iterator[LiveWorker]:
        self._root.mkdir(mode=0o700, exist_ok=True)  # a server that fails takes both away
        self._workers.mkdir(exist_ok=True)
        with ExitStack() as stack:
            scratch = Path(tempfile.mkdtemp(dir=self._workers))
            stack.callback(remove, scratch)
            if not self._fork:
                copy_files(self._data, scratch)
            elif self._data:  # one read-only copy does for every worker
                (scratch / "data").symlink_to(self._workers / "data")
            (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
            pipes = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
            stack.callback(_close, *pipes)
            try:
                if self._fork:
                    pid = int.from_bytes(self._ask(8, [their_requests, their_replies]))
                    stack.callback(self._ask, 1, [])
                else:
                    process = self._python("worker", stdin=their_requests, stdout=their_replies)
                    pid = process.pid
                    stack.callback(_kill, process)
            finally:
                os.close(their_requests)
                os.close(their_replies)
            yield LiveWorker(psutil.Process(pid), *pipes, scratch)

    def _ask(self, size: int, descriptors: list[int]) -> bytes:
        with suppress(OSError):
            socket.send_fds(self._control, [b"."], descriptors)
            if len(reply := self._control.recv(size, socket.MSG_WAITALL)) == size:
                return reply
        complaint = self.close()
        self._open()
        raise GraderFault(f"The fork server stopped. {complaint}".strip())

    def _start_server(self, jailed: bool) -> None:
        copy_files(self._data, self._workers)
        self._control, theirs = socket.socketpair()
        options = {  # never the seed: each worker inherits these
            "confined": self.settings.confined,
            "memory_mb": self.settings.memory_mb,
            "libraries": list(self.settings.libraries),
            "hidden": [str(Path(path).resolve()) for path in self.settings.hidden],
            "jailed": jailed,
            "scratch": str(self._root),
            "workers": str(self._workers),
        }
        with theirs:
            arguments = ["forkserver", str(theirs.fileno()), json.dumps(options)]
            streams: dict[str, Any] = {"stdin": DEVNULL, "stdout": DEVNULL, "stderr": PIPE}
            self._server = self._python(*arguments, pass_fds=[theirs.fileno()], **streams)

    def _python(self, module: str, *arguments: str, **options: Any) -> Popen[bytes]:
        """Start a module with none of our environment, which may hold secrets."""
        environment = {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {
            "PYTHONPATH": os.pathsep.join(os.path.abspath(path) for path in sys.path if path),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
            "MALLOC_ARENA_MAX": "1",
            "MPLBACKEND": "Agg",
            "PATH": os.defpath,
        }
        command = [sys.executable, "-P", "-m", f"{__package__}.{module}", *arguments]
        # In a session of its own, Ctrl-C stops the judge and is not mistaken for a student's crash.
        return Popen(command, env=environment, cwd=self._root, start_new_session=True, **options)


def _kill(process: Popen[bytes]) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            child.kill()
    process.kill()
    process.wait()


def _close(*pipes: IO[bytes]) -> None:
    for pipe in pipes:
        with suppress(OSError):
            pipe.close()
