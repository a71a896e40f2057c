"""Read the notebooks in `course/`, the only folder whose text goes on the site."""

import base64
import mimetypes
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode

from lsq_grader.core.errors import CourseError

SYLLABUS = "syllabus.ipynb"
SLIDER_NOTE = "This figure is interactive, so it needs the running notebook."

_IMAGE = re.compile(r"(!\[[^\]]*\]\()([^)\s]+)")


@dataclass(frozen=True)
class Document:
    path: Path
    notebook: NotebookNode

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def title(self) -> str:
        return title_of(self.notebook) or self.name

    @property
    def deck_address(self) -> str:
        return f"slides/{self.name}.html"


@dataclass(frozen=True)
class Contents:
    syllabus: Document
    references: list[Document]  # the other notebooks beside the syllabus, such as the notation
    lectures: list[Document]


def read_contents(folder: Path) -> Contents:
    if not (folder / SYLLABUS).is_file():
        raise CourseError(f"The site opens with {folder / SYLLABUS}. Restore that file.")
    references = {path.name: _read(path) for path in sorted(folder.glob("[!.]*.ipynb"))}
    lectures = [_read(path) for path in sorted(folder.glob("lectures/[!.]*.ipynb"))]
    return Contents(references.pop(SYLLABUS), list(references.values()), lectures)


def title_of(notebook: NotebookNode) -> str:
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# +(.+)", prose, re.MULTILINE)
    return heading[1].strip() if heading else ""


def slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type") or "-"


def is_slider(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and "slider" in cell.metadata.get("tags", [])


def make_static(notebook: NotebookNode) -> None:
    """Take out what needs a kernel, or tells of the one that ran it."""
    for cell in filter(is_slider, notebook.cells):
        cell.outputs = []  # without a kernel, a saved slider shows only an error
    notebook.metadata.pop("widgets", None)  # MyST-NB would load their scripts from another host
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}


def figures(cell: NotebookNode) -> list[NotebookNode]:
    return [each for each in cell.get("outputs", []) if "image/png" in each.get("data", {})]


def alt_text(figure: NotebookNode) -> str:
    return figure.metadata.get("image/png", {}).get("alt") or figure.data.get("text/plain", "")


def read_notebook(path: Path) -> NotebookNode:
    try:
        return nbformat.read(path, 4)
    except Exception as error:
        cause = " ".join(str(error).split())[:300]
        raise CourseError(f"{path} needs correcting: {cause}") from error


def _read(path: Path) -> Document:
    notebook = read_notebook(path)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            _embed_images(cell, path.parent)
    return Document(path, notebook)


def _embed_images(cell: NotebookNode, folder: Path) -> None:
    """Put pasted and local pictures into the text, so that the page, deck and zip all have them."""
    pasted = cell.pop("attachments", {})

    def embed(image: re.Match[str]) -> str:
        name = unquote(image[2])
        if bundle := pasted.get(name.removeprefix("attachment:")):
            kind, data = next(iter(bundle.items()))
        elif ":" not in name and (folder / name).is_file():
            kind = mimetypes.guess_type(name)[0]
            data = base64.b64encode((folder / name).read_bytes()).decode()
        else:
            return image[0]
        return f"{image[1]}data:{kind};base64,{''.join(data.split())}"

    cell.source = _IMAGE.sub(embed, cell.source)
