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
        (course, "site"),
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
    yield "`lsq status --output`", timed(root, "lsq", "status", "--output", "term.csv")
    yield "`nbgrader autograde`", timed(root, "nbgrader", "autograde", LAB)
