"""The kit of a whole course, installed alone as a student installs it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from course_steps import pgmgrade

from pgmgrade.chapter.content import bundled_chapters
from pgmgrade.course.folder import Course
from pgmgrade.release.kit import given_away

pytestmark = pytest.mark.slow

SHORTEST = 60  # characters; a shorter piece of code may be anywhere by chance


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    pgmgrade(root, "new", ".")
    pgmgrade(root, "release")
    return Course(root)


@pytest.fixture(scope="module")
def unzipped(course, tmp_path_factory):
    home = tmp_path_factory.mktemp("student")
    shutil.unpack_archive(course.root / "kit.zip", home)
    return home


def start(home, kit="kit"):
    """Run a kit's start.py as a student whose home folder this is."""
    own = {"HOME": str(home), "USERPROFILE": str(home)}
    for variable, folder in {"XDG_CONFIG_HOME": ".config", "XDG_CACHE_HOME": ".cache"}.items():
        own[variable] = os.environ.get(variable, str(Path.home() / folder))  # pip's stay ours
    command = [sys.executable, f"{kit}/start.py", "--no-lab"]
    subprocess.run(command, cwd=home, env=os.environ | own, check=True)


def workbook(home):
    (folder,) = home.glob("pgmlearn-workbooks/*")
    return folder


@pytest.fixture(scope="module")
def home(unzipped):
    start(unzipped)
    return unzipped


def python(home, *arguments, **variables):
    """Run the kit's own Python in the student's workbook."""
    (scripts,) = home.glob(f".pgmlearn/*/environment/{'Scripts' if os.name == 'nt' else 'bin'}")
    environment = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "MPLBACKEND")}
    environment |= {"PATH": f"{scripts}{os.pathsep}{os.defpath}", **variables}
    environment |= {name: str(home / name) for name in ("JUPYTER_DATA_DIR", "IPYTHONDIR")}
    command = [scripts / "python", *arguments]
    return subprocess.run(
        command, cwd=workbook(home), env=environment, capture_output=True, text=True
    )


def test_one_command_gives_the_workbook_and_keeps_work_when_run_again(home):
    names = sorted(path.stem for path in workbook(home).glob("*.ipynb"))
    assert names == ["00_welcome", *bundled_chapters()]
    mine = workbook(home) / "00_welcome.ipynb"
    mine.write_text(work := mine.read_text(encoding="utf-8") + "\n", encoding="utf-8")
    later = shutil.copytree(home / "kit", home / "kit (1)" / "kit")
    with (later / "pyproject.toml").open("a") as project:
        project.write("# a later edition\n")
    (later / "built.txt").write_text("2999-01-01")
    (running,) = home.glob(".pgmlearn/*/environment/*/python" + ".exe" * (os.name == "nt"))
    with subprocess.Popen([running, "-c", "input()"], stdin=subprocess.PIPE):  # as JupyterLab is
        start(home, later)
    assert mine.read_text(encoding="utf-8") == work
    start(home)  # the older kit again
    assert "a later edition" in (running.parents[1] / "edition").read_text(encoding="utf-8")


@pytest.mark.parametrize("module", ["pgmlearn.learn", "pgmgrade"])
def test_the_reference_and_the_grader_are_absent(home, module):
    assert f"No module named '{module}'" in python(home, "-c", f"import {module}").stderr


@pytest.mark.parametrize("solved", [False, True], ids=["blank", "solved"])
@pytest.mark.parametrize("name", bundled_chapters())
def test_every_chapter_runs_on_the_kit_alone(course, home, name, solved):
    notebook = workbook(home) / f"{name}.ipynb"
    if solved:
        # In the workbook, beside its data, under a name that no other test looks for.
        chapter, notebook = course.chapter(name), notebook.with_suffix(".solved")
        nbformat.write(chapter.released(chapter.solutions), notebook)
    strict = {"NBGRADER_VALIDATING": "1"} if solved else {}  # a check that fails then raises
    arguments = ["-m", "nbconvert", "--to=notebook", "--execute", "--stdout", notebook]
    done = python(home, *arguments, **strict)
    assert done.returncode == 0, done.stderr[-3000:]
    verdict = "passes" if solved else "is not attempted"
    for exercise in course.chapter(name).exercises:
        assert f"`{exercise}` {verdict}" in done.stdout


def squeezed(text):
    return re.sub(r"\s+", "", text)


def strings(value):
    if isinstance(value, dict):
        value = list(value.values())
    return "".join(map(strings, value)) if isinstance(value, list) else str(value)


def searchable(folder):
    """The text of each file, with JSON's quoting undone and no white space."""
    texts = {}
    for path in filter(lambda path: path.is_file(), folder.rglob("*")):
        text = path.read_text(encoding="utf-8", errors="replace")
        is_json = path.suffix in (".json", ".ipynb")
        texts[path.relative_to(folder)] = squeezed(strings(json.loads(text)) if is_json else text)
    return texts


def secrets(course, name):
    """What must stay out of the kit: (a label, text that the course does hold)."""
    chapter = course.chapter(name)
    revealed = given_away(course)
    for cell in chapter.source.cells:
        if cell.id not in revealed:
            for region in re.findall(r"(?s)BEGIN SOLUTION(.*?)### END SOLUTION", cell.source):
                yield f"the answer to {cell.id}", region
    for exercise in chapter.exercises.values():
        yield f"the reasoning of {exercise.name}", exercise.reasoning
    for file in chapter.folder.glob("*.py"):
        if file.name not in ("chapter.py", "exercises.py"):  # the text, and the public cases
            for function in re.split(r"\n\n\n", file.read_text(encoding="utf-8"))[1:]:
                if "@portable" not in function:
                    yield f"code in {file.name}", function.rpartition('"""')[2]


@pytest.mark.parametrize("name", bundled_chapters())
def test_the_kit_leaks_nothing(course, unzipped, name):
    kit = searchable(unzipped / "kit")
    assert not [path for path in kit if {"learn", "solutions", "source", "suites"} & {*path.parts}]
    assert not [path for path, text in kit.items() if str(course.settings.seed) in text]
    sought = [(label, squeezed(text)) for label, text in secrets(course, name)]
    sought = [(label, text) for label, text in sought if len(text) >= SHORTEST]
    master = "".join(searchable(course.source(name).parent).values())
    assert any(text in master for _, text in sought)  # the search can find what is there
    # A mistake may be the right answer to another exercise, which a chapter may be supplied with.
    assert not [
        (label, str(path))
        for label, text in sought
        for path, content in kit.items()
        if text in content and not (label.startswith("code in") and "supplied" in path.parts)
    ]
