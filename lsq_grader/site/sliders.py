"""Sliders that need no kernel: a lecture is run once, and a frame is drawn for each setting.

A slider's frames lie in a folder named by the digest of all that went into them. So the last
site serves as the cache, and frames of other code are never found.
"""

import copy
import json
import re
import shutil
import sys
import unicodedata
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from nbformat.v4 import new_notebook

from lsq_grader.authoring.assignment import kit_files, read_folder
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of, files_digest
from lsq_grader.core.machine import usable_cores
from lsq_grader.site import drawing
from lsq_grader.site.assets import render
from lsq_grader.site.contents import Document, is_slider
from lsq_grader.site.prose import inline_html
from lsq_grader.site.running import run_notebook

Sliders = Mapping[int, str]  # the HTML of each slider of a lecture, by the index of its cell

_LIBRARIES = ["ipywidgets", "matplotlib", "numpy", "scikit-learn", "scipy"]


def draw_sliders(
    lectures: list[Document], folder: Path, most: int, site: Path, last_site: Path
) -> dict[str, Sliders]:
    """Put the frames into `site`. A slider that cannot be drawn is reported and left out."""
    files = kit_files() | read_folder(folder, ["*.ipynb", "__pycache__", ".*"])
    files[drawing.__name__] = Path(drawing.__file__).read_bytes()
    shared_inputs = digest_of(files_digest(files), [version(name) for name in _LIBRARIES], most)

    def sliders_of(lecture: Document) -> Sliders:
        addresses = _addresses(lecture, shared_inputs)
        if all(_is_whole(last_site / address) for address in addresses.values()):
            for address in addresses.values():
                shutil.copytree(last_site / address, site / address)
        else:
            _draw(lecture, {index: site / each for index, each in addresses.items()}, most)
        drawn = {index: each for index, each in addresses.items() if _is_whole(site / each)}
        return {index: _html(site, address) for index, address in drawn.items()}

    with ThreadPoolExecutor(usable_cores()) as pool:
        names = [lecture.name for lecture in lectures]
        return dict(zip(names, pool.map(sliders_of, lectures), strict=True))


def _addresses(lecture: Document, shared_inputs: str) -> dict[int, str]:
    addresses, code = {}, []
    for index, cell in enumerate(lecture.notebook.cells):
        if cell.cell_type == "code":
            code.append(cell.source)
        if is_slider(cell):
            addresses[index] = f"frames/{digest_of(shared_inputs, lecture.name, code)}"
    return addresses


def _is_whole(folder: Path) -> bool:
    if not (folder / drawing.INDEX).is_file():
        return False
    frames = json.loads((folder / drawing.INDEX).read_bytes())["frames"]
    return all((folder / f"{number}.webp").is_file() for number in range(len(frames)))


def _draw(lecture: Document, folders: Mapping[int, Path], most: int) -> None:
    print(f"Drawing the sliders of {lecture.name}\n", end="", flush=True)  # one write: threads
    notebook = new_notebook()
    notebook.cells = copy.deepcopy(lecture.notebook.cells[: max(folders) + 1])
    for index, folder in folders.items():
        cell = notebook.cells[index]
        arguments = (cell.source, str(folder), most)
        cell.source = f"import {drawing.__name__}\n{drawing.__name__}.draw_frames{arguments!r}"
    try:
        run_notebook(notebook, lecture.path)
    except CourseError as error:
        print(f"WARNING: a slider is left out. {error}", file=sys.stderr)
        for folder in folders.values():
            if not _is_whole(folder):
                shutil.rmtree(folder, ignore_errors=True)


def _html(site: Path, address: str) -> str:
    index = json.loads((site / address / drawing.INDEX).read_bytes())
    first = 0
    for control in index["controls"]:
        first = first * len(control["labels"]) + control["start"]
    helpers = {"inline_html": inline_html, "as_symbol": as_symbol}
    return render("slider.html", folder=f"../{address}", first=first, **index, **helpers)


def as_symbol(name: str) -> str:
    """`alpha` as α and `theta0` as θ₀, which is how the text writes them."""
    letter, digits = name.rstrip("0123456789_"), re.sub(r".*\D", "", name)
    try:  # Unicode spells it "lamda"
        symbol = unicodedata.lookup(f"GREEK SMALL LETTER {letter.replace('lambda', 'lamda')}")
    except KeyError:
        return name
    subscript = digits.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))
    return (symbol.upper() if letter.istitle() else symbol) + subscript
