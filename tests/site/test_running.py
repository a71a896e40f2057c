"""An author's own lecture in a real kernel: the frames of its sliders, and its saved outputs."""

import json
import math
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from classroom import run
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

from lsq_grader.cli.materials import refresh
from lsq_grader.core.errors import CourseError
from lsq_grader.site import sliders
from lsq_grader.site.contents import read_contents
from lsq_grader.site.drawing import kept_positions
from lsq_grader.site.running import refresh_outputs

SETUP = """
from pathlib import Path
from ipywidgets import FloatLogSlider, fixed, interact
from PIL import Image
blue = int(Path("blue.txt").read_text())
"""
COLOURS = """
@interact(red=(0, 20, 10), green={"<dull>": 1, "bright": 200}, size=fixed(2))
def paint(size, red=10, green=200):
    print(red + green)
    display(Image.new("RGB", (size, size), (red, green, blue)))
"""
PLAIN_PLOT = """
import matplotlib.pyplot as plt
@interact(alpha=FloatLogSlider(1, min=-1, max=0, step=1), grid=True)
def plot(alpha, grid):
    plt.figure(figsize=(1, 1))
    plt.plot([0, alpha])
    plt.grid(grid)
"""
FAILS_AT_ZERO = """
@interact(n=(0, 2))
def divide(n):
    display(Image.new("L", (1, 1), 2 // n))
"""


def slider(source):
    return new_code_cell(source, metadata={"tags": ["slider"]})


def write_lecture(folder, *cells):
    (folder / "lectures").mkdir(parents=True, exist_ok=True)
    (folder / "lectures/blue.txt").write_text("7")
    nbformat.write(new_notebook(), folder / "syllabus.ipynb")
    nbformat.write(new_notebook(cells=list(cells)), folder / "lectures/own.ipynb")
    return folder / "lectures/own.ipynb"


def draw(folder, site, last_site, most=300):
    lectures = read_contents(folder).lectures
    return sliders.draw_sliders(lectures, folder, most, site, last_site)["own"]


def parts_of(html):
    """The slider's folder, its frames, and the labels of each control."""
    element = BeautifulSoup(html, "html.parser").div
    labels = [json.loads(each["data-labels"]) for each in element.select("input")]
    return element["data-folder"].removeprefix("../"), json.loads(element["data-frames"]), labels


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    root = tmp_path_factory.mktemp("own lecture")
    cells = [new_code_cell(SETUP), slider(COLOURS), slider(PLAIN_PLOT)]
    write_lecture(root / "course", *cells, new_code_cell("raise SystemExit('this was run')"))
    return root, draw(root / "course", root / "site", root / "none")


def test_each_frame_is_what_the_code_draws_for_its_setting(drawn):
    root, html = drawn
    folder, frames, labels = parts_of(html[1])
    assert labels == [["0", "10", "20"], ["<dull>", "bright"]]
    colours = [(red, green, 7) for red in (0, 10, 20) for green in (1, 200)]
    pictures = [Image.open(root / "site" / folder / f"{number}.webp") for number in range(6)]
    assert [picture.getpixel((0, 0)) for picture in pictures] == colours
    assert [frame["printed"] for frame in frames] == [str(red + green) for red, green, _ in colours]
    assert f'src="../{folder}/3.webp"' in html[1] and "<dull>" not in html[1]


def test_a_plain_matplotlib_figure_is_a_frame_too(drawn):
    root, html = drawn
    folder, frames, labels = parts_of(html[2])
    assert labels == [["0.1", "1"], ["no", "yes"]]
    assert len({path.read_bytes() for path in (root / "site" / folder).glob("*.webp")}) == 4
    assert all(frame["alt"] for frame in frames)


@pytest.mark.parametrize("change", ["prose", "code", "data", "limit", "lost frame"])
def test_frames_are_reused_only_while_they_are_right(drawn, tmp_path, monkeypatch, change):
    root = shutil.copytree(drawn[0], tmp_path / "copy")
    path = root / "course/lectures/own.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells.append(new_markdown_cell("More prose."))
    if change == "code":
        notebook.cells[0].source += "blue += 1"
    if change == "data":
        path.with_name("blue.txt").write_text("8")
    if change == "lost frame":
        next(root.glob("site/frames/*/3.webp")).unlink()
    nbformat.write(notebook, path)
    runs = []
    monkeypatch.setattr(sliders, "run_notebook", lambda *arguments: runs.append(arguments))

    html = draw(root / "course", root / "new", root / "site", 4 if change == "limit" else 300)
    assert (len(runs), html) == ((0, drawn[1]) if change == "prose" else (1, {}))


def test_a_slider_that_fails_is_named_and_left_out(tmp_path, capsys):
    write_lecture(tmp_path / "course", new_code_cell(SETUP), slider(COLOURS), slider(FAILS_AT_ZERO))
    assert list(draw(tmp_path / "course", tmp_path / "site", tmp_path / "none")) == [1]
    warning = capsys.readouterr().err
    assert all(part in warning for part in ["Cell 3", "own.ipynb", "ZeroDivisionError", "'n': 0"])
    assert len(list(tmp_path.glob("site/frames/*"))) == 1


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.tuples(st.integers(1, 200), st.integers(0, 199)), min_size=1, max_size=3))
def test_thinning_keeps_the_start_and_both_ends(controls):
    counts, starts = [count for count, _ in controls], [n % count for count, n in controls]
    kept = kept_positions(counts, starts, 300)
    assert min(math.prod(counts), 150) <= math.prod(map(len, kept)) <= 300
    for positions, count, start in zip(kept, counts, starts, strict=True):
        assert {0, start, count - 1} <= set(positions) <= set(range(count))


def test_refresh_saves_outputs_but_no_widget(tmp_path):
    (tmp_path / "nbgrader_config.py").touch()
    path = write_lecture(tmp_path / "course", new_code_cell(SETUP + "print(blue)"), slider(COLOURS))
    run(tmp_path, "lsq", "refresh", "course/lectures/own.ipynb")
    notebook = nbformat.read(path, 4)
    assert [[each.text for each in cell.outputs] for cell in notebook.cells] == [["7\n"], []]
    assert "widgets" not in notebook.metadata


def test_a_refresh_that_fails_leaves_the_notebook_alone(tmp_path):
    path = write_lecture(tmp_path, new_code_cell("print(1)"), new_code_cell("1 / 0"))
    before = path.read_bytes()
    with pytest.raises(CourseError, match="Cell 2 of .*own.ipynb.*ZeroDivisionError"):
        refresh_outputs(path)
    assert path.read_bytes() == before


def test_a_submission_is_not_refreshed(tmp_path, monkeypatch):
    (tmp_path / "nbgrader_config.py").touch()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CourseError, match="is not in course/"):
        refresh(write_lecture(tmp_path / "submitted", new_code_cell("print(1)")))
