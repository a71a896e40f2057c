"""Write the graded notebook, which markers open in Formgrader and feedback is made from."""

import html
import json

from nbformat import NotebookNode

from lsq_grader.authoring.assignment import Master
from lsq_grader.authoring.derive import GENERATED_ID
from lsq_grader.core.graded_cells import CellInfo, Role
from lsq_grader.core.text import printable
from lsq_grader.grading.repair.rebuild import Part
from lsq_grader.grading.score.scorer import NotebookRun
from lsq_grader.reports.feedback.for_markers import cell_for_markers, model_answer_cell
from lsq_grader.reports.feedback.verdict import score_text
from lsq_grader.reports.html.formulas import for_jupyter
from lsq_grader.reports.html.images import image_urls
from lsq_grader.reports.html.markup import LONGEST_FORMATTED, markdown_html
from lsq_grader.sandbox.replies import error_output, text_output


def autograded_notebook(master: Master, run: NotebookRun) -> bytes:
    cells = []
    if run.result.repairs:
        items = "".join(f"<li>{html.escape(repair)}</li>" for repair in run.result.repairs)
        cells.append(cell_for_markers("Repairs", f"<ul>{items}</ul>"))
    for part in run.rebuilt.parts:
        is_generated = (
            master.exercises
            and part.slot
            and GENERATED_ID.fullmatch(part.slot.graded.get("id", ""))
        )
        if is_generated and not part.grade_id and not part.is_work:
            continue  # the rules, the hints and the check of the saved file
        cells.append(_cell(part, run))
        if part.slot and part.role is Role.WRITTEN_ANSWER:
            solved = part.slot.solved
            cells.append(model_answer_cell(part.grade_id, solved.source, solved.images))
    for name, content in run.rebuilt.files.items():
        if name.endswith(".py") and not name.startswith("lsq_kit/"):
            code = content[:LONGEST_FORMATTED].decode(errors="replace")
            title = html.escape(printable(f"Also handed in: {name}"))
            cells.append(cell_for_markers(title, f"<pre>{html.escape(printable(code))}</pre>"))
    for number, cell in enumerate(cells):
        cell["id"] = f"cell-{number}"
    notebook = {"nbformat": 4, "nbformat_minor": 5, "metadata": master.graded.metadata}
    return json.dumps(notebook | {"cells": cells}).encode()


def _cell(part: Part, run: NotebookRun) -> NotebookNode:
    slot, source = part.slot, part.cell.source
    info = CellInfo(role=part.role, blank=part.blank)
    if slot and not part.is_work and source != slot.released.source:
        info.shown = slot.released.source
    if part.is_work and part.cell.kind != "code":
        info.typed, info.images = source, image_urls(source, part.cell.images, run.rebuilt.files)
        source = for_jupyter(markdown_html(source, info.images))
    metadata = info.as_metadata()
    if slot and slot.grade_id:
        metadata["nbgrader"] = slot.graded.metadata.nbgrader
    if part.cell.kind != "code":
        cell = NotebookNode(cell_type="markdown", metadata=metadata, source=source)
        if not part.is_work and part.cell.images:
            cell["attachments"] = part.cell.images
        return cell

    outputs = run.cells[part].outputs if part in run.cells else []
    if slot and part.role is Role.TEST:
        score = run.result.scores[slot.grade_id]
        text = score_text(score)
        outputs = [] if score.revisit else outputs  # the score says more than the self-check
        outputs = [
            *outputs,
            text_output(text) if score.has_full_marks else error_output("Score", text),
        ]
    return NotebookNode(
        cell_type="code", metadata=metadata, source=source, outputs=outputs, execution_count=None
    )
