"""The lines of a cell from BEGIN to END, which students do not get. The markers are nbgrader's."""

import re
from difflib import get_close_matches
from textwrap import indent

CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TEXT_STUB = "YOUR ANSWER HERE"

# The groups are the indentation of the first marker, and the lines between the two.
REGIONS = {
    kind: re.compile(rf"^([ \t]*).*BEGIN {kind}.*\n((?:.*\n)*?).*END {kind}.*$", re.MULTILINE)
    for kind in ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
}
SOLUTION, HIDDEN_TESTS, MARK_SCHEME = REGIONS.values()
# A line that may be meant for a marker. "End of solution." is only prose.
_MARKER = re.compile(r"^[^\w\n]*((?:(?i:begin)|END)[ _]*([A-Za-z _-]+))[^\w\n]*$", re.MULTILINE)


def unmarked(source: str) -> str:
    """The cell with its solution, but not the markers around it."""
    return SOLUTION.sub(lambda region: region[2].removesuffix("\n"), source)


def stubbed(source: str, kind: str) -> str:
    stub = CODE_STUB if kind == "code" else TEXT_STUB
    text, regions = SOLUTION.subn(lambda region: indent(stub, region[1]), source)
    return text if regions else stub


def shown(source: str) -> str:
    for region in (HIDDEN_TESTS, MARK_SCHEME):
        source = re.sub(region.pattern + r"\n?", "", source, flags=re.MULTILINE)
    return source


def broken_marker(source: str) -> str:
    """What would let some of a region through to students, in words, or "" if nothing would."""
    for kind, region in REGIONS.items():
        if source.count(f"BEGIN {kind}") != len(region.findall(source)):
            return f"BEGIN {kind} without an END."
        for marker, words in _MARKER.findall(region.sub("", source)):
            if get_close_matches(words.upper(), [kind], cutoff=0.8):
                return (
                    f"{marker.strip()!r}, which hides nothing. Write BEGIN {kind} and END {kind}."
                )
    return ""
