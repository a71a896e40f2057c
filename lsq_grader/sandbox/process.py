"""The grader's end of one student's process: requests, replies and the limits on them."""

import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from lsq_grader.core.incidents import Incident
from lsq_grader.core.reasons import Attention, Cause, NeedsAttention, StopKind
from lsq_grader.sandbox.backends import Child, Usage
from lsq_grader.sandbox.protocol import (
    MAX_IMAGE_BYTES,
    InquiryReply,
    Noticed,
    OutOfMemory,
    Reached,
    Request,
    RunCell,
    to_line,
)
from lsq_grader.sandbox.replies import Stopped, read_reply
from lsq_grader.sandbox.scratch import is_overfull, require_disk_space
from lsq_grader.settings import MEGABYTE, Limits

Reply = TypeVar("Reply")
# For each kind of question that a process may ask, what answers it.
InquiryHandlers = Mapping[type, Callable[[Any], InquiryReply]]

TICK_SECONDS = 0.1
# How many times longer than its processor time a request may take on a busy machine.
PATIENCE = 60
# Where the system does not report sleep, code counts as asleep once it has had less than this share
# of a processor for this long. Code that wants to run gets more, on any machine within PATIENCE.
QUIET_SHARE, QUIET_TICKS = 0.01, 30
# What Python and its libraries may hold, beside the notebook's own memory.
INTERPRETER_MB = 200


@dataclass
class _Clock:
    """Counts the time that the code runs or sleeps, and not the time it waits for a processor."""

    allowed: float
    cpu_at_start: float
    asleep: float = 0.0
    ticks: int = 0
    paused: bool = False
    recent_cpu: deque[float] = field(default_factory=lambda: deque(maxlen=QUIET_TICKS))

    def has_been_quiet(self) -> bool:
        used = self.recent_cpu[-1] - self.recent_cpu[0]
        has_waited = len(self.recent_cpu) == QUIET_TICKS
        return has_waited and used < QUIET_SHARE * QUIET_TICKS * TICK_SECONDS


def _most_steps(request: Request) -> int:
    """So that code cannot gain time by claiming more."""
    return request.source.count("\n") + 2 if isinstance(request, RunCell) else 0


class StudentProcess:
    """A watchdog thread measures the process from outside, and ends it at a limit."""

    def __init__(self, child: Child, scratch: Path, limits: Limits, cleanup: ExitStack) -> None:
        self._child, self._scratch, self._limits, self._cleanup = child, scratch, limits, cleanup
        self._reply_bytes = 10 * MEGABYTE + 2 * MAX_IMAGE_BYTES * limits.figures
        self._clock: _Clock | None = None
        self._step = self._last_step = 0
        self._asleep = 0.0
        self._verdict: Exception | None = None
        self._is_overdue = False
        self._cpu_at_start = self._read_cpu()
        self._closed = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    @property
    def seconds_used(self) -> float:
        return self._cpu - self._cpu_at_start + self._asleep

    def send(self, message: Request | InquiryReply) -> None:
        if isinstance(message, Request):
            self._step, self._last_step = 0, _most_steps(message)
        with suppress(OSError):  # if the process has ended, the missing reply will say so
            self._child.requests.write(to_line(message))
            self._child.requests.flush()

    def receive(
        self,
        expected: type[Reply],
        seconds: float,
        answers: InquiryHandlers,
        noticed: set[Incident],
    ) -> Reply:
        """Return the next reply, or raise Stopped. Each step on the way may take `seconds`.

        The incidents on the way are added to `noticed`.
        """
        clock = self._clock = _Clock(seconds, self._cpu)
        try:
            while True:
                match message := self._next_message(expected, *answers):
                    case Noticed(incident):
                        noticed.add(incident)
                        require_disk_space(self._scratch.parent)
                    case Reached(step):
                        if self._step < step <= self._last_step:
                            self._step = step
                            clock = self._clock = _Clock(seconds, self._recent_cpu())
                    case OutOfMemory():
                        raise Stopped(StopKind.MEMORY, self._limits.memory_mb)
                    case _ if isinstance(message, expected):
                        return message
                    case _:
                        clock.paused = True
                        self.send(answers[type(message)](message))
                        clock.paused = False
        except Stopped as stopped:
            stopped.step = self._step
            raise
        finally:
            self._clock = None
            self._recent_cpu()

    def close(self) -> None:
        self._closed.set()
        self._watchdog.join()
        self._cleanup.close()

    def _next_message(self, *expected: type) -> Any:
        try:
            line = self._child.replies.readline(self._reply_bytes)
        except OSError:
            line = b""
        # The process does not wait for us. What it said before it broke a limit still counts, so
        # that the stop falls on the step or the case at fault.
        if self._verdict and (self._is_overdue or not line.endswith(b"\n")):
            raise self._verdict
        if not line:
            raise Stopped(StopKind.CRASH)
        return read_reply(line, *expected, Noticed, Reached, OutOfMemory)

    def _watch(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            usage = self._child.usage()
            if usage:
                overtime = self._overtime(usage)
                self._is_overdue = overtime is not None
                self._verdict = overtime or self._overuse(usage)
            # Even when it has ended, its children would keep the connection open.
            if self._verdict or not usage:
                self._child.kill()
                return

    def _overtime(self, usage: Usage) -> Exception | None:
        clock, cpu_before = self._clock, self._cpu
        cpu = self._read_cpu()
        if clock is None:
            return None
        clock.ticks += 1
        clock.recent_cpu.append(cpu)
        if usage.is_idle is None:
            is_asleep = clock.has_been_quiet()
        else:
            is_asleep = usage.is_idle and cpu == cpu_before
        if is_asleep and not clock.paused:
            clock.asleep += TICK_SECONDS
            self._asleep += TICK_SECONDS
        if cpu - clock.cpu_at_start + clock.asleep > clock.allowed:
            return Stopped(StopKind.TIME, clock.allowed)
        if clock.ticks * TICK_SECONDS > PATIENCE * max(clock.allowed, 1):
            return NeedsAttention(Attention(cause=Cause.NO_PROGRESS))
        return None

    def _overuse(self, usage: Usage) -> Stopped | None:
        limits = self._limits
        if usage.further_processes > limits.processes:
            return Stopped(StopKind.PROCESSES, limits.processes)
        if usage.memory_bytes > (limits.memory_mb + INTERPRETER_MB) * MEGABYTE:
            return Stopped(StopKind.MEMORY, limits.memory_mb)
        if is_overfull(self._scratch, limits.folder_mb * MEGABYTE):
            return Stopped(StopKind.DISK, limits.folder_mb)
        return None

    def _recent_cpu(self) -> float:
        """Reading it takes longer than most requests do."""
        is_old = time.monotonic() > self._cpu_read_at + TICK_SECONDS / 10
        return self._read_cpu() if is_old else self._cpu

    def _read_cpu(self) -> float:
        self._cpu_read_at = time.monotonic()
        self._cpu = self._child.processor_seconds()
        return self._cpu
