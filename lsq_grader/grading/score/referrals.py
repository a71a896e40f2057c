"""When the grader may be behind lost points, a person gives the mark.

The sandbox records each incident and each stop with the cell or the case in which it happened.
One is behind a failure unless the code shows that the two have nothing to do with each other.
"""

import ast
import re
from collections.abc import Collection, Iterable
from functools import cached_property

from lsq_grader.core.graded_cells import Role
from lsq_grader.core.incidents import Incident
from lsq_grader.core.reasons import NoteKind, Referral, ReferralKind, Stop, StopKind
from lsq_grader.core.results import Score
from lsq_grader.grading.repair.rebuild import Part
from lsq_grader.grading.score.run import Baseline, NotebookRun

# Endless loops and memory hogs fail on their own. The other stops are the sandbox's affair.
_OWN_FAULT = (StopKind.TIME, StopKind.MEMORY)
_IMPORTS = (ast.Import, ast.ImportFrom)
_FUNCTIONS = (ast.FunctionDef, ast.ClassDef)
_SETS_ANY_NAME = re.compile(r"import\s+\*|%(run|load|store|pylab)\b|\bexec\(|\bglobals\(")


class Referrals:
    """For one notebook, whose cells have run."""

    def __init__(self, run: NotebookRun, baseline: Baseline) -> None:
        self._runs = run.cells
        # What the solved notebook met in the same cell did not keep it from full marks.
        self._incidents = {
            part: cell.incidents - baseline.harmless_incidents.get(part.slot, set())
            for part, cell in run.cells.items()
        }
        self._is_eventful = any(self._incidents.values()) or any(
            cell.stop or cell.changed_after_error for cell in run.cells.values()
        )

    def for_exercise(self, score: Score, in_cases: Collection[Incident]) -> Referral | None:
        if any(note.kind is NoteKind.USES_FORBIDDEN for note in score.notes):
            return None
        work = [part for part in self._runs if part.is_work and self._is_eventful]
        defining = [part for part in work if score.name in _writes(part)]
        behind = self._behind(defining, work)
        in_cells = [stop for part in behind if (stop := self._runs[part].stop)]
        if referral := self._first_of(behind, in_cases, [*score.stops, *in_cells]):
            return referral
        # A function that hangs in its own right also stops the cells that try it.
        if in_cells and not score.stops:
            return Referral(kind=ReferralKind.NEEDS_STOPPED_CELL, stop=in_cells[0])
        return None

    def for_test(self, test: Part) -> Referral | None:
        if not self._is_eventful:
            return None
        parts = list(self._runs)
        behind = self._behind([test], parts[: parts.index(test)])
        stops = [stop for part in behind if (stop := self._runs[part].stop)]
        if referral := self._first_of(behind, (), stops):
            return referral
        # Running on after an error rescues many answers, but it can also replace a right one.
        used = test.cell.reads.union(*map(_read_by_functions, behind))
        if any(part.is_work and used & self._runs[part].changed_after_error for part in behind):
            return Referral(kind=ReferralKind.RAN_ON_AFTER_ERROR)
        return None

    def _first_of(
        self, cells: list[Part], in_cases: Iterable[Incident], stops: list[Stop]
    ) -> Referral | None:
        incidents = set(in_cases).union(*(self._incidents[part] for part in cells))
        for incident in Incident:
            if incident in incidents:
                return Referral(kind=incident)
        for stop in stops:
            if stop.kind not in _OWN_FAULT:
                return Referral(kind=ReferralKind.STOPPED, stop=stop)
        return None

    def _behind(self, failed: list[Part], others: list[Part]) -> list[Part]:
        """The failed cells, and those that may have set or changed something that they use."""
        found = failed + [part for part in others if _SETS_ANY_NAME.search(part.cell.source)]
        for part in found:
            used = _reads(part) - self._given_imports
            for other in others:
                may_set = _writes(other)
                if other.is_work:
                    may_set |= self._may_change[other]
                if used & may_set and other not in found:
                    found.append(other)
        return found

    @cached_property
    def _may_change(self) -> dict[Part, set[str]]:
        """A cell can change a list or an array that it reads, or that a function it calls uses."""
        functions = {part: part.cell.binds(_FUNCTIONS) for part in self._runs}
        changes = {}
        for part in self._runs:
            used, called = _reads(part), {part}
            while more := {each for each in self._runs if functions[each] & used} - called:
                called |= more
                used.update(*(each.cell.reads | each.cell.writes for each in more))
            changes[part] = used & self._data
        return changes

    @cached_property
    def _given_imports(self) -> set[str]:
        """Importing NumPy again does not make a cell necessary."""
        provided = [part.cell for part in self._runs if part.role is Role.PROVIDED]
        return set().union(*(cell.binds(_IMPORTS) for cell in provided))

    @cached_property
    def _data(self) -> set[str]:
        written = set().union(*(part.cell.writes for part in self._runs))
        return written.difference(*(part.cell.binds(_IMPORTS + _FUNCTIONS) for part in self._runs))


def _reads(part: Part) -> set[str]:
    return part.cell.reads | part.cell.magic_words


def _writes(part: Part) -> set[str]:
    return part.cell.writes | part.cell.magic_words


def _read_by_functions(part: Part) -> set[str]:
    return set().union(*(each.reads for each in part.cell.pieces if each.binds(_FUNCTIONS)))
