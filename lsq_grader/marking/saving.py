"""Store a marker's marks, from the page or from a packet, unless that would be wrong."""

from collections.abc import Iterable
from functools import cache, partial

from lsq_grader.authoring.schemes import read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.standing import Mark
from lsq_grader.core.text import printable
from lsq_grader.gradebook.aside import Why, put_aside
from lsq_grader.gradebook.conflicts import SaveStatus, SentMark, judge, read_record
from lsq_grader.gradebook.database import change_gradebook
from lsq_grader.gradebook.marks import write_mark
from lsq_grader.marking.questions import QuestionToMark


def save(
    course: Course, lab: str, questions: dict[str, QuestionToMark], sent_marks: Iterable[SentMark]
) -> list[tuple[SaveStatus, Mark | None]]:
    """In one transaction, and in order. Return what became of each, and what it found there."""
    schemes = read_schemes(course, lab)
    saved: list[tuple[SaveStatus, Mark | None]] = []
    with change_gradebook(course) as database:
        marks: dict[str, dict[str, Mark]] = {}
        record_of = cache(partial(read_record, database, lab))
        for sent in sent_marks:
            question = questions.get(sent.question)
            # Each mark is taken out as it is used, so that a second one for it reads it afresh.
            if question and sent.handle not in marks.get(question.key, {}):
                marks[question.key] = question.marks(database, lab, schemes)
            if not question or not (found := marks[question.key].pop(sent.handle, None)):
                saved.append((SaveStatus.ANSWER_CHANGED, None))
                continue
            texts = {"comment": printable(sent.comment), "marker": printable(sent.marker)}
            given = sent.model_copy(update=texts)
            place = question.place_of(question.answers[sent.handle])
            status = judge(record_of(place[0]), given, found)
            if status is SaveStatus.STORED:
                write_mark(database, lab, place, given, question.comment_id)
                record_of(place[0]).known_ids.add(given.id)
            elif status is SaveStatus.CONFLICT:
                put_aside(database, lab, place, Why.CONFLICT, given)
            saved.append((status, found))
    return saved
