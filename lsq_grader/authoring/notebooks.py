"""Which of the notebooks in an assignment's folder are the assignment."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lsq_grader.core.course import Course

# How Jupyter, file managers and folder synchronisers name a second copy.
_COPY_NAME = re.compile(
    r"-Copy\d+$|[ _-]copy( \d+)?$| \(\d+\)$|conflict(ed copy|-)|^Copy of "
    r"|[ ._-](old|bak|backup|orig)$",
    re.I,
)


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.ipynb"))


def choose_notebooks(
    course: Course, lab: str, *, only_one: bool = False, releasing: bool = False
) -> tuple[list[Path], dict[str, str]]:
    """The assignment's notebooks, and by name why each other one is left out.

    Once there is a release, only the next release can add a notebook.
    """
    paths = notebooks_in(course.source(lab))
    released = {path.name for path in notebooks_in(course.release(lab))}
    if not releasing and (handed_out := [path for path in paths if path.name in released]):
        if not only_one:
            return handed_out, {}
        paths = handed_out

    def likeliest_original(path: Path) -> tuple[bool, bool, int]:
        return path.name not in released, path.stem != lab, len(path.name)

    chosen: list[Path] = []
    left_out = {}
    for path in sorted(paths, key=likeliest_original):
        if only_one and chosen:
            left_out[path.name] = f"a lab has one notebook, and that is {chosen[0].name}"
        elif original := next((each for each in chosen if _is_copy(path, each)), None):
            left_out[path.name] = f"it is a copy of {original.name}"
        else:
            chosen.append(path)
    return sorted(chosen), left_out


def nbgrader_cells(path: Path, *flags: str) -> dict[str, str]:
    """By grade id, the text of the cells with any of these flags."""
    flagged = [cell for cell in cells_in(path) if any(map(labels(cell).get, flags))]
    return {labels(cell).get("grade_id", ""): cell["source"] for cell in flagged}


def cells_in(path: Path) -> list[dict[str, Any]]:
    """As plain JSON, with each source as one text. A damaged file has no cells."""
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return [{"metadata": {}} | cell | {"source": "".join(cell["source"])} for cell in cells]
    except (OSError, ValueError, KeyError, TypeError):
        return []


def labels(cell: Mapping[str, Any]) -> dict[str, Any]:
    """What nbgrader's metadata says of a cell."""
    return cell.get("metadata", {}).get("nbgrader") or {}


def has_points(cell: Mapping[str, Any]) -> bool:
    return bool(labels(cell).get("grade") or labels(cell).get("task"))


def _is_copy(path: Path, original: Path) -> bool:
    """Two notebooks of one assignment may share their grade ids, or their instructions."""
    if original.stem in path.stem and _COPY_NAME.search(path.stem):
        return True
    ours, theirs = (nbgrader_cells(each, "solution", "grade", "task") for each in (path, original))
    if _mostly_same(set(ours.items()), set(theirs.items())):
        return True
    # A student's copy has other answers and fewer tests, among the same prose.
    texts = [
        {cell["source"] for cell in cells_in(each) if not labels(cell).get("solution")}
        for each in (path, original)
    ]
    return bool(ours) and ours.keys() == theirs.keys() and _mostly_same(*texts)


def _mostly_same(ours: set[Any], theirs: set[Any]) -> bool:
    return len(ours & theirs) > max(len(ours), len(theirs)) / 2
