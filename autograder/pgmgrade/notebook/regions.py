"""The lines of a cell from BEGIN to END, which students do not get. The markers are nbgrader's."""

import re
from textwrap import indent

CODE_STUB = "# YOUR CODE HERE\nraise NotImplementedError()"
TEXT_STUB = "YOUR ANSWER HERE"

# The groups are the indentation of the first marker, and the lines between the two.
REGIONS = {
    kind: re.compile(rf"^([ \t]*).*BEGIN {kind}.*\n((?:.*\n)*?).*END {kind}.*$", re.MULTILINE)
    for kind in ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
}
SOLUTION, HIDDEN_TESTS, MARK_SCHEME = REGIONS.values()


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
