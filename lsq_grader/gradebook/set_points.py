"""The decision `points`: one student's points for one answer, and for no later answer."""

from collections import defaultdict

from nbgrader import api

from lsq_grader.core.reasons import Attention, Cause
from lsq_grader.core.standing import Mark, Standing
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.decisions import Decision, find_exercise


class SetPoints:
    def __init__(self, policy: LatePolicy, assignment: api.Assignment | None) -> None:
        self.tied = policy.class_list.ledger.tied
        self.rows: dict[str, dict[tuple[str, str], tuple[float, Decision]]] = defaultdict(dict)
        for student, row in policy.decisions.points if assignment else ():
            exercise, colon, written = row.value.rpartition(":")
            if not colon:
                raise row.error(f"{row.value!r} names no exercise. Write it as r_squared: 2")
            cell = find_exercise(row, exercise, assignment)
            points = row.points(written.strip(), cell.max_score)
            key = cell.notebook.name, cell.name
            earlier, _ = self.rows[student].setdefault(key, (points, row))
            if earlier != points:
                raise row.error(f"another row gives {student} {earlier:g} for {exercise}. Keep one")

    def apply(self, standing: Standing) -> None:
        for (notebook, name), (points, row) in self.rows[standing.student].items():
            mark = standing.marks.get(notebook, {}).get(name)
            if not (mark and standing.result):
                no_work = Attention(cause=Cause.POINTS_WITHOUT_WORK, subject=row.place)
                standing.attention = standing.attention or no_work
            elif not mark.waived:
                now, cell = standing.result.answers, f"{notebook}/{name}"
                if self.tied.get(row.key, now).get(cell) != now.get(cell):
                    standing.attention = Attention(cause=Cause.POINTS_OUTDATED, subject=row.place)
                    continue
                standing.marks[notebook][name] = Mark(mark.score, points, replaced=mark)
                text = f"The instructor set {mark.score.name} to {points:g} of {mark.max_points:g}"
                standing.rulings.append(row.explain(text))
