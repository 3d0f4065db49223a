"""The sliders, menus and boxes of the widgets, all with the same look."""

from collections.abc import Mapping, Sequence
from typing import Any

import ipywidgets as widgets


def _look() -> dict[str, Any]:
    """Two controls to a row, or one where the window is narrow."""
    return {"style": {"description_width": "140px"}, "layout": {"width": "400px"}}


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> widgets.Widget:
    """A slider: of whole numbers if `step` is an int, and otherwise showing the step's decimals."""
    settings = {"description": label, "min": low, "max": high, "step": step, **_look()}
    if isinstance(step, int):
        return widgets.IntSlider(value, **settings)
    decimals = len(f"{step:g}".partition(".")[2])
    return widgets.FloatSlider(value, readout_format=f".{decimals}f", **settings)


def steps(label: str, options: Sequence[Any], value: Any) -> widgets.Widget:
    """A slider over a few uneven values."""
    return widgets.SelectionSlider(description=label, options=options, value=value, **_look())


def dropdown(label: str, options: Sequence[Any] | Mapping[str, Any]) -> widgets.Widget:
    """A choice among values, or among labels mapped to values. It opens on the first."""
    return widgets.Dropdown(description=label, options=options, **_look())


def toggle(label: str) -> widgets.Widget:
    """A box to tick."""
    return widgets.Checkbox(False, description=label, **_look())


class Ladder(widgets.HBox):
    """A whole number with a wide range: slide along uneven `rungs`, or type any value between."""

    def __init__(self, label: str, value: int, rungs: Sequence[int]) -> None:
        self.rungs = rungs
        self.box = widgets.BoundedIntText(value, rungs[0], rungs[-1], layout={"width": "72px"})
        self.slider = widgets.IntSlider(
            self._rung(value), 0, len(rungs) - 1, description=label, readout=False, **_look()
        )
        self.slider.observe(self._slid, "value")
        self.box.observe(self._typed, "value")
        super().__init__([self.slider, self.box], layout={"width": "404px"})

    def _rung(self, value: int) -> int:
        return min(range(len(self.rungs)), key=lambda rung: abs(self.rungs[rung] - value))

    def _slid(self, change: Any) -> None:
        if change.new != self._rung(self.box.value):  # or a typed value would snap to its rung
            self.box.value = self.rungs[change.new]

    def _typed(self, change: Any) -> None:
        self.slider.value = self._rung(change.new)
