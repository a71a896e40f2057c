"""All that the marking page can ask for. Each method takes and returns plain data."""

from functools import partial
from typing import Annotated

from pydantic import Field, validate_call
from rich.console import Console
from sqlalchemy.orm import Session

from lsq_grader.authoring.schemes import Scheme, Schemes, read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.rubric import Origins, Rubric
from lsq_grader.core.standing import Mark
from lsq_grader.core.text import say
from lsq_grader.gradebook.aside import Why, put_aside
from lsq_grader.gradebook.conflicts import SentMark, open_conflicts
from lsq_grader.gradebook.database import change_gradebook, read_gradebook
from lsq_grader.gradebook.marks import Place, follow_rubrics, read_identities, record_wordings
from lsq_grader.marking import views
from lsq_grader.marking.claims import Claims
from lsq_grader.marking.questions import Answer, QuestionToMark, read_questions, similar_together
from lsq_grader.marking.rubrics import can_hold_rubric, change_rubric, unclear_items
from lsq_grader.marking.saving import save
from lsq_grader.marking.views import Data
from lsq_grader.reports.refresh import refresh_from_marks

Window = Annotated[str, Field(max_length=64)]
Name = Annotated[str, Field(max_length=128)]


class Desk:
    """Marks and rubrics are read afresh for each request, and the answers for each page load."""

    def __init__(self, course: Course, lab: str) -> None:
        self.course, self.lab = course, lab
        self.questions, self.held_back = read_questions(course, lab)
        self._is_fresh = True

    def overview(self, student: str = "", reread: bool = False) -> Data:
        """Here and below, `student` is the handle of one whose every score is wanted."""
        if reread and not self._is_fresh:
            self.questions, self.held_back = read_questions(self.course, self.lab)
        self._is_fresh = False
        with read_gradebook(self.course) as database:
            mark_at = partial(self._mark_at, database, read_schemes(self.course, self.lab))
            conflicts = open_conflicts(database, self.lab, mark_at)
        return {
            "notes": follow_rubrics(self.course, self.lab),
            "questions": self.progress(student),
            "held_back": len(self.held_back),
            "students": {
                handle: answer.name
                for question in self.questions.values()
                for handle, answer in question.answers.items()
            },
            "conflicts": [
                {"given": sent.model_dump(mode="json"), "found": views.mark_view(found)}
                for sent, found in conflicts
            ],
        }

    def progress(self, student: str = "") -> list[Data]:
        summaries, schemes = [], read_schemes(self.course, self.lab)
        with read_gradebook(self.course) as database:
            for key, question in self.questions.items():
                if not (answers := _of(question, student) if student else question.to_mark):
                    continue
                marks = question.marks(database, self.lab, schemes)
                points = [marks[each.handle].points for each in answers if each.handle in marks]
                about = {"key": key, "title": question.title, "out_of": question.out_of}
                counts = {"total": len(points), "marked": len(points) - points.count(None)}
                blank = 0 if question.is_code else len(question.answers) - len(question.to_mark)
                about |= {"is_code": question.is_code, "unanswered": blank}
                summaries.append(about | counts | {"points": points[0] if student else None})
        return summaries

    def open(self, question: str, student: str = "") -> Data:
        asked = self._question(question)
        with read_gradebook(self.course) as database:
            marks = asked.marks(database, self.lab, read_schemes(self.course, self.lab))
            identities = read_identities(database, self.lab)[asked.notebook, asked.grade_id]
        rows = [
            views.answer_row(answer, views.mark_view(marks[answer.handle]))
            for answer in (_of(asked, student) if student else similar_together(asked))
            if answer.handle in marks
        ]
        scheme = self.scheme(asked)
        view = views.question_view(self.course, self.lab, asked, scheme)
        view["unclear"] = unclear_items(marks.values(), scheme.rubric if scheme else (), identities)
        return view | {"rows": rows, "can_edit": can_hold_rubric(self.course, scheme)}

    def answer(self, question: str, handle: str) -> Data:
        asked = self._question(question)
        return views.answer_view(self.course, self.lab, asked, self._answer(asked, handle))

    @validate_call
    def take(
        self, question: str, window: Window, marker: Name, keep: list[str], wanted: list[str]
    ) -> Data:
        """Let a window keep some answers, and give it the first of the `wanted` that is free."""
        asked = self._question(question)
        with change_gradebook(self.course) as database:
            claims = Claims(database, self.lab)
            claims.release(window)
            taken, marks = claims.on(question), self.marks(database, asked)
            waiting = {
                answer.same
                for answer in asked.to_mark
                if answer.handle in marks and marks[answer.handle]["points"] is None
            }
            given = next((key for key in wanted if key in waiting and key not in taken), None)
            claims.add(question, filter(None, [*keep, given]), window, marker)
        scheme = self.scheme(asked)
        return {
            "given": given,
            "taken": {key: {"name": r.name, "is_packet": not r.until} for key, r in taken.items()},
            "marks": marks,
            "rubric": [item.model_dump() for item in scheme.rubric] if scheme else [],
        }

    def leave(self, window: str) -> Data:
        with change_gradebook(self.course) as database:
            Claims(database, self.lab).release(window)
        return {}

    def recall(self) -> Data:
        """Offer the answers that are out in packets on this page again."""
        with change_gradebook(self.course) as database:
            Claims(database, self.lab).release_packets()
        return {}

    def save(self, marks: list[Data]) -> list[Data]:
        sent = [SentMark.model_validate(mark | {"packet": ""}) for mark in marks]
        return [
            {"status": status, "found": found and views.mark_view(found)}
            for status, found in save(self.course, self.lab, self.questions, sent)
        ]

    def decline(self, marks: list[Data]) -> Data:
        """Settle these marks' conflicts in favour of what is stored."""
        with change_gradebook(self.course) as database:
            for sent in map(SentMark.model_validate, marks):
                question = self._question(sent.question)
                place = question.place_of(self._answer(question, sent.handle))
                put_aside(database, self.lab, place, Why.DECLINED, sent)
        return {}

    def confirm(self, question: str, earlier: dict[str, str]) -> Data:
        """Take a person's word for which items were only reworded in the notebook."""
        asked = self._question(question)
        with change_gradebook(self.course) as database:
            record_wordings(database, self.lab, asked.notebook, asked.grade_id, earlier)
        return {}

    @validate_call
    def rubric(self, question: str, seen: Rubric, items: Rubric, origins: Origins) -> Data:
        change_rubric(self.course, self.lab, self._question(question), seen, items, origins)
        follow_rubrics(self.course, self.lab)
        return {}

    def scheme(self, question: QuestionToMark) -> Scheme | None:
        return read_schemes(self.course, self.lab).get((question.notebook, question.grade_id))

    def marks(self, database: Session, question: QuestionToMark) -> dict[str, Data]:
        """By handle."""
        marks = question.marks(database, self.lab, read_schemes(self.course, self.lab))
        return {handle: views.mark_view(mark) for handle, mark in marks.items()}

    def _mark_at(self, database: Session, schemes: Schemes, place: Place) -> Mark | None:
        student, notebook, grade_id = place
        if not (question := self.questions.get(f"{notebook}/{grade_id}")):
            return None
        marks = question.marks(database, self.lab, schemes, student=student)
        return next(iter(marks.values()), None)

    def _question(self, key: str) -> QuestionToMark:
        if key not in self.questions:
            raise CourseError("This question has nothing to mark any more. Reload the page.")
        return self.questions[key]

    def _answer(self, question: QuestionToMark, handle: str) -> Answer:
        if handle not in question.answers:
            raise CourseError("This answer is no longer there to mark. Reload the page.")
        return question.answers[handle]


def _of(question: QuestionToMark, student: str) -> list[Answer]:
    return [question.answers[student]] if student in question.answers else []


def finish(desk: Desk, console: Console) -> None:
    """After marking: say what is left, and bring the feedback and the class report up to date."""
    for each in desk.progress():
        say(console, f"{each['title']}: {each['marked']} of {each['total']} marked.")
    try:
        with desk.course.lock():
            refresh_from_marks(desk.course, desk.lab)
    except CourseError as error:
        say(console, f"The marks are stored, but the feedback was not rewritten. {error}")
    else:
        report = desk.course.report(desk.lab)
        say(console, f"The feedback is up to date, and so is the class report: {report}")
