"""All that the grader and a student's process say to each other.

Each message is one line of JSON, never a pickle. The grader sends a request, and the process sends
its reply. `replies.py` checks a reply before anything reads it.
"""

import json
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from lsq_grader.core.incidents import Incident

KEPT_DEFINITIONS = 20  # of one exercise's function
MAX_IMAGE_BYTES = 1_000_000
MAX_OUTPUTS = 200  # of one cell
SVG = "image/svg+xml"
PICTURE_TYPES = ("image/png", "image/jpeg", SVG)


class Origin(StrEnum):
    """Whose code a cell holds. The file names of running code start with these.

    Libraries that need a function's source, such as Numba, know a notebook by the first words.
    """

    STUDENT = "<ipython-input-work-"
    GIVEN = "<ipython-input-given-"
    TEST = "<ipython-input-test-"


class Drawing(StrEnum):
    """Which of a cell's figures become pictures."""

    ALL = auto()
    KNOWN = auto()  # those that the grader has already
    NONE = auto()


class Method(StrEnum):
    """How a process is confined."""

    LANDLOCK = auto()
    USER = auto()
    SEATBELT = auto()
    NONE = auto()


@dataclass(frozen=True)
class Policy:
    """What every process of one run may do."""

    method: Method
    folder: str  # which holds every scratch folder
    readable: list[str]
    listable: list[str]  # folders whose entries may be listed, but not read
    processes: int
    memory_bytes: int
    file_bytes: int
    output_characters: int
    figures: int
    # For the test that each process makes of its own confinement
    needed: list[str]
    solutions: list[str]
    closed: list[str]  # what permissions have to keep from a separate user
    bait: str  # a file outside the scratch folder
    port: int  # on which the grader listens


# Replies


@dataclass(frozen=True)
class Started:
    """The first line from a new process, which is confined by now unless it has a `failure`."""

    pid: int
    failure: str = ""


@dataclass(frozen=True)
class Done:
    pass


@dataclass(frozen=True)
class Count:
    count: int


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Sketch:
    """A figure before it is drawn. Sent during a cell, which goes on at the grader's Recognised."""

    structure: str  # a digest of all but its numbers
    numbers: str  # as float64, in base 64
    narrowest_range: float = 0  # of its axes and colour scales, once it is drawn


@dataclass(frozen=True)
class Recognised:
    key: str = ""  # of the picture, if the grader has it already


@dataclass(frozen=True)
class Picture:
    media_type: str
    data: str  # in base 64, and empty if there is a `key`
    alt: str
    key: str = ""
    sketch: Sketch | None = None  # of a figure that was drawn


@dataclass(frozen=True)
class Error:
    name: str
    message: str


Output = Text | Picture | Error


@dataclass(frozen=True)
class Found:
    """An `lsq_kit.diagnosis.slips.Finding` of a failed self-check, with its slip by name."""

    slip: str
    subject: str
    lines: list[str]


@dataclass(frozen=True)
class CellEnded:
    outputs: list[Output] = field(default_factory=list)
    is_false: bool = False  # the value of the last line
    number: float | None = None  # that value, if it is a number
    has_undrawn_figures: bool = False
    findings: list[Found] = field(default_factory=list)
    changed_after_error: list[str] = field(default_factory=list)  # Jupyter would have left these


@dataclass(frozen=True)
class DataRestored:
    restored: list[str]
    unchanged: list[str]


@dataclass(frozen=True)
class Called:
    outcome: dict[str, Any]  # an `lsq_kit.calling.Outcome`, as plain data


@dataclass(frozen=True)
class StandInWanted:
    """Sent during a Call, which goes on when the grader has sent a StandInResult."""

    name: str
    inputs: list[Any]


@dataclass(frozen=True)
class StandInResult:
    value: Any = None  # None if the solution has no answer for these inputs


@dataclass(frozen=True)
class Noticed:
    """Can come before any reply. It is sent at once, in case the process is stopped."""

    incident: Incident


@dataclass(frozen=True)
class Reached:
    """Sent as a cell's next step begins, which has a time limit of its own. It begins at step 0."""

    step: int


@dataclass(frozen=True)
class OutOfMemory:
    """Can take the place of any reply."""


# Requests


@dataclass(frozen=True)
class BeginNotebook:
    """Replied to with Done."""

    exercises: list[str]  # each function that gets one of these names is remembered
    given_files: list[str]
    ignored_stderr: str  # a pattern of what a test may write there


@dataclass(frozen=True)
class RunCell:
    """Replied to with CellEnded. Each statement is a step, and showing the results is the last."""

    source: str
    origin: Origin
    whole: bool  # as one statement, so that an error ends the cell
    drawing: Drawing = Drawing.ALL
    skipped: tuple[int, ...] = ()  # the steps that an earlier process was stopped in


@dataclass(frozen=True)
class CopyData:
    """Note the notebook's arrays and lists as they are now. Replied to with Done."""


@dataclass(frozen=True)
class RestoreData:
    """Put these back as they were at CopyData. Replied to with DataRestored."""

    names: list[str]


@dataclass(frozen=True)
class CountDefinitions:
    """How many functions have had this name? Replied to with a Count."""

    name: str


@dataclass(frozen=True)
class SelectDefinition:
    """Give the name back to one of those functions. Replied to with Done."""

    name: str
    index: int


@dataclass(frozen=True)
class Call:
    """Try an exercise's function on each case in turn. Replied to with a Called for each."""

    name: str
    cases: list[Any]  # the inputs of each
    forbidden: list[str] = field(default_factory=list)
    stand_ins: list[str] = field(default_factory=list)  # functions whose calls the grader answers
    names_as_checked: bool = False  # the notebook's names, as they were at the self-check


@dataclass(frozen=True)
class CallSolution:
    """For the process that holds the solutions. Replied to with a StandInResult."""

    name: str
    inputs: list[Any]


Request = (
    BeginNotebook
    | RunCell
    | CopyData
    | RestoreData
    | CountDefinitions
    | SelectDefinition
    | Call
    | CallSolution
)
# What a process may ask in the middle of a request, and what it is told.
Inquiry = StandInWanted | Sketch
InquiryReply = StandInResult | Recognised


def to_line(message: object) -> bytes:
    def as_fields(part: object) -> dict[str, Any]:
        return {"type": type(part).__name__, **vars(part)}

    return json.dumps(message, default=as_fields).encode() + b"\n"


_FROM_THE_GRADER = {kind.__name__: kind for kind in (*Request.__args__, *InquiryReply.__args__)}


def read_request(line: bytes) -> Any:
    """For the student's process, which trusts the grader."""
    fields = json.loads(line)
    return _FROM_THE_GRADER[fields.pop("type")](**fields)
