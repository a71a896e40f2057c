"""What a person marks: whether there is an answer at all, and which work a mark is for."""

from collections.abc import Mapping
from itertools import takewhile
from urllib.parse import unquote

from nbgrader import utils

from lsq_grader.core.files import digest_of, files_digest
from lsq_grader.core.graded_cells import Role
from lsq_grader.core.results import Score
from lsq_grader.grading.repair.rebuild import Part, Rebuilt


def score_to_be_marked(part: Part, rebuilt: Rebuilt) -> Score:
    """A blank answer scores 0, unless the student may have answered somewhere else."""
    assert part.slot
    unanswered = part.blank and part.slot not in rebuilt.unsure
    return Score(
        name=part.grade_id,
        max_points=part.slot.max_points,
        automatic=False,
        attempted=not unanswered,
        points=0.0 if unanswered else None,
    )


def answer_digests(rebuilt: Rebuilt, own_files: Mapping[str, bytes]) -> dict[str, str]:
    """By grade id. A resubmission that changes one of these clears the mark that was given for it.

    Stored results hold them, so the same work must give the same digest in every version.
    """
    digests, answer_above = {}, ""
    for part in rebuilt.parts:
        if part.slot is None:
            continue
        if part.slot.is_answer:
            answer_above = digests[part.grade_id] = _answer_digest(part, rebuilt, own_files)
        elif utils.is_task(part.slot.graded):
            digests[part.grade_id] = digest_of(rebuilt.work)
        elif part.role is Role.TEST:
            digests[part.grade_id] = answer_above
    return digests


def _answer_digest(answer: Part, rebuilt: Rebuilt, files: Mapping[str, bytes]) -> str:
    """Of the answer, added cells beside it, and files that it names. A blank one may be in any."""
    position = rebuilt.parts.index(answer)
    shown = [answer]
    for side in (rebuilt.parts[:position][::-1], rebuilt.parts[position + 1 :]):
        shown += filter(_is_added, side) if answer.blank else takewhile(_is_added, side)
    texts = [part.cell.text for part in shown]
    named = unquote("\n".join(texts))
    shown_files = {name: files[name] for name in files if answer.blank or name in named}
    return digest_of(texts, files_digest(shown_files))


def _is_added(part: Part) -> bool:
    return part.role is Role.OWN
