"""The fork server: imports NumPy and the kit once, then forks a fresh worker on each request.

A worker talks to the judge over pipes of its own, so no student's code and no hidden input ever
passes through this process, to be inherited by the next worker.
"""

import ctypes
import gc
import json
import os
import resource
import signal
import socket
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from pgmgrade.sandbox.confine import LandlockRules, call_filter
from pgmgrade.sandbox.jail import Jail
from pgmgrade.sandbox.scratch import remove
from pgmgrade.sandbox.visible import readable_paths
from pgmgrade.sandbox.worker import serve

PRELOADED = ("numpy.ma", "numpy.random", "scipy.special", "pgmlearn.workbook")
MAX_FILE_BYTES = 16 * 2**20
MAX_OPEN_FILES = 64
_PR_SET_PDEATHSIG = 1


def main(control: socket.socket, options: dict[str, Any]) -> None:
    for name in PRELOADED:
        import_module(name)
    files, calls = (_prepare_files(options), call_filter()) if options["confined"] else (None, None)
    libc = ctypes.CDLL(None)
    gc.freeze()  # or a collection in the worker would copy every shared page

    def restrict() -> None:
        _limit_resources(options["memory_mb"])
        if files:
            files.enter(Path.cwd())
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # only now: a change of user clears it
        if calls:
            calls.load()

    while pipes := socket.recv_fds(control, 1, 2)[1]:
        if (worker := os.fork()) == 0:
            try:
                control.close()
                serve(pipes[0], pipes[1], restrict)
            finally:
                os._exit(0)
        for pipe in pipes:
            os.close(pipe)
        try:
            control.sendall(worker.to_bytes(8))
            control.recv(1)  # the judge has finished with the worker, or has died
        finally:
            os.kill(worker, signal.SIGKILL)
            os.waitpid(worker, 0)
        control.sendall(b".")


def _prepare_files(options: dict[str, Any]) -> Jail | LandlockRules:
    readable, listed = readable_paths(options["libraries"], list(map(Path, options["hidden"])))
    workers = Path(options["workers"])
    if options["jailed"]:
        return Jail(Path(options["scratch"]), readable, workers)
    return LandlockRules([*readable, workers / "data"], listed)


def _limit_resources(memory_mb: int) -> None:
    present = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, wanted in [
        (resource.RLIMIT_AS, present + memory_mb * 2**20),
        (resource.RLIMIT_FSIZE, MAX_FILE_BYTES),
        (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ]:
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))


if __name__ == "__main__":
    settings = json.loads(sys.argv.pop())
    try:
        main(socket.socket(fileno=int(sys.argv.pop())), settings)
    finally:
        remove(Path(settings["scratch"]))
