"""Who is in the class now: their ids, groups and extensions, as the ledger is to have them."""

from collections import Counter
from collections.abc import Mapping

from lsq_grader.core.course import Course
from lsq_grader.core.students import Student
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.ledger import ClassList, Ledger
from lsq_grader.gradebook.recording import add_students
from lsq_grader.gradebook.ties import tie_decisions
from lsq_grader.lms.roster import Roster
from lsq_grader.transfer.collect.matching import Matches
from lsq_grader.transfer.collect.report import CollectReport, report_roster
from lsq_grader.transfer.rosters import enrol


class Enrolment:
    """Making one adds the students to the course's people, and to the gradebook."""

    def __init__(
        self,
        course: Course,
        lab: str,
        roster: Roster | None,
        matches: Matches,
        report: CollectReport,
    ) -> None:
        self._roster, self._claims, self._report = roster, matches.claims, report
        rows = roster.students if roster else [Student(id=id_) for id_ in matches.files]
        self.before = ClassList(course, lab, people=enrol(course, lab, rows, roster))
        self.ids = ids = self._filing_ids(rows)
        self.repeating = self._repeating() if roster else set()
        add_students(course, (each.model_copy(update={"id": ids[each.id]}) for each in rows))
        report_roster(roster, ids, report)
        inferred = {(each.inferred_from, ids[each.student]) for each in self._claims}
        report.inferred = sorted((name, student) for name, student in inferred if name)

    def next_ledger(self, groups: Mapping[str, str] | None, is_fresh: bool) -> Ledger:
        """`groups` replace the kept ones. Only a roster that `is_fresh` takes extensions back."""
        before, roster, ids = self.before, self._roster, self.ids
        if before.holders:
            tie_decisions(LatePolicy(before.course, before.lab))
        ledger = Ledger.load(before.course, before.lab)
        here = set(map(before.id_of, ids.values()))
        self._report.left = [id_ for id_ in before.listed if id_ not in here and not self.repeating]
        # A roster may list only a part of the class, which must not spare the others their zero.
        absent = (id_ for id_ in self._report.left if id_ not in before.owners)
        stay = [id_ for id_ in absent if not before.people.of(before.lab, id_).is_anonymous]
        ledger.students = [*ids.values(), *stay] if roster else None

        kept = {id_: group for id_, group in ledger.groups.items() if id_ not in self.repeating}
        given = kept if groups is None else {ids[id_]: group for id_, group in groups.items()}
        ledger.groups = self._current_groups(given)
        if roster and (extensions := roster.extensions()) is not None:
            if is_fresh:
                granted = ledger.extensions.items()
                ledger.extensions = {id_: t for id_, t in granted if before.id_of(id_) not in here}
            ledger.extend({ids[student]: time for student, time in extensions.items()})
        return ledger

    def _filing_ids(self, rows: list[Student]) -> dict[str, str]:
        """For each row, the id that this assignment has for that person, or will have."""
        ids = {each.id: self.before.id_for_row(each.id) for each in rows}
        uses = Counter(ids.values())
        ids = {row: id_ if uses[id_] == 1 else row for row, id_ in ids.items()}  # two accounts
        in_use = {*self.before.listed, *self.before.holders}
        for claim in self._claims:
            is_free = claim.spelled_id and not self.before.people.is_listed(claim.spelled_id)
            if is_free and ids[claim.student] not in in_use:
                ids[claim.student] = claim.spelled_id
        return ids

    def _repeating(self) -> set[str]:
        """Those in both classes, if at least half have left and at least half are new."""
        earlier = set(self.before.listed or self.before.holders)
        in_both = earlier.intersection(self.ids.values())
        is_another_class = 2 * len(in_both) <= min(len(earlier), len(self.ids))
        return in_both if is_another_class else set()

    def _current_groups(self, groups: Mapping[str, str]) -> dict[str, str]:
        """Where the roster knows a group's members, it has the last word."""
        told = self._roster.groups if self._roster else {}
        # Not Moodle's default group, which is where it puts those who are in none.
        real, known = {*groups.values(), *(each.group for each in self._claims)}, set(told.values())
        kept = {id_: group for id_, group in groups.items() if group not in known}
        return kept | {self.ids[id_]: group for id_, group in told.items() if group in real}
