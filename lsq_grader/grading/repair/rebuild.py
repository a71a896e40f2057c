"""Put a student's work into a fresh copy of the instructor's notebook.

Our cells always come from the master, in its order. The student's answers go into their slots,
and each cell that the student added stays after the cell of ours that it followed.
"""

import ast
import difflib
import re
from dataclasses import dataclass, field

from rapidfuzz import fuzz, process

from lsq_grader.authoring.derive import RULES_ID
from lsq_grader.core.graded_cells import Role
from lsq_grader.core.reasons import Attention
from lsq_grader.core.statements import global_names, parse
from lsq_grader.grading.repair.cells import Cell, bound_names, needed_by
from lsq_grader.grading.repair.placement import Placement
from lsq_grader.grading.repair.slots import SIMILAR, Slot

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass(eq=False)
class Part:
    """One cell of the rebuilt notebook."""

    cell: Cell
    slot: Slot | None = None
    blank: bool = False  # an answer that the student has not touched
    handed_in: Cell | None = None  # the student's copy of this cell of ours
    merged: list[Cell] = field(default_factory=list)  # the student's cells that make up an answer

    @property
    def role(self) -> Role:
        return self.slot.role if self.slot else Role.OWN

    @property
    def grade_id(self) -> str:
        return self.slot.grade_id if self.slot else ""

    @property
    def is_skipped(self) -> bool:
        return self.slot is not None and self.slot.is_skipped

    @property
    def was_run_as_released(self) -> bool:
        """The student ran this cell of ours with its code unchanged, and saved the result."""
        theirs = self.handed_in
        if self.slot is None or theirs is None or theirs.saved_outputs is None:
            return False
        return theirs.code == self.slot.released.code

    @property
    def is_work(self) -> bool:
        if self.slot is None:
            return True
        if self.role is Role.EDITABLE:
            return not self.slot.is_untouched(self.cell)
        return self.slot.is_answer and not self.blank


@dataclass
class Rebuilt:
    parts: list[Part]
    repairs: list[str] = field(default_factory=list)
    # Answers for a marker that look blank, but may have been typed somewhere else.
    unsure: set[Slot] = field(default_factory=set)
    handed_in: list[Cell] = field(default_factory=list)
    path: str = ""  # of the student's file
    files: dict[str, bytes] = field(default_factory=dict)  # their others, relative to that one
    doubt: Attention | None = None  # why this may not be the student's best work

    @property
    def blank_slots(self) -> list[Slot]:
        return [part.slot for part in self.parts if part.slot and part.blank]

    @property
    def work(self) -> list[str]:
        return [part.cell.text for part in self.parts if part.is_work]

    def continues(self, draft: "Rebuilt") -> bool:
        """Is this a later state of that copy? No text for a marker may be lost by saying so."""
        if draft._labelled_work < self._labelled_work:
            return True
        ours, theirs = self._answers, draft._answers
        if not theirs.keys() < ours.keys():
            return False
        return all(theirs[slot] in ours[slot] for slot in theirs if slot.is_marked_by_hand)

    def only_adds_answers_to(self, draft: "Rebuilt") -> bool:
        has_more_answers = draft._answers.keys() < self._answers.keys()
        return has_more_answers and draft._labelled_work < self._labelled_work

    def may_continue_in(self, files: str) -> None:
        """A blank answer may be in a PDF or a photograph beside the notebook."""
        written = {slot for slot in self.blank_slots if slot.role is Role.WRITTEN_ANSWER}
        code = {slot for slot in self.blank_slots if slot.is_marked_by_hand} - written
        self.unsure |= written | code
        if written or code:
            kind = "A written answer" if written else "An answer"
            self.repairs.append(f"{kind} is blank, and may be in {files}.")

    @property
    def _labelled_work(self) -> set[tuple[Slot | None, str]]:
        return {(part.slot, part.cell.text) for part in self.parts if part.is_work}

    @property
    def _answers(self) -> dict[Slot, str]:
        return {slot: text for slot, text in self._labelled_work if slot and slot.is_answer}


