"""Find what can confine code here, and start each student's process in a folder of its own."""

import os
import socket
import sys
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.sandbox.backends import Forking, NotConfined, Spawning
from lsq_grader.sandbox.process import StudentProcess
from lsq_grader.sandbox.protocol import Method, Policy
from lsq_grader.sandbox.readable import Paths
from lsq_grader.sandbox.scratch import temporary_folder
from lsq_grader.settings import CONFIG_FILE, MEGABYTE


@dataclass(frozen=True)
class Confinement:
    method: Method
    description: str  # for the instructor. Without a method, it is the reason why there is none.


def confinement() -> Confinement:
    """This starts no process. Whether the method holds is tested in each one that is started."""
    if sys.platform == "darwin":
        return Confinement(Method.SEATBELT, "Seatbelt")
    if sys.platform != "linux":
        return Confinement(Method.NONE, "confinement needs Linux, WSL2 or macOS")
    try:
        import pyseccomp  # noqa: F401
    except (ImportError, RuntimeError):
        return Confinement(Method.NONE, "libseccomp is not installed")
    from py_landlock import LandlockError, landlock_sys

    try:
        version = landlock_sys.get_abi_version()
    except LandlockError:
        if os.geteuid() == 0:
            return Confinement(Method.USER, "a separate user for each notebook, and seccomp")
        return Confinement(Method.NONE, "Linux has no Landlock here, and you are not root")
    return Confinement(Method.LANDLOCK, f"Landlock (ABI {version}) and seccomp")


class Launcher:
    """Use as a context manager. `trusted` is for our own code, which may run unconfined."""

    def __init__(self, course: Course, *, trusted: bool = False) -> None:
        self.course, self.limits = course, course.limits
        self._must_confine = not (trusted or course.settings.allow_unconfined)
        available = confinement()
        # Why code runs with all the instructor's rights, once that is known to be so.
        self.unconfined = available.description if available.method is Method.NONE else ""
        if available.method is Method.NONE and self._must_confine:
            raise _refusal(available.description)
        self._cleanup, self._lock = ExitStack(), threading.Lock()
        self._preferred = self._cleanup.enter_context(_ProcessStarter(course, available.method))
        self._starter = self._preferred

    def __enter__(self) -> "Launcher":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._cleanup.close()

    def start(self, files: Mapping[str, bytes]) -> StudentProcess:
        try:
            return self._starter.start(files)
        except NotConfined as fault:
            if self._must_confine:
                raise _refusal(str(fault)) from None
            self.unconfined = str(fault)
        with self._lock:
            if self._starter is self._preferred:
                self._starter = self._cleanup.enter_context(
                    _ProcessStarter(self.course, Method.NONE)
                )
        return self._starter.start(files)


def self_test(course: Course) -> str:
    """Start one process. Return why students' code cannot be confined here, or "" if it can."""
    try:
        with Launcher(course, trusted=True) as launcher:
            launcher.start({}).close()
    except CourseError as error:
        return str(error).rstrip(".")
    return launcher.unconfined


def _refusal(reason: str) -> CourseError:
    return CourseError(
        f"Students' code cannot be confined here, so it was not run: {reason}. The instructors' "
        "guide has a route for each system. To give that code all your rights instead, set "
        f"`c.Grader.allow_unconfined = True` in {CONFIG_FILE}."
    )


class _ProcessStarter:
    """Starts processes that one method confines."""

    def __init__(self, course: Course, method: Method) -> None:
        self._course, self._method = course, method
        with ExitStack() as cleanup:
            folder = cleanup.enter_context(temporary_folder(None, {"bait": b""}))
            self._folder = folder.resolve()  # Seatbelt knows files by their real paths
            listener = cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
            if method is Method.USER:
                self._folder.chmod(0o711)
            can_fork = sys.platform == "linux" and course.settings.start_method == "auto"
            backend = Forking if can_fork else Spawning
            self._backend = backend(self._policy(listener), self._folder)
            cleanup.callback(self._backend.close)
            self._cleanup = cleanup.pop_all()

    def __enter__(self) -> "_ProcessStarter":
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def start(self, files: Mapping[str, bytes]) -> StudentProcess:
        with ExitStack() as cleanup:
            scratch = cleanup.enter_context(temporary_folder(self._folder, files))
            if self._method is Method.USER:
                from lsq_grader.sandbox.users import own_user

                cleanup.enter_context(own_user(scratch))
            child = self._backend.start(scratch)
            cleanup.callback(child.close)
            return StudentProcess(child, scratch, self._course.limits, cleanup.pop_all())

    def _policy(self, listener: socket.socket) -> Policy:
        limits, paths = self._course.limits, Paths(self._course)
        readable, listable = paths.readable_and_listable()
        return Policy(
            method=self._method,
            folder=os.fspath(self._folder),
            readable=readable,
            listable=listable,
            processes=limits.processes,
            memory_bytes=limits.memory_mb * MEGABYTE,
            file_bytes=limits.file_mb * MEGABYTE,
            output_characters=limits.output_characters,
            figures=limits.figures,
            needed=paths.needed(),
            solutions=paths.solutions(),
            closed=paths.closed_to_other_users() if self._method is Method.USER else [],
            bait=os.fspath(self._folder / "bait"),
            port=listener.getsockname()[1],
        )
