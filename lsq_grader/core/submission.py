"""Read a student's folder. Nothing in it is trusted, and nothing in it is changed."""

import fnmatch
import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from lsq_grader.core.course import Course
from lsq_grader.core.files import digest_of, files_digest
from lsq_grader.core.reasons import Attention, Cause, NeedsAttention
from lsq_grader.core.text import printable
from lsq_grader.settings import MAX_FILES, MEGABYTE

TIMESTAMP = "timestamp.txt"
SECRET = "submission_secret.txt"
# nbgrader's exchange needs these beside the feedback to deliver it.
EXCHANGE_FILES = (TIMESTAMP, SECRET)
# What `lsq collect` leaves in place of work that it had to refuse.
REFUSAL_FILE = "NOT_COLLECTED.txt"
_CLUTTER = {"__macosx", "__pycache__", "lsq_kit", "env", "venv", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Submission:
    files: dict[str, bytes]
    problem: Attention | None = None

    @property
    def digest(self) -> str:
        return digest_of(self.problem.cause if self.problem else "", files_digest(self.files))

    @property
    def work(self) -> str:
        """A digest of what the student made, whenever it arrived and whatever it is called."""
        made = [content for name, content in self.files.items() if name not in EXCHANGE_FILES]
        return files_digest({str(at): content for at, content in enumerate(sorted(made))})

    @property
    def timestamp(self) -> datetime | None:
        """When it was handed in, in UTC."""
        try:
            text = self.files.get(TIMESTAMP, b"").decode("utf-8-sig").strip()
            return parse_utc(text) if text else None
        except (ValueError, OverflowError):
            raise NeedsAttention(Attention(cause=Cause.BAD_TIMESTAMP, subject=TIMESTAMP)) from None


def exchange_files(handed_in: Mapping[str, bytes], *unguessable: str) -> dict[str, bytes]:
    """`nbgrader release_feedback` aborts at a folder without them, such as one for emailed work.

    The exchange gives nobody the feedback whose secret was made up here.
    """
    return {
        TIMESTAMP: handed_in.get(TIMESTAMP, b""),
        SECRET: handed_in.get(SECRET) or digest_of(*unguessable).encode(),
    }


def timestamp_text(utc: datetime | None) -> str:
    return f"{utc:%Y-%m-%d %H:%M:%S.%f} UTC" if utc else ""


def is_clutter(name: str) -> bool:
    return name.lower() in _CLUTTER or (name.startswith(".") and name != "..")


def read_submission(course: Course, lab: str, student: str) -> Submission:
    return read_handed_in(course, course.submitted(lab, student))


def read_handed_in(course: Course, path: Path) -> Submission:
    """A folder, or a single file."""
    folder = path.parent if path.is_file() else path
    files: dict[str, bytes] = {}
    room = course.limits.folder_mb * MEGABYTE
    try:
        found = [path] if path.is_file() else _walk(path, course.directory.ignore)
        for count, each in enumerate(found, start=1):
            status = each.stat() if each is path else each.lstat()
            room -= status.st_size
            if room < 0 or count > MAX_FILES:
                limit = course.limits.folder_mb
                return Submission({}, Attention(cause=Cause.FOLDER_TOO_LARGE, limit=limit))
            # A link in the folder is left out: it could point at the solutions.
            if stat.S_ISREG(status.st_mode):
                files[each.relative_to(folder).as_posix()] = each.read_bytes()
    except OSError as error:
        return Submission({}, Attention(cause=Cause.FOLDER_UNREADABLE, subject=str(error.strerror)))
    if files.keys() - set(EXCHANGE_FILES) == {REFUSAL_FILE}:
        why = printable(files[REFUSAL_FILE][:1000].decode(errors="replace")).strip()
        return Submission(files, Attention(cause=Cause.NOT_COLLECTED, subject=why))
    return Submission(files)


def _walk(folder: Path, ignore: list[str]) -> Iterator[Path]:
    """A submission's digest depends on this order, and stored results hold that digest."""
    pending = [folder]
    while pending:
        for entry in sorted(os.scandir(pending.pop()), key=lambda entry: entry.name):
            if is_clutter(entry.name) or any(fnmatch.fnmatch(entry.name, each) for each in ignore):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(Path(entry))
            yield Path(entry)
