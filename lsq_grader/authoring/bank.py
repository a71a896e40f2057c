"""The question bank: questions that are drawn many times, for practice, the quiz and exams."""

import importlib
import importlib.util
import pkgutil
import random
import re
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum, auto

from lsq_grader.authoring.variants import Variant
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of, importing_afresh, write_atomically

BANK = "questions"  # the sub-package of the course's package of solutions
SEED_FILE = ".lsq-secret/seed"
_MOST_TRIES = 20_000  # for one more variant

Maker = Callable[[random.Random], Variant]


class Use(StrEnum):
    PRACTICE = auto()
    QUIZ = auto()
    EXAM = auto()


def _use_of(identity: str) -> Use:
    """The one use that a variant may have. It depends on no seed, so it holds for every course."""
    eighths = [Use.PRACTICE] * 2 + [Use.QUIZ] + [Use.EXAM] * 5
    return eighths[int(identity, 16) % len(eighths)]


def _identity(variant: Variant) -> str:
    """Options in another order do not make another variant."""
    description = variant.figure.description if variant.figure else ""
    return digest_of(variant.text, description, sorted(variant.options))


class Unsuitable(Exception):
    """These numbers are put back, and others are drawn."""


def require(condition: object) -> None:
    if not condition:
        raise Unsuitable


@dataclass(frozen=True)
class BankQuestion:
    name: str
    unit: int
    section: str  # the heading in that unit's lecture
    exam_only: bool
    make: Maker

    @property
    def revisit(self) -> str:
        return f"Lecture {self.unit:02}: {self.section}"

    def draw(self, use: Use, count: int, seed: str = "") -> list[Variant]:
        """Different variants. A larger count with the same seed only adds to the list."""
        if self.exam_only and use != Use.EXAM:
            raise CourseError(f"The question {self.name} is kept for exams.")
        rng, tries = random.Random(f"{seed} {use} {self.name}"), 0
        found: dict[str, Variant] = {}
        while len(found) < count:
            if (tries := tries + 1) > _MOST_TRIES:
                raise CourseError(f"{self.name} has only {len(found)} {use} variants, not {count}.")
            try:
                variant = self.make(rng)
            except Unsuitable:
                continue
            except Exception as error:
                raise CourseError(f"Correct the question {self.name}: {error!r}") from error
            identity = _identity(variant)
            if identity not in found and _use_of(identity) == use and variant.is_fair:
                found[identity], tries = variant, 0
        return list(found.values())


def in_bank(revisit: str, *, exam_only: bool = False) -> Callable[[Maker], BankQuestion]:
    """Declare a question, which takes its name from the function and its unit from `revisit`."""
    if not (place := re.fullmatch(r"Lecture (\d+): (.+)", revisit)):
        raise CourseError(f"Write {revisit!r} in the form 'Lecture 01: A heading'.")
    return lambda make: BankQuestion(make.__name__, int(place[1]), place[2], exam_only, make)


def load_bank(course: Course) -> list[BankQuestion]:
    """From the modules of `questions/`, beside the records. A unit counts if it has its lecture."""
    if not (top := course.package):
        return []
    with importing_afresh(course.root, top):
        try:
            package = importlib.util.find_spec(f"{top}.{BANK}")
            folders = package and package.submodule_search_locations or []
            names = [each.name for each in pkgutil.iter_modules(folders, f"{top}.{BANK}.")]
            modules = [importlib.import_module(name) for name in names]
        except Exception as error:
            raise CourseError(f"Correct {top}.{BANK}: {error!r}") from error
    bank: dict[str, BankQuestion] = {}
    for value in (value for module in modules for value in vars(module).values()):
        if isinstance(value, BankQuestion) and bank.setdefault(value.name, value) is not value:
            raise CourseError(f"Two questions are named {value.name}. Rename one.")
    lectures = course.root / "course" / "lectures"
    taught = [each for each in bank.values() if any(lectures.glob(f"{each.unit:02}_*.ipynb"))]
    return sorted(taught if lectures.is_dir() else bank.values(), key=lambda each: each.unit)


def course_seed(course: Course) -> str:
    """This folder's secret. A folder that has none, such as a clone, gets a new one."""
    path = course.root / SEED_FILE
    if not path.exists():
        write_atomically(path.with_name(".gitignore"), "*\n")  # whatever the course's own says
        write_atomically(path, secrets.token_hex(16) + "\n")
    seed = path.read_text("utf-8-sig", errors="replace").strip()
    if not re.fullmatch(r"[0-9a-f]{32}", seed):
        raise CourseError(f"{path} is damaged. Restore it, or delete it to get other exams.")
    return seed
