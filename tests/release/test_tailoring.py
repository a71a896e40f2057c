"""A course of some of the units, and an assignment that is deleted."""

import json
import posixpath
import re
import shutil

import pytest
from classroom import LAB, ORDINARY, grade, make_course, mark, solved, submit
from typer.testing import CliRunner

from lsq_grader.authoring.assignment import Assignment, read_folder
from lsq_grader.authoring.loading import load_exercises
from lsq_grader.cli import app
from lsq_grader.core.course import Course
from lsq_grader.gradebook.standings import standings
from lsq_grader.release.handout import leftover_handouts, write_release
from lsq_grader.release.materials import read_chosen_units, shipped_files
from lsq_grader.release.new_course import start_term
from lsq_grader.release.tailoring import SYLLABUS, assignments_left_out, syllabus_units, tailor
from lsq_grader.release.updating import update_course

SHIPPED = shipped_files()


def prose(name, content):
    if name.endswith(".md"):
        return content.decode()
    cells = json.loads(content)["cells"] if name.endswith(".ipynb") else []
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


@pytest.mark.parametrize("units", [[1, 2, 4, 5, 6], [2, 3], [8, 10]], ids=str)
def test_no_link_is_dead_and_no_table_has_another_unit(units):
    lecture = next(name for name in SHIPPED if f"lectures/{units[0]:02}_" in name)
    notebook = json.loads(SHIPPED[lecture])
    links = "[first](01_simple_regression.ipynb#top), [plan](../syllabus.ipynb)"
    notebook["cells"].append({"cell_type": "markdown", "metadata": {}, "source": links})
    files = tailor(SHIPPED | {lecture: json.dumps(notebook).encode()}, units)

    assert "[plan](" in prose(lecture, files[lecture])
    for name, content in files.items():
        for link in re.findall(r"\]\(([\w./]+\.(?:ipynb|md))[#)]", prose(name, content)):
            assert posixpath.normpath(f"{posixpath.dirname(name)}/{link}") in files, name
    assert list(syllabus_units(files)) == units
    for folder in ("course/lectures/", "teaching/", "source/lab", "lsq_reference/exercises/lab"):
        assert {int(n) for n in re.findall(rf"{folder}(\d\d)", " ".join(files))} == set(units)
    syllabus = prose(SYLLABUS, files[SYLLABUS])
    for lab in ("derivations", "quiz", "project"):
        is_there = lab not in assignments_left_out(SHIPPED, units)
        parts = [f"source/{lab}/{lab}.ipynb", f"teaching/{lab}.md"]
        assert [
            lab in re.findall(r"\w+", syllabus.lower()),
            *(each in files for each in parts),
        ] == [is_there] * 3


@pytest.mark.parametrize(
    ("units", "kept", "gone"),
    [
        ([1, 2, 4], ["R^2", "ridge", "theta^*"], ["lasso", r"\eta", "kappa", "cook", "weighted"]),
        ([1, 2, 9], ["theta^*", "cook"], ["ridge", "penalt", "huber"]),
        ([5], ["lasso", "## other symbols"], ["R^2", "ridge(", "pseudo-inverse"]),
    ],
    ids=str,
)
def test_the_notation_page_has_just_what_the_chosen_units_use(units, kept, gone):
    name = "course/notation.ipynb"
    cells = json.loads(tailor(SHIPPED, units)[name])["cells"]
    page = "\n".join("".join(cell["source"]) for cell in cells).lower()
    assert {int(number) for number in re.findall(r"\b(0\d|10)\b", page)} == set(units)
    assert [words for words in kept + gone if words.lower() in page] == kept


def test_a_small_course_keeps_its_units_through_an_update_and_a_new_term(tmp_path):
    done = CliRunner().invoke(app, ["init", str(tmp_path / "small"), "--units", "4"])
    said = done.output
    assert done.exit_code == 1
    assert "Unit 04 builds on unit 02." in said and "project: it needs unit 01, unit 02." in said
    course = Course.open(tmp_path / "small")
    assert course.labs() == ["derivations", "lab04_ridge", "quiz"]
    for lab in ("derivations", "quiz"):
        lectures = {each.revisit[:10] for each in load_exercises(course, lab)}
        assert lectures == {"Lecture 04"}
    assert "lasso" not in (course.release("derivations") / "derivations.ipynb").read_text().lower()

    later = SHIPPED | {"teaching/04_ridge.md": b"Better.", "teaching/05_lasso.md": b"Better."}
    update = update_course(course, later)
    assert (update.taken, update.left_alone) == (["teaching/04_ridge.md"], {})
    assert start_term(tmp_path / "next", course).not_released == []
    assert Course.open(tmp_path / "next").labs() == course.labs()
    assert read_chosen_units(tmp_path / "next") == [4]


def test_deleting_an_assignment_removes_its_handout_and_nobodys_work(tmp_path, monkeypatch):
    course = make_course(tmp_path)
    for lab in course.labs():
        write_release(Assignment(course, lab))
    submit(course, "s1", solved(course, ORDINARY), ORDINARY)
    grade(course, ORDINARY)
    mark(course, "s1", "explain", 1, lab=ORDINARY)
    work = read_folder(tmp_path / "submitted", [])
    (tmp_path / "handouts" / "slides.zip").write_bytes(b"mine")
    shutil.move(course.source(ORDINARY), tmp_path / "kept")

    monkeypatch.chdir(tmp_path)
    assert "Removed handouts/ordinary.zip" in CliRunner().invoke(app, ["release"]).output
    assert {path.name for path in tmp_path.glob("handouts/*")} == {f"{LAB}.zip", "slides.zip"}
    assert not course.release(ORDINARY).exists()
    shutil.move(tmp_path / "kept", course.source(ORDINARY))
    assert standings(course, ORDINARY)["s1"].score == 6
    assert read_folder(tmp_path / "submitted", []) == work

    (course.release(LAB) / f"{LAB}.ipynb").write_text(json.dumps(solved(course)))
    shutil.rmtree(course.source(LAB))
    assert leftover_handouts(course) == [course.handout(LAB)]
