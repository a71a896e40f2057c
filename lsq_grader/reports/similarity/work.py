"""What a student wrote, answer by answer, and the text that the whole class was given."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lsq_grader.authoring.notebooks import cells_in
from lsq_grader.core.course import Course
from lsq_grader.core.graded_cells import CellInfo, Role
from lsq_grader.core.results import Result, Score
from lsq_kit.compare import Fault

_WRITTEN_BY_STUDENTS = (Role.CODE_ANSWER, Role.WRITTEN_ANSWER, Role.EDITABLE, Role.OWN)


@dataclass
class AnswerText:
    is_code: bool = True
    text: str = ""
    wrong_result: str = ""  # a digest of what it returned, unless that is right or a known mistake


Work = dict[str, AnswerText]  # by the answer's title


def read_work(course: Course, lab: str, student: str, result: Result) -> Work:
    """From the graded notebooks, where repair has put each answer in its place."""
    work: Work = defaultdict(AnswerText)
    for name, notebook in result.notebooks.items():
        prefix = f"{name}: " if len(result.notebooks) > 1 else ""
        last_code_answer = AnswerText()
        for cell in cells_in(course.autograded(lab, student) / f"{name}.ipynb"):
            info = CellInfo.of(cell)
            grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id", "")
            is_code = cell["cell_type"] == "code"
            if info.role in _WRITTEN_BY_STUDENTS:
                other = "other code" if is_code else "other text"
                answer = work[prefix + (grade_id.removesuffix("-solution") or other)]
                answer.is_code = is_code
                answer.text += (info.typed or cell["source"]) + "\n"
                if info.role is Role.CODE_ANSWER:
                    last_code_answer = answer
            elif grade_id in notebook.scores:
                last_code_answer.wrong_result += _wrong_result(notebook.scores[grade_id])
    return dict(work)


def given_texts(course: Course, lab: str) -> Iterator[AnswerText]:
    """The cells of the handout and the lectures, which anybody may quote."""
    for folder in (course.release(lab), course.root / "course"):
        for path in sorted(folder.glob("**/*.ipynb")):
            for cell in cells_in(path):
                yield AnswerText(cell["cell_type"] == "code", cell["source"])


def _wrong_result(score: Score) -> str:
    """Only wrong values count: one slip can raise the same error in every exercise."""
    has_wrong_values = any(each.fault in (Fault.VALUE, Fault.VALUES) for each in score.failures)
    return score.output_digest if has_wrong_values else ""
