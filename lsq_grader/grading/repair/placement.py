"""Where each of a student's cells goes: into a slot, or after the cell of ours that it followed."""

import difflib
from collections import defaultdict

from lsq_grader.authoring.derive import LAST_CHECK_ID
from lsq_grader.core.graded_cells import Role
from lsq_grader.grading.repair.cells import Cell, needed_by
from lsq_grader.grading.repair.slots import Slot, looks_finished, match


class Placement:
    def __init__(self, slots: list[Slot], cells: list[Cell]) -> None:
        self._slots, self._found = slots, match(slots, cells)
        self._in_place = _cells_in_place(cells, self._found)
        self.claims: dict[Slot, list[Cell]] = defaultdict(list)
        self.added: dict[int, list[Cell]] = defaultdict(list)  # by the index of the slot above
        self._anchor = -1
        for cell in cells:
            self._place(cell)

    def _place(self, cell: Cell) -> None:
        slot = self._found.get(cell)
        if slot is None or self._is_disabled(cell, slot):
            if cell.text:
                self.added[self._anchor].append(cell)
            return
        if slot.role is Role.CODE_ANSWER and not slot.is_untouched(cell):
            passed_over = self._added_code_below(slot)
            # A lab's function is graded after the whole notebook has run, wherever it is.
            may_stay = slot.has_record and cell.kind == "code"
            if may_stay and (passed_over or self._is_reused(cell, slot)):
                self._anchor = max([self._anchor, slot.index, *self.added])
                self.added[self._anchor].append(cell)
                return
            self._move_into(slot, needed_by([cell], passed_over))
        self.claims[slot].append(cell)
        if LAST_CHECK_ID in slot.released.ids and slot.is_untouched(cell):
            return  # text below it may still belong to the written answer above it
        is_tests_turn = slot.role is Role.TEST and slot.index == self._anchor + 1
        if cell in self._in_place or is_tests_turn:
            self._anchor = slot.index

    def _added_code_below(self, slot: Slot) -> list[Cell]:
        """What an answer would pass over, if it moved up from here into its slot."""
        below = [self.added[index] for index in sorted(self.added) if index >= slot.index]
        return [cell for cells in below for cell in cells if cell.kind == "code"]

    def _move_into(self, slot: Slot, moved: list[Cell]) -> None:
        self.claims[slot] += moved
        for cells in self.added.values():
            cells[:] = [cell for cell in cells if cell not in moved]

    def _is_disabled(self, cell: Cell, slot: Slot) -> bool:
        """An earlier attempt that is kept as text, beside an answer that runs."""
        is_answer_as_text = slot.role is Role.CODE_ANSWER and cell.kind != "code"
        if not is_answer_as_text or slot.is_untouched(cell):
            return False
        copies = [each for each, its_slot in self._found.items() if its_slot is slot]
        return any(each.kind == "code" and looks_finished(each, slot) for each in copies)

    def _is_reused(self, cell: Cell, slot: Slot) -> bool:
        """A copy of an answer cell keeps its label, whichever answer is then typed in it."""
        if any(f"def {name}(" in cell.source for name in slot.names):
            return False
        answered = {each for each in self._slots if each.has_record and each.names & cell.defines}
        return bool(answered) and slot not in answered

    def describe_damage(self) -> list[str]:
        damage: dict[str, list[str]] = defaultdict(list)
        for slot in (slot for slot in self._slots if slot.grade_id):
            cells = self.claims[slot]
            if slot not in self._found.values() and slot.role is not Role.WRITTEN_ANSWER:
                damage["Missing, and restored"].append(slot.grade_id)
            if cells and self._in_place.isdisjoint(cells):
                damage["Moved, and put back"].append(slot.grade_id)
            if len(cells) > 1:
                damage["Found in more than one cell, and merged"].append(slot.grade_id)
            if any(cell.kind != slot.released.kind for cell in cells):
                damage["Of the wrong cell type, and changed back"].append(slot.grade_id)
            if cells and not any(slot.grade_id in cell.ids for cell in cells):
                damage["Without a known label, and recognised by content"].append(slot.grade_id)
        return [f"{kind}: {_few(names)}." for kind, names in damage.items()]


def _cells_in_place(cells: list[Cell], found: dict[Cell, Slot]) -> set[Cell]:
    """The recognised cells that are still in the master's order."""
    known = [cell for cell in cells if cell in found]
    theirs = [found[cell].index for cell in known]
    ours = sorted(set(theirs))
    runs = difflib.SequenceMatcher(None, theirs, ours, autojunk=False).get_matching_blocks()
    return {cell for start, _, size in runs for cell in known[start : start + size]}


def _few(names: list[str]) -> str:
    return ", ".join(names) if len(names) <= 4 else f"{len(names)} cells"
