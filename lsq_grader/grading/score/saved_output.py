"""Mark a notebook by the output that the student saved in it, as `--no-execute` asks."""

import base64
import re
from contextlib import suppress
from typing import Any

from lsq_grader.core.graded_cells import Role
from lsq_grader.core.reasons import Referral, ReferralKind
from lsq_grader.core.results import Score
from lsq_grader.grading.score.ordinary import score_test
from lsq_grader.grading.score.run import NotebookRun
from lsq_grader.sandbox.protocol import PICTURE_TYPES, SVG, Error, Output, Picture, Text
from lsq_grader.sandbox.replies import OutputFilter
from lsq_grader.sandbox.session import CellRun
from lsq_grader.settings import Limits

_NUMPY_SCALAR = re.compile(r"np\.\w+\((.*)\)")


def score_saved_output(run: NotebookRun, limits: Limits, ignored_stderr: str) -> dict[str, Score]:
    """Fill in `run.cells`, and return each test's score by its grade id."""
    keep = OutputFilter(limits)
    code = [part for part in run.rebuilt.parts if part.cell.kind == "code"]
    for part in code:
        saved = (part.handed_in or part.cell).saved_outputs or []
        outputs = [_as_output(each, part.role is Role.TEST, ignored_stderr) for each in saved]
        # However much was printed before it, an error decides a score.
        errors: list[Output] = [output for output in outputs if isinstance(output, Error)]
        others: list[Output] = [output for output in outputs if not isinstance(output, Error)]
        cell = run.cells[part] = CellRun(keep(others) + keep(errors[:1]))
        for result in (each for each in saved if each.get("output_type") == "execute_result"):
            value = _text(_data(result).get("text/plain"))
            cell.is_false = value in ("False", "np.False_")
            with suppress(ValueError):
                cell.number = float(_NUMPY_SCALAR.sub(r"\1", value))

    scores = {}
    nothing_was_done = not run.rebuilt.work
    for test in (part for part in code if part.role is Role.TEST):
        score = scores[test.grade_id] = score_test(test, run)
        if not test.was_run_as_released:
            # nbgrader would give full marks, since no error was saved.
            score.points = 0.0
            if nothing_was_done:
                score.attempted = False
            else:
                score.refer(Referral(kind=ReferralKind.NO_SAVED_OUTPUT))
    return scores


def _as_output(saved: dict[str, Any], in_test: bool, ignored_stderr: str) -> Output:
    if saved.get("output_type") == "error":
        name = _text(saved.get("ename"))
        return Error(name, f"{name}: {_text(saved.get('evalue'))}")
    if saved.get("output_type") == "stream":
        text = _text(saved.get("text"))
        is_ignored = ignored_stderr and re.search(ignored_stderr, text)
        if in_test and saved.get("name") == "stderr" and not is_ignored:
            return Error("AssertionError", f"The test wrote to standard error: {text}")
        return Text(text)
    data = _data(saved)
    description = _text(data.get("text/plain"))
    for media_type in PICTURE_TYPES:
        if picture := _text(data.get(media_type)):
            if media_type == SVG:
                picture = base64.b64encode(picture.encode(errors="replace")).decode()
            return Picture(media_type, "".join(picture.split()), description)
    return Text(f"{description}\n")


def _data(saved: dict[str, Any]) -> dict[str, Any]:
    data = saved.get("data")
    return data if isinstance(data, dict) else {}


def _text(lines: Any) -> str:
    return "".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")
