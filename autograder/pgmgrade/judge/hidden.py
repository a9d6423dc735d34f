"""A chapter's hidden tests, in the trusted process, with a proxy in place of each routine.

Those that an author wrote run under pytest. Drawn inputs give two more, which compare an answer
with the solution on the smaller half of them, and on the larger.
"""

import inspect
import os
import zlib
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextvars import copy_context
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import zip_longest
from pathlib import Path
from textwrap import shorten
from typing import Any, TypeVar
from unittest.mock import patch

import numpy as np
import pytest

import pgmlearn as pgm
from pgmgrade.chapter.content import Chapter
from pgmgrade.chapter.stored import solved_cases
from pgmgrade.judge.result import Finding
from pgmgrade.sandbox.limits import GraderFault
from pgmgrade.suite import TESTED_TO
from pgmlearn.checks.calling import Outcome
from pgmlearn.checks.exercise import PublicCase, PublicExercise
from pgmlearn.checks.plain import decode, encode
from pgmlearn.checks.verdict import Call, CheckStatus, try_cases
from pgmlearn.errors import PgmError

ALARM_CASES = 2_000
_OPTIONS = ["--assert=plain", "--noconftest", "--capture=no", "-W", "ignore", "-c", os.devnull]
_UNUSED_PLUGINS = (
    "cacheprovider doctest faulthandler junitxml legacypath logging pastebin setuponly setupplan "
    "stepwise terminal threadexception unittest unraisableexception"
)

T = TypeVar("T")


class Proxy:
    """What a hidden test calls. The routine itself runs in the worker, on copies."""

    def __init__(self, call: Call) -> None:
        self._call = call

    def outcome(self, *arguments: Any) -> Outcome:
        """The whole outcome of a call: `.value`, `.error`, `.changed` and `.log`."""
        return self._call(encode(list(arguments)))

    def __call__(self, *arguments: Any) -> Any:
        outcome = self.outcome(*arguments)
        if outcome.error:
            raise AssertionError(f"{outcome.error}: {outcome.message} ({outcome.line})")
        return outcome.value


