"""A graph typed as a list of arcs, with no states and no numbers."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pgmlearn.errors import PgmError, check_number
from pgmlearn.formats.labels import folded, tidy
from pgmlearn.formats.limits import MAX_ARCS_BYTES, MAX_PARENTS, MAX_VARIABLES, check_size
from pgmlearn.formats.networks.draft import check_acyclic

Parents = dict[str, tuple[str, ...]]
Statement = tuple[list[str], list[str]]  # each of these parents points to each of these children

_RIGHT, _LEFT = r"(?:[-–—=]{1,3}>|[→⟶⇒➔])", r"(?:<[-–—=]{1,3}|[←⟵⇐])"
ARROW = re.compile(f"({_RIGHT}|{_LEFT})")
UNDIRECTED = re.compile(r"<[-–—=]{1,3}>|↔|(?<![-<])--(?![->])|\s[-–—]\s")
QUOTED = re.compile(r"""(?<!\w)(?:"([^"\n]{0,500})"|'([^'\n]{0,500})'|“([^”\n]{0,500})”)(?!\w)""")
COMMENT = re.compile(r"(?:^|\s)#.*|//.*")
BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+(?![-=<>→←])")
# bnlearn's model string, [A][B|A][C|A:B]
MODEL_NODE = re.compile(r"\[([^][|]+)(?:\|([^][|]+))?\]")
PAIR = re.compile(r"[(\[]\s*(\0\d+\0)\s*,\s*(\0\d+\0)\s*[)\]]")
FRAME = re.compile(r"(?:\w++\s*+=)?[][(){},;\s]*+")  # what surrounds a Python list
DOT_FRAME = re.compile(r"^\s*(?:strict\s+)?digraph\b[^{]*|\[[^][]*\]")
DOT_SETTING = re.compile(r"\s*(?:(?:node|edge|graph)\s*$|\w+\s*=(?!=*>))")
DOT_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
UNNAMED_INDEX = re.compile(r'(?:"")?[,;][^,;\n]++[,;][^,;\n]')  # as R and pandas number the rows
HEADERS = {("from", "to"), ("parent", "child"), ("source", "target"), ("cause", "effect")}


def parse_arcs(text: str, source: str = "the arcs") -> Parents:
    """{variable: parents}, in the order in which the text first names them.

    >>> parse_arcs("Soil, Rain -> Crop -> Profit")
    {'Soil': (), 'Rain': (), 'Crop': ('Soil', 'Rain'), 'Profit': ('Crop',)}
    """
    check_size(len(text), MAX_ARCS_BYTES, f"{source}, as a list of arcs,")
    lines: dict[str, dict[str, int]] = {}
    for line, (parents, children) in _statements(text, source):
        for name in (*parents, *children):
            lines.setdefault(name, {})
        for child in children:
            lines[child] |= dict.fromkeys(parents, line)
            place = f"{source}, line {line}: {child}"
            check_number(len(lines[child]), MAX_PARENTS, "parents", place)
        check_number(len(lines), MAX_VARIABLES, "variables", source)
    if not lines:
        raise PgmError(f"{source} has no arcs. Write one on each line, as Parent -> Child.")
    check_acyclic(lines, source)
    return {child: tuple(parents) for child, parents in lines.items()}


def _statements(text: str, source: str) -> Iterator[tuple[int, Statement]]:
    # Quoted names are set aside under a number, so that nothing in them is taken for punctuation.
    quoted: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        quoted.append(match[match.lastindex or 0])
        return f"\0{len(quoted) - 1}\0"

    def restored(names: list[str]) -> list[str]:
        whole = (re.sub(r"\0(\d+)\0", lambda m: quoted[int(m[1])], tidy(name)) for name in names)
        return list(dict.fromkeys(whole))

    lines = [COMMENT.sub("", QUOTED.sub(set_aside, line)).strip() for line in text.split("\n")]
    dot = any(re.match(r"(?:strict\s+)?digraph\b", line) for line in lines)
    arrows = dot or any(map(ARROW.search, lines))
    if dot:
        lines = DOT_COMMENT.sub(lambda x: "\n" * x[0].count("\n"), "\n".join(lines)).split("\n")
    elif not arrows and UNNAMED_INDEX.match(text):
        lines = [re.sub("^[^,;]*[,;]", "", line) for line in lines]
    headings: tuple[str, ...] | None = None
    for number, line in enumerate(lines, 1):
        if FRAME.fullmatch(line):
            continue
        try:
            if dot:
                line = re.sub(r"\{[^{}>=]*\}", lambda group: ",".join(group[0].split()), line)
                parts = DOT_FRAME.sub("", line).split(";")
                line = ";".join(part for part in parts if not DOT_SETTING.match(part))
            if UNDIRECTED.search(line):
                raise PgmError("an arc needs one direction")
            for parents, children in _arrows(line) if arrows else _pairs(line):
                parents, children = restored(parents), restored(children)
                if headings is None:
                    headings = tuple(map(folded, parents + children))
                    if not arrows and (headings in HEADERS or headings[::-1] in HEADERS):
                        continue
                reverse = not arrows and headings[::-1] in HEADERS and parents
                yield number, (children, parents) if reverse else (parents, children)
        except PgmError as error:
            raise PgmError(
                f"{source}, line {number}: {error}. Write each arc as Parent -> Child, "
                "with quotes around a name that holds punctuation."
            ) from None


def _arrows(line: str) -> Iterator[Statement]:
    """A -> B, with chains, arrows either way, lists of names and several arcs on a line."""
    for statement in BULLET.sub("", line).split(";"):
        parts = ARROW.split(statement)
        texts, arrows = parts[::2], parts[1::2]
        groups = [[x for x in re.split("[,{}]", text) if x.strip()] for text in texts]
        if not arrows:
            yield [], groups[0]
        for i, (left, right) in enumerate(pairwise(groups)):
            if not (left and right):
                raise PgmError("an arrow needs a name on each side")
            # In A -> B, C -> D the comma ends one arc and starts the next.
            inner_left, inner_right = i > 0, i < len(arrows) - 1
            if inner_right and len(right) > 2:
                raise PgmError("it is not clear which names go with which arrow")
            if inner_left and "{" not in texts[i]:
                left = left[-1:]
            if inner_right and "{" not in texts[i + 1]:
                right = right[:1]
            yield (left, right) if re.fullmatch(_RIGHT, arrows[i]) else (right, left)


def _pairs(line: str) -> Iterator[Statement]:
    """A line with no arrow: Python pairs, a model string, or a row of a table of two columns."""
    if PAIR.search(line):
        if not FRAME.fullmatch(PAIR.sub("", line)):
            raise PgmError("this is not a list of (parent, child) pairs")
        yield from (([parent], [child]) for parent, child in PAIR.findall(line))
    elif not MODEL_NODE.sub("", line).strip():
        for child, parents in MODEL_NODE.findall(line):
            yield parents.split(":") if parents else [], [child]
    else:
        line = BULLET.sub("", line).strip("(), ")
        names = [x for x in re.split("[,;\t]", line) if x.strip()]
        names = names if len(names) > 1 else line.split()
        if len(names) > 2:
            raise PgmError("this is not an arc")
        yield names[:-1], names[-1:]
