"""Markdown, formulas and code as HTML that needs no script and no network."""

import html
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

LONGEST = 50_000  # characters of one cell that a page shows
PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[A-Za-z0-9+/=\s]+")
LAYOUT_ATTRIBUTES = re.compile(
    "display(style)?|mathvariant|stretchy|fence|form|accent(under)?|movablelimits|largeop"
    "|(min|max)size|[lr]space|width|linethickness|scriptlevel|(column|row)(align|spacing)"
)


def formula(latex: str, block: bool) -> str:
    """MathML, or the formula as it was typed if that cannot be made."""
    try:
        tree = convert_to_element(latex, display="block" if block else "inline")
        for element in tree.iter():
            # The converter leaves character references in its text, and allows links and styles.
            element.text = element.text and html.unescape(element.text)
            kept = filter(LAYOUT_ATTRIBUTES.fullmatch, element.attrib)
            element.attrib = {name: element.attrib[name] for name in kept}
            if element.tag == "mi" and len(element.text or "") > 1:
                element.set("class", "word")  # such as log, which needs space around it
        return ElementTree.tostring(tree, encoding="unicode", short_empty_elements=False)
    except Exception:  # each kind of malformed formula has an exception class of its own
        return f"<code>{html.escape(latex)}</code>"


def _picture(renderer: Any, tokens: Any, index: int, options: Any, attachments: Any) -> str:
    """Show a picture that is inside the notebook, and only name one that would be fetched.

    An attachment is shown once, so that a page is never much larger than its notebook.
    """
    address, alt = tokens[index].attrs["src"], html.escape(tokens[index].content)
    attached = attachments.pop(address.removeprefix("attachment:"), None)
    if isinstance(attached, Mapping) and attached:
        kind, content = next(iter(attached.items()))
        address = f"data:{kind};base64,{content}"
    if PICTURE.fullmatch(address):
        return f'<img src="{address}" alt="{alt}" style="max-width: 100%">'
    return f"[picture: {alt or html.escape(address[:200])}]"


@cache
def _parser(trusted: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": trusted}).enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True).use(amsmath_plugin)
    for rule in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(
            rule,
            lambda _, tokens, i, *__: formula(tokens[i].content, tokens[i].type != "math_inline"),
        )
    parser.add_render_rule("image", _picture)
    return parser if trusted else parser.disable(["link", "autolink", "reference"])


def _clipped(text: str) -> str:
    more = len(text) - LONGEST
    return text if more <= 0 else f"{text[:LONGEST]}\n\n… and {more:,} more characters"


@lru_cache(maxsize=256)
def course_html(markdown: str) -> str:
    """The chapter's own text, in which HTML and links work."""
    return _parser(True).render(markdown)


def inert_html(markdown: str, attachments: Mapping[str, Any] | None = None) -> str:
    """Anyone else's text: formatting and formulas work, while HTML and links stay as typed."""
    parser = _parser(False)
    pictures = {parser.normalizeLink(name): data for name, data in (attachments or {}).items()}
    return parser.render(_clipped(markdown), pictures)


def inert_markdown(markdown: str, attachments: Mapping[str, Any] | None = None) -> str:
    """`inert_html` as one block that a second Markdown renderer, or MathJax, will leave alone."""
    references = {ord(character): f"&#{ord(character)};" for character in "\n\r$\\`"}
    inner = inert_html(markdown, attachments).translate(references)
    return f'<div class="tex2jax_ignore mathjax_ignore">{inner}</div>'


_FORMATTER = HtmlFormatter(cssclass="code", style="friendly")


def code_html(source: str) -> str:
    return highlight(_clipped(source), PythonLexer(), _FORMATTER)


@cache
def code_css() -> str:
    return "\n".join(_FORMATTER.get_token_style_defs(".code"))
