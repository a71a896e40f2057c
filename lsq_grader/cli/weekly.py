"""The commands of the weekly round: `lsq collect`, `grade`, `mark`, `export` and `status`."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from lsq_grader.cli.common import Lab, Roster, console, this_course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.machine import usable_cores
from lsq_grader.core.text import say


def collect(
    lab: Lab,
    download: Annotated[Path, typer.Argument(help="The zip from your LMS, or a folder.")],
    roster: Roster = None,
    groups: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Who hands in together: a table with a column of groups."
        ),
    ] = None,
) -> None:
    """Sort a download into submitted/STUDENT/LAB/."""
    from lsq_grader.transfer.collect import collect, print_report

    course = this_course()
    with course.lock():
        report = collect(course, course.find_lab(lab), download, roster, groups)
    print_report(report, console)
    raise typer.Exit(int(report.needs_instructor))


def grade(
    lab: Lab,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Run N at once. One per core if left out."),
    ] = None,
) -> None:
    """Grade what has changed, and write the feedback and a class report."""
    from lsq_grader.sandbox.launcher import Launcher

    course = this_course()
    name = course.find_lab(lab)
    with Launcher(course) as launcher:
        # Imported only now, while the launcher's process warms up on another core.
        from lsq_grader.grading.summary import print_summary, progress_bar
        from lsq_grader.grading.whole_class import grade_class

        with progress_bar(console) as progress:
            run = grade_class(launcher, name, jobs or usable_cores(), progress=progress)
    print_summary(run, console)
    console.print(f"The class report: {run.report}", soft_wrap=True)
    raise typer.Exit(int(any(each.attention for each in run.standings.values())))


def mark(
    lab: Lab,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="[FILE]...", help="With --import.")
    ] = None,
    take_back: Annotated[
        bool, typer.Option("--import", help="Take back the marks that packets saved in each FILE.")
    ] = False,
    packets: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Deal the unmarked answers into N offline pages."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where to write the packets.")
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", help="Also deal what is out in earlier packets.")
    ] = False,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, metavar="N", help="The page's port.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Mark the written answers, and the exercises that the grader left for a person."""
    if take_back != bool(files):
        raise CourseError(f"To take marks back, run `lsq mark {lab} --import FILE...`.")
    if bool(packets) != bool(output) or (again and not packets) or (packets and take_back):
        raise CourseError(f"To make packets, run `lsq mark {lab} --packets N --output DIR`.")

    from lsq_grader.marking.desk import Desk, finish
    from lsq_grader.marking.packets import import_marks, write_packets
    from lsq_grader.marking.server import serve

    def announce(address: str) -> None:
        say(console, f"Mark at {address}", "bold")
        say(
            console, "Each mark is stored as you move on. Press Ctrl-C here when you have finished."
        )
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    course = this_course()
    desk = Desk(course, course.find_lab(lab))
    if files:
        all_taken = import_marks(desk, files, console)
        finish(desk, console)
        raise typer.Exit(int(not all_taken))
    if packets and output:
        for path, answers in write_packets(desk, packets, output, again=again).items():
            say(console, f"{path}: {answers} to mark.")
        say(console, "A packet holds students' work and the model answers, so send it privately.")
        say(console, f"Take the marks back with `lsq mark {lab} --import FILE...`.")
    else:
        serve(desk, port, announce)
        finish(desk, console)


def export(
    lab: Lab,
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the two files.")],
    roster: Roster = None,
    column: Annotated[
        str | None, typer.Option(help="The title or id of the assignment in the LMS's gradebook.")
    ] = None,
    feedback_now: Annotated[
        bool,
        typer.Option("--feedback-now", help="Write feedback although somebody is not yet due."),
    ] = False,
) -> None:
    """Write grades.csv and feedback.zip, ready to upload."""
    from lsq_grader.transfer.export import export, print_report

    course = this_course()
    with course.lock():
        name = course.find_lab(lab)
        report = export(course, name, roster, output, column, feedback_now=feedback_now)
    print_report(report, console)
    raise typer.Exit(int(report.needs_instructor))


def status(
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write each student's grades and total there, as CSV."),
    ] = None,
) -> None:
    """Show where every assignment stands, and what to run next."""
    from concurrent.futures import ProcessPoolExecutor

    from lsq_grader.reports.term.overview import read_overview
    from lsq_grader.reports.term.progress import describe_confinement, print_progress
    from lsq_grader.reports.term.totals import write_totals

    course = this_course()
    with ProcessPoolExecutor(usable_cores()) as processes:
        overview = read_overview(course, processes.map)
    students = write_totals(course, overview, output) if output else 0
    needs_instructor = print_progress(overview, console)
    say(console, describe_confinement(course))
    if output:
        say(console, f"Wrote {output}, with {students} students.")
    raise typer.Exit(int(needs_instructor))
