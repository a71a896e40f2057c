"""Run a lab's cells, and then score its functions against their records."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from textwrap import indent

from lsq_grader.authoring.derive import check_id
from lsq_grader.authoring.records import Exercise
from lsq_grader.core.graded_cells import Role
from lsq_grader.core.reasons import Referral, ReferralKind
from lsq_grader.core.results import Score
from lsq_grader.grading.score.exercises import ExerciseScorer
from lsq_grader.grading.score.other_order import (
    PASSED_FOR_STUDENT,
    depends_on_order,
    has_another_name,
    saved_check_passed,
)
from lsq_grader.grading.score.points import adopt_findings
from lsq_grader.grading.score.referrals import Referrals
from lsq_grader.grading.score.run import Baseline, NotebookRun, as_released, origin_of, parts_to_run
from lsq_grader.grading.score.stand_ins import StandIns
from lsq_grader.sandbox.replies import Stopped
from lsq_grader.sandbox.session import CellRun, Session

HURRIED_SECONDS = 2  # for a cell that decides no points


def run_lab(
    session: Session, exercises: Sequence[Exercise], run: NotebookRun, baseline: Baseline
) -> dict[str, Score]:
    """Fill in `run.cells`, and return each exercise's score by its grade id."""
    check_ids = {check_id(exercise.name): exercise for exercise in exercises}
    checks: dict[str, CellRun] = {}
    has_stopped = False
    for part in parts_to_run(run.rebuilt):
        source, seconds = as_released(part), baseline.cell_seconds
        is_check = part.grade_id in check_ids
        # A self-check only adds detail to the feedback, and its examples are tiny. A provided cell
        # earns no points, and after a stop it probably calls the same endless loop.
        if is_check or (has_stopped and part.role is Role.PROVIDED):
            seconds = min(seconds, HURRIED_SECONDS)
        if is_check and _is_likely_to_hang(check_ids[part.grade_id], checks):
            source = indent(source, "# ")  # which still notes the names that it would have seen
        run.cells[part] = session.run_cell(source, seconds, origin=origin_of(part))
        has_stopped |= run.cells[part].stop is not None
        if is_check:
            checks[part.grade_id] = run.cells[part]

    # A self-check saw only the definition above it, which need not be the one that counts.
    findings = {
        grade_id: check.findings
        for grade_id, check in checks.items()
        if check.findings and _is_defined_once(session, check_ids[grade_id])
    }
    # Hidden inputs are sent only now, when everything that feedback shows has been taken.
    with Session(session.launcher, {}, session.launcher.limits.total_seconds) as solutions:
        stand_ins = StandIns(solutions, exercises, baseline.stand_in_results)
        scorer = ExerciseScorer(session, exercises, stand_ins)
        scores = {check_id(score.name): score for score in scorer.score_all()}
    referrals, names = Referrals(run, baseline), [exercise.name for exercise in exercises]
    for grade_id, score in scores.items():
        if score.has_full_marks:
            continue
        check = checks[grade_id]
        if check.error and not check.stop:
            score.detail = check.error.evalue
        referral = referrals.for_exercise(score, scorer.incidents[score.name])
        if referral := referral or _worked_for_student(score, grade_id, run, names):
            score.refer(referral)
        adopt_findings(score, check_ids[grade_id], findings.get(grade_id, []))
    return scores


def _worked_for_student(
    score: Score, grade_id: str, run: NotebookRun, exercises: list[str]
) -> Referral | None:
    if has_another_name(score.name, run.rebuilt.parts):
        return Referral(kind=ReferralKind.OTHER_NAME)
    part = next(part for part in run.cells if part.grade_id == grade_id)
    check = run.cells[part]
    fails_here = not score.attempted or (check.error is not None and not check.stop)
    if fails_here and saved_check_passed(part):
        return PASSED_FOR_STUDENT
    return depends_on_order(part, list(run.cells), exercises)


def _is_likely_to_hang(exercise: Exercise, checks: Mapping[str, CellRun]) -> bool:
    stopped = {grade_id for grade_id, check in checks.items() if check.stop}
    return len(stopped) > 1 or any(check_id(each.__name__) in stopped for each in exercise.uses)


def _is_defined_once(session: Session, exercise: Exercise) -> bool:
    with suppress(Stopped):
        return session.count_definitions(exercise.name) == 1
    return False
