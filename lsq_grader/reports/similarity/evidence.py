"""Weigh how much two submissions have in common that is rare in their class.

Evidence is the logarithm of a ratio: how likely the two answers are if one may be a copy, against
how likely they are if the students worked apart. It adds up over the answers. An answer that half
the class shares gives next to none, and answers that differ count against copying.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from lsq_grader.reports.similarity.phrases import Phrases, compared_text, own_phrases
from lsq_grader.reports.similarity.work import AnswerText, Work

SHARE_COPIED = 0.5  # of a copier's answers
MARGIN = 5.0  # beyond what chance gives, since a student's habits make their answers agree
SMALL_CLASS = 100  # below this, ordinary code is often shared by only two


@dataclass(frozen=True)
class Scale:
    """Answers count as alike from the overlap `unlike`, and fully so from `alike`."""

    unlike: float
    alike: float
    per_rare_phrase: float  # the evidence in a phrase that is rare
    ring: int  # it is fully rare while no more others than this have it


CODE = Scale(unlike=0.7, alike=1.0, per_rare_phrase=0.15, ring=1)
PROSE = Scale(unlike=0.25, alike=0.7, per_rare_phrase=0.5, ring=3)


@dataclass(frozen=True)
class Match:
    """Two answers that are alike."""

    title: str
    texts: tuple[str, str]
    others: int  # about how many more students have such an answer
    same_wrong_result: bool


@dataclass(frozen=True)
class Suspicion:
    students: tuple[str, str]
    matches: list[Match]  # the most telling first


@dataclass(frozen=True)
class _Comparison:
    """Of one answer, across the class."""

    evidence: np.ndarray  # for each pair
    crowd: np.ndarray  # for each student, how many others are like them


def suspicious_pairs(works: Mapping[str, Work], given: Iterable[AnswerText]) -> Iterator[Suspicion]:
    """The strongest evidence first. Whatever is in the `given` texts does not count."""
    students = list(works)
    if len(students) < 2:
        return
    comparisons = dict(_compare_answers(list(works.values()), given))
    total = np.zeros((len(students), len(students)), np.float32)
    for comparison in comparisons.values():
        total += comparison.evidence
    # Among N pairs who worked apart, the greatest ratio is about N.
    enough = math.log(math.comb(max(len(students), SMALL_CLASS), 2)) + MARGIN
    firsts, seconds = np.nonzero(np.triu(total, 1) > enough)
    for index in np.argsort(-total[firsts, seconds], kind="stable"):
        pair = firsts[index], seconds[index]
        first, second = students[pair[0]], students[pair[1]]
        matches = [
            Match(
                title,
                texts=(compared_text(works[first], title), compared_text(works[second], title)),
                others=max(0, round(float(each.crowd[list(pair)].max())) - 1),
                same_wrong_result=_same_wrong_result(works[first], works[second], title),
            )
            for title, each in sorted(comparisons.items(), key=lambda item: -item[1].evidence[pair])
            if each.evidence[pair] > 0
        ]
        yield Suspicion((first, second), matches)


def _same_wrong_result(first: Work, second: Work, title: str) -> bool:
    if title not in first or title not in second:
        return False
    return first[title].wrong_result == second[title].wrong_result != ""


def _compare_answers(
    works: Sequence[Work], given: Iterable[AnswerText]
) -> Iterator[tuple[str, _Comparison]]:
    code, prose = own_phrases(works, given)
    size_factor = min(1, len(works) / SMALL_CLASS)
    code_scale = replace(CODE, per_rare_phrase=CODE.per_rare_phrase * size_factor)
    for title, answers in code.items():
        # A lone phrase, such as a quiz's `return "b"`, is a result and has no wording to compare.
        worded = [each if len(each) > 1 else frozenset() for each in answers]
        comparison = _compare(worded, code_scale)
        results = [work[title].wrong_result if title in work else "" for work in works]
        _add_wrong_results(comparison, results)
        yield title, comparison
    for title, answers in prose.items():
        yield title, _compare(answers, PROSE)


def _compare(answers: Sequence[Phrases], scale: Scale) -> _Comparison:
    has = _incidence(answers)
    users = np.maximum(has.sum(axis=0), 1)
    answered = np.array([bool(answer) for answer in answers])
    count = max(int(answered.sum()), 2)

    def shared(weights: np.ndarray) -> np.ndarray:
        return (has.multiply(weights.astype(np.float32)).tocsr() @ has.T).toarray()

    # The share of the larger answer that is in the other too, where rare phrases weigh most.
    common = shared(np.log((count + 1) / users))
    sizes = np.maximum(common.diagonal(), 1e-9)
    overlap = common / np.maximum.outer(sizes, sizes)
    likeness = np.clip((overlap - scale.unlike) / (scale.alike - scale.unlike), 0, 1)
    np.fill_diagonal(likeness, 0)

    crowd = np.maximum(likeness.sum(axis=1), 1)
    by_rarity = likeness * (count - 1) / np.maximum.outer(crowd, crowd)
    rare_phrases = shared(scale.ring / np.maximum(users - 1, scale.ring))
    by_length = likeness * scale.per_rare_phrase * rare_phrases
    evidence = _if_sometimes_copied(by_rarity) + by_length
    evidence[~answered, :] = evidence[:, ~answered] = 0
    return _Comparison(evidence.astype(np.float16), crowd)


def _add_wrong_results(comparison: _Comparison, results: Sequence[str]) -> None:
    """The same code gives the same result, so only the stronger of the two signs counts."""
    groups = defaultdict(list)
    for student, result in enumerate(results):
        if result:
            groups[result].append(student)
    for group in (group for group in groups.values() if len(group) > 1):
        pairs = np.ix_(group, group)
        evidence = _if_sometimes_copied((len(results) - 1) / (len(group) - 1))
        comparison.evidence[pairs] = np.maximum(comparison.evidence[pairs], evidence)


def _if_sometimes_copied(ratio: np.ndarray | float) -> np.ndarray:
    return np.log(1 - SHARE_COPIED + SHARE_COPIED * ratio)


def _incidence(answers: Sequence[Phrases]) -> sparse.csr_array:
    """A row for each answer and a column for each phrase, with 1 where it has the phrase."""
    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(phrase, len(numbers)) for each in answers for phrase in each]
    row_starts = np.cumsum([0, *map(len, answers)])
    entries = np.ones(len(columns), np.float32), np.array(columns, int), row_starts
    return sparse.csr_array(entries, shape=(len(answers), max(len(numbers), 1)))
