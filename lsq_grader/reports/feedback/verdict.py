"""What is said about one graded cell. Every form of feedback words it from here."""

from lsq_grader.core.results import Score
from lsq_grader.core.standing import Mark
from lsq_grader.core.wording import referral_text


def tone(mark: Mark) -> str:
    if mark.points is None or not (mark.score.attempted or mark.by_marker or mark.replaced):
        return "quiet"
    return "full" if _is_full(mark) else "short"


def headline(mark: Mark) -> str:
    cases, failed = mark.score.cases, mark.score.failures
    if mark.waived:
        return "Waived"
    if mark.replaced:
        return "Set by the instructor"
    if mark.points is None:
        return "Waiting for the marker"
    if mark.by_marker:
        marked = "Marked, with a comment" if mark.given.comment else "Marked"
        extra = f". Includes {mark.extra_credit:g} of extra credit" if mark.extra_credit else ""
        return marked + extra
    if not mark.score.attempted:
        return "Not attempted"
    if _is_full(mark) and not failed:
        return "✓ Passed"
    if len(cases) > 1:
        return f"✗ {len(failed)} of {len(cases)} cases failed"
    return "✗ Partly right" if mark.points else "✗ Not right"


def notes(mark: Mark) -> list[str]:
    score, award = mark.score, mark.award
    if award and score.referral:
        return [f"A person marked this, because {referral_text(score.referral)}."]
    said = [score.note] if score.note and not mark.replaced else []
    if award and score.automatic and score.points not in (None, award.points):
        said.append(f"The marker gave {award.points:g}, and the grader {score.points:g}.")
    return said


def failures(mark: Mark) -> list[str]:
    """One sentence for each way in which cases failed."""
    if mark.score.referral and _is_full(mark):
        return []  # they were the grader's doing
    names: dict[str, list[str]] = {}
    for case in mark.score.cases:
        if not case.passed:
            names.setdefault(case.problem, []).append(f"“{case.name}”")
    several = len(mark.score.cases) > 1
    return [
        f"{problem[:1].upper()}{problem[1:]}{', on ' + ', '.join(cases) if several else ''}."
        for problem, cases in names.items()
    ]


def score_text(score: Score) -> str:
    """What the grader found, as plain text. It needs no gradebook."""
    if not score.attempted:
        return "Not attempted."
    mark = Mark(score, score.points)
    lines = [
        "" if score.points is None else f"{score.points:g} of {score.max_points:g} points.",
        score.diagnosis,
        *(f"    {line}" for line in score.lines),
        *notes(mark),
        *(f"✗ {failure}" for failure in failures(mark)),
        f"To revisit: {score.revisit}." if score.revisit and failures(mark) else "",
    ]
    return "\n".join(filter(None, lines))


def _is_full(mark: Mark) -> bool:
    return mark.points is not None and mark.points - mark.extra_credit >= mark.max_points
