"""Declaring questions, drawing them, and the seed of a course folder."""

import re
import subprocess

import pytest
from classroom import ROOT, make_course

from lsq_grader.authoring.bank import SEED_FILE, Use, course_seed, in_bank, load_bank
from lsq_grader.authoring.variants import Variant
from lsq_grader.core.errors import CourseError
from lsq_grader.release.materials import write_files

_, DECLARATION = re.findall(
    r"```python\n(.*?)```", (ROOT / "docs" / "questions.md").read_text("utf-8"), re.S
)


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path)
    write_files(tmp_path, {"tiny_reference/questions/mine.py": DECLARATION.encode()})
    return course


def test_the_documented_question_gives_the_same_draws_everywhere(course):
    (question,) = load_bank(course)
    variants = question.draw(Use.EXAM, 3, seed="a trial")
    shown = re.findall(r"y = (.*?)\$", " ".join(each.text for each in variants))
    assert shown == [
        "(11, 1, 18)",
        "(7, 18, 20)",
        "(18, 17, 4)",
    ]
    (question,) = load_bank(course)
    assert (question.unit, question.section) == (1, "The closed form")
    pool = question.draw(Use.EXAM, 30, "a seed")
    assert pool[:5] == question.draw(Use.EXAM, 5, "a seed") != question.draw(Use.EXAM, 5, "other")


def test_a_question_that_cannot_be_drawn_is_named():
    def close_call(rng):
        return Variant(f"What is {(n := rng.randint(0, 99))}?", n, [(n + 1, "One too many.")])

    declare = in_bank("Lecture 01: Counting", exam_only=True)
    with pytest.raises(CourseError, match=r"close_call has only \d\d exam variants, not 40"):
        declare(close_call).draw(Use.EXAM, 40)
    assert all(0 < each.answer < 33 for each in declare(close_call).draw(Use.EXAM, 15))
    with pytest.raises(CourseError, match="close_call is kept for exams"):
        declare(close_call).draw(Use.PRACTICE, 1)
    with pytest.raises(CourseError, match="Correct the question .*ZeroDivisionError"):
        declare(lambda rng: 1 / 0).draw(Use.EXAM, 1)


@pytest.mark.parametrize(
    ("module", "message"),
    [(DECLARATION, "Two questions are named best_constant"), ("def (", "Correct tiny_reference")],
)
def test_a_faulty_module_is_refused(course, module, message):
    write_files(course.root, {"tiny_reference/questions/more.py": module.encode()})
    with pytest.raises(CourseError, match=message):
        load_bank(course)


def test_the_seed_lasts_and_git_ignores_it(course):
    seed = course_seed(course)
    subprocess.run(["git", "init", "-q"], cwd=course.root, check=True)
    status = subprocess.check_output(["git", "status", "-uall"], cwd=course.root, text=True)
    assert "mine.py" in status and ".lsq-secret" not in status
    (course.root / SEED_FILE).write_text(f"\ufeff{seed}\r\n", "utf-8")
    assert course_seed(course) == seed
    (course.root / SEED_FILE).write_text("")
    with pytest.raises(CourseError, match="is damaged"):
        course_seed(course)