def solved_notebook(slots: list[Slot]) -> Rebuilt:
    return Rebuilt([Part(slot.solved, slot) for slot in slots])


def blank_notebook(slots: list[Slot]) -> Rebuilt:
    return rebuild(slots, [slot.released for slot in slots])


def rebuild(slots: list[Slot], cells: list[Cell]) -> Rebuilt:
    placement = Placement(slots, cells)
    claims, added, repairs = placement.claims, placement.added, placement.describe_damage()
    for slot in (slot for slot in slots if slot.role is Role.PROSE):
        typed_into_it = [text for cell in claims[slot] if (text := _added_prose(slot, cell))]
        added[slot.index] = typed_into_it + added[slot.index]
    filled = {slot: _fill(slot, claims[slot], added, repairs) for slot in slots}
    parts = [Part(cell) for cell in added[-1]]
    for slot in slots:
        parts += [*filled[slot], *map(Part, added[slot.index])]
    for part in parts:
        if part.slot and claims[part.slot]:
            part.handed_in = claims[part.slot][-1]
    _define_helpers_first(parts)
    return Rebuilt(parts, repairs, _unsure(parts, claims), cells)


def _fill(
    slot: Slot, claims: list[Cell], added: dict[int, list[Cell]], repairs: list[str]
) -> list[Part]:
    distinct = {cell.text: cell for cell in claims if not slot.is_untouched(cell)}
    worked = list(distinct.values())
    if slot.role is Role.WRITTEN_ANSWER:
        return [_written_answer(slot, worked, added)]
    if slot.role in (Role.CODE_ANSWER, Role.EDITABLE):
        if not worked:
            return [Part(slot.released, slot, blank=slot.is_answer)]
        source = "\n\n\n".join(cell.source for cell in worked)
        return [Part(Cell("code", source), slot, merged=worked)]
    ours = Part(slot.complete, slot)
    if slot.role is Role.PROSE or not worked:
        return [ours]
    extra = [Part(code) for cell in worked if (code := _added_code(slot, cell)).text]
    kept = " What was added to it is in a cell of its own." if extra else ""
    if extra or any(cell.code != slot.released.code for cell in worked):
        repairs.append(f"The cell {slot.grade_id} differed from the lab's, and was restored.{kept}")
    return [*extra, ours] if slot.role is Role.TEST else [ours, *extra]


def _written_answer(slot: Slot, worked: list[Cell], added: dict[int, list[Cell]]) -> Part:
    """The answer cell, together with any text typed directly above or below it."""

    def take_text_after(index: int) -> list[Cell]:
        texts = [cell for cell in added[index] if _is_text(cell)]
        added[index] = [cell for cell in added[index] if cell not in texts]
        return texts

    pieces = [*take_text_after(slot.index - 1), *worked, *take_text_after(slot.index)]
    if not pieces:
        return Part(slot.released, slot, blank=True)
    source = "\n\n".join(dict.fromkeys(cell.source for cell in pieces))
    images = {name: image for cell in pieces for name, image in cell.images.items()}
    return Part(Cell("markdown", source, images=images), slot)


def _is_text(cell: Cell) -> bool:
    """Markdown, or sentences typed into a code cell."""
    if cell.kind != "code":
        return True
    if tree := parse(cell.source):
        has_only_comments = not tree.body
        return has_only_comments
    is_magic = cell.text.startswith(("%", "!"))
    return not is_magic and not cell.defines


def _added_prose(slot: Slot, cell: Cell) -> Cell | None:
    is_only_rewrapped = cell.source.split() == slot.released.source.split()
    # The rules are worded anew by each version, and an older handout has the earlier words.
    if slot.is_untouched(cell) or is_only_rewrapped or RULES_ID in slot.released.ids:
        return None
    ours = slot.released.source.split("\n")
    rest = cell.source
    for line in ours:
        rest = rest.replace(line, "", 1) if len(line) > 20 else rest
    # A line that is nearly ours comes from an older release.
    theirs = [
        line
        for line in rest.split("\n")
        if not line or not process.extractOne(line, ours, scorer=fuzz.ratio, score_cutoff=SIMILAR)
    ]
    extra = Cell("markdown", "\n".join(theirs).strip(), images=cell.images)
    return extra if extra.text else None


