"""What there is to mark in an assignment: each question, with the class's answers to it."""

import re
from dataclasses import dataclass, field
from itertools import combinations

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of
from lsq_grader.core.results import Score
from lsq_grader.core.standing import Standing
from lsq_grader.core.text import label
from lsq_grader.gradebook.standings import standings
from lsq_grader.marking.excerpts import Excerpt
from lsq_grader.reports.feedback.view import shown_cells


@dataclass(frozen=True)
class Answer:
    student: str  # whom the submission is filed under
    handle: str  # stands for the student where names are hidden
    name: str
    digest: str  # of the work that a mark is for
    same: str  # equal for answers that are marked as one
    outputs: str  # a digest of the figures and tables beside it
    text: str
    is_blank: bool
    score: Score


@dataclass
class QuestionToMark:
    notebook: str
    grade_id: str
    comment_id: str
    title: str
    out_of: float
    is_referral: bool
    answers: dict[str, Answer] = field(default_factory=dict)  # by handle
    unanswered: int = 0  # surely blank, and so scored 0 already

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.grade_id}"


def read_questions(course: Course, lab: str) -> tuple[dict[str, QuestionToMark], list[Standing]]:
    """The questions by key, written ones first, and the submissions that cannot be marked yet."""
    everyone = standings(course, lab).values()
    needing_marks = {each.holder: each for each in everyone if not each.is_decided}
    held_back = [each for each in needing_marks.values() if each.attention and not each.result]
    graded = [each for each in needing_marks.values() if each.result]
    if not graded:
        cause = held_back[0].cause if held_back else f"Run `lsq grade {lab}` first."
        raise CourseError(f"There is no graded work to mark in {lab}. {cause}")
    questions: dict[tuple[str, str], QuestionToMark] = {}
    for standing in graded:
        assert standing.result
        for notebook in standing.result.notebooks:
            _add_answers(course, lab, standing, notebook, questions)
    in_order = sorted(questions.values(), key=lambda question: question.is_referral)
    return {each.key: each for each in in_order if each.answers}, held_back


def _add_answers(
    course: Course,
    lab: str,
    standing: Standing,
    notebook: str,
    questions: dict[tuple[str, str], QuestionToMark],
) -> None:
    assert standing.result
    result, student = standing.result.notebooks[notebook], standing.holder
    cells = shown_cells(course, lab, student, notebook)
    for grade_id, score in result.scores.items():
        if score.automatic or standing.marks[notebook][grade_id].waived:
            continue
        excerpt = Excerpt(cells, grade_id)
        question = questions.setdefault(
            (notebook, grade_id),
            QuestionToMark(
                notebook,
                grade_id,
                excerpt.comment_id,
                score.name,
                score.max_points,
                is_referral=score.referral is not None,
            ),
        )
        if not score.attempted:
            question.unanswered += 1
            continue
        digest = result.answers.get(grade_id, "")
        # A blank or a referral is judged from the rest of the notebook too.
        stands_alone = excerpt.is_blank or score.referral
        answer = Answer(
            student=student,
            handle=digest_of(lab, student)[:16],
            name=", ".join([label(standing.student, standing.name), *standing.partners]),
            digest=digest,
            same=digest_of(digest, student if stands_alone else "")[:16],
            outputs=digest_of([cell.outputs for cell in excerpt.evidence])[:8],
            text="\n".join(cell.source for cell in excerpt.answer),
            is_blank=excerpt.is_blank,
            score=score,
        )
        question.answers[answer.handle] = answer


def similar_together(question: QuestionToMark) -> list[Answer]:
    """Blank answers come last. No order depends on the students' names."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    answers = sorted(question.answers.values(), key=lambda answer: (answer.same, answer.handle))
    texts = list(dict.fromkeys(answer.text for answer in answers))
    if len(texts) > 2:
        words = [set(re.findall(r"\w+|\S", text.lower())) for text in texts]
        # 0 for two answers with the same words, and 1 for two with none in common.
        distances = [1 - 2 * len(a & b) / (len(a) + len(b) or 1) for a, b in combinations(words, 2)]
        texts = [texts[at] for at in leaves_list(linkage(distances, "average"))]
    rank = {text: at for at, text in enumerate(texts)}
    return sorted(answers, key=lambda answer: (answer.is_blank, rank[answer.text]))
