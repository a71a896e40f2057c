"""The bank's questions: their keys, their numbers, and how many variants they have."""

import io
import re
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest
from classroom import ROOT
from PIL import Image
from reference import experiments, second_opinions

from lsq_grader.authoring.bank import Use, load_bank
from lsq_grader.core.course import Course

BANK = load_bank(Course.open(ROOT))
POOLS = {Use.EXAM: (87, 2), Use.PRACTICE: (20, 1), Use.QUIZ: (3, 2)}  # size, and how many seeds


def draws(question):
    """Two hundred, by use."""
    question = replace(question, exam_only=False)
    return {
        use: [each for seed in range(seeds) for each in question.draw(use, size, str(seed))]
        for use, (size, seeds) in POOLS.items()
    }


@cache
def verdicts(name):
    rng = np.random.default_rng(0)
    trials = [getattr(experiments, name)(rng) for _ in range(30)]
    return {phrase: all(trial[phrase] for trial in trials) for phrase in trials[0]}


def second_opinion(name, shown):
    def is_true(statement):
        (verdict,) = [holds for phrase, holds in verdicts(name).items() if phrase in statement]
        return verdict

    if hasattr(experiments, name):
        return shown.letter(lambda statement: is_true(statement) == ("**true**" in shown.text))
    if "```python" in shown.text:
        return second_opinions.printed(shown)
    return getattr(second_opinions, name)(shown)


def everything_shown(variant):
    return variant.text, variant.figure and variant.figure.description, *sorted(variant.options)


@pytest.mark.parametrize("question", BANK, ids=lambda question: question.name)
def test_two_hundred_draws(question):
    by_use = draws(question)
    variants = [each for pool in by_use.values() for each in pool]
    assert len(variants) == 200
    a_second_computation_agrees_with_the_key(question.name, variants)
    no_known_mistake_passes_or_is_taken_for_another(variants)
    the_numbers_are_tidy_and_well_written(variants)
    exams_the_quiz_and_the_site_share_no_variant(by_use)
    guessing_does_not_pay(variants)
    a_figure_holds_its_data_and_shows_nothing_of_the_one_before(variants)


def a_second_computation_agrees_with_the_key(name, variants):
    for variant in variants:
        found = second_opinion(name, second_opinions.Shown(variant))
        assert found == (variant.answer if variant.options else pytest.approx(variant.answer, 1e-4))


def no_known_mistake_passes_or_is_taken_for_another(variants):
    for variant in variants:
        values, messages = zip(*variant.mistakes, strict=True)
        assert len(set(messages)) >= 2 and not re.search(
            r"[$\\*_<]", re.sub("`.*?`", "", "".join(messages))
        )
        if variant.options:
            assert sorted([variant.answer, *values]) == list("abcd")
        else:
            ordered = np.sort([variant.answer, *values])
            reach = variant.rtol * abs(ordered)
            assert np.all((ordered + reach)[:-1] < (ordered - reach)[1:])


def the_numbers_are_tidy_and_well_written(variants):
    for variant in variants:
        if not variant.options:
            assert variant.answer == pytest.approx(round(variant.answer, 4)) != 0
        for text in [variant.text, variant.solution, *variant.options]:
            assert text.count("$") % 2 == 0 and text.count("{") == text.count("}")
            assert not re.search(
                r"\de-?\d|-0(?![.\d])|\d\.0(?!\d)(?!\n)|[-+] -|\.0*[1-9]\d{4}", text
            )


def exams_the_quiz_and_the_site_share_no_variant(by_use):
    exam, practice, quiz = ([*map(everything_shown, pool)] for pool in by_use.values())
    assert (len(set(exam[:60])), len(set(practice[:20]))) == (60, 20)
    assert not {*exam} & {*practice, *quiz} and not {*practice} & {*quiz}
    assert exam[:30] != exam[87:117]  # another seed


def guessing_does_not_pay(variants):
    keys = Counter(each.answer if each.options else round(each.answer, 6) for each in variants)
    assert max(keys.values()) < 0.4 * len(variants)
    for pick, asked in product([min, max], {each.text for each in variants if each.options}):
        alike = [each for each in variants if each.text == asked]
        guesses = [pick(each.options, key=len) == each.lettered[each.answer] for each in alike]
        assert len(alike) < 80 or np.mean(guesses) < 0.5


def a_figure_holds_its_data_and_shows_nothing_of_the_one_before(variants):
    figures = [each.figure for each in variants if each.figure]
    assert ("figure" in variants[0].text) == bool(figures)
    for figure in figures:
        x, y = np.transpose([*figure.points, *sum(map(list, figure.curves.values()), [])])
        for values, (_, (low, *_, high)) in [(x, figure.x_axis), (y, figure.y_axis)]:
            assert low - (high - low) / 25 < min(values) <= max(values) < high + (high - low) / 25
    if figures:
        first, other, again = figures[0].png(), figures[1].png(), figures[0].png()
        assert first == again != other and Image.open(io.BytesIO(first)).size == (600, 390)


@pytest.mark.parametrize("unit", range(1, 11))
def test_a_unit_has_every_kind_of_question_and_keeps_a_third_for_exams(unit):
    questions = [each for each in BANK if each.unit == unit]
    assert len(questions) >= 8 and 3 * sum(each.exam_only for each in questions) == len(questions)
    variants = [each.draw(Use.EXAM, 1)[0] for each in questions]
    assert any(each.figure for each in variants) and any(each.options for each in variants)
    assert any("```python" in each.text for each in variants)
    (lecture,) = (ROOT / "course" / "lectures").glob(f"{unit:02}_*.ipynb")
    headings = re.findall(r'"## (.+?)(?:\\n)?"', lecture.read_text("utf-8"))
    assert {each.section for each in questions} <= set(headings)
