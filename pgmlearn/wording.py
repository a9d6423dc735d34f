"""Lists, counts and numbers, as messages write them."""

from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 8, last: str = ", ") -> str:
    """Items for a message, cut short if there are many. `last` stands before the last of them.

    >>> listed("abc"), listed("abc", last=" or "), listed("abcde", most=3)
    ('a, b, c', 'a, b or c', 'a, b, c and 2 more')
    """
    words = list(map(str, items))
    if len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most:,} more"
    return ", ".join(words[:-1]) + last + words[-1] if len(words) > 1 else "".join(words)


def as_code(names: Iterable[str]) -> str:
    """Names in a sentence of Markdown: "`a`, `b` and `c`"."""
    return listed((f"`{name}`" for name in names), most=30, last=" and ")


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count and its noun.

    >>> counted(1, "case"), counted(2000, "case"), counted(2, "family", "families")
    ('1 case', '2,000 cases', '2 families')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def plain(number: float) -> str:
    """A number of points, to two places at most.

    >>> plain(7.0), plain(2 / 3), plain(100)
    ('7', '0.67', '100')
    """
    return f"{number:.2f}".rstrip("0").rstrip(".")
