"""An interactive: controls above a picture that follows them."""

from __future__ import annotations

import linecache
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import Any

from pgmlearn.errors import PgmError, did_you_mean
from pgmlearn.render.card import ORANGE, Card, Verbatim, run_to_here
from pgmlearn.render.view import View, fill
from pgmlearn.viz import alt
from pgmlearn.viz.controls import as_control
from pgmlearn.viz.display import as_view

WIDGET = "application/vnd.jupyter.widget-view+json"


def explore(draw: Callable[..., Any], /, **controls: Any) -> Explorer:
    """Show `draw(**values)`, and again whenever a control changes.

    `draw` returns a figure, a view, a model, text, or a list of these to stack. An exception in
    the first call is raised; a later one is shown in place of the picture.
    """
    return Explorer(draw, controls)


class Explorer:
    """What `explore` returns. `frame` is what is on show, and `widget` the whole ipywidget."""

    def __init__(self, draw: Callable[..., Any], controls: dict[str, Any]) -> None:
        import ipywidgets as widgets

        self._draw, self._paused, self._alt = draw, False, alt.take()
        self.controls = {name: as_control(name, given) for name, given in controls.items()}
        self._stage = widgets.HTML()
        self._redraw()
        for control in self.controls.values():
            control.observe(self._changed, "value")
        self._id = self._stage.model_id
        rules = widgets.HTML(fill("live.html", id=self._id), layout={"display": "none"})
        panel = _panel([*self.controls.values()]).add_class(f"live-{self._id}")
        self.widget = widgets.VBox([panel, self._stage, rules])

    def set(self, **values: Any) -> Explorer:
        """Move controls from code, and draw once. An exception in `draw` is raised."""
        if wrong := next((name for name in values if name not in self.controls), None):
            raise PgmError(f"There is no control {wrong!r}.{did_you_mean(wrong, self.controls)}")
        self._paused = True
        try:
            for name, value in values.items():
                self.controls[name].value = value
        finally:
            self._paused = False
        self._redraw()
        return self

    def _changed(self, _: object) -> None:
        if self._paused:
            return
        try:
            self._redraw()
        except Exception as error:
            self._show([_explain(error, self._draw)])

    def _redraw(self) -> None:
        before = _open_figures()
        alt.alt_text(self._alt)
        self._stage.add_class("pgm-drawing")
        try:
            drawn = self._draw(**{name: control.value for name, control in self.controls.items()})
            if drawn is None:
                raise PgmError("The drawing function returned nothing. Return its figure.")
            self._show(drawn if isinstance(drawn, list | tuple) else [drawn])
        finally:
            self._stage.remove_class("pgm-drawing")
            for number in _open_figures() - before:
                sys.modules["matplotlib.pyplot"].close(number)

    def _show(self, items: Sequence[Any]) -> None:
        views = [as_view(item) for item in items if item is not None]
        self.frame = View(fill("stack.html", views=views), "\n".join(view.text for view in views))
        self._stage.value = self.frame.html

    def _ipython_display_(self) -> None:
        """The widget, and after it a still picture that shows wherever the widget cannot run."""
        from IPython.display import display

        live = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        display({WIDGET: live, "text/plain": f"Controls: {', '.join(self.controls)}"}, raw=True)
        still = fill("still.html", id=self._id, frame=self.frame, button=run_to_here())
        display(View(still, self.frame.text))

    def __repr__(self) -> str:
        return self.frame.text


def _panel(controls: list[Any]) -> Any:
    """Controls in one column, and their labels in another as wide as the longest needs."""
    import ipywidgets as widgets

    cells = []
    for control in controls:
        labels_itself = isinstance(control, widgets.Checkbox | widgets.ToggleButton)
        label = "" if labels_itself else getattr(control, "description", "")
        cells += [widgets.HTML(fill("label.html", text=label)), control]
        control.layout.max_width = "98%"
        usual = "380px" if hasattr(control, "readout") else "fit-content"
        control.layout.width = control.layout.width or usual
    columns = "fit-content(45%) minmax(0, 1fr)"
    layout = {"grid_template_columns": columns, "grid_gap": "0 10px", "margin": "0 0 8px 0"}
    return widgets.GridBox(cells, layout=layout).add_class("pgm-controls")


def _open_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def _explain(error: Exception, draw: Callable[..., Any]) -> Card:
    """The exception, and the last line of the notebook's own code that led to it."""
    lines = [f"{type(error).__name__}: {error}"]
    own = ("__main__", getattr(draw, "__module__", "__main__"))
    steps = traceback.walk_tb(error.__traceback__)
    if ours := [(f.f_code, n) for f, n in steps if f.f_globals.get("__name__") in own]:
        code, number = ours[-1]
        source = linecache.getline(code.co_filename, number).strip()
        lines.append(f"In {code.co_name}, line {number}:  {source}")
    return Card("✗ These settings raised an error.", [Verbatim("\n".join(lines))], ORANGE)
