"""Right work keeps its marks, and a fault costs only its own exercise."""

import dataclasses
import json
import textwrap

import pytest
from nbformat import v4

from pgmgrade.judge.scoring import Result
from pgmgrade.notebook.rebuild import rebuild

BLANK_CPD = "def mle_cpd(counts):\n    raise NotImplementedError()"
WRONG_CPD = "def mle_cpd(counts):\n    return counts / counts.sum()"
RIGHT_BODY = (
    "c = np.where(counts.sum(-1, keepdims=True) > 0, counts, 1)\nreturn c / c.sum(-1)[..., None]"
)


def cpd(first_lines=""):
    """A right mle_cpd that begins with these lines."""
    return "def mle_cpd(counts):\n" + textwrap.indent(f"{first_lines}\n{RIGHT_BODY}", "    ")


def test_a_solved_notebook_gets_every_point(judge, chapter, solved):
    assert {x: r.points for x, r in judge.grade(solved()).items()} == chapter.points


def test_a_result_is_plain_data(judge, solved):
    result = judge.grade(solved(mle_cpd=WRONG_CPD))["mle_cpd"]
    assert Result(**json.loads(json.dumps(dataclasses.asdict(result)))) == result


SCRATCH = [
    "exit()",
    "import os\nos._exit(3)",
    "while True:\n    pass",
    "import time\ntime.sleep(1000)",
    "%pip install tensorflow\n!rm -rf nothing\n%matplotlib inline",
    "%%bash\necho def mle_cpd",
    "def broken(:",
    "import a_package_that_is_not_installed",
    "for _ in range(10**12):\n    mle_cpd(np.ones(2))",
    "np.divide = None",
    "x = " + "(" * 500 + ")" * 500,
    "name = input()",
]


def test_scratch_cells_cost_nothing(solved, lost):
    assert lost(solved(before=SCRATCH, after=SCRATCH)) == {}


