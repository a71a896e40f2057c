"""Turn the outputs that a student's process reports into safe notebook outputs."""

import base64
import re
from functools import lru_cache

from nbformat import NotebookNode

from lsq_grader.core.text import printable
from lsq_grader.sandbox.protocol import (
    MAX_IMAGE_BYTES,
    MAX_OUTPUTS,
    PICTURE_TYPES,
    SVG,
    Error,
    Output,
    Picture,
    Text,
)
from lsq_grader.settings import Limits

_BASE_64 = re.compile(r"(?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?")
_ROOM_FOR_ERRORS = 10_000


def text_output(text: str) -> NotebookNode:
    return NotebookNode(output_type="stream", name="stdout", text=text)


def error_output(name: str, message: str) -> NotebookNode:
    return NotebookNode(output_type="error", ename=name, evalue=message, traceback=[message])


class OutputFilter:
    """Lets through text and pictures, within one notebook's limits, and nothing else."""

    def __init__(self, limits: Limits) -> None:
        self._characters = limits.output_characters + _ROOM_FOR_ERRORS
        self._characters_left = 50 * self._characters
        self._figures_left = limits.figures

    def __call__(self, reported: list[Output]) -> list[NotebookNode]:
        outputs = []
        room = min(self._characters, self._characters_left)
        for output in reported[:MAX_OUTPUTS]:
            match output:
                case Picture() if self._figures_left > 0 and _is_well_formed(output):
                    self._figures_left -= 1
                    outputs.append(_picture_output(output))
                    continue
                case Error(name, text):
                    kept = printable(text[:room])
                    outputs.append(error_output(re.sub(r"\W", "", name[:80]), kept))
                case Text(text) if kept := printable(text[:room]):
                    outputs.append(text_output(kept))
                case _:
                    continue
            room -= len(kept)
            self._characters_left -= len(kept)
        return outputs


def _is_well_formed(picture: Picture) -> bool:
    fits = 0 < len(picture.data) < 1.4 * MAX_IMAGE_BYTES
    return fits and picture.media_type in PICTURE_TYPES and _is_base_64(picture.data)


@lru_cache(maxsize=16)  # a class has most of its pictures in common
def _is_base_64(data: str) -> bool:
    return bool(_BASE_64.fullmatch(data))


def _picture_output(picture: Picture) -> NotebookNode:
    """Pages must show it in an `<img>`, where an SVG can run no script."""
    data, alt = picture.data, printable(picture.alt[:1000])
    if picture.media_type == SVG:  # which notebooks store as text
        data = printable(base64.b64decode(data).decode(errors="replace"))
    return NotebookNode(
        output_type="display_data",
        data={picture.media_type: data, "text/plain": alt},
        metadata={picture.media_type: {"alt": alt}},
    )
