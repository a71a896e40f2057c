"""Work that a class has in common is done once, and nobody can tell."""

import base64
import io
import random
from dataclasses import replace

import numpy as np
import pytest
from classroom import ROOT
from PIL import Image

from lsq_grader.authoring.assignment import Assignment, notebook_bytes
from lsq_grader.cli.demo.students import solve
from lsq_grader.core.course import Course
from lsq_grader.core.submission import Submission
from lsq_grader.grading.score.scorer import Scorer
from lsq_grader.sandbox.known_figures import KnownFigure
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.sandbox.session import Session
from tools.benchmark.classes import ORDINARY, ordinary_course

COURSE = Course.open(ROOT)
SETUP = """import matplotlib.pyplot as plt, numpy as np
plt.rcParams['figure.figsize'] = 2, 1.5
year, y = np.array([2000.0, 2000.5, 2001]), np.array([0.31, 1.7, 0.9])
flat, small = 1 + 0 * y, np.array([1, 1e-9, 1e-12])
def work(): pass
"""
FIGURE = "plt.plot(year, y)\nwork()\nplt.title('y')\nplt.show()"
MARKED = "a25vd24h"  # in place of the known picture, so that a test can see when it is used
CHANGES = {
    "a value": (FIGURE, "y[1] *= 1.001"),
    "a missing value": (FIGURE, "y[0] = np.nan"),
    "a small share of a large number": (FIGURE, "year[1] += 0.02"),
    "the style": (FIGURE, "plt.rcParams['text.antialiased'] = False"),
    "a line from the student's function": (FIGURE, "def work(): plt.axhline(1)"),
    "another function of that name": (FIGURE, "plt.title = plt.xlabel"),
    "rounding errors that an axis magnifies": ("plt.plot(y, flat);", "flat[0] += 1e-9"),
    "rounding errors as colours": ("plt.scatter(y, y, c=flat);", "flat[0] += 1e-12"),
    "a tiny number on a logarithmic axis": ("plt.semilogy(y, small);", "small[1] *= 2"),
    "a number as a title": ("plt.plot(y); plt.title(y[1]);", "y[1] += 1e-9"),
    "a number as a label": ("plt.plot(y, label=y[1]); plt.legend();", "y[1] += 1e-9"),
    "numbers as ticks": ("plt.plot(y); plt.xticks([0, 1, 2], y);", "y[1] += 1e-9"),
    "a value on a bin's edge": ("plt.hist(y, bins=[0, 0.9, 2]);", "y[2] -= 1e-9"),
    "a steep line": (
        "plt.plot(y); plt.axline((0, 1.7), (1e-6, y[1]));",
        "y[1] += 1e-6",
    ),
}


@pytest.fixture(scope="module")
def launcher():
    with Launcher(COURSE, trusted=True) as launcher:
        yield launcher


def run(launcher, figure, before="", known=()):
    with Session(launcher, {}, 60) as session:
        session.begin_notebook([], [], known)
        session.run_cell(SETUP + before, 30)
        return session.run_cell(figure, 30)


def picture_after(launcher, figure, change):
    ((sketch, _),) = run(launcher, figure).drawn
    (output,) = run(launcher, figure, change, [KnownFigure(sketch, MARKED)]).outputs
    return output.data["image/png"]


@pytest.mark.parametrize("change", ["y *= 1 + np.array([1e-7, 0, -1e-7])", "y = y.tolist()"])
def test_rounding_errors_and_lists_make_the_same_figure(launcher, change):
    assert picture_after(launcher, FIGURE, change) == MARKED


@pytest.mark.parametrize(("figure", "change"), CHANGES.values(), ids=CHANGES)
def test_any_other_figure_is_drawn(launcher, figure, change):
    assert picture_after(launcher, figure, change).startswith("iVBOR")


def test_a_figure_that_holds_the_notebooks_code_is_always_drawn(launcher):
    figure = "plt.gca().xaxis.set_major_formatter(label)"
    cell = run(launcher, figure, "def label(x, _): return 'a'")
    assert cell.outputs and not cell.drawn


def test_a_process_cannot_claim_a_picture_that_it_has_not_made(launcher):
    ((sketch, _),) = run(launcher, FIGURE).drawn
    claim = f"import sys; sys.stdout._recognise = lambda _: {sketch.structure!r}"
    known = [KnownFigure(sketch, MARKED)]
    assert not run(launcher, "plt.plot([1]);", claim, known).outputs


def pixels(output):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(output.data["image/png"]))), int)


def with_and_without_reuse(scorer, submissions):
    """Check that each student gets the same either way. Return how many pictures were reused."""
    (master,) = scorer.assignment.masters

    def score(submission):
        return scorer.score(master, scorer.repairer.repair(submission)[master.name])

    reusing, reused = list(map(score, submissions)), 0
    shared = scorer.baselines[master.name]
    for first, submission in zip(reusing, submissions, strict=True):
        scorer.baselines[master.name] = replace(
            shared, known_figures=(), solved_outputs={}, stand_in_results={}
        )
        second = score(submission)
        assert first.result == second.result
        for one, other in zip(first.cells.values(), second.cells.values(), strict=True):
            for shown, drawn in zip(one.outputs, other.outputs, strict=True):
                if "image/png" in shown.get("data", {}):
                    assert np.abs(pixels(shown) - pixels(drawn)).max() <= 1
                    reused += not one.drawn
                else:
                    assert shown == drawn
    scorer.baselines[master.name] = shared
    return reused


def test_a_lab_gives_the_same_points_text_and_pictures_with_nothing_reused(launcher):
    scorer = Scorer(Assignment(COURSE, COURSE.find_lab("lab01")), launcher)
    (master,) = scorer.assignment.masters
    submissions = []
    for chance in map(random.Random, range(3)):
        answers = {each.name: chance.choice(each.alternatives) for each in master.exercises}
        wrong = chance.choice(master.exercises)
        answers[wrong.name] = chance.choice(wrong.mistakes).function
        submissions.append(Submission({"lab.ipynb": notebook_bytes(solve(master, answers))}))
    # Their later answers call the wrong one, so our solution stands in for it.
    for mistake in master.exercises[0].mistakes[:2]:
        answers = {each.name: each.solution for each in master.exercises}
        answers["residuals"] = mistake.function
        submissions.append(Submission({"lab.ipynb": notebook_bytes(solve(master, answers))}))
    assert with_and_without_reuse(scorer, submissions) >= 6


def test_an_ordinary_assignment_gives_the_same_with_nothing_reused(tmp_path):
    course = ordinary_course(tmp_path, 0)
    with Launcher(course, trusted=True) as launcher:
        scorer = Scorer(Assignment(course, ORDINARY), launcher)
        right = notebook_bytes(scorer.assignment.masters[0].solved)
        wrong = right.replace(b"return X @ theta", b"return X @ theta / 2")
        submissions = [Submission({f"{ORDINARY}.ipynb": each}) for each in (right, wrong)]
        assert with_and_without_reuse(scorer, submissions) == 4