HELPER = "def normalise(counts):\n" + textwrap.indent(RIGHT_BODY, "    ")
USES_HELPER = "def mle_cpd(counts):\n    return normalise(counts)"
RIGHT = {
    "pasted below the stub": {"mle_cpd": BLANK_CPD, "after": [cpd()]},
    "pasted above the stub": {"mle_cpd": BLANK_CPD, "before": [cpd()]},
    "an old attempt below": {"after": [WRONG_CPD]},
    "an old attempt above": {"before": [WRONG_CPD]},
    "its name reused for a value": {"after": ["mle_cpd = mle_cpd(np.ones(2))"]},
    "a helper above": {"mle_cpd": USES_HELPER, "before": [HELPER]},
    "a helper below": {"mle_cpd": USES_HELPER, "after": [HELPER]},
    "a helper's name reused": {"mle_cpd": f"{HELPER}\n{USES_HELPER}", "after": ["normalise = 0"]},
    "a helper corrected later": {
        "mle_cpd": f"def normalise(c):\n    return c\n{USES_HELPER}",
        "after": [HELPER],
    },
    "an alias above its target": {"mle_cpd": "mle_cpd = normalise", "after": [HELPER]},
    "a cell magic": {"mle_cpd": f"%%time\n{cpd()}"},
    "line magics": {"mle_cpd": f"%load_ext autoreload\n{cpd('%time pass')}"},
    "printing and warnings": {
        "mle_cpd": cpd("import warnings, sys\nwarnings.warn('w')\nprint(1, file=sys.stderr)")
    },
    "a table filled in later": {
        "mle_cpd": cpd("assert ONES == [1, 1]"),
        "before": ["ONES = []\ndef fill():\n    ONES.append(1)", "fill()\nONES.append(1)"],
    },
    "a failing test of its own": {"mle_cpd": f"{cpd()}\nassert mle_cpd(None)"},
    "a hanging line that it does not need": {
        "mle_cpd": cpd("assert ONE") + "\nONE = 1\nwhile ONE:\n    pass"
    },
    "a star import": {"mle_cpd": "from math import *\n" + cpd("floor(pi)")},
    "the kit's libraries": {"mle_cpd": cpd("import networkx, decimal, statistics, ctypes")},
    "a scratch file and a thread": {
        "mle_cpd": cpd(
            "import pathlib, threading\nthread = threading.Thread(target=int)\nthread.start()\n"
            "thread.join()\npathlib.Path('notes.txt').write_text('x')"
        )
    },
    "a builtin's name reused below": {"mle_cpd": cpd("sum([1])"), "after": ["sum = 3 + 4"]},
    "a star import below": {
        "mle_cpd": "from numpy import floor\n" + cpd("floor(counts.reshape(1, -1))"),
        "after": ["from math import *"],
    },
    "an experiment with a setting": {
        "mle_cpd": "EXTRA = 0\n" + cpd("counts = counts + EXTRA"),
        "after": ["for EXTRA in [0, 1]:\n    mle_cpd(np.ones(2))"],
    },
    "a setting changed below": {
        "mle_cpd": "SET = {'extra': 0}\n" + cpd("counts = counts + SET['extra']"),
        "after": ["SET['extra'] = 1", *["while SET:\n    pass"] * 4],
    },
    "a table filled in by a helper's helper": {
        "mle_cpd": cpd("assert SET == {1: 1}"),
        "before": [
            "SET = {}\ndef put():\n    SET.update({1: 1})\ndef go():\n    put()",
            "_ = go()",
        ],
    },
    "a function that a decorator registers": {
        "mle_cpd": cpd("assert one(0)"),
        "before": [
            "import functools\none = functools.singledispatch(lambda x: 0)",
            "@one.register(int)\ndef _(x):\n    return 1",
        ],
    },
    "a variable that only a query names": {
        "mle_cpd": "from pandas import DataFrame\nLOW = 0\n"
        + cpd("DataFrame({'a': [1]}).query('a > @LOW')")
    },
    "a name that NumPy has dropped": {"mle_cpd": "np.NINF = -np.inf\n" + cpd("np.NINF")},
    "two cell magics": {"mle_cpd": f"%%capture\n%%time\n{cpd()}"},
    "a second version around the first": {
        "mle_cpd": "def mle_cpd(c):\n    return c / c.sum(-1, keepdims=True)",
        "after": [
            "first = mle_cpd\ndef mle_cpd(c):\n"
            "    return np.nan_to_num(first(c), nan=1 / c.shape[-1])"
        ],
    },
    "a name of the chapter's, used before the chapter does": {
        "mle_cpd": cpd("np.ones(1)"),
        "before": ["np = 3"],
    },
    "a table filled in below, and a helper's name reused": {
        "mle_cpd": f"SET = {{}}\n{HELPER}\n{USES_HELPER} * SET[1]",
        "after": ["SET[1] = 1", "normalise = 0"],
    },
    "a table filled in below, after many drafts": {
        "before": [f"def mle_cpd(counts):\n    return {k}" for k in range(4)],
        "mle_cpd": "SET = {}\n" + cpd("SET[1]"),
        "after": ["SET[1] = 1"],
    },
    "a decorator and Windows line ends": {
        "mle_cpd": f"import functools\n@functools.wraps(print)\n{cpd()}".replace("\n", "\r\n")
    },
}


@pytest.mark.parametrize("habit", RIGHT)
def test_right_work_keeps_full_marks(habit, judge, solved):
    assert judge.grade(solved(**RIGHT[habit]), only="mle_cpd")["mle_cpd"].fraction == 1


def test_a_draft_that_is_switched_off_stays_off(chapter, solved, lost):
    notebook = solved(mle_cpd=USES_HELPER, before=[HELPER])
    notebook.cells.insert(1, v4.new_raw_cell(f"def normalise(c):\n    return c\n{WRONG_CPD}"))
    assert lost(notebook) == lost(rebuild(chapter.released(), notebook)) == {}


def test_a_cell_that_was_deleted_takes_no_name_back(chapter, solved, lost):
    own = "import numpy as np\ndef viz():\n    return 1"  # the set-up cell has a viz too
    notebook = solved(mle_cpd=cpd("assert viz() == 1"), before=[own])
    notebook.cells = [cell for cell in notebook.cells if "open_chapter" not in cell.source]
    assert lost(rebuild(chapter.released(), notebook)) == {}


def test_reordered_retyped_and_stripped_cells_keep_full_marks(solved, lost):
    notebook = solved()
    notebook.cells.reverse()
    for cell in notebook.cells:
        cell.metadata = {}
        if cell.source.startswith("def mle_cpd"):
            cell.cell_type = "markdown"
    notebook.cells = [cell for cell in notebook.cells if "open_chapter" not in cell.source]
    assert lost(notebook) == {}


def test_an_import_added_to_the_set_up_cell_counts(solved, lost):
    notebook = solved(mle_cpd=cpd("math.floor(1)"))
    next(c for c in notebook.cells if "open_chapter(" in c.source).source += "\nimport math"
    assert lost(notebook) == {}


