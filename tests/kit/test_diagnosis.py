"""What `check` says about wrong answers to the course's own exercises, and what they earn."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

from lsq_grader.authoring.function_source import cell_source
from lsq_grader.authoring.loading import load_exercises
from lsq_grader.core.course import Course
from lsq_grader.grading.score.points import score_outcomes
from lsq_kit import check, ready, selfcheck
from lsq_kit.calling import Outcome, call
from lsq_kit.diagnosis.slips import Slip
from lsq_kit.selfcheck import CheckFailed
from tools.diagnoses import read_answers, run_cell

ROOT = Path(__file__).parents[2]
ANSWERS = read_answers(Path(__file__).with_name("answers.txt"))
COURSE = Course.open(ROOT)
LABS = {answer.lab: COURSE.find_lab(answer.lab) for answer in ANSWERS}
RECORDS = {prefix: load_exercises(COURSE, lab) for prefix, lab in LABS.items()}


@pytest.fixture
def typed_in(monkeypatch):
    def typed_in(lab, source):
        monkeypatch.chdir(ROOT / "release" / LABS[lab])
        notebook = {"np": np, "__name__": "notebook", "food": np.arange(235.0), "N": 6000}
        names = [each.name for each in RECORDS[lab]]
        for each in RECORDS[lab]:
            run_cell(cell_source(each.solution, available=names), notebook)
        run_cell(source, notebook)
        return notebook

    return typed_in


def failure_of(function):
    with pytest.raises(CheckFailed) as failure:
        check(function)
    return failure.value


def record(lab, name):
    return next(each for each in RECORDS[lab] if each.name == name)


@pytest.mark.parametrize("answer", ANSWERS, ids=lambda each: f"{each.exercise}: {each.cause}")
def test_a_wrong_answer_gets_its_diagnosis_and_its_share(typed_in, answer):
    slips, _, share = answer.cause.partition(", earns ")
    function = typed_in(answer.lab, answer.source)[answer.exercise]
    findings = failure_of(function).findings
    assert (" and ".join(each.slip.name for each in findings) or "nothing") == slips
    marked = [line.strip() for line in answer.source.splitlines() if line.endswith("# here")]
    assert [line for each in findings for line in each.lines] == marked
    if share:
        exercise = record(answer.lab, answer.exercise)
        outcomes = [call(function, each.inputs) for each in exercise.examples]
        assert score_outcomes(exercise, outcomes).points == float(share) * exercise.points


def test_a_known_mistakes_public_results_do_not_earn_its_share():
    exercise = record("lab06", "gradient_descent")
    for mistake in exercise.checks.mistakes:
        copied = mistake.outcomes + [Outcome(error="KeyError")] * len(exercise.hidden)
        assert score_outcomes(exercise, copied).points == 0


def test_a_slip_in_one_of_two_results_is_named():
    checks = record("lab01", "fit_power_law").checks
    outcomes = [Outcome((c**2, k)) for c, k in (each.expected for each in checks.examples)]
    (finding,) = checks.recognise(outcomes)
    assert finding.message == f"Only one of the two results is wrong. {Slip.SQUARED.value}"


def test_the_search_leaves_the_notebook_alone(typed_in, capsys):
    source = """
log, rng = [], np.random.default_rng(0)
def sum_of_squares(x, y, theta0, theta1):
    log.append(rng.random() + np.random.rand())
    print("called")
    return np.sum((y - theta0 - theta1 * y) ** 2)
"""
    notebook = typed_in("lab01", source)
    names, tracer = dict(notebook), sys.gettrace()
    calls = len(record("lab01", "sum_of_squares").public)
    np.random.seed(1)
    assert failure_of(notebook["sum_of_squares"]).findings[0].slip is Slip.VARIABLE
    assert len(notebook["log"]) == capsys.readouterr().out.count("called") == calls
    assert notebook["rng"].random() == np.random.default_rng(0).random(calls + 1)[-1]
    assert np.random.rand() == np.random.RandomState(1).rand(calls + 1)[-1]
    assert notebook.keys() == names.keys() and all(notebook[key] is names[key] for key in names)
    assert sys.gettrace() is tracer


def test_code_that_writes_a_file_is_not_searched(typed_in, tmp_path):
    log = tmp_path / "log"
    source = f"""
def sum_of_squares(x, y, theta0, theta1):
    with open({str(log)!r}, "a") as file:
        file.write("x")
    return np.sum((y - theta0 - theta1 * y) ** 2)
"""
    assert failure_of(typed_in("lab01", source)["sum_of_squares"]).findings[0].slip is Slip.UNUSED
    assert len(log.read_text()) == len(record("lab01", "sum_of_squares").public)


@pytest.mark.parametrize(
    "body", ["pass", "try:\n            y = y + 1\n        except:\n            pass"]
)
def test_an_endless_loop_is_stopped(typed_in, monkeypatch, body):
    monkeypatch.setattr(selfcheck, "SECONDS", 0.05)
    function = typed_in("lab01", f"def fit_line(x, y):\n    while True:\n        {body}")[
        "fit_line"
    ]
    failure = failure_of(function)
    assert "still running after 0.05 seconds" in str(failure)
    assert failure.findings[0].slip is Slip.ENDLESS
    assert not ready(function)


def test_a_figure_waits_until_the_answer_passes(typed_in):
    notebook = typed_in("lab01", "right = residuals\ndef residuals(x, y, a, b):\n    return y")
    failure_of(notebook["sum_of_squares"])
    assert not ready(notebook["residuals"]) and not ready(notebook["sum_of_squares"])
    notebook["residuals"] = notebook["right"]
    assert ready(notebook["residuals"], notebook["sum_of_squares"])


@pytest.mark.parametrize("form", ["({})", "{})", " {}. "])
def test_the_quiz_accepts_a_letter_as_it_prints_it(form, monkeypatch, capsys):
    monkeypatch.chdir(ROOT / "release" / "quiz")
    question = next(each for each in load_exercises(COURSE, "quiz") if each.choices)
    notebook = {}
    answer = form.format(question.examples[0].expected.upper())
    run_cell(f"def {question.name}():\n    return {answer!r}", notebook)
    check(notebook[question.name])
    assert capsys.readouterr().out.startswith("✓")
    assert score_outcomes(question, [Outcome(answer)]).has_full_marks
    assert score_outcomes(question, [Outcome("(a) (b) (c) (d)")]).points == 0


@pytest.mark.parametrize("path", sorted(ROOT.glob("release/*/*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_without_its_folder_says_what_to_do(path, monkeypatch):
    cells = json.loads(path.read_bytes())["cells"]
    first = next("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    monkeypatch.setitem(sys.modules, "lsq_kit", None)
    with pytest.raises(SystemExit, match=f"in its own folder.*{path.stem}.zip"):
        exec(first, {})
