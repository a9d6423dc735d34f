"""The one limit on running code works without signals, and cannot be caught for good."""

import sys
import threading
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from pgmlearn.checks.budget import Budget
from pgmlearn.checks.calling import Outcome, caller
from pgmlearn.checks.exercise import load_chapter
from pgmlearn.checks.verdict import CheckStatus, try_cases

ENDLESS = {
    "on one line": "while True: pass",
    "in a library": "for _ in np.ndindex((10**5,) * 3): pass",
    "in a generator": "return sum(1 for _ in itertools.count())",
    "under a bare except": "while True:\n        try:\n            while True: pass\n"
    "        except:\n            pass",
}


@pytest.mark.parametrize("budget", [Budget(seconds=0.02), Budget(lines=500)], ids=["time", "lines"])
@pytest.mark.parametrize("body", ENDLESS.values(), ids=ENDLESS)
def test_an_endless_loop_is_stopped_and_tracing_is_put_back(notebook, monkeypatch, body, budget):
    monkeypatch.delattr("signal.setitimer", raising=False)
    notebook.run(f"def f():\n    {body}")
    before = sys.gettrace()
    assert caller(notebook.names["f"], budget=budget)([]).error == "Stopped"
    assert sys.gettrace() is before


def test_a_stop_that_is_lost_in_a_finaliser_is_made_again(notebook):
    class Slow:
        def __del__(self):
            for _ in np.ndindex((10**5,) * 3):
                pass

    notebook.names["Slow"] = Slow
    notebook.run("def f():\n    Slow()\n    for _ in range(10**6): pass")
    before = sys.unraisablehook
    assert caller(notebook.names["f"], budget=Budget(0.02))([]).error == "Stopped"
    assert sys.unraisablehook is before


def test_it_works_off_the_main_thread(notebook):
    notebook.run("def f():\n    while True: pass")
    call, outcomes = caller(notebook.names["f"], budget=Budget(0.02)), []
    thread = threading.Thread(target=lambda: outcomes.append(call([])), daemon=True)
    thread.start()
    thread.join(60)
    assert outcomes[0].error == "Stopped"


def test_waiting_costs_nothing(notebook):
    notebook.run("def f():\n    import time\n    time.sleep(0.4)\n    return 1")
    assert caller(notebook.names["f"], budget=Budget(0.3))([]).value == 1


def test_a_slow_first_import_is_not_cut_short(notebook, tmp_path, monkeypatch):
    slow = "import time\nend = time.process_time() + 0.5\nstep = lambda: time.process_time()\n"
    (tmp_path / "slow_to_import.py").write_text(slow + "while step() < end: pass\n")
    monkeypatch.syspath_prepend(tmp_path)
    notebook.run("def f():\n    import slow_to_import\n    return 1")
    assert caller(notebook.names["f"], budget=Budget(0.2))([]).value == 1


def test_a_stop_in_a_repeated_call_is_not_called_a_wrong_shape():
    exercise = load_chapter("01_networks_and_sampling").exercises["forward_sample"]
    calls = Counter()

    def right_once(arguments):
        calls[case.note] += 1
        if calls[case.note] > 1:
            return Outcome(error="Stopped", message="was still running")
        return Outcome(value=case.expected)

    for case in exercise.cases:
        verdict = try_cases(replace(exercise, cases=(case,)), right_once)
        assert verdict.status is (
            CheckStatus.STOPPED if calls[case.note] > 1 else CheckStatus.PASSED
        )
    assert max(calls.values()) > 1
