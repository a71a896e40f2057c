"""The graded notebook that markers open in Formgrader, and that feedback is made from.

Each cell's `lsq` metadata gives its role and, where the cell's own text differs, the text that
students may see (`shown`) or that the student wrote (`typed`, with its `images`).
"""

import html
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from lsq_grader.authoring.assignment import Master
from lsq_grader.authoring.derive import GENERATED_ID
from lsq_grader.authoring.schemes import Schemes
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.core.text import printable
from lsq_grader.grading.repair.rebuild import Part
from lsq_grader.grading.repair.slots import Role
from lsq_grader.grading.score.scorer import NotebookRun
from lsq_grader.reports.feedback.verdict import score_text
from lsq_grader.reports.html.formulas import for_jupyter
from lsq_grader.reports.html.images import image_urls
from lsq_grader.reports.html.markup import LONGEST_FORMATTED, markdown_html
from lsq_grader.sandbox.outputs import error_output, text_output

FOR_MARKERS = "for markers"


def autograded_notebook(master: Master, run: NotebookRun, files: Mapping[str, bytes]) -> bytes:
    cells = []
    if run.result.repairs:
        items = "".join(f"<li>{html.escape(repair)}</li>" for repair in run.result.repairs)
        cells.append(_for_markers("Repairs", f"<ul>{items}</ul>"))
    for part in run.rebuilt.parts:
        is_generated = (
            master.exercises
            and part.slot
            and GENERATED_ID.fullmatch(part.slot.graded.get("id", ""))
        )
        if is_generated and part.role is Role.PROSE:
            continue  # the rules and the hints
        cells.append(_cell(part, run, files))
        if part.slot and part.role is Role.WRITTEN_ANSWER:
            solved = part.slot.solved
            cells.append(_model_answer(part.grade_id, solved.source, solved.images))
    for name, content in files.items():
        if name.endswith(".py") and not name.startswith("lsq_kit/"):
            code = content[:LONGEST_FORMATTED].decode(errors="replace")
            title = html.escape(printable(f"Also handed in: {name}"))
            cells.append(_for_markers(title, f"<pre>{html.escape(printable(code))}</pre>"))
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": master.graded.metadata}
    return json.dumps(notebook | {"cells": cells}).encode()


def read_graded(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise CourseError(f"{path} cannot be read. Delete it, and run `lsq grade`.") from None


def refresh_model_answers(path: Path, schemes: Schemes) -> None:
    """A changed model answer regrades nobody, but Formgrader should show it."""
    notebook, changed = read_graded(path), False
    for cell in notebook["cells"]:
        grade_id = cell["metadata"].get("lsq", {}).get("model answer for")
        if scheme := schemes.get((path.stem, grade_id)):
            source = _model_answer(grade_id, scheme.source, scheme.attachments).source
            changed |= source != cell["source"]
            cell["source"] = source
    if changed:
        write_atomically(path, json.dumps(notebook))


def _cell(part: Part, run: NotebookRun, files: Mapping[str, bytes]) -> NotebookNode:
    slot, source = part.slot, part.cell.source
    lsq: dict[str, Any] = {"role": part.role.value}
    metadata = {"lsq": lsq}
    if slot and slot.grade_id:
        metadata["nbgrader"] = slot.graded.metadata.nbgrader
    if part.blank:
        lsq["blank"] = True
    if slot and not part.is_work and source != slot.released.source:
        lsq["shown"] = slot.released.source
    if part.cell.kind != "code":
        if part.is_work:
            lsq |= {"typed": source, "images": image_urls(source, part.cell.images, files)}
            source = for_jupyter(markdown_html(source, lsq["images"]))
        cell = NotebookNode(cell_type="markdown", metadata=metadata, source=source)
        if not part.is_work and part.cell.images:
            cell["attachments"] = part.cell.images
        return cell

    outputs = run.cells[part].outputs if part in run.cells else []
    if slot and part.role is Role.TEST:
        score = run.result.scores[slot.grade_id]
        full = score.points == score.max_points
        text = score_text(score)
        outputs = [] if score.revisit else outputs  # the score says more than the self-check
        outputs = [*outputs, text_output(text) if full else error_output("Score", text)]
    return NotebookNode(
        cell_type="code", metadata=metadata, source=source, outputs=outputs, execution_count=None
    )


def _model_answer(grade_id: str, source: str, attachments: Mapping[str, Any]) -> NotebookNode:
    safe = markdown_html(source, image_urls(source, attachments, {}))
    cell = _for_markers("Model answer and marking scheme", safe)
    cell.metadata["lsq"]["model answer for"] = grade_id
    return cell


def _for_markers(title: str, safe: str) -> NotebookNode:
    source = for_jupyter(f"<blockquote><strong>{title}</strong>{safe}</blockquote>")
    return NotebookNode(
        cell_type="markdown", metadata={"lsq": {"role": FOR_MARKERS}}, source=source
    )
