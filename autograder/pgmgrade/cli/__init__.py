"""The `pgmgrade` command. Each command imports what it needs, so that `--help` answers at once."""

import os
from typing import Any

# One core for each grading job. NumPy reads this as it loads, which importing pgmlearn makes it do.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from pgmgrade.cli import chapter, check, course, grading, output, release
from pgmgrade.cli.quick_start import collect_garbage_seldom
from pgmlearn.commands import Commands


class _Program(Commands):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Run as a program of its own."""
        collect_garbage_seldom()
        return super().__call__(*arguments, **options)


main = _Program(
    "pgmgrade",
    [
        *(course.demo, check.check, course.new, chapter.add, chapter.quiz, release.release),
        *(grading.collect, grading.grade, grading.mark, grading.similar),
        *(output.report, output.export, output.return_feedback, release.site),
        *(course.upgrade, course.doctor, chapter.verify, chapter.build),
    ],
    help="Score a workbook, or run a graded course on nbgrader.",
)
