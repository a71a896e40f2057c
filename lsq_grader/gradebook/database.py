"""Open nbgrader's gradebook, and read the results in it, in today's format or an earlier one."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sql
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader import api, dbutil
from sqlalchemy.orm import Session

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.reasons import Cause, FailureKind, NoteKind
from lsq_grader.core.results import Result
from lsq_grader.settings import CONFIG_FILE

# In the same database as the grades, so that one transaction writes both.
RESULTS = sql.Table(
    "lsq_result",
    sql.MetaData(),
    sql.Column("assignment", sql.String(128), primary_key=True),
    sql.Column("student", sql.String(128), primary_key=True),
    sql.Column("result", sql.Text, nullable=False),
)

_CELL = ("assignment", "notebook", "grade_id")

# By SQLite's primary result code.
_ADVICE = {
    sqlite3.SQLITE_FULL: "The disk is full. Free some space",
    sqlite3.SQLITE_IOERR: "The disk may be full, over its quota or disconnected. See to that",
    sqlite3.SQLITE_READONLY: "The file or its folder is read-only. Make it writable",
    sqlite3.SQLITE_CANTOPEN: "Its folder is missing, read-only or full. See to that",
    sqlite3.SQLITE_BUSY: "Another program is using it. Close that",
    sqlite3.SQLITE_CORRUPT: "It is damaged, so restore gradebook.db from a backup",
    sqlite3.SQLITE_NOTADB: "It is damaged, so restore gradebook.db from a backup",
}


@contextmanager
def open_gradebook(course: Course) -> Iterator[Session]:
    """A session for changes, on a gradebook that is made if need be. It commits nothing itself."""
    with _connect(_url(course)) as engine:
        _create_tables(engine)
        with Session(engine) as database:
            yield database


@contextmanager
def change_gradebook(course: Course) -> Iterator[Session]:
    """One transaction. It waits for the write lock, so what it reads stays true until it ends."""
    with open_gradebook(course) as database:
        database.execute(RESULTS.update().where(sql.false()).values(result=""))
        yield database
        database.commit()


@contextmanager
def read_gradebook(course: Course) -> Iterator[Session]:
    """A session that leaves the disk alone. A gradebook that does not exist reads as empty."""
    url = _url(course)
    is_absent_file = url.get_backend_name() == "sqlite" and not _file(url).is_file()
    if not is_absent_file:
        with _connect(url) as engine, Session(engine) as database:
            if sql.inspect(engine).has_table(api.Assignment.__tablename__):
                yield database
                return
    with _engine(sql.make_url("sqlite://")).connect() as in_memory, Session(in_memory) as empty:
        api.Base.metadata.create_all(in_memory)
        yield empty


def cell_table(name: str, *columns: sql.Column | sql.Index) -> sql.Table:
    """One of ours, whose numbered rows are each about a graded cell."""
    number = sql.Column("number", sql.Integer, primary_key=True)
    cell = [sql.Column(each, sql.String(128), nullable=False) for each in _CELL]
    return sql.Table(name, sql.MetaData(), number, *cell, *columns)


def add_row(database: Session, table: sql.Table, row: Mapping[str, object]) -> None:
    """Our tables are made when they are first written to."""
    table.create(database.connection(), checkfirst=True)
    database.execute(table.insert(), row)


def rows_of(database: Session, table: sql.Table, **only: str) -> list[sql.Row]:
    """In the order of their key."""
    if not sql.inspect(database.connection()).has_table(table.name):
        return []
    query = sql.select(*(column.label(column.key) for column in table.c)).filter_by(**only)
    return list(database.execute(query.order_by(*table.primary_key)))


def read_results(database: Session, lab: str, **only: str) -> Iterator[tuple[str, Result]]:
    for row in rows_of(database, RESULTS, assignment=lab, **only):
        yield row.student, result_from_json(row.result)


def read_result(database: Session, lab: str, student: str) -> Result | None:
    return dict(read_results(database, lab, student=student)).get(student)


def _url(course: Course) -> sql.URL:
    """The one that nbgrader's commands use too. No course may end up with two gradebooks."""
    url = sql.make_url(course.directory.db_url)
    inside = Path(course.directory.root, "gradebook.db")
    by_default = _file(sql.make_url(f"sqlite:///{inside}"))
    if by_default == inside:
        return url
    if _file(url) == inside and _is_a_database(by_default):
        raise CourseError(f"Marks were stored in {by_default}. Move that file to {inside}.")
    if _file(url) == by_default and not _is_a_database(by_default):
        raise CourseError(
            f"A ? or a % in {course.root} would put the gradebook outside that folder. Rename it, "
            f"or add to {CONFIG_FILE}: from lsq_grader.settings import gradebook_url; "
            "c.CourseDirectory.db_url = gradebook_url(__file__)"
        )
    return url


def _file(url: sql.URL) -> Path:
    name = url.database or ""
    return Path(unquote(name.removeprefix("file:")) if name.startswith("file:") else name)


def _is_a_database(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"SQLite format")


@lru_cache(maxsize=8)
def _engine(url: sql.URL) -> sql.Engine:
    """Kept, because it remembers the queries that it has compiled. It keeps no file open."""
    return sql.create_engine(url, poolclass=sql.NullPool)


@contextmanager
def _connect(url: sql.URL) -> Iterator[sql.Engine]:
    try:
        yield _engine(url)
    except sql.exc.DatabaseError as error:
        code = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF
        advice = _ADVICE.get(code, "Check the database")
        raise CourseError(
            f"The gradebook cannot be used: {error.orig}. {advice}, and run the command again."
        ) from error


def _create_tables(engine: sql.Engine) -> None:
    # nbgrader's own way to do this runs the `alembic` program, which may not be on the PATH.
    with engine.begin() as connection:
        if not sql.inspect(connection).has_table(RESULTS.name):
            if not sql.inspect(connection).has_table(api.Assignment.__tablename__):
                scripts = ScriptDirectory(dbutil.ALEMBIC_DIR)
                MigrationContext.configure(connection).stamp(scripts, "head")
            api.Base.metadata.create_all(connection)
            RESULTS.create(connection)


def result_to_json(result: Result) -> str:
    fields = result.model_dump(mode="json", exclude_defaults=True)
    return json.dumps({"format": result.format} | fields)


def result_from_json(text: str) -> Result:
    try:
        fields = json.loads(text)
        if fields.get("format", 1) == 1:
            _upgrade_format_1(fields)
        if fields["format"] == 2:
            # With `attention`, its answers were those of earlier files, whose digest is lost.
            fields |= {"format": 3, "work": "" if "attention" in fields else fields["content"]}
        return Result.model_validate(fields)
    except ValueError:
        raise CourseError(
            "The gradebook holds results that this version cannot read. Upgrade lsq."
        ) from None


def _upgrade_format_1(result: dict[str, Any]) -> None:
    """Its reasons were text. They are kept word for word, until the work is graded again."""
    result["format"] = 2
    if attention := result.pop("attention", ""):
        result["attention"] = {"cause": Cause.FORMAT_1, "subject": attention}
    for notebook in result.get("notebooks", {}).values():
        for score in notebook.get("scores", {}).values():
            if note := score.pop("note", "").strip():
                score["notes"] = [{"kind": NoteKind.FORMAT_1, "subject": note}]
            for case in score.get("cases", []):
                if problem := case.pop("problem", ""):
                    case["failure"] = {"kind": FailureKind.FORMAT_1, "subject": problem}
