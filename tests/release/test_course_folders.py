"""A new term, and taking a later version's files."""

import json

import nbformat
import pytest
from classroom import (
    LAB,
    ORDINARY,
    RECORDS,
    configure,
    make_course,
    solved,
    submit,
    tiny_lab,
    write_source,
)
from nbformat.v4 import new_output

from lsq_grader.authoring.assignment import Assignment, read_folder
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.release.handout import drift, write_release
from lsq_grader.release.materials import (
    GIVEN,
    course_files,
    fingerprints,
    read_given,
    write_files,
    write_given,
)
from lsq_grader.release.new_course import start_term
from lsq_grader.release.updating import update_course

NOTEBOOK, RECORD = f"source/{LAB}/{LAB}.ipynb", f"tiny_reference/{LAB}.py"
HELPER, NOTES = "tiny_reference/_helpers.py", "teaching/notes.md"
OTHER_RECORD = "tiny_reference/other.py"
WITH_HELPER = "from tiny_reference.sums import add\n" + RECORDS.replace("x.sum()", "add(x)")
SUMS = b"from tiny_reference._helpers import flat\ndef add(x):\n    return flat(x).sum()\n"


def test_a_new_term_has_the_edited_course_and_nothing_about_students(tmp_path):
    settings = """
c.Limits.figures = 7  # raised for Simulated-01
c.Deadlines.percent_per_day = 5
c.Term.weights = {"lab": 1}
c.Deadlines.extensions = {"lab": {"Simulated-01": "2027-01-25 17:00"}}
c.CourseDirectory.ignore.append("*.log")
c.SomethingNew.pairs = ["Simulated-01"]"""
    last = make_course(tmp_path / "last", settings)
    student = solved(last, ORDINARY, mean="mean = 4  # Simulated-01")
    submit(last, "Simulated-01", student, ORDINARY)
    mine = {NOTES: b"My notes.", "lsq_kit/data/mine.csv": b"x\n1\n", f"source/{LAB}/my.log": b"1"}
    theirs = dict.fromkeys(["grades.csv", "a-later-kind/one", ".hidden"], b"Simulated-01")
    theirs[f"source/{ORDINARY}/handed-in.ipynb"] = json.dumps(student).encode()
    write_files(last.root, mine | theirs)
    (last.root / "teaching" / "work").symlink_to(last.root / "submitted")

    term = start_term(tmp_path / "new", last)
    new = Course.open(tmp_path / "new")
    files = read_folder(new.root, [])
    assert not [name for name in files if b"Simulated-01" in files[name] + name.encode()]
    assert mine.items() <= files.items() and new.handout(LAB).is_file()
    assert (new.limits.figures, new.config.Deadlines.percent_per_day) == (7, 5)
    assert not (new.release(LAB) / "my.log").exists()
    assert term.settings_left == ["c.Deadlines.extensions", "c.SomethingNew.pairs"]
    assert {"a-later-kind", "submitted"} < set(term.files_left)


@pytest.fixture
def course(tmp_path):
    """As it was given: two labs that share a helper."""
    course = make_course(tmp_path)
    write_source(tmp_path, "other", tiny_lab())
    (course.source(ORDINARY) / f"{ORDINARY}.ipynb").unlink()
    own_sums = {f"tiny_reference/{name}.py": SUMS for name in ("sums", "more_sums")}
    write_files(
        tmp_path,
        own_sums
        | {
            RECORD: WITH_HELPER.encode(),
            OTHER_RECORD: WITH_HELPER.replace(".sums", ".more_sums").encode(),
            HELPER: b"def flat(x):\n    return x.ravel()\n",
            NOTES: b"Notes.\n",
        },
    )
    write_given(tmp_path, fingerprints(course_files(course)))
    return course


def later_version(course):
    files = course_files(course)
    files[NOTEBOOK] = files[NOTEBOOK].replace(b"Add everything up", b"Add them all")
    for name in (RECORD, OTHER_RECORD):
        files[name] = files[name].replace(b"Subtract.", b"Take away.")
    return files | {NOTES: b"Better notes.\n", "teaching/new.md": b"New."}


