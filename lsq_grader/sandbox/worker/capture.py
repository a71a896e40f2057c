"""Collect a cell's outputs inside the student's process, up to the limits."""

import base64
import inspect
import io
import os
import re
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import matplotlib.pyplot as plt
from matplotlib._pylab_helpers import Gcf
from matplotlib.figure import Figure

from lsq_grader.sandbox.protocol import (
    MAX_IMAGE_BYTES,
    MAX_OUTPUTS,
    PICTURE_TYPES,
    SVG,
    Drawing,
    Error,
    Origin,
    Output,
    Picture,
    Sketch,
    Text,
)
from lsq_grader.sandbox.worker.figures import cropped_png, whole_png
from lsq_grader.sandbox.worker.sketch import narrowest_range, sketch_of
from lsq_kit.selfcheck import CheckFailed

UNDESCRIBED = "A figure drawn by this cell"


class Capture(io.TextIOBase):
    """Stands in for `sys.stdout` and IPython's display publisher."""

    encoding = "utf-8"
    is_publishing = False

    def __init__(self, characters: int, figures: int, recognise: Callable[[Sketch], str]) -> None:
        """`recognise` asks the grader for the key of a picture that it has, or else ""."""
        self._recognise = recognise
        self.characters = self.characters_left = characters
        self.figure_limit = self.figures_left = figures
        self.outputs: list[Output] = []
        self.drawing = Drawing.ALL
        self.has_undrawn_figures = False

    def take(self) -> list[Output]:
        outputs, self.outputs = self.outputs, []
        self.characters_left, self.has_undrawn_figures = self.characters, False
        return outputs

    def write(self, text: str) -> int:
        if self.characters_left >= 0:
            kept = text[: self.characters_left]
            self.characters_left -= len(text)
            if self.characters_left < 0:
                kept += f"\n[Output cut at the limit of {self.characters:,} characters.]\n"
            if self.outputs and isinstance(last := self.outputs[-1], Text):
                self.outputs[-1] = Text(last.text + kept)
            else:
                self._add(Text(kept))
        return len(text)

    def publish(self, data: dict[str, Any], *_: Any, **__: Any) -> None:
        description = str(data.get("text/plain", ""))
        media_type = next((each for each in PICTURE_TYPES if data.get(each)), None)
        if media_type is None:
            self.write(_as_text(data) + "\n")
        elif self._has_room() and self._is_to_be_drawn():
            image = data[media_type]
            if isinstance(image, str):
                image = image.encode() if media_type == SVG else base64.b64decode(image)
            self._image(media_type, image, description)

    def clear_output(self, wait: bool = False) -> None:
        self.outputs = [output for output in self.outputs if isinstance(output, Error)]

    def error(self, error: BaseException) -> None:
        """Report an error with the lines of the notebook's code, and none of ours."""
        frames = traceback.extract_tb(error.__traceback__)
        lines = [
            frame.line or f"Line {frame.lineno} of the test"
            for frame in frames
            if frame.filename.startswith(tuple(Origin))
        ]
        where = "".join(f"    {line}\n" for line in lines[-3:])
        message = "".join(traceback.format_exception_only(error))
        message = str(error) if isinstance(error, CheckFailed) else where + message
        # An error can decide a score, so it always finds room.
        self.outputs[MAX_OUTPUTS - 1 :] = [Error(type(error).__name__, message[:3000])]

    def show_figures(self, *_: Any, **__: Any) -> None:
        """Draw and close every open figure, as Jupyter does at the end of a cell."""
        try:
            for manager in Gcf.get_all_fig_managers():  # the one that was used last comes last
                if plt.figure(manager.num).axes:
                    self._show_current(cropped_png, UNDESCRIBED)
        finally:
            plt.close("all")

    def show_described(self, description: str) -> None:
        """Stands in for `lsq_kit.show`."""
        self._show_current(whole_png, str(description))

    def _has_room(self) -> bool:
        self.figures_left -= 1
        if self.figures_left == -1:
            self.write(f"[Figures cut at the limit of {self.figure_limit}.]\n")
        return self.figures_left >= 0

    def _is_to_be_drawn(self) -> bool:
        self.has_undrawn_figures |= self.drawing is not Drawing.ALL
        return self.drawing is Drawing.ALL

    def _show_current(self, draw: Callable[[Figure], bytes], description: str) -> None:
        try:
            if not self._has_room():
                return
            sketch = None
            if self.drawing is not Drawing.NONE:
                sketch = sketch_of(plt.gcf(), draw.__name__)
            if key := sketch and self._recognise(sketch):
                self._add(Picture("image/png", "", description[:1000], key))
            elif self._is_to_be_drawn():
                image = draw(plt.gcf())
                sketch = sketch and replace(sketch, narrowest_range=narrowest_range(plt.gcf()))
                self._image("image/png", image, description, sketch)
        finally:
            plt.close()

    def _image(
        self, media_type: str, image: bytes, description: str, sketch: Sketch | None = None
    ) -> None:
        if len(image) > MAX_IMAGE_BYTES:
            self.write(f"[Figure left out: it is over the limit of {MAX_IMAGE_BYTES:,} bytes.]\n")
        else:
            data = base64.b64encode(image).decode()
            self._add(Picture(media_type, data, description[:1000], sketch=sketch))

    def _add(self, output: Output) -> None:
        if len(self.outputs) < MAX_OUTPUTS:
            self.outputs.append(output)


class ErrorStream(io.TextIOBase):
    """Stands in for `sys.stderr`. As in nbgrader, a test that writes here has failed.

    A warning does not count, and nor does what the student's own code writes.
    """

    encoding = "utf-8"

    def __init__(self, capture: Capture, given_files: list[str], ignored: str) -> None:
        self._ignored = ignored
        self._capture, self._folder = capture, os.getcwd() + os.sep
        self._given = {os.path.abspath(name) for name in given_files}

    def write(self, text: str) -> int:
        stack = traceback.walk_stack(inspect.currentframe())
        files = [frame.f_code.co_filename for frame, _ in stack]
        in_test = any(name.startswith(Origin.TEST) for name in files)
        is_ignored = not text.strip() or (self._ignored and re.search(self._ignored, text))
        if in_test and not is_ignored and not any(map(self._is_excused, files)):
            self._capture.error(AssertionError(f"The test wrote to standard error: {text}"))
            return len(text)
        return self._capture.write(text)

    def _is_excused(self, file: str) -> bool:
        own_module = file.startswith(self._folder) and file not in self._given
        return own_module or file.startswith(Origin.STUDENT) or file.endswith("warnings.py")


def _as_text(data: dict[str, Any]) -> str:
    """Markdown, LaTeX and HTML objects have only a placeholder for their plain text."""
    plain = str(data.get("text/plain", ""))
    if not plain.startswith("<"):
        return plain
    if source := data.get("text/markdown") or data.get("text/latex"):
        return str(source)
    if page := data.get("text/html"):
        from bs4 import BeautifulSoup

        return BeautifulSoup(page, "html.parser").get_text(" ", strip=True)
    return plain
