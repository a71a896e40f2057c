"""Who was exported, and who was not."""

from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console

from lsq_grader.core.text import label, print_list, say


@dataclass
class ExportReport:
    """Each student is in exactly one of the groups from `exported` to `missing`."""

    lab: str
    system: str
    grades_file: Path
    feedback_file: Path
    how_to_excuse: str
    names: dict[str, str] = field(default_factory=dict)
    exported: dict[str, float] = field(default_factory=dict)
    held_back: dict[str, str] = field(default_factory=dict)
    excused: list[str] = field(default_factory=list)
    """Already, in the system."""
    to_excuse: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    without_feedback: list[str] = field(default_factory=list)
    """Exported, but with no file in the download that the system could attach feedback to."""
    feedback_waits: str = ""
    """Why there is no feedback yet, if there is none."""
    overwritten: dict[str, float] = field(default_factory=dict)
    """Different grades in the roster, which the upload will replace."""
    waivers: list[str] = field(default_factory=list)
    set_grades: dict[str, str] = field(default_factory=dict)
    extra_credit: list[str] = field(default_factory=list)
    likely_slips: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def needs_instructor(self) -> bool:
        return bool(self.held_back or self.without_feedback or self.feedback_waits)


def print_report(report: ExportReport, console: Console) -> None:
    def who(student: str) -> str:
        return label(student, report.names.get(student, ""))

    counts = [f"{len(report.exported)} exported"] + [
        f"{count} {group.replace('_', ' ')}"
        for group in ("held_back", "excused", "to_excuse", "dropped", "missing")
        if (count := len(getattr(report, group)))
    ]
    say(console, f"{report.lab}, in {report.system} format: {', '.join(counts)}.", "bold")
    held_back = [f"{who(student)}: {why}" for student, why in report.held_back.items()]
    print_list(console, "Held back, with no grade or feedback", held_back, "bold red")
    title = f"{report.system} cannot place their feedback, so send them their page from feedback/"
    print_list(console, title, list(map(who, report.without_feedback)), "bold yellow")
    print_list(console, "Excused, and left so", list(map(who, report.excused)))
    print_list(console, report.how_to_excuse, list(map(who, report.to_excuse)))
    print_list(console, "Dropped, with no grade", list(map(who, report.dropped)))
    print_list(console, "Missing, with no grade", list(map(who, report.missing)))
    print_list(console, "Waived", report.waivers)
    set_grades = [f"{who(student)}: {ruling}" for student, ruling in report.set_grades.items()]
    print_list(console, "Grades that were set", set_grades)
    changes = [
        f"{who(student)}: {old:g} becomes {report.exported[student]:g}"
        for student, old in report.overwritten.items()
    ]
    print_list(console, f"Grades in {report.system} that the upload replaces", changes)
    print_list(console, "Extra credit", report.extra_credit)
    print_list(console, "Entered in Formgrader, and worth a look", report.likely_slips, "yellow")
    if report.feedback_waits:
        say(console, f"Wrote {report.grades_file}, with no comments, and no feedback.zip.")
        advice = "It gives answers away, so export again then, or add --feedback-now."
        say(console, f"{report.feedback_waits} {advice}", "bold yellow")
    else:
        say(console, f"Wrote {report.grades_file} and {report.feedback_file}.")
    for note in report.notes:
        say(console, note)
