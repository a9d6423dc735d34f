"""Filling in a package's Jinja templates. Every value is escaped unless it is `safe`."""

from datetime import datetime
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pgmgrade.notebook.markup import code_css, code_html, course_html, inert_html
from pgmlearn.render.grid import Grid
from pgmlearn.render.view import inline
from pgmlearn.wording import counted, plain

_PAGES = Environment(
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    extensions=["jinja2.ext.do"],
)
_PAGES.globals |= {"code_css": code_css, "count": counted, "Grid": Grid}
_PAGES.filters |= {
    "points": plain,
    "percent": "{:.0%}".format,
    "local": datetime.astimezone,
    "prose": lambda text: Markup(inline(text)),
    "code": lambda text: Markup(code_html(text)),
    "course_text": lambda text: Markup(course_html(text)),
    "inert_text": lambda text: Markup(inert_html(text)),
}


def render(template: str, package: str = __package__, /, **values: Any) -> str:
    return _pages_of(package).get_template(template).render(values)


@cache
def _pages_of(package: str) -> Environment:
    """The package's own templates, and base.html, which every page extends."""
    return _PAGES.overlay(loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]))
