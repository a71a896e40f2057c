"""The web pages: Sphinx and MyST-NB render copies of the notebooks, with links added."""

import copy
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_output

from lsq_grader.authoring.assignment import notebook_bytes
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.site.assets import render
from lsq_grader.site.contents import (
    SLIDER_NOTE,
    SYLLABUS,
    Contents,
    Document,
    alt_text,
    figures,
    is_slider,
    make_static,
    slide_type,
)
from lsq_grader.site.downloads import DownloadLink
from lsq_grader.site.sliders import Sliders


def build_pages(
    contents: Contents,
    notebooks: Mapping[str, DownloadLink],
    assignments: Mapping[str, DownloadLink],
    sliders: Mapping[str, Sliders],
    runtime_host: str | None,
    site: Path,
) -> None:
    """Work beside `site`, and write to it. Downloads and sliders go by their source's name."""
    sources = site.with_name("course")
    units = [
        {"lecture": each, "notebook": notebooks[each.name], "lab": _lab_of(each, assignments)}
        for each in contents.lectures
    ]
    pages = {f"{each.name}.ipynb": _page(each, {}) for each in contents.references}
    pages["index.ipynb"] = _page(contents.syllabus, {})
    pages["index.ipynb"].cells.append(new_markdown_cell(render("menu.md", contents=contents)))
    for lecture, unit in zip(contents.lectures, units, strict=True):
        note = render("slider.md", note=SLIDER_NOTE, **unit)
        page = pages[f"lectures/{lecture.name}.ipynb"] = _page(lecture, sliders[lecture.name], note)
        _put_below_title(page, render("links.md", **unit), lecture.title)

    for name, page in pages.items():
        write_atomically(sources / name, notebook_bytes(page))
    listing = render(
        "downloads.md", units=units, assignments=assignments.values(), host=runtime_host
    )
    write_atomically(sources / "downloads.md", listing)
    _run_sphinx(sources, site, contents.syllabus.title)


def _lab_of(lecture: Document, assignments: Mapping[str, DownloadLink]) -> DownloadLink | None:
    return assignments.get(f"lab{lecture.name}")


def _page(document: Document, sliders: Sliders, slider_note: str = SLIDER_NOTE) -> NotebookNode:
    page = copy.deepcopy(document.notebook)
    make_static(page)
    cells = []
    for index, cell in enumerate(page.cells):
        if index in sliders:
            cell.outputs = [new_output("display_data", {"text/html": sliders[index]})]
        elif is_slider(cell):
            cells.append(new_markdown_cell(slider_note))
        if cell.cell_type == "markdown":
            cell.source = re.sub(rf"(\]\((?:\.\./)?){SYLLABUS}", r"\1index.ipynb", cell.source)
            cell.source = re.sub(r"(\A|\n\n)(?=\*\*Predict)", r"\1{.predict}\n", cell.source)
        elif _is_folded(cell):
            cell.metadata.tags = sorted({*cell.metadata.get("tags", []), "hide-input"})
        if figures(cell):
            # MyST-NB takes one description for a whole cell.
            cell.metadata.mystnb = {"image": {"alt": " ".join(map(alt_text, figures(cell)))}}
        cells.append(cell)
    page.cells = cells
    return page


def _is_folded(cell: NotebookNode) -> bool:
    draws = is_slider(cell) or bool(figures(cell))
    return cell.cell_type == "code" and (draws or slide_type(cell) == "skip")


def _put_below_title(page: NotebookNode, text: str, title: str) -> None:
    for cell in page.cells:
        if cell.cell_type == "markdown" and (heading := re.search(r"(?m)^# .+", cell.source)):
            cell.source = (
                f"{cell.source[: heading.end()]}\n\n{text}\n{cell.source[heading.end() :]}"
            )
            return
    page.cells.insert(0, new_markdown_cell(f"# {title}\n\n{text}"))


def _run_sphinx(sources: Path, site: Path, title: str) -> None:
    """In a process of its own, because Sphinx changes docutils and logging for everyone."""
    command = [sys.executable, "-m", "sphinx", "--quiet", "--no-color"]
    command += ["--conf-dir", str(Path(__file__).parent), "--doctree-dir", "doctrees"]
    command += ["--define", f"html_title={title}", "--define", f"project={title}"]
    done = subprocess.run(
        [*command, sources, site], cwd=sources.parent, capture_output=True, errors="replace"
    )
    # Warnings, such as a link that leads nowhere, then name the instructor's own files.
    messages = done.stderr.replace(f"{sources.parent.resolve()}{os.sep}", "")
    print(messages.replace("index.ipynb", SYLLABUS), end="", file=sys.stderr)
    if done.returncode:
        raise CourseError("Sphinx could not build the pages. Correct what it reports above.")
