"""The small figures of the questions. An exam has hundreds, so each empty grid is drawn once."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from threading import Lock
from typing import Any

from lsq_kit.plots import COLOURS

Point = tuple[float, float]
Axis = tuple[str, Sequence[float]]  # its name and its grid lines

_DASHES = ["-", "--", "-.", ":"]  # for a printer without colour
_GRIDS_IN_USE = Lock()


@dataclass(frozen=True)
class Graph:
    description: str
    x_axis: Axis
    y_axis: Axis
    _: KW_ONLY
    points: Sequence[Point] = ()
    curves: Mapping[str, Sequence[Point]] = field(default_factory=dict)
    labels: Mapping[str, Point] = field(default_factory=dict)
    legend: bool = False
    equal: bool = False  # the same scale on both axes

    def png(self) -> bytes:
        from PIL import Image

        frame = [(name, tuple(ticks)) for name, ticks in (self.x_axis, self.y_axis)]
        legend, image = tuple(self.curves) if self.legend else (), io.BytesIO()
        with _GRIDS_IN_USE:
            canvas, axes, empty = _grid(*frame, legend, self.equal)
            canvas.restore_region(empty)
            for artist in self._artists(axes):
                axes.draw_artist(artist)
                artist.remove()
            pixels = Image.frombytes("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
        pixels.convert("RGB").save(image, "png", compress_level=3)
        return image.getvalue()

    def _artists(self, axes: Any) -> list[Any]:
        artists = []
        for curve, colour, dashes in zip(self.curves.values(), COLOURS, _DASHES, strict=False):
            artists += axes.plot(*zip(*curve, strict=True), dashes, color=colour)
        if self.points:
            artists += axes.plot(*zip(*self.points, strict=True), "ko", markersize=4.5)
        return artists + [
            axes.annotate(name, point, (-4, 5), textcoords="offset points", fontweight="bold")
            for name, point in self.labels.items()
        ]


@cache
def _grid(x_axis: Axis, y_axis: Axis, legend: Sequence[str], equal: bool) -> tuple[Any, Any, Any]:
    """The canvas, its axes, and their pixels with nothing plotted."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    canvas = FigureCanvasAgg(Figure(figsize=(4, 2.6), dpi=150))
    axes = canvas.figure.add_axes((0.15, 0.18, 0.81, 0.78), aspect="equal" if equal else "auto")
    for letter, (name, ticks) in zip("xy", (x_axis, y_axis), strict=True):
        margin = (ticks[-1] - ticks[0]) / 25
        axes.set(**{f"{letter}lim": (ticks[0] - margin, ticks[-1] + margin)})
        axes.set(**{f"{letter}label": name, f"{letter}ticks": ticks})
    axes.grid(color="0.8", linewidth=0.6)
    if y_axis[1][0] < 0:
        axes.axhline(0, color="0.3", linewidth=0.8)
    for name, colour, dashes in zip(legend, COLOURS, _DASHES, strict=False):
        axes.plot([], [], dashes, color=colour, label=name)
    if legend:
        axes.legend(loc="upper right", framealpha=1, fontsize="small", handlelength=3)
    canvas.draw()
    return canvas, axes, canvas.copy_from_bbox(canvas.figure.bbox)
