"""How fast the course tools are: short commands, each chapter's suite, and a whole class.

    python benchmarks/grading.py [commands] [chapters] [class] [--class-size 50] [--stock 50]

With no part named, it runs all three. Times are those of whole commands, start-up included, with
confinement on, and processor time includes the workers'. Ours also writes the feedback pages; stock
nbgrader only autogrades. The `class` part needs a quiet machine. A size of 0 skips that run.
"""

import argparse
import gc
import os
import shutil
import subprocess
import sysconfig
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
import psutil

from pgmgrade.chapter.content import Chapter, bundled_chapters
from pgmgrade.course.create import create
from pgmgrade.course.folder import Course
from pgmgrade.demo.simulated import brightspace_files, hand_in, student_ids
from pgmgrade.grading.final import grades
from pgmgrade.grading.records import GradeStatus
from pgmgrade.judge.scoring import Judge, JudgeOptions
from pgmgrade.release.publish import release

PARTS = ("commands", "chapters", "class")
SCRIPTS = sysconfig.get_path("scripts")
ENVIRONMENT = {
    **os.environ,
    "PATH": SCRIPTS + os.pathsep + os.environ["PATH"],
    "OPENBLAS_NUM_THREADS": "1",
}
STOCK_CONFIG = "c = get_config()\nc.Execute.timeout = 300\n"


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    memory_mb: list[float]  # of all its processes together, twice a second


def resident_mb(process: psutil.Process) -> float:
    total = 0
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += member.memory_info().rss
    return total / 2**20


def run(folder: Path, *command: str) -> Run:
    start, cpu, memory = time.perf_counter(), sum(os.times()[2:4]), []
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=log, stderr=log)
        while process.returncode is None:
            memory.append(resident_mb(psutil.Process(process.pid)))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.5)
        if process.returncode:
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()[-3000:]}")
    return Run(time.perf_counter() - start, sum(os.times()[2:4]) - cpu, memory)


def released_course(folder: Path, chapter: str) -> tuple[Course, str]:
    course = create(folder, [chapter])
    (name,) = course.chapters
    release(course, {name: course.settings.chapter(name)}, reveal_answers=True)
    return Course(folder), name


def hand_in_solved(course: Course, name: str, count: int) -> None:
    chapter = course.chapter(name)
    for student in student_ids(count):
        answers = {exercise: f"{code}\n# {student}" for exercise, code in chapter.solutions.items()}
        course.submitted(student, name).parent.mkdir(parents=True)
        nbformat.write(chapter.released(answers), course.submitted(student, name))


def ours(folder: Path, chapter: str, count: int, jobs: int, solved: bool) -> Run:
    course, name = released_course(folder, chapter)
    (hand_in_solved if solved else hand_in)(course, name, count)
    measured = run(folder, "pgmgrade", "grade", "--jobs", str(jobs))
    found = grades(course, name)
    if [s.status for s in found if course.feedback(s.student.id, name).exists()] != [
        GradeStatus.GRADED
    ] * count:
        raise SystemExit("Not every submission was graded and given a page.")
    if solved and any(s.score != s.max_score for s in found):
        raise SystemExit("A solved submission lost points.")
    return measured


def stock(folder: Path, chapter: str, count: int) -> Run:
    course, name = released_course(folder, chapter)
    hand_in_solved(course, name, count)
    (folder / "nbgrader_config.py").write_text(STOCK_CONFIG)
    for file in ("nbgrader_config.json", "gradebook.db"):
        (folder / file).unlink()
    shutil.rmtree(folder / "release")
    run(folder, "nbgrader", "generate_assignment", name)
    measured = run(folder, "nbgrader", "autograde", name)
    with course.gradebook() as gradebook:
        full = [s.code_score == s.max_code_score for s in gradebook.assignment_submissions(name)]
    if full != [True] * count:
        raise SystemExit("Stock nbgrader did not give every solved submission full marks.")
    return measured


def show(label: str, count: int, measured: Run) -> None:
    print(
        f"{label:<26}{count:>6} notebooks {measured.seconds:8.1f} s "
        f"{measured.seconds / count:7.2f} s each {measured.cpu_seconds / count:7.2f} s of CPU each "
        f"{max(measured.memory_mb):6.0f} MB",
        flush=True,
    )


