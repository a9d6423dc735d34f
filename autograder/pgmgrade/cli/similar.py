"""`pgmgrade similar`."""

import json

import click


@click.command("similar")
@click.argument("chapter")
@click.option("--json", "as_json", is_flag=True, help="Print the flagged pairs as JSON.")
def command(chapter: str, as_json: bool) -> None:
    """Write a page of the answers that are most alike, side by side.

    Students are compared with each other, with the teaching solutions and with the library in the
    kit. It changes no score, and a pair is a reason to look, not a finding.
    """
    from pgmgrade.course.folder import Course
    from pgmgrade.similar.page import compare, write_page
    from pgmlearn.wording import counted

    course = Course.find()
    found = compare(course, course.resolve(chapter))
    path = write_page(course, found)
    for student, reason in found.unreadable.items():
        click.echo(f"Not compared: {student}. {reason}", err=True)
    if as_json:
        click.echo(json.dumps(found.as_data, indent=1))
    else:
        notebooks, pairs = (
            counted(len(found.students), "notebook"),
            counted(len(found.pairs), "pair"),
        )
        click.echo(f"Compared {notebooks}, and found {pairs} worth a look: {path}")
