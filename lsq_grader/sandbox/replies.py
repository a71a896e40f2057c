"""Read what a student's process sends, which may be anything at all, and keep what is safe."""

import base64
import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from nbformat import NotebookNode
from pydantic import TypeAdapter

from lsq_grader.core.reasons import Stop, StopKind
from lsq_grader.core.text import printable
from lsq_grader.sandbox.protocol import (
    MAX_IMAGE_BYTES,
    MAX_OUTPUTS,
    PICTURE_TYPES,
    SVG,
    Error,
    Found,
    Output,
    Picture,
    Text,
)
from lsq_grader.settings import Limits
from lsq_kit.calling import Outcome
from lsq_kit.diagnosis.slips import Finding, Slip
from lsq_kit.plain import NotPlain

# Each container costs far more memory than its few bytes of text.
MOST_PARTS = 1_000_000


class Stopped(Exception):
    """The process ended, or had to be ended, during a request."""

    step = 0  # of the cell that was running

    def __init__(self, kind: StopKind, limit: float | None = None) -> None:
        self.stop = Stop(kind=kind, limit=limit)
        super().__init__(self.stop)


def read_reply(line: bytes, *expected: type) -> Any:
    """A well-formed message of one of the expected types, or else Stopped."""
    if line.endswith(b"\n") and line.count(b",") + line.count(b"[") < MOST_PARTS:
        with suppress(ValueError, RecursionError):
            fields = json.loads(line)
            for kind in expected:
                if isinstance(fields, dict) and fields.get("type") == kind.__name__:
                    return _validator(kind).validate_python(fields)
    raise Stopped(StopKind.UNREADABLE_REPLY)


def read_outcome(plain: dict[str, Any]) -> Outcome:
    try:
        outcome = Outcome.from_plain(plain)
    except (NotPlain, RecursionError):
        return Outcome(not_plain="data that cannot be read")
    texts: dict[str, Any] = {
        name: printable(value) for name, value in vars(outcome).items() if type(value) is str
    }
    return replace(outcome, **texts)


def read_findings(reported: list[Found]) -> list[Finding]:
    return [
        Finding(
            Slip[each.slip],
            printable(each.subject[:400]),
            tuple(printable(line[:200]) for line in each.lines[:3]),
        )
        for each in reported[:2]
        if each.slip in Slip.__members__
    ]


@cache
def _validator(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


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
