"""A result, in the form of Gradescope's `results.json`.

Gradescope shows students no total while any test is hidden from them. So work that needs a person
gets a test that only the staff ever see, and its partial score is never shown as a grade.
"""

from typing import Any

from lsq_grader.core.reasons import Attention, Cause
from lsq_grader.core.results import Result, Score
from lsq_grader.core.wording import attention_text, rejection_text
from lsq_grader.reports.feedback.verdict import score_text

Json = dict[str, Any]

NEEDS_A_PERSON = "NEEDS A PERSON"
# Any other cause is for the staff alone, since it may tell of a hidden test.
_FOR_THE_STUDENT = {
    Cause.NO_NOTEBOOK: "No notebook of this assignment was found. Submit the .ipynb file.",
    Cause.NO_WORKED_COPY: "No notebook with your answers was found. Submit the .ipynb file.",
    Cause.SEVERAL_COPIES: "There are several notebooks with answers. Submit only one.",
    Cause.WORK_MAY_BE_ELSEWHERE: "The notebook has no answers in it. Submit the one that has.",
    Cause.FOLDER_TOO_LARGE: "The submission is too large. Leave out what is not needed.",
}


def as_gradescope(result: Result) -> Json:
    if result.attention:
        return not_graded(attention_text(result.attention), _advice(result.attention))
    lines = ["Your notebook was received and run. Its marks appear when grades are published."]
    if not any(score.attempted for score in result.scores):
        lines = [_FOR_THE_STUDENT[Cause.WORK_MAY_BE_ELSEWHERE]]
    if result.repairs:
        lines += ["", "It was repaired first, which costs no points:", *result.repairs]
    tests = [_test(score) for score in result.scores if score.automatic or score.referral]
    if referred := [f"{score.name}: {score.note}" for score in result.scores if score.referral]:
        tests.insert(0, _for_the_staff("\n".join(["The score leaves out:", *referred])))
    if by_hand := [each.name for each in result.scores if not (each.automatic or each.referral)]:
        lines += ["", f"Marked by hand, apart from the autograder's score: {', '.join(by_hand)}."]
    return _results(result.points, lines, tests)


def not_graded(cause: str, advice: str = "") -> Json:
    """Gradescope insists on a score."""
    lines = ["This submission has NOT been graded. It has no score yet, not a score of 0."]
    lines.append(advice or "It needs a person to look at it. Please tell the course's staff.")
    return _results(0, lines, [_for_the_staff(f"Not graded, so the 0 is no grade. {cause}")])


def _advice(attention: Attention) -> str:
    if attention.cause not in _FOR_THE_STUDENT:
        return ""
    files = [f"{rejection_text(file)}." for file in attention.rejected]
    return "\n".join([*files, _FOR_THE_STUDENT[attention.cause]])


def _results(score: float, lines: list[str], tests: list[Json]) -> Json:
    return {
        "score": score,
        "output": "\n".join(lines),
        # Anything else would let a file's name or an error's message be read as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _for_the_staff(text: str) -> Json:
    return {"name": NEEDS_A_PERSON, "status": "failed", "output": text, "visibility": "hidden"}


def _test(score: Score) -> Json:
    output = f"{score_text(score)}\n{score.detail}".strip()
    test = {"name": score.name, "output": output, "visibility": "after_published"}
    if score.referral:
        name = f"{score.name} (a person marks this, out of {score.max_points:g})"
        return test | {"name": name, "status": "failed"}
    return test | {"score": score.points, "max_score": score.max_points}
