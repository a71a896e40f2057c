"""Find what can confine code here, and start each student's process in a folder of its own."""

import os
import socket
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.sandbox.backends import Backend, Forking, NotConfined, Spawning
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


class Launcher(ExitStack):
    """Use as a context manager. `trusted` is for our own code, which may run unconfined."""

    def __init__(self, course: Course, *, trusted: bool = False) -> None:
        super().__init__()
        self.course, self.limits = course, course.limits
        self._must_confine = not (trusted or course.settings.allow_unconfined)
        available = confinement()
        # Why code runs with all the instructor's rights, once that is known to be so.
        self.unconfined = available.description if available.method is Method.NONE else ""
        if available.method is Method.NONE and self._must_confine:
            raise _refusal(available.description)
        self._lock = threading.Lock()
        self._backend = self.enter_context(_backend(course, available.method))

    def start(self, files: Mapping[str, bytes]) -> StudentProcess:
        try:
            return self._start(self._backend, files)
        except NotConfined as fault:
            if self._must_confine:
                raise _refusal(str(fault)) from None
            self.unconfined = str(fault)
        with self._lock:
            if self._backend.policy.method is not Method.NONE:
                self._backend = self.enter_context(_backend(self.course, Method.NONE))
        return self._start(self._backend, files)

    def _start(self, backend: Backend, files: Mapping[str, bytes]) -> StudentProcess:
        with ExitStack() as cleanup:
            scratch = cleanup.enter_context(temporary_folder(backend.folder, files))
            if backend.policy.method is Method.USER:
                from lsq_grader.sandbox.users import own_user

                cleanup.enter_context(own_user(scratch))
            child = cleanup.enter_context(closing(backend.start(scratch)))
            return StudentProcess(child, scratch, self.limits, cleanup.pop_all())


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


@contextmanager
def _backend(course: Course, method: Method) -> Iterator[Backend]:
    """For processes that this method confines. Each tests that on the bait and the listener."""
    with (
        temporary_folder(None, {"bait": b""}) as temporary,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        folder = temporary.resolve()  # Seatbelt knows files by their real paths
        if method is Method.USER:
            folder.chmod(0o711)
        limits, paths = course.limits, Paths(course)
        readable, listable = paths.readable_and_listable()
        policy = Policy(
            method=method,
            folder=os.fspath(folder),
            readable=readable,
            listable=listable,
            processes=limits.processes,
            memory_bytes=limits.memory_mb * MEGABYTE,
            file_bytes=limits.file_mb * MEGABYTE,
            output_characters=limits.output_characters,
            figures=limits.figures,
            needed=paths.needed(),
            solutions=paths.solutions(),
            closed=paths.closed_to_other_users() if method is Method.USER else [],
            bait=os.fspath(folder / "bait"),
            port=listener.getsockname()[1],
        )
        can_fork = sys.platform == "linux" and course.settings.start_method == "auto"
        with closing(Forking(policy) if can_fork else Spawning(policy)) as backend:
            yield backend
