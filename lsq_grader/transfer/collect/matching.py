"""Deciding whose each file in a download is."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from lsq_grader.core.collecting import Refusal, refusal_text
from lsq_grader.core.errors import CourseError
from lsq_grader.core.submission import is_clutter
from lsq_grader.lms.detect import system_of_download
from lsq_grader.lms.roster import Roster
from lsq_grader.lms.system import Claim, System, Unmatched
from lsq_grader.transfer.collect.archive import DownloadedFile

Claimed = list[tuple[DownloadedFile, Claim]]


@dataclass
class Matches:
    system: System
    files: dict[str, Claimed] = field(default_factory=dict)
    """By the roster's id."""
    unmatched: list[tuple[str, str]] = field(default_factory=list)
    may_own: dict[str, str] = field(default_factory=dict)
    """Students whose work an unmatched file could be, and why."""
    ignored: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)

    @property
    def claims(self) -> list[Claim]:
        return [claim for claimed in self.files.values() for _, claim in claimed]


def match_files(
    download: Path,
    entries: list[DownloadedFile],
    roster: Roster | None,
    groups: Mapping[str, str],
    tables: Collection[Path],
) -> Matches:
    """`tables` are the instructor's own files, which may lie among the students'."""
    ignored, work = [], []
    for entry in _without_wrapper(download, entries):
        if any(map(is_clutter, entry.path.parts)) or _is_one_of(tables, download, entry.path):
            ignored.append(str(entry.path))
        else:
            work.append(entry)
    if not work:
        raise CourseError(f"{download} holds no submissions.")

    matches = Matches(_recognise(download, work, roster), ignored=ignored)
    for student, claimed in _claim_all(work, roster, groups, matches).items():
        if len({claim.account for _, claim in claimed}) > 1:
            why = f"several accounts in the download fit {student}"
            matches.unmatched += [(str(entry.path), why) for entry, _ in claimed]
            matches.may_own[student] = why
        else:
            matches.files[student], earlier = _split_off_earlier_attempts(claimed)
            matches.superseded += [str(entry.path) for entry, _ in earlier]
    if matches.unmatched and roster and roster.table.guessed_encoding:
        accented = (each.id for each in roster.students if not (each.id + each.name).isascii())
        why = "a file is unmatched, and their name may be misread: save the roster as CSV UTF-8"
        matches.may_own |= dict.fromkeys(accented, why)
    if matches.files:
        return matches
    if not matches.unmatched:
        raise CourseError(f"{download} holds no submissions.")
    name, why = matches.unmatched[0]
    raise CourseError(
        f"No file in {download} can be matched to a student. Check that the roster is this "
        f"assignment's. The first is {name!r}: {why}."
    )


def _without_wrapper(download: Path, entries: list[DownloadedFile]) -> list[DownloadedFile]:
    """Zipping a folder puts that folder around everything."""
    if not download.is_file():
        return entries
    wrapper = PurePosixPath(download.stem)
    return [
        replace(entry, path=entry.path.relative_to(wrapper))
        if wrapper in entry.path.parents
        else entry
        for entry in entries
    ]


def _is_one_of(tables: Collection[Path], download: Path, path: PurePosixPath) -> bool:
    namesakes = (table for table in tables if table.name == path.name)
    return any(table.resolve() == (download / path).resolve() for table in namesakes)


def _recognise(download: Path, work: list[DownloadedFile], roster: Roster | None) -> System:
    system = system_of_download([entry.path for entry in work], roster)
    if not system.download.goes_with(roster):
        misfit = f", but {roster.table.path} is a {roster.title} roster" if roster else ""
        raise CourseError(
            f"{download} comes from {system.title}{misfit}. "
            f"Give --roster with {system.roster.how_to_get}."
        )
    return system


def _claim_all(
    work: list[DownloadedFile], roster: Roster | None, groups: Mapping[str, str], matches: Matches
) -> dict[str, Claimed]:
    names = matches.system.download([entry.path for entry in work], roster, groups)
    claimed = defaultdict(list)
    spellings: dict[str, str] = {}
    for entry in work:
        if names.is_systems_own(entry.path):
            matches.ignored.append(str(entry.path))
            continue
        try:
            claim = names.claim(entry.path)
            # Most disks on macOS and Windows would give both the same folder.
            first = spellings.setdefault(claim.student.casefold(), claim.student)
            if first != claim.student:
                raise Unmatched(f"{claim.student} differs from {first} only in letter case")
        except Unmatched as reason:
            why = refusal_text(Refusal(entry.problem)) if entry.problem else str(reason)
            matches.unmatched.append((str(entry.path), why))
            matches.may_own |= dict.fromkeys(reason.candidates, f"{entry.path} could be theirs")
        else:
            claimed[claim.student].append((entry, claim))
    return claimed


def _split_off_earlier_attempts(claimed: Claimed) -> tuple[Claimed, Claimed]:
    """The files that count, oldest first, and the others, where a download has every attempt.

    A later notebook or zip replaces all earlier ones. Any other file replaces only its namesake,
    so that a data file which is sent afterwards does not cost the notebook.
    """

    def role(claim: Claim) -> str:
        is_notebook = claim.path.suffix.lower() in (".ipynb", ".zip")
        return ".ipynb" if is_notebook else str(claim.path)

    in_order = sorted(claimed, key=lambda each: each[1].time or datetime.min)
    latest = {role(claim): claim.time for _, claim in in_order}
    current: Claimed = []
    earlier: Claimed = []
    for entry, claim in in_order:
        (current if claim.time == latest[role(claim)] else earlier).append((entry, claim))
    return current, earlier
