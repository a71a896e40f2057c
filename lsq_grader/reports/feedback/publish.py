"""Write a student's feedback: a page for each notebook, or one notebook for Canvas."""

import glob
import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from lsq_grader.authoring.assignment import Assignment, read_folder
from lsq_grader.core import wording
from lsq_grader.core.course import Course
from lsq_grader.core.files import digest_of, files_digest, write_atomically
from lsq_grader.core.graded_cells import Role
from lsq_grader.core.standing import Standing
from lsq_grader.core.submission import EXCHANGE_FILES, exchange_files
from lsq_grader.reports.feedback.view import ShownCell, feedback_on
from lsq_grader.reports.html.formulas import finished_page, for_jupyter, with_drawings
from lsq_grader.reports.html.markup import code_html, markdown_html
from lsq_grader.reports.html.pages import TEMPLATES, render


def feedback_paths(course: Course, lab: str, standing: Standing) -> list[Path]:
    """A page for each notebook. Without a result, there are none."""
    return [course.feedback(lab, standing.student) / f"{name}.html" for name in standing.notebooks]


def refresh_feedback(course: Course, lab: str, everyone: Iterable[Standing]) -> None:
    """No other page stays, not even under an id that the assignment no longer uses."""
    pages = {page: each for each in everyone for page in feedback_paths(course, lab, each)}
    anybodys = glob.escape(str(course.feedback(lab, "\0"))).replace("\0", "*")
    for outdated in set(map(Path, glob.glob(f"{anybodys}/*.html"))) - pages.keys():
        outdated.unlink()
    for page, standing in pages.items():
        if not _starts_with_stamp(page, _stamp(standing)):
            for name, content in _for_the_exchange(course, lab, standing).items():
                write_atomically(page.with_name(name), content)
            write_atomically(page, feedback_page(course, lab, standing, page.stem))


def _for_the_exchange(course: Course, lab: str, standing: Standing) -> dict[str, bytes]:
    assert standing.result
    graded = course.autograded(lab, standing.student)
    # With the holder's files, the exchange would deliver a partner's page to the holder.
    paths = [graded / name for name in EXCHANGE_FILES] if standing.is_holder else []
    own = {path.name: path.read_bytes() for path in paths if path.is_file()}
    return exchange_files(own, standing.student, standing.result.content, standing.result.checks)


def feedback_page(course: Course, lab: str, standing: Standing, notebook: str) -> str:
    feedback = feedback_on(course, lab, standing, notebook)
    return finished_page(render("feedback.html", stamp=_stamp(standing), feedback=feedback))


def feedback_notebook(course: Course, lab: str, standing: Standing) -> bytes:
    """The same feedback as the pages, for a system that shows it under the notebook's name."""
    parts: Any = TEMPLATES.get_template("parts.html").module
    cells = []
    for name in standing.notebooks:
        feedback = feedback_on(course, lab, standing, name)
        cells.append(_markdown(for_jupyter(str(parts.summary(feedback, links=False)))))
        for section in feedback.sections:
            if section.shows_cell:
                cells.append(_notebook_cell(section.cell))
            if remarks := str(parts.remarks(section)).strip():
                cells.append(_markdown(for_jupyter(remarks)))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}}
    return json.dumps(notebook | {"cells": cells}, indent=1).encode()


def _notebook_cell(cell: ShownCell) -> dict[str, Any]:
    if cell.is_code:
        code = {"cell_type": "code", "execution_count": None, "outputs": cell.outputs}
        return _markdown(cell.source) | code
    # Jupyter sanitises Markdown, but other viewers may not. Pictures have to be embedded.
    needs_html = cell.images or (cell.role != Role.PROSE and "<" in cell.source)
    return _markdown(for_jupyter(cell.html) if needs_html else cell.source)


def _markdown(source: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _stamp(standing: Standing) -> str:
    """Changes whenever the page would: the result's digests stand for the graded notebook."""
    assert standing.result
    graded = [standing.result.content, standing.result.checks, standing.result.grader]
    return digest_of(graded, replace(standing, result=None), _design_digest())


@cache
def _design_digest() -> str:
    """Of all that words and lays out a page. A change here rewrites pages, and regrades nobody."""
    reports = read_folder(Path(__file__).parents[1], ["__pycache__"])
    return files_digest(reports | {"wording": Path(wording.__file__).read_bytes()})


def _starts_with_stamp(page: Path, stamp: str) -> bool:
    try:
        with page.open("rb") as file:
            return stamp.encode() in file.read(300)
    except FileNotFoundError:
        return False


def prepare_pages(assignment: Assignment) -> None:
    """Start MathJax, and format the assignment's own cells, which every page will show."""
    TEMPLATES.get_template("feedback.html")
    for cell in (cell for master in assignment.masters for cell in master.released.cells):
        if cell.cell_type == "code":
            code_html(cell.source)
        else:
            with_drawings(markdown_html(cell.source))
