"""Regrades, resubmissions and interruptions lose nothing and leave nothing stale."""

import glob
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from classroom import (
    ENVIRONMENT,
    LAB,
    ORDINARY,
    RECORDS,
    SCRIPTS,
    cell,
    configure,
    decide,
    feedback,
    grade,
    graded_cell,
    make_course,
    mark,
    ordinary_assignment,
    run,
    solved,
    submit,
    write_source,
)
from nbformat.v4 import new_code_cell
from nbgrader.api import Gradebook

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook.standings import standings

WRONG = "def total(x):\n    return x.max() + 1"


@pytest.fixture
def course(tmp_path):
    course = make_course(tmp_path)
    submit(course, "s1", solved(course))
    submit(course, "s2", solved(course, total=WRONG))
    grade(course)
    mark(course, "s1", "why", 1.5, "Say more.")
    return course


def scores(course, lab=LAB):
    return {name: (each.score, each.status) for name, each in standings(course, lab).items()}


def test_only_what_changed_is_graded_again(course):
    assert grade(course).graded == []
    assert "Say more." in feedback(course, "s1")
    submit(course, "s2", solved(course))
    assert scores(course)["s2"] == (None, "needs attention")
    assert grade(course).graded == ["s2"]
    assert grade(configure(course.root, "c.Limits.figures = 9")).graded == ["s1", "s2"]


def test_a_fixed_check_regrades_keeps_marks_and_lists_changes(course):
    records = course.root / "tiny_reference" / f"{LAB}.py"
    records.write_text(RECORDS.replace("total, points=1", "total, points=4"))
    assert scores(course) == dict.fromkeys(["s1", "s2"], (None, "needs attention"))
    regrade = grade(course)
    assert scores(course) == {"s1": (10.5, "graded"), "s2": (5, "needs marking")}
    assert regrade.changes == {"s1": ["The automatic score changed from 6 to 9."]}


def test_a_test_can_be_added_after_collection_but_marks_are_never_dropped(tmp_path):
    course = make_course(tmp_path)
    submit(course, "s1", solved(course, ORDINARY), ORDINARY)
    grade(course, ORDINARY)
    mark(course, "s1", "explain", 1, lab=ORDINARY)
    added = graded_cell(new_code_cell, "assert double(0) == 0", "zero", grade=True, points=4)
    write_source(tmp_path, ORDINARY, [*ordinary_assignment(), added])
    run(tmp_path, "nbgrader", "generate_assignment", ORDINARY)
    assert scores(course, ORDINARY) == {"s1": (None, "needs attention")}
    assert grade(course, ORDINARY).standings["s1"].score == 10

    write_source(tmp_path, ORDINARY, ordinary_assignment()[:-1])
    with pytest.raises(CourseError, match="explain .* manual marks"):
        grade(course, ORDINARY)
    write_source(tmp_path, ORDINARY, ordinary_assignment())
    assert grade(course, ORDINARY).standings["s1"].score == 6


def test_a_resubmission_is_graded_afresh_and_only_changed_answers_are_marked_again(course):
    submit(course, "s1", solved(course, total="import os; os._exit(1)"))
    assert grade(course).standings["s1"].score == 6.5

    submit(course, "s1", b"{")
    assert grade(course).standings["s1"].score is None
    assert not list(course.feedback(LAB, "s1").glob("*.html"))
    submit(course, "s1", solved(course))
    assert grade(course).standings["s1"].score == 7.5

    rewritten = solved(course)
    cell(rewritten, "why").source = "Something else."
    submit(course, "s1", rewritten)
    assert "sets aside its mark of 1.5" in grade(course).changes["s1"][0]
    assert scores(course)["s1"] == (6, "needs marking")


def test_work_that_needs_attention_is_no_zero_in_the_gradebook(course):
    submit(course, "s2", b"")
    grade(course)
    with Gradebook(course.directory.db_url) as gradebook:
        assert [each.student.id for each in gradebook.assignment_submissions(LAB)] == ["s1"]


def test_a_late_penalty_follows_marks_and_extensions(course):
    (course.submitted(LAB, "s1") / "timestamp.txt").write_text("2027-01-23 12:00:00 UTC")
    late = "c.Deadlines.timezone = 'UTC'\nc.Deadlines.due = {'lab': '2027-01-22 17:00'}\n"
    course = configure(course.root, late + "c.Deadlines.percent_per_day = 10")
    assert grade(course).standings["s1"].score == 6.75
    mark(course, "s1", "why", 2)
    assert scores(course)["s1"] == (7.2, "graded")
    grade(course)  # which stores the penalty for nbgrader's own views
    with Gradebook(course.directory.db_url) as gradebook:
        assert gradebook.find_submission(LAB, "s1").late_submission_penalty == pytest.approx(0.8)
    decide(course, "lab,s1,extension,2027-01-24 09:00")
    assert scores(course)["s1"] == (8, "graded")


