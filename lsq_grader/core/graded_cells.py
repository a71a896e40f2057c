"""The cells of a graded notebook in `autograded/`. Markers and feedback see the work from there."""

import json
from enum import StrEnum
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field

from lsq_grader.core.errors import CourseError


class Role(StrEnum):
    PROSE = "prose"
    PROVIDED = "provided"  # locked code
    TEST = "test"
    EDITABLE = "editable"  # code that is neither locked nor an answer
    CODE_ANSWER = "code answer"
    WRITTEN_ANSWER = "written answer"
    OWN = "own"  # a cell that the student added
    FOR_MARKERS = "for markers"  # added by the grader, or by somebody who opened its notebook


class CellInfo(BaseModel, populate_by_name=True):
    """What the grader knows about a cell. It is stored in the cell's metadata, under `lsq`."""

    role: Role = Role.FOR_MARKERS
    blank: bool = False  # an answer that the student has not touched
    shown: str | None = None  # the text that students may see, if the cell's own has secrets
    typed: str | None = None  # the student's text, if the cell has a sanitised copy of it
    images: dict[str, str] = {}  # a data URL for each picture that `typed` names
    model_answer_for: str = Field(default="", validation_alias="model answer for")  # a grade id

    @classmethod
    def of(cls, cell: dict[str, Any]) -> "CellInfo":
        return cls.model_validate(cell["metadata"].get("lsq", {}))

    def as_metadata(self) -> dict[str, Any]:
        return {"lsq": self.model_dump(mode="json", exclude_defaults=True)}


def read_graded(path: Path) -> dict[str, Any]:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError):
        raise CourseError(f"{path} cannot be read. Delete it, and run `lsq grade`.") from None
