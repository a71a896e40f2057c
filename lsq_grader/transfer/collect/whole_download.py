"""Collecting a whole download: the order of the steps."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook.deadlines import Deadlines
from lsq_grader.gradebook.ledger import ClassList, kept_roster
from lsq_grader.lms.detect import read_roster
from lsq_grader.lms.groups import likely_partners, read_groups
from lsq_grader.lms.roster import Roster
from lsq_grader.transfer.collect.archive import open_download
from lsq_grader.transfer.collect.attempts import Source
from lsq_grader.transfer.collect.enrolling import Enrolment
from lsq_grader.transfer.collect.filing import Filing
from lsq_grader.transfer.collect.matching import Matches, match_files
from lsq_grader.transfer.collect.regrouping import move_work, settle_what_stayed
from lsq_grader.transfer.collect.report import CollectReport, finish_report
from lsq_grader.transfer.collect.store import Changes, finish_changes
from lsq_grader.transfer.rosters import note_excused, people_with


def collect(
    course: Course, lab: str, download: Path, roster: Path | None, groups: Path | None = None
) -> CollectReport:
    """Without a roster or groups, use those from this assignment's last collection, if any."""
    check_outside_submitted(course, lab, download)
    zone = Deadlines.of(course).zone
    with _writing():
        finish_changes(course, lab)
    path = roster or kept_roster(course, lab)
    listed, report = read_roster(path) if path else None, CollectReport(lab)
    teams = _read_groups(course, groups, listed, report)

    with open_download(download) as entries, _writing():
        tables = [each for each in (path, groups) if each]
        matches = match_files(download, entries, listed, teams, tables, report)
        check_assignment(course, lab, download, matches)
        enrolment = Enrolment(course, lab, listed, matches, report)
        before, ids = enrolment.before, enrolment.ids
        ledger = enrolment.next_ledger(teams if groups else None, is_fresh=roster is not None)
        report.questions += move_work(before, ClassList(course, lab, ledger))

        source = Source(matches.system.title, matches.system.download.sorted_by_hand, zone)
        filing = Filing(source, ClassList(course, lab, ledger), Changes(course, lab), report)
        filing.file_all(matches, ids)
        settle_what_stayed(before, filing)
        filing.set_aside_earlier_work(enrolment.repeating)
        if listed and not groups and not ledger.groups:
            matches.may_own |= likely_partners(listed, matches.files)
        filing.note_unplaced({ids[id_]: why for id_, why in matches.may_own.items() if id_ in ids})
        filing.changes.commit(ledger, listed.table if listed else None)
        if roster and listed:
            note_excused(course, lab, before.people, listed)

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


def _read_groups(
    course: Course, path: Path | None, roster: Roster | None, report: CollectReport
) -> dict[str, str]:
    """By the roster's id."""
    if roster is None:
        if path:
            raise CourseError("--groups needs the class list as well. Give --roster.")
        return {}
    if path is None:
        people = people_with(course, report.lab, roster.students, roster)
        kept = ClassList(course, report.lab, people=people)
        return {id_: group for id_ in roster.rows if (group := kept.groups.get(kept.id_of(id_)))}
    groups, unknown = read_groups(path, roster)
    if unknown:
        report.questions.append(("", f"In a group, but not on the roster: {', '.join(unknown)}."))
    return groups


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
