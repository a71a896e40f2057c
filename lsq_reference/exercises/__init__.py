"""The record of each exercise: one module per assignment, named as its folder in `source/`."""

from lsq_grader.authoring.records import CourseRules

RULES = CourseRules(
    forbidden_packages={"sklearn": "scikit-learn", "statsmodels": "statsmodels"},
    not_settings=("theta", "start"),
)
