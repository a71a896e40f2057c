"""Find prose that quotes what a lab printed at its last release, and no longer prints.

Both versions are run here and now, so another machine's rounding makes no difference.
"""

import re
from collections.abc import Iterator
from decimal import Decimal

from nbformat import NotebookNode

from lsq_grader.authoring.assignment import read_folder
from lsq_grader.authoring.derive import is_generated
from lsq_grader.authoring.notebooks import cells_in, labels
from lsq_grader.authoring.other_files import CLUTTER
from lsq_grader.grading.score.scorer import Scorer
from lsq_grader.release.prose_checks import passages, teaching_notes
from lsq_grader.sandbox.protocol import Drawing
from lsq_grader.sandbox.session import Session
from lsq_kit.examples import FILE_NAME

_NUMBER = re.compile(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)")
_NO_RESULT = re.compile(r"[\d.]+ (?:points?:|points?\.\*|words|minutes)|\b0\d\b|\| \d+–\d+ \|")


def outdated_quotations(scorer: Scorer) -> Iterator[str]:
    assignment = scorer.assignment
    course, master = assignment.course, assignment.masters[0]
    notebook = assignment.folder / f"{master.name}.ipynb"
    if not assignment.exercises or not (before := _printed_at_last_release(scorer)):
        return
    cells = scorer.solved[master.name].cells
    now = {part.grade_id: _printed(run.outputs) for part, run in cells.items()}
    # A cell that is gone may have become part of another.
    pairs = [(old, now.get(name) or sum(now.values(), [])) for name, old in before.items()]
    for where, text in passages(course, notebook, teaching_notes(course, assignment.name)):
        text = re.sub(r" *\\times *10\^\{?(-?\d+)\}?", r"e\1", text.replace("{,}", ","))
        quoted = dict.fromkeys(_NUMBER.findall(_NO_RESULT.sub("", text)))
        # One digit is more often a count or a label than a result.
        stale = [
            number
            for number in quoted
            if len(number) > 1
            and any(_quotes(number, old) and not _quotes(number, new) for old, new in pairs)
        ]
        if stale:
            yield f"{where} quotes {', '.join(stale)}, which the lab no longer prints."


def _printed_at_last_release(scorer: Scorer) -> dict[str, list[Decimal]]:
    """By cell. Empty if neither code nor data has changed since."""
    assignment, (master,) = scorer.assignment, scorer.assignment.masters
    name, release = f"{master.name}.ipynb", assignment.course.release(assignment.name)
    # Until this release is written, `source/` has the solutions of the last.
    solved = {c.get("id"): c for c in cells_in(assignment.folder / name) if is_generated(c)}
    cells = [solved.get(cell.get("id"), cell) for cell in cells_in(release / name)]
    code = [cell for cell in cells if cell.get("cell_type") == "code"]
    files = read_folder(release, [*CLUTTER, name])
    files = {n: data for n, data in files.items() if not re.fullmatch(r"lsq_kit/(?!data/).*", n)}
    today = assignment.released_files()
    same_data = all(today.get(each) == files[each] for each in files.keys() - {FILE_NAME})
    sources = [cell.source for cell in master.solved.cells if cell.cell_type == "code"]
    if not code or (same_data and [cell["source"] for cell in code] == sources):
        return {}
    printed, limits = {}, scorer.launcher.limits
    with Session(scorer.launcher, assignment.files | files, limits.total_seconds) as session:
        for cell in code:
            grading = labels(cell)
            if grading and not grading.get("grade"):
                run = session.run_cell(cell["source"], limits.cell_seconds, drawing=Drawing.NONE)
                printed[grading["grade_id"]] = _printed(run.outputs)
    return printed


def _printed(outputs: list[NotebookNode]) -> list[Decimal]:
    shown = [each for each in outputs if "image/png" not in each.get("data", {})]
    texts = [each.get("text") or each.get("data", {}).get("text/plain", "") for each in shown]
    return [Decimal(number.replace(",", "")) for number in _NUMBER.findall("\n".join(texts))]


def _quotes(number: str, printed: list[Decimal]) -> bool:
    """Is it one of them, rounded to the digits that it has? Thousands may be rounded too."""
    value = Decimal(number.replace(",", ""))
    last_digit = (value.normalize() if value >= 1000 else value).as_tuple().exponent
    is_rough = value < 1000 and number.isdigit()  # too many small counts would fit
    slack = 0 if is_rough else Decimal(10) ** int(last_digit) / 2
    return any(abs(each - value) <= slack for each in printed)
