"""The decision `points`: one student's points for one answer, and for no later answer."""

from collections import defaultdict

from nbgrader import api
from pydantic import TypeAdapter

from lsq_grader.core.course import Course
from lsq_grader.core.files import digest_of, write_atomically
from lsq_grader.core.reasons import Attention, Cause
from lsq_grader.core.standing import Mark, Standing
from lsq_grader.core.students import words
from lsq_grader.gradebook.database import read_gradebook, read_results
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.decisions import Decision, find_exercise
from lsq_grader.gradebook.ledger import collected_folder

FILE = "points.json"
_DIGESTS = TypeAdapter(dict[str, str])


class SetPoints:
    def __init__(self, policy: LatePolicy, assignment: api.Assignment | None) -> None:
        self.path = collected_folder(policy.class_list.course, policy.class_list.lab) / FILE
        # For each row, the answer that had been graded when it was written.
        self.answers = _DIGESTS.validate_json(self.path.read_bytes()) if self.path.exists() else {}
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
                answer = standing.result.notebooks[notebook].answers.get(name, "")
                if self.answers.get(_key(row), answer) != answer:
                    standing.attention = Attention(cause=Cause.POINTS_OUTDATED, subject=row.place)
                    continue
                standing.marks[notebook][name] = Mark(mark.score, points, replaced=mark)
                text = f"The instructor set {mark.score.name} to {points:g} of {mark.max_points:g}"
                standing.rulings.append(row.explain(text))


def remember_answers(course: Course, lab: str) -> None:
    """Call this before new results are stored."""
    policy = LatePolicy(course, lab)
    with read_gradebook(course) as database:
        decided = SetPoints(policy, database.query(api.Assignment).filter_by(name=lab).one())
        for student, rows in decided.rows.items():
            holder = policy.class_list.team_of(student).holder_for(student)
            for _, result in read_results(database, lab, holder):
                for (notebook, name), (_, row) in rows.items():
                    if graded := result.notebooks.get(notebook):
                        decided.answers.setdefault(_key(row), graded.answers.get(name, ""))
    if decided.answers:
        write_atomically(decided.path, _DIGESTS.dump_json(decided.answers))


def _key(row: Decision) -> str:
    """What a spreadsheet does to the row on saving it does not make it a new one."""
    return digest_of(*map(words, (row.student, row.value, row.reason)))
