"""One notebook's run, which outlives the processes that it runs in.

When code hangs or crashes, its process is replaced. The new one replays every request that
succeeded, so only the statement or the call that was at fault is lost.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from nbformat import NotebookNode

from lsq_grader.core.incidents import Incident
from lsq_grader.core.reasons import Attention, Cause, NeedsAttention, Stop
from lsq_grader.core.wording import stop_text
from lsq_grader.sandbox import protocol
from lsq_grader.sandbox.known_figures import KnownFigure
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.sandbox.process import InquiryHandlers, Reply, StudentProcess
from lsq_grader.sandbox.protocol import (
    KEPT_DEFINITIONS,
    CellEnded,
    Count,
    Done,
    Drawing,
    Origin,
    Picture,
    Recognised,
    Request,
    RunCell,
    Sketch,
)
from lsq_grader.sandbox.replies import (
    OutputFilter,
    Stopped,
    error_output,
    read_findings,
    read_outcome,
)
from lsq_kit.calling import Outcome
from lsq_kit.diagnosis.slips import Finding

MAX_RESTARTS = 60
MOST_NAMES = 1000


@dataclass
class CellRun:
    outputs: list[NotebookNode] = field(default_factory=list)
    stop: Stop | None = None  # why the process had to be replaced
    incidents: set[Incident] = field(default_factory=set)
    drawn: list[tuple[Sketch, str]] = field(default_factory=list)  # figures, with their pictures
    changed_after_error: set[str] = field(default_factory=set)
    has_undrawn_figures: bool = False
    is_false: bool = False  # the value of the last line
    number: float | None = None  # that value, if it is a number
    findings: list[Finding] = field(default_factory=list)  # of a self-check that failed
    seconds: float = 0.0

    @property
    def error(self) -> NotebookNode | None:
        return next((output for output in self.outputs if output.output_type == "error"), None)


class _Succeeded(NamedTuple):
    request: Request
    reply: type
    seconds: float = 0


def _without(request: Request, step: int) -> RunCell | None:
    """What is left to try of a request that was stopped in this step."""
    if isinstance(request, RunCell) and step not in request.skipped:
        return replace(request, skipped=(*request.skipped, step))
    return None


class Session:
    def __init__(
        self, launcher: Launcher, files: Mapping[str, bytes], total_seconds: float
    ) -> None:
        self.launcher, self._files, self._total_seconds = launcher, files, total_seconds
        self._filter = OutputFilter(launcher.limits)
        self._process: StudentProcess | None = None
        self._journal: list[_Succeeded] = []
        self._seconds_spent = 0.0
        self._restarts = 0
        self._known_figures: Sequence[KnownFigure] = ()
        self._answers: InquiryHandlers = {Sketch: self._recognise}
        self._incidents: set[Incident] = set()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self._end_process()

    @property
    def seconds_used(self) -> float:
        return self._seconds_spent + (self._process.seconds_used if self._process else 0)

    def begin_notebook(
        self,
        exercises: Collection[str],
        given_files: Collection[str],
        known_figures: Sequence[KnownFigure],
        ignored_stderr: str = "",
    ) -> None:
        """Call this first."""
        self._known_figures = known_figures
        begin = protocol.BeginNotebook([*exercises], [*given_files], ignored_stderr)
        self._journal.append(_Succeeded(begin, Done))

    def begin_with(self, source: str) -> None:
        """Have this code run first, if a process is ever needed."""
        self._journal.append(_Succeeded(RunCell(source, Origin.STUDENT, whole=False), CellEnded))

    def run_cell(
        self,
        source: str,
        seconds: float,
        *,
        origin: Origin = Origin.STUDENT,
        whole: bool = False,
        drawing: Drawing = Drawing.ALL,
    ) -> CellRun:
        """Run each statement, even after one has failed, unless the cell is to run whole."""
        start = self.seconds_used
        request = RunCell(source, origin, whole or origin is Origin.TEST, drawing)
        ended, stop = self._run_to_the_end(request, seconds)
        outputs = self._filter([self._with_picture(output) for output in ended.outputs])
        if stop:
            outputs.append(error_output("Stopped", f"This code was stopped: {stop_text(stop)}."))
        pictures = [output for output in ended.outputs if isinstance(output, Picture)]
        return CellRun(
            outputs,
            stop,
            incidents=self.take_incidents(),
            drawn=[(each.sketch, each.data) for each in pictures if each.sketch],
            changed_after_error=set(ended.changed_after_error[:MOST_NAMES]),
            has_undrawn_figures=ended.has_undrawn_figures,
            is_false=ended.is_false,
            number=ended.number,
            findings=read_findings(ended.findings),
            seconds=self.seconds_used - start,
        )

    def take_incidents(self) -> set[Incident]:
        """All since the last time. `run_cell` takes those of its cell."""
        incidents, self._incidents = self._incidents, set()
        return incidents

    def copy_data(self) -> None:
        with suppress(Stopped):
            self._ask_and_remember(protocol.CopyData(), Done)

    def restore_data(self, names: list[str]) -> protocol.DataRestored:
        """Put these arrays and lists back as they were at `copy_data`."""
        try:
            reply = self._ask_and_remember(protocol.RestoreData(names), protocol.DataRestored)
        except Stopped:
            return protocol.DataRestored([], [])
        restored = [name for name in names if name in reply.restored]
        return protocol.DataRestored(restored, reply.unchanged[:MOST_NAMES])

    def count_definitions(self, name: str) -> int:
        return min(self._ask(protocol.CountDefinitions(name), Count).count, KEPT_DEFINITIONS)

    def select_definition(self, name: str, index: int) -> None:
        self._ask_and_remember(protocol.SelectDefinition(name, index), Done)

    def call(
        self,
        call: protocol.Call,
        seconds: float,
        stand_in: Callable[[protocol.StandInWanted], protocol.StandInResult],
    ) -> Iterator[Outcome]:
        """Take all the outcomes before asking anything else. Raises Stopped if one never comes."""
        self._running_process().send(call)
        for _ in call.cases:
            called = self._receive(protocol.Called, seconds, {protocol.StandInWanted: stand_in})
            yield read_outcome(called.outcome)

    def call_solution(self, call: protocol.CallSolution) -> protocol.StandInResult:
        return self._ask(call, protocol.StandInResult, self.launcher.limits.case_seconds)

    def _run_to_the_end(self, cell: RunCell, seconds: float) -> tuple[CellEnded, Stop | None]:
        request: RunCell | None = cell
        stop = None
        while request:
            try:
                ended = self._ask(request, CellEnded, seconds)
            except Stopped as stopped:
                stop, request = stopped.stop, _without(request, stopped.step)
            else:
                # The figures are kept by now, so a replay need not draw them.
                undrawn = replace(request, drawing=Drawing.NONE)
                self._journal.append(_Succeeded(undrawn, CellEnded, seconds))
                return ended, stop
        return CellEnded(), stop

    def _recognise(self, sketch: Sketch) -> Recognised:
        keys = (each.key for each in self._known_figures if each.looks_like(sketch))
        return Recognised(next(keys, ""))

    def _with_picture(self, output: protocol.Output) -> protocol.Output:
        if isinstance(output, Picture) and output.key:
            pictures = (each.picture for each in self._known_figures if each.key == output.key)
            return replace(output, data=next(pictures, ""))
        return output

    def _ask_and_remember(self, request: Request, expected: type[Reply]) -> Reply:
        reply = self._ask(request, expected)
        self._journal.append(_Succeeded(request, expected))
        return reply

    def _ask(self, request: Request, expected: type[Reply], seconds: float = 0) -> Reply:
        self._running_process().send(request)
        return self._receive(expected, seconds or self.launcher.limits.cell_seconds, self._answers)

    def _receive(self, expected: type[Reply], seconds: float, answers: InquiryHandlers) -> Reply:
        assert self._process
        try:
            return self._process.receive(expected, seconds, answers, self._incidents)
        except Stopped:
            self._end_process()
            raise

    def _running_process(self) -> StudentProcess:
        while True:
            if self.seconds_used > self._total_seconds:
                raise NeedsAttention(Attention(cause=Cause.TOTAL_TIME, limit=self._total_seconds))
            if self._process:
                return self._process
            self._restarts += 1
            if self._restarts > MAX_RESTARTS:
                raise NeedsAttention(Attention(cause=Cause.TOO_MANY_STOPS, limit=MAX_RESTARTS))
            self._process = self.launcher.start(self._files)
            self._replay(self._process)

    def _replay(self, process: StudentProcess) -> None:
        for index, (request, expected, seconds) in enumerate(self._journal):
            try:
                allowed = max(seconds, self.launcher.limits.cell_seconds)
                process.send(request)
                # Its incidents were noted the first time.
                process.receive(expected, allowed, self._answers, noticed=set())
            except Stopped as stopped:
                rest = _without(request, stopped.step)
                self._journal[index : index + 1] = (
                    [_Succeeded(rest, expected, seconds)] if rest else []
                )
                self._end_process()
                return

    def _end_process(self) -> None:
        if self._process:
            self._process.close()
            self._seconds_spent += self._process.seconds_used
            self._process = None
