"""A simulated term as its instructor understands it. It imports nothing of the grader.

Every answer, comment and reason is a word of its own, so a page shows whose text is on it.
"""

import csv
import io
from dataclasses import dataclass, field
from datetime import datetime, timedelta

DUE = datetime(2020, 1, 22, 17)
EXTENSION_DAYS = 2
OUT_OF = 9  # 5 for the code, and 4 for the written answer


@dataclass(eq=False)
class Student:
    number: int
    name: str
    ids: list[str]  # the last is today's
    dropped: bool = False


@dataclass(frozen=True)
class Attempt:
    serial: int
    answer: str
    code_points: int
    days_late: int

    @property
    def time(self):
        return DUE + timedelta(days=self.days_late, minutes=self.serial - 1000)


@dataclass(frozen=True)
class Item:
    identity: int
    points: float
    text: str


@dataclass(frozen=True)
class Mark:
    comment: str
    seen: frozenset = frozenset()
    ticked: frozenset = frozenset()
    typed: float | None = None


@dataclass(frozen=True)
class Row:
    """In decisions.csv. One about a time of arrival is about the attempt that was there."""

    named_as: str
    value: object
    reason: str
    attempt: Attempt | None = None


@dataclass(eq=False)
class Lab:
    name: str
    first_participant: int
    rubric: list[Item]
    groups: dict[Student, str] | None = None
    is_anonymous: bool = False
    handed_in: dict = field(default_factory=dict)  # by team, all attempts
    collected: dict = field(default_factory=dict)  # by team, the one that counts
    marks: dict[str, Mark] = field(default_factory=dict)  # by answer
    rows: dict[tuple[Student, str], Row] = field(default_factory=dict)
    excused_in_lms: set = field(default_factory=set)
    known_excused: set = field(default_factory=set)

    def team(self, student):
        """A group's name, or the student. In a group assignment, None for one who is in none."""
        return student if self.groups is None else self.groups.get(student)

    def participant(self, student):
        return self.first_participant + (student.number * 5 + self.first_participant // 100) % 7


@dataclass
class Term:
    system: str
    shows_numbers: bool  # whether rosters have a student number, which outlasts a change of id
    students: list[Student]
    labs: list[Lab]
    joined: list[tuple[str, str]] = field(default_factory=list)

    def members(self, lab, team):
        return [each for each in self.students if lab.team(each) == team]

    def student_with(self, id_):
        (found,) = (s for s in self.students if id_.lstrip("0") in [i.lstrip("0") for i in s.ids])
        return found

    def entry(self, lab, student):
        """The student's points, or what stands in their place in the term's table."""
        attempt = lab.collected.get(lab.team(student))
        if not lab.collected or student.dropped:
            return ""
        if student in lab.known_excused or (student, "excuse") in lab.rows:
            return "excused"
        if row := lab.rows.get((student, "grade")):
            return row.value
        if attempt is None:
            return "missing"
        days, written = self._days_late(lab, student, attempt), self._written(lab, attempt)
        if days is None:
            return "needs attention"
        if written is None:
            return "needs marking"
        return (attempt.code_points + written) * (1 - days / 10)

    def _written(self, lab, attempt):
        mark = lab.marks.get(attempt.answer)
        if mark is None or mark.typed is not None:
            return mark and mark.typed
        if any(item.identity not in mark.seen for item in lab.rubric):
            return None
        return sum(item.points for item in lab.rubric if item.identity in mark.ticked)

    def _days_late(self, lab, student, attempt):
        members = self.members(lab, lab.team(student))
        allowed = EXTENSION_DAYS if (student, "extension") in lab.rows else 0
        for row in lab.rows.values():
            if row.attempt == attempt:
                return max(row.value - allowed, 0)
        # Canvas says only whether the work was late, for whichever member it names.
        has_longer = not allowed and any((each, "extension") in lab.rows for each in members)
        has_old_row = any((each, "handed in") in lab.rows for each in members)
        if self.system == "Canvas" and (attempt.days_late or has_longer or has_old_row):
            return None
        return max(attempt.days_late - allowed, 0)

    def may_read(self, lab, student):
        attempt = lab.collected.get(lab.team(student))
        mark = attempt and lab.marks.get(attempt.answer)
        reasons = {row.reason for (about, _), row in lab.rows.items() if about is student}
        return reasons | {attempt and attempt.answer, mark and mark.comment}

    # The files, as each system writes them.

    def roster(self, lab, serial):
        rows = [self._roster_row(lab, each, serial) for each in self.students]
        if self.system == "Canvas":
            maxima = {title: OUT_OF for title in rows[0] if title.endswith(")")}
            rows.insert(0, dict.fromkeys(rows[0], "") | {"Student": "Points Possible"} | maxima)
        return _table(rows)

    def _roster_row(self, lab, student, serial):
        attempt, id_ = lab.collected.get(lab.team(student)), student.ids[-1]
        time = f"{attempt.time:%Y-%m-%d %H:%M}" if attempt else "-"
        number = f"n{student.number}" if self.shows_numbers else ""
        if self.system == "plain":
            return {"id": id_, "name": student.name, "login": number, "submitted": time}
        if self.system == "Canvas":
            row = {"Student": student.name, "ID": id_, "SIS User ID": number, "Section": "A"}
            for each in self.labs:
                excused = "EX" if student in each.excused_in_lms else ""
                row[f"{each.name} ({each.first_participant})"] = excused
            return row | {"Current Score": serial}
        row = {"Identifier": f"Participant {lab.participant(student)}"}
        if not lab.is_anonymous:
            row |= {"Full name": student.name, "ID number": number, "Email address": id_}
        if lab.groups is not None:
            row["Group"] = lab.team(student) or "Default group"
        row |= {"Grade": "", "Maximum grade": OUT_OF, "Last modified (submission)": time}
        return row | {"Last modified (grade)": "-"}

    def groups_table(self, lab):
        return _table([{"id": s.ids[-1], "group": lab.team(s) or "solo"} for s in self.students])

    def file_name(self, lab, team, sender):
        """`sender` is the member whom Canvas names."""
        attempt, is_group = lab.collected[team], lab.groups is not None
        if self.system == "plain":
            return f"{team if is_group else sender.ids[-1]}/work.ipynb"
        if self.system == "Canvas":
            name = (team if is_group else sender.name).replace(" ", "").lower()
            late = "_LATE" if attempt.days_late else ""
            return f"{name}{late}_{sender.ids[-1]}_{9000 + attempt.serial}_work.ipynb"
        name = "Participant" if lab.is_anonymous else sender.name
        folder = f"{team}_{team[-1]}" if is_group else f"{name}_{lab.participant(sender)}"
        return f"{folder}_assignsubmission_file/work.ipynb"

    def readers_of(self, lab, name):
        """Whom the system gives this entry of feedback.zip."""
        if self.system == "plain":
            return [self.student_with(name.partition("/")[0])]
        if self.system == "Canvas":
            sender = self.student_with(name.split("_")[-3])
            return self.members(lab, lab.team(sender)) if lab.team(sender) else [sender]
        label, number = name.split("_")[:2]
        if lab.groups is not None:
            return self.members(lab, label)
        return [each for each in self.students if lab.participant(each) == int(number)]

    def uploaded(self, lab, text):
        """The grades that the system takes from grades.csv."""
        rows = list(csv.DictReader(io.StringIO(text)))
        if self.system == "plain":
            return {self.student_with(row["id"]): row["score"] for row in rows if row["score"]}
        if self.system == "Canvas":
            return {self.student_with(row["ID"]): [*row.values()][-1] for row in rows}
        by_number = {f"Participant {lab.participant(each)}": each for each in self.students}
        return {by_number[row["Identifier"]]: row["Grade"] for row in rows}

    def decisions(self):
        rows = [["", one, "same as", other, "Checked"] for one, other in self.joined]
        rows += (["", each.ids[0], "drop", "", "Left"] for each in self.students if each.dropped)
        for lab in self.labs:
            for (_, kind), row in lab.rows.items():
                is_time = kind in ("extension", "handed in")
                value = (DUE + timedelta(days=row.value)).isoformat() if is_time else row.value
                rows.append([lab.name, row.named_as, kind, value, row.reason])
        lines = (",".join(map(str, row)) for row in rows)
        return "\n".join(["assignment,student,decision,value,reason", *lines])


def _table(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()
