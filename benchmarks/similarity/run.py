"""How well `pgmgrade similar` tells planted copies from independent work, on simulated classes.

    python benchmarks/similarity/run.py 01 --students 30 --classes 20
    python benchmarks/similarity/run.py 01 --students 1000 --course /tmp/large

A class of up to 30 is the students of NN.txt as they were written. In a larger one, each student
takes each answer from one of the 30 at random, so that many share an answer by chance.
"""

import argparse
import json
import random
import re
import textwrap
import time
from collections import Counter
from pathlib import Path

from disguises import disguised

from pgmgrade.chapter.content import Chapter
from pgmgrade.course.create import create
from pgmgrade.course.folder import Course
from pgmgrade.notebook.roles import grade_id
from pgmgrade.release.publish import release
from pgmgrade.similar.answers import Answers
from pgmgrade.similar.page import compare, write_page
from pgmgrade.similar.pairs import SOLUTIONS, flagged_pairs

KINDS = ("a classmate, whole", "the solutions, whole", "a classmate, all but one answer")


def independent(chapter):
    """Each student's answers, by exercise."""
    text = Path(__file__).with_name(f"{chapter.name[:2]}.txt").read_text(encoding="utf-8")
    stubs = {
        grade_id(c): c.source.partition("    # YOUR CODE")[0] for c in chapter.released().cells
    }
    return [
        {
            name: stubs[name] + textwrap.indent(body, "    ")
            for name, body in zip(chapter.exercises, student.split("--\n"), strict=True)
        }
        for student in re.split(r"(?m)^== .*\n", text)[1:]
    ]


def simulate(chapter, size, rng):
    """{student: answers} with a tenth who copy, and {copier: (kind, source)}."""
    written, copiers = independent(chapter), max(3, size // 10)
    if size <= len(written):
        people = rng.sample(written, size)
    else:
        people = [{x: rng.choice(written)[x] for x in chapter.exercises} for _ in range(size)]
    answers = {f"s{k:04}": own for k, own in enumerate(people)}
    students, planted = rng.sample(sorted(answers), size), {}
    for k, copier in enumerate(students[:copiers]):
        kind = KINDS[k % len(KINDS)]
        source = SOLUTIONS if "solutions" in kind else rng.choice(students[copiers:])
        taken = answers.get(source, chapter.solutions)
        names = rng.sample(sorted(taken), len(taken) - ("but one" in kind))
        answers[copier] = answers[copier] | {x: disguised(taken[x], rng) for x in names}
        planted[copier] = kind, source
    return answers, planted


def tally(pairs, students, planted):
    """A copy is found if it is paired with its source. Any other pair counts against both."""
    between = {frozenset([pair.student, pair.other]) for pair in pairs}
    counts = Counter()
    for copier, (kind, source) in planted.items():
        counts[kind, "of"] += 1
        counts[kind, "flagged"] += frozenset([copier, source]) in between
    origin = {copier: source for copier, (_, source) in planted.items()}
    wrongly = {x for pair in between if len({origin.get(x, x) for x in pair}) > 1 for x in pair}
    others = students - planted.keys()
    counts.update({("others", "of"): len(others), ("others", "flagged"): len(others & wrongly)})
    return counts


def in_memory(chapter, answers):
    reader = Answers(chapter)
    cells = chapter.released().cells
    notebook = type(cells[0])  # only the answer cells are needed, which is much quicker
    works = {
        student: reader.of(
            notebook(cells=[notebook(cell_type="code", source=x) for x in own.values()])
        )
        for student, own in answers.items()
    }
    return flagged_pairs(works, reader.solutions, {})


def in_a_course(chapter, answers, folder):
    course = create(folder, [chapter.name])
    release(course, {chapter.name: course.settings.chapter(chapter.name)})
    for student, own in answers.items():
        (path := course.submitted(student, chapter.name)).parent.mkdir(parents=True)
        path.write_text(json.dumps(chapter.released(own)), encoding="utf-8")
    course, began = Course(folder), time.process_time()
    page = write_page(course, found := compare(course, chapter.name))
    print(f"{page} took {time.process_time() - began:.1f} s of processor time")
    return found.pairs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapter", choices=["01", "02", "03"])
    parser.add_argument("--students", type=int, nargs="+", default=[30])
    parser.add_argument("--classes", type=int, default=1)
    parser.add_argument("--course", type=Path, help="go through a real course, made in this folder")
    options = parser.parse_args()
    chapter = Chapter.bundled(options.chapter)
    for size in options.students:
        counts = Counter()
        for seed in range(options.classes):
            answers, planted = simulate(chapter, size, random.Random(seed))
            if options.course:
                pairs = in_a_course(chapter, answers, options.course / f"{size}-{seed}")
            else:
                pairs = in_memory(chapter, answers)
            counts.update(tally(pairs, answers.keys(), planted))
        print(f"{options.classes} classes of {size}")
        for kind in (*KINDS, "others"):
            print(f"  {kind}: {counts[kind, 'flagged']} of {counts[kind, 'of']} flagged")


if __name__ == "__main__":
    main()
