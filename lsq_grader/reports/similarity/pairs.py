"""The two lists of work that is alike, as the class report shows them."""

from collections.abc import Collection
from itertools import islice
from typing import Any

from lsq_grader.core.course import Course
from lsq_grader.core.standing import Standing
from lsq_grader.reports.similarity.ours import copies_of_ours, our_answers
from lsq_grader.reports.similarity.work import given_texts, read_work

MOST_PAIRS = 20
MOST_SUBMISSIONS = 3000  # time and memory grow with the square


def similarity_lists(course: Course, lab: str, submissions: Collection[Standing]) -> dict[str, Any]:
    """Empty if the class is too large. A group has one submission, so partners are never a pair."""
    # Imported only now, because SciPy is slow to import.
    from lsq_grader.reports.similarity.evidence import suspicious_pairs

    results = {each.student: each.result for each in submissions if each.result}
    if len(results) > MOST_SUBMISSIONS:
        return {}
    works = {each: read_work(course, lab, each, result) for each, result in results.items()}
    given = list(given_texts(course, lab))
    pairs = list(islice(suspicious_pairs(works, given), MOST_PAIRS + 1))
    copies = copies_of_ours(works, our_answers(course, lab), given)
    return {"pairs": pairs[:MOST_PAIRS], "has_more": len(pairs) > MOST_PAIRS, "copies": copies}
