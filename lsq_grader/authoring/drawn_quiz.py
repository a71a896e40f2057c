"""A quiz that is drawn from the bank once, and read from a file ever after.

So its key depends on neither the seed nor the bank, which a clone may lack or an update change.
"""

import json
import random
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from lsq_grader.authoring.bank import Use, course_seed, load_bank
from lsq_grader.authoring.questions import FromBank, Question, in_notebook
from lsq_grader.authoring.variants import Variant
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically

DRAWN = ".drawn.json"  # in place of the suffix of the quiz's module of records


def drawn_questions(course: Course, lab: str, wanted: FromBank, path: Path) -> list[Question]:
    again = f"If no student has {lab} yet, delete that file and {course.release(lab)} to draw anew."
    if not path.exists():
        if any(course.release(lab).glob("*.ipynb")) or course.submitters(lab):
            raise CourseError(
                f"{path} held the questions and key of {lab}, and is gone. Restore it. If no "
                f"student has {lab} yet, delete {course.release(lab)} to draw anew."
            )
        questions = [{"number": n} | each for n, each in enumerate(_draw(course, lab, wanted), 1)]
        if not questions:
            raise CourseError(f"The bank has no questions for the units of {lab}.")
        kept = {"format": 3, "units": [*wanted.units], "per_unit": wanted.per_unit}
        text = json.dumps(kept | {"questions": questions}, indent=1, ensure_ascii=False)
        write_atomically(path, text + "\n")
    try:
        kept = json.loads(path.read_bytes())
        if wanted.per_unit != kept["per_unit"] or set(wanted.units).difference(kept["units"]):
            raise CourseError(f"{path} was drawn for other `units` or another `per_unit`. {again}")
        chosen = [each for each in kept["questions"] if each["unit"] in wanted.units]
        records = [in_notebook(q["number"], Variant(**q["variant"]), q["revisit"]) for q in chosen]
        return [replace(record, is_drawn=True) for record in records]
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged ({error!r}). Restore it. {again}") from None


def _draw(course: Course, lab: str, wanted: FromBank) -> Iterator[dict[str, Any]]:
    seed = f"{course_seed(course)} {lab}"
    # The quiz can be downloaded from the site, so it leaves the exams' own questions alone.
    bank = [each for each in load_bank(course) if not each.exam_only]
    for unit in sorted(set(wanted.units)):
        drawn = [(each, each.draw(Use.QUIZ, 1, seed)[0]) for each in bank if each.unit == unit]
        # In a notebook, code would simply be run.
        plain = [(q, each) for q, each in drawn if not each.figure and "```" not in each.text]
        random.Random(f"{seed} {unit}").shuffle(plain)
        for question, variant in plain[: wanted.per_unit]:
            about = {"name": question.name, "unit": unit, "revisit": question.revisit}
            yield about | {"variant": asdict(variant)}
