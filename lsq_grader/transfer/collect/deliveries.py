"""What a download holds for each student, and under whom a group's work is filed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import PurePosixPath

from lsq_grader.core.files import files_digest
from lsq_grader.core.submission import EXCHANGE_FILES, REFUSAL_FILE, is_clutter
from lsq_grader.gradebook.ledger import Attempt
from lsq_grader.lms.system import Claim
from lsq_grader.settings import MAX_FILES, MEGABYTE
from lsq_grader.transfer.collect.archive import LEAVES_FOLDER, DownloadedFile, Refused, unzip
from lsq_grader.transfer.collect.matching import Matches

MAX_NAME_BYTES = 240
MAX_PATH_BYTES = 600

Files = dict[PurePosixPath, bytes]


@dataclass(frozen=True)
class Delivery:
    """One piece of work in the download."""

    claims: dict[str, list[Claim]]
    """By sender. There are several if partners sent the same files."""
    files: Files
    size: int
    roster_time: datetime | None
    is_draft: bool
    refusal: str = ""

    @cached_property
    def digest(self) -> str:
        return files_digest({str(path): content for path, content in sorted(self.files.items())})

    @property
    def download_time(self) -> datetime | None:
        """When the work was first complete, where the names tell."""
        times_by_sender = ([c.time for c in claims if c.time] for claims in self.claims.values())
        return min((max(times) for times in times_by_sender if times), default=None)


def read_delivery(student: str, matches: Matches, sender: str, max_megabytes: int) -> Delivery:
    """Refused work becomes a folder with only the reason, which grading cannot overlook."""
    handed_in = [replace(entry, path=claim.path) for entry, claim in matches.files[sender]]
    try:
        files, refusal = unpack(handed_in, max_megabytes), ""
    except Refused as why:
        refusal = (
            f"The work was not collected: {why}. Ask for it again, or put the notebook into the "
            "student's folder in submitted/."
        )
        files = {PurePosixPath(REFUSAL_FILE): f"{refusal}\n".encode(errors="replace")}
    claims = {student: [claim for _, claim in matches.files[sender]]}
    time, is_draft = matches.times.get(sender), sender in matches.drafts
    return Delivery(claims, files, sum(entry.size for entry in handed_in), time, is_draft, refusal)


def choose_holders(
    deliveries: Mapping[str, Delivery], holders: Sequence[str], attempts: Mapping[str, Attempt]
) -> dict[str, Delivery]:
    """The students to file a group's deliveries under. `holders` are the members with a folder.

    The same files are filed once, where the group's marks already are. Different files stay with
    their senders, and the group then waits for a person to choose.
    """

    def was_moved_away(student: str) -> bool:
        is_known = student in attempts and attempts[student].digest == deliveries[student].digest
        return is_known and bool(holders) and student not in holders

    wanted = {student: each for student, each in deliveries.items() if not was_moved_away(student)}
    if len({each.digest for each in wanted.values()}) != 1:
        return wanted
    candidates = [student for student in holders if student in wanted] or holders or sorted(wanted)
    return {candidates[0]: _as_one(list(wanted.values()))}


def _as_one(copies: Sequence[Delivery]) -> Delivery:
    if len(copies) == 1:
        return copies[0]
    times = [each.roster_time for each in copies if each.roster_time]
    return replace(
        copies[0],
        claims={sender: claims for each in copies for sender, claims in each.claims.items()},
        roster_time=min(times, key=datetime.timestamp, default=None),
    )


def unpack(handed_in: list[DownloadedFile], max_megabytes: int) -> Files:
    """Raises Refused rather than give part of somebody's work."""
    handed_in = _work(handed_in, max_megabytes)
    entries = []
    for entry in handed_in:
        if entry.path.suffix.lower() != ".zip":
            entries.append(entry)
            continue
        members = _work(unzip(entry.path, entry.read()), max_megabytes)
        if len(handed_in) == 1:
            entries += _without_wrapper(members)
        else:
            # The notebook beside it may open the zip by name.
            folder = entry.path.with_name(f"{entry.path.stem}_unzipped")
            entries += [entry, *(replace(each, path=folder / each.path) for each in members)]
        entries = _work(entries, max_megabytes)

    files: Files = {}
    taken: set[str] = set()
    folders = {str(folder).casefold() for entry in entries for folder in _portable(entry).parents}
    for entry in entries:
        path = wanted = _portable(entry)
        numbers = count(2)
        while (key := str(path).casefold()) in taken or key in folders:
            path = wanted.with_stem(f"{wanted.stem} ({next(numbers)})")
        taken.add(key)
        files[path] = entry.read()
    if not files:
        raise Refused("nothing in it could be the student's work")
    return files


def _work(entries: Iterable[DownloadedFile], max_megabytes: int) -> list[DownloadedFile]:
    """Leave out the clutter, and check the rest before any of it is read."""
    kept, size = [], 0
    for entry in entries:
        if any(is_clutter(part) or _is_ours(part) for part in entry.path.parts):
            continue
        if entry.problem:
            raise Refused(f"{entry.path} {entry.problem}")
        kept.append(entry)
        size += entry.size
        if len(kept) > MAX_FILES:
            raise Refused(f"it has more than {MAX_FILES:,} files")
        if size > max_megabytes * MEGABYTE:
            raise Refused(f"it is over {max_megabytes} MB unpacked (c.Limits.folder_mb)")
    return kept


def _is_ours(name: str) -> bool:
    """Files that the grader believes, so a student must not supply them."""
    return name.rstrip(". ").casefold() in (*EXCHANGE_FILES, REFUSAL_FILE.casefold())


def _without_wrapper(entries: list[DownloadedFile]) -> list[DownloadedFile]:
    """The contents of the lab folder, rather than the folder."""
    while len({entry.path.parts[0] for entry in entries}) == 1:
        if any(len(entry.path.parts) == 1 for entry in entries):
            break
        entries = [replace(entry, path=PurePosixPath(*entry.path.parts[1:])) for entry in entries]
    return entries


def _portable(entry: DownloadedFile) -> PurePosixPath:
    path = PurePosixPath(re.sub(r'[\x00-\x1f\\:*?"<>|]', "_", str(entry.path)))
    has_long_name = any(len(part.encode()) > MAX_NAME_BYTES for part in path.parts)
    if has_long_name or len(str(path).encode()) > MAX_PATH_BYTES:
        raise Refused(f"the name of {path!s:.60}... is too long")
    if not path.name or path.is_absolute() or ".." in path.parts:
        raise Refused(f"{path} {LEAVES_FOLDER}")
    return path
