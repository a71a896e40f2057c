"""The instructor's cells as slots, and which of a student's cells belongs in which."""

import re
from dataclasses import dataclass
from functools import cached_property

from nbformat import NotebookNode
from nbgrader import utils
from rapidfuzz import fuzz

from lsq_grader.authoring.assignment import Master
from lsq_grader.authoring.notebooks import labels
from lsq_grader.core.graded_cells import Role
from lsq_grader.grading.repair.cells import Cell, to_cell

SIMILAR = 75  # out of 100


@dataclass(frozen=True, eq=False)
class Slot:
    index: int
    role: Role
    graded: NotebookNode
    released: Cell
    solved: Cell
    names: set[str]  # what a code answer defines and a test uses
    has_record: bool  # so it is graded after the whole notebook has run, wherever it is
    is_skipped: bool  # the instructor has tagged it not to be run

    @property
    def grade_id(self) -> str:
        return labels(self.graded).get("grade_id", "")

    @property
    def max_points(self) -> float:
        return self.graded.metadata.nbgrader.points

    @cached_property
    def complete(self) -> Cell:
        """As released, but with any hidden tests and marking scheme."""
        return to_cell(self.graded)

    @property
    def is_marked_by_hand(self) -> bool:
        return self.is_answer and utils.is_grade(self.graded)

    @property
    def is_answer(self) -> bool:
        return self.role in (Role.CODE_ANSWER, Role.WRITTEN_ANSWER)

    def is_untouched(self, cell: Cell) -> bool:
        return cell.text in (self.released.text, "") and not cell.images


def make_slots(master: Master, skip_tag: str) -> list[Slot]:
    tests = [cell.source for cell in master.graded.cells if _role(cell) is Role.TEST]
    tested = set(re.findall(r"\w+", "\n".join(tests)))
    slots = []
    forms = zip(master.graded.cells, master.released.cells, master.solved.cells, strict=True)
    for index, (graded, released, solved) in enumerate(forms):
        role, solution = _role(graded), to_cell(solved)
        names = solution.defines & tested if role is Role.CODE_ANSWER else set()
        has_record = any(exercise.name in names for exercise in master.exercises)
        is_skipped = skip_tag in graded.metadata.get("tags", [])
        slots.append(
            Slot(index, role, graded, to_cell(released), solution, names, has_record, is_skipped)
        )
    return slots


def _role(cell: NotebookNode) -> Role:
    if utils.is_solution(cell):
        return Role.CODE_ANSWER if cell.cell_type == "code" else Role.WRITTEN_ANSWER
    if cell.cell_type != "code":
        return Role.PROSE
    if utils.is_grade(cell):
        return Role.TEST
    return Role.PROVIDED if utils.is_locked(cell) else Role.EDITABLE


def match(slots: list[Slot], cells: list[Cell]) -> dict[Cell, Slot]:
    """Recognise cells by id, then exact text, then the names they define, then similar text."""
    by_id = {name: slot for slot in slots for name in slot.released.ids}
    found = {}
    for cell in cells:
        if known := [name for name in cell.ids if name in by_id]:
            slot = by_id[known[0]]
            # Prose that was turned into code and typed in is a cell of the student's own.
            is_reused = slot.role is Role.PROSE and cell.kind == "code"
            if not (is_reused and cell.writes - slot.released.writes):
                found[cell] = slot
    _match_exact_text(slots, cells, found)
    if not any(slot.has_record for slot in slots):
        _release_later_copies(cells, found)
    _match_definitions(slots, cells, found)
    _match_similar_text(slots, cells, found)
    return found


def _match_exact_text(slots: list[Slot], cells: list[Cell], found: dict[Cell, Slot]) -> None:
    by_text: dict[str, list[Slot]] = {}
    for slot in slots:
        by_text.setdefault(slot.released.text, []).append(slot)
    position = -1
    for cell in cells:
        if cell not in found and cell.text and (same := by_text.get(cell.text)):
            # Blank answers all read the same, so take the next one.
            found[cell] = next((slot for slot in same if slot.index > position), same[-1])
        if cell in found:
            position = found[cell].index


def _release_later_copies(cells: list[Cell], found: dict[Cell, Slot]) -> None:
    """A copied cell keeps its label. Further down, it is the student's own, and runs there.

    Merged into the original, an experiment would run before the test that the original passes.
    """
    originals: dict[Slot, Cell] = {}
    tested: set[Slot] = set()  # a test has followed the original
    overtaken: set[Slot] = set()  # the student's own code has
    for cell in (cell for cell in cells if cell.kind == "code"):
        slot = found.get(cell)
        if slot is None:
            overtaken.update(originals)
        elif slot not in originals:
            if not slot.is_answer or looks_finished(cell, slot):
                originals[slot] = cell
        else:
            is_new = cell.text != originals[slot].text and not slot.is_untouched(cell)
            is_only_read = slot.is_marked_by_hand and not slot.names
            is_experiment = is_new and slot in tested and not is_only_read
            resets_data = slot in overtaken and slot.role in (Role.PROVIDED, Role.EDITABLE)
            if is_experiment or resets_data:
                del found[cell]
                overtaken.update(originals)
                continue
        if slot and slot.role is Role.TEST:
            tested.update(each for each in originals if each.index <= slot.index)


def _match_definitions(slots: list[Slot], cells: list[Cell], found: dict[Cell, Slot]) -> None:
    for slot in slots:
        answers = [cell for cell in cells if found.get(cell) is slot]
        if not slot.names or any(looks_finished(cell, slot) for cell in answers):
            continue
        candidates = [cell for cell in cells if cell not in found and slot.names & cell.defines]
        code = [cell for cell in candidates if cell.kind == "code"]
        # Text that defines the function is an answer cell whose type was changed.
        texts = [cell for cell in candidates if "```" not in cell.source]
        missing = set(slot.names)
        for cell in code or texts:
            if missing & cell.defines:
                found[cell] = slot
            if looks_finished(cell, slot):
                missing -= cell.defines


def looks_finished(cell: Cell, slot: Slot) -> bool:
    return not slot.is_untouched(cell) and not cell.text.endswith("raise NotImplementedError()")


def _match_similar_text(slots: list[Slot], cells: list[Cell], found: dict[Cell, Slot]) -> None:
    taken = set(found.values())
    for slot in slots:
        has_text_to_match = slot.released.text and not slot.is_answer
        if slot in taken or not has_text_to_match:
            continue
        free = [cell for cell in cells if cell not in found and cell.kind == slot.released.kind]
        scores = {cell: _similarity(slot.released.text, cell.text) for cell in free}
        if scores and max(scores.values()) >= SIMILAR:
            found[max(scores, key=scores.__getitem__)] = slot


def _similarity(ours: str, theirs: str) -> float:
    if f"\n{ours}\n" in f"\n{theirs}\n":
        return 99
    return fuzz.ratio(ours, theirs, score_cutoff=SIMILAR)
