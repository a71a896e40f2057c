"""How a delivery relates to what was collected before, and the ledger's new entry for it."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from enum import Enum, auto

from lsq_grader.core.collecting import NoTime
from lsq_grader.core.values import is_later, to_utc
from lsq_grader.gradebook.ledger import Attempt
from lsq_grader.transfer.collect.deliveries import Delivery


class Change(Enum):
    FIRST = auto()  # nothing was collected before
    SAME = auto()  # the same files as last time
    STOOD_IN_FOR = auto()  # the same as last time, and work sent by hand has taken its place
    LET_IN = auto()  # the same as last time, when a limit that is now higher refused it
    NEW = auto()


@dataclass(frozen=True)
class Source:
    """What is the same for every delivery in a download."""

    system: str
    sorted_by_hand: bool
    zone: tzinfo | None


def compare(source: Source, delivery: Delivery, before: Attempt | None, has_folder: bool) -> Change:
    """Against the last download and not the folder, which the instructor may have corrected."""
    if before is None:
        return Change.FIRST
    if before.stands_in_for == delivery.digest and has_folder and not source.sorted_by_hand:
        return Change.STOOD_IN_FOR
    if before.digest == delivery.digest:
        return Change.SAME
    if before.refused_bytes == delivery.size:
        return Change.SAME if delivery.refusal else Change.LET_IN
    return Change.NEW


def next_attempt(
    source: Source, delivery: Delivery, before: Attempt | None, change: Change
) -> Attempt:
    claims = [claim for own in delivery.claims.values() for claim in own]
    attempt = Attempt(
        system=source.system,
        digest=delivery.digest,
        senders=sorted({claim.student for claim in claims}),
        by_group=any(claim.group for claim in claims),
        downloaded_names={
            sender: list(dict.fromkeys(filter(None, (claim.downloaded_name for claim in own))))
            for sender, own in delivery.claims.items()
        },
        named_after_group=any(claim.named_after_group for claim in claims),
        upload_number=max(claim.upload_number for claim in claims),
        refused_bytes=delivery.size if delivery.refusal else None,
        marked_late=any(claim.marked_late for claim in claims),
        marked_on_time=all(claim.marked_late is False for claim in claims),
        collected=datetime.now(UTC).replace(tzinfo=None),
    )
    if before:
        replaced = [] if change is Change.SAME else [before.digest]
        attempt.by_group |= before.by_group and change is Change.SAME
        attempt.earlier_digests = before.earlier_digests + replaced
        if change is not Change.NEW:
            attempt.collected = before.collected or attempt.collected
        if source.sorted_by_hand and before.system != source.system:
            _stand_in(attempt, before)

    time = delivery.roster_time or delivery.download_time
    stands_in = attempt.stands_in_for and not time
    if before and (stands_in or roster_is_ahead(source, delivery, before, change)):
        time = before.time
    if delivery.is_draft:
        attempt.why_no_time = NoTime.DRAFT
    elif before and _roster_is_behind(delivery.roster_time, before, change):
        attempt.outdated_time, attempt.why_no_time = time, NoTime.ROSTER_OUTDATED
    elif time:
        attempt.time, attempt.timestamp = time, to_utc(time, source.zone)
    elif attempt.marked_late:
        attempt.why_no_time = NoTime.MARKED_LATE
    elif not attempt.marked_on_time:
        attempt.why_no_time = NoTime.NOT_IN_ROSTER
    return attempt


def roster_is_ahead(source: Source, delivery: Delivery, before: Attempt, change: Change) -> bool:
    """An old zip with a new roster. With work sorted by hand, a new time is a correction."""
    if source.sorted_by_hand:
        return False
    return change is Change.SAME and is_later(delivery.roster_time, before.time)


def _roster_is_behind(time: datetime | None, before: Attempt, change: Change) -> bool:
    """A new zip with an old roster, now or ever since the last collection."""
    if time is None:
        return False
    return time == before.outdated_time or (change is Change.NEW and time == before.time)


def _stand_in(attempt: Attempt, before: Attempt) -> None:
    """Work that is sent again by other means still belongs to the submission in the LMS."""
    attempt.system, attempt.downloaded_names = before.system, before.downloaded_names
    attempt.named_after_group = before.named_after_group
    attempt.marked_late, attempt.marked_on_time = before.marked_late, before.marked_on_time
    attempt.stands_in_for = before.stands_in_for or before.digest


def is_older(attempt: Attempt, before: Attempt) -> bool:
    if attempt.time and before.time:
        return is_later(before.time, attempt.time)
    if attempt.upload_number and attempt.upload_number != before.upload_number:
        return attempt.upload_number < before.upload_number
    return attempt.digest in before.earlier_digests
