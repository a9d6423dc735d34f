"""Calling a student's routine from the judge, within limits, restarting the worker as needed."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from typing import Any

import psutil

from pgmgrade.notebook.program import Statement
from pgmgrade.sandbox.launch import Launcher, LiveWorker
from pgmgrade.sandbox.limits import GraderFault
from pgmgrade.sandbox.messages import receive, send
from pgmgrade.sandbox.scratch import overfull
from pgmlearn.checks.budget import Stopped
from pgmlearn.checks.calling import Outcome, Rules, read_outcome

POLL = 0.05  # seconds between looks at a busy worker
MAX_THREADS = 64
MAX_RESTARTS = 8
MAX_SLOW_STATEMENTS = 3
START_SECONDS = 60


@dataclass(frozen=True)
class Job:
    """A routine, and all that a worker must be told in order to call it."""

    name: str
    statements: tuple[Statement, ...]
    borrowed: dict[str, str]  # {earlier exercise: source of its teaching solution}
    supplied: dict[str, str]
    rules: Rules | None


class Runner(AbstractContextManager["Runner"]):
    """Calls share a budget of `seconds`: processor time, plus time spent asleep.

    Time spent waiting for a busy machine is not counted, so load does not change a score.
    """

    def __init__(self, launcher: Launcher, job: Job, seconds: float) -> None:
        self._launcher, self._settings = launcher, launcher.settings
        self._job, self._limit = job, seconds
        self._io = ThreadPoolExecutor(1)
        self._running = ExitStack()
        self._link: LiveWorker | None = None
        self._skipped: set[Statement] = set()
        self._restarts = 0
        self._charged_until = 0.0
        self.spent = 0.0
        self.load_errors: list[Outcome] = []
        self.errors: set[str] = set()  # of its calls: classes of exception, as the worker has them
        self.stopped = ""  # why a call was stopped, in the judge's own words

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._io.shutdown()

    def call(self, arguments: list[Any]) -> Outcome:
        if self.spent < self._limit and self._restarts <= MAX_RESTARTS:
            try:
                if self._link is None:
                    self._start()
                request = {"call": self._job.name, "arguments": arguments, "rules": self._job.rules}
                outcome = self._outcome(request, self._limit - self.spent)
                self.errors.add(outcome.error)
                return outcome
            except Stopped as stop:
                self._stop()
                self._restarts += 1
                self.stopped = str(stop)
        return Outcome(error="Stopped", message=self.stopped)

    def read_code(self, checks: dict[str, Any], status: str, seconds: float) -> Any:
        """What the worker's diagnosis finds in about so many seconds, unchecked, or else None."""
        request = {"read": self._job.name, "checks": checks, "status": status, "seconds": seconds}
        try:
            self._start()
            return self._exchange(request, 2 * seconds + POLL)
        except (Stopped, GraderFault):
            return None

    def _start(self) -> None:
        """Load the program. A statement that hangs or kills the worker is left out next time."""
        spent = self.spent
        while not self._load():
            self._stop()
            if len(self._skipped) > MAX_SLOW_STATEMENTS:
                self.spent = self._limit
                raise Stopped("depends on code that hangs or crashes")
        self.spent = spent

    def _load(self) -> bool:
        self._link = link = self._running.enter_context(self._launcher.worker())
        self._charged_until = 0.0
        given = {"supplied": self._job.supplied, "borrowed": self._job.borrowed}
        try:
            if complaint := self._exchange({"scratch": str(link.scratch), **given}, START_SECONDS):
                raise GraderFault(complaint)
        except Stopped as stop:
            raise GraderFault(f"A worker did not start: it {stop}.") from None
        pending = [s for s in self._job.statements if s not in self._skipped]
        deadline = self.spent + self._settings.seconds
        while True:  # cells may be out of order, so try again those that lacked a name
            failed: dict[Statement, Outcome] = {}
            for statement in pending:
                request = {"run": statement.source, "line": statement.line}
                try:
                    if (outcome := self._outcome(request, deadline - self.spent)).error:
                        failed[statement] = outcome
                except Stopped:
                    self._skipped.add(statement)
                    return False
            again = [s for s, outcome in failed.items() if outcome.error == "NameError"]
            self.load_errors += [o for o in failed.values() if o.error != "NameError"]
            if len(again) in (0, len(pending)):
                self.load_errors += [failed[statement] for statement in again]
                return True
            pending = again

    def _stop(self) -> None:
        self._link = None
        self._running.close()

    def _outcome(self, request: dict[str, Any], seconds: float) -> Outcome:
        reply = self._exchange(request, seconds)
        try:
            return read_outcome(reply)
        except Exception:  # the worker is the student's, and may send anything
            raise Stopped("sent back something unreadable") from None

    def _exchange(self, request: dict[str, Any], seconds: float) -> Any:
        link = self._link
        assert link

        def exchange() -> Any:
            send(link.requests, request)
            return receive(link.replies)

        reply: Future[Any] = self._io.submit(exchange)
        deadline = self.spent + seconds
        done = False
        while not done:
            done = bool(wait([reply], POLL).done)
            self._watch(link, waited=0 if done else POLL)
            if self.spent >= deadline:
                raise Stopped(f"ran past the time limit of {self._limit:g} s")
        try:
            return reply.result()
        except (EOFError, OSError):
            raise Stopped("ended its process, or crashed it") from None
        except (ValueError, RecursionError):
            raise Stopped("sent back something unreadable, or far too large") from None

    def _watch(self, link: LiveWorker, waited: float) -> None:
        process = link.process
        with suppress(psutil.Error), process.oneshot():
            used = sum(process.cpu_times()[:2])
            asleep = waited and process.status() not in (psutil.STATUS_RUNNING, "disk-sleep")
            self.spent += max(used - self._charged_until, waited if asleep else 0)
            self._charged_until = used
            if waited and process.num_threads() > MAX_THREADS:
                raise Stopped(f"started more than {MAX_THREADS} threads")
            if waited and process.memory_info().rss > (self._settings.memory_mb + 256) * 2**20:
                raise Stopped(f"used more than {self._settings.memory_mb} MB of memory")
        if overfull(link.scratch):
            self.spent = self._limit  # a restart would only fill another
            raise Stopped("filled its scratch folder")
