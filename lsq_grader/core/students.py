"""Students as a roster lists them, and the ways in which people refer to them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from pydantic import BaseModel

SAFE_ID = re.compile(r"\w([\w.@+-]{0,98}\w)?")


class Student(BaseModel):
    id: str
    """The name of the student's folders, and their id in nbgrader's gradebook."""
    lms_id: str = ""
    """The number in the download's file names."""
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    other_ids: list[str] = []

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()


def split_name(name: str) -> tuple[str, str]:
    """The first and last name in "Last, First" or "First Last"."""
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return first.strip(), last.strip()


def id_from_cell(cell: str) -> str:
    """A spreadsheet that takes an id for a number may give it decimals."""
    return re.sub(r"^(\d+)[.,]00?$", r"\1", cell)


def id_from_email(email: str) -> str:
    return re.sub(r"[^\w.@+-]", "_", email.lower())


def id_key(id_: str) -> str:
    """The same for an id before and after a spreadsheet has dropped its leading zeros."""
    return id_.lstrip("0") if id_.isdigit() else id_.casefold()


def words(text: str) -> tuple[str, ...]:
    """What survives file names and spreadsheets: no case, accents, punctuation or leading 0s."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return tuple(re.sub(r"^0+(?=\d+$)", "", word) for word in re.findall(r"[^\W_]+", plain))


class Directory:
    """Finds students by id, login, email address or full name."""

    def __init__(self, students: Iterable[Student]) -> None:
        self.by_id = {student.id: student for student in students}
        self.by_lms_id = {each.lms_id: each for each in self.by_id.values() if each.lms_id}
        self.by_words: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self.by_name_word: dict[str, set[str]] = defaultdict(set)
        for each in self.by_id.values():
            for word in words(each.name):
                self.by_name_word[word].add(each.id)
            spellings = [each.id, *each.other_ids, each.email, each.email.partition("@")[0]]
            if each.first_name and each.last_name:
                spellings += [each.name, f"{each.last_name} {each.first_name}"]
            for spelling in filter(None, map(words, spellings)):
                self.by_words[spelling].add(each.id)

    def logins(self, id_: str) -> set[str]:
        return {" ".join(words(each)) for each in [id_, *self.by_id[id_].other_ids]}

    def find(self, text: str) -> list[str]:
        """The ids of everybody whom the text could mean."""
        return [text] if text in self.by_id else sorted(self.by_words.get(words(text), ()))
