"""Labelled controls for `explore`. Each is an ordinary ipywidget."""

from collections.abc import Iterable, Mapping
from math import ceil, floor, log10
from numbers import Integral
from typing import Any

from pgmlearn.errors import PgmError

ROUND_NUMBERS = (1, 1.5, 2, 3, 5, 7)


def slider(
    label: str, low: float, high: float, value: float | None = None, step: float | None = None
) -> Any:
    """A slider that starts at `value`, or else midway. Whole numbers in give whole numbers out."""
    import ipywidgets as widgets

    _check_range(label, low, high, value)
    whole = all(isinstance(x, Integral) for x in (low, high, value, step) if x is not None)
    step = step or (1 if whole else 10.0 ** floor(log10((high - low) / 20)))
    if value is None:
        value = round(low + step * round((high - low) / step / 2), 12)
    settings = {"description": label, "min": low, "max": high, "step": step, "value": value}
    if whole:
        return widgets.IntSlider(**settings)
    decimals = max(len(f"{x:.10f}".rstrip("0").partition(".")[2]) for x in (low, step))
    return widgets.FloatSlider(**settings, readout_format=f".{decimals}f")


def log_slider(label: str, low: float, high: float, value: float | None = None) -> Any:
    """A slider over 1, 1.5, 2, 3, 5, 7, 10, 15, … Whole numbers in give whole numbers out."""
    import ipywidgets as widgets

    _check_range(label, low, high, value)
    if low <= 0:
        raise PgmError(f"The logarithmic slider {label!r} must start above 0, not at {low}.")
    given = [x for x in (low, high, value) if x is not None]
    powers = range(floor(log10(low)), ceil(log10(high)))
    between = [x for k in powers for m in ROUND_NUMBERS if low < (x := float(f"{m}e{k}")) < high]
    stops: list[float] = sorted({*map(float, given), *between})
    if all(isinstance(x, Integral) for x in given):
        stops = [int(x) for x in stops if x == int(x)]
    return widgets.SelectionSlider(
        description=label,
        options=[(f"{x:,.10g}", x) for x in stops],
        index=len(stops) // 2 if value is None else stops.index(value),
    )


def choice(label: str, options: Iterable[Any] | Mapping[str, Any], value: Any = None) -> Any:
    """One of several options, given as values or as {text: value}. It starts at `value`."""
    import ipywidgets as widgets

    named = _named(options)
    start = {} if value is None else {"value": value}
    if len(named) > 5 or sum(len(text) for text, _ in named) > 60:
        return widgets.Dropdown(description=label, options=named, **start)
    style = {"button_width": "auto"}
    return widgets.ToggleButtons(description=label, options=named, style=style, **start)


def checkbox(label: str, value: bool = False) -> Any:
    """True or False."""
    import ipywidgets as widgets

    return widgets.Checkbox(description=label, value=value, indent=False, layout={"width": "auto"})


def checkboxes(
    label: str, options: Iterable[Any] | Mapping[str, Any], value: Iterable[Any] = ()
) -> Any:
    """Any number of options. The value is a tuple of those ticked, in the options' order."""
    import ipywidgets as widgets
    import traitlets

    named, ticked = _named(options), list(value)
    boxes = [checkbox(text, option in ticked) for text, option in named]
    kind = type("Checkboxes", (widgets.HBox, widgets.ValueWidget), {"value": traitlets.Any()})
    group = kind(boxes, layout={"flex_flow": "row wrap", "grid_gap": "0 10px"})
    group.description = label

    def gather(_: object = None) -> None:
        group.value = tuple(x for (_, x), box in zip(named, boxes, strict=True) if box.value)

    def scatter(change: Any) -> None:
        for (_, option), box in zip(named, boxes, strict=True):
            box.unobserve(gather, "value")
            box.value = option in change.new
            box.observe(gather, "value")

    gather()
    for box in boxes:
        box.observe(gather, "value")
    group.observe(scatter, "value")
    return group


def as_control(name: str, given: Any) -> Any:
    """A widget as it is; a bool, (low, high[, step]), list or dict as the control it suggests."""
    import ipywidgets as widgets

    label = name.replace("_", " ")
    if isinstance(given, widgets.Widget) and given.has_trait("value"):
        return given
    if isinstance(given, bool):
        return checkbox(label, given)
    if isinstance(given, tuple) and len(given) in (2, 3) and not isinstance(given[0], str):
        return slider(label, given[0], given[1], None, *given[2:])
    if isinstance(given, list | tuple | range | Mapping):
        return choice(label, given)
    raise PgmError(
        f"The control {name} must be a widget, (low, high), a list of options or a bool, "
        f"not {given!r}."
    )


def _named(options: Iterable[Any] | Mapping[str, Any]) -> list[tuple[str, Any]]:
    pairs = options.items() if isinstance(options, Mapping) else ((x, x) for x in options)
    return [(str(text), option) for text, option in pairs]


def _check_range(label: str, low: float, high: float, value: float | None) -> None:
    if not low < high:
        raise PgmError(f"The slider {label!r} runs from {low} to {high}; the first must be lower.")
    if value is not None and not low <= value <= high:
        raise PgmError(f"The slider {label!r} runs from {low} to {high}, so cannot be at {value}.")
