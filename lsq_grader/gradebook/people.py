"""The course's one list of people, in `collected/people.json`.

It stores only what rosters have shown. Who is the same as whom is worked out at each reading, so a
decision to join or part two ids is undone by deleting its row.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import signature, write_atomically
from lsq_grader.core.students import Student, id_from_cell, id_key, words
from lsq_grader.gradebook.decisions import HOW_TO_DECIDE, Decision, DecisionKind, read_decisions

# The ids that Moodle's and Canvas's students get in one assignment, for want of a lasting one.
TEMPORARY_ID = re.compile(r"participant-\d+|anon_[A-Za-z0-9]+")


class Listing(BaseModel):
    """All that rosters have shown together with one id."""

    key: str  # the id, or LAB/ID where that is only a participant number
    names: list[str] = []
    aliases: list[str] = []  # ids, logins, addresses, and participant numbers as LAB/NUMBER
    rosters: list[str] = []  # their digests

    @property
    def id(self) -> str:
        return self.key.rpartition("/")[2]

    def clashes_with(self, other: "Listing") -> bool:
        """The id is the same, but both have a name and an address, and they share neither."""
        both = (self, other)
        names = [{frozenset(words(name)) for name in each.names} for each in both]
        addresses = [{id_key(alias) for alias in each.aliases if "@" in alias} for each in both]
        differ = all(mine and its and not mine & its for mine, its in (names, addresses))
        return differ and id_key(self.key) == id_key(other.key)


class Listings(BaseModel):
    format: Literal[3] = 3
    listings: list[Listing] = []

    def add(self, lab: str, students: Iterable[Student], roster: str = "") -> None:
        by_key = {each.key: each for each in self.listings}
        for student in students:
            is_number = student.id == f"participant-{student.lms_id}"
            key = f"{lab}/{student.id}" if is_number else student.id
            aliases = [student.email, *student.other_ids]
            # Canvas's own id is no alias: it could equal somebody else's student number.
            if student.id != student.lms_id:
                aliases.append(f"{lab}/{student.lms_id}" if student.lms_id else student.id)
            known = by_key.setdefault(key, Listing(key=key))
            known.names = _extended(known.names, student.name)
            known.aliases = _extended(known.aliases, *aliases)
            known.rosters = _extended(known.rosters, roster)
        self.listings = list(by_key.values())

    @classmethod
    def load(cls, course: Course) -> "Listings":
        path = _path(course)
        try:
            return cls.model_validate_json(path.read_bytes()) if path.exists() else _migrate(path)
        except ValueError:
            raise CourseError(
                f"{path} or a ledger beside it is damaged, or a newer version of lsq wrote it. "
                "Update lsq, or restore the file."
            ) from None

    def save(self, course: Course) -> None:
        write_atomically(_path(course), self.model_dump_json(indent=1))


def _path(course: Course) -> Path:
    return course.root / "collected" / "people.json"


def _extended(known: list[str], *new: str) -> list[str]:
    return list(dict.fromkeys(filter(None, [*known, *new])))


class _EarlierLedger(BaseModel):
    students: list[Student | str] | None = None
    former_students: list[Student] = []


def _migrate(path: Path) -> Listings:
    """In formats 1 and 2, each assignment's ledger had its own list."""
    listings = Listings()
    for file in sorted(path.parent.glob("*/ledger.json")):
        lab, ledger = file.parent.name, _EarlierLedger.model_validate_json(file.read_bytes())
        listings.add(lab, ledger.former_students)
        listings.add(lab, (each for each in ledger.students or [] if type(each) is Student), lab)
    return listings


@dataclass(eq=False)
class Person:
    listings: list[Listing]
    rosters: set[str]  # two who have one in common are two people

    @property
    def main(self) -> Listing:
        return max(self.listings, key=lambda each: is_lasting(each.id))

    @property
    def name(self) -> str:
        return next((each.names[-1] for each in self.listings if each.names), "")

    @property
    def is_anonymous(self) -> bool:
        return not self.name and not is_lasting(self.main.id)

    def spelling(self, id_: str) -> str:
        """With the leading zeros that a spreadsheet has dropped."""
        return max((each.id for each in self.listings if id_key(each.id) == id_key(id_)), key=len)


def is_lasting(id_: str) -> bool:
    return not TEMPORARY_ID.fullmatch(id_)


