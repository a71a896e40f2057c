"""The rule that turns an exercise's outcomes into points and a diagnosis."""

import builtins
from collections.abc import Sequence

import numpy as np

from lsq_grader.authoring.derivations import Derivation
from lsq_grader.authoring.records import Exercise
from lsq_grader.core.files import digest_of
from lsq_grader.core.reasons import Failure, FailureKind, Note, NoteKind
from lsq_grader.core.results import CaseResult, Score
from lsq_grader.core.text import printable
from lsq_grader.core.values import share_of
from lsq_grader.grading.score.credit import share_earned
from lsq_kit.calling import Outcome
from lsq_kit.compare import Example, Fault, find_problem, leaves
from lsq_kit.derivations import Judgement, judge
from lsq_kit.diagnosis.slips import Finding, Slip


def score_outcomes(exercise: Exercise, outcomes: Sequence[Outcome | Failure]) -> Score:
    """Score one outcome per case. A Failure stands for a call that never returned."""
    score = Score(name=exercise.name, max_points=exercise.points, revisit=exercise.revisit)
    returned = [outcome for outcome in outcomes if isinstance(outcome, Outcome)]
    if len(returned) == len(outcomes) and not any(outcome.attempted for outcome in returned):
        return score.model_copy(update={"attempted": False})

    if isinstance(exercise, Derivation) and returned and isinstance(returned[0].value, str):
        return _score_working(score, judge(exercise.problem, printable(returned[0].value)))

    score.cases = [_case_result(*pair) for pair in zip(exercise.examples, outcomes, strict=True)]
    passed = [case.passed for case in score.cases]
    if all(passed):
        score.points = exercise.points
        return score

    if any(outcome.forbidden for outcome in returned):
        score.notes.append(Note(kind=NoteKind.USES_FORBIDDEN))
    elif not exercise.is_question:
        constant = 0, NoteKind.CONSTANT
        share, rule = constant if _constant(outcomes) else share_earned(exercise, outcomes, passed)
        score.points = share_of(exercise.points, share)
        if share or any(passed):
            score.notes.append(Note(kind=rule))

    recognisable = outcomes[: len(exercise.checks.examples)]
    if all(isinstance(outcome, Outcome) for outcome in recognisable):
        findings = exercise.checks.recognise(returned[: len(recognisable)])
        score.diagnosis = " ".join(finding.message for finding in findings)
    if not score.diagnosis:
        score.output_digest = _digest(outcomes)
    return score


def _score_working(score: Score, judgement: Judgement) -> Score:
    score.points = share_of(score.max_points, judgement.share)
    score.attempted = bool(judgement.lines)
    if score.attempted and not score.has_full_marks:
        wrong = judgement.first_wrong
        score.diagnosis = str(wrong.fault) if wrong else judgement.still_to_do
        score.lines = wrong.quoted if wrong else []
        failure = Failure(kind=FailureKind.WRONG, subject=judgement.tally)
        score.cases = [CaseResult(name="your working", failure=failure)]
    return score


def adopt_findings(score: Score, exercise: Exercise, findings: Sequence[Finding]) -> None:
    """Give the diagnosis that the self-check gave, which also read the code. No points change."""
    messages = [mistake.message for mistake in exercise.mistakes]
    is_invented = any(each.slip is Slip.KNOWN and each.subject not in messages for each in findings)
    # A wrong helper was replaced for the marking, so the results say more than the self-check.
    blames_a_helper = any(each.slip in (Slip.HELPER, Slip.HELPER_LIST) for each in findings)
    if findings and not is_invented and not blames_a_helper:
        score.diagnosis = " ".join(each.message for each in findings)
        score.lines = [line for each in findings for line in each.lines]
        score.attempted, score.output_digest = True, ""


def _case_result(example: Example, outcome: Outcome | Failure) -> CaseResult:
    if isinstance(outcome, Failure):
        return CaseResult(name=example.name, failure=outcome)
    problem = find_problem(example, outcome)
    if problem is None:
        return CaseResult(name=example.name)
    # Only our own words: any text that the student's code chose could carry a hidden input.
    error = standard_error(problem.error) if problem.fault is Fault.RAISED else problem.error
    failure = Failure(kind=FailureKind.WRONG, fault=problem.fault, error=error)
    return CaseResult(name=example.name, failure=failure)


def standard_error(name: str) -> str:
    """The name of an exception if it is a well-known one, and so not text of the student's."""
    known = name == "LinAlgError" or (name.endswith("Error") and hasattr(builtins, name))
    return name if known else ""


def _rounded(outcome: Outcome) -> list[str]:
    """Each entry of the result to five digits, so that rounding errors compare equal."""
    entries = (entry for leaf in leaves(outcome.value) for entry in np.ravel(leaf)[:200].tolist())
    return [
        f"{round(entry, 9) + 0.0:.5g}" if isinstance(entry, int | float) else str(entry)
        for entry in entries
    ]


def _constant(outcomes: Sequence[Outcome | Failure]) -> bool:
    """Does it always return the same result, or one number in whatever shape is asked for?"""
    if any(isinstance(each, Failure) or each.error for each in outcomes):
        return False
    results = {tuple(_rounded(each)) for each in outcomes if isinstance(each, Outcome)}
    return len(results) <= 1 or len({entry for result in results for entry in result}) <= 1


def _digest(outcomes: Sequence[Outcome | Failure]) -> str:
    described = [
        each if isinstance(each, Failure) else (each.error, _rounded(each)) for each in outcomes
    ]
    return digest_of(described)
