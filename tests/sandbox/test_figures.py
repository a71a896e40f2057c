"""Feedback's quicker way to draw a figure shows all that Jupyter's way does."""

import base64
import io

import matplotlib.pyplot as plt
import numpy as np
import pytest
from classroom import make_course
from matplotlib.figure import Figure
from PIL import Image

from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.sandbox.session import Session
from lsq_grader.sandbox.worker.figures import cropped_png

DRAWINGS = {
    "a plain plot": lambda axes: None,
    "in a corner": lambda axes: axes.set_position((0.6, 0.6, 0.3, 0.3)),
    "a legend off the page": lambda axes: axes.legend(loc=(1.3, 0.5)),
    "a title wider than the page": lambda axes: axes.set_title("a long title " * 12),
    "constrained layout": lambda axes: axes.figure.set_layout_engine("constrained"),
    "equal scales": lambda axes: axes.set_aspect("equal"),
    "a colour bar": lambda axes: axes.figure.colorbar(axes.imshow(np.eye(3))),
    "three dimensions": lambda axes: axes.figure.add_subplot(122, projection="3d"),
    "no background": lambda axes: axes.figure.set_facecolor("none"),
    "a finer resolution": lambda axes: axes.figure.set_dpi(170),
}


def figure_with(drawing):
    axes = Figure().subplots()
    axes.plot([0, 1, 2], [0, 4, 1], label="a line")
    axes.set(xlabel="x", ylabel="y")
    drawing(axes)
    return axes.figure


def darkness(png):
    picture = Image.open(io.BytesIO(png)).convert("RGBA")
    on_white = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return 255 - np.asarray(on_white.convert("L"), dtype=float)


@pytest.mark.parametrize("drawing", DRAWINGS.values(), ids=DRAWINGS)
def test_a_figure_looks_as_it_does_in_jupyter(drawing):
    as_in_jupyter, figure = io.BytesIO(), figure_with(drawing)
    figure.savefig(as_in_jupyter, format="png", bbox_inches="tight", dpi=figure.dpi)
    theirs, ours = darkness(as_in_jupyter.getvalue()), darkness(cropped_png(figure_with(drawing)))

    assert ours.shape == pytest.approx(theirs.shape, rel=0.03)
    assert ours.sum() == pytest.approx(theirs.sum(), rel=0.03)
    centres = [np.average(np.argwhere(ink), 0, ink[ink > 0]) for ink in (ours, theirs)]
    assert centres[0] == pytest.approx(centres[1], abs=8)


LAB_FIGURE = """
import matplotlib.pyplot as plt
from lsq_kit import show, use_style
use_style()
left, right = plt.figure().subplots(1, 2)
left.plot([0, 1, 2], [0, 4, 1], label="a line")
left.legend(title="$x^2$")
plt.colorbar(right.imshow([[1, 2], [3, 4]]), label="height (m)")
show("A line and a table.")
"""


def test_a_labs_figure_has_the_pixels_and_the_description_that_its_author_saw(
    tmp_path, monkeypatch
):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda data, **_: shown.append(data))
    with plt.style.context("default"):
        exec(LAB_FIGURE, {})
    with Launcher(make_course(tmp_path)) as launcher, Session(launcher, {}, 60) as session:
        (output,) = session.run_cell(LAB_FIGURE, 60).outputs

    assert output.data["text/plain"] == "A line and a table."
    ours, theirs = (base64.b64decode(each["image/png"]) for each in (output.data, shown[0]))
    assert np.array_equal(darkness(ours), darkness(theirs))
