"""Tell, without drawing it, whether a figure is the very one that the solved notebook drew.

Drawing is most of the work of grading, and right answers give the same figure. The fingerprint
covers everything that the figure holds, whichever code put it there.
"""

import hashlib
import io
import math
import pickle
from functools import lru_cache
from types import FunctionType
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import TransformNode

# Far finer than a pixel, and far coarser than the rounding errors by which right methods differ.
_STEPS = 2**24
# These need no rounding, and are passed over first, for speed.
_MOST_PARTS = {str, bool, int, type(None), dict, list, tuple, type}


def fingerprint(figure: Figure, method: str) -> str:
    """Empty if the figure holds something whose effect only drawing would show."""
    # An axis magnifies whatever range it is given, even one of rounding errors.
    spans = [np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1) for axes in figure.axes]
    style = repr(dict.items(matplotlib.rcParams))
    description = io.BytesIO()
    try:
        _Describer(description).dump((method, style, spans, figure))
    except Exception:
        return ""
    return hashlib.sha256(description.getbuffer()).hexdigest()


class _Describer(pickle.Pickler):
    """Uses pickle only to visit all of a figure's parts. Nothing ever loads what it writes."""

    def persistent_id(self, part: Any) -> Any:
        if type(part) in _MOST_PARTS:
            return None
        if isinstance(part, float):
            if not math.isfinite(part):
                return str(part)
            fraction, exponent = math.frexp(part)
            return math.ldexp(round(fraction * _STEPS) / _STEPS, exponent).hex()
        if isinstance(part, np.ndarray) and part.dtype.kind == "f":
            filled = np.asarray(np.ma.filled(part, np.nan), dtype=float)
            return _describe_numbers(part.shape, filled.tobytes())
        return None

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, type | FunctionType) and part.__module__ == "__main__":
            raise pickle.PicklingError("only its name would be written, and not its code")
        if isinstance(part, TransformNode):
            # Its parents are filed under their addresses in memory, and are visited anyway.
            return type(part), (), vars(part) | {"_parents": None}
        return NotImplemented


@lru_cache(maxsize=64)  # most of a figure's arrays are the same few small ones
def _describe_numbers(shape: tuple[int, ...], data: bytes) -> bytes:
    numbers = np.frombuffer(data)
    # Colours, too, are stretched over the range of their numbers.
    finite = numbers[np.isfinite(numbers)]
    numbers = np.append(numbers, np.ptp(finite) if finite.size else 0)
    fractions, exponents = np.frexp(numbers)
    rounded = np.ldexp(np.round(fractions * _STEPS) / _STEPS, exponents) + 0.0
    return hashlib.sha256(repr(shape).encode() + rounded.tobytes()).digest()
