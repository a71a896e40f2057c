"""What is said about one graded cell. Every form of feedback words it from here."""

from dataclasses import dataclass

from lsq_grader.core.results import Score
from lsq_grader.core.rubric import Item
from lsq_grader.core.standing import Mark, Standing
from lsq_grader.core.wording import referral_text


@dataclass(frozen=True)
class Verdict:
    score: Score
    mark: Mark

    @property
    def is_full(self) -> bool:
        points = self.mark.points
        return points is not None and points - self.mark.extra_credit >= self.mark.max_points

    @property
    def tone(self) -> str:
        if self.mark.points is None or not (self.score.attempted or self.mark.by_marker):
            return "quiet"
        return "full" if self.is_full else "short"

    @property
    def outcome(self) -> str:
        mark, cases, failures = self.mark, self.score.cases, self.score.failures
        if mark.waived:
            return "Waived"
        if mark.points is None:
            return "Waiting for the marker"
        if mark.by_marker:
            marked = "Marked, with a comment" if mark.comment else "Marked"
            extra = f". Includes {mark.extra_credit:g} of extra credit" if mark.extra_credit else ""
            return marked + extra
        if not self.score.attempted:
            return "Not attempted"
        if self.is_full and not failures:
            return "✓ Passed"
        if len(cases) > 1:
            return f"✗ {len(failures)} of {len(cases)} cases failed"
        return "✗ Partly right" if mark.points else "✗ Not right"

    @property
    def notes(self) -> list[str]:
        score, award = self.score, self.mark.award
        if award and score.referral:
            return [f"A person marked this, because {referral_text(score.referral)}."]
        notes = [score.note] if score.note else []
        if award and score.automatic and score.points not in (None, award.points):
            notes.append(f"The marker gave {award.points:g}, and the grader {score.points:g}.")
        return notes

    @property
    def failures(self) -> list[str]:
        """One sentence for each way in which cases failed."""
        if self.score.referral and self.is_full:
            return []  # they were the grader's doing
        names: dict[str, list[str]] = {}
        for case in self.score.cases:
            if not case.passed:
                names.setdefault(case.problem, []).append(f"“{case.name}”")
        several = len(self.score.cases) > 1
        return [
            f"{problem[:1].upper()}{problem[1:]}{', on ' + ', '.join(cases) if several else ''}."
            for problem, cases in names.items()
        ]

    @property
    def items(self) -> list[tuple[Item, bool]]:
        """The rubric, and whether each item was earned."""
        award = self.mark.award
        return [(item, at in award.ticks) for at, item in enumerate(award.rubric)] if award else []


def verdicts_of(standing: Standing) -> list[Verdict]:
    notebooks = standing.result.notebooks if standing.result else {}
    return [
        Verdict(score, standing.marks[name][grade_id])
        for name, notebook in notebooks.items()
        for grade_id, score in notebook.scores.items()
    ]


def automatic_verdict(score: Score) -> Verdict:
    return Verdict(score, Mark(score.points, score.max_points))


def score_text(score: Score) -> str:
    """What the grader found, as plain text. It needs no gradebook."""
    if not score.attempted:
        return "Not attempted."
    verdict = automatic_verdict(score)
    lines = [
        "" if score.points is None else f"{score.points:g} of {score.max_points:g} points.",
        score.diagnosis,
        *(f"    {line}" for line in score.lines),
        *verdict.notes,
        *(f"✗ {failure}" for failure in verdict.failures),
        f"To revisit: {score.revisit}." if score.revisit and verdict.failures else "",
    ]
    return "\n".join(filter(None, lines))
