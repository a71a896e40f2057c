"""Time `lsq status` on a simulated term. Run it with an empty folder: the term is made there.

One solved notebook of each assignment is graded, and its rows are copied for the rest of the class.
"""

import argparse
import compileall
import os
import shutil
import sqlite3
import statistics
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import lsq_grader
import lsq_kit
from lsq_grader.authoring.assignment import Assignment, notebook_bytes
from lsq_grader.cli.demo.students import solve
from lsq_grader.core.course import Course
from lsq_grader.gradebook.ledger import Ledger, collected_folder
from lsq_grader.grading.whole_class import grade_class
from lsq_grader.release.new_course import init_course
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.transfer.collect import collect
from lsq_grader.transfer.export import export

FIRST = "s0000"
ROUNDS = 3
# For each table, the columns that get the new student's id, or have it added.
COPIED = {
    "submitted_assignment": ("id", "student_id"),
    "submitted_notebook": ("id", "assignment_id"),
    "grade": ("id", "notebook_id"),
    "comment": ("id", "notebook_id"),
    "lsq_result": ("student",),
}


def make_term(folder: Path, size: int) -> None:
    course = init_course(folder / "course")
    students = [f"s{number:04}" for number in range(size)]
    roster = folder / "roster.csv"
    roster.write_text("id,name\n" + "".join(f"{each},Simulated {each}\n" for each in students))
    for lab in course.labs():
        (folder / lab).mkdir()
        notebook = notebook_bytes(solve(Assignment(course, lab).masters[0]))
        (folder / lab / f"{FIRST}.ipynb").write_bytes(notebook)
        collect(course, lab, folder / lab, roster)
        with Launcher(course) as launcher:
            grade_class(launcher, lab, jobs=1)
        export(course, lab, None, folder / "upload")
        ledger = Ledger.load(course, lab)
        for student in students[1:]:
            shutil.copytree(course.submitted(lab, FIRST), course.submitted(lab, student))
            ledger.attempts[student] = ledger.attempts[FIRST].model_copy(
                update={"senders": [student]}
            )
        ledger.save(collected_folder(course, lab))
    _copy_rows(course, students[1:])

    due = dict.fromkeys((lab.partition("_")[0] for lab in course.labs()), "2027-01-22 17:00Z")
    with (course.root / "nbgrader_config.py").open("a") as file:
        file.write(f"c.Deadlines.due = {due}\nc.Deadlines.percent_per_day = 10\n")
    rows = ["assignment,student,decision,value,reason", f",Simulated {FIRST},drop,,Simulated"]
    for lab in due:
        rows.append(f"{lab},*,handed in,2027-01-22T17:00Z,Simulated")
        rows += (f"{lab},{each},handed in,2027-01-23T09:00Z,Simulated" for each in students[::20])
    (course.root / "decisions.csv").write_text("\n".join(rows))


def _copy_rows(course: Course, students: list[str]) -> None:
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database, database:
        database.execute("UPDATE grade SET manual_score = 1 WHERE auto_score IS NULL")
        database.execute("CREATE TEMP TABLE new (name)")
        database.executemany("INSERT INTO new VALUES (?)", zip(students))
        for table, changed in COPIED.items():
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            values = [
                each if each not in changed else "name" if "student" in each else f"name || {each}"
                for each in columns
            ]
            database.execute(f"INSERT INTO {table} SELECT {', '.join(values)} FROM {table}, new")


def processor_seconds(course: Course, *arguments: str) -> float:
    times = []
    for _ in range(ROUNDS):
        before = os.times()
        command = [str(Path(sys.executable).with_name("lsq")), *arguments]
        subprocess.run(command, cwd=course.root, check=True, stdout=subprocess.DEVNULL)
        after = os.times()
        user = after.children_user - before.children_user
        times.append(user + after.children_system - before.children_system)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--students", type=int, default=1000)
    options = parser.parse_args()
    if not (options.folder / "course").exists():
        make_term(options.folder, options.students)
    course = Course.open(options.folder / "course")
    for package in (lsq_grader, lsq_kit):
        compileall.compile_dir(package.__path__[0], quiet=1)  # as installing does
    status = ["status", "--output", str(options.folder.resolve() / "term.csv")]
    print(f"lsq status --output: {processor_seconds(course, *status):.2f} s")


if __name__ == "__main__":
    main()
