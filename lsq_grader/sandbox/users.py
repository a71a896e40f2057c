"""Where Linux has no Landlock, root runs each notebook as a user who owns nothing else."""

import itertools
import os
import pwd
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lsq_grader.core.errors import CourseError

# Neither distributions nor systemd give these out, and a container has only 65,536 ids.
_IDS = range(60706, 61184)
_in_turn = itertools.cycle(_IDS)
_OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")


@contextmanager
def own_user(scratch: Path) -> Iterator[None]:
    """Hand the folder to an unused id. The process that starts in it takes that id."""
    with socket.socket(socket.AF_UNIX) as claim:
        user = _claim_an_id(claim)
        for path in [*scratch.rglob("*"), scratch]:
            os.chown(path, user, user)
        try:
            yield
        finally:
            _remove_files_of(user)


def _claim_an_id(claim: socket.socket) -> int:
    """Only one socket can have a name, so the claim holds against other graders until it closes."""
    for user in itertools.islice(_in_turn, len(_IDS)):
        with suppress(OSError):
            if not _has_an_account(user):
                claim.bind(f"\0lsq-user-{user}")
                return user
    raise CourseError(f"No user id from {_IDS[0]} to {_IDS[-1]} is free for students' code.")


def _has_an_account(user: int) -> bool:
    try:
        pwd.getpwuid(user)
    except KeyError:
        return False
    return True


def _remove_files_of(user: int) -> None:
    for folder in filter(os.path.isdir, _OPEN_TO_ALL):
        for entry in os.scandir(folder):
            with suppress(OSError, RecursionError):
                if entry.stat(follow_symlinks=False).st_uid == user:
                    is_folder = entry.is_dir(follow_symlinks=False)
                    (shutil.rmtree if is_folder else os.unlink)(entry.path)
