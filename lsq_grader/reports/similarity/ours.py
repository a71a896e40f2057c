"""Find work that matches the course's own solutions, model answers or marking schemes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from lsq_grader.authoring.notebooks import cells_in, choose_notebooks
from lsq_grader.authoring.schemes import HEADING
from lsq_grader.core.course import Course
from lsq_grader.core.text import printable
from lsq_grader.reports.similarity.phrases import LONGEST_TEXT, exact_phrases
from lsq_grader.reports.similarity.work import AnswerText, Work

NEARLY_ALL = 0.8  # of one of our answers is a match
LONG_QUOTE = 50  # phrases of this weight are one too, however much they leave out
PROSE_WEIGHT, COMMENT_WEIGHT = 2, 10  # of a phrase, where a line of code has 1
ENOUGH = 20  # the weight of all of a student's matches


@dataclass(frozen=True)
class Copy:
    title: str
    source: str  # the title of our answer
    texts: tuple[str, str]  # the student's and ours
    weight: int


def our_answers(course: Course, lab: str) -> Work:
    ours = {}
    for path in choose_notebooks(course, lab)[0]:
        for cell in cells_in(path):
            if (about := cell["metadata"].get("nbgrader") or {}).get("solution"):
                title = f"{path.stem}: {about.get('grade_id')}"
                answer, _, scheme = cell["source"].partition(HEADING)
                ours[title] = AnswerText(cell["cell_type"] == "code", answer)
                ours[f"{title}, marking scheme"] = AnswerText(False, scheme)
    return ours


def copies_of_ours(
    works: Mapping[str, Work], ours: Work, given: Iterable[AnswerText]
) -> dict[str, list[Copy]]:
    """By student, the strongest evidence first. Whatever is in the `given` texts does not count."""
    split = cache(exact_phrases)
    public = {
        phrase for each in given for part in split(each.text, each.is_code) for phrase in part
    }
    own = {key: [part - public for part in split(a.text, a.is_code)] for key, a in ours.items()}
    found: dict[str, list[Copy]] = {student: [] for student in works}
    answers = [(student, *each) for student, work in works.items() for each in work.items()]
    for student, title, answer in answers:
        their_lines, their_words = split(answer.text, answer.is_code)
        for source, (our_lines, our_words) in own.items():
            lines, words = len(our_lines & their_lines), len(our_words & their_words)
            is_whole = (lines if our_lines else words) >= NEARLY_ALL * len(our_lines or our_words)
            quoted = words * (COMMENT_WEIGHT if ours[source].is_code else PROSE_WEIGHT)
            weight = quoted + max(lines - 1, 0)  # anybody may write one line as we did
            if weight and (is_whole or quoted >= LONG_QUOTE):
                texts = printable(answer.text[:LONGEST_TEXT]).strip(), ours[source].text.strip()
                found[student].append(Copy(title, source, texts, weight))
    totals = {student: sum(copy.weight for copy in found[student]) for student in works}
    listed = [student for student in works if totals[student] >= ENOUGH]
    return {student: found[student] for student in sorted(listed, key=lambda s: -totals[s])}
