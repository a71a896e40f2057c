"""The commands that make a course folder or its pages: `lsq demo`, `init`, `site`, `refresh`."""

from pathlib import Path
from typing import Annotated

import typer

from lsq_grader.cli.common import console, this_course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.machine import usable_cores
from lsq_grader.core.text import print_list, say


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("lsq-demo"),
) -> None:
    """Run the whole cycle on a simulated class, in a course folder of its own."""
    from lsq_grader.cli.demo.week import run_demo

    run_demo(folder, usable_cores(), console)


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    last_term: Annotated[
        Path | None,
        typer.Option("--from", metavar="OLD", help="Copy your course in OLD, without students."),
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Update the files in DIR that you have not changed.")
    ] = False,
    units: Annotated[
        str | None, typer.Option(metavar="1,2,4-6", help="Make a course of only these units.")
    ] = None,
) -> None:
    """Make a course folder that is ready to grade in, or update one."""
    from lsq_grader.core.course import Course
    from lsq_grader.release.new_course import init_course, start_term

    if update and last_term:
        raise CourseError("Make the folder with --from first, and then run this with --update.")
    if units is not None and (update or last_term):
        raise CourseError("Only a new course takes --units. With --from or --update it keeps them.")
    if update:
        raise typer.Exit(_update(folder))
    not_released, missing = [], []
    if last_term:
        term = start_term(folder, Course.open(last_term))
        say(console, f"Not copied: {', '.join(term.files_left) or 'nothing'}.")
        print_list(console, "Settings to give again, if you need them", term.settings_left)
        not_released = term.not_released
    elif units is not None:
        missing = _init_some_units(folder, units)
    else:
        init_course(folder)
    print_list(console, "Prerequisites that your students need from elsewhere", missing, "yellow")
    print_list(console, "Not released", not_released, "bold yellow")
    say(console, f"The course is in {folder.resolve()}. Hand out the zips in its handouts/ folder.")
    raise typer.Exit(1 if not_released or missing else 0)


def _init_some_units(folder: Path, text: str) -> list[str]:
    """Return the prerequisites that are missing."""
    from lsq_grader.core.units import read_units
    from lsq_grader.release.materials import shipped_files
    from lsq_grader.release.new_course import init_course
    from lsq_grader.release.tailoring import assignments_left_out, syllabus_units

    files = shipped_files()
    needs = syllabus_units(files)
    units = read_units(text, needs)
    init_course(folder, units=units if len(units) < len(needs) else None)
    for lab, lacking in assignments_left_out(files, units).items():
        say(console, f"Left out the assignment {lab}: it needs {lacking}.")
    pairs = [(unit, other) for unit in units for other in needs[unit] if other not in units]
    return [f"Unit {unit:02} builds on unit {other:02}." for unit, other in pairs]


def _update(folder: Path) -> int:
    from lsq_grader.core.course import Course
    from lsq_grader.release.materials import shipped_files
    from lsq_grader.release.updating import update_course

    done = update_course(Course.open(folder), shipped_files())
    print_list(console, "Updated, added or removed", done.taken)
    left_alone = [f"{name}: {why}" for name, why in done.left_alone.items()]
    print_list(console, "Left alone", left_alone, "bold yellow")
    print_list(console, "Not released", done.not_released, "bold yellow")
    if done.changed_labs:
        say(console, f"These have new handouts: {', '.join(done.changed_labs)}.")
    if left_alone:
        say(console, "To compare with the new versions, `lsq init` another folder.")
    if not (done.taken or done.changed_labs or left_alone):
        say(console, "The course is up to date.")
    return 1 if left_alone or done.not_released else 0


def site(
    output: Annotated[Path, typer.Option(metavar="DIR", help="Where to write it.")] = Path("site"),
) -> None:
    """Build the course as a static web site, with slides."""
    from lsq_grader.site.assets import require_packages

    require_packages()
    from lsq_grader.site.build import build_site

    console.print(f"Open {build_site(this_course(), output)}", soft_wrap=True)


def refresh(
    notebook: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="One in course/.")],
) -> None:
    """Run a lecture, and save its outputs in its notebook."""
    from lsq_grader.site.running import refresh_outputs

    # It runs unconfined and is saved over, which no submission or assignment should be.
    if not notebook.resolve().is_relative_to((this_course().root / "course").resolve()):
        raise CourseError(f"{notebook} is not in course/. Only those notebooks can be refreshed.")
    refresh_outputs(notebook)
    console.print(f"Saved the outputs of {notebook}", soft_wrap=True, markup=False)
