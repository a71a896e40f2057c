"""What became of every student and every file, and what the instructor is asked."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from rich.console import Console

from lsq_grader.core.collecting import NO_TIMES, NoTime
from lsq_grader.core.errors import CourseError
from lsq_grader.core.text import label, print_list, say
from lsq_grader.core.wording import attention_text
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.decisions import DecisionKind
from lsq_grader.gradebook.ledger import ClassList
from lsq_grader.lms.roster import Roster

LEFT = (
    "No longer on the roster: {}. If it lists only a part of the class, collect again with the "
    "whole. For whoever has left the course, record the decision 'drop'."
)


@dataclass
class CollectReport:
    """Each student is in exactly one of the seven groups from `collected` to `missing`."""

    lab: str
    system: str = ""
    names: dict[str, str] = field(default_factory=dict)
    collected: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)
    kept: list[str] = field(default_factory=list)
    """Not in this download, but in `submitted/` from before."""
    shared: dict[str, str] = field(default_factory=dict)
    """A member of a group, and the partner whom its work is filed under."""
    missing: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    """On an earlier roster of this assignment, but not on this one."""
    matched_files: int = 0
    unmatched: list[tuple[str, str]] = field(default_factory=list)
    inferred: list[tuple[str, str]] = field(default_factory=list)
    """A name of which only a part was recognised, and the student that it went to."""
    ignored: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    """Files of which the download has a later attempt."""
    questions: list[tuple[str, str]] = field(default_factory=list)
    """A student's id, or "" for the whole class, and what the instructor must look into."""
    notes: list[str] = field(default_factory=list)

    @property
    def filed(self) -> set[str]:
        return {*self.collected, *self.replaced, *self.unchanged, *self.refused}

    @property
    def needs_instructor(self) -> bool:
        return bool(self.refused or self.unmatched or self.questions)


def print_report(report: CollectReport, console: Console) -> None:
    def who(student: str) -> str:
        return label(student, report.names.get(student, ""))

    groups = ("collected", "replaced", "unchanged", "refused", "kept", "shared", "missing")
    counts = [f"{count} {group}" for group in groups if (count := len(getattr(report, group)))]
    say(console, f"{report.lab}, from a {report.system} download: {', '.join(counts)}.", "bold")
    files = [f"{report.matched_files} matched", f"{len(report.unmatched)} unmatched"]
    if report.superseded:
        files.append(f"{len(report.superseded)} from earlier attempts")
    if report.ignored:
        files.append(f"{len(report.ignored)} ignored (hidden, system or roster)")
    say(console, f"Files: {', '.join(files)}.")
    for title, students in (
        (f"Replaced; earlier attempts are in collected/{report.lab}/attempts", report.replaced),
        ("Not in this download; their earlier work is kept", report.kept),
        ("Missing", report.missing),
    ):
        print_list(console, title, list(map(who, students)))
    shared = [f"{who(student)}: with {who(holder)}" for student, holder in report.shared.items()]
    print_list(console, "Shared, and filed under a partner", shared)
    inferred = [f"{name}: {who(student)}" for name, student in report.inferred]
    print_list(console, "Matched by a part of the name", inferred)
    refused = [f"{who(student)}: {why}" for student, why in report.refused.items()]
    print_list(console, "Refused", refused, "bold red")
    unmatched = [f"{name}: {why}" for name, why in report.unmatched]
    print_list(console, "Unmatched files, not collected", unmatched, "bold red")

    asked: dict[str, list[str]] = defaultdict(list)
    for student, question in report.questions:
        asked[question].append(student)
    questions = [
        f"{len(students)} students: {question}"
        if len(students) > 1
        else f"{who(students[0])}: {question}".removeprefix(": ")
        for question, students in asked.items()
    ]
    print_list(console, "For you to settle", questions, "bold yellow")
    for note in report.notes:
        say(console, note)


def report_roster(roster: Roster | None, ids: Mapping[str, str], report: CollectReport) -> None:
    """`ids` lead from the roster's ids to those under which the work is filed."""
    report.names = {ids[student.id]: student.name for student in roster.students} if roster else {}
    if changed := [(written, used) for written, used in ids.items() if written != used]:
        report.notes.append(
            f"{len(changed)} ids keep the form that they have in the files or had before, such as "
            f"{changed[0][1]} for the roster's {changed[0][0]}."
        )
    if roster is None:
        report.notes.append(
            "With no roster, ids come from file names, and who is missing is unknown."
        )
    elif roster.table.guessed_encoding:
        accented = [student.name for student in roster.students if not student.name.isascii()]
        accented.sort(key=max, reverse=True)  # the most unusual letters first
        report.notes.append(
            f"The roster is not Unicode, and was read as {roster.table.guessed_encoding}. "
            f"If names look wrong ({', '.join(accented[:3]) or 'none has accents'}), save it as "
            "CSV UTF-8 and collect again."
        )


def finish_report(class_list: ClassList, report: CollectReport) -> None:
    owners, filed = class_list.owners, report.filed
    for student, its in sorted(owners.items()):
        if student not in its.holders:
            report.shared[student] = its.holder_for(student)
        elif student not in filed:
            report.kept.append(student)
        if student == its.holders[0] and (why := class_list.why_no_single_submission(its)):
            report.questions.append((student, attention_text(why)))
    report.missing = [student for student in class_list.listed if student not in owners]
    questions = class_list.people.questions()
    here = (class_list.people.of(report.lab, each) for each in [*owners, *report.missing])
    report.questions += (("", each) for each in dict.fromkeys(map(questions.get, here)) if each)
    _ask_with_decisions(class_list, report)

    if class_list.ungrouped and report.missing:
        report.notes.append(
            f"Submissions that do not have their student's name: {len(class_list.ungrouped)}. "
            "The missing may share them, and need attention until you collect again with --groups."
        )


def _ask_with_decisions(class_list: ClassList, report: CollectReport) -> None:
    """Ask now what would otherwise hold students back after grading, or change their total."""
    lab, ledger = class_list.lab, class_list.ledger
    try:
        policy = LatePolicy(class_list.course, lab)
    except CourseError as error:
        report.questions.append(("", str(error)))
        return
    if left := [id_ for id_ in report.left if id_ not in policy.decisions.about[DecisionKind.DROP]]:
        named = (label(id_, class_list.people.of(lab, id_).name) for id_ in left)
        report.questions.append(("", LEFT.format(", ".join(named))))
    replaced = set(report.replaced)
    for holder in [*report.collected, *report.replaced, *report.unchanged]:
        its, timestamp = class_list.team_of(holder), ledger.attempts[holder].timestamp
        asked = (policy.lateness(member, timestamp).question for member in its.members)
        if question := next(filter(None, asked), ""):
            report.questions.append((holder, question))
        elif holder in replaced and policy.has_outdated_row(holder):
            report.questions.append((holder, NO_TIMES[NoTime.ROW_OUTDATED]))

    late = [attempt for attempt in ledger.attempts.values() if attempt.marked_late]
    if late and not (policy.penalises and policy.due):
        report.notes.append(
            f"{late[0].system} marks {len(late)} as late. c.Deadlines sets no penalty for {lab}."
        )
