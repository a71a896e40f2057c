"""Signs that an answer worked for the student, who ran the cells in an order of their own."""

import ast

from lsq_grader.core.graded_cells import Role
from lsq_grader.core.reasons import Referral, ReferralKind
from lsq_grader.grading.repair.cells import bound_names, needed_by
from lsq_grader.grading.repair.rebuild import Part
from lsq_kit.selfcheck import PASSED

PASSED_FOR_STUDENT = Referral(kind=ReferralKind.PASSED_FOR_STUDENT)


def saved_test_passed(test: Part) -> bool:
    """The student ran this cell as it was handed out, and saved it with no error."""
    outputs = test.handed_in and test.handed_in.saved_outputs
    saved = [each for each in outputs or [] if isinstance(each, dict)]
    failed = any("ename" in each or each.get("name") == "stderr" for each in saved)
    return test.was_run_as_released and not failed


def saved_check_passed(check: Part) -> bool:
    """A self-check raises no error on a stub either, so its tick has to be there."""
    saved = check.handed_in and check.handed_in.saved_outputs
    return saved_test_passed(check) and PASSED in str(saved)


def answer_continues_below(test: Part, parts: list[Part]) -> Referral | None:
    """An added cell below the test may be an experiment, or the correction, or a missing part."""
    position = parts.index(test)
    above = parts[:position]
    set_below = set().union(*(p.cell.writes for p in parts[position:] if p.role is Role.OWN))
    if not set_below:
        return None
    needed = [test.cell, *needed_by([test.cell], [part.cell for part in above])]
    used = set().union(*(cell.reads for cell in needed))
    answers = set().union(*(part.slot.names for part in above if part.slot))
    undefined = used.difference(test.cell.writes, *(part.cell.writes for part in above))
    if set_below & (undefined | (used & answers)):
        return Referral(kind=ReferralKind.CONTINUES_BELOW)
    return None


def has_another_name(exercise: str, parts: list[Part]) -> bool:
    """The answer's cell defines a function, but no cell defines the exercise's."""
    work = [part for part in parts if part.is_work]
    if any(exercise in part.cell.writes for part in work):
        return False
    answers = [part for part in work if part.slot and exercise in part.slot.names]
    return any(bound_names(part.cell.source, (ast.FunctionDef,)) for part in answers)
