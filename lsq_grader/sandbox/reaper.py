"""End students' processes when the grader ends, even if it is killed."""

import os
import subprocess
import threading
from contextlib import suppress

import psutil

from lsq_grader.core.errors import CourseError

# Each line lists the process groups that are running. The input ends when the grader does.
_SCRIPT = "while read -r line; do groups=$line; done; kill -s KILL -- $groups"


class Reaper:
    """A shell in a session of its own, so that neither Ctrl-C nor killing Python ends it."""

    def __init__(self) -> None:
        self._groups: set[int] = set()
        self._lock = threading.Lock()
        self._shell = None
        if os.name == "posix":
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def watch(self, group: int) -> None:
        try:
            with self._lock:
                self._groups.add(group)
                self._send()
        except (OSError, ValueError):
            raise CourseError("Grading was stopped from outside. Grade again.") from None

    def forget(self, group: int) -> None:
        with self._lock, suppress(OSError, ValueError):
            self._groups.discard(group)
            self._send()

    def is_seen_to_sleep(self) -> bool:
        """It does little else, so this tells whether the system reports sleep. macOS does not."""
        with suppress(psutil.Error):
            if self._shell:
                return psutil.Process(self._shell.pid).status() == psutil.STATUS_SLEEPING
        return False

    def close(self) -> None:
        with self._lock:
            if self._shell and self._shell.returncode is None:
                self._shell.communicate()

    def _send(self) -> None:
        if self._shell and self._shell.stdin:
            line = " ".join(f"-{group}" for group in self._groups)
            self._shell.stdin.write(f"{line}\n".encode())
