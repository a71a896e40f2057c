"""Why collected work has no time of arrival, and the words for each reason."""

from enum import StrEnum, auto


class NoTime(StrEnum):
    """Why it is unknown when work arrived. The ledger stores the members' names."""

    MARKED_LATE = auto()
    NOT_IN_ROSTER = auto()
    ROSTER_OUTDATED = auto()
    PARTNERS_EXTENSION = auto()
    ROW_OUTDATED = auto()
    DRAFT = auto()


NO_TIMES = {
    NoTime.MARKED_LATE: "{system} says that this is late, but not how late. Look it up there.",
    NoTime.NOT_IN_ROSTER: "Neither the roster nor the download says when this was handed in.",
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
