"""Why work could not be collected, or has no time of arrival, and the words for each reason."""

from dataclasses import dataclass
from enum import StrEnum, auto


class RefusalKind(StrEnum):
    # One file
    LEAVES_FOLDER = auto()
    LINK = auto()
    NOT_A_FILE = auto()
    UNREADABLE = auto()
    NAME_TOO_LONG = auto()
    ENCRYPTED = auto()
    UNUSUAL_COMPRESSION = auto()
    DAMAGED_MEMBER = auto()
    DAMAGED_ZIP = auto()
    # All of a student's files
    TOO_MANY_FILES = auto()
    TOO_LARGE = auto()
    NO_WORK = auto()


@dataclass(frozen=True)
class Refusal:
    """Why one student's files cannot be collected."""

    kind: RefusalKind
    file: str = ""
    limit: int = 0


class Refused(Exception):
    def __init__(self, kind: RefusalKind, file: object = "", limit: int = 0) -> None:
        super().__init__(kind, file)
        self.refusal = Refusal(kind, str(file), limit)


class NoTime(StrEnum):
    """Why it is unknown when work arrived. The ledger stores the members' names."""

    MARKED_LATE = auto()
    NOT_IN_ROSTER = auto()
    ROSTER_OUTDATED = auto()
    PARTNERS_EXTENSION = auto()
    ROW_OUTDATED = auto()
    DRAFT = auto()


REFUSALS = {
    RefusalKind.LEAVES_FOLDER: "{file} has a path that leaves the folder",
    RefusalKind.LINK: "{file} is a link",
    RefusalKind.NOT_A_FILE: "{file} is not a file",
    RefusalKind.UNREADABLE: "{file} cannot be read",
    RefusalKind.NAME_TOO_LONG: "the name of {file:.60}... is too long",
    RefusalKind.ENCRYPTED: "{file} needs a password",
    RefusalKind.UNUSUAL_COMPRESSION: "{file} is compressed in an unusual way",
    RefusalKind.DAMAGED_MEMBER: "{file} is damaged in its zip",
    RefusalKind.DAMAGED_ZIP: "{file} is damaged, or not a zip",
    RefusalKind.TOO_MANY_FILES: "{file} has more than {limit:,} files",
    RefusalKind.TOO_LARGE: "it is over {limit} MB unpacked (c.Limits.folder_mb)",
    RefusalKind.NO_WORK: "nothing in it could be the student's work",
}

NO_TIMES = {
    NoTime.MARKED_LATE: "{system} says that this is late, but not how late. Look it up there.",
    NoTime.NOT_IN_ROSTER: (
        "Neither the roster nor the download says when this was handed in. One row with * for the "
        "student settles all such work."
    ),
    NoTime.DRAFT: (
        "{system} shows this as a draft that was not submitted. If it is not to count, record the "
        "decision 'grade'. If it is, it needs a time."
    ),
    NoTime.ROSTER_OUTDATED: (
        "The work has changed, but its time in the roster has not. Collect again with a fresh "
        "roster."
    ),
    NoTime.PARTNERS_EXTENSION: (
        "{system} says only that this is on time for a partner, who has an extension."
    ),
    NoTime.ROW_OUTDATED: (
        "The 'handed in' row is about an earlier attempt. Delete it. If its time holds for this "
        "attempt too, give it again with another reason."
    ),
}


def refusal_text(refusal: Refusal) -> str:
    return REFUSALS[refusal.kind].format(file=refusal.file or "it", limit=refusal.limit)


def not_collected_text(refusal: Refusal) -> str:
    return (
        f"The work was not collected: {refusal_text(refusal)}. Ask for it again, or put the "
        "notebook into the student's folder in submitted/."
    )


def no_time_text(reason: NoTime, system: str) -> str:
    return NO_TIMES[reason].format(system=system)
