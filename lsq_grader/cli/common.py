"""What the commands share.

Each command imports the other packages inside its function, so that `lsq --help` answers at once.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

if TYPE_CHECKING:
    from lsq_grader.core.course import Course

# Students' names and file names are printed as they are, never read as markup.
console = Console(markup=False, emoji=False, highlight=False)

LAB_HELP = "An assignment's name, or the start of it, such as lab04."
Lab = Annotated[str, typer.Argument(help=LAB_HELP)]
Roster = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The class list from your LMS, or a simple table."),
]


def this_course() -> "Course":
    from lsq_grader.core.course import Course

    return Course.open(Path.cwd())
