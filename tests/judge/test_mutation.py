"""Mutation testing on a chapter whose suite has known holes."""

import pytest

from pgmgrade.chapter.content import Chapter
from pgmgrade.judge import mutation
from pgmgrade.judge.scoring import Judge, JudgeOptions
from pgmlearn import PgmError

# Some of its mutants never end, and one of those doubles a list for ever.
SOURCE = """
# %% exercise="doublings" points=1
def doublings(n):
    ### BEGIN SOLUTION
    if n < 2:
        return 0
    cells, count = [0], 0
    while len(cells) < n:
        cells += cells
        count += 1
    return count
    ### END SOLUTION
"""
EXERCISES = """
from pgmgrade.suite import Case, Exercise

doublings = Exercise("doublings", [Case("one", 1), Case("five", 5)])
"""
TESTS = """
def test_powers_of_two(doublings):
    assert doublings(8) == 3

def test_between_them(doublings):
    assert doublings(9) == 4
"""


def unexplained(folder, record="", source=SOURCE):
    files = {"chapter.py": source, "exercises.py": EXERCISES, "test_hidden.py": TESTS}
    for name, text in (files | {mutation.RECORD: record}).items():
        (folder / name).write_text(text, encoding="utf-8")
    with Judge(Chapter.load(folder), JudgeOptions(confined=False)) as judge:
        return {s.line: str(s) for s in mutation.unexplained(judge, "doublings")}


def test_survivors_are_told_from_mutants_that_fail_or_never_end(tmp_path):
    found = unexplained(tmp_path)
    assert found["if n <= 2:"] == (
        "this version gets full marks. No case has values on the boundary.\n"
        "yours: if n < 2:\nthis:  if n <= 2:"
    )
    assert "loses marks, yet passes `check`" in found["while len(cells) <= n:"]
    assert "# return 0" in found
    assert found.keys().isdisjoint(["count -= 1", "# cells += cells", "while len(cells) > n:"])


def test_the_record_survives_other_edits_and_cannot_excuse_a_wrong_answer(tmp_path):
    record = '[doublings]\n"No doubling is needed" = ["if n < 1:", "while len(cells) <= n:"]'
    moved = SOURCE.replace("    if n < 2:", "    # Nothing to do.\n\n    if n<2:")
    found = unexplained(tmp_path, "\ufeff" + record, moved)  # as Notepad may save it
    assert "if n < 1:" not in found
    assert {"if n <= 2:", "while len(cells) <= n:"} <= found.keys()


def test_a_malformed_record_is_named(tmp_path):
    with pytest.raises(PgmError, match=r"equivalent\.toml should hold"):
        unexplained(tmp_path, "[doublings")
