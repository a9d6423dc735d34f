"""The grading run: find what needs grading, and share it among processes.

Each submission is saved as soon as it is graded, so a run that is killed loses nothing.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.process import BaseProcess
from multiprocessing.util import Finalize
from pathlib import Path

import psutil
from tqdm import tqdm

from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.grading.autograder import Autograder, choose_confinement
from pgmgrade.grading.final import TO_GRADE, grades
from pgmgrade.grading.records import GradeStatus
from pgmgrade.release.cells import save_cells
from pgmlearn.files import file_digest

PER_PROCESS = 250  # submissions that a process grades before a fresh one takes over

Task = tuple[str, str]  # chapter, student


class _Bar(tqdm):
    monitor_interval = 0  # no thread, so that the pool can fork


def default_jobs(course: Course) -> int:
    """One for each core that we may use, as far as memory allows each its full limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    room = psutil.virtual_memory().available // (course.settings.limits.memory_mb * 2**20)
    return max(1, min(cores or 1, room, 16))


def autograde(
    course: Course,
    chapters: Sequence[str],
    jobs: int = 1,
    *,
    students: Sequence[str] = (),
    force: bool = False,
    trusted: bool = False,
    progress: bool = False,
) -> int:
    """Grade what is new or stale, or with `force` everything, and return how many that was.

    `trusted` work, such as a simulated class's, may run where there is no confinement.
    """
    tasks = []
    for assignment in [_checked(course, name) for name in chapters]:
        with Autograder(assignment, confined=True) as grader:
            for grade in grades(course, assignment.name):
                student, chapter = grade.student.id, grade.chapter
                if not course.submitted(student, chapter).exists():
                    grader.withdraw(student)
                elif (force or grade.status in TO_GRADE) and (not students or student in students):
                    tasks.append((chapter, student))
    if not tasks:
        return 0
    confined, size = choose_confinement(course, trusted), jobs * PER_PROCESS
    hidden = not progress or None  # None shows it only in a terminal
    with _Bar(total=len(tasks), desc="Grading", unit=" notebooks", disable=hidden) as bar:
        for start in range(0, len(tasks), size):
            _grade_batch(course, confined, tasks[start : start + size], jobs, bar.update)
    return len(tasks)


def _checked(course: Course, name: str) -> Assignment:
    """Refuse a chapter that cannot be loaded or has changed shape, before any work is touched."""
    assignment = Assignment(course, name)
    assignment.check()
    with course.gradebook() as gradebook:
        save_cells(gradebook, name, assignment.released, course.settings.chapter(name).due)
    return assignment


def _grade_batch(
    course: Course, confined: bool, tasks: list[Task], jobs: int, done: Callable[[], object]
) -> None:
    """If a process dies, try the first unfinished task alone, to see whether it is the cause."""
    while tasks and (tasks := _unfinished(course, confined, tasks, jobs, done)):
        chapter, student = suspect = tasks.pop(0)
        if _unfinished(course, confined, [suspect], 1, done):
            with Autograder(Assignment(course, chapter), confined) as grader:
                submission = file_digest(course.submitted(student, chapter))
                grader.refuse(student, submission, GradeStatus.FAULT, "The grading process died.")
            done()


def _unfinished(
    course: Course, confined: bool, tasks: list[Task], jobs: int, done: Callable[[], object]
) -> list[Task]:
    """Grade in a fresh pool, and return, in order, the tasks lost to the death of a process."""
    # Forking saves each process seconds of imports, but is safe only on Linux, from one thread.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if can_fork else "spawn")
    pool = ProcessPoolExecutor(min(jobs, len(tasks)), context, _start_process)
    try:
        futures = {pool.submit(_grade_one, course.root, confined, *task): task for task in tasks}
        for future in as_completed(futures):
            if not isinstance(future.exception(), BrokenProcessPool):
                future.result()
                done()
    finally:
        pool.shutdown(cancel_futures=True)
    return [task for future, task in futures.items() if future.exception()]


# What follows runs in the pool's processes. Each holds one chapter's grader at a time.
_graders: dict[str, Autograder] = {}


def _start_process() -> None:
    """Leave Ctrl-C to the main process, and never outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Finalize(None, _close_graders, exitpriority=0)
    gc.freeze()  # pytest collects garbage after every notebook, and need not look at the imports
    parent = multiprocessing.parent_process()
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()


def _exit_after(parent: BaseProcess) -> None:
    parent.join()
    os._exit(1)


def _close_graders() -> None:
    while _graders:
        _graders.popitem()[1].close()


def _grade_one(root: Path, confined: bool, chapter: str, student: str) -> None:
    if chapter not in _graders:
        _close_graders()
        _graders[chapter] = Autograder(Assignment(Course(root), chapter), confined)
    _graders[chapter].grade(student)
