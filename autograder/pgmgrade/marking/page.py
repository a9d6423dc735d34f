"""A marker's page: one file that needs only a browser, and saves a small file of marks."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from pgmgrade.course.folder import Course
from pgmgrade.course.register import Register
from pgmgrade.marking.ledger import MarkingTicket, folder
from pgmgrade.marking.questions import Question
from pgmgrade.marking.work import work_on
from pgmgrade.output.feedback import graded_cells
from pgmgrade.output.pages import render
from pgmlearn.files import digest, write_text


def write_page(
    course: Course,
    chapter: str,
    marker: str,
    asked: Mapping[str, Question],
    tickets: Mapping[str, MarkingTicket],
) -> Path:
    students, work, answers = Register.of(course).students, {}, []
    for name, ticket in sorted(tickets.items(), key=lambda x: list(asked).index(x[1].question)):
        cells = graded_cells(course, ticket.student, chapter)
        work[name] = work_on(ticket.question, cells, students[ticket.student])
        taken = ticket.taken and asdict(ticket.taken)
        words = "" if ticket.seen.look_again else ticket.seen.comment
        answers.append(
            {"ticket": name, "question": ticket.question, "taken": taken, "words": words}
        )
    wanted = {ticket.question for ticket in tickets.values()}
    own = [question for question in asked.values() if question.cell in wanted]
    data = {
        "chapter": chapter,
        "marker": marker,
        "store": f"pgmgrade {digest([course.settings.id, chapter, marker])}",
        "answers": answers,
        "questions": {
            question.cell: {
                "points": question.points,
                "rubric": [asdict(item) | {"key": item.key} for item in question.rubric],
                "rubricIsPublic": question.rubric_is_public,
            }
            for question in own
        },
    }
    path = folder(course, chapter) / f"{chapter}-{marker}.html"
    values = {"questions": own, "tickets": tickets, "work": work, "data": data}
    values |= {"title": course.chapter(chapter).title, "nonce": secrets.token_hex(16)}
    write_text(path, render("marking.html", __package__, **values))
    return path
