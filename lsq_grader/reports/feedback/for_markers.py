"""The cells of a graded notebook that only markers see, such as a model answer."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from lsq_grader.authoring.schemes import Schemes
from lsq_grader.core.files import write_atomically
from lsq_grader.core.graded_cells import CellInfo, read_graded
from lsq_grader.reports.html.formulas import for_jupyter
from lsq_grader.reports.html.images import image_urls
from lsq_grader.reports.html.markup import markdown_html


def cell_for_markers(title: str, safe_html: str, model_answer_for: str = "") -> NotebookNode:
    source = for_jupyter(f"<blockquote><strong>{title}</strong>{safe_html}</blockquote>")
    metadata = CellInfo(model_answer_for=model_answer_for).as_metadata()
    return NotebookNode(cell_type="markdown", metadata=metadata, source=source)


def model_answer_cell(grade_id: str, source: str, attachments: Mapping[str, Any]) -> NotebookNode:
    safe_html = markdown_html(source, image_urls(source, attachments, {}))
    return cell_for_markers("Model answer and marking scheme", safe_html, grade_id)


def refresh_model_answers(path: Path, schemes: Schemes) -> None:
    """A changed model answer regrades nobody, but Formgrader should show it."""
    notebook, changed = read_graded(path), False
    for cell in notebook["cells"]:
        grade_id = CellInfo.of(cell).model_answer_for
        if scheme := schemes.get((path.stem, grade_id)):
            source = model_answer_cell(grade_id, scheme.source, scheme.attachments).source
            changed |= source != cell["source"]
            cell["source"] = source
    if changed:
        write_atomically(path, json.dumps(notebook))