def test_a_missing_package_stops_the_run_before_anybody_gets_zero(tmp_path):
    course = make_course(tmp_path)
    submit(course, "s1", solved(course, ORDINARY), ORDINARY)
    cells = ordinary_assignment()
    cells[3].source = f"import not_installed\n{cells[3].source}"
    write_source(tmp_path, ORDINARY, cells)
    with pytest.raises(CourseError, match="full marks.*not_installed"):
        grade(course, ORDINARY)
    assert not course.autograded(ORDINARY, "s1").exists()


def test_a_second_grader_says_why_it_does_not_start(course):
    with course.lock():
        assert "Another command is working" in run(course.root, "lsq", "grade", LAB, status=2)


def test_an_assignment_may_have_several_notebooks(tmp_path):
    course = make_course(tmp_path)
    first = solved(course, ORDINARY)
    second = ordinary_assignment()[:4]
    second[0].source = "# Part two"
    write_source(tmp_path, ORDINARY, second, name="part2")
    submit(course, "one", first, ORDINARY)
    submit(course, "both", first, ORDINARY)
    first.cells = first.cells[:4]
    first.cells[0].source = "# Part two"
    submit(course, "both", first, ORDINARY, name="renamed.ipynb")
    graded = grade(course, ORDINARY).standings
    assert (graded["one"].score, graded["both"].score, graded["both"].max_score) == (5, 7, 8)
    assert graded["one"].result.repairs == [
        "part2.ipynb was not handed in, and counts as not attempted."
    ]


def test_ctrl_c_does_not_wait_for_a_students_loop(course, tmp_path_factory):
    course = configure(course.root, "c.Limits.cell_seconds = c.Limits.total_seconds = 3600")
    grade(course)
    submit(course, "s3", solved(course, total="open('began', 'w').close()\nwhile True: pass"))
    scratch = tmp_path_factory.mktemp("scratch")
    environment = ENVIRONMENT | {"TMPDIR": str(scratch)}
    grader = subprocess.Popen([SCRIPTS / "lsq", "grade", LAB], cwd=course.root, env=environment)
    try:
        while not glob.glob(f"{scratch}/*/*/began"):
            assert grader.poll() is None
            time.sleep(0.05)
        grader.send_signal(signal.SIGINT)
        assert grader.wait(timeout=120) != 0
    finally:
        grader.kill()
    assert scores(course)["s1"] == (7.5, "graded")
    assert scores(course)["s3"] == (None, "needs attention")


# Imports once, then forks a grader for each line that it reads, so that kills land in the work.
RESTARTER = """
import os, sys
import lsq_grader.grading.whole_class, lsq_grader.grading.summary
from lsq_grader.cli import main
for _ in sys.stdin:
    if (grader := os.fork()) == 0:
        print(os.getpid(), flush=True)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        main()
    os.waitpid(grader, 0)
    print("ended", flush=True)
"""


def snapshot(course):
    files = [*(course.root / "feedback").rglob("*"), course.report(LAB)]
    pages = {path.relative_to(course.root): path.read_bytes() for path in files if path.is_file()}
    pages = {path: re.sub(rb"As of [^.]*", b"", page) for path, page in pages.items()}
    return pages, {name: (s.score, s.marks) for name, s in standings(course, LAB).items()}


def test_thirty_kills_give_the_same_result_as_one_run(course, tmp_path_factory):
    for number in range(3, 70):
        wrong = f"def total(x):\n    return x.sum() + (len(x) == {number % 5})"
        submit(course, f"s{number}", solved(course, total=wrong))
    course = configure(course.root, "c.Limits.figures = 9")  # so that marked work is regraded too
    calm = tmp_path_factory.mktemp("calm")
    shutil.copytree(course.root, calm, dirs_exist_ok=True)
    grade(Course.open(calm), jobs=1)

    chance = random.Random(0)
    command = [sys.executable, "-c", RESTARTER, "grade", LAB, "--jobs", "3"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    killed = 0
    with subprocess.Popen(command, cwd=course.root, **pipes) as restarter:
        for attempt in range(30):
            # Aim at start-up, at the writing of grades, and last at the writing of feedback.
            step = "feedback" if attempt >= 25 else "autograded" if attempt % 2 else "nothing"
            written = len(list((course.root / step).glob("*")))
            print(file=restarter.stdin)
            grader = int(restarter.stdout.readline())
            while step != "nothing" and os.path.exists(f"/proc/{grader}"):
                if len(list((course.root / step).glob("*"))) > written:
                    break
                time.sleep(0.002)
            time.sleep(chance.uniform(0, 0.8 if step == "nothing" else 0.01))
            with suppress(ProcessLookupError):
                os.kill(grader, signal.SIGKILL)
                killed += 1
            assert restarter.stdout.readline() == "ended\n"
        restarter.stdin.close()
    assert killed >= 25

    grade(course)
    assert snapshot(course) == snapshot(Course.open(calm))
    assert scores(course)["s1"] == (7.5, "graded")