class People:
    def __init__(
        self, stored: Listings, folders: Iterable[str], decisions: Sequence[Decision]
    ) -> None:
        """`folders` are the ids in `submitted/`, where work may also arrive without a roster."""
        self.stored = stored
        self._key_of_id = {each.id: each.key for each in stored.listings}
        unlisted = (
            Listing(key=id_, aliases=[id_]) for id_ in folders if id_ not in self._key_of_id
        )
        self._listings = {each.key: each for each in [*stored.listings, *unlisted]}
        self._by_key = {key: Person([its], set(its.rosters)) for key, its in self._listings.items()}
        self._keys_by_words: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for key, each in self._listings.items():
            last_name_first = (" ".join(name.rsplit(" ", 1)[::-1]) for name in each.names)
            logins = (alias.partition("@")[0] for alias in each.aliases)
            for text in {key, each.id, *each.aliases, *logins, *each.names, *last_name_first}:
                self._keys_by_words[words(text)].add(key)
        self._follow(decisions)
        self._clashes: list[list[str]] = []
        for keys in self._evidence():
            people = {self._by_key[key] for key in keys}
            rosters = [roster for each in people for roster in each.rosters]
            if len(rosters) == len(set(rosters)):
                pairs = combinations((self._listings[key] for key in keys), 2)
                clashes = [[one.key, other.key] for one, other in pairs if one.clashes_with(other)]
                self._clashes += clashes
                if not clashes:
                    self._join(keys)

    def of(self, lab: str, id_: str) -> Person:
        key = f"{lab}/{id_}" if f"{lab}/{id_}" in self._by_key else self._key_of_id.get(id_, id_)
        if key not in self._by_key:
            self._by_key[key] = Person([Listing(key=key)], set())
        return self._by_key[key]

    def is_listed(self, id_: str) -> bool:
        return id_ in self._key_of_id

    def called(self, text: str) -> list[Person]:
        """All whom an id, login, address or full name could mean."""
        return list(dict.fromkeys(self._by_key[key] for key in self._keys_called(text)))

    def questions(self, among: Collection[Person] | None = None) -> dict[Person, str]:
        """For those who share only a name or digits with somebody, and never a roster."""
        by_name: dict[tuple[str, ...], list[Person]] = defaultdict(list)
        if among is None:
            among = dict.fromkeys(self._by_key.values())
        for person in among:
            for each in person.listings:
                for name in each.names or filter(is_lasting, [each.id]):
                    by_name[tuple(sorted(words(name)))].append(person)
        questions = {}
        clashing = ([self._by_key[key] for key in keys] for keys in self._clashes)
        for namesakes in (people for people in [*by_name.values(), *clashing] if len(people) > 1):
            # One of each kind is enough, even if a whole class has the same name.
            others = {frozenset(each.rosters): each for each in namesakes}.values()
            for person, other in ((one, other) for one in namesakes for other in others):
                if person is not other and person.rosters.isdisjoint(other.rosters):
                    questions[person] = questions[other] = _question(person, other)
        return questions

    def _keys_called(self, text: str) -> list[str]:
        is_key = text in self._listings
        return [text] if is_key else sorted(self._keys_by_words.get(words(id_from_cell(text)), ()))

    def _follow(self, decisions: Sequence[Decision]) -> None:
        kinds = (DecisionKind.SAME_AS, DecisionKind.DIFFERENT_FROM)
        for decision in (each for kind in kinds for each in decisions if each.kind is kind):
            keys = []
            for text in (decision.student, decision.value):
                if len(found := self._keys_called(text)) != 1:
                    problem = f"could be {' or '.join(found)}" if found else "is on no roster"
                    raise decision.error(f"{text!r} {problem}. Use the id")
                keys += found
            one, other = (self._by_key[key] for key in keys)
            if decision.kind is DecisionKind.SAME_AS:
                self._join(keys)
            elif one is other:
                raise decision.error("these are the same id, or another row joins them")
            else:
                one.rosters.add(decision.place)
                other.rosters.add(decision.place)

    def _evidence(self) -> Iterable[list[str]]:
        """The keys of listings that have an alias in common."""
        by_alias, by_mailbox = defaultdict(list), defaultdict(list)
        for key, listing in self._listings.items():
            for alias in filter(words, listing.aliases):
                by_alias[id_key(alias)].append(key)
                if "@" in alias:
                    by_mailbox[id_key(alias.partition("@")[0])].append(key)
        yield from (keys for keys in by_alias.values() if len(keys) > 1)
        # nbgrader's exchange knows a student only by login, which is how their address starts.
        addressless = self._listings.keys() - {key for keys in by_mailbox.values() for key in keys}
        for login, keys in by_mailbox.items():
            if known_by_login := sorted(addressless.intersection([login, *by_alias[login]])):
                yield [*keys, *known_by_login]

    def _join(self, keys: Sequence[str]) -> None:
        first, *others = dict.fromkeys(self._by_key[key] for key in keys)
        for other in others:
            first.listings += other.listings
            first.rosters |= other.rosters
            self._by_key |= dict.fromkeys((each.key for each in other.listings), first)


def _question(person: Person, other: Person) -> str:
    first, second = sorted([person.main.key, other.main.key])
    shared = "digits" if id_key(first) == id_key(second) else f"name {person.name or other.name}"
    return (
        f"Are {first} and {second} one person? They have only the {shared} "
        f"in common. Add a row {HOW_TO_DECIDE}. Write '{DecisionKind.DIFFERENT_FROM}' if they are "
        f"two: ,{first},{DecisionKind.SAME_AS},{second},checked"
    )


def read_people(course: Course, listings: Listings | None = None) -> People:
    """`listings` stand in for the stored ones."""
    folders = tuple(course.student_folders(*course.labs()))
    decisions = tuple(read_decisions(course))
    if listings:
        return People(listings, folders, decisions)
    return _stored_people(course, folders, decisions, signature(_path(course)))


@lru_cache(maxsize=1)
def _stored_people(
    course: Course, folders: Sequence[str], decisions: Sequence[Decision], _version: object
) -> People:
    """`_version` changes when the file does, so that it is read again."""
    return People(Listings.load(course), folders, decisions)
