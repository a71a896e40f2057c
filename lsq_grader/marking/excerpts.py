"""The cells of a graded notebook that a marker needs for one question."""

from itertools import takewhile

from lsq_grader.core.graded_cells import Role
from lsq_grader.reports.feedback.view import ShownCell

MOST_EVIDENCE = 2  # cells
MOST_PROSE = 3
_ANSWERS = (Role.CODE_ANSWER, Role.WRITTEN_ANSWER)


class Excerpt:
    def __init__(self, cells: list[ShownCell], grade_id: str) -> None:
        self.cells = cells
        at = next(at for at, cell in enumerate(cells) if cell.grade_id == grade_id)
        if cells[at].role == Role.TEST:
            at = max((n for n in range(at) if cells[n].role == Role.CODE_ANSWER), default=at)
        self.own = cells[at]
        self.above, self.below = cells[:at][::-1], cells[at + 1 :]

    @property
    def comment_id(self) -> str:
        return self.own.grade_id

    @property
    def is_blank(self) -> bool:
        return self.own.is_blank

    @property
    def is_task(self) -> bool:
        """nbgrader's task cell has no answer cell: it is marked on all of the student's work."""
        return self.own.role not in _ANSWERS

    @property
    def answer(self) -> list[ShownCell]:
        """With the cells that the student added beside it."""
        if self.is_task:
            return self.work
        before, after = (list(takewhile(_is_added, side)) for side in (self.above, self.below))
        return [*before[::-1], self.own, *after]

    @property
    def work(self) -> list[ShownCell]:
        roles = (*_ANSWERS, Role.OWN, Role.EDITABLE)
        return [cell for cell in self.cells if cell.role in roles and not cell.is_blank]

    @property
    def evidence(self) -> list[ShownCell]:
        """The last figures and tables before the question, as the student's own code made them."""
        found: list[ShownCell] = []
        for cell in self.above if self.own.role == Role.WRITTEN_ANSWER else []:
            if cell.outputs and not _is_added(cell):
                found.insert(0, cell)
            begins_section = cell.role == Role.PROSE and cell.source.startswith("## ")
            if found and (begins_section or cell.role == Role.WRITTEN_ANSWER):
                break
            if cell.role == Role.CODE_ANSWER or len(found) == MOST_EVIDENCE:
                break
        return found

    @property
    def question(self) -> list[ShownCell]:
        """The prose above the answer, back to its heading."""
        if self.is_task:
            return [self.own]
        found: list[ShownCell] = []
        for cell in takewhile(lambda cell: cell.role not in _ANSWERS, self.above):
            if cell.role == Role.PROSE:
                found.insert(0, cell)
                if cell.source.startswith("#") or len(found) == MOST_PROSE:
                    break
        return found


def _is_added(cell: ShownCell) -> bool:
    return cell.role == Role.OWN
