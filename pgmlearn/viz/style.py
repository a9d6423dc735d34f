"""Plots in the course's look, which course.mplstyle sets out."""

from __future__ import annotations

import sys
from base64 import b64encode
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from pgmlearn.render.view import image
from pgmlearn.viz import alt

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLORS = {
    "blue": "#0072B2",
    "orange": "#E69F00",
    "green": "#009E73",
    "red": "#D55E00",
    "purple": "#CC79A7",
    "sky": "#56B4E9",
    "yellow": "#F0E442",
    "grey": "#6B7480",
    "light": "#D5DAE0",
    "ink": "#1F2933",
}
PIXELS_PER_INCH = 96
SHARPNESS = 1.5  # image pixels per screen pixel in an interactive, where time counts too

_styled = False


def use_style() -> None:
    """Give all later matplotlib figures the course's style."""
    global _styled
    import matplotlib as mpl
    import matplotlib.style

    if {"ipykernel", "pyodide_kernel"} & sys.modules.keys() and "inline" in mpl.get_backend():
        from IPython import get_ipython
        from matplotlib.figure import Figure
        from matplotlib_inline.backend_inline import set_matplotlib_formats

        set_matplotlib_formats()  # none but ours
        get_ipython().display_formatter.mimebundle_formatter.for_type(Figure, _in_a_notebook)
    mpl.style.use(Path(__file__).with_name("course.mplstyle"))
    _styled = True


def _in_a_notebook(fig: Figure, **_: Any) -> tuple[dict[str, str], dict[str, Any]] | None:
    """A sharp PNG, also as HTML, since only that gives it alternative text and a dark theme."""
    from IPython.core.pylabtools import retina_figure

    if not (drawn := retina_figure(fig)):
        return None
    png, size = drawn
    view = image(png, "image/png", size["width"], describe(fig))
    bundle = view._repr_mimebundle_() | {"image/png": b64encode(png).decode()}
    return bundle, {"image/png": {**size, "alt": view.text}}


def figure(
    ncols: int = 1,
    nrows: int = 1,
    *,
    width: float | None = None,
    height: float | None = None,
    **options: Any,
) -> tuple[Figure, Any]:
    """Return (figure, axes) at a size that suits a notebook. Sizes are in inches.

    Other options, such as `sharey` and `width_ratios`, go to `pyplot.subplots`.
    """
    import matplotlib.pyplot as plt

    if not _styled:
        use_style()
    width = width or (7.0 if ncols == 1 else 9.0)
    height = height or (3.6 if ncols < 3 and nrows == 1 else 2.8 * nrows)
    options = {"figsize": (width, height), "layout": "constrained", **options}
    return plt.subplots(nrows, ncols, **options)


def is_figure(value: object) -> bool:
    """Whether this is a matplotlib figure, found out without importing matplotlib."""
    module = sys.modules.get("matplotlib.figure")
    return module is not None and isinstance(value, module.Figure)


def snapshot(fig: Figure) -> tuple[bytes, int]:
    """Close a figure, and return it as a PNG with its width on screen.

    This draws once and compresses lightly; `savefig` would draw twice.
    """
    import matplotlib.pyplot as plt
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from PIL import Image

    plt.close(fig)
    fig.set_dpi(PIXELS_PER_INCH * SHARPNESS)
    canvas = FigureCanvasAgg(fig)
    canvas.draw()
    png, pixels = BytesIO(), Image.fromarray(np.asarray(canvas.buffer_rgba()))
    pixels.convert("RGB").save(png, "png", compress_level=1)
    return png.getvalue(), round(fig.get_figwidth() * PIXELS_PER_INCH)


def describe(fig: Figure) -> str:
    """A figure's alternative text, titles and axis labels, for those who cannot see it."""
    words = [fig.get_suptitle()]
    for ax in fig.axes:
        axes = " against ".join(filter(None, [ax.get_ylabel(), ax.get_xlabel()]))
        words += [ax.get_title("left") or ax.get_title(), axes]
    labels = "; ".join(filter(None, words))
    return f"{alt.take()} {labels and f'Figure: {labels}'}".strip() or "An untitled figure"
