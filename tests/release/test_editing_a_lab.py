"""Dropping an exercise, and changing what a lab prints."""

import pytest
from classroom import LAB, RECORDS, make_course, tiny_lab, write_source
from nbformat.v4 import new_code_cell, new_markdown_cell

from lsq_grader.authoring.assignment import Assignment, read_folder
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.release.dropping import settle_dropped_exercises
from lsq_grader.release.handout import write_release
from lsq_grader.release.verify import verify
from lsq_grader.sandbox.launcher import Launcher

NOTES, MODULE = f"teaching/{LAB}.md", f"tiny_reference/{LAB}.py"


def test_all_that_needed_a_dropped_exercise_is_listed_and_then_the_rest_renumbered(tmp_path):
    course, cells = make_course(tmp_path), tiny_lab()
    for number, cell in enumerate([cells[2], cells[3], cells[5]], start=1):
        cell.source = cell.source.replace("## ", f"## Exercise {number}: ")
    cells[
        3
    ].source += " Unlike exercise 3, it is in Exercise 1.4 of a book, and Exercise 1 of lab 2."
    kept = [*cells[:2], *cells[3:]]
    needy = [
        new_code_cell("if ready(centre):\n    moved = centre(data)", id="move"),
        new_code_cell("if ready(total):\n    print(total(moved))", id="add"),
        new_markdown_cell("As in Exercise 1.", id="recall"),
    ]
    write_source(tmp_path, LAB, cells + needy)
    write_atomically(tmp_path / NOTES, "Exercises 2 and 3 are short.\r\nExercises 1 to 3 are fun.")
    write_release(Assignment(course, LAB))
    assert settle_dropped_exercises(course, LAB) == []

    records = RECORDS.partition("@CENTRE")[0].replace("CENTRE =", "#")
    records = records.replace("points=1,", "points=1, hints=['See Exercise 2.'],")
    write_atomically(tmp_path / MODULE, records)
    kept[-1].source += " Call `centre` first."
    write_source(tmp_path, LAB, kept + needy)
    before = read_folder(tmp_path, [])
    with pytest.raises(CourseError) as refusal:
        settle_dropped_exercises(course, LAB)
    assert [line.strip() for line in str(refusal.value).splitlines()] == [
        "lab_tiny has no record of centre any more. Correct these:",
        "The model answer why mentions centre.",
        "The text that starts 'As in Exercise 1.' mentions Exercise 1.",
        "Line 2 of teaching/lab_tiny.md mentions Exercises 1 to 3.",
        "The code cell that starts 'if ready(centre):' needs centre.",
        "The code cell that starts 'if ready(total):' needs moved.",
        "Line 28 of tiny_reference/lab_tiny.py lists centre in `uses`.",
        "The solution of spread calls centre. That may stay, if students can write it too.",
    ]
    assert read_folder(tmp_path, []) == before

    write_source(tmp_path, LAB, [*kept[:-1], tiny_lab()[-1]])
    write_atomically(tmp_path / MODULE, records.replace("uses=[centre], ", ""))
    write_atomically(tmp_path / NOTES, "Exercises 2 and 3 are short.\r\n")
    assert len(settle_dropped_exercises(course, LAB)) == 3
    assert settle_dropped_exercises(course, LAB) == []  # as after a release that fails later on
    assert (tmp_path / NOTES).read_bytes() == b"Exercises 1 and 2 are short.\r\n"
    handout = Assignment(course, LAB, releasing=True).released_files()[f"{LAB}.ipynb"].decode()
    for words in ["Exercise 1: `spread`", "Exercise 2: `total`", "See Exercise 1."]:
        assert words in handout
    assert "exercise 2, it is in Exercise 1.4 of a book, and Exercise 1 of lab 2" in handout


def test_prose_that_quotes_results_of_the_old_data_is_named(tmp_path):
    course, cells = make_course(tmp_path), tiny_lab()
    cells[1].source += "\nfrom lsq_kit import load\ndata = load('mine')['x']"
    cells[4].source += "\n    print(len(data) * 10, 'rows, and noise of', np.random.rand() / 1e15)"
    cells[5].source += " The spread of the 30 rows was 4.67."
    cells[-1].source += " It is about 4.7, and not 4.8."
    write_source(tmp_path, LAB, cells)
    data = tmp_path / "lsq_kit/data/mine.csv"
    write_atomically(data, "x\n1\n4\n2\n")
    write_release(Assignment(course, LAB))

    with Launcher(course, trusted=True) as launcher:
        write_atomically(data, "x\n1\n4.000000000001\n2\n")
        assert verify(Assignment(course, LAB, releasing=True), launcher) == []
        write_atomically(data, "x\n1\n9\n2\n")
        assert verify(Assignment(course, LAB, releasing=True), launcher) == [
            "The text that starts '## `total`' quotes 4.67, which the lab no longer prints.",
            "The model answer why quotes 4.7, which the lab no longer prints.",
        ]