def cpu_seconds() -> float:
    """Of this process and all under it, running or finished."""
    here = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [here, *here.children(recursive=True)])


def time_commands(scratch: Path, chapter: str) -> None:
    """A class of eight. The least of three runs; the first `collect` alone has new work."""
    course, name = released_course(scratch / "commands", chapter)
    download, sheet = brightspace_files(course, name, 8)
    collect = ["collect", name, str(download), "--roster", str(sheet)]
    first = run(course.root, "pgmgrade", *collect)
    print(f"{'collect, new work':<26}{first.cpu_seconds:6.2f} s of CPU (target 1.5)", flush=True)
    show("grade, with mistakes", 8, run(course.root, "pgmgrade", "grade", "--jobs", "1"))
    for words in (collect, ["report"], ["export"]):
        least = min(run(course.root, "pgmgrade", *words).cpu_seconds for _ in range(3))
        print(f"{words[0]:<26}{least:6.2f} s of CPU (target 1.5)", flush=True)


def time_chapters(only: str | None) -> None:
    """The judge on a solved notebook. The first also starts the sandbox and builds the cases."""
    for name in filter(lambda name: name.startswith(only or ""), bundled_chapters()):
        chapter, times = Chapter.bundled(name), []
        gc.freeze()  # as each grading process does
        _ = chapter.supplied  # a course has read its chapters before it grades
        notebook, start = chapter.released(chapter.solutions), cpu_seconds()
        with Judge(chapter, JudgeOptions()) as judge:
            for _ in range(2):
                if any(result.fraction < 1 for result in judge.grade(notebook).values()):
                    raise SystemExit(f"A solved notebook of {name} lost points.")
                times.append(cpu_seconds() - start - sum(times))
        print(f"{name:<34}first {times[0]:5.2f} s, next {times[1]:5.2f} s (target 1)", flush=True)


def time_class(scratch: Path, chapter: str, size: int, stock_size: int, many_size: int) -> None:
    if size:
        show("pgmgrade, one job", size, one := ours(scratch / "1", chapter, size, 1, True))
        show("pgmgrade, two jobs", size, two := ours(scratch / "2", chapter, size, 2, True))
        print(f"  two jobs are {one.seconds / two.seconds:.2f} times one (target 1.6)")
    if size and stock_size:
        show("stock nbgrader", stock_size, theirs := stock(scratch / "stock", chapter, stock_size))
        ratio = (theirs.cpu_seconds / stock_size) / (one.cpu_seconds / size)
        print(f"  one job is {ratio:.1f} times stock nbgrader, in processor time (target 5)")
    if many_size:
        many = ours(scratch / "many", chapter, many_size, 2, False)
        show("simulated class, two jobs", many_size, many)
        step = -(-len(many.memory_mb) // 4)
        peaks = [max(many.memory_mb[i : i + step]) for i in range(0, len(many.memory_mb), step)]
        print(f"  {many.seconds / many_size * 1000 / 60:.1f} minutes per 1,000 (target 10)")
        print(f"  peak memory by quarter of the run: {', '.join(f'{p:.0f}' for p in peaks)} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--chapter", help="02 by default, and for `chapters` all")
    parser.add_argument("--class-size", type=int, default=50, help="solved, with one job and two")
    parser.add_argument("--stock", type=int, default=50, help="solved, for stock nbgrader")
    parser.add_argument("--many", type=int, default=1000, help="simulated, with two jobs")
    options = parser.parse_args()
    parts, chapter = options.parts or PARTS, options.chapter or "02"
    if not set(parts) <= set(PARTS):
        parser.error(f"The parts are {', '.join(PARTS)}.")
    with tempfile.TemporaryDirectory() as scratch:
        if "commands" in parts:
            time_commands(Path(scratch), chapter)
        if "chapters" in parts:
            time_chapters(options.chapter)
        if "class" in parts:
            time_class(Path(scratch), chapter, options.class_size, options.stock, options.many)


if __name__ == "__main__":
    main()