FAULTS = {
    "a syntax error": ("def mle_cpd(counts)\n    return 1", "syntax error on line 1"),
    "an endless loop": (cpd("while True: pass"), "time limit"),
    "a loop that ignores interrupts": (
        cpd("while True:\n    try:\n        while True: pass\n    except BaseException: pass"),
        "time limit",
    ),
    "endless output": (cpd("while True: print('x' * 999)"), "time limit"),
    "a long sleep": (cpd("import time\ntime.sleep(999)"), "time limit"),
    "a huge allocation": (cpd("np.ones(10**10)"), "MemoryError"),
    "input": (cpd("input()"), "EOFError"),
    "exit": (cpd("raise SystemExit"), "SystemExit"),
    "process death": (cpd("import os\nos._exit(0)"), "ended its process"),
    "a segmentation fault": (cpd("import ctypes\nctypes.string_at(0)"), "crashed it"),
    "endless recursion": (cpd("mle_cpd(counts)"), "RecursionError"),
    "an endless result": ("def mle_cpd(c):\n    return iter(int, 1)", "Hidden tests that failed"),
    "many files": (cpd("for i in range(10**6): open(str(i), 'w').close()"), "scratch folder"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_costs_its_own_exercise_alone(fault, solved, lost):
    answer, words = FAULTS[fault]
    results = lost(solved(mle_cpd=answer))
    assert list(results) == ["mle_cpd"]  # though mle_fit calls it
    assert results["mle_cpd"].points == 0
    assert words in results["mle_cpd"].text


@pytest.mark.parametrize(
    "use", ["def mle_fit(dag, data, f=mle_cpd):", "f = mle_cpd\ndef mle_fit(dag, data):"]
)
def test_no_cascade_through_aliases_or_defaults(use, judge, solved):
    body = "{x: f(family_counts(data.columns(dag.family(x)), dag.shape(x))) for x in dag.variables}"
    results = judge.grade(solved(mle_cpd=WRONG_CPD, mle_fit=f"{use}\n    return {body}"))
    assert (results["mle_cpd"].points, results["mle_fit"].fraction) == (0, 1)
    assert "teaching solution" in results["mle_fit"].text


def test_a_mistake_is_named_even_if_what_it_needs_is_blank(judge, chapter, solved):
    mistake = chapter.suite.mistakes["mle_fit"][0]
    results = judge.grade(solved(mle_cpd=BLANK_CPD, mle_fit=mistake.answer))
    assert results["mle_fit"].mistake == mistake.id


def test_reading_a_notebook_variable_is_named(judge, chapter, solved):
    answer = chapter.solutions["mle_fit"].replace("data.columns", "patients.columns")
    result = judge.grade(solved(mle_fit=answer))["mle_fit"]
    assert (result.points, result.mistake) == (0, "notebook_global")
    assert "`patients`" in result.mistake_text


def test_unseeded_randomness_gives_the_same_result_each_time(judge, solved):
    answer = "def mle_cpd(counts):\n    return np.random.default_rng().random(counts.shape)"
    first, second = (judge.grade(solved(mle_cpd=answer))["mle_cpd"] for _ in range(2))
    assert first == second and "Yours" in first.text


def test_a_helper_may_take_the_name_of_a_function_in_the_text(judge, chapter, solved):
    taken = next(
        name
        for s in chapter.provided
        if s.is_definition and any(s.reads & d.binds for d in chapter.demonstrations)
        for name in s.binds
    )
    answer = f"def {taken}(t):\n    return t / t.sum()\n\ndef mle_cpd(c):\n    return {taken}(c)"
    result = judge.grade(solved(mle_cpd=answer))["mle_cpd"]
    assert result.fraction < 1 and result.mistake != "notebook_global"


def test_code_that_fails_a_public_case_never_gets_full_marks(judge, chapter, solved):
    [counts] = chapter.exercises["mle_cpd"].cases[0].arguments
    answer = chapter.solutions["mle_cpd"].replace("def mle_cpd", "def right") + (
        "\ndef mle_cpd(counts):\n"
        f"    return right(counts) * (1 + np.array_equal(counts, {counts.tolist()}))"
    )
    result = judge.grade(solved(mle_cpd=answer))["mle_cpd"]
    assert 0 < result.fraction < 1
    assert result.failed_tests == ["It is right on the public cases, which `check` runs."]
