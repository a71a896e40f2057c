"""Simulated written answers, and a simulated marker for them."""

import json
import random
import uuid
from collections.abc import Collection
from datetime import UTC, datetime

from rapidfuzz import fuzz

from lsq_grader.authoring.schemes import Schemes, is_written_answer
from lsq_grader.cli.demo.students import WRITTEN_ANSWER
from lsq_grader.core.course import Course
from lsq_grader.core.rubric import Award, points_of
from lsq_grader.marking.desk import Desk
from lsq_grader.marking.views import Data

UNSURE = "(A simulated student is not sure about this part.)"


def with_varied_answers(content: bytes, schemes: Schemes, seed: str) -> bytes:
    """Each written answer becomes some of the model answer's sentences."""
    try:
        notebook = json.loads(content)
    except ValueError:
        return content
    chance = random.Random(seed)
    models = {grade_id: scheme.model_answer for (_, grade_id), scheme in schemes.items()}
    for cell in filter(is_written_answer, notebook["cells"]):
        if "".join(cell["source"]) == WRITTEN_ANSWER:
            model = models[cell["metadata"]["nbgrader"]["grade_id"]]
            parts = (_some_of(part, chance) for part in model.strip().split("\n\n"))
            cell["source"] = "\n\n".join(parts)
    return json.dumps(notebook).encode()


def _some_of(paragraph: str, chance: random.Random) -> str:
    sentences = paragraph.split(". ")
    kept = sentences[: chance.randint(1, len(sentences))]
    return paragraph if kept == sentences else f"{'. '.join(kept)}. {UNSURE}"


def mark_all(course: Course, lab: str, but: Collection[str]) -> None:
    desk = Desk(course, lab)
    desk.save(simulated_marks(desk, but))


def simulated_marks(desk: Desk, but: Collection[str] = ()) -> list[Data]:
    """Tick as large a share of the items as the answer has of the model answer."""
    marks: list[Data] = []
    for key, question in desk.questions.items():
        scheme = desk.scheme(question)
        for answer in question.to_mark:
            if answer.student in but or not scheme:
                continue
            share = fuzz.ratio(answer.text, scheme.model_answer.strip()) / 100
            ticks = tuple(range(int(share * len(scheme.rubric))))
            points = points_of(scheme.rubric[tick] for tick in ticks)
            award = Award(points=points, out_of=question.out_of, rubric=scheme.rubric, ticks=ticks)
            comment = "A simulated comment: finish each part." if UNSURE in answer.text else ""
            marks.append(
                {"id": uuid.uuid4().hex, "question": key, "handle": answer.handle}
                | {"digest": answer.digest, "version": "", "award": award, "comment": comment}
                | {"marker": "Simulated marker", "time": datetime.now(UTC)}
            )
    return marks
