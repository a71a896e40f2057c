"""Recognising which system a roster or a download comes from."""

from collections.abc import Collection, Sequence
from pathlib import Path, PurePosixPath

from lsq_grader.core.errors import CourseError
from lsq_grader.core.tables import read_table
from lsq_grader.lms.blackboard import BLACKBOARD
from lsq_grader.lms.brightspace import BRIGHTSPACE
from lsq_grader.lms.canvas import CANVAS
from lsq_grader.lms.moodle import MOODLE
from lsq_grader.lms.plain import PLAIN
from lsq_grader.lms.roster import Roster
from lsq_grader.lms.system import System

# The first that fits is taken, so the last one accepts anything.
SYSTEMS = (MOODLE, BRIGHTSPACE, BLACKBOARD, CANVAS, PLAIN)


def read_roster(path: Path) -> Roster:
    kinds = [system.roster for system in SYSTEMS]
    headings = [heading for kind in kinds for heading in kind.headings]
    table = read_table(path, headings, expected="; or ".join(kind.how_to_get for kind in kinds))
    return next(kind for kind in kinds if kind.recognises(table))(table)


def system_of_download(
    download: Path, paths: Sequence[PurePosixPath], roster: Roster | None
) -> System:
    """Go by most of the files: neither a stray one nor one student's choice of name decides."""

    def names_most_files(system: System) -> bool:
        expected = isinstance(roster, system.roster)
        return 2 * sum(system.download.names_file(path, expected) for path in paths) >= len(paths)

    system = next(filter(names_most_files, SYSTEMS))
    if roster is None:
        fits, misfit = not system.download.needs_roster, ""
    else:
        fits = system.download.takes_any_roster or isinstance(roster, system.roster)
        misfit = f", but {roster.table.path} is a {roster.title} roster"
    if not fits:
        raise CourseError(
            f"{download} comes from {system.title}{misfit}. "
            f"Give --roster with {system.roster.how_to_get}."
        )
    return system


def system_called(titles: Collection[str]) -> System:
    """The system with this title. For none or several, the one that accepts anything."""
    return next((system for system in SYSTEMS if set(titles) == {system.title}), SYSTEMS[-1])
