"""Every command, in the order of a week, for classes of several sizes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from lsq_grader.cli.demo.marker import simulated_marks
from lsq_grader.cli.demo.students import SimulatedStudent
from lsq_grader.cli.demo.week import write_canvas_download
from lsq_grader.marking.desk import Desk
from lsq_grader.marking.packets import MarksFile
from lsq_grader.release.new_course import init_course
from tools.benchmark.classes import simulated_notebooks
from tools.benchmark.timing import Timing, timed

LAB = "lab02_multiple_regression"
POINTS = 26
DECISIONS = "assignment,student,decision,value,reason"
REGRADE = "points,sse_loss: 1,Simulated"


def with_a_class(folder: Path, sizes: Sequence[int]) -> None:
    rows: dict[str, list[str]] = defaultdict(list)
    for size in sizes:
        for name, timing in _week(folder / str(size), size):
            rows[name].append(f"{timing.seconds:.1f} s, {timing.megabytes:.0f} MB")
    print(f"{LAB}, for classes of {', '.join(map(str, sizes))}:")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


def without_a_class(folder: Path) -> None:
    course = folder / "course"
    for where, command in [
        (folder, "--help"),
        (folder, "demo"),
        (folder, "init course"),
        (course, "release"),
        (course, "release --check"),
        (course, "release lab09 --solutions"),
        (course, "release lab09 --gradescope"),
        (course, "refresh course/lectures/09_uncertainty.ipynb"),
        (course, "exam small --questions 2 --versions 1 --variants 5"),
        (course, "exam ordinary --questions 20"),
        (course, "exam large --questions 60 --versions 12 --variants 60"),
        (course, "site"),
        (folder, "init part --units 1,2,4-6"),
        (folder, "init next --from course"),
        (folder, "init course --update"),
    ]:
        print(f"| `lsq {command}` | {timed(where, 'lsq', *command.split()).seconds:.1f} s |")


def _week(root: Path, size: int) -> Iterator[tuple[str, Timing]]:
    course = init_course(root, only=LAB)
    students = [
        SimulatedStudent(str(1000 + number), f"Simulated {number}", {f"{LAB}.ipynb": notebook})
        for number, notebook in enumerate(simulated_notebooks(course, LAB, size))
    ]
    download, roster = write_canvas_download(root / "download", LAB, POINTS, students)
    yield "`lsq collect`", timed(root, "lsq", "collect", LAB, download, "--roster", roster)
    yield "`lsq grade`", timed(root, "lsq", "grade", LAB)
    yield "`lsq grade`, with nothing changed", timed(root, "lsq", "grade", LAB)
    packets = ["--packets", 3, "--output", root / "packets"]
    yield "`lsq mark --packets 3`", timed(root, "lsq", "mark", LAB, *packets)
    marks = {"format": 1, "assignment": LAB, "packet": "simulated"}
    file = MarksFile.model_validate(marks | {"decisions": simulated_marks(Desk(course, LAB))})
    (root / "marks.json").write_text(file.model_dump_json(by_alias=True))
    yield "`lsq mark --import`", timed(root, "lsq", "mark", LAB, "--import", "marks.json")
    yield "`lsq export`", timed(root, "lsq", "export", LAB, "--output", "upload")
    (root / "decisions.csv").write_text(f"{DECISIONS}\n{LAB},{students[0].id},{REGRADE}\n")
    yield "`lsq grade`, after a `points` decision", timed(root, "lsq", "grade", LAB)
    yield "`lsq status --output`", timed(root, "lsq", "status", "--output", "term.csv")
    yield "`nbgrader autograde`", timed(root, "nbgrader", "autograde", LAB)
