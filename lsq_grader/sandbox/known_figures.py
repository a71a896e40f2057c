"""The pictures that the solved notebook drew, which need not be drawn again for each student."""

import base64
from contextlib import suppress

import numpy as np

from lsq_grader.core.files import digest_of
from lsq_grader.sandbox.protocol import Sketch

TOLERANCE = 1e-4  # of an axis, this is under a tenth of a pixel


class KnownFigure:
    """From trusted code alone, since a process can send any picture with any sketch."""

    def __init__(self, sketch: Sketch, picture: str) -> None:
        self.picture = picture
        self.key = digest_of(picture)  # which no process can guess
        self._structure, self._numbers = sketch.structure, _numbers(sketch)
        # An axis or a colour scale magnifies whatever range it is given, and a logarithmic one
        # magnifies small numbers.
        scale = np.fmin(np.abs(self._numbers), sketch.narrowest_range)
        self._allowed = TOLERANCE * scale

    def looks_like(self, sketch: Sketch) -> bool:
        if sketch.structure != self._structure:
            return False
        ours, theirs = self._numbers, _numbers(sketch)
        if theirs.shape != ours.shape:
            return False
        with np.errstate(all="ignore"):
            are_close = np.abs(theirs - ours) <= self._allowed
        return bool(np.all(are_close | (theirs == ours) | (np.isnan(theirs) & np.isnan(ours))))


def _numbers(sketch: Sketch) -> np.ndarray:
    with suppress(ValueError):
        return np.frombuffer(base64.b64decode(sketch.numbers))
    return np.array([])
