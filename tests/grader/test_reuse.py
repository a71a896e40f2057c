"""A figure that the solved notebook has drawn is not drawn again, and nobody can tell."""

import base64
import io
import random

import numpy as np
import pytest
from classroom import ROOT
from PIL import Image

from lsq_grader.authoring.assignment import Assignment, notebook_bytes
from lsq_grader.course import Course
from lsq_grader.demo.students import solve
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.sandbox.session import Session
from lsq_grader.score.scorer import Scorer
from lsq_grader.submissions.folder import Submission

COURSE = Course.open(ROOT)
SETUP = "import matplotlib.pyplot as plt, numpy as np\n"
SETUP += "y = np.array([0.31, 1.7, 0.9])\nflat = 1 + 0 * y"
FIGURE = "plt.figure(figsize=(2, 1)); plt.plot(y); plt.scatter(y, y, c=flat); plt.title('y')"
CHANGES = {
    "a value": "y[1] *= 1.001",
    "a missing value": "y[0] = np.nan",
    "colours of rounding errors": "flat[0] += 1e-12",
    "the style": "plt.rcParams['text.antialiased'] = False",
    "a line from other code": "title = plt.title; plt.title = lambda y: [title(y), plt.axhline(1)]",
}


@pytest.fixture(scope="module")
def launcher():
    with Launcher(COURSE, trusted=True) as launcher:
        yield launcher


def run(launcher, before, known, figure=FIGURE):
    with Session(launcher, {}, 60) as session:
        session.begin_notebook([], [], known)
        return session.run_cell(f"{SETUP}\n{before}\n{figure};", 30)


@pytest.fixture(scope="module")
def known(launcher):
    """Marked, so that a test can see when it is used."""
    return dict.fromkeys(run(launcher, "", {}).figures, "a25vd24h")


def test_rounding_errors_make_the_same_figure(launcher, known):
    (output,) = run(launcher, "y *= 1 + 4e-16", known).outputs
    assert output.data["image/png"] == "a25vd24h"


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_any_other_figure_is_drawn(launcher, known, change):
    (output,) = run(launcher, change, known).outputs
    assert output.data["image/png"].startswith("iVBOR")


def test_a_figure_that_holds_the_notebooks_code_is_always_drawn(launcher):
    label = "def label(x, _): return 'a'"
    drawn = run(launcher, label, {}, f"{FIGURE}; plt.gca().xaxis.set_major_formatter(label)")
    assert drawn.outputs and not drawn.figures


def pixels(output):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(output.data["image/png"]))), int)


def test_a_class_gets_the_same_points_text_and_pictures_with_nothing_reused(launcher):
    scorer = Scorer(Assignment(COURSE, COURSE.find_lab("lab01")), launcher)
    (master,) = scorer.assignment.masters
    notebooks = []
    for chance in map(random.Random, range(3)):
        answers = {each.name: chance.choice(each.alternatives) for each in master.exercises}
        wrong = chance.choice(master.exercises)
        answers[wrong.name] = chance.choice(wrong.mistakes).function
        notebooks.append(Submission({"lab.ipynb": notebook_bytes(solve(master, answers))}))

    def score_all():
        return [scorer.score(master, scorer.repairer.repair(n)[master.name]) for n in notebooks]

    reusing = score_all()
    for cell in scorer.solved[master.name].cells.values():
        cell.figures.clear()
    afresh = score_all()
    reused = 0
    for first, second in zip(reusing, afresh, strict=True):
        assert first.result == second.result
        for one, other in zip(first.cells.values(), second.cells.values(), strict=True):
            for shown, drawn in zip(one.outputs, other.outputs, strict=True):
                if "data" in shown:
                    assert np.abs(pixels(shown) - pixels(drawn)).max() <= 1
                    reused += not one.figures
                else:
                    assert shown == drawn
    assert reused >= 6
