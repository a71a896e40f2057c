"""Signs that an answer worked for the student, who ran the cells in an order of their own."""

import ast
import builtins
import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from lsq_grader.core.graded_cells import Role
from lsq_grader.core.reasons import Referral, ReferralKind
from lsq_grader.core.statements import imported_name, imports_in, top_level
from lsq_grader.grading.repair.cells import Cell, bound_names
from lsq_grader.grading.repair.rebuild import Part
from lsq_kit.selfcheck import PASSED

PASSED_FOR_STUDENT = Referral(kind=ReferralKind.PASSED_FOR_STUDENT)
_IN_PLACE = r"((\[.*\]|\.\w+) *[-+*/]?=[^=]|\.(append|clear|extend|fill|pop|remove|reverse|sort)\()"


def saved_test_passed(test: Part) -> bool:
    """The student ran this cell as it was handed out, and saved it with no error."""
    saved = test.handed_in and test.handed_in.saved_outputs
    failed = any("ename" in each or each.get("name") == "stderr" for each in saved or [])
    return test.was_run_as_released and not failed


def saved_check_passed(check: Part) -> bool:
    """A self-check raises no error on a stub either, so its tick has to be there."""
    saved = check.handed_in and check.handed_in.saved_outputs
    return saved_test_passed(check) and PASSED in str(saved)


def has_another_name(exercise: str, parts: list[Part]) -> bool:
    """The answer's cell defines a function, but no cell defines the exercise's."""
    work = [part for part in parts if part.is_work]
    if any(exercise in part.cell.writes for part in work):
        return False
    answers = [part for part in work if part.slot and exercise in part.slot.names]
    return any(bound_names(part.cell.source, (ast.FunctionDef,)) for part in answers)


class _Statement(NamedTuple):
    position: int
    part: Part
    cell: Cell  # as the student had it: a part may be several cells, merged
    code: Cell


def depends_on_order(
    test: Part, parts: list[Part], exercises: Collection[str] = ()
) -> Referral | None:
    """Does the test need a name that is set only further down, or differently in two cells?

    With a lab's `exercises`, it allows for the ways in which their functions are tried anyway.
    """
    cells = [(part, cell) for part in parts for cell in part.merged or [part.cell]]
    pieces = [(part, cell, code) for part, cell in cells for code in cell.pieces]
    statements = [_Statement(position, *piece) for position, piece in enumerate(pieces)]
    setting = cache(lambda name: [each for each in statements if _sets(each, name)])
    # Each statement that matters, with the one that calls it if it defines a function.
    needed = [(each, each) for each in statements if each.part is test]
    seen = set(needed)
    for reader, caller in needed:
        for name in sorted(reader.code.reads - (reader.code.writes - reader.code.defines)):
            if exercises and reader.part is test and name not in exercises:
                continue  # no points depend on what `check` stands for
            user = reader if name in _read_at_once(reader.code) else caller
            setters, is_builtin = setting(name), hasattr(builtins, name)
            above = [each for each in setters if each.position < user.position]
            # A lab's function is also tried when the whole notebook has run.
            if exercises and user.part is test and (name in exercises or not (above or is_builtin)):
                above = setters
            if not above:
                below = [each for each in setters if each.cell is not user.cell and not is_builtin]
                is_in_doubt = any(reader.part.is_work or _is_extra(each) for each in below)
            elif name in exercises or (user is reader and above[-1].cell is reader.cell):
                is_in_doubt = False
            else:
                is_in_doubt = _has_rival(name, above[-1], setters, reader)
            if is_in_doubt:
                return Referral(kind=ReferralKind.OTHER_ORDER, subject=name)
            for used in (s for s in above if s.cell is above[-1].cell or name in exercises):
                pair = (used, user if used.code.reads - _read_at_once(used.code) else used)
                if pair not in seen:
                    seen.add(pair)
                    needed.append(pair)
    return None


def _has_rival(name: str, last: _Statement, setters: list[_Statement], reader: _Statement) -> bool:
    """Would the student have had another value, by running another cell after `last`?"""
    if not (last.part.is_work or last.part.blank):
        return False  # it has the value that we gave it
    value = _value(last.code, name)
    rivals = [s for s in setters if s.cell is not last.cell and _value(s.code, name) != value]
    is_asked_for = last.part.slot and name in last.part.slot.solved.writes
    if is_asked_for or last.cell is reader.cell:
        return any(map(_is_extra, rivals))  # other answers may use the name for their own ends
    hides_another = hasattr(builtins, name) or any(s.position < last.position for s in rivals)
    return hides_another or any(each.part.is_work for each in rivals)


def _is_extra(statement: _Statement) -> bool:
    return statement.part.role is Role.OWN or len(statement.part.merged) > 1


def _sets(statement: _Statement, name: str) -> bool:
    """An added cell also sets a name with `name[0] = 1` or `name.sort()`."""
    if name in statement.code.writes:
        return True
    may_change = _is_extra(statement) and name in statement.code.reads
    return may_change and bool(re.search(rf"^\s*{name}{_IN_PLACE}", statement.code.source, re.M))


def _value(statement: Cell, name: str) -> object:
    """Equal for two statements that are alike, or that import the same thing."""
    for _, module, alias in imports_in(top_level(statement.source)):
        if imported_name(alias) == name:
            return module, alias.name if alias.asname else name
    return statement.code


def _read_at_once(statement: Cell) -> set[str]:
    """A function's body reads its names only when it is called."""
    match statement.tree:
        case ast.Module(body=[ast.FunctionDef(args=args, returns=hint, decorator_list=decorators)]):
            nodes = (node for each in [args, hint, *decorators] if each for node in ast.walk(each))
            return {node.id for node in nodes if isinstance(node, ast.Name)}
    return statement.reads
