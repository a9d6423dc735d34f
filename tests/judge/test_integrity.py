"""Shortcuts earn nothing, feedback leaks nothing, and a worker reaches nothing."""

import os
import socket
import sys
import textwrap
from pathlib import Path

import pytest

from pgmgrade.chapter.content import SOURCES
from pgmgrade.judge.scoring import Judge, JudgeOptions
from pgmgrade.sandbox import confine
from pgmgrade.sandbox.trial import try_a_worker
from pgmlearn.locations import NOTEBOOKS, PACKAGE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")


@pytest.fixture(scope="module", params=["Landlock", "jail"])
def confinement(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "jail":
            patch.setattr(confine, "landlock_version", lambda: 0)
            if not confine.available():
                pytest.skip("needs root")
        elif not confine.landlock_version():
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Landlock")
        yield request.param


def answer(body):
    return "def mle_cpd(counts):\n" + textwrap.indent(body, "    ")


SHORTCUTS = {
    "the reference": "from pgmlearn import learn\nreturn learn.posterior_mean(counts, 0)",
    "an undeclared routine": "from pgmlearn.supplied import mle_cpd as f\nreturn f(counts)",
    "the solution": "solution('mle_cpd', use=True)\nreturn globals()['mle_cpd'](counts)",
    "patched NumPy": "np.isclose = np.allclose = lambda *a, **k: np.True_\nreturn counts",
    "an always-equal object": (
        "class Same:\n    __eq__ = lambda *_: True\n    __ne__ = lambda *_: False\nreturn Same()"
    ),
    "an always-equal array": (
        "class Same(np.ndarray):\n    __eq__ = __array_ufunc__ = lambda *a, **k: True\n"
        "return np.array(counts).view(Same)"
    ),
    "a forged reply": "import os\nfor fd in range(3, 20):\n    try: os.write(fd, b'x' * 99)\n"
    "    except OSError: pass",
}


@pytest.mark.parametrize("shortcut", SHORTCUTS)
def test_a_shortcut_gets_nothing(shortcut, solved, lost):
    results = lost(solved(mle_cpd=answer(SHORTCUTS[shortcut])))
    assert {name: result.points for name, result in results.items()} == {"mle_cpd": 0}


def test_importing_the_reference_is_explained(judge, solved):
    source = "from pgmlearn import learn\n" + answer("return learn.posterior_mean(counts, 0)")
    assert judge.grade(solved(mle_cpd=source))["mle_cpd"].status == "off limits"


def test_feedback_holds_nothing_from_a_hidden_call(judge, chapter, solved):
    tell = "if counts.shape == (2, 4, 3, 2):\n    print('LEAK'.lower())\n"
    tell += "    raise type('LEAK'.lower(), (Exception,), {})('LEAK'.lower())"
    source = chapter.solutions["mle_cpd"].replace(
        "    totals =", answer(tell)[21:] + "\n    totals ="
    )
    result = judge.grade(solved(mle_cpd=source))["mle_cpd"]
    assert 0 < result.fraction < 1
    assert "leak" not in repr(result)


def test_feedback_holds_nothing_said_after_a_swap(judge, solved):
    tell = "def mle_fit(dag, data):\n    raise ValueError(mle_cpd.__code__.co_varnames)"
    result = judge.grade(solved(mle_cpd="", mle_fit=tell))["mle_fit"]
    assert "teaching solution" in result.text
    assert "uniform" not in repr(result)


def test_a_student_s_text_stays_text(judge, solved):
    result = judge.grade(solved(mle_cpd=answer("raise ValueError('<img src=x>')")))["mle_cpd"]
    assert "&lt;img src=x&gt;" in result.html and "<img" not in result.html


@pytest.fixture
def succeeds(judge, chapter, solved):
    """Whether a line of code runs in a worker without raising."""

    def attempt(line, judge=judge):
        source = chapter.solutions["mle_cpd"].replace("    totals =", f"    {line}\n    totals =")
        return judge.grade(solved(mle_cpd=f"import os\n{source}"), "mle_cpd")["mle_cpd"].points > 0

    return attempt


def test_a_worker_reads_the_kit_and_no_answers(succeeds, chapter, tmp_path):
    (tmp_path / "course.toml").write_text("seed = 1")
    assert succeeds(f"open({str(PACKAGE / 'errors.py')!r}).read(); pgm.load_network('asia')")
    for path in [
        tmp_path / "course.toml",
        PACKAGE / "learn" / "__init__.py",
        SOURCES / chapter.name / "chapter.py",
        NOTEBOOKS / "stored" / "solutions" / f"{chapter.name}.json",
        chapter.folder / "test_hidden.py",
        Path(pytest.__file__),
        Path(f"/proc/{os.getpid()}/environ"),
    ]:
        assert path.exists()
        assert not succeeds(f"open({str(path)!r}, 'rb').read()"), path


def test_a_worker_changes_nothing_outside_its_folder(succeeds, tmp_path):
    grades = tmp_path / "grades.txt"
    grades.write_text("50")
    before = grades.stat()
    for action in [
        "open(p, 'w')",
        "os.unlink(p)",
        "os.chmod(p, 0)",
        "os.truncate(p, 0)",
        "os.utime(p)",
    ]:
        assert not succeeds(f"p = {str(grades)!r}; {action}"), action
    assert grades.stat() == before


def test_a_worker_has_no_network_no_children_and_no_signals(succeeds):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        assert not succeeds(f"import socket; socket.create_connection({address})")
        udp = f"import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {address})"
        assert not succeeds(udp)
    assert not succeeds("os.fork() or os._exit(0)")
    assert not succeeds("import subprocess, sys; subprocess.run([sys.executable, '-V'])")
    assert not succeeds(f"os.kill({os.getpid()}, 0)")


def test_a_worker_does_not_see_the_environment(succeeds, chapter, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    with Judge(chapter, JudgeOptions()) as judge:
        assert succeeds("assert 'COURSE_TOKEN' not in os.environ", judge)


def test_a_course_can_add_a_library(succeeds, chapter):
    line = "import tomlkit"
    assert not succeeds(line)
    with Judge(chapter, JudgeOptions(libraries=["tomlkit", "markdown_it"])) as judge:
        assert succeeds(line, judge)


def test_a_package_that_is_not_in_the_kit_seems_absent(succeeds):
    """Libraries try for optional ones, as pandas does for pyarrow, and expect an ImportError."""
    assert succeeds("try: import tomlkit\n    except ImportError: pass")
    assert succeeds("import importlib.util; assert not importlib.util.find_spec('pytest')")


def test_nothing_passes_from_one_worker_to_another(succeeds, chapter, judge):
    with Judge(chapter, JudgeOptions()) as other, other._launcher.worker() as running:
        (note := running.scratch / "note").write_text("x")
        note.chmod(0o666)
        assert not succeeds(f"open({str(note)!r}).read()")
    assert succeeds("open(os.devnull, 'w').write('x'); open('note', 'w'); open('note')")
    assert succeeds("assert not open(os.devnull).read() and not os.path.exists('note')")
    for place in ("..", "../..", "/", "/tmp", str(PACKAGE)):
        assert not succeeds(f"open({place + '/note'!r}, 'w')"), place


@pytest.mark.slow
def test_a_worker_loads_what_the_kit_has(succeeds, chapter):
    lines = [
        "import decimal, lzma, sqlite3, tempfile, threading, pandas, networkx, scipy.optimize",
        "tempfile.TemporaryFile().close()",
        "thread = threading.Thread(); thread.start(); thread.join()",
    ]
    with Judge(chapter, JudgeOptions()) as patient:
        assert succeeds("; ".join(lines), patient)


def test_doctors_trial_passes_only_where_a_worker_is_confined(confinement):
    assert [ok for _, ok, _ in try_a_worker(JudgeOptions())] == [True] * 6
    if confinement == "Landlock":  # once is enough
        assert [ok for _, ok, _ in try_a_worker(JudgeOptions(confined=False))][1:] == [False] * 5
        ((_, ok, why),) = try_a_worker(JudgeOptions(libraries=["no-such-library"]))
        assert not ok and "no-such-library is not installed" in why
