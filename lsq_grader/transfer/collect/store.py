"""Changing `submitted/`, the roster and the ledger as one step, while keeping earlier attempts.

Everything is first written to `partial/`, which nothing reads. Renaming that to `incoming/` commits
the step. While that exists, no command reads the ledger, and the next collect carries on from it.
"""

import shutil
from datetime import datetime
from itertools import count
from pathlib import Path, PurePosixPath

from lsq_grader.core.course import Course
from lsq_grader.core.files import write_atomically
from lsq_grader.core.submission import TIMESTAMP, timestamp_text
from lsq_grader.core.tables import Table, write_table
from lsq_grader.gradebook.ledger import LEDGER_FILE, ROSTER_FILE, Ledger, collected_folder, incoming
from lsq_grader.transfer.collect.deliveries import Files

# Each holds an entry for each student whom it concerns.
NEW_WORK, NEW_TIMES, TO_SET_ASIDE = "work", "times", "set-aside"


class Changes:
    def __init__(self, course: Course, lab: str) -> None:
        self._course, self._lab = course, lab
        self._partial = collected_folder(course, lab) / "partial"
        shutil.rmtree(self._partial, ignore_errors=True)

    def store(self, student: str, files: Files, timestamp: datetime | None) -> None:
        folder = self._partial / NEW_WORK / student
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        if timestamp:
            (folder / TIMESTAMP).write_text(timestamp_text(timestamp))

    def copy(self, holder: str, student: str) -> None:
        folder = self._course.submitted(self._lab, holder)
        shutil.copytree(folder, self._partial / NEW_WORK / student, symlinks=True)

    def set_time(self, student: str, timestamp: datetime | None) -> None:
        write_atomically(self._partial / NEW_TIMES / student, timestamp_text(timestamp))

    def set_aside(self, student: str) -> None:
        write_atomically(self._partial / TO_SET_ASIDE / student, "")

    def commit(self, ledger: Ledger, roster: Table | None) -> None:
        ledger.save(self._partial)
        if roster:
            rows = [roster.header, *(row.cells for row in roster.rows)]
            text = write_table(rows, roster.separator)
            # As UTF-8, a guess would pass for certain the next time.
            content = roster.path.read_bytes() if roster.guessed_encoding else text
            write_atomically(self._partial / ROSTER_FILE, content)
        self._partial.rename(incoming(self._course, self._lab))
        finish_changes(self._course, self._lab)


def finish_changes(course: Course, lab: str) -> None:
    """Carry out what has been committed. Interrupted at any point, it can be run again."""
    committed = incoming(course, lab)
    if not committed.is_dir():
        return
    for entry in sorted(committed.glob(f"{TO_SET_ASIDE}/*")):
        _set_aside(course, lab, entry.name)
        entry.unlink()
    for entry in sorted(committed.glob(f"{NEW_WORK}/*")):
        _set_aside(course, lab, entry.name)
        course.submitted(lab, entry.name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(entry, course.submitted(lab, entry.name))
    for entry in sorted(committed.glob(f"{NEW_TIMES}/*")):
        target = course.submitted(lab, entry.name) / TIMESTAMP
        if text := entry.read_text():
            write_atomically(target, text)
        else:
            target.unlink(missing_ok=True)
    for name in (ROSTER_FILE, LEDGER_FILE):
        if (committed / name).is_file():
            (committed / name).replace(collected_folder(course, lab) / name)
    shutil.rmtree(committed)


def file_names(folder: Path) -> set[PurePosixPath]:
    paths = {path for path in folder.rglob("*") if path.is_file()} - {folder / TIMESTAMP}
    return {PurePosixPath(path.relative_to(folder).as_posix()) for path in paths}


def holds(folder: Path, files: Files) -> bool:
    """Are exactly these files there already?"""
    return file_names(folder) == files.keys() and all(
        (folder / path).read_bytes() == content for path, content in files.items()
    )


def _set_aside(course: Course, lab: str, student: str) -> None:
    if (folder := course.submitted(lab, student)).exists():
        attempts = collected_folder(course, lab) / "attempts" / student
        attempts.mkdir(parents=True, exist_ok=True)
        numbered = (attempts / str(number) for number in count(1))
        shutil.move(folder, next(path for path in numbered if not path.exists()))
