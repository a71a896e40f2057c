"""Change a rubric from the marking page. It is written to `source/`, its only home."""

from collections import defaultdict
from collections.abc import Iterable

import nbformat
from nbgrader.preprocessors import ClearSolutions

from lsq_grader.authoring.assignment import notebook_bytes
from lsq_grader.authoring.schemes import Scheme, parse_scheme, read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.rubric import Identities, Item, Origins, Rubric
from lsq_grader.core.standing import Mark
from lsq_grader.gradebook.database import open_gradebook
from lsq_grader.gradebook.marks import record_wordings
from lsq_grader.marking.questions import QuestionToMark


def can_hold_rubric(course: Course, scheme: Scheme | None) -> bool:
    """Not where a list at the end of the cell would be handed out to students."""
    end = ClearSolutions(config=course.config).end_solution_delimeter
    return scheme is not None and (scheme.span is not None or end not in scheme.source)


def change_rubric(
    course: Course,
    lab: str,
    question: QuestionToMark,
    seen: Rubric,
    items: Rubric,
    origins: Origins,
) -> None:
    """`origins` has each item's position in the rubric that was `seen`."""
    with course.lock(), open_gradebook(course) as database:
        scheme = read_schemes(course, lab).get((question.notebook, question.grade_id))
        if not scheme or not can_hold_rubric(course, scheme):
            raise CourseError("Write this question's rubric in its notebook in source/.")
        if scheme.rubric != seen:
            raise CourseError(
                "Somebody has just changed this rubric. Cancel, and look at it again."
            )
        source = scheme.with_rubric(tuple(map(_as_sentence, items)))
        written = parse_scheme(source, question.out_of, {})
        if not written.rubric:
            raise CourseError(written.problem or "A rubric needs at least one item.")

        # An item that is still there word for word is itself, whichever row it was typed into.
        before, now = ([item.text for item in each] for each in (seen, written.rubric))
        gone = {at: text for at, text in enumerate(before) if text not in now}
        earlier = {
            text: text if origin is None else gone.get(origin, text)
            for text, origin in zip(now, origins, strict=False)
            if before and text not in before
        }
        record_wordings(database, lab, question.notebook, question.grade_id, earlier)
        database.commit()
        _write_cell(course, lab, question, source)


def unclear_items(
    marks: Iterable[Mark], rubric: Rubric, identities: Identities
) -> dict[str, list[str]]:
    """Items that came as others went, each with those that it may be a rewording of."""
    unclear: dict[str, dict[str, None]] = defaultdict(dict)
    for mark in marks:
        seen = mark.given.award.rubric if mark.given.award else ()
        gone = [item.text for at, item in enumerate(seen) if at not in mark.origins]
        for item, origin in zip(rubric, mark.origins, strict=False):
            if gone and origin is None and item.text not in identities:
                unclear[item.text] |= dict.fromkeys(gone)
    return {text: list(candidates) for text, candidates in unclear.items()}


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
