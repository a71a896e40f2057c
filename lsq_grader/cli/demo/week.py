"""Collect, grade, mark and export one lab for a simulated class."""

import re
import shlex
import shutil
import zipfile
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from rich.console import Console

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.schemes import read_schemes
from lsq_grader.cli.demo.marker import mark_all, with_varied_answers
from lsq_grader.cli.demo.students import SimulatedStudent, simulated_class
from lsq_grader.core.files import write_atomically
from lsq_grader.core.students import split_name
from lsq_grader.core.tables import write_table
from lsq_grader.core.text import say
from lsq_grader.grading.summary import print_summary, progress_bar
from lsq_grader.grading.whole_class import grade_class
from lsq_grader.release.new_course import init_course
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.transfer import collect, export

LAB = "lab01"
LEFT_TO_MARK = slice(12, 17)
# Marks a folder as made by the demo, which is the only kind that it will replace.
MARKER = ".lsq-demo"


def run_demo(root: Path, jobs: int, console: Console) -> None:
    if _is_untouched_demo(root):
        shutil.rmtree(root)
    console.print(f"Making a course folder in {root}, with a simulated class.")
    course = init_course(root, only=LAB)
    lab = course.find_lab(LAB)
    (master,) = Assignment(course, lab).masters
    students, schemes = simulated_class(master), read_schemes(course, lab)
    for student in students:
        for name, content in student.files.items():
            student.files[name] = with_varied_answers(content, schemes, seed=student.id)
    points = master.points
    download, roster = write_canvas_download(course.root / "download", lab, points, students)

    console.rule(f"lsq collect {LAB} {download.name} --roster {roster.name}")
    collect.print_report(collect.collect(course, lab, download, roster), console)

    console.rule(f"lsq grade {LAB}")
    with Launcher(course, trusted=True) as launcher, progress_bar(console) as progress:
        run = grade_class(launcher, lab, jobs, progress=progress)
    print_summary(run, console)

    console.rule("Marking")
    left = {student.id for student in students[LEFT_TO_MARK]}
    mark_all(course, lab, but=left)
    console.print(f"A simulated marker has left you the answers of {len(left)} students.")

    console.rule(f"lsq export {LAB} --output upload")
    export.print_report(export.export(course, lab, None, course.root / "upload"), console)

    console.rule("Open these in a browser")
    page = course.feedback(lab, students[0].id) / f"{master.name}.html"
    console.print(f"The class report:     {run.report}", soft_wrap=True)
    console.print(f"A student's feedback: {page}", soft_wrap=True)
    try_it = f"cd {shlex.quote(str(root))} && lsq mark {LAB}"
    console.print(f"To try the marking page: {try_it}", soft_wrap=True)
    if why := launcher.unconfined:
        say(console, f"The demo ran unconfined, which `lsq grade` will refuse: {why}.", "yellow")
    (root / MARKER).touch()


def _is_untouched_demo(root: Path) -> bool:
    """An earlier demo that nobody has worked in since: replacing it loses nothing."""
    if not (root / MARKER).is_file():
        return False
    finished = (root / MARKER).stat().st_mtime_ns
    return all(path.lstat().st_mtime_ns <= finished for path in root.rglob("*"))


def write_canvas_download(
    folder: Path, lab: str, max_points: float, students: Sequence[SimulatedStudent]
) -> tuple[Path, Path]:
    """Write the submissions and the gradebook export, and return their paths."""
    download, roster = folder / "submissions.zip", folder / "canvas-gradebook.csv"
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", f"{lab} (70112)"]
    rows = [
        [*header, "Current Score"],
        ["    Points Possible", "", "", "", "", f"{max_points:.2f}", "(read only)"],
    ]
    attachments = count(990_001)
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(download, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in students:
            sortable = ", ".join(filter(None, reversed(split_name(student.name))))
            identity = [sortable, student.id, student.id.zfill(8), f"sim{student.id}"]
            rows.append([*identity, "Section 01", "", ""])
            prefix = re.sub(r"\W", "", sortable.lower())
            for name, content in student.files.items():
                archive.writestr(f"{prefix}_{student.id}_{next(attachments)}_{name}", content)
    write_atomically(roster, write_table(rows))
    return download, roster
