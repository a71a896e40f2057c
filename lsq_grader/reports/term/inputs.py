"""Quick fingerprints of all that an assignment's standings are worked out from."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path

import sqlalchemy as sql
from sqlalchemy.orm import Session

import lsq_grader
import lsq_kit
from lsq_grader.core.course import Course
from lsq_grader.core.files import digest_of, signature
from lsq_grader.gradebook.deadlines import Deadlines
from lsq_grader.gradebook.decisions import DecisionKind, read_decisions
from lsq_grader.gradebook.ledger import LEDGER_FILE, collected_folder, incoming, kept_roster
from lsq_grader.settings import CONFIG_FILE

_BY_ASSIGNMENT = ("due", "extensions", "handed_in")
_ASSIGNMENT = "(SELECT id FROM assignment WHERE name = :lab)"
_CELLS = f"""(SELECT base_cell.id FROM base_cell JOIN notebook ON notebook.id = notebook_id
    WHERE assignment_id = {_ASSIGNMENT})"""
# By table: the columns that count, and the assignment's rows. SQLite joins them into one text,
# which is many times faster than fetching the rows.
_IN_GRADEBOOK = {
    "assignment": ("quote(duedate)", "name = :lab"),
    "grade_cells": ("id || max_score", f"id IN {_CELLS}"),
    "task_cells": ("id || max_score", f"id IN {_CELLS}"),
    "submitted_assignment": (
        "student_id || quote(timestamp) || quote(extension)",
        f"assignment_id = {_ASSIGNMENT}",
    ),
    "grade": (
        "id || printf(' %s %s %s', auto_score, manual_score, extra_credit)",
        f"cell_id IN {_CELLS}",
    ),
    "lsq_result": ("student || result", "assignment = :lab"),
    "lsq_mark": ("id || quote(award)", "assignment = :lab"),
}


class Inputs:
    """A fingerprint may change for nothing, which only costs time. It must never miss a change."""

    def __init__(self, course: Course) -> None:
        self._course = course

    def of_class(self, lab: str, database: Session) -> str:
        """The work, the marks, the deadlines and the decisions, apart from who is dropped."""
        course = self._course
        # The queries are SQLite's, and a course's own late-penalty plug-in may read anything.
        if database.get_bind().dialect.name != "sqlite" or course.config.get("AssignLatePenalties"):
            return _never_the_same()
        folders = course.submitted_folders(lab)
        files = (path for each in folders.values() for path in _files(each, follow_links=False))
        work = list(folders), _signatures(files)
        ledger = (
            signature(collected_folder(course, lab) / LEDGER_FILE),
            incoming(course, lab).exists(),
        )
        decisions = [
            each
            for each in read_decisions(course)
            if each.lab == lab and each.kind != DecisionKind.DROP
        ]
        deadlines = [by_lab.get(lab) for by_lab in self._deadlines]
        # Without a roster, the class is everybody in the gradebook.
        students = {} if kept_roster(course, lab) else {"student": ("id", "1")}
        stored = _stored(database, lab, _IN_GRADEBOOK | students)
        source = _signatures(_files(course.source(lab)))  # with the rubrics
        return digest_of(self._shared, source, work, ledger, decisions, deadlines, stored)

    def of_assignment(self, lab: str) -> str:
        """The files that its checks are made from."""
        return digest_of(self._shared_sources, _signatures(_files(self._course.source(lab))))

    @cached_property
    def _shared(self) -> str:
        """The settings that hold for every assignment, and our own code."""
        config = {name: section for name, section in self._course.config.items() if section}
        config.pop("Term", None)
        deadlines = config.pop("Deadlines", {}).items()
        policy = {name: value for name, value in deadlines if name not in _BY_ASSIGNMENT}
        package = Path(lsq_grader.__file__).parent
        code = _signatures(path for path in _files(package) if path.endswith(".py"))
        return digest_of(sorted(config.items()), policy, code)

    @cached_property
    def _deadlines(self) -> list[dict[str, object]]:
        settings = Deadlines.of(self._course)
        return [settings.by_lab(self._course, name) for name in _BY_ASSIGNMENT]

    @cached_property
    def _shared_sources(self) -> str:
        root, reference = self._course.root, self._course.settings.exercises.partition(".")[0]
        packages = [Path(lsq_kit.__file__).parent, root / "lsq_kit"]
        if reference and not (root / reference).is_dir():
            return _never_the_same()  # the records are installed somewhere else
        if reference:
            packages.append(root / reference)
        loose = [*root.glob("*.py"), *root.glob("*.yml"), *self._course.source(".").iterdir()]
        paths = [str(path) for path in sorted(loose) if path.is_file() and path.name != CONFIG_FILE]
        return _signatures([*paths, *(path for package in packages for path in _files(package))])


def _stored(database: Session, lab: str, rows_by_table: Mapping[str, tuple[str, str]]) -> list[str]:
    tables = sql.inspect(database.connection()).get_table_names()
    digests = []
    for table, (columns, rows) in rows_by_table.items():
        query = sql.text(f"SELECT CAST(group_concat({columns}) AS BLOB) FROM {table} WHERE {rows}")
        joined = database.scalar(query, {"lab": lab}) if table in tables else None
        digests.append(hashlib.sha256(joined or b"").hexdigest())
    return digests


def _files(folder: str | Path, *, follow_links: bool = True) -> Iterator[str]:
    """Paths as text: making a Path of each would take longer than all the rest."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        if not entry.is_dir(follow_symlinks=follow_links):
            yield entry.path
        elif entry.name not in ("__pycache__", ".ipynb_checkpoints"):
            yield from _files(entry.path, follow_links=follow_links)


def _signatures(paths: Iterable[str]) -> str:
    return digest_of([(path, signature(path)) for path in paths])


def _never_the_same() -> str:
    return os.urandom(16).hex()
