"""nbgrader's own late penalty: `c.LateSubmissionPlugin`, or the course's plug-in."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties

from lsq_grader.core.course import Course
from lsq_grader.core.errors import CourseError
from lsq_grader.core.files import importing_from
from lsq_grader.settings import CONFIG_FILE

METHOD = "c.LateSubmissionPlugin.penalty_method"
PLUGIN = "c.AssignLatePenalties.plugin_class"


@dataclass(frozen=True)
class LatePlugin:
    setting: str  # the one that switched it on
    plugin: Any

    @classmethod
    def of(cls, course: Course) -> "LatePlugin | None":
        """None if nbgrader would take nothing off."""
        try:
            with importing_from(course.root):
                step = AssignLatePenalties(config=course.config)
                step.init_plugin()
        except Exception as error:
            raise CourseError(f"Correct {METHOD} or {PLUGIN} in {CONFIG_FILE}: {error}") from error
        if not step.enabled:
            return None
        if step.plugin_class is not LateSubmissionPlugin:
            return cls(PLUGIN, step.plugin_inst)
        return None if step.plugin_inst.penalty_method == "none" else cls(METHOD, step.plugin_inst)

    def fraction(self, student: str, notebook_scores: Iterable[float], seconds: float) -> float:
        """The share of the points to take off. As in nbgrader, each notebook is asked about."""
        earned = penalty = 0.0
        for score in notebook_scores:
            try:
                asked = float(self.plugin.late_submission_penalty(student, score, seconds) or 0)
            except Exception as error:
                raise CourseError(f"{self.setting} failed for {student}: {error!r}") from error
            earned += score
            penalty += max(0, min(asked, score))
        return penalty / earned if earned else 0.0
