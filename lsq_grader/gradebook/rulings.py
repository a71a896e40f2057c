"""What the instructor's decisions about points do to a standing."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from nbgrader import api

from lsq_grader.core.reasons import Attention, Cause
from lsq_grader.core.standing import Mark, Standing, Status
from lsq_grader.core.students import words
from lsq_grader.gradebook.decisions import Decision, DecisionKind, Decisions

Cell = tuple[str, str]  # notebook and grade id


class MarkRulings:
    """The rows that name an exercise. Until an assignment is first graded, it has none."""

    def __init__(self, decisions: Decisions, assignment: api.Assignment | None) -> None:
        self._waived: dict[Cell, Decision] = {}
        self._points: dict[str, dict[Cell, tuple[float, Decision]]] = defaultdict(dict)
        if assignment is None:
            return
        for row in decisions.waivers:
            cell = _find_exercise(row, row.value, assignment)
            self._waived[cell.notebook.name, cell.name] = row
        for student, row in decisions.points:
            exercise, colon, written = row.value.rpartition(":")
            if not colon:
                raise row.error(f"{row.value!r} names no exercise. Write it as r_squared: 2")
            cell = _find_exercise(row, exercise, assignment)
            points = row.points(written.strip(), cell.max_score)
            key = cell.notebook.name, cell.name
            earlier, _ = self._points[student].setdefault(key, (points, row))
            if earlier != points:
                raise row.error(f"another row gives {student} {earlier:g} for {exercise}. Keep one")

    def waive(self, standing: Standing) -> None:
        for (notebook, name), row in self._waived.items():
            if mark := standing.marks.get(notebook, {}).get(name):
                points = max(mark.points or 0, mark.max_points)  # extra credit stays
                standing.marks[notebook][name] = replace(mark, points=points, waived=True)
                text = f"{_title(name)} is waived: everybody has full points for it"
                standing.waivers.append(row.explain(text))

    def set_points(self, standing: Standing, tied: Mapping[str, Mapping[str, str]]) -> None:
        """For the answer that a row is `tied` to, and for no later one."""
        for (notebook, name), (points, row) in self._points[standing.student].items():
            mark = standing.marks.get(notebook, {}).get(name)
            if not (mark and standing.result):
                no_work = Attention(cause=Cause.POINTS_WITHOUT_WORK, subject=row.place)
                standing.attention = standing.attention or no_work
            elif not mark.waived:
                now, cell = standing.result.answers, f"{notebook}/{name}"
                if tied.get(row.key, now).get(cell) != now.get(cell):
                    standing.attention = Attention(cause=Cause.POINTS_OUTDATED, subject=row.place)
                    continue
                standing.marks[notebook][name] = Mark(mark.score, points, replaced=mark)
                text = f"The instructor set {mark.score.name} to {points:g} of {mark.max_points:g}"
                standing.rulings.append(row.explain(text))


def _find_exercise(decision: Decision, written: str, assignment: api.Assignment) -> api.BaseCell:
    cells = [
        cell for each in assignment.notebooks for cell in [*each.grade_cells, *each.task_cells]
    ]
    found = [cell for cell in cells if words(written) in _spellings(cell.notebook.name, cell.name)]
    if len(found) > 1:
        choices = " or ".join(f"{cell.notebook.name}/{_title(cell.name)}" for cell in found)
        raise decision.error(f"{written!r} could be {choices}. Write one of those")
    if not found:
        choices = ", ".join(sorted({_title(cell.name) for cell in cells}))
        raise decision.error(
            f"{assignment.name} has no exercise {written!r}. Choose from: {choices}"
        )
    return found[0]


def _spellings(notebook: str, grade_id: str) -> list[tuple[str, ...]]:
    return [words(each) for each in (grade_id, _title(grade_id), f"{notebook}/{_title(grade_id)}")]


def _title(grade_id: str) -> str:
    """As feedback shows it: a lab's exercise has its points in the cell that checks it."""
    return grade_id.removesuffix("-check")


def rule(standing: Standing, decisions: Decisions) -> None:
    """The decisions about this student's whole grade. They come last, and outrank all else."""
    student, about = standing.student, decisions.about
    if row := about[DecisionKind.DROP].get(student):
        _settle(standing, Status.DROPPED, row.explain("Dropped from the course"))
    elif row := about[DecisionKind.EXCUSE].get(student):
        _settle(standing, Status.EXCUSED, row.explain("Excused from this assignment"))
    # Until the assignment is first graded, its maximum is unknown.
    elif (row := about[DecisionKind.GRADE].get(student)) and standing.max_score:
        standing.set_score = row.points(row.value, standing.max_score)
        text = f"The instructor set the grade to {standing.set_score:g} of {standing.max_score:g}"
        _settle(standing, Status.GRADED, row.explain(text))


def _settle(standing: Standing, status: Status, ruling: str) -> None:
    standing.status, standing.attention = status, None
    standing.late_fraction, standing.lateness = 0.0, ""
    standing.rulings = [ruling]
    if standing.result is None:
        standing.marks, standing.comments = {}, {}  # they are for other files than today's