def _added_code(slot: Slot, cell: Cell) -> Cell:
    """What the student added to one of our cells. An edit of our own statement is left out."""
    ours = slot.released
    extended = {
        index: original.code[0]
        for index, statement in enumerate(cell.pieces)
        for original in ours.pieces
        if _adds_lines(statement, original)
    }
    code = [extended.get(index, each) for index, each in enumerate(cell.code)]
    changes = difflib.SequenceMatcher(None, ours.code, code, autojunk=False).get_opcodes()
    edits = [range(start, end) for kind, _, _, start, end in changes if kind == "replace"]
    kept = []
    for index, statement in enumerate(cell.statements):
        sets_only_our_names = global_names(statement)[1] <= ours.writes
        is_edit = sets_only_our_names and any(index in edit for edit in edits)
        redefines_ours = bound_names(statement, (ast.Assign, ast.FunctionDef)) & ours.defines
        if cell.code[index] in ours.code or (is_edit and index not in extended):
            kept += [f"{comment}\n" for comment in _own_comments(statement, ours)]
        elif redefines_ours and index not in extended:
            why = "Not run, since it would replace what the cell above provides:"
            kept += [f"# {line}\n" for line in [why, *statement.strip().split("\n")]]
        else:
            kept.append(statement)
    return Cell("code", "".join(kept).strip("\n"))


def _adds_lines(statement: Cell, ours: Cell) -> bool:
    """Is it a block of ours, such as an `if`, with every line in place and more among them?"""
    lines, our_lines = iter(statement.text.split("\n")), ours.text.split("\n")
    is_block = any(line.endswith(":") and not line.startswith("#") for line in our_lines)
    return is_block and statement.text != ours.text and all(line in lines for line in our_lines)


def _own_comments(statement: str, ours: Cell) -> list[str]:
    """A comment may be a written answer, unless it is a line of ours that was commented out."""
    our_lines = {line.strip("# \t") for line in ours.source.split("\n")}
    return [
        comment
        for comment in re.findall(r"^[ \t]*(#.*)", statement, re.M)
        if comment.strip() not in ours.source and comment.strip("# \t") not in {"", *our_lines}
    ]


def _define_helpers_first(parts: list[Part]) -> None:
    """Copy definitions above an answer that needs them, since a test may come between."""
    own = [part for part in parts if part.role is Role.OWN and part.cell.kind == "code"]
    if not own:
        return
    for answer in [part for part in parts if part.role is Role.CODE_ANSWER]:
        position = parts.index(answer)
        above = [part.cell.writes for part in parts[: position + 1] if part.cell.kind == "code"]
        definitions = [
            statement
            for part in own
            if parts.index(part) > position
            for statement in part.cell.pieces
            if bound_names(statement.source, _DEFINITIONS).difference(*above)
        ]
        if needed := needed_by([answer.cell], definitions):
            lines = ["# Copied from below, for the next cell.", *(each.source for each in needed)]
            parts.insert(position, Part(Cell("code", "\n".join(lines))))


def _unsure(parts: list[Part], claims: dict[Slot, list[Cell]]) -> set[Slot]:
    """An answer for a marker is surely blank only if there is nowhere else that it could be."""
    has_own_cells = any(part.role is Role.OWN for part in parts)
    has_written = any(part.role is Role.WRITTEN_ANSWER and not part.blank for part in parts)
    unsure = set()
    for slot in (part.slot for part in parts if part.slot and part.blank):
        was_deleted = not claims[slot]
        if has_own_cells or (slot.role is Role.WRITTEN_ANSWER and (has_written or was_deleted)):
            unsure.add(slot)
    return unsure