def edit(course, name, old, new):
    path = course.root / name
    path.write_bytes(path.read_bytes().replace(old, new))


def test_files_that_were_only_run_saved_or_released_are_updated(course):
    later = later_version(course)
    write_release(Assignment(course, LAB))
    notebook = nbformat.read(course.root / NOTEBOOK, 4)
    notebook.cells[2].update(outputs=[new_output("stream", text="ran")], execution_count=1)
    notebook.cells[0].metadata.update(tags=[], editable=True, slideshow={"slide_type": ""})
    nbformat.write(notebook, course.root / NOTEBOOK)
    edit(course, NOTES, b"\n", b"\r\n")

    update = update_course(course, later)
    assert set(update.taken) == {NOTEBOOK, RECORD, OTHER_RECORD, NOTES, "teaching/new.md"}
    assert (update.left_alone, update.changed_labs) == ({}, [LAB, "other"])
    assert "Take away." in (course.release(LAB) / f"{LAB}.ipynb").read_text()
    assert drift(Assignment(course, LAB)) == []
    assert update_course(course, later).taken == []


def test_an_edit_holds_back_its_whole_lab_until_it_is_undone(course):
    later = later_version(course)
    edit(course, NOTEBOOK, b"A tiny lab", b"My lab")
    (course.root / NOTES).unlink()
    update = update_course(course, later)
    assert set(update.left_alone) == {NOTEBOOK, RECORD, NOTES}
    assert update.taken == ["teaching/new.md", OTHER_RECORD]
    assert b"My lab" in (course.root / NOTEBOOK).read_bytes()
    edit(course, NOTEBOOK, b"My lab", b"A tiny lab")
    assert update_course(course, later).taken == [NOTEBOOK, RECORD]


def test_a_shared_helper_does_not_change_under_a_lab_that_is_held_back(course):
    later = later_version(course) | {HELPER: b"def flat(x):\n    return x.flatten()\n"}
    edit(course, NOTEBOOK, b"A tiny lab", b"My lab")
    update = update_course(course, later)
    assert set(update.left_alone) == {NOTEBOOK, RECORD, HELPER, OTHER_RECORD}
    assert update.changed_labs == []


def test_a_lab_with_submissions_stays_as_it_is(course):
    later = later_version(course)
    submit(course, "s1", solved(course))
    update = update_course(course, later)
    assert set(update.left_alone) == {NOTEBOOK, RECORD}
    assert "has submissions" in update.left_alone[RECORD]
    assert update.changed_labs == ["other"]


def test_an_update_that_was_killed_is_finished_by_the_next(course):
    later = later_version(course)
    write_release(Assignment(course, LAB))
    write_files(course.root, later)
    assert update_course(course, later).changed_labs == [LAB, "other"]
    assert "Take away." in (course.release(LAB) / f"{LAB}.ipynb").read_text()


def test_a_folder_without_a_record_is_taken_for_one_of_the_first_version(course):
    later = course_files(course)
    (course.root / GIVEN).unlink()
    assert "lsq_reference/quiz.py" in read_given(course.root)
    with pytest.raises(CourseError, match="was not made by `lsq init`"):
        update_course(configure(course.root, "c.Grader.exercises = 'mine'"), later)


def test_fingerprints_are_those_that_folders_have_stored():
    cell = {"cell_type": "code", "source": ["a\n", "b"], "metadata": {"tags": ["slider"]}}
    files = {"a.ipynb": json.dumps({"cells": [cell]}).encode(), "a.md": b"text\r\n"}
    assert list(fingerprints(files).values()) == [
        "1c5164108a77ba5db46161e7168fc4d1",
        "b74032b9aaf3ad310e92d5153216d87b",
    ]
    cell["metadata"]["notes"] = "What I say here."
    noted = {"a.ipynb": json.dumps({"cells": [cell]}).encode()}
    assert fingerprints(noted)["a.ipynb"] != fingerprints(files)["a.ipynb"]
