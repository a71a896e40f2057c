"""Change a rubric from the marking page. It is written to `source/`, its only home."""

import nbformat
from nbgrader.preprocessors import ClearSolutions
from pydantic import BaseModel

from lsq_grader.authoring.assignment import notebook_bytes
from lsq_grader.authoring.schemes import Scheme, parse_scheme, read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.rubric import Item, Rubric
from lsq_grader.gradebook.database import open_gradebook
from lsq_grader.gradebook.marks import begin_writing, write_mark
from lsq_grader.marking.questions import QuestionToMark


class RubricChange(BaseModel):
    question: str
    seen: Rubric
    items: Rubric
    origins: list[int | None]  # each item's position in `seen`, or None if it is new


def can_hold_rubric(course: Course, scheme: Scheme | None) -> bool:
    """Not where a list at the end of the cell would be handed out to students."""
    end = ClearSolutions(config=course.config).end_solution_delimeter
    return scheme is not None and (scheme.span is not None or end not in scheme.source)


def change_rubric(course: Course, lab: str, question: QuestionToMark, change: RubricChange) -> None:
    with course.lock(), open_gradebook(course) as database:
        schemes = read_schemes(course, lab)
        scheme = schemes.get((question.notebook, question.grade_id))
        if not scheme or not can_hold_rubric(course, scheme):
            raise CourseError("Write this question's rubric in its notebook in source/.")
        if scheme.rubric != change.seen:
            raise CourseError(
                "Somebody has just changed this rubric. Cancel, and look at it again."
            )
        source = scheme.with_rubric(tuple(map(_as_sentence, change.items)))
        written = parse_scheme(source, question.out_of, {})
        if not written.rubric:
            raise CourseError(written.problem or "A rubric needs at least one item.")

        begin_writing(database)
        for handle, mark in question.marks(database, lab, schemes).items():
            # Nobody has been judged on a new item, so with one, every mark waits for a second look.
            award = mark.award if None not in change.origins else None
            if award and award.rubric and (moved := award.moved_to(written.rubric, change.origins)):
                place = question.place_of(question.answers[handle])
                write_mark(database, lab, place, mark.given.with_award(moved))
        _write_cell(course, lab, question, source)
        database.commit()


def _as_sentence(item: Item) -> Item:
    text = " ".join(item.text.split())
    return Item(points=item.points, text=text[:1].upper() + text[1:])


def _write_cell(course: Course, lab: str, question: QuestionToMark, source: str) -> None:
    path = course.source(lab) / f"{question.notebook}.ipynb"
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("grade_id") == question.grade_id:
            cell.source = source
    write_atomically(path, notebook_bytes(notebook))
