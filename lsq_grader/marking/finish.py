"""After marking: bring the pages up to date, and say what is left."""

from rich.console import Console

from lsq_grader.core.errors import CourseError
from lsq_grader.core.text import print_list, say
from lsq_grader.marking.desk import Desk
from lsq_grader.marking.packets import Imported
from lsq_grader.marking.saving import SaveStatus
from lsq_grader.reports.refresh import refresh_from_marks


def print_imported(imported: Imported, console: Console) -> None:
    stored, known = imported.counts[SaveStatus.STORED], imported.counts[SaveStatus.KNOWN]
    say(console, f"Marks stored: {stored}. Already there: {known}.", "bold")
    title = "Conflicts, which you can settle on the marking page"
    print_list(console, title, imported.conflicts, "bold red")
    print_list(console, "Refused", imported.refusals, "bold red")


def finish(desk: Desk, console: Console) -> None:
    course, lab = desk.course, desk.lab
    for each in desk.progress():
        say(console, f"{each['title']}: {each['marked']} of {each['total']} marked.")
    try:
        with course.lock():
            refresh_from_marks(course, lab)
    except CourseError as error:
        say(console, f"The marks are stored, but the feedback was not rewritten. {error}")
    else:
        say(
            console, f"The feedback is up to date, and so is the class report: {course.report(lab)}"
        )
