"""Choose an exam's questions, and draw the variants of each."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from lsq_grader.authoring.bank import BankQuestion, Use
from lsq_grader.authoring.variants import Variant
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of

QUESTIONS_PER_UNIT = 2  # by default


@dataclass(frozen=True)
class Item:
    number: int  # of the question, from 1
    question: BankQuestion
    variant: Variant
    png: bytes  # empty if it has no figure

    @property
    def id(self) -> str:
        return digest_of(self.variant.text, self.variant.options, self.png)


Pool = list[Item]  # the variants of one question


@dataclass(frozen=True)
class Plan:
    named: list[BankQuestion]
    others: list[BankQuestion]  # from which the rest is chosen
    count: int

    def questions(self, seed: str) -> list[BankQuestion]:
        """As evenly over the units as can be, and half of them from those kept for exams."""
        chosen, left = list(self.named), random.Random(seed).sample(self.others, len(self.others))

        def crowding(question: BankQuestion) -> tuple[int, int]:
            same_unit = sum(each.unit == question.unit for each in chosen)
            return same_unit, sum(each.exam_only == question.exam_only for each in chosen)

        while len(chosen) < self.count:
            chosen.append(min(left, key=crowding))
            left.remove(chosen[-1])
        return sorted(chosen, key=lambda question: question.unit)

    def draw(self, variants: int, seed: str) -> list[Pool]:
        return [
            [
                Item(number, question, variant, variant.figure.png() if variant.figure else b"")
                for variant in question.draw(Use.EXAM, variants, seed)
            ]
            for number, question in enumerate(self.questions(seed), 1)
        ]


def plan_exam(
    bank: Sequence[BankQuestion], units: Sequence[int], names: Sequence[str], count: int | None
) -> Plan:
    """No `units` means all of them. Names without units or a count are the whole exam."""
    by_name = {question.name: question for question in bank}
    for name in names:
        if name not in by_name:
            guess = "".join(f" Is it {each}?" for each in get_close_matches(name, by_name, 1))
            raise CourseError(f"No question is named {name!r}.{guess} See `lsq exam --list`.")
    named = [by_name[name] for name in dict.fromkeys(names)]
    others = [each for each in bank if each not in named and (not units or each.unit in units)]
    least, most = max(len(named), 1), len(named) + len(others)
    if count is None:
        usual = QUESTIONS_PER_UNIT * len({each.unit for each in others})
        count = least if named and not units else min(max(usual, least), most)
    if not least <= count <= most:
        raise CourseError(f"This choice allows {least} to {most} questions, and not {count}.")
    return Plan(named, others, count)
