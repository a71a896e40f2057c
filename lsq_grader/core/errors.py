"""The error that is reported in one line, without a traceback."""


class CourseError(Exception):
    """Nothing was done. The message says why, and what the instructor can do."""
