"""Find prose that an edit of the records, or of a cell's points, has left behind."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from nbformat import NotebookNode

from lsq_grader.authoring.assignment import Assignment, Master
from lsq_grader.authoring.derive import is_generated
from lsq_grader.authoring.notebooks import cells_in, has_points, labels
from lsq_grader.core.course import Course

_HEADING = re.compile(r"^#+ *(?:Exercise|Question)\b[^`\n]{0,8}`(\w+)` *$", re.M)
_NUMBER = r"(\d+(?:\.\d+)?)"
# As in `**3 points.**`, `(3 points)` and `[3 marks]`.
_STATED_POINTS = re.compile(rf"(?:\*\*|[(\[]){_NUMBER} (?:points?|marks?|pts?)[.:]?(?:\*\*|[)\]])")
_POINTS_TABLE = re.compile(r"^\|.*\| *Points *\|\n((?:\|.*\|\n?)+)", re.M)


def prose_faults(assignment: Assignment) -> Iterator[str]:
    for master in assignment.masters:
        yield from _headings_without_records(assignment, master)
        yield from _outdated_points(master.released.cells)


def lost_sections(assignment: Assignment) -> Iterator[str]:
    """Records whose `revisit` is not a heading of its lecture, if the course has that lecture."""
    lectures = assignment.course.root / "course" / "lectures"
    for revisit in dict.fromkeys(exercise.revisit for exercise in assignment.exercises):
        section = re.fullmatch(r"Lecture (\d+): (.+)", revisit)
        if section and (paths := sorted(lectures.glob(f"{section[1]}_*.ipynb"))):
            text = "\n".join(cell["source"] for path in paths for cell in cells_in(path))
            if not re.search(rf"^#+ *{re.escape(section[2])} *$", text, re.M):
                yield f"Feedback sends students to {revisit!r}, but there is no such heading."


def _headings_without_records(assignment: Assignment, master: Master) -> Iterator[str]:
    package = assignment.course.settings.exercises
    code = "\n".join(cell.source for cell in master.solved.cells if cell.cell_type == "code")
    if "lsq_kit" not in code:
        return
    for cell in master.solved.cells:
        for name in _HEADING.findall(cell.source):
            if not re.search(rf"\b{name}\b", code):
                yield f"{name} has a heading, but no record in {package}.{assignment.name}."


def _outdated_points(cells: list[NotebookNode]) -> Iterator[str]:
    """A cell may state the points of the next written answer, of its parts, or of a section."""
    for position, cell in enumerate(cells):
        stated = [] if cell.cell_type == "code" or is_generated(cell) else _stated_points(cell)
        graded = list(filter(has_points, cells[position:]))
        if not stated or not graded or graded[0].cell_type == "code":
            continue
        points = [each.metadata.nbgrader.points for each in graded]
        totals = {round(total, 6) for total in accumulate(points)}
        if totals.isdisjoint([stated[0], round(sum(stated), 6)]):
            yield (
                f"{graded[0].metadata.nbgrader.grade_id} is worth {points[0]:g}, but "
                f"{describe(cell.source)} says {sum(stated):g}."
            )


def _stated_points(cell: NotebookNode) -> list[float]:
    last_section = re.split(r"^#+ ", cell.source, flags=re.M)[-1]
    stated = [float(number) for number in _STATED_POINTS.findall(last_section)]
    if not stated and (table := _POINTS_TABLE.search(last_section)):
        rows = [float(number) for number in re.findall(rf"\| *{_NUMBER} *\|$", table[1], re.M)]
        return [sum(rows)] if rows else []
    return stated


def describe(source: str, kind: str = "the cell") -> str:
    first_line = source.strip().partition("\n")[0]
    return f"{kind} that starts {first_line[:50]!r}"


def teaching_notes(course: Course, lab: str) -> list[Path]:
    paths = (course.root / "teaching" / f"{name}.md" for name in {lab, lab.removeprefix("lab")})
    return [path for path in paths if path.is_file()]


def passages(course: Course, notebook: Path, files: list[Path]) -> Iterator[tuple[str, str]]:
    """Where each is, and its text: the author's Markdown cells, and the lines of these files."""
    for cell in cells_in(notebook):
        if cell.get("cell_type") == "markdown" and not is_generated(cell):
            grading = labels(cell)
            answer = grading.get("solution") and f"The model answer {grading.get('grade_id')}"
            yield answer or describe(cell["source"], "The text"), cell["source"]
    for path in files:
        for number, line in enumerate(path.read_text("utf-8", "replace").splitlines(), start=1):
            yield f"Line {number} of {path.relative_to(course.root)}", line
