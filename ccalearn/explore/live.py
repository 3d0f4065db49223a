"""The base of every widget: a figure that follows its controls, quickly enough to drag.

A widget's file opens with `compute`, which finds its numbers. The widget itself has three steps::

    figure, (ax,) = panels(1)
    ax.set(xlim=(0, 1), ylim=(0, 1))       # 1. whatever never changes

    def draw(slope):                       # 2. whatever does, as ordinary plotting calls
        ax.plot([0, 1], [0, slope])
        return f"The slope is {slope}"     #    the title: one or two lines of plain text

    controls = {"slope": slider("Slope", 0.5, 0, 1, 0.01)}     # from controls.py
    return Live(figure, draw, controls, "A line whose slope you choose.")   # 3.

Most of the cost of a figure lies in its axes and ticks. So they are painted once and kept, and each
frame paints on a copy only what `draw` added, which is then removed. It follows that `draw` cannot
change the limits or labels of an Axes. Text that it adds goes on top, and must be one level line
with no maths: see lettering.py.
"""

from base64 import b64encode
from collections.abc import Callable, Mapping
from html import escape
from io import BytesIO
from threading import RLock
from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from PIL import Image

from ccalearn.explore.lettering import legible, letter
from ccalearn.inputs.errors import DataError, require_choice
from ccalearn.plot import style

WIDTH = 8.4  # inches: about a notebook's width on a laptop
DPI = 120
TITLE_HEIGHT = 0.62  # inches, for two lines
UNSEEN = "position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%)"


def panels(*widths: float, height: float = 4.0) -> tuple[Figure, list[Axes]]:
    """A figure with a row of Axes of these relative widths. Any other Figure will do as well."""
    # Not pyplot, which is unsafe in callbacks and would show the figure a second time.
    figure = Figure(figsize=(WIDTH, height))
    row = figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
    return figure, [style.axes(ax) for ax in row]


def _file(image: Image.Image, **options: Any) -> bytes:
    file = BytesIO()
    image.save(file, **options)
    return file.getvalue()


class Live(widgets.VBox):
    """Controls above a picture that follows them. Where no kernel runs, it shows as a still.

    Parameters
    ----------
    figure : Figure
        With whatever never changes already drawn. Set the limits: nothing is scaled to fit.
    draw : callable
        Takes each control's value by name, plots on the figure's Axes and returns the title.
        At impossible settings it raises a DataError, whose message becomes the title.
    controls : dict
        The controls by name, in the order shown.
    description : str
        What the picture shows, for readers who cannot see it.
    table : callable, optional
        Takes each control's value by name, and returns the simulated studies on show.

    Attributes
    ----------
    title : str
        The title now showing.
    """

    _ipython_display_ = None  # ipywidgets 7 would show itself through this, without the still
    _unfinished = False  # whether more frames will follow unasked

    def __init__(
        self,
        figure: Figure,
        draw: Callable[..., str],
        controls: Mapping[str, widgets.Widget],
        description: str,
        table: Callable[..., pd.DataFrame] = lambda **_: pd.DataFrame(),
    ) -> None:
        self._table, self._lock = table, RLock()  # a hand and a cell can act in different threads
        self.figure, self.draw, self.description = figure, draw, description
        self.controls = dict(controls)
        self.picture = widgets.Image(format="jpeg", layout={"width": "100%", "margin": "0"})
        self.status = widgets.HTML(layout={"margin": "0"})
        panel = widgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap"})
        super().__init__([panel, self.status, self.picture], layout={"max_width": "1100px"})
        self.add_class("ccalearn-live")

        self._canvas = FigureCanvasAgg(figure)
        figure.set_dpi(DPI)
        for ax in figure.axes:
            ax.set_autoscale_on(False)
        top = 1 - TITLE_HEIGHT / figure.get_figheight()
        ConstrainedLayoutEngine(rect=(0, 0, 1, top), w_pad=0.1).execute(figure)
        style.find_fonts(figure)
        for text in figure.findobj(Text):
            text.set_color(legible(to_rgba(text.get_color())))
        self._canvas.draw()
        self._background = self._canvas.copy_from_bbox(figure.bbox)
        self._paused = False
        self._refresh()
        for control in self.controls.values():
            control.observe(self._moved, "value")  # on any change: _moved, _refresh, _paint, draw

    @property
    def values(self) -> dict[str, Any]:
        """Each control's value, by name."""
        return {name: control.value for name, control in self.controls.items()}

    @property
    def draws(self) -> pd.DataFrame:
        """The simulated studies on show, if any: a row for each."""
        with self._lock:
            table = self._table(**self.values)
        return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="study"))

    @property
    def png(self) -> bytes:
        """The picture now showing, as a PNG file."""
        return _file(self._image, format="png")

    def set(self, **values: Any) -> "Live":
        """Move controls by name, as a hand would, and draw once."""
        for name in values:
            require_choice("A control's name", name, self.controls)
        self._paused = True
        try:
            for name, value in values.items():
                self.controls[name].value = value
        finally:
            self._paused = False
        self._refresh()
        return self

    def _moved(self, change: object) -> None:
        if not self._paused and self.values != self._shown:  # one control may have moved another
            self._refresh(change)

    def _refresh(self, change: object = None) -> None:
        self._shown = self.values
        try:
            with self._lock:
                self.title, self._image = self._paint()
            # A PNG takes several times as long to make, and at this quality looks the same.
            self.picture.value = _file(self._image, format="jpeg", quality=93, subsampling=0)
        except Exception as error:
            # Jupyter shows nothing of an error in a callback: the picture would simply freeze.
            message = escape(f"This picture is out of date. {type(error).__name__}: {error}")
            self.status.value = f'<b role="alert">{message}</b>'
            raise
        spoken, busy = escape(f"{self.title}\n{self.description}"), str(self._unfinished).lower()
        self.status.value = f'<p role="status" aria-busy="{busy}" style="{UNSEEN}">{spoken}</p>'

    def _artists(self) -> list[Artist]:
        """Every line, patch and text in the picture: matplotlib calls them artists."""
        return [artist for ax in self.figure.axes for artist in ax.get_children()]

    def _frame(self) -> str:
        """Call `draw` with each control's value. A simulation does more here."""
        return self.draw(**self.values)

    def _paint(self) -> tuple[str, Image.Image]:
        fixed = set(self._artists())
        try:
            try:
                title = self._frame()
            except DataError as impossible:
                title = str(impossible)
            moving = [artist for artist in self._artists() if artist not in fixed]
            self._canvas.restore_region(self._background)
            for artist in sorted(moving, key=Artist.get_zorder):
                if not isinstance(artist, Text):
                    self.figure.draw_artist(artist)
            image = Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")
            letter(image, title, [artist for artist in moving if isinstance(artist, Text)])
            return title, image
        finally:
            for artist in self._artists():
                if artist not in fixed:
                    artist.remove()
            for ax in self.figure.axes:
                ax.containers.clear()  # or bars would be remembered for ever
                ax.set_prop_cycle(None)  # or default colours would change with every frame

    def __repr__(self) -> str:
        return self.description

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        bundle = {
            "application/vnd.jupyter.widget-view+json": view,
            "image/png": b64encode(self.png).decode(),
            "text/plain": self.description,
        }
        return bundle, {"image/png": {"alt": self.description}}
