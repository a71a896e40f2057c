"""Confine the calling process, and test that it cannot do what students' code must not.

There is no way back, for the process or for anything that it starts.
"""

import os
import shlex
import socket
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from lsq_grader.sandbox.protocol import Method, Policy
from lsq_grader.sandbox.worker.seatbelt import SeatbeltRules

if TYPE_CHECKING:
    from lsq_grader.sandbox.worker.linux import LinuxRules


class Confiner:
    """Does the slow part as it is made, which is once for all forked processes."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        with suppress(Exception):  # `confine` meets it again, and reports it
            _ = self._rules

    @cached_property
    def _rules(self) -> "LinuxRules | SeatbeltRules | None":
        if self.policy.method == Method.NONE:
            return None
        if self.policy.method == Method.SEATBELT:
            return SeatbeltRules(self.policy)
        from lsq_grader.sandbox.worker.linux import LinuxRules

        return LinuxRules(self.policy)

    def confine(self, scratch: str) -> str:
        """Return why no student's code may run in this process, or "" if it may."""
        try:
            if self._rules is None:
                return ""
            _limit_resources(self.policy)
            self._rules.enforce(scratch)
            return find_fault(self.policy)
        except Exception as error:
            return f"confinement failed with {error!r}"


def _limit_resources(policy: Policy) -> None:
    """Memory is not among them, since libraries reserve far more than they touch."""
    import resource

    for kind, wanted in [
        (resource.RLIMIT_FSIZE, policy.file_bytes),
        (resource.RLIMIT_NOFILE, 512),
        (resource.RLIMIT_CORE, 0),
    ]:
        _, ceiling = resource.getrlimit(kind)
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))


_NEITHER_READ_NOR_WRITE = 3  # an access mode that needs no right from Landlock


def find_fault(policy: Policy) -> str:
    """What is wrong with this process's confinement, or "" if nothing is."""
    for path in [*policy.needed, os.getcwd()]:
        if not _succeeds(_open, path, os.O_RDONLY):
            return f"it needs {path}. Put Python and TMPDIR where every user can reach them"
    if exposed := [path for path in policy.closed if _is_open_to_this_user(path)]:
        return f"every user can read private files. Run `chmod o= {shlex.join(exposed)}`"
    for path in policy.solutions:
        if _succeeds(_open, path, os.O_RDONLY):
            return f"confined code could read {path}"
    if (
        _succeeds(_open, policy.bait, os.O_WRONLY)
        or _succeeds(_open, policy.bait, _NEITHER_READ_NOR_WRITE | os.O_TRUNC)
        or _succeeds(os.truncate, policy.bait, 0)
    ):
        return "confined code could change a file outside its folder"
    if _succeeds(_connect, policy.port):
        return "confined code could use the network"
    if _succeeds(os.kill, os.getppid(), 0):
        return "confined code could signal the grader"
    return ""


def _succeeds(attempt: Callable[..., object], *arguments: object) -> bool:
    try:
        attempt(*arguments)
    except OSError:
        return False
    return True


def _is_open_to_this_user(path: str) -> bool:
    return os.access(path, os.X_OK if os.path.isdir(path) else os.R_OK)


def _open(path: str, flags: int) -> None:
    os.close(os.open(path, flags))


def _connect(port: int) -> None:
    with socket.socket() as connection:
        connection.connect(("127.0.0.1", port))
