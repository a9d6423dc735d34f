"""The regular lines of a text table, split all at once instead of row by row.

pandas is no help here: its parser is slower, and importing it takes longer than most files do.
"""

import csv
from collections.abc import Sequence
from functools import cache

import numpy as np

from pgmlearn.formats.tables.layout import Block, Cells
from pgmlearn.model.dataset import Codes

NEWLINE, QUOTE, SPACE = b'\n" '
# FIRST[k] keeps the first k bytes of a word.
FIRST = np.array([256**k - 1 for k in range(9)], "<u8")
# A column is coded if its cells are short, and if a sample of them shows that they repeat.
LONGEST_CODED, SAMPLE = 64, 200
# Up to this many different keys are quicker to compare with one by one than to look up.
FEW = 16


def read_in_bulk(text: str, line: int, separator: str, header: Sequence[str]) -> Block | None:
    """The cases on these whole lines, or None if any line needs a closer look."""
    if separator != " " and " " in text:
        text = text.replace(separator + " ", separator)
    content = text.encode() + b"\n" * (not text.endswith("\n")) + bytes(8)
    if (bounds := _cell_bounds(content, separator, len(header))) is None:
        return None
    starts, lengths = bounds

    def joined(j: int) -> str:
        return _joined(content, starts[j], lengths[j])

    @cache
    def column(j: int) -> Cells:
        if lengths[j].max() <= LONGEST_CODED:
            sample = _coded(content, starts[j, :SAMPLE], lengths[j, :SAMPLE])
            if 2 * len(sample.labels) <= SAMPLE:
                return _coded(content, starts[j], lengths[j])
        return Cells(joined(j).split("\0"))

    may_repeat_header = header[0] in column(0).labels
    if may_repeat_header or lengths.max() > csv.field_size_limit():
        return None
    blank = np.ones(starts.shape[1], bool)
    for labels, codes in map(column, range(len(header))):
        blank &= np.array([not str(x).strip() for x in labels])[codes]
        if not blank.any():
            return Block(line + np.arange(len(blank)), column, joined)
    return None


def _cell_bounds(content: bytes, separator: str, width: int) -> tuple[Codes, Codes] | None:
    """Each cell's start and length without its quotes, both (width, n_lines).

    Every line must have `width` cells, with quotes only around a whole one and no space before it.
    """
    marks = np.frombuffer(content, np.uint8)
    breaks = marks == NEWLINE
    ends = np.flatnonzero(breaks | (marks == ord(separator))).astype(np.int32)
    if len(ends) != width * np.count_nonzero(breaks) or not breaks[ends[width - 1 :: width]].all():
        return None
    starts = np.concatenate([np.zeros(1, np.int32), ends[:-1] + 1])
    lengths = ends - starts
    if b" " in content and (marks[starts] == SPACE).any():
        return None
    if b'"' in content:
        quoted = (marks[starts] == QUOTE) & (marks[ends - 1] == QUOTE) & (lengths > 1)
        if 2 * np.count_nonzero(quoted) != np.count_nonzero(marks == QUOTE):
            return None
        starts, lengths = starts + quoted, lengths - quoted - quoted
    return starts.reshape(-1, width).T.copy(), lengths.reshape(-1, width).T.copy()


def _joined(content: bytes, starts: Codes, lengths: Codes) -> str:
    """One column with a NUL between its cells, made without a string for each."""
    ends = np.cumsum(lengths + 1)
    at = np.repeat(starts + lengths + 1 - ends, lengths + 1) + np.arange(ends[-1])
    packed = np.frombuffer(content, np.uint8).take(at)
    packed[ends - 1] = 0
    return packed[:-1].tobytes().decode()


def _coded(content: bytes, starts: Codes, lengths: Codes) -> Cells:
    """One column. Cells are told apart eight bytes at a time, and one of each kind is decoded."""
    words = np.ndarray(len(content) - 7, "<u8", content, strides=(1,))
    codes = rows = np.arange(len(starts))
    for k in range(0, max(lengths.max(), 1), 8):
        at = starts + np.minimum(lengths, k) if k else starts
        part = _ranks(words[at] & FIRST.take(lengths - k, mode="clip"))
        codes = _ranks(codes * np.int64(len(rows)) + part) if k else part
    examples = np.empty(codes.max() + 1, np.intp)
    examples[codes] = rows
    spans = zip(starts[examples].tolist(), lengths[examples].tolist(), strict=True)
    return Cells([content[at : at + n].decode() for at, n in spans], codes)


def _ranks(keys: np.ndarray) -> Codes:
    """For each key, how many different keys are smaller."""
    ordered = np.sort(keys)
    steps = ordered[1:][ordered[1:] != ordered[:-1]]
    if len(steps) > FEW:
        return np.unique(keys, return_inverse=True)[1]
    return (keys >= steps[:, None]).sum(axis=0, dtype=np.int8).astype(np.intp)
