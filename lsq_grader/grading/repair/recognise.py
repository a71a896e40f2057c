"""Which of the assignment's notebooks a file is a copy of, whatever it is called."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.questions import Question
from lsq_grader.core.reasons import FileFault
from lsq_grader.grading.repair.cells import Cell, Unreadable, read_cells, squeezed
from lsq_grader.grading.repair.slots import Slot
from lsq_grader.settings import MEGABYTE

# Shares of a notebook's cells that a file has.
SURELY_A_COPY = 0.7
LIKELY_A_COPY = 0.5
# Ids such as "setup" or "q1" recur in every assignment, so they count for less than text.
WEIGHT_OF_AN_ID = 0.4


class Recogniser:
    def __init__(self, assignment: Assignment, slots: Mapping[str, list[Slot]]) -> None:
        self._assignment, self._slots = assignment, slots
        self._released = {name: [slot.released for slot in slots[name]] for name in slots}

    def notebooks_in(self, path: str, content: bytes) -> dict[str, list[Cell]]:
        """The file's cells by notebook, or Unreadable. Only a merged file has several."""
        limit = self._assignment.course.limits.notebook_mb
        if len(content) > limit * MEGABYTE:
            raise Unreadable(FileFault.TOO_LARGE, limit)
        cells = read_cells(content)
        shares = {name: _share(ours, cells) for name, ours in self._released.items()}
        # Notebooks of one assignment can share most of their text, so the name breaks a tie.
        name = max(shares, key=lambda name: (shares[name], name in path))
        if shares[name] < SURELY_A_COPY:
            for lab, theirs in self._other_assignments:
                if _share(theirs, cells) > max(shares[name], LIKELY_A_COPY):
                    raise Unreadable(FileFault.OTHER_ASSIGNMENT, assignment=lab)
        if shares[name] < LIKELY_A_COPY and not _has_an_answer(self._slots[name], cells):
            raise Unreadable(FileFault.UNRELATED, assignment=self._assignment.name)
        if self._is_another_draw(cells):
            raise Unreadable(FileFault.OTHER_QUESTIONS, assignment=self._assignment.name)
        merged = [each for each, ours in self._unique.items() if _has_most_of(ours, cells)]
        return self._split(cells, merged) if len(merged) > 1 else {name: cells}

    def _is_another_draw(self, cells: list[Cell]) -> bool:
        """Last term's quiz, or another course's, has our headings above other questions."""
        questions = [each for each in self._assignment.exercises if isinstance(each, Question)]
        drawn = [each.wording for each in questions if each.is_drawn]
        text = "".join(cell.text for cell in cells) if drawn else ""
        headed = [each for each in drawn if squeezed(each.partition("\n")[0]) in text]
        return sum(squeezed(each) not in text for each in headed) > len(drawn) / 2

    def _split(self, cells: list[Cell], names: list[str]) -> dict[str, list[Cell]]:
        """A cell that could be in any of the notebooks goes with the cell above it."""
        by_text = {cell.text: name for name in names for cell in self._unique[name]}
        owners = [by_text.get(cell.text) or self._owner_by_id(cell, names) for cell in cells]
        pieces: dict[str, list[Cell]] = {}
        current = next(filter(None, owners))
        for cell, owner in zip(cells, owners, strict=True):
            current = owner or current
            pieces.setdefault(current, []).append(cell)
        return pieces

    def _owner_by_id(self, cell: Cell, names: list[str]) -> str | None:
        owners = [name for name in names if _ids(self._released[name]).intersection(cell.ids)]
        return owners[0] if len(owners) == 1 else None

    @cached_property
    def _unique(self) -> dict[str, list[Cell]]:
        """For each notebook with answers, the cells that none of the others has."""
        unique = {}
        for name, slots in self._slots.items():
            if any(slot.is_answer for slot in slots):
                others = [cells for other, cells in self._released.items() if other != name]
                elsewhere = {cell.text for cells in others for cell in cells}
                ours = (slot.released for slot in slots if not slot.is_answer)
                unique[name] = [cell for cell in ours if cell.text and cell.text not in elsewhere]
        return unique

    @cached_property
    def _other_assignments(self) -> list[tuple[str, list[Cell]]]:
        course, found = self._assignment.course, []
        for lab in set(course.labs()) - {self._assignment.name}:
            for path in course.source(lab).glob("*.ipynb"):
                with suppress(Unreadable):
                    found.append((lab, read_cells(path.read_bytes())))
        return sorted(found, key=lambda pair: pair[0])


def _share(ours: list[Cell], cells: list[Cell]) -> float:
    """The share of our cells that the student's notebook has, by text or by id."""
    texts, ids = {cell.text for cell in cells}, _ids(cells)
    evidence = 0.0
    for cell in ours:
        if cell.text in texts:
            evidence += 1
        elif ids.intersection(cell.ids):
            evidence += WEIGHT_OF_AN_ID
    return evidence / max(len(ours), 1)


def _has_most_of(ours: list[Cell], cells: list[Cell]) -> bool:
    texts = {cell.text for cell in cells}
    return sum(cell.text in texts for cell in ours) > LIKELY_A_COPY * len(ours)


def _ids(cells: list[Cell]) -> set[str]:
    return {name for cell in cells for name in cell.ids}


def _has_an_answer(slots: list[Slot], cells: list[Cell]) -> bool:
    names = set().union(*(slot.names for slot in slots))
    return any(cell.kind == "code" and names & cell.defines for cell in cells)
