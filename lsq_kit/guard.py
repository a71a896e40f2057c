"""Stop code that runs for too long.

A second thread does that at no cost to the code, and leaves debuggers and coverage alone.
A browser has no threads, so there Python's `sys.monitoring` looks at the clock in each loop.
"""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable
from types import CodeType
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

HAS_THREADS = sys.platform != "emscripten"
_TOOL = 4  # one of the numbers that `sys.monitoring` has not reserved
_LIBRARIES = ("<frozen", *map(os.path.dirname, [os.__file__, np.__path__[0], __file__]))

_deadlines: list[float] = []  # several, if one `within` runs inside another


class TooLong(BaseException):
    """Not an Exception, so that `except Exception` in the stopped code does not catch it."""


def within(seconds: float, work: Callable[[], T]) -> T:
    """Return `work()`, or raise TooLong inside it once the time is up."""
    return _with_a_thread(seconds, work) if HAS_THREADS else _with_monitoring(seconds, work)


def _with_a_thread(seconds: float, work: Callable[[], T]) -> T:
    import ctypes

    worker, finished, lock = threading.get_ident(), threading.Event(), threading.Lock()
    raise_in_thread = ctypes.pythonapi.PyThreadState_SetAsyncExc

    def watch() -> None:
        finished.wait(seconds)
        while not finished.wait(0.02):  # again and again, since a bare `except` swallows it
            with lock:
                if not finished.is_set() and not _is_being_debugged(worker):
                    raise_in_thread(ctypes.c_ulong(worker), ctypes.py_object(TooLong))

    threading.Thread(target=watch, daemon=True).start()
    try:
        return work()
    finally:
        while not finished.is_set():
            try:
                with lock:
                    finished.set()
            except TooLong:  # it arrived just as the work ended
                continue


def _is_being_debugged(thread: int) -> bool:
    frames = traceback.walk_stack(sys._current_frames()[thread])
    return any(frame.f_globals.get("__name__") in ("bdb", "pydevd") for frame, _ in frames)


def _with_monitoring(seconds: float, work: Callable[[], T]) -> T:
    monitoring = vars(sys)["monitoring"]  # new in Python 3.12

    def look_at_the_clock(code: CodeType, *_: int) -> Any:
        if code.co_filename.startswith(_LIBRARIES):
            return monitoring.DISABLE  # they keep their speed, and can tidy up after a stop
        if time.monotonic() > _deadlines[-1]:
            raise TooLong

    if not _deadlines:
        monitoring.use_tool_id(_TOOL, "lsq_kit")
        monitoring.register_callback(_TOOL, monitoring.events.JUMP, look_at_the_clock)
        monitoring.register_callback(_TOOL, monitoring.events.PY_START, look_at_the_clock)
    _deadlines.append(min([time.monotonic() + seconds, *_deadlines]))
    try:
        monitoring.set_events(_TOOL, monitoring.events.JUMP | monitoring.events.PY_START)
        return work()
    finally:
        _deadlines.pop()
        if not _deadlines:
            monitoring.set_events(_TOOL, monitoring.events.NO_EVENTS)
            monitoring.free_tool_id(_TOOL)
