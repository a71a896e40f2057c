"""The class report: what to reteach, and who needs the instructor."""

import os
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from lsq_grader.core.course import Course
from lsq_grader.core.files import write_atomically
from lsq_grader.core.results import Score
from lsq_grader.core.rubric import Item
from lsq_grader.core.standing import Mark, Standing
from lsq_grader.core.submission import EXCHANGE_FILES
from lsq_grader.core.wording import referral_text, stop_text
from lsq_grader.reports.feedback.publish import feedback_paths
from lsq_grader.reports.html.formulas import finished_page
from lsq_grader.reports.html.pages import render
from lsq_grader.reports.similarity.pairs import similarity_lists

BINS = 10
MOST_GROUPS = 12


@dataclass
class SameMistake:
    """Students with the same wrong answer. `score` is the first one's."""

    score: Score
    students: list[Standing] = field(default_factory=list)


@dataclass
class WrittenTally:
    """How the class did on one written question."""

    out_of: float
    points: list[float] = field(default_factory=list)
    waiting: int = 0
    blank: int = 0
    judged: Counter[Item] = field(default_factory=Counter)
    earned: Counter[Item] = field(default_factory=Counter)


def write_report(course: Course, lab: str, standings: Collection[Standing]) -> None:
    submissions = [standing for standing in standings if standing.is_holder]
    results = [standing.result for standing in submissions if standing.result]
    marks = [(each, mark) for each in submissions if each.result for mark in each.all_marks]
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for score in (mark.score for _, mark in marks if mark.score.automatic):
        outcome = "passed" if score.has_full_marks else "wrong" if score.attempted else "blank"
        tallies[score.name][outcome] += 1

    automatic = [[score for score in result.scores if score.automatic] for result in results]
    out_of = max((sum(score.max_points for score in each) for each in automatic), default=0)
    points = [result.points for result in results]
    bins = Counter(min(int(BINS * each / out_of + 1e-9), BINS - 1) for each in points if out_of)
    report = course.report(lab)

    def file_of(standing: Standing) -> str:
        """Their feedback page, or else what they handed in, within the course folder."""
        pages = feedback_paths(course, lab, standing)
        files = pages or _documents(course.submitted(lab, standing.holder))
        return os.path.relpath(files[0], course.root) if files else ""

    def link_to(path: str) -> str:
        return quote(os.path.relpath(course.root / path, report.parent), errors="replace")

    page = render(
        "report.html",
        lab=lab,
        standings=standings,
        statuses=Counter(standing.status for standing in standings),
        median=statistics.median(points) if points else None,
        out_of=out_of,
        bins=[bins[index] for index in range(BINS)],
        tallies=tallies,
        known=_same_mistakes(marks, lambda score: score.diagnosis),
        unknown=_same_mistakes(marks, lambda score: "" if score.diagnosis else score.output_digest),
        most_groups=MOST_GROUPS,
        similar=similarity_lists(course, lab, submissions),
        by_id={standing.student: standing for standing in standings},
        anchors={each.student: f"student-{number}" for number, each in enumerate(standings)},
        file_of=file_of,
        link_to=link_to,
        folder=lambda each: os.path.relpath(course.submitted(lab, each.holder), course.root),
        now=datetime.now().astimezone(),
        referrals=[(*each, cause) for each in marks if (cause := _referral(each[1].score))],
        stops=[(*each, cause) for each in marks if (cause := _stop(each[1].score))],
        written=_written([mark for each, mark in marks if not each.is_decided]),
    )
    write_atomically(report, finished_page(page))


def _documents(folder: Path) -> list[Path]:
    """Files that a browser opens without running anything that a student wrote."""
    paths = (path for path in sorted(folder.glob("*")) if path.name not in EXCHANGE_FILES)
    return [path for path in paths if path.suffix.lower() in (".ipynb", ".pdf", ".txt", ".py")]


def _referral(score: Score) -> str:
    return referral_text(score.referral) if score.referral else ""


def _stop(score: Score) -> str:
    return stop_text(score.stops[0]) if score.stops and not score.referral else ""


def _written(marks: list[Mark]) -> dict[str, WrittenTally]:
    questions: dict[str, WrittenTally] = {}
    for mark in marks:
        score = mark.score
        if score.automatic or score.referral:
            continue
        question = questions.setdefault(score.name, WrittenTally(mark.max_points))
        if mark.points is None:
            question.waiting += 1
        elif mark.by_marker:
            question.points.append(mark.points)
        else:
            question.blank += 1
        if mark.award:
            question.judged.update(mark.award.rubric)
            question.earned.update(mark.award.rubric[tick] for tick in mark.award.ticks)
    return questions


def _same_mistakes(
    marks: list[tuple[Standing, Mark]], mistake_in: Callable[[Score], str]
) -> list[SameMistake]:
    """The commonest first."""
    groups: dict[tuple[str, str], SameMistake] = {}
    for standing, mark in marks:
        if mark.score.automatic and (mistake := mistake_in(mark.score)):
            group = groups.setdefault((mark.score.name, mistake), SameMistake(mark.score))
            group.students.append(standing)
    return sorted(groups.values(), key=lambda group: -len(group.students))
