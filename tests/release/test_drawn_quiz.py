"""Each course draws its own quiz, which then stays as it was handed out."""

import json
import shutil
from itertools import count
from types import SimpleNamespace

import pytest
from classroom import ROOT, grade, solved, submit

from lsq_grader.authoring import bank
from lsq_grader.authoring.assignment import Assignment, read_folder
from lsq_grader.authoring.bank import SEED_FILE, course_seed
from lsq_grader.authoring.loading import load_exercises
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.reasons import FileFault
from lsq_grader.release import new_course
from lsq_grader.release.handout import drift
from lsq_grader.release.materials import shipped_files
from lsq_grader.release.updating import update_course

RECORDS, DRAWN = "lsq_reference/exercises/quiz.py", "lsq_reference/exercises/quiz.drawn.json"
# The labs are left out, because releasing them takes long.
TODAY = {
    name: b"{}" if name.startswith("course/") else content
    for name, content in shipped_files().items()
    if "quiz" in name or not name.startswith(("source/", "lsq_reference/exercises/lab"))
}
# As in versions 0.1 and 0.2: fixed questions, and no bank.
EARLIER = {name: TODAY[name] for name in TODAY if "/questions/" not in name and name != DRAWN}
EARLIER[RECORDS] = b"""
from lsq_grader.authoring.questions import numeric
A = numeric(1, "How many?", answer=3, revisit="")
"""


@pytest.fixture
def init(tmp_path, monkeypatch):
    seeds = (f"{number:032}" for number in count())
    monkeypatch.setattr(bank, "secrets", SimpleNamespace(token_hex=lambda _: next(seeds)))

    def make(name, files=TODAY, last=None):
        monkeypatch.setattr(new_course, "shipped_files", lambda: files)
        if last:
            assert new_course.start_term(tmp_path / name, last).not_released == []
            return Course.open(tmp_path / name)
        return new_course.init_course(tmp_path / name)

    return make


def key(course):
    return {each.wording: each.solution() for each in load_exercises(course, "quiz")}


def edit(course, name, old, new):
    (course.root / name).write_text((course.root / name).read_text("utf-8").replace(old, new))


def test_a_clone_grades_its_own_quiz_and_refuses_another_draw(init):
    course, public = init("course"), Course.open(ROOT)
    assert len(key(course)) == 14 and len(key(course).keys() & key(public).keys()) < 3
    seed, notebook = course_seed(course).encode(), solved(course, "quiz")
    assert [name for name, data in read_folder(course.root, []).items() if seed in data] == [
        SEED_FILE
    ]
    shutil.rmtree((course.root / SEED_FILE).parent)
    shutil.rmtree(course.root / "lsq_reference" / "questions")
    submit(course, "ours", notebook, "quiz")
    submit(course, "public", solved(public, "quiz"), "quiz")
    ours, other = grade(course, "quiz").standings.values()
    assert (ours.score, other.score) == (14, None)
    assert other.attention.rejected[0].fault is FileFault.OTHER_QUESTIONS

    (course.root / DRAWN).write_text("<<<<<<< HEAD")
    with pytest.raises(CourseError, match="is damaged"):
        grade(course, "quiz")
    (course.root / DRAWN).unlink()
    with pytest.raises(CourseError, match="held the questions and key of quiz, and is gone"):
        Assignment(course, "quiz", releasing=True)


@pytest.mark.parametrize("first", [TODAY, EARLIER], ids=["drawn", "fixed"])
def test_an_update_keeps_the_quiz_and_a_new_term_draws_another(init, first):
    course = init("course", first)
    handed_out = key(course)
    later = {
        name: content.replace(b"What is", b"Work out").replace(b"per_unit=2", b"per_unit=3")
        for name, content in TODAY.items()
    }
    term = init("next", later, last=course)
    assert len(key(term)) == 21 and len(key(term).keys() & handed_out.keys()) < 3
    assert course_seed(term) != course_seed(course)

    update = update_course(course, later)
    assert "lsq_reference/questions/unit01.py" in update.taken and update.left_alone == {}
    assert key(course) == handed_out and drift(Assignment(course, "quiz")) == []


def test_the_quiz_follows_the_units_and_an_edit_lasts_into_the_next_term(init):
    course = init("course", {name: TODAY[name] for name in TODAY if "/03_" not in name})
    drawn, before = json.loads((course.root / DRAWN).read_bytes())["questions"], key(course)
    assert [each["unit"] for each in drawn] == [1, 1, 2, 2, 4, 4, 5, 5, 6, 6, 7, 7]
    assert "question_13" not in (course.release("quiz") / "quiz.ipynb").read_text("utf-8")
    edit(course, RECORDS, "[1, ", "[")
    assert list(key(course).items()) == list(before.items())[2:]
    kept = json.loads((course.root / DRAWN).read_bytes())
    (course.root / DRAWN).write_text(json.dumps(kept | {"questions": drawn[3:]}))
    assert list(key(course).items()) == list(before.items())[3:] and "```" not in str(before)
    edit(course, RECORDS, "7]", "7, 9]")
    with pytest.raises(CourseError, match="was drawn for other `units`"):
        key(course)
    assert load_exercises(init("next", last=course), "quiz")[-1].revisit.startswith("Lecture 09")
