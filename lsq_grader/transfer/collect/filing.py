"""Filing deliveries, with `submitted/`, the ledger and the report kept in step."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from lsq_grader.core.collecting import not_collected_text
from lsq_grader.core.course import Course
from lsq_grader.core.students import Student
from lsq_grader.gradebook.ledger import Ledger
from lsq_grader.transfer.collect.attempts import (
    Change,
    Source,
    compare,
    is_older,
    next_attempt,
    roster_is_ahead,
)
from lsq_grader.transfer.collect.deliveries import Delivery, choose_holders
from lsq_grader.transfer.collect.report import CollectReport
from lsq_grader.transfer.collect.store import Changes, file_names, holds

OLDER = (
    "This download is older than the attempt that it replaced. If that was a mistake, collect "
    "the newest download again."
)
ZIP_BEHIND = (
    "The roster shows a later hand-in than the last time, but the files are the same, so they keep "
    "their earlier time. If the zip is older than the roster, download it again."
)


@dataclass
class Filing:
    course: Course
    lab: str
    source: Source
    students: Mapping[str, Student]
    ledger: Ledger
    changes: Changes
    report: CollectReport

    def file_group(self, members: Sequence[str], deliveries: Mapping[str, Delivery]) -> None:
        """A student who works alone is a group of one."""
        holders = [each for each in members if self.course.submitted(self.lab, each).is_dir()]
        filed = choose_holders(deliveries, holders, self.ledger.attempts)
        for holder, delivery in filed.items():
            self._file(holder, delivery)
        if len(filed) == 1:
            (delivery,) = filed.values()
            self._remove_copies([each for each in holders if each not in filed], delivery)

    def _remove_copies(self, others: Sequence[str], delivery: Delivery) -> None:
        """Those that were collected for each member, before the group was known."""
        for student in others:
            if holds(self.course.submitted(self.lab, student), delivery.files):
                self.changes.set_aside(student)
                self.ledger.attempts.pop(student, None)

    def _file(self, student: str, delivery: Delivery) -> None:
        folder = self.course.submitted(self.lab, student)
        before = self.ledger.attempts.get(student)
        change = compare(self.source, delivery, before, folder.is_dir())
        if change is Change.STOOD_IN_FOR:
            self.report.unchanged.append(student)
            return
        lms_id = self._lms_id(student, delivery)
        attempt = next_attempt(self.source, delivery, before, change, lms_id)
        self.ledger.attempts[student] = attempt
        if before and roster_is_ahead(self.source, delivery, before, change):
            self.report.questions.append((student, ZIP_BEHIND))

        if folder.is_dir() and (change is Change.SAME or holds(folder, delivery.files)):
            listed_under = self.report.unchanged
            # Any file beside the reason was put there by the instructor, and settles a refusal.
            refusal = delivery.refusal if file_names(folder) == delivery.files.keys() else None
            if attempt.timestamp != (before.timestamp if before else None):
                self.changes.set_time(student, attempt.timestamp)
        else:
            listed_under = self.report.replaced if folder.exists() else self.report.collected
            refusal = delivery.refusal
            self.changes.store(student, delivery.files, attempt.timestamp)
            if before and change is not Change.SAME and is_older(attempt, before):
                self.report.questions.append((student, OLDER))
        if refusal:
            self.report.refused[student] = not_collected_text(refusal)
        else:
            listed_under.append(student)

    def _lms_id(self, holder: str, delivery: Delivery) -> str:
        if holder in delivery.claims:
            return delivery.claims[holder][0].lms_id
        has_lms_ids = any(claim.lms_id for claim in delivery.all_claims)
        return self.students[holder].lms_id if has_lms_ids and holder in self.students else ""


SET_ASIDE = (
    "The roster is mostly another class than last time, so their earlier work does not count, and "
    "is in collected/{lab}/attempts. For a new term, start a new folder: the other assignments, "
    "the due dates and the decisions here are still the earlier class's."
)


def repeating_students(
    course: Course, lab: str, ledger: Ledger, roster: Collection[str]
) -> set[str]:
    """Those in both classes, if at least half have left and at least half are new."""
    earlier = {each.id for each in ledger.students or []} or set(course.submitters(lab))
    in_both = earlier.intersection(roster)
    is_another_class = 2 * len(in_both) <= min(len(earlier), len(roster))
    return in_both if is_another_class else set()


def set_aside_earlier_work(filing: Filing, repeating: Collection[str]) -> None:
    """Call this once the download is filed. It leaves alone those who are in it."""
    report = filing.report
    filed = {*report.collected, *report.replaced, *report.unchanged, *report.refused}
    for student in filing.course.submitters(filing.lab):
        if student in repeating and student not in filed:
            filing.changes.set_aside(student)
            filing.ledger.attempts.pop(student, None)
            report.questions.append((student, SET_ASIDE.format(lab=filing.lab)))
