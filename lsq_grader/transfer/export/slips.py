"""Marks that are exported as they stand, but deserve a look: extra credit, and likely slips."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from lsq_grader.core.standing import Mark, Standing
from lsq_grader.core.text import label


def extra_credit(everybody: Collection[Standing]) -> list[str]:
    return [
        f"{label(standing.student, standing.name)}: {mark.extra_credit:g} for {mark.score.name}"
        for standing, _, mark in _marks(everybody)
        if mark.extra_credit
    ]


def likely_slips(everybody: Collection[Standing]) -> list[str]:
    """Among the marks that were entered in Formgrader."""
    points_for: dict[tuple[str, str, str], set[float]] = defaultdict(set)
    for _, answer, mark in _marks(everybody):
        if mark.award:
            points_for[answer].add(mark.award.points)

    slips = []
    for standing, answer, mark in _marks(everybody):
        if mark.award and not mark.given.marker:
            points = mark.award.points
            if doubt := _doubt(mark, points, answer[2], points_for[answer] - {points}):
                who = label(standing.student, standing.name)
                slips.append(f"{who}: {mark.score.name} has {points:g} {doubt}.")
    return slips


def _doubt(mark: Mark, points: float, digest: str, for_twins: set[float]) -> str:
    score, replaced = mark.score, mark.overwritten
    if replaced and replaced.award and replaced.digest == digest:
        return f"in place of the {replaced.points:g} that {replaced.marker} gave"
    if score.automatic:
        is_lowered = score.points is not None and points < score.points
        return f"although the grader gave {score.points:g}" if is_lowered else ""
    if points and not score.attempted:
        return "for a blank answer"
    if for_twins and not score.referral:
        return f"although an identical answer has {max(for_twins):g}"
    if points and points == mark.max_points and mark.given.comment:
        return 'and a comment. Formgrader can turn "0,5" into full marks'
    return ""


def _marks(
    everybody: Collection[Standing],
) -> Iterator[tuple[Standing, tuple[str, str, str], Mark]]:
    """Each with its answer: the notebook, the grade id and a digest."""
    for standing in everybody:
        if standing.result and standing.is_holder:
            for (name, grade_id), mark in standing.marks_by_cell.items():
                digest = standing.notebooks[name].answers.get(grade_id, "")
                yield standing, (name, grade_id, digest), mark
