"""A student's feedback, as the page and Canvas's notebook both show it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lsq_grader.authoring.assignment import read_folder
from lsq_grader.core.course import Course
from lsq_grader.core.graded_cells import CellInfo, Role, read_graded
from lsq_grader.core.standing import Mark, Standing
from lsq_grader.reports.html.images import image_urls
from lsq_grader.reports.html.markup import code_html, markdown_html


@dataclass(frozen=True)
class ShownCell:
    """The part of a graded notebook's cell that its author may see."""

    role: Role
    is_code: bool
    is_blank: bool
    source: str
    images: Mapping[str, str]
    outputs: list[dict[str, Any]]
    grade_id: str

    @property
    def html(self) -> str:
        return code_html(self.source) if self.is_code else markdown_html(self.source, self.images)


@dataclass(frozen=True)
class Section:
    cell: ShownCell
    mark: Mark | None
    comment: str

    @property
    def shows_cell(self) -> bool:
        """A lab's `check(...)` says nothing that the remarks on it do not."""
        is_test = self.cell.role == Role.TEST
        return not (is_test and self.mark and self.mark.score.revisit)


@dataclass(frozen=True)
class FeedbackPage:
    lab: str
    notebook: str
    standing: Standing
    repairs: list[str]
    sections: list[Section]

    @property
    def marks(self) -> list[Mark]:
        return [section.mark for section in self.sections if section.mark]


def feedback_on(course: Course, lab: str, standing: Standing, notebook: str) -> FeedbackPage:
    marks, comments = standing.marks.get(notebook, {}), standing.comments.get(notebook, {})
    sections = []
    for cell in shown_cells(course, lab, standing.holder, notebook):
        sections.append(Section(cell, marks.get(cell.grade_id), comments.get(cell.grade_id, "")))
    return FeedbackPage(lab, notebook, standing, standing.notebooks[notebook].repairs, sections)


def shown_cells(course: Course, lab: str, student: str, notebook: str) -> list[ShownCell]:
    folder = course.autograded(lab, student)
    beside = read_folder(folder, ["*.ipynb"])
    shown = []
    for cell in read_graded(folder / f"{notebook}.ipynb")["cells"]:
        info = CellInfo.of(cell)
        if info.role is Role.FOR_MARKERS:
            continue
        texts = (info.typed, info.shown, "".join(cell["source"]))
        source = next(text for text in texts if text is not None)
        shown.append(
            ShownCell(
                role=info.role,
                is_code=cell["cell_type"] == "code",
                is_blank=info.blank,
                source=source,
                images=info.images or image_urls(source, cell.get("attachments", {}), beside),
                # A test's output can quote its hidden part.
                outputs=[] if info.role is Role.TEST else cell.get("outputs", []),
                grade_id=cell["metadata"].get("nbgrader", {}).get("grade_id", ""),
            )
        )
    return shown
