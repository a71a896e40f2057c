"""Collecting a whole download: the order of the steps."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.students import Student
from lsq_grader.gradebook.deadlines import Deadlines
from lsq_grader.gradebook.ledger import Ledger, kept_roster
from lsq_grader.gradebook.recording import add_students
from lsq_grader.lms.detect import read_roster
from lsq_grader.lms.groups import GroupList, read_groups
from lsq_grader.lms.roster import Roster
from lsq_grader.transfer.collect.archive import open_download
from lsq_grader.transfer.collect.attempts import Source
from lsq_grader.transfer.collect.deliveries import read_delivery
from lsq_grader.transfer.collect.filing import Filing, repeating_students, set_aside_earlier_work
from lsq_grader.transfer.collect.matching import Matches, lasting_ids, match_files
from lsq_grader.transfer.collect.report import CollectReport, finish_report, start_report
from lsq_grader.transfer.collect.store import Changes, finish_changes


def collect(
    course: Course, lab: str, download: Path, roster: Path | None, groups: Path | None = None
) -> CollectReport:
    """Without a roster or groups, use those from this assignment's last collection, if any."""
    check_outside_submitted(course, lab, download)
    zone = Deadlines.of(course).zone
    with _writing():
        finish_changes(course, lab)
    ledger = Ledger.load(course, lab)
    roster = roster or kept_roster(course, lab)
    class_list = read_roster(roster) if roster else None
    times = class_list.times() if class_list else None
    group_list = _read_groups(groups, class_list, ledger)

    with open_download(download) as entries, _writing():
        tables = [path for path in (roster, groups) if path]
        matches = match_files(download, entries, class_list, group_list.groups, tables)
        check_assignment(course, lab, download, matches)
        listed = class_list.students if class_list else [Student(id=id_) for id_ in matches.files]
        ids = lasting_ids(course, ledger, listed, matches)
        students = {ids[each.id]: each.model_copy(update={"id": ids[each.id]}) for each in listed}
        report = start_report(lab, matches, class_list, group_list, ids)
        add_students(course, students.values())

        repeating = repeating_students(course, lab, ledger, students) if class_list else set()
        if class_list:
            ledger.take_roster(list(students.values()))
        ledger.groups = {id_: group for id_, group in ledger.groups.items() if id_ not in repeating}
        if groups:
            ledger.groups = {ids[student]: group for student, group in group_list.groups.items()}
        ledger.groups = _current_groups(course, lab, ledger, matches, ids)
        system = matches.system
        source = Source(system.title, system.download.sorted_by_hand, times is not None, zone)
        changes = Changes(course, lab)
        filing = Filing(course, lab, source, students, ledger, changes, report)
        _file_all(filing, matches, ids, times or {})
        set_aside_earlier_work(filing, repeating)
        changes.commit(ledger, class_list.table if class_list else None)

    finish_report(course, lab, ledger, list(students), report)
    return report


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CourseError(
            f"Collecting stopped: {error}. Put that right and run it again."
        ) from None


def _read_groups(path: Path | None, roster: Roster | None, ledger: Ledger) -> GroupList:
    if roster is None:
        if path:
            raise CourseError("--groups needs the class list as well. Give --roster.")
        return GroupList()
    if path:
        return read_groups(path, roster)
    kept = ((roster.directory.find(student), group) for student, group in ledger.groups.items())
    return GroupList({ids[0]: group for ids, group in kept if len(ids) == 1})


def _current_groups(
    course: Course, lab: str, ledger: Ledger, matches: Matches, ids: Mapping[str, str]
) -> dict[str, str]:
    """Where the download knows a group's members, it has the last word."""
    told = {claim.group: claim.members for claim in matches.claims if claim.group}
    # Somebody who has left the course may still hold their partners' work.
    present = {*ids.values(), *course.submitters(lab)}
    groups = {
        student: group
        for student, group in ledger.groups.items()
        if student in present and group not in told
    }
    for group, members in told.items():
        groups.update({ids[member]: group for member in members})
    return groups


def _file_all(
    filing: Filing, matches: Matches, ids: Mapping[str, str], times: Mapping[str, datetime]
) -> None:
    """One group at a time, so that memory does not grow with the class."""
    groups, limit = filing.ledger.groups, filing.course.limits.folder_mb
    members_by_group = defaultdict(list)
    for student, group in sorted(groups.items()):
        members_by_group[group].append(student)
    senders_by_members = defaultdict(list)
    for sender in sorted(matches.files):
        student = ids[sender]
        members = members_by_group[groups[student]] if student in groups else [student]
        senders_by_members[tuple(members)].append(sender)

    for owners, senders in senders_by_members.items():
        deliveries = {
            ids[each]: read_delivery(ids[each], matches.files[each], times.get(each), limit)
            for each in senders
        }
        filing.file_group(owners, deliveries)


def check_outside_submitted(course: Course, lab: str, download: Path) -> None:
    submitted = (course.root / course.directory.submitted_directory).resolve()
    holds_submitted = submitted.is_relative_to(download.resolve())
    is_in_submitted = download.is_dir() and download.resolve().is_relative_to(submitted)
    if holds_submitted or is_in_submitted:
        raise CourseError(
            f"{download} overlaps with {submitted}. Give the download's own folder. Work that is "
            f"in submitted/ already needs only `lsq grade {lab}`."
        )


def check_assignment(course: Course, lab: str, download: Path, matches: Matches) -> None:
    """Canvas calls every download submissions.zip, but most students keep the lab's name."""
    # An assignment that was copied from another may hand out a notebook with the other's name.
    own_notebooks = (path.stem for path in course.source(lab).glob("*.ipynb"))
    labs_by_name = {each: each for each in course.labs()} | dict.fromkeys(own_notebooks, lab)
    longest_first = sorted(labs_by_name, key=len, reverse=True)

    students_by_lab: Counter[str] = Counter()
    for files in matches.files.values():
        for name in longest_first:
            if any(claim.path.name.startswith(name) for _, claim in files):
                students_by_lab[labs_by_name[name]] += 1
                break
    for other, students in students_by_lab.items():
        if other != lab and students > max(len(matches.files) / 2, 1):
            raise CourseError(
                f"Most files in {download} are named after {other}, so nothing was collected. "
                f"Give the download for {lab}."
            )
