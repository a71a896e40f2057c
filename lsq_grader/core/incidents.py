"""Apart from `reasons.py`, so that a student's process need not import pydantic."""

from enum import StrEnum, auto


class Incident(StrEnum):
    """Something that would have gone otherwise on the student's computer, the most telling first.

    It carries no text, since any text from the student's code could hold a hidden input.
    """

    MISSING_PACKAGE = auto()
    NETWORK = auto()
    ASKS_FOR_INPUT = auto()
    UNSUPPORTED = auto()
    STARTS_PROCESS = auto()
    MISSING_FILE = auto()
    REFUSED = auto()
    TOO_MANY_DEFINITIONS = auto()
