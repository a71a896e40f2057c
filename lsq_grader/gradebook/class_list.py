"""Whom the instructor means by an id, a login, an email address or a name."""

from contextlib import suppress
from functools import lru_cache

from pydantic import BaseModel, ValidationError

from lsq_grader.core.course import Course
from lsq_grader.core.files import signature
from lsq_grader.core.students import Directory, Student, id_from_cell, words
from lsq_grader.gradebook.ledger import LEDGER_FILE, Ledger, collected_folder


class ClassList:
    """One assignment's students, and behind them everybody who has ever been in the course."""

    def __init__(self, course: Course, lab: str, ledger: Ledger) -> None:
        self._course, self._lab = course, lab
        self._roster = None if ledger.students is None else {each.id for each in ledger.students}

    def find(self, text: str) -> str:
        """The student's id. A ValueError's message completes "The text ..."."""
        if self._is_here(text):
            return text
        found = students_called(self._course, text)
        ids = sorted(filter(self._is_here, found)) or found
        if len(ids) > 1:
            raise ValueError(f"could be {' or '.join(ids)}. Use the id")
        if ids:
            return ids[0]
        if self._roster is None:
            return id_from_cell(text)  # perhaps somebody who has yet to hand in
        raise ValueError(f"is not on the roster of {self._lab}, and has been on no other")

    def _is_here(self, student: str) -> bool:
        on_roster = student in (self._roster or ())
        return on_roster or self._course.submitted(self._lab, student).is_dir()


def students_called(course: Course, text: str) -> list[str]:
    """The ids of all whom the text could mean, on any assignment's roster, now or earlier."""
    ledgers = (collected_folder(course, lab) / LEDGER_FILE for lab in course.labs())
    everybody = _everybody(course, tuple(map(signature, ledgers)))
    return sorted(everybody.by_words.get(words(id_from_cell(text)), ()))


class _Rosters(BaseModel):
    """A small part of a ledger, which is much quicker to read than the whole."""

    students: list[Student] | None = None
    former_students: list[Student] = []


@lru_cache(maxsize=1)
def _everybody(course: Course, _ledgers: object) -> Directory:
    """`_ledgers` changes when they do, so that they are read again."""
    listed: dict[str, Student] = {}
    without_roster: list[Student] = []
    for lab in course.labs():
        rosters = _Rosters()
        # A damaged ledger is reported with its own assignment.
        with suppress(FileNotFoundError, ValidationError):
            ledger = collected_folder(course, lab) / LEDGER_FILE
            rosters = _Rosters.model_validate_json(ledger.read_bytes())
        listed |= {each.id: each for each in [*rosters.former_students, *(rosters.students or [])]}
        if rosters.students is None:
            without_roster += (Student(id=each) for each in course.submitters(lab))
    return Directory([*without_roster, *listed.values()])
