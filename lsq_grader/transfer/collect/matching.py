"""Deciding whose each file in a download is."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from lsq_grader.core.errors import CourseError
from lsq_grader.core.submission import is_clutter
from lsq_grader.lms.detect import system_of_download
from lsq_grader.lms.roster import Roster
from lsq_grader.lms.system import Claim, Download, System, Unmatched
from lsq_grader.transfer.collect.archive import DownloadedFile
from lsq_grader.transfer.collect.report import CollectReport

Claimed = list[tuple[DownloadedFile, Claim]]


@dataclass
class Matches:
    """What the download and the roster hold for each student, by the roster's id."""

    system: System
    times: dict[str, datetime]
    drafts: set[str]
    files: dict[str, Claimed] = field(default_factory=dict)
    may_own: dict[str, str] = field(default_factory=dict)
    """Why a student may have handed in, even if no file is theirs for certain."""

    @property
    def claims(self) -> list[Claim]:
        return [claim for claimed in self.files.values() for _, claim in claimed]


def match_files(
    download: Path,
    entries: list[DownloadedFile],
    roster: Roster | None,
    groups: Mapping[str, str],
    tables: Collection[Path],
    report: CollectReport,
) -> Matches:
    """`tables` are the instructor's own files, which may lie among the students'."""
    work = []
    for entry in _without_wrapper(download, entries):
        if any(map(is_clutter, entry.path.parts)) or _is_one_of(tables, download, entry.path):
            report.ignored.append(str(entry.path))
        else:
            work.append(entry)
    if not work:
        raise CourseError(f"{download} holds no submissions.")

    paths = [entry.path for entry in work]
    system = system_of_download(download, paths, roster)
    times, drafts = (roster.times() or {}, roster.drafts()) if roster else ({}, set())
    matches = Matches(system, times, drafts)
    matches.may_own = dict.fromkeys(times, "the roster says that they handed in")
    names = system.download(paths, roster, groups)
    for student, claimed in _claim_all(work, names, matches, report).items():
        if len({claim.account for _, claim in claimed}) > 1:
            why = matches.may_own[student] = f"several accounts in the download fit {student}"
            report.unmatched += [(str(entry.path), why) for entry, _ in claimed]
        else:
            matches.files[student] = _latest_attempt(claimed, report)
    if not matches.files:
        if not report.unmatched:
            raise CourseError(f"{download} holds no submissions.")
        name, why = report.unmatched[0]
        raise CourseError(
            f"No file in {download} can be matched to a student. Check that the roster is this "
            f"assignment's. The first is {name!r}: {why}."
        )
    if report.unmatched and roster and roster.table.guessed_encoding:
        accented = (each.id for each in roster.students if not (each.id + each.name).isascii())
        why = "a file is unmatched, and their name may be misread: save the roster as CSV UTF-8"
        matches.may_own |= dict.fromkeys(accented, why)
    report.system, report.matched_files = system.title, len(matches.claims)
    return matches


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


def _claim_all(
    work: list[DownloadedFile], names: Download, matches: Matches, report: CollectReport
) -> dict[str, Claimed]:
    claimed = defaultdict(list)
    spellings: dict[str, str] = {}
    for entry in work:
        if names.is_systems_own(entry.path):
            report.ignored.append(str(entry.path))
            continue
        try:
            claim = names.claim(entry.path)
            # Most disks on macOS and Windows would give both the same folder.
            first = spellings.setdefault(claim.student.casefold(), claim.student)
            if first != claim.student:
                raise Unmatched(f"{claim.student} differs from {first} only in letter case")
        except Unmatched as reason:
            why = f"it {entry.problem}" if entry.problem else str(reason)
            report.unmatched.append((str(entry.path), why))
            matches.may_own |= dict.fromkeys(reason.candidates, f"{entry.path} could be theirs")
        else:
            claimed[claim.student].append((entry, claim))
    return claimed


def _latest_attempt(claimed: Claimed, report: CollectReport) -> Claimed:
    """The files that count, oldest first, where a download has every attempt.

    A later notebook or zip replaces all earlier ones. Any other file replaces only its namesake,
    so that a data file which is sent afterwards does not cost the notebook.
    """

    def role(claim: Claim) -> str:
        is_notebook = claim.path.suffix.lower() in (".ipynb", ".zip")
        return ".ipynb" if is_notebook else str(claim.path)

    in_order = sorted(claimed, key=lambda each: each[1].time or datetime.min)
    latest = {role(claim): claim.time for _, claim in in_order}
    earlier = (entry for entry, claim in in_order if claim.time != latest[role(claim)])
    report.superseded += (str(entry.path) for entry in earlier)
    return [(entry, claim) for entry, claim in in_order if claim.time == latest[role(claim)]]
