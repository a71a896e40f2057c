"""The list of similar pairs, as the class report shows it."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import islice

from lsq_grader.core.course import Course
from lsq_grader.core.standing import Standing
from lsq_grader.core.text import printable
from lsq_grader.reports.similarity.ours import Copy, copies_of_ours, our_answers
from lsq_grader.reports.similarity.phrases import COMMENTS, LONGEST_TEXT, comments_in
from lsq_grader.reports.similarity.work import AnswerText, Work, given_texts, read_work

MOST_PAIRS = 20
MOST_SUBMISSIONS = 3000  # time and memory grow with the square


@dataclass(frozen=True)
class SideBySide:
    title: str
    texts: tuple[str, str]
    others: int  # about how many more students have such an answer
    same_wrong_result: bool


@dataclass(frozen=True)
class Pair:
    students: tuple[str, str]
    answers: list[SideBySide]


@dataclass(frozen=True)
class SimilarityList:
    pairs: list[Pair] = field(default_factory=list)
    copies: dict[str, list[Copy]] = field(default_factory=dict)  # of our own answers, by student
    has_more: bool = False
    class_too_large: bool = False


def similarity_list(course: Course, lab: str, standings: Collection[Standing]) -> SimilarityList:
    """A group has one submission, so partners are never a pair."""
    results = {each.student: each.result for each in standings if each.result and each.is_holder}
    if len(results) > MOST_SUBMISSIONS:
        return SimilarityList(class_too_large=True)
    works = {each: read_work(course, lab, each, result) for each, result in results.items()}
    given = list(given_texts(course, lab))
    pairs, copies = _pairs(works, given), copies_of_ours(works, our_answers(course, lab), given)
    return SimilarityList(pairs=pairs[:MOST_PAIRS], copies=copies, has_more=len(pairs) > MOST_PAIRS)


def _pairs(works: dict[str, Work], given: list[AnswerText]) -> list[Pair]:
    # Imported only now, because SciPy is slow to import.
    from lsq_grader.reports.similarity.evidence import suspicious_pairs

    pairs = []
    for suspicion in islice(suspicious_pairs(works, given), MOST_PAIRS + 1):
        first, second = (works[student] for student in suspicion.students)
        answers = [
            SideBySide(
                title=match.title,
                texts=(_text(first, match.title), _text(second, match.title)),
                others=match.others,
                same_wrong_result=match.same_wrong_result,
            )
            for match in suspicion.matches
        ]
        pairs.append(Pair(students=suspicion.students, answers=answers))
    return pairs


def _text(work: Work, title: str) -> str:
    if title == COMMENTS:
        code = (answer.text for answer in work.values() if answer.is_code)
        text = "\n".join(comment for source in code for comment in comments_in(source))
    else:
        text = work[title].text
    return printable(text[:LONGEST_TEXT].strip())
