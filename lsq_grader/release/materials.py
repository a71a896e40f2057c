"""A course's teaching materials as files: the installed version's, and a course folder's."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat

import lsq_grader
from lsq_grader.authoring.assignment import read_folder
from lsq_grader.authoring.derive import is_generated
from lsq_grader.authoring.drawn_quiz import DRAWN
from lsq_grader.authoring.other_files import CLUTTER, DATA_SETS, list_files
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import digest_of, write_atomically
from lsq_grader.settings import CONFIG_FILE
from lsq_kit.examples import FILE_NAME

Files = dict[str, bytes]  # by path in the course folder

_AT_THE_TOP = (".gitignore", "LICENSE.md")
# The fingerprint of each file as the folder was given it.
GIVEN = ".lsq-given.json"
# Version 0.1.0 wrote no such file.
_GIVEN_BY_FIRST_VERSION = Path(__file__).with_name("given-0.1.0.json")
_WRITTEN_BY_TOOLS = {"kernelspec", "language_info", "widgets", "vscode", "celltoolbar", "nbgrader"}
_WRITTEN_BY_TOOLS |= {"collapsed", "scrolled", "jupyter", "editable", "deletable", "trusted"}
_WRITTEN_BY_TOOLS |= {"execution", "ExecuteTime"}


def shipped_files() -> Files:
    package = Path(lsq_grader.__file__).parent
    # A wheel carries the course inside the package. An editable install has it alongside.
    template = package / "template" if (package / "template").is_dir() else package.parent
    folders = [template / name for name in ("course", "source", "teaching")]
    folders.append(package.with_name(Course.open(template).package))
    files = {name: (template / name).read_bytes() for name in (CONFIG_FILE, *_AT_THE_TOP)}
    for folder in folders:
        inside = read_folder(folder, ["__pycache__", ".*"])
        files |= {f"{folder.name}/{name}": content for name, content in inside.items()}
    return files


def course_files(course: Course) -> Files:
    """Only what is named here, so that no kind of student data can come along, today's or later."""
    source, root = course.source(".").resolve(), course.root
    if root.is_relative_to(source):
        raise CourseError("The assignments need a folder of their own, such as source/.")
    # Assignments are handed out with their linked data. Another link could lead anywhere.
    in_source, _ = list_files(course, source, CLUTTER)
    paths = {f"source/{name}": path for name, path in in_source.items()}
    for name in filter(None, ["course", "teaching", DATA_SETS, course.package]):
        inside, _ = list_files(course, root / name, CLUTTER)
        paths |= {
            f"{name}/{each}": path
            for each, path in inside.items()
            if path.resolve().is_relative_to((root / name).resolve())
        }
    header_and_footer = course.config.IncludeHeaderFooter.values()
    for name in [*_AT_THE_TOP, "autotests.yml", *map(str, header_and_footer)]:
        path = (root / name).resolve()
        if path.is_file() and path.is_relative_to(root):
            paths[path.relative_to(root).as_posix()] = path
    return {name: path.read_bytes() for name, path in paths.items()}


def quiz_files(names: Iterable[str], shipped: Files) -> set[str]:
    """Those that are named after an assignment which this version draws from the bank."""
    quizzes = [Path(name).name.removesuffix(DRAWN) for name in shipped if name.endswith(DRAWN)]
    return {name for name in names for quiz in quizzes if f"/{quiz}." in name}


def write_files(root: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        write_atomically(root / name, content)


def read_given(root: Path) -> dict[str, str]:
    path = root / GIVEN if (root / GIVEN).exists() else _GIVEN_BY_FIRST_VERSION
    try:
        return dict(json.loads(path.read_bytes())["files"])
    except (ValueError, KeyError, TypeError):
        raise CourseError(
            f"{path} is damaged. Restore it, or delete it: more files then count as changed by you."
        ) from None


def read_chosen_units(root: Path) -> list[int] | None:
    """None for the whole course, with any unit that a later version adds."""
    read_given(root)  # which refuses a damaged file
    return json.loads((root / GIVEN).read_bytes()).get("units") if (root / GIVEN).exists() else None


def write_given(root: Path, given: Mapping[str, str], units: list[int] | None = None) -> None:
    record = {"format": 3, "units": units, "files": dict(sorted(given.items()))}
    write_atomically(root / GIVEN, json.dumps(record, indent=1) + "\n")


def fingerprints(files: Mapping[str, bytes]) -> dict[str, str]:
    """Running, saving or releasing a notebook does not change one.

    Course folders store them, so the same file must give the same one in every version.
    """
    return {
        name: digest_of(_as_written(name, content))
        for name, content in files.items()
        if not name.endswith(f"/{FILE_NAME}")
    }


def _as_written(name: str, content: bytes) -> str | bytes:
    if name.endswith(".ipynb"):
        with suppress(ValueError, KeyError, TypeError, AttributeError):  # a damaged notebook
            notebook = nbformat.from_dict(json.loads(content))
            cells = [
                _cell_as_written(cell)
                for cell in notebook.cells
                if not (name.startswith("source/") and is_generated(cell))
            ]
            return json.dumps([_authored(notebook.get("metadata", {})), cells], sort_keys=True)
    return content.replace(b"\r\n", b"\n")


def _cell_as_written(cell: nbformat.NotebookNode) -> list[Any]:
    grading = cell.metadata.get("nbgrader", {})
    return [
        cell.cell_type,
        "".join(cell.source),
        cell.get("attachments") or {},
        _authored(cell.metadata),
        [flag for flag in ("grade", "solution", "task") if grading.get(flag)],
        float(grading.get("points", 0)),
    ]


def _authored(metadata: dict[str, Any]) -> dict[str, Any]:
    """Such as tags and speaker's notes. JupyterLab adds empty ones to a cell that is selected."""
    empty: list[Any] = [[], {}, {"slide_type": ""}]
    kept = metadata.keys() - _WRITTEN_BY_TOOLS
    return {key: metadata[key] for key in kept if metadata[key] not in empty}
