"""Simulated classes in which no two submissions are the same."""

import copy
import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbgrader import utils

from lsq_grader.authoring.assignment import Assignment, Master, notebook_bytes
from lsq_grader.authoring.schemes import read_schemes
from lsq_grader.cli.demo.marker import with_varied_answers
from lsq_grader.cli.demo.students import solve
from lsq_grader.core.course import Course
from lsq_grader.core.files import write_atomically
from lsq_grader.settings import CONFIG_FILE

ORDINARY = "ordinary"
ORDINARY_SOURCE = Path(__file__).with_name("ordinary.ipynb")
SHARE_WRONG = 0.1


def simulated_notebooks(course: Course, lab: str, students: int) -> Iterator[bytes]:
    (master,) = Assignment(course, lab).masters
    schemes = read_schemes(course, lab)
    write = _lab if master.exercises else _ordinary
    for number in range(students):
        chance = random.Random(number)
        notebook = write(master, chance)
        for cell in notebook.cells:
            if utils.is_solution(cell) and cell.cell_type == "code":
                cell.source += f"\n\nversion = {chance.random()}"
        yield with_varied_answers(notebook_bytes(notebook), schemes, seed=str(number))


def hand_in(course: Course, lab: str, students: int) -> None:
    for number, notebook in enumerate(simulated_notebooks(course, lab, students)):
        write_atomically(course.submitted(lab, f"simulated{number:04}") / f"{lab}.ipynb", notebook)


def ordinary_course(root: Path, students: int, *, stock: bool = False) -> Course:
    (root / "source" / ORDINARY).mkdir(parents=True)
    shutil.copy(ORDINARY_SOURCE, root / "source" / ORDINARY)
    ours = Path(__file__).parents[2] / CONFIG_FILE
    (root / CONFIG_FILE).write_text("" if stock else ours.read_text())
    course = Course.open(root)
    hand_in(course, ORDINARY, students)
    return course


def _lab(master: Master, chance: random.Random) -> NotebookNode:
    answers = {
        each.name: chance.choice(each.mistakes).function
        if chance.random() < SHARE_WRONG and each.mistakes
        else chance.choice([each.solution, *each.alternatives])
        for each in master.exercises
    }
    return solve(master, answers)


def _ordinary(master: Master, chance: random.Random) -> NotebookNode:
    notebook = copy.deepcopy(master.released)
    for cell, solved in zip(notebook.cells, master.solved.cells, strict=True):
        if utils.is_solution(cell):
            slip = "0.5 * " if chance.random() < SHARE_WRONG else ""
            cell.source = solved.source.replace("return ", f"return {slip}")
    return notebook