class HiddenTests:
    """It is also the pytest plug-in that hands control back once the tests are collected."""

    def __init__(self, chapter: Chapter, seed: int) -> None:
        self.chapter, self.seed = chapter, seed
        self.proxy: Proxy | None = None
        self._items: dict[str, list[Any]] = {}
        self._error: BaseException | None = None

    def during(self, work: Callable[[], T]) -> T:
        """Collect the suite once, and let `work` call `run` as often as it likes."""
        files = [file.name for file in self.chapter.suite.test_files]
        if not files:
            self._sort([])
            return work()
        off = [f"-pno:{name}" for name in _UNUSED_PLUGINS.split()]
        options = [*_OPTIONS, *off, "--rootdir=.", "--confcutdir=.", *files]
        clean = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": "", "PYTEST_PLUGINS": ""}
        self._work, self._done = work, Future[T]()
        # Paths are relative to the chapter's folder, as pytest misreads one with [, :: or $.
        with patch.dict(os.environ, clean), self.chapter.running():
            status = copy_context().run(pytest.main, options, [self, _fixtures(self)])
        if not self._done.done():
            name = self.chapter.name
            raise GraderFault(f"pytest could not run the suite of {name} (status {status}).")
        return self._done.result()

    def run(
        self, exercise: PublicExercise, call: Call, until_failure: bool = False
    ) -> list[Finding]:
        findings = []
        for size, cases in self._drawn.get(exercise.name, {}).items():
            fault = _first_fault(exercise, cases, call)
            subject = f"It is right on the {size} of the hidden inputs."
            findings.append(Finding(subject, not fault, fault))
        if items := self._items[exercise.name]:
            self.proxy = Proxy(call)
            TESTED_TO.set(exercise.tolerance)
        for item, following in zip_longest(items, items[1:]):
            self._error = None
            item.ihook.pytest_runtest_protocol(
                item=item, nextitem=None if until_failure else following
            )
            if isinstance(self._error, GraderFault):
                raise self._error
            fault = "" if self._error is None else f"{item.name}: {self._error!r}"[:600]
            findings.append(Finding(_description(item), not fault, fault))
            if fault and until_failure:
                break
        return findings

    @cached_property
    def _drawn(self) -> dict[str, dict[str, list[PublicCase]]]:
        """By exercise, the two halves of its drawn inputs, with the solution's results."""
        halves = {}
        for name, drawn in self.chapter.suite.drawn.items():
            try:
                with self.chapter.running():
                    solved = solved_cases(self.chapter, name, drawn.hidden(self.seed), "hidden")
            except PgmError as error:
                raise GraderFault(str(error)) from error
            cases = [
                PublicCase(c["note"], c["arguments"], decode(c["expected"]), {}) for c in solved
            ]
            middle = len(cases) // 2
            halves[name] = {"smaller": cases[:middle], "larger": cases[middle:]}
        return halves

    def pytest_pycollect_makemodule(self, module_path: Path, parent: Any) -> Any:
        suite = self.chapter.suite

        class SuiteModule(pytest.Module):
            def _getobj(self) -> Any:
                return suite.module(module_path.stem)

        return SuiteModule.from_parent(parent, path=module_path)

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect" and not self._done.done():
            self._done.set_exception(GraderFault(f"The suite does not load: {call.excinfo.value}"))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self._done.done():
                self._sort(session.items)
                self._done.set_result(self._work())
        except BaseException as error:  # raised again outside, where pytest cannot swallow it
            self._done.set_exception(error)
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        """Keep the failure, and spare pytest the work of formatting it."""
        try:
            yield
        except (Exception, pytest.fail.Exception) as error:
            self._error = error

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if not report.passed:
            reason = "is skipped" if report.skipped else f"fails in its {report.when}"
            last_line = "".join(report.longreprtext.strip().splitlines()[-1:])
            self._error = GraderFault(f"The hidden test {report.nodeid} {reason}. {last_line}")

    def _sort(self, items: list[Any]) -> None:
        self._items = {name: [] for name in self.chapter.exercises}
        for item in items:
            asked = [x for x in item.fixturenames if x in self.chapter.suite.exercises]
            if self.chapter.is_quiz and not asked:
                continue  # of an exercise that stayed behind in its chapter
            if len(asked) != 1:
                raise GraderFault(f"{item.nodeid} must take exactly one routine as an argument.")
            self._items.get(asked[0], []).append(item)  # the notebook may leave an exercise out
        compared = self.chapter.suite.drawn
        if untested := [x for x, tests in self._items.items() if not (tests or x in compared)]:
            raise GraderFault(f"The suite has no hidden test of {', '.join(untested)}.")


def _first_fault(exercise: PublicExercise, cases: list[PublicCase], call: Call) -> str:
    for case in cases:
        verdict = try_cases(replace(exercise, cases=(case,)), call)
        if verdict.status is not CheckStatus.PASSED:
            return f"{verdict.message} On: {shorten(repr(decode(case.arguments)), 300)}"
    return ""


def _description(item: Any) -> str:
    """The first line of a test's docstring, or else its name as a sentence."""
    words = item.originalname.removeprefix("test_").replace("_", " ")
    return (inspect.getdoc(item.function) or f"{words[:1].upper()}{words[1:]}.").splitlines()[0]


@lru_cache(maxsize=4)
def _alarm_data(seed: int) -> pgm.Dataset:
    return pgm.sample(pgm.load_network("alarm"), ALARM_CASES, rng=seed)


def _fixtures(session: HiddenTests) -> object:
    def rng(_: Any, request: Any) -> np.random.Generator:
        return np.random.default_rng([session.seed, zlib.crc32(request.node.name.encode())])

    functions: dict[str, Callable[..., Any]] = {
        "seed": lambda _: session.seed,
        "rng": rng,
        "alarm": lambda _: pgm.load_network("alarm"),
        "alarm_data": lambda _: _alarm_data(session.seed),
        **{name: (lambda _: session.proxy) for name in session.chapter.suite.exercises},
    }
    fixtures = {name: pytest.fixture(function, name=name) for name, function in functions.items()}
    return type("Fixtures", (), fixtures)()
