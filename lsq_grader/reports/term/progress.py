"""How far each assignment has come, and what to run next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import Enum, auto

from rich import box
from rich.console import Console
from rich.table import Column, Table

from lsq_grader.core.course import Course
from lsq_grader.core.standing import Status
from lsq_grader.core.text import print_list, say
from lsq_grader.reports.term.overview import AssignmentState, BriefStanding, LastExport, Overview
from lsq_grader.sandbox.launcher import confinement, self_test

_COUNTS = ("Collected", "Graded", "Unmarked", "To settle", "Exported")


class Step(Enum):
    """What a student's grade waits for."""

    GRADE = auto()
    MARK = auto()
    SETTLE = auto()
    EXPORT = auto()
    EXPORT_HELD_BACK = auto()
    DONE = auto()
    NOTHING = auto()


_ADVICE = {
    Step.GRADE: "lsq grade {lab}  ({count} to grade)",
    Step.MARK: "lsq mark {lab}  ({count} to mark)",
    Step.EXPORT: "lsq export {lab} --output upload  ({count} to export)",
    Step.SETTLE: "lsq grade {lab}  (it says what to settle for {count})",
    Step.EXPORT_HELD_BACK: "lsq export {lab} --output upload  (it says why it held back {count})",
}


def print_progress(overview: Overview, console: Console) -> bool:
    """Returns whether something is left for the instructor to settle."""
    steps = {state.name: _steps(state) for state in overview.assignments}
    columns = (Column(heading, justify="right") for heading in _COUNTS)
    due_column = Column(f"Due ({overview.deadlines.timezone or 'UTC'})", overflow="fold")
    table = Table("", due_column, *columns, box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    names = _short_names([each.name for each in overview.assignments])
    for state in overview.assignments:
        due = overview.deadlines.show(state.due).rpartition(" ")[0] if state.due else ""
        counts = _counts(state, steps[state.name]) if state.is_collected else []
        table.add_row(names[state.name], due, *map(str, counts))
    console.print(table)
    say(console, "")
    for advice in _next_commands(overview, names, steps):
        say(console, f"Next: {advice}")
    print_list(
        console, "In no total, because source/ no longer has them", overview.deleted, "bold yellow"
    )
    questions = sorted(set(overview.questions.values()))
    print_list(console, "For you to settle, before they have a total", questions, "bold yellow")
    return bool(questions) or any(map(_to_settle, steps.values()))


def describe_confinement(course: Course) -> str:
    if not (why_not := self_test(course)):
        return f"Students' code is confined by {confinement().description}."
    if course.settings.allow_unconfined:
        return f"Students' code runs with all your rights (c.Grader.allow_unconfined): {why_not}."
    return f"Students' code cannot be confined, so `lsq grade` will not run it: {why_not}."


def _counts(state: AssignmentState, steps: Counter[Step]) -> list[int]:
    everybody = [each for each in state.standings.values() if each.status is not Status.DROPPED]
    collected = sum(each.holder in state.holders for each in everybody)
    graded = sum(each.status is Status.GRADED for each in everybody)
    return [collected, graded, steps[Step.MARK], _to_settle(steps), steps[Step.DONE]]


def _to_settle(steps: Counter[Step]) -> int:
    return steps[Step.SETTLE] + steps[Step.EXPORT_HELD_BACK]


def _steps(state: AssignmentState) -> Counter[Step]:
    return Counter(_step(each, state.last_export) for each in state.standings.values())


def _step(standing: BriefStanding, export: LastExport) -> Step:
    student, status = standing.student, standing.status
    if status is Status.NEEDS_ATTENTION and standing.attention:
        return Step.GRADE if standing.attention.needs_grading else Step.SETTLE
    if status is Status.NEEDS_MARKING:
        return Step.MARK
    if status in (Status.MISSING, Status.DROPPED) or student in export.excused_in_lms:
        return Step.NOTHING
    if student in export.scores and export.scores[student] == standing.score:
        return Step.DONE if status is Status.GRADED else Step.NOTHING
    return Step.EXPORT_HELD_BACK if student in export.held_back else Step.EXPORT


def _next_commands(
    overview: Overview, names: dict[str, str], steps_by_lab: dict[str, Counter[Step]]
) -> Iterator[str]:
    """One for each assignment under way or past due. Failing that, the next one to collect."""
    waiting = [each for each in overview.assignments if not each.is_collected]
    to_collect = [each for each in waiting if each.due and each.due < overview.now]
    under_way = False
    for state in (each for each in overview.assignments if each.is_collected):
        steps = steps_by_lab[state.name]
        if step := next(filter(steps.get, _ADVICE), None):
            under_way = True
            yield _ADVICE[step].format(lab=names[state.name], count=steps[step])
        elif state.last_export.feedback_waited:
            yield f"lsq export {names[state.name]} --output upload  (feedback, once nobody is due)"
    if not under_way and not to_collect:
        to_collect = sorted(waiting, key=lambda each: each.due or datetime.max)[:1]
    for state in to_collect:
        yield f"lsq collect {names[state.name]} DOWNLOAD --roster FILE"


def _short_names(labs: Sequence[str]) -> dict[str, str]:
    """`lab01` for `lab01_simple_regression`, where commands would understand that."""
    names = {}
    for lab in labs:
        start = lab.partition("_")[0]
        is_unique = sum(other.lower().startswith(start.lower()) for other in labs) == 1
        names[lab] = start if start and is_unique else lab
    return names
