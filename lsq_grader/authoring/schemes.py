"""The model answers in `source/`, and the rubric that each states."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from lsq_grader.authoring.notebooks import cells_in, choose_notebooks, labels
from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.rubric import MOST_ITEMS, Item, Rubric, points_of
from lsq_grader.core.values import DECIMALS

HEADING = "**Marking scheme**"
_LIST = re.compile(
    r"^\*\*Marking scheme[.:]?\*\*[.:]?[ \t]*\n\s*"
    r"(?P<items>[-*+] .*(?:\n(?:\n*[-*+] |[ \t]+\S).*)*)",
    re.MULTILINE | re.IGNORECASE,
)
_ITEM = re.compile(r"([-−–+]?\d+(?:[.,]\d+)?) points?: (\S.*)")


@dataclass(frozen=True)
class Scheme:
    """A written answer's cell as the instructor wrote it."""

    source: str
    attachments: dict[str, Any] = field(default_factory=dict)
    rubric: Rubric = ()
    problem: str = ""  # why its list is not a rubric
    is_notes: bool = False  # its list was never meant to be one
    span: tuple[int, int] | None = None  # of the heading and the rubric in `source`

    @property
    def model_answer(self) -> str:
        return self.source[: self.span[0]] if self.span else self.source

    @property
    def advice(self) -> str:
        """What follows the rubric, for markers alone."""
        return self.source[self.span[1] :].strip() if self.span else ""

    def with_rubric(self, rubric: Rubric) -> str:
        lines = (f"- {i.points:g} point{'' if i.points == 1 else 's'}: {i.text}" for i in rubric)
        parts = [self.model_answer.rstrip(), HEADING, "\n".join(lines), self.advice]
        return "\n\n".join(filter(None, parts))


Schemes = dict[tuple[str, str], Scheme]  # by notebook and grade id


def read_schemes(course: Course, lab: str) -> Schemes:
    """Straight from the files, which is much quicker than loading the assignment."""
    schemes = {}
    for path in choose_notebooks(course, lab)[0]:
        try:
            cells = json.loads(path.read_bytes())["cells"]
        except (ValueError, KeyError) as error:
            raise CourseError(f"{path} needs correcting: {error}") from None
        for cell in filter(is_written_answer, cells):
            about = labels(cell)
            schemes[path.stem, about["grade_id"]] = parse_scheme(
                "".join(cell["source"]), about.get("points", 0), cell.get("attachments", {})
            )
    return schemes


def broken_rubrics(course: Course, lab: str) -> list[str]:
    return [
        f"The marking scheme of {grade_id} is not a rubric. {scheme.problem}"
        for (_, grade_id), scheme in read_schemes(course, lab).items()
        if scheme.problem and not scheme.is_notes
    ]


def cell_source(course: Course, lab: str, notebook: str, grade_id: str) -> str:
    cells = cells_in(course.source(lab) / f"{notebook}.ipynb")
    return next((cell["source"] for cell in cells if labels(cell).get("grade_id") == grade_id), "")


def is_written_answer(cell: dict[str, Any]) -> bool:
    about = labels(cell)
    return cell["cell_type"] == "markdown" and bool(about.get("solution") and about.get("grade_id"))


def parse_scheme(source: str, points: float, attachments: dict[str, Any]) -> Scheme:
    lists = list(_LIST.finditer(source))
    if not lists:
        return Scheme(source, attachments)
    entries = re.split(r"^[-*+] ", lists[-1]["items"], flags=re.MULTILINE)[1:]
    items = [_ITEM.fullmatch(" ".join(entry.split())) for entry in entries]
    # Students read a rubric. A list of notes, such as "1 point: any two of", is not for them.
    stated = [match for match in items if match and not match[2][0].islower()]
    if len(stated) < len(items):
        problem = "Each item needs its points and a capital letter, as in “1 point: Says why.”"
        return Scheme(source, attachments, problem=problem, is_notes=len(stated) < len(items) / 2)
    worths = [float(re.sub("[−–]", "-", match[1]).replace(",", ".")) for match in stated]
    if min(worths) <= 0:
        problem = f"An item has {min(worths):g} points. Each must earn some: a marker can deduct."
        return Scheme(source, attachments, problem=problem)
    rubric = tuple(Item(points=worth, text=m[2]) for worth, m in zip(worths, stated, strict=True))
    problem = rubric_problem(rubric, points)
    return Scheme(source, attachments, () if problem else rubric, problem, span=lists[-1].span())


def rubric_problem(rubric: Rubric, points: float) -> str:
    if len(rubric) > MOST_ITEMS:
        return f"There are {len(rubric)} items, and the limit is {MOST_ITEMS}."
    if points_of(rubric) != round(points, DECIMALS):
        return f"The items add up to {points_of(rubric):g}, but the question has {points:g} points."
    return ""
