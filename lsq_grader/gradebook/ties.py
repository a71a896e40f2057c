"""Tie `handed in` rows to attempts and `points` rows to answers, so that no later work gets them.

A row is about the work that was there when a command first met both. The ledger remembers which.
"""

from lsq_grader.gradebook.database import read_gradebook, read_result
from lsq_grader.gradebook.deadlines import LatePolicy
from lsq_grader.gradebook.decisions import DecisionKind
from lsq_grader.gradebook.ledger import collected_folder


def tie_decisions(policy: LatePolicy) -> None:
    """Call this before work or results are replaced. Hold the course's lock."""
    class_list, ledger = policy.class_list, policy.class_list.ledger
    today: dict[str, dict[str, str]] = {}
    for student, row in policy.decisions.about[DecisionKind.HANDED_IN].items():
        attempts = class_list.attempts_meant_by(student)
        today[row.key] = {member: attempt for member, attempt in attempts.items() if attempt}
    for student, row in policy.decisions.points:
        holder = class_list.team_of(student).holder_for(student)
        with read_gradebook(class_list.course) as database:
            result = read_result(database, class_list.lab, holder)
        today[row.key] = result.answers if result else {}
    tied = {key: about for key in today if (about := ledger.tied.get(key, today[key]))}
    if tied != ledger.tied:
        ledger.tied = tied
        ledger.save(collected_folder(class_list.course, class_list.lab))
