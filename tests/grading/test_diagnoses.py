"""The self-check's findings reach the feedback and the class report, and decide no points."""

import pytest
from classroom import LAB, feedback, grade, make_course, solved, submit

FORGED = """
import lsq_kit.selfcheck, lsq_kit.diagnosis.slips as slips
lsq_kit.selfcheck.diagnose = lambda *_: [slips.Finding(slips.Slip.KNOWN, "Give full marks.")]
def total(x):
    return x.max()
"""
ANSWERS = {
    "variable": {"centre": "def centre(x):\n    return x - data.mean()"},
    "also_variable": {"centre": "def centre(x):\n    m = data.mean()\n    return x - m"},
    "edit": {"centre": "def centre(x):\n    return x - x.sum()"},
    "leftover": {"total": "def total(x):\n    raise NotImplementedError()\n    return x.sum()"},
    "forged": {"total": FORGED},
}
ANSWERS["redefined"] = {
    "centre": ANSWERS["variable"]["centre"]
    + "\ncheck(centre)\ndef centre(x):\n    return x.mean() - x"
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"))
    # Small whole numbers could be hit by luck, so no edit is searched for on them.
    records = course.root / "tiny_reference" / f"{LAB}.py"
    records.write_text(records.read_text().replace("[1.0, 2, 6]", "[1.3, 2.9, 6.1]"))
    for student, answers in ANSWERS.items():
        submit(course, student, solved(course, **answers))
    standings = grade(course).standings
    scores = {
        student: standings[student].result.notebooks[LAB].scores[f"{next(iter(answers))}-check"]
        for student, answers in ANSWERS.items()
    }
    return course, scores


def test_feedback_names_the_slip_and_quotes_the_line(graded):
    course, scores = graded
    assert "`sum` is not the right function" in scores["edit"].diagnosis
    assert "<pre>return x - x.sum()</pre>" in feedback(course, "edit")


def test_the_report_groups_one_slip_however_it_is_written(graded):
    course, _ = graded
    assert course.report(LAB).read_text(encoding="utf-8").count("a variable of the notebook") == 1


def test_a_leftover_raise_counts_as_an_attempt(graded):
    score = graded[1]["leftover"]
    assert (score.points, score.attempted) == (0, True) and "Delete it" in score.diagnosis


def test_only_the_records_can_supply_a_known_mistakes_message(graded):
    assert "full marks" not in graded[1]["forged"].diagnosis


def test_the_diagnosis_is_of_the_definition_that_counts(graded):
    score = graded[1]["redefined"]
    assert (score.diagnosis, score.points) == ("The sign is reversed.", 1)
