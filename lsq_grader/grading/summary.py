"""What `lsq grade` shows in the terminal."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table

from lsq_grader.core.results import Result
from lsq_grader.core.standing import Standing, Status
from lsq_grader.core.text import label, print_list, printable
from lsq_grader.core.wording import referral_text, stop_text
from lsq_grader.grading.whole_class import ClassRun

# A larger class is listed in the report only.
MOST_ROWS = 40


@contextmanager
def progress_bar(console: Console) -> Iterator[Callable[[int, int], None]]:
    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    with Progress(*columns, console=console) as bar:
        task = bar.add_task("Grading", visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)


def print_summary(run: ClassRun, console: Console) -> None:
    everyone = run.standings.values()
    if len(everyone) <= MOST_ROWS:
        table = Table("Id", "Name", Column("Score", justify="right"), "Status", box=box.SIMPLE_HEAD)
        for each in everyone:
            score = "" if each.score is None else f"{each.score:g}/{each.max_score:g}"
            name = "" if each.name == each.student else each.name
            table.add_row(printable(each.student), printable(name), score, each.status)
        console.print(table)

    def notes(title: str, about: Callable[[Standing], Iterable[str]]) -> None:
        lines = [f"{label(s.student, s.name)}: {note}" for s in everyone for note in about(s)]
        print_list(console, title, lines)

    def findings(title: str, about: Callable[[Result], Iterable[str]]) -> None:
        notes(title, lambda each: about(each.result) if each.result else [])

    print_list(console, "About the assignment", run.notices)
    findings("Repaired", lambda result: result.repairs)
    findings("Stopped at a limit", _stops)
    findings("Left for the marker", _referrals)
    notes("Changed", lambda each: run.changes.get(each.student, []))
    notes("Late", lambda each: [each.lateness] if each.lateness else [])
    notes("Needs attention", lambda each: [each.cause] if each.attention else [])
    counts = Counter(each.status for each in everyone)
    statuses = ", ".join(f"{status}: {count}" for status, count in sorted(counts.items()))
    console.print(f"\n{statuses.capitalize()}. Run this time: {len(run.graded)}.", soft_wrap=True)
    if counts[Status.NEEDS_MARKING]:
        console.print(f"To mark the written answers, run `lsq mark {run.report.stem}`.")


def _stops(result: Result) -> Iterator[str]:
    for score in result.scores:
        if score.stops and not score.referral:
            yield f"{score.name}: {stop_text(score.stops[0])}."


def _referrals(result: Result) -> Iterator[str]:
    for score in result.scores:
        if score.referral:
            yield f"{score.name}: {referral_text(score.referral)}."
