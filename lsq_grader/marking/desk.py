"""All that the marking page can ask for. Each method takes and returns plain data."""

from pydantic import BaseModel, Field
from rich.console import Console
from sqlalchemy.orm import Session

from lsq_grader.authoring.schemes import Scheme, read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.text import say
from lsq_grader.gradebook.database import open_gradebook, read_gradebook
from lsq_grader.gradebook.marks import begin_writing, follow_rubrics
from lsq_grader.marking import claims, views
from lsq_grader.marking.questions import Answer, QuestionToMark, read_questions, similar_together
from lsq_grader.marking.rubrics import RubricChange, can_hold_rubric, change_rubric
from lsq_grader.marking.saving import SentMark, save
from lsq_grader.marking.views import Data
from lsq_grader.reports.refresh import refresh_from_marks


class ClaimRequest(BaseModel):
    """A window's request to keep some answers, and to be given one more."""

    question: str
    window: str = Field(max_length=64)
    marker: str = Field(max_length=128)
    keep: list[str]
    wanted: list[str]  # in order of preference


class Desk:
    """Marks and rubrics are read afresh for each request, and the answers for each page load."""

    def __init__(self, course: Course, lab: str) -> None:
        self.course, self.lab = course, lab
        self.questions, self.held_back = read_questions(course, lab)
        self._is_fresh = True

    def overview(self) -> Data:
        if not self._is_fresh:
            self.questions, self.held_back = read_questions(self.course, self.lab)
        self._is_fresh = False
        notes = follow_rubrics(self.course, self.lab)
        return {"questions": self.progress(), "notes": notes, "held_back": len(self.held_back)}

    def progress(self) -> list[Data]:
        with read_gradebook(self.course) as database:
            marks = {key: self.marks(database, each) for key, each in self.questions.items()}
        return [
            {
                "key": key,
                "title": question.title,
                "out_of": question.out_of,
                "is_referral": question.is_referral,
                "unanswered": question.unanswered,
                "total": len(marks[key]),
                "marked": sum(mark["points"] is not None for mark in marks[key].values()),
            }
            for key, question in self.questions.items()
        ]

    def open(self, question: str) -> Data:
        asked = self._question(question)
        with read_gradebook(self.course) as database:
            marks = self.marks(database, asked)
        rows = [
            views.answer_row(answer) | {"name": answer.name, "mark": marks[answer.handle]}
            for answer in similar_together(asked)
            if answer.handle in marks
        ]
        scheme = self.scheme(asked)
        view = views.question_view(self.course, self.lab, asked, scheme)
        return view | {"rows": rows, "can_edit": can_hold_rubric(self.course, scheme)}

    def answer(self, question: str, handle: str) -> Data:
        asked = self._question(question)
        return views.answer_view(self.course, self.lab, asked, self._answer(asked, handle))

    def take(self, **request: Data) -> Data:
        asked = ClaimRequest.model_validate(request)
        question = self._question(asked.question)
        with open_gradebook(self.course) as database:
            begin_writing(database)
            claims.release(database, self.lab, asked.window)
            taken = claims.claims_on(database, self.lab, question.key)
            marks = self.marks(database, question)
            waiting = {
                question.answers[handle].same
                for handle, mark in marks.items()
                if mark["points"] is None
            }
            given = next((key for key in asked.wanted if key in waiting and key not in taken), None)
            mine = [key for key in [*asked.keep, given] if key and key not in taken]
            claims.claim(
                database,
                self.lab,
                question.key,
                mine,
                asked.window,
                asked.marker,
                claims.LEASE_SECONDS,
            )
            database.commit()
        scheme = self.scheme(question)
        return {
            "given": given,
            "taken": {key: {"name": r.name, "is_packet": not r.until} for key, r in taken.items()},
            "marks": marks,
            "rubric": [item.model_dump() for item in scheme.rubric] if scheme else [],
        }

    def leave(self, window: str) -> Data:
        with open_gradebook(self.course) as database:
            claims.release(database, self.lab, window)
            database.commit()
        return {}

    def recall(self) -> Data:
        """Offer the answers that are out in packets on this page again."""
        with open_gradebook(self.course) as database:
            claims.release_packets(database, self.lab)
            database.commit()
        return {}

    def save(self, marks: list[Data]) -> list[Data]:
        saved = save(self.course, self.lab, self.questions, map(SentMark.model_validate, marks))
        return [
            {"status": status, "found": found and views.mark_view(found, ())}
            for status, found in saved
        ]

    def rubric(self, **request: Data) -> Data:
        change = RubricChange.model_validate(request)
        change_rubric(self.course, self.lab, self._question(change.question), change)
        return {}

    def scheme(self, question: QuestionToMark) -> Scheme | None:
        return read_schemes(self.course, self.lab).get((question.notebook, question.grade_id))

    def marks(self, database: Session, question: QuestionToMark) -> dict[str, Data]:
        """By handle."""
        marks = question.marks(database, self.lab, read_schemes(self.course, self.lab))
        scheme = self.scheme(question)
        rubric = scheme.rubric if scheme else ()
        return {handle: views.mark_view(mark, rubric) for handle, mark in marks.items()}

    def _question(self, key: str) -> QuestionToMark:
        if key not in self.questions:
            raise CourseError("This question has nothing to mark any more. Reload the page.")
        return self.questions[key]

    def _answer(self, question: QuestionToMark, handle: str) -> Answer:
        if handle not in question.answers:
            raise CourseError("This answer is no longer there to mark. Reload the page.")
        return question.answers[handle]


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
