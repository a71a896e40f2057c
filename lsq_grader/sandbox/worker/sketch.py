"""Describe a figure without drawing it, so that the grader can tell whether it has the picture.

A sketch's numbers are kept apart from the rest, because right methods differ in their rounding
errors.
"""

import base64
import hashlib
import io
import pickle
from types import FunctionType
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import AxLine, Line2D
from matplotlib.transforms import TransformNode

from lsq_grader.sandbox.protocol import Sketch

MOST_NUMBERS = 50_000
# A transform uses these to recompute itself and the axes' limits, which are described anyway.
_BOOKKEEPING = dict.fromkeys(["_parents", "_invalid", "_minpos"])
_AS_GIVEN = dict.fromkeys(["_xorig", "_yorig", "stale_callback"])


def sketch_of(figure: Figure, method: str) -> Sketch | None:
    """None if the figure is huge, or holds something whose effect only drawing would show."""
    description = io.BytesIO()
    describer = _Describer(description)
    try:
        style = repr(dict.items(rcParams))  # its own `items` is far slower
        describer.dump((method, style, figure, *map(_computed_when_drawn, figure.axes)))
    except Exception:
        return None
    numbers = np.concatenate([[], *describer.numbers], axis=None, dtype=float)
    if numbers.size > MOST_NUMBERS:
        return None
    structure = hashlib.sha256(description.getbuffer()).hexdigest()
    return Sketch(structure, base64.b64encode(numbers.tobytes()).decode())


def narrowest_range(figure: Figure) -> float:
    """Of a drawn figure's axes and colour scales, each of which magnifies what it is given."""
    boxes = [box for axes in figure.axes for box in (axes.viewLim, axes.dataLim)]
    coloured: list[Any] = figure.findobj(lambda part: isinstance(part, ScalarMappable))
    scales = [each.norm for each in coloured if each.norm.scaled()]
    ranges = [*(side for box in boxes for side in box.size), *(s.vmax - s.vmin for s in scales)]
    return float(min(map(abs, ranges), default=0))


def _computed_when_drawn(axes: Axes) -> list[Any]:
    """The limits, and where each endless line meets them."""
    endless = [line for line in axes.lines if isinstance(line, AxLine)]
    return [axes.viewLim, *(line.get_transform().transform([[0, 0], [1, 1]]) for line in endless)]


class _Describer(pickle.Pickler):
    """Uses pickle only to visit all of a figure's parts. Nothing ever loads what it writes."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.numbers: list[Any] = []

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, np.ndarray | np.floating) and part.dtype.kind == "f":
            self.numbers.append(np.ma.filled(part, np.nan))
            return tuple, (part.shape,)
        if isinstance(part, TransformNode):
            return type(part), (), vars(part) | _BOOKKEEPING
        if isinstance(part, Line2D) and vars(part)["_invalidx"] is vars(part)["_invalidy"] is False:
            # It is drawn from arrays by now, whether it was given lists, floats or integers.
            return type(part), (), vars(part) | _AS_GIVEN
        if isinstance(part, type | FunctionType) and part.__module__ == "__main__":
            raise pickle.PicklingError("only its name would be written, and not its code")
        return NotImplemented
