"""When the grader may be behind lost points, a person gives the mark.

The sandbox records each incident and each stop with the cell or the case in which it happened.
One is behind a failure unless the code shows that the two have nothing to do with each other.
"""

import ast
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from lsq_grader.core.graded_cells import Role
from lsq_grader.core.reasons import NoteKind, Referral, ReferralKind, Stop, StopKind
from lsq_grader.core.results import Score
from lsq_grader.core.statements import global_names, parse
from lsq_grader.grading.repair.cells import bound_names
from lsq_grader.grading.repair.rebuild import Part
from lsq_grader.grading.score.run import Baseline, NotebookRun
from lsq_grader.sandbox.protocol import Incident

# Endless loops and memory hogs fail on their own. The other stops are the sandbox's affair.
_OWN_FAULT = (StopKind.TIME, StopKind.MEMORY)
_IMPORTS = (ast.Import, ast.ImportFrom)
_FUNCTIONS = (ast.FunctionDef, ast.ClassDef)
_SETS_ANY_NAME = re.compile(r"import\s+\*|%(run|load|store|pylab)\b|\bexec\(|\bglobals\(")


@dataclass(frozen=True)
class _Names:
    """The notebook's names that one cell uses."""

    reads: set[str]
    writes: set[str]
    sets_any: bool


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
        defining = [part for part in work if score.name in self._names[part].writes]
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
                return Referral(kind=ReferralKind(incident))
        for stop in stops:
            if stop.kind not in _OWN_FAULT:
                return Referral(kind=ReferralKind.STOPPED, stop=stop)
        return None

    def _behind(self, failed: list[Part], others: list[Part]) -> list[Part]:
        """The failed cells, and those that may have set or changed something that they use."""
        found = failed + [part for part in others if self._names[part].sets_any]
        for part in found:
            used = self._names[part].reads - self._given_imports
            for other in others:
                may_set = self._names[other].writes
                if other.is_work:
                    may_set = may_set | self._may_change[other]
                if used & may_set and other not in found:
                    found.append(other)
        return found

    @cached_property
    def _names(self) -> dict[Part, _Names]:
        names = {}
        for part in self._runs:
            # Magics cannot be parsed, so any word in one may be a name.
            magics = [each for each in part.cell.statements if not parse(each)]
            words = set(re.findall(r"\w+", " ".join(magics)))
            sets_any = bool(_SETS_ANY_NAME.search(part.cell.source))
            names[part] = _Names(part.cell.reads | words, part.cell.writes | words, sets_any)
        return names

    @cached_property
    def _may_change(self) -> dict[Part, set[str]]:
        """A cell can change a list or an array that it reads, or that a function it calls uses."""
        functions = {part: _bound_in([part], _FUNCTIONS) for part in self._runs}
        changes = {}
        for part in self._runs:
            used, called = set(self._names[part].reads), {part}
            while more := {each for each in self._runs if functions[each] & used} - called:
                called |= more
                used.update(*(each.cell.reads | each.cell.writes for each in more))
            changes[part] = used & self._data
        return changes

    @cached_property
    def _given_imports(self) -> set[str]:
        """Importing NumPy again does not make a cell necessary."""
        provided = [part for part in self._runs if part.role is Role.PROVIDED]
        return _bound_in(provided, _IMPORTS)

    @cached_property
    def _data(self) -> set[str]:
        written = set().union(*(part.cell.writes for part in self._runs))
        return written - _bound_in(self._runs, _IMPORTS + _FUNCTIONS)


def _read_by_functions(part: Part) -> set[str]:
    functions = [each for each in part.cell.statements if bound_names(each, _FUNCTIONS)]
    return set().union(*(global_names(function)[0] for function in functions))


def _bound_in(parts: Iterable[Part], kinds: tuple[type, ...]) -> set[str]:
    statements = (statement for part in parts for statement in part.cell.statements)
    return set().union(*(bound_names(statement, kinds) for statement in statements))
