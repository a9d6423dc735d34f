"""A simulated class that hands in real notebooks: right, blank, and with known mistakes."""

import json
import random
import zipfile
from datetime import UTC, datetime
from pathlib import Path

from pgmgrade.chapter.content import Chapter
from pgmgrade.chapter.source import cell_for_answer
from pgmgrade.course.assignment import Assignment
from pgmgrade.course.folder import Course
from pgmgrade.course.json_files import write_json
from pgmgrade.judge.problems import chapter_seed
from pgmgrade.marking.ledger import Entry
from pgmgrade.marking.questions import questions
from pgmgrade.marking.sharing import share_out
from pgmgrade.marking.taking import MarksFile, take_in
from pgmgrade.notebook.roles import is_question
from pgmlearn.files import write_text
from pgmlearn.problems.cells import STUDENT_ID, answer_cell, as_id, number_for

PARTS = 3  # of a model answer, and of its rubric


def student_ids(count: int) -> list[str]:
    return [f"simulated-{number:0{max(2, len(str(count)))}}" for number in range(1, count + 1)]


def answers_of(chapter: Chapter, position: int) -> dict[str, str]:
    """The first student is right and the second blank. The rest make a mistake or two."""
    if position == 1:
        return {}
    answers = dict(chapter.solutions)
    if position == 0:
        return answers
    rng = random.Random(f"{chapter.name} {position}")
    known = {name: list(chapter.suite.mistakes.get(name, ())) for name in chapter.exercises}
    prone = [name for name in known if known[name]]
    for name in rng.sample(prone, min(len(prone), rng.choice([1, 1, 2]))):
        # As in a real class, some mistakes are much commoner than others.
        weights = [3.0**-rank for rank in range(len(known[name]))]
        answers[name] = rng.choices(known[name], weights)[0].answer
    if rng.random() < 0.2:
        answers.pop(list(chapter.exercises)[-1])  # ran out of time
    return answers


def problem_answers(
    course: Course, chapter: Chapter, student: str, careless: bool
) -> dict[str, str]:
    """Answer cells for a student's own numbers. A `careless` one errs a third of the time."""
    rng, seed, cells = random.Random(student), chapter_seed(course.settings.seed, chapter.name), {}
    for name, problem in chapter.problems.items():
        version = problem.version(seed, number_for(as_id(student), name))
        slips = careless and version.mistakes and rng.random() < 1 / 3
        value = rng.choice(version.mistakes).value if slips else version.key.answer
        cells[name] = answer_cell(name, version.statement.written(value, version.key.places))
    return cells


def notebook_of(course: Course, name: str, position: int, student: str) -> str:
    """The text of one student's notebook, which is like no other's."""
    chapter = course.chapter(name)
    answers = answers_of(chapter, position)
    signed = {exercise: f"{source}\n# {student}" for exercise, source in answers.items()}
    worked = problem_answers(course, chapter, student, careless=position > 1) if answers else {}
    notebook = chapter.released(signed | worked)
    if worked:
        notebook.cells.append(typed_id := cell_for_answer(STUDENT_ID))
        typed_id.source = answer_cell(STUDENT_ID, student)
    for cell in notebook.cells:
        if answers and is_question(cell):
            paragraphs = chapter.questions[cell.metadata.nbgrader.grade_id].split("\n\n")
            cell.source = "\n\n".join(paragraphs[: _parts_answered(student)])
    return json.dumps(notebook, indent=1)


def hand_in(course: Course, name: str, count: int) -> None:
    """Put `count` notebooks straight under submitted/."""
    for position, student in enumerate(student_ids(count)):
        path = course.submitted(student, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(notebook_of(course, name, position, student), encoding="utf-8")
        path.with_name("timestamp.txt").write_text(f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC")


def brightspace_files(course: Course, name: str, count: int) -> tuple[Path, Path]:
    """The class's notebooks as Brightspace's download, and its grades with a column out of 100."""
    (folder := course.root / "simulated").mkdir(exist_ok=True)
    download, sheet = folder / "brightspace-download.zip", folder / "brightspace-grades.csv"
    column = f"{name} Points Grade <Numeric MaxPoints:100>"
    rows = [f"Username,Last Name,First Name,{column},End-of-Line Indicator"]
    time = datetime.now(course.settings.timezone).strftime("%Y-%m-%d %H%M")
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for position, student in enumerate(student_ids(count)):
            first, last = student.title().split("-")
            rows.append(f"#{student},{last},{first},,#")
            path = f"{1000 + position}-55 - {first} {last} - {time}/{name}.ipynb"
            archive.writestr(path, notebook_of(course, name, position, student))
    write_text(sheet, "\n".join(rows) + "\n")
    return download, sheet


def mark(course: Course, name: str) -> list[Path]:
    """Have two simulated markers mark the written answers, and return their pages."""
    asked = questions(Assignment(course, name))
    for share in share_out(course, name, ["simulated-marker-1", "simulated-marker-2"]):
        marks = {}
        for key, ticket in share.tickets.items():
            met = asked[ticket.question].rubric[: _parts_answered(ticket.student)]
            words = "All there." if len(met) == PARTS else "This stops before the last part."
            ticks = [item.key for item in met]
            marks[key] = Entry(len(met) / PARTS, words, ["simulated"], words, ticks)
        write_json(file := share.page.with_suffix(".json"), MarksFile, MarksFile(1, name, marks))
        take_in(course, [file])
    return [share.page for share in share_out(course, name)]


def _parts_answered(student: str) -> int:
    """All of them for the first student."""
    return PARTS - (int(student.rpartition("-")[2]) - 1) % PARTS
