"""Read what a student's process sends. It may be anything at all."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from lsq_grader.core.reasons import Stop, StopKind
from lsq_grader.core.text import printable
from lsq_grader.sandbox.protocol import Found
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
