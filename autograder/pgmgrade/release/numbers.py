"""Drawing a chapter's problems for a course: statements for the kit, and keys for the judge."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace

from pgmgrade.course.assignment import chapter_numbers
from pgmgrade.course.folder import Course
from pgmgrade.judge.problems import Issued, Numbers, corrects, editions_of
from pgmlearn.problems.cells import VERSIONS


def drawn_files(course: Course, name: str) -> dict[str, str]:
    """{path in the course: text}. Earlier keys stay, since a student may have an earlier kit."""
    chapter, numbers = course.chapter(name), chapter_numbers(course, name)
    if not chapter.problems:
        return {}
    public, keys = {}, dict(numbers.released)
    for problem in chapter.problems.values():
        versions = [problem.version(numbers.seed, number) for number in range(VERSIONS)]
        solved = [] if chapter.is_quiz else problem.practice
        public[problem.name] = {
            "statements": [[v.statement.text, v.statement.options] for v in versions],
            "practice": [asdict(replace(version, confirm=None)) for version in solved],
        }
        released = keys.setdefault(problem.name, [{} for _ in versions])
        is_corrected = corrects(versions, released)
        for number, (editions, version) in enumerate(zip(released, versions, strict=True)):
            if editions.keys() - {version.statement.digest}:
                for digest, earlier in editions_of(problem, numbers, number).items():
                    if earlier.solution:  # it can still be drawn
                        editions[digest] = Issued(earlier.statement.options, earlier.key)
                    elif is_corrected and digest == [*editions][-1]:
                        editions[digest] = editions[digest]._replace(is_suspect=True)
            editions.pop(version.statement.digest, None)
            editions[version.statement.digest] = Issued(version.statement.options, version.key)
    return {
        f"stored/problems/{name}.json": json.dumps(public),
        course.keys(name).relative_to(course.root).as_posix(): json.dumps(keys),
    }


def restated(before: Numbers, after: Numbers) -> Iterator[str]:
    """A sentence for each problem whose words and answers changed together.

    Nothing shows whether that is a new question, or a correction of the old one.
    """
    for name, versions in before.released.items():
        pairs = zip(versions, after.released[name], strict=True)
        latest = (([*old.items()][-1], [*new.items()][-1]) for old, new in pairs)
        reworded = [old[1].key != new[1].key for old, new in latest if old[0] != new[0]]
        # A corrected answer alone has a few versions drawn again.
        if 2 * len(reworded) > len(versions) and any(reworded):
            yield (
                f"{name} has new words and new answers, so a notebook that showed the old words is "
                "marked on the old answers. If those were wrong, release the old words once with "
                "the right answers, and then the new words."
            )
