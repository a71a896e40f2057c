"""What do `check` and the grader make of some answers? `python -m tools.diagnoses FILE`

Run it in a course folder, on answers that you trust: they run unconfined. FILE holds Python, with
a heading line above each answer:

    ### lab01 fit_line: the slope is returned first
    def fit_line(x, y):
        ...

The heading gives the lab (or the start of its name), the exercise and the true cause. The cause of
a right answer is `right`. The lines below it are the student's cell, with any helpers. It runs
beside the lab's own data and the solutions to the other exercises.

The tool counts the answers for which `check` names a cause. Whether that is the true cause is for
a reader to judge.
"""

import argparse
import io
import linecache
import os
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from textwrap import indent
from typing import Any

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.records import Exercise, Function
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.reasons import Failure, FailureKind
from lsq_grader.grading.score.points import score_outcomes
from lsq_kit.calling import Outcome, call
from lsq_kit.examples import FILE_NAME
from lsq_kit.guard import TooLong, within
from lsq_kit.selfcheck import CheckFailed, check

HEADING = re.compile(r"^### *(\w+) +(\w+) *: *(.*)\n", re.M)


@dataclass(frozen=True)
class Answer:
    lab: str
    exercise: str
    cause: str
    source: str


def read_answers(path: Path) -> list[Answer]:
    _, *fields = HEADING.split(path.read_text(encoding="utf-8-sig"))
    if not fields:
        raise CourseError(f"{path} has no heading such as `### lab01 fit_line: the cause`.")
    return [Answer(*fields[start : start + 4]) for start in range(0, len(fields), 4)]


def run_cell(source: str, notebook: dict[str, Any]) -> None:
    """As Jupyter does, which keeps the text of each cell."""
    name = f"cell-{len(linecache.cache)}"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    with redirect_stdout(io.StringIO()):
        exec(compile(source, name, "exec"), notebook)


@cache
def solved_lab(root: Path, prefix: str) -> tuple[Assignment, dict[str, Any], dict[str, Any]]:
    """The lab, its notebook once it has run, and a copy of that notebook's names."""
    course = Course.open(root)
    assignment = Assignment(course, course.find_lab(prefix))
    notebook: dict[str, Any] = {"__name__": "notebook"}
    skipped = {"check": lambda _: None, "ready": lambda *_: True, "show": _close_figures}
    for cell in assignment.masters[0].solved.cells:
        if cell.cell_type == "code":
            run_cell(cell.source, notebook)
            notebook |= skipped
    return assignment, notebook, dict(notebook)


def _close_figures(_: str) -> None:
    sys.modules["matplotlib.pyplot"].close("all")


def points(exercise: Exercise, function: Function, seconds: float) -> float:
    outcomes: list[Outcome | Failure] = []
    for example in exercise.examples:
        try:
            with redirect_stdout(io.StringIO()):
                work = partial(call, function, example.inputs, exercise.off_limits)
                outcomes.append(within(seconds, work))
        except TooLong:
            break
    untried = [Failure(kind=FailureKind.NOT_TRIED)] * (len(exercise.examples) - len(outcomes))
    return score_outcomes(exercise, outcomes + untried).points or 0


def examine(root: Path, answer: Answer, brief: bool) -> tuple[str, float, float]:
    """Print the report on one answer. Return its verdict, its share and the check's seconds."""
    assignment, notebook, solved = solved_lab(root, answer.lab)
    exercise = next((each for each in assignment.exercises if each.name == answer.exercise), None)
    if exercise is None:
        raise CourseError(f"{assignment.name} has no exercise {answer.exercise}.")
    Path(FILE_NAME).write_bytes(assignment.files[FILE_NAME])
    notebook.clear()
    notebook.update(solved)
    try:
        run_cell(answer.source, notebook)
    except Exception as error:
        print(f"### {answer.lab} {exercise.name}: its cell does not run: {error!r}\n")
        return "does not run", 0, 0
    function, start = notebook[exercise.name], time.process_time()
    try:
        with redirect_stdout(io.StringIO()) as printed:
            check(function)
        said = printed.getvalue().splitlines()[-1]
        verdict = "passes" if said.startswith("✓") else "not attempted"
    except CheckFailed as failure:
        verdict = "named" if failure.findings else "not named"
        said = "\n".join(str(failure).split("\n\n")[: 2 if brief else None])
    seconds = time.process_time() - start
    earned = points(exercise, function, assignment.course.limits.case_seconds)
    print(f"### {answer.lab} {exercise.name}: {answer.cause}")
    print(f"    {verdict}; {earned:g} of {exercise.points:g} points; {seconds:.2f} s")
    print(indent(said, "    "), end="\n\n", flush=True)
    return verdict, earned / exercise.points, seconds


def main() -> None:
    os.environ.setdefault("MPLBACKEND", "agg")
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--brief", action="store_true", help="leave out inputs and results")
    options = parser.parse_args()
    root, answers = Path.cwd(), read_answers(options.file)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        results = [(each, *examine(root, each, options.brief)) for each in answers]
    for kind in ("wrong", "right"):
        rows = [
            row
            for answer, *row in results
            if (answer.cause.strip() == "right") == (kind == "right")
        ]
        if rows:
            verdicts, shares, seconds = zip(*rows, strict=True)
            counts = ", ".join(f"{n} {verdict}" for verdict, n in Counter(verdicts).most_common())
            print(f"{len(rows)} {kind} answers: {counts}.")
            print(f"  {shares.count(0)} earn nothing, and {shares.count(1)} earn full marks.")
            mean = sum(seconds) / len(seconds)
            print(f"  Processor time of `check`: mean {mean:.2f} s, most {max(seconds):.2f} s.")


if __name__ == "__main__":
    try:
        main()
    except (CourseError, OSError, UnicodeError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
