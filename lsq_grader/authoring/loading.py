"""Import an assignment's exercise records from a course folder."""

import importlib
import importlib.util
import re
import sys
from pathlib import Path

from lsq_grader.authoring.drawn_quiz import DRAWN, drawn_questions
from lsq_grader.authoring.questions import FromBank
from lsq_grader.authoring.records import CourseRules, Exercise
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import importing_afresh


def load_exercises(course: Course, lab: str) -> list[Exercise]:
    """The records in the order of declaration. An ordinary nbgrader assignment has none."""
    package = course.settings.exercises
    if not package:
        return []
    # `hw-1` may have `hw-1.py` or `hw_1.py`. A dot would mean a sub-package.
    names = [f"{package}.{name}" for name in (lab.replace(".", "_"), re.sub(r"\W", "_", lab))]
    with importing_afresh(course.root, course.package):
        try:
            name = next(filter(importlib.util.find_spec, names), None)
            if name is None:
                return []
            module = importlib.import_module(name)
            rules = getattr(sys.modules[package], "RULES", CourseRules())
        except Exception as error:
            cause = error if isinstance(error, CourseError) else repr(error)
            raise CourseError(f"{names[0]} cannot be imported. Correct it: {cause}") from error
    declared, path = [], Path(str(module.__file__))
    for value in vars(module).values():
        if isinstance(value, FromBank):
            declared += drawn_questions(course, lab, value, path.with_suffix(DRAWN))
        else:
            declared.append(value)
    records: dict[str, Exercise] = {}
    for value in declared:
        if isinstance(value, Exercise) and records.setdefault(value.name, value) is not value:
            raise CourseError(f"{value.name} has two records in {name}. Remove one.")
    for record in records.values():
        record.rules, record.declared_in = rules, path
    return list(records.values())
