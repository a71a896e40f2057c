"""The list for the class report. It is kept, and worked out again only when the work changes."""

from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, ValidationError

from lsq_grader.core.course import Course
from lsq_grader.core.files import digest_of, write_atomically
from lsq_grader.core.standing import Standing
from lsq_grader.core.text import printable
from lsq_grader.reports.similarity.phrases import COMMENTS, LONGEST_TEXT, comments_in
from lsq_grader.reports.similarity.work import Work, given_texts, read_work

MOST_PAIRS = 20
MOST_SUBMISSIONS = 3000  # time and memory grow with the square


class SideBySide(BaseModel):
    title: str
    texts: tuple[str, str]
    others: int  # about how many more students have such an answer
    same_wrong_result: bool


class Pair(BaseModel):
    students: tuple[str, str]
    answers: list[SideBySide]


class SimilarityList(BaseModel):
    stamp: str
    pairs: list[Pair] = []
    has_more: bool = False
    class_too_large: bool = False


def similarity_list(course: Course, lab: str, standings: Collection[Standing]) -> SimilarityList:
    """A group has one submission, so partners are never a pair."""
    results = {each.student: each.result for each in standings if each.result and each.is_holder}
    graded = [
        (student, each.content, each.checks, each.grader) for student, each in results.items()
    ]
    method = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]
    stamp = digest_of(graded, method)
    kept = course.report(lab).with_name(f".{lab}.similar.json")
    with suppress(FileNotFoundError, ValidationError):
        if (earlier := SimilarityList.model_validate_json(kept.read_bytes())).stamp == stamp:
            return earlier

    found = SimilarityList(stamp=stamp, class_too_large=len(results) > MOST_SUBMISSIONS)
    if len(results) > 1 and not found.class_too_large:
        works = {each: read_work(course, lab, each, result) for each, result in results.items()}
        pairs = _pairs(course, lab, works)
        found.pairs, found.has_more = pairs[:MOST_PAIRS], len(pairs) > MOST_PAIRS
    write_atomically(kept, found.model_dump_json())
    return found


def _pairs(course: Course, lab: str, works: dict[str, Work]) -> list[Pair]:
    # Imported only now, because SciPy would slow a run in which nothing has changed.
    from lsq_grader.reports.similarity.evidence import suspicious_pairs

    pairs = []
    for suspicion in islice(suspicious_pairs(works, given_texts(course, lab)), MOST_PAIRS + 1):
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
