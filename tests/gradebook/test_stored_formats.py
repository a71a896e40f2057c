"""What a release has stored must open in every later one. Never edit the files in `stored/`."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from classroom import LAB, cell, grade, make_course, released, submit

from lsq_grader.core.errors import CourseError
from lsq_grader.core.wording import attention_text
from lsq_grader.gradebook.database import (
    read_gradebook,
    read_results,
    result_from_json,
    result_to_json,
)

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("version", sorted(each.parent.name for each in STORED.glob("*/*.sql")))
def test_marks_and_the_roster_survive_an_upgrade(tmp_path, version):
    course, stored = make_course(tmp_path), STORED / version
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        database.executescript((stored / "gradebook.sql").read_text(encoding="utf-8"))
    shutil.copytree(stored / "ledger", course.root / "collected" / LAB)
    submit(course, "1", (stored / "handed-in.json").read_bytes(), name="lab.ipynb")
    submit(course, "2", b"%PDF", name="lab.pdf")

    standings = grade(course).standings
    statuses = {student: each.status for student, each in standings.items()}
    assert statuses == {"1": "graded", "2": "needs attention", "3": "missing"}
    assert (standings["1"].name, standings["1"].score) == ("Simulated 01", 6.5)
    assert standings["1"].comments == {LAB: {"why": "A simulated comment."}}


def test_format_1_results_keep_their_words_until_they_are_graded_again(tmp_path):
    course = make_course(tmp_path)
    with closing(sqlite3.connect(course.root / "gradebook.db")) as database:
        database.executescript((STORED / "format1/gradebook.sql").read_text(encoding="utf-8"))
    with read_gradebook(course) as database:
        results = dict(read_results(database, LAB))

    assert attention_text(results["2"].attention).startswith("lab.pdf is a PDF. Ask the student")
    centre, spread, total, why = results["1"].scores
    assert [centre.points, spread.points, total.points, why.points] == [1, 3, 1, None]
    assert [case.problem for case in centre.cases] == ["the values are wrong", ""] * 2
    assert centre.diagnosis == "That takes away the median."
    assert spread.note == "It was tried with the course's centre in place of yours."
    for result in results.values():
        assert result_from_json(result_to_json(result)) == result


def test_the_rules_in_an_earlier_handout_are_not_taken_for_the_students_words(tmp_path):
    course = make_course(tmp_path)
    earlier = json.loads((STORED / "format1/handed-in.json").read_text())
    rules = next(each for each in earlier["cells"] if each["id"] == "how-it-works")
    notebook = released(course)
    cell(notebook, "how-it-works").source = "".join(rules["source"])
    submit(course, "blank", notebook)
    assert grade(course).standings["blank"].status == "graded"


def test_a_result_from_a_later_version_is_refused():
    with pytest.raises(CourseError, match="Upgrade lsq"):
        result_from_json('{"format": 99, "content": "", "checks": "", "grader": ""}')
