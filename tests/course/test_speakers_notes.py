"""An instructor finds notes on every slide."""

from itertools import pairwise

import nbformat
import pytest
from classroom import ROOT

LECTURES = sorted(ROOT.glob("course/lectures/*.ipynb"))


@pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)
def test_every_slide_has_notes(path):
    settings = {cell.id: cell.metadata.slideshow for cell in nbformat.read(path, 4).cells}
    slides = {name: each for name, each in settings.items() if each.slide_type == "slide"}
    assert slides
    assert [name for name, each in slides.items() if not each.get("notes")] == []


@pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)
def test_every_slider_has_notes_on_its_prompt(path):
    pairs = pairwise(nbformat.read(path, 4).cells)
    prompts = [prompt for prompt, cell in pairs if "slider" in cell.metadata.get("tags", [])]
    assert prompts
    assert [each.id for each in prompts if not each.metadata.slideshow.get("notes")] == []
