"""Marks that are exported as they stand, but deserve a look: extra credit, and likely slips."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from lsq_grader.core.course import Course
from lsq_grader.core.results import Score
from lsq_grader.core.standing import Mark, Standing
from lsq_grader.core.text import label
from lsq_grader.gradebook.database import read_gradebook
from lsq_grader.gradebook.entries import Entry, latest_entries


def extra_credit(everybody: Collection[Standing]) -> list[str]:
    return [
        f"{label(standing.student, standing.name)}: {mark.extra_credit:g} for {score.name}"
        for standing, _, score, mark in _marks(everybody)
        if mark.extra_credit
    ]


def likely_slips(course: Course, lab: str, everybody: Collection[Standing]) -> list[str]:
    """Among the marks that were entered in Formgrader."""
    with read_gradebook(course) as database:
        entries = latest_entries(database, lab)
    given = [each for each in _marks(everybody) if each[3].award]
    points_for: dict[tuple[str, str, str], set[float]] = defaultdict(set)
    for _, answer, _, mark in given:
        assert mark.award
        points_for[answer].add(mark.award.points)

    slips = []
    for standing, answer, score, mark in given:
        assert mark.award
        notebook, grade_id, digest = answer
        entry = entries.get((standing.holder, notebook, grade_id))
        if entry and entry.describes(mark.award.points):
            continue
        earlier = entry if entry and entry.answer == digest else None
        if doubt := _doubt(score, mark, earlier, points_for[answer] - {mark.award.points}):
            who = label(standing.student, standing.name)
            slips.append(f"{who}: {score.name} has {mark.award.points:g} {doubt}.")
    return slips


def _doubt(score: Score, mark: Mark, earlier: Entry | None, for_same_answer: set[float]) -> str:
    assert mark.award
    points = mark.award.points
    if earlier and earlier.award:
        return f"in place of the {earlier.award.points:g} that {earlier.marker} gave"
    if score.automatic:
        is_lowered = score.points is not None and points < score.points
        return f"although the grader gave {score.points:g}" if is_lowered else ""
    if points and not score.attempted:
        return "for a blank answer"
    if for_same_answer and not score.referral:
        return f"although an identical answer has {max(for_same_answer):g}"
    if points and points == mark.max_points and mark.comment:
        return 'and a comment. Formgrader can turn "0,5" into full marks'
    return ""


def _marks(
    everybody: Collection[Standing],
) -> Iterator[tuple[Standing, tuple[str, str, str], Score, Mark]]:
    """Each with its answer: the notebook, the grade id and a digest."""
    for standing in everybody:
        notebooks = standing.result.notebooks if standing.result and standing.is_holder else {}
        for name, notebook in notebooks.items():
            for grade_id, score in notebook.scores.items():
                answer = (name, grade_id, notebook.answers.get(grade_id, ""))
                yield standing, answer, score, standing.marks[name][grade_id]
