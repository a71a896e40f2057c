"""Run an ordinary nbgrader assignment, and score its test cells."""

import re
from collections.abc import Callable, Mapping
from itertools import dropwhile

from lsq_grader.core.graded_cells import Role
from lsq_grader.core.reasons import Attention, Cause, Failure, FailureKind, NeedsAttention
from lsq_grader.core.results import CaseResult, Score
from lsq_grader.grading.repair.rebuild import Part
from lsq_grader.grading.repair.slots import Slot
from lsq_grader.grading.score.other_order import (
    PASSED_FOR_STUDENT,
    depends_on_order,
    saved_test_passed,
)
from lsq_grader.grading.score.points import standard_error
from lsq_grader.grading.score.referrals import Referrals
from lsq_grader.grading.score.run import Baseline, NotebookRun, as_released, origin_of, parts_to_run
from lsq_grader.sandbox.protocol import Drawing
from lsq_grader.sandbox.session import CellRun, Session


def run_ordinary(
    new_session: Callable[[], Session], run: NotebookRun, baseline: Baseline
) -> dict[str, Score]:
    """Fill in `run.cells`, and return each test's score by its grade id.

    After a hidden test, any output could tell of it. So the cells that follow one get the output
    that feedback shows from a second run, which has only the tests that students received.
    That run is saved if they show nothing, or just what they show in the solved notebook.
    """
    parts = parts_to_run(run.rebuilt)
    from_first_hidden = dropwhile(lambda part: not _has_hidden_part(part), parts)
    shown_later = [part for part in from_first_hidden if not _has_hidden_part(part)]
    drawn_later = {part for part in shown_later if part.role is not Role.TEST}
    with new_session() as session:
        sources = {part: part.cell.source for part in parts}
        _run_cells(session, run, baseline, sources, dict.fromkeys(drawn_later, Drawing.KNOWN))
    referrals = Referrals(run, baseline)
    tests = [part for part in parts if part.role is Role.TEST]
    scores = {
        part.grade_id: score_test(part, run, needs_number=part.slot in baseline.ends_in_number)
        for part in run.rebuilt.parts
        if part.role is Role.TEST
    }
    failed = [test for test in tests if not scores[test.grade_id].has_full_marks]
    # Of these, the second run tells whether it is only the hidden part that fails.
    passed_for_student = [test for test in failed if saved_test_passed(test)]

    shown = dict(run.cells)
    may_tell = any(_may_tell(part, run.cells[part], baseline) for part in shown_later)
    if passed_for_student or may_tell:
        needed = parts[: max(map(parts.index, [*shown_later, *passed_for_student])) + 1]
        hung = [test for test in tests if run.cells[test].stop]  # and would only do so again
        sources = {part: as_released(part) for part in needed if part not in hung}
        second = NotebookRun(run.rebuilt)
        with new_session() as session:
            undrawn = dict.fromkeys(set(parts) - drawn_later, Drawing.NONE)
            _run_cells(session, second, baseline, sources, undrawn)
        shown |= second.cells
    for part in drawn_later:
        run.cells[part].outputs, run.cells[part].drawn = shown[part].outputs, shown[part].drawn
    for test in failed:
        error, score = shown[test].error, scores[test.grade_id]
        if error and score.failures and not _has_hidden_part(test) and not shown[test].stop:
            score.detail = error.evalue
        referral = referrals.for_test(test) or depends_on_order(test, parts)
        if test in passed_for_student and error and not shown[test].stop:
            referral = referral or PASSED_FOR_STUDENT
        if referral:
            score.refer(referral)
    return scores


def _run_cells(
    session: Session,
    run: NotebookRun,
    baseline: Baseline,
    sources: Mapping[Part, str],
    drawing: Mapping[Part, Drawing],
) -> None:
    """No exercise may spoil the notebook's data for the next."""
    exercises = _tests_by_exercise(run.rebuilt.parts)[:-1]
    first_tests, last_tests = {tests[0] for tests in exercises}, {tests[-1] for tests in exercises}
    for part, source in sources.items():
        slot = part.slot
        if slot in first_tests:
            session.copy_data()
        run.cells[part] = session.run_cell(
            source,
            baseline.cell_seconds,
            origin=origin_of(part),
            # The lines that we provide after a stub's `raise` must not earn points on their own.
            whole=_is_stub(part),
            drawing=drawing.get(part, Drawing.ALL),
        )
        if slot and slot in last_tests:
            data = session.restore_data(baseline.data_to_restore.get(slot, []))
            run.unchanged_data[slot] = data.unchanged
            if data.restored:
                run.result.repairs.append(
                    f"Changed by the code that {slot.grade_id} tests, and put back for the later "
                    f"exercises: {', '.join(data.restored)}."
                )


def score_test(test: Part, run: NotebookRun, *, needs_number: bool = False) -> Score:
    """As in nbgrader, a test passes unless its output says otherwise. A skipped one has none."""
    slot, test_run = test.slot, run.cells.get(test, CellRun())
    assert slot
    score = Score(name=slot.grade_id, max_points=slot.max_points)
    if error := test_run.error:
        score.attempted = error.ename != NotImplementedError.__name__
        if test_run.stop:
            failure = Failure(kind=FailureKind.STOPPED, stop=test_run.stop)
        else:
            failure = Failure(
                kind=FailureKind.TEST_RAISED,
                error=standard_error(error.ename),
                stop=_answer_above(test, run).stop,
            )
        score.cases = [CaseResult(name="the test cell", failure=failure)]
    elif test_run.number is None and not test_run.is_false and not needs_number:
        score.points = score.max_points
    elif test_run.number is not None and 0 <= test_run.number <= score.max_points:
        score.points = test_run.number
    else:
        raise NeedsAttention(
            Attention(cause=Cause.TEST_GAVE_NO_SCORE, subject=slot.grade_id, limit=score.max_points)
        )
    return score


def _has_hidden_part(part: Part) -> bool:
    return part.cell.source != as_released(part)


def _may_tell(part: Part, cell: CellRun, baseline: Baseline) -> bool:
    """Could this cell's output tell of a hidden test? Of a test, feedback shows only the error."""
    if part.role is Role.TEST:
        return cell.error is not None
    is_as_solved = cell.outputs == baseline.solved_outputs.get(part.slot)
    return cell.has_undrawn_figures or (bool(cell.outputs) and not is_as_solved)


def _is_stub(part: Part) -> bool:
    if part.slot is None or not part.slot.is_answer:
        return False
    return part.cell.code == part.slot.released.code


def _answer_above(test: Part, run: NotebookRun) -> CellRun:
    above = run.rebuilt.parts[: run.rebuilt.parts.index(test)]
    answers = [part for part in above if part.slot and part.slot.is_answer]
    return run.cells.get(answers[-1], CellRun()) if answers else CellRun()


def _tests_by_exercise(parts: list[Part]) -> list[list[Slot]]:
    """A test starts a new exercise if it follows an answer, or mentions only other answers."""
    slots = [part.slot for part in parts if part.slot]
    exercises: list[list[Slot]] = []
    follows_an_answer = True
    tested: set[Slot] = set()
    for slot in slots:
        if slot.role is Role.CODE_ANSWER:
            follows_an_answer = True
        elif slot.role is Role.TEST:
            words = set(re.findall(r"\w+", slot.graded.source))
            mentioned = {answer for answer in slots if answer.names & words}
            mentions_only_others = bool(tested and mentioned) and tested.isdisjoint(mentioned)
            if follows_an_answer or mentions_only_others:
                exercises.append([])
                follows_an_answer, tested = False, set()
            exercises[-1].append(slot)
            tested |= mentioned
    return exercises
