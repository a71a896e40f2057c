"""Collecting a whole download: the order of the steps."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.students import Student
from lsq_grader.gradebook.deadlines import Deadlines, LatePolicy
from lsq_grader.gradebook.ledger import ClassList, Ledger, Owners, kept_roster
from lsq_grader.gradebook.recording import add_students
from lsq_grader.gradebook.ties import tie_decisions
from lsq_grader.lms.detect import read_roster
from lsq_grader.lms.groups import GroupList, likely_partners, read_groups
from lsq_grader.lms.roster import Roster
from lsq_grader.transfer.collect.archive import open_download
from lsq_grader.transfer.collect.attempts import Source
from lsq_grader.transfer.collect.deliveries import read_delivery
from lsq_grader.transfer.collect.filing import Filing, repeating_students, set_aside_earlier_work
from lsq_grader.transfer.collect.matching import Matches, match_files
from lsq_grader.transfer.collect.regrouping import move_work, settle_what_stayed
from lsq_grader.transfer.collect.report import CollectReport, finish_report, start_report
from lsq_grader.transfer.collect.store import Changes, finish_changes
from lsq_grader.transfer.rosters import enrol, note_excused, people_with


def collect(
    course: Course, lab: str, download: Path, roster: Path | None, groups: Path | None = None
) -> CollectReport:
    """Without a roster or groups, use those from this assignment's last collection, if any."""
    check_outside_submitted(course, lab, download)
    zone = Deadlines.of(course).zone
    with _writing():
        finish_changes(course, lab)
    path = roster or kept_roster(course, lab)
    listed = read_roster(path) if path else None
    times = listed.times() if listed else None
    group_list = _read_groups(course, lab, groups, listed)

    with open_download(download) as entries, _writing():
        tables = [each for each in (path, groups) if each]
        matches = match_files(download, entries, listed, group_list.groups, tables)
        check_assignment(course, lab, download, matches)
        rows = listed.students if listed else [Student(id=id_) for id_ in matches.files]
        people = enrol(course, lab, rows, listed)
        before = ClassList(course, lab)
        ids = _filing_ids(before, rows, matches)
        report = start_report(lab, matches, listed, group_list, ids)
        add_students(course, (each.model_copy(update={"id": ids[each.id]}) for each in rows))

        if before.holders:
            tie_decisions(LatePolicy(course, lab))
        ledger = Ledger.load(course, lab)
        repeating = repeating_students(before, ids.values()) if listed else set()
        here = set(map(before.id_of, ids.values()))
        report.left = [id_ for id_ in before.listed if id_ not in here and not repeating]
        # A roster may list only a part of the class, which must not spare the others their zero.
        absent = (id_ for id_ in report.left if id_ not in before.owners)
        stay = [id_ for id_ in absent if not people.of(lab, id_).is_anonymous]
        ledger.students = [*ids.values(), *stay] if listed else None
        ledger.groups = {id_: its for id_, its in ledger.groups.items() if id_ not in repeating}
        if groups:
            ledger.groups = {ids[student]: group for student, group in group_list.groups.items()}
        ledger.groups = _current_groups(ledger.groups, listed, matches, ids)
        if listed and (extensions := listed.extensions()) is not None:
            granted = ledger.extensions.items()
            ledger.extensions = {
                s: t for s, t in granted if not roster or before.id_of(s) not in here
            }
            ledger.extend({ids[student]: time for student, time in extensions.items()})
        report.questions += move_work(before, ClassList(course, lab, ledger))

        source = Source(matches.system.title, matches.system.download.sorted_by_hand, zone)
        filing = Filing(source, ClassList(course, lab, ledger), Changes(course, lab), report)
        _file_all(filing, matches, ids, times or {}, listed.drafts() if listed else set())
        settle_what_stayed(before, filing)
        set_aside_earlier_work(filing, repeating)
        if listed and not groups and not ledger.groups:
            matches.may_own |= likely_partners(listed, matches.files)
        ledger.unplaced = _unplaced(filing, matches, ids, times or {})
        filing.changes.commit(ledger, listed.table if listed else None)
        if roster and listed:
            note_excused(course, lab, people, listed)

    finish_report(ClassList(course, lab), report)
    return report


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CourseError(
            f"Collecting stopped: {error}. Put that right and run it again."
        ) from None


