import shutil

import pytest
from classroom import grade
from marked_class import course_with_rubric, hand_in

from lsq_grader.core.course import Course

HOSTILE = """Since $a<b$, <script>window.ran = true</script><img src=x onerror="window.ran = true">
</script></textarea> [link](javascript:window.ran=true) ![](http://127.0.0.1:9/x)"""


@pytest.fixture(scope="session")
def graded_once(tmp_path_factory):
    course = course_with_rubric(tmp_path_factory.mktemp("marking") / "course")
    hand_in(course, "first", "Squares are smooth.", "More.")
    hand_in(course, "twin", "Squares are smooth.", "More, and more.")
    hand_in(course, "other", HOSTILE, "Less.", centre="def centre(x):\n    return x - np.median(x)")
    grade(course)
    return course


@pytest.fixture
def course(graded_once, tmp_path):
    """A graded class of three, with nothing marked."""
    return Course.open(shutil.copytree(graded_once.root, tmp_path / "course"))
