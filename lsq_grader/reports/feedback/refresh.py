"""Bring all that is made from the marks up to date."""

from collections.abc import Collection
from pathlib import Path

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.schemes import read_schemes
from lsq_grader.core.course import Course
from lsq_grader.core.standing import Standing
from lsq_grader.reports.class_report import write_report
from lsq_grader.reports.feedback.autograded import refresh_model_answers
from lsq_grader.reports.feedback.publish import refresh_feedback
from lsq_grader.reports.html.formulas import with_drawings
from lsq_grader.reports.html.markup import code_html, markdown_html
from lsq_grader.reports.html.pages import TEMPLATES


def prepare_pages(assignment: Assignment) -> None:
    """Start MathJax, and format the assignment's own cells, which every page will show."""
    TEMPLATES.get_template("feedback.html")
    for cell in (cell for master in assignment.masters for cell in master.released.cells):
        if cell.cell_type == "code":
            code_html(cell.source)
        else:
            with_drawings(markdown_html(cell.source))


def refresh_pages(course: Course, lab: str, everyone: Collection[Standing]) -> Path:
    """Hold the course's lock. Returns the class report."""
    schemes = read_schemes(course, lab)
    for standing in everyone:
        for name in standing.result.notebooks if standing.result else []:
            graded = course.autograded(lab, standing.holder) / f"{name}.ipynb"
            master = course.source(lab) / graded.name
            if graded.is_file() and master.stat().st_mtime > graded.stat().st_mtime:
                refresh_model_answers(graded, schemes)
        refresh_feedback(course, lab, standing)
    return write_report(course, lab, everyone)
