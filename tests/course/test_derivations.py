"""The derivations go through release, grading, feedback and the report as exercises do."""

import json
import re
import shutil
from dataclasses import replace

import pytest
from classroom import ROOT, configure, feedback, grade, solved, submit

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.authoring.derivations import Waypoint, derivation
from lsq_grader.core.course import Course
from lsq_grader.release.record_checks import record_faults
from lsq_kit.derivations import judge

LAB = "derivations"
ASSIGNMENT = Assignment(Course.open(ROOT), LAB)
RECORDS = {each.name: each for each in ASSIGNMENT.exercises}


def returning(name, working):
    return f"def {name}():\n    return {working!r}"


def test_a_class_is_graded_on_its_text_alone(tmp_path):
    for folder in (f"source/{LAB}", "lsq_reference"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    course = configure(tmp_path, "c.Grader.exercises = 'lsq_reference.exercises'")
    slip = "sum(r) = 0\ntheta0 = y_bar + theta1 * x_bar"
    no_check = "import lsq_kit.selfcheck\nlsq_kit.selfcheck.present = lambda _: ''\n"
    submit(course, "right", solved(course, LAB), LAB)
    submit(course, "slip", solved(course, LAB, intercept=returning("intercept", slip)), LAB)
    answers = {
        "intercept": no_check + returning("intercept", slip),
        "slope": returning("slope", "<b>theta1</b>"),
        "ridge": returning("ridge", 1.5),
        "newton_step": returning("newton_step", "inv(X.T @ X) @ X.T @ y"),
        "elastic_net": None,
    }
    submit(course, "several", solved(course, LAB, **answers), LAB)
    standings = grade(course, LAB).standings
    assert {name: each.score for name, each in standings.items()} == {
        "right": 36,
        "slip": 35,
        "several": 36 - 1 - 3 - 3 - 2 - 2,
    }
    assert "line 2: theta0 = y_bar + theta1 * x_bar" in feedback(course, "slip", LAB)
    page = feedback(course, "several", LAB)
    assert "Not reached (waypoint 1)" in page and "<b>theta1" not in page
    assert "A sign is wrong." in course.report(LAB).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", RECORDS)
def test_a_jump_earns_nothing_and_no_goal_is_handed_out(name):
    record = RECORDS[name]
    goal = record.solution().strip().splitlines()[-1]
    assert judge(record.problem, f"{record.problem.start}\n{goal}\n{goal}").share == 0
    formula = re.sub(r"\s", "", goal.rpartition("=")[2])
    for path, content in ASSIGNMENT.released_files().items():
        assert formula == "0" or formula not in re.sub(r"\s", "", content.decode()), path


def test_each_part_is_tagged_with_its_unit():
    cells = json.loads(ASSIGNMENT.released_files()[f"{LAB}.ipynb"])["cells"]
    tags = {cell["id"]: cell["metadata"].get("tags") for cell in cells}
    for name, record in RECORDS.items():
        for kind in ("hints", "solution", "check"):
            assert tags[f"{name}-{kind}"] == [f"unit-{record.revisit.split()[1][:2]}"]


@pytest.mark.parametrize(
    ("changes", "working", "said"),
    [
        ({}, "sum(r) = 1", "line 1 of its working is not accepted"),
        ({}, "sum(r) = 0", "Not reached (goal)"),
        ({"start": "sum(s) = 0"}, "sum(r) = 0", "`s` is not a name"),
        ({"waypoints": [Waypoint("anything")]}, "sum(r) = 0", "repeating the start earns points"),
    ],
)
def test_a_faulty_record_stops_the_release(changes, working, said):
    problem = replace(RECORDS["intercept"].problem, **changes)
    (fault,) = record_faults([derivation("mine", problem, working, revisit="")])
    assert said in fault
