"""`pgmgrade return`: final feedback, in the form that each system takes in bulk."""

import click

from pgmlearn.errors import PgmError


@click.command("return")
@click.argument("chapter")
@click.option("--by-mail", is_flag=True, help="List every page for mailing, whatever the system.")
def command(chapter: str, by_mail: bool) -> None:
    """Send CHAPTER's final feedback pages back the way that the work came.

    It writes a zip to upload to Canvas, Moodle or Brightspace, and releases to nbgrader's exchange.
    Other pages go in a folder, with a sheet for a mail merge.
    """
    from pgmgrade.course.folder import Course
    from pgmgrade.output.returning import pack_feedback
    from pgmlearn.wording import counted

    course = Course.find()
    name = course.resolve(chapter)
    returned = pack_feedback(course, name, by_mail)
    click.echo("\n".join(returned.lines))
    if not returned.count:
        raise PgmError("Nothing was returned. `pgmgrade grade` says what is still to do.")
    if returned.exchange:
        from pgmgrade.hooks.access import release_to_exchange

        release_to_exchange(course, name, returned.exchange)
        click.echo(f"{counted(len(returned.exchange), 'page')} released to nbgrader's exchange.")
