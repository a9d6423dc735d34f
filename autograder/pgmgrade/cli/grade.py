"""`pgmgrade grade`: scores, then feedback pages."""

import click

from pgmlearn.errors import PgmError, did_you_mean


@click.command("grade")
@click.argument("chapters", metavar="[CHAPTER]...", nargs=-1)
@click.option("--jobs", "-j", type=click.IntRange(min=1), help="[default: one for each core]")
@click.option("--student", "students", multiple=True, help="Grade only this id; repeatable.")
@click.option("--force", is_flag=True, help="Grade unchanged work again too.")
def command(
    chapters: tuple[str, ...], jobs: int | None, students: tuple[str, ...], force: bool
) -> None:
    """Grade what is new or has changed, and bring the feedback pages up to date.

    Without a CHAPTER, every released one. Manual marks and comments are kept. You can stop a run
    at any time, and the next goes on from there.
    """
    from pgmgrade.course.folder import Course
    from pgmgrade.grading.final import chapters_to_grade
    from pgmgrade.grading.pool import autograde, default_jobs
    from pgmgrade.grading.records import GradeStatus
    from pgmgrade.output.feedback import published_grades
    from pgmgrade.output.summary import summary
    from pgmlearn.wording import counted

    course = Course.find()
    names = chapters_to_grade(course, chapters)
    for student in students:
        if student not in (known := course.students()):
            raise PgmError(f"There is no student {student!r}.{did_you_mean(student, known)}")
    jobs = jobs or default_jobs(course)
    count = autograde(course, names, jobs, students=students, force=force, progress=True)
    click.echo(f"Graded {counted(count, 'notebook')}." if count else "Nothing new to grade.")
    faults = 0
    for name in names:
        found = published_grades(course, name)
        click.echo("\n".join(summary(name, found)))
        faults += sum(grade.status is GradeStatus.FAULT for grade in found)
    if (course.root / "feedback").is_dir():
        click.echo(f"Feedback pages: {course.root / 'feedback'}")
    if faults:
        raise PgmError(
            f"The grader failed on {counted(faults, 'notebook')}, which got no score. "
            "Fix the cause, or see `pgmgrade doctor`, and grade again."
        )
