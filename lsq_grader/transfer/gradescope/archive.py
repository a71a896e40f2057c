"""Write the zip that Gradescope builds an autograder from. It carries the grader itself."""

import json
import re
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import lsq_grader
from lsq_grader.authoring.assignment import Assignment, kit_files, read_folder
from lsq_grader.authoring.digest import checks_digest
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically, zip_folder
from lsq_grader.core.results import Score
from lsq_grader.grading.engine import Engine
from lsq_grader.release.materials import Files, course_files, write_files
from lsq_grader.sandbox.launcher import Launcher
from lsq_grader.settings import CONFIG_FILE
from lsq_grader.transfer.gradescope.results import not_graded
from lsq_grader.transfer.gradescope.run import Gradescope

_GRADER = Path(lsq_grader.__file__).parent
_SCRIPTS = ("setup.sh", "run_autograder")
_REQUIREMENTS = "requirements.txt"
# Gradescope gives 0 at its own timeout, whatever has been written by then.
_SPARE_SECONDS = 45
_OVERRIDES = """

# On Gradescope
c.CourseDirectory.root = __import__("os").path.dirname(__file__)
c.CourseDirectory.directory_structure = "{nbgrader_step}/{student_id}/{assignment_id}"
c.CourseDirectory.source_directory, c.CourseDirectory.release_directory = "source", "release"
c.Grader.allow_unconfined, c.Grader.start_method, c.Grader.readable = False, "auto", []
"""


@dataclass(frozen=True)
class Autograder:
    path: Path
    automatic_points: float
    by_hand: list[Score]


def write_autograder(course: Course, lab: str) -> Autograder:
    """Into a folder that neither the site, the exchange nor a handout reads."""
    seconds = 60 * course.read_settings(Gradescope).minutes - _SPARE_SECONDS
    assignment = Assignment(course, lab)
    carried = _course_for(assignment)
    scores = _grade_the_copy(assignment, carried)
    unfinished = not_graded("The autograder failed, or ran out of time or memory. See its output.")
    requirements = _requirements(course)
    texts = {
        "assignment": lab,
        "seconds": str(seconds),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}",
        "unfinished.json": json.dumps(unfinished),
        _REQUIREMENTS: "\n".join(requirements),
        "constraints.txt": "\n".join(_versions_here(requirements)),
    }
    texts |= {name: Path(__file__).with_name(name).read_text() for name in _SCRIPTS}
    # The template holds the solutions, and students' code may be able to read the packages.
    grader = read_folder(_GRADER, ["__pycache__", ".*", "template"])
    files = {name: text.encode() for name, text in texts.items()}
    files |= _within("packages", _within("lsq_grader", grader) | kit_files())
    files |= _within("course", carried)

    path = course.root / "gradescope" / f"{lab}-autograder.zip"
    write_atomically(path.with_name(".gitignore"), "*\n")  # whatever the course's own file says
    write_atomically(path, zip_folder("", files, executable=_SCRIPTS))
    automatic = sum(score.max_points for score in scores if score.automatic)
    return Autograder(path, automatic, [score for score in scores if not score.automatic])


def _course_for(assignment: Assignment) -> Files:
    course, lab = assignment.course, assignment.name

    def is_needed(name: str) -> bool:
        top, *below = name.split("/")
        # Other assignments' notebooks let the grader say which one a wrong file belongs to.
        is_anothers = top == "source" and len(below) > 1 and below[0] in others
        return top not in ("course", "teaching") and (name.endswith(".ipynb") or not is_anothers)

    others = set(course.labs()) - {lab}
    files = {name: content for name, content in course_files(course).items() if is_needed(name)}
    reference = course.package
    if reference and not (course.root / reference).is_dir():
        files |= _within(reference, read_folder(_GRADER.with_name(reference), ["__pycache__"]))
    files |= _within(f"release/{lab}", read_folder(course.release(lab), ["__pycache__", ".*"]))
    # The configuration may import its neighbours.
    files |= {path.name: path.read_bytes() for path in sorted(course.root.glob("*.py"))}
    files[CONFIG_FILE] += _OVERRIDES.encode()
    return files


def _grade_the_copy(assignment: Assignment, files: Files) -> list[Score]:
    """Prove that the zip holds all that grading needs, and return the solved notebook's scores."""
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), files)
        with Launcher(Course.open(Path(folder)), trusted=True) as launcher:
            engine = Engine(launcher, assignment.name)
            if engine.checks != checks_digest(assignment):
                raise CourseError(
                    f"{assignment.name} depends on a file or a setting outside the course folder, "
                    "which Gradescope would lack. Move it into source/ or nbgrader_config.py."
                )
            runs = engine.scorer.solved.values()
            return [score for run in runs for score in run.result.scores.values()]


def _requirements(course: Course) -> list[str]:
    ours = [line for line in metadata.requires("lsq-course") or [] if "extra ==" not in line]
    theirs = course.root / _REQUIREMENTS
    return ours + (theirs.read_text("utf-8-sig").splitlines() if theirs.is_file() else [])


def _versions_here(requirements: list[str]) -> list[str]:
    """So that the scores there are the scores here."""
    pinned = []
    for name in re.findall(r"^\w[\w.-]*", "\n".join(requirements), re.MULTILINE):
        with suppress(metadata.PackageNotFoundError):
            pinned.append(f"{name}=={metadata.version(name).partition('+')[0]}")
    return pinned


def _within(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": content for name, content in files.items()}
