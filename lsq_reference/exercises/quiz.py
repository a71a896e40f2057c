"""The quiz. Each course folder draws its own, and keeps it in a file beside this one."""

from lsq_grader.authoring.questions import FromBank

QUESTIONS = FromBank(units=[1, 2, 3, 4, 5, 6, 7], per_unit=2)
