"""The wheel, installed away from the checkout, runs the demo on the real lab 01."""

import csv
import json
import os
import subprocess
import sys
import zipfile

import nbformat
import pytest
from classroom import ROOT, make_environment, run, submit
from nbformat.v4 import new_code_cell
from rich.console import Console

from lsq_grader.authoring.assignment import Assignment
from lsq_grader.cli.demo.students import solve
from lsq_grader.cli.demo.week import MARKER, run_demo
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.gradebook.standings import standings

LAB = "lab01_simple_regression"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    packages = make_environment(folder / "environment")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    (wheel,) = folder.glob("*.whl")
    python = folder / "environment" / "bin" / "python"
    subprocess.run([python, "-m", "pip", "install", "-qI", "--no-deps", wheel], check=True)
    printed = run(folder, python.with_name("lsq"), "demo")
    return Course.open(folder / "lsq-demo"), printed, python.with_name("lsq"), packages


def test_the_demo_goes_from_a_download_to_the_files_to_upload(demo):
    course, printed, _, _ = demo
    exercises = Assignment(course, LAB).exercises
    full = sum(each.points for each in exercises)
    by_kind = {s.name.partition("-")[2]: s for s in standings(course, LAB).values()}
    points = {kind: each.result.points for kind, each in by_kind.items() if each.result}
    for kind in [
        "right",
        "other-methods",
        "renamed",
        "metadata-lost",
        "checks-deleted",
        "from-Colab",
    ]:
        assert points[kind] == full, kind
    assert points["blank"] == 0 < points["partly-done"] < points["with-mistakes"] < full
    assert (
        points["endless-loop"]
        == points["crash"]
        == points["constant-answer"]
        == full - exercises[-1].points
    )
    assert [by_kind[kind].status for kind in ["cut-short", "a-PDF", "absent"]] == [
        "needs attention",
        "needs attention",
        "missing",
    ]
    for expected in ["Repaired (3)", "Needs attention (2)", str(course.report(LAB))]:
        assert expected in printed

    assert printed.splitlines()[-1].endswith("lsq mark lab01")

    with (course.root / "upload" / "grades.csv").open() as file:
        exported = [row for row in csv.DictReader(file) if row["ID"]]
    with zipfile.ZipFile(course.root / "upload" / "feedback.zip") as archive:
        notebooks = [archive.read(name).decode() for name in archive.namelist()]
    assert len(exported) == len(notebooks) == 12
    for text in notebooks:
        nbformat.validate(json.loads(text))
        assert "marking scheme" not in text.lower()


def test_feedback_holds_the_students_figures(demo):
    course = demo[0]
    page = (course.feedback(LAB, "1002") / f"{LAB}.html").read_text()
    source = (course.source(LAB) / f"{LAB}.ipynb").read_text()
    assert page.count('<img src="data:image/png;base64,iVBOR') == source.count("show(") > 2


def test_the_installed_solutions_cannot_be_read(demo):
    course, _, lsq, packages = demo
    notebook = solve(Assignment(course, LAB).masters[0])
    secrets = [
        packages / "lsq_reference" / "simple_regression.py",
        packages / "lsq_reference" / "exercises" / f"{LAB}.py",
        packages / "lsq_grader" / "template" / "source" / LAB / f"{LAB}.ipynb",
    ]
    assert all(path.is_file() for path in secrets)
    notebook.cells += [new_code_cell(f"print(open({str(path)!r}).read())") for path in secrets]
    submit(course, "curious", notebook, LAB)
    assert "Run this time: 1." in run(course.root, lsq, "grade", "lab01", status=1)
    page = (course.feedback(LAB, "curious") / f"{LAB}.html").read_text()
    assert page.count("PermissionError") == len(secrets)


def test_every_copy_carries_the_licences(demo):
    course, _, _, packages = demo
    licence = (ROOT / "LICENSE.md").read_bytes()
    (record,) = packages.glob("lsq_course-*.dist-info")
    assert "License-Expression: BSD-3-Clause AND CC-BY-4.0" in (record / "METADATA").read_text()
    assert (record / "licenses" / "LICENSE.md").read_bytes() == licence
    assert (course.root / "LICENSE.md").read_bytes() == licence
    with zipfile.ZipFile(course.handout(LAB)) as handout:
        assert handout.read(f"{LAB}/lsq_kit/LICENSE.md") == licence
        given = handout.read(f"{LAB}/lsq_kit/data/concrete.md").decode()
    held_out = (course.root / "lsq_reference/exercises/data/concrete_held_out.md").read_text()
    for note in (given, held_out):
        assert "copyright notice for Prof. I-Cheng Yeh" in note and "1797-1808" in note


def test_the_demo_never_replaces_a_folder_that_somebody_worked_in(tmp_path):
    (tmp_path / MARKER).touch()
    os.utime(tmp_path / MARKER, (0, 0))
    (tmp_path / "mine.txt").write_text("work")
    with pytest.raises(CourseError, match="not empty"):
        run_demo(tmp_path, 1, Console(quiet=True))
    assert (tmp_path / "mine.txt").read_text() == "work"
