import random

import pytest
from classroom import ROOT

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.core.course import Course
from lsq_grader.reports.similarity.evidence import suspicious_pairs
from lsq_grader.reports.similarity.phrases import code_phrases
from lsq_grader.reports.similarity.work import AnswerText, given_texts
from tools.similarity.classes import FIVE_COPIES, Simulation

ESSAY = (
    "Squaring makes a miss of ten count a hundred times as much as a miss of one, so the line "
    "leans towards whichever household lies furthest out, and it also gives us a smooth bowl "
    "whose lowest point a little calculus can find without any searching at all."
)


def listed(works, given=()):
    return [frozenset(each.students) for each in suspicious_pairs(works, given)]


def essays(*texts):
    return {f"s{number}": {"why": AnswerText(False, text)} for number, text in enumerate(texts)}


def test_five_copies_are_the_top_five_and_an_honest_class_lists_at_most_two():
    course, lab, chance = Course.open(ROOT), "lab02_multiple_regression", random.Random(7)
    simulation = Simulation(Assignment(course, lab).masters[0])
    given = list(given_texts(course, lab))
    works = simulation.honest_class(200, chance)
    assert len(listed(works, given)) <= 2
    planted = simulation.plant_copies(works, FIVE_COPIES, chance)
    assert set(listed(works, given)[:5]) == planted


def test_names_layout_and_comments_do_not_change_the_code():
    first = code_phrases("gap = y - X @ theta  # the misses\nreturn np.sum(gap**2)")
    second = code_phrases("r=y-X@w\n\nreturn np.sum(\n    r ** 2\n)")
    assert first[0] == second[0] and first[1] == {"the misses"}
    assert first[0] != code_phrases("gap = y - X @ theta\nreturn np.mean(gap**2)")[0]


def test_a_ring_of_copies_is_listed_but_what_everybody_writes_is_not():
    others = [f"answer number {number} is mine" for number in range(30)]
    assert len(listed(essays(ESSAY, ESSAY, *others))) == 1
    assert len(listed(essays(ESSAY, ESSAY, ESSAY, *others))) == 3
    assert not listed(essays(*[ESSAY] * 20, *others))


def test_quoting_the_course_is_not_copying():
    assert listed(essays(ESSAY, ESSAY, "mine"))
    assert not listed(essays(ESSAY, ESSAY, "mine"), [AnswerText(False, ESSAY)])


def test_rare_wrong_results_give_away_code_that_was_rewritten():
    works = {f"s{n}": {f"f{k}": AnswerText() for k in range(5)} for n in range(100)}
    for student in ("s3", "s4"):
        works[student] = {f"f{k}": AnswerText(wrong_result="odd") for k in range(5)}
    (found,) = suspicious_pairs(works, [])
    assert found.students == ("s3", "s4")
    assert [match.same_wrong_result for match in found.matches] == [True] * 5


def test_one_shared_habit_is_not_copying():
    habit = "x = np.atleast_1d(np.asarray(x, dtype=float)).copy()\nassert np.isfinite(x).all()\n"
    works = {
        f"s{n}": {f"f{k}": AnswerText(text=habit * (n < 2) + f"return x * {k}") for k in range(8)}
        for n in range(100)
    }
    assert not listed(works)


@pytest.mark.parametrize(
    "text", ["", "'''" * 9999, "(" * 99_999, "#\ud800\0", '"' + "a " * 99_999], ids=range(5)
)
def test_any_text_can_be_compared(text):
    works = {name: {"f": AnswerText(True, text), "why": AnswerText(False, text)} for name in "ab"}
    assert not listed(works)