def _read_groups(course: Course, lab: str, path: Path | None, roster: Roster | None) -> GroupList:
    if roster is None:
        if path:
            raise CourseError("--groups needs the class list as well. Give --roster.")
        return GroupList()
    if path:
        return read_groups(path, roster)
    kept = ClassList(course, lab, people=people_with(course, lab, roster.students, roster))
    groups = {id_: kept.groups.get(kept.id_of(id_)) for id_ in roster.rows}
    return GroupList({id_: group for id_, group in groups.items() if group})


def _filing_ids(known: ClassList, rows: list[Student], matches: Matches) -> dict[str, str]:
    """For each row, the id that this assignment has for that person, or will have."""
    ids = {each.id: known.id_for_row(each.id) for each in rows}
    uses = Counter(ids.values())
    ids = {row: id_ if uses[id_] == 1 else row for row, id_ in ids.items()}  # two accounts
    in_use = {*known.listed, *known.holders}
    for claim in matches.claims:
        is_free = claim.spelled_id and not known.people.is_listed(claim.spelled_id)
        if is_free and ids[claim.student] not in in_use:
            ids[claim.student] = claim.spelled_id
    return ids


def _current_groups(
    groups: Mapping[str, str], roster: Roster | None, matches: Matches, ids: Mapping[str, str]
) -> dict[str, str]:
    """Where the roster knows a group's members, it has the last word."""
    told = {ids[student]: group for student, group in roster.groups().items()} if roster else {}
    # Not Moodle's default group, which is where it puts those who are in none.
    real, known = {*groups.values(), *(each.group for each in matches.claims)}, set(told.values())
    kept = {id_: group for id_, group in groups.items() if group not in known}
    return kept | {id_: group for id_, group in told.items() if group in real}


def _file_all(
    filing: Filing,
    matches: Matches,
    ids: Mapping[str, str],
    times: Mapping[str, datetime],
    drafts: set[str],
) -> None:
    """One group at a time, so that memory does not grow with the class."""
    class_list = filing.class_list
    # Canvas's name for a group's file includes one member, who may have left it since.
    holder_of_file = {
        name: holder
        for holder, attempt in class_list.ledger.attempts.items()
        if attempt.by_group and holder in class_list.groups
        for name in attempt.all_downloaded_names
    }
    senders_by_team: dict[Owners, dict[str, str]] = defaultdict(dict)
    for sender, claimed in sorted(matches.files.items()):
        claim, student = claimed[0][1], ids[sender]
        if claim.named_after_group and not claim.group:
            student = holder_of_file.get(claim.downloaded_name, student)
        senders_by_team[class_list.team_of(student)][sender] = ids[sender]

    limit = class_list.course.limits.folder_mb
    for team, senders in senders_by_team.items():
        deliveries = {
            id_: read_delivery(
                id_, matches.files[sender], times.get(sender), sender in drafts, limit
            )
            for sender, id_ in senders.items()
        }
        filing.file_group(team, deliveries)


def _unplaced(
    filing: Filing, matches: Matches, ids: Mapping[str, str], times: Collection[str]
) -> dict[str, str]:
    """Work that a student shares explains the evidence, even if they leave the group later."""
    evidence = dict.fromkeys(times, "the roster says that they handed in") | matches.may_own
    class_list = filing.class_list
    found = class_list.ledger.unplaced | {ids[id_]: evidence[id_] for id_ in evidence if id_ in ids}
    teams = set(map(class_list.team_of, [*class_list.holders, *filing.report.filed]))
    with_work = {member for team in teams for member in team.members}
    return {id_: why for id_, why in found.items() if class_list.id_of(id_) not in with_work}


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
