"""An exam's folder. A paper in it may have been printed, so neither it nor its key is ever lost."""

import re
from itertools import count
from pathlib import Path

from lsq_grader.authoring.bank import SEED_FILE, course_seed
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import write_atomically
from lsq_grader.transfer.exam.drawing import Plan
from lsq_grader.transfer.exam.formats import VERSIONS, canvas_zip, moodle_xml, papers_and_keys

MOST_VARIANTS = 60  # every question of the bank has so many


def check_request(name: str, versions: int, variants: int) -> None:
    if not re.fullmatch(r"\w[\w-]{0,59}", name):
        raise CourseError(f"Name the exam with up to 60 letters, digits, - and _, not {name!r}.")
    if not 1 <= versions <= len(VERSIONS):
        raise CourseError(f"--versions takes 1 to {len(VERSIONS)}, and not {versions}.")
    if not 1 <= variants <= MOST_VARIANTS:
        raise CourseError(f"--variants takes 1 to {MOST_VARIANTS}, and not {variants}.")


def write_exam(
    course: Course, name: str, plan: Plan, versions: int, variants: int, replace: bool
) -> Path | None:
    """Return the folder to which an earlier exam of this name was moved, if one was."""
    folder, moved = course.exam(name), None
    pools = plan.draw(max(versions, variants), f"{course_seed(course)} {name}")
    papers = papers_and_keys(name, pools, versions)
    earlier = [path for path in folder.glob("*") if path.name in papers]
    differs = any(path.read_bytes() != papers[path.name].encode() for path in earlier)
    if differs and not replace:
        raise CourseError(
            f"exams/{name} holds other papers, which may have been printed. They were edited, or "
            f"the options, the bank or {SEED_FILE} have changed. Choose another name, or add "
            "--replace to set them aside."
        )
    pools = [pool[:variants] for pool in pools]
    for_lms: dict[str, str | bytes] = {"moodle.xml": moodle_xml(name, pools)}
    for_lms["canvas-qti.zip"] = canvas_zip(name, pools)
    write_atomically(folder.with_name(".gitignore"), "*\n")  # whatever the course's own says
    if differs:
        places = (folder.with_name(f"{name}.replaced-{number}") for number in count(1))
        moved = folder.rename(next(place for place in places if not place.exists()))
    for each, content in (papers | for_lms).items():
        write_atomically(folder / each, content)
    return moved
