"""Run cells and call functions when the grader asks."""

import asyncio
import copy
import inspect
import linecache
import numbers
import os
import sys
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import IO, Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.display import display

import lsq_kit
from lsq_grader.core.incidents import Incident
from lsq_grader.core.statements import parse, split_statements
from lsq_grader.sandbox import protocol
from lsq_grader.sandbox.protocol import Count, Done, Drawing, Origin, read_request, to_line
from lsq_grader.sandbox.worker.capture import Capture, ErrorStream
from lsq_grader.sandbox.worker.incidents import Watch, Watched
from lsq_grader.sandbox.worker.memory import PeakMemory
from lsq_grader.sandbox.worker.names import Definitions, SharedData
from lsq_grader.sandbox.worker.shell import Shell
from lsq_kit import selfcheck
from lsq_kit.calling import as_function, call
from lsq_kit.plain import decode, encode

# Made beforehand, while there is memory to make it with.
_OUT_OF_MEMORY = to_line(protocol.OutOfMemory())


class Interpreter:
    def __init__(
        self, shell: Shell, policy: protocol.Policy, requests: IO[bytes], replies: IO[bytes]
    ) -> None:
        self.shell, self.pid = shell, os.getpid()
        self.capture = Capture(policy.output_characters, policy.figures, self._recognise)
        self.watch = Watch(self._notice)
        self.memory = PeakMemory(policy.memory_bytes)
        self.requests, self.replies = requests, replies
        self.namespace = shell.user_ns
        self.definitions = Definitions(self.namespace)
        self.shared_data = SharedData({})
        self.cells_run = 0
        self.origin = Origin.STUDENT
        self.findings: list[protocol.Found] = []

    def serve(self) -> None:
        sys.stdout = sys.stderr = self.capture
        self.shell.display_pub, self.shell.on_error = self.capture, self._report_error
        self.shell.watch = self.watch
        plt.show, lsq_kit.show = self.capture.show_figures, self.capture.show_described
        selfcheck.SECONDS = None  # only the grader's own limits stop code here
        # As in Jupyter, all code runs in one task of a running event loop.
        loop = asyncio.new_event_loop()
        asyncio.set_event_loop(loop)
        self.watch.install()
        with self.shell.builtin_trap, self.shell.display_trap:
            loop.run_until_complete(self._answer_requests())

    async def _answer_requests(self) -> None:
        while line := self.requests.readline():
            self.watch.start_afresh()
            try:
                self._reply(await self._handle(read_request(line)))
            except MemoryError:
                self._write(_OUT_OF_MEMORY)

    @property
    def _is_fork(self) -> bool:
        """A process that the notebook has forked must neither talk to the grader nor listen."""
        return os.getpid() != self.pid

    def send(self, reply: object) -> None:
        self._write(to_line(reply))

    def _reply(self, reply: object) -> None:
        self.memory.check()
        self.send(reply)

    def _write(self, line: bytes) -> None:
        if self._is_fork:  # so it has run on to the end of the statement or case that made it
            os._exit(0)
        self.replies.write(line)
        self.replies.flush()

    def _ask(self, question: protocol.Inquiry) -> Any:
        self.send(question)
        return read_request(self.requests.readline())

    def _notice(self, incident: Incident) -> None:
        if not self._is_fork:
            self.send(protocol.Noticed(incident))

    def _recognise(self, sketch: protocol.Sketch) -> str:
        # The notebook's own threads must not read the grader's requests either.
        may_ask = not self._is_fork and threading.current_thread() is threading.main_thread()
        return self._ask(sketch).key if may_ask else ""

    def _report_error(self, error: BaseException) -> None:
        self.watch.error(error)
        self.capture.error(error)
        if isinstance(error, selfcheck.CheckFailed):
            self.findings = [
                protocol.Found(each.slip.name, each.subject, list(each.lines))
                for each in error.findings
            ]

    async def _handle(self, request: protocol.Request) -> object:
        match request:
            case protocol.BeginNotebook(exercises, given_files, ignored_stderr):
                self.definitions = Definitions(self.namespace, exercises)
                sys.stderr = ErrorStream(self.capture, given_files, ignored_stderr)
            case protocol.RunCell():
                return await self._run_cell(request)
            case protocol.CopyData():
                self.shared_data = SharedData(self.namespace, self.shell.user_ns_hidden)
            case protocol.RestoreData(names):
                unchanged = self.shared_data.unchanged()
                return protocol.DataRestored(self.shared_data.restore(names), unchanged)
            case protocol.CountDefinitions(name):
                if name in self.definitions.overflowed:
                    self.watch.note(Incident.TOO_MANY_DEFINITIONS)
                return Count(self.definitions.count(name))
            case protocol.SelectDefinition(name, index):
                self.definitions.select(name, index)
            case protocol.Call():
                *others, last = request.cases
                for inputs in others:
                    self._reply(self._call(request, inputs))
                return self._call(request, last)
            case protocol.CallSolution(name, inputs):
                return self._call_solution(name, inputs)
        return Done()

    async def _run_cell(self, cell: protocol.RunCell) -> protocol.CellEnded:
        statements = self._begin_cell(cell)
        value = None
        names_at_error: dict[str, Any] = {}  # at the cell's first
        for step, statement in enumerate(statements):
            if step in cell.skipped:
                continue
            if step:
                self.send(protocol.Reached(step))
            is_last = step == len(statements) - 1
            value, has_failed = await self._run_statement(statement, step, is_last)
            if has_failed and not names_at_error:
                names_at_error = dict(self.namespace)
            if self._is_fork:
                return protocol.CellEnded()
        await asyncio.sleep(0)  # tasks that the cell has made start now
        self.definitions.after_cell(statements[0] if self.origin is Origin.TEST else "")
        changed = [
            name for name, old in names_at_error.items() if self.namespace.get(name) is not old
        ]

        if len(statements) in cell.skipped:
            value = None
            plt.close("all")
        elif value is not None or plt.get_fignums():
            self.send(protocol.Reached(len(statements)))
        return self._end_cell(value, changed)

    def _begin_cell(self, cell: protocol.RunCell) -> list[str]:
        self.cells_run += 1
        self.origin, self.capture.drawing = Origin(cell.origin), Drawing(cell.drawing)
        self.capture.take()
        source = cell.source
        # For tests that read `In`. Their own text stays out of it, since part may be hidden.
        history = "" if self.origin is Origin.TEST else source
        assert self.shell.history_manager
        self.shell.history_manager.store_inputs(self.cells_run, history)
        try:
            if not parse(source):  # plain Python needs no transforming, which is slow
                source = self.shell.transform_cell(source)
        except Exception as error:
            self._report_error(error)
        return [source] if cell.whole else split_statements(source)

    async def _run_statement(self, source: str, step: int, is_last: bool) -> tuple[Any, bool]:
        """Return its value, and whether it failed."""
        name = f"{self.origin}{self.cells_run}-{step}>"
        if self.origin is not Origin.TEST:
            linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        value, error = await self.shell.evaluate(source, name, is_last)
        if isinstance(error, MemoryError):
            raise error
        if error:
            self._report_error(error)
        self.definitions.after_statement()
        self.memory.check()
        return value, error is not None

    def _end_cell(self, value: Any, changed: list[str]) -> protocol.CellEnded:
        number = None
        try:
            if value is not None:
                if isinstance(value, numbers.Real) and type(value) is not bool:
                    number = float(value)
                self.shell.remember_output(value, self.cells_run)
                display(value)
            self.capture.show_figures()
        except Exception as error:
            self._report_error(error)
        undrawn = self.capture.has_undrawn_figures
        is_false = value is False or value is np.False_
        findings, self.findings = self.findings, []
        return protocol.CellEnded(self.capture.take(), is_false, number, undrawn, findings, changed)

    def _call(self, request: protocol.Call, inputs: Any) -> protocol.Called:
        own = {helper: self.namespace.get(helper) for helper in request.stand_ins}
        self.namespace.update({helper: self._stand_in(helper, own[helper]) for helper in own})
        self.capture.drawing = Drawing.NONE
        name = request.name
        try:
            with self.definitions.as_checked(name) if request.names_as_checked else nullcontext():
                function = Watched(as_function(self.namespace[name]), self.watch)
                outcome = call(function, inputs, request.forbidden)
            return protocol.Called(outcome.to_plain())
        finally:
            self.namespace.update(own)
            plt.close("all")

    def _call_solution(self, name: str, inputs: list[Any]) -> protocol.StandInResult:
        """The result alone, and nothing about a failure."""
        try:
            solution = as_function(self.namespace[name])
            return protocol.StandInResult(encode(solution(*decode(inputs))))
        except Exception:
            return protocol.StandInResult()

    def _stand_in(self, name: str, own: Any) -> Callable[..., Any]:
        def in_order(args: Any, kwargs: Any) -> Any:
            return inspect.signature(own).bind(*args, **kwargs).args if kwargs else args

        def ask_the_grader(*args: Any, **kwargs: Any) -> Any:
            args = in_order(args, kwargs)
            value = decode(self._ask(protocol.StandInWanted(name, encode(list(args)))).value)
            if value is None:
                raise ValueError(f"{name} has no answer for the inputs that it was given")
            return value

        class Model:
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                self.settings = in_order(args, kwargs)

            def fit(self, X: Any, y: Any) -> "Model":
                self.data = copy.deepcopy((X, y))
                return self

            def predict(self, X: Any) -> Any:
                return ask_the_grader(*self.settings, *self.data, X)

        return Model if isinstance(own, type) else ask_the_grader
