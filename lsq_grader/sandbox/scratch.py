"""The temporary folders in which students' code runs."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from lsq_grader.core.errors import CourseError
from lsq_grader.settings import MAX_SCRATCH_FILES, MEGABYTE

LEAST_FREE_BYTES = MEGABYTE


@contextmanager
def temporary_folder(parent: Path | None, files: Mapping[str, bytes]) -> Iterator[Path]:
    with _full_disk_stops_the_run():
        folder = tempfile.TemporaryDirectory(prefix="lsq-", dir=parent, ignore_cleanup_errors=True)
    try:
        path = Path(folder.name)
        for name, content in files.items():
            # A student's file may be named like one of the assignment's folders.
            clashes = (FileExistsError, NotADirectoryError, IsADirectoryError)
            with _full_disk_stops_the_run(), suppress(*clashes):
                (path / name).parent.mkdir(parents=True, exist_ok=True)
                (path / name).write_bytes(content)
        require_disk_space(path)
        yield path
    finally:
        with suppress(RecursionError):  # folders can be nested deeper than Python recurses
            folder.cleanup()


def require_disk_space(folder: Path) -> None:
    """On a full disk right code fails too, so nobody may be graded."""
    if shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
        raise _disk_is_full()


@contextmanager
def _full_disk_stops_the_run() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise _disk_is_full() from None
        raise


def _disk_is_full() -> CourseError:
    return CourseError(
        f"The disk that holds {tempfile.gettempdir()} is full, so grading has stopped. Make room, "
        "or set TMPDIR to another folder, and grade again."
    )


def is_overfull(folder: Path, limit: int) -> bool:
    size, count, pending = 0, 0, [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    count += 1
                    size += entry.stat(follow_symlinks=False).st_size
                    if size > limit or count > MAX_SCRATCH_FILES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True  # a folder that cannot be measured could hold anything
    return False
