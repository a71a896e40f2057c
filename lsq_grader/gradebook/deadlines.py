"""Due dates and late penalties: what `nbgrader_config.py` can set as `c.Deadlines.NAME`."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from difflib import get_close_matches
from functools import partial
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from traitlets import Dict, Float, Unicode, Union
from traitlets.config import Configurable

from lsq_grader.core.collecting import NO_TIMES, NoTime
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.reasons import Attention, Cause
from lsq_grader.core.standing import Standing
from lsq_grader.core.values import read_time, to_utc
from lsq_grader.core.wording import SET_TIMEZONE, attention_text
from lsq_grader.gradebook.decisions import EVERYBODY, HOW_TO_DECIDE, DecisionKind, Decisions
from lsq_grader.gradebook.late_plugin import LatePlugin
from lsq_grader.gradebook.ledger import Attempt, ClassList
from lsq_grader.settings import CONFIG_FILE

MINUTES_PER_DAY = 24 * 60
# A time whose zone is unknown has passed once it has here.
LAST_ZONE = timezone(timedelta(hours=-12))


def _by_assignment(number: Float, meaning: str) -> Union:
    """One number, or assignment -> number, with "*" for all the others."""
    return Union([number, Dict(number)], help=meaning).tag(config=True)


class Deadlines(Configurable):
    timezone = Unicode("", help="The zone of these times, and of those in a roster.").tag(
        config=True
    )
    due = Dict(help="Assignment -> time.").tag(config=True)
    grace_minutes = _by_assignment(Float(0, min=0), "Work this late costs nothing.")
    percent_per_day = _by_assignment(
        Float(0, min=0, max=100), "Taken off the earned score for each day begun."
    )

    @classmethod
    def of(cls, course: Course) -> "Deadlines":
        for section in get_close_matches("Deadlines", list(course.config), cutoff=0.8):
            if section != "Deadlines" and course.config[section]:
                raise CourseError(f"{CONFIG_FILE} sets c.{section}. Spell it c.Deadlines.")
        for setting, decision in [("extensions", "extension"), ("handed_in", "handed in")]:
            if setting in course.config.Deadlines:
                raise CourseError(
                    f"Remove c.Deadlines.{setting} from {CONFIG_FILE}, and add each of its times "
                    f"{HOW_TO_DECIDE}, as in: "
                    f"lab01,4821,{decision},2027-01-25T17:00,Agreed by email"
                )
        return course.read_settings(cls)

    @property
    def zone(self) -> ZoneInfo | None:
        try:
            return ZoneInfo(self.timezone) if self.timezone else None
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise _wrong("timezone", f"{self.timezone!r} is unknown. Set {SET_TIMEZONE}") from None

    def number_for(self, setting: str, course: Course, lab: str) -> float:
        written = getattr(self, setting)
        named = dict(written) if isinstance(written, dict) else {"*": written}
        for_others = named.pop("*", 0)
        return course.by_lab(named, f"c.Deadlines.{setting}").get(lab, for_others)

    def due_times(self, course: Course) -> dict[str, datetime]:
        written = course.by_lab(self.due, "c.Deadlines.due").items()
        wrong = partial(_wrong, "due")
        return {lab: self.read_time(time, wrong) for lab, time in written if time is not None}

    def read_time(self, value: object, error: Callable[[str], CourseError]) -> datetime:
        try:
            time = read_time(str(value))
        except ValueError as problem:
            # A spreadsheet leaves a time with a T alone, where it would rewrite one with a space.
            raise error(f"{value!r} {problem}. Write it as 2027-01-22T17:00") from None
        utc = to_utc(time, self.zone)
        if utc is None:
            raise error(f"{value!r} has no time zone. Set {SET_TIMEZONE}")
        if utc != to_utc(time.replace(fold=1), self.zone):
            raise error(f"the clocks change at {value!r}. Add its offset, as in +01:00")
        return utc

    def show(self, utc: datetime) -> str:
        return f"{self.local(utc):%Y-%m-%d %H:%M %Z}"

    def local(self, utc: datetime) -> datetime:
        return utc.replace(tzinfo=UTC).astimezone(self.zone or UTC)


@dataclass(frozen=True)
class Lateness:
    fraction: float = 0.0
    """The share of the earned score to take off."""
    explanation: str = ""
    """For the student. Empty if the work was on time."""
    unknown: Attention | None = None
    """Why the penalty cannot be known."""

    @property
    def question(self) -> str:
        """For the instructor: what to supply."""
        return attention_text(self.unknown) if self.unknown else ""


class LatePolicy:
    """One assignment's deadlines. Its times are UTC without a zone, as in nbgrader."""

    def __init__(self, course: Course, lab: str) -> None:
        self._lab = lab
        self._settings = Deadlines.of(course)
        self._zone = self._settings.zone
        self._rate = self._settings.number_for("percent_per_day", course, lab)
        self._grace = self._settings.number_for("grace_minutes", course, lab)
        self._plugin = LatePlugin.of(course)
        if self._plugin and self._rate:
            raise _wrong("percent_per_day", f"{self._plugin.setting} is a penalty too. Keep one")
        self.class_list = ClassList(course, lab)
        self.decisions = Decisions(course, lab, self.class_list.find)
        self.due = self._settings.due_times(course).get(lab)
        self.extensions = self._times_by_student(DecisionKind.EXTENSION)
        self._granted_in_lms: dict[str, datetime] = {}
        for id_, time in self.class_list.ledger.extensions.items():
            student, utc = self.class_list.id_of(id_), to_utc(time, self._zone or LAST_ZONE)
            if utc and utc > (self.extensions.get(student) or self.due or datetime.min):
                self.extensions[student], self._granted_in_lms[student] = utc, time
        self._arrivals = self._times_by_student(DecisionKind.HANDED_IN)
        self._rows: dict[str, dict[str, str]] = {}  # by student and attempt, whom the row names
        self._settled_together: set[tuple[str, str]] = set()  # by the row for everybody
        for student, row in self.decisions.about[DecisionKind.HANDED_IN].items():
            tied = self.class_list.ledger.tied.get(row.key)
            for id_, attempt in (tied or self.class_list.attempts_meant_by(student)).items():
                member = self.class_list.id_of(id_)
                if student == EVERYBODY:
                    self._settled_together.add((member, attempt))
                elif member == student or attempt not in self._rows.get(member, {}):
                    self._rows.setdefault(member, {})[attempt] = student

    @property
    def penalises(self) -> bool:
        return self._rate > 0 or self._plugin is not None

    def why_feedback_waits(
        self, everybody: Mapping[str, Standing], excused: Collection[str] = ()
    ) -> str:
        """Feedback gives the answers away. Empty once nobody can still hand in on time."""
        due = {"": self.due} | self.extensions | {id_: each.due for id_, each in everybody.items()}
        settled = {*excused, *(id_ for id_, each in everybody.items() if each.is_decided)}
        waiting = [(time, id_) for id_, time in due.items() if time and id_ not in settled]
        last, student = max(waiting, default=(datetime.min, ""))
        if last + timedelta(minutes=self._grace) <= datetime.now(UTC).replace(tzinfo=None):
            return ""
        who = "the class" if last == self.due else student
        return f"Feedback waits, since {who} has until {self._settings.show(last)}."

    def rulings(self, student: str) -> list[str]:
        """For the student: the times that were decided for them."""
        said = []
        if granted := self._granted_in_lms.get(student):
            said.append(f"The due time was extended to {granted:%Y-%m-%d %H:%M}.")
        elif due := self.extensions.get(student):
            row = self.decisions.about[DecisionKind.EXTENSION][student]
            said.append(row.explain(f"The due time was extended to {self._settings.show(due)}"))
        if self._timed_by(student) == student:
            row = self.decisions.about[DecisionKind.HANDED_IN][student]
            arrived = self._settings.show(self._arrivals[student])
            said.append(row.explain(f"The work counts as handed in at {arrived}"))
        return said

    def has_outdated_row(self, student: str) -> bool:
        members = self.class_list.team_of(student).members
        return any(map(self._arrivals.get, members)) and not self._timed_by(student)

    def lateness(
        self,
        student: str,
        timestamp: datetime | None,
        due: datetime | None = None,
        notebook_scores: Iterable[float] = (),
    ) -> Lateness:
        """A group's work arrives once, and each of its members has their own due time."""
        due = self.extensions.get(student) or due or self.due
        arrived, unknown = self._arrival(student, timestamp, due)
        if arrived is None or due is None:
            return Lateness(unknown=unknown)

        times = f"Handed in {self._settings.show(arrived)}, due {self._settings.show(due)}."
        if self._plugin:
            seconds = (arrived - due).total_seconds()  # nbgrader counts every second
            if seconds <= 60 * self._grace:
                return Lateness()
            fraction = self._plugin.fraction(student, notebook_scores, seconds)
            return Lateness(fraction, f"{times} The late penalty takes {fraction:.0%} off.")

        # Whole minutes, so that 23:59:30 meets a deadline of 23:59.
        minutes = (arrived - due) // timedelta(minutes=1)
        if minutes <= self._grace:
            return Lateness()
        # Two times in one zone are subtracted by the clock, so a day may have 23 or 25 hours.
        by_the_clock = self._settings.local(arrived) - self._settings.local(due)
        days = max(1, math.ceil(by_the_clock // timedelta(minutes=1) / MINUTES_PER_DAY))
        percent = min(100, days * self._rate)
        cost = (
            f"{days} day{'s' * (days > 1)} begun at {self._rate:g}% a day takes {percent:g}% off."
            if self.penalises
            else "Nothing was taken off."
        )
        return Lateness(percent / 100, f"{times} {cost}")

    def _timed_by(self, student: str) -> str | None:
        """Whose `handed in` row is about this student's present attempt."""
        members = self.class_list.team_of(student).members
        rows = (self._rows[each] for each in (student, *members) if each in self._rows)
        return next(
            filter(None, (its.get(self.class_list.attempt_of(student)) for its in rows)), None
        )

    def _arrival(
        self, student: str, timestamp: datetime | None, due: datetime | None
    ) -> tuple[datetime | None, Attention | None]:
        """When the work arrived, or else what to ask, if there is reason to."""
        if named := self._timed_by(student):
            return self._arrivals[named], None
        owners = self.class_list.team_of(student)
        attempt = self.class_list.ledger.attempts.get(owners.holder_for(student))
        # Any other timestamp came later, from the exchange or from the instructor.
        if attempt is None or timestamp not in (None, attempt.timestamp):
            return timestamp, None
        if attempt.time and (utc := to_utc(attempt.time, self._zone)):
            return utc, None
        why = NoTime.ROW_OUTDATED if self.has_outdated_row(student) else attempt.why_no_time
        if attempt.why_no_time is NoTime.DRAFT:  # which may not count at all, late or not
            return None, self._ask_for_time(student, why or NoTime.DRAFT, attempt)
        if due is None or not self.penalises:
            return None, None
        if attempt.time:
            return None, Attention(cause=Cause.NO_TIME_ZONE)
        if why is NoTime.NOT_IN_ROSTER:
            if attempt.collected and attempt.collected <= due:
                return attempt.collected, None
            if any((each, attempt.digest) in self._settled_together for each in owners.members):
                return self._arrivals[EVERYBODY], None
        partner_has_longer = any(self.extensions.get(each, due) > due for each in owners.members)
        if not why and attempt.marked_on_time and partner_has_longer:
            why = NoTime.PARTNERS_EXTENSION
        return None, self._ask_for_time(student, why, attempt) if why else None

    def _ask_for_time(self, student: str, why: NoTime, attempt: Attempt) -> Attention:
        advice = (
            f"{NO_TIMES[why].format(system=attempt.system)} Add the time {HOW_TO_DECIDE}: "
            f"{self._lab},{student},{DecisionKind.HANDED_IN},YYYY-MM-DDTHH:MM,REASON"
        )
        # A second such row would replace the first, and with it the time of the earlier work.
        if why is NoTime.NOT_IN_ROSTER and EVERYBODY not in self._arrivals:
            advice += " (with * for the student, one row settles all such work)"
        return Attention(cause=Cause.NO_ARRIVAL_TIME, subject=advice)

    def _times_by_student(self, kind: DecisionKind) -> dict[str, datetime]:
        times = {}
        for student, decision in self.decisions.about[kind].items():
            times[student] = self._settings.read_time(decision.value, decision.error)
            if kind is DecisionKind.EXTENSION and self.due and times[student] < self.due:
                raise decision.error(f"this is before {self._lab} is due. Correct or delete it")
        return times


def _wrong(setting: str, problem: str) -> CourseError:
    return CourseError(f"Correct c.Deadlines.{setting} in {CONFIG_FILE}: {problem}.")
