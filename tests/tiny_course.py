"""An unreleased course, whose second chapter builds on its first, and answers to hand in."""

import nbformat
from course_steps import FIRST, write_course

from pgmgrade.course.folder import Course

SECOND = "02_more"

RIGHT = {
    "double": "def double(x):\n    return x + x",
    "square": "def square(x):\n    return x**2",
    "why": r"Because $\frac{a}{b}$ is small.",
}
MISTAKEN = RIGHT | {"square": "def square(x):\n    return x * abs(x)"}

SOURCES = {
    FIRST: """
# %% [markdown]
# # 01 Sums

# %% tags=["setup"]
from pgmlearn.workbook import check, open_chapter

open_chapter("01_sums")

# %% exercise="double" points=2
def double(x):
    ### BEGIN SOLUTION
    return 2 * x
    ### END SOLUTION

# %% exercise="square" points=4
def square(x):
    ### BEGIN SOLUTION
    return x * x
    ### END SOLUTION

# %% [markdown]
# Why is $x^2$ never negative?

# %% [markdown] question="why" points=3
# The model answer is secret.
""",
    SECOND: """
# %% tags=["setup"]
from pgmlearn.supplied import double
from pgmlearn.workbook import check, open_chapter

open_chapter("02_more")

# %% exercise="quadruple"
def quadruple(x):
    ### BEGIN SOLUTION
    return double(double(x))
    ### END SOLUTION
""",
}
SUITES = {
    f"{FIRST}/exercises.py": """
from pgmgrade.suite import Case, Exercise

double = Exercise("double", cases=[Case("three", 3)])
square = Exercise("square", cases=[Case("three", 3), Case("below zero", -3)])
""",
    f"{FIRST}/mistakes.py": '''
from pgmgrade.suite import mistake

@mistake("square")
def keeps_the_sign(x):
    """The sign was kept."""
    return abs(x) * x
''',
    f"{FIRST}/test_hidden.py": """
def test_doubles(double):
    assert double(86753) == 173506

def test_a_positive_number(square):
    assert square(12) == 144

def test_a_negative_number(square):
    assert square(-7919) == 62710561
""",
    f"{SECOND}/exercises.py": """
from pgmgrade.suite import Case, Exercise

quadruple = Exercise("quadruple", cases=[Case("three", 3)])
""",
    f"{SECOND}/test_hidden.py": "def test_five(quadruple):\n    assert quadruple(5) == 20\n",
}


def make(root):
    """The course, with nothing released."""
    files = SUITES | {f"{name}/chapter.py": text for name, text in SOURCES.items()}
    return write_course(root, files, "UTC")


def hand_in(root, student, answers, chapter=FIRST):
    course = Course(root)
    path = course.submitted(student, chapter)
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(course.chapter(chapter).released(answers), path)
    return path
