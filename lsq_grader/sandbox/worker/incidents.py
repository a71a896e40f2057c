"""Notice whatever goes otherwise here than it would on the student's own computer.

Python's audit events show each attempt, wherever it is made and whatever becomes of the error.
Errors show the rest, so each one that reaches the notebook's code is looked at, caught or not.
"""

import ast
import builtins
import functools
import inspect
import os
import socket
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell

from lsq_grader.core.incidents import Incident
from lsq_grader.sandbox.protocol import Origin

_WATCH = "__lsq_watch__"  # the name under which the notebook's code finds the Watch
# Libraries look in these for facts about the computer, or for the lines of a traceback, and do
# without them.
_ONLY_PROBED = ("/etc/", "/proc/", "/sys/", os.path.dirname(__file__))
_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_ALWAYS = {
    "builtins.input": Incident.ASKS_FOR_INPUT,
    **dict.fromkeys(
        ["socket.bind", "socket.connect", "socket.getaddrinfo", "socket.gethostbyname"],
        Incident.NETWORK,
    ),
    # What goes wrong in another process cannot be seen from this one.
    **dict.fromkeys(
        ["os.exec", "os.fork", "os.forkpty", "os.posix_spawn", "os.system", "subprocess.Popen"],
        Incident.STARTS_PROCESS,
    ),
}
# They start a new Python with no event of their own. Seatbelt stops Homebrew's and python.org's.
_SPAWNERS = ("multiprocessing.popen_spawn_posix", "multiprocessing.popen_forkserver")
_READS_A_PATH = {"open", "os.listdir", "os.scandir"}
_CHANGES_A_PATH = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "sqlite3.connect"}
_AUDITED = {"socket.__new__", *_ALWAYS, *_READS_A_PATH, *_CHANGES_A_PATH}
# The student's own computer would raise these too.
_ORDINARY = (FileExistsError, IsADirectoryError, NotADirectoryError, TimeoutError)


class Watch:
    """Reports incidents. As a context manager, it looks at the error that passes through it."""

    def __init__(self, report: Callable[[Incident], None]) -> None:
        self._report, self._scratch = report, os.getcwd() + os.sep
        self._reported: set[Incident] = set()
        self._thread = threading.local()

    def install(self) -> None:
        setattr(builtins, _WATCH, self)
        sys.meta_path.append(self)
        threading.excepthook = lambda failed: self.error(failed.exc_value)

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event == "import" and arguments[0] in _SPAWNERS:
                self.note(Incident.STARTS_PROCESS)
            elif event in _AUDITED and not getattr(self._thread, "paused", False):
                with self.paused():
                    self._attempt(event, arguments)

        sys.addaudithook(audit)

    def start_afresh(self) -> None:
        """Each kind is reported once for each request."""
        self._reported.clear()

    def note(self, incident: Incident) -> None:
        if incident not in self._reported:
            self._reported.add(incident)
            self._report(incident)

    def error(self, error: BaseException | None) -> None:
        errors = [error] if error else []
        for each in errors:
            if incident := _incident_behind(each):
                self.note(incident)
            causes = [each.__cause__, each.__context__, *getattr(each, "exceptions", ())]
            errors += [cause for cause in causes if cause and cause not in errors]

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self.error(error)

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._thread.paused = True
        try:
            yield
        finally:
            self._thread.paused = False

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        """Python asks this last, so the module is not installed."""
        importer = next((frame for frame in _stack() if not _is_importing(frame)), None)
        if path is None and importer and self._is_the_notebooks(importer):
            self.note(Incident.MISSING_PACKAGE)

    def _attempt(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "socket.__new__":
            is_remote = arguments[1] in (socket.AF_INET, socket.AF_INET6)
            incident = Incident.NETWORK if is_remote else None
        elif event in _ALWAYS:
            incident = _ALWAYS[event]
        else:
            writes = event in _CHANGES_A_PATH or (event == "open" and arguments[2] & _WRITES)
            incident = Incident.REFUSED if self._is_refused(arguments[0], writes) else None
        if incident and not self._a_library_is_starting():
            self.note(incident)

    def _is_refused(self, path: object, writes: bool) -> bool:
        if not isinstance(path, str | bytes | os.PathLike):
            return False
        try:
            absolute = os.path.abspath(os.fsdecode(path))
            if (absolute + os.sep).startswith(self._scratch) or absolute == os.devnull:
                return False
            if not writes and not absolute.startswith(_ONLY_PROBED):
                os.close(os.open(absolute, os.O_RDONLY | getattr(os, "O_NONBLOCK", 0)))
            return writes
        except (OSError, ValueError) as error:
            return isinstance(error, PermissionError)

    def _a_library_is_starting(self) -> bool:
        """As they are imported, libraries try many things that they can do without."""
        for frame in _stack():
            if self._is_the_notebooks(frame):
                return False
            if _is_importing(frame):
                return True
        return False

    def _is_the_notebooks(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith((*Origin, self._scratch))


class Watched:
    """A function whose errors the Watch sees, for a caller that will catch them."""

    def __init__(self, function: Callable[..., Any], watch: Watch) -> None:
        functools.update_wrapper(self, function, updated=())
        self._function, self._watch = function, watch

    def __call__(self, *arguments: Any) -> Any:
        with self._watch:
            return self._function(*arguments)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)


class ShowCaughtErrors(ast.NodeTransformer):
    """Put the body of each `try` and `with` inside the Watch, since either can catch an error."""

    def _watch_body(self, node: ast.Try | ast.TryStar | ast.With | ast.AsyncWith) -> ast.AST:
        self.generic_visit(node)
        watch = ast.With(items=[ast.withitem(ast.Name(_WATCH, ast.Load()))], body=node.body)
        node.body = [ast.copy_location(watch, node)]
        return node

    visit_Try = visit_TryStar = visit_With = visit_AsyncWith = _watch_body


def _incident_behind(error: BaseException) -> Incident | None:
    if isinstance(error, ImportError):
        return Incident.MISSING_PACKAGE
    if isinstance(error, FileNotFoundError):
        return Incident.MISSING_FILE
    if isinstance(error, OSError) and not isinstance(error, _ORDINARY):
        return Incident.REFUSED
    if isinstance(error, UsageError):
        return Incident.UNSUPPORTED
    if isinstance(error, AttributeError) and _stands_in_for_jupyter(error.obj):
        return Incident.UNSUPPORTED
    if isinstance(error, KeyError) and _raised_in(error) == "os":  # an environment variable
        return Incident.UNSUPPORTED
    if isinstance(error, NotImplementedError) and _raised_in(error).startswith("IPython"):
        return Incident.UNSUPPORTED
    return None


def _stands_in_for_jupyter(thing: object) -> bool:
    return isinstance(thing, InteractiveShell) or type(thing).__module__.startswith(__package__)


def _raised_in(error: BaseException) -> str:
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return str(frames[-1].f_globals.get("__name__")) if frames else ""


def _stack() -> Iterator[FrameType]:
    """From the innermost frame outwards, without this module's."""
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals is not globals():
            yield frame
        frame = frame.f_back


def _is_importing(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(("importlib", "_frozen_importlib"))
