"""A three-way merge of text, in which the instructor's lines win."""

from difflib import SequenceMatcher, unified_diff
from itertools import accumulate
from typing import NamedTuple


class Hunk(NamedTuple):
    """`lines` take the place of `base[start:end]`."""

    start: int
    end: int
    lines: list[str]


def merge(base: str, ours: str, theirs: str) -> tuple[str, str]:
    """Their text with our edits, and a diff of those of ours that collide and were left out.

    Half of a correction is worse than none, so a collision costs all our edits to that cell or,
    in a file with no cells, to that definition.

    >>> merge("a\\nb\\n", "A\\nb\\nours\\n", "a\\nb\\ntheirs\\n")
    ('A\\nb\\nours\\ntheirs\\n', '')
    """
    lines = _lines(base)
    kept = _edits(lines, _lines(theirs))
    offered = [edit for edit in _edits(lines, _lines(ours)) if edit not in kept]
    block = _blocks(lines)

    def blocks(edit: Hunk) -> set[int]:
        return {*block[edit.start : edit.end]} or {*block[: edit.start][-1:]}

    spoilt = {
        number
        for edit in offered
        if any(edit.start < other.end and other.start < edit.end for other in kept)
        for number in blocks(edit)
    }
    left_out = [edit for edit in offered if blocks(edit) & spoilt]
    taken = [edit for edit in offered if edit not in left_out]
    diff = unified_diff(lines, _applied(lines, left_out), "as shipped before", "as shipped now")
    return "".join(_applied(lines, taken + kept)), "".join(diff)


def _lines(text: str) -> list[str]:
    return [f"{line}\n" for line in text.rstrip().splitlines()]


def _edits(base: list[str], changed: list[str]) -> list[Hunk]:
    steps = SequenceMatcher(None, base, changed, autojunk=False).get_opcodes()
    return [Hunk(i, j, changed[a:b]) for kind, i, j, a, b in steps if kind != "equal"]


def _blocks(lines: list[str]) -> list[int]:
    """For each line, the number of its cell or of its top-level definition."""
    starts = [line.startswith("# %%") for line in lines]
    if not any(starts):
        pairs = zip(["\n", *lines], lines, strict=False)
        starts = [before == "\n" and not line[0].isspace() for before, line in pairs]
    return list(accumulate(map(int, starts)))


def _applied(lines: list[str], edits: list[Hunk]) -> list[str]:
    result, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        result += lines[done:start] + new
        done = end
    return result + lines[done:]
