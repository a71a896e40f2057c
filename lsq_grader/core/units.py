"""A choice of the course's units, as `--units` takes it."""

import re
from collections.abc import Collection

from lsq_grader.core.errors import CourseError


def read_units(text: str, known: Collection[int]) -> list[int]:
    """The units of a text such as "1,2,4-6", in order. A range passes over absent units."""
    units: set[int] = set()
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,3})\s*(?:[-–]\s*(\d{1,3})\s*)?", part)
        if not found or (first := int(found[1])) > (last := int(found[2] or found[1])):
            raise CourseError(f"Write --units in the form 1,2,4-6, and not as {text!r}.")
        if absent := {first, last} - set(known):
            choices = ", ".join(map(str, sorted(set(known))))
            raise CourseError(f"There is no unit {min(absent)}. Choose from: {choices}.")
        units |= {unit for unit in known if first <= unit <= last}
    return sorted(units)
