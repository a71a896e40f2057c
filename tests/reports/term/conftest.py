"""One term of three assignments, run once. Tests that change it get a copy."""

import json
import shutil

import pytest
from classroom import (
    LAB,
    ORDINARY,
    cell,
    grade,
    make_course,
    mark,
    ordinary_assignment,
    released,
    solved,
    write_source,
)

from lsq_grader.core.course import Course
from lsq_grader.transfer.collect import collect

THIRD, UNSET = "third", "unset"
STUDENTS = ["author", "copier", "dropped", "ill", "late", "pair1", "pair2"]
SETTINGS = """
c.Deadlines.timezone = "Europe/London"
c.Deadlines.due = dict.fromkeys(["lab_tiny", "ordinary", "third"], "2020-01-22 17:00")
c.Deadlines.percent_per_day = 10
"""
DECISIONS = """\
assignment,student,decision,value,reason
lab,,waive,spread,The task was misprinted
lab,late,handed in,2020-01-24 09:00,Seen in the LMS
lab,pair1,handed in,2020-01-23 09:00,Came by email
lab,pair2,extension,2020-01-25 17:00,A private matter
ordinary,Simulated copier,grade,0,Copied <from> a classmate
ordinary,ill,excuse,,In hospital
,dropped,drop,,Withdrew
"""
ESSAY = (
    "A mean boils a whole column down to the one number that the values would each have if they "
    "were shared out evenly, <script>alert(1)</script> which lets us compare groups of different "
    "sizes, although one wild value can drag it a long way from where most of the others lie."
)


def hand_in(course, lab, notebooks, students=STUDENTS):
    folder = course.root.parent / f"download-{lab}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for student, notebook in notebooks.items():
        (folder / f"{student}.ipynb").write_text(json.dumps(notebook))
    roster, groups = course.root.parent / "roster.csv", course.root.parent / "groups.csv"
    times = dict.fromkeys(notebooks, "2020-01-22 16:00")
    rows = (f"{id_},Simulated {id_},{times.get(id_, '')}\n" for id_ in students)
    roster.write_text("id,name,submitted\n" + "".join(rows))
    groups.write_text("id,group\npair1,A\npair2,A\n")
    return collect(course, lab, folder, roster, groups if "pair1" in students else None)


def with_text(notebook, question, text):
    cell(notebook, question).source = text
    return notebook


@pytest.fixture(scope="session")
def finished_term(tmp_path_factory):
    root = tmp_path_factory.mktemp("term") / "course"
    course = make_course(root, SETTINGS)
    for lab in (THIRD, UNSET):
        write_source(root, lab, ordinary_assignment())
    (root / "decisions.csv").write_text(DECISIONS)

    right, no_spread = solved(course), solved(course, spread=None)
    work = {"author": right, "copier": no_spread, "dropped": right, "late": right, "pair1": right}
    hand_in(course, LAB, work | {"ill": released(course)})
    grade(course, LAB)
    for student, points in {"author": 2, "copier": 1, "late": 2, "pair1": 1}.items():
        mark(course, student, "why", points)

    original = with_text(solved(course, ORDINARY), "explain", ESSAY)
    copied = with_text(
        solved(course, ORDINARY, double="def double(v): return v + v"), "explain", ESSAY
    )
    no_mean = solved(course, ORDINARY, mean=None)
    work = {
        "author": original,
        "copier": copied,
        "late": no_mean,
        "pair1": solved(course, ORDINARY),
    }
    hand_in(course, ORDINARY, work)
    grade(course, ORDINARY)
    for student, points in {"author": 1, "late": 0.5, "pair1": 1}.items():
        mark(course, student, "explain", points, lab=ORDINARY)

    work = dict.fromkeys(["author", "copier", "ill", "pair2"], solved(course, THIRD))
    hand_in(course, THIRD, work, [each for each in STUDENTS if each != "dropped"])
    grade(course, THIRD)
    for student, points in {"copier": 1, "ill": 0, "pair2": 0.5}.items():
        mark(course, student, "explain", points, lab=THIRD)
    for lab in (LAB, ORDINARY, THIRD):
        grade(course, lab)
    return course


@pytest.fixture
def term(finished_term, tmp_path):
    shutil.copytree(finished_term.root, tmp_path / "course")
    return Course.open(tmp_path / "course")
