"""Start, measure and end students' processes: forked from a warm parent, or spawned afresh."""

import json
import os
import signal
import site
import socket
import subprocess
import sys
import tempfile
import threading
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil
from platformdirs import user_cache_path

from lsq_grader.core.errors import CourseError
from lsq_grader.core.machine import ONE_THREAD
from lsq_grader.sandbox.protocol import Policy, Started
from lsq_grader.sandbox.reaper import Reaper
from lsq_grader.sandbox.replies import Stopped, read_reply

_WORKER = [sys.executable, "-P", "-c", "from lsq_grader.sandbox.worker.start import main; main()"]
_INHERITED = ("LD_LIBRARY_PATH", "PYTHONPATH", "SYSTEMROOT", "OPENBLAS_CORETYPE")


class NotConfined(Exception):
    """A new process could not confine itself, or failed its own test. The text says why."""


@dataclass(frozen=True)
class Usage:
    """Of a process together with all that it has started."""

    is_idle: bool | None  # None where the system does not tell
    further_processes: int
    memory_bytes: int


class Child:
    """One confined process, ready for requests."""

    def __init__(
        self,
        pid: int,
        streams: tuple[IO[bytes], IO[bytes]],
        may_fork: bool,
        reaper: Reaper,
        cleanup: ExitStack,
    ) -> None:
        self.requests, self.replies = streams
        self._reaper = reaper
        self._process, self._may_fork, self._cleanup = psutil.Process(pid), may_fork, cleanup
        self._seconds = 0.0
        self._last_seen = [self._process]  # looking for the others is slow, so only `usage` does

    def processor_seconds(self) -> float:
        """All that it has used so far. This never falls, even when the process has ended."""
        seconds = 0.0
        for each in self._last_seen:
            with suppress(psutil.Error):
                # Its own time and that of its finished children, in user and in system code.
                seconds += sum(each.cpu_times()[:4])
        self._seconds = max(self._seconds, seconds)
        return self._seconds

    def usage(self) -> Usage | None:
        """None if it has ended."""
        statuses, memory = {}, 0
        family = self._last_seen = self._family()
        for each in family:
            with suppress(psutil.Error):
                statuses[each] = each.status()
                memory += _memory_bytes(each, is_shared=len(family) > 1)
        if statuses.get(self._process, psutil.STATUS_ZOMBIE) == psutil.STATUS_ZOMBIE:
            return None
        alive = [status for status in statuses.values() if status != psutil.STATUS_ZOMBIE]
        is_idle = all(each in (psutil.STATUS_SLEEPING, psutil.STATUS_STOPPED) for each in alive)
        is_known = is_idle or self._reaper.is_seen_to_sleep()
        return Usage(is_idle if is_known else None, len(family) - 1, memory)

    def kill(self) -> None:
        """End it and all that it has started. Any thread may call this, any number of times."""
        with suppress(psutil.Error, OSError):
            if hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
            else:
                self._process.kill()

    def close(self) -> None:
        self.kill()
        with suppress(OSError):  # unsent bytes have nowhere to go
            self._cleanup.close()

    def _family(self) -> list[psutil.Process]:
        """Its process group, which confined code cannot leave."""
        family = [self._process]
        if self._may_fork and hasattr(os, "getpgid"):
            for pid in psutil.pids():
                with suppress(OSError, psutil.Error):
                    if pid != self._process.pid and os.getpgid(pid) == self._process.pid:
                        family.append(psutil.Process(pid))
        return family


def _memory_bytes(process: psutil.Process, is_shared: bool) -> int:
    """Forked processes share most of their memory. Counting it only once is slower."""
    with suppress(psutil.AccessDenied, AttributeError):
        if is_shared:
            return process.memory_full_info().pss
    return process.memory_info().rss


class Backend(ABC):
    def __init__(self, policy: Policy) -> None:
        self.policy, self.folder = policy, Path(policy.folder)
        self._policy_file = self.folder / "policy.json"
        self._policy_file.write_text(json.dumps(vars(policy)))
        self._cleanup = ExitStack()
        self._log = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._reaper = Reaper()

    def start(self, scratch: Path) -> Child:
        with ExitStack() as cleanup:
            _, replies = streams = self._connect(scratch, cleanup)
            try:
                started = read_reply(replies.readline(), Started)
            except Stopped:
                self._log.seek(0)
                failure = "".join(self._log.read().decode().splitlines()[-1:]) or "it ended at once"
                message = f"No process for students' code could be started: {failure}"
                raise CourseError(message) from None
            if started.failure:
                raise NotConfined(started.failure)
            self._reaper.watch(started.pid)
            cleanup.callback(self._reaper.forget, started.pid)
            may_fork = self.policy.processes > 0
            return Child(started.pid, streams, may_fork, self._reaper, cleanup.pop_all())

    def close(self) -> None:
        self._reaper.close()
        self._cleanup.close()

    @abstractmethod
    def _connect(self, scratch: Path, cleanup: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
        """Start a process, and return the streams of its requests and its replies."""

    def _run_worker(self, argument: str, stdin: int, stdout: int) -> "subprocess.Popen[bytes]":
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= ONE_THREAD | {
            "HOME": str(self.folder),
            "USERPROFILE": str(self.folder),
            "IPYTHONDIR": str(self.folder),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "PYTHONUSERBASE": site.getuserbase(),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
            "COLUMNS": "250",  # or pandas leaves out a table's middle columns
            "MPLBACKEND": "agg",
            "MPLCONFIGDIR": str(user_cache_path("lsq") / "matplotlib"),
        }
        return subprocess.Popen(
            [*_WORKER, str(self._policy_file), argument],
            stdin=stdin,
            stdout=stdout,
            stderr=self._log,
            env=environment,
            cwd=self.folder,
            start_new_session=True,
        )


class Spawning(Backend):
    """A new Python for each process. It works everywhere, and costs about a second each time."""

    def _connect(self, scratch: Path, cleanup: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
        worker = self._run_worker(str(scratch), subprocess.PIPE, subprocess.PIPE)
        cleanup.enter_context(worker)
        assert worker.stdin and worker.stdout
        return worker.stdin, worker.stdout


class Forking(Backend):
    """One parent imports the libraries, and is forked for each process. It needs Linux."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._lock = threading.Lock()
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            parent = self._run_worker("fork", theirs.fileno(), subprocess.DEVNULL)
        self._cleanup.callback(parent.wait)
        self._cleanup.callback(self._control.close)

    def _connect(self, scratch: Path, cleanup: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
        ours, theirs = socket.socketpair()
        with ours, theirs, self._lock:
            # If the parent is gone, the missing first line reports it.
            with suppress(ConnectionError):
                socket.send_fds(self._control, [os.fsencode(scratch)], [theirs.fileno()])
            requests = cleanup.enter_context(ours.makefile("wb"))
            return requests, cleanup.enter_context(ours.makefile("rb"))
