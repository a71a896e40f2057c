"""Write `source/`'s generated parts, `release/` and the zip to hand out."""

from collections.abc import Collection
from pathlib import Path

from nbgrader import api

from lsq_grader.authoring.assignment import Assignment, notebook_bytes, read_folder
from lsq_grader.authoring.notebooks import cells_in
from lsq_grader.authoring.other_files import CLUTTER
from lsq_grader.authoring.secrets import holds_answers
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically, zip_folder
from lsq_grader.gradebook.database import read_gradebook
from lsq_grader.gradebook.structure import register_assignment
from lsq_kit.examples import FILE_NAME


def drift(assignment: Assignment) -> list[Path]:
    """The files that a release would write or remove."""
    kit = assignment.course.release(assignment.name) / "lsq_kit"
    # Git holds one copy of the kit, so a fresh clone has none in `release/`.
    return [path for path in _changes(assignment) if kit.exists() or kit not in path.parents]


def write_release(assignment: Assignment) -> Path:
    """Bring the files and the gradebook up to date, and return the path of the zip."""
    changes = _changes(assignment)
    for path in changes:
        if assignment.folder not in path.parents and _holds_answers(path, assignment):
            raise CourseError(f"Somebody has answered in {path}. Move or delete it, then release.")
    register_assignment(assignment)
    for path, content in changes.items():
        if content is not None:
            write_atomically(path, content)
    files = assignment.released_files()
    remove_all_but(files, assignment.course.release(assignment.name))
    handout = assignment.course.handout(assignment.name)
    write_atomically(handout, zip_folder(assignment.name, files))
    return handout


def leftover_handouts(course: Course) -> list[Path]:
    """What was released of assignments that are no longer in `source/`, but for anybody's work."""
    with read_gradebook(course) as database:
        labs = {each.name for each in database.query(api.Assignment)}
    # A clone of the course has no gradebook.
    labs |= {path.parent.name for path in course.release(".").glob(f"*/{FILE_NAME}")}
    paths = []
    for lab in sorted(labs.difference(course.labs())):
        release = course.release(lab)
        is_worked_in = any(holds_answers({"cells": cells_in(p)}) for p in release.rglob("*.ipynb"))
        paths += [course.handout(lab)] if is_worked_in else [course.handout(lab), release]
    return [path for path in paths if path.exists() and not path.is_symlink()]


def remove_all_but(names: Collection[str], release: Path) -> None:
    """The exchange hands out all that is in this folder, checkpoints and hidden files included."""
    for path in sorted(release.rglob("*"), reverse=True):
        name = path.relative_to(release).as_posix()
        if path.is_symlink() or path.is_file():
            # A link to a folder is the instructor's own doing, and not a copy of ours.
            if name not in names and not path.is_dir():
                path.unlink()
        elif not any(path.iterdir()):
            path.rmdir()


def _holds_answers(path: Path, assignment: Assignment) -> bool:
    """Has somebody worked in this notebook? One that was copied from `source/` is no loss."""
    if path.suffix != ".ipynb" or not path.is_file():
        return False
    original = assignment.folder / path.relative_to(assignment.course.release(assignment.name))
    is_copy = original.is_file() and original.read_bytes() == path.read_bytes()
    return not is_copy and holds_answers({"cells": cells_in(path)})


def _changes(assignment: Assignment) -> dict[Path, bytes | None]:
    release = assignment.course.release(assignment.name)
    present = read_folder(release, CLUTTER)
    wanted: dict[Path, bytes | None] = {release / name: None for name in present}
    wanted |= {release / name: content for name, content in assignment.released_files().items()}
    if assignment.exercises:
        (master,) = assignment.masters
        wanted[assignment.folder / f"{master.name}.ipynb"] = notebook_bytes(master.source)
        wanted[assignment.folder / FILE_NAME] = assignment.files[FILE_NAME]
    return {
        path: content
        for path, content in wanted.items()
        if not path.is_file() or path.read_bytes() != content
    }
