"""The autograder's zip, laid out as Gradescope's specification says, under a temporary root."""

import json
import shutil
import subprocess
import tempfile
import zipfile
from pathlib import Path

import pytest
import systems
from classroom import LAB, ORDINARY, SECRETS, make_course, make_environment, released, run, solved
from nbformat.v4 import new_code_cell

from lsq_grader.core.errors import CourseError
from lsq_grader.grading import grade_submission
from lsq_grader.transfer.gradescope.archive import write_autograder
from lsq_grader.transfer.gradescope.results import NEEDS_A_PERSON, as_gradescope

pytestmark = pytest.mark.skipif(not shutil.which("timeout"), reason="it needs GNU's tools")
MEDIAN = "def centre(x):\n    return x - np.median(x)"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = make_course(tmp_path_factory.mktemp("course"), "c.Grader.allow_unconfined = True")
    printed = run(course.root, "lsq", "release", "lab_t", "--gradescope")
    assert "Autograder points: 6" in printed and "why, out of 2" in printed
    return course


@pytest.fixture(scope="module")
def autograder(course):
    """All that setup.sh does, apart from downloading Python and the libraries."""
    with tempfile.TemporaryDirectory() as root:
        Path(root).chmod(0o755)
        source = Path(root, "autograder", "source")
        with zipfile.ZipFile(course.root / "gradescope" / f"{LAB}-autograder.zip") as archive:
            archive.extractall(source)
            for script in ("setup.sh", "run_autograder"):
                (source / script).chmod(archive.getinfo(script).external_attr >> 16)
        shutil.copy(source / "run_autograder", source.parent)
        packages = make_environment(Path(root, "opt", "lsq", "environment"))
        shutil.copytree(source / "packages", packages, dirs_exist_ok=True)
        (source.parent / "submission_metadata.json").write_text("{}")
        yield source.parent


def results_for(autograder, work, *steps):
    for folder in ("submission", "results"):
        shutil.rmtree(autograder / folder, ignore_errors=True)
        (autograder / folder).mkdir()
    (autograder / "submission" / "mine.ipynb").write_text(json.dumps(work))
    script = str(autograder / "run_autograder")
    command = systems.python_that(*steps, then=f"os.execv({script!r}, [{script!r}])")
    home = autograder / "home"
    subprocess.run(command, check=True, env={"PATH": "/usr/bin:/bin", "HOME": str(home)})
    return json.loads((autograder / "results" / "results.json").read_text())


def shown_before_publishing(results):
    return [results["output"], *(t for t in results["tests"] if t["visibility"] == "visible")]


def test_scores_and_diagnoses_are_those_of_lsq_grade(course, autograder):
    results = results_for(autograder, solved(course, centre=MEDIAN))
    assert results == as_gradescope(grade_submission(course.root, LAB, autograder / "submission"))
    assert results["score"] == 5
    points = [(test["score"], test["max_score"]) for test in results["tests"]]
    assert points == [(1, 2), (3, 3), (1, 1)]
    assert "That takes away the median." in results["tests"][0]["output"]
    (shown,) = shown_before_publishing(results)
    assert "mine.ipynb was graded as" in shown and "median" not in shown
    assert not [secret for secret in SECRETS if secret in json.dumps(results)]


@pytest.mark.skipif(not systems.can_be_other_users(), reason="it needs root")
def test_without_landlock_students_code_cannot_read_the_solutions(course, autograder):
    secrets = [
        autograder / "source" / "course" / "tiny_reference" / f"{LAB}.py",
        autograder / "source" / "course" / "source" / LAB / f"{LAB}.ipynb",
        autograder / "submission_metadata.json",
    ]
    assert all(path.is_file() for path in secrets)
    notebook = solved(course, total="def total(x):\n    return x.sum() * (refused == 3)")
    attempts = (
        f"refused = 0\nfor path in {list(map(str, secrets))}:\n"
        "    try: open(path)\n    except PermissionError: refused += 1"
    )
    notebook.cells.insert(2, new_code_cell(attempts))
    results = results_for(autograder, notebook, "install_for_everybody(True)", "remove_landlock()")
    assert results["score"] == 6, results


def test_points_that_a_person_has_to_decide_are_no_zero(course, autograder):
    notebook = solved(
        course,
        spread="def spread(x):\n    np.ones(60_000_000)\n    return centre(x) @ centre(x)",
        total="def total(x):\n    import absent\n    return absent.sum(x)",
    )
    staff, centre, *left = results_for(autograder, notebook)["tests"]
    assert (staff["name"], staff["visibility"]) == (NEEDS_A_PERSON, "hidden")
    assert "250 MB" in staff["output"] and "not installed" in staff["output"]
    assert centre["score"] == 2
    assert len(left) == 2 and all("score" not in test for test in left)


def test_a_file_that_is_no_notebook_is_said_to_be_ungraded(course, tmp_path):
    (tmp_path / "<b>.pdf").write_bytes(b"%PDF-1.4")
    results = as_gradescope(grade_submission(course.root, LAB, tmp_path))
    assert "NOT been graded" in results["output"] and "<b>.pdf is a PDF" in results["output"]
    assert results["output_format"] == "text"
    assert [test["visibility"] for test in results["tests"]] == ["hidden"]


def test_the_untouched_handout_is_said_to_have_no_answers(course, tmp_path):
    def output(work):
        (tmp_path / f"{LAB}.ipynb").write_text(json.dumps(work))
        return as_gradescope(grade_submission(course.root, LAB, tmp_path))["output"]

    assert "has no answers" in output(released(course))
    assert "has no answers" not in output(solved(course))


def test_a_run_that_is_cut_off_leaves_results(course, autograder):
    seconds = autograder / "source" / "seconds"
    assert int(allowed := seconds.read_text()) < 600
    seconds.write_text("0.05")
    try:
        results = results_for(autograder, solved(course))
    finally:
        seconds.write_text(allowed)
    assert "NOT been graded" in results["output"]
    assert [test["name"] for test in results["tests"]] == [NEEDS_A_PERSON]


def test_an_assignment_that_would_fail_there_is_refused(tmp_path):
    (tmp_path / "only-here").touch()
    setting = "if __import__('os').path.exists('only-here'): c.ClearSolutions.text_stub = 'Here.'"
    with pytest.raises(CourseError, match="which Gradescope would lack"):
        write_autograder(make_course(tmp_path, setting), ORDINARY)
