import random
import re
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from classroom import LAB, ROOT, cell, make_course, run, solved, submit, tiny_lab, write_source

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.function_source import cell_source
from lsq_grader.core.course import Course
from lsq_grader.release.handout import write_release
from lsq_grader.reports.similarity.evidence import suspicious_pairs
from lsq_grader.reports.similarity.ours import copies_of_ours, our_answers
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
    assert not copies_of_ours(works, {"why": AnswerText(False, ESSAY)}, [])


@pytest.mark.parametrize("lab", ["lab01_simple_regression", "lab04_ridge", "derivations"])
def test_our_answers_are_listed_but_other_methods_and_single_lines_are_not(lab):
    course = Course.open(ROOT)
    ours, given = our_answers(course, lab), list(given_texts(course, lab))
    master = Assignment(course, lab).masters[0]
    names = {each.name for each in master.exercises}

    def as_typed(function, name):
        return AnswerText(True, cell_source(function, name=name, available=names - {name}))

    solutions = {each.name: as_typed(each.solution, each.name) for each in master.exercises}
    copiers = {"everything": solutions}
    for title, answer in ours.items():
        if answer.text and (not answer.is_code or re.search(r"\n *# \w+( \w+){5}", answer.text)):
            copiers[title] = {"other text": replace(answer, text=f"Mine:\n{answer.text}")}
    honest = {
        "other methods": {
            f"{each.name} {number}": as_typed(other, each.name)
            for each in master.exercises
            for number, other in enumerate(each.alternatives)
        },
        "last lines": {
            name: AnswerText(True, each.text.rstrip().splitlines()[-1])
            for name, each in solutions.items()
        },
        "quotes the course": dict(enumerate(given)),
        "own words": {"why": AnswerText(False, ESSAY)},
    }
    assert copies_of_ours(copiers | honest, ours, given).keys() == copiers.keys()


def test_the_class_report_shows_a_pasted_scheme_beside_ours(tmp_path):
    course, cells = make_course(tmp_path), tiny_lab()
    scheme = "- 2 points: Says that squares stop misses above and below the line from cancelling."
    cells[-1].source = f"{ESSAY}\n\n**Marking scheme**\n\n{scheme}"
    write_source(tmp_path, LAB, cells)
    write_release(Assignment(course, LAB))
    for student, answer in {"paster": f"{scheme} <b>", "honest": "Big misses count more."}.items():
        notebook = solved(course)
        cell(notebook, "why").source = answer
        submit(course, student, notebook)
    run(tmp_path, "lsq", "grade", LAB)
    report = BeautifulSoup(course.report(LAB).read_text("utf-8"), "html.parser")
    listing = report.find("h2", string="Work that matches ours").find_next("details")
    assert [each.text for each in listing.select(".box summary")] == ["paster: why"]
    assert [each.text for each in listing("pre")] == [f"{scheme} <b>", scheme]
