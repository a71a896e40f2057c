"""Filing deliveries, with `submitted/`, the ledger and the report kept in step."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from lsq_grader.gradebook.ledger import ClassList, Owners
from lsq_grader.transfer.collect.attempts import (
    Change,
    Source,
    compare,
    is_older,
    next_attempt,
    roster_is_ahead,
)
from lsq_grader.transfer.collect.deliveries import Delivery, choose_holders, read_delivery
from lsq_grader.transfer.collect.matching import Matches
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
SET_ASIDE = (
    "The roster is mostly another class than last time, so their earlier work does not count, and "
    "is in collected/{lab}/attempts. For a new term, start a new folder: the other assignments, "
    "the due dates and the decisions here are still the earlier class's."
)


@dataclass
class Filing:
    source: Source
    class_list: ClassList
    changes: Changes
    report: CollectReport

    def file_all(self, matches: Matches, ids: Mapping[str, str]) -> None:
        """One group at a time, so that memory does not grow with the class."""
        class_list = self.class_list
        # Canvas's name for a group's file includes one member, who may have left it since.
        holder_of_file = {
            name: holder
            for holder, attempt in class_list.ledger.attempts.items()
            if attempt.by_group and holder in class_list.groups
            for name in attempt.all_downloaded_names
        }
        senders_by_team: dict[Owners, list[str]] = defaultdict(list)
        for sender, claimed in sorted(matches.files.items()):
            claim, student = claimed[0][1], ids[sender]
            if claim.named_after_group and not claim.group:
                student = holder_of_file.get(claim.downloaded_name, student)
            senders_by_team[class_list.team_of(student)].append(sender)

        limit = class_list.course.limits.folder_mb
        for team, senders in senders_by_team.items():
            deliveries = {
                ids[each]: read_delivery(ids[each], matches, each, limit) for each in senders
            }
            self._file_group(team, deliveries)

    def set_aside_earlier_work(self, repeating: set[str]) -> None:
        """Call this once the download is filed. It leaves alone those who are in it."""
        for student in sorted(repeating.intersection(self.class_list.holders) - self.report.filed):
            self.set_aside(student)
            self.report.questions.append((student, SET_ASIDE.format(lab=self.report.lab)))

    def note_unplaced(self, evidence: Mapping[str, str]) -> None:
        """Work that a student shares explains the evidence, even if they leave the group later."""
        class_list, ledger = self.class_list, self.class_list.ledger
        teams = set(map(class_list.team_of, [*class_list.holders, *self.report.filed]))
        with_work = {member for team in teams for member in team.members}
        found = {**ledger.unplaced, **evidence}.items()
        ledger.unplaced = {id_: why for id_, why in found if class_list.id_of(id_) not in with_work}

    def _file_group(self, team: Owners, deliveries: Mapping[str, Delivery]) -> None:
        """A student who works alone is a group of one."""
        filed = choose_holders(deliveries, team.holders, self.class_list.ledger.attempts)
        for holder, delivery in filed.items():
            self._file(holder, delivery)
        if len(filed) == 1:
            (delivery,) = filed.values()
            for student in set(team.holders) - filed.keys():
                # A copy was collected for each member, before the group was known.
                if holds(self.class_list.folder(student), delivery.files):
                    self.set_aside(student)

    def set_aside(self, student: str) -> None:
        self.changes.set_aside(student)
        self.class_list.ledger.attempts.pop(student, None)

    def _file(self, student: str, delivery: Delivery) -> None:
        folder, attempts = self.class_list.folder(student), self.class_list.ledger.attempts
        before = attempts.get(student)
        change = compare(self.source, delivery, before, folder.is_dir())
        if change is Change.STOOD_IN_FOR:
            self.report.unchanged.append(student)
            return
        attempt = attempts[student] = next_attempt(self.source, delivery, before, change)
        if before and roster_is_ahead(self.source, delivery, before, change):
            self.report.questions.append((student, ZIP_BEHIND))

        if folder.is_dir() and (change is Change.SAME or holds(folder, delivery.files)):
            listed_under = self.report.unchanged
            # Any file beside the reason was put there by the instructor, and settles a refusal.
            refusal = delivery.refusal if file_names(folder) == delivery.files.keys() else ""
            if attempt.timestamp != (before.timestamp if before else None):
                self.changes.set_time(student, attempt.timestamp)
        else:
            listed_under = self.report.replaced if folder.exists() else self.report.collected
            refusal = delivery.refusal
            self.changes.store(student, delivery.files, attempt.timestamp)
            if before and change is not Change.SAME and is_older(attempt, before):
                self.report.questions.append((student, OLDER))
        if refusal:
            self.report.refused[student] = refusal
        else:
            listed_under.append(student)
