"""The bundle's scripts, run on Gradescope's folder layout."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from arithmetic_course import HALVES, SUMS, work
from course_steps import invoke
from lms_files import write_folder

from pgmgrade.output import gradescope_run
from pgmgrade.sandbox import confine

confined = pytest.mark.skipif(not confine.available(), reason="code cannot be confined here")


@pytest.fixture
def autograder(course, tmp_path):
    """Unpack a bundle as Gradescope does, and upload files to it."""

    def build(uploads, *options):
        root = tmp_path / "autograder"
        assert invoke("export", SUMS, "--gradescope", *options).exit_code == 0
        with zipfile.ZipFile(course.root / f"gradescope-{SUMS}.zip") as bundle:
            bundle.extractall(root / "source")
        Path(shutil.copy(root / "source" / "run_autograder", root)).chmod(0o755)
        (root / "submission").mkdir(exist_ok=True)
        write_folder(root / "submission", uploads)
        return root

    return build


def results(root):
    return json.loads((root / "results" / "results.json").read_text())


@pytest.mark.slow
@confined
@pytest.mark.skipif(not shutil.which("uv"), reason="without uv, setup.sh installs system packages")
def test_the_bundle_installs_itself_and_grades(course, autograder):
    peeking = "len(open('{}').read()) * 0 + 2 * x"
    root = autograder({})
    answers = {"double": peeking.format(root / "source/course/course.toml"), "square": "x * x * x"}
    write_folder(root / "submission", {"work/Untitled (1).ipynb": work(course, **answers)})
    shutil.rmtree(course.root / "source")
    # Only the bundle's own installation may be found.
    own = str(Path(sys.executable).parent)
    path = [folder for folder in os.environ["PATH"].split(os.pathsep) if folder != own]
    setting_up = os.environ | {"UV_PYTHON_DOWNLOADS": "never"}
    subprocess.run(["bash", root / "source" / "setup.sh"], check=True, env=setting_up)
    subprocess.run(["./run_autograder"], cwd=root, check=True, env={"PATH": os.pathsep.join(path)})
    found = results(root)
    assert [(t["name"], t["score"], t["max_score"]) for t in found["tests"]] == [
        ("double", 0, 4),
        ("square", 2, 4),
    ]
    assert found["score"] == 2
    assert re.search("PermissionError|FileNotFoundError", found["tests"][0]["output"])
    assert "power is one too high" in found["tests"][1]["output"]
    assert {test["visibility"] for test in found["tests"]} == {"after_published"}


@confined
@pytest.mark.parametrize("upload", ["nothing", "corrupt", "another chapter"])
def test_a_wrong_upload_is_explained_at_once(course, autograder, upload):
    files, said = {
        "nothing": ({}, "Nothing was uploaded"),
        "corrupt": ({"a.ipynb": "{"}, "a.ipynb is not a readable notebook"),
        "another chapter": ({"a.ipynb": work(course, chapter=HALVES)}, f"it is {HALVES}"),
    }[upload]
    gradescope_run.main(root := autograder(files), SUMS)
    assert said in results(root)["output"]
    assert "tests" not in results(root)


def test_without_a_sandbox_nothing_runs_and_no_score_is_given(course, autograder, monkeypatch):
    monkeypatch.setattr(gradescope_run, "diagnose", lambda: [("Landlock", False, "")])
    settings = course.root / "course.toml"
    settings.write_text(settings.read_text().replace("unconfined = false", "unconfined = true"))
    root = autograder({"a.ipynb": work(course)})
    with pytest.raises(SystemExit, match="needs Landlock"):
        gradescope_run.main(root, SUMS)
    assert not (root / "results" / "results.json").exists()
    gradescope_run.main(autograder({}, "--unconfined"), SUMS)
    assert results(root)["score"] == 8


@confined
def test_root_grades_without_landlock_and_keeps_the_seed_back(course, autograder, monkeypatch):
    monkeypatch.setattr(confine, "landlock_version", lambda: 0)
    if not confine.available():
        pytest.skip("needs root")
    root = autograder({})
    peeking = f"len(open('{root}/source/course/course.toml').read()) * 0 + 2 * x"
    write_folder(root / "submission", {"a.ipynb": work(course, double=peeking)})
    gradescope_run.main(root, SUMS)
    assert [test["score"] for test in results(root)["tests"]] == [0, 4]
    assert results(root)["score"] == 4


@confined
def test_a_broken_suite_is_not_charged_to_the_student(course, autograder):
    (course.folder(SUMS) / "test_more.py").write_text("def test_no(double):\n    assert False\n")
    root = autograder({"a.ipynb": work(course)})
    with pytest.raises(SystemExit, match="grader fault"):
        gradescope_run.main(root, SUMS)
    assert not (root / "results" / "results.json").exists()


@pytest.mark.parametrize("library", ["markdown-it-py", "markdown_it"])
def test_a_library_goes_by_either_name_in_the_kit_and_the_bundle(course, autograder, library):
    settings = course.root / "course.toml"
    settings.write_text(
        settings.read_text().replace("libraries = []", f'libraries = ["{library}"]')
    )
    invoke("release", "--reveal-answers")
    assert '"markdown-it-py"]' in (course.root / "kit/pyproject.toml").read_text()
    assert " markdown-it-py==" in (autograder({}) / "source/setup.sh").read_text()


@confined
def test_a_student_with_a_newer_python_is_told_at_once(course, autograder):
    notebook = json.loads(work(course, double="2 * x +"))
    for version, is_told in [("3.99.0", True), ("3.11.0", False)]:
        notebook["metadata"]["language_info"] = {"name": "python", "version": version}
        gradescope_run.main(root := autograder({"a.ipynb": json.dumps(notebook)}), SUMS)
        assert ("double has a syntax error in Python" in results(root)["output"]) == is_told
        assert ("by hand" in results(root)["tests"][0]["name"]) == is_told
