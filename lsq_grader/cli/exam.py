"""`lsq exam`."""

from typing import Annotated

from typer import Argument, Option

from lsq_grader.cli.common import console, this_course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.text import say
from lsq_grader.core.units import read_units


def exam(
    name: Annotated[str, Argument(help="Such as midterm.", show_default=False)] = "",
    units: Annotated[str | None, Option(metavar="1,2,4-6", help="What to ask about.")] = None,
    questions: Annotated[int | None, Option(metavar="N", help="Two a unit by default.")] = None,
    pick: Annotated[list[str] | None, Option(metavar="NAME,NAME", help="Ask these.")] = None,
    versions: Annotated[int, Option(metavar="N", help="Different papers to print.")] = 4,
    variants: Annotated[int, Option(metavar="N", help="Of each question, for an LMS.")] = 30,
    replace: Annotated[bool, Option("--replace", help="Set aside an exam of this name.")] = False,
    list_names: Annotated[bool, Option("--list", help="Only show the questions' names.")] = False,
) -> None:
    """Write an exam from the question bank: for Moodle, for Canvas, and as papers with keys."""
    from lsq_grader.authoring.bank import SEED_FILE, load_bank
    from lsq_grader.transfer.exam.drawing import plan_exam
    from lsq_grader.transfer.exam.folder import check_request, write_exam

    course = this_course()
    if not (bank := load_bank(course)):
        raise CourseError("This course has no question bank. `lsq init . --update` adds ours.")
    chosen = [] if units is None else read_units(units, {each.unit for each in bank})
    if list_names:
        for each in bank:
            if not chosen or each.unit in chosen:
                use = "exams only" if each.exam_only else ""
                say(console, f"{each.name:34} {use:11}{each.revisit}")
        return
    check_request(name, versions, variants)
    plan = plan_exam(bank, chosen, " ".join(pick or []).replace(",", " ").split(), questions)
    with course.lock():
        if not (course.root / SEED_FILE).exists():
            note = "so it gets a new one. To draw another folder's exams, copy that file from there"
            say(console, f"This folder has no {SEED_FILE}, {note}.", "bold yellow")
        moved = write_exam(course, name, plan, versions, variants, replace)
    if moved:
        say(console, f"The earlier exam is now in exams/{moved.name}.")
    say(console, f"Wrote exams/{name}. Questions: {plan.count}, for one point each.")
    say(console, f"  To import: moodle.xml or canvas-qti.zip. Variants of each: {variants}.")
    say(console, f"  To print: paper-A.html, with key-A.html. Versions: {versions}.")
