"""Find the notebook's saved file, read it, and compare it with what the kernel has run."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lsq_kit.selfcheck import PASSED, CheckFailed, read_checks

BLANK_TEXT = "YOUR ANSWER HERE"
BLANK_CODE = "# YOUR CODE HERE\nraise NotImplementedError()"


@dataclass(frozen=True)
class Cell:
    source: str
    is_code: bool
    heading: str  # the nearest one above
    count: int  # the number that Jupyter shows beside it, or 0
    shows_a_tick: bool
    is_marked_by_a_person: bool
    has_picture: bool

    @property
    def is_blank(self) -> bool:
        return _squeezed(self.source) in ("", BLANK_TEXT, BLANK_CODE) and not self.has_picture


def _squeezed(source: str) -> str:
    return "\n".join(line.rstrip() for line in source.splitlines() if line.strip())


def read_cells(path: Path) -> list[Cell]:
    cells, heading = [], "the top"
    try:
        for each in json.loads(path.read_bytes())["cells"]:
            source, is_code = "".join(each["source"]), each["cell_type"] == "code"
            labels = each.get("metadata", {}).get("nbgrader", {})
            is_answer = labels.get("solution") and labels.get("grade")
            if not is_code and not is_answer:
                heading = [heading, *re.findall(r"^#+ +(.+)", source, re.M)][-1].replace("`", "")
            cell = Cell(
                source,
                is_code,
                heading,
                count=each.get("execution_count") or 0,
                shows_a_tick=PASSED in str(each.get("outputs")),
                is_marked_by_a_person=is_answer or source.strip() == BLANK_TEXT,
                has_picture=bool(each.get("attachments")),
            )
            cells.append(cell)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        raise CheckFailed(f"{path} cannot be read as a notebook. Save it, and try again.") from None
    return cells


def find_file(name: str | Path | None, kernel: Mapping[str, Any]) -> Path:
    """The named file, or the one that the editor has open, or the only copy in this folder."""
    if name is not None:
        if not Path(name).is_file():
            raise CheckFailed(f"There is no file {name} in {Path.cwd()}.")
        return Path(name).resolve()
    # VS Code and Jupyter tell the kernel its file, but not of a later change of name.
    for told in filter(None, map(kernel.get, ["__vsc_ipynb_file__", "__session__"])):
        if Path(told).is_file():
            return Path(told).resolve()
    copies = copies_in(Path.cwd())
    if not copies:
        raise CheckFailed(
            f"No saved copy of this notebook was found in {Path.cwd()}, so nothing was checked.\n"
            "Save it in the folder that it came in. In Colab, restart and run all cells instead."
        )
    if len(copies) > 1:
        calls = "".join(f"\n    check_notebook({each.name!r})" for each in copies)
        raise CheckFailed(f"Several files could be this notebook. Name the one to hand in:{calls}")
    return copies[0]


def copies_in(folder: Path) -> list[Path]:
    """The notebooks that check any of this folder's exercises."""
    checks, copies = {f"check({name})" for name in read_checks(folder)}, []
    for path in sorted(folder.glob("[!.]*.ipynb")):
        with suppress(CheckFailed):
            if any(cell.source.strip() in checks for cell in read_cells(path)):
                copies.append(path)
    return copies


def run_since_saving(cells: Sequence[Cell], history: Sequence[str]) -> list[str]:
    """Code that is not in the file, and that ran after the last run that the file knows of."""
    ran = list(map(_squeezed, history))
    saved = {_squeezed(cell.source) for cell in cells}
    known = [c.count for c in cells if c.count < len(ran) and ran[c.count] == _squeezed(c.source)]
    later = ran[max(known, default=0) + 1 :]
    return [code for code in later if code and code not in saved and "check_notebook" not in code]
