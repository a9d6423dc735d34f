"""Tables as R's `write.table` and `write.csv` save them.

R puts text in quotes, so a bare NA is a gap where "NA" is a state. `write.table` also starts each
row with its name, and leaves that column out of the header.
"""

import re

# Text in quotes, by how a quotation mark within it is written. R leaves a backslash as it is.
QUOTINGS = {'""': r'"(?:[^"]++|"")*+(?:"|\Z)', '\\"': r'"(?:[^"\\]++|\\"?)*+(?:"|\Z)'}
MASKED = r'"\d++"'
LINES_SEEN, CHARACTERS_SEEN = 50, 200_000


def from_r(text: str) -> tuple[str, str] | None:
    r'''If R wrote this: the text with every column headed, CSV's quoting and our mark for a gap,
    and its separator.

    >>> print(from_r('"A" "B"\n"1" "NA" NA\n"2" "a \\"b\\"" 7\n')[0], end="")
    "" "A" "B"
    "1" "NA" ?
    "2" "a ""b""" 7
    '''
    start = "\n".join(text[:CHARACTERS_SEEN].split("\n")[: LINES_SEEN + 1])
    for inner_quote, quoted in QUOTINGS.items():
        if layout := _layout(_masked(start, quoted)):
            mark, has_row_names = layout
            text = _with_gaps(text.replace(inner_quote, '""'), mark)
            return f'""{mark}' * has_row_names + text, mark
    return None


def _masked(text: str, quoted: str) -> list[str]:
    """The whole lines, with a number for what stands in quotes. Equal texts share theirs."""
    numbers: dict[str, int] = {}
    masked = re.sub(quoted, lambda found: f'"{numbers.setdefault(found[0], len(numbers))}"', text)
    return [line for line in masked.split("\n")[:-1] if line]


def _layout(lines: list[str]) -> tuple[str, bool] | None:
    """If R wrote these lines, their separator and whether the rows have names with no heading."""
    header, *rows = lines or [""]
    for mark in ",;\t ":
        # A number, a date or a time.
        cell = rf"{MASKED}|NA|NaN|-?Inf|TRUE|FALSE|[-+\d][-+\d.:e{', '.replace(mark, '')}]*+"
        if re.fullmatch(rf"{MASKED}(?:{mark}{MASKED})*+", header):
            name = MASKED
            if _all_fit(rows, rf"(?:{cell})(?:{mark}(?:{cell})){{{header.count(mark)}}}"):
                return mark, False
        elif mark.isspace():  # with quote=FALSE, only the rows' numbers tell
            name, cell = r"\d++", rf"[^{mark}]++"
        else:
            continue
        distinct = len({row.partition(mark)[0] for row in rows}) == len(rows)
        if distinct and _all_fit(rows, rf"{name}(?:{mark}(?:{cell})){{{header.count(mark) + 1}}}"):
            return mark, True
    return None


def _all_fit(rows: list[str], pattern: str) -> bool:
    return bool(rows) and all(re.fullmatch(pattern, row) for row in rows)


def _with_gaps(text: str, mark: str) -> str:
    """Our mark for each bare NA below the header."""
    gap = '""' if '"?"' in text else "?"
    cells = rf'(\A[^"\n]++|"[^"]*+"(?:{mark}?"[^"]*+")*+)|(?<![^{mark}\n])NA(?![^{mark}\n])'
    return re.sub(cells, lambda found: found[1] or gap, text) if "NA" in text else text
