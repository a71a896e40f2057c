"""What there is to mark in an assignment: each question, with the class's answers to it."""

import re
from dataclasses import dataclass, field
from itertools import combinations, takewhile

from sqlalchemy.orm import Session

from lsq_grader.authoring.schemes import Schemes
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of
from lsq_grader.core.graded_cells import Role
from lsq_grader.core.results import Score
from lsq_grader.core.standing import Mark, Standing
from lsq_grader.core.text import label
from lsq_grader.gradebook.marks import Place, read_marks
from lsq_grader.gradebook.standings import standings
from lsq_grader.reports.feedback.view import ShownCell, shown_cells

MOST_EVIDENCE = 2  # cells
MOST_PROSE = 3
_ANSWERS = (Role.CODE_ANSWER, Role.WRITTEN_ANSWER)


class Excerpt:
    """The cells of a graded notebook that a marker needs for one question."""

    def __init__(self, cells: list[ShownCell], grade_id: str) -> None:
        self.cells = cells
        at = next(at for at, cell in enumerate(cells) if cell.grade_id == grade_id)
        if cells[at].role == Role.TEST:
            at = max((n for n in range(at) if cells[n].role == Role.CODE_ANSWER), default=at)
        self.own = cells[at]
        self.above, self.below = cells[:at][::-1], cells[at + 1 :]

    @property
    def is_blank(self) -> bool:
        return self.own.is_blank

    @property
    def is_task(self) -> bool:
        """nbgrader's task cell has no answer cell: it is marked on all of the student's work."""
        return self.own.role not in _ANSWERS

    @property
    def answer(self) -> list[ShownCell]:
        """With the cells that the student added beside it."""
        if self.is_task:
            return self.work
        before, after = (list(takewhile(_is_added, side)) for side in (self.above, self.below))
        return [*before[::-1], self.own, *after]

    @property
    def work(self) -> list[ShownCell]:
        roles = (*_ANSWERS, Role.OWN, Role.EDITABLE)
        return [cell for cell in self.cells if cell.role in roles and not cell.is_blank]

    @property
    def evidence(self) -> list[ShownCell]:
        """The last figures and tables before the question, as the student's own code made them."""
        if self.own.role != Role.WRITTEN_ANSWER:
            return []
        found: list[ShownCell] = []
        for cell in self.above:
            if cell.outputs and not _is_added(cell):
                found.insert(0, cell)
            begins_section = cell.role == Role.PROSE and cell.source.startswith("## ")
            if found and (begins_section or cell.role == Role.WRITTEN_ANSWER):
                break
            if cell.role == Role.CODE_ANSWER or len(found) == MOST_EVIDENCE:
                break
        return found

    @property
    def question(self) -> list[ShownCell]:
        """The prose above the answer, back to its heading."""
        if self.is_task:
            return [self.own]
        found: list[ShownCell] = []
        for cell in takewhile(lambda cell: cell.role not in _ANSWERS, self.above):
            if cell.role == Role.PROSE:
                found.insert(0, cell)
                if cell.source.startswith("#") or len(found) == MOST_PROSE:
                    break
        return found


def _is_added(cell: ShownCell) -> bool:
    return cell.role == Role.OWN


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
    needs_marker: bool  # the others have the grader's score, which changes only on request


@dataclass
class QuestionToMark:
    notebook: str
    grade_id: str
    comment_id: str
    title: str
    out_of: float
    is_code: bool  # an exercise that the grader scores, unless it refers it to a person
    answers: dict[str, Answer] = field(default_factory=dict)  # by handle

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.grade_id}"

    @property
    def to_mark(self) -> list[Answer]:
        return [answer for answer in self.answers.values() if answer.needs_marker]

    def place_of(self, answer: Answer) -> Place:
        return answer.student, self.notebook, self.grade_id

    def marks(self, database: Session, lab: str, schemes: Schemes, **only: str) -> dict[str, Mark]:
        """By handle."""
        only |= {"notebook": self.notebook, "grade_id": self.grade_id}
        marks = read_marks(database, lab, schemes, self.comment_id, **only)
        places = {handle: self.place_of(answer) for handle, answer in self.answers.items()}
        return {handle: marks[place] for handle, place in places.items() if place in marks}


def read_questions(course: Course, lab: str) -> tuple[dict[str, QuestionToMark], list[Standing]]:
    """The questions by key, written ones first, and the submissions that cannot be marked yet."""
    everyone = standings(course, lab)
    needing_marks = {each.holder: each for each in everyone.values() if not each.is_decided}
    held_back = [each for each in needing_marks.values() if each.attention and not each.result]
    graded = [each for each in needing_marks.values() if each.result]
    if not graded and (held_back or not any(each.result for each in everyone.values())):
        cause = held_back[0].cause if held_back else f"Run `lsq grade {lab}` first."
        raise CourseError(f"There is no graded work to mark in {lab}. {cause}")
    questions: dict[str, QuestionToMark] = {}
    for standing in graded:
        owners = [standing, *(everyone[partner] for partner in standing.partners)]
        for notebook in standing.notebooks:
            _add_answers(course, lab, owners, notebook, questions)
    return dict(sorted(questions.items(), key=lambda item: item[1].is_code)), held_back


def _add_answers(
    course: Course,
    lab: str,
    owners: list[Standing],
    notebook: str,
    questions: dict[str, QuestionToMark],
) -> None:
    standing = owners[0]
    result, student = standing.notebooks[notebook], standing.holder
    cells = shown_cells(course, lab, student, notebook)
    for grade_id, score in result.scores.items():
        marks = [each.marks[notebook][grade_id] for each in owners if each.result]
        if all(mark.waived or mark.replaced for mark in marks):  # the instructor has decided
            continue
        excerpt = Excerpt(cells, grade_id)
        is_code = score.automatic or score.referral is not None
        question = QuestionToMark(
            notebook, grade_id, excerpt.own.grade_id, score.name, score.max_points, is_code
        )
        question = questions.setdefault(question.key, question)
        digest = result.answers.get(grade_id, "")
        # A blank or a referral is judged from the rest of the notebook too.
        stands_alone = excerpt.is_blank or score.referral
        answer = Answer(
            student=student,
            handle=digest_of(lab, student)[:16],
            name=", ".join(label(each.student, each.name) for each in owners),
            digest=digest,
            same=pile_of(digest, student if stands_alone else ""),
            outputs=digest_of([cell.outputs for cell in excerpt.evidence])[:8],
            text="\n".join(cell.source for cell in excerpt.answer),
            is_blank=excerpt.is_blank,
            score=score,
            needs_marker=(score.attempted and not score.automatic) or marks[0].outdated,
        )
        question.answers[answer.handle] = answer


def pile_of(digest: str, student: str = "") -> str:
    """With `student`, of an answer that is marked by itself."""
    return digest_of(digest, student)[:16]


def similar_together(question: QuestionToMark) -> list[Answer]:
    """Blank answers come last. No order depends on the students' names."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    answers = sorted(question.to_mark, key=lambda answer: (answer.same, answer.handle))
    texts = list(dict.fromkeys(answer.text for answer in answers))
    if len(texts) > 2:
        words = [set(re.findall(r"\w+|\S", text.lower())) for text in texts]
        # 0 for two answers with the same words, and 1 for two with none in common.
        distances = [1 - 2 * len(a & b) / (len(a) + len(b) or 1) for a, b in combinations(words, 2)]
        texts = [texts[at] for at in leaves_list(linkage(distances, "average"))]
    rank = {text: at for at, text in enumerate(texts)}
    return sorted(answers, key=lambda answer: (answer.is_blank, rank[answer.text]))
