"""Tell the student what the saved file holds."""

import os
import textwrap
import time
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsq_kit import selfcheck
from lsq_kit.guard import TooLong
from lsq_kit.handin.saved import (
    Cell,
    copies_in,
    find_file,
    read_cells,
    run_since_saving,
)
from lsq_kit.selfcheck import PASSED, read_checks

if TYPE_CHECKING:
    from lsq_kit.handin.rerun import Rerun


def check_notebook(name: str | Path | None = None) -> None:
    """Run the saved notebook afresh from the top, and list what passes and what is missing.

    Your variables, figures and files stay as they are. Give the file's name if it is in doubt.
    """
    if os.environ.get("NBGRADER_EXECUTION"):
        return  # the grader is running this cell, or this function is
    from IPython import get_ipython

    from lsq_kit.handin.rerun import Rerun

    shell: Any = get_ipython()
    history = shell.history_manager.input_hist_raw if shell else []
    if not any(history):
        return  # a test is running it: unlike an editor, nbval keeps no history
    path = find_file(name, shell.user_ns)
    cells, exercises = read_cells(path), list(read_checks(path.parent))
    print(f"Checking {path.name}, as saved {_age(path)}.", flush=True)
    ticked = {cell.source.strip() for cell in cells if cell.shows_a_tick}
    passed_before = {*selfcheck._working, *(e for e in exercises if f"check({e})" in ticked)}
    unsaved = run_since_saving(cells, history)
    run = Rerun(path.parent, cells, exercises)
    passing = [each for each in exercises if run.verdicts[each].has_passed]
    sections = {
        "Passes": [run.verdicts[each].text for each in passing if each not in run.too_early],
        "Written, for a person to mark": [f"• {each}" for each in _written(cells, blank=False)],
        **(troubles := _troubles(run, cells, passed_before, unsaved, shell.user_ns)),
    }
    if any(troubles.values()) and run.left_out:
        sections["Left out of this run"] = [f"• {', '.join(dict.fromkeys(run.left_out))}"]
    if name is None:
        others = [each.name for each in copies_in(path.parent) if each != path]
        sections["Other copies in this folder, not checked"] = [f"• {each}" for each in others]
    for title, entries in sections.items():
        if entries:
            print(f"\n{title}", *map(_indented, entries), sep="\n")
    if unsaved:
        print("\nSave the notebook, and run this cell again.")
    elif any(troubles.values()):
        print(
            "\nMend what you can, save, and run this cell again. Unfinished work can be handed in."
        )
    else:
        print(f"\n{PASSED} It runs from the top, and nothing is blank. Hand in {path.name}.")


def _troubles(
    run: "Rerun",
    cells: Sequence[Cell],
    passed_before: Collection[str],
    unsaved: Sequence[str],
    kernel: Collection[str],
) -> dict[str, list[str]]:
    blank, failing, lost = [], [], []
    for name, verdict in run.verdicts.items():
        if name in run.too_early:
            lost.append(f"! {name}: passes, but needs a cell below its check. Move that cell up.")
        elif verdict.has_passed:
            continue
        elif name in passed_before and not verdict.works:
            lost.append(verdict.text)
        elif verdict.has_failed:
            failing.append(verdict.text)
        else:
            blank.append(verdict.text)
    stopping: list[str] = []
    for cell, error in run.errors.items():
        missing = error.name if isinstance(error, NameError) else None
        if missing in run.verdicts and cell.source.strip() == f"check({missing})":
            continue  # its verdict says so
        entry = f"✗ The cell {_start(cell.source)}, under “{cell.heading}”:\n{_describe(error)}"
        (lost if missing in kernel else stopping).append(entry)
    cause = "is not saved yet, " if unsaved else ""
    return {
        "Blank": [*blank, *(f"○ {each}" for each in _written(cells, blank=True))],
        "Does not pass": failing,
        "Stops with an error": stopping,
        f"Worked only because of a cell that {cause}was run out of order, changed or deleted": lost,
        "The saved file is behind: you have run code that is not in it": [
            f"! {start}" for start in dict.fromkeys(map(_start, unsaved[-5:]))
        ],
    }


def _written(cells: Sequence[Cell], *, blank: bool) -> Iterator[str]:
    return (cell.heading for cell in cells if cell.is_marked_by_a_person and cell.is_blank == blank)


def _start(source: str) -> str:
    first = source.strip().partition("\n")[0]
    return f"`{first}`" if len(first) <= 40 else f"`{first[:37]}...`"


def _describe(error: BaseException) -> str:
    if isinstance(error, TooLong):
        return "It ran for too long, and was stopped. Does a loop not end?"
    message = error.msg if isinstance(error, SyntaxError) else str(error)
    return textwrap.shorten(f"{type(error).__name__}: {message}", 200)


def _indented(entry: str) -> str:
    return "  " + entry.replace("\n", "\n    ")


def _age(path: Path) -> str:
    minutes = int(time.time() - path.stat().st_mtime) // 60
    if minutes < 1:
        return "within the last minute"
    return f"{minutes} min ago" if minutes < 120 else f"{minutes // 60} hours ago"
